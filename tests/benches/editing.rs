//! The server, as an editor uses it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use harness::Editor;
use serde_json::json;

use crate::commands::{cost, percentile, title};

const FUNCTIONS: usize = 60;
const EDITS: usize = 10_000;

/// A line of Linux's account of the server, such as `VmRSS`.
/// For each function: its first line, the column of its name, and a line where an instruction can go.
fn functions(text: &str) -> Vec<(usize, usize, usize)> {
    let (mut found, mut header) = (Vec::new(), None);
    for (number, line) in text.lines().enumerate() {
        if line.starts_with("define") {
            header = line.find('@').map(|name| (number, name + 1));
        } else if line.starts_with("  ret ") {
            found.extend(header.take().map(|(first, name)| (first, name, number)));
        }
    }
    found
}

/// Types a mistake, or takes it back, and waits for the diagnostics.
fn keystroke(editor: &mut Editor, line: usize, mistake: Option<usize>) {
    match mistake {
        Some(number) => {
            editor.send_change([line, 0, line, 0], &format!("  %typed{number} = add i32 %missing, {number}\n"))
        }
        None => editor.send_change([line, 0, line + 1, 0], ""),
    }
    assert_eq!(editor.errors().len(), usize::from(mistake.is_some()));
}

pub(crate) fn keystrokes(file: &Path) {
    let mut editor = Editor::with_file(file, json!({}));
    assert!(editor.errors().is_empty());
    let mut times = BTreeMap::<&str, Vec<f64>>::new();
    let mut timed = |name, work: &mut dyn FnMut()| {
        let start = Instant::now();
        work();
        times.entry(name).or_default().push(start.elapsed().as_secs_f64());
    };
    for (first, name, line) in fastrand::Rng::with_seed(1).choose_multiple(functions(&editor.text), FUNCTIONS) {
        timed("keystroke", &mut || keystroke(&mut editor, line, Some(0)));
        timed("keystroke", &mut || keystroke(&mut editor, line, None));
        let [name, inside] =
            [(first, name), (line, 2)].map(|(line, column)| json!({ "line": line, "character": column }));
        for (method, params) in [
            ("inlayHint", json!({ "range": { "start": name, "end": inside } })),
            ("codeAction", json!({ "range": { "start": inside, "end": inside }, "context": { "diagnostics": [] } })),
            ("hover", json!({ "position": name })),
            ("completion", json!({ "position": inside })),
        ] {
            timed(method, &mut || _ = editor.ask(&format!("textDocument/{method}"), params.clone()).unwrap());
        }
    }
    let theirs = cost("llvm-as-22", &["-disable-output"], file).seconds;
    let share = |(name, times)| format!("{name} {:.2}%", 100.0 * percentile(times, 95) / theirs);
    println!("{}: {} of llvm-as's time", title(file), times.into_iter().map(share).collect::<Vec<_>>().join(", "));
}

pub(crate) fn long_day(file: &Path) {
    let mut editor = Editor::with_file(file, json!({}));
    assert!(editor.errors().is_empty());
    let (functions, mut random) = (functions(&editor.text), fastrand::Rng::with_seed(2));
    let mut readings = vec![format!("opened {:.0}", editor.memory_mib("VmRSS"))];
    for done in (2..=EDITS).step_by(2) {
        let (.., line) = *random.choice(&functions).unwrap();
        keystroke(&mut editor, line, Some(done));
        keystroke(&mut editor, line, None);
        readings.extend(
            [EDITS / 10, EDITS / 2, EDITS]
                .contains(&done)
                .then(|| format!("{done} edits {:.0}", editor.memory_mib("VmRSS"))),
        );
    }
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri } }));
    std::thread::sleep(Duration::from_secs(2));
    println!("{}, in MiB: {}, closed {:.0}", title(file), readings.join(", "), editor.memory_mib("VmRSS"));
}
