//! Debug information across nodes: each reference leads to a node of the class that its place asks for.
//!
//! LLVM only warns of these and drops the debug information, and so they are warnings.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Checker;
use crate::ir::{DebugKind, Function, Global, Metadata, NodeClass, NodeKind, Op, Symbol};
use crate::item::Item;
use crate::{Code, Diagnostic, Span};

/// The subprogram that each scope or inlined location lies in.
type Owners = FxHashMap<u32, Option<u32>>;

impl Checker<'_> {
    /// The fields of the item's nodes. The parser has noted what each mention must be, so no node is read again.
    pub(super) fn check_node_classes(&mut self) {
        let mut lists = FxHashMap::default();
        for (index, (&id, &class)) in self.item.node_mentions.iter().zip(&self.item.node_classes).enumerate() {
            let is_sound = match class.members() {
                _ if class == NodeClass::Any => true,
                Some(members) => *lists.entry((id, class)).or_insert_with(|| self.is_list_of(id, members)),
                None => self.module.node_kind(Metadata::Numbered(id)).is_none_or(|kind| class.admits(kind)),
            };
            if !is_sound {
                let earlier = self.item.node_mentions[..index].iter().filter(|&&other| other == id).count();
                let mention = self.item.parsed_node_mention_spans().filter(|mention| mention.0 == id).nth(earlier);
                mention.inspect(|&(_, span)| self.warn_of_class(span, class));
            }
        }
    }

    fn is_list_of(&mut self, id: u32, class: NodeClass) -> bool {
        let Some((kind, members, _)) = self.module.node_references(id) else { return true };
        self.consulted_nodes.extend(members);
        let fits = |&member| self.module.node_kind(Metadata::Numbered(member)).is_none_or(|kind| class.admits(kind));
        kind == NodeKind::Tuple && members.iter().all(fits)
    }

    fn warn_of_class(&mut self, span: Span, class: NodeClass) {
        self.warn_of_debug_info(span, format!("this must be {}", class.description()));
    }

    fn warn_of_debug_info(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::warning(Code::InvalidDebugInfo, span, message));
    }

    fn expect_class(&mut self, metadata: Metadata, class: NodeClass, span: impl FnOnce() -> Span) {
        if self.module.node_kind(metadata).is_some_and(|kind| !class.admits(kind)) {
            self.warn_of_class(span(), class);
        }
    }

    pub(super) fn check_global_debug_info(&mut self, global: &Global) {
        let class = if global.signature().is_some() { NodeClass::Subprogram } else { NodeClass::GlobalExpression };
        for attachment in global.attachments.iter().filter(|attachment| attachment.kind == Symbol::DBG) {
            self.expect_class(attachment.node, class, || attachment.span);
        }
    }

    pub(super) fn check_debug_info(&mut self, function: &Function) {
        let subprogram = function.header().attachment(Symbol::DBG);
        let (mut previous, mut owners, mut strangers) = (None, Owners::default(), FxHashSet::default());
        for inst in function.parsed_insts() {
            let Some(location) = function.debug_location(inst) else {
                let callee = subprogram.and_then(|_| self.module.function(function.callee(inst)?));
                if callee.is_some_and(|callee| {
                    callee.header().attachment(Symbol::DBG).is_some()
                        && function.call_info(inst).is_some_and(|info| info.function_type == callee.header().value_type)
                        && !callee.header().linkage.is_interposable()
                }) {
                    let message = "this call needs a `!dbg` location, since both functions have debug information";
                    self.warn_of_debug_info(function.operand_span(inst, 0), message);
                }
                continue;
            };
            if previous.replace(location) != Some(location) {
                self.expect_class(location, NodeClass::Location, || function.span(inst));
                if let Some(Metadata::Numbered(own)) = subprogram
                    && let Some(owner) = self.owner_of(location, &mut owners)
                    && owner != own
                    && strangers.insert(owner)
                {
                    let message = format!(
                        "this location lies in `!{owner}`, another function's `!DISubprogram`, and has no `inlinedAt` that leads here"
                    );
                    self.warn_of_debug_info(function.span(inst), message);
                }
            }
            if let Op::Debug(record) = function.op(inst) {
                let index = function.operands(inst).len() - record.fixed_operands();
                let classes: &[NodeClass] = match record.kind {
                    DebugKind::Label => &[NodeClass::Label],
                    _ => &[NodeClass::LocalVariable, NodeClass::Expression],
                };
                for (index, &class) in (index..).zip(classes) {
                    let operand = function.operand(inst, index).metadata();
                    operand
                        .inspect(|&operand| self.expect_class(operand, class, || function.operand_span(inst, index)));
                }
            }
        }
        self.consulted_nodes.extend(owners.into_keys());
    }

    /// The subprogram that a location lies in, once inlining is undone.
    fn owner_of(&self, location: Metadata, owners: &mut Owners) -> Option<u32> {
        let mut place = match location {
            Metadata::Numbered(id) => self.around(id)?,
            Metadata::Inline(_) => {
                let node = self.module.node(location)?;
                node.field(self.context, "inlinedAt").or_else(|| node.field(self.context, "scope"))?.number()?
            }
        };
        let mut passed = SmallVec::<[u32; 8]>::new();
        let owner = loop {
            // A node is entered before its owner is known, which ends a circle too.
            match owners.entry(place) {
                Entry::Occupied(known) => break *known.get(),
                Entry::Vacant(entry) => entry.insert(None),
            };
            passed.push(place);
            match self.around(place) {
                Some(outer) => place = outer,
                None if self.module.node_kind(Metadata::Numbered(place)) == Some(NodeKind::Subprogram) => {
                    break Some(place);
                }
                None => break None,
            }
        };
        owners.extend(passed.into_iter().map(|place| (place, owner)));
        owner
    }

    /// Where a location is inlined at, or else the scope of a location or a block.
    fn around(&self, id: u32) -> Option<u32> {
        let (_, references, classes) = self.module.node_references(id)?;
        let find = |wanted| Some(references[classes.iter().position(|&class| class == wanted)?]);
        find(NodeClass::Location).or_else(|| find(NodeClass::LocalScope))
    }

    pub(super) fn check_debug_form(&mut self) {
        let first = |form: fn(&Item) -> Option<Span>| {
            let mut items = self.module.items.iter().enumerate();
            items.find_map(|(index, item)| Some(form(item)?.offset_by(self.module.item_start(index))))
        };
        if let (Some(record), Some(call)) = (first(|item| item.first_debug_record), first(|item| item.first_debug_call))
        {
            let message = "debug records and calls of `llvm.dbg` intrinsics cannot be mixed";
            let error = Diagnostic::error(Code::InvalidMetadata, record.max(call), message);
            self.report(error.with_related(record.min(call), "the other form is used here"));
        }
    }

    pub(super) fn check_subprogram_owners(&mut self) {
        let mut owners = FxHashMap::default();
        for function in self.module.functions() {
            let own = function.header().attachments.iter().find(|attachment| attachment.kind == Symbol::DBG);
            let Some((id, span)) = own.and_then(|own| Some((own.node.number()?, function.absolute(own.span)))) else {
                continue;
            };
            if let Some(first) = owners.insert(id, span) {
                let warning =
                    Diagnostic::warning(Code::InvalidDebugInfo, span, "two functions cannot share a `!DISubprogram`");
                self.report(warning.with_related(first, "it is attached here too"));
            }
        }
    }
}
