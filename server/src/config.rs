//! Settings. `irlsp.toml` and an editor's JSON have the same keys, in kebab-case or camelCase.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ir_syntax::dialect::Versions;
use ir_syntax::meaning::Architecture;
use ir_syntax::{Code, Module, Options, Reading, nearest};
use optimizer::codegen;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) const FILE_NAME: &str = "irlsp.toml";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Config {
    pub(crate) llvm_version: Option<u8>,
    pub(crate) hints: Hints,
    pub(crate) syntax: Syntax,
    pub(crate) backend: Backend,
    /// The triple that previews take for a file that names none.
    pub(crate) target: Option<String>,
    pub(crate) llvm: Llvm,
    pub(crate) preview_lens: bool,
    pub(crate) run_lens: bool,
    pub(crate) prove: Prove,
    /// How an editor reads a document. The command line has its own flag.
    pub(crate) reading: Reading,
    pub(crate) tests: Tests,
    /// Prefixes of the paths in debug information, each with the folder that it is on this machine.
    pub(crate) remap: Vec<(String, String)>,
    /// For a warning that is listed twice, the last counts.
    pub(crate) levels: Vec<(Code, Level)>,
}

/// What makes the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Backend {
    /// irlsp's own back end, for x86-64 and AArch64
    #[default]
    Builtin,
    /// Your LLVM's `llc`, for any target
    Llc,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Syntax {
    #[default]
    Att,
    Intel,
}

impl From<Syntax> for codegen::Syntax {
    fn from(syntax: Syntax) -> Self {
        match syntax {
            Syntax::Att => Self::Att,
            Syntax::Intel => Self::Intel,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, clap::Args)]
pub(crate) struct Llvm {
    /// The folder that holds LLVM's programs [default: those on PATH]
    #[arg(long = "llvm-directory", value_name = "DIR")]
    pub(crate) directory: Option<PathBuf>,
    /// How long one of LLVM's programs may run
    #[arg(long = "llvm-timeout", value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT)]
    pub(crate) timeout: u64,
    /// Whether the commands in the workspace's tests may be run. With `None`, the user is asked.
    #[arg(skip)]
    pub(crate) trusted: Option<bool>,
}

const DEFAULT_TIMEOUT: u64 = 300;

impl Default for Llvm {
    fn default() -> Self {
        Self { directory: None, timeout: DEFAULT_TIMEOUT, trusted: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Prove {
    /// In seconds.
    timeout: u64,
    pub(crate) unroll: u32,
    pub(crate) solver: Solver,
    pub(crate) lens: bool,
    /// Whether an editor proves what a pass does.
    pub(crate) passes: bool,
}

impl Default for Prove {
    fn default() -> Self {
        let usual = optimizer::prove::Settings::default();
        Self {
            timeout: usual.timeout.as_secs(),
            unroll: usual.unroll,
            solver: Solver::BuiltIn,
            lens: true,
            passes: true,
        }
    }
}

impl Prove {
    pub(crate) fn time_limit(self) -> Duration {
        Duration::from_secs(self.timeout)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Solver {
    BuiltIn,
    Z3,
    Bitwuzla,
    Cvc5,
}

/// What becomes of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Allow,
    Warn,
    Deny,
}

impl Level {
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        [("allow", Self::Allow), ("warn", Self::Warn), ("deny", Self::Deny)]
            .into_iter()
            .find(|entry| entry.0 == word)
            .map(|entry| entry.1)
    }
}

/// Which inlay hints are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hints {
    pub(crate) emit_order: bool,
    pub(crate) types: bool,
    pub(crate) pointees: bool,
    pub(crate) parameters: bool,
    pub(crate) predecessors: bool,
}

/// What is off in a file with `RUN` lines, unless it is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tests {
    pub(crate) emit_order: bool,
    pub(crate) apply_passes: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            llvm_version: None,
            hints: Hints { emit_order: true, ..Hints::default() },
            syntax: Syntax::Att,
            backend: Backend::Builtin,
            target: None,
            llvm: Llvm::default(),
            preview_lens: true,
            run_lens: true,
            prove: Prove::default(),
            reading: Reading::Detect,
            tests: Tests::default(),
            remap: Vec::new(),
            levels: Vec::new(),
        }
    }
}

/// Sets one key, or says what it takes.
type Setter = fn(&mut Config, &Value) -> Result<(), &'static str>;

const KEYS: &[(&str, Setter)] = &[
    ("llvm-version", |config, value| {
        let version = value.as_u64().and_then(|version| u8::try_from(version).ok());
        config.llvm_version =
            Some(version.filter(|&version| Versions::ALL.contains(version)).ok_or("a number from 14 to 23")?);
        Ok(())
    }),
    ("hints.emit-order", |config, value| switch(&mut config.hints.emit_order, value)),
    ("hints.types", |config, value| switch(&mut config.hints.types, value)),
    ("hints.pointees", |config, value| switch(&mut config.hints.pointees, value)),
    ("hints.parameters", |config, value| switch(&mut config.hints.parameters, value)),
    ("hints.predecessors", |config, value| switch(&mut config.hints.predecessors, value)),
    ("tests.emit-order", |config, value| switch(&mut config.tests.emit_order, value)),
    ("tests.apply-passes", |config, value| switch(&mut config.tests.apply_passes, value)),
    ("fragments", |config, value| {
        config.reading = match value.as_str() {
            Some("detect") => Reading::Detect,
            Some("always") => Reading::Fragment,
            Some("never") => Reading::Module,
            _ => return Err("\"detect\", \"always\" or \"never\""),
        };
        Ok(())
    }),
    ("source.remap", |config, value| {
        let pair = |(from, to): (&String, &Value)| Some((from.clone(), to.as_str()?.to_owned()));
        let pairs: Option<Vec<_>> = value.as_object().and_then(|table| table.iter().map(pair).collect());
        config.remap.splice(..0, pairs.ok_or("a table from prefixes to folders")?);
        Ok(())
    }),
    ("llvm.trusted", |config, value| switch(config.llvm.trusted.insert(false), value)),
    ("preview.code-lens", |config, value| switch(&mut config.preview_lens, value)),
    ("run.code-lens", |config, value| switch(&mut config.run_lens, value)),
    ("prove.code-lens", |config, value| switch(&mut config.prove.lens, value)),
    ("prove.passes", |config, value| switch(&mut config.prove.passes, value)),
    ("prove.timeout", |config, value| {
        config.prove.timeout =
            value.as_u64().filter(|&seconds| seconds > 0).ok_or("a whole number of seconds above 0")?;
        Ok(())
    }),
    ("prove.unroll", |config, value| {
        config.prove.unroll = serde_json::from_value(value.clone()).map_err(|_| "a number of iterations")?;
        Ok(())
    }),
    ("prove.solver", |config, value| {
        let wanted = "\"built-in\", \"z3\", \"bitwuzla\" or \"cvc5\"";
        config.prove.solver = serde_json::from_value(value.clone()).map_err(|_| wanted)?;
        Ok(())
    }),
    ("preview.backend", |config, value| {
        config.backend = serde_json::from_value(value.clone()).map_err(|_| "\"builtin\" or \"llc\"")?;
        Ok(())
    }),
    ("preview.target", |config, value| {
        let is_triple = |text: &&str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
        let triple = value.as_str().filter(is_triple).ok_or("a triple such as \"aarch64-linux-gnu\"")?;
        config.target = Some(triple.to_owned()).filter(|triple| !triple.is_empty());
        Ok(())
    }),
    ("llvm.directory", |config, value| {
        let directory = value
            .as_str()
            .filter(|path| path.is_empty() || Path::new(path).is_absolute())
            .ok_or("a folder's absolute path")?;
        config.llvm.directory = Some(directory.into()).filter(|_| !directory.is_empty());
        Ok(())
    }),
    ("llvm.timeout", |config, value| {
        config.llvm.timeout = value.as_u64().ok_or("a number of seconds")?;
        Ok(())
    }),
    ("preview.syntax", |config, value| {
        config.syntax = serde_json::from_value(value.clone()).map_err(|_| "\"att\" or \"intel\"")?;
        Ok(())
    }),
];

fn switch(setting: &mut bool, value: &Value) -> Result<(), &'static str> {
    *setting = value.as_bool().ok_or("true or false")?;
    Ok(())
}

impl Config {
    pub(crate) fn options(&self, reading: Reading) -> Options {
        let mut options = Options::default();
        (options.llvm_version, options.lints, options.reading) = (self.llvm_version, true, reading);
        options
    }

    /// The triple that previews take in place of the module's.
    pub(crate) fn target_for(&self, module: &Module) -> Option<&str> {
        self.target.as_deref().filter(|_| module.target().is(&[Architecture::Unstated]))
    }

    /// Whether something that is normally a faded hint is to be a warning or an error.
    pub(crate) fn raises_hints(&self) -> bool {
        self.levels
            .iter()
            .any(|&(code, level)| matches!(code, Code::UnusedValue | Code::UnreachableBlock) && level != Level::Allow)
    }

    fn set_level(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let warnings =
            || Code::ALL.iter().filter(|code| code.is_lint() || matches!(code, Code::Version | Code::InvalidDebugInfo));
        let Some(&code) = warnings().find(|code| code.as_str() == name) else {
            let near =
                nearest(name, warnings().map(|code| code.as_str())).map(|near| format!("; did you mean `{near}`?"));
            return Err(format!("`{name}` is no warning{}", near.unwrap_or_default()));
        };
        let level = value
            .as_str()
            .and_then(Level::from_word)
            .ok_or(format!("`warnings.{name}` takes \"allow\", \"warn\" or \"deny\", not {value}"))?;
        self.levels.push((code, level));
        Ok(())
    }

    /// Applies every setting that is right, and gives a sentence about each that is wrong.
    pub(crate) fn apply(&mut self, settings: &Value) -> Vec<String> {
        let mut problems = Vec::new();
        let mut pending = vec![(String::new(), settings)];
        while let Some((written, value)) = pending.pop() {
            let key: String = written
                .chars()
                .flat_map(|letter| {
                    letter.is_ascii_uppercase().then_some('-').into_iter().chain([letter.to_ascii_lowercase()])
                })
                .collect();
            match (KEYS.iter().find(|entry| entry.0 == key), value) {
                (_, Value::Null) => {}
                _ if let Some(name) = key.strip_prefix("warnings.") => {
                    problems.extend(self.set_level(name, value).err())
                }
                (Some((_, set)), _) => problems
                    .extend(set(self, value).err().map(|wanted| format!("`{written}` takes {wanted}, not {value}"))),
                (None, Value::Object(table)) => {
                    let path =
                        |name: &String| if written.is_empty() { name.clone() } else { format!("{written}.{name}") };
                    pending.extend(table.iter().rev().map(|(name, value)| (path(name), value)));
                }
                (None, _) => problems.push(match nearest(&key, KEYS.iter().map(|entry| entry.0)) {
                    Some(near) => format!("`{written}` is no setting; did you mean `{near}`?"),
                    None => format!("`{written}` is no setting"),
                }),
            }
        }
        problems
    }

    /// Likewise, for the text of an `irlsp.toml`.
    pub(crate) fn apply_toml(&mut self, text: &str) -> Vec<String> {
        match toml::from_str(text) {
            Ok(settings) => {
                let (own, mut problems) = (std::mem::take(&mut self.llvm), self.apply(&settings));
                if std::mem::replace(&mut self.llvm, own) != Llvm::default() {
                    problems.push("`llvm` settings say which programs to run, so they belong in your editor's settings or in flags".to_owned());
                }
                problems
            }
            Err(error) => {
                let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
                vec![format!("line {line}: {}", error.message().trim_end())]
            }
        }
    }
}
