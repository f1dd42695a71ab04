//! Module flags, and the other named lists whose shape LLVM insists on.

use rustc_hash::FxHashMap;

use super::constants::{Folded, fold};
use super::metadata::Verdict;
use super::{Checker, require};
use crate::dialect::Versions;
use crate::ir::{ConstantKind, Metadata, Node};
use crate::item::{Entity, EntityKind, Key};

const REQUIRE: u128 = 3;
const APPEND: u128 = 5;
const APPEND_UNIQUE: u128 = 6;
const MAXIMUM: u128 = 7;
const MINIMUM: u128 = 8;

impl<'m> Checker<'m> {
    pub(super) fn check_named_metadata(&mut self, entity: &Entity) {
        let (EntityKind::NamedMetadata(members), Some(Key::NamedMetadata(name))) = (&entity.kind, entity.key) else {
            return;
        };
        let mut flag_names = FxHashMap::default();
        let mut check = |checker: &mut Self, member| match (&checker.context[name], checker.consult_node(member)) {
            (b"llvm.ident" | b"llvm.commandline", Some(node)) => require(
                node.fields.len() == 1 && node.elements().all(|only| checker.is_text(only)),
                "lists nodes that each hold one string",
            ),
            (b"llvm.module.flags", Some(node)) => checker.module_flag(node, &mut flag_names),
            (b"llvm.errno.tbaa", Some(node)) if checker.has_rule(Versions::since(22)) => checker.type_tag(node),
            _ => Ok(()),
        };
        let verdict = members.iter().try_for_each(|&member| check(self, member));
        let has = |flag: &[u8]| flag_names.get(flag).is_some_and(|&value| self.is_integer(value));
        let verdict = verdict.and(self.require_in(
            Versions::since(19),
            has(b"aarch64-elf-pauthabi-platform") == has(b"aarch64-elf-pauthabi-version"),
            "has the platform and the version of the pointer-authentication ABI, or neither",
        ));
        if let Err(rule) = verdict {
            self.report_metadata(name, entity.name_span, &rule);
        }
    }

    fn module_flag(&mut self, flag: &Node, names: &mut FxHashMap<&'m [u8], Metadata>) -> Verdict {
        let [behaviour, name, value] = flag.elements().collect::<Vec<_>>()[..] else {
            return Err("lists nodes of three elements: a behaviour, a name and a value".to_owned());
        };
        let last = if self.has_rule(Versions::only(14)) { MAXIMUM } else { MINIMUM };
        let behaviour = match self.context.metadata_constant(behaviour).map(|number| fold(self.context, number)) {
            Some(Folded::Unsure) => return Ok(()),
            Some(Folded::Number(number)) if (1..=last).contains(&number) => number,
            _ => return Err(format!("needs each flag to start with a behaviour from 1 to {last}")),
        };
        let text = self.context.metadata_text(name).ok_or("needs each flag's name to be a string")?;
        if behaviour == REQUIRE {
            self.requirement(value)?;
        } else {
            require(names.insert(text, value).is_none(), "has two flags of one name")?;
        }
        if text == b"Linker Options" {
            self.findings.volatile = true;
            require(
                self.module.named_metadata("llvm.linker.options").next().is_some(),
                "has the flag \"Linker Options\", which is now `!llvm.linker.options`",
            )?;
        }
        if text == b"CG Profile"
            && let Some(edges) = self.consult_node(value)
        {
            let is_edge = |edge| {
                self.is_node(edge)
                    && self.consult_node(edge).is_none_or(|edge| {
                        edge.fields.len() == 3
                            && self.is_integer(edge.fields[2].value)
                            && edge.elements().take(2).all(|end| self.is_function_or_null(end))
                    })
            };
            require(
                edges.elements().all(is_edge),
                "has a call-graph profile, whose entries must be a caller, a callee and a count",
            )?;
        }
        let needs_integer =
            matches!(behaviour, MAXIMUM | MINIMUM) || matches!(text, b"wchar_size" | b"SemanticInterposition");
        require(!needs_integer || self.is_integer(value), "has a flag whose value must be an integer")?;
        let is_negative = self.integer(value).and_then(|value| value.as_signed()).is_some_and(|value| value < 0);
        require(behaviour != MINIMUM || !is_negative, "has a minimum that is negative")?;
        require(
            !matches!(behaviour, REQUIRE | APPEND | APPEND_UNIQUE) || self.is_node(value),
            "has a flag whose value must be a node",
        )
    }

    /// A pair of another flag's name and the value that it must have.
    fn requirement(&mut self, pair: Metadata) -> Verdict {
        let Some(pair) = self.consult_node(pair) else { return Ok(()) };
        let &[name, value] = &pair.elements().collect::<Vec<_>>()[..] else {
            return Err("needs a requirement to be a name and a value".to_owned());
        };
        self.findings.volatile = true;
        let name = self.context.metadata_text(name).and_then(|name| str::from_utf8(name).ok());
        let own = name.and_then(|name| self.module.flag(name));
        require(
            own.is_some_and(|own| self.may_be_same(own, value)),
            "requires a flag that is missing, or has another value",
        )
    }

    fn is_function_or_null(&mut self, metadata: Metadata) -> bool {
        match self.context.metadata_constant(metadata).map(|constant| &self.context[constant].kind) {
            Some(&ConstantKind::Global(name)) => self.consult_global(name).is_none_or(|it| it.signature().is_some()),
            Some(kind) => matches!(kind, ConstantKind::Expr(_)),
            None => metadata == Metadata::NULL,
        }
    }
}
