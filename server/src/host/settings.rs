//! Finding and reading `irlsp.toml`.

use std::path::{Component, Path};

use crate::config::{Config, FILE_NAME};

/// The settings of the nearest `irlsp.toml` above a file, and a sentence about each thing wrong with it.
pub(crate) fn for_file(file: &Path) -> (Config, Vec<String>) {
    let mut config = Config::default();
    let mut file = std::path::absolute(file).unwrap_or_default();
    // What stands before a `..` is not above the file.
    if file.components().any(|part| part == Component::ParentDir) {
        file = file.canonicalize().unwrap_or(file);
    }
    let Some(path) = file.ancestors().skip(1).map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file()) else {
        return (config, Vec::new());
    };
    let problems = match std::fs::read_to_string(&path) {
        Ok(text) => config.apply_toml(&text),
        Err(error) => vec![error.to_string()],
    };
    (config, problems.into_iter().map(|problem| format!("{}: {problem}", path.display())).collect())
}
