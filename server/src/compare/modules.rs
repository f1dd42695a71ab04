//! The definitions of two modules, paired by name, and how each pair differs.

use std::collections::VecDeque;

use ir_syntax::lex::Token;
use ir_syntax::{Entity, EntityKind, Key, Located, Module, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::aligned::Aligned;
use super::body::Body;
use super::hidden::hidden_change;
use super::matching::{Edit, Kind, Matching};
use super::vocabulary::{Vocabulary, is_anonymous};
use super::words::Detail;
use crate::symbols::bare_name;

/// So many definitions share what has been looked up.
const CHUNK: usize = 64;

/// `None` if only the other module has it.
type Definition<'m> = Option<Located<'m, Entity>>;

/// A definition that is not the same in both.
pub(crate) struct Difference<'m> {
    /// A global's with no `@`. For anything else, how it starts.
    pub(crate) name: String,
    pub(crate) old: Definition<'m>,
    pub(crate) new: Definition<'m>,
    pub(crate) edits: Vec<Edit>,
    pub(super) matching: Matching<'m>,
    /// For some new lines, what has changed behind their numbers.
    comments: FxHashMap<usize, String>,
}

/// Its name, and what it is paired by. `None` for what only counts where it is used, or not at all.
fn identity(module: &Module, entity: Located<'_, Entity>, vocabulary: &mut Vocabulary<'_>) -> Option<(String, String)> {
    let name = match (&entity.kind, entity.key) {
        (EntityKind::Triple(_), _) => "target triple".to_owned(),
        (EntityKind::DataLayout(_), _) => "target datalayout".to_owned(),
        (EntityKind::ModuleAsm(_), _) => "module asm".to_owned(),
        (_, Some(key @ (Key::Type(_) | Key::Comdat(_)))) => key.display(module.context()),
        // LLVM ignores what an intrinsic is declared with, and needs no declaration.
        (_, Some(Key::Global(name))) if module.context().intrinsic_entry(name).is_some() => return None,
        (_, Some(Key::Global(name))) => {
            let by_content = entity
                .global()
                .filter(|global| is_anonymous(global))
                .map(|_| vocabulary.meaning(Token::Global, entity.text(entity.name_span)));
            return Some((
                bare_name(module, name),
                by_content.map_or_else(|| format!("@{}", bare_name(module, name)), |hash| hash.to_string()),
            ));
        }
        _ => return None,
    };
    Some((name.clone(), name))
}

/// In the old order, and then what is new. `wanted` picks by name.
pub(crate) fn differences<'m>(
    old: &'m Module,
    new: &'m Module,
    ignored: &'m [Detail],
    wanted: impl Fn(&str) -> bool + Sync,
) -> Vec<Difference<'m>> {
    let listed = |module: &'m Module| {
        let mut vocabulary = Vocabulary::of(module, ignored);
        module
            .entities()
            .filter_map(|it| Some((identity(module, it, &mut vocabulary).filter(|it| wanted(&it.0))?, it)))
            .collect::<Vec<_>>()
    };
    let ((olds, news), mut waiting) =
        (rayon::join(|| listed(old), || listed(new)), FxHashMap::<&str, VecDeque<usize>>::default());
    news.iter().enumerate().for_each(|(at, entry)| waiting.entry(&entry.0.1).or_default().push_back(at));
    let mut pairs: Vec<_> = olds
        .iter()
        .map(|((name, key), it)| {
            (name, Some(*it), waiting.get_mut(&key[..]).and_then(VecDeque::pop_front).map(|at| news[at].1))
        })
        .collect();
    let mut unpaired: Vec<usize> = waiting.into_values().flatten().collect();
    unpaired.sort_unstable();
    pairs.extend(unpaired.into_iter().map(|at| (&news[at].0.0, None, Some(news[at].1))));
    let compare = |chunk: &[(&String, Definition<'m>, Definition<'m>)]| {
        let mut vocabularies = [old, new].map(|module| Vocabulary::of(module, ignored));
        let each = |&(name, old, new): &(&String, _, _)| {
            let mut body = |side: usize, entity: Definition<'m>| {
                entity.map_or_else(
                    || Body::new([], &mut Vocabulary::default()),
                    |it| Body::of(it, &mut vocabularies[side]),
                )
            };
            let matching = Matching::new(body(0, old), body(1, new));
            let edits = Some(matching.edits()).filter(|edits| !edits.is_empty())?;
            let comment = |edit: &Edit| {
                let (old, new) = edit.old.zip(edit.new).filter(|_| edit.kind == Kind::Changed)?;
                let texts = [matching.old.lines[old].text, matching.new.lines[new].text];
                Some((new, hidden_change(texts, &mut vocabularies)?))
            };
            let comments = edits.iter().filter_map(comment).collect();
            Some(Difference { name: name.clone(), old, new, edits, matching, comments })
        };
        chunk.iter().filter_map(each).collect::<Vec<_>>()
    };
    pairs.par_chunks(CHUNK).flat_map_iter(compare).collect()
}

impl Difference<'_> {
    /// Its name, with the sigil.
    pub(crate) fn title(&self) -> String {
        let is_global = self.old.or(self.new).is_some_and(|it| it.global().is_some());
        format!("{}{}", if is_global { "@" } else { "" }, self.name)
    }

    pub(crate) fn aligned(&self) -> Aligned {
        self.matching.aligned(&self.comments)
    }

    /// Why a line counts as changed, if its text does not show that.
    pub(crate) fn comment(&self, edit: Edit) -> Option<&str> {
        self.comments.get(&edit.new?).map(String::as_str)
    }

    /// Of the old line and of the new. A label that is not written has none.
    pub(crate) fn spans(&self, edit: Edit) -> [Option<Span>; 2] {
        [(&self.matching.old, edit.old), (&self.matching.new, edit.new)]
            .map(|(body, at)| Some(body.lines[at?].span).filter(|span| !span.is_empty()))
    }
}
