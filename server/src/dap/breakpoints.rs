//! The editor's breakpoints. It sets those of one file, or those of functions, at a time.

use std::collections::BTreeMap;

use ir_syntax::Module;
use optimizer::run::Breakpoint;
use serde::Deserialize;
use serde_json::{Value, json};

use super::launch::Sources;
use super::wire::Request;

#[derive(Deserialize)]
struct Wanted {
    source: Option<Source>,
    #[serde(default)]
    breakpoints: Vec<WantedOne>,
}

#[derive(Deserialize)]
struct Source {
    #[serde(default)]
    path: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WantedOne {
    line: Option<usize>,
    name: Option<String>,
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    /// Each with its id, by the file's path. Those of functions have none.
    groups: BTreeMap<Option<String>, Vec<(u64, Breakpoint)>>,
    issued: u64,
}

impl Breakpoints {
    pub(super) fn all(&self) -> impl Iterator<Item = &(u64, Breakpoint)> {
        self.groups.values().flatten()
    }

    /// Replaces one group, and gives the response.
    pub(super) fn set(
        &mut self,
        request: &Request,
        sources: &Sources<'_>,
        modules: &[&Module],
    ) -> Result<Value, String> {
        let Wanted { source, breakpoints } = request.read()?;
        let (path, mut group, mut answers) = (source.map(|source| source.path), Vec::new(), Vec::new());
        let module = path.as_ref().and_then(|path| sources.module_of(path));
        for wanted in breakpoints {
            self.issued += 1;
            let mut answer = match wanted.resolve(module, sources, modules) {
                Ok(breakpoint) => {
                    let mut answer = sources.describe(breakpoint.place());
                    // With a column, an editor would draw a second mark inside the line.
                    answer.as_object_mut().and_then(|fields| fields.remove("column"));
                    answer["verified"] = true.into();
                    group.push((self.issued, breakpoint));
                    answer
                }
                Err(why) => json!({ "verified": false, "reason": "failed", "message": why }),
            };
            answer["id"] = self.issued.into();
            answers.push(answer);
        }
        self.groups.insert(path, group);
        Ok(json!({ "breakpoints": answers }))
    }
}

impl WantedOne {
    fn resolve(&self, module: Option<usize>, sources: &Sources<'_>, modules: &[&Module]) -> Result<Breakpoint, String> {
        let given = |text: &'_ Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        if given(&self.hit_condition).or(given(&self.log_message)).is_some() {
            return Err("irlsp has no hit counts or log messages; a condition such as `%i == 3` works".to_owned());
        }
        let (module, line) = match &self.name {
            Some(name) => {
                let bare = name.trim().trim_start_matches('@').trim_matches('"');
                let find = |(index, module): (usize, &&Module)| {
                    let function = module.function(module.context().name(bare))?;
                    Some((index, function.absolute(function.body_span())))
                };
                modules.iter().enumerate().find_map(find).ok_or_else(|| format!("no file defines `@{bare}`"))?
            }
            None => {
                let module = module.ok_or("this file is no part of the program")?;
                (module, self.line.and_then(|line| sources.line(module, line)).ok_or("the file has no such line")?)
            }
        };
        Breakpoint::new(modules, module, line, given(&self.condition).as_deref())
    }
}
