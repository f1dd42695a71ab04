//! Instruction selection: one pass over the blocks in reverse postorder, so each value is lowered before its uses.
//!
//! Constants and stack addresses are made again at each use. An address is remembered as a base, an index and an
//! offset, which a load or store takes as its operand. A compare is made again by the branch or `select` that uses it.

mod atomics;
mod bits;
mod builder;
mod calls;
mod casts;
mod compare;
mod control;
mod exceptions;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod params;
mod switch;
mod values;
mod wide;

use cranelift_entity::SecondaryMap;
use ir_syntax::Module;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{AttributeKind, Block, Context, Function, Inst, Op, Type, TypeTable, Value};
use regalloc2::VReg;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::builder::Builder;
use self::control::Dispatch;
use self::params::Frame;
use self::values::Place;
use super::machine::{MachineBlock, MachineFunction};
use super::scalar::{Scalar, leaves};
use super::{Result, Unsupported, unsupported};
use crate::layout::EmitPlan;

/// The registers of a value: one for each scalar in it, or two for a wide integer.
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
    params: Vec<Place>,
    frame: Frame,
    /// What each block's phis take from each predecessor.
    phi_inputs: FxHashMap<(Block, Block), Vec<Value>>,
    /// The function calls something like `setjmp`. When that returns again, a spill slot may have been reused,
    /// so every value gets a stack slot of its own.
    returns_twice: bool,
    /// The compares that only branches and selects of their own block use.
    fused: SecondaryMap<Inst, bool>,
    dispatch: Option<Dispatch>,
    actions: FxHashMap<Block, usize>,
    block: Block,
}

/// The error has the instruction that it is about, unless it is about the header.
pub(super) fn select(
    module: &Module,
    function: &Function,
    plan: &EmitPlan,
) -> Result<MachineFunction, (Option<Inst>, Unsupported)> {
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
        returns_twice: function
            .all_insts()
            .any(|inst| module.call_has_attribute(function, inst, AttributeKind::ReturnsTwice)),
        fused: compare::fused_compares(function),
        dispatch: None,
        actions: FxHashMap::default(),
        block: function.entry(),
    };
    match selector.run() {
        Ok(()) => Ok(selector.code.function),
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
            self.receive_phis(block)?;
            for inst in function
                .insts(block)
                .filter(|&inst| !matches!(function.op(inst), Op::Phi | Op::LandingPad | Op::Debug(_)))
            {
                self.code.source = Some(inst);
                self.instruction(inst)?;
            }
        }
        self.finish_dispatch()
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
        Scalar::of(self.types, self.function.ty(value))
    }

    fn instruction(&mut self, inst: Inst) -> Result<()> {
        let function = self.function;
        let (op, ty, operands) = (function.op(inst), function.ty(inst), function.operands(inst));
        let result = match op {
            _ if op.is_terminator() => return self.terminator(inst),
            _ if self.fused[inst] => return Ok(()),
            Op::Alloca { ty, align } => return self.alloca(inst, ty, align),
            Op::GetElementPtr(source) => {
                let address = self.element_address(source, ty, operands)?;
                return self.define_address(inst, address);
            }
            Op::Load(_) | Op::Store(_) => self.load_or_store(inst)?,
            Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => self.atomic(op, operands)?,
            Op::Call(_) => self.call(inst)?,
            Op::VaArg => self.va_arg(operands[0], ty)?,
            _ => self.operation(op, ty, operands)?,
        };
        self.define(inst, result)
    }

    /// An operation that may also be a constant expression.
    fn operation(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Registers> {
        match (op, operands) {
            (Op::Binary(op), &[left, right]) => match self.scalar(left)? {
                Scalar::Int(bits) => self.integer_binary(op, bits, left, right).map(one),
                Scalar::Wide(_) => self.wide_binary(op, left, right),
                Scalar::Float(precision) => self.float_binary(op, precision, left, right).map(one),
            },
            (Op::FNeg, &[value]) => self.float_negate(value).map(one),
            (Op::Cast(op), &[value]) => self.cast(op, value, Scalar::of(self.types, ty)?),
            (Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                let condition = self.compare(op, left, right)?;
                Ok(one(self.code.set_if(condition)))
            }
            (Op::Select, &[condition, yes, no]) => self.select_value(condition, yes, no),
            (Op::Freeze, &[value]) => self.registers(value),
            (Op::GetElementPtr(source), _) => {
                let address = self.element_address(source, ty, operands)?;
                Ok(one(self.code.address_of(address)))
            }
            (Op::ExtractValue(path) | Op::InsertValue(path), &[aggregate, ref inserted @ ..]) => {
                self.access_aggregate(aggregate, &self.context[path], inserted.first().copied())
            }
            _ => unsupported(format!("`{}`", op.name())),
        }
    }
}
