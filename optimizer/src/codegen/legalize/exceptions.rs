//! `invoke`, `landingpad` and `resume`, in the Itanium scheme.

use ir_syntax::ir::{self, Block, Const, ConstantKind, Flags, Type, TypeKind};

use super::calls::{self, Prepared};
use super::{Lowering, assembly, control};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Exit, Op, Regs, Transfer, Values};
use crate::codegen::object::relative::Relative;
use crate::codegen::registers::Room;

/// Takes what is in these registers as a block starts.
pub(crate) fn arrive(cx: &mut Lowering<'_>, results: Regs, rooms: impl IntoIterator<Item = Room>) -> Values {
    let transfer = cx.code.transfer(Transfer { results, ..Transfer::default() });
    cx.code.emit(Op::Arrive(transfer), &[], rooms)
}

pub(crate) fn invoke(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<()> {
    let (function, frequencies) = (cx.function, cx.flow.edge_frequencies());
    let &[.., ir::Value::Block(normal), ir::Value::Block(unwind)] = function.operands(inst) else {
        return unsupported("this `invoke`");
    };
    let action = Some(action(cx, unwind)?);
    let (transfer, args, returned) =
        if function.called_intrinsic(inst).is_some() || assembly::of_call(cx, inst).is_some_and(|it| !it.unwind) {
            // It cannot unwind, but the landing pad keeps its edge so that it has a predecessor.
            calls::call(cx, inst).map(|result| cx.terms.define(inst, result))?;
            (Transfer::default(), Values::new(), control::edge(cx, normal, frequencies[0])?)
        } else {
            let Prepared { mut transfer, args, rooms, returned } = calls::prepare_call(cx, inst)?;
            let registers = std::mem::take(&mut transfer.results);
            let edge = control::edge_block(cx, frequencies[0], |cx| {
                let results = arrive(cx, registers, rooms);
                calls::collect(cx, &returned, &results).map(|result| cx.terms.define(inst, result))?;
                control::jump(cx, normal, &[])
            })?;
            (transfer, args, edge)
        };
    let unwound = control::edge_block(cx, frequencies[1], |cx| {
        let thrown = arrive(cx, cx.own.convention.exception[..].into(), [Room::Int; 2]);
        control::jump(cx, unwind, &thrown)
    })?;
    let transfer = cx.code.transfer(transfer);
    cx.code.end(Exit::Call { transfer, action }, &args, &[returned, unwound]);
    Ok(())
}

pub(crate) fn resume(cx: &mut Lowering<'_>, exception: ir::Value) -> Result<()> {
    let pointer = cx.operand(exception).and_then(|term| cx.value(term))?;
    let pointer = cx.single(Type::PTR, pointer);
    calls::library(cx, "_Unwind_Resume", Type::VOID, &[pointer])?;
    cx.code.end(Exit::Unreachable, &[], &[]);
    Ok(())
}

/// The selector that stands for a type's descriptor, or for `null`, which catches anything.
pub(crate) fn type_selector(cx: &mut Lowering<'_>, descriptor: Const) -> Result<u32> {
    let symbol = match Relative::of(cx.unit, descriptor) {
        Some(Relative { plus, minus: None, offset: 0 }) => plus.map(|anchor| anchor.symbol(cx.unit)).transpose()?,
        _ => return unsupported("a clause that names no global"),
    };
    let types = &mut cx.code.function.handlers.types;
    let index = types.iter().position(|known| *known == symbol).unwrap_or_else(|| {
        types.push(symbol);
        types.len() - 1
    });
    Ok(index as u32 + 1)
}

/// The index of a landing pad's list of selectors.
fn action(cx: &mut Lowering<'_>, block: Block) -> Result<usize> {
    if let Some(&known) = cx.flow.actions.get(&block) {
        return Ok(known);
    }
    let function = cx.function;
    let pad = function.insts(block).find(|&pad| function.op(pad) == ir::Op::LandingPad);
    let Some(pad) = pad else { return unsupported("exception handling with funclets") };
    if cx.shapes.rooms(function.ty(pad))?[..] != [Room::Int; 2] {
        return unsupported("a `landingpad` that gives other than a pointer and a selector");
    }
    let mut selectors = Vec::new();
    for clause in function.operands(pad).iter().filter_map(|clause| clause.constant()) {
        let constant = &cx.context[clause];
        let TypeKind::Array { len, .. } = cx.context.kind(constant.ty) else {
            selectors.push(type_selector(cx, clause)? as i32);
            continue;
        };
        if len > 0 && !matches!(constant.kind, ConstantKind::Aggregate(_)) {
            return unsupported("a `filter` that does not list its types");
        }
        let allowed = constant.parts().iter().map(|&part| type_selector(cx, part)).collect::<Result<Vec<_>>>()?;
        let filters = &mut cx.code.function.handlers.filters;
        selectors.push(-1 - filters.len() as i32);
        for selector in allowed.into_iter().chain([0]) {
            let digits = (32 - selector.leading_zeros()).div_ceil(7).max(1);
            filters.extend(
                (0..digits).map(|digit| (selector >> (7 * digit)) as u8 & 0x7F | u8::from(digit + 1 < digits) << 7),
            );
        }
    }
    if function.flags(pad).contains(Flags::CLEANUP) && !selectors.is_empty() {
        selectors.push(0);
    }
    let handlers = &mut cx.code.function.handlers;
    handlers.actions.push(selectors);
    Ok(*cx.flow.actions.entry(block).or_insert(handlers.actions.len() - 1))
}
