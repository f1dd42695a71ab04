//! What attributes and metadata promise of a value. A broken promise makes poison, or is undefined at once.

use ir_syntax::Module;
use ir_syntax::ir::{Attribute, AttributeKind, Const, Flags, Function, Inst, Payload, Type};
use ir_syntax::meaning::{FloatClasses, Intrinsic};
use smallvec::SmallVec;

use super::cell::{Cell, Mark, Origin, Site, low_bits};
use super::concrete::Concrete;
use super::memory::Memory;
use super::object::{Kind, State, count};
use super::shape::{Scalar, Shape};
use super::stop::{Flow, Undefined};
use crate::semantics::domain::Domain;
use crate::semantics::operations::{Operation, Step};

enum Rule {
    NonNull,
    Align(u64),
    /// Each from its first number up to, but not including, its second. It may wrap.
    Ranges(Vec<[u128; 2]>),
    Excludes(FloatClasses),
    Dereferenceable {
        bytes: u64,
        or_null: bool,
    },
}

#[derive(Default)]
pub(super) struct Promise {
    is_noundef: bool,
    rules: Vec<Rule>,
}

impl Promise {
    fn unless_empty(self) -> Option<Self> {
        (self.is_noundef || !self.rules.is_empty()).then_some(self)
    }

    pub(super) fn of_attributes(module: &Module, attributes: impl Iterator<Item = Attribute>) -> Option<Self> {
        use AttributeKind::*;
        let (context, attributes): (_, Vec<Attribute>) = (module.context(), attributes.collect());
        let has = |kind| attributes.iter().any(|attribute| attribute.kind() == Some(kind));
        let rule = |&attribute: &Attribute| match attribute {
            Attribute::Known(NonNull, _) => Some(Rule::NonNull),
            // With `byval` it is about the copy.
            Attribute::Known(Align, Payload::Int(bytes)) if !has(ByVal) => Some(Rule::Align(bytes)),
            Attribute::Known(Range, Payload::Range(low, high)) => ranges(module, &[low, high]),
            Attribute::Known(NoFpClass, _) => context.detail(attribute).copied().map(Rule::Excludes),
            Attribute::Known(kind @ (Dereferenceable | DereferenceableOrNull), Payload::Int(bytes)) => {
                Some(Rule::Dereferenceable { bytes, or_null: kind == DereferenceableOrNull })
            }
            _ => None,
        };
        Self { is_noundef: has(NoUndef) || has(Dereferenceable), rules: attributes.iter().filter_map(rule).collect() }
            .unless_empty()
    }

    pub(super) fn of_attachments(module: &Module, function: &Function, inst: Inst) -> Option<Self> {
        let (context, mut promise) = (module.context(), Self::default());
        for attachment in function.attachments(inst) {
            let elements = || module.node(attachment.node).into_iter().flat_map(|node| node.elements());
            let constants = || elements().filter_map(|it| context.metadata_constant(it)).collect::<Vec<_>>();
            let number = || context[*constants().first()?].as_unsigned()?.try_into().ok();
            promise.rules.extend(match &context[attachment.kind] {
                b"nonnull" => Some(Rule::NonNull),
                b"align" => number().map(Rule::Align),
                b"range" => ranges(module, &constants()),
                b"nofpclass" => {
                    number().and_then(|it: u64| FloatClasses::from_bits(it.try_into().ok()?)).map(Rule::Excludes)
                }
                b"dereferenceable" => number().map(|bytes| Rule::Dereferenceable { bytes, or_null: false }),
                b"dereferenceable_or_null" => number().map(|bytes| Rule::Dereferenceable { bytes, or_null: true }),
                kind => {
                    promise.is_noundef |= kind == b"noundef";
                    None
                }
            });
        }
        promise.unless_empty()
    }

    /// `what` names the value in a report.
    #[inline(always)]
    pub(super) fn keep(&self, cells: &mut [Cell], shape: &Shape, memory: &Memory, site: Site, what: &str) -> Flow {
        if !self.rules.is_empty() {
            self.follow_rules(cells, shape, memory, site, what)?;
        }
        match cells.iter().find(|cell| self.is_noundef && !cell.is_defined()) {
            Some(cell) => cell.demand(format_args!("{what}, which must be `noundef`,")).map(drop),
            None => Ok(()),
        }
    }

    fn follow_rules(&self, cells: &mut [Cell], shape: &Shape, memory: &Memory, site: Site, what: &str) -> Flow {
        for (scalar, part) in shape.parts() {
            for rule in &self.rules {
                let cells = &mut cells[part.clone()];
                if cells.iter().all(|cell| cell.is_defined()) && !rule.holds(cells, scalar, memory, what)? {
                    cells.fill(Cell::poison(Mark::new(Origin::BrokenPromise, site)));
                }
            }
        }
        Ok(())
    }
}

fn ranges(module: &Module, limits: &[Const]) -> Option<Rule> {
    let number = |limit: Const| {
        module.context()[limit].as_unsigned().filter(|_| module.context()[limit].ty.int_bits() <= Some(128))
    };
    let pairs = limits.as_chunks().0.iter().map(|&[low, high]| Some([number(low)?, number(high)?]));
    pairs.collect::<Option<_>>().map(Rule::Ranges)
}

impl Rule {
    fn holds(&self, cells: &[Cell], scalar: Scalar, memory: &Memory, what: &str) -> Flow<bool> {
        let first = cells[0];
        Ok(match *self {
            Self::NonNull => first.value != 0,
            Self::Align(bytes) => first.value.is_multiple_of(bytes),
            Self::Ranges(ref ranges) => {
                let value = low_bits(cells);
                ranges.iter().any(|&[low, high]| value.wrapping_sub(low) < high.wrapping_sub(low))
            }
            Self::Excludes(classes) => {
                let mut domain = Concrete::new(Site(0));
                let lanes = [domain.join(cells, scalar.width), Cell::number(classes.bits().into()).lane(32)];
                let (operation, operands): (_, SmallVec<[_; 2]>) =
                    (Operation::Intrinsic(Intrinsic::IsInClass), lanes.iter().collect());
                let step =
                    Step { operation, flags: Flags::empty(), from: scalar.ty, to: Type::I1, operands: &operands };
                step.run(&mut domain).is_none_or(|is_excluded| domain.known(&is_excluded.bits) == Some(0))
            }
            Self::Dereferenceable { or_null: true, .. } if first.value == 0 => true,
            Self::Dereferenceable { bytes, .. } => {
                let object = memory.object(first);
                let is_there = object.is_some_and(|it| {
                    matches!(it.kind, Kind::Missing(_))
                        || it.state != State::Gone && it.range(first.value, bytes).is_some()
                });
                if !is_there {
                    let (bytes, place) = (count(bytes, "byte"), memory.show_pointer(first));
                    let stop = Undefined::Promise
                        .stop(format_args!("{what} must be `dereferenceable` for {bytes}, and is {place}"));
                    return Err(object.into_iter().fold(stop, |stop, object| object.annotate(stop)));
                }
                true
            }
        })
    }
}
