//! Values as text.

use ir_syntax::ir::{Op, Type};
use ir_syntax::meaning::Sign;

use super::cell::{Cell, joined};
use super::floats;
use super::link::Owner;
use super::machine::Machine;
use super::object::{Kind, Object};
use super::shape::{Scalar, Shape};

const SHOWN_LANES: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Pointers {
    /// `at offset 8 of a stack slot of 16 bytes`
    Described,
    /// `%buffer+8`
    Named,
}

impl Machine<'_> {
    /// A value of many scalars is shown flat.
    pub(super) fn show(&self, shape: &Shape, cells: &[Cell], pointers: Pointers) -> String {
        let shown =
            shape.parts().take(SHOWN_LANES).map(|(scalar, part)| self.show_scalar(scalar, &cells[part], pointers));
        let mut parts: Vec<String> = shown.collect();
        parts.extend((shape.scalars.len() > SHOWN_LANES).then(|| "…".to_owned()));
        if shape.scalars.first().is_none_or(|first| first.ty == shape.ty) {
            parts.concat()
        } else {
            format!("{{ {} }}", parts.join(", "))
        }
    }

    pub(super) fn show_scalar(&self, scalar: Scalar, cells: &[Cell], pointers: Pointers) -> String {
        let (value, unset) = (joined(cells, scalar.width, |it| it.value), joined(cells, scalar.width, |it| it.unset));
        match (pointers, self.memory.object(cells[0])) {
            _ if cells.iter().any(|cell| cell.poison.is_some()) => "poison".to_owned(),
            _ if unset.is_all_ones() => "uninitialized".to_owned(),
            _ if !unset.is_zero() => format!(
                "{:#x}, but for the uninitialized bits {:#x}",
                value.read(Sign::Unsigned),
                unset.read(Sign::Unsigned)
            ),
            (Pointers::Named, Some(object)) if scalar.ty.is_ptr() => {
                match cells[0].value.wrapping_sub(object.base).cast_signed() {
                    0 if object.size == 0 => self.object_name(object),
                    offset => format!("{}{offset:+}", self.object_name(object)),
                }
            }
            _ if scalar.ty.is_ptr() => self.memory.show_pointer(cells[0]),
            _ if scalar.ty == Type::FLOAT => format!("{:?}", floats::number_in(scalar, cells) as f32),
            _ if scalar.ty.is_float() => format!("{:?}", floats::number_in(scalar, cells)),
            _ if scalar.width == 1 => (!value.is_zero()).to_string(),
            _ => value.read(Sign::Signed).to_string(),
        }
    }

    /// A number tells apart the objects that have no name.
    fn object_name(&self, object: &Object) -> String {
        match (&object.kind, self.linked.owner(object.made)) {
            (Kind::Global(name) | Kind::Missing(name) | Kind::Function(name, _), _) => name.to_string(),
            (Kind::Stack, Some((Owner::Code(code), at)))
                if matches!(code.function.op(code.sources[at]), Op::Alloca { .. }) =>
            {
                code.function.show_value(code.sources[at])
            }
            (Kind::Stack | Kind::Arguments, _) => format!("stack#{}", object.serial),
            (Kind::Heap(_), _) => format!("heap#{}", object.serial),
            (Kind::Label, _) => format!("label#{}", object.serial),
            (Kind::Library(_), _) => format!("libc#{}", object.serial),
        }
    }
}
