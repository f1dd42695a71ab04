//! The common shapes of instructions, and what can stand in an operand's place.

use ir_syntax::ir::BinaryOp;
use smallvec::SmallVec;

use super::Selector;
use crate::codegen::aarch64::opcodes::{Detail, Extension, Mnemonic, Opcode};
use crate::codegen::low::{Op, Value};
use crate::codegen::machine::Arg;
use crate::codegen::registers::Size::{Long, Quad, Vector};
use crate::codegen::registers::{Class, Room, Size};

/// The last operand of an arithmetic or a logical instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flexible {
    Register(Value),
    Immediate(i64),
    Shifted(Value, Opcode, u8),
    /// Only for sums and compares. It may be shifted left too.
    Extended(Value, Extension, u8),
}

impl Flexible {
    pub(crate) fn is_plain(self) -> bool {
        matches!(self, Self::Register(_))
    }
}

pub(crate) fn shift_opcode(op: BinaryOp) -> Option<Opcode> {
    match op {
        BinaryOp::Shl => Some(Opcode::Lsl),
        BinaryOp::LShr => Some(Opcode::Lsr),
        BinaryOp::AShr => Some(Opcode::Asr),
        _ => None,
    }
}

impl Selector<'_> {
    /// The operand, count and size of a shift by a constant that only this instruction uses.
    pub(crate) fn as_shift(&self, value: Value) -> Option<(BinaryOp, Value, u32, Size)> {
        let inst = self.sole(value)?;
        let Op::Int(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr), size) = inst.op else { return None };
        Some((op, inst.args[0], self.low.number(inst.args[1])? as u32 % size.bits(), size))
    }

    /// What a value's low `size` bytes are an extension of.
    pub(crate) fn as_extension(&self, value: Value, size: Size) -> Option<(Value, Extension)> {
        let inst = self.low.producer(value).filter(|inst| self.is_near(inst))?;
        let extension = match inst.op {
            Op::Extend { signed, from, to } if to >= size => Extension { signed, from },
            Op::Int(BinaryOp::And, own) => {
                let mask = own.unsigned(self.low.number(inst.args[1])?);
                Extension { signed: false, from: Size::LANES.into_iter().find(|from| from.unsigned(-1) == mask)? }
            }
            _ => return None,
        };
        (extension.from < size).then_some((inst.args[0], extension))
    }

    pub(crate) fn shifted(&self, value: Value, size: Size) -> Flexible {
        match self.as_shift(value) {
            Some((op, operand, count, own))
                if let Some(opcode) = shift_opcode(op)
                    && (own == size || own > size && op == BinaryOp::Shl && count < size.bits()) =>
            {
                Flexible::Shifted(operand, opcode, count as u8)
            }
            _ => Flexible::Register(value),
        }
    }

    pub(crate) fn shifted_or_extended(&self, value: Value, size: Size) -> Flexible {
        let (inner, count) = match self.shifted(value, size) {
            Flexible::Shifted(inner, Opcode::Lsl, count @ ..=4) => (inner, count),
            _ => (value, 0),
        };
        match self.as_extension(inner, size).filter(|_| self.has_one_use(inner)) {
            Some((narrow, extension)) => Flexible::Extended(narrow, extension, count),
            None => self.shifted(value, size),
        }
    }

    /// In a general register, or the zero register.
    pub(crate) fn input(&mut self, value: Value, size: Size) -> Arg {
        let is_zero = self.number(value, size) == Some(0) || self.low.is_undefined(value);
        if is_zero { Arg::Zero(size) } else { self.read(value, size) }
    }

    /// The two operands, and what the line says about the second.
    pub(crate) fn inputs(&mut self, size: Size, left: Value, right: Flexible) -> ([Arg; 2], Detail) {
        // Beside these two, the zero register's number stands for the stack pointer.
        let first = match right {
            Flexible::Immediate(_) | Flexible::Extended(..) => self.read(left, size),
            _ => self.input(left, size),
        };
        let (second, detail) = self.last_input(size, right);
        ([first, second], detail)
    }

    pub(crate) fn last_input(&mut self, size: Size, operand: Flexible) -> (Arg, Detail) {
        match operand {
            Flexible::Register(value) => (self.input(value, size), Detail::Plain),
            Flexible::Immediate(number) => (Arg::Immediate(number), Detail::Plain),
            Flexible::Shifted(value, shift, count) => (self.input(value, size), Detail::Shifted(shift, count)),
            Flexible::Extended(value, how, count) => (self.input(value, how.from), Detail::Extended(how, count)),
        }
    }

    pub(crate) fn produce(
        &mut self,
        mnemonic: impl Into<Mnemonic>,
        (class, size): (Class, Size),
        inputs: &[Arg],
    ) -> Value {
        let (result, target) = self.write(Room::of(class, size), size);
        let args: SmallVec<[Arg; 5]> = [target].into_iter().chain(inputs.iter().copied()).collect();
        self.line(mnemonic, &args).finish_with(result)
    }

    /// An instruction on general registers of one size.
    pub(crate) fn int(&mut self, mnemonic: impl Into<Mnemonic>, size: Size, operands: &[Value]) -> Value {
        self.int_with(mnemonic, size, operands, &[])
    }

    pub(crate) fn int_with(
        &mut self,
        mnemonic: impl Into<Mnemonic>,
        size: Size,
        operands: &[Value],
        numbers: &[u32],
    ) -> Value {
        let mut inputs: SmallVec<[Arg; 4]> = operands.iter().map(|&value| self.input(value, size)).collect();
        inputs.extend(numbers.iter().map(|&number| Arg::Immediate(number.into())));
        self.produce(mnemonic, (Class::Int, size), &inputs)
    }

    pub(crate) fn flexible(&mut self, opcode: Opcode, size: Size, left: Value, right: Flexible) -> Value {
        let (inputs, detail) = self.inputs(size, left, right);
        if matches!((opcode, right), (Opcode::Add | Opcode::Sub, Flexible::Immediate(_))) {
            self.prefer_first();
        }
        self.produce(opcode.with(detail), (Class::Int, size), &inputs)
    }

    /// `neg` or `mvn`
    pub(crate) fn unary(&mut self, opcode: Opcode, size: Size, value: Value) -> Value {
        let (input, detail) = self.last_input(size, self.shifted(value, size));
        self.produce(opcode.with(detail), (Class::Int, size), &[input])
    }

    /// Only sets the flags.
    pub(crate) fn test(&mut self, opcode: Opcode, size: Size, left: Value, right: Flexible) {
        let (inputs, detail) = self.inputs(size, left, right);
        self.line(opcode.with(detail), &inputs).finish();
    }

    /// An instruction on float registers, of which it reads and writes `size`.
    pub(crate) fn floats(&mut self, mnemonic: Mnemonic, size: Size, operands: &[Value], number: Option<u32>) -> Value {
        let mut inputs: SmallVec<[Arg; 4]> = operands.iter().map(|&value| self.read(value, size)).collect();
        inputs.extend(number.map(|number| Arg::Immediate(number.into())));
        self.produce(mnemonic, (Class::Float, size), &inputs)
    }

    pub(crate) fn lanes(&mut self, mnemonic: Mnemonic, operands: &[Value]) -> Value {
        self.floats(mnemonic, Vector, operands, None)
    }

    /// Likewise for one that changes its first operand.
    pub(crate) fn update_lanes(&mut self, mnemonic: Mnemonic, operands: &[Value], number: Option<u32>) -> Value {
        let (result, target) = self.modify(operands[0], Room::Vector, Vector);
        let mut args: SmallVec<[Arg; 4]> = SmallVec::from_elem(target, 1);
        operands[1..].iter().for_each(|&value| args.push(self.read(value, Vector)));
        args.extend(number.map(|number| Arg::Immediate(number.into())));
        self.line(mnemonic, &args).finish_with(result)
    }

    /// Copies the low bits to a register of the other class, and clears the rest of it.
    pub(crate) fn move_bits(&mut self, value: Value, size: Size) -> Value {
        let (size, is_general) = (size.clamp(Long, Quad), self.low.room(value) == Room::Int);
        let input = self.read(value, size);
        let (result, target) = self.write(if is_general { Room::Vector } else { Room::Int }, size);
        self.line(Opcode::Fmov, &[target, input]).finish_with(result)
    }
}
