//! Gives a function's locals new names and numbers by editing only the names, so it works on broken text.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::body::PREDECESSORS_COLUMN;
use super::comments::{line_start, newline_of, trail_end};
use crate::dialect::Construct;
use crate::ir::{Function, Name, Op, Type, Value};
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
    rewrite(module, function, names, gaps, false)
}

/// Like [`relabel`], but where a name is defined twice, each use goes with its [`definition_for`].
///
/// # Errors
/// If a number is not defined, a statement that does not parse may take one, or two blocks share one.
pub fn relabel_by_position(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    names: &FxHashMap<Value, Name>,
    gaps: Gaps,
) -> Result<Vec<TextEdit>, Diagnostic> {
    rewrite(module, function, names, gaps, true)
}

/// The local that a name stands for at an offset in the document. Of several that have it, that is the nearest above,
/// as for someone who has put a line in; or else the first.
pub fn definition_for(function: Located<'_, Arc<Function>>, name: Name, offset: u32) -> Option<Value> {
    let all: Vec<Value> = function.locals().filter(|&local| function.value_name(local) == Some(name)).collect();
    let is_marked = |local: &&Value| {
        function
            .definition_span(**local)
            .is_some_and(|span| !span.is_empty() && function.absolute(span).touches(offset))
    };
    all.iter().find(is_marked).copied().or_else(|| Uses::new(function).meaning(&all, offset).ok())
}

/// What the model knows about the uses of names, by their offsets in the document.
struct Uses<'m> {
    function: Located<'m, Arc<Function>>,
    /// Whether it is of a block, and where in the function its value is needed.
    operands: FxHashMap<u32, (bool, u32)>,
}

impl<'m> Uses<'m> {
    fn new(function: Located<'m, Arc<Function>>) -> Self {
        let mut operands = FxHashMap::default();
        for inst in function.all_insts() {
            for (index, &operand) in function.operands(inst).iter().enumerate() {
                // A phi needs its value at the end of the block that the entry names.
                let source = function
                    .operands(inst)
                    .get(index + 1)
                    .and_then(|next| next.block())
                    .filter(|_| function.op(inst) == Op::Phi);
                let last = source.and_then(|source| function.last_inst(source));
                let needed_at = last.map_or(function.span(inst).start, |last| function.span(last).end);
                let start = function.absolute(function.operand_span(inst, index)).start;
                operands.insert(start, (function.ty(operand) == Type::LABEL, needed_at));
            }
        }
        Self { function, operands }
    }

    /// Which of the locals that share a name a use means. Of a number that is both written and implied, it is the
    /// written one: the other was put in since. The error has two blocks, which branches reach from either side.
    fn meaning(&self, locals: &[Value], offset: u32) -> Result<Value, Vec<Value>> {
        let function = self.function;
        let place = |local: Value| function.definition_span(local).unwrap_or_default();
        let known = self.operands.get(&offset).copied();
        let mut left = locals.to_vec();
        let mut narrow = |keeps: &dyn Fn(Value) -> bool| {
            if left.iter().any(|&local| keeps(local)) {
                left.retain(|&local| keeps(local));
            }
        };
        narrow(&|local| known.is_none_or(|(is_label, _)| is_label == local.block().is_some()));
        narrow(&|local| !place(local).is_empty());
        let needed_at = known.map_or(offset.wrapping_sub(function.base()), |(_, at)| at);
        match left[..] {
            [Value::Block(_), Value::Block(_), ..] | [] => Err(left),
            [first, ..] => Ok(left.iter().copied().rfind(|&local| place(local).start < needed_at).unwrap_or(first)),
        }
    }
}

fn rewrite(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    names: &FxHashMap<Value, Name>,
    gaps: Gaps,
    by_position: bool,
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
        renamed.locals.entry(old).or_default().push(local);
        renamed.names.insert(local, new);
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
    let uses = std::cell::LazyCell::new(|| Uses::new(function));
    let place = |local: Value| function.absolute(function.definition_span(local).unwrap_or_default());
    for (old, found) in occurrences.into_iter().filter(|(_, found)| !found.is_definition) {
        let must_be_sure = matches!(old, Name::Number(_)) && gaps != Gaps::Ignore;
        let error = |message: &str| {
            Diagnostic::error(Code::Numbering, found.span, format!("`{}` {message}", context.show_name('%', old)))
        };
        let meant = match renamed.locals.get(&old).map(|locals| &locals[..]) {
            None if must_be_sure => return Err(error("is not defined, and renumbering could give it a meaning")),
            None => continue,
            Some(&[only]) => Ok(only),
            Some(several) => {
                let written: Vec<Value> = several.iter().copied().filter(|&local| !place(local).is_empty()).collect();
                if by_position || written.len() < 2 { uses.meaning(several, found.span.start) } else { Err(written) }
            }
        };
        let meant = match meant {
            Ok(local) => local,
            Err(locals) if must_be_sure => {
                let error = error("is defined twice, so it is not clear which this means: give one of them a name");
                return Err(error
                    .with_related(place(locals[0]), "one definition")
                    .with_related(place(locals[1]), "the other"));
            }
            Err(locals) => locals[0],
        };
        let new = Some(renamed.names[&meant]).filter(|&new| new != old);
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
    /// Those that have each old name, in order.
    locals: FxHashMap<Name, Vec<Value>>,
    /// The new name of each.
    names: FxHashMap<Value, Name>,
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
    let new_name = |old| {
        let block = renamed.locals.get(&old)?.iter().find(|local| local.block().is_some())?;
        Some(renamed.names[block]).filter(|&new| new != old)
    };
    let renames: Vec<TextEdit> = crate::lex::Lexer::new(list)
        .filter_map(|(token, span)| match module.key_of(token, &list[span.range()])? {
            Key::Type(old) => Some(TextEdit::replace(span, context.show_name('%', new_name(old)?))),
            _ => None,
        })
        .collect();
    let own = renamed.names.get(&block.into()).copied().filter(|&new| new != function.block_name(block));
    let padding = match own {
        Some(name) => PREDECESSORS_COLUMN.saturating_sub(context.show_name('%', name).len()).max(1),
        None if renames.is_empty() => return None,
        None => trail.len() - trail.trim_ascii_start().len(),
    };
    let comment = [&vec![b' '; padding][..], START, &TextEdit::apply(list, 0, &renames)].concat();
    Some(TextEdit::replace(Span::new(label.end, label.end + trail.len() as u32), comment))
}
