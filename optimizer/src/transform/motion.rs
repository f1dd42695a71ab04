//! What must change about an instruction that runs in another place, or stands in for another.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{Attachment, Attribute, Attributes, CallInfo, Context, Inst, Symbol, Value};
use ir_syntax::meaning::{AttachmentRow, Broken, Merge, Traits};
use smallvec::SmallVec;

use super::locations::unknown_line;
use crate::semantics::effects::Effects;
use crate::semantics::program::Program;

/// For an instruction that may now run where it did not: drops the promises whose breach is undefined behaviour.
pub(crate) fn speculate(editor: &mut Editor, inst: Inst) {
    retain_attachments(editor, inst, |row, _| row.broken.is_kept_when_hoisted());
    let context = editor.context().clone();
    retain_value_attributes(editor, inst, |attribute, _| attribute.row(&context).broken.is_kept_when_hoisted());
}

/// For a load whose value now also serves where nothing was promised of it.
pub(crate) fn drop_poison_promises(editor: &mut Editor, inst: Inst) {
    retain_attachments(editor, inst, |row, _| row.broken != Broken::Poison);
}

/// For an instruction that was rewritten into another.
pub(crate) fn keep_only_origin(editor: &mut Editor, inst: Inst) {
    retain_attachments(editor, inst, |row, _| row.is_origin);
}

/// Makes `survivor` fit to replace `other`: it keeps only the flags, metadata and promises that both have. Of calls,
/// the two must have the same [`call_identity`].
pub(crate) fn keep_common_promises(editor: &mut Editor, survivor: Inst, other: Inst) {
    editor.set_flags(survivor, editor.flags(survivor) & editor.flags(other));
    let theirs = SmallVec::<[Attachment; 4]>::from_slice(editor.attachments(other));
    let is_shared = |own: &Attachment| theirs.iter().any(|it| (it.kind, it.node) == (own.kind, own.node));
    retain_attachments(editor, survivor, |row, own| row.is_origin || is_shared(own));
    let (context, Some(call)) = (editor.context().clone(), editor.op(other).call()) else { return };
    let lists: SmallVec<[Attributes; 4]> = value_lists(&context[call]).collect();
    retain_value_attributes(editor, survivor, |attribute, list| context[lists[list]].contains(&attribute));
}

/// Likewise, where `survivor` now runs on the paths of both. Unless they share a line, it has none.
pub(crate) fn merge_twins(editor: &mut Editor, survivor: Inst, other: Inst) {
    keep_common_promises(editor, survivor, other);
    if editor.attachment(survivor, Symbol::DBG) != editor.attachment(other, Symbol::DBG) {
        editor.set_attachment(survivor, Symbol::DBG, unknown_line(editor));
    }
}

/// What two calls must have in common for one to stand in for the other.
pub(crate) fn call_identity(program: Program<'_>, info: &CallInfo) -> CallInfo {
    let context = program.module.context();
    let is_binding = |attribute: &Attribute| attribute.row(context).merge == Merge::Same;
    let binding = |list: Attributes| match program.attribute_with(list, Traits::OWN_STORAGE) {
        // Its `align` is that of the storage.
        Some(_) => list,
        None => context.attributes(&program.attributes(list).filter(is_binding).collect::<SmallVec<[_; 4]>>()),
    };
    let mut identity = info.without_tail();
    (identity.attributes, identity.result_attributes) = (binding(info.attributes), binding(info.result_attributes));
    identity.arg_attributes.iter_mut().for_each(|list| *list = binding(*list));
    identity
}

fn retain_attachments(editor: &mut Editor, inst: Inst, keeps: impl Fn(AttachmentRow, &Attachment) -> bool) {
    let all = editor.attachments(inst).iter().copied();
    let kept: SmallVec<[_; 4]> = all.filter(|it| keeps(editor.context().attachment_row(it.kind), it)).collect();
    editor.set_attachments(inst, &kept);
}

/// Those of the result, then of each argument.
fn value_lists(info: &CallInfo) -> impl Iterator<Item = Attributes> {
    [info.result_attributes].into_iter().chain(info.arg_attributes.iter().copied())
}

/// The test is given each attribute with the index of its list among [`value_lists`].
fn retain_value_attributes(editor: &mut Editor, inst: Inst, keeps: impl Fn(Attribute, usize) -> bool) {
    let Some(mut info) = editor.call_info(inst).cloned() else { return };
    let context: &Context = editor.context();
    for (index, list) in [&mut info.result_attributes].into_iter().chain(&mut info.arg_attributes).enumerate() {
        let kept: SmallVec<[Attribute; 4]> = context[*list].iter().copied().filter(|&it| keeps(it, index)).collect();
        *list = context.attributes(&kept);
    }
    let (op, operands) = (editor.op(inst).with_call(context.call(&info)), editor.operands(inst).to_vec());
    editor.rewrite(inst, op, &operands);
}

/// Replaces an instruction, and removes what only it used.
pub(crate) fn replace_and_sweep(program: Program<'_>, editor: &mut Editor, inst: Inst, value: Value) {
    editor.replace_uses(inst, value);
    remove_and_sweep(program, editor, inst);
}

/// Removes an instruction, and what only it used.
pub(crate) fn remove_and_sweep(program: Program<'_>, editor: &mut Editor, inst: Inst) {
    let operands: SmallVec<[Value; 4]> = editor.operands(inst).into();
    editor.erase(inst);
    sweep(program, editor, &operands);
}

/// Removes those of the values that are unused and have no effect, and so on with their operands.
pub(crate) fn sweep(program: Program<'_>, editor: &mut Editor, values: &[Value]) {
    let mut work: SmallVec<[Inst; 8]> = values.iter().filter_map(|value| value.inst()).collect();
    while let Some(inst) = work.pop() {
        if editor.has_inst(inst) && editor.use_count(inst) == 0 && Effects::of(program, editor, inst).is_removable() {
            work.extend(editor.operands(inst).iter().filter_map(|operand| operand.inst()));
            editor.erase(inst);
        }
    }
}
