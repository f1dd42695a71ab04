//! What an instruction does, apart from its operands.

use super::handle::handle;
use super::{Align, Attributes, Flags, Indices, Symbol, Type};
use crate::spelled::spelled_enum;

/// An operation. Each variant's comment lists its operands, in order. Blocks are operands like any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[target]` or `[condition, if_true, if_false]`
    Br,
    /// `[value, default, case, target, case, target, …]`
    Switch,
    /// `[address, target, …]`
    IndirectBr,
    /// `[callee, argument, …, bundle operand, …, normal, unwind]`
    Invoke(Call),
    /// `[callee, argument, …, bundle operand, …, fallthrough, target, …]`
    CallBr(Call),
    /// `[exception]`
    Resume,
    /// `[parent, handler, …]`, then the unwind target unless it is the caller
    CatchSwitch {
        unwinds_to_caller: bool,
    },
    /// `[pad, target]`
    CatchRet,
    /// `[pad]` or `[pad, unwind]`
    CleanupRet,
    Unreachable,

    /// `[value]`
    FNeg,
    /// `[left, right]`
    Binary(BinaryOp),
    /// `[value]`; the instruction's type is the target
    Cast(CastOp),
    /// `[left, right]`
    ICmp(IntPredicate),
    /// `[left, right]`
    FCmp(FloatPredicate),
    /// `[value, block, value, block, …]`, one pair for each incoming edge
    Phi,
    /// `[condition, if_true, if_false]`
    Select,
    /// `[value]`
    Freeze,
    /// `[callee, argument, …, bundle operand, …]`
    Call(Call),
    /// `[list]`
    VaArg,

    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right, mask]`
    ShuffleVector,
    /// `[aggregate]`
    ExtractValue(Indices),
    /// `[aggregate, element]`
    InsertValue(Indices),

    /// `[]` or `[count]`
    Alloca {
        ty: Type,
        align: Option<Align>,
    },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    Fence(Access),
    /// `[pointer, expected, new]`
    CmpXchg {
        access: Access,
        failure: Ordering,
    },
    /// `[pointer, value]`
    AtomicRmw(AtomicOp, Access),
    /// `[base, index, …]`, stepping through the given type
    GetElementPtr(Type),

    /// `[clause, …]`: a clause of array type is a `filter`, any other a `catch`
    LandingPad,
    /// `[catchswitch, argument, …]`
    CatchPad,
    /// `[parent, argument, …]`
    CleanupPad,

    /// A debug record, or a call of the intrinsic that stands for one. Its operands are not real uses.
    ///
    /// `[location, …, variable, expression, DILocation]`, with `[id, address, expression]` before the last for an
    /// assignment, and `[label, DILocation]` for a label. A location is a value, or `!{}` when there is none.
    Debug(DebugRecord),
    /// A statement that did not parse. It has no operands, and a checked function has none of it.
    Invalid {
        terminator: bool,
    },
}

impl Op {
    /// Whether it ends a block.
    pub fn is_terminator(self) -> bool {
        use Op::*;
        match self {
            Ret | Br | Switch | IndirectBr | Invoke(_) | CallBr(_) | Resume | CatchRet | CleanupRet | Unreachable => {
                true
            }
            CatchSwitch { .. } => true,
            Invalid { terminator } => terminator,
            _ => false,
        }
    }

    /// Whether it must be the first instruction, after the phis, of a block that unwinding enters.
    pub fn is_pad(self) -> bool {
        matches!(self, Self::LandingPad | Self::CatchSwitch { .. } | Self::CatchPad | Self::CleanupPad)
    }

    /// Whether it is a debug record, in either form.
    pub fn is_debug(self) -> bool {
        matches!(self, Self::Debug(_))
    }

    /// The call data of a `call`, an `invoke` or a `callbr`.
    pub fn call(self) -> Option<Call> {
        match self {
            Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) => Some(call),
            _ => None,
        }
    }

    /// The same kind of call with other data. Any other operation stays as it is.
    pub fn with_call(self, call: Call) -> Self {
        match self {
            Self::Call(_) => Self::Call(call),
            Self::Invoke(_) => Self::Invoke(call),
            Self::CallBr(_) => Self::CallBr(call),
            _ => self,
        }
    }

    /// For an operation on memory, its alignment and atomicity.
    pub fn access(self) -> Option<Access> {
        use Op::{AtomicRmw, CmpXchg, Fence, Load, Store};
        match self {
            Load(access) | Store(access) | Fence(access) | CmpXchg { access, .. } | AtomicRmw(_, access) => {
                Some(access)
            }
            _ => None,
        }
    }

    /// The flags that it may have.
    pub fn allowed_flags(self) -> Flags {
        use BinaryOp::*;
        match self {
            Self::Binary(Add | Sub | Mul | Shl) | Self::Cast(CastOp::Trunc) => Flags::NO_WRAP,
            Self::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Self::Binary(Or) => Flags::DISJOINT,
            Self::Binary(op) if op.is_float() => Flags::FAST,
            Self::FNeg | Self::FCmp(_) | Self::Phi | Self::Select | Self::Call(_) => Flags::FAST,
            Self::Cast(CastOp::FpTrunc | CastOp::FpExt | CastOp::SiToFp) => Flags::FAST,
            Self::Cast(CastOp::UiToFp) => Flags::FAST | Flags::NNEG,
            Self::Cast(CastOp::ZExt) => Flags::NNEG,
            Self::ICmp(_) => Flags::SAMESIGN,
            Self::GetElementPtr(_) => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Self::Alloca { .. } => Flags::INALLOCA | Flags::SWIFTERROR,
            Self::Load(_) | Self::Store(_) => Flags::VOLATILE,
            Self::CmpXchg { .. } => Flags::WEAK | Flags::VOLATILE,
            Self::AtomicRmw(..) => Flags::VOLATILE | Flags::ELEMENTWISE,
            Self::LandingPad => Flags::CLEANUP,
            _ => Flags::empty(),
        }
    }

    /// The opcode as it is written.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ret => "ret",
            Self::Br => "br",
            Self::Switch => "switch",
            Self::IndirectBr => "indirectbr",
            Self::Invoke(_) => "invoke",
            Self::CallBr(_) => "callbr",
            Self::Resume => "resume",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchRet => "catchret",
            Self::CleanupRet => "cleanupret",
            Self::Unreachable => "unreachable",
            Self::FNeg => "fneg",
            Self::Binary(op) => op.as_str(),
            Self::Cast(op) => op.as_str(),
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Phi => "phi",
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::Call(_) => "call",
            Self::VaArg => "va_arg",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue(_) => "extractvalue",
            Self::InsertValue(_) => "insertvalue",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Fence(_) => "fence",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::GetElementPtr(_) => "getelementptr",
            Self::LandingPad => "landingpad",
            Self::CatchPad => "catchpad",
            Self::CleanupPad => "cleanuppad",
            Self::Debug(record) => record.kind.as_str(),
            Self::Invalid { .. } => "instruction",
        }
    }
}

spelled_enum! {
    /// An operation on two values of one type.
    pub enum BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    /// Whether it works on floating-point values.
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }

    /// Whether the operands may be swapped.
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
    }
}

spelled_enum! {
    /// A conversion.
    #[non_exhaustive]
    pub enum CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
        FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
        PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr", IntToPtr = "inttoptr",
        Bitcast = "bitcast", AddrSpaceCast = "addrspacecast",
    }
}

spelled_enum! {
    /// What an `icmp` tests.
    pub enum IntPredicate {
        Eq = "eq", Ne = "ne",
        Ult = "ult", Uge = "uge", Ugt = "ugt", Ule = "ule",
        Slt = "slt", Sge = "sge", Sgt = "sgt", Sle = "sle",
    }
}

impl IntPredicate {
    /// True exactly when this one is false.
    pub fn negated(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Ule, Ult, Uge, Sgt, Sle, Slt, Sge][self as usize]
    }

    /// Whether it reads its operands as signed.
    pub fn is_signed(self) -> bool {
        self >= Self::Slt
    }

    /// Whether it is `eq` or `ne`.
    pub fn is_equality(self) -> bool {
        self <= Self::Ne
    }
}

spelled_enum! {
    /// As a number, a predicate is the set of outcomes that make it true: 1 equal, 2 greater, 4 less, 8 unordered.
    pub enum FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatPredicate {
    /// True exactly when this one is false, NaN included: `olt` gives `uge`.
    pub fn negated(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        let outcomes = self as usize;
        Self::ALL[outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1]
    }
}

spelled_enum! {
    /// What an atomic access promises about other memory.
    pub enum Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

spelled_enum! {
    /// What an `atomicrmw` does.
    #[non_exhaustive]
    pub enum AtomicOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin",
        UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat",
        FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
        FMaximumNum = "fmaximumnum", FMinimumNum = "fminimumnum",
    }
}

impl AtomicOp {
    /// Whether it works on floating-point values.
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }
}

/// How memory is accessed. Whether it is `volatile` is among the instruction's flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Access {
    /// `None` means the type's own alignment.
    pub align: Option<Align>,
    /// `None` means not atomic.
    pub ordering: Option<Ordering>,
    /// [`Symbol::EMPTY`] means the whole system.
    pub sync_scope: Symbol,
}

impl Access {
    /// Not atomic.
    pub const fn plain(align: Option<Align>) -> Self {
        Self { align, ordering: None, sync_scope: Symbol::EMPTY }
    }
}

spelled_enum! {
    /// What a debug record says.
    #[non_exhaustive]
    pub enum DebugKind {
        Value = "#dbg_value", Declare = "#dbg_declare", DeclareValue = "#dbg_declare_value",
        Assign = "#dbg_assign", Label = "#dbg_label",
    }
}

/// The form of a debug record. Its operands are its locations, and then its metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DebugRecord {
    pub kind: DebugKind,
    /// Written as a call of `llvm.dbg.*`. A module uses one form or the other, never both.
    pub intrinsic: bool,
    /// The locations stand in a `!DIArgList`.
    pub arg_list: bool,
}

impl DebugRecord {
    /// How many operands follow the locations.
    pub(crate) fn fixed_operands(self) -> usize {
        match self.kind {
            DebugKind::Label => 2,
            DebugKind::Assign => 6,
            _ => 3,
        }
    }
}

spelled_enum! {
    /// The word before `call`.
    pub enum TailKind { Tail = "tail", MustTail = "musttail", NoTail = "notail", }
}

/// A calling convention, by its number in LLVM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConvention(pub u32);

impl CallingConvention {
    /// `ccc`, the default.
    pub const C: Self = Self(0);
    /// `fastcc`
    pub const FAST: Self = Self(8);
    /// `coldcc`
    pub const COLD: Self = Self(9);

    /// Each convention that has a keyword, with its number.
    #[rustfmt::skip]
    pub const NAMES: &[(&str, u32)] = &[
        ("ccc", 0), ("fastcc", 8), ("coldcc", 9), ("ghccc", 10), ("webkit_jscc", 12), ("anyregcc", 13),
        ("preserve_mostcc", 14), ("preserve_allcc", 15), ("swiftcc", 16), ("cxx_fast_tlscc", 17), ("tailcc", 18),
        ("cfguard_checkcc", 19), ("swifttailcc", 20), ("preserve_nonecc", 21), ("x86_stdcallcc", 64),
        ("x86_fastcallcc", 65), ("arm_apcscc", 66), ("arm_aapcscc", 67), ("arm_aapcs_vfpcc", 68),
        ("msp430_intrcc", 69), ("x86_thiscallcc", 70), ("ptx_kernel", 71), ("ptx_device", 72), ("spir_func", 75),
        ("spir_kernel", 76), ("intel_ocl_bicc", 77), ("x86_64_sysvcc", 78), ("win64cc", 79),
        ("x86_vectorcallcc", 80), ("hhvmcc", 81), ("hhvm_ccc", 82), ("x86_intrcc", 83), ("avr_intrcc", 84),
        ("avr_signalcc", 85), ("amdgpu_vs", 87), ("amdgpu_gs", 88), ("amdgpu_ps", 89), ("amdgpu_cs", 90),
        ("amdgpu_kernel", 91), ("x86_regcallcc", 92), ("amdgpu_hs", 93), ("amdgpu_ls", 95), ("amdgpu_es", 96),
        ("aarch64_vector_pcs", 97), ("aarch64_sve_vector_pcs", 98), ("amdgpu_gfx", 100),
        ("aarch64_sme_preservemost_from_x0", 102), ("aarch64_sme_preservemost_from_x2", 103),
        ("amdgpu_cs_chain", 104), ("amdgpu_cs_chain_preserve", 105), ("m68k_rtdcc", 106), ("graalcc", 107),
        ("riscv_vector_cc", 110), ("aarch64_sme_preservemost_from_x1", 111), ("riscv_vls_cc", 114),
        ("amdgpu_gfx_whole_wave", 124), ("cheriot_compartmentcallcc", 125), ("cheriot_compartmentcalleecc", 126),
        ("cheriot_librarycallcc", 127),
    ];

    /// The convention that a keyword names.
    pub fn from_text(text: &[u8]) -> Option<Self> {
        Self::NAMES.iter().find(|(name, _)| name.as_bytes() == text).map(|&(_, number)| Self(number))
    }
}

impl std::fmt::Display for CallingConvention {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match Self::NAMES.iter().find(|&&(_, number)| number == self.0) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "cc {}", self.0),
        }
    }
}

handle! {
    /// An interned [`CallInfo`].
    Call
}

/// Everything about a call but its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CallInfo {
    pub function_type: Type,
    pub convention: CallingConvention,
    pub tail: Option<TailKind>,
    pub attributes: Attributes,
    pub result_attributes: Attributes,
    /// One list for each argument.
    pub arg_attributes: Box<[Attributes]>,
    pub bundles: Box<[Bundle]>,
}

/// An operand bundle: `"tag"(…)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Bundle {
    pub tag: Symbol,
    /// How many of the call's bundle operands are this bundle's.
    pub len: u32,
}

impl CallInfo {
    /// The same call with no `tail`, `musttail` or `notail`.
    pub fn without_tail(&self) -> Self {
        Self { tail: None, ..self.clone() }
    }

    /// A C call with no attributes.
    pub fn plain(function_type: Type, arguments: usize) -> Self {
        Self {
            function_type,
            convention: CallingConvention::C,
            tail: None,
            attributes: Attributes::NONE,
            result_attributes: Attributes::NONE,
            arg_attributes: vec![Attributes::NONE; arguments].into(),
            bundles: Box::default(),
        }
    }
}
