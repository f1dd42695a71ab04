//! A phi that gathers values by one operation, which may take them in any order.
//!
//! Its *chain* is everything in the loop that depends on it. Each link applies the operation to an earlier link and
//! another value, or chooses between earlier links, and nothing else looks at a partial result.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{BinaryOp, Flags, FloatPredicate, Inst, IntPredicate, Op, Value};
use ir_syntax::meaning::{self, Extreme, Intrinsic, Order, Sign};

use super::evolution::{Evolutions, Reading};
use super::loops::{Loop, Loops};
use super::range::IntRange;

const MAX_LINKS: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Reduction {
    pub(crate) operation: meaning::Reduction,
    /// The phi comes first.
    pub(crate) chain: Vec<Inst>,
    /// Only for [`Self::of_last`]: a number that the operation never picks over an assigned one.
    pub(crate) unassigned: Option<i128>,
}

/// Why a phi is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Hindrance {
    /// This instruction does something else with a partial result.
    Use(Inst),
    /// These operations on floats would give another result in another order, since they lack the flags.
    Order(Vec<Inst>, Flags),
}

impl Reduction {
    /// `next` is what the phi takes on the back edge.
    pub(crate) fn of(editor: &Editor, loops: &Loops, id: Loop, phi: Inst, next: Value) -> Result<Self, Hindrance> {
        let chain = chain_of(editor, loops, id, phi)?;
        let is_link = |value: &Value| value.inst().is_some_and(|inst| chain.contains(&inst));
        let (mut operation, mut steps) = (None, Vec::new());
        for &link in &chain[1..] {
            let operands = editor.operands(link);
            let only_chooses = match editor.op(link) {
                Op::Phi => editor.block_of(link) != loops.header(id) && operands.iter().step_by(2).all(is_link),
                Op::Select => !is_link(&operands[0]) && operands[1..].iter().all(is_link),
                // It is judged with its `select`.
                Op::ICmp(_) | Op::FCmp(_) => {
                    editor.use_count(link) == 1 && editor.uses(link).all(|at| extreme(editor, at.inst).is_some())
                }
                _ => false,
            };
            if !only_chooses {
                let own = step(editor, link, is_link).filter(|&own| *operation.get_or_insert(own) == own);
                steps.push(own.map(|_| link).ok_or(Hindrance::Use(link))?);
            }
        }
        let is_closed = is_link(&next) && editor.ty(next) == editor.ty(phi);
        let operation = operation.filter(|_| is_closed).ok_or(Hindrance::Use(phi))?;
        let needed = needed_flags(operation, steps.iter().all(|&it| editor.op(it).call().is_some()));
        steps.retain(|&step| !editor.flags(step).contains(needed));
        if steps.is_empty() {
            Ok(Self { operation, chain, unassigned: None })
        } else {
            Err(Hindrance::Order(steps, needed))
        }
    }

    /// A phi that some iterations set to a constant, or to a counter that cannot wrap. The last value that it was given
    /// is then the greatest, or the least.
    pub(crate) fn of_last(editor: &Editor, evolutions: &Evolutions<'_>, phi: Inst, next: Value) -> Option<Self> {
        let chain = chain_of(editor, evolutions.loops, evolutions.id, phi).ok()?;
        let is_link = |value: &Value| value.inst().is_some_and(|inst| chain.contains(&inst));
        let mut assigned: Vec<Value> = Vec::new();
        for &link in &chain[1..] {
            match (editor.op(link), editor.operands(link)) {
                (Op::Select, [condition, arms @ ..]) if !is_link(condition) => assigned.extend(arms),
                (Op::Phi, entries) if editor.block_of(link) != editor.block_of(phi) => {
                    assigned.extend(entries.iter().step_by(2))
                }
                _ => return None,
            }
        }
        assigned.retain(|value| !is_link(value));
        let value = *assigned.first().filter(|&first| is_link(&next) && assigned.iter().all(|other| other == first))?;
        let affine = evolutions.affine(value, Reading::Signed).filter(|affine| affine.assumed.is_empty())?;
        let range = IntRange { bits: editor.ty(phi).int_bits()?, signed: true };
        let rises = affine
            .step
            .as_constant()
            .map(|step| step > 0 || step == 0 && affine.first.as_constant() != Some(range.min()))?;
        let (behind, order) = (if rises { -1 } else { 1 }, Order::Integer(Sign::Signed));
        let is_beyond = (range.limit(behind) - evolutions.extreme(&affine.first, behind)?).signum() == behind;
        let operation = meaning::Reduction::Extreme(if rises { Extreme::Max(order) } else { Extreme::Min(order) });
        is_beyond.then_some(Self { operation, chain, unassigned: Some(range.limit(behind)) })
    }
}

fn chain_of(editor: &Editor, loops: &Loops, id: Loop, phi: Inst) -> Result<Vec<Inst>, Hindrance> {
    let (mut chain, mut visited) = (vec![phi], 0);
    while let Some(&link) = chain.get(visited) {
        for user in editor.uses(link).map(|at| at.inst) {
            if loops.contains(id, editor.block_of(user)) && !chain.contains(&user) {
                chain.push(user);
            }
            if chain.len() > MAX_LINKS {
                return Err(Hindrance::Use(link));
            }
        }
        visited += 1;
    }
    Ok(chain)
}

fn needed_flags(operation: meaning::Reduction, all_are_calls: bool) -> Flags {
    match operation {
        meaning::Reduction::Binary(op) if op.is_float() => Flags::REASSOC,
        meaning::Reduction::Extreme(Extreme::Min(Order::QuietNanLoses) | Extreme::Max(Order::QuietNanLoses)) => {
            if all_are_calls {
                Flags::NNAN
            } else {
                Flags::NNAN | Flags::NSZ
            }
        }
        _ => Flags::empty(),
    }
}

/// The operation by which the instruction adds a value to one earlier link.
fn step(editor: &Editor, inst: Inst, is_link: impl Fn(&Value) -> bool) -> Option<meaning::Reduction> {
    use BinaryOp::*;
    use meaning::Reduction::{Binary, Extreme as Picked};
    let only_link = |values: &[Value]| {
        let mut places = (0..values.len()).filter(|&place| is_link(&values[place]));
        places.next().filter(|_| places.next().is_none())
    };
    match (editor.op(inst), editor.called_intrinsic(inst)) {
        (Op::Binary(op), _) => match (op, only_link(editor.operands(inst))?) {
            (Add | Mul | And | Or | Xor | FAdd | FMul, _) => Some(Binary(op)),
            (Sub, 0) => Some(Binary(Add)),
            (FSub, 0) => Some(Binary(FAdd)),
            _ => None,
        },
        (Op::Select, _) => only_link(&editor.operands(inst)[1..]).and(extreme(editor, inst)).map(Picked),
        (_, Some(Intrinsic::Extreme(Extreme::Min(Order::NanLoses) | Extreme::Max(Order::NanLoses)))) => None,
        (_, Some(Intrinsic::Extreme(extreme))) => only_link(editor.call_args(inst)).map(|_| Picked(extreme)),
        (_, Some(Intrinsic::MultiplyAdd)) => (only_link(editor.call_args(inst))? == 2).then_some(Binary(FAdd)),
        _ => None,
    }
}

/// A `select` between the two sides of its compare.
fn extreme(editor: &Editor, select: Inst) -> Option<Extreme> {
    let (Op::Select, &[condition, yes, no]) = (editor.op(select), editor.operands(select)) else { return None };
    let (op, &[left, right]) = editor.definition(condition)? else { return None };
    let (is_less, order) = match op {
        Op::ICmp(test) if !test.is_equality() && editor.ty(yes).is_int() => {
            use IntPredicate::*;
            let sign = if test.is_signed() { Sign::Signed } else { Sign::Unsigned };
            (matches!(test, Ult | Ule | Slt | Sle), Order::Integer(sign))
        }
        Op::FCmp(test) => {
            use FloatPredicate::*;
            let is_less = matches!(test, Olt | Ole | Ult | Ule);
            (is_less || matches!(test, Ogt | Oge | Ugt | Uge)).then_some((is_less, Order::QuietNanLoses))?
        }
        _ => return None,
    };
    let picks_left = [(left, right), (right, left)].iter().position(|&sides| sides == (yes, no))? == 0;
    Some(if picks_left == is_less { Extreme::Min(order) } else { Extreme::Max(order) })
}
