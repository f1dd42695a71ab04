//! What the uses of a missing struct type say about its fields.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::Module;
use crate::ir::{Name, Op, Type, TypeKind, Value};

/// A later field is not listed.
const MAX_FIELDS: u128 = 64;

/// `{ i32, ?, ptr, ... }`: the type that is loaded or stored at each field whose address is taken.
pub(super) fn suggested(module: &Module, name: Name) -> Option<String> {
    let (context, mut fields) = (module.context(), BTreeMap::<u128, Option<Type>>::new());
    let ty = context.ty(TypeKind::Named(name));
    for function in module.functions() {
        let mut addresses = FxHashMap::<Value, u128>::default();
        for inst in function.all_insts() {
            let (pointer, accessed) = match (function.op(inst), function.operands(inst)) {
                (Op::GetElementPtr(source), &[_, _, index]) if source == ty => {
                    let field = function.unsigned_constant(index).filter(|&field| field < MAX_FIELDS);
                    addresses.extend(
                        field.inspect(|&field| _ = fields.entry(field).or_default()).map(|field| (inst.into(), field)),
                    );
                    continue;
                }
                (Op::Load(_), &[pointer]) => (pointer, function.ty(inst)),
                (Op::Store(_), &[value, pointer]) => (pointer, function.ty(value)),
                _ => continue,
            };
            fields.extend(addresses.get(&pointer).map(|&field| (field, Some(accessed))));
        }
    }
    let spell = |field| fields.get(&field).copied().flatten().map_or("?".to_owned(), |ty| context.show_type(ty));
    let listed: Vec<String> = (0..=*fields.last_key_value()?.0).map(spell).collect();
    Some(format!("{{ {}, ... }}", listed.join(", ")))
}
