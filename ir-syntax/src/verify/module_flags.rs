//! Module flags, and the other named lists whose shape LLVM insists on.

use super::metadata::Verdict;
use super::{Checker, require};
use crate::ir::{Metadata, Node};
use crate::item::{Entity, EntityKind, Key};

const REQUIRE: u64 = 3;

impl Checker<'_> {
    pub(super) fn check_named_metadata(&mut self, entity: &Entity) {
        let (EntityKind::NamedMetadata(members), Some(Key::NamedMetadata(name))) = (&entity.kind, entity.key) else {
            return;
        };
        let mut flag_names = Vec::new();
        let mut check = |checker: &mut Self, member| match (&checker.context[name], checker.consult_node(member)) {
            (b"llvm.ident" | b"llvm.commandline", Some(node)) => require(
                node.fields.len() == 1 && node.elements().all(|only| checker.is_text(only)),
                "lists nodes that each hold one string",
            ),
            (b"llvm.module.flags", Some(node)) => checker.module_flag(node, &mut flag_names),
            (b"llvm.errno.tbaa", Some(node)) => checker.type_tag(node),
            _ => Ok(()),
        };
        let verdict = members.iter().try_for_each(|&member| check(self, member));
        let has = |flag: &[u8]| flag_names.iter().any(|&name| self.context.metadata_text(name) == Some(flag));
        let verdict = verdict.and(require(
            has(b"aarch64-elf-pauthabi-platform") == has(b"aarch64-elf-pauthabi-version"),
            "has the platform and the version of the pointer-authentication ABI, or neither",
        ));
        if let Err(rule) = verdict {
            self.report_metadata(name, entity.name_span, &rule);
        }
    }

    fn module_flag(&mut self, flag: &Node, names: &mut Vec<Metadata>) -> Verdict {
        let [behaviour, name, value] = flag.elements().collect::<Vec<_>>()[..] else {
            return Err("lists nodes of three elements: a behaviour, a name and a value".to_owned());
        };
        // LLVM folds an expression to a number first.
        if self.context.metadata_constant(behaviour).is_some_and(|number| !self.context[number].parts().is_empty()) {
            return Ok(());
        }
        let behaviour = self
            .context
            .metadata_number(behaviour)
            .filter(|number| (1..=8).contains(number))
            .ok_or("needs each flag to start with a behaviour from 1 to 8")?;
        let text = self.context.metadata_text(name).ok_or("needs each flag's name to be a string")?;
        if behaviour != REQUIRE {
            require(!names.contains(&name), "has two flags of one name")?;
            names.push(name);
        }
        if behaviour == REQUIRE {
            self.requirement(value)?;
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
                            && !edge.elements().any(|part| self.is_text(part))
                    })
            };
            require(
                edges.elements().all(is_edge),
                "has a call-graph profile, whose entries must be a caller, a callee and a count",
            )?;
        }
        let needs_integer = matches!(behaviour, 7 | 8) || matches!(text, b"wchar_size" | b"SemanticInterposition");
        require(!needs_integer || self.is_integer(value), "has a flag whose value must be an integer")?;
        require(!matches!(behaviour, REQUIRE | 5 | 6) || self.is_node(value), "has a flag whose value must be a node")
    }

    /// A pair of another flag's name and the value that it must have.
    fn requirement(&mut self, pair: Metadata) -> Verdict {
        let Some(pair) = self.consult_node(pair) else { return Ok(()) };
        let &[name, value] = &pair.elements().collect::<Vec<_>>()[..] else {
            return Err("needs a requirement to be a name and a value".to_owned());
        };
        self.findings.volatile = true;
        let mut flags = self.module.named_metadata("llvm.module.flags").filter_map(|flag| self.module.node(flag));
        // Two nodes may be one to LLVM, so only other values are compared.
        let has_value =
            |flag: &Node| flag.element(2).is_some_and(|own| own == value || self.module.node(own).is_some());
        require(
            self.is_text(name) && flags.any(|flag| flag.element(1) == Some(name) && has_value(flag)),
            "requires a flag that is missing, or has another value",
        )
    }
}
