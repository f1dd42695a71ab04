//! A block's *shape*: its instructions, with its own values numbered in order, and what it hands to the phis after it.
//!
//! Two blocks of one shape do the same. A value from outside dominates both, so either can stand for the other.

use ir_syntax::ir::{Block, Flags, Function, Inst, Op, Type, Value};
use smallvec::SmallVec;

/// The most instructions, operands of its terminator, and phis after it, of a block that has a shape.
const MAX_SIZE: usize = 24;

pub(crate) type Code = SmallVec<[Inst; MAX_SIZE]>;

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Shape(Vec<Part>);

#[derive(PartialEq, Eq, Hash)]
enum Part {
    Inst(Op, Type, Flags),
    Own(usize),
    Outer(Value),
    Open(Type),
}

/// A block's instructions without its debug records, if it is short, has no phis, and ends in a plain way.
pub(crate) fn code(function: &Function, block: Block) -> Option<Code> {
    let last = function.terminator(block)?;
    let code: Code = function.insts(block).filter(|&inst| !function.op(inst).is_debug()).take(MAX_SIZE).collect();
    let is_plain = matches!(function.op(last), Op::Br | Op::Switch | Op::Ret | Op::Unreachable | Op::Resume);
    let is_short = code.last() == Some(&last) && function.operands(last).len() <= MAX_SIZE;
    (is_plain && is_short && function.op(code[0]) != Op::Phi).then_some(code)
}

impl Shape {
    /// Only these flags count. An operand for which `is_open` holds may be any value of its type. `handed_to`
    /// gives what a phi takes from the block.
    pub(crate) fn of(
        function: &Function,
        code: &Code,
        flags: Flags,
        is_open: impl Fn(Inst, usize) -> bool,
        handed_to: impl Fn(Inst) -> Option<Value>,
    ) -> Option<Self> {
        let block = function.block_of(code[0]);
        let part =
            |value: Value| code.iter().position(|&own| value == own.into()).map_or(Part::Outer(value), Part::Own);
        let mut parts = Vec::with_capacity(4 * code.len());
        for &inst in code {
            parts.push(Part::Inst(function.op(inst), function.ty(inst), function.flags(inst) & flags));
            parts.extend(function.operands(inst).iter().enumerate().map(|(index, &operand)| match part(operand) {
                Part::Outer(_) if is_open(inst, index) => Part::Open(function.ty(operand)),
                fixed => fixed,
            }));
        }
        for (count, phi) in function.successors(block).flat_map(|to| function.phis(to)).enumerate() {
            parts.push(part(handed_to(phi).filter(|_| count < MAX_SIZE)?));
        }
        Some(Self(parts))
    }
}
