//! `main` and the commonest C functions, declared with a type that is not theirs.

use super::Linter;
use crate::Code;
use crate::ir::{Global, Type};

/// A letter for the result, then one for each parameter: `v` void, `i` an `int`, `z` a `size_t` or `long`, `d` a
/// `double`, `p` a pointer, `s` a string that is read, `f` a format for `printf`. A last `.` is `...`.
fn signature_of(name: &[u8]) -> Option<&'static [u8]> {
    Some(match name {
        b"printf" => b"if.",
        b"fprintf" | b"sprintf" => b"ipf.",
        b"snprintf" => b"ipzf.",
        b"scanf" => b"is.",
        b"sscanf" => b"iss.",
        b"puts" | b"atoi" | b"system" => b"is",
        b"fputs" => b"isp",
        b"putchar" | b"abs" => b"ii",
        b"getchar" | b"rand" => b"i",
        b"fopen" | b"strstr" => b"pss",
        b"fclose" | b"fflush" => b"ip",
        b"fread" | b"fwrite" => b"zpzzp",
        b"malloc" => b"pz",
        b"calloc" => b"pzz",
        b"realloc" => b"ppz",
        b"free" => b"vp",
        b"memcpy" | b"memmove" => b"pppz",
        b"memset" => b"ppiz",
        b"memcmp" | b"strncmp" => b"ippz",
        b"strlen" => b"zs",
        b"strcmp" => b"iss",
        b"strcpy" | b"strcat" => b"pps",
        b"strdup" | b"getenv" => b"ps",
        b"exit" => b"vi",
        b"abort" => b"v",
        b"sqrt" | b"sin" | b"cos" | b"exp" | b"floor" | b"ceil" => b"dd",
        b"pow" => b"ddd",
        _ => return None,
    })
}

/// The letters of a C function's named parameters.
pub(super) fn parameters_of(name: &[u8]) -> &'static [u8] {
    signature_of(name).map_or(&[], |letters| letters[1..].strip_suffix(b".").unwrap_or(&letters[1..]))
}

impl Linter<'_> {
    pub(super) fn check_declared_type(&mut self, global: &Global) {
        let (name, (result, params, variadic)) =
            (self.context.name_text(global.name), self.context.function_parts(global.value_type));
        if global.signature().is_none_or(|signature| signature.convention != Default::default())
            || global.linkage.is_local()
        {
            return;
        }
        if *name == *b"main" && result == Type::VOID && !global.is_declaration() {
            self.warn(
                Code::VoidMain,
                global.name_span,
                "`@main` returns `void`, so the program's exit status is whatever a register holds: return an `i32`",
            );
        }
        let Some(letters) = signature_of(&name).filter(|_| global.is_declaration() && !(variadic && params.is_empty()))
        else {
            return;
        };
        let size = Type::int(self.module.types().data_layout().index_bits(0));
        let fits = |letter: u8, ty: Type| match letter {
            b'v' => ty == Type::VOID,
            // Small targets have a narrower `int`, and make `double` a `float`.
            b'i' => ty == Type::I32 || ty == size && size == Type::I16,
            b'd' => ty == Type::DOUBLE || ty.is_float() && size == Type::I16,
            b'z' => ty == size || ty == Type::I32 && self.module.types().data_layout().assumed,
            _ => ty.is_ptr(),
        };
        let wanted = parameters_of(&name);
        if fits(letters[0], result)
            && wanted.len() == params.len()
            && variadic == letters.ends_with(b".")
            && wanted.iter().zip(params).all(|(&letter, &ty)| fits(letter, ty))
        {
            return;
        }
        let usual = |&letter: &u8| {
            [Type::VOID, Type::I32, size, Type::DOUBLE, Type::PTR]
                .into_iter()
                .find(|&ty| fits(letter, ty) && (letter != b'z' || ty == size))
                .unwrap_or(Type::PTR)
        };
        let expected = self.context.function_type(
            usual(&letters[0]),
            &wanted.iter().map(usual).collect::<Vec<_>>(),
            letters.ends_with(b"."),
        );
        let message = format!(
            "in the C library, `{}` has the type `{}`",
            self.context.show_name('@', global.name),
            self.context.show_type(expected)
        );
        self.warn(Code::LibraryType, global.name_span, message);
    }
}
