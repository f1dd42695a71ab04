//! From loading to the last exit handler.

use std::sync::atomic::AtomicBool;

use ir_syntax::Module;
use ir_syntax::ir::{Const, Function, Type};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;

use super::cell::{Cell, signed};
use super::floats;
use super::host::Host;
use super::machine::{Limits, Machine};
use super::object::{Kind, count};
use super::report::{Ending, Report};
use super::shape::Shape;
use super::stop::{Flow, Reason, refusal};
use crate::semantics::number::Number;

/// What to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings<'a> {
    /// A function to call in place of `@main`, without its `@`.
    pub function: Option<Vec<u8>>,
    /// For `@main` its `argv`, and for another function its arguments as text.
    pub arguments: Vec<Vec<u8>>,
    pub limits: Limits,
    pub cancelled: Option<&'a AtomicBool>,
}

/// Links modules that have no errors, and runs them.
pub fn run(modules: &[&Module], settings: &Settings<'_>, host: &mut dyn Host) -> Ending {
    let refused = |message: &str| Ending::Refused(Report { message: message.to_owned(), ..Report::default() });
    let outline =
        |module: &Module| (module.types().data_layout().big_endian, module.types().data_layout().pointer_bits(0));
    match modules {
        [] => return refused("there is nothing to run"),
        [first, ..] if modules.iter().any(|&it| outline(it) != outline(first)) => {
            return refused("the files differ in their byte order or the size of a pointer");
        }
        [first, ..] if outline(first).1 > 64 => return refused("irlsp cannot run pointers of over 64 bits"),
        _ => {}
    }
    let mut machine = Machine::new(modules, host, settings.limits, settings.cancelled);
    let outcome = machine.whole_program(settings);
    match (outcome, machine.close_all()) {
        (Err(stop), Ok(())) | (Ok(_), Err(stop)) => machine.ending(*stop),
        (Err(exit), Err(stop)) => {
            machine.ending(if matches!(exit.reason, Reason::Exit { .. }) { *stop } else { *exit })
        }
        (Ok(ending), Ok(())) => ending,
    }
}

impl<'m> Machine<'m> {
    fn whole_program(&mut self, settings: &Settings<'_>) -> Flow<Ending> {
        self.linked.load(&mut self.memory)?;
        self.open_standard_streams()?;
        let ending = match self.call_listed("llvm.global_ctors").and_then(|()| self.call_entry(settings)) {
            Err(stop) if let Reason::Exit { status, is_orderly: true } = stop.reason => Ending::Exited(status),
            outcome => outcome?,
        };
        while let Some((handler, argument)) = self.library.exit_handlers.pop() {
            self.call_and_wait(handler, &[argument])?;
        }
        self.call_listed("llvm.global_dtors").map(|()| ending)
    }

    /// Constructors run from the lowest priority up, and destructors the other way.
    fn call_listed(&mut self, list: &str) -> Flow {
        let mut all: Vec<(u128, usize, Const)> = Vec::new();
        for (index, module) in self.linked.modules.iter().enumerate() {
            let context = module.context();
            let entries = module.global(context.name(list)).and_then(|global| global.variable()?.initializer);
            for &entry in entries.map_or(&[][..], |entries| context[entries].parts()) {
                if let &[priority, function, ..] = context[entry].parts() {
                    all.push((context[priority].as_unsigned().unwrap_or(0), index, function));
                }
            }
        }
        all.sort_by_key(|entry| entry.0);
        if list.ends_with("dtors") {
            all.reverse();
        }
        for (_, index, function) in all {
            if let [function @ Cell { value: 1.., .. }] = self.linked.constant(index, function, &mut self.memory)?[..] {
                self.call_and_wait(function, &[])?;
            }
        }
        Ok(())
    }

    fn call_entry(&mut self, settings: &Settings<'_>) -> Flow<Ending> {
        let name = settings.function.as_deref().unwrap_or(b"main");
        let find =
            |(index, module): (usize, &&'m Module)| Some((index, module.function(module.context().name(name))?.value));
        let found = self.linked.modules.iter().enumerate().find_map(find);
        let address = found.and_then(|(index, it)| self.linked.address(self.linked.definition(index, it.name())?));
        let Some(((index, function), address)) = found.zip(address) else {
            return Err(refusal(format_args!("no file defines `@{}`", String::from_utf8_lossy(name))));
        };
        let result = self.linked.shape(index, function.result_type())?;
        if settings.function.is_some() {
            let arguments = self.parse_arguments(index, function, &settings.arguments)?;
            let cells = self.call_and_wait(address, &arguments)?;
            return Ok(Ending::Returned(self.show(&result, &cells)));
        }
        let lists = [self.string_list(&settings.arguments)?, self.string_list(&[])?];
        let cells =
            self.call_and_wait(address, &[Cell::number(settings.arguments.len() as u64), lists[0], lists[1]])?;
        let Some((status, width)) = cells.first().zip(result.word()) else { return Ok(Ending::Exited(0)) };
        self.memory.site = self.last_return;
        Ok(Ending::Exited(signed(status.demand("the exit status")?, width.max(8)) as i32))
    }

    fn string(&mut self, text: &[u8]) -> Flow<Cell> {
        let string = self.memory.allocate(Kind::Library("copy of an argument"), text.len() as u64 + 1, 1)?;
        self.memory.put_text(string, text).map(|()| string)
    }

    /// An array that ends in null.
    fn string_list(&mut self, texts: &[Vec<u8>]) -> Flow<Cell> {
        let word = self.memory.pointer_bytes;
        let list = self.library_object("list of arguments", (texts.len() as u64 + 1) * word)?;
        for (index, text) in (0..).zip(texts) {
            let string = self.string(text)?;
            self.memory.set(list.plus(index * word), word, string)?;
        }
        Ok(list)
    }

    fn parse_arguments(&mut self, index: usize, function: &Function, texts: &[Vec<u8>]) -> Flow<Vec<Cell>> {
        let (context, wanted) = (function.context(), count(function.params().len() as u64, "argument"));
        if texts.len() != function.params().len() {
            let name = context.show_name('@', function.name());
            return Err(refusal(format_args!("`{name}` takes {wanted}, and got {}", texts.len())));
        }
        let mut cells = Vec::new();
        for (param, text) in function.params().iter().zip(texts) {
            if param.ty.is_ptr() {
                cells.push(if text == b"null" { Cell::ZERO } else { self.string(text)? });
                continue;
            }
            let (text, name) = (String::from_utf8_lossy(text), context.show_name('%', param.name));
            let wrong = || {
                refusal(format_args!(
                    "`{name}` is `{}`, and `{text}` is no value of that type",
                    context.show_type(param.ty)
                ))
            };
            cells.extend(parse(&*self.linked.shape(index, param.ty)?, &text).ok_or_else(wrong)?);
        }
        Ok(cells)
    }
}

/// Numbers with commas between them, one for each scalar.
fn parse(shape: &Shape, text: &str) -> Option<Vec<Cell>> {
    let words: Vec<&str> = text.split(',').map(|word| word.trim_matches(|it| " <>[]{}".contains(it))).collect();
    let mut cells = Vec::new();
    for (&scalar, word) in shape.scalars.iter().zip(&words) {
        if scalar.ty.is_float() {
            cells.extend(floats::cells_for(scalar, word.parse().ok()?).into_iter().take(scalar.cells()));
            continue;
        }
        let value = match (word.strip_prefix("0x"), word.parse::<bool>()) {
            (Some(digits), _) => BigInt::parse_bytes(digits.as_bytes(), 16)?,
            (_, Ok(truth)) if scalar.ty == Type::I1 => truth.into(),
            _ => word.parse().ok()?,
        };
        let number = Number::new(scalar.width, value.clone());
        let digits = [Sign::Signed, Sign::Unsigned]
            .iter()
            .any(|&it| number.read(it) == value)
            .then(|| number.read(Sign::Unsigned))?;
        cells.extend(digits.iter_u64_digits().chain(std::iter::repeat(0)).take(scalar.cells()).map(Cell::number));
    }
    (words.len() == shape.scalars.len()).then_some(cells)
}
