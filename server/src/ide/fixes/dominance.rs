//! Fixes for a value that is used where it may not be defined: another order, or a phi.

use ir_syntax::TextEdit;
use ir_syntax::ir::{Block, Inst, Op, Value};

use super::candidate::{Candidate, Kind};
use super::site::Body;

/// The marked use's instruction and operand, and the definition.
fn marked(body: &Body<'_>) -> Option<(Inst, usize, Inst)> {
    let (user, index) = body.operand()?;
    Some((user, index, body.function.operand(user, index).inst()?))
}

pub(super) fn reorder(body: &Body<'_>) -> Vec<Candidate> {
    let function = body.function;
    let is_movable = |inst| function.op(inst) != Op::Phi && !function.op(inst).is_terminator();
    let Some((user, _, definition)) = marked(body).filter(|&(user, _, definition)| user != definition) else {
        return Vec::new();
    };
    // In another block, an instruction runs at other times.
    let kind = if function.block_of(user) == function.block_of(definition) { Kind::Order } else { Kind::Hoisting };
    let [used, defined] = [user, definition].map(|inst| body.statement(inst));
    let name = body.name(definition);
    let up = body
        .move_above(defined, used)
        .filter(|_| is_movable(definition))
        .map(|edits| (format!("Move `{name}` above this use"), edits));
    let down = body
        .move_below(used, defined)
        .filter(|_| is_movable(user))
        .map(|edits| (format!("Move this line below `{name}`"), edits));
    up.into_iter().chain(down).map(|(title, edits)| Candidate::new(kind, title, edits)).collect()
}

/// Where paths with and without the value meet in one block, a phi there gives another on those without: one that they
/// compute and never use, or the one that the value was computed from, or `poison`.
pub(super) fn insert_phi(body: &Body<'_>) -> Vec<Candidate> {
    let (function, cfg, dominators) = (body.function, &body.cfg, &body.dominators);
    let Some((user, index, definition)) = marked(body) else { return Vec::new() };
    let (value, home, ty) = (Value::from(definition), function.block_of(definition), function.ty(definition));
    let has_value = |block| dominators.dominates(home, block);
    let mut above = std::iter::successors(Some(body.place_of_use(user, index)), |&block| dominators.immediate(block));
    let join =
        above.find(|&block| !has_value(block) && cfg.predecessors(block).iter().any(|&source| has_value(source)));
    let Some((join, first)) = join.and_then(|join| Some((join, function.first_inst(join)?))) else { return Vec::new() };

    let name = body.fresh_name(value, "joined");
    let mut uses = Vec::new();
    for inst in function.all_insts() {
        let is_joined = |&index: &usize| {
            let place = body.place_of_use(inst, index);
            function.operand(inst, index) == value && dominators.dominates(join, place) && !has_value(place)
        };
        uses.extend(
            (0..function.operands(inst).len())
                .filter(is_joined)
                .map(|index| TextEdit::replace(body.operand_span(inst, index), &name[..])),
        );
    }
    let with = |otherwise: &dyn Fn(Block) -> Option<String>| {
        let (mut entries, mut other) = (Vec::new(), None);
        for &source in cfg.predecessors(join) {
            let incoming = match source {
                _ if has_value(source) => body.name(value),
                _ if dominators.dominates(join, source) => name.clone(),
                _ => other.insert(otherwise(source)?).clone(),
            };
            entries.push(format!("[ {incoming}, {} ]", body.name(source)));
        }
        let phi = body
            .insert_above(body.statement(first), &format!("{name} = phi {} {}", body.spell(ty), entries.join(", ")));
        Some((other?, [phi].into_iter().chain(uses.clone())))
    };
    let find = |source, is_meant: &dyn Fn(Value) -> bool| {
        body.values_at(source, None, ty).into_iter().find(|&other| is_meant(other)).map(|other| body.name(other))
    };
    let unused = with(&|source| find(source, &|other| other.inst().is_some() && !body.is_used(other)));
    let origin = with(&|source| find(source, &|other| function.operands(definition).contains(&other)));
    let joined = [unused, origin].into_iter().flatten().map(|(other, edits)| {
        Candidate::new(
            Kind::ControlFlow,
            format!("Join `{}` and `{other}` with a phi in `{}`", body.name(value), body.name(join)),
            edits,
        )
    });
    let placeholder = with(&|_| Some("poison".to_owned())).map(|(_, edits)| {
        Candidate::new(
            Kind::Placeholder,
            format!("Insert a phi in `{}`, with `poison` on the other paths", body.name(join)),
            edits,
        )
    });
    joined.chain(placeholder).collect()
}
