//! Spells a whole instruction, for one that is new or too changed to patch.

use super::numbering::Names;
use super::writer::Writer;
use crate::ir::{
    Access, Align, Attachment, CallInfo, CallingConvention, DebugKind, DebugRecord, Flags, Function, Inst, Op, Symbol,
    Type, TypeKind, Value,
};

/// A writer for the inside of one function.
pub(super) struct BodyWriter<'w, 'a> {
    pub(super) writer: &'w mut Writer<'a>,
    pub(super) function: &'w Function,
    pub(super) names: &'w Names,
    /// Each `blockaddress` in the old text, in order.
    pub(super) taken_addresses: &'w [crate::item::TakenAddress],
    /// The line end, and the indentation of an instruction.
    pub(super) newline: &'static [u8],
    pub(super) indent: &'w [u8],
}

impl Writer<'_> {
    pub(super) fn attachments(&mut self, attachments: &[Attachment], separator: &str) -> &mut Self {
        attachments
            .iter()
            .fold(self, |writer, one| writer.put(separator).metadata_name(one.kind).put(" ").metadata(one.node))
    }

    pub(super) fn align(&mut self, align: Option<Align>, separator: &str) -> &mut Self {
        align.into_iter().fold(self, |writer, align| writer.put(separator).put("align ").show(align.bytes()))
    }

    pub(super) fn convention(&mut self, convention: CallingConvention) -> &mut Self {
        if convention == CallingConvention::C { self } else { self.put(" ").show(convention) }
    }
}

impl BodyWriter<'_, '_> {
    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.writer.put(text);
        self
    }

    /// Without its type.
    pub(super) fn value(&mut self, value: Value) -> &mut Self {
        match value {
            Value::Const(constant) => self.writer.constant(constant),
            Value::Metadata(metadata) => self.writer.metadata(metadata),
            local => self.writer.put("%").name(self.names.of(local)),
        };
        self
    }

    fn typed(&mut self, value: Value) -> &mut Self {
        self.writer.ty(self.function.ty(value)).put(" ");
        self.value(value)
    }

    fn list(&mut self, values: &[Value]) -> &mut Self {
        values
            .iter()
            .enumerate()
            .fold(self, |body, (index, &value)| body.put(if index == 0 { "" } else { ", " }).typed(value))
    }

    /// Starts a further line of the same instruction.
    fn continue_line(&mut self, extra: &str) -> &mut Self {
        self.writer.put(self.newline).put(self.indent).put(extra);
        self
    }

    pub(super) fn instruction(&mut self, inst: Inst) {
        let function = self.function;
        let (op, flags, ty, operands) =
            (function.op(inst), function.flags(inst), function.ty(inst), function.operands(inst));
        if ty != Type::VOID {
            self.value(inst.into()).put(" = ");
        }
        match op {
            Op::Debug(record) => self.debug_record(record, operands),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                self.call(op, flags, &function.context()[call], operands)
            }
            Op::Load(_) | Op::Store(_) | Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => {
                self.access(op, flags, ty, operands)
            }
            Op::Unreachable => _ = self.put("unreachable"),
            Op::LandingPad => self.landing_pad(flags, ty, operands),
            _ => {
                self.writer.operator(op, flags);
                self.operands(op, ty, operands);
            }
        }
        self.writer.attachments(function.attachments(inst), ", ");
    }

    fn operands(&mut self, op: Op, ty: Type, operands: &[Value]) {
        match (op, operands) {
            (Op::Ret, []) => self.put("void"),
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right]) => self.typed(left).put(", ").value(right),
            (Op::Phi, _) => {
                self.writer.ty(ty);
                if operands.is_empty() { &mut *self } else { self.put(" [ ").phi_entries(operands).put(" ]") }
            }
            (Op::Switch, _) => {
                self.list(&operands[..2]).put(" [");
                operands[2..].chunks(2).for_each(|case| _ = self.continue_line("  ").list(case));
                self.continue_line("]")
            }
            (Op::IndirectBr, &[address, ref targets @ ..]) => self.typed(address).put(", [").list(targets).put("]"),
            (Op::CatchSwitch { unwinds_to_caller }, &[parent, ref targets @ ..]) => {
                let (handlers, unwind) = targets.split_at(targets.len() - usize::from(!unwinds_to_caller));
                self.put("within ").value(parent).put(" [").list(handlers).put("]").unwind(unwind)
            }
            (Op::CatchPad | Op::CleanupPad, &[parent, ref arguments @ ..]) => {
                self.put("within ").value(parent).put(" [").list(arguments).put("]")
            }
            (Op::CatchRet, &[pad, target]) => self.put("from ").value(pad).put(" to ").typed(target),
            (Op::CleanupRet, &[pad, ref unwind @ ..]) => self.put("from ").value(pad).unwind(unwind),
            (Op::Alloca { ty: allocated, align }, _) => {
                self.writer.ty(allocated);
                operands.iter().for_each(|&count| _ = self.put(", ").typed(count));
                self.writer.align(align, ", ");
                if let Some(space @ 1..) = ty.address_space() {
                    self.writer.show(format_args!(", addrspace({space})"));
                }
                &mut *self
            }
            (Op::GetElementPtr(source), _) => {
                self.writer.ty(source).put(", ");
                self.list(operands)
            }
            _ => self.list(operands),
        };
        if op == Op::VaArg {
            self.writer.put(", ").ty(ty);
        }
        self.writer.operation_end(op, ty);
    }

    /// From the first value to the last block.
    pub(super) fn phi_entries(&mut self, operands: &[Value]) -> &mut Self {
        operands.chunks_exact(2).enumerate().fold(self, |body, (index, entry)| {
            body.put(if index == 0 { "" } else { " ], [ " }).value(entry[0]).put(", ").value(entry[1])
        })
    }

    fn unwind(&mut self, target: &[Value]) -> &mut Self {
        self.put(if target.is_empty() { " unwind to caller" } else { " unwind " }).list(target)
    }

    fn landing_pad(&mut self, flags: Flags, ty: Type, clauses: &[Value]) {
        self.writer.put("landingpad ").ty(ty);
        if flags.contains(Flags::CLEANUP) {
            self.continue_line("        cleanup");
        }
        for &clause in clauses {
            let is_filter = matches!(self.writer.context.kind(self.function.ty(clause)), TypeKind::Array { .. });
            self.continue_line(if is_filter { "        filter " } else { "        catch " }).typed(clause);
        }
    }

    fn access(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) {
        let Access { align, ordering, sync_scope } = op.access().unwrap_or(Access::plain(None));
        let says_atomic = ordering.is_some() && matches!(op, Op::Load(_) | Op::Store(_));
        self.writer
            .put(op.name())
            .put(if operands.is_empty() { "" } else { " " })
            .word(says_atomic.then_some("atomic"))
            .flags(flags);
        match op {
            Op::Load(_) => _ = self.writer.ty(ty).put(", "),
            Op::AtomicRmw(operation, _) => _ = self.writer.word(Some(operation)),
            _ => {}
        }
        self.list(operands);
        if sync_scope != Symbol::EMPTY {
            self.writer.put(" syncscope(").string(sync_scope).put(")");
        }
        let failure = if let Op::CmpXchg { failure, .. } = op { Some(failure) } else { None };
        ordering.into_iter().chain(failure).for_each(|ordering| _ = self.writer.put(" ").show(ordering));
        self.writer.align(align, ", ");
    }

    fn call(&mut self, op: Op, flags: Flags, info: &CallInfo, operands: &[Value]) {
        let (result, params, variadic) = self.writer.context.function_parts(info.function_type);
        self.writer.word(info.tail).put(op.name());
        flags.words().for_each(|word| _ = self.put(" ").put(word));
        self.writer.convention(info.convention).attributes(info.result_attributes);
        if let Some(space) =
            self.function.ty(operands[0]).address_space().filter(|&space| space != self.writer.program_address_space())
        {
            self.writer.show(format_args!(" addrspace({space})"));
        }
        self.writer.put(" ").ty(if variadic { info.function_type } else { result }).put(" ");
        self.value(operands[0]).put("(");
        let (arguments, mut rest) = operands[1..].split_at(info.arg_attributes.len());
        for (index, (&argument, &attributes)) in arguments.iter().zip(&info.arg_attributes).enumerate() {
            let is_wrapped = params.get(index) == Some(&Type::METADATA) && argument.metadata().is_none();
            self.writer.put(if index == 0 { "" } else { ", " }).word(is_wrapped.then_some("metadata"));
            self.writer.ty(self.function.ty(argument)).attributes(attributes).put(" ");
            self.value(argument);
        }
        let forwards = info.tail == Some(crate::ir::TailKind::MustTail)
            && self.writer.context.function_parts(self.function.header().value_type).2;
        self.writer.ellipsis(forwards, arguments.is_empty()).put(")").attributes(info.attributes);
        for (index, bundle) in info.bundles.iter().enumerate() {
            let own;
            (own, rest) = rest.split_at(bundle.len as usize);
            self.writer.put(if index == 0 { " [ " } else { ", " }).string(bundle.tag);
            self.put("(").list(own).put(if index + 1 == info.bundles.len() { ") ]" } else { ")" });
        }
        if let &[normal, ref others @ ..] = rest {
            self.continue_line("        to ").typed(normal);
            if matches!(op, Op::Invoke(_)) {
                self.unwind(others)
            } else {
                self.put(" [").list(others).put("]")
            };
        }
    }

    fn debug_record(&mut self, record: DebugRecord, operands: &[Value]) {
        let (locations, fixed) = operands.split_at(operands.len().saturating_sub(record.fixed_operands()));
        let prefix = if record.intrinsic { "metadata " } else { "" };
        if record.intrinsic {
            self.put("call void @llvm.dbg.").put(&record.kind.as_str()["#dbg_".len()..]).put("(");
        } else {
            self.put("  ").put(record.kind.as_str()).put("(");
        }
        let operand = |body: &mut Self, value: Value| {
            _ = if value.metadata().is_some() { body.value(value) } else { body.typed(value) }
        };
        if record.kind != DebugKind::Label {
            self.put(prefix);
            match locations {
                &[only] if !record.arg_list => operand(self, only),
                _ => _ = self.put("!DIArgList(").list(locations).put(")"),
            }
            self.put(", ");
        }
        let Some((&location, arguments)) = fixed.split_last() else { return };
        for (index, &value) in arguments.iter().enumerate() {
            operand(self.put(if index == 0 { "" } else { ", " }).put(prefix), value);
        }
        if record.intrinsic {
            self.put("), !dbg ").value(location)
        } else {
            self.put(", ").value(location).put(")")
        };
    }
}
