//! Brings addresses and jumps within the reach of their instructions, once frame offsets and distances are known.

use rustc_hash::FxHashMap;

use super::immediates::{self, is_scaled, is_unscaled};
use super::opcodes::Opcode::{self, *};
use super::opcodes::{Detail, Effect, Line, Mnemonic};
use super::registers::SCRATCH;
use crate::codegen::arrange::{Arranged, Kind, Statement};
use crate::codegen::low::{Function, Piece, Verbatim};
use crate::codegen::machine::{Action, Address, Arg, Base, Register, Relocation, Test};
use crate::codegen::registers::Size::Quad;
use crate::codegen::registers::{Reg, Size};

/// The offsets from a symbol that every linker takes.
pub(crate) const SYMBOL_OFFSETS: std::ops::Range<i32> = 0..1 << 20;
/// How far `tbz` jumps, and the other conditional jumps, in instructions.
const SHORT: usize = 1 << 13;
const LONG: usize = 1 << 18;

pub(crate) fn fit_addresses(statements: &mut Vec<Statement<Mnemonic>>) {
    let mut fitter = Fitter { lines: Vec::new(), page: None };
    let capacity = statements.len() * 9 / 8;
    for statement in std::mem::replace(statements, Vec::with_capacity(capacity)) {
        match &statement.kind {
            Kind::Line(line) if fitter.fit(line) => {
                statements.extend(fitter.lines.drain(..).map(|line| Statement { kind: Kind::Line(line), ..statement }));
                continue;
            }
            Kind::Line(Line { action: Action::Do(Mnemonic(opcode, _)), args })
                if (opcode.row().effect != Effect::Bars || is_conditional(*opcode))
                    && !args.iter().any(|arg| matches!(arg, Arg::Real(SCRATCH, _))) => {}
            _ => fitter.page = None,
        }
        statements.push(statement);
    }
}

/// The code after `b` is reached only through a label, so it may count as conditional.
fn is_conditional(opcode: Opcode) -> bool {
    matches!(opcode, B | Cbz | Cbnz | Tbz | Tbnz)
}

struct Fitter {
    lines: Vec<Line>,
    /// The address whose page is in the scratch register.
    page: Option<Address>,
}

impl Fitter {
    /// Gives whether other lines must take this one's place.
    fn fit(&mut self, line: &Line) -> bool {
        match (line.action, &line.args[..]) {
            (Action::Do(Mnemonic(Adr, _)), &[Arg::Real(to, _), Arg::Memory(address, _)]) => self.locate(to, address),
            (
                Action::Do(Mnemonic(opcode @ (Ldr | Ldrs | Str), Detail::Plain | Detail::Exact)),
                &[data, Arg::Memory(address, Some(size))],
            ) => match address.base {
                Base::Register(_) if address.index.is_some() || is_scaled(address.offset.into(), size) => return false,
                Base::Register(Register::Real(base)) => self.far_access(opcode, data, base, address.offset, size),
                _ => self.symbol_access(opcode, data, address, size),
            },
            _ => return false,
        }
        true
    }

    fn sum(&mut self, to: Reg, from: Reg, offset: i32) {
        immediates::sum(&mut |line| self.lines.push(line), to, from, offset.into());
        self.page = None;
    }

    fn locate(&mut self, to: Reg, address: Address) {
        if let Base::Register(Register::Real(base)) = address.base {
            return self.sum(to, base, address.offset);
        }
        let folded = if SYMBOL_OFFSETS.contains(&address.offset) { address.offset } else { 0 };
        let (target, symbol) = (Arg::Real(to, Quad), Arg::Memory(Address::new(address.base, folded), None));
        self.lines.extend([
            Line::new(Adrp, &[target, symbol]),
            Line::new(Add.with(Detail::InPage), &[target, target, symbol]),
        ]);
        self.sum(to, to, address.offset - folded);
    }

    fn far_access(&mut self, opcode: Opcode, data: Arg, base: Reg, offset: i32, size: Size) {
        let access = |opcode, address| Line::new(opcode, &[data, Arg::Memory(address, Some(size))]);
        if is_unscaled(offset.into()) {
            let unscaled = [(Ldr, Ldur), (Ldrs, Ldurs)].into_iter().find(|pair| pair.0 == opcode);
            return self.lines.push(access(unscaled.map_or(Stur, |pair| pair.1), Address::at(base, offset)));
        }
        let rest =
            Some(offset & 0xFFF).filter(|&rest| offset.abs() >= 1 << 12 && is_scaled(rest.into(), size)).unwrap_or(0);
        self.sum(SCRATCH, base, offset - rest);
        self.lines.push(access(opcode, Address::at(SCRATCH, rest)));
    }

    fn symbol_access(&mut self, opcode: Opcode, data: Arg, address: Address, size: Size) {
        // An entry of a table of addresses is loaded through the register that it goes to.
        let is_entry = matches!(address.base, Base::Symbol(_, relocation) if relocation != Relocation::Direct);
        let page = if is_entry { data } else { Arg::Real(SCRATCH, Quad) };
        if is_entry || self.page.replace(address) != Some(address) {
            self.lines.push(Line::new(Adrp, &[page, Arg::Memory(address, None)]));
        }
        self.lines.push(Line::new(opcode.with(Detail::InPage), &[data, page, Arg::Memory(address, Some(size))]));
    }
}

/// At most how many instructions' room the user's own assembly takes.
fn length_of(verbatim: &Verbatim) -> usize {
    const REPEATING: [&str; 8] = [".space", ".skip", ".fill", ".zero", ".rept", ".irp", ".org", "align"];
    let length = |piece: &Piece| match piece {
        Piece::Text(text) if REPEATING.iter().any(|directive| text.contains(directive)) => LONG,
        Piece::Text(text) => text.len(),
        _ => 0,
    };
    verbatim.pieces.iter().map(length).sum()
}

fn opposite(Mnemonic(opcode, detail): Mnemonic) -> Option<(Mnemonic, usize)> {
    Some(match (opcode, detail) {
        (B, Detail::If(cc)) => (B.when(cc.negated()), LONG),
        (Cbz, _) => (Cbnz.into(), LONG),
        (Cbnz, _) => (Cbz.into(), LONG),
        (Tbz, _) => (Tbnz.into(), SHORT),
        (Tbnz, _) => (Tbz.into(), SHORT),
        _ => return None,
    })
}

/// A conditional jump that may not reach its target becomes its opposite, over a `b`. Distances are measured as if
/// all had done so, which takes one pass.
pub(crate) fn fit_jumps(code: &mut Arranged<Mnemonic>, low: &Function) {
    if 2 * code.statements.len() < SHORT && low.assembly.is_empty() {
        return;
    }
    let (mut places, mut blocks, mut labels, mut next) = (Vec::new(), FxHashMap::default(), FxHashMap::default(), 0);
    for statement in &code.statements {
        places.push(next);
        match &statement.kind {
            Kind::Block(id) => _ = blocks.insert(*id, next),
            Kind::Line(line) => match (line.action, &line.args[..]) {
                (Action::Do(mnemonic), _) => next += 1 + usize::from(opposite(mnemonic).is_some()),
                (Action::Verbatim(index), _) => next += length_of(&low.assembly[index as usize]),
                (_, &[Arg::Label(label)]) => _ = labels.insert(label, next),
                _ => {}
            },
            _ => {}
        }
    }
    let place_of = |target: &Arg| match target {
        Arg::Block(id) => blocks.get(id).copied(),
        Arg::Label(label) => labels.get(label).copied(),
        _ => None,
    };
    for (statement, place) in std::mem::take(&mut code.statements).into_iter().zip(places) {
        if let Kind::Line(Line { action: Action::Do(mnemonic), args }) = &statement.kind
            && let (Some((opposite, reach)), Some((target, tested))) = (opposite(*mnemonic), args.split_last())
            && place_of(target).is_none_or(|target| target.abs_diff(place) >= reach)
        {
            let skip = Arg::Label(code.labels);
            code.labels += 1;
            let lines = [Line::new(opposite, &[tested, &[skip]].concat()), Line::new(B, &[*target]), Line::label(skip)];
            code.statements.extend(lines.map(|line| Statement { kind: Kind::Line(line), ..statement }));
        } else {
            code.statements.push(statement);
        }
    }
}
