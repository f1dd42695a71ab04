//! Short explanations of the language's words, of common intrinsics and of the C library.
//!
//! Each table has a line for each entry, with fields between ` | `. A line `= anchor` gives the section of the
//! Language Reference for the entries below it, where `*` stands for an entry's name.

use std::sync::LazyLock;

use ir_syntax::Module;
use ir_syntax::ir::Name;
use ir_syntax::meaning::library::LibraryFunction;
use rustc_hash::FxHashMap;

const LANGUAGE_REFERENCE: &str = "https://llvm.org/docs/LangRef.html";

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) name: &'static str,
    /// Markdown.
    pub(super) text: &'static str,
    anchor: &'static str,
    /// For a function, its parameters, with their types if it is an intrinsic; and an intrinsic's result.
    params: &'static str,
    result: &'static str,
}

struct Table {
    entries: Vec<Entry>,
    by_name: FxHashMap<&'static str, usize>,
}

impl Table {
    fn new(text: &'static str) -> Self {
        let (mut entries, mut anchor) = (Vec::new(), "");
        for line in text.lines().filter(|line| !line.is_empty()) {
            match (line.strip_prefix('='), line.split_once(" | ")) {
                (Some(section), _) => anchor = section.trim(),
                (None, Some((head, text))) => {
                    let (head, params) = head.trim_end_matches(')').split_once('(').unwrap_or((head, ""));
                    let (result, name) = head.rsplit_once(' ').unwrap_or(("", head));
                    entries.push(Entry { name, text, anchor, params, result });
                }
                (None, None) => unreachable!("every entry has a name and a text"),
            }
        }
        Self { by_name: entries.iter().map(|entry| entry.name).zip(0..).collect(), entries }
    }

    fn get(&self, name: &str) -> Option<Entry> {
        self.by_name.get(name).map(|&index| self.entries[index])
    }
}

static WORDS: LazyLock<Table> = LazyLock::new(|| Table::new(include_str!("words.txt")));
static INTRINSICS: LazyLock<Table> = LazyLock::new(|| Table::new(include_str!("intrinsics.txt")));

impl Entry {
    pub(super) fn markdown(&self) -> String {
        if self.anchor.is_empty() {
            return format!("C library: `{}({})`. {}", self.name, self.params, self.text);
        }
        let anchor =
            self.anchor.replace('*', &self.name.split(':').next().unwrap_or_default().replace(['.', '_'], "-"));
        format!("{} [Language Reference]({LANGUAGE_REFERENCE}#{anchor})", self.text)
    }
}

/// `ult` and its like mean something else after `fcmp`.
pub(super) fn word(word: &str, is_float_test: bool) -> Option<Entry> {
    WORDS.get(&format!("fcmp:{word}")).filter(|_| is_float_test).or_else(|| WORDS.get(word))
}

/// An intrinsic, whatever types its name ends in, or a function of the C library.
pub(super) fn function(name: &str) -> Option<Entry> {
    let Some(name) = name.strip_prefix("llvm.") else { return library_function(name) };
    let shorter = std::iter::successors(Some(name), |name| name.rsplit_once('.').map(|(rest, _)| rest));
    shorter.filter_map(|base| INTRINSICS.get(base)).next()
}

fn library_function(name: &str) -> Option<Entry> {
    let known = LibraryFunction::from_name(name.as_bytes())?;
    Some(Entry {
        name: known.name(),
        text: known.description(),
        anchor: "",
        params: known.parameter_names(),
        result: "",
    })
}

/// The names that a function's parameters have in the module, or else are known by.
pub(super) fn parameter_names(module: &Module, callee: Name) -> Vec<Option<String>> {
    let context = module.context();
    match module.function(callee) {
        Some(function) => function
            .params()
            .iter()
            .map(|param| {
                matches!(param.name, Name::Text(_)).then(|| context.show_name('%', param.name)[1..].to_owned())
            })
            .collect(),
        None => {
            let params = function(&crate::symbols::bare_name(module, callee))
                .map_or("", |entry| entry.params)
                .split_terminator(", ");
            params.map(|param| param.rsplit(' ').next().filter(|name| *name != "...").map(str::to_owned)).collect()
        }
    }
}

/// Each intrinsic that can have this result type: its full name, its declaration and its entry.
///
/// In the table, `I` is any integer type and `F` any floating-point type; both go into the name, as do the
/// types marked with `'`.
pub(super) fn intrinsics_returning(result: &str) -> impl Iterator<Item = (String, String, Entry)> {
    let scalar = result.trim_start_matches("{ ").split(',').next().unwrap_or(result);
    let mangled = |ty: &str| match ty {
        "half" => "f16".to_owned(),
        "float" => "f32".to_owned(),
        "double" => "f64".to_owned(),
        "ptr" => "p0".to_owned(),
        other => other.to_owned(),
    };
    let variable = match scalar.strip_prefix('i').map(str::parse::<u32>) {
        Some(Ok(_)) => "I",
        _ if matches!(scalar, "half" | "float" | "double") => "F",
        _ => "none",
    };
    INTRINSICS.entries.iter().filter_map(move |entry| {
        let types: Vec<&str> =
            entry.params.split_terminator(", ").filter_map(|param| param.split(' ').next()).collect();
        let is_overloaded = entry.result.contains(variable);
        let fits = entry.result.replace(variable, scalar).replace('\'', "") == result
            && (is_overloaded || !types.iter().any(|ty| matches!(*ty, "I" | "F")));
        let marked = [entry.result].into_iter().chain(types.iter().copied()).filter_map(|ty| ty.strip_suffix('\''));
        let suffixes: String =
            is_overloaded.then_some(scalar).into_iter().chain(marked).map(|ty| format!(".{}", mangled(ty))).collect();
        let (name, params) =
            (format!("llvm.{}{suffixes}", entry.name), types.join(", ").replace(variable, scalar).replace('\'', ""));
        fits.then(|| (name.clone(), format!("declare {result} @{name}({params})"), *entry))
    })
}
