//! Running a function from an editor: where its arguments come from, and what the run has shown.

use std::sync::Arc;

use ir_syntax::edit::Change;
use ir_syntax::ir::{Function, Name, Value};
use ir_syntax::{Committed, Diagnostic, Located, Module, Snapshot, Span};
use optimizer::profile::Counts;
use optimizer::run::Record;
use rustc_hash::FxHashMap;

/// How far above a function its comments are read.
const COMMENT_BYTES: u32 = 4096;

/// What is known of the functions of one module.
pub(crate) struct Observed {
    /// Where that module starts.
    module: u32,
    pub(crate) functions: FxHashMap<Name, Seen>,
    /// The function that was run, and how that went.
    pub(crate) result: Option<(Name, String)>,
}

pub(crate) struct Seen {
    pub(crate) counts: Counts,
    pub(crate) values: Vec<(Value, String)>,
}

impl Observed {
    pub(crate) fn new(module: &Module, records: Vec<Record>) -> Self {
        let functions = records.into_iter().map(|it| (it.function, Seen { counts: it.counts, values: it.values }));
        Self { module: module.span().start, functions: functions.collect(), result: None }
    }

    pub(crate) fn is_of(&self, module: &Module) -> bool {
        self.module == module.span().start && !self.functions.is_empty()
    }

    pub(crate) fn of(&self, module: &Module, function: &Function) -> Option<&Seen> {
        self.functions.get(&function.name()).filter(|_| self.is_of(module))
    }

    /// Writes the counts into the text.
    pub(crate) fn as_weights(&self, snapshot: &Snapshot, module: &Module) -> Result<Committed, String> {
        let mut change = Change::default();
        for function in module.functions() {
            self.of(module, &function).inspect(|seen| change.set_function(seen.counts.written_into(module, &function)));
        }
        let first = |errors: Vec<Diagnostic>| errors.into_iter().next().map(|it| it.message).unwrap_or_default();
        snapshot
            .commit(module, &change)
            .map_err(|(errors, _)| format!("the weights would bring an error: {}", first(errors)))
    }
}

/// `×1,024`
pub(crate) fn times(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("×{}", groups.join(","))
}

/// The one module of each file.
pub(crate) fn linkable<'s>(snapshots: &'s [Snapshot], labels: &[String]) -> Result<Vec<&'s Module>, String> {
    let only = |(snapshot, label)| match Snapshot::modules(snapshot) {
        [only] => Ok(only),
        parts => Err(format!("{label} has {} modules: split it first", parts.len())),
    };
    snapshots.iter().zip(labels).map(only).collect()
}

pub(crate) fn is_main(function: &Function) -> bool {
    function.name() == function.context().name("main")
}

/// What follows each `; args:` in the comment lines straight above a function.
pub(crate) fn commented_arguments(snapshot: &Snapshot, function: Span) -> Vec<String> {
    let above = snapshot.text(Span::new(function.start.saturating_sub(COMMENT_BYTES), function.start));
    let above = String::from_utf8_lossy(&above);
    let lines = above.trim_end_matches([' ', '\t']).lines().rev();
    let comments = lines.map_while(|line| line.trim_start_matches([' ', '\t', '\u{FEFF}']).strip_prefix(';'));
    let mut all: Vec<String> =
        comments.filter_map(|it| Some(it.trim().strip_prefix("args:")?.trim().to_owned())).collect();
    all.reverse();
    all
}

/// `i32 %x, ptr %p`, or nothing if it can run with no arguments.
pub(crate) fn needed_arguments(function: &Function) -> String {
    let show = |index| format!("{} {}", function.context().show_type(function.ty(index)), function.show_value(index));
    let params = (0..function.params().len() as u32).map(Value::Param).filter(|_| !is_main(function));
    params.map(show).collect::<Vec<_>>().join(", ")
}

/// The words that are given, or else those of the first comment. `None` if the user has to be asked.
pub(crate) fn arguments(
    snapshot: &Snapshot,
    function: Located<'_, Arc<Function>>,
    header: Span,
    given: Option<String>,
) -> Result<Option<Vec<String>>, String> {
    let line = given.or_else(|| commented_arguments(snapshot, header).into_iter().next());
    let line = line.or_else(|| needed_arguments(&function).is_empty().then(String::new));
    line.map(|line| shlex::split(&line).ok_or_else(|| format!("a quote in `{line}` is not closed"))).transpose()
}
