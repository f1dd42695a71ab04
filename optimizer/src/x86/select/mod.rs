//! Instruction selection: one pass over the blocks in reverse postorder, so each value is lowered before its uses.
//!
//! Constants and stack addresses are made again at each use. An address is remembered as a base, an index and an
//! offset, which a load or store takes as its operand. A load or a compare is made again by the instruction that can
//! take it in, and the allocator's first step drops the original if nothing else needs it.
//!
//! What the processor lacks is expanded on the spot into simpler operations of the IR: see `derived`.

mod addresses;
mod assembly;
mod atomics;
mod bits;
mod builder;
mod calls;
mod casts;
mod compare;
mod control;
mod derived;
mod division;
mod exceptions;
mod float_formats;
mod float_intrinsics;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod params;
mod switch;
mod values;
mod vectors;
mod wide;

use cranelift_entity::SecondaryMap;
use ir_syntax::Module;
use ir_syntax::edit::Change;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{Attribute, BinaryOp, Block, Context, Flags, Function, Inst, Op, Type, TypeTable, Value};
use regalloc2::VReg;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::builder::Builder;
use self::control::Dispatch;
use self::params::Frame;
use self::values::Place;
use super::machine::{Address, Base, MachineBlock, MachineFunction};
use super::scalar::{Scalar, leaves};
use super::{Result, Unsupported, unsupported};
use crate::analysis::objects::may_resume;
use crate::layout::EmitPlan;
use crate::semantics::program::Program;

/// The registers of a value: those of each scalar in it.
type Registers = SmallVec<[VReg; 2]>;

fn one(register: VReg) -> Registers {
    Registers::from_elem(register, 1)
}

struct Selector<'a> {
    module: &'a Module,
    types: &'a TypeTable,
    context: &'a Context,
    function: &'a Function,
    plan: &'a EmitPlan,
    cfg: Cfg,
    code: Builder,
    insts: SecondaryMap<Inst, Place>,
    /// The function's parameters, then the values that expansions have made.
    params: Vec<(Type, Place)>,
    frame: Frame,
    /// What each block's phis take from each predecessor.
    phi_inputs: FxHashMap<(Block, Block), Vec<Value>>,
    /// The function calls something like `setjmp`. When that returns again, a spill slot may have been reused,
    /// so every value gets a stack slot of its own.
    returns_twice: bool,
    uses: SecondaryMap<Inst, u32>,
    /// It changes wherever memory may, and at each block.
    memory_version: u32,
    /// The lanes that a vector register was put together from, by their type.
    known_lanes: FxHashMap<(VReg, Type), Vec<Value>>,
    /// Where values pass through memory within one instruction's code.
    scratch: Option<Address>,
    dispatch: Option<Dispatch>,
    actions: FxHashMap<Block, usize>,
    block: Block,
}

pub(super) struct Selected {
    pub(super) machine: MachineFunction,
    insts: SecondaryMap<Inst, Place>,
    params: Vec<(Type, Place)>,
}

/// How the machine code has a value.
pub(super) enum Held {
    Registers(Vec<VReg>),
    Slot(Address),
    /// It is this address in the frame.
    AddressOf(Address),
}

impl Selected {
    pub(super) fn held(&self, value: Value) -> Held {
        match *values::place_in(&self.insts, &self.params, value) {
            Place::Registers(ref registers) => Held::Registers(registers.to_vec()),
            Place::Loaded { register, .. } | Place::Address(_, Some(register)) => Held::Registers(vec![register]),
            Place::Address(address @ Address { base: Base::Locals | Base::Incoming, .. }, None) => {
                Held::AddressOf(address)
            }
            Place::Saved(address) => Held::Slot(address),
            Place::Address(..) | Place::Nowhere => Held::Registers(Vec::new()),
        }
    }
}

fn count_uses(function: &Function) -> SecondaryMap<Inst, u32> {
    let mut uses = SecondaryMap::with_capacity(function.inst_capacity());
    let users = function.all_insts().filter(|&user| !function.op(user).is_debug());
    users
        .flat_map(|user| function.operands(user))
        .filter_map(|operand| operand.inst())
        .for_each(|inst| uses[inst] += 1);
    uses
}

/// The error has the instruction that it is about, unless it is about the header.
pub(super) fn select(
    module: &Module,
    function: &Function,
    plan: &EmitPlan,
) -> Result<Selected, (Option<Inst>, Unsupported)> {
    let mut selector = Selector {
        module,
        types: module.types(),
        context: module.context(),
        function,
        plan,
        cfg: Cfg::new(function),
        code: Builder::default(),
        insts: SecondaryMap::with_capacity(function.inst_capacity()),
        params: Vec::new(),
        frame: Frame::default(),
        phi_inputs: FxHashMap::default(),
        returns_twice: may_resume(Program::new(module, &Change::default()), function),
        uses: count_uses(function),
        memory_version: 0,
        known_lanes: FxHashMap::default(),
        scratch: None,
        dispatch: None,
        actions: FxHashMap::default(),
        block: function.entry(),
    };
    match selector.run() {
        Ok(()) => Ok(Selected { machine: selector.code.function, insts: selector.insts, params: selector.params }),
        Err(error) => Err((selector.code.source, error)),
    }
}

impl Selector<'_> {
    fn run(&mut self) -> Result<()> {
        let (function, order) = (self.function, self.cfg.reverse_postorder().to_vec());
        for &block in &order {
            self.declare_block(block)?;
        }
        self.code.source = None;
        self.receive_params()?;
        for &block in &order {
            self.block = block;
            self.code.block = self.machine_block(block);
            self.memory_version += 1;
            self.receive_phis(block)?;
            for inst in function
                .insts(block)
                .filter(|&inst| !matches!(function.op(inst), Op::Phi | Op::LandingPad | Op::Debug(_)))
            {
                self.code.source = Some(inst);
                if self.is_tail_call(inst)? {
                    self.tail_call(inst)?;
                    break;
                }
                self.instruction(inst)?;
            }
        }
        self.finish_dispatch()?;
        self.settle_frame()
    }

    /// The value of the function's attribute `"key"="value"`.
    fn setting(&self, key: &str) -> Option<&[u8]> {
        self.module.attributes(self.function.header().attributes).find_map(|attribute| match attribute {
            Attribute::Text(name, Some(value)) if &self.context[name] == key.as_bytes() => Some(&self.context[value]),
            _ => None,
        })
    }

    fn asks_for(&self, key: &str, value: &str) -> bool {
        self.setting(key) == Some(value.as_bytes())
    }

    fn may_use_avx(&self) -> bool {
        self.setting("target-features")
            .is_some_and(|all| all.split(|&byte| byte == b',').any(|one| one.starts_with(b"+avx")))
    }

    fn machine_block(&self, block: Block) -> usize {
        self.code.function.block_of[block].expect("a reachable block has a machine block")
    }

    /// The instructions whose values a block receives as parameters: its phis, then its landing pad.
    fn received(&self, block: Block) -> impl Iterator<Item = Inst> + use<'_> {
        self.function.insts(block).take_while(|&inst| matches!(self.function.op(inst), Op::Phi | Op::LandingPad))
    }

    fn declare_block(&mut self, block: Block) -> Result<()> {
        let mut params = Vec::new();
        for inst in self.received(block).collect::<Vec<_>>() {
            self.code.source = Some(inst);
            params.extend(self.fresh_registers(self.function.ty(inst))?);
        }
        for (position, phi) in self.function.phis(block).enumerate() {
            for entry in self.function.phi_entries(phi) {
                let inputs = self.phi_inputs.entry((entry.block, block)).or_default();
                inputs.extend((inputs.len() == position).then_some(entry.value));
            }
        }
        let (is_edge, is_cold) = (self.plan.is_hopped_over(block), self.plan.is_cold(block));
        let id = self.code.add_block(MachineBlock { params, is_edge, is_cold, ..MachineBlock::default() });
        self.code.function.block_of[block] = Some(id);
        Ok(())
    }

    fn receive_phis(&mut self, block: Block) -> Result<()> {
        let mut params = self.code.function.blocks[self.code.block].params.clone().into_iter();
        for inst in self.received(block).collect::<Vec<_>>() {
            self.code.source = Some(inst);
            let count = super::scalar::register_count(self.types, self.function.ty(inst))?;
            self.define(inst, params.by_ref().take(count).collect())?;
        }
        Ok(())
    }

    fn fresh_registers(&mut self, ty: Type) -> Result<Registers> {
        let classes = leaves(self.types, ty)?
            .into_iter()
            .flat_map(|leaf| std::iter::repeat_n(leaf.scalar.class(), leaf.scalar.registers()));
        Ok(classes.map(|class| self.code.register(class)).collect())
    }

    fn scalar(&self, value: Value) -> Result<Scalar> {
        Scalar::of(self.types, self.ty(value))
    }

    fn instruction(&mut self, inst: Inst) -> Result<()> {
        let function = self.function;
        let (op, ty, operands) = (function.op(inst), function.ty(inst), function.operands(inst));
        let result = match op {
            _ if op.is_terminator() => return self.terminator(inst),
            Op::Alloca { ty, align } => return self.alloca(inst, ty, align),
            Op::GetElementPtr(source) if ty.is_ptr() => {
                let address = self.element_address(source, ty, operands)?;
                return self.define_address(inst, address);
            }
            Op::Load(_) => return self.load_instruction(inst),
            Op::Store(_) => self.store_instruction(inst).map(|()| Registers::new())?,
            Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => self.atomic(op, operands)?,
            Op::Call(_) => self.call(inst)?,
            Op::VaArg => self.va_arg(operands[0], ty)?,
            Op::Binary(op @ (BinaryOp::SDiv | BinaryOp::UDiv))
                if function.flags(inst).contains(Flags::EXACT)
                    && let Some(quotient) = self.exact_quotient(op, operands[0], operands[1])? =>
            {
                return self.define(inst, one(quotient));
            }
            _ => return self.operation(op, ty, operands).and_then(|result| self.define(inst, result)),
        };
        self.memory_version += 1;
        self.define(inst, result)
    }

    /// An operation that may also be a constant expression, or a step of an expansion.
    fn operation(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Registers> {
        let involves_vector =
            self.is_vector(ty) || operands.first().is_some_and(|&first| self.is_vector(self.ty(first)));
        match (op, operands) {
            (Op::ExtractValue(path) | Op::InsertValue(path), &[aggregate, ref inserted @ ..]) => {
                self.access_aggregate(aggregate, &self.context[path], inserted.first().copied())
            }
            (Op::Select, &[condition, yes, no]) if self.ty(condition) == Type::I1 => {
                self.select_value(condition, yes, no)
            }
            _ if involves_vector => self.vector_operation(op, ty, operands),
            (Op::Binary(op), &[left, right]) => match self.scalar(left)? {
                Scalar::Int(bits) => self.integer_binary(op, bits, left, right).map(one),
                Scalar::Wide(_) => self.wide_binary(op, left, right),
                _ => self.float_binary(op, left, right),
            },
            (Op::FNeg, &[value]) => self.float_negate(value),
            (Op::Cast(op), &[value]) => self.cast(op, value, ty),
            (Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                let condition = self.compare(op, left, right)?;
                Ok(one(self.code.set_if(condition)))
            }
            (Op::Freeze, &[value]) => self.freeze(value),
            (Op::GetElementPtr(source), _) => {
                let address = self.element_address(source, ty, operands)?;
                Ok(one(self.code.address_of(address)))
            }
            _ => unsupported(format!("`{}`", op.name())),
        }
    }
}
