//! Terminators, and the values that flow along edges.
//!
//! regalloc2 wants phis as block parameters, passed only by a plain jump. So an edge out of a branch gets a small
//! block of its own where it needs one; most end up empty and are never emitted.

use ir_syntax::ir::{Block, Inst, Op, Value};
use regalloc2::{RegClass, VReg};

use super::Selector;
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::machine::{BlockId, Ending, MachineBlock};
use crate::x86::registers::Size;
use crate::x86::{Result, unsupported};

/// The one indirect jump of a function that has several `indirectbr`. A block has a single address, so it can
/// have only one edge block. The parameters are the address, then those of each target.
pub(super) struct Dispatch {
    block: BlockId,
    targets: Vec<Block>,
}

impl Selector<'_> {
    pub(super) fn terminator(&mut self, inst: Inst) -> Result<()> {
        match (self.function.op(inst), self.function.operands(inst)) {
            (Op::Ret, value) => self.return_value(value.first().copied()),
            (Op::Br, &[Value::Block(target)]) => self.jump(target, &[]),
            (Op::Br, &[condition, Value::Block(yes), Value::Block(no)]) => {
                let condition = self.branch_condition(condition)?;
                let successors = vec![self.branch_target(yes)?, self.branch_target(no)?];
                self.code.end_block(Ending::Branch(condition), successors);
                Ok(())
            }
            (Op::Switch, _) => self.switch(inst),
            (Op::IndirectBr, operands) => self.indirect_branch(operands[0]),
            (Op::Invoke(_), _) => self.invoke(inst),
            (Op::Resume, &[exception]) => self.resume(exception),
            (Op::Unreachable, _) => {
                self.stop();
                Ok(())
            }
            (op, _) => unsupported(format!("`{}`", op.name())),
        }
    }

    pub(super) fn stop(&mut self) {
        self.code.line(Plain("ud2"), []).end_block(Ending::Stop, Vec::new());
    }

    /// What the target's phis take on an edge from the current block; zeros if there is no such edge.
    fn phi_arguments(&mut self, target: Block) -> Result<Vec<VReg>> {
        let (function, mut arguments) = (self.function, Vec::new());
        let inputs = self.phi_inputs.get(&(self.block, target)).cloned();
        for (position, phi) in function.phis(target).enumerate() {
            arguments.extend(match &inputs {
                Some(inputs) => self.registers(inputs[position])?,
                None => self.zeros(function.ty(phi))?,
            });
        }
        Ok(arguments)
    }

    /// Ends the current machine block with a jump. `extra` are the values for a landing pad.
    pub(super) fn jump(&mut self, target: Block, extra: &[VReg]) -> Result<()> {
        let mut arguments = self.phi_arguments(target)?;
        arguments.extend(extra);
        self.code.end_block(Ending::Jump(arguments), vec![self.machine_block(target)]);
        Ok(())
    }

    /// A new edge block, whose code `fill` makes. The open instruction stays open.
    pub(super) fn edge_block(&mut self, target: Block, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<BlockId> {
        let edge = self.code.add_block(MachineBlock {
            is_edge: true,
            is_cold: self.plan.is_cold(target),
            ..MachineBlock::default()
        });
        let (current, open) = (std::mem::replace(&mut self.code.block, edge), std::mem::take(&mut self.code.open));
        self.code.flags_in = None;
        fill(self)?;
        (self.code.block, self.code.open) = (current, open);
        Ok(edge)
    }

    pub(super) fn edge(&mut self, target: Block) -> Result<BlockId> {
        self.edge_block(target, |selector| selector.jump(target, &[]))
    }

    fn branch_target(&mut self, target: Block) -> Result<BlockId> {
        let is_plain = self.cfg.predecessors(target).len() == 1 && self.function.phis(target).next().is_none();
        if is_plain { Ok(self.machine_block(target)) } else { self.edge(target) }
    }

    /// The targets of the `indirectbr` of these blocks, each once.
    fn indirect_targets(&self, sources: &[Block]) -> Vec<Block> {
        let mut targets: Vec<Block> = sources.iter().flat_map(|&source| self.function.successors(source)).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    fn indirect_branch(&mut self, address: Value) -> Result<()> {
        let address = self.register(address)?;
        if self.dispatch.is_none() {
            let is_indirect = |&block: &Block| {
                self.function.terminator(block).is_some_and(|last| self.function.op(last) == Op::IndirectBr)
            };
            let sources: Vec<Block> = self.cfg.reverse_postorder().iter().copied().filter(is_indirect).collect();
            let targets = self.indirect_targets(&sources);
            if sources.len() == 1 {
                let edges = targets.iter().map(|&target| self.edge(target)).collect::<Result<_>>()?;
                self.jump_to_address(address, targets, edges);
                return Ok(());
            }
            self.dispatch = Some(Dispatch { block: self.code.add_block(MachineBlock::default()), targets });
        }
        let (block, targets) =
            self.dispatch.as_ref().map(|dispatch| (dispatch.block, dispatch.targets.clone())).unwrap_or_default();
        let mut arguments = vec![address];
        for target in targets {
            arguments.extend(self.phi_arguments(target)?);
        }
        self.code.end_block(Ending::Jump(arguments), vec![block]);
        Ok(())
    }

    fn jump_to_address(&mut self, address: VReg, targets: Vec<Block>, edges: Vec<BlockId>) {
        let address = self.code.read(address, Size::Quad);
        self.code.line(Plain("jmp"), [address]).end_block(Ending::Indirect(targets), edges);
    }

    pub(super) fn finish_dispatch(&mut self) -> Result<()> {
        let Some(Dispatch { block, targets }) = self.dispatch.take() else { return Ok(()) };
        (self.code.block, self.code.source) = (block, None);
        let (mut params, mut edges) = (vec![self.code.register(RegClass::Int)], Vec::new());
        for &target in &targets {
            let successor = self.machine_block(target);
            let classes: Vec<RegClass> =
                self.code.function.blocks[successor].params.iter().map(|param| param.class()).collect();
            let values: Vec<VReg> = classes.into_iter().map(|class| self.code.register(class)).collect();
            params.extend(&values);
            edges.push(self.edge_block(target, |selector| {
                selector.code.end_block(Ending::Jump(values), vec![successor]);
                Ok(())
            })?);
        }
        self.jump_to_address(params[0], targets, edges);
        self.code.function.blocks[block].params = params;
        Ok(())
    }
}
