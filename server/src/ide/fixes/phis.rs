//! Fixes that give phis one entry for each edge, and their place at the top. Entries that are right keep their text.

use ir_syntax::ir::{Block, Inst, Op};
use ir_syntax::lex::Token;
use ir_syntax::{Span, TextEdit};
use rustc_hash::FxHashMap;

use super::candidate::{Candidate, Kind};
use super::site::Body;

/// How a phi differs from its block's edges.
struct Difference {
    phi: Inst,
    /// Each entry, with its brackets.
    entries: Vec<Span>,
    /// The indices of those that have no edge.
    extra: Vec<usize>,
    missing: Vec<Block>,
}

fn difference(body: &Body<'_>, phi: Inst) -> Option<Difference> {
    let (words, edges) = (body.words(body.statement(phi)), body.cfg.predecessors(body.block));
    let mut left = FxHashMap::<Block, usize>::default();
    edges.iter().for_each(|&source| *left.entry(source).or_default() += 1);
    let mut take = |source| left.get_mut(&source).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    let (mut entries, mut extra) = (Vec::new(), Vec::new());
    for (index, pair) in body.function.operands(phi).chunks_exact(2).enumerate() {
        let inside = body.operand_span(phi, 2 * index).to(body.operand_span(phi, 2 * index + 1));
        let open = words[..words.partition_point(|word| word.span.start < inside.start)].last()?;
        let close = words
            .get(words.partition_point(|word| word.span.start < inside.end))
            .filter(|word| word.token == Token::CloseBracket)?;
        entries.push(open.span.to(close.span));
        extra.extend((!pair[1].block().is_some_and(&mut take)).then_some(index));
    }
    Some(Difference { phi, entries, extra, missing: edges.iter().copied().filter(|&source| take(source)).collect() })
}

impl Difference {
    fn relabel(&self, body: &Body<'_>) -> Option<Vec<TextEdit>> {
        let edit = |(&index, &source): (&usize, &Block)| {
            TextEdit::replace(body.operand_span(self.phi, 2 * index + 1), body.name(source))
        };
        (self.extra.len() == self.missing.len()).then(|| self.extra.iter().zip(&self.missing).map(edit).collect())
    }

    /// An entry goes with the comma after it, or those at the end with the commas before them.
    fn drop_extra(&self, body: &Body<'_>) -> Option<Vec<TextEdit>> {
        let last_kept = (0..self.entries.len()).rfind(|index| !self.extra.contains(index))?;
        let with_comma = |&index: &usize| match index < last_kept {
            true => Span::new(self.entries[index].start, self.entries[index + 1].start),
            false => Span::new(self.entries[index - 1].end, self.entries[index].end),
        };
        Some(self.extra.iter().map(with_comma).flat_map(|span| body.delete(span)).collect())
    }

    /// A second edge from one block must repeat that block's value.
    fn add_missing(&self, body: &Body<'_>, value_for: impl Fn(Block) -> Option<String>) -> Option<Vec<TextEdit>> {
        let mut text = String::new();
        for &source in &self.missing {
            let repeated = body.function.operands(self.phi).iter().position(|&operand| operand == source.into());
            let value = repeated
                .and_then(|index| index.checked_sub(1))
                .map(|index| body.text(body.operand_span(self.phi, index)));
            text += &format!(", [ {}, {} ]", value.or_else(|| value_for(source))?, body.name(source));
        }
        Some(Vec::from_iter((!text.is_empty()).then_some(TextEdit::insert(self.entries.last()?.end, text))))
    }
}

/// One changed edge is wrong for all the phis of a block, so each fix is to all of them.
pub(super) fn match_predecessors(body: &Body<'_>) -> Vec<Candidate> {
    const MAX_PHIS: usize = 200;
    let function = body.function;
    let phis = function.phis(body.block).take(MAX_PHIS).filter_map(|phi| difference(body, phi));
    let all: Vec<Difference> = phis.filter(|one| !one.extra.is_empty() || !one.missing.is_empty()).collect();
    let Some(first) = all.first() else { return Vec::new() };
    let for_all = |kind, title: String, edit: &dyn Fn(&Difference) -> Option<Vec<TextEdit>>| {
        Some(Candidate::new(kind, title, all.iter().map(edit).collect::<Option<Vec<_>>>()?.concat()))
    };
    let label = |&index: &usize| body.text(body.operand_span(first.phi, 2 * index + 1));
    let nearest =
        |one: &Difference, source| Some(body.name(*body.values_at(source, None, function.ty(one.phi)).first()?));
    let guesses = match (&first.extra[..], &first.missing[..]) {
        ([], [source, ..]) => {
            let value = nearest(first, *source).unwrap_or_default();
            vec![
                for_all(Kind::ControlFlow, "Repeat the phi entries for the further edges".to_owned(), &|one| {
                    one.add_missing(body, |_| None)
                }),
                for_all(Kind::OtherName, format!("Take `{value}` when coming from `{}`", body.name(*source)), &|one| {
                    one.add_missing(body, |source| nearest(one, source))
                }),
                for_all(Kind::Placeholder, "Add the missing phi entries, with `poison`".to_owned(), &|one| {
                    one.add_missing(body, |_| Some("poison".to_owned()))
                }),
            ]
        }
        (_, []) => vec![for_all(Kind::OtherType, "Drop the extra phi entries".to_owned(), &|one| one.drop_extra(body))],
        ([extra, ..], [source, ..]) => {
            vec![for_all(Kind::Label, format!("Change `{}` to `{}`", label(extra), body.name(*source)), &|one| {
                one.relabel(body)
            })]
        }
    };
    guesses.into_iter().flatten().collect()
}

/// Either the phi has slipped down, or what stands above it has slipped up.
pub(super) fn move_to_top(body: &Body<'_>) -> Vec<Candidate> {
    let function = body.function;
    let Some((phi, other)) = body.inst.zip(function.first_non_phi(body.block)) else { return Vec::new() };
    let last_phi = function.insts_backwards(body.block).find(|&inst| function.op(inst) == Op::Phi).unwrap_or(phi);
    let up = body
        .move_above(body.statement(phi), body.statement(other))
        .map(|edits| ("Move this `phi` to the top of its block".to_owned(), edits));
    let down = body.move_below(body.statement(other), body.statement(last_phi));
    let down = down
        .filter(|_| last_phi != phi)
        .map(|edits| (format!("Move the `{}` below the phis", function.op(other).name()), edits));
    up.into_iter().chain(down).map(|(title, edits)| Candidate::new(Kind::Order, title, edits)).collect()
}
