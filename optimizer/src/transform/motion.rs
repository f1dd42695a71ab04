//! What must change about an instruction that runs in another place, or stands in for another.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{Inst, Symbol, Value};
use smallvec::SmallVec;

use crate::semantics::effects::Effects;
use crate::semantics::program::Program;

/// Makes `survivor` fit to replace `other`: it keeps only the flags and metadata that both have.
pub(crate) fn keep_common_promises(editor: &mut Editor, survivor: Inst, other: Inst) {
    editor.set_flags(survivor, editor.flags(survivor) & editor.flags(other));
    let own = editor.attachments(survivor).iter().copied();
    let kept: SmallVec<[_; 4]> =
        own.filter(|it| it.kind == Symbol::DBG || editor.attachment(other, it.kind) == Some(it.node)).collect();
    editor.set_attachments(survivor, &kept);
}

/// Drops every attachment but these.
pub(crate) fn keep_attachments(editor: &mut Editor, inst: Inst, kinds: &[Symbol]) {
    let kept: SmallVec<[_; 4]> =
        editor.attachments(inst).iter().copied().filter(|it| kinds.contains(&it.kind)).collect();
    editor.set_attachments(inst, &kept);
}

/// Replaces an instruction, and removes what only it used.
pub(crate) fn replace_and_sweep(program: Program<'_>, editor: &mut Editor, inst: Inst, value: Value) {
    editor.replace_uses(inst, value);
    remove_and_sweep(program, editor, inst);
}

/// Removes an instruction, and what only it used.
pub(crate) fn remove_and_sweep(program: Program<'_>, editor: &mut Editor, inst: Inst) {
    let operands: SmallVec<[Value; 4]> = editor.operands(inst).into();
    editor.remove(inst);
    sweep(program, editor, &operands);
}

/// Removes those of the values that are unused and have no effect, and so on with their operands.
pub(crate) fn sweep(program: Program<'_>, editor: &mut Editor, values: &[Value]) {
    let mut work: SmallVec<[Inst; 8]> = values.iter().filter_map(|value| value.inst()).collect();
    while let Some(inst) = work.pop() {
        if editor.has_inst(inst) && editor.use_count(inst) == 0 && Effects::of(program, editor, inst).is_removable() {
            work.extend(editor.operands(inst).iter().filter_map(|operand| operand.inst()));
            editor.remove(inst);
        }
    }
}
