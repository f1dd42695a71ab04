//! The one table of what an instruction does besides giving its result.

use ir_syntax::ir::{
    Attribute, AttributeKind, BinaryOp, ConstantKind, Flags, Function, Inst, MemoryEffects, MemoryLocation, ModRef, Op,
    Ordering, Type,
};
use ir_syntax::meaning::{Broken, Intrinsic, Traits};

use super::calls::{PlainTransfer, is_must_tail};
use super::program::Program;

bitflags::bitflags! {
    /// An instruction with none may be removed, or run where it was not once `motion::speculate` has dropped its promises.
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
        /// It may free memory, or let another thread do so.
        const FREES = 1 << 7;
    }
}

const ANY_MEMORY: MemoryEffects = MemoryEffects::everywhere(ModRef::ReadWrite);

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
                Self::READS | Self::WRITES | Self::MAY_TRAP | Self::MAY_NOT_RETURN | Self::FREES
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
    pub(crate) fn of(program: Program<'_>, function: &Function, call: Inst) -> Self {
        if let Some(memo) = program.memo {
            return memo.answer(program, function, call).effects;
        }
        let mut this = Self::by_attributes(program, function, call);
        let (intrinsic, callee) = (function.called_intrinsic(call), function.constant(function.operand(call, 0)));
        let assembly =
            callee.and_then(|callee| if let ConstantKind::Asm(asm) = callee.kind { Some(asm) } else { None });
        if assembly.is_some_and(|assembly| !assembly.unwind) {
            this.effects -= Effects::UNWINDS;
        }
        let has_bundle = function.call_info(call).is_some_and(|info| !info.bundles.is_empty());
        if has_bundle && intrinsic != Some(Intrinsic::Assume)
            || is_must_tail(function, call)
            || function.ty(call) == Type::TOKEN
            || assembly.is_some_and(|assembly| assembly.side_effect)
            || matches!(intrinsic, Some(Intrinsic::Debug(_)))
        {
            return Self { effects: this.effects | (Effects::all() - Effects::UNWINDS), memory: ANY_MEMORY };
        }
        if matches!(intrinsic, Some(Intrinsic::Transfer { .. })) && PlainTransfer::of(function, call).is_none() {
            (this.effects, this.memory) = (this.effects | Effects::MAY_NOT_RETURN, ANY_MEMORY);
        }

        let arguments = || 0..function.call_args(call).len();
        // The copy of a `byval` argument is made by the call, whatever the callee does.
        let is_copied = |argument| program.argument_attribute(function, call, argument, AttributeKind::ByVal).is_some();
        if !this.memory.at(MemoryLocation::Argument).reads() && arguments().any(is_copied) {
            this.memory = this.memory.union(MemoryEffects::only(MemoryLocation::Argument, ModRef::Read));
            this.effects |= Effects::MAY_TRAP;
        }
        // What a call gives may depend on the thread, and a coroutine may change threads at any call that writes.
        if this.memory.overall() == ModRef::None && program.function_has(function, Traits::SUSPENDS) {
            this.memory = MemoryEffects::only(MemoryLocation::Inaccessible, ModRef::Read);
        }
        if !this.effects.contains(Effects::MAY_TRAP) && makes_demands(program, function, call) {
            this.effects |= Effects::MAY_TRAP;
        }
        let access = this.memory.overall();
        this.effects.set(Effects::READS, access.reads());
        this.effects.set(Effects::WRITES, access.writes());
        if !access.writes() && !this.effects.contains(Effects::PLACED) {
            this.effects -= Effects::FREES;
        }
        this
    }

    fn by_attributes(program: Program<'_>, function: &Function, call: Inst) -> Self {
        let mut effects = Effects::UNWINDS | Effects::MAY_NOT_RETURN | Effects::MAY_TRAP;
        let (mut memory, mut frees, mut synchronizes) = (ANY_MEMORY, true, true);
        for attribute in program.call_attributes(function, call) {
            match attribute {
                Attribute::Text(..) => {}
                Attribute::Group(_) => effects |= Effects::PLACED,
                Attribute::Known(AttributeKind::NoUnwind, _) => effects -= Effects::UNWINDS,
                Attribute::Known(AttributeKind::WillReturn, _) => effects -= Effects::MAY_NOT_RETURN,
                Attribute::Known(AttributeKind::Speculatable, _) => effects -= Effects::MAY_TRAP,
                Attribute::Known(AttributeKind::NoFree, _) => frees = false,
                Attribute::Known(AttributeKind::NoSync, _) => synchronizes = false,
                Attribute::Known(AttributeKind::ReturnsTwice, _) => {
                    return Self { effects: Effects::all(), memory: ANY_MEMORY };
                }
                Attribute::Known(kind, _) if kind.row().traits.contains(Traits::PLACES_CALL) => {
                    effects |= Effects::PLACED
                }
                _ => memory = memory.intersection(attribute.memory_limit().unwrap_or(ANY_MEMORY)),
            }
        }
        effects.set(Effects::FREES, frees || synchronizes);
        Self { effects, memory }
    }
}

/// Whether the callee itself makes some argument or result undefined behaviour. A call cannot drop that.
fn makes_demands(program: Program<'_>, function: &Function, call: Inst) -> bool {
    if let Some(entry) = function.called_entry(call) {
        return entry.forms().iter().flat_map(|form| form.params()).any(|param| param.is_noundef);
    }
    let (context, signature) = (function.context(), program.callee(function, call).and_then(|it| it.signature()));
    let lists = signature.into_iter().flat_map(|it| it.param_attributes.iter().chain([&it.result_attributes]));
    lists.flat_map(|&list| &context[list]).any(|attribute| attribute.row(context).broken == Broken::Undefined)
}
