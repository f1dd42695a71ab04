//! The metadata whose shape LLVM insists on: attachments that carry promises, and some named lists.

use smallvec::SmallVec;

use super::constants::{Folded, differ, fold};
use super::{Checker, require};
use crate::dialect::Versions;
use crate::ir::{
    Attachment, ConstantKind, Function, Global, GlobalKind, Inst, Metadata, Node, NodeKind, Op, Symbol, Type,
};
use crate::{Code, Diagnostic, Span};

/// The versions that check an attachment as it is checked here.
fn versions_checking(kind: &[u8]) -> Versions {
    match kind {
        b"llvm.access.group" | b"callsite" => Versions::since(15),
        b"kcfi_type" => Versions::since(16),
        b"associated" | b"absolute_symbol" | b"mmra" => Versions::since(19),
        b"implicit.ref" | b"noalias.addrspace" | b"nofree" | b"captures" | b"alloc_token" | b"llvm.loop" => {
            Versions::since(22)
        }
        b"callee_type" | b"memprof" => Versions::only(22),
        _ => Versions::ALL,
    }
}

/// The rest of a sentence that starts with the attachment's or the list's name.
pub(super) type Verdict = Result<(), String>;

impl<'m> Checker<'m> {
    pub(super) fn check_attachments(&mut self, function: &Function, inst: Inst) {
        let all = function.attachments(inst);
        for (index, attachment) in all.iter().enumerate().filter(|(_, attachment)| attachment.kind != Symbol::DBG) {
            // The last of a kind replaces the others.
            if let Err(rule) = self.attachment(function, inst, attachment)
                && all[index + 1..].iter().all(|later| later.kind != attachment.kind)
                && self.has_rule(versions_checking(&self.context[attachment.kind]))
            {
                self.report_metadata(attachment.kind, attachment.span, &rule);
            }
        }
    }

    pub(super) fn check_global_attachments(&mut self, global: &Global) {
        self.check_global_debug_info(global);
        for attachment in &global.attachments {
            if let Err(rule) = self.global_attachment(global, attachment)
                && self.has_rule(versions_checking(&self.context[attachment.kind]))
            {
                self.report_metadata(attachment.kind, attachment.span, &rule);
            }
        }
    }

    pub(super) fn report_metadata(&mut self, name: Symbol, span: Span, rule: &str) {
        let message = format!("`{}` {rule}", self.context.show_metadata_name(name));
        self.report(Diagnostic::error(Code::InvalidMetadata, span, message));
    }

    fn global_attachment(&mut self, global: &Global, attachment: &Attachment) -> Verdict {
        let is_indirect = matches!(global.kind, GlobalKind::IFunc(_));
        require(!is_indirect || !matches!(attachment.kind, Symbol::DBG | Symbol::PROF), "cannot stand on an `ifunc`")?;
        if attachment.kind == Symbol::DBG {
            return Ok(());
        }
        let Some(node) = self.consult_node(attachment.node) else { return Ok(()) };
        let is_only = global.attachments.iter().filter(|other| other.kind == attachment.kind).count() == 1;
        let has_body = global.signature().is_some_and(|signature| signature.defined);
        match &self.context[attachment.kind] {
            b"absolute_symbol" => {
                let bits = self.module.types().data_layout().pointer_bits(global.address_space);
                let is_everything = node.fields.len() == 2
                    && node.elements().all(|bound| {
                        self.integer(bound)
                            .is_some_and(|bound| bound.as_signed() == Some(-1) && bound.ty == Type::int(bits))
                    });
                if is_everything { Ok(()) } else { self.ranges(node, Type::int(bits)) }
            }
            b"implicit.ref" if global.is_declaration() => Err("cannot stand on a declaration".to_owned()),
            b"associated" | b"implicit.ref" => {
                let target = node
                    .element(0)
                    .filter(|_| node.fields.len() == 1)
                    .and_then(|only| self.context.metadata_constant(only))
                    .map(|only| &self.context[only]);
                require(
                    target.is_some_and(|target| target.ty.is_ptr() && target.named_global() != Some(global.name)),
                    "holds one pointer, to another global",
                )
            }
            b"prof" if !has_body && global.signature().is_some() => Err("cannot stand on a declaration".to_owned()),
            b"prof" if has_body => require(
                is_only
                    && node.fields.len() >= 2
                    && match self.context.metadata_text(node.fields[0].value) {
                        Some(b"function_entry_count" | b"synthetic_function_entry_count") => {
                            self.is_integer(node.fields[1].value)
                        }
                        name => name == Some(b"unknown") && self.is_unknown_profile(node),
                    },
                "stands once on a function, and is \"function_entry_count\" and a count",
            ),
            b"kcfi_type" if global.signature().is_some() => require(
                (is_only || !has_body)
                    && node.fields.len() == 1
                    && node.elements().all(|id| self.integer(id).is_some_and(|id| id.ty == Type::I32)),
                "stands once on a function, and is one `i32`",
            ),
            _ => Ok(()),
        }
    }

    /// Only the locations, and an assignment's address, may be values.
    pub(super) fn check_debug_record(&mut self, function: &Function, inst: Inst, record: crate::ir::DebugRecord) {
        let operands = function.operands(inst);
        let first = operands.len() - record.fixed_operands();
        let is_address = |index| record.kind == crate::ir::DebugKind::Assign && index == first + 3;
        if let Some(index) = (first..operands.len()).find(|&index| {
            !record.intrinsic && !is_address(index) && !operands[index].metadata().is_some_and(|it| self.is_node(it))
        }) {
            self.report(Diagnostic::error(
                Code::InvalidMetadata,
                function.operand_span(inst, index),
                "a metadata node belongs here",
            ));
        }
    }

    pub(super) fn is_text(&self, metadata: Metadata) -> bool {
        self.context.metadata_text(metadata).is_some()
    }

    pub(super) fn integer(&self, metadata: Metadata) -> Option<&'m crate::ir::Constant> {
        let constant = &self.context[self.context.metadata_constant(metadata)?];
        (constant.ty.is_int() && matches!(constant.kind, ConstantKind::Int(_) | ConstantKind::WideInt(_)))
            .then_some(constant)
    }

    /// An integer, or an expression that LLVM may fold to one.
    pub(super) fn is_integer(&self, metadata: Metadata) -> bool {
        let constant = self.context.metadata_constant(metadata);
        constant
            .is_some_and(|number| self.context[number].ty.is_int() && fold(self.context, number) != Folded::NoNumber)
    }

    fn is_unknown_profile(&self, node: &Node) -> bool {
        matches!(*node.fields, [_, pass] if self.context.metadata_text(pass.value).is_some_and(|pass| !pass.is_empty()))
    }

    /// Whether LLVM may hold the two to be one: it merges nodes that are equal and not `distinct`.
    pub(super) fn may_be_same(&mut self, one: Metadata, other: Metadata) -> bool {
        const STEPS: usize = 200;
        let mut pending = SmallVec::<[_; 8]>::from_slice(&[(one, other)]);
        for _ in 0..STEPS {
            let Some((one, other)) = pending.pop() else { break };
            match (self.consult_node(one), self.consult_node(other)) {
                _ if one == other => {}
                (Some(one), Some(other)) if one.distinct || other.distinct || one.kind != other.kind => return false,
                (Some(one), Some(_)) if one.kind != NodeKind::Tuple => {}
                (Some(one), Some(other)) if one.fields.len() == other.fields.len() => {
                    pending.extend(one.elements().zip(other.elements()).rev());
                }
                (None, _) if one.number().is_some() => {}
                (_, None) if other.number().is_some() => {}
                _ => match (self.context.metadata_constant(one), self.context.metadata_constant(other)) {
                    (Some(one), Some(other)) if !differ(self.context, one, other) => {}
                    _ => return false,
                },
            }
        }
        true
    }

    pub(super) fn loop_property(&self, node: &Node) -> Verdict {
        const ESTIMATE: &[u8] = b"llvm.loop.estimated_trip_count";
        if node.element(0).and_then(|name| self.context.metadata_text(name)) != Some(ESTIMATE) {
            return Ok(());
        }
        let is_count = |count| self.integer(count).is_some_and(|count| count.ty.int_bits() <= Some(32));
        let holds = matches!(*node.fields, [_, count] if is_count(count.value));
        self.require_in(Versions::since(22), holds, "an estimated trip count is one integer of up to 32 bits")
    }

    /// A node, or a reference whose own error is reported elsewhere.
    pub(super) fn is_node(&mut self, metadata: Metadata) -> bool {
        matches!(metadata, Metadata::Numbered(_)) || self.consult_node(metadata).is_some()
    }

    fn attachment(&mut self, function: &Function, inst: Inst, attachment: &Attachment) -> Verdict {
        let (op, ty) = (function.op(inst), function.ty(inst));
        if let (Symbol::TBAA, Op::Load(_) | Op::Store(_)) = (attachment.kind, op)
            && self.sound_nodes.contains(&attachment.node)
        {
            return Ok(());
        }
        let Some(node) = self.consult_node(attachment.node).filter(|_| ty != Type::UNKNOWN) else { return Ok(()) };
        if node.kind != NodeKind::Tuple {
            let kind = &self.context[attachment.kind];
            return require(
                !matches!(kind, b"range" | b"align" | b"tbaa" | b"prof" | b"annotation" | b"mmra"),
                "takes a node of the form `!{…}`",
            );
        }
        let (is_load, is_call, len) = (matches!(op, Op::Load(_)), op.call().is_some(), node.fields.len());
        let one_number = || {
            node.element(0)
                .and_then(|only| self.integer(only))
                .filter(|only| len == 1 && only.ty == Type::I64)
                .and_then(|only| only.as_unsigned())
        };
        match &self.context[attachment.kind] {
            b"tbaa" => {
                let is_access = op.access().is_some() && !matches!(op, Op::Fence(_));
                require(is_access || is_call || op == Op::VaArg, "belongs on a memory access or a call")?;
                self.once(attachment.node, |checker| checker.shared_type_tag(attachment.node, node))
            }
            b"noalias.addrspace" => require(
                op.access().is_some() && !matches!(op, Op::Fence(_)) || is_call,
                "belongs on a memory access or a call",
            )
            .and_then(|()| self.ranges(node, Type::I32)),
            b"nofree" => {
                require(op == Op::Cast(crate::ir::CastOp::IntToPtr) && len == 0, "is an empty node, on an `inttoptr`")
            }
            b"captures" => {
                let is_part = |part| {
                    matches!(
                        self.context.metadata_text(part),
                        Some(b"address" | b"address_is_null" | b"provenance" | b"read_provenance")
                    )
                };
                let stores_pointer = matches!(op, Op::Store(_)) && function.ty(function.operand(inst, 0)).is_ptr();
                require(
                    stores_pointer && len > 0 && node.elements().all(is_part),
                    "lists parts such as \"address\", on a `store` of a pointer",
                )
            }
            b"alloc_token" => require(
                is_call && len == 2 && self.is_text(node.fields[0].value) && self.is_integer(node.fields[1].value),
                "is a string and a flag, on a call",
            ),
            b"callee_type" => {
                let is_type = |ty| {
                    self.is_node(ty)
                        && self.consult_node(ty).is_none_or(|ty| {
                            ty.fields.len() == 2
                                && self.context.metadata_number(ty.fields[0].value) == Some(0)
                                && self
                                    .context
                                    .metadata_text(ty.fields[1].value)
                                    .is_some_and(|name| name.ends_with(b".generalized"))
                        })
                };
                require(is_call && node.elements().all(is_type), "lists generalized types, on a call")
            }
            b"range" => {
                require(is_load || is_call, "belongs on a `load` or a call")?;
                self.ranges(node, if self.has_rule(Versions::until(16)) { ty } else { self.context.scalar_type(ty) })
            }
            b"nonnull" => require(is_load && ty.is_ptr(), "belongs on a `load` of a pointer")
                .and_then(|()| self.require_in(Versions::since(16), len == 0, "is an empty node")),
            b"noundef" => self.require_in(Versions::since(23), len == 0, "is an empty node"),
            b"llvm.loop" => node.elements().skip(1).try_for_each(|property| {
                let is_tuple = self.module.node_kind(property) == Some(NodeKind::Tuple);
                let property = if is_tuple { self.consult_node(property) } else { None };
                property.map_or(Ok(()), |it| self.loop_property(it).map_err(|rule| format!("is wrong: {rule}")))
            }),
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
            b"mmra" => {
                require(op.access().is_some() || is_call, "belongs on a memory access, a fence or a call")?;
                let is_tag = |checker: &Self, tag: &Node| {
                    tag.fields.len() == 2 && tag.elements().all(|part| checker.is_text(part))
                };
                require(
                    is_tag(self, node)
                        || node
                            .elements()
                            .all(|tag| self.is_node(tag) && self.consult_node(tag).is_none_or(|tag| is_tag(self, tag))),
                    "is a pair of strings, or a list of such pairs",
                )
            }
            b"fpmath" => {
                let accuracy = node
                    .element(0)
                    .and_then(|only| self.context.metadata_constant(only))
                    .map(|only| &self.context[only]);
                let is_positive = accuracy.is_some_and(|only| {
                    only.ty == Type::FLOAT && matches!(only.kind, ConstantKind::Float(1..0x7F80_0000))
                });
                require(
                    super::operands::holds_floats(self.context, ty) && len == 1 && is_positive,
                    "is one positive `float`, on a floating-point result",
                )
            }
            b"annotation" => {
                let is_note = |note| {
                    self.is_text(note)
                        || self.is_node(note)
                            && !self.has_rule(Versions::until(16))
                            && self.consult_node(note).is_none_or(|note| note.elements().all(|part| self.is_text(part)))
                };
                require(len > 0 && node.elements().all(is_note), "lists one or more strings, or lists of strings")
            }
            b"callsite" => require(is_call && self.is_call_stack(node), "is a list of one or more integers, on a call"),
            b"memprof" => require(
                is_call && len > 0 && node.elements().all(|block| self.is_allocation_record(block)),
                "lists nodes of a call stack, a string and perhaps pairs of integers, on a call",
            ),
            b"alias.scope" | b"noalias" => self.once(attachment.node, |checker| checker.scope_list(node)),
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

    /// For the few nodes that most instructions share.
    fn once(&mut self, node: Metadata, check: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        if self.sound_nodes.insert(node) { check(self) } else { Ok(()) }
    }

    fn is_call_stack(&self, node: &Node) -> bool {
        !node.fields.is_empty() && node.elements().all(|frame| self.is_integer(frame))
    }

    fn is_allocation_record(&mut self, record: Metadata) -> bool {
        let Some(record) = self.consult_node(record) else { return self.is_node(record) };
        record.fields.len() >= 2
            && record.elements().enumerate().all(|(index, part)| match (index, self.consult_node(part)) {
                (1, _) => self.is_text(part),
                (_, Some(numbers)) => self.is_call_stack(numbers) && (index == 0 || numbers.fields.len() == 2),
                (_, None) => self.is_node(part),
            })
    }

    fn ranges(&self, node: &Node, ty: Type) -> Verdict {
        let is_expression = |bound| self.is_integer(bound) && self.integer(bound).is_none();
        if node.elements().any(is_expression) {
            return Ok(());
        }
        let bounds: Option<Vec<_>> =
            node.elements().map(|bound| self.integer(bound).filter(|bound| bound.ty == ty)).collect();
        let bounds = bounds
            .filter(|bounds| !bounds.is_empty() && bounds.len() % 2 == 0)
            .ok_or("takes pairs of integers of the value's type")?;
        require(bounds.chunks(2).all(|pair| pair[0] != pair[1]), "cannot have a pair of equal bounds")?;
        require(
            bounds.iter().step_by(2).map(|lower| lower.as_big()).is_sorted_by(|one, next| one < next),
            "takes its pairs in rising signed order",
        )?;
        let numbers: Vec<_> = bounds.iter().map(|bound| bound.as_big()).collect();
        let (last, wraps) = (numbers.len() - 1, numbers[numbers.len() - 1] < numbers[numbers.len() - 2]);
        require(
            numbers[..last].is_sorted_by(|one, next| one < next) && (last == 1 || !wraps || numbers[last] < numbers[0]),
            "cannot have pairs that overlap or touch",
        )
    }

    fn weights(&mut self, function: &Function, inst: Inst, node: &Node) -> Verdict {
        let name = node
            .element(0)
            .and_then(|name| self.context.metadata_text(name))
            .ok_or("starts with a string, such as \"branch_weights\"")?;
        let op = function.op(inst);
        let targets = function.operands(inst).iter().filter(|operand| operand.block().is_some()).count();
        let counts = match op {
            _ if !function.graph_is_known => return Ok(()),
            Op::Br if targets == 1 && self.has_rule(Versions::since(23)) => None,
            Op::Br | Op::Switch | Op::IndirectBr | Op::CallBr(_) => Some(targets..=targets),
            Op::Select => Some(2..=2),
            Op::Call(_) => Some(1..=1),
            Op::Invoke(_) => Some(1..=2),
            _ => None,
        };
        let has_origin =
            node.element(1).is_some_and(|origin| self.is_text(origin)) && !self.has_rule(Versions::until(16));
        let numbers = || node.elements().skip(1 + usize::from(has_origin));
        match name {
            b"branch_weights" => {
                let counts = counts.ok_or("has weights, which belong on a branch, a `select` or a call")?;
                require(
                    counts.contains(&numbers().len()),
                    format_args!("needs {} weights here, one for each target", counts.end()),
                )?;
                require(numbers().all(|weight| self.is_integer(weight)), "needs each weight to be an integer")
            }
            b"VP" => {
                let kind = node.element(1).and_then(|kind| self.context.metadata_number(kind));
                self.require_in(
                    Versions::since(22),
                    node.fields.len() % 2 == 1
                        && node.fields.len() > 3
                        && kind.is_some_and(|kind| kind == 2 || kind < 2 && op.call().is_some()),
                    "has a value profile, which is a kind, a total, and pairs of a value and a count, on a call",
                )
            }
            b"unknown" => self.require_in(
                Versions::since(22),
                counts.is_some() && self.is_unknown_profile(node),
                "is \"unknown\" and a pass's name, where weights may stand",
            ),
            _ => require(
                node.fields.len() > 1 && !self.has_rule(Versions::since(22)),
                "starts with \"branch_weights\", \"VP\" or \"unknown\"",
            ),
        }
    }
}
