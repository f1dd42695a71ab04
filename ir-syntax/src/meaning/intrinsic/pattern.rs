//! The types in an intrinsic's signature, some of which each call chooses.
//!
//! | Word | Type |
//! |---|---|
//! | `i32`, `float`, `token`, `ptr3`, `4xi32`, `nx2xi64` | That one: `ptr addrspace(3)`, `<vscale x 2 x i64>` |
//! | `any`, `int`, `fp`, `vec`, `anyptr` | A *choice*. They are numbered from 0, and `int` and `fp` may be vectors |
//! | `=0` | Choice 0 again |
//! | `element(0)`, `like(0,i1)`, `bits(0)` | Its element; its shape with another element; with integers as wide |
//! | `wide(0)`, `narrow(0)` | With elements twice or half as wide |
//! | `part(0,2)`, `split(0,2)` | With half its lanes; with twice its lanes in the same bits |
//! | `pointers(0)` | A choice of a vector of pointers with its shape |
//! | `{a;b}` | A struct |

use std::fmt;

use smallvec::SmallVec;

use crate::ir::{Context, FloatKind, Type, TypeKind, TypeTable};

/// The type of each choice, where that is known.
pub(super) type Choices = SmallVec<[Option<Type>; 4]>;

#[derive(Clone, Debug)]
pub(super) enum Pattern {
    Scalar(Type),
    Vector {
        len: u32,
        scalable: bool,
        element: Type,
    },
    /// AArch64's `target("aarch64.svcount")`.
    Counter,
    /// A type that textual IR has no one name for.
    Opaque,
    Struct(Box<[Pattern]>),
    Choice(usize, Class),
    Derived(usize, Derivation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Any,
    Int,
    Float,
    Vector,
    Pointer,
    /// With the shape of this other choice.
    Pointers(usize),
}

#[derive(Clone, Debug)]
pub(super) enum Derivation {
    Same,
    Element,
    Like(Box<Pattern>),
    Bits,
    Wide,
    Narrow,
    Part(u32),
    Split(u32),
}

impl Pattern {
    /// `choices` counts those that have been read.
    pub(super) fn read(word: &str, choices: &mut usize) -> Option<Self> {
        if let Some(fields) = word.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            let fields = fields.split_terminator(';').map(|field| Self::read(field, choices));
            return Some(Self::Struct(fields.collect::<Option<_>>()?));
        }
        if let Some(model) = word.strip_prefix('=') {
            return Some(Self::Derived(model.parse().ok()?, Derivation::Same));
        }
        let (head, arguments) = word.trim_end_matches(')').split_once('(').unwrap_or((word, ""));
        let (model, more) = arguments.split_once(',').unwrap_or((arguments, ""));
        let derived = |derivation| Some(Self::Derived(model.parse().ok()?, derivation));
        let class = match head {
            "any" => Class::Any,
            "int" => Class::Int,
            "fp" => Class::Float,
            "vec" => Class::Vector,
            "anyptr" => Class::Pointer,
            "pointers" => Class::Pointers(model.parse().ok()?),
            "element" => return derived(Derivation::Element),
            "like" => return derived(Derivation::Like(Box::new(Self::read(more, choices)?))),
            "bits" => return derived(Derivation::Bits),
            "wide" => return derived(Derivation::Wide),
            "narrow" => return derived(Derivation::Narrow),
            "part" => return derived(Derivation::Part(more.parse().ok()?)),
            "split" => return derived(Derivation::Split(more.parse().ok()?)),
            "svcount" => return Some(Self::Counter),
            "opaque" => return Some(Self::Opaque),
            _ => return scalar(word).map(Self::Scalar).or_else(|| vector(word)),
        };
        *choices += 1;
        Some(Self::Choice(*choices - 1, class))
    }

    /// Takes the choices that a type makes by standing here.
    pub(super) fn choose(&self, types: &TypeTable, ty: Type, choices: &mut Choices) {
        match self {
            Self::Choice(index, _) => choices[*index] = Some(ty),
            Self::Struct(patterns) => {
                for (pattern, &field) in patterns.iter().zip(types.fields(ty).unwrap_or_default()) {
                    pattern.choose(types, field, choices);
                }
            }
            _ => {}
        }
    }

    pub(super) fn admits(&self, types: &TypeTable, ty: Type, choices: &Choices) -> bool {
        let context = types.context();
        match self {
            Self::Opaque => true,
            // LLVM puts a literal struct in place of a named one.
            Self::Struct(patterns) => types.fields(ty).is_some_and(|fields| {
                fields.len() == patterns.len()
                    && patterns.iter().zip(fields).all(|(pattern, &field)| pattern.admits(types, field, choices))
            }),
            Self::Choice(_, class) => class.holds(context, ty, choices),
            _ => self.fill(context, choices) == Some(ty),
        }
    }

    /// The type that it is under these choices.
    pub(super) fn fill(&self, context: &Context, choices: &Choices) -> Option<Type> {
        match *self {
            Self::Scalar(ty) => Some(ty),
            Self::Vector { len, scalable, element } => Some(context.ty(TypeKind::Vector { len, element, scalable })),
            Self::Counter => {
                let (name, types) = (context.symbol("aarch64.svcount"), context.type_list(&[]));
                Some(context.ty(TypeKind::Target { name, types, ints: context.indices(&[]) }))
            }
            Self::Opaque => None,
            Self::Struct(ref fields) => {
                let fields: Option<Vec<Type>> = fields.iter().map(|field| field.fill(context, choices)).collect();
                Some(context.struct_type(&fields?))
            }
            Self::Choice(index, _) => choices[index],
            Self::Derived(model, ref derivation) => derivation.apply(context, (*choices.get(model)?)?, choices),
        }
    }

    /// Calls `visit` on each choice that is made here.
    pub(super) fn for_each_choice(&self, visit: &mut impl FnMut(usize, Class)) {
        match self {
            &Self::Choice(index, class) => visit(index, class),
            Self::Struct(fields) => fields.iter().for_each(|field| field.for_each_choice(visit)),
            _ => {}
        }
    }

    /// As IR, with a capital letter for each choice.
    pub(super) fn show<'a>(&'a self, context: &'a Context) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| match self {
            Self::Struct(fields) if !fields.is_empty() => {
                let fields: Vec<String> = fields.iter().map(|field| field.show(context).to_string()).collect();
                write!(f, "{{ {} }}", fields.join(", "))
            }
            &Self::Choice(index, _) | &Self::Derived(index, Derivation::Same) => write!(f, "{}", letter(index)),
            Self::Derived(model, derivation) => {
                let model = letter(*model);
                match derivation {
                    Derivation::Same | Derivation::Element => write!(f, "<element of {model}>"),
                    Derivation::Like(element) => write!(f, "<{} for each lane of {model}>", element.show(context)),
                    Derivation::Bits => write!(f, "<{model} as integers>"),
                    Derivation::Wide => write!(f, "<{model} twice as wide>"),
                    Derivation::Narrow => write!(f, "<{model} half as wide>"),
                    Derivation::Part(parts) => write!(f, "<1/{parts} of the lanes of {model}>"),
                    Derivation::Split(parts) => write!(f, "<{model} with each lane cut in {parts}>"),
                }
            }
            _ => f.write_str(&self.fill(context, &Choices::new()).map_or("?".into(), |ty| spell(context, ty))),
        })
    }
}

impl Class {
    fn holds(self, context: &Context, ty: Type, choices: &Choices) -> bool {
        let (scalar, shape) = (context.scalar_type(ty), context.vector_shape(ty));
        match self {
            Self::Any => true,
            Self::Int => scalar.is_int(),
            Self::Float => scalar.is_float(),
            Self::Vector => shape.is_some(),
            Self::Pointer => ty.is_ptr(),
            Self::Pointers(model) => {
                scalar.is_ptr() && shape.is_some() && shape == choices[model].and_then(|it| context.vector_shape(it))
            }
        }
    }

    pub(super) fn describe(self) -> String {
        match self {
            Self::Any => "any type".to_owned(),
            Self::Int => "an integer or a vector of them".to_owned(),
            Self::Float => "a float or a vector of them".to_owned(),
            Self::Vector => "a vector".to_owned(),
            Self::Pointer => "a pointer".to_owned(),
            Self::Pointers(model) => format!("a vector of as many pointers as {} has lanes", letter(model)),
        }
    }
}

impl Derivation {
    fn apply(&self, context: &Context, model: Type, choices: &Choices) -> Option<Type> {
        let (element, shape) = (context.scalar_type(model), context.vector_shape(model));
        let reshaped = |len, element| Some(context.ty(TypeKind::Vector { len, element, scalable: shape?.1 }));
        match *self {
            Self::Same => Some(model),
            Self::Element => shape.map(|_| element),
            Self::Like(ref other) => Some(context.with_scalar(model, other.fill(context, choices)?)),
            Self::Bits => {
                reshaped(shape?.0, Type::int(element.int_bits().or(element.float_kind().map(FloatKind::bits))?))
            }
            Self::Wide => Some(context.with_scalar(model, Type::int(2 * element.int_bits()?))),
            Self::Narrow => Some(context.with_scalar(model, halved(element)?)),
            Self::Part(parts) => reshaped(shape.filter(|(len, _)| len % parts == 0)?.0 / parts, element),
            Self::Split(parts) => {
                let narrow = (0..parts.ilog2()).try_fold(element, |wide, _| halved(wide))?;
                reshaped(shape?.0.checked_mul(parts)?, narrow)
            }
        }
    }
}

fn halved(ty: Type) -> Option<Type> {
    match ty {
        Type::DOUBLE => Some(Type::FLOAT),
        Type::FLOAT => Some(Type::float(FloatKind::Half)),
        _ => Some(Type::int(ty.int_bits()? / 2)),
    }
}

/// The name of a choice.
pub(super) fn letter(index: usize) -> char {
    (b'T'..=b'Z').chain(b'A'..b'T').nth(index).map_or('?', char::from)
}

fn scalar(word: &str) -> Option<Type> {
    Some(match word {
        "void" => Type::VOID,
        "token" => Type::TOKEN,
        "metadata" => Type::METADATA,
        "x86_amx" => Type::X86_AMX,
        "ptr" => Type::PTR,
        _ if let Some(space) = word.strip_prefix("ptr") => Type::pointer(space.parse().ok()?),
        _ if let Some(bits) = word.strip_prefix('i') => Type::int(bits.parse().ok()?),
        _ => Type::float(FloatKind::from_text(word.as_bytes())?),
    })
}

fn vector(word: &str) -> Option<Pattern> {
    let (len, element) = word.trim_start_matches("nx").split_once('x')?;
    Some(Pattern::Vector { len: len.parse().ok()?, scalable: word.starts_with("nx"), element: scalar(element)? })
}

/// One of the table's own types.
fn spell(context: &Context, ty: Type) -> String {
    match context.kind(ty) {
        TypeKind::Int(bits) => format!("i{bits}"),
        TypeKind::Float(format) => format.to_string(),
        TypeKind::Ptr(0) => "ptr".to_owned(),
        TypeKind::Ptr(space) => format!("ptr addrspace({space})"),
        TypeKind::Vector { len, element, scalable } => {
            format!("<{}{len} x {}>", if scalable { "vscale x " } else { "" }, spell(context, element))
        }
        TypeKind::Target { .. } => "target(\"aarch64.svcount\")".to_owned(),
        TypeKind::Struct { .. } => "{}".to_owned(),
        TypeKind::Token => "token".to_owned(),
        TypeKind::Metadata => "metadata".to_owned(),
        TypeKind::X86Amx => "x86_amx".to_owned(),
        _ => "void".to_owned(),
    }
}

/// A type as it is written in an intrinsic's name, unless it is an aggregate or stranger still.
pub(super) fn mangle(context: &Context, ty: Type) -> Option<String> {
    Some(match context.kind(ty) {
        TypeKind::Int(bits) => format!("i{bits}"),
        TypeKind::Float(FloatKind::BFloat) => "bf16".to_owned(),
        TypeKind::Float(FloatKind::PpcFp128) => "ppcf128".to_owned(),
        TypeKind::Float(format) => format!("f{}", format.bits()),
        TypeKind::Ptr(space) => format!("p{space}"),
        TypeKind::Vector { len, element, scalable } => {
            format!("{}v{len}{}", if scalable { "nx" } else { "" }, mangle(context, element)?)
        }
        TypeKind::Void => "isVoid".to_owned(),
        _ => return None,
    })
}
