//! Writes a function's blocks in the order of its emit plan, with the jumps that the plan says.
//!
//! The moves that carry values along an edge go inline if the edge falls through or is jumped anyway, and before
//! the branch if the other edge cannot notice them. Otherwise they go into a stub after the last block.

mod frame;
mod liveness;
mod syntax;
mod unwind;

use std::sync::Arc;

use ir_syntax::ir::{Block, Function, Inst, Name};
use ir_syntax::{Located, Module};
use regalloc2::{Allocation, Edit, InstOrEdit};

use self::frame::Frame;
use self::liveness::Liveness;
use self::unwind::CallSite;
use super::allocate::Allocated;
use super::machine::Mnemonic::{Conditional, Plain};
use super::machine::{Arg, BlockId, Ending, Line, MachineFunction};
use super::registers::{Cc, Condition};
use super::symbols::{Section, binding_directives, section_directive, symbol, taken_label};
use super::{Listing, Result, Syntax};
use crate::layout::{EmitPlan, Exit};

const TEXT: Section = Section(".text", "ax", "progbits");

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) syntax: Syntax,
    pub(super) directives: bool,
    /// The function's number in its file, which keeps labels apart.
    pub(super) ordinal: Option<usize>,
}

struct Emitter<'a> {
    module: &'a Module,
    function: Located<'a, Arc<Function>>,
    plan: &'a EmitPlan,
    allocated: &'a Allocated,
    machine: &'a MachineFunction,
    style: Style,
    frame: Frame,
    liveness: Liveness,
    /// The IR block of each machine block that has one.
    ir_blocks: Vec<Option<Block>>,
    /// Edge blocks that are jumped to and so need their own code, each with the branch that it serves.
    stubs: Vec<(BlockId, Option<u32>)>,
    is_stub: Vec<bool>,
    call_sites: Vec<CallSite>,
    labels: u32,
    /// What the lines now being written serve.
    source: Option<u32>,
    listing: Listing,
}

pub(super) fn emit(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    plan: &EmitPlan,
    allocated: &Allocated,
    style: Style,
) -> Result<Listing> {
    let machine = &allocated.code.function;
    let mut ir_blocks = vec![None; machine.blocks.len()];
    function.blocks().for_each(|block| machine.block_of[block].into_iter().for_each(|id| ir_blocks[id] = Some(block)));
    let mut emitter = Emitter {
        module,
        function,
        plan,
        allocated,
        machine,
        style,
        frame: Frame::new(allocated)?,
        liveness: Liveness::new(allocated),
        ir_blocks,
        stubs: Vec::new(),
        is_stub: vec![false; machine.blocks.len()],
        call_sites: Vec::new(),
        labels: machine.labels,
        source: None,
        listing: Listing::default(),
    };
    emitter.function()?;
    Ok(emitter.listing)
}

impl Emitter<'_> {
    fn put(&mut self, line: &str) {
        self.listing.text.push_str(line);
        self.listing.text.push('\n');
        self.listing.sources.push(self.source);
    }

    /// Whole lines that only the assembler needs.
    fn directives(&mut self, lines: &str) {
        if self.style.directives {
            self.listing.text.push_str(lines);
            self.listing.sources.extend(lines.matches('\n').map(|_| None));
        }
    }

    /// A label of this function. No two kinds start with the same letter.
    fn label(&self, kind: &str, which: impl std::fmt::Display) -> String {
        match self.style.ordinal {
            Some(ordinal) => format!(".L{kind}{ordinal}_{which}"),
            None if kind == "b" => format!(".{which}"),
            None => format!(".L{kind}{which}"),
        }
    }

    fn local_label(&self, number: u32) -> String {
        self.label("t", number)
    }

    fn fresh_label(&mut self) -> String {
        self.labels += 1;
        self.local_label(self.labels - 1)
    }

    fn block_label(&self, id: BlockId) -> String {
        let Some(block) = self.ir_blocks[id].filter(|_| !self.machine.blocks[id].is_edge) else {
            return self.label("stub", id);
        };
        let name = self.function.block_name(block);
        let text = self.module.context().name_text(name);
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
        match name {
            Name::Number(number) => self.label("b", format_args!("bb${number}")),
            Name::Text(_) if text.iter().all(is_plain) => self.label("b", String::from_utf8_lossy(&text)),
            Name::Text(_) => {
                let readable: String =
                    text.iter().map(|byte| if is_plain(byte) { char::from(*byte) } else { '_' }).collect();
                self.label("b", format_args!("{readable}$${id}"))
            }
        }
    }

    fn offset_of(&self, inst: Option<Inst>) -> u32 {
        self.function.base() + inst.map_or(self.function.header().span, |inst| self.function.span(inst)).start
    }

    fn function(&mut self) -> Result<()> {
        let header = self.function.value.header();
        let name = symbol(self.module, header.name)?;
        let section = section_directive(self.module, header, TEXT, true)?;
        let align = header.align.map_or(16, |align| align.bytes().max(16));
        self.directives(&format!(
            "{section}{}\t.type {name},@function\n\t.balign {align}\n",
            binding_directives(header, &name)
        ));
        self.source = Some(self.offset_of(None));
        self.put(&format!("{name}:"));
        self.start_unwind_info();
        self.prologue();

        let order: Vec<BlockId> = self.plan.order().iter().filter_map(|&block| self.machine.block_of[block]).collect();
        let shared = (0..self.machine.blocks.len())
            .filter(|&id| self.ir_blocks[id].is_none() && !self.machine.blocks[id].is_edge);
        let order: Vec<BlockId> = order.into_iter().chain(shared).collect();
        for (place, &id) in order.iter().enumerate() {
            self.block(id, order.get(place + 1).copied());
        }
        self.unreached_addresses();
        for (stub, source) in std::mem::take(&mut self.stubs) {
            self.source = source;
            self.put(&format!(
                "{}:  # stub: moves on the way to {}",
                self.block_label(stub),
                self.block_label(self.destination(stub))
            ));
            self.follow(stub, false);
        }
        self.source = None;
        self.directives(&format!("{}:\n\t.cfi_endproc\n", self.label("end", "")));
        self.in_att_syntax(|emitter| emitter.directives(&format!("\t.size {name}, .-{name}\n")));
        self.jump_tables()?;
        self.exception_tables()
    }

    /// Where an edge block leads; any other block itself.
    fn destination(&self, id: BlockId) -> BlockId {
        let block = &self.machine.blocks[id];
        if block.is_edge { block.successors[0] } else { id }
    }

    fn steps(&self, id: BlockId) -> impl Iterator<Item = InstOrEdit<'_>> {
        self.allocated.output.block_insts_and_edits(&self.allocated.code, self.allocated.code.place(id))
    }

    fn has_moves(&self, id: BlockId) -> bool {
        let has_code =
            |step| !matches!(step, InstOrEdit::Inst(inst) if self.allocated.code.instruction(inst).lines.is_empty());
        self.machine.blocks[id].is_edge && self.steps(id).any(has_code)
    }

    /// The label that leads along an edge, through a stub if the edge has moves.
    fn target(&mut self, id: BlockId) -> String {
        if !self.has_moves(id) {
            return self.block_label(self.destination(id));
        }
        if !std::mem::replace(&mut self.is_stub[id], true) {
            self.stubs.push((id, self.source));
        }
        self.block_label(id)
    }

    /// An edge's moves, and the jump to where it leads unless that comes next.
    fn follow(&mut self, id: BlockId, falls_through: bool) {
        if self.machine.blocks[id].is_edge {
            self.body(id, None);
        }
        if !falls_through {
            self.jump(Plain("jmp"), &self.block_label(self.destination(id)));
        }
    }

    /// The block's instructions and moves. Those of an edge block count as its branch's.
    fn body(&mut self, id: BlockId, next: Option<BlockId>) {
        let (allocated, block) = (self.allocated, &self.machine.blocks[id]);
        let mut moves: Vec<(Allocation, Allocation)> = Vec::new();
        let mut left = block.instructions.len();
        for step in allocated.output.block_insts_and_edits(&allocated.code, allocated.code.place(id)) {
            let inst = match step {
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    moves.push((to, from));
                    continue;
                }
                InstOrEdit::Inst(inst) => inst,
            };
            let instruction = allocated.code.instruction(inst);
            if !block.is_edge {
                self.source = Some(self.offset_of(instruction.source));
            }
            moves.drain(..).for_each(|(to, from)| self.copy(to, from));
            left -= 1;
            let mut lines = &instruction.lines[..];
            if let [rest @ .., Line { mnemonic: Plain("jmp"), args }] = lines
                && let [Arg::Successor(index)] = args[..]
                && !self.has_moves(block.successors[index])
                && Some(self.destination(block.successors[index])) == next
            {
                lines = rest;
            }
            let call_site = if let (0, &Ending::Invoke { action }) = (left, &block.ending) {
                Some(self.start_call_site(action))
            } else {
                None
            };
            lines.iter().for_each(|line| self.line(line, allocated.output.inst_allocs(inst), id));
            if let Some(site) = call_site {
                self.end_call_site(site, block.successors[1]);
            }
        }
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        let (machine, ir_block) = (self.machine, self.ir_blocks[id]);
        if ir_block.is_some_and(|block| self.plan.is_loop_top(block) && !self.plan.is_cold(block)) {
            self.directives("\t.p2align 4\n");
        }
        if id != 0 {
            self.source = ir_block.map(|block| self.function.base() + self.function.label_span(block).start);
            self.put(&format!("{}:", self.block_label(id)));
        }
        self.body(id, next);
        let successors = &machine.blocks[id].successors;
        match (&machine.blocks[id].ending, ir_block.map(|block| self.plan.exit(block))) {
            (Ending::Return, _) => self.epilogue(),
            (Ending::Jump(_) | Ending::Invoke { .. }, Some(Exit::Jump { falls_through, .. })) => {
                self.follow(successors[0], falls_through)
            }
            (Ending::Jump(_) | Ending::Invoke { .. }, _) => self.follow(successors[0], false),
            (&Ending::Branch(condition), Some(Exit::Branch { inverted, falls_through, .. })) => {
                let (taken, otherwise) = (successors[usize::from(inverted)], successors[usize::from(!inverted)]);
                self.branch(if inverted { condition.negated() } else { condition }, taken, otherwise, falls_through);
            }
            (&Ending::Branch(condition), _) => self.branch(condition, successors[0], successors[1], false),
            (Ending::Indirect(targets), _) => {
                for (&target, &edge) in targets.iter().zip(successors) {
                    let label = self.target(edge);
                    self.define_address(target, &label);
                }
            }
            // Some of these are reached only through a table.
            (Ending::Switch, _) => successors.iter().for_each(|&edge| _ = self.target(edge)),
            (Ending::Stop, _) => {}
        }
    }

    fn branch(&mut self, condition: Condition, taken: BlockId, otherwise: BlockId, falls_through: bool) {
        let target = if self.has_moves(taken) && self.liveness.may_run_before(self.allocated, taken, otherwise) {
            self.body(taken, None);
            self.block_label(self.destination(taken))
        } else {
            self.target(taken)
        };
        let jump_if = |emitter: &mut Self, cc: Cc, label: &str| emitter.jump(Conditional("j", cc), label);
        match condition {
            Condition::Is(cc) => jump_if(self, cc, &target),
            Condition::Either(one, other) => [one, other].into_iter().for_each(|cc| jump_if(self, cc, &target)),
            Condition::Both(one, other) => {
                let skip = self.fresh_label();
                jump_if(self, one.negated(), &skip);
                jump_if(self, other, &target);
                self.put(&format!("{skip}:"));
            }
        }
        self.follow(otherwise, falls_through);
    }

    fn define_address(&mut self, block: Block, label: &str) {
        if self.module.is_address_taken(&self.function, block) {
            let address = taken_label(self.module, self.function.name(), self.function.block_name(block));
            self.directives(&format!("\t.set {address}, {label}\n"));
        }
    }

    /// A block whose address is taken needs one even if no `indirectbr` leads to it.
    fn unreached_addresses(&mut self) {
        let endings = self.machine.blocks.iter().map(|block| &block.ending);
        let reached = endings
            .filter_map(|ending| if let Ending::Indirect(targets) = ending { Some(&targets[..]) } else { None })
            .next();
        for block in self
            .function
            .value
            .blocks()
            .filter(|block| reached.is_none_or(|sorted| sorted.binary_search(block).is_err()))
        {
            if self.module.is_address_taken(&self.function, block) {
                let label =
                    self.machine.block_of[block].map_or(".".to_owned(), |id| self.block_label(self.destination(id)));
                self.define_address(block, &label);
            }
        }
    }

    fn jump_tables(&mut self) -> Result<()> {
        let machine = self.machine;
        if !machine.tables.is_empty() {
            let section =
                section_directive(self.module, self.function.header(), Section(".rodata", "a", "progbits"), false)?;
            self.directives(&(section + "\t.balign 4\n"));
        }
        for table in &machine.tables {
            let start = self.local_label(table.label);
            self.put(&format!("{start}:  # jump table"));
            for &entry in &table.entries {
                let edge = machine.blocks[table.block].successors[entry];
                let label = self.block_label(if self.is_stub[edge] { edge } else { self.destination(edge) });
                self.put(&format!("\t.long {label}-{start}"));
            }
        }
        Ok(())
    }
}
