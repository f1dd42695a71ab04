//! Values with their types, from registers and from memory. An object has a type if it is a variable or a slot.

use ir_syntax::ir::{Name, Op, Type, Value};

use crate::run::cell::Cell;
use crate::run::link::Owner;
use crate::run::machine::{Frame, Machine};
use crate::run::object::{Kind, Object};
use crate::run::shape::Shape;

#[derive(Clone)]
pub(super) struct Typed {
    pub(super) module: usize,
    pub(super) shape: Shape,
    pub(super) cells: Vec<Cell>,
}

impl Typed {
    pub(super) fn pointer(&self) -> Option<Cell> {
        self.cells.first().copied().filter(|cell| self.shape.ty.is_ptr() && cell.is_defined())
    }
}

impl Machine<'_> {
    pub(super) fn local(&self, frame: &Frame<'_>, value: Value) -> Option<Typed> {
        let (shape, cells) = frame.code.content(value, &self.registers[frame.base..])?;
        Some(Typed { module: frame.code.module, shape: shape.clone(), cells: cells.to_vec() })
    }

    /// Its address.
    pub(super) fn global(&self, module: usize, name: Name) -> Option<Typed> {
        let member = self.linked.definition(module, name)?;
        let shape = Shape::new(self.linked.modules[member.0].types(), member.1.pointer_type()).ok()?;
        Some(Typed { module: member.0, shape, cells: vec![self.linked.address(member)?] })
    }

    pub(super) fn value_at(&self, pointer: Cell, module: usize, ty: Type) -> Option<Typed> {
        let shape = Shape::new(self.linked.modules[module].types(), ty).ok()?;
        Some(Typed { module, cells: self.memory.peek(pointer, &shape)?, shape })
    }

    /// The type of which it holds one or more, and that type's module.
    pub(super) fn type_of(&self, object: &Object) -> Option<(usize, Type)> {
        match (&object.kind, self.linked.owner(object.made)?) {
            (Kind::Global(_), (&Owner::Global((module, global)), _)) => Some((module, global.value_type)),
            (Kind::Stack, (Owner::Code(code), at))
                if let Op::Alloca { ty, .. } = code.function.op(code.sources[at]) =>
            {
                Some((code.module, ty))
            }
            _ => None,
        }
    }

    /// The scalar that starts at a pointer, by its object's type.
    pub(super) fn scalar_at(&self, pointer: Cell) -> Option<Typed> {
        let object = self.memory.object(pointer)?;
        let (module, mut ty) = self.type_of(object)?;
        let types = self.linked.modules[module].types();
        let mut offset = pointer.value.wrapping_sub(object.base).checked_rem(types.size(ty)?)?;
        while let Some(count) = types.element_count(ty) {
            let index = match types.fields(ty) {
                Some(_) => (0..count).rfind(|&field| types.element_offset(ty, field) <= Some(offset))?,
                None => offset.checked_div(types.size(types.element_type(ty, 0)?)?)?,
            };
            (offset, ty) = (offset.checked_sub(types.element_offset(ty, index)?)?, types.element_type(ty, index)?);
        }
        self.value_at(pointer, module, ty).filter(|_| offset == 0)
    }
}
