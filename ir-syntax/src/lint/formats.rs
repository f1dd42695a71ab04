//! A format for `printf` or `scanf` that disagrees with the arguments after it.

use super::Linter;
use super::memory::Access;
use crate::Code;
use crate::ir::{Function, Inst, Type};
use crate::meaning::library::{CType, Role};

/// One argument that a format asks for.
struct Conversion<'f> {
    text: &'f [u8],
    /// For `scanf`, what the argument points at. `None` if any size may do.
    ty: Option<CType>,
}

impl Linter<'_> {
    /// `operand` is the format's index among the call's operands.
    pub(super) fn check_format(&mut self, function: &Function, inst: Inst, operand: usize, role: Role, format: &[u8]) {
        let scans = role == Role::ScanFormat;
        let Some(conversions) = conversions(format, scans) else { return };
        let given = &function.call_args(inst)[operand..];
        for (operand, (conversion, &argument)) in (operand + 1..).zip(conversions.iter().zip(given)) {
            let (ty, wanted) = (function.ty(argument), if scans { Some(CType::Pointer) } else { conversion.ty });
            if let Some(wanted) = wanted.filter(|&wanted| !self.is_passed_as(wanted, ty)) {
                let wanted = match self.module.c_types().ir_type(wanted) {
                    Type::PTR => "a pointer".to_owned(),
                    wanted => {
                        format!("{} `{}`", if wanted.is_int() { "an" } else { "a" }, self.context.show_type(wanted))
                    }
                };
                let (text, ty) = (conversion.text.escape_ascii(), self.context.show_type(ty));
                let message = format!("`{text}` in the format takes {wanted}, but this is `{ty}`");
                self.warn(Code::PrintfFormat, function.operand_span(inst, operand), message);
            } else if scans {
                let bytes =
                    conversion.ty.and_then(|ty| self.module.types().store_size(self.module.c_types().ir_type(ty)));
                self.check_access(function, Access { inst, operand, writes: true, bytes: bytes.map(u128::from) });
            }
        }
        if conversions.len() != given.len() {
            let message =
                format!("the format takes {} arguments, but the call passes {}", conversions.len(), given.len());
            self.warn(Code::PrintfFormat, function.operand_span(inst, operand), message);
        }
    }

    /// Without a target, or on a small one, a narrower `int` may be right.
    fn is_passed_as(&self, wanted: CType, ty: Type) -> bool {
        self.module.c_types().admits(wanted, ty) || wanted == CType::Int && ty == Type::I16
    }
}

/// `None` for a format beyond standard C's.
fn conversions(mut format: &[u8], scans: bool) -> Option<Vec<Conversion<'_>>> {
    let mut all = Vec::new();
    while let Some(start) = memchr::memchr(b'%', format) {
        let rest = &format[start..];
        let letter = 1 + rest[1..].iter().position(|byte| !b"-+ #0123456789.*hlLjzt".contains(byte))?;
        let mut len = letter + 1;
        if scans && rest[letter] == b'[' {
            // The first member of a set may be `]`.
            len += 1 + usize::from(rest.get(len) == Some(&b'^'));
            len += 1 + memchr::memchr(b']', rest.get(len..)?)?;
        }
        let (text, options) = (&rest[..len], &rest[1..letter]);
        format = &rest[len..];
        let stars = options.iter().filter(|&&byte| byte == b'*').count();
        if rest[letter] == b'%' || scans && stars > 0 {
            continue;
        }
        all.extend((0..stars).map(|_| Conversion { text, ty: Some(CType::Int) }));
        let ty = match rest[letter] {
            b'd' | b'i' | b'u' | b'x' | b'X' | b'o' => match options {
                [.., b'l', b'l'] | [.., b'j' | b'L'] => Some(CType::LongLong),
                [.., b'l'] => Some(CType::Long),
                [.., b'z' | b't'] => Some(CType::Size),
                [.., b'h'] if scans => None,
                _ => Some(CType::Int),
            },
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => match options {
                [.., b'L'] => None,
                [.., b'l'] => Some(CType::Double),
                _ => Some(if scans { CType::Float } else { CType::Double }),
            },
            b'c' | b's' | b'n' | b'[' if scans => None,
            b'c' => Some(CType::Int),
            b's' | b'p' | b'n' => Some(CType::Pointer),
            _ => return None,
        };
        all.push(Conversion { text, ty });
    }
    Some(all)
}
