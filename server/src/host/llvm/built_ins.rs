//! The small commands of `RUN` lines, which need no program. Their arguments have been vetted.

use std::fs;
use std::path::Path;

/// A device or a pipe might never end.
pub(super) fn read(file: &str) -> Result<Vec<u8>, String> {
    match Path::new(file) {
        _ if file == "/dev/null" => Ok(Vec::new()),
        path if path.is_absolute() && path.is_file() => {
            fs::read(path).map_err(|error| format!("cannot read {file}: {error}"))
        }
        _ => Err(format!("there is no file {file}")),
    }
}

/// The command's output, or why it fails.
pub(super) fn run(name: &str, arguments: &[String], input: Vec<u8>) -> Result<Vec<u8>, String> {
    let read = |file: &String| if file == "-" { Ok(input.clone()) } else { read(file) };
    let mut files = arguments.iter().filter(|word| !word.starts_with('-'));
    let nothing = |()| Vec::new();
    match (name, arguments) {
        ("echo", [flag, words @ ..]) if flag == "-n" => Ok(words.join(" ").into_bytes()),
        ("echo", words) => Ok((words.join(" ") + "\n").into_bytes()),
        ("cat", []) => Ok(input),
        ("cat", files) => Ok(files.iter().map(read).collect::<Result<Vec<_>, _>>()?.concat()),
        ("count", [wanted]) => match memchr::memchr_iter(b'\n', &input).count() {
            lines if wanted.parse() == Ok(lines) => Ok(Vec::new()),
            lines => Err(format!("there are {lines} lines, not {wanted}")),
        },
        ("diff" | "cmp", [one, other]) if read(one)? == read(other)? => Ok(Vec::new()),
        ("diff" | "cmp", _) => Err("the files differ".to_owned()),
        ("mkdir", _) => files.try_for_each(fs::create_dir_all).map(nothing).map_err(|error| error.to_string()),
        // The folder is new, so there may be nothing to remove.
        _ => {
            files.for_each(|file| _ = fs::remove_dir_all(file).or_else(|_| fs::remove_file(file)));
            Ok(Vec::new())
        }
    }
}
