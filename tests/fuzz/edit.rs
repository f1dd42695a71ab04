//! An edit gives the diagnostics of a fresh parse. The input's last bytes say which part to cut out and type again.

#![no_main]

use ir_syntax::{Options, Reading, Snapshot, Span, TextEdit};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((text, &[high, low, len])) = input.split_last_chunk() else { return };
    let start = usize::from(u16::from_be_bytes([high, low])) % (text.len() + 1);
    let cut = Span::from(start..text.len().min(start + usize::from(len)));
    let mut options = Options::default();
    (options.lints, options.reading) = (true, Reading::Detect);
    let whole = Snapshot::parse(text, options);
    let without = whole.edit(&[TextEdit::delete(cut)]);
    assert_eq!(without.diagnostics(), Snapshot::parse(without.text(without.span()), options).diagnostics());
    let again = without.edit(&[TextEdit::insert(cut.start, &text[cut.range()])]);
    assert_eq!((again.text(again.span()), again.diagnostics()), (text.into(), whole.diagnostics()));
});
