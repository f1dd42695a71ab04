//! Attributes: where each may stand, on which types, and which exclude each other.

use smallvec::SmallVec;

use super::Checker;
use super::attribute_values::text_problem;
use crate::dialect::Versions;
use crate::ir::AttributeKind::{self, *};
use crate::ir::{Allowed, Attribute, Attributes, Payload, Type, TypeKind};
use crate::lex::Lexer;
use crate::{Code, Diagnostic, Span, meaning};

/// Of each set, a list may have only one.
const EXCLUSIVE: &[&[AttributeKind]] = &[
    &[ByVal, InAlloca, Preallocated, InReg, Nest, ByRef],
    &[ByVal, InAlloca, Preallocated, StructRet, Nest, ByRef],
    &[InAlloca, ReadOnly],
    &[StructRet, Returned],
    &[ZeroExt, SignExt, NoExt],
    &[Writable, ReadNone],
    &[Writable, ReadOnly],
    &[NoInline, AlwaysInline],
    &[OptNone, OptSize],
    &[OptNone, MinSize],
    &[OptNone, OptDebug],
    &[OptDebug, OptSize],
    &[OptDebug, MinSize],
    &[SanitizeRealtime, SanitizeRealtimeBlocking],
];

/// Of all the parameters, only one may have each.
const ON_ONE_PARAM: &[AttributeKind] = &[Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError];

/// The attributes of a header or of a call, with the types that they stand on.
pub(super) struct Site<'a> {
    /// The text in which they are written.
    pub(super) span: Span,
    pub(super) function: Attributes,
    pub(super) result: (Attributes, Type),
    pub(super) params: &'a [Attributes],
    pub(super) types: &'a [Type],
    /// How many parameters are named in the function's type.
    pub(super) fixed: usize,
    /// The variable arguments are another function's parameters.
    pub(super) forwards_arguments: bool,
}

/// The attribute at fault, and what is wrong.
pub(super) type Problem = (&'static str, String);

/// Of each set a function may have one, in the versions from the first number on.
const EXCLUSIVE_TEXTS: &[(u8, &[&str])] = &[
    (16, &["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible"]),
    (
        18,
        &[
            "aarch64_new_zt0",
            "aarch64_in_zt0",
            "aarch64_out_zt0",
            "aarch64_inout_zt0",
            "aarch64_preserves_zt0",
            AGNOSTIC,
        ],
    ),
    (19, &["aarch64_new_za", "aarch64_in_za", "aarch64_out_za", "aarch64_inout_za", "aarch64_preserves_za", AGNOSTIC]),
];
/// It counts from LLVM 20 on.
const AGNOSTIC: &str = "aarch64_za_state_agnostic";

fn problem<T>(kind: AttributeKind, message: impl Into<String>) -> Result<T, Problem> {
    Err((kind.as_str(), format!("`{kind}` {}", message.into())))
}

impl Checker<'_> {
    pub(super) fn check_attributes(&mut self, site: &Site<'_>) {
        if let Err(problem) = self.attribute_problem(site) {
            self.report_attribute(site.span, problem);
        }
    }

    /// At the word itself, if it is written there and not in a group.
    pub(super) fn report_attribute(&mut self, within: Span, (word, message): Problem) {
        let text = &self.item.text[within.range()];
        let written = Lexer::new(text).map(|(_, span)| span).find(|span| &text[span.range()] == word.as_bytes());
        self.report(Diagnostic::error(
            Code::InvalidAttribute,
            written.map_or(within, |span| span.offset_by(within.start)),
            message,
        ));
    }

    fn attribute_problem(&mut self, site: &Site<'_>) -> Result<(), Problem> {
        self.value_list(site.result.0, site.result.1, Allowed::RESULT)?;
        let mut seen = SmallVec::<[AttributeKind; 4]>::new();
        for (index, (&list, &ty)) in site.params.iter().zip(site.types).enumerate() {
            if list == Attributes::NONE {
                continue;
            }
            self.value_list(list, ty, Allowed::PARAM)?;
            let kinds = || self.context[list].iter().filter_map(|attribute| attribute.kind());
            for kind in kinds() {
                match kind {
                    SwiftSelf | SwiftAsync | SwiftError if index >= site.fixed => {}
                    StructRet if site.forwards_arguments => {}
                    _ if seen.contains(&kind) => return problem(kind, "may stand on only one parameter"),
                    StructRet if index >= site.fixed => return problem(kind, "cannot stand on a variable argument"),
                    StructRet if index > 1 => return problem(kind, "must be on the first or the second parameter"),
                    InAlloca if index + 1 < site.params.len() => return problem(kind, "must be on the last parameter"),
                    Returned if !self.may_return(ty, site.result.1) => {
                        return problem(kind, "needs a parameter of the result's type");
                    }
                    _ => {}
                }
            }
            seen.extend(kinds().filter(|kind| ON_ONE_PARAM.contains(kind)));
        }
        self.function_list(site)
    }

    fn may_return(&self, param: Type, result: Type) -> bool {
        let is_vector = |ty| self.context.vector_shape(ty).is_some();
        param == result || [param, result].contains(&Type::UNKNOWN) || is_vector(param) && is_vector(result)
    }

    fn function_list(&mut self, site: &Site<'_>) -> Result<(), Problem> {
        if site.function == Attributes::NONE {
            return Ok(());
        }
        let all = || self.module.attributes(site.function);
        if let Some(positions) = all().find_map(|attribute| self.context.detail::<meaning::AllocSize>(attribute)) {
            let is_integer = |index: u32| {
                site.types[..site.fixed.min(site.types.len())].get(index as usize).is_some_and(|ty| ty.is_int())
            };
            if !is_integer(positions.size) || !positions.count.is_none_or(is_integer) {
                return problem(AllocSize, "takes the positions of integer parameters, counted from 0");
            }
        }
        if !self.sound_lists.insert((site.function, Type::VOID)) {
            return Ok(());
        }
        for attribute in all() {
            match attribute {
                Attribute::Known(kind, _) if !kind.allowed().contains(Allowed::FUNCTION) => {
                    return problem(kind, "cannot stand on a function");
                }
                Attribute::Known(kind, payload) => self.payload_rule(kind, payload)?,
                Attribute::Text(key, value) => {
                    // Of several values for one key, one overrides the rest.
                    let is_rival =
                        |other| matches!(other, Attribute::Text(same, rival) if same == key && rival != value);
                    text_problem(&self.context[key], value.map_or(b"", |value| &self.context[value]))
                        .filter(|&(versions, _)| self.has_rule(versions) && !all().any(is_rival))
                        .map_or(Ok(()), |(_, why)| Err(("", why)))?
                }
                Attribute::Group(_) => {}
            }
        }
        let has_text = |key: &[u8]| {
            all().any(|attribute| matches!(attribute, Attribute::Text(own, _) if &self.context[own] == key))
        };
        for &(since, set) in EXCLUSIVE_TEXTS {
            if let [one, other, ..] =
                set.iter().filter(|key| has_text(key.as_bytes())).collect::<SmallVec<[_; 4]>>()[..]
                && self.has_rule(Versions::since(if *other == AGNOSTIC { 20 } else { since }))
            {
                return Err(("", format!("\"{one}\" and \"{other}\" exclude each other")));
            }
        }
        if has_text(b"sign-return-address-key")
            && !has_text(b"sign-return-address")
            && self.has_rule(Versions::since(22))
        {
            return Err(("", "\"sign-return-address-key\" needs \"sign-return-address\" too".to_owned()));
        }
        let kinds: SmallVec<[AttributeKind; 16]> = all().filter_map(Attribute::kind).collect();
        if kinds.contains(&OptNone) && !kinds.contains(&NoInline) {
            return problem(OptNone, "needs `noinline` too");
        }
        exclusive(&kinds, EXCLUSIVE)
    }

    fn value_list(&mut self, list: Attributes, ty: Type, place: Allowed) -> Result<(), Problem> {
        if list == Attributes::NONE || place == Allowed::PARAM && !self.sound_lists.insert((list, ty)) {
            return Ok(());
        }
        let mut kinds = SmallVec::<[AttributeKind; 8]>::new();
        for &attribute in &self.context[list] {
            let Attribute::Known(kind, payload) = attribute else { continue };
            if !kind.allowed().contains(place) {
                return problem(
                    kind,
                    if place == Allowed::PARAM { "cannot stand on a parameter" } else { "cannot stand on a result" },
                );
            }
            if let Some(wanted) = self.wanted_type(kind, payload, ty) {
                return problem(kind, format!("needs {wanted}, not `{}`", self.context.show_type(ty)));
            }
            match payload {
                Payload::Type(held)
                    if !matches!(kind, ElementType | StructRet) && !self.module.types().is_sized(held) =>
                {
                    return problem(kind, "needs a type with a size");
                }
                Payload::Type(held)
                    if !matches!(kind, ElementType | StructRet)
                        && self.module.types().size(held).is_some_and(|size| size >> 32 != 0) =>
                {
                    return problem(kind, "needs a type smaller than 4 GiB");
                }
                _ => self.payload_rule(kind, payload)?,
            }
            kinds.push(kind);
        }
        if let Some(other) =
            kinds.iter().find(|kind| !matches!(kind, ImmArg | Range)).filter(|_| kinds.contains(&ImmArg))
        {
            return problem(ImmArg, format!("cannot stand with `{other}`"));
        }
        exclusive(&kinds, EXCLUSIVE).and(exclusive(&kinds, &[&[ReadNone, ReadOnly, WriteOnly]]))
    }

    fn payload_rule(&self, kind: AttributeKind, payload: Payload) -> Result<(), Problem> {
        match payload {
            Payload::Range(lower, upper) if lower == upper && !self.context.is_zero(lower) => {
                problem(kind, "needs bounds that differ")
            }
            _ if kind == VscaleRange && !self.has_rule(Versions::since(17)) => Ok(()),
            _ => self.context.broken_detail(Attribute::Known(kind, payload)).map_or(Ok(()), |rule| problem(kind, rule)),
        }
    }

    /// What the attribute needs, if `ty` is not that.
    fn wanted_type(&self, kind: AttributeKind, payload: Payload, ty: Type) -> Option<&'static str> {
        let scalar = self.context.scalar_type(ty);
        let (fits, wanted) = match (kind, payload) {
            _ if ty == Type::UNKNOWN => return None,
            (SignExt | ZeroExt | AllocAlign, _) => {
                (scalar.is_int() || matches!(self.context.kind(scalar), TypeKind::Byte(_)), "an integer")
            }
            (Range, Payload::Range(lower, _)) => {
                (scalar.is_int() && scalar == self.context[lower].ty, "an integer of the range's own type")
            }
            (Align, _) => (scalar.is_ptr(), "a pointer"),
            (NoUndef, _) => (ty != Type::VOID, "a value"),
            (NoFpClass, _) => (super::operands::holds_floats(self.context, ty), "a floating-point value"),
            (
                NoAlias
                | NonNull
                | ReadNone
                | ReadOnly
                | Dereferenceable
                | DereferenceableOrNull
                | Writable
                | DeadOnUnwind
                | DeadOnReturn
                | Initializes
                | Captures
                | NoCapture
                | Nest
                | SwiftError
                | Preallocated
                | InAlloca
                | ByVal
                | StructRet
                | ByRef
                | ElementType
                | AllocPtr,
                _,
            ) => (ty.is_ptr(), "a pointer"),
            _ => return None,
        };
        (!fits).then_some(wanted)
    }
}

fn exclusive(kinds: &[AttributeKind], sets: &[&[AttributeKind]]) -> Result<(), Problem> {
    for set in sets.iter().filter(|_| kinds.len() > 1) {
        let mut present = set.iter().filter(|kind| kinds.contains(kind));
        if let (Some(first), Some(&second)) = (present.next(), present.next()) {
            return problem(second, format!("cannot stand with `{first}`"));
        }
    }
    Ok(())
}
