//! Inline assembly. Every operand gets a register of its own here, before allocation, so the text is complete at once
//! and no output can overlap an input that it is not tied to.

use ir_syntax::ir::{ConstantKind, InlineAsm, Inst, Value};
use regalloc2::{PReg, PRegSet, RegClass};

use super::{Registers, Selector};
use crate::x86::machine::{Mnemonic, Verbatim};
use crate::x86::registers::{
    CALLEE_SAVED, Cc, Condition, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP, Size, caller_saved, general, register_name,
    xmm,
};
use crate::x86::scalar::{Scalar, leaves};
use crate::x86::symbols::Relative;
use crate::x86::{Result, Syntax, unsupported};

/// What `$0` stands for.
#[derive(Clone)]
enum Filled {
    Register(PReg, Size),
    /// The register holds the address.
    Memory(PReg),
    /// A number or a symbol.
    Immediate(String),
    Flags(Cc),
}

/// Whether a constraint is braces around a name, and that name.
fn braced(codes: &str) -> Option<&str> {
    codes.strip_prefix('{')?.strip_suffix('}')
}

fn named_register(name: &str) -> Option<PReg> {
    let sizes = [Size::Byte, Size::Word, Size::Long, Size::Quad];
    let name = name.to_ascii_lowercase().replace("ymm", "xmm").replace("zmm", "xmm");
    (0..16)
        .flat_map(|number| [general(number), xmm(number)])
        .find(|&register| sizes.iter().any(|&size| register_name(register, size) == name))
}

/// `{@ccz}` and the like.
fn flag_output(codes: &str) -> Option<Cc> {
    let name = braced(codes)?.strip_prefix("@cc")?;
    let plain = |name: &str| {
        let name = match name {
            "z" => "e",
            "c" => "b",
            other => other,
        };
        Cc::ALL.into_iter().find(|cc| cc.suffix() == name)
    };
    plain(name).or_else(|| plain(name.strip_prefix('n')?).map(Cc::negated))
}

/// The registers that no constraint has named or taken.
struct Pool(PRegSet);

impl Pool {
    fn take(&mut self, codes: &str, class: RegClass) -> Result<PReg> {
        let named = |letter| codes.contains(letter);
        let candidates: Vec<PReg> = match (braced(codes), class) {
            (Some(name), _) => match named_register(name)
                .filter(|register| register.class() == class && ![RSP, RBP].contains(register))
            {
                Some(register) => return Ok(register),
                None => Vec::new(),
            },
            (_, RegClass::Float) if codes.contains(['x', 'v', 'X']) => caller_saved(class).into_iter().collect(),
            (_, RegClass::Int) if codes.contains(['r', 'q', 'l', 'g', 'X', 'p']) => {
                caller_saved(class).into_iter().chain(CALLEE_SAVED).collect()
            }
            (_, RegClass::Int) if named('Q') => vec![RAX, RCX, RDX, RBX],
            (_, RegClass::Int) if named('R') => vec![RAX, RCX, RDX, RSI, RDI, RBX],
            _ => Vec::new(),
        };
        let Some(register) = candidates.into_iter().find(|&register| self.0.contains(register)) else {
            return unsupported(format!(
                "inline assembly with the constraint `{}` on this operand",
                codes.escape_debug()
            ));
        };
        self.0.remove(register);
        Ok(register)
    }
}

impl Selector<'_> {
    pub(super) fn inline_assembly(&self, call: Inst) -> Option<InlineAsm> {
        match self.function.constant(self.function.operand(call, 0))?.kind {
            ConstantKind::Asm(assembly) => Some(assembly),
            _ => None,
        }
    }

    pub(super) fn assembly_statement(&mut self, inst: Inst, assembly: InlineAsm) -> Result<Registers> {
        let constraints = String::from_utf8_lossy(&self.context[assembly.constraints]);
        let (clobbers, operands): (Vec<&str>, Vec<&str>) = constraints
            .split(',')
            .filter(|constraint| !constraint.is_empty())
            .partition(|constraint| constraint.starts_with('~'));
        // Of several alternatives, the first will do.
        let operands: Vec<(&str, &str)> = (operands.into_iter())
            .map(|constraint| constraint.split('|').next().unwrap_or_default())
            .map(|constraint| {
                constraint.split_at(constraint.find(|letter| !"=&*%".contains(letter)).unwrap_or(constraint.len()))
            })
            .collect();
        let mut clobbered: PRegSet =
            clobbers.iter().filter_map(|clobber| named_register(braced(&clobber[1..])?)).collect();
        if clobbered.contains(RBP) {
            return unsupported("inline assembly that overwrites `rbp`");
        }
        clobbered.remove(RSP);
        let named: PRegSet =
            operands.iter().filter_map(|(_, codes)| named_register(braced(codes)?)).chain([RSP, RBP]).collect();
        let mut pool = Pool((named | clobbered).invert());

        let (mut arguments, mut results) =
            (self.function.call_args(inst).iter().copied(), leaves(self.types, self.function.ty(inst))?.into_iter());
        let (mut filled, mut inputs, mut outputs) = (Vec::<Filled>::new(), Vec::new(), Vec::new());
        for (marks, codes) in operands {
            let operand = if marks.contains('=') && !marks.contains('*') {
                let Some(result) = results.next() else {
                    return unsupported("inline assembly with more outputs than results");
                };
                let output = flag_output(codes)
                    .map_or_else(|| in_register(&mut pool, codes, result.scalar), |cc| Ok(Filled::Flags(cc)))?;
                outputs.push(output.clone());
                output
            } else {
                let Some(value) = arguments.next() else { return unsupported("inline assembly that jumps") };
                let input = self.assembly_input(&mut pool, &filled, (marks, codes), value)?;
                if let Filled::Register(register, _) | Filled::Memory(register) = input {
                    inputs.push((self.register(value)?, register));
                }
                input
            };
            filled.push(operand);
        }
        let syntax = if assembly.intel_dialect { Syntax::Intel } else { Syntax::Att };
        let Ok(template) = str::from_utf8(&self.context[assembly.template]) else {
            return unsupported("inline assembly that is not UTF-8");
        };
        let text = fill_template(template, &filled, syntax)?;

        inputs.into_iter().for_each(|(value, register)| self.code.read_fixed(value, register));
        let define = |output: &Filled| match *output {
            Filled::Register(register, _) => {
                clobbered.remove(register);
                Ok(self.code.write_fixed(register))
            }
            Filled::Flags(cc) => Err(cc),
            _ => unreachable!("a direct output is a register or a flag"),
        };
        let defined: Vec<_> = outputs.iter().map(define).collect();
        let machine = &mut self.code.function;
        machine.uses_stack_below |= !text.trim().is_empty();
        machine.inline_assembly.push(Verbatim { text, syntax });
        let statement = Mnemonic::Verbatim(machine.inline_assembly.len() as u32 - 1);
        self.code.open.clobbers = clobbered;
        self.code.line(statement, []).finish();
        Ok(defined.into_iter().map(|output| output.unwrap_or_else(|cc| self.code.set_if(Condition::Is(cc)))).collect())
    }

    fn assembly_input(
        &self,
        pool: &mut Pool,
        earlier: &[Filled],
        (marks, codes): (&str, &str),
        value: Value,
    ) -> Result<Filled> {
        let (scalar, letters) = (self.scalar(value)?, if braced(codes).is_some() { "" } else { codes });
        let constant = value.constant().and_then(|constant| Relative::of(self.module, constant));
        let needs_immediate = !letters.contains(['r', 'q', 'g']);
        match (codes.parse::<usize>().ok().map(|tied| earlier.get(tied)), constant) {
            _ if marks.contains('*') && letters.contains(['m', 'o', 'g', 'X']) => {
                pool.take("r", RegClass::Int).map(Filled::Memory)
            }
            _ if marks.contains('*') => unsupported("inline assembly with a register operand that is passed in memory"),
            (Some(Some(&Filled::Register(register, size))), _)
                if register.class() == scalar.class() && scalar.registers() == 1 =>
            {
                Ok(Filled::Register(register, size))
            }
            (_, Some(Relative { plus, minus: None, offset }))
                if letters.contains(['i', 'n', 's', 'e', 'Z', 'I', 'J', 'K', 'L', 'M', 'N', 'O', 'X'])
                    && (needs_immediate || plus.is_none() && i32::try_from(offset).is_ok()) =>
            {
                // An `i1` is 1 here, not -1.
                let offset = if scalar == Scalar::Int(1) { offset & 1 } else { offset };
                let number = if letters.contains(['N', 'Z', 'L']) {
                    offset & (u64::MAX >> (64 - scalar.bits())) as i64
                } else {
                    offset
                };
                Ok(Filled::Immediate(match plus.map(|anchor| anchor.symbol(self.module)).transpose()? {
                    Some(symbol) if number == 0 => symbol,
                    Some(symbol) => format!("{symbol}{number:+}"),
                    None => number.to_string(),
                }))
            }
            _ => in_register(pool, codes, scalar),
        }
    }
}

fn in_register(pool: &mut Pool, codes: &str, scalar: Scalar) -> Result<Filled> {
    if scalar.registers() != 1 {
        return unsupported("inline assembly with an operand that needs more than one register");
    }
    Ok(Filled::Register(pool.take(codes, scalar.class())?, Size::holding(scalar.bits())))
}

/// `$$` is a dollar, `$( a $| b $)` has a spelling for each syntax, and `$0` or `${0:k}` is an operand.
fn fill_template(template: &str, operands: &[Filled], syntax: Syntax) -> Result<String> {
    let (mut text, mut rest, mut variant) = (String::new(), template, None);
    loop {
        let is_shown = variant.is_none_or(|variant| variant == usize::from(syntax == Syntax::Intel));
        let (plain, escape) = rest.split_once('$').map_or((rest, None), |(plain, escape)| (plain, Some(escape)));
        text.extend(is_shown.then_some(plain));
        let Some(escape) = escape else { return Ok(text) };
        let length = match escape.chars().next() {
            Some('{') => escape.find('}').map_or(escape.len(), |end| end + 1),
            Some('0'..='9') => escape.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(escape.len()),
            other => other.map_or(0, char::len_utf8),
        };
        let (reference, after) = escape.split_at(length);
        rest = after;
        match reference {
            "(" => variant = Some(0),
            "|" if variant.is_some() => variant = variant.map(|variant| variant + 1),
            ")" => variant = None,
            _ if !is_shown => {}
            "$" | "|" => text += reference,
            "{:uid}" => text.push(Verbatim::UNIQUE),
            "{:comment}" => text.push('#'),
            "{:private}" => text += ".L",
            _ => {
                let inner = braced(reference).unwrap_or(reference);
                let (index, modifier) = inner.split_once(':').unwrap_or((inner, ""));
                let spelled = index.parse().ok().and_then(|index: usize| spell(operands.get(index)?, modifier, syntax));
                let Some(spelled) = spelled else {
                    return unsupported(format!("`${}` in inline assembly", reference.escape_debug()));
                };
                text += &spelled;
            }
        }
    }
}

fn spell(operand: &Filled, modifier: &str, syntax: Syntax) -> Option<String> {
    let is_att = syntax == Syntax::Att;
    let sigil = if is_att { "%" } else { "" };
    let size = ["b", "w", "k", "q", "x"].iter().position(|known| *known == modifier);
    let size = size.map(|index| [Size::Byte, Size::Word, Size::Long, Size::Quad, Size::Vector][index]);
    let is_plain = modifier.is_empty() || size.is_some();
    Some(match (operand, modifier) {
        (&Filled::Register(register, own), _) if is_plain => {
            [sigil, register_name(register, size.unwrap_or(own))].concat()
        }
        (&Filled::Register(register, _), "h") => {
            [sigil, ["ah", "ch", "dh", "bh"].get(register.hw_enc()).filter(|_| register.class() == RegClass::Int)?]
                .concat()
        }
        (&Filled::Register(register, _), "a") | (&Filled::Memory(register), _) if is_plain || modifier == "a" => {
            let name = register_name(register, Size::Quad);
            if is_att { format!("(%{name})") } else { format!("[{name}]") }
        }
        (Filled::Immediate(value), "c" | "P") => value.clone(),
        (Filled::Immediate(value), _) if is_plain => [if is_att { "$" } else { "" }, value].concat(),
        _ => return None,
    })
}
