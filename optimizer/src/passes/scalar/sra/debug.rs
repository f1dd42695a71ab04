//! Tells a debugger which fragment of a variable each piece holds.

use ir_syntax::Module;
use ir_syntax::edit::{Editor, Position};
use ir_syntax::ir::{DebugKind, Field, Inst, Metadata, MetadataKind, Node, NodeKind, Op, Symbol, Value};

use super::plan::Plan;

/// How many typedefs and qualifiers are followed to find a variable's size.
const MAX_TYPE_DEPTH: usize = 16;

/// A `#dbg_declare` of a whole variable becomes one for each piece. Any other record loses the address with the slot.
pub(super) fn describe_pieces(module: &Module, editor: &mut Editor, alloca: Inst, plan: &Plan, slots: &[Inst]) {
    let context = module.context();
    for record in editor.debug_uses(alloca).map(|at| at.inst).collect::<Vec<_>>() {
        let (Op::Debug(form), &[_, Value::Metadata(variable), Value::Metadata(expression), _]) =
            (editor.op(record), editor.operands(record))
        else {
            continue;
        };
        let is_plain =
            form.kind == DebugKind::Declare && module.node(expression).is_some_and(|it| it.fields.is_empty());
        let Some(size) = bits_of(module, variable).filter(|_| is_plain && !module.types().data_layout().assumed) else {
            continue;
        };
        for (piece, &slot) in plan.pieces.iter().zip(slots).filter(|(piece, _)| piece.bytes.end <= size / 8) {
            let (start, length) = (8 * piece.bytes.start, 8 * (piece.bytes.end - piece.bytes.start));
            let copy = editor.copy(Position::Before(record), record);
            editor.set_operand(copy, 0, slot);
            if length < size {
                let words = ["DW_OP_LLVM_fragment".to_owned(), start.to_string(), length.to_string()];
                let fields = words.map(|word| Field {
                    name: Symbol::EMPTY,
                    value: context.metadata(&MetadataKind::Word(context.symbol(word))),
                });
                editor.set_operand(copy, 2, context.new_node(Node::new(NodeKind::Expression, fields)));
            }
        }
        editor.erase(record);
    }
}

fn bits_of(module: &Module, variable: Metadata) -> Option<u64> {
    let context = module.context();
    let first = module.node(module.node(variable)?.field(context, "type")?);
    let types = std::iter::successors(first, |ty| module.node(ty.field(context, "baseType")?));
    context.metadata_number(types.take(MAX_TYPE_DEPTH).find_map(|ty| ty.field(context, "size"))?)
}
