//! Calls of intrinsics. A target's own are taken as they are declared.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Checker;
use crate::ir::{AttributeKind, CallInfo, ConstantKind, Function, Inst, Op, Payload, Type};

/// Names, and their signature: the result, then the parameters.
///
/// A capital is any type of a class, and the same type wherever it stands: `I` `J` integers, `F` `G` floats (each
/// perhaps a vector), `P` `Q` pointers, `V` `W` vectors, `A` a vector of integers, `B` one of floats, `R` a pointer or a
/// vector of them, `T` anything. `e` is the element of the first such type, `b` an `i1` of its shape, and `o` the pair
/// of it and `b`. After a parameter, `!` asks for a constant. A last `~` means that LLVM upgrades older forms, with
/// other numbers of parameters.
const SIGNATURES: &[(&str, &str)] = &[
    ("smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat expect", "I I I"),
    ("bswap bitreverse ctpop", "I I"),
    ("abs", "I I i1!"),
    ("ctlz cttz", "I I i1! ~"),
    ("fshl fshr", "I I I I"),
    ("scmp ucmp", "I J J"),
    ("smul.fix umul.fix smul.fix.sat umul.fix.sat sdiv.fix udiv.fix sdiv.fix.sat udiv.fix.sat", "I I I i32!"),
    (
        "sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow",
        "o I I",
    ),
    ("expect.with.probability", "I I I double!"),
    ("sqrt fabs floor ceil trunc rint nearbyint round roundeven canonicalize arithmetic.fence", "F F"),
    ("sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10", "F F"),
    ("pow atan2 copysign minnum maxnum minimum maximum minimumnum maximumnum", "F F F"),
    ("fma fmuladd", "F F F F"),
    ("powi ldexp", "F F I"),
    ("lround llround lrint llrint fptosi.sat fptoui.sat", "I F"),
    ("is.fpclass", "b F i32!"),
    ("vp.is.fpclass", "b B i32! b i32"),
    ("memcpy memmove memcpy.inline", "void P Q I i1! ~"),
    ("memset memset.inline", "void P i8 I i1! ~"),
    ("lifetime.start lifetime.end", "void P ~"),
    ("invariant.start", "ptr i64! P"),
    ("invariant.end", "void ptr i64! P"),
    ("launder.invariant.group strip.invariant.group threadlocal.address", "P P"),
    ("objectsize", "I P i1! i1! i1! ~"),
    ("is.constant", "i1 T"),
    ("ptrmask", "R R I"),
    ("prefetch", "void P i32! i32! i32! ~"),
    ("va_start va_end stackrestore", "void P"),
    ("va_copy", "void P P"),
    ("stacksave thread.pointer addressofreturnaddress", "P"),
    ("frameaddress returnaddress", "P i32!"),
    ("assume", "void i1"),
    ("trap debugtrap donothing sideeffect", "void"),
    ("ubsantrap", "void i8!"),
    ("readcyclecounter readsteadycounter", "i64"),
    ("vscale get.dynamic.area.offset", "I"),
    ("eh.typeid.for", "i32 P"),
    ("gcroot", "void ptr ptr"),
    ("gcread", "ptr ptr ptr"),
    ("gcwrite", "void ptr ptr ptr"),
    ("experimental.noalias.scope.decl", "void metadata"),
    ("vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor", "e A"),
    ("vector.reduce.smax vector.reduce.smin vector.reduce.umax vector.reduce.umin", "e A"),
    ("vector.reduce.fmax vector.reduce.fmin vector.reduce.fmaximum vector.reduce.fminimum", "e B"),
    ("vector.reduce.fadd vector.reduce.fmul", "e e B"),
    ("vector.reverse", "V V"),
    ("vector.extract", "V W i64!"),
    ("vector.insert", "V V W i64!"),
    ("stepvector experimental.stepvector", "A"),
    ("get.active.lane.mask", "A I I"),
    ("experimental.get.vector.length", "i32 I i32! i1!"),
    ("masked.load", "V P b V ~"),
    ("masked.store", "void V P b ~"),
    ("masked.gather", "V R b V ~"),
    ("masked.scatter", "void V R b ~"),
    ("masked.expandload", "V P b V"),
    ("masked.compressstore", "void V P b"),
];

static BY_NAME: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    SIGNATURES.iter().flat_map(|&(names, signature)| names.split(' ').map(move |name| (name, signature))).collect()
});

/// The table's name and signature for what follows `llvm.`, which may end in mangled types.
fn look_up(name: &str) -> Option<(&'static str, &'static str)> {
    let shorter = std::iter::successors(Some(name), |name| name.rsplit_once('.').map(|(rest, _)| rest));
    let (&base, &signature) = shorter.filter_map(|base| BY_NAME.get_key_value(base)).next()?;
    let is_overloaded = signature.contains(|letter: char| letter.is_ascii_uppercase());
    (base == name || is_overloaded && crate::ir::is_type_suffix(&name[base.len() + 1..])).then_some((base, signature))
}

const TARGETS: &[&str] = &[
    "aarch64",
    "amdgcn",
    "arm",
    "bpf",
    "dx",
    "hexagon",
    "loongarch",
    "mips",
    "nvvm",
    "ppc",
    "r600",
    "riscv",
    "s390",
    "spv",
    "ve",
    "wasm",
    "x86",
    "xcore",
];

/// LLVM makes these an `atomicrmw` before it checks their arguments.
const NOW_INSTRUCTIONS: &[&str] =
    &["amdgcn.ds.fadd", "amdgcn.ds.fmin", "amdgcn.ds.fmax", "amdgcn.atomic.inc", "amdgcn.atomic.dec"];

fn belongs_to_target(name: &str) -> bool {
    name.split_once('.').is_some_and(|(family, _)| TARGETS.contains(&family))
}

/// LLVM replaces the attributes of an intrinsic that it knows.
pub(super) fn has_fixed_attributes(full_name: &[u8]) -> bool {
    let name = full_name.strip_prefix(b"llvm.").and_then(|name| str::from_utf8(name).ok());
    let is_family =
        |family| ["coro", "dbg", "eh", "experimental", "instrprof", "matrix", "objc", "vp"].contains(&family);
    name.is_some_and(|name| {
        look_up(name).is_some() || belongs_to_target(name) || name.split('.').take(1).all(is_family)
    })
}

/// Target-independent intrinsics that are one letter from one in the table, or whose family is.
const OTHERS: &[&str] = &[
    "ldexp", "frexp", "sincos", "modf", "set", "reset", "get", "ssa", "loop", "test", "type", "load", "read", "write",
    "clear", "call", "bpf", "dbg", "arm", "ppc", "spv", "gc", "vp", "eh", "dx", "ve", "xray", "coro", "seh", "var",
    "ptr", "mips", "r600", "x86", "wasm", "asan", "fake", "sub", "add", "clmul", "cond", "sinpi", "cospi", "tanpi",
    "asinh", "acosh", "atanh", "ctselect", "ct", "sdiv", "udiv", "smul", "umul", "fabsf", "pext", "pdep",
];

/// What a name that follows `llvm.` was probably meant to be.
pub(crate) fn misspelt_intrinsic(name: &str) -> Option<String> {
    let words: Vec<&str> = name.split('.').collect();
    let typed = (1..words.len()).find(|&index| crate::ir::is_type_suffix(words[index])).unwrap_or(words.len());
    let (base, suffix) = name.split_at(words[..typed].join(".").len());
    if look_up(name).is_some() || OTHERS.contains(&words[0]) {
        return None;
    }
    let mut known = SIGNATURES.iter().flat_map(|(names, _)| names.split(' '));
    known.find(|known| strsim::osa_distance(base, known) == 1).map(|near| format!("{near}{suffix}"))
}

impl Checker<'_> {
    pub(super) fn intrinsic_call(
        &mut self,
        function: &Function,
        inst: Inst,
        info: &CallInfo,
        name: &str,
    ) -> Result<(), String> {
        let declaration =
            function.callee(inst).and_then(|callee| self.module.global(callee)).map(|global| global.value);
        let (result, params, variadic) = self.context.function_parts(info.function_type);
        if result == Type::UNKNOWN
            || params.contains(&Type::UNKNOWN)
            || NOW_INSTRUCTIONS.iter().any(|old| name.starts_with(old))
        {
            return Ok(());
        }
        if let Some(declared) =
            declaration.map(|global| global.value_type).filter(|&ty| ty != info.function_type && ty != Type::UNKNOWN)
        // LLVM rewrites many of these calls before it looks at them.
        && !belongs_to_target(name) && look_up(name).is_none_or(|(_, signature)| !signature.ends_with('~') || self.context.function_parts(declared).1.len() == params.len())
        {
            return Err(format!(
                "an intrinsic must be called with the type that it is declared with, `{}`",
                self.context.show_type(declared)
            ));
        }
        if let Some(rule) = self.misuse_of_intrinsic(function, inst, info, name) {
            return Err(format!("`llvm.{name}` {rule}"));
        }
        let known = look_up(name).map(|(base, signature)| (base, signature.split(' ').collect::<Vec<_>>()));
        let mut constants: Vec<bool> = Vec::new();
        if let Some((base, mut words)) = known.clone() {
            let is_upgraded = words.pop_if(|last| *last == "~").is_some() && words.len() != params.len() + 1;
            let types: Vec<Type> = [result].into_iter().chain(params.iter().copied()).collect();
            if !is_upgraded && (variadic || words.len() != types.len() || !self.fits(&words, &types)) {
                return Err(format!(
                    "`llvm.{base}` cannot have the type `{}`",
                    self.context.show_type(info.function_type)
                ));
            }
            constants.extend(words[1..].iter().map(|word| !is_upgraded && word.ends_with('!')));
            self.intrinsic_rules(function, inst, base)?;
        }
        let lists =
            declaration.and_then(|global| global.signature()).map_or(&[][..], |signature| &signature.param_attributes);
        for (index, &argument) in function.call_args(inst).iter().enumerate() {
            let declared = |kind| lists.get(index).and_then(|&list| self.context.find_attribute(list, kind));
            if constants.get(index) != Some(&true) && (known.is_some() || declared(AttributeKind::ImmArg).is_none()) {
                continue;
            }
            if !matches!(
                function.constant(argument).map(|constant| &constant.kind),
                Some(ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_) | ConstantKind::Expr(_))
            ) {
                return Err(format!("argument {} of this intrinsic must be a literal number", index + 1));
            }
            if let (Some(Payload::Range(lower, upper)), Some(value)) =
                (declared(AttributeKind::Range), function.signed_constant(argument))
                && let (Some(lower), Some(upper)) = (self.context[lower].as_signed(), self.context[upper].as_signed())
                && lower < upper
                && !(lower..upper).contains(&value)
            {
                return Err(format!("argument {} of this intrinsic must be from {lower} to {}", index + 1, upper - 1));
            }
        }
        Ok(())
    }

    fn fits(&self, words: &[&str], types: &[Type]) -> bool {
        let context = self.context;
        let pairs = || words.iter().map(|word| word.trim_end_matches('!')).zip(types.iter().copied());
        let first = pairs()
            .find(|(word, _)| word.starts_with(|letter: char| letter.is_ascii_uppercase()))
            .map_or(Type::UNKNOWN, |(_, ty)| ty);
        pairs().all(|(word, ty)| {
            let (scalar, is_vector) = (context.scalar_type(ty), context.vector_shape(ty).is_some());
            let in_class = match word {
                "I" | "J" => scalar.is_int(),
                "F" | "G" => scalar.is_float(),
                "P" | "Q" | "ptr" => ty.is_ptr(),
                "V" | "W" => is_vector,
                "A" => is_vector && scalar.is_int(),
                "B" => is_vector && scalar.is_float(),
                "R" => scalar.is_ptr(),
                "T" => true,
                "e" => ty == context.scalar_type(first),
                "b" => ty == context.with_scalar(first, Type::I1),
                "o" => self.module.types().fields(ty) == Some(&[first, context.with_scalar(first, Type::I1)]),
                exact => context.show_type(ty) == exact,
            };
            in_class && (word == "ptr" || pairs().all(|(other, same)| other != word || same == ty))
        })
    }

    /// What a signature cannot say. The call's types fit it, unless it is of an older form.
    fn intrinsic_rules(&self, function: &Function, inst: Inst, base: &str) -> Result<(), String> {
        let (context, arguments, result) = (self.context, function.call_args(inst), function.ty(inst));
        let number = |index: usize| arguments.get(index).and_then(|&argument| function.signed_constant(argument));
        let unsigned = |index: usize| function.constant(*arguments.get(index)?)?.as_unsigned().map(u128::cast_signed);
        let is_alignment = |index| unsigned(index).is_none_or(|bytes| bytes.count_ones() == 1);
        let lanes = |ty| context.vector_shape(ty).map_or(1, |(len, _)| i128::from(len));
        let (holds, rule) = match (base, arguments) {
            _ if matches!(function.op(inst), Op::Invoke(_)) => (base == "donothing", "cannot be invoked"),
            ("va_start", _) if self.has_recent_rules() => {
                (context.function_parts(function.header().value_type).2, "can be called only in a variadic function")
            }
            ("gcroot" | "gcread" | "gcwrite", _) => {
                (function.signature().gc.is_some(), "can be called only in a function that has `gc`")
            }
            ("bswap", _) => (
                context.scalar_type(result).int_bits().is_some_and(|bits| bits % 16 == 0),
                "needs an even number of bytes",
            ),
            ("scmp" | "ucmp", &[left, _]) => (
                context.scalar_type(result) != Type::I1
                    && context.vector_shape(result) == context.vector_shape(function.ty(left)),
                "needs a result of 2 bits or more for each element",
            ),
            ("get.active.lane.mask", _) => (context.scalar_type(result) == Type::I1, "gives a vector of `i1`"),
            ("get.dynamic.area.offset", _) => {
                let layout = self.module.types().data_layout();
                (
                    result.int_bits() == Some(layout.pointer_bits(layout.alloca_address_space)),
                    "gives an integer as wide as a stack address",
                )
            }
            ("experimental.get.vector.length", _) => {
                (number(1).is_none_or(|factor| factor > 0), "needs a positive length")
            }
            ("vector.extract", _) => (
                unsigned(1).is_none_or(|index| index % lanes(result) == 0),
                "needs an index that is a multiple of the result's length",
            ),
            ("vector.insert", &[_, part, _]) => (
                unsigned(2).is_none_or(|index| index % lanes(function.ty(part)) == 0),
                "needs an index that is a multiple of the part's length",
            ),
            ("masked.load", [_, _, _, _]) => (is_alignment(1), "needs an alignment that is a power of two"),
            ("masked.store", [_, _, _, _]) => (is_alignment(2), "needs an alignment that is a power of two"),
            _ => return Ok(()),
        };
        if holds { Ok(()) } else { Err(format!("`llvm.{base}` {rule}")) }
    }
}
