//! A test's script: its `RUN` lines, what they ask of FileCheck, and the conditions under which they count.

use ir_syntax::{LitKeyword, Span};

use super::conditions::Conditions;
use super::shell::{Word, words};
use super::substitutions::{Definitions, is_known, with_line_numbers};

pub(crate) struct Script {
    pub(crate) runs: Vec<RunLine>,
    pub(crate) conditions: Conditions,
    /// Each keyword, with its colon.
    pub(crate) marks: Vec<Span>,
    /// The `DEFINE` and `REDEFINE` lines.
    pub(super) definitions: Vec<Span>,
    pub(super) checkers: Vec<Checker>,
}

/// One command, with the lines that continue it.
pub(crate) struct RunLine {
    pub(crate) span: Span,
    /// With the test's own definitions in place.
    pub(super) command: String,
    pub(super) is_unfinished: bool,
}

/// One run of FileCheck.
pub(super) struct Checker {
    /// Its `RUN` line.
    pub(super) span: Span,
    pub(super) prefixes: Vec<String>,
    pub(super) comment_prefixes: Vec<String>,
    /// The variables that `-D` defines.
    pub(super) variables: Vec<String>,
    /// Whether a label ends the scope of each variable that has no `$`.
    pub(super) has_scopes: bool,
    /// It is expected to pass, on this file, and all its options are known.
    pub(super) is_plain: bool,
}

impl Script {
    pub(super) fn new(text: &[u8]) -> Self {
        let (mut runs, mut conditions, mut marks, mut spans) =
            (Vec::new(), Conditions::default(), Vec::new(), Vec::new());
        let mut definitions = Definitions::default();
        for line in ir_syntax::RunLine::script_of(text) {
            let value = with_line_numbers(&line, text);
            match line.keyword {
                LitKeyword::Run => {
                    runs.push(RunLine {
                        span: line.span,
                        command: definitions.expand(value),
                        is_unfinished: line.is_unfinished,
                    });
                }
                LitKeyword::Define | LitKeyword::Redefine => {
                    definitions.define(&value);
                    spans.push(line.span);
                }
                keyword => conditions.add(keyword, &value),
            }
            marks.extend(line.marks);
        }
        let mut checkers: Vec<Checker> = runs.iter().flat_map(RunLine::checkers).collect();
        if runs.iter().any(|run| run.command.contains("FILECHECK_OPTS")) {
            checkers.iter_mut().for_each(|checker| checker.is_plain = false);
        }
        Self { runs, conditions, marks, definitions: spans, checkers }
    }

    pub(crate) fn asks_for_features(&self) -> bool {
        !self.conditions.is_empty() || self.runs.iter().any(|run| run.command.contains("%if"))
    }

    /// Those that a line's runs of FileCheck read.
    pub(crate) fn prefixes_of(&self, run: &RunLine) -> Vec<&String> {
        self.checkers.iter().filter(|checker| checker.span == run.span).flat_map(|checker| &checker.prefixes).collect()
    }

    /// Likewise, if the line has just one, which must pass on this file.
    pub(crate) fn only_prefixes_of(&self, run: &RunLine) -> Option<&[String]> {
        let mut checkers = self.checkers.iter().filter(|checker| checker.span == run.span);
        checkers.next().filter(|only| only.is_plain && checkers.next().is_none()).map(|only| &only.prefixes[..])
    }

    /// Whether a run of FileCheck that must pass reads the lines of a prefix from this file.
    pub(super) fn must_match(&self, prefix: &String) -> bool {
        self.checkers.iter().any(|checker| checker.is_plain && checker.prefixes.contains(prefix))
    }

    /// Whether some program, such as `sed` or a linker, may give the output functions that the test does not have.
    pub(super) fn may_add_functions(&self) -> bool {
        let is_known = |name: &String| ["opt", "llc", "llvm-as", "llvm-dis", "FileCheck"].contains(&&name[..]);
        let mut commands = self.runs.iter().flat_map(RunLine::commands);
        !commands.all(|words| words.iter().find(|word| *word != "not").is_none_or(is_known))
    }

    /// The `RUN`, `DEFINE` and `REDEFINE` lines.
    pub(super) fn lines(&self) -> impl Iterator<Item = Span> {
        self.runs.iter().map(|run| run.span).chain(self.definitions.iter().copied())
    }

    /// Whether some FileCheck reads the lines of both prefixes.
    pub(super) fn run_together(&self, one: &String, other: &String) -> bool {
        one == other
            || self.checkers.iter().any(|checker| checker.prefixes.contains(one) && checker.prefixes.contains(other))
    }
}

/// Whether a word has a substitution that only the test suite's configuration explains.
fn is_opaque(word: &str) -> bool {
    word.replace("%%", "").split('%').skip(1).any(|rest| !is_known(rest))
}

impl RunLine {
    fn commands(&self) -> Vec<Vec<String>> {
        let words = words(&self.command);
        let commands = words.split(|word| matches!(word, Word::Operator("|" | "&&" | "||" | ";")));
        // What a command reads with `<` is no argument.
        let arguments = |words: &[Word]| {
            let kept = words.iter().enumerate().filter(|&(at, _)| words[..at].last() != Some(&Word::Operator("<")));
            kept.filter_map(|(_, word)| word.text()).map(str::to_owned).collect()
        };
        commands.map(arguments).collect()
    }

    pub(super) fn runs(&self, program: &str) -> bool {
        self.commands().iter().any(|words| words.iter().take(3).any(|word| word == program))
    }

    fn checkers(&self) -> Vec<Checker> {
        let checker = |words: &[String]| {
            let arguments = &words[words.iter().position(|word| word == "FileCheck")?..];
            let values = |names: &[&str]| -> Vec<String> {
                let lists = arguments.iter().zip(1..).filter_map(|(word, next)| {
                    let (name, value) =
                        word.split_once('=').unwrap_or((word, arguments.get(next).map_or("", String::as_str)));
                    names.contains(&name.trim_start_matches('-')).then_some(value)
                });
                lists.flat_map(|list| list.split(',')).map(str::to_owned).collect()
            };
            let or = |given: Vec<String>, usual: &[&str]| {
                if given.is_empty() { usual.iter().map(|&word| word.to_owned()).collect() } else { given }
            };
            // `-DNAME=text`, or `-D#%x,NAME=number`
            let variable = |word: &String| {
                let assignment = word.strip_prefix("-D").or(word.strip_prefix("--D"))?;
                Some(assignment.split_once('=')?.0.rsplit(['#', ',']).next()?.trim().to_owned())
            };
            let names_test =
                |pair: &[String]| (pair[1] == "%s" || pair[1] == "%/s") && !pair[0].ends_with("-input-file");
            Some(Checker {
                span: self.span,
                prefixes: or(values(&["check-prefix", "check-prefixes"]), &["CHECK"]),
                comment_prefixes: or(values(&["comment-prefixes"]), &["COM", "RUN"]),
                variables: arguments.iter().filter_map(variable).collect(),
                has_scopes: arguments.iter().any(|word| word.trim_start_matches('-') == "enable-var-scope"),
                is_plain: words[0] == "FileCheck"
                    && words.windows(2).any(names_test)
                    && !words.iter().any(|word| is_opaque(word)),
            })
        };
        self.commands().iter().filter_map(|words| checker(words)).collect()
    }

    /// Whether a substitution may bring more prefixes.
    pub(super) fn may_hide_prefixes(&self) -> bool {
        self.commands().iter().any(|words| {
            let is_checker = words.iter().any(|word| word == "FileCheck");
            words.iter().take(if is_checker { words.len() } else { 1 }).any(|word| is_opaque(word))
        })
    }
}
