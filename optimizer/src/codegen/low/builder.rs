//! Adds instructions to a low function, and folds what is plain at once.

use ir_syntax::ir::{self, BinaryOp, IntPredicate};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::*;
use crate::codegen::registers::Class;

/// An offset is folded into an address only below this, which leaves room for the frame's own.
pub(crate) const MAX_OFFSET: u64 = 1 << 24;

#[derive(Default)]
pub(crate) struct Builder {
    pub(crate) function: Function,
    pub(crate) block: BlockId,
    pub(crate) source: Option<ir::Inst>,
    /// Floating-point operations happen exactly where they are written.
    pub(crate) is_strict: bool,
    symbols: FxHashMap<String, SymbolId>,
}

impl Builder {
    pub(crate) fn symbol(&mut self, name: String) -> SymbolId {
        *self.symbols.entry(name).or_insert_with_key(|name| self.function.add_symbol(name.clone()))
    }

    pub(crate) fn transfer(&mut self, transfer: Transfer) -> u32 {
        self.function.transfers.push(transfer);
        self.function.transfers.len() as u32 - 1
    }

    pub(crate) fn add_block(&mut self, frequency: f32, rooms: impl IntoIterator<Item = Room>) -> BlockId {
        let params = rooms.into_iter().map(|room| self.function.add_value(Definition::Param, room)).collect();
        self.function.blocks.push(Block { params, frequency, ..Block::default() });
        self.function.blocks.len() - 1
    }

    pub(crate) fn frequency(&self) -> f32 {
        self.function.blocks[self.block].frequency
    }

    pub(crate) fn end(&mut self, exit: Exit, args: &[Value], successors: &[BlockId]) {
        let block = &mut self.function.blocks[self.block];
        (block.exit, block.args, block.successors, block.source) =
            (exit, SmallVec::from_slice(args), SmallVec::from_slice(successors), self.source);
    }

    pub(crate) fn emit(&mut self, op: Op, args: &[Value], rooms: impl IntoIterator<Item = Room>) -> Values {
        let (id, result) = (self.function.insts.len() as InstId, Value(self.function.value_count() as u32));
        let mut values = Values::new();
        rooms.into_iter().for_each(|room| values.push(self.function.add_value(Definition::Result(id), room)));
        let effect = if self.is_strict && op.uses_float_state() { Effect::Acts } else { op.effect() };
        let (block, source, results) = (self.block, self.source, values.len() as u32);
        self.function.insts.push(Inst { op, args: SmallVec::from_slice(args), result, results, effect, block, source });
        self.function.blocks[block].insts.push(id);
        values
    }

    pub(crate) fn value(&mut self, op: Op, args: &[Value], room: Room) -> Value {
        self.emit(op, args, [room])[0]
    }

    pub(crate) fn act(&mut self, op: Op, args: &[Value]) {
        self.emit(op, args, []);
    }

    /// Keeps the last instruction where it is, used or not.
    pub(crate) fn pin_last(&mut self) {
        if let Some(last) = self.function.insts.last_mut() {
            last.effect = Effect::Acts;
        }
    }

    pub(crate) fn constant(&mut self, number: i64) -> Value {
        self.function.int(number)
    }

    pub(crate) fn int(&mut self, op: BinaryOp, size: Size, left: Value, right: Value) -> Value {
        use BinaryOp::*;
        let [first, second] = [left, right].map(|value| self.function.number(value).map(|it| size.signed(it)));
        match (op, first, second) {
            (_, Some(first), Some(second)) => {
                let count = second as u32 % size.bits();
                let result = match op {
                    Add => first.wrapping_add(second),
                    Sub => first.wrapping_sub(second),
                    Mul => first.wrapping_mul(second),
                    And => first & second,
                    Or => first | second,
                    Xor => first ^ second,
                    Shl => first << count,
                    LShr => (size.unsigned(first) as u64 >> count) as i64,
                    _ => first >> count,
                };
                self.constant(size.unsigned(result))
            }
            (_, Some(_), None) if op.is_commutative() => self.int(op, size, right, left),
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul, _, Some(1)) | (And, _, Some(-1)) => left,
            (Mul | And, _, Some(0)) | (Shl | LShr | AShr, Some(0), _) => self.constant(0),
            (Sub, _, Some(number)) => self.int_with(Add, size, left, number.wrapping_neg()),
            (Mul, _, Some(factor @ 2..)) if factor.count_ones() == 1 => {
                self.int_with(Shl, size, left, factor.ilog2().into())
            }
            (Add, _, Some(addend))
                if size == Size::Quad
                    && let Some(moved) = self.moved_address(left, addend) =>
            {
                moved
            }
            _ => self.value(Op::Int(op, size), &[left, right], Room::Int),
        }
    }

    fn moved_address(&mut self, address: Value, by: i64) -> Option<Value> {
        let sum = |offset: i32| {
            let sum = i64::from(offset).checked_add(by)?;
            (sum.unsigned_abs() < MAX_OFFSET).then_some(sum as i32)
        };
        let moved = match self.function.constant(address)? {
            Constant::Frame(area, offset) => Constant::Frame(area, sum(offset)?),
            Constant::Near(symbol, offset) => Constant::Near(symbol, sum(offset)?),
            _ => return None,
        };
        Some(self.function.intern(moved, Room::Int))
    }

    pub(crate) fn int_with(&mut self, op: BinaryOp, size: Size, left: Value, number: i64) -> Value {
        let right = self.constant(size.unsigned(number));
        self.int(op, size, left, right)
    }

    pub(crate) fn offset(&mut self, address: Value, bytes: i64) -> Value {
        self.int_with(BinaryOp::Add, Size::Quad, address, bytes)
    }

    /// Gives the bits of a `bits`-wide integer above its own their value, up to `to`.
    pub(crate) fn extend(&mut self, value: Value, bits: u32, signed: bool, to: Size) -> Value {
        let (from, to) = (Size::holding(bits), to.max(Size::Long));
        if bits >= to.bits() {
            return value;
        }
        let unused = 64 - bits;
        match self.function.number(value) {
            Some(number) if signed => self.constant(to.unsigned(number << unused >> unused)),
            Some(number) => self.constant(number & (u64::MAX >> unused) as i64),
            None if from.bits() == bits => {
                self.value(Op::Extend { signed, from, to: if signed { to } else { Size::Quad } }, &[value], Room::Int)
            }
            None if !signed => self.int_with(BinaryOp::And, to, value, (u64::MAX >> unused) as i64),
            None if bits == 1 => {
                let (zero, bit) = (self.constant(0), self.int_with(BinaryOp::And, to, value, 1));
                self.int(BinaryOp::Sub, to, zero, bit)
            }
            None => {
                let unused = i64::from(to.bits() - bits);
                let top = self.int_with(BinaryOp::Shl, to, value, unused);
                self.int_with(BinaryOp::AShr, to, top, unused)
            }
        }
    }

    pub(crate) fn compare(&mut self, predicate: IntPredicate, size: Size, left: Value, right: Value) -> Value {
        if self.function.number(left).is_some() && self.function.number(right).is_none() {
            return self.compare(predicate.swapped(), size, right, left);
        }
        self.value(Op::Compare(predicate, size), &[left, right], Room::Int)
    }

    pub(crate) fn compare_with(&mut self, predicate: IntPredicate, size: Size, left: Value, number: i64) -> Value {
        let right = self.constant(size.unsigned(number));
        self.compare(predicate, size, left, right)
    }

    pub(crate) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        match self.function.number(condition) {
            _ if yes == no => yes,
            Some(bit) => [no, yes][bit as usize & 1],
            None => self.value(Op::Select, &[condition, yes, no], self.function.room(yes).max(self.function.room(no))),
        }
    }

    pub(crate) fn load(&mut self, class: Class, size: Size, address: Value) -> Value {
        self.value(Op::Load(Access::plain(size)), &[address], Room::of(class, size))
    }

    pub(crate) fn store(&mut self, size: Size, address: Value, value: Value) {
        self.act(Op::Store(Access::plain(size)), &[value, address]);
    }

    /// An integer field of a record.
    pub(crate) fn load_at(&mut self, size: Size, record: Value, offset: i64) -> Value {
        let address = self.offset(record, offset);
        self.load(Class::Int, size, address)
    }

    pub(crate) fn store_at(&mut self, size: Size, record: Value, offset: i64, value: Value) {
        let address = self.offset(record, offset);
        self.store(size, address, value);
    }

    /// Copies the low bits to a register of the other class.
    pub(crate) fn move_bits(&mut self, value: Value, size: Size) -> Value {
        let size = size.max(Size::Long);
        if let Some(number) = self.function.number(value) {
            return self.function.splat(Shape::scalar(size), number as u64);
        }
        if let Some(bits) = self.function.pooled(value).map(|pooled| pooled.lane(size, 0)) {
            return self.constant(bits as i64);
        }
        let room = if self.function.room(value) == Room::Int { Room::Vector } else { Room::Int };
        self.value(Op::MoveBits(size), &[value], room)
    }

    pub(crate) fn float(&mut self, op: FloatOp, shape: Shape, args: &[Value]) -> Value {
        self.value(Op::Float(op, shape), args, Room::of(Class::Float, shape.size))
    }

    pub(crate) fn packed(&mut self, op: PackedOp, shape: Shape, args: &[Value]) -> Value {
        self.value(Op::Packed(op, shape), args, Room::of(Class::Float, shape.size))
    }

    /// One half of a 32-byte value.
    pub(crate) fn half(&mut self, value: Value, upper: bool) -> Value {
        let shape = Shape { lane: Size::Quad, size: Size::Vector };
        if let Some(&pooled) = self.function.pooled(value) {
            return self.function.lanes(shape, |index| pooled.lane(Size::Quad, index + 2 * usize::from(upper)).into());
        }
        match self.function.produced_by(value) {
            Some((Op::Packed(PackedOp::JoinHalves, _), halves)) => halves[usize::from(upper)],
            _ if !upper || self.function.is_undefined(value) => value,
            _ => self.packed(PackedOp::UpperHalf, shape, &[value]),
        }
    }

    pub(crate) fn join_halves(&mut self, lower: Value, upper: Value) -> Value {
        let shape = Shape { lane: Size::Quad, size: Size::Wide };
        match [lower, upper].map(|half| self.function.pooled(half).copied()) {
            [Some(lower), Some(upper)] => {
                self.function.lanes(shape, |index| [lower, upper][index / 2].lane(Size::Quad, index % 2).into())
            }
            _ if self.function.is_undefined(upper) => lower,
            _ => self.packed(PackedOp::JoinHalves, shape, &[lower, upper]),
        }
    }
}
