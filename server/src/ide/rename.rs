//! Renames a value, a block, a global, a type or a comdat, within its module and a test's check lines.

use ir_syntax::dialect::Construct;
use ir_syntax::ir::Name;
use ir_syntax::lex::{Identifier, Lexer, Token};
use ir_syntax::print::{self, Gaps, relabel_by_position, renumber_top_level};
use ir_syntax::{Key, Module, Named, Snapshot, Span, TextEdit};

use super::lit::Test;

/// What is at the cursor, if it can be renamed. Errors are sentences for the user.
fn target(snapshot: &Snapshot, offset: u32) -> Result<(&Module, Named<'_>, Span), String> {
    let module = snapshot.module_at(offset).ok_or("there is no name at the cursor")?;
    let (named, span) = module.name_at(offset).ok_or("there is no name at the cursor")?;
    match named {
        Named::Top(Key::Metadata(_) | Key::AttributeGroup(_) | Key::NamedMetadata(_)) => {
            Err("metadata and attribute groups cannot be renamed".to_owned())
        }
        Named::Top(Key::Global(name)) if module.context().is_reserved(name) => {
            Err("a name that starts with `llvm.` has a fixed meaning".to_owned())
        }
        Named::Top(key) if module.missing_keys().contains(&key) => Ok((module, named, span)),
        _ if super::navigation::definition(module, named).is_none() => Err("this name is not defined".to_owned()),
        _ => Ok((module, named, span)),
    }
}

/// The part of the token to edit: the name without its sigil.
pub(crate) fn prepare(snapshot: &Snapshot, offset: u32) -> Result<Span, String> {
    if let Some(found) = Test::new(snapshot).and_then(|test| test.variable_at(offset)) {
        return found.iter().map(|one| one.span).find(|span| span.touches(offset)).ok_or_else(String::new);
    }
    let (module, _, span) = target(snapshot, offset)?;
    let is_label = module.token_at(offset).is_some_and(|(token, ..)| token == Token::Label);
    Ok(Span::new(span.start + u32::from(!is_label), span.end))
}

/// The new name may be typed with or without its sigil and quotes.
fn read_name(module: &Module, sigil: char, typed: &str) -> Result<Name, String> {
    let typed = typed.trim();
    let bare = typed.strip_prefix(sigil).unwrap_or(typed);
    let quoted = format!("%{bare}");
    let is_one_token = Lexer::new(quoted.as_bytes()).eq([(Token::Local, Span::from(0..quoted.len()))]);
    let text = match is_one_token.then(|| Identifier::new(Token::Local, quoted.as_bytes())) {
        Some(Identifier::Number(_)) => {
            return Err("numbers are given out in order; choose a name, or renumber the function".to_owned());
        }
        Some(Identifier::Text(text)) => text.into_owned(),
        None => bare.into(),
    };
    if text.is_empty() || text.contains(&0) {
        return Err("a name cannot be empty or hold the byte `\\00`".to_owned());
    }
    Ok(module.context().name(text))
}

pub(crate) struct Renamed {
    pub(crate) edits: Vec<TextEdit>,
    /// A sentence about what it could not follow.
    pub(crate) note: Option<String>,
}

pub(crate) fn rename(snapshot: &Snapshot, offset: u32, typed: &str) -> Result<Renamed, String> {
    let test = Test::new(snapshot);
    if let Some(renamed) = test.as_ref().and_then(|test| test.rename_variable(offset, typed.trim())) {
        return renamed.map(|followed| Renamed { note: followed.note(), edits: followed.edits });
    }
    let (mut edits, mut note) = (edits(snapshot, offset, typed)?, None);
    if let Some(test) = test {
        let (module, named, _) = target(snapshot, offset)?;
        let sigil = if matches!(named, Named::Top(Key::Global(_))) { '@' } else { '%' };
        let followed = test.rename(module, named, read_name(module, sigil, typed)?);
        note = followed.note();
        edits.extend(followed.edits);
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by(|next, kept| next.span.start < kept.span.end);
    }
    let first_error = |snapshot: &Snapshot| snapshot.diagnostics().into_iter().find(ir_syntax::Diagnostic::is_error);
    match first_error(&snapshot.edit(&edits)).filter(|_| first_error(snapshot).is_none()) {
        Some(error) => Err(format!("this would make the file invalid: {}", error.message)),
        None => Ok(Renamed { edits, note }),
    }
}

/// Where a top-level name is written. If it is defined twice, a later definition has only the uses inside itself.
fn places(module: &Module, key: Key, marked: Span) -> Vec<Span> {
    let definitions = module.entities().filter(|entity| entity.key == Some(key));
    let later: Vec<Span> = definitions.skip(1).map(|entity| entity.absolute(entity.span)).collect();
    let owner = |span: Span| later.iter().position(|definition| definition.covers(span));
    let all = module.occurrences(Named::Top(key)).into_iter().map(|found| found.span);
    all.filter(|&span| owner(span) == owner(marked)).collect()
}

fn edits(snapshot: &Snapshot, offset: u32, typed: &str) -> Result<Vec<TextEdit>, String> {
    let (module, named, marked) = target(snapshot, offset)?;
    let context = module.context();
    let key = match named {
        Named::Top(key) => key,
        Named::Local(function, old) => {
            let new = read_name(module, '%', typed)?;
            if new != old && module.local_occurrences(function).iter().any(|found| found.0 == new) {
                return Err(format!("this function already has `{}`", context.show_name('%', new)));
            }
            let names =
                print::definition_for(function, old, marked.start).map(|local| (local, new)).into_iter().collect();
            let gaps = if matches!(old, Name::Number(_)) { Gaps::KeepIfAllowed } else { Gaps::Ignore };
            return relabel_by_position(module, function, &names, gaps).map_err(|error| error.message);
        }
    };
    let old = key.display(context);
    let new = match (key, read_name(module, old.chars().next().unwrap_or('@'), typed)?) {
        (Key::Global(_), name) if context.is_reserved(name) => {
            return Err("names that start with `llvm.` are reserved".to_owned());
        }
        (Key::Global(_), name) => Key::Global(name),
        (Key::Comdat(_), Name::Text(name)) => Key::Comdat(name),
        (_, name) => Key::Type(name),
    };
    let spelled = new.display(context);
    if new != key && !module.occurrences(Named::Top(new)).is_empty() {
        return Err(format!("this module already has `{spelled}`"));
    }
    // A bare `comdat` means the one that has the global's own name, so it must be spelled out when either changes.
    let is_bare = |span: Span| *snapshot.text(span) == *b"comdat";
    let renamed =
        |span| TextEdit::replace(span, if is_bare(span) { format!("comdat({spelled})") } else { spelled.clone() });
    let mut edits: Vec<TextEdit> = places(module, key, marked).into_iter().map(renamed).collect();
    match (key, module.definition(key)) {
        (Key::Global(Name::Text(name)), Some((_, whole))) if new != key => {
            let comdat = Key::Comdat(name);
            let bare = module
                .occurrences(Named::Top(comdat))
                .into_iter()
                .filter(|found| whole.covers(found.span) && is_bare(found.span));
            edits.extend(bare.map(|found| TextEdit::insert(found.span.end, format!("({})", comdat.display(context)))));
        }
        (Key::Global(Name::Number(_)) | Key::Type(Name::Number(_)), _) if !module.accepts(Construct::NUMBER_GAP) => {
            edits.extend(renumber_top_level(module, Some(key)));
        }
        _ => {}
    }
    edits.sort_by_key(|edit| edit.span);
    Ok(edits)
}
