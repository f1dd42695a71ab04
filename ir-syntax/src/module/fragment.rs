//! A fragment: part of a larger module, such as one pasted function. What it names and lacks is no mistake.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Located, Missing, Module, inference};
use crate::ir::{Attribute, AttributeKind, Attributes, Function, Global, Inst, Name, Op, Payload, Type, TypeKind};
use crate::item::{EntityKind, Item, Key};
use crate::{Code, Diagnostic, Severity, Span};

/// So many undefined metadata nodes and attribute groups are no slip of the hand.
const MANY_NUMBERS: usize = 4;
/// Nor are so many undefined names, in a text that has only functions, unless they look like those.
const MANY_NAMES: usize = 3;
/// How many names of one kind the notice spells out.
const LISTED: usize = 3;

impl Module {
    /// Whether it is read as a part of a larger module, which may define what it uses and use what it defines.
    pub fn is_fragment(&self) -> bool {
        self.types.is_partial
    }

    /// Compilers put attribute groups and metadata at a file's end, so cutting loses all of them. A typing mistake
    /// loses one name, and leaves more defined than undefined.
    pub(crate) fn looks_cut(&self) -> bool {
        let lacks_something = |index: &usize| {
            let mut found = self.findings[*index].iter().flat_map(|findings| &findings.diagnostics);
            // Only a whole module reports what it lacks: its groups among the warnings, and nothing from a broken node.
            let may_be_silent = self.is_fragment() || !self.options.lints || !self.items[*index].diagnostics.is_empty();
            may_be_silent || found.any(|found| found.code.is_undefined_top_level())
        };
        let wanting: Vec<usize> = (0..self.items.len()).filter(lacks_something).collect();
        if wanting.is_empty() {
            return false;
        }
        let missing = self.undefined_keys(wanting.iter().map(|&index| &*self.items[index]));
        let groups = missing.iter().filter(|key| matches!(key, Key::AttributeGroup(_))).count();
        let nodes = missing.iter().filter(|key| matches!(key, Key::Metadata(_))).count();
        let has_groups = || self.entities().rev().any(|entity| matches!(entity.kind, EntityKind::AttributeGroup(_)));
        let lacks_end = nodes > 0 && self.index.next_node == 0 || groups > 0 && !has_groups();
        // A pass may have added an intrinsic's declaration.
        let is_intrinsic = |global: &Global| self.context().is_reserved(global.name);
        let others = self.entities().filter(|entity| entity.function().is_none());
        let defined = others.filter(|entity| !entity.global().is_some_and(is_intrinsic)).take(missing.len()).count();
        let is_program = self.function(self.context().name("main")).is_some();
        // LLVM accepts an undefined group, so people who trim a module leave them. Beside declarations they prove nothing.
        let excused = if nodes == 0 && defined > 0 { groups } else { 0 };
        lacks_end && (missing.len() - excused > defined.max(1) || groups + nodes - excused >= MANY_NUMBERS)
            || defined == 0
                && !is_program
                && missing.iter().filter(|key| !self.is_misspelling(**key)).nth(MANY_NAMES - 1).is_some()
    }

    fn is_misspelling(&self, key: Key) -> bool {
        const COMPARED: usize = 200;
        let names = self.functions().take(COMPARED).map(|function| self.context().show_name('@', function.name()));
        matches!(key, Key::Global(Name::Text(_))) && crate::nearest(&key.display(self.context()), names).is_some()
    }

    fn undefined_keys<'m>(&self, items: impl Iterator<Item = &'m Item>) -> Vec<Key> {
        let mut seen = FxHashSet::default();
        let used = items.flat_map(|item| {
            let nodes = item.node_mentions.iter().map(|&id| Key::Metadata(id));
            item.mentions.iter().map(|mention| mention.key).chain(nodes)
        });
        // LLVM declares an intrinsic by itself.
        let is_intrinsic = |key| matches!(key, Key::Global(name) if self.context().is_reserved(name));
        used.filter(|&key| self.index.get(key).is_none() && seen.insert(key) && !is_intrinsic(key)).collect()
    }

    fn missing(&self) -> Option<&Missing> {
        let find = || {
            let keys = self.undefined_keys(self.items.iter().map(|item| &**item));
            Missing { globals: inference::globals(self, &keys), keys }
        };
        Some(self.missing.as_ref()?.get_or_init(find))
    }

    /// The names that a fragment uses and does not define, but for intrinsics. A whole module has none.
    pub fn missing_keys(&self) -> &[Key] {
        self.missing().map_or(&[], |missing| &missing.keys)
    }

    /// Whether a fragment only uses the global. It may then be weak, or an alias.
    pub fn is_inferred(&self, name: Name) -> bool {
        self.inferred_global(name).is_some()
    }

    /// Whether the list names a group that a fragment lacks, and so may hold any attribute.
    pub fn has_unknown_attributes(&self, list: Attributes) -> bool {
        let is_unknown = |attribute: &Attribute| matches!(attribute, &Attribute::Group(id) if self.index.get(Key::AttributeGroup(id)).is_none());
        self.is_fragment() && self.context()[list].iter().any(is_unknown)
    }

    pub(super) fn inferred_global(&self, name: Name) -> Option<Located<'_, Global>> {
        self.missing()?.globals.get(&name).map(|(item, global)| self.locate(*item, global))
    }

    /// A number for a new metadata node, which nothing defines or uses.
    pub(crate) fn next_node(&self) -> u32 {
        let used = self.missing_keys().iter().filter_map(|key| match key {
            Key::Metadata(id) => Some(id.saturating_add(1)),
            _ => None,
        });
        used.fold(self.index.next_node, u32::max)
    }

    /// A missing type whose layout the function needs, and the first instruction or parameter that needs it.
    pub fn missing_layout(&self, function: Located<'_, Arc<Function>>) -> Option<Diagnostic> {
        self.missing_type(function, true)
    }

    /// Without `in_memory`, only the types of values count. What such a value holds was lost in parsing.
    pub(super) fn missing_type(&self, function: Located<'_, Arc<Function>>, in_memory: bool) -> Option<Diagnostic> {
        self.missing_keys().iter().find(|key| matches!(key, Key::Type(_)))?;
        let context = self.context();
        let copied = |lists: &[Attributes]| -> Vec<Type> {
            let payloads = lists
                .iter()
                .filter(|_| in_memory)
                .filter_map(|&list| context.find_attribute(list, AttributeKind::ByVal));
            payloads.filter_map(|payload| if let Payload::Type(ty) = payload { Some(ty) } else { None }).collect()
        };
        let types_of = |inst: Inst| {
            let mut types = function.call_info(inst).map(|call| copied(&call.arg_attributes)).unwrap_or_default();
            if let Op::Alloca { ty, .. } | Op::GetElementPtr(ty) = function.op(inst)
                && in_memory
            {
                types.push(ty);
            }
            for &operand in function.operands(inst).iter().filter(|_| !function.op(inst).is_debug()) {
                types.push(function.ty(operand));
                operand.constant().filter(|_| in_memory).inspect(|&constant| {
                    context.walk_constant(constant, &mut |part| types.extend(part.indexed_type()));
                });
            }
            types.push(function.ty(inst));
            (function.span(inst), types)
        };
        let header = [copied(&function.signature().param_attributes), vec![function.header().value_type]].concat();
        let mut seen = FxHashSet::default();
        let mut needs = [(function.header().name_span, header)].into_iter().chain(function.all_insts().map(types_of));
        needs.find_map(|(span, types)| {
            let name = context.show_name('%', self.missing_type_among(types, &mut seen)?);
            let message = format!("this needs the layout of `{name}`, whose definition is not in this fragment");
            Some(Diagnostic::error(Code::UndefinedType, function.absolute(span), message))
        })
    }

    fn missing_type_among(&self, mut types: Vec<Type>, seen: &mut FxHashSet<Type>) -> Option<Name> {
        while let Some(ty) = types.pop() {
            match self.context().kind(ty) {
                _ if !seen.insert(ty) => {}
                TypeKind::Named(name) => match self.types.definition(name) {
                    Some(body) => types.extend(body),
                    None => return Some(name),
                },
                _ => self.context().for_each_inner_type(ty, |inner| types.push(inner)),
            }
        }
        None
    }

    /// The one diagnostic that stands for all that is missing.
    pub(super) fn fragment_notice(&self) -> Option<Diagnostic> {
        let keys = self.missing_keys();
        let listed = |is_wanted: fn(&&Key) -> bool| {
            let (names, count) = (keys.iter().filter(is_wanted).take(LISTED), keys.iter().filter(is_wanted).count());
            let names: Vec<String> = names.map(|key| format!("`{}`", key.display(self.context()))).collect();
            let more = if count > LISTED { format!(" and {} more", count - LISTED) } else { String::new() };
            (count > 0).then(|| names.join(", ") + &more)
        };
        let clauses = [
            listed(|key| matches!(key, Key::Global(_) | Key::Comdat(_)))
                .map(|names| format!("Inferred from use: {names}.")),
            listed(|key| matches!(key, Key::AttributeGroup(_) | Key::Metadata(_)))
                .map(|names| format!("Passed over: {names}.")),
            listed(|key| matches!(key, Key::Type(_))).map(|names| format!("Of unknown layout: {names}.")),
        ];
        let clauses: Vec<String> = clauses.into_iter().flatten().collect();
        let first = self.entities().find(|entity| entity.function().is_some()).or_else(|| self.entities().next());
        let span = first.map_or(Span::at(self.span().start), |first| first.absolute(first.name_span));
        let message = format!("this is read as a fragment of a larger module. {}", clauses.join(" "));
        let notice = Diagnostic { severity: Severity::Note, ..Diagnostic::warning(Code::Fragment, span, message) };
        (!clauses.is_empty()).then_some(notice)
    }
}
