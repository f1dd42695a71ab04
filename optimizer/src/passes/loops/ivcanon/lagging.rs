//! A phi that takes `counter + constant` from the iteration before is that counter plus another constant.
//!
//! `ch` makes these of a test such as `i + 3 < n`, and they hide that `a[i + 3]` lies beside `a[i + 2]`.

use ir_syntax::edit::{NewInst, Position};
use ir_syntax::ir::{BinaryOp, Flags, Inst, Op, Value};

use crate::analysis::evolution::{Evolutions, Reading};
use crate::passes::FunctionContext;
use crate::passes::loops::chosen_loops;
use crate::passes::loops::place::Place;

pub(super) fn run(cx: &mut FunctionContext<'_>) {
    let (loops, mut found) = (cx.loops(), Vec::new());
    for id in chosen_loops(cx, &loops) {
        let phis = || cx.editor.phis(loops.header(id));
        let is_other_sum = |phi: Inst, value| matches!(cx.editor.definition(value), Some((Op::Binary(BinaryOp::Add), &[base, Value::Const(_)])) if base != phi.into());
        if phis().any(|phi| cx.editor.phi_value(phi, loops.latches(id)[0]).is_some_and(|next| is_other_sum(phi, next)))
        {
            let dominators = cx.dominators();
            let (evolutions, _) = Place { dominators: &dominators, loops: &loops, id }.analyze(cx);
            found.extend(phis().filter_map(|phi| Some((phi, leader(&evolutions, phi)?))));
        }
    }
    for (phi, (counter, distance, flags)) in found {
        cx.done(phi, format_args!("this is always `{}` plus {distance}", cx.show(counter)));
        let operands = [counter.into(), cx.module.context().int(cx.editor.ty(phi), distance).into()];
        let editor = &mut cx.editor;
        let sum = NewInst::new(Op::Binary(BinaryOp::Add), editor.ty(phi), &operands)
            .flags(flags)
            .named(editor.value_name(phi));
        let sum = editor.insert(Position::AfterPhis(editor.block_of(phi)), sum);
        editor.replace(phi, sum);
    }
}

/// The counter, how far the phi is ahead of it, and the flags of that sum. The counter is poison only where the phi is.
fn leader(evolutions: &Evolutions<'_>, phi: Inst) -> Option<(Inst, i128, Flags)> {
    let (function, own) = (evolutions.function, evolutions.counter(phi.into(), false)?);
    let next = evolutions.only_incoming(phi, true)?;
    let (counter, _) = evolutions.counter(next, false)?.offset.filter(|&(counter, _)| counter != phi)?;
    let steps_itself = evolutions.counter(evolutions.only_incoming(counter, true)?, false)?.offset?.0 == counter;
    let [start, counter_start] = [phi, counter].map(|phi| evolutions.only_incoming(phi, false));
    let follows_start = function.signed_constant(counter_start?).is_some()
        || function.definition(start?)?.1.first() == counter_start.as_ref();
    let distance = |reading| {
        let [own, other] =
            [phi, counter].map(|phi| evolutions.affine(phi.into(), reading).filter(|it| it.assumed.is_empty()));
        other
            .zip(own)
            .filter(|(other, own)| other.step == own.step)
            .and_then(|(other, own)| other.first.distance_to(&own.first))
    };
    let is_exact = |reading| distance(reading).is_some() && distance(reading) == distance(Reading::Wrapping);
    let ahead = distance(Reading::Wrapping).filter(|ahead| ahead.signum() != -own.step.signum())?;
    let counter_flags = function.flags(evolutions.only_incoming(counter, true)?.inst()?);
    let is_as_defined =
        function.flags(next.inst()?).contains(counter_flags) && function.operands(next.inst()?)[0] == counter.into();
    let flags = if is_exact(Reading::Signed) { Flags::NSW } else { Flags::empty() };
    (steps_itself
        && follows_start
        && is_as_defined
        && function.ty(phi) == function.ty(counter)
        && function.ty(phi).is_int())
    .then_some((counter, ahead, flags))
}
