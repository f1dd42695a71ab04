//! What ten times the input costs.

use std::time::Instant;

use harness::{Editor, Scratch, irlsp_path};
use serde_json::json;

use crate::commands::{Cost, cost};
use crate::inputs;

const LARGE: usize = 100_000;
const TURNS: usize = 3;

type Generator = fn(usize) -> String;

pub(crate) fn run(scratch: &Scratch) {
    let shapes: [(&str, Generator); 4] = [
        ("20,000 functions", |count| inputs::many_functions(count / 5)),
        ("100,000 blocks", inputs::many_blocks),
        ("100,000 cases", inputs::many_cases),
        ("a 10 MB line", inputs::long_line),
    ];
    for (shape, generate) in shapes {
        let texts = [LARGE / 10, LARGE].map(generate);
        let files = [0, 1].map(|size| scratch.write(&format!("{size}.ll"), &texts[size]));
        for flags in [&["--check"][..], &["opt", "-O2"], &["asm"]] {
            report(shape, &flags.join(" "), |size| cost(irlsp_path(), flags, &files[size]));
        }
        report(shape, "editor", |size| session(&texts[size]));
    }
}

fn report(shape: &str, work: &str, measure: impl Fn(usize) -> Cost) {
    let best =
        |size| (0..TURNS).map(|_| measure(size)).min_by(|one, other| one.seconds.total_cmp(&other.seconds)).unwrap();
    let (small, large) = (best(0), best(1));
    let (time, memory) = (large.seconds / small.seconds, large.peak_mib / small.peak_mib);
    println!(
        "{shape}, {work}: {time:.1} times the time and {memory:.1} times the memory of a tenth ({:.2} s, {:.0} MiB)",
        large.seconds, large.peak_mib
    );
}

/// Opens a text, types in its last function, and asks for all that an editor would.
fn session(text: &str) -> Cost {
    let (start, mut editor) = (Instant::now(), Editor::with(text));
    assert!(editor.errors().is_empty());
    let line = text.lines().count() - 2;
    editor.send_change([line, 0, line, 0], " ");
    assert!(editor.errors().is_empty());
    let position = json!({ "line": line, "character": 8 });
    let range = json!({ "start": { "line": line.saturating_sub(50), "character": 0 }, "end": position });
    let params = json!({ "position": position, "range": range, "context": { "diagnostics": [], "triggerKind": 1 } });
    for method in
        ["inlayHint", "codeAction", "hover", "completion", "semanticTokens/range", "documentSymbol", "foldingRange"]
    {
        editor.ask(&format!("textDocument/{method}"), params.clone()).unwrap();
    }
    Cost { seconds: start.elapsed().as_secs_f64(), peak_mib: editor.memory_mib("VmHWM") }
}
