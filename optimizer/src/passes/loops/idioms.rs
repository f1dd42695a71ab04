//! Loops with no counter whose iterations one instruction or library call can count all the same.

use ir_syntax::ir::{BinaryOp, Function, Inst, IntPredicate, Op, Type, Value};
use ir_syntax::meaning::Intrinsic;
use ir_syntax::meaning::library::LibraryFunction;

use super::place::Place;
use crate::analysis::alias::is_simple_access;
use crate::analysis::evolution::{Evolutions, Sum};
use crate::passes::FunctionContext;
use crate::transform::builder::Builder;
use crate::transform::expand::Expansion;
use crate::transform::loop_forms;

/// The loop, which writes no memory, goes on while a value is not zero.
pub(super) enum Idiom {
    /// Each iteration clears the lowest set bit of the phi, or shifts it to the right by one.
    Bits { phi: Inst, clears: bool, tests_next: bool },
    /// It is the next byte from this address on.
    Text(Sum),
}

impl Idiom {
    pub(super) fn of(cx: &FunctionContext<'_>, evolutions: &Evolutions<'_>, place: Place<'_>) -> Option<Self> {
        let (function, mut exits): (&Function, _) = (&cx.editor, place.exits(&cx.editor));
        let (exit, _) = exits.next().filter(|_| exits.next().is_none())?;
        let (condition, yes, _) = function.conditional_branch(function.terminator(exit)?)?;
        let (Op::ICmp(test), &[tested, zero]) = function.definition(condition)? else { return None };
        let stays_while = if place.contains(yes) { test } else { test.negated() };
        let is_always_passed =
            place.loops.latches(place.id).iter().all(|&latch| place.dominators.dominates(exit, latch));
        if stays_while != IntPredicate::Ne || function.unsigned_constant(zero) != Some(0) || !is_always_passed {
            return None;
        }
        let inst = evolutions.inside(tested)?;
        if let Op::Load(_) = function.op(inst) {
            let address = evolutions.always_affine(function.operand(inst, 0))?;
            let is_byte = function.ty(inst) == Type::I8
                && is_simple_access(function, inst)
                && address.step.as_constant() == Some(1);
            return is_byte.then_some(Self::Text(address.first));
        }
        function.phis(place.header()).filter(|&phi| evolutions.forms.bits(phi) >= Some(8)).find_map(|phi| {
            let next = evolutions.only_incoming(phi, true).filter(|&next| [phi.into(), next].contains(&tested))?;
            let is_less_one = |value| match function.definition(value) {
                Some((Op::Binary(BinaryOp::Add), &[base, amount])) => {
                    base == phi.into() && function.signed_constant(amount) == Some(-1)
                }
                _ => false,
            };
            let clears = match function.definition(next)? {
                (Op::Binary(BinaryOp::And), &[one, other]) => [(one, other), (other, one)]
                    .iter()
                    .find(|&&(own, less)| own == phi.into() && is_less_one(less))
                    .map(|_| true)?,
                (Op::Binary(BinaryOp::LShr), &[base, by])
                    if base == phi.into() && function.unsigned_constant(by) == Some(1) =>
                {
                    false
                }
                _ => return None,
            };
            Some(Self::Bits { phi, clears, tests_next: tested == next })
        })
    }

    pub(super) fn is_available(&self, cx: &FunctionContext<'_>) -> bool {
        if let Self::Text(_) = self {
            cx.program().may_add_call(&cx.editor, LibraryFunction::Strlen)
        } else {
            cx.editor.header().address_space == 0
        }
    }

    /// How often the test passes, computed in the preheader.
    pub(super) fn passes(&self, cx: &mut FunctionContext<'_>, place: Place<'_>, like: Inst) -> Value {
        let (module, context) = (cx.module, cx.module.context());
        let block = loop_forms::preheader(&mut cx.editor, place.loops, place.id);
        let (mut builder, name) = (Builder { editor: &mut cx.editor, block, like }, context.name("count"));
        let named = |cx: &mut FunctionContext<'_>, call: Option<Inst>| {
            let call = call.expect("it is available");
            cx.editor.set_name(call, name);
            Value::from(call)
        };
        match *self {
            Self::Text(ref first) => {
                let wide = Type::int(module.types().data_layout().index_bits(0));
                let text = Expansion::new(place.loops, place.id).sum(
                    &mut builder,
                    first,
                    [Type::PTR, wide],
                    context.name("text"),
                );
                let call = cx.at_end(block).library(LibraryFunction::Strlen, &[text]);
                named(cx, call)
            }
            Self::Bits { phi, clears, tests_next } => {
                let (start, ty) = (
                    builder.editor.phi_value(phi, block).expect("a phi has an entry for each edge"),
                    builder.editor.ty(phi),
                );
                let (one, bits) = (builder.int(ty, 1), ty.int_bits().unwrap_or_default());
                if clears {
                    let less = if tests_next { builder.binary(BinaryOp::Sub, start, one, name) } else { start };
                    let first = if tests_next { builder.binary(BinaryOp::And, start, less, name) } else { start };
                    let call = cx.at_end(block).intrinsic(Intrinsic::CountOnes, ty, &[first]);
                    return named(cx, call);
                }
                let first = if tests_next { builder.binary(BinaryOp::LShr, start, one, name) } else { start };
                let call =
                    cx.at_end(block).intrinsic(Intrinsic::LeadingZeros, ty, &[first, context.bool(false).into()]);
                let (zeros, mut builder) = (named(cx, call), Builder { editor: &mut cx.editor, block, like });
                builder.binary(BinaryOp::Sub, builder.int(ty, bits.into()), zeros, name)
            }
        }
    }
}
