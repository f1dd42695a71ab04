//! Keeps a debugger's view of a variable that leaves memory.
//!
//! A `#dbg_declare` says that the variable is in the slot for good. It becomes a `#dbg_value` at each store and each phi.
//! A `#dbg_assign` already gives the value at its store, so it only drops the address. Any other record that names the
//! slot gets `poison` when the slot goes, which a debugger shows as optimized out.

use ir_syntax::Module;
use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{DebugKind, DebugRecord, Inst, Op, Type, Value};
use ir_syntax::meaning::Intrinsic;

use super::slot::Slot;

/// What a `#dbg_value` needs besides its value.
#[derive(Clone, Copy)]
struct Variable {
    record: DebugRecord,
    variable: Value,
    expression: Value,
    location: Value,
}

/// Called while the slot's stores are still there.
pub(super) fn follow_values(module: &Module, editor: &mut Editor, slot: &Slot, phis: &[Inst]) {
    let mut records: Vec<Inst> = editor.debug_uses(slot.alloca).map(|found| found.inst).collect();
    records.dedup();
    let (mut declared, mut assigned) = (Vec::<Variable>::new(), Vec::<Variable>::new());
    for inst in records {
        let (Op::Debug(old), &[value, variable, expression, ref rest @ .., location]) =
            (editor.op(inst), editor.operands(inst))
        else {
            continue;
        };
        let mut found = Variable { record: old, variable, expression, location };
        found.record.kind = DebugKind::Value;
        let is_whole = fills_slot(module, editor, slot);
        let list = match (old.kind, rest) {
            (DebugKind::Declare, []) if !old.arg_list && is_whole && reads_value_as_is(module, expression) => {
                editor.erase(inst);
                &mut declared
            }
            (DebugKind::Assign, &[_, address, _]) if !old.arg_list && address == slot.alloca.into() => {
                found.insert(module, editor, Position::Before(inst), value);
                editor.erase(inst);
                if !is_whole || !operators(module, expression).is_some_and(|all| all.is_empty()) {
                    continue;
                }
                &mut assigned
            }
            _ => continue,
        };
        if !list.iter().any(|known| (known.variable, known.expression) == (variable, expression)) {
            list.push(found);
        }
    }
    for variable in &declared {
        slot.stores
            .iter()
            .for_each(|&store| variable.insert(module, editor, Position::Before(store), editor.operand(store, 0)));
    }
    for &phi in phis {
        let block = editor.block_of(phi);
        // Nothing but phis may stand before a `catchswitch`.
        if editor.terminator(block).is_some_and(|last| !editor.op(last).is_pad()) {
            declared
                .iter()
                .chain(&assigned)
                .for_each(|it| it.insert(module, editor, Position::AfterPhis(block), phi.into()));
        }
    }
}

impl Variable {
    fn insert(self, module: &Module, editor: &mut Editor, position: Position, value: Value) {
        let operands = [value, self.variable, self.expression, self.location];
        editor.insert(position, NewInst::new(Op::Debug(self.record), Type::VOID, &operands));
        if self.record.intrinsic {
            let ty = editor.context().function_type(Type::VOID, &[Type::METADATA; 3], false);
            editor.want_intrinsic(module.types(), Intrinsic::Debug(Some(DebugKind::Value)), ty);
        }
    }
}

/// Whether the value is all that the slot holds, and so all of the variable.
fn fills_slot(module: &Module, editor: &Editor, slot: &Slot) -> bool {
    let Op::Alloca { ty, .. } = editor.op(slot.alloca) else { return false };
    let is_single = editor.operands(slot.alloca).iter().all(|&count| editor.unsigned_constant(count) == Some(1));
    is_single
        && (ty == slot.ty || module.types().size(ty).is_some_and(|size| Some(size) == module.types().size(slot.ty)))
}

/// Whether an expression on the slot's address means the same on its contents.
fn reads_value_as_is(module: &Module, expression: Value) -> bool {
    matches!(operators(module, expression).as_deref(), Some([] | [b"DW_OP_deref"] | [b"DW_OP_LLVM_fragment", _, _]))
}

fn operators(module: &Module, expression: Value) -> Option<Vec<&[u8]>> {
    module.node(expression.metadata()?)?.elements().map(|element| module.context().metadata_text(element)).collect()
}
