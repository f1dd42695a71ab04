//! Changes to a function's own attributes.

use ir_syntax::Module;
use ir_syntax::edit::Editor;
use ir_syntax::ir::Attribute;

/// Others may share a group, so one that must change is spelled out.
pub(crate) fn edit_attributes(
    editor: &mut Editor,
    module: &Module,
    goes: impl Fn(Attribute) -> bool,
    added: &[Attribute],
) {
    let context = module.context();
    let mut list = added.to_vec();
    for &written in &context[editor.header().attributes] {
        let meant = || module.attributes(context.attributes(&[written]));
        if meant().any(&goes) { list.extend(meant().filter(|&it| !goes(it))) } else { list.push(written) }
    }
    editor.header_mut().attributes = context.attributes(&list);
}

/// Whether it limits the memory that a function accesses.
pub(crate) fn limits_memory(attribute: Attribute) -> bool {
    attribute.memory_limit().is_some()
}
