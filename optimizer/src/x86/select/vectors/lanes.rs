//! Taking a vector's lanes out of its registers, and putting them in.

use ir_syntax::ir::{BinaryOp, ConstantKind, IntPredicate, Type, Value};
use regalloc2::{RegClass, VReg};

use super::super::{Registers, Selector, one};
use super::shuffles::interleave;
use crate::x86::Result;
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::machine::{Address, Arg, Base, Purpose};
use crate::x86::registers::Size;
use crate::x86::scalar::{Packing, Scalar};

impl Selector<'_> {
    pub(in crate::x86::select) fn lanes(&mut self, vector: Value) -> Result<Vec<Value>> {
        (0..self.lane_count(self.ty(vector))?).map(|index| self.lane(vector, index)).collect()
    }

    /// A lane that needs no instruction to get at.
    fn known_lane(&mut self, vector: Value, index: usize) -> Result<Option<Value>> {
        let element = self.context.scalar_type(self.ty(vector));
        match self.function.constant(vector).map(|constant| &constant.kind) {
            Some(ConstantKind::Aggregate(parts)) => return Ok(Some(parts[index].into())),
            Some(&ConstantKind::Splat(part)) => return Ok(Some(part.into())),
            Some(ConstantKind::Zero) => return Ok(Some(self.context.zero(element).into())),
            Some(ConstantKind::Undef | ConstantKind::Poison) => return Ok(Some(self.context.undef(element).into())),
            _ => {}
        }
        let registers = self.registers(vector)?;
        let Some(packing) = self.packing(self.ty(vector)) else {
            let count = Scalar::of(self.types, element)?.registers();
            return Ok(Some(self.temporary(element, registers[index * count..][..count].into())));
        };
        let per_register = packing.lanes_per_register();
        let known = self
            .known_lanes
            .get(&(registers[index / per_register], element))
            .filter(|known| known.len() == per_register);
        Ok(known.map(|known| known[index % per_register]))
    }

    pub(super) fn lane(&mut self, vector: Value, index: usize) -> Result<Value> {
        if let Some(known) = self.known_lane(vector, index)? {
            return Ok(known);
        }
        let (element, packing) = (self.context.scalar_type(self.ty(vector)), self.packing(self.ty(vector)));
        let Packing { lane, .. } = packing.expect("the lanes of any other vector are known");
        let (start, class) = (index * lane.bytes() as usize, Scalar::of(self.types, element)?.class());
        let (register, start) = (self.registers(vector)?[start / 16], start as u8 % 16);
        let result = match (class, lane) {
            (RegClass::Float, _) => self.moved_to_front(register, start),
            (_, Size::Long | Size::Quad) => {
                let front = self.moved_to_front(register, start);
                self.move_bits(front, lane)
            }
            _ => {
                let input = self.code.read(register, Size::Vector);
                let (word, target) = self.code.write(RegClass::Int, Size::Long);
                self.code.line(Plain("pextrw"), [target, input, Arg::Immediate((start / 2).into())]).finish_pure(word);
                let word = self.code.zero_above(word, 16);
                if start % 2 == 0 { word } else { self.code.alu("shr", Size::Long, word, 8) }
            }
        };
        Ok(self.temporary(element, one(result)))
    }

    pub(super) fn moved_to_front(&mut self, register: VReg, byte: u8) -> VReg {
        match byte {
            0 => register,
            4 | 8 | 12 => self.rearranged("pshufd", register, 0xE4 >> (byte / 2)),
            _ => self.sse_with("psrldq", register, byte.into()),
        }
    }

    /// The registers of the vector that has these lanes.
    pub(in crate::x86::select) fn pack(&mut self, ty: Type, lanes: &[Value]) -> Result<Registers> {
        let Some(packing) = self.packing(ty) else { return self.joined(lanes) };
        lanes.chunks(packing.lanes_per_register()).map(|lanes| self.pack_register(packing, lanes)).collect()
    }

    /// The bits of a constant lane. One that is undefined has none, unless it belongs to a mask.
    fn literal_lane(&self, packing: Packing, lane: Value) -> Option<Option<u128>> {
        match self.function.constant(lane)?.kind {
            ConstantKind::Int(1) if packing.is_mask => Some(Some((1 << packing.lane.bits()) - 1)),
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => Some(Some(bits)),
            ConstantKind::Zero => Some(Some(0)),
            ConstantKind::Undef | ConstantKind::Poison => Some(packing.is_mask.then_some(0)),
            _ => None,
        }
    }

    /// The lanes are filled up with undefined ones.
    pub(super) fn pack_register(&mut self, packing: Packing, lanes: &[Value]) -> Result<VReg> {
        let (element, mut lanes) = (self.ty(lanes[0]), lanes.to_vec());
        lanes.resize(packing.lanes_per_register(), self.context.undef(element).into());
        let literals: Vec<_> = lanes.iter().map(|&lane| self.literal_lane(packing, lane)).collect();
        let register = if literals.iter().all(Option::is_some) {
            let placed =
                (0..).zip(literals).map(|(index, bits)| bits.flatten().unwrap_or(0) << (index * packing.lane.bits()));
            self.sse_constant(placed.sum(), Size::Vector)
        } else {
            let mut parts = Vec::new();
            for (&lane, literal) in lanes.iter().zip(literals) {
                parts.push(if literal == Some(None) { None } else { Some(self.in_first_lane(packing, lane)?) });
            }
            // Each round joins neighbours into lanes twice as wide.
            for size in
                [Size::Byte, Size::Word, Size::Long, Size::Quad].into_iter().filter(|&size| size >= packing.lane)
            {
                let join = |pair: &[Option<VReg>]| match *pair {
                    [low, Some(high)] => Some(self.sse(interleave(size, false), low.unwrap_or(high), high)),
                    _ => pair[0],
                };
                parts = parts.chunks(2).map(join).collect();
            }
            parts[0].expect("a lane is not constant")
        };
        // A lone lane's register may be that of a scalar, or of a vector with other lanes.
        let (copy, _) = self.code.modify(register, Size::Vector);
        self.known_lanes.insert((copy, element), lanes);
        Ok(self.code.finish_pure(copy))
    }

    fn in_first_lane(&mut self, packing: Packing, lane: Value) -> Result<VReg> {
        let register = if packing.is_mask { self.extended(lane, true, Size::Quad)? } else { self.register(lane)? };
        Ok(if register.class() == RegClass::Int { self.move_bits(register, packing.lane) } else { register })
    }

    /// A constant index, which is 0 if it is out of range: the result is then poison.
    fn literal_index(&self, vector: Value, index: Value) -> Result<Option<usize>> {
        let count = self.lane_count(self.ty(vector))?;
        Ok(self.function.unsigned_constant(index).map(|index| if index < count as u128 { index as usize } else { 0 }))
    }

    /// Stores a vector in a stack slot. Gives that, and the address of a lane, which stays inside it for any index.
    fn in_stack_slot(&mut self, vector: Value, packing: Packing, index: Value) -> Result<(Address, Address)> {
        let room = packing.len.next_power_of_two();
        let slot = self.stack_slot(u64::from(room * packing.lane.bytes()), 8)?;
        self.store(slot, vector)?;
        let index =
            self.resized(index, 64, false).and_then(|index| self.binary_with(BinaryOp::And, index, room - 1))?;
        let (start, index) = (self.code.address_of(slot), self.register(index)?);
        Ok((slot, Address { base: Base::Register(start), index: Some((index, packing.lane.bytes() as u8)), offset: 0 }))
    }

    fn is_index(&mut self, index: Value, position: usize) -> Result<Value> {
        self.resized(index, 64, false).and_then(|index| self.icmp_with(IntPredicate::Eq, index, position))
    }

    pub(super) fn extract(&mut self, vector: Value, index: Value) -> Result<Registers> {
        let ty = self.ty(vector);
        let lane = match (self.literal_index(vector, index)?, self.packing(ty)) {
            (Some(index), _) => self.lane(vector, index)?,
            (None, Some(packing)) if !packing.is_mask => {
                let (_, address) = self.in_stack_slot(vector, packing, index)?;
                return self.load(self.context.scalar_type(ty), address, Purpose::Value);
            }
            (None, _) => {
                let lanes = self.lanes(vector)?;
                (1..lanes.len()).try_fold(lanes[0], |found, position| {
                    self.is_index(index, position).and_then(|is_here| self.choice(is_here, lanes[position], found))
                })?
            }
        };
        self.registers(lane)
    }

    pub(super) fn insert(&mut self, vector: Value, element: Value, index: Value) -> Result<Registers> {
        let ty = self.ty(vector);
        let lanes = match (self.literal_index(vector, index)?, self.packing(ty)) {
            (Some(index), Some(packing)) => return self.insert_packed(vector, packing, element, index),
            (None, Some(packing)) if !packing.is_mask => {
                let (slot, address) = self.in_stack_slot(vector, packing, index)?;
                self.store(address, element)?;
                return self.load(ty, slot, Purpose::Value);
            }
            (literal, _) => {
                let lanes = self.lanes(vector)?.into_iter().enumerate().map(|(position, lane)| match literal {
                    Some(literal) => Ok(if literal == position { element } else { lane }),
                    None => self.is_index(index, position).and_then(|is_here| self.choice(is_here, element, lane)),
                });
                lanes.collect::<Result<Vec<_>>>()?
            }
        };
        self.pack(ty, &lanes)
    }

    fn insert_packed(&mut self, vector: Value, packing: Packing, element: Value, index: usize) -> Result<Registers> {
        let per_register = packing.lanes_per_register();
        let (part, position, mut registers) = (index / per_register, index % per_register, self.registers(vector)?);
        let neighbours = index - position..(index - position + per_register).min(packing.len as usize);
        let known = neighbours.map(|index| self.known_lane(vector, index)).collect::<Result<Option<Vec<_>>>>()?;
        // Packing again is cheapest while a vector is being filled from nothing.
        if let Some(mut lanes) = known.filter(|lanes| self.is_undefined(lanes[position])) {
            lanes[position] = element;
            registers[part] = self.pack_register(packing, &lanes)?;
            return Ok(registers);
        }
        let (bits, start) = (packing.lane.bits(), position as u32 * packing.lane.bytes());
        let only_lane = ((1u128 << bits) - 1) << (8 * start);
        let new = self.in_first_lane(packing, element)?;
        let new = if start == 0 { new } else { self.sse_with("pslldq", new, start as i32) };
        let mask = self.sse_constant(only_lane, Size::Vector);
        registers[part] = self.blend(mask, new, registers[part]);
        Ok(registers)
    }

    fn is_undefined(&self, lane: Value) -> bool {
        self.function.constant(lane).is_some_and(|constant| constant.is_undef_or_poison())
    }
}
