//! Makes machine instructions. Operands and lines are added to an open instruction until it is finished; the
//! helpers at the end do all of that for the common shapes.

use ir_syntax::ir::Inst;
use regalloc2::{Operand, PReg, RegClass, VReg};
use rustc_hash::FxHashMap;

use crate::x86::machine::Mnemonic::{Conditional, Extend, Plain, Sized};
use crate::x86::machine::{
    Address, Arg, Base, BlockId, Early, Ending, Instruction, Line, MachineBlock, MachineFunction, Mnemonic,
    PoolConstant, Purpose, Slot, SymbolId,
};
use crate::x86::registers::{Cc, Condition, Size};

/// The second operand of an arithmetic instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Register(VReg),
    Immediate(i32),
    Memory(Address),
}

impl From<VReg> for Source {
    fn from(register: VReg) -> Self {
        Self::Register(register)
    }
}

impl From<i32> for Source {
    fn from(value: i32) -> Self {
        Self::Immediate(value)
    }
}

#[derive(Default)]
pub(super) struct Builder {
    pub(super) function: MachineFunction,
    pub(super) block: BlockId,
    pub(super) source: Option<Inst>,
    pub(super) open: Instruction,
    /// For each register, how many low bits may be set.
    significant_bits: Vec<u8>,
    symbols: FxHashMap<String, SymbolId>,
    constants: FxHashMap<PoolConstant, u32>,
    /// A register that was set from the flags, which have not changed since.
    pub(super) flags_in: Option<(VReg, Cc)>,
}

impl Builder {
    pub(super) fn add_block(&mut self, block: MachineBlock) -> BlockId {
        self.function.blocks.push(block);
        self.function.blocks.len() - 1
    }

    pub(super) fn register(&mut self, class: RegClass) -> VReg {
        self.significant_bits.push(64);
        self.function.registers += 1;
        VReg::new(self.function.registers - 1, class)
    }

    pub(super) fn label(&mut self) -> u32 {
        self.function.labels += 1;
        self.function.labels - 1
    }

    pub(super) fn symbol(&mut self, name: String) -> SymbolId {
        let names = &mut self.function.symbols;
        *self.symbols.entry(name).or_insert_with_key(|name| {
            names.push(name.clone());
            names.len() as SymbolId - 1
        })
    }

    /// The address of a constant in read-only data.
    pub(super) fn pooled(&mut self, bits: u128, size: Size) -> Address {
        let pool = &mut self.function.constants;
        let index = *self.constants.entry(PoolConstant { bits, size }).or_insert_with_key(|&constant| {
            pool.push(constant);
            pool.len() as u32 - 1
        });
        Address::new(Base::Constant(index), 0)
    }

    /// How many low bits may be set.
    pub(super) fn significant(&self, source: impl Into<Source>) -> u32 {
        match source.into() {
            Source::Register(register) => self.significant_bits[register.vreg()].into(),
            Source::Immediate(value) => 64 - i64::from(value).leading_zeros(),
            Source::Memory(_) => 64,
        }
    }

    /// Notes that the register's bits from `bits` up are zero.
    pub(super) fn zero_above(&mut self, register: VReg, bits: u32) -> VReg {
        let known = &mut self.significant_bits[register.vreg()];
        *known = (*known).min(bits.min(64) as u8);
        register
    }

    fn operand(&mut self, operand: Operand) -> Slot {
        self.open.operands.push(operand);
        self.open.operands.len() as Slot - 1
    }

    pub(super) fn read(&mut self, register: VReg, size: Size) -> Arg {
        Arg::Slot(self.operand(Operand::reg_use(register)), size)
    }

    /// For a sequence that still needs the value after it has written another register.
    pub(super) fn read_throughout(&mut self, register: VReg, size: Size) -> Arg {
        Arg::Slot(self.operand(Operand::reg_use_at_end(register)), size)
    }

    pub(super) fn read_fixed(&mut self, register: VReg, fixed: PReg) {
        self.operand(Operand::reg_fixed_use(register, fixed));
    }

    /// An immediate, a register or memory, which may be a spill slot.
    pub(super) fn read_source(&mut self, source: Source, size: Size) -> Arg {
        match source {
            Source::Register(register) => Arg::Slot(self.operand(Operand::any_use(register)), size),
            Source::Immediate(value) => Arg::Immediate(value.into()),
            Source::Memory(address) => self.memory(address, size),
        }
    }

    fn result(&mut self, class: RegClass, size: Size, constrain: impl FnOnce(VReg) -> Operand) -> (VReg, Arg) {
        let register = self.register(class);
        (register, Arg::Slot(self.operand(constrain(register)), size))
    }

    pub(super) fn write(&mut self, class: RegClass, size: Size) -> (VReg, Arg) {
        self.result(class, size, Operand::reg_def)
    }

    /// A result or a temporary that shares its register with no input.
    pub(super) fn write_early(&mut self, class: RegClass, size: Size) -> (VReg, Arg) {
        self.result(class, size, Operand::reg_temp)
    }

    pub(super) fn write_fixed(&mut self, fixed: PReg) -> VReg {
        self.result(fixed.class(), Size::Quad, |register| Operand::reg_fixed_def(register, fixed)).0
    }

    /// A result that starts as a copy of `input`.
    pub(super) fn modify(&mut self, input: VReg, size: Size) -> (VReg, Arg) {
        let slot = self.operand(Operand::reg_use(input));
        self.result(input.class(), size, |register| Operand::reg_reuse_def(register, slot.into()))
    }

    pub(super) fn memory(&mut self, address: Address, size: impl Into<Option<Size>>) -> Arg {
        self.memory_with(address, size.into(), Operand::reg_use)
    }

    pub(super) fn memory_throughout(&mut self, address: Address, size: Size) -> Arg {
        self.memory_with(address, Some(size), Operand::reg_use_at_end)
    }

    fn memory_with(&mut self, address: Address, size: Option<Size>, read: fn(VReg) -> Operand) -> Arg {
        Arg::Memory(address.map(|register| Early::Slot(self.operand(read(register)))), size)
    }

    pub(super) fn line<const N: usize>(&mut self, mnemonic: Mnemonic, args: [Arg; N]) -> &mut Self {
        self.open.lines.push(Line::new(mnemonic, args));
        self
    }

    /// Finishes an instruction that matters for more than the registers that it defines.
    pub(super) fn finish(&mut self) {
        let instruction = Instruction { source: self.source, ..std::mem::take(&mut self.open) };
        self.flags_in = self.flags_in.filter(|_| instruction.lines.iter().all(Line::keeps_flags));
        self.function.blocks[self.block].instructions.push(instruction);
    }

    /// Finishes an instruction that can go if `result` is unused.
    pub(super) fn finish_pure(&mut self, result: VReg) -> VReg {
        self.open.purpose = Purpose::Value;
        self.finish();
        result
    }

    /// Gives the last instruction a reason to stay even if its result is unused.
    pub(super) fn keep_last(&mut self, purpose: Purpose) {
        if let Some(last) = self.function.blocks[self.block].instructions.last_mut() {
            last.purpose = purpose;
        }
    }

    pub(super) fn end_block(&mut self, ending: Ending, successors: Vec<BlockId>) {
        self.finish();
        self.flags_in = None;
        let block = &mut self.function.blocks[self.block];
        (block.ending, block.successors) = (ending, successors);
    }

    /// Writing 32 bits of a general register clears the rest.
    pub(super) fn finish_sized(&mut self, result: VReg, size: Size) -> VReg {
        if size == Size::Long && result.class() == RegClass::Int {
            self.zero_above(result, 32);
        }
        self.finish_pure(result)
    }

    /// `left = left OP right`
    pub(super) fn binary(&mut self, mnemonic: Mnemonic, size: Size, left: VReg, right: impl Into<Source>) -> VReg {
        let (result, target) = self.modify(left, size);
        let right = match right.into() {
            // A packed operation would read 16 bytes of a spill slot.
            Source::Register(register) if size == Size::Vector => self.read(register, size),
            source => self.read_source(source, size),
        };
        self.line(mnemonic, [target, right]).finish_sized(result, size)
    }

    pub(super) fn alu(&mut self, name: &'static str, size: Size, left: VReg, right: impl Into<Source>) -> VReg {
        self.binary(Sized(name), size, left, right)
    }

    /// `value = OP value`
    pub(super) fn unary(&mut self, name: &'static str, size: Size, value: VReg) -> VReg {
        let (result, target) = self.modify(value, size);
        self.line(Sized(name), [target]).finish_sized(result, size)
    }

    /// `result = OP value`, in another register.
    pub(super) fn convert(
        &mut self,
        mnemonic: Mnemonic,
        (class, size): (RegClass, Size),
        value: VReg,
        from: Size,
    ) -> VReg {
        let input = self.read(value, from);
        let (result, target) = self.write(class, size);
        self.line(mnemonic, [target, input]).finish_sized(result, size)
    }

    /// Adds a line that only sets the flags. The left operand is no immediate.
    pub(super) fn open_test(&mut self, mnemonic: Mnemonic, size: Size, left: Source, right: Source) {
        let first = match (left, right) {
            (Source::Register(register), Source::Register(_) | Source::Memory(_)) => self.read(register, size),
            _ => self.read_source(left, size),
        };
        let second = match (left, right) {
            _ if right == left => first,
            (Source::Memory(_), Source::Register(register)) => self.read(register, size),
            _ => self.read_source(right, size),
        };
        self.line(mnemonic, [first, second]);
    }

    pub(super) fn test(&mut self, mnemonic: Mnemonic, size: Size, left: impl Into<Source>, right: impl Into<Source>) {
        self.open_test(mnemonic, size, left.into(), right.into());
        self.open.purpose = Purpose::Flags;
        self.finish();
    }

    /// It leaves the flags alone, so it may stand between a compare and its user.
    pub(super) fn constant(&mut self, value: i64) -> VReg {
        let size = if u32::try_from(value).is_ok() { Size::Long } else { Size::Quad };
        let mnemonic = if size == Size::Quad && i32::try_from(value).is_err() { "movabs" } else { "mov" };
        let (result, target) = self.write(RegClass::Int, size);
        self.zero_above(result, 64 - value.leading_zeros());
        self.line(
            Sized(mnemonic),
            [target, Arg::Immediate(if size == Size::Long { (value as i32).into() } else { value })],
        )
        .finish_pure(result)
    }

    /// An immediate if it fits one.
    pub(super) fn source_of(&mut self, value: i64) -> Source {
        i32::try_from(value).map_or_else(|_| self.constant(value).into(), Source::Immediate)
    }

    pub(super) fn address_of(&mut self, address: Address) -> VReg {
        match address {
            Address { base: Base::Register(register), index: None, offset: 0 } => register,
            _ => self.sum(Size::Quad, address),
        }
    }

    /// `lea`, which adds without overwriting an operand.
    pub(super) fn sum(&mut self, size: Size, terms: Address) -> VReg {
        let input = self.memory(terms, None);
        let (result, target) = self.write(RegClass::Int, size);
        self.line(Sized("lea"), [target, input]).finish_sized(result, size)
    }

    /// An integer narrower than 64 bits comes zero-extended.
    pub(super) fn load(&mut self, class: RegClass, size: Size, address: Address) -> VReg {
        let input = self.memory(address, size);
        let (result, target) = self.write(class, size.max(Size::Long));
        let mnemonic = if size < Size::Long { Extend { signed: false } } else { move_mnemonic(class, size) };
        self.zero_above(result, size.bits());
        self.line(mnemonic, [target, input]).finish_pure(result)
    }

    pub(super) fn store(&mut self, size: Size, address: Address, value: impl Into<Source>) {
        let (class, input) = match value.into() {
            Source::Register(register) => (register.class(), self.read(register, size)),
            other => (RegClass::Int, self.read_source(other, size)),
        };
        let target = self.memory(address, size);
        self.line(move_mnemonic(class, size), [target, input]).finish();
    }

    /// Gives the bits of a `bits`-wide integer above its own their value, up to `to`.
    pub(super) fn extend(&mut self, value: VReg, bits: u32, signed: bool, to: Size) -> VReg {
        let significant = u32::from(self.significant_bits[value.vreg()]);
        if bits >= to.bits() || significant + u32::from(signed) <= bits {
            return value;
        }
        let (from, to) = (Size::holding(bits), to.max(Size::Long));
        let result = match (from.bits() == bits, signed) {
            (true, false) if from == Size::Long => self.convert(Sized("mov"), (RegClass::Int, from), value, from),
            (true, _) => self.widen(value.into(), from, signed, if signed { to } else { Size::Long }),
            (false, false) if bits < 32 => self.alu("and", Size::Long, value, ((1u32 << bits) - 1) as i32),
            (false, _) => {
                let unused = (to.bits() - bits) as i32;
                let top = self.alu("shl", to, value, unused);
                self.alu(if signed { "sar" } else { "shr" }, to, top, unused)
            }
        };
        if signed { result } else { self.zero_above(result, bits) }
    }

    /// `movsx` or `movzx`
    pub(super) fn widen(&mut self, value: Source, from: Size, signed: bool, to: Size) -> VReg {
        let input = self.read_source(value, from);
        let (result, target) = self.write(RegClass::Int, to);
        self.line(Extend { signed }, [target, input]).finish_sized(result, to)
    }

    /// 1 if the condition holds, else 0.
    pub(super) fn set_if(&mut self, condition: Condition) -> VReg {
        let (result, target) = self.write(RegClass::Int, Size::Byte);
        match condition {
            Condition::Is(cc) => self.line(Conditional("set", cc), [target]),
            Condition::Both(one, other) | Condition::Either(one, other) => {
                let (_, second) = self.write(RegClass::Int, Size::Byte);
                self.line(Conditional("set", one), [target]).line(Conditional("set", other), [second]);
                self.line(Sized(if matches!(condition, Condition::Both(..)) { "and" } else { "or" }), [target, second])
            }
        };
        self.zero_above(result, 1);
        self.line(Extend { signed: false }, [target.sized(Size::Long), target]).finish_pure(result);
        self.flags_in = if let Condition::Is(cc) = condition { Some((result, cc)) } else { None };
        result
    }

    /// It leaves the flags alone.
    pub(super) fn choose(&mut self, condition: Condition, yes: VReg, no: VReg) -> VReg {
        match condition {
            Condition::Is(cc) => self.choose_if(cc, yes, no),
            Condition::Both(..) => self.choose(condition.negated(), no, yes),
            Condition::Either(one, other) => {
                let first = self.choose_if(one, yes, no);
                self.choose_if(other, yes, first)
            }
        }
    }

    pub(super) fn choose_if(&mut self, cc: Cc, yes: VReg, no: VReg) -> VReg {
        let significant = self.significant_bits[yes.vreg()].max(self.significant_bits[no.vreg()]);
        if yes.class() == RegClass::Int {
            let size = Size::working(significant.into());
            let result = self.binary(Conditional("cmov", cc), size, no, yes);
            return self.zero_above(result, significant.into());
        }
        let ((result, target), skip) = (self.modify(no, Size::Vector), Arg::Label(self.label()));
        let input = self.read(yes, Size::Vector);
        self.line(Conditional("j", cc.negated()), [skip])
            .line(Plain("movaps"), [target, input])
            .line(Mnemonic::Label, [skip]);
        self.finish_pure(result)
    }
}

fn move_mnemonic(class: RegClass, size: Size) -> Mnemonic {
    match (class, size) {
        (RegClass::Int, _) => Sized("mov"),
        (_, Size::Long) => Plain("movss"),
        (_, Size::Quad) => Plain("movsd"),
        _ => Plain("movups"),
    }
}
