//! The verifier: one family of rules a file. It checks one item at a time, against the rest of the module.
//!
//! Nothing is reported about a value of unknown type, or about control flow that a mistake has obscured: the
//! mistake has its own error.

mod alias_metadata;
mod attribute_values;
mod attributes;
mod bundles;
mod calls;
mod casts;
mod constants;
mod control_flow;
mod debug_info;
mod dominance;
mod exceptions;
mod funclets;
mod globals;
mod inline_asm;
mod intrinsics;
mod kept_nodes;
mod memory;
mod metadata;
mod module_flags;
mod names;
mod operands;
mod order;
mod pointees;
mod special_values;
mod use_orders;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

pub(crate) use self::pointees::verify_pointees;
use crate::dialect::Versions;
use crate::graph::Cfg;
use crate::ir::{Attributes, Context, Function, Global, Metadata, Name, Node, Op, Type, Value};
use crate::item::{Item, Key, without_slack};
use crate::module::{Findings, ModuleFindings};
use crate::{Diagnostic, Module};

struct Checker<'m> {
    module: &'m Module,
    context: &'m Context,
    item: &'m Item,
    base: u32,
    findings: Findings,
    consulted: FxHashSet<Key>,
    /// Attribute lists that have been judged on a type, since the same few come up again and again.
    sound_lists: FxHashSet<(Attributes, Type)>,
    /// Likewise, attachments whose soundness does not depend on what they stand on.
    sound_nodes: FxHashSet<Metadata>,
    /// The version that wrote the file, once a rule has depended on it.
    producer: OnceCell<Option<u8>>,
}

fn require(holds: bool, rule: impl std::fmt::Display) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule.to_string()) }
}

/// Whether a value is the result of a wanted operation, or of a mistake that has its own error.
fn made_by(function: &Function, value: Value, is_wanted: fn(Op) -> bool) -> bool {
    match function.definition(value) {
        Some((op, _)) => is_wanted(op) || matches!(op, Op::Invalid { .. }),
        // An undefined name stands as `poison`.
        None => function.constant(value).is_some_and(|constant| constant.kind == crate::ir::ConstantKind::Poison),
    }
}

pub(crate) fn verify_item(module: &Module, index: usize) -> Findings {
    let item = &*module.items[index];
    let mut checker = Checker::new(module, item, module.item_start(index));
    checker.report_versioned_faults();
    checker.check_mentions();
    checker.check_node_classes();
    checker.check_block_addresses();
    checker.check_expressions();
    for entity in &item.entities {
        checker.check_entity(entity);
        checker.check_named_metadata(entity);
        entity.global().inspect(|global| checker.check_global_attachments(global));
        entity.function().inspect(|function| checker.check_function(function));
    }
    let Checker { findings, mut consulted, producer, .. } = checker;
    if producer.get().is_some() {
        consulted.extend(module.named_metadata("llvm.ident").filter_map(Metadata::number).map(Key::Metadata));
        consulted.insert(Key::NamedMetadata(module.context().symbol("llvm.ident")));
    }
    let node = |key: &Key| if let Key::Metadata(id) = *key { Some(id) } else { None };
    Findings {
        consulted_names: without_slack(consulted.iter().filter(|key| node(key).is_none()).copied().collect()).into(),
        consulted_nodes: without_slack(consulted.iter().filter_map(node).collect()).into(),
        ..findings
    }
}

/// The few rules that concern no one item. They run after every edit.
pub(crate) fn verify_module(module: &Module) -> ModuleFindings {
    let nowhere = Item::default();
    let mut checker = Checker::new(module, &nowhere, 0);
    checker.check_order();
    checker.check_use_orders();
    checker.check_debug_form();
    checker.check_subprogram_owners();
    let kept_nodes = checker.check_kept_nodes();
    ModuleFindings { diagnostics: checker.findings.diagnostics, kept_nodes }
}

impl<'m> Checker<'m> {
    fn new(module: &'m Module, item: &'m Item, base: u32) -> Self {
        Self {
            module,
            context: module.context(),
            item,
            base,
            findings: Findings::default(),
            consulted: FxHashSet::default(),
            sound_lists: FxHashSet::default(),
            sound_nodes: FxHashSet::default(),
            producer: OnceCell::new(),
        }
    }

    /// Whether a rule that these versions have applies. With none asked for, the default version must have it, and
    /// so must the one that wrote the file.
    fn has_rule(&self, versions: Versions) -> bool {
        match self.module.options().llvm_version {
            Some(asked) => versions.contains(asked),
            None if versions == Versions::ALL => true,
            None => versions.contains(Versions::DEFAULT) && self.producer().is_none_or(|it| versions.contains(it)),
        }
    }

    fn producer(&self) -> Option<u8> {
        let known = || self.module.producer_version().map(|it| it.clamp(Versions::ALL.first, Versions::ALL.last));
        *self.producer.get_or_init(known)
    }

    fn require_in(&self, versions: Versions, holds: bool, rule: impl std::fmt::Display) -> Result<(), String> {
        require(holds || !self.has_rule(versions), rule)
    }

    fn report_versioned_faults(&mut self) {
        for (versions, fault) in &self.item.versioned_faults {
            if self.has_rule(*versions) {
                self.report(fault.clone());
            }
        }
    }

    fn check_function(&mut self, function: &Function) {
        self.check_instructions(function);
        self.check_debug_info(function);
        self.check_special_values(function);
        if function.graph_is_known {
            let cfg = Cfg::new(function);
            self.check_control_flow(function, &cfg);
            self.check_dominance(function, &cfg);
            self.check_exceptions(function, &cfg);
        }
    }

    fn consult_node(&mut self, metadata: Metadata) -> Option<&'m Node> {
        if let Metadata::Numbered(id) = metadata {
            self.consulted.insert(Key::Metadata(id));
        }
        self.module.node(metadata)
    }

    fn consult_global(&mut self, name: Name) -> Option<&'m Global> {
        let global = self.module.global(name).map(|global| global.value);
        let groups =
            global.iter().flat_map(|global| &self.context[global.attributes]).filter_map(
                |attribute| match *attribute {
                    crate::ir::Attribute::Group(id) => Some(Key::AttributeGroup(id)),
                    _ => None,
                },
            );
        self.consulted.extend(groups.chain([Key::Global(name)]));
        global
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.findings.diagnostics.push(diagnostic);
    }

    /// Points a diagnostic at a place in another item, given by its position in the document.
    fn relate_elsewhere(&mut self, diagnostic: Diagnostic, span: crate::Span, message: &str) -> Diagnostic {
        self.findings.volatile = true;
        diagnostic.with_related(span.offset_by(self.base.wrapping_neg()), message)
    }

    fn local(&self, name: Name) -> String {
        self.context.show_name('%', name)
    }
}
