//! What to debug, and places in its files as the editor counts them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use ir_syntax::{Diagnostic, Options, Reading, Snapshot, Span};
use optimizer::prove::Counterexample;
use optimizer::run::{Place, Settings};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::host::{files, settings};
use crate::ide::stop::Account;
use crate::lines::Lines;
use crate::symbols::{find_function, function_in_any};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Launch {
    program: String,
    /// In place of the program's file.
    text: Option<String>,
    #[serde(default)]
    link: Vec<String>,
    function: Option<String>,
    /// IR that follows the program, and calls `function` on a counterexample.
    harness: Option<String>,
    /// Strings, or whatever else JSON has, as it is written.
    #[serde(default)]
    args: Vec<Value>,
    #[serde(default)]
    pub(super) stdin: String,
    pub(super) folder: Option<PathBuf>,
    #[serde(default)]
    pub(super) stop_on_entry: bool,
    #[serde(default)]
    pub(super) no_debug: bool,
}

impl Launch {
    pub(super) fn paths(&self) -> Vec<String> {
        [&self.program].into_iter().chain(&self.link).cloned().collect()
    }

    pub(super) fn load(&self) -> Result<Vec<Snapshot>, String> {
        let load = |(index, path): (usize, &String)| {
            let mut text = match self.text.as_ref().filter(|_| index == 0) {
                Some(text) => text.clone().into_bytes(),
                None if files::is_standard_stream(path.as_ref()) => {
                    return Err("the editor is on standard input".to_owned());
                }
                None => files::read_ir(path.as_ref())?,
            };
            let harness_start = text.len() as u32;
            if let Some(harness) = self.harness.as_ref().filter(|_| index == 0) {
                text.extend(b"\n".iter().chain(harness.as_bytes()));
            }
            let mut options = Options::default();
            (options.reading, options.short_lived) = (Reading::Strict, true);
            options.llvm_version = settings::for_file(path.as_ref()).0.llvm_version;
            let snapshot = Snapshot::parse(text, options);
            let Some(error) = snapshot.diagnostics().into_iter().find(Diagnostic::is_error) else {
                return Ok(snapshot);
            };
            if error.span.start > harness_start {
                return Err(format!("the counterexample does not fit {path}: {}", error.message));
            }
            let (line, column) = Lines::new(&snapshot.text(snapshot.span())).position(error.span.start);
            Err(format!("{path}:{line}:{column}: error[{}]: {}", error.code, error.message))
        };
        self.paths().iter().enumerate().map(load).collect()
    }

    /// Where the harness starts, and the name of the function that it calls.
    pub(super) fn harness(&self, snapshots: &[Snapshot]) -> Result<Option<(u32, Span)>, String> {
        let Some(harness) = &self.harness else { return Ok(None) };
        let (_, called) =
            find_function(&snapshots[0], self.function.as_deref().ok_or("a harness needs a `function`")?)?;
        Ok(Some((snapshots[0].len().saturating_sub(harness.len() as u32), called.absolute(called.header().name_span))))
    }

    pub(super) fn settings(&self, snapshots: &[Snapshot]) -> Result<Settings<'static>, String> {
        let mut settings = Settings::default();
        if self.harness.is_some() {
            settings.function = Some(Counterexample::ENTRY.into());
            return Ok(settings);
        }
        let function = self.function.as_deref().map(|name| function_in_any(snapshots, name)).transpose()?;
        settings.function = function.filter(|name| name != b"main");
        let words = self.args.iter().map(|word| word.as_str().map_or_else(|| word.to_string(), str::to_owned));
        let program = settings.function.is_none().then(|| self.program.clone());
        settings.arguments = program.into_iter().chain(words).map(String::into_bytes).collect();
        Ok(settings)
    }
}

/// One for each module.
pub(super) struct Sources<'a> {
    paths: &'a [String],
    lines: Vec<Lines<'a>>,
    /// The number of the first line, and of the first column.
    first: [usize; 2],
    /// See [`Launch::harness`]. The editor does not have that text, so the name stands for all of it.
    harness: Option<(u32, Span)>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(
        paths: &'a [String],
        texts: &'a [Cow<'_, [u8]>],
        first: [usize; 2],
        harness: Option<(u32, Span)>,
    ) -> Self {
        Self { paths, lines: texts.iter().map(|text| Lines::new(text)).collect(), first, harness }
    }

    pub(super) fn is_in_harness(&self, place: Place) -> bool {
        self.harness.is_some_and(|(start, _)| place.module == 0 && place.span.start >= start)
    }

    fn position(&self, place: Place) -> (usize, usize) {
        let span = self.harness.filter(|_| self.is_in_harness(place)).map_or(place.span, |(_, name)| name);
        self.lines[place.module].position(span.start)
    }

    pub(super) fn module_of(&self, path: &str) -> Option<usize> {
        let real = std::fs::canonicalize(path).ok();
        self.paths.iter().position(|own| own == path || real.is_some() && std::fs::canonicalize(own).ok() == real)
    }

    pub(super) fn line(&self, module: usize, number: usize) -> Option<Span> {
        let (lines, index) = (&self.lines[module], number.checked_sub(self.first[0])?);
        let range = (index <= lines.line(lines.text().len() as u32)).then(|| lines.range(index))?;
        Some(Span::new(range.start as u32, range.end as u32))
    }

    /// `source`, `line` and `column`, as frames and breakpoints have them.
    pub(super) fn describe(&self, place: Place) -> Value {
        let ((line, column), path) = (self.position(place), Path::new(&self.paths[place.module]));
        // What is no file is a name that the editor knows.
        let whole = if path.exists() { std::path::absolute(path).unwrap_or_else(|_| path.into()) } else { path.into() };
        let source =
            json!({ "name": path.file_name().map(|name| name.to_string_lossy()), "path": whole.to_string_lossy() });
        json!({ "source": source, "line": line - 1 + self.first[0], "column": column - 1 + self.first[1] })
    }

    pub(super) fn report(&self, account: &Account) -> String {
        let position = |place: Place| {
            let (line, column) = self.position(place);
            format!("{}:{line}:{column}", self.paths[place.module])
        };
        account.short_lines(position).join("\n")
    }
}
