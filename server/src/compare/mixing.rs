//! The new module with some of its changes taken back.

use std::collections::{BTreeMap, BTreeSet};

use ir_syntax::lex::{Lexer, Token};
use ir_syntax::{Key, Module, Snapshot, Span, TextEdit};

use super::body::Use;
use super::matching::Kind;
use super::modules::Difference;
use super::vocabulary::is_anonymous;

pub(crate) struct Mixer<'m> {
    pub(crate) old: (&'m Snapshot, &'m Module),
    pub(crate) new: (&'m Snapshot, &'m Module),
}

/// Brings text from the old module into the new one, with all that it mentions and the new one lacks.
struct Import<'a, 'm> {
    mixer: &'a Mixer<'m>,
    /// The new word for each.
    words: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
    wanted: Vec<Key>,
}

/// Added to the numbers of the old module's nodes and groups.
const SHIFT: u32 = 1 << 30;

impl Import<'_, '_> {
    fn word(&mut self, token: Token, text: &[u8]) -> Option<Vec<u8>> {
        let (old, new) = (self.mixer.old.1, self.mixer.new.1);
        let key = old.key_of(token, text).filter(|&key| old.definition(key).is_some())?;
        let Self { words, wanted, .. } = self;
        let translate = || {
            let word = match key {
                Key::Metadata(number) => Some(format!("!{}", number + SHIFT)),
                Key::AttributeGroup(number) => Some(format!("#{}", number + SHIFT)),
                Key::Global(name) if old.global(name).is_some_and(|global| is_anonymous(&global)) => {
                    Some(format!("@irlsp.old.{}", old.definition(key)?.0.start))
                }
                _ if new.key_of(token, text).is_some_and(|key| new.definition(key).is_some()) => return None,
                _ => None,
            };
            wanted.push(key);
            word.map(String::into_bytes)
        };
        words.entry(text.to_vec()).or_insert_with(translate).clone()
    }

    fn text(&mut self, text: &[u8]) -> Vec<u8> {
        let edits: Vec<TextEdit> = Lexer::new(text)
            .filter_map(|(token, span)| Some(TextEdit::replace(span, self.word(token, &text[span.range()])?)))
            .collect();
        TextEdit::apply(text, 0, &edits)
    }

    fn definitions(&mut self) -> Vec<u8> {
        let ((snapshot, old), mut all) = (self.mixer.old, Vec::new());
        while let Some(key) = self.wanted.pop() {
            let text = self.text(&snapshot.text(old.definition(key).unwrap_or_default().1));
            if let Key::Metadata(number) = key
                && old.named_metadata("llvm.dbg.cu").any(|unit| unit.number() == Some(number))
            {
                all.extend(format!("\n!llvm.dbg.cu = !{{!{}}}", number + SHIFT).bytes());
            }
            all.extend([b"\n", &text[..], b"\n"].concat());
        }
        all
    }
}

/// `, !dbg !12`
fn location(text: &[u8]) -> Option<Span> {
    let words: Vec<(Token, Span)> = Lexer::new(text).collect();
    words
        .array_windows()
        .find(|[_, name, _]| &text[name.1.range()] == b"!dbg")
        .map(|[comma, _, node]| comma.1.to(node.1))
}

impl Difference<'_> {
    /// Its edits in groups, each of which can be taken back alone. Those to the graph are one.
    pub(crate) fn groups(&self) -> Vec<BTreeSet<usize>> {
        let (matching, mut ties) = (&self.matching, vec![Vec::new(); self.edits.len()]);
        let sides = [(&matching.old, &matching.forward, 0), (&matching.new, &matching.backward, 1)];
        let has_other_graph = self.edits.iter().any(|edit| {
            sides.iter().any(|&(body, _, line)| [edit.old, edit.new][line].is_some_and(|at| body.is_label(at)))
        });
        let mut first_of_graph = None;
        for (body, partners, line) in sides {
            let by_line: BTreeMap<usize, usize> = self
                .edits
                .iter()
                .enumerate()
                .filter_map(|(index, edit)| Some(([edit.old, edit.new][line]?, index)))
                .collect();
            for (&at, &index) in &by_line {
                let in_lone_block = partners[body.blocks[body.lines[at].block].start].is_none();
                let is_of_graph = has_other_graph
                    && (in_lone_block
                        || body.used_lines(at).any(|it| body.is_label(it))
                        || at + 1 == body.blocks[body.lines[at].block].end);
                let needed = body
                    .used_lines(at)
                    .filter_map(|it| by_line.get(&it).copied())
                    .filter(|&it| self.edits[it].kind != Kind::Changed);
                for other in needed.chain(is_of_graph.then(|| *first_of_graph.get_or_insert(index))) {
                    ties[index].push(other);
                    ties[other].push(index);
                }
            }
        }
        let (mut left, mut groups) = (BTreeSet::from_iter(0..self.edits.len()), Vec::new());
        while let Some(first) = left.pop_first() {
            let (mut group, mut work) = (BTreeSet::new(), vec![first]);
            while let Some(index) = work.pop() {
                group.insert(index);
                work.extend(ties[index].iter().filter(|&other| left.remove(other)));
            }
            groups.push(group);
        }
        groups
    }

    /// The new function with these edits taken back. Every local gets a name, since numbers would not stay in order.
    fn mixed(&self, reverted: &BTreeSet<usize>, import: &mut Import<'_, '_>) -> Vec<u8> {
        let (matching, stays) = (&self.matching, self.matching.stays());
        let edits = || reverted.iter().map(|&index| self.edits[index]);
        let (olds, news): (BTreeSet<usize>, BTreeSet<usize>) =
            (edits().filter_map(|it| it.old).collect(), edits().filter_map(|it| it.new).collect());
        let new_name = |used| match used {
            Use::Parameter(index) => format!("p{index}").into_bytes(),
            Use::Line(at) => format!("v{at}").into_bytes(),
        };
        let old_name = |used| match used {
            Use::Line(at) => {
                matching.forward[at].map_or(format!("old{at}").into_bytes(), |new| new_name(Use::Line(new)))
            }
            _ => new_name(used),
        };
        // Each old line goes after the last one before it that has kept its place. A block of its own goes last.
        let (mut after, mut anchor) = (BTreeMap::<usize, Vec<usize>>::new(), 0);
        for (at, &stays) in stays.iter().enumerate() {
            anchor = matching.forward[at].filter(|_| stays).unwrap_or(if matching.old.is_label(at) {
                usize::MAX
            } else {
                anchor
            });
            after.entry(anchor).or_default().extend(olds.contains(&at).then_some(at));
        }
        let (mut text, mut place) = (Vec::new(), Vec::new());
        for at in (0..matching.backward.len()).chain([usize::MAX]) {
            let new = matching.new.lines.get(at).map(|line| line.text);
            place =
                new.and_then(|text| Some(text[location(text)?.range()].to_vec())).filter(|_| at > 0).unwrap_or(place);
            let kept = new.filter(|_| !news.contains(&at)).map(|_| matching.new.spelled(at, new_name, |_, _| None));
            let restored = after.get(&at).into_iter().flatten().map(|&old| {
                // The old place lies in another function's scope.
                let line = matching.old.spelled(old, old_name, |token, word| import.word(token, word));
                location(&line).filter(|_| old > 0).map_or_else(
                    || line.clone(),
                    |span| TextEdit::apply(&line, 0, &[TextEdit::replace(span, place.clone())]),
                )
            });
            kept.into_iter().chain(restored).for_each(|line| {
                text.extend([&line[..], if at == 0 && text.is_empty() { b"{\n" } else { b"\n" }].concat())
            });
        }
        [&text[..], b"}"].concat()
    }
}

impl Mixer<'_> {
    /// Each difference comes with the indices of the edits to take back.
    /// What only the new module defines stays, and what only the old one does comes where it is mentioned.
    pub(crate) fn mix<'d>(&self, reverts: impl IntoIterator<Item = (&'d Difference<'d>, BTreeSet<usize>)>) -> Vec<u8> {
        let (mut import, mut edits) = (Import { mixer: self, words: BTreeMap::new(), wanted: Vec::new() }, Vec::new());
        for (difference, reverted) in reverts {
            let Some((old, new)) = difference.old.zip(difference.new) else { continue };
            let text = match reverted.len() {
                0 => continue,
                count if count < difference.edits.len() => difference.mixed(&reverted, &mut import),
                _ => import.text(old.text(old.span)),
            };
            edits.push(TextEdit::replace(new.absolute(new.span), text));
        }
        edits.sort_by_key(|edit| edit.span.start);
        [TextEdit::apply(&self.new.0.text(self.new.0.span()), 0, &edits), import.definitions()].concat()
    }
}
