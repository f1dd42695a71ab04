//! Symbols: their spelling for the assembler, their sections and binding, and constants that are relative to one.

use std::fmt::Write;

use ir_syntax::Module;
use ir_syntax::ir::{
    AttributeKind, BinaryOp, CastOp, ComdatKind, Const, ConstantExpr, ConstantKind, Global, Linkage, Name, Op, Type,
    TypeKind, Visibility,
};

use super::{Result, unsupported};

/// Text as one token for the assembler, whatever it holds.
pub(super) fn quoted(text: &[u8]) -> Result<String> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
    match str::from_utf8(text) {
        Ok(name) if text.iter().all(is_plain) && !matches!(text, [] | [b'0'..=b'9' | b'$', ..] | b".") => {
            Ok(name.to_owned())
        }
        // Assemblers disagree on escapes in a name, and take `@` for the start of a version.
        Ok(name)
            if !name.is_empty()
                && !name.contains(|letter: char| letter.is_control() || matches!(letter, '"' | '\\' | '@')) =>
        {
            Ok(format!("\"{name}\""))
        }
        _ => unsupported(format!("the name \"{}\", which an assembler cannot spell", text.escape_ascii())),
    }
}

pub(super) fn symbol(module: &Module, name: Name) -> Result<String> {
    let text = module.context().name_text(name);
    if module.context().is_reserved(name) {
        return unsupported(format!("the address of `{}`", module.context().show_name('@', name)));
    }
    // Labels that the back end makes up start with `.L` and a letter, so none can equal a private symbol.
    let is_private = module.global(name).is_some_and(|global| global.linkage == Linkage::Private);
    let prefix =
        [if is_private { ".L." } else { "" }, if matches!(name, Name::Number(_)) { "__unnamed_" } else { "" }].concat();
    quoted(&[prefix.as_bytes(), text.strip_prefix(b"\x01").unwrap_or(&text)].concat())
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
pub(super) fn taken_label(module: &Module, function: Name, block: Name) -> String {
    let spell = |name| match name {
        Name::Number(number) => format!("_{number}_"),
        Name::Text(_) => module.context().name_text(name).iter().fold(String::new(), |mut text, &byte| {
            _ = if byte.is_ascii_alphanumeric() {
                write!(text, "{}", char::from(byte))
            } else {
                write!(text, "${byte:02x}")
            };
            text
        }),
    };
    format!(".Laddress.{}.{}", spell(function), spell(block))
}

pub(super) fn is_emitted(global: &Global) -> bool {
    !global.is_declaration() && global.linkage != Linkage::AvailableExternally
}

/// A function that is `available_externally` and `alwaysinline` may be in no library, since every call is meant to
/// be gone. Nothing is inlined here, so the calls go to a local copy.
pub(super) fn is_copied(module: &Module, global: &Global) -> bool {
    global.linkage == Linkage::AvailableExternally
        && module.has_attribute(global.attributes, AttributeKind::AlwaysInline)
}

/// The symbol of the code that a direct call runs.
pub(super) fn code_symbol(module: &Module, global: &Global) -> Result<String> {
    let symbol = symbol(module, global.name)?;
    if is_copied(module, global) {
        quoted(format!("{}.always_inline", symbol.trim_matches('"')).as_bytes())
    } else {
        Ok(symbol)
    }
}

/// Whether the definition in this module is the one that will be used, so its address is a fixed distance away.
pub(super) fn is_near(module: &Module, name: Name) -> bool {
    module.global(name).is_some_and(|global| {
        let is_final = global.dso_local || global.linkage.is_local() || global.visibility != Visibility::Default;
        is_emitted(&global) && is_final && !matches!(global.kind, ir_syntax::ir::GlobalKind::IFunc(_))
    })
}

/// A section's usual name, flags and type.
#[derive(Clone, Copy)]
pub(super) struct Section(pub(super) &'static str, pub(super) &'static str, pub(super) &'static str);

/// The directive that switches to the global's section, or to a companion in the same comdat.
pub(super) fn section_directive(
    module: &Module,
    global: &Global,
    Section(name, flags, kind): Section,
    own: bool,
) -> Result<String> {
    let context = module.context();
    let group = global.comdat.filter(|&comdat| module.comdat(comdat) != Some(ComdatKind::NoDeduplicate));
    let stated = global.section.filter(|_| own).map(|section| &context[section]).filter(|section| !section.is_empty());
    let name = match (stated, group) {
        (Some(stated), _) => quoted(stated)?,
        (None, Some(_)) => quoted(&[name.as_bytes(), b".", &context.name_text(global.name)].concat())?,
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
    let part = ["a", "aw", "awT"]
        .iter()
        .position(|known| *known == flags)
        .filter(|_| stated.is_some())
        .map(|id| format!(",unique,{id}"))
        .unwrap_or_default();
    Ok(match group {
        Some(group) => format!("\t.section {name},\"{flags}G\",@{kind},{},comdat{part}\n", quoted(&context[group])?),
        None => format!("\t.section {name},\"{flags}\",@{kind}{part}\n"),
    })
}

/// The directives that say who may see a symbol.
pub(super) fn binding_directives(global: &Global, symbol: &str) -> String {
    let binding = match global.linkage {
        Linkage::Private | Linkage::Internal => None,
        Linkage::External | Linkage::Appending | Linkage::AvailableExternally => Some("globl"),
        _ => Some("weak"),
    };
    let visibility = (global.visibility != Visibility::Default).then_some(global.visibility.as_str());
    binding.into_iter().chain(visibility).map(|directive| format!("\t.{directive} {symbol}\n")).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    Global(Name),
    Block(Name, Name),
}

impl Anchor {
    pub(super) fn symbol(self, module: &Module) -> Result<String> {
        match self {
            Self::Global(name) => symbol(module, name),
            Self::Block(function, block) => Ok(taken_label(module, function, block)),
        }
    }
}

/// `plus - minus + offset`: all that a linker can compute.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Relative {
    pub(super) plus: Option<Anchor>,
    pub(super) minus: Option<Anchor>,
    pub(super) offset: i64,
}

impl Relative {
    /// A scalar constant of up to 64 bits in that form, if it has one.
    pub(super) fn of(module: &Module, constant: Const) -> Option<Self> {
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

    pub(super) fn is_number(self) -> bool {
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
