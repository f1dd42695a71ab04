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
use std::mem::take;

use rustc_hash::FxHashSet;

pub(crate) use self::alias_metadata::SoundTags;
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
    consulted_names: FxHashSet<Key>,
    consulted_nodes: FxHashSet<u32>,
    /// Attribute lists that have been judged on a type, since the same few come up again and again.
    sound_lists: FxHashSet<(Attributes, Type)>,
    /// Likewise, attachments whose soundness does not depend on what they stand on.
    sound_nodes: FxHashSet<Metadata>,
    sound_tags: SoundTags,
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

/// `graphs` has one for each function of the item.
pub(crate) fn verify_item(module: &Module, index: usize, graphs: &[Cfg], tags: &mut SoundTags) -> Findings {
    let item = &*module.items[index];
    let mut checker = Checker { sound_tags: take(tags), ..Checker::new(module, item, module.item_start(index)) };
    checker.report_versioned_faults();
    checker.check_mentions();
    checker.check_node_classes();
    checker.check_block_addresses();
    checker.check_expressions();
    let mut graphs = graphs.iter();
    for entity in &item.entities {
        checker.check_entity(entity);
        checker.check_named_metadata(entity);
        entity.global().inspect(|global| checker.check_global_attachments(global));
        if let Some(function) = entity.function()
            && let Some(cfg) = graphs.next()
        {
            checker.check_function(function, cfg);
        }
    }
    let Checker { findings, mut consulted_names, mut consulted_nodes, sound_tags, producer, .. } = checker;
    *tags = sound_tags;
    if producer.get().is_some() {
        consulted_nodes.extend(module.named_metadata("llvm.ident").filter_map(Metadata::number));
        consulted_names.insert(Key::NamedMetadata(module.context().symbol("llvm.ident")));
    }
    Findings {
        consulted_names: without_slack(Vec::from_iter(consulted_names)).into(),
        consulted_nodes: without_slack(Vec::from_iter(consulted_nodes)).into(),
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
            consulted_names: FxHashSet::default(),
            consulted_nodes: FxHashSet::default(),
            sound_lists: FxHashSet::default(),
            sound_nodes: FxHashSet::default(),
            sound_tags: SoundTags::default(),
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

    fn check_function(&mut self, function: &Function, cfg: &Cfg) {
        self.check_instructions(function);
        self.check_debug_info(function);
        self.check_special_values(function);
        if function.graph_is_known {
            self.check_control_flow(function, cfg);
            self.check_dominance(function, cfg);
            self.check_exceptions(function, cfg);
        }
    }

    fn consult_node(&mut self, metadata: Metadata) -> Option<&'m Node> {
        if let Metadata::Numbered(id) = metadata {
            self.consulted_nodes.insert(id);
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
        self.consulted_names.extend(groups.chain([Key::Global(name)]));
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
