//! The two runs on one set of inputs: what each term comes to, as text.

use std::collections::BTreeMap;

use ir_syntax::ir::{FloatKind, Type, TypeKind, TypeTable};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;

use super::execution::{Run, Side, World};
use super::guess::{Instance, substitution};
use super::symbolic::{Id, Memory, Place, Scalar};
use super::terms::{Model, Substitution, Term, Terms, Traits};
use crate::semantics::domain::FloatOp;
use crate::semantics::number::Number;
use crate::semantics::soft_float::with_quiet_nan;

/// Where a pointer points.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target {
    pub(super) id: Id,
    /// From the object's start, or for no object the address.
    pub(super) offset: i128,
}

/// What the functions read of the memory that they were given.
pub(super) enum Held {
    Byte(Scalar),
    Pointer(Scalar),
}

pub(super) struct Witness<'a, 't> {
    pub(super) t: &'t Terms,
    pub(super) world: &'a World<'t>,
    pub(super) sides: [Side<'a>; 2],
    pub(super) runs: &'a [Run; 2],
    model: Model,
    choices: Substitution,
    /// The objects with no name that have been shown, each with its size and its start.
    pub(super) unnamed: Vec<(Id, Number, Number)>,
}

impl<'a, 't> Witness<'a, 't> {
    /// No choice helps the source, so any instance will do.
    pub(super) fn new(
        world: &'a World<'t>,
        sides: [Side<'a>; 2],
        runs: &'a [Run; 2],
        model: Model,
        instance: &Instance,
    ) -> Self {
        let choices = substitution(instance);
        Self { t: world.t, world, sides, runs, model, choices, unnamed: Vec::new() }
    }

    pub(super) fn number(&mut self, term: Term) -> Number {
        self.model.value(self.t, self.choices.of(self.t, term))
    }

    pub(super) fn holds(&mut self, condition: Term) -> bool {
        !self.number(condition).is_zero()
    }

    /// The name of a global or of what has made an object. `side` is tried first, since private objects share numbers.
    pub(super) fn name(&self, id: Id, side: usize) -> Option<&'a (Id, String, Term)> {
        [side, 1 - side].into_iter().flat_map(|side| &self.runs[side].names).find(|entry| entry.0 == id)
    }

    pub(super) fn target(&mut self, origin: Term, address: Term, side: usize) -> Target {
        let (t, id) = (self.t, Id(self.number(self.t.object_of(origin)).small().unwrap_or(0)));
        let extent = self.world.objects.unknown(t.object(id), t.width(address));
        let start = self.name(id, side).map_or(extent.start, |entry| t.zero_extend(entry.2, t.width(address)));
        if id != Id::NONE && self.name(id, side).is_none() && self.unnamed.iter().all(|entry| entry.0 != id) {
            let entry = (id, self.number(t.sub(extent.end, start)), self.number(start));
            self.unnamed.push(entry);
        }
        let offset = if id == Id::NONE {
            self.number(address).read(Sign::Unsigned)
        } else {
            self.number(t.sub(address, start)).read(Sign::Signed)
        };
        Target { id, offset: offset.try_into().unwrap_or(0) }
    }

    pub(super) fn show_target(&self, Target { id, offset }: Target, side: usize) -> String {
        let object = match (self.name(id, side), self.unnamed.iter().position(|entry| entry.0 == id)) {
            (Some(entry), _) => entry.1.clone(),
            (_, Some(at)) => format!("object {}", at + 1),
            _ if offset == 0 => return "null".to_owned(),
            _ => return format!("address {offset:#x}"),
        };
        if offset == 0 { object } else { format!("{object} {} {}", if offset < 0 { '-' } else { '+' }, offset.abs()) }
    }

    /// The bits that another use may see otherwise, as far as one look shows.
    fn open_bits(&mut self, bits: Term) -> Number {
        let t = self.t;
        let others: Vec<_> = t
            .variables(&[bits], Traits::UNDEF)
            .into_iter()
            .map(|it| (it, t.not(t.constant(self.number(it)))))
            .collect();
        self.number(t.xor(bits, Substitution::new(Traits::UNDEF, others).of(t, bits)))
    }

    pub(super) fn show_scalar(&mut self, scalar: Scalar, ty: Type, side: usize) -> String {
        let number = self.number(scalar.bits);
        let text = match ty.float_kind() {
            _ if self.holds(scalar.poison) => return "poison".to_owned(),
            Some(format) if self.holds(self.t.is_nan(format, scalar.bits)) => format!("NaN ({:#x})", number.unsigned()),
            Some(format) => decimal(format, &number),
            _ if ty.is_ptr() => {
                let target = self.target(scalar.origin, scalar.bits, side);
                self.show_target(target, side)
            }
            _ if number.width == 1 => (!number.is_zero()).to_string(),
            _ => number.read(Sign::Signed).to_string(),
        };
        match self.open_bits(scalar.bits) {
            open if open.is_zero() => text,
            open if open.is_all_ones() => "undef".to_owned(),
            _ => format!("{text} (partly undef)"),
        }
    }

    pub(super) fn show(&mut self, lanes: &[Scalar], ty: Type, side: usize) -> String {
        let mut lanes = lanes.iter();
        spelled(self.sides[side].types, ty, false, &mut |ty| {
            lanes.next().map_or_else(String::new, |&lane| self.show_scalar(lane, ty, side))
        })
    }

    pub(super) fn show_bytes(&mut self, bytes: &[Scalar]) -> String {
        let byte = |byte: &Scalar| match () {
            () if self.holds(byte.poison) => "poison".to_owned(),
            () if !self.open_bits(byte.bits).is_zero() => "undef".to_owned(),
            () => format!("{:02x}", self.number(byte.bits).unsigned()),
        };
        bytes.iter().map(byte).collect::<Vec<_>>().join(" ")
    }

    /// A parameter's lanes, with `None` for one that is `undef`.
    pub(super) fn argument(&mut self, index: usize) -> Vec<Option<Scalar>> {
        let (lanes, undefs) = &self.world.inputs[index];
        lanes
            .iter()
            .zip(undefs)
            .map(|(&lane, &is_undef)| (self.holds(lane.poison) || !self.holds(is_undef)).then_some(lane))
            .collect()
    }

    pub(super) fn given_memory(&mut self) -> BTreeMap<Target, Held> {
        let (t, mut all) = (self.t, BTreeMap::new());
        for (side, &(place, count, guard)) in
            self.runs.iter().enumerate().flat_map(|(side, run)| run.reads.iter().map(move |it| (side, it)))
        {
            let is_given = t.unless(
                guard,
                t.by_leaf(place.origin, |leaf| {
                    if leaf.local().is_some() { t.truth(true) } else { t.is_read_only(leaf.object) }
                }),
            );
            let Some(bytes) = self
                .holds(is_given)
                .then(|| self.world.memories.read(Memory::AT_ENTRY, Place { align: 1, ..place }, count).ok())
                .flatten()
            else {
                continue;
            };
            let start = self.target(place.origin, place.address, side);
            if 8 * count == t.width(place.address) as usize && !self.number(t.object_of(bytes[0].origin)).is_zero() {
                let mut order: Vec<Term> = bytes.iter().map(|byte| byte.bits).collect();
                if self.sides[0].types.data_layout().big_endian {
                    order.reverse();
                }
                all.insert(
                    start,
                    Held::Pointer(Scalar {
                        bits: t.join_all(order),
                        origin: bytes[0].origin,
                        poison: t.any(bytes.iter().map(|it| it.poison)),
                    }),
                );
            } else {
                (0..).zip(bytes).for_each(|(at, byte)| {
                    _ = all.entry(Target { offset: start.offset + at, ..start }).or_insert(Held::Byte(byte))
                });
            }
        }
        all.retain(|target, _| target.id != Id::NONE);
        all
    }

    pub(super) fn signed(&mut self, term: Term) -> BigInt {
        self.number(term).read(Sign::Signed)
    }
}

/// A value in LLVM's syntax, given its scalars in order. Its type has few, since it has been run.
pub(super) fn spelled(types: &TypeTable, ty: Type, with_types: bool, scalar: &mut dyn FnMut(Type) -> String) -> String {
    let (mut text, mut work) = (String::new(), vec![Err(""), Ok(ty)]);
    while let Some(next) = work.pop() {
        let Ok(ty) = next.inspect_err(|&word| text += word) else { continue };
        if with_types {
            text += &format!("{} ", types.context().show_type(ty));
        }
        let (open, close) = match types.resolve(ty) {
            TypeKind::Vector { .. } => ("<", ">"),
            TypeKind::Array { .. } => ("[", "]"),
            TypeKind::Struct { packed: true, .. } => ("<{ ", " }>"),
            TypeKind::Struct { .. } => ("{ ", " }"),
            _ => {
                text += &scalar(ty);
                continue;
            }
        };
        text += open;
        work.push(Err(close));
        for index in (0..types.element_count(ty).unwrap_or(0)).rev() {
            work.extend(types.element_type(ty, index).map(Ok).into_iter().chain((index > 0).then_some(Err(", "))));
        }
    }
    text
}

/// A float that is no NaN. One that a double cannot hold comes with its bits.
fn decimal(format: FloatKind, bits: &Number) -> String {
    let convert = |from, to, bits: &Number| with_quiet_nan(FloatOp::Convert(to), from, std::slice::from_ref(bits));
    let double = convert(format, FloatKind::Double, bits);
    let is_exact = double.as_ref().and_then(|it| convert(FloatKind::Double, format, it)).as_ref() == Some(bits);
    match double.and_then(|it| it.small()).map(f64::from_bits) {
        Some(value) if format == FloatKind::Float => format!("{:?}", value as f32),
        Some(value) if is_exact => format!("{value:?}"),
        Some(value) => format!("about {value:?} ({:#x})", bits.unsigned()),
        None => format!("{:#x}", bits.unsigned()),
    }
}
