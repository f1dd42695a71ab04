//! Two bodies as texts that differ only where their code does, for an editor's plain comparison of lines.

use std::borrow::Cow;

use ir_syntax::{Code, Module, Options, Reading, Snapshot};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Lasting, Use};
use super::matching::Matching;
use super::vocabulary::Vocabulary;

type Names<'t> = FxHashMap<Use, Cow<'t, [u8]>>;

#[derive(Default, serde::Serialize)]
pub(crate) struct Aligned {
    pub(crate) before: String,
    pub(crate) after: String,
}

/// A name that is not taken yet, and is from now on.
fn fresh<'t>(mut name: Cow<'t, [u8]>, taken: &mut FxHashSet<Cow<'t, [u8]>>) -> Cow<'t, [u8]> {
    while !taken.insert(name.clone()) {
        let (quote, rest) = name.split_at(usize::from(name.starts_with(b"\"")));
        name = [quote, b"new.", rest].concat().into();
    }
    name
}

/// The lines at these places, in the usual layout.
fn laid_out(body: &Body<'_>, order: impl Iterator<Item = usize>, spelling: impl Fn(usize) -> Vec<u8>) -> String {
    let has_braces = body.blocks.len() > 1 && !body.lines[0].text.is_empty();
    let mut text = Vec::new();
    for at in order {
        let line = spelling(at);
        let parts: [&[u8]; 3] = match line.trim_ascii() {
            [] => continue,
            header if at == 0 && has_braces => [b"", header, b" {\n"],
            label if at > 1 && body.is_label(at) => [b"\n", label, b"\n"],
            first if at <= 1 => [b"", first, b"\n"],
            instruction => [b"  ", instruction, b"\n"],
        };
        text.extend(parts.concat());
    }
    text.extend(has_braces.then_some(b"}\n").into_iter().flatten());
    String::from_utf8_lossy(&text).into_owned()
}

impl<'t> Matching<'t> {
    /// The old name of each that has one, and else its own.
    fn new_names(&self, old: &Names<'t>) -> Names<'t> {
        let mut taken: FxHashSet<_> = old.values().cloned().collect();
        let mut name = |used, own| {
            let partner = if let Use::Line(at) = used { self.backward[at].map(Use::Line) } else { Some(used) };
            partner.and_then(|it| old.get(&it).cloned()).unwrap_or_else(|| fresh(own, &mut taken))
        };
        self.new.names().into_iter().map(|(used, own)| (used, name(used, own))).collect()
    }

    /// The new lines, with each block where its partner is, or else after the one that it follows.
    fn new_order(&self) -> impl Iterator<Item = usize> {
        let (mut blocks, mut anchor) = (Vec::new(), 0);
        for block in &self.new.blocks {
            anchor = self.backward[block.start].unwrap_or(anchor);
            blocks.push((anchor, block.clone()));
        }
        blocks.sort_by_key(|block| block.0);
        blocks.into_iter().flat_map(|block| block.1)
    }

    /// The new text has the old one's names, numbers and order of blocks. `comments` go after some new lines.
    pub(super) fn aligned(&self, comments: &FxHashMap<usize, String>) -> Aligned {
        let old_names: Names<'t> = self.old.names().into_iter().collect();
        let new_names = self.new_names(&old_names);
        let new_name = |used| new_names.get(&used).map_or_else(Vec::new, |name| name.to_vec());
        let old_line = |at: usize| self.old.lines[at].text.to_vec();
        let new_line = |at: usize| match self.backward[at] {
            Some(old) if self.is_kept(old) => old_line(old),
            _ if self.new.lines[at].text.is_empty() && at <= 1 => Vec::new(),
            _ => {
                let line = self.new.spelled(at, new_name, |_, _| None);
                let Some(comment) = comments.get(&at) else { return line };
                // A function's header is followed by its brace.
                if at == 0 && self.new.blocks.len() > 1 {
                    [comment.as_bytes(), b"\n", &line].concat()
                } else {
                    [&line, &b" "[..], comment.as_bytes()].concat()
                }
            }
        };
        Aligned {
            before: laid_out(&self.old, 0..self.forward.len(), old_line),
            after: laid_out(&self.new, self.new_order(), new_line),
        }
    }
}

impl Aligned {
    /// For a function before and after a pass. Remarks mention the names that last, so those are not replaced.
    pub(crate) fn of_versions(old: Body<'_>, new: Body<'_>, lasting: Lasting) -> Self {
        let mut matching = Matching::of_versions(old, new, lasting);
        matching.keep_new_names(lasting);
        matching.aligned(&FxHashMap::default())
    }
}

/// For each version of one of a module's functions but the first, how it differs from the one before.
/// `None` where only the order of blocks or the like does.
pub(crate) fn aligned_versions(module: &Module, versions: &[&[u8]]) -> impl Iterator<Item = Option<Aligned>> {
    let (mut options, mut vocabulary) = (Options::default(), Vocabulary::of(module, &[]));
    options.reading = Reading::Fragment;
    let mut earlier = None;
    versions.array_windows().map(move |texts: &[&[u8]; 2]| {
        let parse = |text: &[u8]| Snapshot::parse(text, options);
        let (old, new) = (earlier.take().unwrap_or_else(|| parse(texts[0])), parse(texts[1]));
        let [old_body, new_body] = [&old, &new].map(|snapshot| {
            let function = snapshot.modules().first()?.entities().find(|entity| entity.function().is_some())?;
            // Other errors are to be expected, since a step's numbers need not be in order.
            let is_whole = snapshot.diagnostics().iter().all(|it| it.code != Code::Syntax);
            is_whole.then(|| Body::of(function, &mut vocabulary))
        });
        let aligned = old_body.zip(new_body).map(|(old, new)| Aligned::of_versions(old, new, Lasting::NamesAndNumbers));
        earlier = Some(new);
        aligned.filter(|it| it.before != it.after)
    })
}
