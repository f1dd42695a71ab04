//! Copies a set of blocks.

use ir_syntax::Module;
use ir_syntax::edit::{Editor, Position};
use ir_syntax::ir::{Attachment, Attribute, Block, Function, Inst, Metadata, MetadataKind, Op, Type, Value};
use ir_syntax::meaning::{Copying, Intrinsic, Traits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::name_after;
pub(crate) use crate::semantics::calls::declared_scopes;
use crate::semantics::program::Program;

/// Why the blocks must not be copied, if so.
pub(crate) fn obstacle(program: Program<'_>, function: &Function, blocks: &[Block]) -> Option<String> {
    if let Some(&block) = blocks.iter().find(|&&block| program.module.is_address_taken(function, block)) {
        return Some(format!("the address of `{}` is taken", function.show_value(block)));
    }
    blocks.iter().flat_map(|&block| function.insts(block)).find_map(|inst| {
        let op = function.op(inst);
        // Some uses of a slot must name it directly, where a copy would need a phi.
        if matches!(op, Op::IndirectBr | Op::CallBr(_) | Op::Alloca { .. }) {
            return Some(format!("it has `{}`, which cannot be copied", op.name()));
        }
        let is_token = |value: &Value| value.is_local() && function.ty(*value) == Type::TOKEN;
        if let Some(token) = [inst.into()].iter().chain(function.operands(inst)).copied().find(is_token) {
            return Some(format!("`{}` is a token, which no phi can merge", function.show_value(token)));
        }
        if function.calls(inst, Intrinsic::CoroutinePoint) {
            return Some("the coroutine suspends or ends in it".to_owned());
        }
        let attribute = program.call_attribute_with(function, inst, Traits::SINGLE_CALL)?;
        let callee = function.show_value(function.operand(inst, 0));
        Some(match attribute {
            Attribute::Group(_) => {
                format!("this fragment lacks the attributes of its call of `{callee}`, which may forbid a copy")
            }
            _ => format!("its call of `{callee}` is `{}`", function.context().show_attribute(attribute)),
        })
    })
}

/// What each block and instruction of a region became. The default is that of a region that stands for itself.
#[derive(Default)]
pub(crate) struct RegionCopy {
    map: FxHashMap<Value, Value>,
}

impl RegionCopy {
    /// Copies `blocks`, in that order, to after the block `after`.
    ///
    /// No edge enters the copy yet, so its phis have entries only for its own edges. Its edges to other blocks are
    /// complete, with phi entries. Uses outside the region still name the originals.
    pub(crate) fn new(editor: &mut Editor, module: &Module, blocks: &[Block], mut after: Block, suffix: &str) -> Self {
        let mut copy = Self::default();
        let mut insts = Vec::new();
        for &block in blocks {
            after = editor.add_block(name_after(editor, block, suffix), Some(after));
            copy.map.insert(block.into(), after.into());
            for original in editor.insts(block).collect::<Vec<_>>() {
                let inst = editor.copy(Position::End(after), original);
                if editor.ty(inst) != Type::VOID {
                    editor.set_name(inst, name_after(editor, original, suffix));
                }
                copy.map.insert(original.into(), inst.into());
                insts.push(inst);
            }
        }
        insts.iter().for_each(|&inst| copy.map_operands(editor, inst));
        blocks.iter().for_each(|&block| copy.complete_exits(editor, block));
        renew_metadata(editor, module, &insts);
        copy
    }

    /// A value from outside the region is itself.
    pub(crate) fn value(&self, original: impl Into<Value>) -> Value {
        let original = original.into();
        self.map.get(&original).copied().unwrap_or(original)
    }

    pub(crate) fn block(&self, original: Block) -> Block {
        self.value(original).block().unwrap_or(original)
    }

    pub(crate) fn inst(&self, original: Inst) -> Inst {
        self.value(original).inst().unwrap_or(original)
    }

    fn map_operands(&self, editor: &mut Editor, inst: Inst) {
        let mut operands = editor.operands(inst).to_vec();
        if editor.op(inst) == Op::Phi {
            operands = operands.chunks(2).filter(|entry| self.map.contains_key(&entry[1])).flatten().copied().collect();
        }
        operands.iter_mut().for_each(|operand| *operand = self.value(*operand));
        editor.rewrite(inst, editor.op(inst), &operands);
    }

    fn complete_exits(&self, editor: &mut Editor, block: Block) {
        let exits = editor.successors(block).filter(|&target| self.block(target) == target);
        for phi in exits.flat_map(|exit| editor.phis(exit)).collect::<Vec<_>>() {
            if let Some(value) = editor.phi_value(phi, block) {
                editor.add_phi_entry(phi, self.value(value), self.block(block));
            }
        }
    }
}

/// Gives the copies their own loop ids, and their own versions of the alias scopes that they declare.
fn renew_metadata(editor: &mut Editor, module: &Module, insts: &[Inst]) {
    let context = module.context();
    let elements = |list: Metadata| module.node(list).into_iter().flat_map(|node| node.elements());
    let mut scopes = FxHashMap::default();
    for scope in insts.iter().filter_map(|&inst| declared_scopes(editor, inst)).flat_map(elements) {
        scopes.entry(scope).or_insert_with(|| twin(module, scope));
    }
    let renewed = |list: Metadata| {
        let mut node = module.node(list).filter(|_| elements(list).any(|scope| scopes.contains_key(&scope)))?.clone();
        node.fields.iter_mut().for_each(|field| field.value = *scopes.get(&field.value).unwrap_or(&field.value));
        Some(context.new_node(node))
    };
    let mut loop_ids = FxHashMap::default();
    for &inst in insts {
        if let Some(list) = declared_scopes(editor, inst).and_then(renewed) {
            editor.set_operand(inst, 1, list);
        }
        for Attachment { kind, node, .. } in SmallVec::<[_; 4]>::from_slice(editor.attachments(inst)) {
            let own = match context.attachment_row(kind).copying {
                Copying::LoopId => Some(*loop_ids.entry(node).or_insert_with(|| twin(module, node))),
                Copying::Scopes if !scopes.is_empty() => renewed(node),
                _ => None,
            };
            editor.set_attachment(inst, kind, own.or(Some(node)));
        }
    }
}

/// A new distinct node with the same contents, for a node whose first element is its identity.
pub(crate) fn twin(module: &Module, original: Metadata) -> Metadata {
    let Some(mut node) = module.node(original).filter(|node| !node.fields.is_empty()).cloned() else { return original };
    node.distinct = true;
    node.fields[0].value = module.context().metadata(&MetadataKind::Enclosing);
    module.context().new_node(node)
}
