//! The intrinsics that some part of irlsp treats in a way of its own.

use crate::ir::BinaryOp::{self, AShr, Add, And, FAdd, FMul, LShr, Mul, Or, Shl, Sub, Xor};
use crate::ir::DebugKind;
use crate::spelled::spelled_enum;

/// What a call of a function named `llvm.…` does, whatever its types and whichever version's name it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Intrinsic {
    Abs,
    Extreme(Extreme),
    /// `scmp` or `ucmp`
    Compare(Sign),
    ByteSwap,
    BitReverse,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    FunnelLeft,
    FunnelRight,
    WithOverflow(Sign, BinaryOp),
    Saturating(Sign, BinaryOp),
    FixedPoint(Sign),

    FloatAbs,
    CopySign,
    Canonicalize,
    /// `fmuladd`, which may or may not be fused.
    MultiplyAdd,
    IntegerPower,
    IsInClass,
    /// `fptosi.sat` or `fptoui.sat`
    SaturatingToInt(Sign),
    TruncateRounding,
    Math(Math),
    GetRounding,
    /// An operation under a stated rounding mode: see `Entry::plain`.
    Constrained,

    Reduce(Reduction),
    Reverse,
    Extract,
    Insert,
    Splice,
    SpliceLeft,
    SpliceRight,
    Interleave,
    Deinterleave,
    PartialReduce,
    StepVector,
    ActiveLaneMask,
    VectorLength,
    TrailingZeroLanes,
    LastActive,
    Match,
    MaskedLoad,
    MaskedStore,
    Gather,
    Scatter,
    ExpandLoad,
    CompressStore,
    MatrixMultiply,
    MatrixTranspose,
    /// A load or a store of a matrix.
    MatrixAccess,
    /// An operation under a mask and a length: see `Entry::plain`.
    Predicated,

    /// `[destination, source or byte, length, is volatile]`. An `inline` one calls no library.
    Transfer {
        kind: Transfer,
        inline: bool,
    },
    /// The same by atomic elements, whose size comes last.
    AtomicTransfer,
    /// `[destination, value, count, is volatile]`
    FillPattern,
    /// Its last argument is the object.
    LifetimeStart,
    LifetimeEnd,
    ObjectSize,
    PointerMask,
    ThreadLocalAddress,
    ThreadPointer,
    LoadRelative,
    Prefetch,
    ClearCache,
    InitTrampoline,
    /// It goes through its first argument, and must say as what type.
    TypedAccess,
    /// Likewise through its second.
    TypedStore,

    Expect,
    ExpectWithProbability,
    IsConstant,
    Assume,
    /// `experimental.noalias.scope.decl`
    DeclareScope,
    /// It gives its first argument, and hides or says something about it.
    PassOn,
    /// It tells a tool something, and has no code.
    Marker,
    /// Whether to run a sanitizer's check.
    AllowCheck,
    DoNothing,
    /// `None` for one that no debug record stands for.
    Debug(Option<DebugKind>),
    Trap,
    DebugTrap,
    CycleCounter,
    RelocationOnly,

    VaStart,
    VaEnd,
    VaCopy,
    StackSave,
    StackRestore,
    StackProtector,
    DynamicAreaOffset,
    ReturnAddress,
    FrameAddress,
    LocalEscape,
    LocalRecover,
    /// Any other that speaks of the frame of the function that it is in.
    Frame,
    PreallocatedSetup,
    PreallocatedArgument,
    PreallocatedTeardown,

    TypeSelector,
    /// What a `catchpad` has caught.
    CaughtException,
    SetJump,
    /// The start or end of a region of Windows' structured exception handling.
    HandlingScope,
    Throw,
    CallBranchPad,
    CoroutineId,
    /// Where a coroutine suspends or ends. It may have only one final suspension, and one ordinary end.
    CoroutinePoint,
    /// It runs another coroutine's code.
    CoroutineTransfer,
    ConvergenceEntry,
    ConvergenceAnchor,
    ConvergenceLoop,

    Guard,
    Deoptimize,
    PatchPoint,
    Statepoint,
    StatepointResult,
    Relocate,
    PointerBase,
    CollectorRoot,
    /// `gcread` or `gcwrite`
    CollectorBarrier,

    /// x86's `psll`, `psrl` or `psra`: every lane by one count.
    ShiftLanes(BinaryOp),
    /// x86's `pavg`
    Average,
    /// x86's `psign`
    TimesSign,

    /// One that only the table knows, or not even that.
    Other,
}

/// How an integer is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    /// Whether it is [`Self::Signed`].
    pub fn is_signed(self) -> bool {
        self == Self::Signed
    }
}

/// The lesser or the greater of two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extreme {
    Min(Order),
    Max(Order),
}

/// How an [`Extreme`] compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Integer(Sign),
    /// `minnum`: a quiet NaN loses. Versions disagree on a signalling one.
    QuietNanLoses,
    /// `minimumnum`
    NanLoses,
    /// `minimum`
    NanWins,
}

/// How `vector.reduce` combines lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// Of floats, it starts from the first argument and goes in order.
    Binary(BinaryOp),
    Extreme(Extreme),
}

spelled_enum! {
    /// An operation on a run of bytes, with its name in the C library.
    pub enum Transfer { Copy = "memcpy", Move = "memmove", Fill = "memset", }
}

spelled_enum! {
    /// A function that the C library has under the same name. As an intrinsic it never sets `errno`.
    #[non_exhaustive]
    pub enum Math {
        Floor = "floor", Ceil = "ceil", Trunc = "trunc", Round = "round", RoundEven = "roundeven", Rint = "rint",
        NearbyInt = "nearbyint", LRound = "lround", LLRound = "llround", LRint = "lrint", LLRint = "llrint",
        Sqrt = "sqrt", Fma = "fma", Ldexp = "ldexp", Frexp = "frexp", Modf = "modf", Pow = "pow",
        Exp = "exp", Exp2 = "exp2", Exp10 = "exp10", Log = "log", Log2 = "log2", Log10 = "log10",
        Sin = "sin", Cos = "cos", Tan = "tan", SinCos = "sincos", Asin = "asin", Acos = "acos", Atan = "atan",
        Atan2 = "atan2", Sinh = "sinh", Cosh = "cosh", Tanh = "tanh",
    }
}

/// The names of each, without `llvm.`, the current one first. [`Math`] spells its own.
#[rustfmt::skip]
const NAMES: &[(Intrinsic, &str)] = {
    use {self::Extreme::*, Intrinsic::*, Order::*, Sign::*};
    const fn transfer(kind: self::Transfer, inline: bool) -> Intrinsic { Transfer { kind, inline } }
    const fn fold(op: BinaryOp) -> Intrinsic { Reduce(Reduction::Binary(op)) }
    const fn pick(extreme: self::Extreme) -> Intrinsic { Reduce(Reduction::Extreme(extreme)) }
    &[
        (Abs, "abs"), (Compare(Signed), "scmp"), (Compare(Unsigned), "ucmp"),
        (Extreme(Min(Integer(Signed))), "smin"), (Extreme(Max(Integer(Signed))), "smax"),
        (Extreme(Min(Integer(Unsigned))), "umin"), (Extreme(Max(Integer(Unsigned))), "umax"),
        (Extreme(Min(QuietNanLoses)), "minnum"), (Extreme(Max(QuietNanLoses)), "maxnum"),
        (Extreme(Min(NanLoses)), "minimumnum"), (Extreme(Max(NanLoses)), "maximumnum"),
        (Extreme(Min(NanWins)), "minimum"), (Extreme(Max(NanWins)), "maximum"),
        (ByteSwap, "bswap"), (BitReverse, "bitreverse"), (CountOnes, "ctpop"),
        (LeadingZeros, "ctlz"), (TrailingZeros, "cttz"), (FunnelLeft, "fshl"), (FunnelRight, "fshr"),
        (WithOverflow(Signed, Add), "sadd.with.overflow"), (WithOverflow(Unsigned, Add), "uadd.with.overflow"),
        (WithOverflow(Signed, Sub), "ssub.with.overflow"), (WithOverflow(Unsigned, Sub), "usub.with.overflow"),
        (WithOverflow(Signed, Mul), "smul.with.overflow"), (WithOverflow(Unsigned, Mul), "umul.with.overflow"),
        (Saturating(Signed, Add), "sadd.sat"), (Saturating(Unsigned, Add), "uadd.sat"),
        (Saturating(Signed, Sub), "ssub.sat"), (Saturating(Unsigned, Sub), "usub.sat"),
        (Saturating(Signed, Shl), "sshl.sat"), (Saturating(Unsigned, Shl), "ushl.sat"),
        (FixedPoint(Signed), "smul.fix smul.fix.sat sdiv.fix sdiv.fix.sat"),
        (FixedPoint(Unsigned), "umul.fix umul.fix.sat udiv.fix udiv.fix.sat"),

        (ShiftLanes(Shl), "x86.sse2.psll.w x86.sse2.psll.d x86.sse2.psll.q x86.sse2.pslli.w x86.sse2.pslli.d"),
        (ShiftLanes(Shl), "x86.sse2.pslli.q x86.avx2.psll.w x86.avx2.psll.d x86.avx2.psll.q x86.avx2.pslli.w"),
        (ShiftLanes(Shl), "x86.avx2.pslli.d x86.avx2.pslli.q"),
        (ShiftLanes(LShr), "x86.sse2.psrl.w x86.sse2.psrl.d x86.sse2.psrl.q x86.sse2.psrli.w x86.sse2.psrli.d"),
        (ShiftLanes(LShr), "x86.sse2.psrli.q x86.avx2.psrl.w x86.avx2.psrl.d x86.avx2.psrl.q x86.avx2.psrli.w"),
        (ShiftLanes(LShr), "x86.avx2.psrli.d x86.avx2.psrli.q"),
        (ShiftLanes(AShr), "x86.sse2.psra.w x86.sse2.psra.d x86.sse2.psrai.w x86.sse2.psrai.d x86.avx2.psra.w"),
        (ShiftLanes(AShr), "x86.avx2.psra.d x86.avx2.psrai.w x86.avx2.psrai.d"),
        (Average, "x86.sse2.pavg.b x86.sse2.pavg.w x86.avx2.pavg.b x86.avx2.pavg.w"),
        (TimesSign, "x86.ssse3.psign.b.128 x86.ssse3.psign.w.128 x86.ssse3.psign.d.128 x86.avx2.psign.b"),
        (TimesSign, "x86.avx2.psign.w x86.avx2.psign.d"),

        (FloatAbs, "fabs"), (CopySign, "copysign"), (Canonicalize, "canonicalize"), (MultiplyAdd, "fmuladd"),
        (IntegerPower, "powi"), (IsInClass, "is.fpclass"), (TruncateRounding, "fptrunc.round"),
        (SaturatingToInt(Signed), "fptosi.sat"), (SaturatingToInt(Unsigned), "fptoui.sat"),
        (GetRounding, "get.rounding flt.rounds"),

        (fold(Add), "vector.reduce.add"), (fold(Mul), "vector.reduce.mul"), (fold(And), "vector.reduce.and"),
        (fold(Or), "vector.reduce.or"), (fold(Xor), "vector.reduce.xor"),
        (fold(FAdd), "vector.reduce.fadd"), (fold(FMul), "vector.reduce.fmul"),
        (pick(Min(Integer(Signed))), "vector.reduce.smin"), (pick(Max(Integer(Signed))), "vector.reduce.smax"),
        (pick(Min(Integer(Unsigned))), "vector.reduce.umin"), (pick(Max(Integer(Unsigned))), "vector.reduce.umax"),
        (pick(Min(QuietNanLoses)), "vector.reduce.fmin"), (pick(Max(QuietNanLoses)), "vector.reduce.fmax"),
        (pick(Min(NanWins)), "vector.reduce.fminimum"), (pick(Max(NanWins)), "vector.reduce.fmaximum"),
        (Reverse, "vector.reverse experimental.vector.reverse"),
        (Extract, "vector.extract experimental.vector.extract"),
        (Insert, "vector.insert experimental.vector.insert"),
        (Splice, "vector.splice experimental.vector.splice"),
        (SpliceLeft, "vector.splice.left"), (SpliceRight, "vector.splice.right"),
        (Interleave, "vector.interleave2 vector.interleave3 vector.interleave4 vector.interleave5 vector.interleave6"),
        (Interleave, "vector.interleave7 vector.interleave8 experimental.vector.interleave2"),
        (Deinterleave, "vector.deinterleave2 vector.deinterleave3 vector.deinterleave4 vector.deinterleave5"),
        (Deinterleave, "vector.deinterleave6 vector.deinterleave7 vector.deinterleave8"),
        (Deinterleave, "experimental.vector.deinterleave2"),
        (PartialReduce, "vector.partial.reduce.add vector.partial.reduce.fadd experimental.vector.partial.reduce.add"),
        (StepVector, "stepvector experimental.stepvector"), (ActiveLaneMask, "get.active.lane.mask"),
        (VectorLength, "experimental.get.vector.length"), (TrailingZeroLanes, "experimental.cttz.elts"),
        (LastActive, "experimental.vector.extract.last.active"), (Match, "experimental.vector.match"),
        (MaskedLoad, "masked.load"), (MaskedStore, "masked.store"),
        (Gather, "masked.gather"), (Scatter, "masked.scatter"),
        (ExpandLoad, "masked.expandload"), (CompressStore, "masked.compressstore"),
        (MatrixMultiply, "matrix.multiply"), (MatrixTranspose, "matrix.transpose"),
        (MatrixAccess, "matrix.column.major.load matrix.column.major.store"),

        (transfer(self::Transfer::Copy, false), "memcpy"), (transfer(self::Transfer::Copy, true), "memcpy.inline"),
        (transfer(self::Transfer::Fill, false), "memset"), (transfer(self::Transfer::Fill, true), "memset.inline"),
        (transfer(self::Transfer::Move, false), "memmove"),
        (AtomicTransfer, "memcpy.element.unordered.atomic memmove.element.unordered.atomic"),
        (AtomicTransfer, "memset.element.unordered.atomic"), (FillPattern, "experimental.memset.pattern"),
        (LifetimeStart, "lifetime.start"), (LifetimeEnd, "lifetime.end"), (ObjectSize, "objectsize"),
        (PointerMask, "ptrmask"), (ThreadLocalAddress, "threadlocal.address"), (ThreadPointer, "thread.pointer"),
        (LoadRelative, "load.relative"), (Prefetch, "prefetch"), (ClearCache, "clear_cache"),
        (InitTrampoline, "init.trampoline"),
        (TypedAccess, "preserve.array.access.index preserve.struct.access.index"),
        (TypedAccess, "aarch64.ldxr aarch64.ldaxr arm.ldrex arm.ldaex"),
        (TypedStore, "aarch64.stxr aarch64.stlxr arm.strex arm.stlex"),

        (Expect, "expect"), (ExpectWithProbability, "expect.with.probability"), (IsConstant, "is.constant"),
        (Assume, "assume"), (DeclareScope, "experimental.noalias.scope.decl"), (DoNothing, "donothing"),
        (PassOn, "ssa.copy arithmetic.fence annotation ptr.annotation launder.invariant.group strip.invariant.group"),
        (Marker, "sideeffect invariant.start invariant.end fake.use var.annotation pseudoprobe"),
        (AllowCheck, "allow.ubsan.check allow.runtime.check"),
        (Debug(Some(DebugKind::Value)), "dbg.value"), (Debug(Some(DebugKind::Declare)), "dbg.declare"),
        (Debug(Some(DebugKind::Assign)), "dbg.assign"), (Debug(Some(DebugKind::Label)), "dbg.label"),
        (Debug(None), "dbg.addr"), (Trap, "trap ubsantrap"), (DebugTrap, "debugtrap"),
        (CycleCounter, "readcyclecounter x86.rdtsc"), (RelocationOnly, "reloc.none"),

        (VaStart, "va_start"), (VaEnd, "va_end"), (VaCopy, "va_copy"),
        (StackSave, "stacksave"), (StackRestore, "stackrestore"), (StackProtector, "stackprotector"),
        (DynamicAreaOffset, "get.dynamic.area.offset"), (ReturnAddress, "returnaddress"),
        (FrameAddress, "frameaddress"), (LocalEscape, "localescape"), (LocalRecover, "localrecover"),
        (Frame, "addressofreturnaddress sponentry stackaddress localaddress swift.async.context.addr"),
        (Frame, "icall.branch.funnel eh.dwarf.cfa eh.return.i32 eh.return.i64 eh.unwind.init"),
        (Frame, "eh.sjlj.lsda eh.sjlj.callsite eh.sjlj.functioncontext eh.sjlj.setup.dispatch"),
        (Frame, "x86.seh.ehregnode x86.seh.ehguard wasm.lsda amdgcn.cs.chain amdgcn.init.whole.wave"),
        (PreallocatedSetup, "call.preallocated.setup"), (PreallocatedArgument, "call.preallocated.arg"),
        (PreallocatedTeardown, "call.preallocated.teardown"),

        (TypeSelector, "eh.typeid.for"), (CaughtException, "eh.exceptionpointer eh.exceptioncode"),
        (SetJump, "eh.sjlj.setjmp"), (Throw, "wasm.throw wasm.rethrow"), (CallBranchPad, "callbr.landingpad"),
        (HandlingScope, "seh.try.begin seh.try.end seh.scope.begin seh.scope.end"), (CoroutineId, "coro.id"),
        (CoroutinePoint, "coro.suspend coro.end coro.end.async"), (CoroutineTransfer, "coro.resume coro.destroy"),
        (CoroutineTransfer, "coro.await.suspend.void coro.await.suspend.bool coro.await.suspend.handle"),
        (ConvergenceEntry, "experimental.convergence.entry"), (ConvergenceLoop, "experimental.convergence.loop"),
        (ConvergenceAnchor, "experimental.convergence.anchor"),

        (Guard, "experimental.guard"), (Deoptimize, "experimental.deoptimize"),
        (PatchPoint, "experimental.patchpoint experimental.patchpoint.void experimental.patchpoint.i64"),
        (Statepoint, "experimental.gc.statepoint"), (StatepointResult, "experimental.gc.result"),
        (Relocate, "experimental.gc.relocate"), (PointerBase, "experimental.gc.get.pointer.base"),
        (CollectorRoot, "gcroot"), (CollectorBarrier, "gcread gcwrite"),
    ]
};

impl Intrinsic {
    /// Whether it may be a target's own: one that only the table knows, or one of x86's.
    pub fn may_be_for_target(self) -> bool {
        matches!(self, Self::Other | Self::ShiftLanes(_) | Self::Average | Self::TimesSign)
    }

    /// Each name that has a kind of its own.
    pub(super) fn named() -> impl Iterator<Item = (&'static str, Self)> {
        let listed = NAMES.iter().flat_map(|&(kind, names)| names.split(' ').map(move |name| (name, kind)));
        listed.chain(Math::ALL.iter().map(|&function| (function.as_str(), Self::Math(function))))
    }

    /// Whether it means something else once its function's body has another frame: inlined, looped or wrapped.
    pub fn is_bound_to_frame(self) -> bool {
        use Intrinsic::*;
        matches!(self, Frame | ReturnAddress | FrameAddress | VaStart | LocalEscape | StackProtector | SetJump)
            || matches!(self, Deoptimize | CollectorRoot | ConvergenceEntry | HandlingScope)
    }

    /// Whether an `invoke` may name it. Some others unwind too, but only out of their function.
    pub fn may_be_invoked(self) -> bool {
        use Intrinsic::*;
        matches!(self, DoNothing | HandlingScope | CoroutineTransfer | PatchPoint | Statepoint | Throw)
    }

    /// `lifetime.start` or `lifetime.end`
    pub fn is_lifetime_marker(self) -> bool {
        matches!(self, Self::LifetimeStart | Self::LifetimeEnd)
    }
}
