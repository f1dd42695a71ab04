//! Which intrinsic becomes what.

use ir_syntax::ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Op, Type, Value};
use regalloc2::{RegClass, VReg};
use smallvec::SmallVec;

use super::builder::Source;
use super::memory::INLINE_BYTES;
use super::params::VA_LIST_BYTES;
use super::{Registers, Selector, one};
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::machine::{Address, Base};
use crate::x86::registers::{RAX, RDX, RSP, Size};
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
];

/// `sadd`, `usub` and so on.
fn arithmetic(word: &str) -> Option<BinaryOp> {
    let name = word.strip_prefix(['s', 'u'])?;
    [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Shl].into_iter().find(|op| op.as_str() == name)
}

impl Selector<'_> {
    /// `name` is what follows `llvm.`
    pub(super) fn intrinsic(&mut self, name: &str, ty: Type, arguments: &[Value]) -> Result<Registers> {
        let words: SmallVec<[&str; 6]> = name.split('.').collect();
        let has_vector = self.is_vector(ty) || arguments.iter().any(|&value| self.is_vector(self.ty(value)));
        let lowered = match (&words[..], arguments) {
            ([word, ..], _) if IGNORED.contains(word) => Some(self.zeros(ty)?),
            (["experimental", "noalias", ..] | ["is", "constant", ..] | ["allow", _, "check"], _) => {
                Some(self.zeros(ty)?)
            }
            (
                ["expect" | "annotation", ..] | ["ptr", "annotation", ..] | ["threadlocal", "address", ..],
                &[value, ..],
            )
            | (["launder" | "strip", "invariant", ..] | ["ssa", "copy", ..] | ["arithmetic", "fence", ..], &[value]) => {
                Some(self.registers(value)?)
            }
            // The code is never optimized across these, so it already respects the rounding mode and the exceptions.
            (["experimental", "constrained", operation, ..], _) => self.constrained(operation, ty, arguments)?,
            (["x86", ..], _) => self.processor_intrinsic(&name["x86.".len()..], arguments)?,
            _ if has_vector => self.vector_intrinsic(name, &words, ty, arguments)?,
            _ if let Some(result) = self.integer_intrinsic(&words, ty, arguments)? => Some(self.registers(result)?),
            _ if let Some(result) = self.float_intrinsic(&words, ty, arguments)? => Some(result),
            _ => self.system_intrinsic(&words, ty, arguments)?,
        };
        lowered.map_or_else(|| unsupported(format!("the intrinsic `llvm.{}`", name.escape_debug())), Ok)
    }

    pub(super) fn integer_intrinsic(&mut self, words: &[&str], ty: Type, arguments: &[Value]) -> Result<Option<Value>> {
        use IntPredicate::{Sgt, Slt, Ugt, Ult};
        let signed = words[0].starts_with('s');
        let (greater, less) = if signed { (Sgt, Slt) } else { (Ugt, Ult) };
        Ok(Some(match (words, arguments) {
            (["ptrmask", ..], &[pointer, mask]) => self.masked_pointer(pointer, mask)?,
            ([word @ ("bswap" | "bitreverse"), ..], &[value]) => self.reverse(value, *word == "bitreverse")?,
            ([word @ ("ctlz" | "cttz"), ..], &[value, never_zero]) => {
                self.count_zeros(value, *word == "ctlz", self.number(never_zero) == Some(0))?
            }
            (["ctpop", ..], &[value]) => self.count_ones(value)?,
            ([word @ ("fshl" | "fshr"), ..], &[high, low, count]) => {
                self.funnel_shift(*word == "fshl", high, low, count)?
            }
            (["abs", ..], &[value, _]) => self.absolute(value)?,
            (["smax" | "umax", ..], &[left, right]) => self.pick(greater, left, right)?,
            (["smin" | "umin", ..], &[left, right]) => self.pick(less, left, right)?,
            (["scmp" | "ucmp", ..], &[left, right]) => self.three_way(greater, ty, left, right)?,
            ([word, "with", "overflow", ..], &[left, right]) if let Some(op) = arithmetic(word) => {
                let fields = self.checked(op, signed, left, right)?;
                self.joined(&fields).map(|registers| self.temporary(ty, registers))?
            }
            ([word, "sat", ..], &[left, right]) if let Some(op) = arithmetic(word) => {
                self.saturating(op, signed, left, right)?
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn float_intrinsic(
        &mut self,
        words: &[&str],
        ty: Type,
        arguments: &[Value],
    ) -> Result<Option<Registers>> {
        let value = match (words, arguments) {
            (["fabs", ..], &[value]) => return self.float_magnitude(value).map(Some),
            (["copysign", ..], &[magnitude, sign]) => return self.copy_sign(magnitude, sign).map(Some),
            (["sqrt", ..], &[value]) => return self.square_root(value).map(Some),
            ([word @ ("ldexp" | "powi"), ..], &[value, exponent]) => {
                return self.with_exponent(word, value, exponent).map(Some);
            }
            ([word @ ("frexp" | "modf"), ..], &[value]) => return self.split_number(word, ty, value).map(Some),
            ([word @ ("lround" | "llround" | "lrint" | "llrint"), ..], [_]) => {
                let whole = self.math_call(word, Type::I64, arguments).map(|whole| self.temporary(Type::I64, whole))?;
                self.resized(whole, ty.int_bits().unwrap_or(64), true)?
            }
            ([word, ..], [_, ..]) if LIBRARY.contains(word) => return self.math_call(word, ty, arguments).map(Some),
            (["sincos", ..], &[angle]) => {
                let parts = [
                    self.apply_intrinsic("sin", self.ty(angle), &[angle])?,
                    self.apply_intrinsic("cos", self.ty(angle), &[angle])?,
                ];
                return self.joined(&parts).map(Some);
            }
            (["fmuladd", ..], &[left, right, addend]) => {
                let product = self.binary(BinaryOp::FMul, left, right)?;
                self.binary(BinaryOp::FAdd, product, addend)?
            }
            (["canonicalize", ..], &[value]) => {
                let unit = self.converted(CastOp::SiToFp, self.int(Type::I32, 1), ty)?;
                self.binary(BinaryOp::FMul, value, unit)?
            }
            (["is", "fpclass", ..], &[value, classes]) if let Some(classes) = self.number(classes) => {
                self.is_in_class(value, classes)?
            }
            (
                [word @ ("minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum"), ..],
                &[left, right],
            ) => self.extreme(word.starts_with("min"), !word.ends_with("num"), left, right)?,
            ([word @ ("fptosi" | "fptoui"), "sat", ..], &[value]) => {
                self.saturating_conversion(*word == "fptosi", ty, value)?
            }
            _ => return Ok(None),
        };
        self.registers(value).map(Some)
    }

    /// The plain operation or intrinsic of the same name, without the arguments that are metadata.
    fn constrained(&mut self, name: &str, ty: Type, arguments: &[Value]) -> Result<Option<Registers>> {
        let (values, notes) =
            arguments.split_at(arguments.iter().take_while(|value| value.metadata().is_none()).count());
        let predicate = notes.first().and_then(|note| self.context.metadata_text(note.metadata()?));
        let op = (BinaryOp::from_text(name.as_bytes()).map(Op::Binary))
            .or(CastOp::from_text(name.as_bytes()).map(Op::Cast))
            .or(predicate.filter(|_| name.starts_with("fcmp")).and_then(FloatPredicate::from_text).map(Op::FCmp));
        match op {
            Some(op) => self.operation(op, ty, values).map(Some),
            None if values.is_empty() => Ok(None),
            None => self.intrinsic(name, ty, values).map(Some),
        }
    }

    /// Memory, the stack, and the processor's state.
    fn system_intrinsic(&mut self, words: &[&str], ty: Type, arguments: &[Value]) -> Result<Option<Registers>> {
        match (words, arguments) {
            (&[word @ ("memcpy" | "memmove" | "memset"), ..], &[to, from, bytes, ..])
                if words.get(1) != Some(&"element") =>
            {
                self.memory_intrinsic(word, words.get(1) == Some(&"inline"), to, from, bytes)?;
            }
            (["va_start", ..], &[list]) => self.va_start(list)?,
            (["va_copy", ..], &[to, from]) => {
                let (to, from) = (self.address(to)?, self.address(from)?);
                self.copy_inline(to, from, VA_LIST_BYTES);
            }
            (["stackrestore", ..], &[saved]) => self.register(saved).map(|saved| self.move_stack("mov", saved))?,
            (["trap" | "ubsantrap"], _) => self.trap("ud2"),
            (["debugtrap"], _) => self.trap("int3"),
            (["clear_cache", ..], _) => {}
            _ => return self.system_value(words, ty, arguments),
        }
        Ok(Some(Registers::new()))
    }

    fn system_value(&mut self, words: &[&str], ty: Type, arguments: &[Value]) -> Result<Option<Registers>> {
        Ok(Some(match (words, arguments) {
            (["objectsize", ..], &[_, minimum, ..]) => {
                self.registers(self.int(ty, if self.number(minimum) == Some(0) { -1 } else { 0 }))?
            }
            (["stacksave", ..], []) => one(self.code.address_of(Address::new(Base::Fixed(RSP), 0))),
            ([word @ ("frameaddress" | "returnaddress"), ..], &[depth]) => {
                self.own_frame(depth, *word == "returnaddress")?
            }
            (["thread", "pointer", ..], []) => {
                one(self.code.load(RegClass::Int, Size::Quad, Address::new(Base::ThreadPointer, 0)))
            }
            (["get", "rounding"] | ["flt", "rounds"], []) => self.rounding_mode()?,
            (["readcyclecounter"], []) => one(self.time_stamp()),
            (["eh", "typeid", "for", ..], &[Value::Const(descriptor)]) => {
                self.type_selector(descriptor).map(|selector| one(self.code.constant(selector.into())))?
            }
            (["load", "relative", ..], &[table, offset]) => {
                let entry = self.element_address(Type::I8, ty, &[table, offset])?;
                let (distance, table) =
                    (self.code.widen(Source::Memory(entry), Size::Long, true, Size::Quad), self.register(table)?);
                one(self.code.alu("add", Size::Quad, distance, table))
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn time_stamp(&mut self) -> VReg {
        let [low, high] = [RAX, RDX].map(|fixed| self.code.write_fixed(fixed));
        self.code.line(Plain("rdtsc"), []).finish();
        let high = self.code.alu("shl", Size::Quad, high, 32);
        self.code.alu("or", Size::Quad, high, low)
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
                let arguments = [to, from, self.resized(bytes, 64, false)?];
                if inline {
                    let inputs = self.joined(&arguments)?;
                    self.string_instruction(name == "memset", [inputs[0], inputs[1], inputs[2]]);
                } else {
                    self.library_call(name, Type::VOID, &arguments)?;
                }
            }
        }
        Ok(())
    }
}
