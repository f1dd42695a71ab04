//! One of the two functions, and what it must have in common with the other for the two to be compared.

use std::collections::BTreeSet;
use std::sync::Arc;

use ir_syntax::ir::{Attribute, AttributeKind, Function, Global, Name, Payload, Type, TypeTable, Value};
use ir_syntax::meaning::Traits;
use ir_syntax::{Located, Module};
use rustc_hash::FxHashSet;

use crate::prove::terms::hash_of;
use crate::semantics::operations::placed_scalars;

/// Of a type's layout, so many words are compared.
const MAX_WORDS: usize = 1 << 12;

#[derive(Clone, Copy)]
pub(in crate::prove) struct Side<'a> {
    pub(in crate::prove) module: &'a Module,
    pub(in crate::prove) function: Located<'a, Arc<Function>>,
    pub(in crate::prove) types: &'a TypeTable,
    pub(in crate::prove) is_source: bool,
}

impl<'a> Side<'a> {
    /// The global that has here the name which one has in another module.
    pub(super) fn namesake(self, other: &Module, name: Name) -> Option<&'a Global> {
        self.module.global(self.module.name_from(other, name)).map(|global| global.value)
    }

    pub(super) fn has_valid_null(self) -> bool {
        self.module.has_attribute(self.function.header().attributes, AttributeKind::NullPointerIsValid)
    }

    /// Null is an address like any other under `null_pointer_is_valid`, and in all address spaces but the first.
    pub(super) fn may_use_null(self) -> bool {
        let (function, context) = (self.function.value, self.module.context());
        let is_elsewhere =
            |value: Value| context.scalar_type(function.ty(value)).address_space().is_some_and(|space| space != 0);
        let mut values =
            function.locals().chain(function.all_insts().flat_map(|inst| function.operands(inst).iter().copied()));
        self.has_valid_null() || values.any(is_elsewhere)
    }

    /// A hash of a type that is the same in two files just where its scalars and their places are.
    fn layout(self, ty: Type) -> u64 {
        let context = self.module.context();
        let scalars = placed_scalars(self.types, ty, MAX_WORDS)
            .map(|all| all.iter().map(|it| (context.show_type(it.ty), it.position)).collect::<Vec<_>>());
        hash_of((context.vector_shape(ty), self.types.size(ty), scalars.ok_or_else(|| context.show_type(ty))))
    }

    /// A hash of how a value is passed.
    pub(super) fn passing(self, ty: Type, attributes: impl Iterator<Item = Attribute>) -> u64 {
        let (context, attributes): (_, Vec<_>) = (self.module.context(), attributes.collect());
        let is_copied = attributes.iter().any(|it| it.kind() == Some(AttributeKind::ByVal));
        let counts = |it: &&Attribute| {
            it.row(context).traits.contains(Traits::ABI) || is_copied && it.kind() == Some(AttributeKind::Align)
        };
        let digest = |&it: &Attribute| match it {
            Attribute::Known(kind, Payload::Type(ty)) => hash_of((kind, self.layout(ty))),
            _ => hash_of(context.show_attribute(it)),
        };
        hash_of((self.layout(ty), attributes.iter().filter(counts).map(digest).collect::<BTreeSet<_>>()))
    }

    /// Why the two cannot be compared, as a clause.
    pub(in crate::prove) fn mismatch(self, other: Self) -> Option<String> {
        let outline = |side: Self, with_attributes: bool| {
            let (function, signature) = (side.function.value, side.function.signature());
            let values = function
                .params()
                .iter()
                .map(|param| param.ty)
                .zip(&signature.param_attributes)
                .chain([(function.result_type(), &signature.result_attributes)]);
            let passed: Vec<u64> = values
                .map(|(ty, &list)| side.passing(ty, side.module.attributes(list).filter(|_| with_attributes)))
                .collect();
            (
                passed,
                side.module.context().function_parts(function.header().value_type).2,
                with_attributes.then_some(signature.convention),
            )
        };
        let [old, new] = [self, other].map(|side| side.module.context().show_type(side.function.header().value_type));
        Some(match () {
            () if self.types.data_layout() != other.types.data_layout() => "the data layouts differ".to_owned(),
            () if outline(self, false) != outline(other, false) => format!("the types differ: `{old}` and `{new}`"),
            // The callers of an `internal` function may have changed with it.
            () if outline(self, true) != outline(other, true) && !self.function.header().linkage.is_local() => {
                "the two are called in different ways".to_owned()
            }
            () => return None,
        })
    }

    /// The first global that is not alike in the other file: this one, or one that its constant content leads to.
    pub(super) fn first_unlike(self, other: Self, first: &'a Global) -> Option<&'a Global> {
        let content = |global: &Global| {
            global.variable().filter(|variable| variable.constant).map(|variable| variable.initializer)
        };
        let outline = |side: Self, global: &Global| {
            let text = content(global).map(|it| it.map(|it| side.module.context().show_constant(it)));
            (side.types.size(global.value_type), global.address_space, global.thread_local.is_some(), text)
        };
        let (mut seen, mut work) = (FxHashSet::from_iter([first.name]), vec![first]);
        while let Some(own) = work.pop().filter(|_| !std::ptr::eq(self.module, other.module)) {
            let Some(twin) = other.namesake(self.module, own.name) else { continue };
            let (source, target) = if self.is_source { (own, twin) } else { (twin, own) };
            let align = |global: &Global, side: Self| global.align.or_else(|| side.types.align(global.value_type));
            let [old, new] = if self.is_source {
                [align(own, self), align(twin, other)]
            } else {
                [align(twin, other), align(own, self)]
            };
            // A pass may raise the alignment of what the file defines.
            if outline(self, own) != outline(other, twin)
                || source.variable().is_some() && (new < old || new > old && target.is_declaration())
            {
                return Some(own);
            }
            content(own).flatten().into_iter().for_each(|constant| {
                self.module.context().walk_constant(constant, &mut |part| {
                    work.extend(
                        part.named_global()
                            .filter(|&name| seen.insert(name))
                            .and_then(|name| Some(self.module.global(name)?.value)),
                    );
                });
            });
        }
        None
    }
}
