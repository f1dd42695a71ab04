//! From the IR to the low IR, in one pass over the blocks in reverse postorder.
//!
//! A value of any type becomes a [`Term`]: the low values that hold its parts. An operation that the processor lacks
//! is written in simpler operations on terms, which may be expanded in their turn. Calls and parameters get their
//! registers and stack slots here. The IR itself is never changed.

mod addresses;
pub(crate) mod assembly;
mod atomics;
mod bits;
mod calls;
mod casts;
mod constants;
mod control;
mod division;
mod entry;
mod exceptions;
mod float_intrinsics;
mod floats;
mod formats;
mod indirect;
mod intrinsics;
pub(crate) mod memory;
mod operations;
mod passing;
mod stack;
mod switch;
mod tail_calls;
mod terms;
pub(crate) mod vectors;
mod wide;

use cranelift_entity::SecondaryMap;
use ir_syntax::Module;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{self, BinaryOp, CastOp, Context, Flags, Function, Op, Type, TypeTable};
use rustc_hash::FxHashMap;

use self::control::Flow;
use self::entry::Own;
pub(crate) use self::terms::Term;
use self::terms::Terms;
use super::error::{Result, Unsupported};
use super::low::{self, Builder, Callee, Values};
use super::requests::Requests;
use super::scalar::Shapes;
use super::target::Processor;
use super::unit::Unit;
use crate::analysis::frequency::Frequencies;
use crate::layout::EmitPlan;

/// The state of legalizing one function.
pub(crate) struct Lowering<'a> {
    pub(crate) unit: &'a Unit<'a>,
    pub(crate) module: &'a Module,
    pub(crate) types: &'a TypeTable,
    pub(crate) context: &'a Context,
    function: &'a Function,
    target: &'a dyn Processor,
    pub(crate) shapes: Shapes<'a>,
    pub(crate) code: Builder,
    terms: Terms,
    callees: FxHashMap<ir::Name, Callee>,
    pub(crate) own: Own,
    flow: Flow<'a>,
}

pub(crate) struct Lowered {
    pub(crate) function: low::Function,
    /// The parts of the value that was asked about.
    pub(crate) watched: Values,
}

/// The error has the instruction that it is about, unless it is about the header.
pub(crate) fn legalize<'a>(
    unit: &'a Unit<'a>,
    function: &'a Function,
    plan: &'a EmitPlan,
    cfg: &'a Cfg,
    frequencies: &'a Frequencies,
    target: &'a dyn Processor,
    watched: Option<ir::Value>,
) -> Result<Lowered, (Option<ir::Inst>, Unsupported)> {
    let (module, types) = (unit.module, &**unit.module.types());
    let own = Requests::of(unit, function).and_then(|requests| Own::new(unit, function, target, requests));
    let mut cx = Lowering {
        unit,
        module,
        types,
        context: module.context(),
        function,
        target,
        shapes: Shapes { types, widest: target.vector_size(), packs_one_lane: target.packs_one_lane() },
        code: Builder::default(),
        terms: Terms::new(function),
        callees: FxHashMap::default(),
        own: own.map_err(|error| (None, error))?,
        flow: Flow::new(function, plan, cfg, frequencies),
    };
    cx.code.function.reserve(function.inst_capacity(), function.block_capacity());
    lower_blocks(&mut cx).map_err(|error| (cx.code.source, error))?;
    let watched = watched.and_then(|value| cx.terms.parts_of(value)).unwrap_or_default();
    Ok(Lowered { function: cx.code.function, watched })
}

fn lower_blocks(cx: &mut Lowering<'_>) -> Result<()> {
    let (function, blocks) = (cx.function, control::declare_blocks(cx)?);
    for block in blocks {
        control::enter(cx, block);
        if block == function.entry() {
            entry::receive_params(cx)?;
        }
        for inst in function.insts(block) {
            cx.code.source = Some(inst);
            match function.op(inst) {
                Op::Phi | Op::LandingPad | Op::Debug(_) => {}
                Op::Call(_) if tail_calls::is_tail_call(cx, inst)? => {
                    tail_calls::tail_call(cx, inst)?;
                    break;
                }
                op if op.is_terminator() => control::terminator(cx, inst)?,
                _ => instruction(cx, inst).map(|result| cx.terms.define(inst, result))?,
            }
        }
    }
    cx.code.source = None;
    control::finish(cx)?;
    entry::settle_frame(cx)
}

fn instruction(cx: &mut Lowering<'_>, inst: ir::Inst) -> Result<Term> {
    let (op, ty, flags) = (cx.function.op(inst), cx.function.ty(inst), cx.function.flags(inst));
    match op {
        Op::Call(_) => return calls::call(cx, inst),
        Op::Alloca { ty, align } => return stack::alloca(cx, inst, ty, align),
        Op::Cast(_) if let Some(average) = vectors::idioms::average(cx, inst)? => return Ok(average),
        _ => {}
    }
    let operands = cx.operands(cx.function.operands(inst))?;
    match (op, &operands[..]) {
        (Op::Load(access), &[pointer]) => memory::load_instruction(cx, ty, pointer, access, flags),
        (Op::Store(access), &[value, pointer]) => {
            memory::store_instruction(cx, value, pointer, access, flags).map(|()| cx.nothing())
        }
        (Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..), _) => atomics::atomic(cx, inst, &operands),
        (Op::VaArg, &[list]) => cx.value(list).and_then(|list| cx.target.va_arg(cx, list, ty)),
        (Op::Binary(op @ (BinaryOp::SDiv | BinaryOp::UDiv)), &[left, right])
            if flags.contains(Flags::EXACT)
                && let Some(quotient) = division::exact_quotient(cx, op, left, right)? =>
        {
            Ok(quotient)
        }
        (Op::Cast(CastOp::UiToFp), &[term]) if flags.contains(Flags::NNEG) => cx.converted(CastOp::SiToFp, term, ty),
        // A sum can be part of an address.
        (Op::Binary(BinaryOp::Or), &[left, right]) if flags.contains(Flags::DISJOINT) && ty == Type::I64 => {
            cx.binary(BinaryOp::Add, left, right)
        }
        _ => cx.apply(op, ty, &operands),
    }
}

/// How many instructions use each one's result.
fn count_uses(function: &Function) -> SecondaryMap<ir::Inst, u32> {
    let mut uses = SecondaryMap::with_capacity(function.inst_capacity());
    let users = function.all_insts().filter(|&user| !function.op(user).is_debug());
    users
        .flat_map(|user| function.operands(user))
        .filter_map(|operand| operand.inst())
        .for_each(|inst| uses[inst] += 1);
    uses
}
