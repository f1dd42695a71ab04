//! The one table of what an instruction does besides giving its result.

use ir_syntax::ir::{
    Attribute, AttributeKind, BinaryOp, ConstantKind, Flags, Function, Inst, MemoryEffects, MemoryLocation, ModRef, Op,
    Ordering, Payload, TailKind, Type,
};

use super::intrinsic::Intrinsic;
use super::program::Program;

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

const NO_MEMORY: MemoryEffects = MemoryEffects::everywhere(ModRef::None);
const ANY_MEMORY: MemoryEffects = MemoryEffects::everywhere(ModRef::ReadWrite);
const ARGUMENT_MEMORY: MemoryEffects = NO_MEMORY.with(MemoryLocation::Argument, ModRef::ReadWrite);
const HIDDEN_MEMORY: MemoryEffects = NO_MEMORY.with(MemoryLocation::Inaccessible, ModRef::ReadWrite);

impl Effects {
    pub(crate) fn of(program: Program<'_>, function: &Function, inst: Inst) -> Self {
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
            Op::Call(_) => CallEffects::of(program, function, inst).effects,
            Op::Invoke(_) | Op::CallBr(_) => CallEffects::of(program, function, inst).effects | Self::STRUCTURAL,
            Op::Br | Op::Switch | Op::IndirectBr | Op::Unreachable => Self::STRUCTURAL | Self::MAY_TRAP,
            Op::Ret | Op::LandingPad | Op::Debug(_) => Self::STRUCTURAL,
            _ => Self::all(),
        }
    }

    /// Whether the instruction may go when nothing uses its result.
    pub(crate) fn is_removable(self) -> bool {
        !self.intersects(Self::WRITES | Self::UNWINDS | Self::MAY_NOT_RETURN | Self::STRUCTURAL)
    }
}

/// What a `call`, an `invoke` or a `callbr` does in its callee.
#[derive(Clone, Copy)]
pub(crate) struct CallEffects {
    pub(crate) effects: Effects,
    /// Where it reads and writes.
    pub(crate) memory: MemoryEffects,
}

impl CallEffects {
    const UNKNOWN: Self = Self { effects: Effects::all(), memory: ANY_MEMORY };

    pub(crate) fn of(program: Program<'_>, function: &Function, call: Inst) -> Self {
        let Some(info) = function.call_info(call) else { return Self::UNKNOWN };
        let callee = function.constant(function.operand(call, 0)).map(|callee| &callee.kind);
        let intrinsic = Intrinsic::of(function, call);
        if !info.bundles.is_empty() && intrinsic != Some(Intrinsic::Assume)
            || info.tail == Some(TailKind::MustTail)
            || function.ty(call) == Type::TOKEN
            || matches!(callee, Some(ConstantKind::Asm(asm)) if asm.side_effect)
        {
            return Self::UNKNOWN;
        }
        let mut this = match intrinsic {
            Some(intrinsic) => Self::of_intrinsic(function, call, intrinsic),
            None => Self::by_attributes(program, function, call),
        };
        this.effects.set(Effects::READS, this.memory.overall().reads());
        this.effects.set(Effects::WRITES, this.memory.overall().writes());
        this
    }

    fn of_intrinsic(function: &Function, call: Inst, intrinsic: Intrinsic) -> Self {
        let (effects, memory) = match intrinsic {
            Intrinsic::Debug => return Self::UNKNOWN,
            Intrinsic::Copy | Intrinsic::Fill if is_volatile_transfer(function, call) => {
                (Effects::MAY_TRAP | Effects::MAY_NOT_RETURN, ANY_MEMORY)
            }
            Intrinsic::Copy => (Effects::MAY_TRAP, ARGUMENT_MEMORY),
            Intrinsic::Fill | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {
                (Effects::MAY_TRAP, NO_MEMORY.with(MemoryLocation::Argument, ModRef::Write))
            }
            // The write that they are said to make keeps them in their place.
            Intrinsic::Assume | Intrinsic::DeclareScope => (Effects::MAY_TRAP, HIDDEN_MEMORY),
            _ => {
                // `noundef` on an argument or the result would make poison undefined behaviour.
                let info = function.call_info(call).into_iter();
                let mut lists = info.flat_map(|info| info.arg_attributes.iter().chain([&info.result_attributes]));
                let is_strict =
                    lists.any(|&list| function.context().find_attribute(list, AttributeKind::NoUndef).is_some());
                (if is_strict { Effects::MAY_TRAP } else { Effects::empty() }, NO_MEMORY)
            }
        };
        Self { effects, memory }
    }

    fn by_attributes(program: Program<'_>, function: &Function, call: Inst) -> Self {
        let (mut effects, mut memory) = (Effects::UNWINDS | Effects::MAY_NOT_RETURN | Effects::MAY_TRAP, ANY_MEMORY);
        for attribute in program.call_attributes(function, call) {
            memory = memory.intersection(memory_allowed_by(attribute));
            match attribute.kind() {
                Some(AttributeKind::NoUnwind) => effects -= Effects::UNWINDS,
                Some(AttributeKind::WillReturn) => effects -= Effects::MAY_NOT_RETURN,
                Some(AttributeKind::Convergent | AttributeKind::NoMerge | AttributeKind::NoDuplicate) => {
                    effects |= Effects::PLACED;
                }
                Some(AttributeKind::ReturnsTwice) => return Self::UNKNOWN,
                _ => {}
            }
        }
        if function.call_info(call).is_some_and(|info| program.module.has_unknown_attributes(info.attributes)) {
            effects |= Effects::PLACED;
        }
        // The copy of a `byval` argument is made by the call, whatever the callee does.
        let is_copied = |argument| program.argument_attribute(function, call, argument, AttributeKind::ByVal).is_some();
        if !memory.at(MemoryLocation::Argument).reads() && (0..function.call_args(call).len()).any(is_copied) {
            memory = memory.union(NO_MEMORY.with(MemoryLocation::Argument, ModRef::Read));
        }
        Self { effects, memory }
    }
}

/// The memory that a function with this attribute may still access, in today's spelling or an older one.
pub(crate) fn memory_allowed_by(attribute: Attribute) -> MemoryEffects {
    match attribute {
        Attribute::Known(AttributeKind::Memory, Payload::Memory(memory)) => memory,
        Attribute::Known(AttributeKind::ReadNone, _) => NO_MEMORY,
        Attribute::Known(AttributeKind::ReadOnly, _) => MemoryEffects::everywhere(ModRef::Read),
        Attribute::Known(AttributeKind::WriteOnly, _) => MemoryEffects::everywhere(ModRef::Write),
        Attribute::Known(AttributeKind::ArgMemOnly, _) => ARGUMENT_MEMORY,
        Attribute::Known(AttributeKind::InaccessibleMemOnly, _) => HIDDEN_MEMORY,
        Attribute::Known(AttributeKind::InaccessibleMemOrArgMemOnly, _) => HIDDEN_MEMORY.union(ARGUMENT_MEMORY),
        _ => ANY_MEMORY,
    }
}

/// For a call of `llvm.memcpy`, `llvm.memmove` or `llvm.memset`.
pub(crate) fn is_volatile_transfer(function: &Function, call: Inst) -> bool {
    !matches!(function.call_args(call), &[_, _, _, volatile] if function.unsigned_constant(volatile) == Some(0))
}

/// Whether it is a call of `llvm.lifetime.start` or `llvm.lifetime.end`. Its last argument is then the object.
pub(crate) fn is_lifetime_marker(function: &Function, inst: Inst) -> bool {
    matches!(function.op(inst), Op::Call(_))
        && matches!(Intrinsic::of(function, inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
}
