//! A model of the C library, with its own rules checked. Real calls would lose provenance, and could do harm.

mod cxx;
mod extras;
mod format;
mod heap;
pub(super) mod math;
mod numbers;
mod process;
mod scan;
mod streams;
mod strings;

use ir_syntax::ir::{CallingConvention, Type};
use ir_syntax::meaning::library::LibraryFunction;

use super::cell::{Cell, signed};
use super::code::{Call, Operand, Passed, Target};
use super::floats;
use super::machine::Machine;
use super::models::Model;
use super::object::Kind;
use super::shape::Scalar;
use super::stop::{Flow, Undefined, unmodelled};
use super::tasks::Task;

pub(super) const DOMAIN_ERROR: u64 = 33;
pub(super) const RANGE_ERROR: u64 = 34;
const INVALID: u64 = 22;

#[derive(Clone, Copy)]
struct Arguments<'a> {
    name: &'a str,
    call: &'a Call,
    cells: &'a [Cell],
}

impl Arguments<'_> {
    fn scalar(&self, index: usize) -> Flow<(Scalar, &[Cell])> {
        let (name, number) = (self.name, index + 1);
        let place = self.call.arguments.get(index).map(|(_, argument)| &argument.place);
        let Some((place, &[scalar])) = place.map(|place| (place, &place.shape.scalars[..])) else {
            return Err(Undefined::Call.stop(format_args!("`{name}` needs a number or a pointer as argument {number}")));
        };
        let cells = &self.cells[place.cells()];
        cells.iter().try_for_each(|cell| cell.demand(format_args!("argument {number} of `{name}`")).map(drop))?;
        Ok((scalar, cells))
    }

    /// A pointer or an unsigned number.
    fn get(&self, index: usize) -> Flow<Cell> {
        let (scalar, cells) = self.scalar(index)?;
        let complaint = format_args!("`{}` takes no float as argument {}", self.name, index + 1);
        Undefined::Call.unless(!scalar.ty.is_float(), complaint).map(|()| cells[0])
    }

    fn size(&self, index: usize) -> Flow<u64> {
        Ok(self.get(index)?.value)
    }

    fn int(&self, index: usize) -> Flow<i64> {
        Ok(signed(self.size(index)?, self.scalar(index)?.0.width.min(64)))
    }
}

enum Answer {
    Word(Cell),
    Real(f64),
    /// In the shape that the call expects.
    Cells(Vec<Cell>),
    /// The call does not return to its caller.
    Jumped,
    /// It has to call the program first.
    Later(Task),
}

impl From<Cell> for Answer {
    fn from(cell: Cell) -> Self {
        Self::Word(cell)
    }
}

impl From<i64> for Answer {
    fn from(number: i64) -> Self {
        Self::Word(Cell::number(number.cast_unsigned()))
    }
}

/// Each family answers for its own functions.
type Family<'m> = fn(&mut Machine<'m>, LibraryFunction, Arguments<'_>) -> Flow<Option<Answer>>;

impl<'m> Machine<'m> {
    pub(super) fn call_library(&mut self, model: Model, name: &str, call: &Call, cells: &[Cell]) -> Flow {
        let families: [Family<'m>; 7] =
            [Self::heap, Self::strings, Self::math, Self::formatted, Self::streams, Self::numbers, Self::process];
        let arguments = Arguments { name, call, cells };
        let answer = match model {
            Model::Standard(function) => {
                let answer = families.into_iter().find_map(|family| family(self, function, arguments).transpose());
                answer.ok_or_else(|| unmodelled(format_args!("`{name}`")))??
            }
            Model::Runtime(function) => self.runtime(function, arguments)?,
            Model::Extra(function) => self.extra(function, arguments)?,
            Model::Fortified(function, [first, end]) => {
                let kept =
                    (0..).zip(&call.arguments).filter(|(index, _)| !(usize::from(first)..end.into()).contains(index));
                let kept =
                    kept.map(|(_, (from, it))| (*from, Passed { copy: it.copy, ..Passed::bare(it.place.clone()) }));
                let plain = Call { arguments: kept.collect(), result: call.result.clone(), ..*call };
                return self.call_library(Model::Standard(function), name, &plain, cells);
            }
            Model::Lock => 0.into(),
        };
        let cells = match (answer, &call.result.shape.scalars[..]) {
            (Answer::Jumped, _) => return Ok(()),
            (Answer::Later(task), _) => return self.work_on(task, None),
            (Answer::Cells(cells), _) => return self.finish(&call.result, &cells),
            (_, []) => [Cell::ZERO; 2],
            (Answer::Real(number), &[scalar]) => floats::cells_for(scalar, number),
            (Answer::Word(cell), [scalar]) if !scalar.ty.is_float() && scalar.width <= 64 => {
                [cell.truncated(scalar.width); 2]
            }
            _ => return Err(Undefined::Call.stop(format_args!("`{name}` returns another type than this expects"))),
        };
        self.finish(&call.result, &cells)
    }

    /// The library calls one of its own functions with pointers, as in `qsort(…, strcmp)`.
    pub(super) fn call_own(&mut self, model: Model, name: &str, cells: &[Cell]) -> Flow<Cell> {
        let (pointer, int) = (self.linked.shape(0, Type::PTR)?, self.linked.shape(0, Type::I32)?);
        let passed = |first| (first, Passed::bare(Operand { first, shape: pointer.clone() }));
        let call = Call {
            target: Target::Pointer(0),
            arguments: (0..cells.len() as u32).map(passed).collect(),
            cells: cells.len(),
            result: Operand { first: 0, shape: int },
            function_type: Type::VOID,
            convention: CallingConvention::C,
            is_must_tail: false,
            is_plain: false,
        };
        let (arguments, families): (_, [Family<'m>; 2]) =
            (Arguments { name, call: &call, cells }, [Self::strings, Self::heap]);
        let answer = |function| families.into_iter().find_map(|family| family(self, function, arguments).transpose());
        match if let Model::Standard(function) = model { Some(function) } else { None }.and_then(answer).transpose()? {
            Some(Answer::Word(cell)) => Ok(cell),
            _ => Err(unmodelled(format_args!("`{name}` as a callback"))),
        }
    }

    /// New zeros.
    pub(super) fn library_object(&mut self, what: &'static str, size: u64) -> Flow<Cell> {
        let object = self.memory.allocate(Kind::Library(what), size, 16)?;
        self.memory.fill(object, size, Cell::ZERO).map(|()| object)
    }

    /// The library's one object of this kind, which is made when it is first asked for.
    fn own(&mut self, what: &'static str, size: u64, fill: impl FnOnce(&mut Self, Cell) -> Flow) -> Flow<Cell> {
        if let Some(&object) = self.library.objects.get(what) {
            return Ok(object);
        }
        let object = self.library_object(what, size)?;
        self.library.objects.insert(what, object);
        fill(self, object).map(|()| object)
    }

    fn errno(&mut self) -> Flow<Cell> {
        self.own("`errno`", 4, |_, _| Ok(()))
    }

    /// Sets `errno`, and gives this answer.
    fn fail<T>(&mut self, number: u64, answer: T) -> Flow<T> {
        let errno = self.errno()?;
        self.memory.set(errno, 4, Cell::number(number)).map(|()| answer)
    }

    fn text(&mut self, arguments: Arguments<'_>, index: usize) -> Flow<Vec<u8>> {
        self.memory.text(arguments.get(index)?)
    }
}
