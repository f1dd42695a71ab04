//! `main` and the C library's functions, declared with a type that is not theirs.

use super::Linter;
use crate::Code;
use crate::ir::{CallingConvention, Global, Type};

impl Linter<'_> {
    pub(super) fn check_declared_type(&mut self, global: &Global) {
        let (result, params, variadic) = self.context.function_parts(global.value_type);
        let is_main = *self.context.name_text(global.name) == *b"main"
            && global.signature().is_some_and(|main| main.defined && main.convention == CallingConvention::C)
            && !global.linkage.is_local();
        if is_main && result == Type::VOID {
            self.warn(
                Code::VoidMain,
                global.name_span,
                "`@main` returns `void`, so the program's exit status is whatever a register holds: return an `i32`",
            );
        }
        // This is how C's `int f();` is declared, which promises nothing.
        if variadic && params.is_empty() || self.library_function(global).is_some() {
            return;
        }
        if let Some(named) = self.module.library_function_named(global) {
            let message = format!(
                "in the C library, `{}` has the type `{}`",
                self.context.show_name('@', global.name),
                self.context.show_type(named.function_type(self.context, self.module.c_types()))
            );
            self.warn(Code::LibraryType, global.name_span, message);
        }
    }
}
