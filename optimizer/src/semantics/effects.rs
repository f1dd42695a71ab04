//! The one table of what an instruction does besides giving its result.

use ir_syntax::Module;
use ir_syntax::ir::{
    AttributeKind, BinaryOp, ConstantKind, Flags, Function, Inst, ModRef, Op, Ordering, Payload, TailKind, Type,
};

bitflags::bitflags! {
    /// An instruction with none may be removed, or run where it was not.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Effects: u8 {
        const READS = 1;
        /// It may write memory, or be seen from outside in another way, as a volatile or ordered access is.
        const WRITES = 1 << 1;
        const UNWINDS = 1 << 2;
        const MAY_NOT_RETURN = 1 << 3;
        /// Its behaviour is undefined for some operands.
        const MAY_TRAP = 1 << 4;
        /// Its result depends on where it is: a phi, an `alloca`, a `convergent` call.
        const PLACED = 1 << 5;
        /// The function's form needs it: a terminator, a pad, a debug record, a token.
        const STRUCTURAL = 1 << 6;
    }
}

/// Intrinsics that only compute. Hand-written files declare them with no attributes.
#[rustfmt::skip]
const PURE_INTRINSICS: &[&str] = &[
    "abs", "smax", "smin", "umax", "umin", "scmp", "ucmp", "ctpop", "ctlz", "cttz", "bswap", "bitreverse", "fshl", "fshr",
    "sadd.with.overflow", "uadd.with.overflow", "ssub.with.overflow", "usub.with.overflow", "smul.with.overflow",
    "umul.with.overflow", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "expect", "expect.with.probability",
    "fabs", "copysign", "sqrt", "fma", "fmuladd", "floor", "ceil", "trunc", "round", "minnum", "maxnum",
];

impl Effects {
    pub(crate) fn of(module: &Module, function: &Function, inst: Inst) -> Self {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        let is_plain = |ordering: Option<Ordering>| {
            ordering.is_none_or(|ordering| ordering == Ordering::Unordered)
                && !function.flags(inst).contains(Flags::VOLATILE)
        };
        let divides_safely = |also_unsafe: i128| {
            function.signed_constant(function.operand(inst, 1)).is_some_and(|by| by != 0 && by != also_unsafe)
        };
        match function.op(inst) {
            Op::Binary(UDiv | URem) if !divides_safely(0) => Self::MAY_TRAP,
            Op::Binary(SDiv | SRem) if !divides_safely(-1) => Self::MAY_TRAP,
            Op::FNeg | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => {
                Self::empty()
            }
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector | Op::GetElementPtr(_) => Self::empty(),
            Op::ExtractValue(_) | Op::InsertValue(_) => Self::empty(),
            Op::Phi | Op::Alloca { .. } => Self::PLACED,
            Op::Load(access) if is_plain(access.ordering) => Self::READS | Self::MAY_TRAP,
            Op::Store(access) if is_plain(access.ordering) => Self::WRITES | Self::MAY_TRAP,
            Op::Load(_) | Op::Store(_) | Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg => {
                Self::READS | Self::WRITES | Self::MAY_TRAP | Self::MAY_NOT_RETURN
            }
            Op::Call(_) => Self::of_call(module, function, inst),
            Op::Invoke(_) | Op::CallBr(_) => Self::of_call(module, function, inst) | Self::STRUCTURAL,
            Op::Br | Op::Switch | Op::IndirectBr | Op::Unreachable => Self::STRUCTURAL | Self::MAY_TRAP,
            Op::Ret | Op::LandingPad | Op::Debug(_) => Self::STRUCTURAL,
            _ => Self::all(),
        }
    }

    fn of_call(module: &Module, function: &Function, call: Inst) -> Self {
        let Some(info) = function.call_info(call) else { return Self::all() };
        let callee = function.constant(function.operand(call, 0)).map(|callee| &callee.kind);
        if !info.bundles.is_empty()
            || info.tail == Some(TailKind::MustTail)
            || function.ty(call) == Type::TOKEN
            || matches!(callee, Some(ConstantKind::Asm(asm)) if asm.side_effect)
            || function.intrinsic(call).is_some_and(|name| name.starts_with("dbg."))
        {
            return Self::all();
        }
        if function.intrinsic(call).is_some() && PURE_INTRINSICS.iter().any(|base| function.is_intrinsic(call, base)) {
            // `noundef` on an argument or the result would make poison undefined behaviour.
            let mut lists = info.arg_attributes.iter().chain([&info.result_attributes]);
            let is_strict = lists.any(|&list| module.has_attribute(list, AttributeKind::NoUndef));
            return if is_strict { Self::MAY_TRAP } else { Self::empty() };
        }

        let header = function.callee(call).and_then(|name| module.global(name)).filter(|it| it.signature().is_some());
        let lists = [info.attributes].into_iter().chain(header.map(|header| header.attributes));
        let mut effects = Self::READS | Self::WRITES | Self::UNWINDS | Self::MAY_NOT_RETURN | Self::MAY_TRAP;
        for attribute in lists.flat_map(|list| module.attributes(list)) {
            let memory = match attribute.payload_of(AttributeKind::Memory) {
                Some(Payload::Memory(memory)) => memory.overall(),
                _ => ModRef::ReadWrite,
            };
            match attribute.kind() {
                Some(AttributeKind::ReadNone) => effects -= Self::READS | Self::WRITES,
                Some(AttributeKind::Memory) if memory == ModRef::None => effects -= Self::READS | Self::WRITES,
                Some(AttributeKind::ReadOnly) => effects -= Self::WRITES,
                Some(AttributeKind::Memory) if memory == ModRef::Read => effects -= Self::WRITES,
                Some(AttributeKind::NoUnwind) => effects -= Self::UNWINDS,
                Some(AttributeKind::WillReturn) => effects -= Self::MAY_NOT_RETURN,
                Some(AttributeKind::Convergent) => effects |= Self::PLACED,
                Some(AttributeKind::ReturnsTwice) => effects |= Self::STRUCTURAL,
                _ => {}
            }
        }
        effects
    }

    /// Whether the instruction may go when nothing uses its result.
    pub(crate) fn is_removable(self) -> bool {
        !self.intersects(Self::WRITES | Self::UNWINDS | Self::MAY_NOT_RETURN | Self::STRUCTURAL)
    }
}

/// Whether it is a call of `llvm.lifetime.start` or `llvm.lifetime.end`. Its last argument is then the object.
pub(crate) fn is_lifetime_marker(function: &Function, inst: Inst) -> bool {
    let is_marker = || ["lifetime.start", "lifetime.end"].iter().any(|base| function.is_intrinsic(inst, base));
    matches!(function.op(inst), Op::Call(_)) && is_marker()
}
