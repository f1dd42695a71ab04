//! One signature of an intrinsic: its versions, its result and its parameters, as in `14-23 int =0 i1!`.
//!
//! After a parameter's type, `!` asks for a literal, perhaps in a range: `i32!0..4`. Then may come `:unkept` for a
//! pointer that is not captured, `:none`, `:read` or `:write` for what is done through it, and `:noundef`.

use std::ops::Range;

use smallvec::smallvec;

use super::pattern::{Choices, Class, Derivation, Pattern, letter, mangle};
use crate::dialect::Versions;
use crate::ir::{Context, ModRef, Type, TypeKind, TypeTable};

/// A signature that some versions read for an intrinsic. All but the last of them may upgrade it to a newer one.
#[derive(Debug)]
pub struct Form {
    pub versions: Versions,
    result: Pattern,
    params: Box<[Parameter]>,
    is_variadic: bool,
    choices: usize,
}

/// What an intrinsic asks of an argument, and does with it.
#[derive(Debug)]
pub struct Parameter {
    pattern: Pattern,
    /// It is an `immarg`.
    pub is_literal: bool,
    /// The values that the literal may have.
    pub(crate) range: Option<Range<i128>>,
    pub is_captured: bool,
    /// The most that is done through the pointer.
    pub access: ModRef,
    pub is_noundef: bool,
}

impl Parameter {
    fn read(word: &str, choices: &mut usize) -> Option<Self> {
        let mut marks = word.split(':');
        let head = marks.next()?;
        let (pattern, range) = head.split_once('!').unwrap_or((head, ""));
        Some(Self {
            pattern: Pattern::read(pattern, choices)?,
            is_literal: head.contains('!'),
            range: range.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?)),
            is_captured: !marks.clone().any(|mark| mark == "unkept"),
            access: marks.clone().find_map(|mark| ModRef::from_text(mark.as_bytes())).unwrap_or(ModRef::ReadWrite),
            is_noundef: marks.any(|mark| mark == "noundef"),
        })
    }
}

pub(super) fn read_versions(word: &str) -> Option<Versions> {
    let (first, last) = word.split_once('-')?;
    Some(Versions { first: first.parse().ok()?, last: last.parse().ok()? })
}

impl Form {
    pub(super) fn read(text: &str) -> Option<Self> {
        let (mut words, mut choices) = (text.trim_end_matches(" ...").split(' '), 0);
        let versions = read_versions(words.next()?)?;
        let result = Pattern::read(words.next()?, &mut choices)?;
        let params = words.map(|word| Parameter::read(word, &mut choices)).collect::<Option<_>>()?;
        Some(Self { versions, result, params, is_variadic: text.ends_with("..."), choices })
    }

    /// Those that are named, in order.
    pub fn params(&self) -> &[Parameter] {
        &self.params
    }

    /// Whether a call chooses some of its types, which then go into its name.
    pub(crate) fn is_overloaded(&self) -> bool {
        self.choices > 0
    }

    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        [&self.result].into_iter().chain(self.params.iter().map(|param| &param.pattern))
    }

    /// Whether a function may have this type.
    pub fn fits(&self, types: &TypeTable, function_type: Type) -> bool {
        self.choices_of(types, function_type).is_some()
    }

    fn choices_of(&self, types: &TypeTable, function_type: Type) -> Option<Choices> {
        let (result, params, is_variadic) = types.context().function_parts(function_type);
        if is_variadic != self.is_variadic || params.len() != self.params.len() {
            return None;
        }
        let pairs = || self.patterns().zip([result].into_iter().chain(params.iter().copied()));
        let mut choices: Choices = smallvec![None; self.choices];
        pairs().for_each(|(pattern, ty)| pattern.choose(types, ty, &mut choices));
        pairs().all(|(pattern, ty)| pattern.admits(types, ty, &choices)).then_some(choices)
    }

    /// What follows the intrinsic's name in that of a function of this type: `.p0.i64`.
    pub(super) fn suffix(&self, types: &TypeTable, function_type: Type) -> Option<String> {
        let choices = self.choices_of(types, function_type)?;
        choices.into_iter().map(|choice| Some(format!(".{}", mangle(types.context(), choice?)?))).collect()
    }

    /// A function type with this result. `integer` stands for each other choice of an integer.
    pub fn example(&self, types: &TypeTable, result: Type, integer: Type) -> Option<Type> {
        const LANES: u32 = 4;
        let context = types.context();
        let vector_of = |element| context.ty(TypeKind::Vector { len: LANES, element, scalable: false });
        let mut choices: Choices = smallvec![None; self.choices];
        self.result.choose(types, result, &mut choices);
        if let Pattern::Derived(model, Derivation::Element) = self.result {
            choices[model] = Some(result).filter(|ty| ty.is_int() || ty.is_float()).map(vector_of);
        }
        let mut complete = |index: usize, class| {
            let usual = match class {
                Class::Any | Class::Int => context.with_scalar(result, integer),
                Class::Float => context.with_scalar(result, Type::DOUBLE),
                Class::Vector if context.vector_shape(result).is_some() => result,
                Class::Vector => vector_of(Type::I32),
                Class::Pointer => Type::PTR,
                Class::Pointers(model) => context.with_scalar(choices[model].unwrap_or(result), Type::PTR),
            };
            choices[index].get_or_insert(usual);
        };
        self.patterns().for_each(|pattern| pattern.for_each_choice(&mut complete));
        let params: Option<Vec<Type>> = self.params.iter().map(|param| param.pattern.fill(context, &choices)).collect();
        let params = params.filter(|params| !params.contains(&Type::VOID))?;
        Some(context.function_type(result, &params, self.is_variadic)).filter(|&ty| self.fits(types, ty))
    }

    /// The signature as IR, with a letter for each type that a call chooses: `T (T, i1 immarg)`.
    pub fn show(&self, context: &Context) -> String {
        let show = |param: &Parameter| {
            format!("{}{}", param.pattern.show(context), if param.is_literal { " immarg" } else { "" })
        };
        let params: Vec<String> = self.params.iter().map(show).chain(self.is_variadic.then(|| "...".into())).collect();
        format!("{} ({})", self.result.show(context), params.join(", "))
    }

    /// What the letters of [`Self::show`] stand for: "T is a vector".
    pub fn letters(&self) -> Vec<String> {
        let mut all = Vec::new();
        let mut add = |index, class: Class| all.push(format!("{} is {}", letter(index), class.describe()));
        self.patterns().for_each(|pattern| pattern.for_each_choice(&mut add));
        all
    }
}
