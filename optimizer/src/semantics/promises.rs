//! What attributes and metadata promise of a value. A broken promise makes poison, or is undefined at once.

use ir_syntax::Module;
use ir_syntax::ir::{Attribute, AttributeKind, BinaryOp, Const, Function, Inst, IntPredicate, Payload, Type};
use ir_syntax::meaning::FloatClasses;
use num_bigint::BigInt;

use super::domain::Domain;
use super::operations::float::{format_of, is_in_class};

pub(crate) enum Rule {
    NonNull,
    Align(u64),
    /// Each from its first number up to, but not including, its second. It may wrap.
    Ranges(Vec<[BigInt; 2]>),
    Excludes(FloatClasses),
    Dereferenceable {
        bytes: u64,
        or_null: bool,
    },
}

#[derive(Default)]
pub(crate) struct Promise {
    pub(crate) is_noundef: bool,
    pub(crate) rules: Vec<Rule>,
}

impl Promise {
    fn unless_empty(self) -> Option<Self> {
        (self.is_noundef || !self.rules.is_empty()).then_some(self)
    }

    pub(crate) fn of_attributes(module: &Module, attributes: impl Iterator<Item = Attribute>) -> Option<Self> {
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

    pub(crate) fn of_attachments(module: &Module, function: &Function, inst: Inst) -> Option<Self> {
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
}

fn ranges(module: &Module, limits: &[Const]) -> Option<Rule> {
    let number = |limit: Const| module.context()[limit].as_big();
    let pairs = limits.as_chunks().0.iter().map(|&[low, high]| Some([number(low)?, number(high)?]));
    pairs.collect::<Option<_>>().map(Rule::Ranges)
}

impl Rule {
    /// Whether a scalar keeps it, or else becomes poison. `dereferenceable` is for those who know the memory.
    pub(crate) fn holds<D: Domain>(&self, d: &mut D, ty: Type, bits: &D::Bits) -> D::Bits {
        match self {
            Self::NonNull => d.compare_with(IntPredicate::Ne, bits, 0),
            Self::Align(bytes) => {
                let low = d.compute_with(BinaryOp::And, bits, BigInt::from(bytes.wrapping_sub(1)));
                d.compare_with(IntPredicate::Eq, &low, 0)
            }
            Self::Ranges(ranges) => ranges.iter().fold(d.number(1, 0), |is_in_any, [low, high]| {
                let distance = d.compute_with(BinaryOp::Sub, bits, low.clone());
                let is_inside = d.compare_with(IntPredicate::Ult, &distance, high - low);
                d.compute(BinaryOp::Or, &is_in_any, &is_inside)
            }),
            &Self::Excludes(classes) if let Some(format) = format_of(ty) => is_in_class(d, format, bits, !classes),
            Self::Excludes(_) | Self::Dereferenceable { .. } => d.number(1, 1),
        }
    }
}
