//! Comments that were meant as check lines, and that FileCheck passes over in silence.

use ir_syntax::ir::Flags;
use ir_syntax::lex::{Lexer, Token};
use ir_syntax::{Code, Diagnostic, Span, TextEdit, nearest};
use rustc_hash::FxHashSet;

use super::Test;
use super::checks::{Directive, LITERAL, SUFFIXES, without_suffix};

/// A prefix that holds one of these was switched off on purpose.
const SWITCHED_OFF: [&str; 6] = ["FIXME", "TODO", "XXX", "COM-", "DISABLE", "NOTYET"];
/// These are no slips, however near to a prefix.
const OTHER_WORDS: [&str; 8] = ["NOTE", "RUN", "DEFINE", "REDEFINE", "REQUIRES", "XFAIL", "UNSUPPORTED", "COM"];

impl Test {
    pub(super) fn passed_over(&self) -> Vec<Diagnostic> {
        let mut prefixes: Vec<&str> =
            self.script.checkers.iter().flat_map(|checker| &checker.prefixes).map(String::as_str).collect();
        prefixes.sort_unstable_by_key(|prefix| (std::cmp::Reverse(prefix.len()), *prefix));
        prefixes.dedup();
        let knows_all = !self.script.runs.iter().any(|run| run.may_hide_prefixes());
        // A plain `WORD:` may be prose, unless the same word is also written with a suffix.
        let with_colon = self.strays.iter().filter(|stray| stray.colon.is_some());
        let mut unreported: FxHashSet<&str> = with_colon.filter_map(|stray| without_suffix(&stray.word)).collect();
        unreported.insert("CHECK");
        let strays = self.strays.iter().filter(|stray| !SWITCHED_OFF.iter().any(|word| stray.word.contains(word)));
        let judge = |stray: &Directive| {
            let prefix = without_suffix(&stray.word).unwrap_or(&stray.word);
            misspelt(stray, self.text(stray.rest), &prefixes).or_else(|| {
                let is_unknown = knows_all && stray.colon.is_some() && !prefixes.contains(&prefix);
                (is_unknown && unreported.remove(prefix)).then(|| unknown_prefix(stray, prefix, &prefixes))
            })
        };
        strays.filter_map(judge).collect()
    }
}

fn is_directive(word: &str, prefixes: &[&str]) -> bool {
    prefixes.contains(&word) || without_suffix(word).is_some_and(|prefix| prefixes.contains(&prefix))
}

/// Whether a text starts as IR or a pattern does, and not as a sentence.
fn is_pattern(text: &[u8]) -> bool {
    let tokens: Vec<(Token, Span)> = Lexer::new(text).take(2).collect();
    let is_operand =
        |&(token, span): &(Token, Span)| token.starts_type() || Flags::from_text(&text[span.range()]).is_some();
    match &tokens[..] {
        _ if text.starts_with(b"[[") || text.starts_with(b"{{") => true,
        [(Token::Local | Token::Global | Token::MetadataId, _), (Token::Equals | Token::OpenParen, _)] => true,
        [(Token::Unreachable, _)] => true,
        [(first, _), second] => {
            (first.is_opcode() || matches!(first, Token::Define | Token::Declare))
                && (is_operand(second) || second.0.is_opcode())
        }
        _ => false,
    }
}

fn misspelt(stray: &Directive, rest: &[u8], prefixes: &[&str]) -> Option<Diagnostic> {
    let Directive { word, span, colon, .. } = stray;
    let has_suffix = word.contains(['-', '_']);
    let meant = match colon {
        // FileCheck allows blanks inside the braces.
        None if rest.strip_prefix(b"{").is_some_and(|inside| inside.trim_ascii_start().starts_with(b"LITERAL")) => {
            return None;
        }
        // Prose may start with the word CHECK.
        None if is_directive(word, prefixes) && (!prefixes.contains(&&word[..]) || is_pattern(rest)) => word.clone(),
        None => return None,
        Some(_) if is_directive(word, prefixes) => word.clone(),
        Some(_) if OTHER_WORDS.contains(&&word[..]) => return None,
        Some(_) => {
            let upper = word.to_uppercase();
            let respelt = || {
                let (prefix, suffix) = upper.rsplit_once(['-', '_']).filter(|(prefix, _)| prefixes.contains(prefix))?;
                let suffix =
                    SUFFIXES.into_iter().find(|&known| known == suffix).or_else(|| nearest(suffix, SUFFIXES))?;
                Some(format!("{prefix}-{suffix}"))
            };
            // `CHECK1` and `CHECK-A` are prefixes of their own, not slips.
            let is_slip = |prefix: &&&str| {
                prefix.len() > 3
                    && !word.starts_with(**prefix)
                    && !word.ends_with(|letter: char| letter.is_ascii_digit())
            };
            let near =
                || nearest(word, prefixes.iter().filter(is_slip).copied()).filter(|_| !has_suffix && *word == upper);
            respelt().or_else(|| near().map(str::to_owned))?
        }
    };
    let bare_end = if stray.is_literal { span.end + LITERAL.len() as u32 } else { span.end };
    let written = Span::new(span.start, colon.map_or(bare_end, |colon| colon + 1));
    let meant = if stray.is_literal { meant + "{LITERAL}" } else { meant };
    let message = format!("FileCheck passes over this line: the directive is written `{meant}:`");
    let fix = TextEdit::replace(written, format!("{meant}:"));
    Some(
        Diagnostic::warning(Code::MisspeltDirective, written, message).with_fix(format!("Change to `{meant}:`"), [fix]),
    )
}

fn unknown_prefix(stray: &Directive, prefix: &str, prefixes: &[&str]) -> Diagnostic {
    let span = Span::new(stray.span.start, stray.span.start + prefix.len() as u32);
    let mut message = format!("no `RUN` line names the prefix `{prefix}`, so its lines check nothing");
    if is_directive(prefix, prefixes) {
        message += "; a directive takes only one suffix";
    }
    let warning = Diagnostic::warning(Code::UnknownPrefix, span, message);
    match nearest(prefix, prefixes) {
        Some(near) => warning.with_fix(format!("Change to `{near}`"), [TextEdit::replace(span, *near)]),
        None => warning,
    }
}
