//! Which intrinsic becomes what.

use ir_syntax::ir::{BinaryOp, Inst, IntPredicate, Value};

use super::memory::INLINE_BYTES;
use super::params::VA_LIST_BYTES;
use super::{Registers, Selector, one};
use crate::x86::machine::{Address, Base};
use crate::x86::registers::{RSP, Size};
use crate::x86::scalar::Scalar;
use crate::x86::{Result, unsupported};

/// Hints to the optimizer, which have no code.
const IGNORED: &[&str] = &[
    "lifetime",
    "dbg",
    "assume",
    "donothing",
    "sideeffect",
    "prefetch",
    "va_end",
    "invariant",
    "fake",
    "var",
    "pseudoprobe",
];

/// Those that the C library has under the same name.
const LIBRARY: &[&str] = &[
    "floor",
    "ceil",
    "trunc",
    "round",
    "roundeven",
    "rint",
    "nearbyint",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "sinh",
    "cosh",
    "tanh",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "pow",
    "fma",
    "lround",
    "llround",
    "lrint",
    "llrint",
];

impl Selector<'_> {
    /// `name` is what follows `llvm.`
    pub(super) fn intrinsic(&mut self, inst: Inst, name: &str) -> Result<Registers> {
        use BinaryOp::{Add, FAdd, FMul, Mul, Sub};
        use IntPredicate::{Sgt, Slt, Ugt, Ult};
        let (function, ty) = (self.function, self.function.ty(inst));
        let words: Vec<&str> = name.split('.').collect();
        let (result, signed) = (Scalar::of(self.types, ty), name.starts_with('s'));
        let arithmetic = |word: &str| {
            [("add", Add), ("sub", Sub), ("mul", Mul)]
                .into_iter()
                .find(|entry| word.strip_prefix(['s', 'u']) == Some(entry.0))
                .map(|entry| entry.1)
        };
        match (&words[..], function.call_args(inst)) {
            ([word, ..], _) if IGNORED.contains(word) => self.zeros(ty),
            (["experimental", "noalias", ..] | ["is", "constant", ..], _) => self.zeros(ty),
            (
                ["expect" | "annotation", ..] | ["ptr", "annotation", ..] | ["threadlocal", "address", ..],
                &[value, ..],
            ) => self.registers(value),
            (["launder" | "strip", "invariant", ..] | ["ssa", "copy", ..] | ["arithmetic", "fence", ..], &[value]) => {
                self.registers(value)
            }
            (["objectsize", ..], &[_, minimum, ..]) => {
                Ok(one(self.code.constant(if self.number(minimum) == Some(0) { -1 } else { 0 })))
            }
            (&[word @ ("memcpy" | "memmove" | "memset"), ..], &[to, from, bytes, ..])
                if words.get(1) != Some(&"element") =>
            {
                self.memory_intrinsic(word, words.get(1) == Some(&"inline"), to, from, bytes).map(|()| Registers::new())
            }
            (["va_start", ..], &[list]) => self.va_start(list).map(|()| Registers::new()),
            (["va_copy", ..], &[to, from]) => {
                let (to, from) = (self.address(to)?, self.address(from)?);
                self.copy_inline(to, from, VA_LIST_BYTES);
                Ok(Registers::new())
            }
            (["stacksave", ..], []) => Ok(one(self.code.address_of(Address::new(Base::Fixed(RSP), 0)))),
            (["stackrestore", ..], &[saved]) => {
                let saved = self.register(saved)?;
                self.move_stack("mov", saved);
                Ok(Registers::new())
            }
            ([word @ ("frameaddress" | "returnaddress"), ..], &[depth]) => {
                self.own_frame(depth, *word == "returnaddress")
            }
            ([word @ ("trap" | "ubsantrap" | "debugtrap")], _) => {
                self.trap(if *word == "debugtrap" { "int3" } else { "ud2" });
                Ok(Registers::new())
            }
            (["eh", "typeid", "for", ..], &[Value::Const(descriptor)]) => {
                let selector = self.type_selector(descriptor)?;
                Ok(one(self.code.constant(selector.into())))
            }

            (["ptrmask", ..], &[pointer, mask]) => {
                self.integer_binary(BinaryOp::And, result?.bits(), pointer, mask).map(one)
            }
            (["bswap", ..], &[value]) => self.swap_bytes(value),
            ([word @ ("ctlz" | "cttz"), ..], &[value, _]) => self.count_zeros(value, *word == "ctlz").map(one),
            (["ctpop", ..], &[value]) => self.count_ones(value).map(one),
            ([word @ ("fshl" | "fshr"), ..], &[high, low, count]) => {
                self.funnel_shift(*word == "fshl", high, low, count).map(one)
            }
            (["abs", ..], &[value, _]) => self.absolute(value),
            (["smax" | "umax", ..], &[left, right]) => self.pick(if signed { Sgt } else { Ugt }, left, right),
            (["smin" | "umin", ..], &[left, right]) => self.pick(if signed { Slt } else { Ult }, left, right),
            (["scmp" | "ucmp", ..], &[left, right]) if matches!(result, Ok(Scalar::Int(_))) => {
                self.three_way(if signed { Sgt } else { Ugt }, left, right).map(one)
            }
            ([word, "with", "overflow", ..], &[left, right]) if let Some(op) = arithmetic(word) => {
                let (mut registers, overflow) = self.checked(op, signed, left, right)?;
                registers.push(self.code.set_if(overflow));
                Ok(registers)
            }
            ([word, "sat", ..], &[left, right]) if let Some(op @ (Add | Sub)) = arithmetic(word) => {
                self.saturating(op, signed, left, right)
            }

            (["fabs", ..], &[value]) => self.float_magnitude(value).map(one),
            (["copysign", ..], &[magnitude, sign]) => self.copy_sign(magnitude, sign).map(one),
            (["sqrt", ..], &[value]) => self.square_root(value).map(one),
            (["fmuladd", ..], &[left, right, addend]) => {
                let precision = self.precision(left)?;
                let (product, addend) = (self.float_binary(FMul, precision, left, right)?, self.register(addend)?);
                Ok(one(self.float_arithmetic(FAdd, precision, product, addend)))
            }
            (["is", "fpclass", ..], &[value, classes]) if let Some(classes) = self.number(classes) => {
                self.is_in_class(value, classes).map(one)
            }
            (["minnum", ..], arguments @ [_, _]) => self.math_call("fmin", arguments, result?),
            (["maxnum", ..], arguments @ [_, _]) => self.math_call("fmax", arguments, result?),
            (["ldexp", _, "i32"], arguments @ [_, _]) => self.math_call("ldexp", arguments, result?),
            (["powi", ..], arguments @ &[base, exponent]) if self.scalar(exponent)? == Scalar::Int(32) => {
                self.call_with_values(self.precision(base)?.pick("__powisf2", "__powidf2"), arguments, Some(result?))
            }
            ([word, ..], arguments @ [_, ..]) if LIBRARY.contains(word) => self.math_call(word, arguments, result?),
            _ => unsupported(format!("the intrinsic `llvm.{}`", name.escape_debug())),
        }
    }

    /// For `memset`, `from` is the byte. The `inline` forms must call nothing, since they may implement the library's.
    fn memory_intrinsic(&mut self, name: &str, inline: bool, to: Value, from: Value, bytes: Value) -> Result<()> {
        let short = self
            .function
            .unsigned_constant(bytes)
            .filter(|&bytes| bytes <= INLINE_BYTES.into())
            .map(|bytes| bytes as u64);
        match (short, name, self.number(from)) {
            (Some(bytes), "memset", Some(byte)) => {
                let to = self.address(to)?;
                self.fill_inline(to, byte as u8, bytes);
            }
            (Some(bytes), "memcpy" | "memmove", _) => {
                let (to, from) = (self.address(to)?, self.address(from)?);
                self.copy_inline(to, from, bytes);
            }
            _ => {
                let arguments =
                    [[self.register(to)?], [self.register(from)?], [self.extended(bytes, false, Size::Quad)?]];
                if inline {
                    self.string_instruction(name == "memset", arguments.map(|[register]| register));
                    return Ok(());
                }
                self.library_call(name, &arguments.each_ref().map(|register| (Scalar::POINTER, &register[..])), None)?;
            }
        }
        Ok(())
    }
}
