//! Symbols: their spelling for the assembler, and which definition each stands for.

use std::fmt::Write;

use ir_syntax::Module;
use ir_syntax::ir::{AttributeKind, Global, GlobalKind, Linkage, Name};

use crate::codegen::error::{Result, unsupported};
use crate::codegen::unit::Unit;

/// Text as one token for the assembler, whatever it holds.
pub(crate) fn quoted(text: &[u8]) -> Result<String> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
    match str::from_utf8(text) {
        Ok(name) if text.iter().all(is_plain) && !matches!(text, [] | [b'0'..=b'9' | b'$', ..] | b".") => {
            Ok(name.to_owned())
        }
        // Assemblers take `@` for the start of a version, and disagree on any escape but that of a quote.
        Ok(name)
            if !name.is_empty()
                && !name.contains(|letter: char| letter.is_control() || matches!(letter, '\\' | '@')) =>
        {
            Ok(format!("\"{}\"", name.replace('"', "\\\"")))
        }
        _ => unsupported(format!("the name \"{}\", which an assembler cannot spell", text.escape_ascii())),
    }
}

pub(crate) fn symbol(unit: &Unit<'_>, name: Name) -> Result<String> {
    let (context, prefixes) = (unit.module.context(), unit.format.prefixes());
    if context.is_reserved(name) {
        return unsupported(format!("the address of `{}`", context.show_name('@', name)));
    }
    let (text, linkage) = (context.name_text(name), unit.module.global(name).map(|global| global.linkage));
    // A name that starts with this byte asks to be left as it is.
    let exact = text.strip_prefix(b"\x01");
    let prefix = match linkage {
        Some(Linkage::Private) => prefixes.private,
        _ if exact.is_some() => "",
        _ => prefixes.symbol,
    };
    let unnamed = if matches!(name, Name::Number(_)) { "__unnamed_" } else { "" };
    let whole = [prefix.as_bytes(), unnamed.as_bytes(), exact.unwrap_or(&text)].concat();
    match quoted(&whole) {
        // No other module names it, so any spelling will do.
        Err(_) if linkage.is_some_and(Linkage::is_local) => Ok(format!("{prefix}.escaped${}", escaped(&whole))),
        spelled => spelled,
    }
}

/// A symbol with more at its end.
pub(crate) fn suffixed(symbol: &str, suffix: &str) -> String {
    symbol.strip_suffix('"').map_or_else(|| [symbol, suffix].concat(), |open| [open, suffix, "\""].concat())
}

/// Any bytes, as a string for the assembler.
pub(crate) fn string_literal(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
            text.push(byte.into());
        } else {
            _ = write!(text, "\\{byte:03o}");
        }
    }
    text + "\""
}

/// Any bytes, in letters, digits, `_` and `$`.
pub(crate) fn escaped(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, &byte| {
        _ = if byte.is_ascii_alphanumeric() || byte == b'_' {
            write!(text, "{}", char::from(byte))
        } else {
            write!(text, "${byte:02x}")
        };
        text
    })
}

/// The source's name for a Rust or C++ symbol.
pub fn demangle(symbol: &str) -> Option<String> {
    let symbol = symbol.trim_start_matches('\u{1}');
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return Some(format!("{rust:#}"));
    }
    symbol.trim_start_matches('_').starts_with('Z').then(|| cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok())?
}

/// The label that `blockaddress` stands for.
pub(crate) fn taken_label(unit: &Unit<'_>, function: Name, block: Name) -> String {
    let spell = |name| match name {
        Name::Number(number) => format!("$${number}"),
        Name::Text(_) => escaped(&unit.module.context().name_text(name)),
    };
    format!("{}address.{}.{}", unit.format.prefixes().label, spell(function), spell(block))
}

pub(crate) fn is_emitted(global: &Global) -> bool {
    !global.is_declaration() && global.linkage != Linkage::AvailableExternally
}

/// A function that is `available_externally` and `alwaysinline` may be in no library, since every call is meant to
/// be gone. Nothing is inlined here, so the calls go to a local copy.
pub(crate) fn is_copied(module: &Module, global: &Global) -> bool {
    global.linkage == Linkage::AvailableExternally
        && module.has_attribute(global.attributes, AttributeKind::AlwaysInline)
}

/// The symbol of the code that a direct call runs.
pub(crate) fn code_symbol(unit: &Unit<'_>, global: &Global) -> Result<String> {
    let symbol = symbol(unit, global.name)?;
    Ok(if is_copied(unit.module, global) { suffixed(&symbol, ".always_inline") } else { symbol })
}

/// Whether the definition in this module is the one that will be used, so its address is a fixed distance away.
pub(crate) fn is_near(unit: &Unit<'_>, name: Name) -> bool {
    unit.module.global(name).is_some_and(|global| {
        is_emitted(&global) && unit.format.is_final(&global) && !matches!(global.kind, GlobalKind::IFunc(_))
    })
}

/// What the address of any definition of a variable is a multiple of.
pub(crate) fn least_alignment(module: &Module, global: &Global) -> u64 {
    let align = global.variable().and(global.align.or_else(|| module.types().align(global.value_type)));
    align.map_or(1, |align| align.bytes())
}

/// The linker makes one variable of all with this name, as large as the largest.
pub(crate) fn is_common(global: &Global) -> bool {
    global.linkage == Linkage::Common && global.thread_local.is_none() && global.section.is_none()
}

/// Whether another module's definition may take this one's place without an error.
pub(crate) fn is_weak(global: &Global) -> bool {
    let is_strong = matches!(global.linkage, Linkage::External | Linkage::Appending | Linkage::AvailableExternally);
    !is_strong && !global.linkage.is_local()
}
