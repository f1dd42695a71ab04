//! Full redundancy elimination.
//!
//! Going down the dominator tree, an instruction is *redundant* if one above it computes the same from the same
//! operands. A load is redundant if memory still holds what an earlier load read or a store wrote, and a store if
//! memory already holds its value.

use std::collections::hash_map::Entry;

use ir_syntax::graph::Dominators;
use ir_syntax::ir::{Function, Inst, Op, Symbol, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::analysis::address::Address;
use crate::analysis::alias::{Location, is_simple_access};
use crate::analysis::memory::{Contents, MAX_STEPS, Memory, Version};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::Effects;
use crate::transform::motion::{call_identity, keep_common_promises};

pub(crate) static PASS: Pass = Pass {
    name: "fre",
    title: "Remove redundant computations and loads",
    summary: "Reuse the result of an equal instruction, an earlier load or a store that every path has passed",
    llvm_name: Some("gvn"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// Instructions with equal expressions have equal results, flags aside.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Expression {
    op: Op,
    ty: Type,
    operands: SmallVec<[Value; 4]>,
    /// The memory that a call reads, or the block of a phi.
    version: Version,
}

impl Expression {
    /// Of an instruction that reads no memory, with these operands.
    pub(super) fn new(function: &Function, inst: Inst, mut operands: SmallVec<[Value; 4]>) -> Self {
        let rank = |value: Value| match value {
            Value::Param(index) => (0, index, None),
            Value::Inst(inst) => (1, 0, Some(inst)),
            _ => (2, 0, None),
        };
        let mut op = function.op(inst);
        match op {
            Op::Binary(binary) if binary.is_commutative() && rank(operands[0]) > rank(operands[1]) => {
                operands.reverse()
            }
            Op::ICmp(test) if rank(operands[0]) > rank(operands[1]) => {
                op = Op::ICmp(test.swapped());
                operands.reverse();
            }
            _ => {}
        }
        Self { op, ty: function.ty(inst), operands, version: Version::Entry }
    }
}

fn run(cx: &mut FunctionContext<'_>) {
    let dominators = cx.dominators();
    let memory = Memory::new(cx.program(), &cx.editor, cx.cfg(), dominators.clone());
    // About a quarter of the instructions end up in each.
    let expected = cx.editor.all_insts().count() / 4;
    let computed = FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher);
    let loads = FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher);
    let mut walk = Walk { dominators: &dominators, memory, computed, loads };
    for &block in dominators.preorder() {
        let mut next = cx.editor.first_inst(block);
        while let Some(inst) = next {
            next = cx.editor.next_inst(inst);
            walk.memory.alias.forget(inst);
            match cx.editor.op(inst) {
                Op::Load(_) | Op::Store(_) if !is_simple_access(&cx.editor, inst) => {}
                Op::Load(_) => walk.load(cx, inst),
                Op::Store(_) => walk.store(cx, inst),
                _ if cx.editor.ty(inst) == Type::VOID => {}
                _ => walk.computation(cx, inst),
            }
        }
    }
}

/// In preorder, what does not dominate the current block dominates no later one either, so it can be dropped.
struct Walk<'a> {
    dominators: &'a Dominators,
    memory: Memory<'a>,
    computed: FxHashMap<Expression, Inst>,
    /// Each load in a list dominates the later ones.
    loads: FxHashMap<(Address, Type), SmallVec<[Inst; 2]>>,
}

impl Walk<'_> {
    fn computation(&mut self, cx: &mut FunctionContext<'_>, inst: Inst) {
        let (function, effects): (&Function, _) = (&cx.editor, cx.effects(inst));
        let version = match function.op(inst) {
            Op::Phi => Version::Merge(function.block_of(inst)),
            _ if effects.intersects(Effects::WRITES | Effects::PLACED | Effects::STRUCTURAL) => return,
            _ if cx.program().gives_new_memory(function, inst) => return,

            Op::Call(_) if effects.contains(Effects::READS) => self.memory.before(inst),
            _ => Version::Entry,
        };
        let mut expression = Expression { version, ..Expression::new(function, inst, function.operands(inst).into()) };
        if let Some(info) = function.call_info(inst) {
            expression.op = Op::Call(function.context().call(&call_identity(cx.program(), info)));
        }
        match self.computed.entry(expression) {
            Entry::Occupied(first)
                if self.dominators.dominates(function.block_of(*first.get()), function.block_of(inst)) =>
            {
                reuse(cx, inst, *first.get(), "computes the same");
            }
            entry => _ = entry.insert_entry(inst),
        }
    }

    fn contents(
        &mut self,
        cx: &FunctionContext<'_>,
        access: Inst,
        location: Location,
        ty: Type,
    ) -> (Contents, Address) {
        let block = cx.editor.block_of(access);
        let earlier = self.loads.get_mut(&(location.address.clone(), ty)).and_then(|loads| {
            while loads.last().is_some_and(|&load| !self.dominators.dominates(cx.editor.block_of(load), block)) {
                loads.pop();
            }
            loads.last().copied()
        });
        (self.memory.contents(&cx.editor, (&location, ty), self.memory.before(access), earlier), location.address)
    }

    fn load(&mut self, cx: &mut FunctionContext<'_>, load: Inst) {
        let ty = cx.editor.ty(load);
        let (contents, address) = self.contents(cx, load, Location::of(cx.program(), &cx.editor, load), ty);
        match contents {
            Contents::Loaded(first) => return reuse(cx, load, first, "loaded the same"),
            Contents::Stored(value, _) => {
                cx.done(load, format_args!("replaced this load by `{}`, which was stored there", cx.show(value)));
                return cx.editor.replace(load, value);
            }
            Contents::OutOfSteps => {
                cx.missed(load, format_args!("gave up on this load after {MAX_STEPS} writes and edges"))
            }
            Contents::Merged(_) | Contents::Unknown => {}
        }
        self.loads.entry((address, ty)).or_default().push(load);
    }

    fn store(&mut self, cx: &mut FunctionContext<'_>, store: Inst) {
        let value = cx.editor.operand(store, 0);
        // Anything else is too seldom stored twice to be worth a search.
        if value.constant().is_none() && !matches!(cx.editor.definition(value), Some((Op::Load(_), _))) {
            return;
        }
        // A store may reuse memory for another type. So a write of any type may have come between, and a store that
        // changes only the type is still needed by the loads that rely on `!tbaa`.
        let location = Location::of(cx.program(), &cx.editor, store).untyped();
        let tag = |access| cx.editor.attachment(access, Symbol::TBAA);
        let is_held = match self.contents(cx, store, location, cx.editor.ty(value)).0 {
            Contents::Loaded(load) => value == load.into() && tag(load) == tag(store),
            Contents::Stored(held, write) => value == held && tag(write).is_none_or(|own| Some(own) == tag(store)),
            _ => false,
        };
        if is_held {
            cx.done(store, "removed this store: the memory already holds its value");
            cx.editor.erase(store);
        }
    }
}

fn reuse(cx: &mut FunctionContext<'_>, inst: Inst, first: Inst, why: &str) {
    cx.done(inst, format_args!("replaced this by `{}`, which {why}", cx.show(first)));
    keep_common_promises(&mut cx.editor, first, inst);
    cx.editor.replace(inst, first);
}
