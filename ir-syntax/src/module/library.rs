//! Which of a module's declarations and calls are the C library's.

use super::Module;
use crate::ir::{Attribute, AttributeKind, CallingConvention, Function, Global, Inst, Linkage};
use crate::meaning::library::{CTypes, LibraryFunction};

impl Module {
    /// What C's types are on the module's target.
    pub fn c_types(&self) -> CTypes {
        CTypes::new(self.types.data_layout(), self.triple())
    }

    /// The library function that a global declares, by its name and type. Only [`Self::library_call`] says
    /// whether a call may be taken to behave so.
    pub fn library_function(&self, global: &Global) -> Option<LibraryFunction> {
        let named = self.library_function_named(global)?;
        named.has_type(self.context(), self.c_types(), global.value_type).then_some(named)
    }

    /// The one whose name it has, whatever its type. A function that the module defines is its own.
    pub(crate) fn library_function_named(&self, global: &Global) -> Option<LibraryFunction> {
        let is_elsewhere = global.is_declaration() || global.linkage == Linkage::AvailableExternally;
        if !is_elsewhere || global.signature()?.convention != CallingConvention::C {
            return None;
        }
        LibraryFunction::from_name(&self.context().name_text(global.name))
    }

    /// The library function that a call is of, unless an attribute says that the name means nothing here.
    pub fn library_call(&self, function: &Function, call: Inst) -> Option<LibraryFunction> {
        let (info, callee) = (function.call_info(call)?, self.global(function.callee(call)?)?.value);
        let known = self.library_function(callee)?;
        let agrees = info.function_type == callee.value_type && info.convention == CallingConvention::C;
        (agrees && !self.is_switched_off(function, call, callee)).then_some(known)
    }

    pub(crate) fn is_switched_off(&self, function: &Function, call: Inst, callee: &Global) -> bool {
        let Some(info) = function.call_info(call) else { return true };
        if self.has_attribute(info.attributes, AttributeKind::Builtin) {
            return false;
        }
        let (context, name) = (self.context(), self.context().name_text(callee.name));
        let forbids = |attribute| match attribute {
            Attribute::Text(key, _) => {
                &context[key] == b"no-builtins" || context[key].strip_prefix(b"no-builtin-") == Some(&name)
            }
            _ => false,
        };
        let lists = [info.attributes, callee.attributes, function.header().attributes];
        self.call_has_attribute(function, call, AttributeKind::NoBuiltin)
            || lists.into_iter().any(|list| self.has_unknown_attributes(list) || self.attributes(list).any(forbids))
    }
}

#[cfg(test)]
mod tests {
    use crate::meaning::library::LibraryFunction;
    use crate::{Options, Snapshot};

    #[test]
    fn a_call_needs_the_type_and_no_attribute_against_it() {
        let called = |result: &str, on_callee: &str, on_caller: &str, on_call: &str| {
            let text = format!(
                "declare {result} @strlen(ptr) {on_callee}
                 define void @f(ptr %p) {on_caller} {{ call {result} @strlen(ptr %p) {on_call} ret void }}"
            );
            let snapshot = Snapshot::parse(text, Options::default());
            let module = &snapshot.modules()[0];
            let function = module.functions().next().unwrap();
            module.library_call(&function, function.all_insts().next().unwrap())
        };
        assert_eq!(called("i64", "", "\"no-builtin-puts\"", ""), Some(LibraryFunction::Strlen));
        assert_eq!(called("i64", "nobuiltin", "", "builtin"), Some(LibraryFunction::Strlen));
        assert_eq!(called("i32", "", "", ""), None);
        assert_eq!(called("i64", "nobuiltin", "", ""), None);
        assert_eq!(called("i64", "", "", "nobuiltin"), None);
        assert_eq!(called("i64", "", "\"no-builtins\"", ""), None);
        assert_eq!(called("i64", "", "\"no-builtin-strlen\"", ""), None);
    }
}
