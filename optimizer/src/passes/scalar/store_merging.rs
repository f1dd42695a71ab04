//! Makes one store of several that write neighbouring bytes: constants, or the bytes of one integer.
//!
//! Other values are not joined, since poison in one would spread to the rest. The stores of a *run* have nothing
//! between them that touches memory or may leave, so all can wait for the last.

use ir_syntax::ir::{Access, Align, BinaryOp, Flags, Inst, Op, Type, Value};
use ir_syntax::meaning::Intrinsic;

use crate::analysis::address::Address;
use crate::analysis::alias::is_simple_access;
use crate::analysis::bytes::{Bytes, Direction, bytes_of, run_of};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::Effects;
use crate::transform::motion::remove_and_sweep;

pub(crate) static PASS: Pass = Pass {
    name: "store-merging",
    title: "Merge neighbouring stores",
    summary: "Write neighbouring constants, or the bytes of one integer, with one store",
    llvm_name: None,
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

struct Store {
    inst: Inst,
    /// Its place in the run.
    turn: usize,
    offset: i64,
    size: i64,
}

fn run(cx: &mut FunctionContext<'_>) {
    let (mut stores, mut start) = (Vec::new(), None::<Address>);
    for store in cx.find(|op| matches!(op, Op::Store(_))) {
        let editor = &cx.editor;
        let bits = editor.ty(editor.operand(store, 0)).int_bits().filter(|bits| matches!(bits, 8 | 16 | 32));
        let Some(bits) = bits.filter(|_| is_simple_access(editor, store)) else { continue };
        let address = Address::of(cx.module.types(), editor, editor.operand(store, 1));
        let distance = start.as_ref().and_then(|start| start.distance_to(&address));
        if distance.is_none() || stores.last().is_none_or(|last: &Store| !follows(cx, last.inst, store)) {
            merge_run(cx, std::mem::take(&mut stores));
            start = Some(address.clone());
        }
        stores.push(Store { inst: store, turn: stores.len(), offset: address.offset, size: i64::from(bits / 8) });
    }
    merge_run(cx, stores);
}

fn follows(cx: &FunctionContext<'_>, first: Inst, second: Inst) -> bool {
    let is_barrier =
        |&inst: &Inst| !cx.editor.op(inst).is_debug() && !(cx.effects(inst) - Effects::MAY_TRAP).is_empty();
    std::iter::successors(cx.editor.next_inst(first), |&inst| cx.editor.next_inst(inst)).find(is_barrier)
        == Some(second)
}

fn merge_run(cx: &mut FunctionContext<'_>, mut stores: Vec<Store>) {
    stores.sort_by_key(|store| store.offset);
    if stores.len() < 2 || stores.windows(2).any(|pair| pair[0].offset + pair[0].size > pair[1].offset) {
        return;
    }
    let layout = cx.module.types().data_layout();
    if layout.assumed {
        return cx.missed(stores[0].inst, "these stores stay apart: the module does not state its byte order");
    }
    let mut rest = &stores[..];
    while rest.len() > 1 {
        let widths = [8, 4, 2].into_iter().filter(|&size| 8 * size <= layout.pointer_bits(0).into());
        let merged = widths.into_iter().find_map(|size: i64| {
            let group = &rest[..rest.iter().take_while(|it| it.offset + it.size <= rest[0].offset + size).count()];
            let is_full = group.len() > 1 && group.iter().map(|store| store.size).sum::<i64>() == size;
            is_full.then(|| merge(cx, group, Type::int(8 * size as u32)))?.map(|()| group.len())
        });
        rest = &rest[merged.unwrap_or(1)..];
    }
}

fn merge(cx: &mut FunctionContext<'_>, group: &[Store], ty: Type) -> Option<()> {
    let (editor, last) = (&cx.editor, group.iter().max_by_key(|store| store.turn)?.inst);
    let mut parts: Vec<(Value, i64)> = group.iter().map(|store| (editor.operand(store.inst, 0), store.size)).collect();
    if cx.module.types().data_layout().big_endian {
        parts.reverse();
    }
    let (pointer, align) = (editor.operand(group[0].inst, 1), editor.op(group[0].inst).access()?.align);
    let constant = parts
        .iter()
        .rev()
        .try_fold(0, |high, &(part, size)| Some(high << (8 * size) | editor.unsigned_constant(part)?));
    let value = match constant {
        Some(number) => editor.context().int(ty, number as i128).into(),
        None => {
            let bytes: Vec<Bytes> = parts.iter().map(|&(part, _)| bytes_of(editor, part)).collect::<Option<_>>()?;
            let ((source, lowest), direction) = run_of(&bytes.concat())?;
            let mut code = cx.before(last);
            let shifted = code.shift(BinaryOp::LShr, source, 8 * u64::from(lowest));
            let number = code.resize(shifted, ty);
            if direction == Direction::Up { number } else { code.intrinsic(Intrinsic::ByteSwap, ty, &[number])?.into() }
        }
    };
    cx.done(last, format_args!("made these {} stores one", group.len()));
    cx.before(last).add(
        Op::Store(Access::plain(align.or(Some(Align::ONE)))),
        Type::VOID,
        &[value, pointer],
        Flags::empty(),
    );
    group.iter().for_each(|store| remove_and_sweep(cx.program(), &mut cx.editor, store.inst));
    Some(())
}
