//! An intrinsic in words: a sentence from `intrinsics.txt`, and the facts in the table.
//!
//! A name in that file also stands for the longer ones that start with it and have no line of their own.

use std::sync::LazyLock;

use ir_syntax::Module;
use ir_syntax::dialect::Versions;
use ir_syntax::ir::{Attribute, AttributeKind, Payload, Type};
use ir_syntax::meaning::{Entry, Intrinsic};

use super::table::{Line, Table};
use crate::ide::markdown::code;

static SENTENCES: LazyLock<Table> = LazyLock::new(|| Table::new(include_str!("intrinsics.txt")));

/// An intrinsic that a call could name, with a declaration for it.
pub(in crate::ide) struct Offer {
    pub(in crate::ide) entry: Entry,
    /// With its types, and without its `@`.
    pub(in crate::ide) name: String,
    pub(in crate::ide) declaration: String,
}

pub(super) fn line(entry: Entry) -> Option<Line> {
    let starting = |name: &str| (1..=name.len()).rev().find_map(|end| SENTENCES.get(&name[..end]));
    let current = || Some(entry.kind().entry()?.name()).filter(|_| entry.versions().last < Versions::ALL.last);
    let own = || {
        starting(entry.name())
            .or_else(|| starting(current()?))
            .or_else(|| starting(entry.name().strip_prefix("experimental.")?))
    };
    if entry.target().is_none() { own() } else { None }
}

/// The version whose forms are shown.
fn version_of(module: &Module) -> u8 {
    Versions::DEFAULT.min(module.dialect().last).max(module.dialect().first)
}

/// Markdown.
pub(in crate::ide) fn describe(module: &Module, entry: Entry) -> String {
    let context = module.context();
    let form = entry.form_in(version_of(module)).unwrap_or(&entry.forms()[0]);
    let letters = form.letters();
    let legend = if letters.is_empty() { String::new() } else { format!(", where {}", letters.join(" and ")) };
    let memory = context.show_attribute(Attribute::Known(AttributeKind::Memory, Payload::Memory(entry.memory())));
    let words: Vec<&str> = entry.attributes().iter().map(|kind| kind.as_str()).chain([&memory[..]]).collect();
    let mut facts = format!("Its type is {}{legend}. It is {}.", code(&form.show(context)), code(&words.join(" ")));
    if entry.versions() != Versions::ALL {
        facts += &format!(" It has this name in {}.", entry.versions());
    }
    let opening = match (line(entry), entry.target()) {
        (Some(line), _) => line.markdown(),
        (None, Some(target)) => format!("An intrinsic of the target {}.", code(target)),
        (None, None) => return facts,
    };
    format!("{opening}\n\n{facts}")
}

/// Those that can give this result. A target's own come once its name is typed.
pub(in crate::ide) fn returning<'m>(
    module: &'m Module,
    typed: &str,
    result: Type,
) -> impl Iterator<Item = Offer> + use<'m> {
    let (context, types, version) = (module.context(), module.types(), version_of(module));
    let mut entries: Vec<Entry> = Entry::completing(typed.trim_start_matches('@')).collect();
    // Their signatures allow more than the verifier does.
    entries.retain(|entry| match entry.kind() {
        Intrinsic::PointerMask => context.scalar_type(result).is_ptr(),
        Intrinsic::ByteSwap => context.scalar_type(result).int_bits().is_some_and(|bits| bits % 16 == 0),
        _ => true,
    });
    entries.sort_by_key(|entry| (entry.name().matches('.').count(), entry.name()));
    entries.into_iter().filter_map(move |entry| {
        // A length is as wide as an address, and any other integer that a call chooses is usually an `i32`.
        let takes_length = entry.memory().overall().writes();
        let integer =
            if takes_length || result.is_ptr() { Type::int(types.data_layout().index_bits(0)) } else { Type::I32 };
        let declared = entry.declare(types, entry.form_in(version)?.example(types, result, integer)?)?;
        let (_, params, is_variadic) = context.function_parts(declared.value_type);
        let params: Vec<String> =
            params.iter().map(|&ty| context.show_type(ty)).chain(is_variadic.then(|| "...".into())).collect();
        let name = String::from_utf8_lossy(&context.name_text(declared.name)).into_owned();
        let declaration = format!("declare {} @{name}({})", context.show_type(result), params.join(", "));
        Some(Offer { entry, name, declaration })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_intrinsic_of_no_target_has_a_sentence() {
        let silent: Vec<&str> = Entry::completing("").filter(|&entry| line(entry).is_none()).map(Entry::name).collect();
        assert_eq!(silent, [""; 0]);
    }
}
