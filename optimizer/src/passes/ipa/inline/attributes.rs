//! What the attributes of a caller and a callee ask of inlining, by their rows in the table.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{Attribute, AttributeKind, Function};
use ir_syntax::meaning::{Inlining, Traits};

use crate::semantics::program::Program;
use crate::transform::attributes::edit_attributes;

fn with_rule<'a>(
    program: Program<'a>,
    function: &Function,
    rule: Inlining,
) -> impl Iterator<Item = Attribute> + use<'a> {
    let all = program.attributes(function.header().attributes);
    all.filter(move |attribute| attribute.row(program.module.context()).inlining == rule)
}

/// An attribute that keeps the two functions apart.
pub(super) fn obstacle(program: Program<'_>, caller: &Function, callee: &Function) -> Option<Attribute> {
    let only_in = |one, other, rule| {
        with_rule(program, one, rule).find(|&own| !with_rule(program, other, rule).any(|it| it == own))
    };
    with_rule(program, callee, Inlining::Barred)
        .next()
        .or_else(|| only_in(callee, caller, Inlining::Same))
        .or_else(|| only_in(caller, callee, Inlining::Same))
        .or_else(|| only_in(callee, caller, Inlining::InCaller))
}

/// Whether a call in one of the two functions may pass a vector otherwise than it would in the other.
pub(super) fn differ_in_abi(program: Program<'_>, caller: &Function, callee: &Function) -> bool {
    let of = |function: &Function| {
        let all = program.attributes(function.header().attributes);
        all.filter(move |attribute| attribute.row(program.module.context()).traits.contains(Traits::ABI))
    };
    let has_more = |one, other| of(one).any(|own| !of(other).any(|it| it == own));
    has_more(caller, callee) || has_more(callee, caller)
}

/// Gives the caller the attributes that are true of it with the callee's body in it.
pub(super) fn adopt(editor: &mut Editor, program: Program<'_>, callee: &Function) {
    let is_same_key = |one: Attribute, other: Attribute| match (one, other) {
        (Attribute::Text(one, _), Attribute::Text(other, _)) => one == other,
        _ => one == other,
    };
    let is_new = |&new: &Attribute| !with_rule(program, editor, Inlining::Spreads).any(|own| is_same_key(own, new));
    let gained: Vec<Attribute> = with_rule(program, callee, Inlining::Spreads).filter(is_new).collect();
    let holds_of_callee = |own: Attribute| {
        let will_return = program.module.has_attribute(callee.header().attributes, AttributeKind::WillReturn);
        with_rule(program, callee, Inlining::Common).any(|it| it == own)
            || will_return && own.kind() == Some(AttributeKind::MustProgress)
    };
    let lost: Vec<Attribute> =
        with_rule(program, editor, Inlining::Common).filter(|&own| !holds_of_callee(own)).collect();
    if !gained.is_empty() || !lost.is_empty() {
        edit_attributes(editor, program.module, |attribute| lost.contains(&attribute), &gained);
    }
}
