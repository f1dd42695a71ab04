//! Stores that are a `memset`, a `memcpy` or a `memmove`.

use ir_syntax::ir::{BinaryOp, Block, ConstantKind, Function, Type, Value};
use ir_syntax::meaning::library::LibraryFunction;
use ir_syntax::meaning::{self, Intrinsic};

use super::{Statements, must_wait};
use crate::analysis::alias::Alias;
use crate::analysis::dependence::{Access, Dependence};
use crate::analysis::evolution::Count;
use crate::passes::loops::place::Place;
use crate::passes::{FunctionContext, Refusal};
use crate::transform::builder::Builder;
use crate::transform::expand::Expansion;
use crate::transform::motion::remove_and_sweep;
use crate::transform::{loop_forms, name_after};

enum Source {
    Byte(Value),
    Memory(Box<Access>),
}

pub(super) struct Transfer {
    kind: meaning::Transfer,
    store: Access,
    source: Source,
    count: Count,
    /// Whether the iteration that fails the test makes the store.
    counts_last: bool,
}

impl Transfer {
    /// In the order in which they can leave the loop.
    pub(super) fn find(
        cx: &FunctionContext<'_>,
        alias: &mut Alias<'_>,
        place: Place<'_>,
    ) -> Result<Vec<Self>, Refusal> {
        let (editor, mut refusal) = (&cx.editor, Refusal::unremarkable(place.header()));
        let Some(all) = Statements::of(cx, place) else { return Err(refusal) };
        let (mut staying, mut found): (Vec<usize>, _) = ((0..all.accesses.len()).collect(), Vec::new());
        for index in 0..all.accesses.len() {
            let Some((transfer, load)) = Self::at(cx, alias, &all, index) else { continue };
            let leaving: Vec<usize> = load.into_iter().chain([index]).collect();
            let goes = |&other: &usize| {
                other == index || Some(other) == load && editor.use_count(all.accesses[other].inst) == 1
            };
            let rest: Vec<usize> = staying.iter().copied().filter(|other| !goes(other)).collect();
            let function = match transfer.kind {
                meaning::Transfer::Fill => LibraryFunction::Memset,
                meaning::Transfer::Copy => LibraryFunction::Memcpy,
                meaning::Transfer::Move => LibraryFunction::Memmove,
            };
            if let Some(pair) = all.conflict(alias, editor, &leaving, &rest) {
                refusal = must_wait(pair);
            } else if !cx.program().may_add_call(&cx.editor, function) {
                refusal = Refusal::new(
                    transfer.store.inst,
                    format!("the C library's `{}` is not to be called here", function.name()),
                );
            } else {
                staying = rest;
                found.push(transfer);
            }
        }
        if found.is_empty() { Err(refusal) } else { Ok(found) }
    }

    /// With the index of the load that it copies.
    fn at(
        cx: &FunctionContext<'_>,
        alias: &mut Alias<'_>,
        all: &Statements<'_>,
        index: usize,
    ) -> Option<(Self, Option<usize>)> {
        let (editor, store) = (&cx.editor, &all.accesses[index]);
        let counts_last =
            |access: &Access| all.body.place(editor.block_of(access.inst)) <= all.body.place(all.counted.exit.block);
        let is_whole = |access: &Access| {
            let has_no_padding =
                cx.module.types().bits(access.ty).is_some_and(|bits| i128::from(bits) == 8 * access.size);
            access.is_contiguous() && has_no_padding && all.body.guard(editor.block_of(access.inst)).is_none()
        };
        let value = store.stored.filter(|_| is_whole(store))?;
        let load = all
            .accesses
            .iter()
            .position(|load| value == load.inst.into() && is_whole(load) && load.stride() == store.stride());
        let (kind, source) = match load.map(|load| &all.accesses[load]) {
            Some(load) => match Dependence::between(alias, editor, load, store) {
                Dependence::Independent => (meaning::Transfer::Copy, Source::Memory(load.clone().into())),
                known if !known.may_be_in(i128::MIN..=-1) => {
                    (meaning::Transfer::Move, Source::Memory(load.clone().into()))
                }
                _ => return None,
            },
            None if all.evolutions.is_invariant(value) => {
                (meaning::Transfer::Fill, Source::Byte(repeated_byte(editor, value, store.size)?))
            }
            None => return None,
        };
        Some((
            Self {
                kind,
                store: store.clone(),
                source,
                count: all.counted.count.clone(),
                counts_last: counts_last(store),
            },
            load,
        ))
    }

    pub(super) fn apply_all(cx: &mut FunctionContext<'_>, place: Place<'_>, transfers: Vec<Self>) {
        let block = loop_forms::preheader(&mut cx.editor, place.loops, place.id);
        for transfer in &transfers {
            cx.done(transfer.store.inst, format_args!("made these stores one `{}`", transfer.kind.as_str()));
            transfer.write(cx, place, block);
        }
        transfers.iter().for_each(|transfer| remove_and_sweep(cx.program(), &mut cx.editor, transfer.store.inst));
    }

    fn write(&self, cx: &mut FunctionContext<'_>, place: Place<'_>, block: Block) {
        let (context, wide) = (cx.module.context(), Type::int(cx.module.types().data_layout().index_bits(0)));
        let (expansion, name) = (Expansion::new(place.loops, place.id), context.name("bytes"));
        let mut builder = Builder { editor: &mut cx.editor, block, like: self.store.inst };
        let trips = expansion.trips(&mut builder, &self.count, self.counts_last, wide);
        let bytes = builder.binary(BinaryOp::Mul, trips, builder.int(wide, self.store.size), name);
        let lowest = |builder: &mut Builder<'_>, access: &Access| {
            let (mut first, name) = (
                access.address.clone().expect("it is contiguous").first,
                name_after(builder.editor, access.pointer, "start"),
            );
            let descends = access.stride() < Some(0);
            first.constant += if descends { access.size } else { 0 };
            // With no iteration, the address may be poison.
            let first = expansion.freezing(!self.counts_last).sum(builder, &first, [Type::PTR, wide], name);
            let back = if descends {
                builder.binary(BinaryOp::Sub, builder.int(wide, 0), bytes, name)
            } else {
                builder.int(wide, 0)
            };
            builder.offset(Type::I8, first, back, name)
        };
        let to = lowest(&mut builder, &self.store);
        let from = match &self.source {
            &Source::Byte(byte) => expansion.value(&mut builder, byte),
            Source::Memory(load) => lowest(&mut builder, load),
        };
        let intrinsic = Intrinsic::Transfer { kind: self.kind, inline: false };
        cx.at_end(block)
            .intrinsic(intrinsic, Type::VOID, &[to, from, bytes, context.bool(false).into()])
            .expect("every LLVM has it");
    }
}

/// The `i8` that each of the value's bytes is.
fn repeated_byte(function: &Function, value: Value, size: i128) -> Option<Value> {
    if function.ty(value) == Type::I8 {
        return Some(value);
    }
    let bits = match function.constant(value)?.kind {
        ConstantKind::Int(bits) | ConstantKind::Float(bits) => bits,
        ConstantKind::Zero if function.ty(value).address_space().is_none_or(|space| space == 0) => 0,
        _ => return None,
    };
    let bytes = bits.to_le_bytes();
    bytes
        .iter()
        .take(size as usize)
        .all(|&byte| byte == bytes[0])
        .then(|| function.context().int(Type::I8, bytes[0].into()).into())
}
