//! A new local function with the body of another: one that only calls that, with the call inlined.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{
    Attachment, Block, CallInfo, ConstantKind, Function, Global, GlobalKind, Inst, Linkage, Metadata, Name, Op, Param,
    Symbol, Type, UnnamedAddr, Value,
};
use ir_syntax::{Module, Span};

use super::{body, legal};
use crate::semantics::program::Program;
use crate::transform::locations::unknown_line;

/// The copy has the same signature. The error says why there can be none.
pub(crate) fn copy_of(program: Program<'_>, model: &Function, name: Name) -> Result<Editor, String> {
    let (context, old, signature) = (model.context(), model.header(), model.signature());
    let is_special = (0..model.params().len()).any(|param| program.has_own_storage(model, param));
    if is_special || context.function_parts(old.value_type).2 || signature.prefix.or(signature.prologue).is_some() {
        return Err("it is variadic, has data before its code, or takes an argument in memory".to_owned());
    }
    if old.comdat.is_some() || !program.may_trust_body(model) {
        return Err("the linker may choose another body".to_owned());
    }
    let mut header = Global::new(name, old.value_type, GlobalKind::Function(Box::new(signature.clone())));
    (header.linkage, header.unnamed_addr) = (Linkage::Internal, Some(UnnamedAddr::Global));
    (header.attributes, header.address_space, header.section, header.partition) =
        (old.attributes, old.address_space, old.section, old.partition);
    let node = old.attachment(Symbol::DBG).and_then(|own| subprogram_like(program.module, own));
    header.attachments.extend(node.map(|node| Attachment { kind: Symbol::DBG, node, span: Span::default() }));
    let named = |param: &Param| if let Name::Text(_) = param.name { param.name } else { context.name("argument") };
    let mut editor = Editor::define(context, header, &model.params().iter().map(named).collect::<Vec<_>>());
    let entry = editor.entry();
    let call = forward(&mut editor, entry, model.name());
    legal::callee_is_sound(program.module, model)?;
    legal::check(program, &editor, call, model)?;
    body::inline(&mut editor, program, call, model);
    Ok(editor)
}

/// Fills an empty block with a call that hands the function's parameters to another of its type, and a `ret`.
pub(crate) fn forward(editor: &mut Editor, block: Block, callee: Name) -> Inst {
    let (context, signature, result) = (editor.context().clone(), editor.signature(), editor.result_type());
    let mut info = CallInfo::plain(editor.header().value_type, 0);
    (info.convention, info.result_attributes) = (signature.convention, signature.result_attributes);
    info.arg_attributes = signature.param_attributes.iter().copied().collect();
    let callee = Value::from(context.constant(editor.header().pointer_type(), ConstantKind::Global(callee)));
    let operands: Vec<Value> =
        [callee].into_iter().chain((0..editor.params().len() as u32).map(Value::Param)).collect();
    let call = editor.insert(Position::End(block), NewInst::new(Op::Call(context.call(&info)), result, &operands));
    editor.set_attachment(call, Symbol::DBG, unknown_line(editor));
    let results = &[call.into()][..usize::from(result != Type::VOID)];
    editor.insert(Position::End(block), NewInst::new(Op::Ret, Type::VOID, results).like(call));
    call
}

/// The variables stay the model's, which counts as inlined.
fn subprogram_like(module: &Module, model: Metadata) -> Option<Metadata> {
    let (context, mut node) = (module.context(), module.node(model)?.clone());
    let is_own = |name: Symbol| matches!(&context[name], b"retainedNodes" | b"linkageName" | b"declaration");
    node.fields = node.fields.iter().copied().filter(|field| !is_own(field.name)).collect();
    Some(context.new_node(node))
}
