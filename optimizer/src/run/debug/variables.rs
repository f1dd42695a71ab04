//! The tree that a debugger shows: values, their elements, and the memory behind pointers.

use std::ops::Range;

use ir_syntax::ir::Type;

use super::layout::Typed;
use crate::run::cell::{Cell, Tag};
use crate::run::machine::{Frame, Machine};
use crate::run::object::{Kind, Object, State};
use crate::run::shape::Shape;
use crate::run::show::Pointers;

/// A longer list is shown as groups.
const ROWS: u64 = 64;
const SHOWN_LETTERS: usize = 48;
/// A larger part of an object has no preview of its scalars.
const PREVIEWED_BYTES: u64 = 256;

/// A row of the tree.
#[derive(Clone)]
#[non_exhaustive]
pub struct Variable {
    pub name: String,
    pub value: String,
    /// Empty if it has none.
    pub ty: String,
    /// What it opens into. That holds until the program moves.
    pub parts: Option<Parts>,
}

/// See [`Debugger::open`](super::Debugger::open).
#[derive(Clone)]
pub struct Parts(Inside);

#[derive(Clone)]
enum Inside {
    Scalars(Typed, Range<u64>),
    Object(Cell),
    Memory(Region, Range<u64>),
}

/// Items in memory, one after another.
#[derive(Clone, Copy)]
struct Region {
    start: Cell,
    module: usize,
    items: Items,
    /// The address of the pointer that was opened.
    pointed: u64,
}

#[derive(Clone, Copy)]
enum Items {
    ElementsOf(Type),
    Repeated(Type),
    /// Memory of no known type, in rows as long as a pointer.
    Words,
}

impl Variable {
    pub(super) fn note(name: &str, value: String) -> Self {
        Self { name: name.to_owned(), value, ty: String::new(), parts: None }
    }
}

/// A row for each index, or for each group of them.
fn rows(
    range: &Range<u64>,
    row: impl Fn(u64) -> Option<Variable>,
    group: impl Fn(Range<u64>) -> Variable,
) -> Vec<Variable> {
    match (range.end - range.start).saturating_sub(1).checked_ilog(ROWS).map_or(1, |power| ROWS.pow(power)) {
        1 => range.clone().filter_map(row).collect(),
        step => range
            .clone()
            .step_by(step as usize)
            .map(|first| group(first..range.end.min(first.saturating_add(step))))
            .collect(),
    }
}

fn group(range: Range<u64>, inside: impl FnOnce(Range<u64>) -> Inside) -> Variable {
    let name = format!("[{}…{}]", range.start, range.end - 1);
    Variable { parts: Some(Parts(inside(range))), ..Variable::note(&name, String::new()) }
}

/// The C string at a pointer, if it reads like text.
fn text_at(object: &Object, address: u64) -> Option<String> {
    let start = object.range(address, 1).filter(|_| object.state == State::Live)?.start;
    let bytes = object.bytes[start..]
        .iter()
        .zip(&object.set[start..])
        .map_while(|(&byte, &set)| (set == u8::MAX).then_some(byte));
    let bytes: Vec<u8> = bytes.take(SHOWN_LETTERS).collect();
    let (len, more) = bytes.iter().position(|&byte| byte == 0).map_or((bytes.len(), "…"), |len| (len, ""));
    let is_text = bytes[..len].iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    (is_text && len > 1 && (more.is_empty() || len == SHOWN_LETTERS))
        .then(|| format!("\"{}\"{more}", bytes[..len].escape_ascii()))
}

impl Machine<'_> {
    pub(super) fn local_variables(&self, frame: &Frame<'_>) -> Vec<Variable> {
        let function = frame.code.function;
        function
            .locals()
            .filter_map(|it| Some(self.variable(function.show_value(it), &self.local(frame, it)?)))
            .collect()
    }

    pub(super) fn global_variables(&self) -> Vec<Variable> {
        let variables = self.linked.members().filter(|(_, it)| it.variable().is_some() && !it.is_declaration());
        let rows = variables.filter_map(|(module, global)| {
            let name = self.linked.modules[module].context().show_name('@', global.name);
            Some(self.variable(name, &self.global(module, global.name)?))
        });
        rows.collect()
    }

    pub(super) fn variable(&self, name: String, typed: &Typed) -> Variable {
        let mut value = self.show(&typed.shape, &typed.cells, Pointers::Named);
        let scalars = typed.shape.scalars.len() as u64;
        let mut inside = (scalars > 1).then(|| Inside::Scalars(typed.clone(), 0..scalars));
        if let Some((pointer, object)) = typed.pointer().and_then(|it| Some((it, self.memory.object(it)?))) {
            value += &self.remark(pointer, object);
            inside = (!matches!(object.kind, Kind::Function(..) | Kind::Label)).then_some(Inside::Object(pointer));
        }
        let ty = self.linked.modules[typed.module].context().show_type(typed.shape.ty).to_string();
        Variable { name, value, ty, parts: inside.map(Parts) }
    }

    /// What is wrong with a pointer, or else what it points at.
    fn remark(&self, pointer: Cell, object: &Object) -> String {
        let scalar = self.scalar_at(pointer);
        let text =
            || text_at(object, pointer.value).filter(|_| scalar.as_ref().is_none_or(|it| it.shape.ty == Type::I8));
        match (object.state, &object.kind) {
            (_, Kind::Missing(_)) => " (defined nowhere)".to_owned(),
            (State::Gone, Kind::Heap(_)) => " (freed)".to_owned(),
            (State::Gone | State::Dormant, _) => " (outside its lifetime)".to_owned(),
            _ if object.range(pointer.value, 0).is_none() => " (out of bounds)".to_owned(),
            _ if object.size > 0 && object.range(pointer.value, 1).is_none() => " (at the end)".to_owned(),
            _ => {
                let content =
                    text().or_else(|| scalar.as_ref().map(|it| self.show(&it.shape, &it.cells, Pointers::Named)));
                content.map(|content| format!(" → {content}")).unwrap_or_default()
            }
        }
    }

    pub(super) fn open_parts(&self, Parts(inside): &Parts) -> Vec<Variable> {
        match inside {
            Inside::Scalars(typed, range) => {
                let row = |index: u64| {
                    let (scalar, part) = typed.shape.parts().nth(index as usize)?;
                    let shape = Shape::new(self.linked.modules[typed.module].types(), scalar.ty).ok()?;
                    let element = Typed { module: typed.module, shape, cells: typed.cells[part].to_vec() };
                    Some(self.variable(format!("[{index}]"), &element))
                };
                rows(range, row, |range| group(range, |range| Inside::Scalars(typed.clone(), range)))
            }
            &Inside::Object(pointer) => {
                self.memory.object(pointer).map(|it| self.open_object(pointer, it)).unwrap_or_default()
            }
            Inside::Memory(region, range) => self.open_region(*region, range),
        }
    }

    fn open_object(&self, pointer: Cell, object: &Object) -> Vec<Variable> {
        let (module, ty) = self.type_of(object).map_or((0, None), |(module, ty)| (module, Some(ty)));
        let types = self.linked.modules[module].types();
        let (items, count) = match ty.and_then(|ty| Some((ty, object.size.checked_div(types.size(ty)?)?))) {
            Some((ty, 1)) if let Some(count) = self.elements(module, ty) => (Items::ElementsOf(ty), count),
            Some((ty, count)) => (Items::Repeated(ty), count),
            None => (Items::Words, object.size.div_ceil(self.memory.pointer_bytes)),
        };
        let region = Region { start: Cell::pointer(object.base, object.tag), module, items, pointed: pointer.value };
        let mut all = vec![Variable::note("object", object.describe().replace('`', ""))];
        if object.state == State::Live {
            all.extend(self.open_region(region, &(0..count)));
        }
        all
    }

    /// Of a struct or an array. A vector's may not start on bytes, so it is read whole.
    fn elements(&self, module: usize, ty: Type) -> Option<u64> {
        let module = self.linked.modules[module];
        module.types().element_count(ty).filter(|_| module.context().vector_shape(ty).is_none())
    }

    /// An item's offset, and its type if it has one.
    fn item(&self, region: Region, index: u64) -> Option<(Range<u64>, Option<Type>)> {
        let types = self.linked.modules[region.module].types();
        let (offset, ty) = match region.items {
            Items::ElementsOf(whole) => (types.element_offset(whole, index)?, Some(types.element_type(whole, index)?)),
            Items::Repeated(ty) => (index * types.size(ty)?, Some(ty)),
            Items::Words => (index * self.memory.pointer_bytes, None),
        };
        Some((offset..offset + ty.map_or(Some(self.memory.pointer_bytes), |ty| types.size(ty))?, ty))
    }

    fn open_region(&self, region: Region, range: &Range<u64>) -> Vec<Variable> {
        let mark = |mut variable: Variable, indices: Range<u64>| {
            let ends = self.item(region, indices.start).zip(self.item(region, indices.end - 1));
            if ends.is_some_and(|(first, last)| {
                (first.0.start..last.0.end).contains(&region.pointed.wrapping_sub(region.start.value))
            }) {
                variable.name += " ◀";
            }
            variable
        };
        let row = |index| Some(mark(self.item_row(region, index)?, index..index + 1));
        rows(range, row, |range| mark(group(range.clone(), |range| Inside::Memory(region, range)), range))
    }

    fn item_row(&self, region: Region, index: u64) -> Option<Variable> {
        let ((bytes, ty), module) = (self.item(region, index)?, region.module);
        let start = region.start.plus(bytes.start);
        let Some(ty) = ty else { return self.word_row(format!("+{}", bytes.start), start) };
        let (name, context) = (format!("[{index}]"), self.linked.modules[module].context());
        let Some(count) = self.elements(module, ty) else {
            return Some(self.variable(name, &self.value_at(start, module, ty)?));
        };
        let preview = Some(ty)
            .filter(|_| bytes.end - bytes.start <= PREVIEWED_BYTES)
            .and_then(|ty| self.value_at(start, module, ty));
        Some(Variable {
            name,
            value: preview.map_or("…".to_owned(), |it| self.show(&it.shape, &it.cells, Pointers::Named)),
            ty: context.show_type(ty).to_string(),
            parts: Some(Parts(Inside::Memory(Region { start, items: Items::ElementsOf(ty), ..region }, 0..count))),
        })
    }

    /// A pointer if one was stored there, and else bytes in hexadecimal.
    fn word_row(&self, name: String, start: Cell) -> Option<Variable> {
        let is_stored = |typed: &Typed| typed.pointer().is_some_and(|pointer| pointer.tag != Tag::NONE);
        if let Some(pointer) = self.value_at(start, 0, Type::PTR).filter(is_stored) {
            return Some(self.variable(name, &pointer));
        }
        let bytes = (0..self.memory.pointer_bytes).map_while(|at| self.value_at(start.plus(at), 0, Type::I8));
        let shown = bytes.map(|byte| match byte.cells[0] {
            cell if cell.poison.is_some() => "poison".to_owned(),
            cell if cell.unset != 0 => "??".to_owned(),
            cell => format!("{:02x}", cell.value),
        });
        Some(Variable::note(&name, shown.collect::<Vec<_>>().join(" ")))
    }
}
