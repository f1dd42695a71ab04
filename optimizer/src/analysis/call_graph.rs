//! Who calls whom, and whose address goes anywhere else.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, PoisonError};

use ir_syntax::ir::{AttributeKind, Const, Function, Global, Metadata, MetadataKind, Name, NodeKind, Value};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::semantics::program::Program;

pub(crate) struct CallGraph {
    /// Every global that is left, in text order, then the new ones.
    pub(crate) nodes: Vec<Node>,
    by_name: FxHashMap<Name, usize>,
    /// The globals that top-level metadata names.
    pub(crate) in_metadata: Vec<Name>,
}

pub(crate) struct Node {
    pub(crate) name: Name,
    /// The body that was read.
    body: Option<Arc<Function>>,
    /// One for each call that names a function and has its type.
    pub(crate) calls: Vec<Name>,
    /// The globals that it names in any other way.
    pub(crate) mentions: Vec<Name>,
    /// How many such calls name it.
    pub(crate) call_count: usize,
    /// Whether anything else does.
    pub(crate) is_mentioned: bool,
    /// How many functions in a row, from this one up through its callers, have only one call. It may be 0.
    pub(crate) sole_calls_above: usize,
}

/// The last graph of a run, from which the next takes the bodies that have not changed.
#[derive(Default)]
pub(crate) struct CallGraphCache(Mutex<Option<Arc<CallGraph>>>);

impl CallGraphCache {
    pub(crate) fn get(&self, program: Program<'_>) -> Arc<CallGraph> {
        let last = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let old = last().take();
        let new = CallGraph::new(program, old.as_deref());
        last().insert(new.into()).clone()
    }
}

impl CallGraph {
    fn new(program: Program<'_>, old: Option<&Self>) -> Self {
        let globals: Vec<&Global> = program.earlier.all_globals(program.module).collect();
        let mut nodes: Vec<Node> = globals
            .into_par_iter()
            .map(|global| Node::new(program, global, old.and_then(|old| old.node(global.name))))
            .collect();
        let by_name: FxHashMap<Name, usize> = nodes.iter().map(|node| node.name).zip(0..).collect();
        let in_metadata: Vec<Name> = program.module.globals_in_metadata().collect();
        let indices = |names: &[Name]| names.iter().filter_map(|name| by_name.get(name).copied()).collect::<Vec<_>>();
        for index in 0..nodes.len() {
            indices(&nodes[index].calls).into_iter().for_each(|callee| nodes[callee].call_count += 1);
            indices(&nodes[index].mentions).into_iter().for_each(|named| nodes[named].is_mentioned = true);
        }
        indices(&in_metadata).into_iter().for_each(|named| nodes[named].is_mentioned = true);
        let is_sole = |node: &Node| node.call_count == 1 && !node.is_mentioned;
        let mut work: Vec<usize> = (0..nodes.len()).filter(|&index| !is_sole(&nodes[index])).collect();
        while let Some(caller) = work.pop() {
            for callee in indices(&nodes[caller].calls) {
                if is_sole(&nodes[callee]) {
                    nodes[callee].sole_calls_above = nodes[caller].sole_calls_above + 1;
                    work.push(callee);
                }
            }
        }
        Self { nodes, by_name, in_metadata }
    }

    pub(crate) fn node(&self, name: Name) -> Option<&Node> {
        self.by_name.get(&name).map(|&index| &self.nodes[index])
    }

    /// Whether the calls in this module are all that can reach the function.
    pub(crate) fn has_only_known_calls(&self, function: &Global) -> bool {
        function.linkage.is_local() && self.node(function.name).is_some_and(|node| !node.is_mentioned)
    }

    /// The functions that one of `ends` may lead to, and that may lead to one of them, by at least one call each way.
    pub(crate) fn between(&self, program: Program<'_>, ends: &[Name]) -> FxHashSet<Name> {
        // `None` stands for all the code that the module does not show.
        let mut edges: Vec<[Option<Name>; 2]> = Vec::new();
        let body = |name| program.earlier.function(program.module, name);
        for function in self.nodes.iter().filter_map(|node| body(node.name)) {
            let own = Some(function.name());
            edges.extend((!self.has_only_known_calls(function.header())).then_some([None, own]));
            edges.extend(program.is_interposable(function.header()).then_some([own, None]));
            for call in function.all_insts().filter(|&inst| function.op(inst).call().is_some()) {
                let callee = function.callee(call).filter(|&name| body(name).is_some());
                if callee.is_some() || !program.call_has(function, call, AttributeKind::NoCallback) {
                    edges.push([own, callee]);
                }
            }
        }
        let reached = |from: usize| {
            let mut next = FxHashMap::<_, Vec<_>>::default();
            edges.iter().for_each(|edge| next.entry(edge[from]).or_default().push(edge[1 - from]));
            let (mut work, mut seen): (Vec<_>, _) = (ends.iter().copied().map(Some).collect(), FxHashSet::default());
            while let Some(name) = work.pop() {
                work.extend(next.remove(&name).into_iter().flatten().filter(|&name| seen.insert(name)));
            }
            seen
        };
        reached(0).intersection(&reached(1)).copied().flatten().collect()
    }

    /// The functions in groups, so that each comes after those that it calls. A cycle is cut where a search meets it.
    pub(crate) fn callees_first(&self, functions: &[Name]) -> Vec<Vec<Name>> {
        let chosen: FxHashSet<Name> = functions.iter().copied().collect();
        let callees =
            |name| self.node(name).map_or(&[][..], |node| &node.calls).iter().filter(|it| chosen.contains(it));
        // `None` while the search is inside the function.
        let mut heights = FxHashMap::<Name, Option<usize>>::default();
        let mut stack: Vec<(Name, bool)> = functions.iter().rev().map(|&name| (name, false)).collect();
        while let Some((name, is_done)) = stack.pop() {
            if is_done {
                let height = callees(name).filter_map(|callee| heights[callee]).max().map_or(0, |below| below + 1);
                heights.insert(name, Some(height));
            } else if let Entry::Vacant(unseen) = heights.entry(name) {
                unseen.insert(None);
                stack.push((name, true));
                stack.extend(callees(name).map(|&callee| (callee, false)));
            }
        }
        let mut groups = Vec::new();
        for (name, height) in functions.iter().filter_map(|name| Some((*name, heights[name]?))) {
            groups.resize_with(groups.len().max(height + 1), Vec::new);
            groups[height].push(name);
        }
        groups
    }
}

impl Node {
    /// A callee's type changes only together with its calls, so an unchanged body has unchanged edges.
    fn new(program: Program<'_>, global: &Global, old: Option<&Self>) -> Self {
        let body = program.earlier.function(program.module, global.name);
        if let Some(old) = old.filter(|old| old.body.as_ref().zip(body).is_some_and(|(old, new)| Arc::ptr_eq(old, new)))
        {
            let (body, calls, mentions) = (body.cloned(), old.calls.clone(), old.mentions.clone());
            return Self {
                name: global.name,
                body,
                calls,
                mentions,
                call_count: 0,
                is_mentioned: false,
                sole_calls_above: 0,
            };
        }
        let mut node = Self {
            name: global.name,
            body: body.cloned(),
            calls: Vec::new(),
            mentions: Vec::new(),
            call_count: 0,
            is_mentioned: false,
            sole_calls_above: 0,
        };
        global.constants().for_each(|constant| globals_in_constant(program, constant, &mut node.mentions));
        global
            .attachments
            .iter()
            .for_each(|attachment| globals_in_metadata(program, attachment.node, &mut node.mentions));
        body.inspect(|function| node.note_body(program, function));
        node
    }

    fn note_body(&mut self, program: Program<'_>, function: &Function) {
        for inst in function.all_insts() {
            let callee = program.callee(function, inst);
            self.calls.extend(callee.map(|callee| callee.name));
            for &operand in &function.operands(inst)[usize::from(callee.is_some())..] {
                match operand {
                    Value::Const(constant) => globals_in_constant(program, constant, &mut self.mentions),
                    Value::Metadata(metadata) => globals_in_metadata(program, metadata, &mut self.mentions),
                    _ => {}
                }
            }
            function
                .attachments(inst)
                .iter()
                .for_each(|attachment| globals_in_metadata(program, attachment.node, &mut self.mentions));
        }
        let tables = function.wanted_globals().iter().flat_map(Global::constants);
        tables.for_each(|table| globals_in_constant(program, table, &mut self.mentions));
    }
}

pub(super) fn globals_in_constant(program: Program<'_>, constant: Const, found: &mut Vec<Name>) {
    program.module.context().walk_constant(constant, &mut |part| found.extend(part.named_global()));
}

/// Only in a tuple that is written in place; the module knows what its numbered nodes name.
pub(super) fn globals_in_metadata(program: Program<'_>, metadata: Metadata, found: &mut Vec<Name>) {
    match program.module.context().inline_metadata(metadata) {
        Some(&MetadataKind::Value(constant)) => globals_in_constant(program, constant, found),
        Some(MetadataKind::Node(node)) if node.kind == NodeKind::Tuple => {
            node.elements().for_each(|element| globals_in_metadata(program, element, found));
        }
        _ => {}
    }
}
