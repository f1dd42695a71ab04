//! Everything in a module but its functions: variables, aliases, constructors and module-level assembly.

use std::fmt::Write;

use ir_syntax::ir::{Const, ConstantKind, Global, GlobalKind, Linkage, Symbol, Type, TypeKind, Visibility};
use ir_syntax::{Diagnostic, EntityKind, Module};

use super::relative::Relative;
use super::symbols::{is_emitted, least_alignment, string_literal, symbol};
use super::{Constructor, Contents, SymbolKind, Variable};
use crate::codegen::error::{Result, Unsupported, unsupported};
use crate::codegen::scalar::is_bit_packed;
use crate::codegen::unit::Unit;
use crate::target::setting;

const DEFAULT_PRIORITY: u128 = 65535;

/// Data is written in the default syntax whatever the code's, since in Intel's a symbol such as `byte` is a keyword.
pub(crate) fn module_data(unit: &Unit<'_>, default_syntax: &str) -> Vec<Result<String, Diagnostic>> {
    let module = unit.module;
    let parts = module.entities().filter_map(|entity| {
        let EntityKind::Global(global) = &entity.kind else { return None };
        let mut data = Data { unit, module, text: String::new() };
        let written = data.global(global);
        Some(written.map(|()| data.text).map_err(|error| error.at(entity.absolute(entity.name_span))))
    });
    [Ok(default_syntax.to_owned())].into_iter().chain(parts).collect()
}

/// The lines of `module asm` are one text, in which a section or a macro lasts beyond its line. It goes before the
/// functions, whose inline assembly may use those macros. `defaults` undoes what it may have told the assembler.
pub(crate) fn module_assembly(module: &Module, defaults: &str) -> Result<String, Diagnostic> {
    let mut text = String::new();
    for entity in module.entities() {
        let EntityKind::ModuleAsm(lines) = &entity.kind else { continue };
        for &line in lines {
            let not_text =
                |_| Unsupported("`module asm` that is not UTF-8".to_owned()).at(entity.absolute(entity.span));
            text.extend([str::from_utf8(&module.context()[line]).map_err(not_text)?, "\n"]);
        }
    }
    Ok(if text.is_empty() { text } else { text + defaults })
}

struct Data<'m> {
    unit: &'m Unit<'m>,
    module: &'m Module,
    text: String,
}

impl Data<'_> {
    fn global(&mut self, global: &Global) -> Result<()> {
        let initializer = global.variable().and_then(|variable| variable.initializer);
        match &*self.module.context().name_text(global.name) {
            b"llvm.global_ctors" => return initializer.map_or(Ok(()), |list| self.constructors(list, false)),
            b"llvm.global_dtors" => return initializer.map_or(Ok(()), |list| self.constructors(list, true)),
            _ if self.module.context().is_reserved(global.name) => return Ok(()),
            _ if global.section.is_some_and(|section| self.module.context()[section] == *b"llvm.metadata") => {
                return Ok(());
            }
            _ if !is_emitted(global)
                && global.linkage != Linkage::ExternWeak
                && global.visibility == Visibility::Default =>
            {
                return Ok(());
            }
            _ => {}
        }
        let name = symbol(self.unit, global.name)?;
        let is_far = |option: &Symbol| {
            let text = &self.module.context()[*option];
            text.starts_with(b"code_model") && !text.ends_with(b"\"small\"")
        };
        if global.variable().is_some_and(|variable| variable.options.iter().any(is_far)) {
            return unsupported("a variable with a `code_model` of its own");
        }
        let is_tagged = |option: &Symbol| self.module.context()[*option] == *b"sanitize_memtag";
        if global.variable().is_some_and(|variable| variable.options.iter().any(is_tagged)) {
            return unsupported("a variable with `sanitize_memtag`");
        }
        let is_set = |key: &&&str| setting(self.module, global.attributes, key).is_some();
        if let Some(key) = ["bss-section", "data-section", "rodata-section", "relro-section"].iter().find(is_set) {
            return unsupported(format!("a variable with \"{key}\""));
        }
        if is_emitted(global) || global.linkage == Linkage::ExternWeak {
            self.text += &self.unit.format.binding(self.unit, global, &name);
        }
        match (&global.kind, initializer) {
            (&GlobalKind::Alias(target), _) => {
                let is_function = matches!(self.module.context().kind(global.value_type), TypeKind::Function { .. });
                let kind = if is_function { SymbolKind::Function } else { SymbolKind::Variable };
                let is_inside = Relative::of(self.unit, target).is_some_and(|target| target.offset != 0);
                self.text += &self.unit.format.alias(&name, kind, &self.expression(target)?, is_inside);
            }
            (&GlobalKind::IFunc(resolver), _) => {
                self.text += &self.unit.format.ifunc(&name, &self.expression(resolver)?)?
            }
            (_, Some(value)) if is_emitted(global) => self.variable(global, &name, value)?,
            _ => {}
        }
        Ok(())
    }

    fn size(&self, ty: Type) -> Result<u64> {
        let size = self.module.types().size(ty);
        size.map_or_else(|| unsupported(format!("a variable of type `{}`", self.module.context().show_type(ty))), Ok)
    }

    fn variable(&mut self, global: &Global, symbol: &str, value: Const) -> Result<()> {
        let (context, size) = (self.module.context(), self.size(global.value_type)?);
        let is_free = global.align.is_none() && global.section.is_none();
        let align = least_alignment(self.module, global).max(if is_free && size >= 16 { 16 } else { 1 });
        let is_blank = context.is_zero(value) || context[value].is_undef_or_poison();
        let mut has_address = false;
        context.walk_constant(value, &mut |part| has_address |= part.named_global().is_some());
        let is_thread_local = global.thread_local.is_some();
        let contents = match global.variable().is_some_and(|variable| variable.constant) && !is_thread_local {
            true if has_address => Contents::Addresses,
            true => Contents::Constants,
            false => Contents::Variables { is_blank, is_thread_local },
        };
        let mut data = Self { text: String::new(), ..*self };
        if is_blank {
            data.zeros(size);
        } else {
            data.constant(value, size)?;
        }
        // Two variables must not share an address.
        data.zeros(u64::from(size == 0));
        let variable = Variable { global, symbol, size, align, contents, value: &data.text };
        self.text += &self.unit.format.variable(self.unit, &variable)?;
        Ok(())
    }

    fn constructors(&mut self, list: Const, at_exit: bool) -> Result<()> {
        let (context, mut entries) = (self.module.context(), Vec::new());
        for entry in context[list].parts() {
            let &[priority, function, ref key @ ..] = context[*entry].parts() else { continue };
            if !context.is_zero(function) {
                entries.push(Constructor {
                    function: self.expression(function)?,
                    priority: context[priority].as_unsigned().filter(|&priority| priority != DEFAULT_PRIORITY),
                    comdat: key.first().and_then(|&key| self.module.global(context[key].named_global()?)?.comdat),
                });
            }
        }
        self.text += &self.unit.format.constructors(self.unit, entries, at_exit)?;
        Ok(())
    }

    fn zeros(&mut self, count: u64) {
        if count > 0 {
            _ = writeln!(self.text, "\t.zero {count}");
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        _ = writeln!(self.text, "\t.ascii {}", string_literal(bytes));
    }

    fn expression(&self, constant: Const) -> Result<String> {
        let Some(Relative { plus, minus, offset }) = Relative::of(self.unit, constant) else {
            return unsupported(format!("`{}` as an initial value", self.module.context().show_constant(constant)));
        };
        let mut text = plus.map_or(Ok(offset.to_string()), |anchor| anchor.symbol(self.unit))?;
        if let Some(anchor) = minus {
            _ = write!(text, "-{}", anchor.symbol(self.unit)?);
        }
        if plus.is_some() && offset != 0 {
            _ = write!(text, "{offset:+}");
        }
        Ok(text)
    }

    /// Writes a constant and pads it to `room` bytes.
    fn constant(&mut self, value: Const, room: u64) -> Result<()> {
        let (types, context) = (self.module.types(), self.module.context());
        let constant = &context[value];
        let size = types.store_size(constant.ty).unwrap_or(0);
        let directive = [(1, "byte"), (2, "short"), (4, "long"), (8, "quad")].into_iter().find(|entry| entry.0 == size);
        let written = match (&constant.kind, directive) {
            (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison, _) => 0,
            (&(ConstantKind::Int(bits) | ConstantKind::Float(bits)), Some((_, directive))) => {
                _ = writeln!(self.text, "\t.{directive} {bits}");
                size
            }
            (&(ConstantKind::Int(bits) | ConstantKind::Float(bits)), None) => {
                self.bytes(&bits.to_le_bytes()[..size as usize]);
                size
            }
            (&ConstantKind::Bytes(bytes), _) => {
                self.bytes(&context[bytes]);
                size
            }
            (ConstantKind::WideInt(number), _) => {
                self.wide_integer(&number.to_signed_bytes_le(), types.bits(constant.ty).unwrap_or(0));
                size
            }
            (&ConstantKind::Splat(part), _) => self.splat(part, constant.ty)?,
            (ConstantKind::Aggregate(parts), _) if is_bit_packed(types, constant.ty) => {
                self.packed_bits(parts)?;
                size
            }
            (ConstantKind::Aggregate(_), _) => return self.elements(value, room),
            (_, Some((_, directive))) => {
                let expression = self.expression(value)?;
                _ = writeln!(self.text, "\t.{directive} {expression}");
                size
            }
            (_, None) => return unsupported(format!("an initial value of type `{}`", context.show_type(constant.ty))),
        };
        self.zeros(room - written);
        Ok(())
    }

    /// The bytes above the digits are one directive, so that `i8388608 -1` costs no more than its text.
    fn wide_integer(&mut self, digits: &[u8], bits: u64) {
        let sign = sign_byte(digits);
        let whole = (bits / 8) as usize;
        self.bytes(&digits[..digits.len().min(whole)]);
        _ = writeln!(self.text, "\t.fill {},1,{sign}", whole.saturating_sub(digits.len()));
        if !bits.is_multiple_of(8) {
            self.bytes(&[digits.get(whole).unwrap_or(&sign) & ((1 << (bits % 8)) - 1)]);
        }
    }

    /// The assembler repeats it. Gives its size.
    fn splat(&mut self, part: Const, ty: Type) -> Result<u64> {
        let types = self.module.types();
        let (count, size) = (types.element_count(ty).unwrap_or(0), types.store_size(ty).unwrap_or(0));
        if is_bit_packed(types, ty) {
            // Eight elements of any width fill whole bytes.
            _ = writeln!(self.text, "\t.rept {}", count / 8);
            self.packed_bits(&[part; 8])?;
            self.text += "\t.endr\n";
            self.packed_bits(&[part; 8][..count as usize % 8])?;
        } else {
            _ = writeln!(self.text, "\t.rept {count}");
            self.constant(part, size / count.max(1))?;
            self.text += "\t.endr\n";
        }
        Ok(size)
    }

    /// Writes integers end to end.
    fn packed_bits(&mut self, parts: &[Const]) -> Result<()> {
        let (types, context) = (self.module.types(), self.module.context());
        let total: u64 = parts.iter().filter_map(|&part| types.bits(context[part].ty)).sum();
        let (mut bytes, mut position) = (vec![0u8; total.div_ceil(8) as usize], 0_u64);
        for part in parts.iter().map(|&part| &context[part]) {
            let Some(number) = part.as_big().or(part.is_undef_or_poison().then(Default::default)) else {
                return unsupported(format!("this initial value of type `{}`", context.show_type(part.ty)));
            };
            let digits = number.to_signed_bytes_le();
            let sign = sign_byte(&digits);
            for bit in 0..types.bits(part.ty).unwrap_or(0) {
                let digit = digits.get((bit / 8) as usize).unwrap_or(&sign);
                bytes[(position / 8) as usize] |= (digit >> (bit % 8) & 1) << (position % 8);
                position += 1;
            }
        }
        self.bytes(&bytes);
        Ok(())
    }

    fn elements(&mut self, value: Const, room: u64) -> Result<()> {
        let (types, constant) = (self.module.types(), &self.module.context()[value]);
        let count = types.element_count(constant.ty).unwrap_or(0);
        let layout = types.struct_layout(constant.ty);
        let offset = |index: u64| match &layout {
            _ if index == count => Some(room),
            Some(layout) => Some(layout.offsets[index as usize]),
            None => types.element_offset(constant.ty, index),
        };
        for (index, &part) in (0..count).zip(constant.parts()) {
            let Some((start, end)) = offset(index).zip(offset(index + 1)) else {
                return unsupported(format!(
                    "an initial value of type `{}`",
                    self.module.context().show_type(constant.ty)
                ));
            };
            self.constant(part, end - start)?;
        }
        self.zeros(if count == 0 { room } else { 0 });
        Ok(())
    }
}

/// What stands above the bytes of a signed number, lowest first.
fn sign_byte(digits: &[u8]) -> u8 {
    if digits.last().is_some_and(|&top| top >= 0x80) { 0xFF } else { 0 }
}
