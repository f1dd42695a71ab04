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
    let problems = match std::fs::read(&path).map(String::from_utf8) {
        Ok(Ok(text)) => config.apply_toml(&text),
        Ok(Err(other)) if matches!(other.as_bytes(), [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) => {
            vec![
                "this file starts with UTF-16's byte-order mark, as PowerShell's `>` writes it: save it as UTF-8"
                    .to_owned(),
            ]
        }
        Ok(Err(_)) => vec!["this file is in another encoding: save it as UTF-8".to_owned()],
        Err(error) => vec![error.to_string()],
    };
    (config, problems.into_iter().map(|problem| format!("{}: {problem}", path.display())).collect())
}
