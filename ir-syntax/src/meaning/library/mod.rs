//! The functions of the C library: their types, what they do with each parameter, and their effects.
//!
//! A name alone proves nothing. [`Module::library_call`](crate::Module::library_call) also asks for the right type,
//! and that nothing says `nobuiltin`.

mod behaviour;
mod c_types;
mod math;
mod other_names;
mod parameter;
mod row;
mod table;

pub use behaviour::{Allocation, Contents, Returns};
pub use c_types::{CType, CTypes};
pub use math::{MathFunction, Precision};
pub use other_names::is_known_by_name;
pub use parameter::{Allocator, Capture, Extent, Parameter, Role};
pub use table::LibraryFunction;

use crate::ir::{Context, MemoryEffects, MemoryLocation, Type};

impl LibraryFunction {
    /// The name that C gives it, or for C++ the symbol on a 64-bit machine.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// A sentence or two, in Markdown.
    pub fn description(self) -> &'static str {
        self.row().description
    }

    /// As in `stream, format, ...`.
    pub fn parameter_names(self) -> &'static str {
        self.row().parameter_names
    }

    /// Those before any `...`.
    pub fn parameters(self) -> &'static [Parameter] {
        self.row().parameters
    }

    /// Whether more arguments may follow. It may read, write and keep any pointer among those.
    pub fn is_variadic(self) -> bool {
        self.row().parameter_names.ends_with("...")
    }

    /// The type of its result.
    pub fn result(self) -> CType {
        self.row().result
    }

    /// The type to declare it with.
    pub fn function_type(self, context: &Context, c_types: CTypes) -> Type {
        let params: Vec<Type> = self.parameters().iter().map(|parameter| c_types.ir_type(parameter.ty)).collect();
        context.function_type(c_types.ir_type(self.result()), &params, self.is_variadic())
    }

    /// Whether a declaration or a call with this function type can be of it.
    pub fn has_type(self, context: &Context, c_types: CTypes, function_type: Type) -> bool {
        let (result, params, variadic) = context.function_parts(function_type);
        c_types.admits(self.result(), result)
            && variadic == self.is_variadic()
            && params.len() == self.parameters().len()
            && self.parameters().iter().zip(params).all(|(parameter, &ty)| c_types.admits(parameter.ty, ty))
    }

    /// All that a call may read and write.
    pub fn memory(self) -> MemoryEffects {
        let through = |parameter: &Parameter| MemoryEffects::only(MemoryLocation::Argument, parameter.role.access());
        self.parameters().iter().map(through).fold(self.row().behaviour.memory, MemoryEffects::union)
    }

    /// How often a call comes back.
    pub fn returns(self) -> Returns {
        self.row().behaviour.returns
    }

    /// Whether it may run a function of the program: one that it is given, or a handler that was set before.
    pub fn calls_back(self) -> bool {
        self.row().behaviour.calls_back
    }

    /// Whether an exception may come out of it.
    pub fn may_unwind(self) -> bool {
        self.row().behaviour.may_unwind
    }

    /// What its result is, if that is new memory. A failed call gives null, unless it [unwinds](Self::may_unwind).
    pub fn allocation(self) -> Option<Allocation> {
        self.row().behaviour.allocation
    }

    /// The parameter whose memory it gives back, and to whom. A call that also allocates does so only if it succeeds.
    pub fn frees(self) -> Option<(usize, Allocator)> {
        self.parameters().iter().enumerate().find_map(|(index, parameter)| match parameter.role {
            Role::Freed(allocator) => Some((index, allocator)),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{DataLayout, ModRef};

    #[test]
    fn each_function_is_found_by_its_name_and_has_its_own_type() {
        let (context, c_types) = (Context::default(), CTypes::new(&DataLayout::default(), None));
        for function in LibraryFunction::all() {
            assert_eq!(LibraryFunction::from_name(function.name().as_bytes()), Some(function));
            assert!(function.has_type(&context, c_types, function.function_type(&context, c_types)), "{function:?}");
        }
    }

    #[test]
    fn sizes_name_integer_parameters() {
        for function in LibraryFunction::all() {
            let buffers = function.parameters().iter().filter_map(|parameter| match parameter.role {
                Role::Buffer(_, extent) => Some(extent),
                _ => None,
            });
            for extent in buffers.chain(function.allocation().map(|allocation| allocation.size)) {
                let is_size = |index: usize| matches!(function.parameters()[index].ty, CType::Size | CType::Int);
                extent.bytes(|index| is_size(index).then_some(1).or_else(|| panic!("{function:?}")));
            }
        }
    }

    #[test]
    fn types_follow_the_target() {
        let context = Context::default();
        let shown = |name: &str, layout, triple: &str| {
            let c_types = CTypes::new(&DataLayout::parse(layout).unwrap(), Some(triple.as_bytes()));
            context.show_type(LibraryFunction::from_name(name.as_bytes()).unwrap().function_type(&context, c_types))
        };
        assert_eq!(shown("snprintf", "p:32:32", "i686-linux-gnu"), "i32 (ptr, i32, ptr, ...)");
        assert_eq!(shown("lroundl", "", "x86_64-linux-gnu"), "i64 (x86_fp80)");
        assert_eq!(shown("lroundl", "", "x86_64-pc-windows-msvc"), "i32 (double)");
        assert_eq!(shown("ldexp", "p:16:8", "avr"), "float (float, i16)");
    }

    #[test]
    fn effects_come_from_the_parameters_and_the_row() {
        assert_eq!(LibraryFunction::Strlen.memory(), MemoryEffects::only(MemoryLocation::Argument, ModRef::Read));
        let square_root = LibraryFunction::Math(MathFunction::Sqrt, Precision::Float);
        assert_eq!(square_root.memory(), MemoryEffects::only(MemoryLocation::Errno, ModRef::Write));
        assert_eq!(LibraryFunction::Realloc.frees(), Some((0, Allocator::Malloc)));
    }
}
