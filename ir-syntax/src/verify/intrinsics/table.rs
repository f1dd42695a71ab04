//! The signatures in `signatures.txt`, and whether a call's type fits one.
//!
//! A capital is any type of a class, and the same type wherever it stands: `I` `J` integers and `F` `G` floats (each
//! perhaps a vector), `P` `Q` pointers, `R` a pointer or a vector of them, `V` `W` `X` vectors, `A` `C` vectors of
//! integers, `B` `D` vectors of floats, `T` anything. A small letter derives from the first capital: `e` is its element,
//! `b` an `i1` of its shape, and `p` pointers of its shape. Braces make a struct. After a parameter, `!` asks for a
//! literal, which may be limited to a range or to a power of two.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Type, TypeTable, is_type_suffix};

pub(super) struct Entry {
    pub(super) name: String,
    /// The current form first, then those that LLVM upgrades.
    pub(super) forms: Vec<Form>,
    /// Other versions of LLVM may give it another signature.
    pub(super) is_only_for_default: bool,
}

pub(super) struct Form {
    /// The result, then the parameters.
    words: Vec<&'static str>,
    variadic: bool,
    pub(super) since: u8,
}

const TARGETS: &str = "aarch64 amdgcn arm bpf dx hexagon loongarch mips nvvm ppc r600 riscv s390 spv ve wasm x86 xcore";
/// Starts of names that only an older or a newer LLVM has. An older one's calls are upgraded as they are read.
const OTHER_VERSIONS: &str = "dbg. flt.rounds invariant.group.barrier stackprotectorcheck experimental.stepvector \
    experimental.vector. ctselect ct. cond. pext pdep clmul sinpi cospi tanpi asinh acosh atanh";

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let (mut entries, mut is_only_for_default) = (Vec::new(), false);
    for line in include_str!("signatures.txt").lines().filter(|line| !line.starts_with('#')) {
        is_only_for_default |= line.starts_with("==");
        let Some((names, forms)) = line.split_once(" = ") else { continue };
        for name in names.split(' ').flat_map(expand_braces) {
            entries.push(Entry { name, forms: forms.split(" / ").map(Form::new).collect(), is_only_for_default });
        }
    }
    entries
});

static BY_NAME: LazyLock<FxHashMap<&str, &Entry>> =
    LazyLock::new(|| ENTRIES.iter().map(|entry| (&entry.name[..], entry)).collect());

fn expand_braces(pattern: &str) -> Vec<String> {
    let group = pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (choices, after))) = group else { return vec![pattern.to_owned()] };
    choices.split(',').flat_map(|choice| expand_braces(&format!("{before}{choice}{after}"))).collect()
}

/// The entry for what follows `llvm.`, which may end in mangled types.
pub(super) fn look_up(name: &str) -> Option<&'static Entry> {
    let mut shorter = std::iter::successors(Some(name), |name| name.rsplit_once('.').map(|(rest, _)| rest));
    let entry = *shorter.find_map(|base| BY_NAME.get(base))?;
    let is_overloaded = entry.forms[0].words.iter().any(|word| word.contains(char::is_uppercase));
    let is_mangled = |suffix| is_type_suffix(suffix) || suffix == "isVoid";
    (entry.name == name || is_overloaded && is_mangled(&name[entry.name.len() + 1..])).then_some(entry)
}

pub(super) fn belongs_to_target(name: &str) -> bool {
    name.split_once('.').is_some_and(|(family, _)| TARGETS.split(' ').any(|target| target == family))
}

/// Whether some version of LLVM may know the name.
pub(in crate::verify) fn may_be_intrinsic(name: &str) -> bool {
    let mut shorter = std::iter::successors(Some(name), |name| name.rsplit_once('.').map(|(rest, _)| rest));
    shorter.any(|base| BY_NAME.contains_key(base))
        || belongs_to_target(name)
        || OTHER_VERSIONS.split_whitespace().any(|start| name.starts_with(start))
}

/// What a name that follows `llvm.` was probably meant to be.
pub(crate) fn misspelt_intrinsic(name: &str) -> Option<String> {
    let words: Vec<&str> = name.split('.').collect();
    let typed = (1..words.len()).find(|&index| is_type_suffix(words[index])).unwrap_or(words.len());
    let (base, suffix) = name.split_at(words[..typed].join(".").len());
    let mut known = ENTRIES.iter().map(|entry| &entry.name).take_while(|_| !may_be_intrinsic(name));
    known.find(|known| strsim::osa_distance(base, known) == 1).map(|near| format!("{near}{suffix}"))
}

impl Form {
    fn new(text: &'static str) -> Self {
        let mut words: Vec<&str> = text.split(' ').collect();
        let since = words[0].strip_prefix('@').and_then(|since| since.parse().ok());
        words.drain(..usize::from(since.is_some()));
        Self { variadic: words.pop_if(|last| *last == "...").is_some(), words, since: since.unwrap_or(0) }
    }

    /// The positions of the arguments that must be literals, each with what follows its `!`.
    pub(super) fn literals(&self) -> impl Iterator<Item = (usize, &'static str)> {
        self.words[1..].iter().enumerate().filter_map(|(index, word)| Some((index, word.split_once('!')?.1)))
    }

    pub(super) fn fits(&self, table: &TypeTable, function_type: Type) -> bool {
        let (result, params, variadic) = table.context().function_parts(function_type);
        if variadic != self.variadic || params.len() + 1 != self.words.len() {
            return false;
        }
        let mut pairs = SmallVec::<[(&str, Type); 8]>::new();
        for (word, &ty) in self.words.iter().zip([result].iter().chain(params)) {
            match word.strip_prefix('{').map(|inner| inner.trim_end_matches('}').split(',')) {
                None => pairs.push((word.split('!').next().unwrap_or(word), ty)),
                Some(inner) => match table.fields(ty) {
                    Some(fields) if fields.len() == inner.clone().count() => {
                        pairs.extend(inner.zip(fields.iter().copied()))
                    }
                    _ => return false,
                },
            }
        }
        let is_variable = |word: &str| word.starts_with(char::is_uppercase);
        let first = pairs.iter().find(|pair| is_variable(pair.0)).map_or(Type::UNKNOWN, |pair| pair.1);
        pairs.iter().all(|&(word, ty)| {
            is_in_class(table, word, ty, first)
                && (!is_variable(word) || pairs.iter().all(|&(other, same)| other != word || same == ty))
        })
    }
}

fn is_in_class(table: &TypeTable, word: &str, ty: Type, first: Type) -> bool {
    let context = table.context();
    let (scalar, is_vector) = (context.scalar_type(ty), context.vector_shape(ty).is_some());
    match word {
        "I" | "J" => scalar.is_int(),
        "F" | "G" => scalar.is_float(),
        "P" | "Q" => ty.is_ptr(),
        "R" => scalar.is_ptr(),
        "V" | "W" | "X" => is_vector,
        "A" | "C" => is_vector && scalar.is_int(),
        "B" | "D" => is_vector && scalar.is_float(),
        "T" => true,
        "e" => ty == context.scalar_type(first),
        "b" => ty == context.with_scalar(first, Type::I1),
        "p" => scalar.is_ptr() && context.vector_shape(ty) == context.vector_shape(first),
        "ptr" => ty == Type::PTR,
        "void" => ty == Type::VOID,
        "token" => ty == Type::TOKEN,
        "double" => ty == Type::DOUBLE,
        "metadata" => ty == Type::METADATA,
        integer => ty.int_bits() == integer[1..].parse().ok(),
    }
}
