//! What the form of code alone says.
//!
//! A block's *shape* is its instructions, with its own values numbered in order, and what it hands to the phis after it.
//! Two blocks of one shape do the same. A value from outside dominates both, so either can stand for the other.

use ir_syntax::Module;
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

/// Whether two values are computed in the very same way, if the `assumed` two are. One that is only equal to the other
/// may be poison where that is not.
pub(crate) fn are_alike(function: &Function, [one, other]: [Value; 2], assumed: Option<[Inst; 2]>, depth: u32) -> bool {
    let Some((one, other)) = one.inst().zip(other.inst()).filter(|_| one != other) else { return one == other };
    if assumed == Some([one, other]) {
        return true;
    }
    let outline = |inst| (function.op(inst), function.ty(inst), function.flags(inst), function.operands(inst).len());
    let mut operands = function.operands(one).iter().zip(function.operands(other));
    depth > 0
        && matches!(function.op(one), Op::Binary(_) | Op::Cast(_) | Op::GetElementPtr(_) | Op::Select | Op::ICmp(_))
        && outline(one) == outline(other)
        && operands.all(|(&one, &other)| are_alike(function, [one, other], assumed, depth - 1))
}

/// Where a block jumps that does nothing else, unless its address is taken.
pub(crate) fn only_jumps_to(module: &Module, function: &Function, block: Block) -> Option<Block> {
    let target = function.jump_target(function.terminator(block)?)?;
    let is_empty = function.insts_backwards(block).skip(1).all(|inst| function.op(inst).is_debug());
    (is_empty && !module.is_address_taken(function, block)).then_some(target)
}
