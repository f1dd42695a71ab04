//! Mach-O's directives.
//!
//! The linker cuts each section at its symbols, and keeps or drops each piece alone. That stands in for comdats. A label
//! that starts with `L` makes no cut, and one with `l` does.

use ir_syntax::ir::{Global, Linkage, Node, Visibility};

use super::symbols::{is_common, is_emitted, is_weak, string_literal, suffixed};
use super::{Constructor, Contents, Format, Owner, Prefixes, RELATIVE_INDIRECT, SymbolKind, Variable};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::unit::Unit;

pub(super) struct MachO;

fn usual(contents: Contents) -> &'static str {
    match contents {
        Contents::Code | Contents::HotCode | Contents::ColdCode => "__TEXT,__text,regular,pure_instructions",
        Contents::Constants => "__TEXT,__const",
        Contents::Addresses => "__DATA,__const",
        Contents::Variables { is_thread_local: true, .. } => "__DATA,__thread_data,thread_local_regular",
        Contents::Variables { .. } => "__DATA,__data",
        Contents::Handlers => "__TEXT,__gcc_except_tab",
    }
}

/// A segment and a section, and then perhaps a type and attributes.
fn stated_section(text: &[u8]) -> Result<&str> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.,+$ ".contains(byte);
    match str::from_utf8(text) {
        Ok(name) if text.iter().all(is_plain) && name.contains(',') => Ok(name),
        _ => {
            unsupported(format!("the section \"{}\": Mach-O wants a name like \"__DATA,__data\"", text.escape_ascii()))
        }
    }
}

/// Swift and clang's modules name the libraries that they need this way.
fn linker_options(unit: &Unit<'_>) -> String {
    let module = unit.module;
    let line = |option: &Node| {
        let words: Vec<_> =
            option.elements().filter_map(|word| module.context().metadata_text(word)).map(string_literal).collect();
        (!words.is_empty()).then(|| format!("\t.linker_option {}\n", words.join(", ")))
    };
    module.named_metadata("llvm.linker.options").filter_map(|option| line(module.node(option)?)).collect()
}

/// The record by which the runtime knows that a file has classes and selectors.
fn objective_c_image(unit: &Unit<'_>) -> Result<String> {
    /// The module flags that make up its second word, each with its place there.
    const FLAGS: [(&str, u32); 8] = [
        ("Objective-C Garbage Collection", 0),
        ("Objective-C GC Only", 0),
        ("Objective-C Is Simulated", 0),
        ("Objective-C Class Properties", 0),
        ("Objective-C Image Swift Version", 0),
        ("Swift ABI Version", 8),
        ("Swift Minor Version", 16),
        ("Swift Major Version", 24),
    ];
    let stated =
        unit.module.flag("Objective-C Image Info Section").and_then(|it| unit.module.context().metadata_text(it));
    let Some(section) = stated.map(stated_section).transpose()? else { return Ok(String::new()) };
    let flags = FLAGS.iter().fold(0, |flags, &(name, place)| flags | (unit.number(name) as u32) << place);
    let version = unit.number("Objective-C Image Info Version") as u32;
    Ok(format!("\t.section {section}\nL_OBJC_IMAGE_INFO:\n\t.long {version}, {flags}\n"))
}

impl Format for MachO {
    fn prefixes(&self) -> &'static Prefixes {
        &Prefixes { symbol: "_", private: "l_", label: "L", data: "l" }
    }

    fn is_final(&self, global: &Global) -> bool {
        !is_weak(global) || global.visibility == Visibility::Hidden && !is_common(global)
    }

    fn section(&self, unit: &Unit<'_>, owner: Owner<'_>, contents: Contents) -> Result<String> {
        let stated = if let Owner::Itself(global) = owner { global.section } else { None };
        let stated = stated.map(|section| &unit.module.context()[section]).filter(|section| !section.is_empty());
        Ok(format!("\t.section {}\n", stated.map_or(Ok(usual(contents)), stated_section)?))
    }

    fn binding(&self, unit: &Unit<'_>, global: &Global, symbol: &str) -> String {
        let is_seen = is_emitted(global) && !global.linkage.is_local();
        let directives = [
            ("weak_reference", global.linkage == Linkage::ExternWeak),
            ("globl", is_seen && !is_common(global)),
            ("weak_definition", is_seen && is_weak(global) && !is_common(global)),
            ("private_extern", is_seen && global.visibility == Visibility::Hidden),
            ("no_dead_strip", unit.retained.contains_key(&global.name)),
        ];
        directives.iter().filter(|entry| entry.1).map(|(directive, _)| format!("\t.{directive} {symbol}\n")).collect()
    }

    fn function(&self, _: &str) -> [String; 2] {
        Default::default()
    }

    fn variable(&self, unit: &Unit<'_>, variable: &Variable<'_>) -> Result<String> {
        let Variable { global, symbol, size, align, contents, value } = *variable;
        let (room, exponent) = (size.max(1), align.ilog2());
        let filled = |symbol: &str| {
            Ok(format!("{}\t.balign {align}\n{symbol}:\n{value}", self.section(unit, Owner::Itself(global), contents)?))
        };
        match contents {
            _ if is_common(global) => Ok(format!("\t.comm {symbol}, {room}, {exponent}\n")),
            // The symbol is that of a record, whose first field is the function that finds a thread's copy.
            Contents::Variables { is_thread_local: true, is_blank } => {
                if global.section.is_some() {
                    return unsupported("a thread-local variable in a section of its own");
                }
                let model = suffixed(symbol, "$tlv$init");
                let data = if is_blank { format!("\t.tbss {model}, {room}, {exponent}\n") } else { filled(&model)? };
                let section = "\t.section __DATA,__thread_vars,thread_local_variables\n";
                Ok(format!("{data}{section}\t.balign 8\n{symbol}:\n\t.quad __tlv_bootstrap, 0, {model}\n"))
            }
            Contents::Variables { is_blank: true, .. } if !is_weak(global) && global.section.is_none() => {
                let section = if global.linkage.is_local() { "__bss" } else { "__common" };
                Ok(format!("\t.zerofill __DATA,{section},{symbol},{room},{exponent}\n"))
            }
            _ => filled(symbol),
        }
    }

    fn alias(&self, symbol: &str, _: SymbolKind, target: &str, is_inside: bool) -> String {
        let keeps_whole = if is_inside { format!("\t.alt_entry {symbol}\n") } else { String::new() };
        format!("{keeps_whole}\t.set {symbol}, {target}\n")
    }

    fn ifunc(&self, _: &str, _: &str) -> Result<String> {
        unsupported("an `ifunc` in Mach-O")
    }

    /// The linker knows no priorities, so they hold only within the file.
    fn constructors(&self, _: &Unit<'_>, mut entries: Vec<Constructor>, at_exit: bool) -> Result<String> {
        let kind = if at_exit { "term" } else { "init" };
        entries.sort_by_key(|entry| entry.priority.unwrap_or(u128::MAX));
        let entries: String = entries.iter().map(|entry| format!("\t.quad {}\n", entry.function)).collect();
        Ok(format!("\t.section __DATA,__mod_{kind}_func,mod_{kind}_funcs\n\t.balign 8\n{entries}"))
    }

    fn handlers_label(&self, ordinal: usize) -> String {
        format!("GCC_except_table{ordinal}")
    }

    /// The assembler finds a pointer to the function by itself.
    fn personality(&self, symbol: &str, _: &str, handlers: &str) -> String {
        /// An 8-byte distance from the field.
        const RELATIVE: u8 = 0x10;
        format!("\t.cfi_personality {RELATIVE_INDIRECT}, {symbol}\n\t.cfi_lsda {RELATIVE}, {handlers}\n")
    }

    fn ending(&self, unit: &Unit<'_>) -> Result<String> {
        Ok([linker_options(unit), objective_c_image(unit)?, "\t.subsections_via_symbols\n".to_owned()].concat())
    }
}
