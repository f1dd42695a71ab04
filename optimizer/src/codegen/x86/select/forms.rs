//! The common shapes of instructions, and what can stand in an operand's place.

use smallvec::SmallVec;

use super::Selector;
use crate::codegen::low::{Access, Constant, Inst, Op, Value};
use crate::codegen::machine::{Address, Arg, Base, Relocation, Role};
use crate::codegen::registers::{Class, Room, Size};
use crate::codegen::x86::opcodes::{Form, Mnemonic, Opcode, Unit};

/// A block that runs more often than this keeps its constants in registers.
const BUSY: f32 = 2.0;

/// The last operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Register(Value),
    Immediate(i32),
    Memory(Address<Value>),
}

impl From<Value> for Source {
    fn from(value: Value) -> Self {
        Self::Register(value)
    }
}

impl From<i32> for Source {
    fn from(number: i32) -> Self {
        Self::Immediate(number)
    }
}

impl Selector<'_> {
    pub(crate) fn address(&self, base: Value, index: Option<(Value, u8)>, offset: i32) -> Address<Value> {
        match (self.low.constant(base), index) {
            (Some(Constant::Frame(area, start)), _) => {
                Address { base: Base::Frame(area), index, offset: start + offset }
            }
            (Some(Constant::Near(symbol, start)), None) => {
                Address::new(Base::Symbol(symbol, Relocation::Direct), start + offset)
            }
            _ => Address { base: Base::Register(base), index, offset },
        }
    }

    /// `args` are the base and the index.
    pub(crate) fn accessed(&self, access: Access, args: &[Value]) -> Address<Value> {
        self.address(args[0], args.get(1).map(|&index| (index, access.scale)), access.offset)
    }

    /// Where a value that has no other use can still be read in memory, and how it was loaded.
    pub(crate) fn loaded(&self, value: Value) -> Option<(Address<Value>, Access)> {
        match self.fresh_load(value).filter(|_| self.has_one_use(value))? {
            Inst { op: Op::Load(access), args, .. } => Some((self.accessed(*access, args), *access)),
            _ => None,
        }
    }

    /// Likewise, if at least `size` bytes were loaded.
    pub(crate) fn in_memory(&self, value: Value, size: Size) -> Option<Address<Value>> {
        self.loaded(value).filter(|(_, access)| access.size >= size).map(|(address, _)| address)
    }

    pub(crate) fn immediate(&self, value: Value, size: Size) -> Option<i32> {
        i32::try_from(size.signed(self.low.number(value)?)).ok()
    }

    pub(crate) fn small_or_register(&self, value: Value, size: Size) -> Source {
        self.immediate(value, size).map_or(value.into(), Source::Immediate)
    }

    pub(crate) fn source(&self, value: Value, size: Size) -> Source {
        self.in_memory(value, size).map_or_else(|| self.small_or_register(value, size), Source::Memory)
    }

    /// For a float register's place. Without AVX, 16 bytes of memory must be aligned.
    pub(crate) fn float_source(&self, value: Value, size: Size) -> Source {
        let is_usable = |(_, access): &(_, Access)| {
            access.size >= size && (size < Size::Vector || access.align >= 16 || self.isa.has_avx())
        };
        match (self.low.constant(value), self.low.pooled(value)) {
            (Some(Constant::Bits(index)), Some(pooled)) => {
                let is_kept =
                    size >= Size::Vector && (self.frequency() > BUSY || pooled.is_all(0) || pooled.is_all(0xFF));
                if is_kept || pooled.size < size {
                    value.into()
                } else {
                    Source::Memory(Address::new(Base::Pool(index), 0))
                }
            }
            _ => self.loaded(value).filter(is_usable).map_or(value.into(), |(address, _)| Source::Memory(address)),
        }
    }

    pub(crate) fn read_source(&mut self, source: Source, size: Size) -> Arg {
        match source {
            Source::Register(value) => self.read_anywhere(value, size),
            Source::Immediate(number) => Arg::Immediate(number.into()),
            Source::Memory(address) => self.memory(address, size),
        }
    }

    /// For an instruction whose other operand is in memory.
    pub(crate) fn read_direct(&mut self, source: Source, size: Size) -> Arg {
        if let Source::Register(value) = source { self.read(value, size) } else { self.read_source(source, size) }
    }

    /// `left = left OP right`, in general registers.
    pub(crate) fn update(
        &mut self,
        mnemonic: impl Into<Mnemonic>,
        size: Size,
        left: Value,
        right: impl Into<Source>,
    ) -> Value {
        let (mnemonic, right) = (mnemonic.into(), right.into());
        // In a stack slot, the upper half would not be cleared.
        let may_stay_home = matches!(right, Source::Immediate(_)) && (size == Size::Quad || self.width(left) <= 32);
        self.operand(left, Role::Source, size);
        let (result, target) =
            self.result(Room::Int, if may_stay_home { Role::ModifyAnywhere } else { Role::Modify }, size);
        let input = if right == left.into() { target } else { self.read_source(right, size) };
        if mnemonic.0.row().form == Form::Commutes && matches!(right, Source::Register(_)) {
            self.commute();
        }
        self.line(mnemonic, &[target, input]).finish_with(result)
    }

    /// `value = OP value`
    pub(crate) fn alter(&mut self, opcode: Opcode, size: Size, value: Value) -> Value {
        let (result, target) = self.modify(value, Room::Int, size);
        self.line(opcode, &[target]).finish_with(result)
    }

    /// `result = OP input`, in another register.
    pub(crate) fn map(
        &mut self,
        mnemonic: impl Into<Mnemonic>,
        (class, size): (Class, Size),
        input: Source,
        from: Size,
        immediate: Option<u8>,
    ) -> Value {
        let input = self.read_source(input, from);
        self.produce(mnemonic.into(), (class, size), &[input], immediate)
    }

    /// Likewise for an input that must be in a register.
    pub(crate) fn map_register(
        &mut self,
        mnemonic: impl Into<Mnemonic>,
        to: (Class, Size),
        input: Value,
        from: Size,
        immediate: Option<u8>,
    ) -> Value {
        let input = self.read(input, from);
        self.produce(mnemonic.into(), to, &[input], immediate)
    }

    pub(crate) fn produce(
        &mut self,
        mnemonic: Mnemonic,
        (class, size): (Class, Size),
        inputs: &[Arg],
        immediate: Option<u8>,
    ) -> Value {
        let (result, target) = self.write(Room::of(class, size), size);
        let mut args = SmallVec::<[Arg; 4]>::from_elem(target, 1);
        args.extend_from_slice(inputs);
        args.extend(immediate.map(|byte| Arg::Immediate(byte.into())));
        self.line(mnemonic, &args).finish_with(result)
    }

    /// `lea`, which adds without overwriting an operand.
    pub(crate) fn sum(&mut self, size: Size, terms: Address<Value>) -> Value {
        let input = self.memory(terms, None);
        if matches!(terms.base, Base::Register(_)) {
            self.prefer_first();
        }
        self.produce(Opcode::Lea.into(), (Class::Int, size), &[input], None)
    }

    /// Only sets the flags. The left operand is no immediate.
    pub(crate) fn test(&mut self, opcode: Opcode, size: Size, left: impl Into<Source>, right: impl Into<Source>) {
        let (first, second) = match (left.into(), right.into()) {
            (left, right) if left == right => {
                let both = self.read_direct(left, size);
                (both, both)
            }
            (left @ Source::Register(_), right @ (Source::Register(_) | Source::Memory(_))) => {
                (self.read_direct(left, size), self.read_source(right, size))
            }
            (left, right) => (self.read_source(left, size), self.read_direct(right, size)),
        };
        self.line(opcode, &[first, second]).finish();
    }

    /// Whether an instruction must take 32 bytes a half at a time.
    fn goes_by_halves(&self, Mnemonic(opcode, _): Mnemonic, size: Size) -> bool {
        let is_crypto = matches!(
            opcode,
            Opcode::Aesenc | Opcode::Aesenclast | Opcode::Aesdec | Opcode::Aesdeclast | Opcode::Pclmulqdq
        );
        opcode.row().unit == Unit::Integers && (!self.isa.takes_integers(size) || is_crypto && size == Size::Wide)
    }

    pub(crate) fn half(&mut self, value: Value, upper: bool) -> Value {
        if upper {
            self.map_register(Opcode::Extractf128, (Class::Float, Size::Vector), value, Size::Wide, Some(1))
        } else {
            value
        }
    }

    pub(crate) fn join(&mut self, lower: Value, upper: Value) -> Value {
        self.merge(Opcode::Insertf128.into(), Size::Wide, lower, Some((upper.into(), Size::Vector)), Some(1))
    }

    pub(crate) fn by_halves(&mut self, mut each: impl FnMut(&mut Self, bool) -> Value) -> Value {
        let (lower, upper) = (each(self, false), each(self, true));
        self.join(lower, upper)
    }

    /// `left OP right` in float registers, into `left` unless there is AVX.
    pub(crate) fn merge(
        &mut self,
        mnemonic: Mnemonic,
        size: Size,
        left: Value,
        right: Option<(Source, Size)>,
        immediate: Option<u8>,
    ) -> Value {
        let read_right = |this: &mut Self| {
            right.map(|(source, size)| match source {
                // In memory, the operand may have another size than its register.
                Source::Register(value) if this.low.room(value) == Room::Int || !reads_whole_register(mnemonic) => {
                    this.read(value, size)
                }
                _ => this.read_source(source, size),
            })
        };
        if self.isa.has_avx() {
            let inputs: SmallVec<[Arg; 2]> = [self.read(left, size)].into_iter().chain(read_right(self)).collect();
            self.prefer_first();
            return self.produce(mnemonic, (Class::Float, size), &inputs, immediate);
        }
        let (result, target) = self.modify(left, Room::of(Class::Float, size), size);
        let input = if right.is_some_and(|right| right.0 == left.into()) { Some(target) } else { read_right(self) };
        // After a swap, the left value may be read from its slot.
        let may_swap = matches!(right, Some((Source::Register(_), _))) && self.low.room(left).size() >= size;
        if mnemonic.0.row().form == Form::Commutes && may_swap {
            self.commute();
        }
        let args = [target].into_iter().chain(input).chain(immediate.map(|byte| Arg::Immediate(byte.into())));
        self.line(mnemonic, &args.collect::<SmallVec<[Arg; 4]>>()).finish_with(result)
    }

    /// An instruction on two float registers, or on one and memory, that treats each 16 bytes alike.
    pub(crate) fn lanes_with(
        &mut self,
        mnemonic: impl Into<Mnemonic>,
        size: Size,
        left: Value,
        right: Value,
        immediate: Option<u8>,
    ) -> Value {
        let mnemonic = mnemonic.into();
        if self.goes_by_halves(mnemonic, size) {
            return self.by_halves(|this, upper| {
                let (left, right) = (this.half(left, upper), this.half(right, upper));
                this.merge(mnemonic, Size::Vector, left, Some((right.into(), Size::Vector)), immediate)
            });
        }
        self.merge(mnemonic, size, left, Some((right.into(), size)), immediate)
    }

    pub(crate) fn lanes(&mut self, mnemonic: impl Into<Mnemonic>, size: Size, left: Value, right: Value) -> Value {
        self.lanes_with(mnemonic, size, left, right, None)
    }

    /// Like `lanes_with`, for an operation's own arguments, which nothing else reads here, so that one may stay in memory.
    pub(crate) fn folding(
        &mut self,
        mnemonic: impl Into<Mnemonic>,
        size: Size,
        left: Value,
        right: Value,
        immediate: Option<u8>,
    ) -> Value {
        let mnemonic = mnemonic.into();
        match (self.float_source(left, size), self.float_source(right, size)) {
            _ if self.goes_by_halves(mnemonic, size) => self.lanes_with(mnemonic, size, left, right, immediate),
            (first @ Source::Memory(_), Source::Register(_)) if mnemonic.0.row().form == Form::Commutes => {
                self.merge(mnemonic, size, right, Some((first, size)), immediate)
            }
            (_, second) => self.merge(mnemonic, size, left, Some((second, size)), immediate),
        }
    }

    /// An instruction on one float register that treats each 16 bytes alike.
    pub(crate) fn each_lane(
        &mut self,
        mnemonic: impl Into<Mnemonic>,
        size: Size,
        value: Value,
        immediate: Option<u8>,
    ) -> Value {
        let mnemonic = mnemonic.into();
        match mnemonic.0.row().form {
            _ if self.goes_by_halves(mnemonic, size) => self.by_halves(|this, upper| {
                let half = this.half(value, upper);
                this.each_lane(mnemonic, Size::Vector, half, immediate)
            }),
            Form::Maps => self.map_register(mnemonic, (Class::Float, size), value, size, immediate),
            _ => self.merge(mnemonic, size, value, None, immediate),
        }
    }

    /// Shifts each lane by a count in a float register.
    pub(crate) fn shift_lanes(&mut self, mnemonic: Mnemonic, size: Size, value: Value, count: Value) -> Value {
        if self.goes_by_halves(mnemonic, size) {
            return self.by_halves(|this, upper| {
                let half = this.half(value, upper);
                this.shift_lanes(mnemonic, Size::Vector, half, count)
            });
        }
        self.merge(mnemonic, size, value, Some((count.into(), Size::Vector)), None)
    }

    /// Copies the low bits to a register of the other class, and clears the rest of it.
    pub(crate) fn move_bits(&mut self, value: Value, size: Size) -> Value {
        let (opcode, size) = if size <= Size::Long { (Opcode::Movd, Size::Long) } else { (Opcode::Movq, Size::Quad) };
        let to = if self.low.room(value) == Room::Int { (Class::Float, Size::Vector) } else { (Class::Int, size) };
        self.map_register(opcode, to, value, size, None)
    }
}

/// Whether an operand in memory is as large as the register that it stands for.
fn reads_whole_register(Mnemonic(opcode, _): Mnemonic) -> bool {
    opcode.row().form == Form::Commutes || matches!(opcode, Opcode::FloatSub | Opcode::FloatDiv | Opcode::Psub)
}
