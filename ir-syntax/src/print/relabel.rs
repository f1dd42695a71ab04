//! Gives a function's locals new names and numbers by editing only the names, so it works on broken text.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::body::PREDECESSORS_COLUMN;
use super::comments::{line_start, newline_of, trail_end};
use crate::dialect::Construct;
use crate::ir::{Function, Name, Op, Value};
use crate::{Code, Diagnostic, Key, Located, Module, Span, TextEdit};

/// What to do about numbers that skip some.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Gaps {
    Close,
    /// Leave them, and make more, if every version that reads the module allows them.
    KeepIfAllowed,
    /// Change no number at all.
    Ignore,
}

/// Edits that give the locals in `names` those names, which must be free, and put the other numbers in order.
///
/// # Errors
/// If it is not certain which definition a number refers to.
pub fn relabel(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    names: &FxHashMap<Value, Name>,
    gaps: Gaps,
) -> Result<Vec<TextEdit>, Diagnostic> {
    let (context, text) = (module.context(), &function.item.text[..]);
    let keep_gaps = gaps == Gaps::KeepIfAllowed && module.accepts(Construct::NUMBER_GAP);
    let numbers_are_sure = !function
        .all_insts()
        .any(|inst| matches!(function.op(inst), Op::Invalid { .. }) && function.value_name(inst).is_none());
    let occurrences = module.local_occurrences(function);
    let mut renamed = Renamed::default();
    let (mut edits, mut next) = (Vec::new(), 0u32);
    for local in function.locals() {
        let (Some(old), Some(span)) = (function.value_name(local), function.definition_span(local)) else { continue };
        let new = match (names.get(&local), old) {
            (Some(&name), _) => name,
            (None, name) if gaps == Gaps::Ignore => name,
            (None, Name::Number(number)) if keep_gaps && !span.is_empty() => Name::Number(number.max(next)),
            (None, Name::Number(_)) => Name::Number(next),
            (None, name) => name,
        };
        if let Name::Number(number) = new {
            next = number.saturating_add(1);
        }
        if !numbers_are_sure && matches!(old, Name::Number(_)) && new != old {
            let message = "a statement that does not parse may take a number, so correct that first";
            return Err(Diagnostic::error(Code::Numbering, function.absolute(function.header().name_span), message));
        }
        renamed.add(old, new, function.absolute(span));
        let spelled = context.show_name('%', new);
        match (local, span.is_empty()) {
            (_, true) if matches!(new, Name::Number(_)) => {}
            (Value::Param(_), true) => edits.push(TextEdit::insert(span.start, format!(" {spelled}"))),
            (Value::Block(_), true) => edits.push(new_label(text, span.start, &spelled[1..])),
            (_, true) => edits.push(TextEdit::insert(span.start, format!("{spelled} = "))),
            (Value::Block(_), false) if new != old => edits.push(TextEdit::replace(span, &spelled[1..])),
            (_, false) if new != old => edits.push(TextEdit::replace(span, spelled)),
            _ => {}
        }
    }
    edits.extend(function.blocks().filter_map(|block| predecessors_comment(module, function, block, &renamed)));
    edits.iter_mut().for_each(|edit| edit.span = function.absolute(edit.span));
    for (old, found) in occurrences.into_iter().filter(|(_, found)| !found.is_definition) {
        if let (Some(&[first, second]), Name::Number(number)) =
            (renamed.ambiguous.get(&old).filter(|_| gaps != Gaps::Ignore), old)
        {
            let message =
                format!("`%{number}` is defined twice, so it is not clear which this means: give one of them a name");
            let error = Diagnostic::error(Code::Numbering, found.span, message);
            return Err(error.with_related(first, "one definition").with_related(second, "the other"));
        }
        if matches!(old, Name::Number(_)) && gaps != Gaps::Ignore && !renamed.names.contains_key(&old) {
            let message =
                format!("`{}` is not defined, and renumbering could give it a meaning", context.show_name('%', old));
            return Err(Diagnostic::error(Code::Numbering, found.span, message));
        }
        let new = renamed.names.get(&old).map(|&(new, _)| new).filter(|&new| new != old);
        edits.extend(new.map(|new| TextEdit::replace(found.span, context.show_name('%', new))));
    }
    edits.sort_by_key(|edit| edit.span);
    Ok(edits)
}

/// Edits that number the numbered globals, and the numbered types, from 0, as if `freed` were not there.
pub fn renumber_top_level(module: &Module, freed: Option<Key>) -> Vec<TextEdit> {
    let (mut globals, mut types) = (0.., 0..);
    let mut renamed = FxHashMap::default();
    for key in module.entities().filter_map(|entity| entity.key).filter(|&key| Some(key) != freed) {
        let new = match key {
            Key::Global(Name::Number(_)) => globals.next().map(|number| Key::Global(Name::Number(number))),
            Key::Type(Name::Number(_)) => types.next().map(|number| Key::Type(Name::Number(number))),
            _ => None,
        };
        // Of a number that is defined twice, it is not clear which each use means.
        if new.is_some_and(|new| renamed.insert(key, new).is_some()) {
            return Vec::new();
        }
    }
    let places = module.items.iter().enumerate().flat_map(|(index, item)| {
        let defined = item.entities.iter().filter_map(|entity| Some((entity.key?, entity.name_span)));
        let written = defined.chain(item.mentions.iter().map(|mention| (mention.key, mention.span)));
        written.map(move |(key, span)| (key, span.offset_by(module.item_start(index))))
    });
    let changed = places.filter_map(|(key, span)| Some((span, *renamed.get(&key).filter(|&&new| new != key)?)));
    let mut edits: Vec<TextEdit> =
        changed.map(|(span, new)| TextEdit::replace(span, new.display(module.context()))).collect();
    // A mention in text that does not parse would be missed, and one of an undefined number could gain a meaning.
    if !edits.is_empty()
        && module
            .diagnostics()
            .iter()
            .any(|found| found.code.is_syntax() || matches!(found.code, Code::UndefinedGlobal | Code::UndefinedType))
    {
        return Vec::new();
    }
    edits.sort_by_key(|edit| edit.span);
    edits
}

#[derive(Default)]
struct Renamed {
    /// For each old name, the new one and where it is defined.
    names: FxHashMap<Name, (Name, Span)>,
    ambiguous: FxHashMap<Name, [Span; 2]>,
}

impl Renamed {
    /// Of a number that is both written and implied, uses mean the written one: the other was put in since.
    fn add(&mut self, old: Name, new: Name, span: Span) {
        match self.names.entry(old) {
            Entry::Vacant(entry) => _ = entry.insert((new, span)),
            Entry::Occupied(mut first) if first.get().1.is_empty() => _ = first.insert((new, span)),
            Entry::Occupied(first) if !span.is_empty() => _ = self.ambiguous.insert(old, [first.get().1, span]),
            Entry::Occupied(_) => {}
        }
    }
}

/// A label for a block whose first instruction is at `offset`.
fn new_label(text: &[u8], offset: u32, name: &str) -> TextEdit {
    let start = line_start(text, offset);
    if text[start as usize..offset as usize].trim_ascii().is_empty() {
        TextEdit::insert(start, [name.as_bytes(), b":", newline_of(text).unwrap_or(b"\n")].concat())
    } else {
        TextEdit::insert(offset, format!("{name}: "))
    }
}

/// Keeps a label's `; preds =` comment true, and in its column.
fn predecessors_comment(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    block: crate::ir::Block,
    renamed: &Renamed,
) -> Option<TextEdit> {
    const START: &[u8] = b"; preds = ";
    let (context, text, label) = (module.context(), &function.item.text[..], function.label_span(block));
    let trail = text[label.end as usize..trail_end(text, label.end) as usize].trim_ascii_end();
    let list = trail.trim_ascii_start().strip_prefix(START).filter(|_| !label.is_empty())?;
    let new_name = |old| renamed.names.get(&old).map(|&(new, _)| new).filter(|&new| new != old);
    let renames: Vec<TextEdit> = crate::lex::Lexer::new(list)
        .filter_map(|(token, span)| match module.key_of(token, &list[span.range()])? {
            Key::Type(old) => Some(TextEdit::replace(span, context.show_name('%', new_name(old)?))),
            _ => None,
        })
        .collect();
    let own = new_name(function.block_name(block));
    let padding = match own {
        Some(name) => PREDECESSORS_COLUMN.saturating_sub(context.show_name('%', name).len()).max(1),
        None if renames.is_empty() => return None,
        None => trail.len() - trail.trim_ascii_start().len(),
    };
    let comment = [&vec![b' '; padding][..], START, &TextEdit::apply(list, 0, &renames)].concat();
    Some(TextEdit::replace(Span::new(label.end, label.end + trail.len() as u32), comment))
}
