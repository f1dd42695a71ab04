//! Simplifies the variables whose every access the module shows.
//!
//! Bytes that no write changes keep their initial value, so a load of them is a constant. Bytes that nothing reads need
//! no write. A variable with no write left becomes `constant`. Each of these may free another variable, whose address
//! the first one held or whose write it guarded, so the constants are propagated and the search is repeated.

use std::ops::Range;

use ir_syntax::ir::{Const, Function, Global, GlobalKind, Inst, Name, Op};

use super::by_function;
use crate::analysis::address::Address;
use crate::analysis::constant_memory::initial_value;
use crate::analysis::variables::{Role, Touch, Variables};
use crate::passes::scalar::{ccp, dce};
use crate::passes::{FunctionContext, ModuleContext, Pass, Scope};
use crate::semantics::calls::PlainTransfer;
use crate::semantics::program::Program;
use crate::transform::motion::remove_and_sweep;

pub(crate) static PASS: Pass = Pass {
    name: "visibility",
    title: "Simplify local variables",
    summary: "Fold loads of what is never written, and remove stores of what is never read",
    llvm_name: Some("globalopt"),
    keeps_pointee_types: false,
    scope: Scope::Module(run),
};

const MAX_ROUNDS: usize = 8;
const EVERYWHERE: Range<i64> = i64::MIN..i64::MAX;

enum Edit {
    Fold(Inst, Const),
    Remove(Inst, &'static str),
}

fn run(cx: &mut ModuleContext<'_>) {
    let Some(mut variables) = Variables::new(cx.program()) else { return };
    for round in 1..=MAX_ROUNDS {
        let mut edits = Vec::new();
        for (name, touches) in variables.private() {
            let Some(global) = cx.program().global(name) else { continue };
            plan(cx.program(), global, &touches, &mut edits);
            if touches.iter().all(|touch| touch.role != Role::Write) {
                make_constant(cx, name);
            }
        }
        let changed = cx.edit_each(by_function(edits), apply);
        match changed.first() {
            None => return,
            Some(&last) if round == MAX_ROUNDS => cx.missed(last, format_args!("stopped after {MAX_ROUNDS} rounds")),
            Some(_) => variables.refresh(cx.program(), &changed),
        }
    }
}

pub(super) fn make_constant(cx: &mut ModuleContext<'_>, name: Name) {
    let is_open = |global: &&Global| global.variable().is_some_and(|variable| !variable.constant);
    let Some(mut global) = cx.program().global(name).filter(is_open).cloned() else { return };
    if let GlobalKind::Variable(variable) = &mut global.kind {
        variable.constant = true;
    }
    cx.done(name, format_args!("made `{}` a constant: nothing writes it", cx.show(name)));
    cx.change.set_global(global);
}

/// One read or write of a variable.
struct Access<'a> {
    touch: Touch,
    function: &'a Function,
    bytes: Range<i64>,
    /// For a load or a store, what it would find there at the start.
    initial: Option<Const>,
}

impl<'a> Access<'a> {
    fn new(program: Program<'a>, global: &Global, touch: Touch) -> Option<Self> {
        let (function, types) = (program.earlier.function(program.module, touch.function)?, program.types());
        let ty = match function.op(touch.inst) {
            Op::Load(_) => Some(function.ty(touch.inst)),
            Op::Store(_) => Some(function.ty(function.operand(touch.inst, 0))),
            _ => None,
        };
        let address = Address::of(types, function, touch.pointer);
        let is_at_start = function.constant(address.base).and_then(|base| base.named_global()) == Some(global.name);
        let size = ty.map_or_else(|| PlainTransfer::of(function, touch.inst)?.length, |ty| types.store_size(ty));
        let is_fixed = is_at_start && address.indices.is_empty() && address.assumed_in.is_none();
        let end = size.filter(|_| is_fixed).and_then(|size| address.offset.checked_add_unsigned(size));
        let initial = ty.filter(|_| is_at_start).and_then(|ty| initial_value(types, global, &address, ty));
        Some(Self { touch, function, bytes: end.map_or(EVERYWHERE, |end| address.offset..end), initial })
    }

    fn stores_initial_value(&self) -> bool {
        self.initial.is_some() && self.initial == self.function.operand(self.touch.inst, 0).constant()
    }

    /// A leak checker finds memory through the pointers in variables, read or not.
    fn may_hold_memory(&self) -> bool {
        let (function, stored) = (self.function, self.function.operand(self.touch.inst, 0));
        stored.is_local() && function.ty(stored).is_ptr()
    }
}

/// Ranges in order, with gaps between them.
struct Bytes(Vec<Range<i64>>);

impl Bytes {
    fn new<'a>(accesses: impl Iterator<Item = &'a Access<'a>>) -> Self {
        let mut all: Vec<_> = accesses.map(|access| access.bytes.clone()).collect();
        all.sort_unstable_by_key(|range| range.start);
        all.dedup_by(|next, kept| {
            let joins = next.start <= kept.end;
            kept.end = if joins { kept.end.max(next.end) } else { kept.end };
            joins
        });
        Self(all)
    }

    fn overlap(&self, access: &Access<'_>) -> bool {
        let first = self.0.partition_point(|range| range.end <= access.bytes.start);
        self.0.get(first).is_some_and(|range| range.start < access.bytes.end)
    }
}

fn plan(program: Program<'_>, global: &Global, touches: &[Touch], edits: &mut Vec<(Name, Edit)>) {
    let accesses =
        touches.iter().filter(|it| it.role != Role::Compared).filter_map(|&it| Access::new(program, global, it));
    let (writes, reads): (Vec<_>, Vec<_>) = accesses.partition(|access| access.touch.role == Role::Write);
    let (changed, read) =
        (Bytes::new(writes.iter().filter(|write| !write.stores_initial_value())), Bytes::new(reads.iter()));
    for load in reads.iter().filter(|load| !changed.overlap(load)) {
        edits.extend(load.initial.map(|value| (load.touch.function, Edit::Fold(load.touch.inst, value))));
    }
    for write in &writes {
        let why = match () {
            () if write.stores_initial_value() && !changed.overlap(write) => "these bytes always have this value",
            () if !read.overlap(write) && !write.may_hold_memory() => "nothing reads these bytes",
            () => continue,
        };
        edits.push((write.touch.function, Edit::Remove(write.touch.inst, why)));
    }
}

fn apply(cx: &mut FunctionContext<'_>, edits: Vec<Edit>) {
    let mut has_folded = false;
    for edit in edits {
        match edit {
            Edit::Fold(load, value) if cx.editor.has_inst(load) => {
                cx.done(load, format_args!("this loads `{}`: nothing changes these bytes", cx.show(value)));
                cx.replace(load, value);
                has_folded = true;
            }
            Edit::Fold(..) => {}
            Edit::Remove(write, why) => {
                cx.done(write, format_args!("removed this write: {why}"));
                remove_and_sweep(cx.program(), &mut cx.editor, write);
            }
        }
    }
    if has_folded {
        ccp::run(cx);
        dce::run(cx);
    }
}
