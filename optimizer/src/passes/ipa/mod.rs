//! Passes that look across functions.

pub(crate) mod globaldce;
pub(crate) mod icf;
pub(crate) mod inline;
pub(crate) mod ipa_cp;
pub(crate) mod pure_const;

use ir_syntax::Module;
use ir_syntax::edit::Editor;
use ir_syntax::ir::{Attribute, AttributeKind, Function, Global, Inst, Linkage, TailKind};

use super::Pass;
use crate::semantics::program::Program;

pub(super) static PASSES: &[&Pass] = &[&inline::PASS, &pure_const::PASS, &ipa_cp::PASS, &icf::PASS, &globaldce::PASS];

/// The attributes that limit the memory that a function accesses.
const MEMORY_KINDS: &[AttributeKind] = {
    use AttributeKind::*;
    &[Memory, ReadNone, ReadOnly, WriteOnly, ArgMemOnly, InaccessibleMemOnly, InaccessibleMemOrArgMemOnly]
};

/// Whether the body that runs is this very one. Another module's copy of an `_odr` function has the same source, but
/// may have been optimized otherwise, so what is true of this body need not be true of that one.
fn has_exact_body(program: Program<'_>, function: &Global) -> bool {
    matches!(function.linkage, Linkage::External | Linkage::Internal | Linkage::Private)
        && !program.is_interposable(function)
}

fn is_must_tail(function: &Function, inst: Inst) -> bool {
    function.call_info(inst).is_some_and(|info| info.tail == Some(TailKind::MustTail))
}

/// Changes a function's own attributes. Others may share a group, so one that must change is spelled out.
fn edit_attributes(editor: &mut Editor, module: &Module, removed: &[AttributeKind], added: &[Attribute]) {
    let context = module.context();
    let stays = |attribute: &Attribute| attribute.kind().is_none_or(|kind| !removed.contains(&kind));
    let mut list = added.to_vec();
    for &written in &context[editor.header().attributes] {
        let meant: Vec<Attribute> = module.attributes(context.attributes(&[written])).collect();
        if meant.iter().all(stays) { list.push(written) } else { list.extend(meant.into_iter().filter(stays)) }
    }
    editor.header_mut().attributes = context.attributes(&list);
}
