//! Vector code that is planned but not yet written, for any number of lanes.
//!
//! A node does to every lane what one scalar instruction does. The constructors simplify as they go, and nodes that no
//! root needs cost nothing. Memory and phis are a pass's *own* nodes, which it prices and writes itself.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use ir_syntax::ir::{BinaryOp, CastOp, Flags, Function, Inst, Op, Type, Value};
use ir_syntax::meaning::{Extreme, Intrinsic, Order};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::known_bits::KnownBits;
use crate::analysis::range::Range;
use crate::target::{Target, Work};

/// Its number is higher than those of its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Id(u32);
entity_impl!(Id, "node");

/// At how many lanes two ways to compute a node are compared.
const TRIAL_LANES: u32 = 32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// These scalars, over and over.
    Pattern(SmallVec<[Value; 2]>),
    Op(Op, Flags),
    /// The value is a last argument that stays scalar.
    Call(Intrinsic, Flags, Option<Value>),
    Reverse,
    /// The lanes of its operands in turns.
    Interleave,
    /// What operand of this number an `Interleave` had.
    Member(u32),
    Own(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) kind: Kind,
    pub(super) element: Type,
    pub(super) operands: SmallVec<[Id; 3]>,
    /// It lends its name and its debug location.
    pub(super) origin: Inst,
    /// It has this many times the graph's lanes.
    pub(super) factor: u32,
    /// It is computed from patterns alone.
    pub(super) is_fixed: bool,
    pub(super) range: Option<Range>,
}

pub(super) struct Graph {
    pub(super) target: Target,
    pub(super) nodes: PrimaryMap<Id, Node>,
    pub(super) narrowed: FxHashMap<(Id, u32), Id>,
}

impl Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Graph {
    pub(super) fn new(target: Target) -> Self {
        Self { target, nodes: PrimaryMap::new(), narrowed: FxHashMap::default() }
    }

    /// With no simplification.
    pub(super) fn add(&mut self, kind: Kind, element: Type, operands: &[Id], origin: Inst) -> Id {
        let factor = match kind {
            Kind::Interleave => operands.len() as u32,
            Kind::Member(_) => 1,
            _ => operands.iter().map(|&operand| self[operand].factor).max().unwrap_or(1),
        };
        let is_fixed = !matches!(kind, Kind::Own(_)) && operands.iter().all(|&operand| self[operand].is_fixed);
        let range = element.int_bits().filter(|&bits| bits <= 64);
        let range = range.map(|bits| self.range_of(&kind, bits, operands).unwrap_or(Range::full(bits)));
        self.nodes.push(Node { kind, element, operands: operands.into(), origin, factor, is_fixed, range })
    }

    fn range_of(&self, kind: &Kind, bits: u32, operands: &[Id]) -> Option<Range> {
        let operand = |index: usize| self[*operands.get(index)?].range;
        Some(match *kind {
            Kind::Op(Op::Binary(op), flags) => operand(0)?.binary(op, flags, operand(1)?),
            Kind::Op(Op::Cast(op), _) => operand(0)?.cast(op, bits),
            Kind::Op(Op::Select, _) => operand(1)?.join(operand(2)?),
            Kind::Call(Intrinsic::Extreme(Extreme::Min(Order::Integer(sign))), ..) => {
                let [left, right] = [operand(0)?, operand(1)?].map(|side| side.read(sign.is_signed()));
                Range::between(bits, left.low.min(right.low), left.high.min(right.high))
            }
            Kind::Call(Intrinsic::Extreme(Extreme::Max(Order::Integer(sign))), ..) => {
                let [left, right] = [operand(0)?, operand(1)?].map(|side| side.read(sign.is_signed()));
                Range::between(bits, left.low.max(right.low), left.high.max(right.high))
            }
            Kind::Call(Intrinsic::Abs, ..) => {
                let signed = operand(0)?.signed;
                Range::between(bits, 0, signed.high.max(-signed.low))
            }
            Kind::Reverse | Kind::Member(_) => operand(0)?,
            _ => return None,
        })
    }

    pub(super) fn pattern(&mut self, function: &Function, values: &[Value], factor: u32, origin: Inst) -> Id {
        let values = if values.iter().all(|&value| value == values[0]) { &values[..1] } else { values };
        let ranges = values.iter().map(|&value| match function.signed_constant(value) {
            Some(number) => Some(Range::between(function.ty(value).int_bits().filter(|&it| it <= 64)?, number, number)),
            None => KnownBits::of(function, value).map(Range::of_bits),
        });
        let range = ranges.reduce(|one, other| Some(one?.join(other?))).flatten();
        let id = self.add(Kind::Pattern(values.into()), function.ty(values[0]), &[], origin);
        (self.nodes[id].range, self.nodes[id].factor) = (range, factor);
        id
    }

    /// A constant with the lanes and the origin of `beside`.
    pub(super) fn int(&mut self, function: &Function, element: Type, number: i128, beside: Id) -> Id {
        let Node { factor, origin, .. } = self[beside];
        self.pattern(function, &[function.context().int(element, number).into()], factor, origin)
    }

    pub(super) fn is_splat(&self, id: Id) -> bool {
        matches!(&self[id].kind, Kind::Pattern(values) if values.len() == 1)
    }

    /// The integer constant in all its lanes, read as signed.
    pub(super) fn constant(&self, id: Id) -> Option<i128> {
        self[id].range.filter(|_| self.is_splat(id))?.constant()
    }

    /// An operation lane by lane.
    pub(super) fn apply(
        &mut self,
        function: &Function,
        kind: Kind,
        element: Type,
        operands: &[Id],
        origin: Inst,
    ) -> Id {
        let is_reversed = |id: &Id| self[*id].kind == Kind::Reverse;
        if operands.iter().any(is_reversed) && operands.iter().all(|id| is_reversed(id) || self.is_splat(*id)) {
            let forward: SmallVec<[Id; 3]> = operands.iter().map(|&id| self.reverse(id)).collect();
            let result = self.apply(function, kind, element, &forward, origin);
            return self.reverse(result);
        }
        let better = match (&kind, operands) {
            (Kind::Op(Op::Select, _), &[condition, yes, no]) => {
                self.better_select(function, condition, yes, no, origin)
            }
            _ => None,
        };
        better.unwrap_or_else(|| {
            let plain = self.add(kind, element, operands, origin);
            self.narrowest(function, plain)
        })
    }

    pub(super) fn op(&mut self, function: &Function, op: Op, element: Type, operands: &[Id], origin: Inst) -> Id {
        self.apply(function, Kind::Op(op, Flags::empty()), element, operands, origin)
    }

    pub(super) fn select(&mut self, function: &Function, condition: Id, yes: Id, no: Id, origin: Inst) -> Id {
        self.op(function, Op::Select, self[yes].element, &[condition, yes, no], origin)
    }

    fn better_select(&mut self, function: &Function, condition: Id, yes: Id, no: Id, origin: Inst) -> Option<Id> {
        use BinaryOp::{Add, Or, Sub, Xor};
        if yes == no {
            return Some(yes);
        }
        if let (Kind::Op(Op::Binary(Xor), _), &[inner, ones]) = (&self[condition].kind, &self[condition].operands[..])
            && self.constant(ones) == Some(-1)
        {
            return Some(self.select(function, inner, no, yes, origin));
        }
        // `c ? a + x : a` is `a + (c ? x : 0)`, and that choice is one `and`.
        let (element, mut sides) = (self[yes].element, [(yes, no, 0), (no, yes, 1)].into_iter());
        let (op, kept, added, side) = sides.find_map(|(changed, kept, side)| match self[changed].kind {
            Kind::Op(op @ Op::Binary(binary @ (Add | Sub | Or | Xor)), _) if element != Type::I1 => {
                let place = self[changed].operands.iter().position(|&operand| operand == kept)?;
                (place == 0 || binary != Sub).then(|| (op, kept, self[changed].operands[1 - place], side))
            }
            _ => None,
        })?;
        let mut arms = [self.int(function, element, 0, added); 2];
        arms[side] = added;
        let chosen = self.select(function, condition, arms[0], arms[1], origin);
        Some(self.op(function, op, element, &[kept, chosen], origin))
    }

    pub(super) fn reverse(&mut self, id: Id) -> Id {
        match self[id].kind {
            Kind::Reverse => self[id].operands[0],
            _ if self.is_splat(id) => id,
            _ => self.add(Kind::Reverse, self[id].element, &[id], self[id].origin),
        }
    }

    /// If the parts are computed alike, that is done once on interleaved operands, which may need no shuffle at all.
    pub(super) fn interleave(&mut self, function: &Function, parts: &[Id], origin: Inst) -> Id {
        let shuffled = self.add(Kind::Interleave, self[parts[0]].element, parts, origin);
        let mut budget = 256;
        self.side_by_side(function, parts, &mut budget).map_or(shuffled, |joined| self.cheaper(shuffled, joined))
    }

    fn side_by_side(&mut self, function: &Function, parts: &[Id], budget: &mut u32) -> Option<Id> {
        *budget = budget.checked_sub(1)?;
        let Node { mut kind, element, operands, origin, .. } = self[parts[0]].clone();
        let factor = parts.len() as u32;
        let is_member =
            |(place, &part): (u32, &Id)| self[part].kind == Kind::Member(place) && self[part].operands == operands;
        if (0..).zip(parts).all(is_member) && self[operands[0]].factor == factor {
            return Some(operands[0]);
        }
        let scalar = |&part: &Id| match &self[part].kind {
            Kind::Pattern(values) if values.len() == 1 => Some(values[0]),
            _ => None,
        };
        if let Some(values) = parts.iter().map(scalar).collect::<Option<Vec<_>>>() {
            return Some(self.pattern(function, &values, factor, origin));
        }
        let mut columns = vec![Vec::new(); operands.len()];
        for &part in parts {
            let mut own = self[part].operands.clone();
            let types = |ids: &[Id]| ids.iter().map(|&id| self[id].element).collect::<SmallVec<[Type; 3]>>();
            let Some(common) = kind.common(&self[part].kind).filter(|_| types(&own) == types(&operands)) else {
                return Some(self.add(Kind::Interleave, element, parts, origin));
            };
            kind = common;
            let likeness = |a: Id, b: Id| match (&self[a].kind, &self[b].kind) {
                (Kind::Member(_), Kind::Member(_)) => 2 * u32::from(self[a].operands == self[b].operands),
                (Kind::Pattern(_), Kind::Pattern(_)) => 1,
                (one, other) => one.common(other).is_some().into(),
            };
            let score = |own: &[Id]| likeness(own[0], operands[0]) + likeness(own[1], operands[1]);
            if kind.is_commutative() && score(&[own[1], own[0]]) > score(&own) {
                own.swap(0, 1);
            }
            columns.iter_mut().zip(own).for_each(|(column, operand)| column.push(operand));
        }
        let joined = columns.iter().map(|column| self.side_by_side(function, column, budget));
        let joined: SmallVec<[Id; 3]> = joined.collect::<Option<_>>()?;
        Some(self.add(kind, element, &joined, origin))
    }

    /// Of two nodes with one value, the first unless the second costs less.
    pub(super) fn cheaper(&self, first: Id, second: Id) -> Id {
        let cost = |root| self.needed(&[root]).into_iter().map(|id| self.cost(id, TRIAL_LANES)).sum::<u32>();
        if first != second && cost(second) < cost(first) { second } else { first }
    }

    /// The roots and all that they need, operands first.
    pub(super) fn needed(&self, roots: &[Id]) -> Vec<Id> {
        let (mut is_needed, mut work) = (SecondaryMap::<Id, bool>::new(), roots.to_vec());
        let mut needed = Vec::new();
        while let Some(id) = work.pop() {
            if !std::mem::replace(&mut is_needed[id], true) {
                needed.push(id);
                work.extend(&self[id].operands);
            }
        }
        needed.sort_unstable();
        needed
    }

    /// Patterns and own nodes are free here.
    pub(super) fn cost(&self, id: Id, lanes: u32) -> u32 {
        let node = &self[id];
        let source = node.operands.first().map_or(node.element, |&operand| self[operand].element);
        let (work, element) = match node.kind {
            Kind::Pattern(_) | Kind::Own(_) => return 0,
            Kind::Op(Op::Cast(op), _) if source != Type::I1 => (Work::Cast { op, from: source }, node.element),
            Kind::Op(op, _) => {
                let by_constant = node.operands.get(1).is_some_and(|&operand| self.constant(operand).is_some());
                let is_shift = matches!(op, Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr));
                let by_constant = by_constant || is_shift && self.is_splat(node.operands[1]);
                // Choosing between a value and zero is an `and`.
                let masks = op == Op::Select && node.operands[1..].iter().any(|&arm| self.constant(arm) == Some(0));
                let op =
                    if masks || op == Op::Select && node.element == Type::I1 { Op::Binary(BinaryOp::And) } else { op };
                (
                    Work::Op { op, by_constant },
                    if matches!(op, Op::ICmp(_) | Op::FCmp(_)) { source } else { node.element },
                )
            }
            Kind::Call(intrinsic, ..) => (Work::Call(intrinsic), node.element),
            Kind::Reverse => (Work::Reverse, node.element),
            Kind::Interleave => (Work::Stride(node.factor), node.element),
            Kind::Member(_) => (Work::Stride(self[node.operands[0]].factor), node.element),
        };
        if node.is_fixed { 0 } else { self.target.cost(work, element, lanes * node.factor) }
    }
}

impl Kind {
    /// What an instruction does lane by lane, and to which operands. `None` if no vector instruction does that.
    pub(crate) fn of(function: &Function, inst: Inst) -> Option<(Self, &[Value])> {
        use Intrinsic::*;
        use ir_syntax::meaning::Math::{Frexp, LLRint, LLRound, LRint, LRound, Ldexp, Modf, SinCos};
        let (op, flags, operands) = (function.op(inst), function.flags(inst), function.operands(inst));
        let (kind, operands) = match op {
            Op::Cast(CastOp::AddrSpaceCast | CastOp::PtrToAddr) => return None,
            Op::FNeg | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => {
                (Self::Op(op, flags), operands)
            }
            Op::GetElementPtr(_) if operands.len() == 2 => (Self::Op(op, flags), operands),
            Op::Call(call) if function.context()[call].bundles.is_empty() => {
                match (function.called_intrinsic(inst)?, function.call_args(inst)) {
                    (Math(Frexp | Ldexp | Modf | SinCos | LRint | LLRint | LRound | LLRound), _) => return None,
                    (intrinsic @ (Abs | LeadingZeros | TrailingZeros), all @ &[_, last]) => {
                        (Self::Call(intrinsic, flags, Some(last)), &all[..1])
                    }
                    (
                        intrinsic @ (Extreme(_) | ByteSwap | BitReverse | CountOnes | FunnelLeft | FunnelRight
                        | Saturating(..) | FloatAbs | CopySign | MultiplyAdd | Math(_)),
                        all,
                    ) => (Self::Call(intrinsic, flags, None), all),
                    _ => return None,
                }
            }
            _ => return None,
        };
        operands.iter().chain([&inst.into()]).all(|&value| is_element(function.ty(value))).then_some((kind, operands))
    }

    /// The operation that may stand for both.
    pub(super) fn common(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (&Self::Op(op, flags), &Self::Op(same, others)) if op == same => Some(Self::Op(op, flags & others)),
            (&Self::Call(intrinsic, flags, last), &Self::Call(same, others, also))
                if (intrinsic, last) == (same, also) =>
            {
                Some(Self::Call(intrinsic, flags & others, last))
            }
            _ => None,
        }
    }

    pub(super) fn is_commutative(&self) -> bool {
        match *self {
            Self::Op(Op::Binary(op), _) => op.is_commutative(),
            Self::Call(Intrinsic::Extreme(Extreme::Min(order) | Extreme::Max(order)), ..) => {
                matches!(order, Order::Integer(_))
            }
            _ => false,
        }
    }
}

pub(super) fn is_element(ty: Type) -> bool {
    let bits = ty.int_bits().or(ty.float_kind().map(|kind| kind.bits()));
    ty == Type::PTR || bits.is_some_and(|bits| bits <= 64)
}

/// Whether a vector of it lies in memory as an array does.
pub(super) fn is_packed_element(ty: Type) -> bool {
    is_element(ty) && ty.int_bits().is_none_or(|bits| bits >= 8 && bits.is_power_of_two())
}

/// What an instruction costs as it is.
pub(crate) fn scalar_cost(function: &Function, inst: Inst) -> u32 {
    let operands = function.operands(inst);
    let work = match function.op(inst) {
        Op::Debug(_) => return 0,
        Op::Br | Op::Switch => return operands.len() as u32 / 2,
        // A load extends for nothing.
        Op::Cast(CastOp::SExt | CastOp::ZExt) if matches!(function.definition(operands[0]), Some((Op::Load(_), _))) => {
            return 0;
        }
        Op::Cast(op) => Work::Cast { op, from: function.ty(operands[0]) },
        Op::Call(_) if function.ty(inst) == Type::VOID => return 0,
        Op::Call(_) => Work::Call(function.called_intrinsic(inst).unwrap_or(Intrinsic::Other)),
        op => Work::Op { op, by_constant: operands.get(1).is_some_and(|operand| operand.constant().is_some()) },
    };
    work.scalar_cost()
}
