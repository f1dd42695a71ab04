//! `aprefetch`: a loop that walks through memory asks early for what it will need. No level runs it, since processors
//! mostly do that themselves.

use ir_syntax::ir::Type;
use ir_syntax::meaning::Intrinsic;

use super::place::{Place, rewrite_innermost};
use super::size;
use crate::analysis::alias::Alias;
use crate::analysis::dependence::Access;
use crate::analysis::evolution::Atom;
use crate::passes::{FunctionContext, Pass, Refusal, Scope};
use crate::target::CACHE_LINE;
use crate::transform::builder::Builder;
use crate::transform::name_after;

pub(super) static PASS: Pass = Pass {
    name: "aprefetch",
    title: "Prefetch memory in loop",
    summary: "Asks for the memory that a loop will need some iterations later",
    llvm_name: Some("loop-data-prefetch"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

/// How many instructions run while memory answers.
const LATENCY: usize = 400;
const MAX_STREAMS: usize = 8;
/// Keep it in every level of the cache, and it is data.
const LOCALITY: i128 = 3;
const DATA: i128 = 1;

struct Plan {
    ahead: i128,
    /// One access for each run of cache lines, and whether any of those that it stands for is a store.
    streams: Vec<(Access, bool)>,
}

fn run(cx: &mut FunctionContext<'_>) {
    rewrite_innermost(cx, "nothing prefetched", Plan::new, |cx, _, plan| plan.apply(cx));
}

impl Plan {
    fn new(cx: &FunctionContext<'_>, _: &mut Alias<'_>, place: Place<'_>) -> Result<Self, Refusal> {
        let (editor, header) = (&cx.editor, place.header());
        let insts = || place.blocks().iter().flat_map(|&block| editor.insts(block));
        if let Some(call) = insts().find(|&inst| editor.calls(inst, Intrinsic::Prefetch)) {
            return Err(Refusal::new(call, "the loop prefetches already"));
        }
        let ((evolutions, _), ahead) =
            (place.analyze(cx), LATENCY.div_ceil(size(editor, place.blocks(), LATENCY).max(1)) as i128);
        if evolutions.extreme(&Atom::Iteration(place.id).into(), 1).is_some_and(|last| last < ahead) {
            return Err(Refusal::new(header, "the loop ends before memory would answer"));
        }
        let mut streams: Vec<(Access, bool)> = Vec::new();
        let accesses = insts().filter_map(|inst| Access::of(cx.program(), &evolutions, inst));
        for access in accesses.filter(|access| access.stride().is_some_and(|stride| stride != 0)) {
            let has_room = streams.len() < MAX_STREAMS;
            match streams.iter_mut().find(|(other, _)| other.offset_to(&access).is_some_and(|it| it.abs() < CACHE_LINE))
            {
                Some((_, writes)) => *writes |= access.is_store(),
                None if has_room => streams.push((access.clone(), access.is_store())),
                None => {}
            }
        }
        if streams.is_empty() {
            Err(Refusal::new(header, "no access moves by a constant stride"))
        } else {
            Ok(Self { ahead, streams })
        }
    }

    fn apply(&self, cx: &mut FunctionContext<'_>) {
        let wide = Type::int(cx.module.types().data_layout().index_bits(0));
        for (access, writes) in &self.streams {
            cx.done(access.inst, format_args!("this is now prefetched {} iterations ahead", self.ahead));
            let (block, name) = (cx.editor.block_of(access.inst), name_after(&cx.editor, access.pointer, "ahead"));
            let mut builder = Builder { editor: &mut cx.editor, block, like: access.inst };
            let bytes = builder.int(wide, self.ahead * access.stride().unwrap_or_default());
            let pointer = builder.offset(Type::I8, access.pointer, bytes, name);
            let [writes, locality, data] =
                [i128::from(*writes), LOCALITY, DATA].map(|number| builder.int(Type::I32, number));
            cx.at_end(block).intrinsic(Intrinsic::Prefetch, Type::VOID, &[pointer, writes, locality, data]);
        }
    }
}
