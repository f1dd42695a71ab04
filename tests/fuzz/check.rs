//! Any bytes go through the lexer, the parser and the verifier. What is found lies inside the text, and what is valid
//! stays so when it is printed, formatted or cut up.

#![no_main]

use ir_syntax::edit::Change;
use ir_syntax::{Diagnostic, Options, Reading, Snapshot, TextEdit, print};

fn errors(snapshot: &Snapshot) -> Vec<Diagnostic> {
    snapshot.diagnostics().into_iter().filter(Diagnostic::is_error).collect()
}

fn formatted(snapshot: &Snapshot) -> Snapshot {
    let edits: Vec<_> = snapshot.modules().iter().flat_map(|module| print::format(module, module.span())).collect();
    Snapshot::parse(TextEdit::apply(&snapshot.text(snapshot.span()), 0, &edits), snapshot.options())
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut options = Options::default();
    (options.lints, options.reading) =
        (true, if text.len().is_multiple_of(2) { Reading::Strict } else { Reading::Detect });
    let snapshot = Snapshot::parse(text, options);
    for found in snapshot.diagnostics() {
        let related = found.related.iter().map(|related| related.span);
        let edited = found.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
        assert!(related.chain(edited).chain([found.span]).all(|span| snapshot.span().covers(span)), "{found:?}");
    }
    let tidy = formatted(&snapshot);
    let ([module], []) = (snapshot.modules(), &errors(&snapshot)[..]) else { return };
    assert_eq!(errors(&tidy), [], "formatting made it invalid");
    assert!(formatted(&tidy).text(tidy.span()) == tidy.text(tidy.span()), "formatting is not idempotent");
    print::complete(module);
    for function in module.functions().filter(|&function| module.first_error_in(function).is_none()).take(2) {
        let mut change = Change::default();
        change.set_function(function.value.clone());
        assert!(snapshot.commit(module, &change).is_ok_and(|result| result.edits.is_empty()), "printing changed it");
        print::extract(module, function);
    }
});
