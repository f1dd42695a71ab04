//! Where a check line's `[[VAR]]` gets its value, and where that value is used.

use ir_syntax::{Occurrence, Span, TextEdit};

use super::Test;
use super::checks::{CheckLine, PartKind, is_name_byte};

impl Test {
    /// The definition that the variable at the cursor stands for, and the uses that see it, in text order.
    pub(crate) fn variable_at(&self, offset: u32) -> Option<Vec<Occurrence>> {
        let all = || {
            let parts =
                self.checks.iter().flat_map(|line| line.parts.iter().map(move |&(kind, span)| (line, kind, span)));
            parts.filter(|&(_, kind, _)| kind != PartKind::Regex)
        };
        let (_, _, wanted) = all().find(|(_, _, span)| span.touches(offset))?;
        // Each of that name, with the definition that it sees: a later one takes over from an earlier.
        let (mut latest, mut resolved) = (Vec::<(&CheckLine, Span)>::new(), Vec::new());
        for (line, kind, span) in all().filter(|&(_, _, span)| self.text(span) == self.text(wanted)) {
            if kind == PartKind::Definition {
                latest.retain(|(earlier, _)| earlier.prefix != line.prefix);
                latest.push((line, span));
            }
            let seen = latest.iter().rfind(|(earlier, _)| self.run_together(&earlier.prefix, &line.prefix));
            resolved.push((span, seen.map(|&(_, definition)| definition)));
        }
        let definition = resolved.iter().find(|&&(span, _)| span == wanted)?.1;
        let same = resolved.into_iter().filter(|&(_, seen)| seen == definition);
        Some(same.map(|(span, _)| Occurrence { span, is_definition: Some(span) == definition }).collect())
    }

    /// `None` if there is no variable at the cursor. The error is a sentence for the user.
    pub(crate) fn rename_variable(&self, offset: u32, new: &str) -> Option<Result<Vec<TextEdit>, String>> {
        let found = self.variable_at(offset)?;
        let bare = new.strip_prefix('$').unwrap_or(new);
        if bare.starts_with(|letter: char| letter.is_ascii_digit())
            || bare.is_empty()
            || !bare.bytes().all(is_name_byte)
        {
            return Some(Err("a variable's name has letters, digits and `_`, and starts with no digit".to_owned()));
        }
        let reach = found.first()?.span.to(found.last()?.span);
        let is_other = |&&(_, span): &&(PartKind, Span)| {
            span.start > reach.start && self.text(span) == new.as_bytes() && !found.iter().any(|own| own.span == span)
        };
        // A later use of the other variable would get this one's value.
        let next = self.checks.iter().flat_map(|line| &line.parts).find(is_other);
        if next.is_some_and(|&(kind, span)| reach.covers(span) || kind == PartKind::Use) {
            return Some(Err(format!("these lines already use `{new}`")));
        }
        Some(Ok(found.into_iter().map(|one| TextEdit::replace(one.span, new)).collect()))
    }

    pub(super) fn run_together(&self, one: &String, other: &String) -> bool {
        one == other || self.prefix_sets.iter().any(|set| set.contains(one) && set.contains(other))
    }
}
