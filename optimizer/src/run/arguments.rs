//! The arguments of `@main` or of another function, from their text.

use ir_syntax::ir::{Function, Type};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;

use super::cell::{Cell, Mark, Origin, Site};
use super::floats;
use super::machine::Machine;
use super::object::{Kind, count};
use super::shape::Shape;
use super::stop::{Flow, refusal};
use crate::semantics::number::Number;

impl Machine<'_> {
    fn string(&mut self, text: &[u8]) -> Flow<Cell> {
        let string = self.memory.allocate(Kind::Library("copy of an argument"), text.len() as u64 + 1, 1)?;
        self.memory.put_text(string, text).map(|()| string)
    }

    /// An array that ends in null.
    pub(super) fn string_list(&mut self, texts: &[Vec<u8>]) -> Flow<Cell> {
        let word = self.memory.pointer_bytes;
        let list = self.library_object("list of arguments", (texts.len() as u64 + 1) * word)?;
        for (index, text) in (0..).zip(texts) {
            let string = self.string(text)?;
            self.memory.set(list.plus(index * word), word, string)?;
        }
        Ok(list)
    }

    pub(super) fn parse_arguments(&mut self, index: usize, function: &Function, texts: &[Vec<u8>]) -> Flow<Vec<Cell>> {
        let (context, wanted) = (function.context(), count(function.params().len() as u64, "argument"));
        if texts.len() != function.params().len() {
            let name = context.show_name('@', function.name());
            return Err(refusal(format_args!("`{name}` takes {wanted}, and got {}", texts.len())));
        }
        let mut cells = Vec::new();
        for (param, text) in function.params().iter().zip(texts) {
            if param.ty.is_ptr() && text != b"poison" {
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
        let mark = Mark::new(Origin::Written, Site(0));
        if let "poison" | "undef" = *word {
            let cell = |width| if *word == "poison" { Cell::poison(mark) } else { Cell::uninitialized(width, mark) };
            cells.extend(scalar.words().map(cell));
            continue;
        }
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
