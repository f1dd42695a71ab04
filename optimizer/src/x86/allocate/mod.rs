//! Register allocation, by regalloc2, after unused instructions are dropped.

mod liveness;
mod prune;

use regalloc2::{
    Block, Function, Inst, InstRange, MachineEnv, Operand, OperandKind, Output, PRegSet, RegClass, RegallocOptions,
    VReg,
};

pub(super) use self::liveness::Liveness;
use super::machine::{BlockId, Ending, Instruction, Line, MachineFunction, Mnemonic, Purpose};
use super::registers::{CALLEE_SAVED, RBP, caller_saved};
use super::{Result, Unsupported};

/// A machine function as regalloc2 wants it: instructions numbered through all blocks, and edges both ways.
pub(super) struct Numbered {
    pub(super) function: MachineFunction,
    /// The machine block at each place in regalloc2's order, and the reverse.
    order: Vec<BlockId>,
    places: Vec<Block>,
    instructions: Vec<(BlockId, usize)>,
    starts: Vec<usize>,
    successors: Vec<Vec<Block>>,
    predecessors: Vec<Vec<Block>>,
    watched: Vec<(VReg, Inst, Inst, u32)>,
}

pub(super) struct Allocated {
    pub(super) code: Numbered,
    pub(super) output: Output,
}

/// The output's debug locations say where each of the `watched` registers went, by its index there.
pub(super) fn allocate(mut function: MachineFunction, watched: &[VReg]) -> Result<Allocated> {
    drop_unused(&mut function);
    let mut code = Numbered::new(function);
    let end = Inst::new(code.instructions.len());
    code.watched = (0..).zip(watched).map(|(index, &register)| (register, Inst::new(0), end, index)).collect();
    code.watched.sort_unstable();
    let saved = CALLEE_SAVED.into_iter().filter(|&register| register != RBP || !code.function.has_frame_pointer);
    let machine = MachineEnv {
        preferred_regs_by_class: [caller_saved(RegClass::Int), caller_saved(RegClass::Float), PRegSet::empty()],
        non_preferred_regs_by_class: [saved.collect(), PRegSet::empty(), PRegSet::empty()],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    // That check takes quadratic time.
    let validate_ssa = cfg!(debug_assertions) && code.order.len() < 10_000;
    let options = RegallocOptions { validate_ssa, ..RegallocOptions::default() };
    let output = regalloc2::run(&code, &machine, &options);
    let output = output.map_err(|error| Unsupported(format!("this function: register allocation failed ({error})")))?;
    let mut allocated = Allocated { code, output };
    prune::prune(&mut allocated);
    Ok(allocated)
}

/// Selection computes every address, load and compare where it is defined, though most are then folded into their users.
fn drop_unused(function: &mut MachineFunction) {
    fn reads(instruction: &Instruction) -> impl Iterator<Item = VReg> {
        instruction.operands.iter().filter(|operand| operand.kind() == OperandKind::Use).map(|operand| operand.vreg())
    }
    let mut uses = vec![0u32; function.registers];
    for block in &function.blocks {
        let passed = if let Ending::Jump(values) = &block.ending { &values[..] } else { &[] };
        let read = block.instructions.iter().flat_map(reads);
        read.chain(passed.iter().copied()).for_each(|register| uses[register.vreg()] += 1);
    }
    let mut stays = Vec::new();
    for block in function.blocks.iter_mut().rev() {
        let mut flags_are_used = matches!(block.ending, Ending::Branch(_));
        for instruction in block.instructions.iter().rev() {
            let is_used = |operand: &Operand| operand.kind() == OperandKind::Def && uses[operand.vreg().vreg()] > 0;
            let is_needed = match instruction.purpose {
                Purpose::Effect => true,
                Purpose::Flags => std::mem::take(&mut flags_are_used),
                Purpose::Value => false,
            } || instruction.operands.iter().any(is_used);
            if is_needed {
                let tests =
                    |line: &&Line| line.reads_flags() || matches!(line.mnemonic, Mnemonic::Sized("cmp" | "test"));
                flags_are_used = instruction.lines.iter().find(tests).map_or(flags_are_used, Line::reads_flags);
            } else {
                reads(instruction).for_each(|register| uses[register.vreg()] -= 1);
            }
            stays.push(is_needed);
        }
        block.instructions.retain(|_| stays.pop() == Some(true));
    }
}

impl Numbered {
    fn new(function: MachineFunction) -> Self {
        // An edge's block goes right after its source, which keeps live ranges short.
        let with_edges = |id: BlockId| {
            let edges = function.blocks[id].successors.iter().copied().filter(|&next| function.blocks[next].is_edge);
            [id].into_iter().chain(edges)
        };
        let order: Vec<BlockId> =
            (0..function.blocks.len()).filter(|&id| !function.blocks[id].is_edge).flat_map(with_edges).collect();
        let mut places = vec![Block::invalid(); function.blocks.len()];
        order.iter().enumerate().for_each(|(place, &id)| places[id] = Block::new(place));
        let (mut instructions, mut starts, mut successors) = (Vec::new(), vec![0], Vec::new());
        let mut predecessors = vec![Vec::new(); order.len()];
        for &id in &order {
            let block = &function.blocks[id];
            instructions.extend((0..block.instructions.len()).map(|index| (id, index)));
            starts.push(instructions.len());
            successors.push(block.successors.iter().map(|&next| places[next]).collect());
            block.successors.iter().for_each(|&next| predecessors[places[next].index()].push(places[id]));
        }
        Self { function, order, places, instructions, starts, successors, predecessors, watched: Vec::new() }
    }

    pub(super) fn place(&self, block: BlockId) -> Block {
        self.places[block]
    }

    pub(super) fn instruction(&self, inst: Inst) -> &Instruction {
        let (block, index) = self.instructions[inst.index()];
        &self.function.blocks[block].instructions[index]
    }

    /// For a terminator, whether its block has successors.
    fn continues(&self, inst: Inst) -> Option<bool> {
        let (block, index) = self.instructions[inst.index()];
        let block = &self.function.blocks[block];
        (index + 1 == block.instructions.len()).then_some(!block.successors.is_empty())
    }
}

impl Function for Numbered {
    fn num_insts(&self) -> usize {
        self.instructions.len()
    }

    fn num_blocks(&self) -> usize {
        self.order.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        InstRange::new(Inst::new(self.starts[block.index()]), Inst::new(self.starts[block.index() + 1]))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.successors[block.index()]
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.function.blocks[self.order[block.index()]].params
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.continues(inst) == Some(false)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.continues(inst) == Some(true)
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        match &self.function.blocks[self.order[block.index()]].ending {
            Ending::Jump(values) => values,
            _ => &[],
        }
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.instruction(inst).operands
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        self.instruction(inst).clobbers
    }

    fn num_vregs(&self) -> usize {
        self.function.registers
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Int { 1 } else { 2 }
    }

    fn debug_value_labels(&self) -> &[(VReg, Inst, Inst, u32)] {
        &self.watched
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.function.blocks[self.order[block.index()]].is_cold
    }
}
