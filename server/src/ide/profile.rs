//! The file of `irlsp run --profile`. `docs/running.md` describes it.

use std::path::Path;

use ir_syntax::Module;
use ir_syntax::ir::{Block, Function};
use optimizer::profile::Counts;
use optimizer::run::Record;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::running::{Observed, Seen};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Profile {
    irlsp_profile: u32,
    functions: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    file: String,
    name: String,
    calls: u64,
    /// They follow from the rest, and are there for other readers.
    #[serde(default)]
    blocks: Vec<(String, u64)>,
    edges: Vec<(String, String, u64)>,
}

/// Each once, in the order of the text.
fn edges(function: &Function) -> Vec<(Block, Block)> {
    let mut seen = FxHashSet::default();
    let all = function.blocks().flat_map(|from| function.successors(from).map(move |to| (from, to)));
    all.filter(|&edge| seen.insert(edge)).collect()
}

impl Entry {
    /// `None` unless the function has exactly these edges, in any order.
    fn counts(&self, function: &Function) -> Option<Counts> {
        let blocks: FxHashMap<String, Block> = function.blocks().map(|it| (function.show_value(it), it)).collect();
        let listed = self.edges.iter().map(|(from, to, count)| Some(((*blocks.get(from)?, *blocks.get(to)?), *count)));
        let (counts, own) = (Counts { calls: self.calls, edges: listed.collect::<Option<_>>()? }, edges(function));
        (own.len() == counts.edges.len() && own.iter().all(|edge| counts.edges.contains_key(edge))).then_some(counts)
    }
}

impl Profile {
    pub(crate) fn new(records: &[Record], modules: &[&Module], labels: &[String]) -> Self {
        let entry = |Record { module, function, counts, .. }: &Record| {
            let function = modules[*module].function(*function)?;
            let (name, entered) = (|block: Block| function.show_value(block), counts.blocks(&function));
            Some(Entry {
                file: labels[*module].clone(),
                name: function.context().show_name('@', function.name()),
                calls: counts.calls,
                blocks: function.blocks().map(|block| (name(block), entered[&block])).collect(),
                edges: edges(&function)
                    .into_iter()
                    .map(|(from, to)| (name(from), name(to), counts.edge(from, to)))
                    .collect(),
            })
        };
        Self { irlsp_profile: VERSION, functions: records.iter().filter_map(entry).collect() }
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it has only strings and numbers") + "\n"
    }

    pub(crate) fn from_json(bytes: &[u8]) -> Result<Self, String> {
        let profile: Self = serde_json::from_slice(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes))
            .map_err(|error| format!("this is no profile from `irlsp run --profile`: {error}"))?;
        match profile.irlsp_profile {
            VERSION => Ok(profile),
            other => Err(format!("this profile has format {other}, and this irlsp reads format {VERSION}")),
        }
    }

    /// The counts for a file's functions, and a sentence about those whose branches have changed since.
    pub(crate) fn observed_in(&self, module: &Module, file: &str) -> Result<(Observed, Option<String>), String> {
        // Files that were linked may each have a function of one name. If none has this file's name, it was renamed.
        let is_own = |entry: &&Entry| Path::new(&entry.file).file_name() == Path::new(file).file_name();
        let is_named = self.functions.iter().any(|entry| is_own(&entry));
        let mut entries: FxHashMap<&str, Vec<&Entry>> = FxHashMap::default();
        for entry in self.functions.iter().filter(|entry| !is_named || is_own(entry)) {
            entries.entry(&entry.name).or_default().push(entry);
        }
        let (mut observed, mut outdated) = (Observed::new(module, Vec::new()), Vec::new());
        for function in module.functions().filter(|&function| module.first_error_in(function).is_none()) {
            let name = module.context().show_name('@', function.name());
            match entries.get(&name[..]).map(|all| all.iter().find_map(|entry| entry.counts(&function))) {
                Some(Some(counts)) => {
                    _ = observed.functions.insert(function.name(), Seen { counts, values: Vec::new() })
                }
                Some(None) => outdated.push(name),
                None => {}
            }
        }
        let outdated = outdated.split_first().map(|(first, rest)| {
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            format!("the profile does not fit the branches of `{first}`{more}: run the program again")
        });
        match observed.functions.is_empty() {
            true => Err(outdated.unwrap_or_else(|| format!("no function of {file} ran in this profile"))),
            false => Ok((observed, outdated)),
        }
    }
}
