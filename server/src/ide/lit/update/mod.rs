//! Writes a test's check lines from what its `RUN` lines print, in the format of LLVM's generated tests.

mod block;
mod globals;
mod names;
mod options;
mod pieces;
mod prefixes;
mod printed;
mod splice;
mod survey;

use ir_syntax::Module;

use self::block::Block;
use self::names::Names;
use self::options::Options;
pub(crate) use self::options::SCRIPT;
use self::prefixes::Prefixes;
use self::printed::Printed;
pub(crate) use self::printed::is_module;
use self::splice::Splice;
pub(crate) use self::splice::have_same_code;
use self::survey::{FENCE, Function, HandWritten, Survey, UNUSED};
use super::Test;
use super::checks::CheckLine;
use crate::symbols::bare_name;

#[derive(Clone, Default)]
pub(crate) struct Request {
    /// A bare name. With none, every function.
    pub(crate) function: Option<String>,
    /// Whether checks that a person wrote may be replaced.
    pub(crate) is_forced: bool,
}

/// Why a test is left alone, as a sentence for the user.
pub(crate) enum Refusal {
    /// A forced request would go on.
    HandWritten(String),
    Other(String),
}

impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Self::Other(why)
    }
}

/// A `RUN` line that gives FileCheck a module.
pub(crate) struct Source<'t> {
    /// Counted from 1.
    pub(crate) line: usize,
    pub(crate) prefixes: &'t [String],
    pub(crate) output: String,
}

#[derive(Default)]
pub(crate) struct Updated {
    pub(crate) text: Vec<u8>,
    /// The generated lines of the text, in order, counted from 0.
    pub(crate) written: Vec<usize>,
    /// Sentences about what was left as it is.
    pub(crate) notes: Vec<String>,
}

pub(crate) struct Update<'t> {
    test: &'t Test,
    module: &'t Module,
    request: &'t Request,
    has_note: bool,
}

/// A function's blocks, and whether its old lines stay in their stead.
struct Part<'s> {
    blocks: Vec<Block<'s>>,
    is_kept: bool,
}

/// The bare name of the function that an offset is in, or that the check line there is about.
pub(crate) fn function_at(test: &Test, module: &Module, offset: u32) -> Option<String> {
    let around = module.functions().find(|function| function.absolute(function.header().span).touches(offset));
    let is_on_its_line = |check: &CheckLine| {
        let gap = test.text.get(offset as usize..check.directive.start as usize).unwrap_or_default();
        offset <= check.pattern.end && !gap.contains(&b'\n')
    };
    let owner = || test.checks.iter().position(is_on_its_line).and_then(|index| test.owners(module)[index].function);
    around.map(|function| function.name()).or_else(owner).map(|name| bare_name(module, name))
}

impl<'t> Update<'t> {
    pub(crate) fn new(test: &'t Test, module: &'t Module, request: &'t Request) -> Result<Self, String> {
        let text = String::from_utf8_lossy(&test.text);
        if text.replace("\r\n", "").contains('\r') {
            return Err(
                "a line ends in a lone carriage return, and irlsp writes checks only between LF or CRLF".to_owned()
            );
        }
        let note = options::note(&text);
        match note.and_then(options::other_script) {
            Some(script) => Err(format!("this test's checks come from `{script}`, whose format irlsp lacks")),
            None => Ok(Self { test, module, request, has_note: note.is_some() }),
        }
    }

    /// Fails, before any tool has run, if the test asks for an option that irlsp lacks.
    pub(crate) fn check_options(&self) -> Result<(), String> {
        self.options().map(drop)
    }

    fn options(&self) -> Result<Options, String> {
        Options::read(&String::from_utf8_lossy(&self.test.text))
    }

    /// Fails if LLVM's script, which replaces every check line, would lose a person's work.
    pub(crate) fn check_for_script(&self) -> Result<(), Refusal> {
        let prefixes: Vec<_> = self.test.script.checkers.iter().flat_map(|checker| &checker.prefixes).collect();
        if self.has_note { Ok(()) } else { self.spare(&Survey::new(self.test, self.module, &prefixes, false)) }
    }

    fn is_wanted(&self, function: &Function) -> bool {
        self.request.function.as_ref().is_none_or(|name| *name == function.name)
    }

    fn is_in_scope(&self, survey: &Survey<'_>, check: &HandWritten) -> bool {
        self.request.function.is_none() || check.function.is_some_and(|index| self.is_wanted(&survey.functions[index]))
    }

    /// In a generated test as a whole, hand-written checks are passed over. Anywhere else they are all that there is.
    fn spare(&self, survey: &Survey<'_>) -> Result<(), Refusal> {
        let may_go_on = self.request.is_forced || self.has_note && self.request.function.is_none();
        match survey.hand_written.iter().find(|check| self.is_in_scope(survey, check)) {
            Some(check) if !may_go_on => {
                Err(Refusal::HandWritten(format!("the check on line {} was written by hand", check.line + 1)))
            }
            _ => Ok(()),
        }
    }

    /// `foreign` are the prefixes that other `RUN` lines read.
    pub(crate) fn write(&self, sources: &[Source<'_>], foreign: &[&String]) -> Result<Updated, Refusal> {
        let options = self.options()?;
        let mut prefixes = Prefixes::new(sources.iter().map(|source| source.prefixes));
        prefixes.0.retain(|(prefix, _)| !foreign.contains(prefix));
        let own: Vec<&String> = prefixes.0.iter().map(|&(prefix, _)| prefix).collect();
        if own.is_empty() {
            return Err("each prefix is also read by a RUN line that irlsp cannot write checks for".to_owned().into());
        }
        let survey = Survey::new(self.test, self.module, &own, self.has_note);
        self.spare(&survey)?;
        let outputs: Vec<_> = sources.iter().map(|source| Printed::new(&source.output)).collect();
        let mut splice = Splice::new(&survey.lines);
        let (dropped, spared): (Vec<_>, Vec<_>) =
            survey.hand_written.iter().partition(|check| self.request.is_forced && self.is_in_scope(&survey, check));
        dropped.iter().for_each(|check| splice.remove(check.line, check.column));

        let (mut parts, mut notes) = (Vec::new(), Vec::new());
        for (index, function) in survey.functions.iter().enumerate() {
            let printed: Vec<_> = outputs.iter().map(|output| output.functions.get(&function.name)).collect();
            let (chosen, left) = prefixes.choose(&printed);
            let obstacle = match (spared.iter().find(|check| check.function == Some(index)), left) {
                (Some(check), _) => Some(format!("the check on line {} was written by hand", check.line + 1)),
                (None, Some(run)) => Some(format!(
                    "the RUN line on line {} needs a prefix of its own, since others print something else",
                    sources[run].line
                )),
                (None, None) => None,
            };
            if let Some(why) = obstacle.as_ref().filter(|_| self.is_wanted(function)) {
                notes.push(format!("`@{}` keeps its checks: {why}", function.name));
            }
            let is_kept = obstacle.is_some() || !self.is_wanted(function);
            let has_checks = |entry: &&(&String, _)| function.checks.iter().any(|check| check.prefix == *entry.0);
            let chosen = if is_kept { prefixes.0.iter().filter(has_checks).collect() } else { chosen };
            let blocks = chosen.into_iter().filter_map(|entry| {
                Some(Block::of_function(entry, printed[entry.1[0]]?, &options, old_checks(function, entry.0)))
            });
            parts.push(Part { blocks: blocks.collect(), is_kept });
        }
        if self.request.function.is_some()
            && let Some(why) = notes.pop()
        {
            return Err(why.into());
        }

        // The note says that every check may be replaced, so a test with hand-written ones gets none.
        let is_generated =
            self.has_note || spared.is_empty() && self.test.checks.iter().all(|check| own.contains(&&check.prefix));
        if is_generated && !self.has_note {
            splice.insert(0, [options::new_note()]);
        }
        let functions: Vec<&Block<'_>> = parts.iter().flat_map(|part| &part.blocks).collect();
        let outer = globals::blocks(&outputs, &prefixes, &functions, &options, &survey.globals);
        let outer = if is_generated { outer } else { Default::default() };
        place(&mut splice, &survey, &parts, &outer, Names::new(sources.len(), options.resets_names));

        // FileCheck fails on a prefix that has no line.
        let kept = survey.functions.iter().zip(&parts).filter(|(_, part)| part.is_kept).flat_map(|(it, _)| &it.checks);
        let written = functions.into_iter().chain(outer.iter().flatten()).map(|block| block.prefix);
        let used = kept.map(|check| &check.prefix[..]).chain(spared.iter().map(|check| &check.prefix[..]));
        let used: Vec<&str> = used.chain(written).collect();
        if used.is_empty() {
            notes.push("the test now checks nothing".to_owned());
        }
        let mut unused: Vec<_> = own.into_iter().filter(|prefix| !used.contains(&&prefix[..])).collect();
        unused.sort();
        if !unused.is_empty() {
            let list = unused.into_iter().map(|prefix| format!("; {prefix}: {{{{.*}}}}"));
            splice.insert(survey.lines.len(), [UNUSED.to_owned()].into_iter().chain(list));
        }
        let (text, written) = splice.finish();
        Ok(Updated { text, written, notes })
    }
}

/// A prefix that is new to a function takes its names from the first that was there.
fn old_checks<'s>(function: &'s Function, prefix: &String) -> Vec<&'s survey::Check> {
    let model = function.checks.iter().find(|check| check.prefix == *prefix).or(function.checks.first());
    function.checks.iter().filter(|check| model.is_some_and(|model| model.prefix == check.prefix)).collect()
}

/// Puts the blocks in the place of the old lines, from the top down, as FileCheck will define their variables.
fn place(
    splice: &mut Splice<'_>,
    survey: &Survey<'_>,
    parts: &[Part<'_>],
    outer: &[Vec<Block<'_>>; 2],
    mut names: Names,
) {
    parts.iter().for_each(|part| part.blocks.iter().for_each(|block| names.learn(block, part.is_kept)));
    outer.iter().flatten().for_each(|block| names.learn(block, false));
    let fenced = |blocks: &[Block<'_>], names: &mut Names| {
        let lines = blocks.iter().flat_map(|block| names.write(block).into_iter().chain([FENCE.to_owned()]));
        blocks.first().map(|_| FENCE.to_owned()).into_iter().chain(lines).collect::<Vec<_>>()
    };
    survey.outer_lines.iter().for_each(|&line| splice.remove(line, None));
    let top = survey.functions.first().map_or(survey.lines.len(), |function| function.first_line);
    splice.insert(top, fenced(&outer[0], &mut names));
    for (function, part) in survey.functions.iter().zip(parts) {
        if part.is_kept {
            for (line, text) in part.blocks.iter().flat_map(|block| names.keep(block)) {
                splice.remove(line, None);
                splice.insert(line, [text]);
            }
        } else {
            function.lines.iter().for_each(|&line| splice.remove(line, None));
            let lines = part.blocks.iter().flat_map(|block| names.write(block).into_iter().chain([";".to_owned()]));
            splice.insert(function.place, lines);
        }
    }
    splice.insert(survey.lines.len(), fenced(&outer[1], &mut names));
}
