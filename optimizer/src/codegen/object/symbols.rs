//! Symbols: their spelling for the assembler, their sections and binding, and constants that are relative to one.

use std::fmt::Write;

use ir_syntax::Module;
use ir_syntax::ir::{
    AttributeKind, BinaryOp, CastOp, ComdatKind, Const, ConstantExpr, ConstantKind, Global, GlobalKind, Linkage, Name,
    Op, Type, TypeKind, Visibility,
};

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

pub(crate) fn symbol(module: &Module, name: Name) -> Result<String> {
    let text = module.context().name_text(name);
    if module.context().is_reserved(name) {
        return unsupported(format!("the address of `{}`", module.context().show_name('@', name)));
    }
    // Labels that the back end makes up start with `.L` and a letter, so none can equal a private symbol.
    let linkage = module.global(name).map(|global| global.linkage);
    let is_private = linkage == Some(Linkage::Private);
    if !is_private
        && matches!(name, Name::Text(_))
        && let Ok(spelled) = quoted(&text)
    {
        return Ok(spelled);
    }
    let prefix =
        [if is_private { ".L." } else { "" }, if matches!(name, Name::Number(_)) { "__unnamed_" } else { "" }].concat();
    let whole = [prefix.as_bytes(), text.strip_prefix(b"\x01").unwrap_or(&text)].concat();
    match quoted(&whole) {
        // No other module names it, so any spelling will do.
        Err(_) if linkage.is_some_and(Linkage::is_local) => {
            Ok(format!("{}.escaped${}", if is_private { ".L" } else { "" }, escaped(&whole)))
        }
        spelled => spelled,
    }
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
fn escaped(bytes: &[u8]) -> String {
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
pub(crate) fn taken_label(module: &Module, function: Name, block: Name) -> String {
    let spell = |name| match name {
        Name::Number(number) => format!("$${number}"),
        Name::Text(_) => escaped(&module.context().name_text(name)),
    };
    format!(".Laddress.{}.{}", spell(function), spell(block))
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
pub(crate) fn code_symbol(module: &Module, global: &Global) -> Result<String> {
    let symbol = symbol(module, global.name)?;
    if is_copied(module, global) {
        quoted(format!("{}.always_inline", symbol.trim_matches('"')).as_bytes())
    } else {
        Ok(symbol)
    }
}

/// Whether the definition in this module is the one that will be used, so its address is a fixed distance away.
pub(crate) fn is_near(module: &Module, name: Name) -> bool {
    module.global(name).is_some_and(|global| {
        let is_final = global.dso_local || global.linkage.is_local() || global.visibility != Visibility::Default;
        is_emitted(&global) && is_final && !matches!(global.kind, GlobalKind::IFunc(_))
    })
}

/// The flags of the sections that may have one name.
const PARTS: [&str; 3] = ["a", "aw", "awT"];

/// Code that seldom runs is kept apart from the rest, and so is code that runs most.
pub(crate) fn code_section(module: &Module, function: &Global) -> Section {
    let has = |kind| module.has_attribute(function.attributes, kind);
    let name = match (has(AttributeKind::Cold), has(AttributeKind::Hot)) {
        (true, _) => ".text.unlikely",
        (_, true) => ".text.hot",
        _ => ".text",
    };
    Section(name, "ax", "progbits")
}

/// The linker makes one variable of all with this name, as large as the largest.
pub(crate) fn is_common(global: &Global) -> bool {
    global.linkage == Linkage::Common && global.thread_local.is_none() && global.section.is_none()
}

/// A section's usual name, flags and type.
#[derive(Clone, Copy)]
pub(crate) struct Section(pub(crate) &'static str, pub(crate) &'static str, pub(crate) &'static str);

/// The directive that switches to the global's section, or to a companion in the same comdat.
pub(crate) fn section_directive(
    unit: &Unit<'_>,
    global: &Global,
    Section(name, flags, kind): Section,
    own: bool,
) -> Result<String> {
    let (module, context) = (unit.module, unit.module.context());
    let group = global.comdat.filter(|&comdat| module.comdat(comdat) != Some(ComdatKind::NoDeduplicate));
    let stated = global.section.filter(|_| own).map(|section| &context[section]).filter(|section| !section.is_empty());
    let name = match (stated, group) {
        (Some(stated), _) => quoted(stated)?,
        (None, Some(_)) => format!("{name}.{}", escaped(&context.name_text(global.name))),
        (None, None) => name.to_owned(),
    };
    let special = [
        (".init_array", "init_array"),
        (".fini_array", "fini_array"),
        (".preinit_array", "preinit_array"),
        (".note", "note"),
    ];
    let kind = special
        .into_iter()
        .find(|(prefix, _)| stated.is_some_and(|stated| stated.starts_with(prefix.as_bytes())))
        .map_or(kind, |entry| entry.1);
    // A section that the user names may hold constants, variables and code. An assembler wants those kept apart.
    let part = PARTS
        .iter()
        .position(|known| *known == flags)
        .filter(|_| stated.is_some())
        .map(|id| format!(",unique,{id}"))
        .unwrap_or_default();
    // What the linker must keep gets a section of its own, so that it keeps no more.
    let (flags, part) = match unit.retained.get(&global.name).filter(|_| own) {
        Some(index) => (format!("{flags}R"), format!(",unique,{}", PARTS.len() + index)),
        None => (flags.to_owned(), part),
    };
    Ok(match group {
        Some(group) => format!("\t.section {name},\"{flags}G\",@{kind},{},comdat{part}\n", quoted(&context[group])?),
        None => format!("\t.section {name},\"{flags}\",@{kind}{part}\n"),
    })
}

/// The directives that say who may see a symbol.
pub(crate) fn binding_directives(global: &Global, symbol: &str) -> String {
    let binding = match global.linkage {
        Linkage::Private | Linkage::Internal => None,
        _ if is_common(global) => None,
        Linkage::External | Linkage::Appending | Linkage::AvailableExternally => Some("globl"),
        _ => Some("weak"),
    };
    let visibility = (global.visibility != Visibility::Default).then_some(global.visibility.as_str());
    binding.into_iter().chain(visibility).map(|directive| format!("\t.{directive} {symbol}\n")).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    Global(Name),
    Block(Name, Name),
}

impl Anchor {
    pub(crate) fn symbol(self, module: &Module) -> Result<String> {
        match self {
            Self::Global(name) => symbol(module, name),
            Self::Block(function, block) => Ok(taken_label(module, function, block)),
        }
    }
}

/// `plus - minus + offset`: all that a linker can compute.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Relative {
    pub(crate) plus: Option<Anchor>,
    pub(crate) minus: Option<Anchor>,
    pub(crate) offset: i64,
}

impl Relative {
    /// A scalar constant of up to 64 bits in that form, if it has one.
    pub(crate) fn of(module: &Module, constant: Const) -> Option<Self> {
        let constant = &module.context()[constant];
        let anchored = |anchor| Some(Self { plus: Some(anchor), ..Self::default() });
        let bits = module
            .types()
            .bits(constant.ty)
            .filter(|&bits| bits <= 64 && module.context().vector_shape(constant.ty).is_none())?;
        let value = match &constant.kind {
            &ConstantKind::Int(value) => Self { offset: value as i64, ..Self::default() },
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Self::default(),
            &(ConstantKind::Global(name) | ConstantKind::NoCfi(name)) => anchored(Anchor::Global(name))?,
            &ConstantKind::DsoLocalEquivalent(name) if is_near(module, name) => anchored(Anchor::Global(name))?,
            &ConstantKind::BlockAddress { function, block } => anchored(Anchor::Block(function, block))?,
            ConstantKind::Expr(expr) => Self::of_expression(module, expr, constant.ty)?,
            _ => return None,
        };
        let unused = if value.is_number() { 64 - bits } else { 0 };
        Some(Self { offset: value.offset << unused >> unused, ..value })
    }

    pub(crate) fn is_number(self) -> bool {
        self.plus.is_none() && self.minus.is_none()
    }

    fn of_expression(module: &Module, expr: &ConstantExpr, ty: Type) -> Option<Self> {
        let (types, context) = (module.types(), module.context());
        let operand = |index: usize| Self::of(module, *expr.operands.get(index)?);
        let first = operand(0)?;
        let one = |a: Option<Anchor>, b: Option<Anchor>| (a.is_none() || b.is_none()).then_some(a.or(b));
        let sum = |a: Self, b: Self| {
            Some(Self {
                plus: one(a.plus, b.plus)?,
                minus: one(a.minus, b.minus)?,
                offset: a.offset.wrapping_add(b.offset),
            })
        };
        match expr.op {
            Op::Cast(
                CastOp::Bitcast
                | CastOp::AddrSpaceCast
                | CastOp::PtrToInt
                | CastOp::PtrToAddr
                | CastOp::Trunc
                | CastOp::IntToPtr,
            ) => {
                let from = types.bits(context[expr.operands[0]].ty)?;
                let widens = from < types.bits(ty)?;
                if widens {
                    first.is_number().then(|| Self { offset: first.offset & (u64::MAX >> (64 - from)) as i64, ..first })
                } else {
                    Some(first)
                }
            }
            Op::Binary(BinaryOp::Add) => sum(first, operand(1)?),
            Op::Binary(BinaryOp::Sub) => {
                let Self { plus, minus, offset } = operand(1)?;
                sum(first, Self { plus: minus, minus: plus, offset: offset.wrapping_neg() })
            }
            Op::GetElementPtr(mut ty) => (1..expr.operands.len()).try_fold(first, |address, position| {
                let index = operand(position).filter(|index| index.is_number())?.offset;
                let step = match types.resolve(ty) {
                    TypeKind::Struct { .. } if position > 1 => types.element_offset(ty, index as u64)? as i64,
                    _ if position > 1 => (types.element_offset(ty, 1)? as i64).wrapping_mul(index),
                    _ => (types.size(ty)? as i64).wrapping_mul(index),
                };
                if position > 1 {
                    ty = types.element_type(ty, index as u64)?;
                }
                Some(Self { offset: address.offset.wrapping_add(step), ..address })
            }),
            _ => None,
        }
    }
}
