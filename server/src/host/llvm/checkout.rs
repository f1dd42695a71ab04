//! The script with which a checkout of LLVM writes its tests' check lines.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::lit::Subject;
use super::{Tool, process};
use crate::ide::lit::update::SCRIPT;

/// That of the nearest checkout around a test. It is the project's code, so only a user's trust may run it.
pub(crate) fn script_for(test: &Path) -> Option<PathBuf> {
    let test = test.canonicalize().ok()?;
    test.ancestors().map(|folder| folder.join("llvm").join("utils").join(SCRIPT)).find(|script| script.is_file())
}

/// What the script makes of a copy of the test. The error is a sentence for the user.
pub(super) fn run(
    script: &Path,
    opt: &Tool<'_>,
    test: &Subject<'_>,
    function: Option<&str>,
) -> Result<Vec<u8>, String> {
    let folders = process::folders_on_path();
    let python = ["python3", "python"].into_iter().find_map(|name| process::program_in(&folders, name));
    let python = python.ok_or(format!("{} needs Python, which is not on PATH", script.display()))?;
    let text = str::from_utf8(test.text).map_err(|_| format!("{} reads only UTF-8", script.display()))?;
    let trouble = |error| format!("cannot make a copy of the test: {error}");
    // Only a copy beside the test finds the files that `%S` leads to.
    let home =
        test.path.and_then(Path::parent).filter(|_| ["%S", "%p", "%/S", "%/p"].iter().any(|it| text.contains(it)));
    let home = home.map_or_else(std::env::temp_dir, Path::to_owned);
    let copy = tempfile::Builder::new().prefix(".irlsp").suffix(".ll").tempfile_in(home).map_err(trouble)?;
    let copy = copy.into_temp_path();
    fs::write(&copy, text.replace("\r\n", "\n")).map_err(trouble)?;
    let mut arguments: Vec<OsString> =
        vec!["-B".into(), script.into(), "--opt-binary".into(), opt.program.path.clone().into()];
    arguments.extend(function.map(|name| format!("--function={name}").into()));
    arguments.push(copy.as_os_str().to_owned());
    process::run(&python, &arguments, b"", opt.limit, opt.cancelled)
        .map_err(|why| format!("{} {why}", script.display()))?;
    let mut updated = fs::read_to_string(&copy).map_err(trouble)?.replace("\r\n", "\n");
    if !text.ends_with('\n') && updated.ends_with('\n') {
        updated.pop();
    }
    let has_returns = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    Ok(if has_returns { updated.replace('\n', "\r\n") } else { updated }.into_bytes())
}
