//! What is known of a call, from its own attributes, its callee's, and the tables of intrinsics and the C library.

use ir_syntax::ir::{
    Attribute, AttributeKind, Function, Global, Inst, MemoryEffects, MemoryLocation, Metadata, ModRef, Op, Payload,
    TailKind, Value,
};
use ir_syntax::meaning::library::{Capture, LibraryFunction, Returns};
use ir_syntax::meaning::{Broken, Captures, Entry, Intrinsic, Parameter, Traits, Transfer};
use smallvec::{SmallVec, smallvec};

use super::program::Program;

type Implied = SmallVec<[Attribute; 8]>;

impl<'a> Program<'a> {
    /// The header of the function that a call names, if the call has that function's type.
    pub(crate) fn callee(self, function: &Function, call: Inst) -> Option<&'a Global> {
        let (header, info) = (self.global(function.callee(call)?)?, function.call_info(call)?);
        (header.signature().is_some() && header.value_type == info.function_type).then_some(header)
    }

    /// The function attributes that hold for a call. LLVM ignores what a known intrinsic is declared with.
    pub(crate) fn call_attributes(self, function: &Function, call: Inst) -> impl Iterator<Item = Attribute> + use<'a> {
        let (info, entry) = (function.call_info(call), function.called_entry(call));
        let own = info.map(|info| info.attributes).into_iter().flat_map(move |list| self.attributes(list));
        let own = own.filter(move |it| entry.is_none() || !matches!(it, Attribute::Group(_)));
        let named = function.callee(call).filter(|_| entry.is_none()).and_then(|name| self.global(name));
        let named = named.filter(|callee| callee.signature().is_some());
        // A callee of another type keeps no promise, but its demands stand.
        let agrees = named.zip(info).is_some_and(|(callee, info)| callee.value_type == info.function_type);
        let declared = named.into_iter().flat_map(move |callee| self.attributes(callee.attributes));
        let declared =
            declared.filter(move |it| agrees || it.kind().is_some_and(|kind| kind.row().broken == Broken::Nothing));
        let implied = match (entry, named) {
            (Some(entry), _) => of_intrinsic(entry),
            (_, Some(callee)) if callee.is_declaration() => {
                let is_strict = || self.module.has_attribute(function.header().attributes, AttributeKind::StrictFp);
                self.module.library_call(function, call).map(|known| of_library(known, is_strict())).unwrap_or_default()
            }
            _ => Implied::new(),
        };
        own.chain(declared).chain(implied)
    }

    pub(crate) fn call_has(self, function: &Function, call: Inst, kind: AttributeKind) -> bool {
        match self.memo.filter(|_| function.op(call).call().is_some()) {
            Some(memo) => memo.answer(self, function, call).has(kind),
            None => self.call_attributes(function, call).any(|attribute| attribute.kind() == Some(kind)),
        }
    }

    /// The first function attribute of a call that has one of these traits.
    pub(crate) fn call_attribute_with(self, function: &Function, call: Inst, traits: Traits) -> Option<Attribute> {
        let row = |attribute: &Attribute| attribute.row(self.module.context());
        self.call_attributes(function, call).find(|attribute| row(attribute).traits.intersects(traits))
    }

    /// The attributes of one of a call's arguments, then those of the parameter that receives it.
    pub(crate) fn argument_attributes(
        self,
        function: &Function,
        call: Inst,
        argument: usize,
    ) -> impl Iterator<Item = Attribute> + use<'a> {
        let own = function.call_info(call).and_then(|info| info.arg_attributes.get(argument).copied());
        let callee = own.and_then(|_| self.callee(function, call)).filter(|_| function.called_entry(call).is_none());
        let declared = callee.and_then(|callee| callee.signature()?.param_attributes.get(argument).copied());
        [own, declared].into_iter().flatten().flat_map(move |list| self.module.context()[list].iter().copied())
    }

    pub(crate) fn argument_attribute(
        self,
        function: &Function,
        call: Inst,
        argument: usize,
        kind: AttributeKind,
    ) -> Option<Payload> {
        self.argument_attributes(function, call, argument).find_map(|attribute| match attribute {
            Attribute::Known(own, payload) if own == kind => Some(payload),
            _ => None,
        })
    }

    /// Whether memory may be reached through a pointer that the callee keeps or returns of this argument.
    pub(crate) fn captures(self, function: &Function, call: Inst, argument: usize) -> bool {
        self.may_keep(function, call, argument, |captures| captures.has_provenance())
    }

    /// Whether the callee [captures](Self::captures) this argument, or may tell others its address.
    pub(crate) fn captures_address(self, function: &Function, call: Inst, argument: usize) -> bool {
        self.may_keep(function, call, argument, |captures| captures.has_provenance() || captures.has_address())
    }

    fn may_keep(self, function: &Function, call: Inst, argument: usize, counts: fn(Captures) -> bool) -> bool {
        let context = self.module.context();
        let keeps_nothing = |attribute: Attribute| {
            matches!(attribute.kind(), Some(AttributeKind::NoCapture | AttributeKind::ByVal))
                || context.detail::<Captures>(attribute).is_some_and(|captures| !counts(*captures))
        };
        let in_library =
            || self.module.library_call(function, call)?.parameters().get(argument).map(|param| param.capture);
        !(self.argument_attributes(function, call, argument).any(keeps_nothing)
            || function.calls(call, Intrinsic::ObjectSize)
            || self.intrinsic_param(function, call, argument).is_some_and(|param| !param.is_captured)
            || in_library() == Some(Capture::No))
    }

    /// The most that the callee does through this argument.
    pub(crate) fn argument_access(self, function: &Function, call: Inst, argument: usize) -> ModRef {
        let limit = |attribute: Attribute| attribute.memory_limit().map(|memory| memory.overall());
        // What `readnone` says of a `byval` parameter, it says of the copy.
        if self.argument_attribute(function, call, argument, AttributeKind::ByVal).is_some() {
            return ModRef::Read;
        }
        let tabulated = self.intrinsic_param(function, call, argument).map(|param| param.access);
        let limits = self.argument_attributes(function, call, argument).filter_map(limit).chain(tabulated);
        limits.fold(ModRef::ReadWrite, ModRef::intersection)
    }

    /// An older form that LLVM upgrades may have other parameters, so only one that fits counts.
    pub(super) fn intrinsic_param(
        self,
        function: &Function,
        call: Inst,
        argument: usize,
    ) -> Option<&'static Parameter> {
        let (entry, ty) = (function.called_entry(call)?, function.call_info(call)?.function_type);
        entry.forms().iter().find(|form| form.fits(self.types(), ty))?.params().get(argument)
    }

    /// Whether it is a call of something like `setjmp`, which adds edges that the graph does not show.
    pub(crate) fn returns_twice(self, function: &Function, inst: Inst) -> bool {
        function.op(inst).call().is_some() && self.call_has(function, inst, AttributeKind::ReturnsTwice)
    }

    /// Whether a call gives memory that no other pointer reaches.
    pub(crate) fn gives_new_memory(self, function: &Function, call: Inst) -> bool {
        let is_fresh = |list| function.context().find_attribute(list, AttributeKind::NoAlias).is_some();
        let declared = || Some(self.callee(function, call)?.signature()?.result_attributes);
        function.call_info(call).is_some_and(|info| is_fresh(info.result_attributes))
            || declared().is_some_and(is_fresh)
            || self.module.library_call(function, call).is_some_and(|known| known.allocation().is_some())
    }
}

fn of_intrinsic(entry: Entry) -> Implied {
    let (memory, more): (_, &[AttributeKind]) = match entry.kind() {
        // What was in the object before is lost, not read.
        kind if kind.is_lifetime_marker() => (MemoryEffects::only(MemoryLocation::Argument, ModRef::Write), &[]),
        Intrinsic::Expect | Intrinsic::ExpectWithProbability => (entry.memory(), &[AttributeKind::Speculatable]),
        Intrinsic::SetJump => (entry.memory(), &[AttributeKind::ReturnsTwice]),
        // Unless it is volatile, which its effects say.
        Intrinsic::Transfer { .. } => (entry.memory(), &[AttributeKind::NoSync]),
        _ => (entry.memory(), &[]),
    };
    let flags = entry.attributes().iter().chain(more).map(|&kind| Attribute::flag(kind));
    flags.chain([Attribute::Known(AttributeKind::Memory, Payload::Memory(memory))]).collect()
}

/// In `strictfp` code, the rounding mode that a function reads and the flags that it raises count as hidden memory.
fn of_library(known: LibraryFunction, is_strict: bool) -> Implied {
    use AttributeKind::*;
    let memory =
        if is_strict { known.memory().with(MemoryLocation::Inaccessible, ModRef::ReadWrite) } else { known.memory() };
    let mut all: Implied = smallvec![Attribute::Known(Memory, Payload::Memory(memory))];
    let ending: &[AttributeKind] = match known.returns() {
        Returns::Always if known.frees().is_none() && !known.calls_back() => &[WillReturn, NoFree, NoSync],
        Returns::Always => &[WillReturn],
        Returns::Never => &[NoReturn],
        Returns::Twice => &[ReturnsTwice],
        Returns::Perhaps => &[],
    };
    all.extend(ending.iter().copied().chain((!known.may_unwind()).then_some(NoUnwind)).map(Attribute::flag));
    all
}

/// A call of `llvm.memcpy`, `llvm.memmove` or `llvm.memset` that does nothing else.
#[derive(Clone, Copy)]
pub(crate) struct PlainTransfer {
    pub(crate) kind: Transfer,
    pub(crate) to: Value,
    /// For a fill, the byte.
    pub(crate) from: Value,
    /// If it is a constant.
    pub(crate) length: Option<u64>,
}

impl PlainTransfer {
    pub(crate) fn of(function: &Function, inst: Inst) -> Option<Self> {
        let Intrinsic::Transfer { kind, .. } = function.called_intrinsic(inst)? else { return None };
        let (Op::Call(_), &[_, to, from, length, volatile]) = (function.op(inst), function.operands(inst)) else {
            return None;
        };
        let length = function.unsigned_constant(length).and_then(|length| length.try_into().ok());
        (function.unsigned_constant(volatile) == Some(0)).then_some(Self { kind, to, from, length })
    }
}

/// Whether an instruction is only there for debuggers or to mark a lifetime.
pub(crate) fn is_note(function: &Function, inst: Inst) -> bool {
    let is_note = |intrinsic: Intrinsic| intrinsic.is_lifetime_marker() || matches!(intrinsic, Intrinsic::Debug(_));
    function.op(inst).is_debug() || function.called_intrinsic(inst).is_some_and(is_note)
}

/// Whether it is a call of `llvm.lifetime.start` or `llvm.lifetime.end`. Its last argument is then the object.
pub(crate) fn is_lifetime_marker(function: &Function, inst: Inst) -> bool {
    matches!(function.op(inst), Op::Call(_))
        && function.called_intrinsic(inst).is_some_and(Intrinsic::is_lifetime_marker)
}

pub(crate) fn is_must_tail(function: &Function, inst: Inst) -> bool {
    function.call_info(inst).is_some_and(|info| info.tail == Some(TailKind::MustTail))
}

/// Whether it is a call that a `ret` of its result must follow.
pub(crate) fn needs_its_ret(function: &Function, inst: Inst) -> bool {
    is_must_tail(function, inst) || function.calls(inst, Intrinsic::Deoptimize)
}

/// Whether it is a call that would mean something else if its function's body ran in another frame.
pub(crate) fn is_bound_to_frame(function: &Function, inst: Inst) -> bool {
    is_must_tail(function, inst) || function.called_intrinsic(inst).is_some_and(Intrinsic::is_bound_to_frame)
}

/// The list of alias scopes that the instruction opens anew each time it runs.
pub(crate) fn declared_scopes(function: &Function, inst: Inst) -> Option<Metadata> {
    function.calls(inst, Intrinsic::DeclareScope).then(|| function.call_args(inst).first()?.metadata())?
}
