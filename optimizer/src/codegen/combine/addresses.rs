//! Moves the sums that make an address into the loads and stores that use it.

use ir_syntax::ir::BinaryOp;

use crate::codegen::low::{Access, BlockId, Constant, Exit, Function, Graph, MAX_OFFSET, Op, Value};
use crate::codegen::registers::Size;
use crate::codegen::target::Processor;

/// So many sums are looked through.
const DEPTH: usize = 6;

#[derive(Clone, Copy, Default)]
struct Usage {
    /// Something needs it in a register: an instruction that is no access, and no sum on the way to one.
    as_value: bool,
    /// It is the next value of a loop's variable, whose last value should die where it is made.
    goes_round: bool,
}

struct Mode {
    base: Value,
    index: Option<(Value, u8)>,
    offset: i64,
}

fn as_sum(function: &Function, value: Value) -> Option<[Value; 2]> {
    if let (Op::Int(BinaryOp::Add, Size::Quad), &[left, right]) = function.produced_by(value)? {
        Some([left, right])
    } else {
        None
    }
}

fn as_scaled(function: &Function, value: Value) -> Option<(Value, u8)> {
    let (Op::Int(BinaryOp::Shl, Size::Quad), &[scaled, count]) = function.produced_by(value)? else { return None };
    if let count @ 1..=4 = function.number(count)? { Some((scaled, 1 << count)) } else { None }
}

fn find_usage(function: &Function, graph: &Graph) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); function.value_count()];
    for &id in graph.order.iter().rev() {
        let block = &function.blocks[id];
        let goes_round = matches!(block.exit, Exit::Jump) && graph.dominates(block.successors[0], id);
        block.args.iter().for_each(|arg| {
            usage[arg.index()] = Usage { as_value: true, goes_round: goes_round || usage[arg.index()].goes_round }
        });
        for inst in block.insts.iter().rev().map(|&inst| function.inst(inst)) {
            let needed = match inst.op {
                Op::Load(_) => &[],
                Op::Store(_) => &inst.args[..1],
                Op::Int(BinaryOp::Add, Size::Quad)
                    if function.number(inst.args[1]).is_some() && !usage[inst.result.index()].as_value =>
                {
                    &[]
                }
                _ => &inst.args[..],
            };
            needed.iter().for_each(|arg| usage[arg.index()].as_value = true);
        }
    }
    usage
}

pub(crate) fn fold(function: &mut Function, graph: &Graph, target: &dyn Processor) {
    let usage = find_usage(function, graph);
    for &block in &graph.order {
        for id in function.blocks[block].copy_of_insts() {
            let inst = function.inst(id);
            let (Op::Load(access) | Op::Store(access), Some(&address)) = (inst.op, inst.args.last()) else { continue };
            let Mode { base, index, offset } =
                Matcher { function, graph, target, usage: &usage, block, access }.mode(address);
            let inst = &mut function.insts[id as usize];
            inst.args.pop();
            inst.args.extend([base].into_iter().chain(index.map(|index| index.0)));
            if let Op::Load(own) | Op::Store(own) = &mut inst.op {
                *own = Access { offset: offset as i32, scale: index.map_or(1, |index| index.1), ..access };
            }
        }
    }
}

struct Matcher<'a> {
    function: &'a Function,
    graph: &'a Graph,
    target: &'a dyn Processor,
    usage: &'a [Usage],
    block: BlockId,
    access: Access,
}

impl Matcher<'_> {
    fn mode(&self, address: Value) -> Mode {
        let mut mode = Mode { base: address, index: None, offset: 0 };
        for _ in 0..DEPTH {
            match self.with_offset(&mode).or_else(|| self.with_index(&mode)) {
                Some(better) if self.fits(&better) => mode = better,
                _ => break,
            }
        }
        mode
    }

    fn fits(&self, mode: &Mode) -> bool {
        mode.offset.unsigned_abs() < MAX_OFFSET
            && self.target.can_address(self.access, mode.offset, mode.index.map(|index| index.1))
    }

    fn as_offset(&self, value: Value) -> Option<(Value, i64)> {
        let [rest, addend] = as_sum(self.function, value).filter(|_| !self.usage[value.index()].goes_round)?;
        Some((rest, self.function.number(addend).filter(|addend| addend.unsigned_abs() < MAX_OFFSET)?))
    }

    fn with_offset(&self, mode: &Mode) -> Option<Mode> {
        if let Some((base, addend)) = self.as_offset(mode.base) {
            return Some(Mode { base, offset: mode.offset + addend, ..*mode });
        }
        let (index, scale) = mode.index?;
        let (index, addend) = self.as_offset(index)?;
        Some(Mode { index: Some((index, scale)), offset: mode.offset + addend * i64::from(scale), ..*mode })
    }

    /// That keeps two registers alive in place of one, so it must save the sum, and not bring it into a loop.
    fn with_index(&self, mode: &Mode) -> Option<Mode> {
        let (function, [left, right]) =
            (self.function, as_sum(self.function, mode.base).filter(|_| mode.index.is_none())?);
        let home = function.producer(mode.base)?.block;
        let is_in_frame = matches!(function.constant(left).or(function.constant(right)), Some(Constant::Frame(..)));
        if !is_in_frame && (self.usage[mode.base.index()].as_value || !self.graph.loops_contain(self.block, home)) {
            return None;
        }
        let swaps = function.constant(right).is_some()
            || function.constant(left).is_none()
                && as_scaled(function, left).is_some()
                && as_scaled(function, right).is_none();
        let (base, index) = if swaps { (right, left) } else { (left, right) };
        let scaled = as_scaled(function, index)
            .filter(|&(_, scale)| self.target.can_address(self.access, mode.offset, Some(scale)));
        Some(Mode { base, index: Some(scaled.unwrap_or((index, 1))), offset: mode.offset })
    }
}
