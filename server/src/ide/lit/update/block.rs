//! The check lines of one prefix for one function, or for one kind of global, before their variables have names.

use imara_diff::{Algorithm, Diff, InternedInput};

use super::options::Options;
use super::pieces::{ANY_RESULT, Piece, Scope, Variable, literal, without_comment};
use super::printed::Function;
use super::survey::{Check, HOLE};

pub(super) struct Line<'s> {
    /// What follows the prefix, up to the pattern.
    pub(super) lead: &'static str,
    pub(super) pieces: Vec<Piece>,
    /// The line that said the same, but for its variables.
    pub(super) old: Option<&'s Check>,
}

pub(super) struct Block<'s> {
    pub(super) prefix: &'s str,
    /// Those that read the prefix.
    pub(super) runs: &'s [usize],
    pub(super) lines: Vec<Line<'s>>,
    pub(super) old: Vec<&'s Check>,
    /// Of a function, with their sigils.
    pub(super) parameters: Vec<String>,
}

impl Line<'_> {
    pub(super) fn new(lead: &'static str, pieces: Vec<Piece>) -> Self {
        Self { lead, pieces, old: None }
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = &Variable> {
        variables(&self.pieces)
    }

    /// Each variable, with the name that it had.
    pub(super) fn old_names(&self) -> impl Iterator<Item = (&Variable, &String)> {
        self.variables().zip(self.old.iter().flat_map(|old| &old.variables).map(|(name, _)| name))
    }

    fn shape(&self) -> String {
        let text = |piece: &Piece| if let Piece::Text(text) = piece { text.clone() } else { HOLE.to_string() };
        self.pieces.iter().map(text).collect()
    }
}

fn variables(pieces: &[Piece]) -> impl Iterator<Item = &Variable> {
    pieces.iter().filter_map(|piece| if let Piece::Variable(variable) = piece { Some(variable) } else { None })
}

impl<'s> Block<'s> {
    pub(super) fn new(prefix: &'s str, runs: &'s [usize], mut lines: Vec<Line<'s>>, old: Vec<&'s Check>) -> Self {
        // A label's colon may be inside its variable.
        let essence = |shape: &str| shape.trim_end_matches(':').replace([' ', '\t'], "");
        let mut input = InternedInput::default();
        input.update_before(old.iter().map(|check| essence(&check.shape)));
        input.update_after(lines.iter().map(|line| essence(&line.shape())));
        let diff = Diff::compute(Algorithm::Myers, &input);
        let stayed = old.iter().zip(0..).filter(|&(_, index)| !diff.is_removed(index));
        for ((line, _), (check, _)) in lines.iter_mut().zip(0..).filter(|&(_, index)| !diff.is_added(index)).zip(stayed)
        {
            line.old = Some(check);
        }
        Self { prefix, runs, lines, old, parameters: Vec::new() }
    }

    pub(super) fn of_function(
        (prefix, runs): &'s (&'s String, Vec<usize>),
        function: &Function<'_>,
        options: &Options,
        old: Vec<&'s Check>,
    ) -> Self {
        let scope = Scope::new(options, &function.body);
        let signature = scope.pieces(&scrubbed(function.signature, options));
        let parameters = variables(&signature).map(|variable| variable.id.clone()).collect();
        let mut lines = header(function, signature, options);
        let mut follows = true;
        for line in &function.body {
            let code = without_comment(line);
            if !code.is_empty() {
                let lead = if follows { "-NEXT:  " } else { ":       " };
                lines.push(Line::new(lead, scope.pieces(&scrubbed(code, options))));
            }
            follows = !code.is_empty();
        }
        Self { parameters, ..Self::new(prefix, runs, lines, old) }
    }
}

/// Without the attribute group at its end, if the options say so.
fn scrubbed(line: &str, options: &Options) -> String {
    let is_group = |rest: &str| rest.trim_end_matches(" {").parse::<u32>().is_ok();
    match line.rsplit_once(" #") {
        Some((code, rest)) if options.scrubs_attributes && is_group(rest) => code.to_owned(),
        _ => line.to_owned(),
    }
}

/// A label may have no variables, so a signature with some goes on a line of its own.
fn header<'s>(function: &Function<'_>, mut signature: Vec<Piece>, options: &Options) -> Vec<Line<'s>> {
    let attributes = function.attributes.filter(|_| options.checks_attributes);
    let mut lines: Vec<_> = attributes.map(|comment| Line::new(": ", vec![literal(comment)])).into_iter().collect();
    let mut label = match options.version {
        _ if !options.has_signature => vec![literal(function.name), literal("(")],
        1 => vec![literal("define "), Piece::Text(ANY_RESULT.to_owned()), literal(function.name)],
        _ => vec![literal(function.result), literal(function.name)],
    };
    if !options.has_signature {
        signature.clear();
    } else if variables(&signature).next().is_none() {
        label.append(&mut signature);
    } else if let (3.., Some(Piece::Text(first))) = (options.version, signature.first_mut())
        && first.starts_with('(')
    {
        // With its parenthesis, the label cannot match a longer name.
        first.remove(0);
        label.push(literal("("));
    }
    lines.push(Line::new("-LABEL: ", label));
    if !signature.is_empty() {
        lines.push(Line::new("-SAME: ", signature));
    }
    lines
}
