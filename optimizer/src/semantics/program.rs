//! The module as a pass must see it: with what earlier passes have found out about its functions.

use ir_syntax::Module;
use ir_syntax::edit::Change;
use ir_syntax::ir::{Attribute, AttributeKind, Function, Global, Inst, Name, Payload, TypeTable, Visibility};

#[derive(Clone, Copy)]
pub(crate) struct Program<'a> {
    pub(crate) module: &'a Module,
    pub(crate) earlier: &'a Change,
}

impl<'a> Program<'a> {
    pub(crate) fn types(self) -> &'a TypeTable {
        self.module.types()
    }

    pub(crate) fn global(self, name: Name) -> Option<&'a Global> {
        self.earlier.global(self.module, name)
    }

    /// Whether the static or the dynamic linker may put a definition with another meaning in this one's place.
    pub(crate) fn is_interposable(self, global: &Global) -> bool {
        let is_bound_here = global.dso_local || global.linkage.is_local() || global.visibility != Visibility::Default;
        global.linkage.is_interposable()
            || self.module.is_inferred(global.name)
            || !is_bound_here && self.has_module_flag("SemanticInterposition")
    }

    fn has_module_flag(self, name: &str) -> bool {
        let context = self.module.context();
        let is_set = |flag| {
            let flag = self.module.node(flag)?;
            let is_named = context.metadata_text(flag.element(1)?)? == name.as_bytes();
            Some(is_named && context.metadata_number(flag.element(2)?)? != 0)
        };
        self.module.named_metadata("llvm.module.flags").any(|flag| is_set(flag) == Some(true))
    }

    /// The header of the function that a call names, if the call has that function's type.
    pub(crate) fn callee(self, function: &Function, call: Inst) -> Option<&'a Global> {
        let (header, info) = (self.global(function.callee(call)?)?, function.call_info(call)?);
        (header.signature().is_some() && header.value_type == info.function_type).then_some(header)
    }

    /// The function attributes of a call, then those of its callee.
    pub(crate) fn call_attributes(self, function: &Function, call: Inst) -> impl Iterator<Item = Attribute> + use<'a> {
        let lists =
            [function.call_info(call).map(|info| info.attributes), self.callee(function, call).map(|it| it.attributes)];
        lists.into_iter().flatten().flat_map(move |list| self.module.attributes(list))
    }

    /// An attribute of one of a call's arguments, or of the parameter that receives it.
    pub(crate) fn argument_attribute(
        self,
        function: &Function,
        call: Inst,
        argument: usize,
        kind: AttributeKind,
    ) -> Option<Payload> {
        let find = |&list| self.module.context().find_attribute(list, kind);
        let declared = || find(self.callee(function, call)?.signature()?.param_attributes.get(argument)?);
        find(function.call_info(call)?.arg_attributes.get(argument)?).or_else(declared)
    }
}
