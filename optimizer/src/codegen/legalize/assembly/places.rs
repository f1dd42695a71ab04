//! Gives each operand of an inline statement a place that its constraint allows.

use ir_syntax::ir::InlineAsm;

use super::{Operand, Place, template};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::legalize::Lowering;
use crate::codegen::low::{Piece, Verbatim};
use crate::codegen::object::relative::Relative;
use crate::codegen::output::Syntax;
use crate::codegen::registers::{Class, Reg, RegSet, Size};
use crate::codegen::scalar::Scalar;

/// What a target's constraints mean, and how it writes an operand.
pub(crate) trait Dialect {
    /// The one register that a constraint names.
    fn named(&self, codes: &str) -> Option<Reg>;

    /// What a clobber takes away. `None` if the name is unknown.
    fn clobbered(&self, name: &str) -> Option<RegSet>;

    /// The registers of a class that one of these letters allows.
    fn allowed(&self, letters: &str, class: Class) -> &'static [Reg];

    fn allows_memory(&self, letters: &str) -> bool;

    fn allows_symbol(&self, letters: &str) -> bool;

    /// The number as it is written, if the letter stands for a range that has it.
    fn immediate(&self, letter: char, signed: i64, unsigned: i64, has_register: bool) -> Option<i64>;

    /// The lines that put 0 or 1 in a register, for the output `{@cc` and this name `}`.
    fn read_flag(&self, name: &str, register: Reg, syntax: Syntax) -> Option<String>;

    fn spell(&self, operand: &Filled, modifier: &str, syntax: Syntax) -> Option<String>;
}

/// What `$0` stands for.
#[derive(Clone)]
pub(crate) enum Filled {
    Register(Reg, Size),
    /// The register holds the address.
    Memory(Reg),
    /// A number or a symbol.
    Immediate(String),
    Label(usize),
}

/// Whether a constraint is braces around a name, and that name.
pub(crate) fn braced(codes: &str) -> Option<&str> {
    codes.strip_prefix('{')?.strip_suffix('}')
}

/// A constraint that is no list of letters has none.
fn letters(codes: &str) -> &str {
    if codes.contains(['{', '^', '@']) { "" } else { codes }
}

/// The registers that no constraint has named or taken.
struct Pool {
    dialect: &'static dyn Dialect,
    free: RegSet,
}

impl Pool {
    /// Of the classes that the letters allow, the scalar's own comes first.
    fn take(&mut self, codes: &str, scalar: Scalar) -> Option<Reg> {
        if let Some(register) = self.dialect.named(codes) {
            return Some(register);
        }
        let classes =
            if scalar.class() == Class::Int { [Class::Int, Class::Float] } else { [Class::Float, Class::Int] };
        let register = (classes.into_iter().filter(|&class| class == Class::Float || scalar.bits() <= 64))
            .flat_map(|class| self.dialect.allowed(letters(codes), class).iter().copied())
            .find(|&register| self.free.contains(register))?;
        self.free.remove(register);
        Some(register)
    }

    fn take_general(&mut self) -> Option<Reg> {
        self.take("r", Scalar::Int(64))
    }
}

fn clobbers(dialect: &dyn Dialect, constraints: &str) -> Result<RegSet> {
    let mut names = constraints.split(',').filter_map(|constraint| braced(constraint.strip_prefix('~')?));
    names.try_fold(RegSet::EMPTY, |all, name| match dialect.clobbered(name) {
        Some(registers) => Ok(all | registers),
        None => unsupported(format!("inline assembly that clobbers `{}`", name.escape_debug())),
    })
}

/// Gives the text, and the registers that it overwrites beside its outputs.
pub(super) fn place_and_write(
    cx: &mut Lowering<'_>,
    assembly: InlineAsm,
    operands: &mut [Operand],
) -> Result<(Verbatim, RegSet)> {
    let (dialect, syntax) = (cx.target.dialect(), if assembly.intel_dialect { Syntax::Intel } else { Syntax::Att });
    let clobbered = clobbers(dialect, &String::from_utf8_lossy(&cx.context[assembly.constraints]))?;
    let named = operands.iter().filter_map(|operand| dialect.named(&operand.codes));
    let taken: RegSet = named.chain([cx.target.stack().frame_pointer]).collect();
    let mut pool = Pool { dialect, free: cx.target.rules().all() - taken - clobbered };
    let (mut filled, mut flags) = (Vec::new(), Vec::new());
    for operand in operands {
        let own = match (&operand.place, braced(&operand.codes).and_then(|name| name.strip_prefix("@cc"))) {
            (&Place::Successor(index), _) => Some(Filled::Label(index)),
            (_, Some(flag)) => pool.take_general().and_then(|register| {
                flags.push(Piece::Text(dialect.read_flag(flag, register, syntax)?));
                Some(Filled::Register(register, Size::Byte))
            }),
            _ => fill(cx, &mut pool, &filled, operand)?,
        };
        let Some(own) = own else {
            let codes = operand.codes.escape_debug();
            return unsupported(format!("inline assembly with the constraint `{codes}` on this operand"));
        };
        match own {
            Filled::Register(register, _) => operand.place = Place::Register(register),
            Filled::Memory(register) => operand.place = Place::Memory(register),
            _ => {}
        }
        filled.push(own);
    }
    let Ok(text) = str::from_utf8(&cx.context[assembly.template]) else {
        return unsupported("inline assembly that is not UTF-8");
    };
    if !flags.is_empty() && filled.iter().any(|own| matches!(own, Filled::Label(_))) {
        return unsupported("inline assembly that jumps and has a flag as its output");
    }
    let pieces = [template::fill(cx, text, &filled, syntax)?, flags].concat();
    Ok((Verbatim { pieces, syntax }, clobbered))
}

/// Tries an immediate, then a register, then memory. An operand that is in memory already stays there if it may.
fn fill(cx: &Lowering<'_>, pool: &mut Pool, earlier: &[Filled], operand: &Operand) -> Result<Option<Filled>> {
    let allows_memory = pool.dialect.allows_memory(letters(&operand.codes)) && operand.term.is_some();
    if operand.is_indirect && allows_memory {
        return Ok(pool.take_general().map(Filled::Memory));
    }
    let scalar = cx.shapes.scalar(operand.ty)?;
    if let Some(text) = as_immediate(cx, operand, scalar)? {
        return Ok(Some(Filled::Immediate(text)));
    }
    let size = if scalar.bits() > 128 { Size::Wide } else { Size::holding(scalar.bits()) };
    Ok(match operand.codes.parse::<usize>().map(|tied| earlier.get(tied)) {
        Ok(Some(&Filled::Register(register, size))) => Some(Filled::Register(register, size)),
        Ok(_) => None,
        Err(_) if let Some(register) = pool.take(&operand.codes, scalar) => Some(Filled::Register(register, size)),
        Err(_) if allows_memory => pool.take_general().map(Filled::Memory),
        Err(_) => None,
    })
}

fn as_immediate(cx: &Lowering<'_>, operand: &Operand, scalar: Scalar) -> Result<Option<String>> {
    let constant = operand.term.filter(|_| !operand.is_indirect).and_then(|term| cx.as_constant(term));
    let Some(Relative { plus, minus: None, offset }) = constant.and_then(|constant| Relative::of(cx.unit, constant))
    else {
        return Ok(None);
    };
    let (dialect, letters) = (cx.target.dialect(), letters(&operand.codes));
    let has_register = !dialect.allowed(&letters.replace('X', ""), Class::Int).is_empty();
    let Some(anchor) = plus else {
        let unsigned = offset & (u64::MAX >> (64 - scalar.bits())) as i64;
        // An `i1` is 1 here, not -1.
        let signed = if scalar == Scalar::Int(1) { unsigned } else { offset };
        let number = letters.chars().find_map(|letter| dialect.immediate(letter, signed, unsigned, has_register));
        return Ok(number.map(|number| number.to_string()));
    };
    if !dialect.allows_symbol(letters) || has_register {
        return Ok(None);
    }
    anchor.symbol(cx.unit).map(|symbol| Some(if offset == 0 { symbol } else { format!("{symbol}{offset:+}") }))
}
