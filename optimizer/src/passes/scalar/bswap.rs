//! Finds integers that are put together byte by byte, and are really one load, one `llvm.bswap`, or both.
//!
//! The joins already spread poison from any part to the whole, so one wide load spoils nothing more.

use ir_syntax::ir::{Access, Align, BinaryOp, Flags, Inst, Op, Type, Value};
use ir_syntax::meaning::Intrinsic;
use smallvec::SmallVec;

use crate::analysis::address::Address;
use crate::analysis::alias::is_simple_access;
use crate::analysis::bytes::{Byte, Direction, bytes_of, run_of};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::Effects;

pub(crate) static PASS: Pass = Pass {
    name: "bswap",
    title: "Recognize byte swaps and wide loads",
    summary: "Replace shifts and masks that put bytes in order by one load or llvm.bswap",
    llvm_name: Some("aggressive-instcombine"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How far apart the loads of one integer may stand.
const MAX_DISTANCE: usize = 96;

fn run(cx: &mut FunctionContext<'_>) {
    // Backwards, so that the whole is seen before its parts.
    for join in cx.find(|op| matches!(op, Op::Binary(BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add))).into_iter().rev() {
        if cx.editor.has_inst(join) && has_shifted_part(cx, join) {
            rebuild(cx, join);
        }
    }
}

/// Most sums are ruled out by this alone.
fn has_shifted_part(cx: &FunctionContext<'_>, join: Inst) -> bool {
    use BinaryOp::{And, Or, Shl};
    let (editor, operands) = (&cx.editor, cx.editor.operands(join));
    operands.iter().all(|operand| operand.inst().is_some())
        && operands.iter().any(|&operand| matches!(editor.definition(operand), Some((Op::Binary(Shl | And | Or), _))))
}

fn rebuild(cx: &mut FunctionContext<'_>, join: Inst) -> Option<()> {
    let all = bytes_of(&cx.editor, join.into())?;
    let (first, last) = (all.iter().position(Option::is_some)?, all.iter().rposition(Option::is_some)?);
    let bytes = Some(&all[first..=last]).filter(|bytes| matches!(bytes.len(), 2 | 4 | 8))?;
    let (ty, whole) = (Type::int(8 * bytes.len() as u32), cx.editor.ty(join));
    let (number, direction) = match run_of(bytes) {
        Some(((source, lowest), Direction::Down)) if first == 0 && !is_half_done(cx, join, source) => {
            cx.done(join, format_args!("this swaps the bytes of `{}`", cx.show(source)));
            let mut code = cx.before(join);
            let shifted = code.shift(BinaryOp::LShr, source, 8 * u64::from(lowest));
            (code.resize(shifted, ty), Direction::Down)
        }
        Some(_) => return None,
        None => load_whole(cx, join, &bytes.iter().copied().collect::<Option<SmallVec<[Byte; 8]>>>()?)?,
    };
    let mut code = cx.before(join);
    let ordered = match direction {
        Direction::Up => number,
        Direction::Down => code.intrinsic(Intrinsic::ByteSwap, ty, &[number])?.into(),
    };
    let wide = code.resize(ordered, whole);
    let placed = code.shift(BinaryOp::Shl, wide, 8 * first as u64);
    cx.replace(join, placed);
    Some(())
}

/// Whether the parts are all needed elsewhere, so that nothing would go.
fn is_half_done(cx: &FunctionContext<'_>, join: Inst, source: Value) -> bool {
    cx.editor.operands(join).iter().all(|&part| part == source || cx.editor.use_count(part) > 1)
}

/// One load of the bytes, in place of the last of theirs, and the order in which it has them.
fn load_whole(cx: &mut FunctionContext<'_>, join: Inst, bytes: &[Byte]) -> Option<(Value, Direction)> {
    let (editor, types) = (&cx.editor, cx.module.types());
    let layout = types.data_layout();
    let locate = |&(value, byte): &Byte| {
        let load =
            value.inst().filter(|&load| matches!(editor.op(load), Op::Load(_)) && is_simple_access(editor, load))?;
        let size = types.store_size(editor.ty(load))? as i64;
        Some((load, if layout.big_endian { size - 1 - i64::from(byte) } else { byte.into() }))
    };
    let places: SmallVec<[(Inst, i64); 8]> = bytes.iter().map(locate).collect::<Option<_>>()?;
    let address = |load| Some(Address::of(types, editor, editor.operand(load, 0))).filter(|it| it.assumed_in.is_none());
    let start = address(places[0].0)?;
    let offset = |&(load, within): &(Inst, i64)| Some(start.distance_to(&address(load)?)? + within - places[0].1);
    let step = offset(&places[1]).filter(|step| step.abs() == 1)?;
    (0..).zip(&places).all(|(at, place)| offset(place) == Some(at * step)).then_some(())?;

    let last = match last_load(cx, join, &places) {
        _ if layout.assumed => Err("the module does not state its byte order"),
        _ if places.iter().any(|&(load, _)| editor.use_count(load) > 1) => Err("a part is needed by itself"),
        last => last,
    };
    let last = last.inspect_err(|why| cx.missed(join, format_args!("these loads stay apart: {why}"))).ok()?;
    cx.done(join, format_args!("made these {} bytes one load", bytes.len()));
    let (lowest, within) = if step == 1 { places[0] } else { places[places.len() - 1] };
    let align = editor.op(lowest).access()?.align.unwrap_or(Align::ONE).at_offset(within as u64);
    let (pointer, ty) = (editor.operand(lowest, 0), Type::int(8 * bytes.len() as u32));
    let mut code = cx.before(last);
    let pointer = code.advance(pointer, within);
    let load = code.add(Op::Load(Access::plain(Some(align))), ty, &[pointer], Flags::empty());
    Some((load.into(), if (step == 1) != layout.big_endian { Direction::Up } else { Direction::Down }))
}

fn last_load(cx: &FunctionContext<'_>, join: Inst, places: &[(Inst, i64)]) -> Result<Inst, &'static str> {
    let (mut left, mut last) = (SmallVec::<[(Inst, i64); 8]>::from_slice(places), None);
    for inst in std::iter::successors(Some(join), |&inst| cx.editor.previous_inst(inst)).take(MAX_DISTANCE) {
        if left.iter().any(|place| place.0 == inst) {
            left.retain(|place| place.0 != inst);
            let last = *last.get_or_insert(inst);
            if left.is_empty() {
                return Ok(last);
            }
        } else if last.is_some() && cx.effects(inst).contains(Effects::WRITES) {
            return Err("memory may be written between them");
        }
    }
    Err("they are far apart, or in another block")
}
