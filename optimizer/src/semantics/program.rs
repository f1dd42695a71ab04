//! The module as a pass must see it: with what earlier passes have done, and only what linking cannot undo.

use ir_syntax::Module;
use ir_syntax::edit::Change;
use ir_syntax::ir::{Attribute, Attributes, Function, Global, Linkage, Name, TypeTable, Visibility};
use ir_syntax::meaning::library::LibraryFunction;
use ir_syntax::meaning::{Intrinsic, Traits};

use super::memo::CallMemo;

#[derive(Clone, Copy)]
pub(crate) struct Program<'a> {
    pub(crate) module: &'a Module,
    pub(crate) earlier: &'a Change,
    /// What has been found out about calls, if someone keeps that while `earlier` stays as it is.
    pub(crate) memo: Option<&'a CallMemo>,
}

impl<'a> Program<'a> {
    pub(crate) fn new(module: &'a Module, earlier: &'a Change) -> Self {
        Self { module, earlier, memo: None }
    }

    pub(crate) fn types(self) -> &'a TypeTable {
        self.module.types()
    }

    pub(crate) fn global(self, name: Name) -> Option<&'a Global> {
        self.earlier.global(self.module, name)
    }

    /// The list with its groups spelled out. A group that a fragment lacks stays, and may hold anything.
    pub(crate) fn attributes(self, list: Attributes) -> impl Iterator<Item = Attribute> + use<'a> {
        self.module.attributes(list).chain(self.module.has_unknown_attributes(list).then_some(Attribute::Group(0)))
    }

    /// The first attribute in the list that has one of these traits.
    pub(crate) fn attribute_with(self, list: Attributes, traits: Traits) -> Option<Attribute> {
        self.attributes(list).find(|attribute| attribute.row(self.module.context()).traits.intersects(traits))
    }

    pub(crate) fn function_has(self, function: &Function, traits: Traits) -> bool {
        self.attribute_with(function.header().attributes, traits).is_some()
    }

    /// Whether the parameter is no plain copy of its argument.
    pub(crate) fn has_own_storage(self, function: &Function, param: usize) -> bool {
        self.attribute_with(function.signature().param_attributes[param], Traits::OWN_STORAGE).is_some()
    }

    /// Whether the static or the dynamic linker may give the name a definition with another meaning.
    pub(crate) fn is_interposable(self, global: &Global) -> bool {
        let is_bound_here = global.dso_local || global.linkage.is_local() || global.visibility != Visibility::Default;
        let flag = || self.module.context().metadata_number(self.module.flag("SemanticInterposition")?);
        global.linkage.is_interposable()
            || global.linkage == Linkage::Appending
            || self.module.is_inferred(global.name)
            || !is_bound_here && flag().is_some_and(|number| number != 0)
    }

    /// Whether the body that runs is this very one. Another module's copy of an `_odr` function has the same source, but
    /// may have been optimized otherwise, so what is true of this body need not be true of that one.
    pub(crate) fn has_exact_body(self, function: &Global) -> bool {
        matches!(function.linkage, Linkage::External | Linkage::Internal | Linkage::Private)
            && !self.is_interposable(function)
    }

    /// Whether a pass may add a call of the C library, or of an intrinsic that becomes one, to the function.
    pub(crate) fn may_assume_library(self, function: &Function) -> bool {
        !self.attributes(function.header().attributes).any(|attribute| match attribute {
            Attribute::Text(key, _) => self.module.context()[key].starts_with(b"no-builtin"),
            _ => matches!(attribute, Attribute::Group(_)),
        })
    }

    /// Whether the function may be given a call of the C library: the name means nothing else here.
    pub(crate) fn may_add_call(self, caller: &Function, callee: LibraryFunction) -> bool {
        let (module, context) = (self.module, self.module.context());
        let is_that = |global: &Global| {
            module.library_function(global) == Some(callee)
                && global.value_type == callee.function_type(context, module.c_types())
        };
        module.global(context.name(callee.name())).is_none_or(|global| is_that(&global))
            && caller.header().address_space == 0
            && self.may_assume_library(caller)
    }

    /// Whether every LLVM that reads the file has it.
    pub(crate) fn has_intrinsic(self, intrinsic: Intrinsic) -> bool {
        let dialect = self.module.dialect();
        intrinsic.entry().is_some_and(|entry| entry.versions().intersection(dialect) == dialect)
    }

    /// Whether the body shows what every call of the function does.
    pub(crate) fn may_trust_body(self, function: &Function) -> bool {
        self.has_exact_body(function.header()) && !self.function_has(function, Traits::HIDES_BODY)
    }
}
