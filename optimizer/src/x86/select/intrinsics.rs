//! Which intrinsic becomes what.

use ir_syntax::ir::{BinaryOp, CastOp, FloatPredicate, Inst, IntPredicate, Op, Type, Value};
use ir_syntax::meaning::{self, Entry, Extreme, Intrinsic, Math, Order, Sign, Transfer};
use regalloc2::{RegClass, VReg};

use super::builder::Source;
use super::memory::INLINE_BYTES;
use super::params::VA_LIST_BYTES;
use super::{Registers, Selector, one};
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::machine::{Address, Base};
use crate::x86::registers::{RAX, RDX, RSP, Size};
use crate::x86::{Result, unsupported};

/// The test by which the first of two integers is the extreme one.
fn is_better(extreme: Extreme) -> Option<IntPredicate> {
    match extreme {
        Extreme::Min(Order::Integer(sign)) => Some(greater(sign).swapped()),
        Extreme::Max(Order::Integer(sign)) => Some(greater(sign)),
        _ => None,
    }
}

fn greater(sign: Sign) -> IntPredicate {
    if sign.is_signed() { IntPredicate::Sgt } else { IntPredicate::Ugt }
}

impl Selector<'_> {
    pub(super) fn intrinsic_call(&mut self, call: Inst) -> Result<Registers> {
        let (ty, arguments) = (self.function.ty(call), self.function.call_args(call));
        let lowered = match self.function.called_entry(call) {
            // The code is never optimized across these, so it already respects the rounding mode and the exceptions.
            Some(entry) if entry.kind() == Intrinsic::Constrained => self.constrained(entry, ty, arguments)?,
            Some(entry) if entry.kind().may_be_for_target() => self.processor_intrinsic(entry, arguments)?,
            Some(entry) => self.intrinsic(entry.kind(), ty, arguments)?,
            None => None,
        };
        let name = || self.function.show_value(self.function.operand(call, 0)).replacen('@', "", 1);
        lowered.map_or_else(|| unsupported(format!("the intrinsic `{}`", name())), Ok)
    }

    /// `None` if there is no code for it with these types.
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        arguments: &[Value],
    ) -> Result<Option<Registers>> {
        use Intrinsic::*;
        let has_vector = self.is_vector(ty) || arguments.iter().any(|&value| self.is_vector(self.ty(value)));
        match (intrinsic, arguments) {
            // Hints to the optimizer have no code, and its questions get a no.
            (LifetimeStart | LifetimeEnd | Debug(_) | Assume | DeclareScope | DoNothing | Marker, _)
            | (Prefetch | ClearCache | VaEnd | IsConstant | AllowCheck, _) => self.zeros(ty).map(Some),
            (Expect | ExpectWithProbability | PassOn | ThreadLocalAddress, &[value, ..]) => {
                self.registers(value).map(Some)
            }
            _ if has_vector => self.vector_intrinsic(intrinsic, ty, arguments),
            _ if let Some(result) = self.integer_intrinsic(intrinsic, ty, arguments)? => {
                self.registers(result).map(Some)
            }
            _ if let Some(result) = self.float_intrinsic(intrinsic, ty, arguments)? => Ok(Some(result)),
            _ => self.system_intrinsic(intrinsic, ty, arguments),
        }
    }

    pub(super) fn integer_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        use Intrinsic::*;
        Ok(Some(match (intrinsic, arguments) {
            (PointerMask, &[pointer, mask]) => self.masked_pointer(pointer, mask)?,
            (ByteSwap | BitReverse, &[value]) => self.reverse(value, intrinsic == BitReverse)?,
            (LeadingZeros | TrailingZeros, &[value, never_zero]) => {
                self.count_zeros(value, intrinsic == LeadingZeros, self.number(never_zero) == Some(0))?
            }
            (CountOnes, &[value]) => self.count_ones(value)?,
            (FunnelLeft | FunnelRight, &[high, low, count]) => {
                self.funnel_shift(intrinsic == FunnelLeft, high, low, count)?
            }
            (Abs, &[value, _]) => self.absolute(value)?,
            (Extreme(extreme), &[left, right]) if let Some(test) = is_better(extreme) => {
                self.pick(test, left, right)?
            }
            (Compare(sign), &[left, right]) => self.three_way(greater(sign), ty, left, right)?,
            (WithOverflow(sign, op), &[left, right]) => {
                let fields = self.checked(op, sign.is_signed(), left, right)?;
                self.joined(&fields).map(|registers| self.temporary(ty, registers))?
            }
            (Saturating(sign, op), &[left, right]) => self.saturating(op, sign.is_signed(), left, right)?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        arguments: &[Value],
    ) -> Result<Option<Registers>> {
        use Intrinsic::*;
        let value = match (intrinsic, arguments) {
            (FloatAbs, &[value]) => return self.float_magnitude(value).map(Some),
            (CopySign, &[magnitude, sign]) => return self.copy_sign(magnitude, sign).map(Some),
            (IntegerPower, &[value, exponent]) => return self.with_exponent(intrinsic, value, exponent).map(Some),
            (Math(function), [_, ..]) => return self.math_function(function, ty, arguments).map(Some),
            (MultiplyAdd, &[left, right, addend]) => {
                let product = self.binary(BinaryOp::FMul, left, right)?;
                self.binary(BinaryOp::FAdd, product, addend)?
            }
            (Canonicalize, &[value]) => {
                let unit = self.converted(CastOp::SiToFp, self.int(Type::I32, 1), ty)?;
                self.binary(BinaryOp::FMul, value, unit)?
            }
            (IsInClass, &[value, classes]) if let Some(classes) = self.number(classes) => {
                self.is_in_class(value, classes)?
            }
            (Extreme(self::Extreme::Min(order)), &[left, right]) => {
                self.extreme(true, order == Order::NanWins, left, right)?
            }
            (Extreme(self::Extreme::Max(order)), &[left, right]) => {
                self.extreme(false, order == Order::NanWins, left, right)?
            }
            (SaturatingToInt(sign), &[value]) => self.saturating_conversion(sign.is_signed(), ty, value)?,
            _ => return Ok(None),
        };
        self.registers(value).map(Some)
    }

    fn math_function(&mut self, function: Math, ty: Type, arguments: &[Value]) -> Result<Registers> {
        match (function, arguments) {
            (Math::Sqrt, &[value]) => self.square_root(value),
            (Math::Ldexp, &[value, exponent]) => self.with_exponent(Intrinsic::Math(function), value, exponent),
            (Math::Frexp | Math::Modf, &[value]) => self.split_number(function.as_str(), ty, value),
            (Math::LRound | Math::LLRound | Math::LRint | Math::LLRint, _) => {
                let whole = self.math_call(function.as_str(), Type::I64, arguments)?;
                let whole = self.temporary(Type::I64, whole);
                self.resized(whole, ty.int_bits().unwrap_or(64), true).and_then(|whole| self.registers(whole))
            }
            (Math::SinCos, &[angle]) => {
                let [sine, cosine] = [Math::Sin, Math::Cos]
                    .map(|part| self.apply_intrinsic(Intrinsic::Math(part), self.ty(angle), &[angle]));
                self.joined(&[sine?, cosine?])
            }
            _ => self.math_call(function.as_str(), ty, arguments),
        }
    }

    /// The plain operation or intrinsic of the same name, without the arguments that are metadata.
    fn constrained(&mut self, entry: Entry, ty: Type, arguments: &[Value]) -> Result<Option<Registers>> {
        let (values, notes) =
            arguments.split_at(arguments.iter().take_while(|value| value.metadata().is_none()).count());
        let predicate =
            notes.first().and_then(|note| FloatPredicate::from_text(self.context.metadata_text(note.metadata()?)?));
        match (entry.plain(), predicate) {
            (Some(meaning::Plain::Instruction(op)), _) => self.operation(op, ty, values).map(Some),
            (Some(meaning::Plain::FloatCompare), Some(test)) => self.operation(Op::FCmp(test), ty, values).map(Some),
            (Some(meaning::Plain::Intrinsic(plain)), _) => self.intrinsic(plain.kind(), ty, values),
            _ => Ok(None),
        }
    }

    /// Memory, the stack, and the processor's state.
    fn system_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Result<Option<Registers>> {
        match (intrinsic, arguments) {
            (Intrinsic::Transfer { kind, inline }, &[to, from, bytes, ..]) => {
                self.memory_intrinsic(kind, inline, to, from, bytes)?;
            }
            (Intrinsic::VaStart, &[list]) => self.va_start(list)?,
            (Intrinsic::VaCopy, &[to, from]) => {
                let (to, from) = (self.address(to)?, self.address(from)?);
                self.copy_inline(to, from, VA_LIST_BYTES);
            }
            (Intrinsic::StackRestore, &[saved]) => self.register(saved).map(|saved| self.move_stack("mov", saved))?,
            (Intrinsic::Trap, _) => self.trap("ud2"),
            (Intrinsic::DebugTrap, _) => self.trap("int3"),
            _ => return self.system_value(intrinsic, ty, arguments),
        }
        Ok(Some(Registers::new()))
    }

    fn system_value(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Result<Option<Registers>> {
        use Intrinsic::*;
        Ok(Some(match (intrinsic, arguments) {
            (ObjectSize, &[_, minimum, ..]) => {
                self.registers(self.int(ty, if self.number(minimum) == Some(0) { -1 } else { 0 }))?
            }
            (StackSave, []) => one(self.code.address_of(Address::new(Base::Fixed(RSP), 0))),
            (FrameAddress | ReturnAddress, &[depth]) => self.own_frame(depth, intrinsic == ReturnAddress)?,
            (ThreadPointer, []) => one(self.code.load(RegClass::Int, Size::Quad, Address::new(Base::ThreadPointer, 0))),
            (GetRounding, []) => self.rounding_mode()?,
            (CycleCounter, []) => one(self.time_stamp()),
            (TypeSelector, &[Value::Const(descriptor)]) => {
                self.type_selector(descriptor).map(|selector| one(self.code.constant(selector.into())))?
            }
            (LoadRelative, &[table, offset]) => {
                let entry = self.element_address(Type::I8, ty, &[table, offset])?;
                let (distance, table) =
                    (self.code.widen(Source::Memory(entry), Size::Long, true, Size::Quad), self.register(table)?);
                one(self.code.alu("add", Size::Quad, distance, table))
            }
            _ => return Ok(None),
        }))
    }

    fn time_stamp(&mut self) -> VReg {
        let [low, high] = [RAX, RDX].map(|fixed| self.code.write_fixed(fixed));
        self.code.line(Plain("rdtsc"), []).finish();
        let high = self.code.alu("shl", Size::Quad, high, 32);
        self.code.alu("or", Size::Quad, high, low)
    }

    /// For `memset`, `from` is the byte. The `inline` forms must call nothing, since they may implement the library's.
    fn memory_intrinsic(&mut self, kind: Transfer, inline: bool, to: Value, from: Value, bytes: Value) -> Result<()> {
        let short = self
            .function
            .unsigned_constant(bytes)
            .filter(|&bytes| bytes <= INLINE_BYTES.into())
            .map(|bytes| bytes as u64);
        match (short, kind, self.number(from)) {
            (Some(bytes), Transfer::Fill, Some(byte)) => {
                let to = self.address(to)?;
                self.fill_inline(to, byte as u8, bytes);
            }
            (Some(bytes), Transfer::Copy | Transfer::Move, _) => {
                let (to, from) = (self.address(to)?, self.address(from)?);
                self.copy_inline(to, from, bytes);
            }
            _ => {
                let arguments = [to, from, self.resized(bytes, 64, false)?];
                if inline {
                    let inputs = self.joined(&arguments)?;
                    self.string_instruction(kind == Transfer::Fill, [inputs[0], inputs[1], inputs[2]]);
                } else {
                    self.library_call(kind.as_str(), Type::VOID, &arguments)?;
                }
            }
        }
        Ok(())
    }
}
