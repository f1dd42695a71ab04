//! A verdict as an editor keeps it. It holds no offsets, so it outlives edits that only move its functions.

use ir_syntax::Span;
use ir_syntax::ir::{Inst, Value};
use optimizer::prove::{Counterexample, Verdict};

use super::proofs::Pair;

/// A message lists only so many inputs, and so many facts about memory.
const SHOWN_FACTS: usize = 16;
const FACT_LETTERS: usize = 200;

pub(crate) struct Finding {
    pub(crate) verdict: Verdict,
    /// Of the target.
    parting: Option<Inst>,
    /// A counterexample's inputs and memory, as lines that follow its message.
    circumstances: String,
}

pub(crate) fn shortened(text: &str, letters: usize) -> String {
    text.char_indices().nth(letters).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn listed(lead: &str, facts: &[String], separator: &str) -> String {
    let more = (facts.len() > SHOWN_FACTS).then(|| format!("and {} more", facts.len() - SHOWN_FACTS));
    let shown: Vec<_> = facts.iter().take(SHOWN_FACTS).map(|it| shortened(it, FACT_LETTERS)).chain(more).collect();
    if shown.is_empty() { String::new() } else { format!("\n{lead} {}", shown.join(separator)) }
}

impl Finding {
    pub(crate) fn new(pair: Pair<'_>, verdict: Verdict) -> Self {
        let Verdict::Refuted(found) = &verdict else { return Self::plain(verdict) };
        let (source, target) = (pair.source.function, pair.target.function);
        let inputs = found.source.values.iter().filter(|(value, _)| matches!(value, Value::Param(_)));
        let inputs: Vec<_> = inputs.map(|(value, text)| format!("{} = {text}", source.show_value(*value))).collect();
        Self {
            parting: target.all_insts().find(|&inst| target.absolute(target.span(inst)) == found.place),
            circumstances: listed("for", &inputs, ", ") + &listed("where", &found.memory, ",\n  "),
            verdict,
        }
    }

    /// One with no counterexample.
    pub(crate) fn plain(verdict: Verdict) -> Self {
        Self { verdict, parting: None, circumstances: String::new() }
    }

    /// Its `place` may be out of date: ask [`Self::place`].
    pub(crate) fn counterexample(&self) -> Option<&Counterexample> {
        if let Verdict::Refuted(found) = &self.verdict { Some(found) } else { None }
    }

    /// Where the two part, in a pair that has the same inputs as the one that was proved.
    pub(crate) fn place(&self, pair: Pair<'_>) -> Span {
        let target = pair.target.function;
        target.absolute(self.parting.map_or(target.header().name_span, |inst| target.span(inst)))
    }

    /// The counterexample in words: what differs, and then lines for the inputs and the memory.
    pub(crate) fn account(&self) -> Option<String> {
        self.counterexample().map(|found| format!("{}{}", found.message, self.circumstances))
    }
}
