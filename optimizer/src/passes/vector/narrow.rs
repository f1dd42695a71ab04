//! Does arithmetic in the narrowest lanes that give the same result, since a register holds more of those.
//!
//! C computes with `int` whatever it loads and stores. The low bits of a sum or a product depend only on the low bits
//! of its operands; a shift to the right, a compare or a minimum needs operands whose whole range fits.

use ir_syntax::ir::{BinaryOp, CastOp, Flags, Function, IntPredicate, Op, Type};
use ir_syntax::meaning::{Extreme, Intrinsic, Order, Sign};
use smallvec::SmallVec;

use super::graph::{Graph, Id, Kind, Node};
use crate::analysis::range::IntRange;

const WIDTHS: [u32; 4] = [8, 16, 32, 64];

impl Graph {
    /// The node, or a cheaper one with its value.
    pub(super) fn narrowest(&mut self, function: &Function, id: Id) -> Id {
        let Node { ref kind, element, ref operands, origin, .. } = self[id].clone();
        let narrow = match (kind, &operands[..]) {
            (Kind::Op(Op::Cast(CastOp::Trunc), _), &[source]) if self[source].range.is_some() => element
                .int_bits()
                .filter(|bits| WIDTHS.contains(bits))
                .map(|bits| self.low_bits(function, source, bits)),
            (&Kind::Op(Op::ICmp(test), _), &[left, right]) => {
                self.least_range(operands, test.is_signed()).map(|range| {
                    let sides = [left, right].map(|side| self.low_bits(function, side, range.bits));
                    let test = if range.signed { test } else { unsigned(test) };
                    self.add(Kind::Op(Op::ICmp(test), Flags::empty()), element, &sides, origin)
                })
            }
            _ => None,
        };
        narrow.map_or(id, |narrow| self.cheaper(id, narrow))
    }

    /// The least type, if it is narrower than theirs, that holds all the nodes' values as they are in this reading.
    fn least_range(&self, ids: &[Id], signed: bool) -> Option<IntRange> {
        let all = ids.iter().map(|&id| self[id].range).reduce(|one, other| Some(one?.join(other?)))??;
        let widths = WIDTHS.into_iter().take_while(|&bits| bits < all.bits);
        let mut ranges = widths.flat_map(|bits| [signed, false].map(|signed| IntRange { bits, signed }));
        ranges.find(|range| range.holds(all.read(signed).low) && range.holds(all.read(signed).high))
    }

    fn resized(&mut self, id: Id, bits: u32, signed: bool) -> Id {
        let op = match self[id].element.int_bits().cmp(&Some(bits)) {
            std::cmp::Ordering::Equal => return id,
            std::cmp::Ordering::Greater => CastOp::Trunc,
            std::cmp::Ordering::Less if signed => CastOp::SExt,
            std::cmp::Ordering::Less => CastOp::ZExt,
        };
        self.add(Kind::Op(Op::Cast(op), Flags::empty()), Type::int(bits), &[id], self[id].origin)
    }

    /// The recursion is as deep as the graph, which its passes keep small.
    fn low_bits(&mut self, function: &Function, id: Id, bits: u32) -> Id {
        if self[id].element == Type::int(bits) {
            return id;
        }
        if let Some(&known) = self.narrowed.get(&(id, bits)) {
            return known;
        }
        let narrow = self.computed_in(function, id, bits).unwrap_or_else(|| self.resized(id, bits, false));
        self.narrowed.insert((id, bits), narrow);
        narrow
    }

    fn computed_in(&mut self, function: &Function, id: Id, bits: u32) -> Option<Id> {
        use BinaryOp::*;
        let Node { kind, operands, origin, factor, range, .. } = self[id].clone();
        let again = |graph: &mut Self, kind: Kind, bits: u32| {
            let is_condition = |place: usize| place == 0 && matches!(kind, Kind::Op(Op::Select, _));
            let narrow =
                |(place, &operand)| if is_condition(place) { operand } else { graph.low_bits(function, operand, bits) };
            let narrow: SmallVec<[Id; 3]> = operands.iter().enumerate().map(narrow).collect();
            graph.add(kind, Type::int(bits), &narrow, origin)
        };
        let plain = |op| Kind::Op(op, Flags::empty());
        let distance = operands.get(1).and_then(|&distance| u32::try_from(self.constant(distance)?).ok());
        Some(match kind {
            Kind::Pattern(values) => {
                let low =
                    |&value| Some(function.context().int(Type::int(bits), function.signed_constant(value)?).into());
                self.pattern(function, &values.iter().map(low).collect::<Option<Vec<_>>>()?, factor, origin)
            }
            Kind::Op(Op::Cast(op @ (CastOp::SExt | CastOp::ZExt | CastOp::Trunc)), _) => {
                match self[operands[0]].range?.bits {
                    from if from > bits => self.low_bits(function, operands[0], bits),
                    _ => self.resized(operands[0], bits, op == CastOp::SExt),
                }
            }
            Kind::Op(op @ (Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Select), _) => {
                again(self, plain(op), bits)
            }
            Kind::Op(op @ Op::Binary(Shl), _) if distance? < bits => again(self, plain(op), bits),
            Kind::Op(Op::Binary(op @ (LShr | AShr)), _) => {
                let reaches = bits.checked_add(distance?)?;
                let enough = WIDTHS.into_iter().find(|&wide| wide >= reaches && Some(wide) < range.map(|it| it.bits));
                let exact = self.least_range(&operands[..1], op == AShr).filter(|range| Some(range.bits) > distance);
                let enough = enough.map(|bits| IntRange { bits, signed: false });
                let range = exact.into_iter().chain(enough).min_by_key(|range| range.bits)?;
                let shifted = again(self, plain(Op::Binary(if range.signed { AShr } else { LShr })), range.bits);
                self.resized(shifted, bits, range.signed)
            }
            Kind::Call(Intrinsic::Extreme(extreme @ (Extreme::Min(order) | Extreme::Max(order))), ..) => {
                let Order::Integer(sign) = order else { return None };
                if let Some(saturated) = self.saturated(function, id, bits) {
                    return Some(saturated);
                }
                let range = self.least_range(&operands, sign.is_signed())?;
                let order = Order::Integer(if range.signed { Sign::Signed } else { Sign::Unsigned });
                let extreme = if let Extreme::Min(_) = extreme { Extreme::Min(order) } else { Extreme::Max(order) };
                let picked = again(self, Kind::Call(Intrinsic::Extreme(extreme), Flags::empty(), None), range.bits);
                self.resized(picked, bits, range.signed)
            }
            Kind::Call(Intrinsic::Abs, ..) => {
                let range = self.least_range(&operands, true).filter(|range| range.signed)?;
                let keeps_least = function.context().bool(false).into();
                let absolute = again(self, Kind::Call(Intrinsic::Abs, Flags::empty(), Some(keeps_least)), range.bits);
                self.resized(absolute, bits, false)
            }
            _ => return None,
        })
    }

    /// A sum or a difference of narrow numbers that is clamped to just their type.
    fn saturated(&mut self, function: &Function, clamp: Id, bits: u32) -> Option<Id> {
        let (mut inner, mut low, mut high) = (clamp, i128::MIN, i128::MAX);
        while let Kind::Call(Intrinsic::Extreme(extreme), ..) = self[inner].kind {
            let (value, limit) = (self[inner].operands[0], self.constant(self[inner].operands[1])?);
            let is_like_signed = |order| {
                order == Order::Integer(Sign::Signed)
                    || limit >= 0 && self[value].range.is_some_and(|it| it.is_non_negative())
            };
            match extreme {
                Extreme::Min(order) if is_like_signed(order) && high == i128::MAX => high = limit,
                Extreme::Max(order) if is_like_signed(order) && low == i128::MIN => low = limit,
                _ => return None,
            }
            inner = value;
        }
        let Kind::Op(Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), _) = self[inner].kind else { return None };
        let (sides, exact) = ([self[inner].operands[0], self[inner].operands[1]], self[inner].range?);
        let fits = |&signed: &bool| {
            let range = IntRange { bits, signed };
            let holds =
                |side: Id| self[side].range.is_some_and(|it| range.holds(it.signed.low) && range.holds(it.signed.high));
            let reach = |low: i128, high: i128| (low.max(exact.signed.low), high.min(exact.signed.high));
            exact.bits > bits + 1
                && low <= high
                && sides.into_iter().all(holds)
                && reach(low, high) == reach(range.min(), range.max())
        };
        let sign = if [true, false].into_iter().find(fits)? { Sign::Signed } else { Sign::Unsigned };
        let sides = sides.map(|side| self.low_bits(function, side, bits));
        let kind = Kind::Call(Intrinsic::Saturating(sign, op), Flags::empty(), None);
        Some(self.add(kind, Type::int(bits), &sides, self[clamp].origin))
    }
}

fn unsigned(test: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    [Eq, Ne, Ult, Uge, Ugt, Ule, Ult, Uge, Ugt, Ule][test as usize]
}
