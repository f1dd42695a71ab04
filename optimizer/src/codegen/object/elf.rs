//! ELF's directives.

use ir_syntax::ir::{ComdatKind, Global, Visibility};

use super::symbols::{escaped, is_common, is_weak, quoted};
use super::{Constructor, Contents, Format, Owner, Prefixes, RELATIVE_INDIRECT, SymbolKind, Variable};
use crate::codegen::error::Result;
use crate::codegen::platform::Platform;
use crate::codegen::unit::Unit;

/// The flags of the sections that may have one name.
const PARTS: [&str; 3] = ["a", "aw", "awT"];

/// The beginnings of names that give a section a type.
const SPECIAL_SECTIONS: [&str; 4] = [".init_array", ".fini_array", ".preinit_array", ".note"];

pub(super) struct Elf;

/// A section's usual name, flags and type.
fn usual(contents: Contents) -> [&'static str; 3] {
    match contents {
        Contents::Code => [".text", "ax", "progbits"],
        Contents::HotCode => [".text.hot", "ax", "progbits"],
        Contents::ColdCode => [".text.unlikely", "ax", "progbits"],
        Contents::Constants => [".rodata", "a", "progbits"],
        Contents::Addresses => [".data.rel.ro", "aw", "progbits"],
        Contents::Variables { is_blank: true, is_thread_local: true } => [".tbss", "awT", "nobits"],
        Contents::Variables { is_blank: false, is_thread_local: true } => [".tdata", "awT", "progbits"],
        Contents::Variables { is_blank: true, is_thread_local: false } => [".bss", "aw", "nobits"],
        Contents::Variables { is_blank: false, is_thread_local: false } => [".data", "aw", "progbits"],
        Contents::Handlers => [".gcc_except_table", "a", "progbits"],
    }
}

impl Format for Elf {
    fn prefixes(&self) -> &'static Prefixes {
        &Prefixes { symbol: "", private: ".L.", label: ".L", data: ".L" }
    }

    fn is_final(&self, global: &Global) -> bool {
        global.dso_local || global.linkage.is_local() || global.visibility != Visibility::Default
    }

    fn section(&self, unit: &Unit<'_>, owner: Owner<'_>, contents: Contents) -> Result<String> {
        let (module, context, [name, flags, kind]) = (unit.module, unit.module.context(), usual(contents));
        let (Owner::Itself(global) | Owner::Beside(global)) = owner else {
            return Ok(format!("\t.section {name},\"{flags}\",@{kind}\n"));
        };
        let is_own = matches!(owner, Owner::Itself(_));
        let group = global.comdat.filter(|&comdat| module.comdat(comdat) != Some(ComdatKind::NoDeduplicate));
        let stated = global.section.map(|section| &context[section]).filter(|section| is_own && !section.is_empty());
        let name = match (stated, group) {
            (Some(stated), _) => quoted(stated)?,
            (None, Some(_)) => format!("{name}.{}", escaped(&context.name_text(global.name))),
            (None, None) => name.to_owned(),
        };
        let starts_with = |start: &str| stated.is_some_and(|stated| stated.starts_with(start.as_bytes()));
        let kind = match SPECIAL_SECTIONS.into_iter().find(|start| starts_with(start)) {
            Some(special) => &special[1..],
            None if stated.is_some() && !starts_with(".bss") && !starts_with(".tbss") => "progbits",
            None => kind,
        };
        // A section that the user names may hold constants, variables and code. An assembler wants those kept apart.
        let part = PARTS.iter().position(|known| stated.is_some() && *known == flags);
        // What the linker must keep gets a section of its own, so that it keeps no more.
        let (flags, part) = match unit.retained.get(&global.name).filter(|_| is_own) {
            Some(index) => (format!("{flags}R"), Some(PARTS.len() + index)),
            None => (flags.to_owned(), part),
        };
        let part = part.map(|id| format!(",unique,{id}")).unwrap_or_default();
        Ok(match group {
            Some(group) => {
                format!("\t.section {name},\"{flags}G\",@{kind},{},comdat{part}\n", quoted(&context[group])?)
            }
            None => format!("\t.section {name},\"{flags}\",@{kind}{part}\n"),
        })
    }

    fn binding(&self, _: &Unit<'_>, global: &Global, symbol: &str) -> String {
        let binding = if is_weak(global) { "weak" } else { "globl" };
        let binding = (!global.linkage.is_local() && !is_common(global)).then_some(binding);
        let visibility = (global.visibility != Visibility::Default).then_some(global.visibility.as_str());
        binding.into_iter().chain(visibility).map(|directive| format!("\t.{directive} {symbol}\n")).collect()
    }

    fn function(&self, symbol: &str) -> [String; 2] {
        [format!("\t.type {symbol},@function\n"), format!("\t.size {symbol}, .-{symbol}\n")]
    }

    fn variable(&self, unit: &Unit<'_>, variable: &Variable<'_>) -> Result<String> {
        let Variable { global, symbol, size, align, contents, value } = *variable;
        if is_common(global) {
            return Ok(format!("\t.type {symbol},@object\n\t.comm {symbol}, {}, {align}\n", size.max(1)));
        }
        let section = self.section(unit, Owner::Itself(global), contents)?;
        Ok(format!(
            "{section}\t.type {symbol},@object\n\t.balign {align}\n{symbol}:\n{value}\t.size {symbol}, {size}\n"
        ))
    }

    fn alias(&self, symbol: &str, kind: SymbolKind, target: &str, _: bool) -> String {
        let kind = if kind == SymbolKind::Function { "function" } else { "object" };
        format!("\t.type {symbol},@{kind}\n\t.set {symbol}, {target}\n")
    }

    fn ifunc(&self, symbol: &str, resolver: &str) -> Result<String> {
        Ok(format!("\t.type {symbol},@gnu_indirect_function\n\t.set {symbol}, {resolver}\n"))
    }

    fn constructors(&self, unit: &Unit<'_>, entries: Vec<Constructor>, at_exit: bool) -> Result<String> {
        let kind = if at_exit { "fini_array" } else { "init_array" };
        let entry = |Constructor { function, priority, comdat }| {
            let suffix = priority.map(|priority| format!(".{priority:05}")).unwrap_or_default();
            let group = comdat.map(|comdat| quoted(&unit.module.context()[comdat])).transpose()?;
            let (flag, group) = group.map_or(("", String::new()), |group| ("G", format!(",{group},comdat")));
            Ok(format!("\t.section .{kind}{suffix},\"aw{flag}\",@{kind}{group}\n\t.balign 8\n\t.quad {function}\n"))
        };
        entries.into_iter().map(entry).collect()
    }

    fn handlers_label(&self, ordinal: usize) -> String {
        format!(".Lhandlers{ordinal}")
    }

    fn personality(&self, _: &str, pointer: &str, handlers: &str) -> String {
        /// A 4-byte distance from the field.
        const RELATIVE: u8 = 0x1B;
        format!("\t.cfi_personality {RELATIVE_INDIRECT}, {pointer}\n\t.cfi_lsda {RELATIVE}, {handlers}\n")
    }

    /// The code needs no executable stack, and says which protections of control flow it supports.
    fn ending(&self, unit: &Unit<'_>) -> Result<String> {
        let (features, bits) = match unit.platform {
            Platform::X86Linux => {
                (0xC000_0002_u32, u8::from(unit.marks_landings) | u8::from(unit.keeps_shadow_stack) << 1)
            }
            _ => (0xC000_0000, u8::from(unit.marks_landings) | u8::from(unit.number("sign-return-address") != 0) << 1),
        };
        let mut text = String::new();
        if bits != 0 {
            text += "\t.section .note.gnu.property,\"a\",@note\n\t.balign 8\n\t.long 4, 16, 5\n\t.asciz \"GNU\"\n";
            text += &format!("\t.long {features:#x}, 4, {bits}, 0\n");
        }
        Ok(text + "\t.section .note.GNU-stack,\"\",@progbits\n")
    }
}
