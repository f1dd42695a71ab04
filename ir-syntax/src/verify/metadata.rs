//! The metadata whose shape LLVM insists on: attachments that carry promises, and some named lists.

use super::Checker;
use crate::ir::{Attachment, Function, Global, Inst, Metadata, Node, NodeKind, Op, Symbol, Type};
use crate::item::{Entity, EntityKind, Key};
use crate::{Code, Diagnostic, Span};

/// The rest of a sentence that starts with the attachment's or the list's name.
type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

impl<'m> Checker<'m> {
    pub(super) fn check_attachments(&mut self, function: &Function, inst: Inst) {
        let all = function.attachments(inst);
        for (index, attachment) in all.iter().enumerate().filter(|(_, attachment)| attachment.kind != Symbol::DBG) {
            // The last of a kind replaces the others.
            if let Err(rule) = self.attachment(function, inst, attachment)
                && all[index + 1..].iter().all(|later| later.kind != attachment.kind)
            {
                self.report_metadata(attachment.kind, attachment.span, rule);
            }
        }
    }

    pub(super) fn check_global_attachments(&mut self, global: &Global) {
        for attachment in global.attachments.iter().filter(|attachment| attachment.kind != Symbol::DBG) {
            if let Err(rule) = self.global_attachment(global, attachment) {
                self.report_metadata(attachment.kind, attachment.span, rule);
            }
        }
    }

    fn report_metadata(&mut self, name: Symbol, span: Span, rule: &str) {
        let message = format!("`{}` {rule}", self.context.show_metadata_name(name));
        self.report(Diagnostic::error(Code::InvalidMetadata, span, message));
    }

    fn global_attachment(&mut self, global: &Global, attachment: &Attachment) -> Verdict {
        let Some(node) = self.consult_node(attachment.node) else { return Ok(()) };
        let is_only = global.attachments.iter().filter(|other| other.kind == attachment.kind).count() == 1;
        let has_body = global.signature().is_some_and(|signature| signature.defined);
        match &self.context[attachment.kind] {
            b"absolute_symbol" => require(
                node.fields.len() >= 2 && node.elements().all(|bound| self.integer(bound).is_some()),
                "takes a lower and an upper bound",
            ),
            b"prof" if has_body => require(
                is_only && node.element(0).is_some_and(|name| self.is_text(name)),
                "stands once on a function, and starts with a string such as \"function_entry_count\"",
            ),
            b"kcfi_type" if has_body => require(
                is_only
                    && node.fields.len() == 1
                    && node.elements().all(|id| self.integer(id).is_some_and(|id| id.ty == Type::I32)),
                "stands once on a function, and is one `i32`",
            ),
            _ => Ok(()),
        }
    }

    pub(super) fn check_debug_form(&mut self, function: &Function) {
        let mut forms = function.all_insts().filter_map(|inst| match function.op(inst) {
            Op::Debug(record) => Some((inst, record.intrinsic)),
            _ => None,
        });
        let Some((_, first)) = forms.next() else { return };
        if let Some((inst, _)) = forms.find(|&(_, form)| form != first) {
            let message = "debug records and calls of `llvm.dbg` intrinsics cannot be mixed";
            self.report(Diagnostic::error(Code::InvalidMetadata, function.span(inst), message));
        }
    }

    /// Only the locations, and an assignment's address, may be values.
    pub(super) fn check_debug_record(&mut self, function: &Function, inst: Inst, record: crate::ir::DebugRecord) {
        let operands = function.operands(inst);
        let first = operands.len() - record.fixed_operands();
        let is_address = |index| record.kind == crate::ir::DebugKind::Assign && index == first + 3;
        if let Some(index) = (first..operands.len())
            .find(|&index| !record.intrinsic && !is_address(index) && operands[index].metadata().is_none())
        {
            self.report(Diagnostic::error(
                Code::InvalidMetadata,
                function.operand_span(inst, index),
                "a metadata node belongs here",
            ));
        }
    }

    fn is_text(&self, metadata: Metadata) -> bool {
        self.context.metadata_text(metadata).is_some()
    }

    fn integer(&self, metadata: Metadata) -> Option<&'m crate::ir::Constant> {
        Some(&self.context[self.context.metadata_constant(metadata)?]).filter(|constant| constant.as_big().is_some())
    }

    /// A node, or a reference whose own error is reported elsewhere.
    fn is_node(&mut self, metadata: Metadata) -> bool {
        matches!(metadata, Metadata::Numbered(_)) || self.consult_node(metadata).is_some()
    }

    fn attachment(&mut self, function: &Function, inst: Inst, attachment: &Attachment) -> Verdict {
        let (op, ty) = (function.op(inst), function.ty(inst));
        let Some(node) =
            self.consult_node(attachment.node).filter(|node| node.kind == NodeKind::Tuple && ty != Type::UNKNOWN)
        else {
            return Ok(());
        };
        let (is_load, is_call, len) = (matches!(op, Op::Load(_)), op.call().is_some(), node.fields.len());
        let one_number = || {
            node.element(0)
                .and_then(|only| self.integer(only))
                .filter(|only| len == 1 && only.ty == Type::I64)
                .and_then(|only| only.as_unsigned())
        };
        match &self.context[attachment.kind] {
            b"tbaa" => {
                require(op.access().is_some() || is_call || op == Op::VaArg, "belongs on a memory access or a call")?;
                // LLVM upgrades the old form, which starts with a name.
                require(
                    node.element(0).is_some_and(|first| self.is_text(first)) || (3..=5).contains(&len),
                    "takes a base type, an access type, an offset, and perhaps a size and a flag",
                )
            }
            b"range" => require(is_load || is_call, "belongs on a `load` or a call")
                .and_then(|()| self.ranges(node, self.context.scalar_type(ty))),
            b"nonnull" => require(is_load && ty.is_ptr() && len == 0, "is an empty node, on a `load` of a pointer"),
            b"align" => require(
                is_load && ty.is_ptr() && one_number().is_some_and(|bytes| bytes.is_power_of_two() && bytes <= 1 << 32),
                "is one `i64` that is a power of two, on a `load` of a pointer",
            ),
            b"dereferenceable" | b"dereferenceable_or_null" => require(
                (is_load || matches!(op, Op::Cast(crate::ir::CastOp::IntToPtr)))
                    && ty.is_ptr()
                    && one_number().is_some(),
                "is one `i64`, on a `load` of a pointer or an `inttoptr`",
            ),
            b"invariant.group" => require(is_load || matches!(op, Op::Store(_)), "belongs on a `load` or a `store`"),
            b"mmra" => require(op.access().is_some() || is_call, "belongs on a memory access, a fence or a call"),
            b"fpmath" => require(
                !ty.is_int() && !ty.is_ptr() && ty != Type::VOID && len == 1,
                "is one `float`, on a floating-point result",
            ),
            b"annotation" => require(len > 0, "cannot be empty"),
            b"memprof" | b"callsite" => require(is_call && len > 0, "is a list that is not empty, on a call"),
            b"alias.scope" | b"noalias" => {
                require(node.elements().all(|scope| self.is_node(scope)), "is a list of scopes, each a node")
            }
            b"llvm.access.group" => {
                let is_group = |checker: &mut Self, group| {
                    checker.consult_node(group).map_or(matches!(group, Metadata::Numbered(_)), |group| {
                        group.distinct && group.fields.is_empty()
                    })
                };
                require(
                    node.elements().all(|group| is_group(self, group)),
                    "is a `distinct` empty node, or a list of them",
                )
            }
            b"prof" => self.weights(function, inst, node),
            _ => Ok(()),
        }
    }

    fn ranges(&self, node: &Node, ty: Type) -> Verdict {
        let bounds: Option<Vec<_>> =
            node.elements().map(|bound| self.integer(bound).filter(|bound| bound.ty == ty)).collect();
        let bounds = bounds
            .filter(|bounds| !bounds.is_empty() && bounds.len() % 2 == 0)
            .ok_or("takes pairs of integers of the value's type")?;
        require(bounds.chunks(2).all(|pair| pair[0] != pair[1]), "cannot have a pair of equal bounds")?;
        require(
            bounds.iter().step_by(2).map(|lower| lower.as_big()).is_sorted_by(|one, next| one < next),
            "takes its pairs in rising signed order",
        )
    }

    fn weights(&self, function: &Function, inst: Inst, node: &Node) -> Verdict {
        let name = node
            .element(0)
            .and_then(|name| self.context.metadata_text(name))
            .ok_or("starts with a string, such as \"branch_weights\"")?;
        let count = node.elements().skip(1).skip_while(|&origin| self.is_text(origin)).count();
        let targets = function.operands(inst).iter().filter(|operand| operand.block().is_some()).count();
        match function.op(inst) {
            _ if name != b"branch_weights" || !function.graph_is_known => Ok(()),
            Op::Br | Op::Switch | Op::IndirectBr => require(count == targets, "needs one weight for each target"),
            Op::Select => require(count == 2, "needs two weights on a `select`"),
            _ => Ok(()),
        }
    }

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
            _ => Ok(()),
        };
        if let Err(rule) = members.iter().try_for_each(|&member| check(self, member)) {
            self.report_metadata(name, entity.name_span, rule);
        }
    }

    fn module_flag(&mut self, flag: &Node, names: &mut Vec<Metadata>) -> Verdict {
        const REQUIRE: u64 = 3;
        let [behaviour, name, value] = flag.elements().collect::<Vec<_>>()[..] else {
            return Err("lists nodes of three elements: a behaviour, a name and a value");
        };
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
        if text == b"CG Profile"
            && let Some(edges) = self.consult_node(value)
        {
            let is_edge =
                |edge| !self.is_text(edge) && self.consult_node(edge).is_none_or(|edge| edge.fields.len() == 3);
            require(
                edges.elements().all(is_edge),
                "has a call-graph profile, whose entries must be a caller, a callee and a count",
            )?;
        }
        let needs_integer = matches!(behaviour, 7 | 8) || matches!(text, b"wchar_size" | b"SemanticInterposition");
        require(!needs_integer || self.integer(value).is_some(), "has a flag whose value must be an integer")?;
        require(!matches!(behaviour, REQUIRE | 5 | 6) || self.is_node(value), "has a flag whose value must be a node")
    }
}
