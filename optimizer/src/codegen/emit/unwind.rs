//! The table that tells a personality function where each call's landing pad is, and what that catches.

use std::fmt::Write;

use ir_syntax::ir::Function;

use super::Names;
use crate::codegen::arrange::{Arranged, CallSite};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::Handlers;
use crate::codegen::object::relative::Relative;
use crate::codegen::object::{Contents, Owner, RELATIVE_INDIRECT};
use crate::codegen::unit::Unit;

/// DWARF's encodings.
const OMITTED: u8 = 0xFF;
const ULEB128: u8 = 1;

fn signed_leb128_bytes(number: i32) -> u32 {
    (33 - (number ^ (number >> 31)).leading_zeros()).div_ceil(7)
}

fn personality(unit: &Unit<'_>, function: &Function) -> Result<String> {
    match function.signature().personality.and_then(|personality| Relative::of(unit, personality)) {
        Some(Relative { plus: Some(anchor), minus: None, offset: 0 }) => anchor.symbol(unit),
        _ => unsupported("`invoke` in a function whose personality is no function"),
    }
}

/// What starts a function's description for the unwinder.
pub(super) fn start<O>(unit: &Unit<'_>, function: &Function, names: &Names<'_>, code: &Arranged<O>) -> Result<String> {
    let mut text = names.label("func", "") + ":\n\t.cfi_startproc\n";
    if !code.call_sites.is_empty() {
        let table = unit.format.handlers_label(names.ordinal.unwrap_or(0));
        text += &unit.format.personality(&personality(unit, function)?, &names.data_label("pointer", 0), &table);
    }
    Ok(text)
}

pub(super) fn tables<O>(
    unit: &Unit<'_>,
    function: &Function,
    names: &Names<'_>,
    handlers: &Handlers,
    code: &Arranged<O>,
) -> Result<String> {
    let (personality, table) = (personality(unit, function)?, unit.format.handlers_label(names.ordinal.unwrap_or(0)));
    let mut text = unit.format.section(unit, Owner::Beside(function.header()), Contents::Handlers)?;
    let [function, end] = ["func", "end"].map(|kind| names.label(kind, ""));
    let [after_header, sites_start, sites_end, types_end] = [0, 1, 2, 3].map(|part| names.label("x", part));
    _ = writeln!(
        text,
        "\t.balign 4\n{table}:\n\t.byte {OMITTED}, {RELATIVE_INDIRECT}\n\t.uleb128 {types_end}-{after_header}"
    );
    _ = writeln!(text, "{after_header}:\n\t.byte {ULEB128}\n\t.uleb128 {sites_end}-{sites_start}\n{sites_start}:");

    // An action is named by its offset plus 1; 0 means a cleanup and nothing else.
    let mut offset = 0;
    let first_records: Vec<u32> = (handlers.actions.iter())
        .map(|selectors| {
            let start = offset;
            offset += selectors.iter().map(|&selector| signed_leb128_bytes(selector) + 1).sum::<u32>();
            if selectors.is_empty() { 0 } else { start + 1 }
        })
        .collect();
    // Unwinding through a call that no entry covers ends the program, so a gap with a call gets an entry too.
    let gap = |from: &str, to: &str| format!("\t.uleb128 {from}-{function}, {to}-{from}, 0, 0\n");
    let mut covered = function.clone();
    for &CallSite { start, end, pad, action, follows_call } in &code.call_sites {
        let (start, end, pad) = (names.label("t", start), names.label("t", end), names.block(pad));
        text.extend(follows_call.then(|| gap(&covered, &start)));
        _ = writeln!(text, "\t.uleb128 {start}-{function}, {end}-{start}, {pad}-{function}, {}", first_records[action]);
        covered = end;
    }
    text.extend(code.ends_with_call.then(|| gap(&covered, &end)));
    _ = writeln!(text, "{sites_end}:");
    for selectors in &handlers.actions {
        for (index, selector) in selectors.iter().enumerate() {
            _ = writeln!(text, "\t.sleb128 {selector}, {}", u8::from(index + 1 < selectors.len()));
        }
    }
    for (index, symbol) in handlers.types.iter().enumerate().rev() {
        _ = writeln!(
            text,
            "\t.long {}",
            symbol.as_ref().map_or("0".to_owned(), |_| names.data_label("pointer", index + 1) + "-.")
        );
    }
    _ = writeln!(text, "{types_end}:");
    handlers.filters.iter().for_each(|byte| _ = writeln!(text, "\t.byte {byte}"));

    // These are outside any comdat, since the linker may share one function's frame description with others.
    text += &(unit.format.section(unit, Owner::None, Contents::Addresses)? + "\t.balign 8\n");
    for (index, symbol) in [Some(personality)].iter().chain(&handlers.types).enumerate() {
        symbol
            .as_ref()
            .inspect(|symbol| _ = writeln!(text, "{}:\n\t.quad {symbol}", names.data_label("pointer", index)));
    }
    Ok(text)
}
