//! Rewrites that several passes share.

pub(crate) mod attributes;
pub(crate) mod builder;
pub(crate) mod clone;
pub(crate) mod duplicate;
pub(crate) mod expand;
pub(crate) mod insert;
pub(crate) mod locations;
pub(crate) mod loop_forms;
pub(crate) mod motion;
pub(crate) mod rounds;
pub(crate) mod ssa_update;
pub(crate) mod tidy;

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{Block, CastOp, Function, Inst, Name, Op, Type, Value};
use smallvec::SmallVec;

/// `name.suffix`. A value that has only a number lends its opcode instead.
pub(crate) fn name_after(function: &Function, value: impl Into<Value>, suffix: &str) -> Name {
    let (value, context) = (value.into(), function.context());
    let kind = match value {
        Value::Inst(inst) => function.op(inst).name(),
        Value::Block(_) => "bb",
        _ => "value",
    };
    let own = function.value_name(value).filter(|name| matches!(name, Name::Text(_)));
    context.derived_name(Some(own.unwrap_or_else(|| context.name(kind))), suffix)
}

/// A phi with no entries yet, after the block's others, typed and named after `model`.
pub(crate) fn add_phi(editor: &mut Editor, block: Block, model: Inst, suffix: &str) -> Inst {
    let position = editor.first_non_phi(block).map_or(Position::End(block), Position::Before);
    editor.insert(position, NewInst::new(Op::Phi, editor.ty(model), &[]).named(name_after(editor, model, suffix)))
}

/// The type of a function that takes these arguments.
pub(crate) fn call_type(function: &Function, result: Type, arguments: &[Value]) -> Type {
    let types: SmallVec<[Type; 4]> = arguments.iter().map(|&argument| function.ty(argument)).collect();
    function.context().function_type(result, &types, false)
}

/// The cast that gives an unsigned integer another width, if that differs.
pub(crate) fn resizing(from: Type, to: Type) -> Option<Op> {
    let (from, to) = (from.int_bits(), to.int_bits());
    (from != to).then_some(Op::Cast(if from < to { CastOp::ZExt } else { CastOp::Trunc }))
}
