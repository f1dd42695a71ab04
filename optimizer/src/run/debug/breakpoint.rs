//! Where to pause, and on which condition.

use ir_syntax::ir::{Inst, Op};
use ir_syntax::{Module, Span};

use super::expression::Expression;
use crate::run::machine::{Frame, Machine};
use crate::run::report::Place;

/// A pause before an instruction.
#[derive(Clone)]
pub struct Breakpoint {
    place: Place,
    condition: Option<Expression>,
}

impl Breakpoint {
    /// At the first instruction of a line of a module, or the next in that function. Phis take their values on the way
    /// into their block, so they are passed over. A condition is like `%i == 3 && *%p < 0`.
    ///
    /// # Errors
    /// A sentence for the user.
    pub fn new(modules: &[&Module], module: usize, line: Span, condition: Option<&str>) -> Result<Self, String> {
        let function = modules[module].functions_in(line).next().ok_or("this line is in no function")?;
        let fits = |&inst: &Inst| {
            function.absolute(function.span(inst)).end > line.start
                && !matches!(function.op(inst), Op::Phi | Op::Debug(_))
        };
        let inst = function.all_insts().find(fits).ok_or("no instruction follows in this function")?;
        let condition = condition.map(|text| Expression::parse(text, modules[module], &function)).transpose()?;
        Ok(Self { place: Place::of(module, function, inst), condition })
    }

    pub fn place(&self) -> Place {
        self.place
    }

    pub(super) fn holds(&self, machine: &Machine<'_>, frame: &Frame<'_>) -> bool {
        let (code, function) = (&frame.code, frame.code.function);
        function.absolute(function.span(code.sources[frame.position as usize])) == self.place.span
            && code.module == self.place.module
            && self.condition.as_ref().is_none_or(|condition| condition.holds(machine, frame))
    }
}
