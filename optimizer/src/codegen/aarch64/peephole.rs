//! Joins lines that stand near each other: a compare and its jump, two accesses, or an access and the step of its pointer.
//! Jumps stay where the emit plan has them, and no block starts with the flags in use.

use super::immediates::{is_paired, is_unscaled};
use super::opcodes::Opcode::{self, *};
use super::opcodes::{Detail, Effect, Line, Mnemonic};
use super::registers::{Cc, SP};
use crate::codegen::arrange::compares::FlagEffect;
use crate::codegen::arrange::{Kind, Statement};
use crate::codegen::machine::Arg::{Immediate, Memory, Real};
use crate::codegen::machine::{Action, Address, Arg, Base, Register};
use crate::codegen::registers::Size::{Long, Quad};
use crate::codegen::registers::{Class, Reg, RegSet, Size};

/// A line's partner is looked for among so many before it.
const WINDOW: usize = 8;

/// What a line reads and writes.
#[derive(Clone, Copy)]
struct Footprint {
    mentioned: RegSet,
    written: RegSet,
    effect: Effect,
    /// Where it loads or stores, and how many bytes.
    memory: Option<(Address, i32)>,
}

impl Footprint {
    /// `None` for what no line may move past.
    fn of(line: &Line) -> Option<Self> {
        if let Action::Do(mnemonic) = line.action { Self::with(mnemonic, &line.args) } else { None }
    }

    fn with(Mnemonic(opcode, detail): Mnemonic, args: &[Arg]) -> Option<Self> {
        let effect = opcode.row().effect;
        let results = match effect {
            Effect::Bars => return None,
            Effect::Compares | Effect::Stores => 0,
            Effect::SetsTwo => 2,
            _ => 1,
        };
        let moves = matches!(detail, Detail::MovesBefore | Detail::MovesAfter);
        let mut own = Self { mentioned: RegSet::EMPTY, written: RegSet::EMPTY, effect, memory: None };
        for (position, &arg) in args.iter().enumerate() {
            let mut note = |register| {
                own.mentioned.add(register);
                if position < results || moves && matches!(arg, Memory(..)) {
                    own.written.add(register);
                }
            };
            match arg {
                Real(register, _) => note(register),
                Memory(address, size) => {
                    address.map(|register| {
                        if let Register::Real(register) = register {
                            note(register)
                        }
                    });
                    own.memory = size.map(|size| (address, (position as u32 * size.bytes()) as i32));
                }
                _ => {}
            }
        }
        Some(own)
    }

    /// Whether two lines may change places, where neither is about the flags.
    fn commutes_with(&self, other: &Self) -> bool {
        let are_apart = match (self.memory, other.memory) {
            _ if self.effect != Effect::Stores && other.effect != Effect::Stores => true,
            (Some((one, bytes)), Some((another, others))) => {
                let is_alike = one.base == another.base && one.index.or(another.index).is_none();
                is_alike && (one.offset + bytes <= another.offset || another.offset + others <= one.offset)
            }
            _ => true,
        };
        are_apart && (self.written & other.mentioned).is_empty() && (self.mentioned & other.written).is_empty()
    }
}

/// A load or a store at a register plus an offset, which may be changed.
#[derive(Clone, Copy)]
struct Access<'a> {
    opcode: Opcode,
    data: &'a [Arg],
    base: Reg,
    offset: i32,
    size: Size,
}

impl<'a> Access<'a> {
    fn of(line: &'a Line) -> Option<Self> {
        let (opcode @ (Ldr | Ldrs | Str | Ldp | Stp), [data @ .., Memory(address, Some(size))]) = plain(line)? else {
            return None;
        };
        let Address { base: Base::Register(Register::Real(base)), index: None, offset } = *address else { return None };
        Some(Self { opcode, data, base, offset, size: *size })
    }

    fn class(&self) -> Class {
        if let Real(register, _) = self.data[0] { register.class() } else { Class::Int }
    }

    /// The same access, which also moves its register.
    fn moving(&self, detail: Detail, step: i32) -> Option<Line> {
        let fits = if self.data.len() == 2 { is_paired(step.into(), self.size) } else { is_unscaled(step.into()) };
        let is_data = self.data.iter().any(|data| matches!(*data, Real(register, _) if register == self.base));
        let args = [self.data, &[Memory(Address::at(self.base, step), Some(self.size))]].concat();
        (fits && !is_data && self.base != SP).then(|| Line::new(self.opcode.with(detail), &args))
    }
}

fn plain(line: &Line) -> Option<(Opcode, &[Arg])> {
    if let Action::Do(Mnemonic(opcode, Detail::Plain)) = line.action { Some((opcode, &line.args)) } else { None }
}

fn reads_flags(line: &Line) -> bool {
    matches!(line.action, Action::Do(Mnemonic(_, Detail::If(_))))
}

/// The register that a line moves by a constant, and how far.
fn as_step(line: &Line) -> Option<(Reg, i32)> {
    match plain(line)? {
        (opcode @ (Add | Sub), &[Real(to, Quad), Real(from, _), Immediate(step)]) if to == from => {
            Some((to, if opcode == Add { step } else { -step } as i32))
        }
        _ => None,
    }
}

pub(crate) fn flag_effect(&mnemonic: &Mnemonic, args: &[Arg]) -> FlagEffect {
    match (mnemonic, Footprint::with(mnemonic, args)) {
        (Mnemonic(Cmp | Cmn | Tst | Fcmp, _), _) => FlagEffect::Compares,
        (Mnemonic(B, Detail::If(_)) | Mnemonic(Cbz | Cbnz | Tbz | Tbnz, _), _) => FlagEffect::Keeps(RegSet::EMPTY),
        (Mnemonic(B | Br | Ret, _), _) => FlagEffect::Leaves,
        (_, Some(own)) if !matches!(own.effect, Effect::Scores | Effect::Compares) => FlagEffect::Keeps(own.written),
        _ => FlagEffect::Loses,
    }
}

pub(crate) fn improve(statements: &mut Vec<Statement<Mnemonic>>) {
    // One for each of the last statements, as far back as lines may move.
    let mut footprints = Vec::<Footprint>::new();
    let capacity = statements.len();
    for mut statement in std::mem::replace(statements, Vec::with_capacity(capacity)) {
        let mut recent = Recent { statements, footprints: &mut footprints };
        let Kind::Line(line) = &mut statement.kind else {
            footprints.clear();
            statements.push(statement);
            continue;
        };
        if recent.join(line) == Some(Joined::Earlier) {
            continue;
        }
        match Footprint::of(line) {
            Some(footprint) => footprints.push(footprint),
            None => footprints.clear(),
        }
        statements.push(statement);
    }
}

/// Which of two lines now does the work of both.
#[derive(PartialEq, Eq)]
enum Joined {
    Earlier,
    Later,
}

/// The lines before the one at hand. They are counted backwards from 0.
struct Recent<'a> {
    statements: &'a mut Vec<Statement<Mnemonic>>,
    footprints: &'a mut Vec<Footprint>,
}

impl Recent<'_> {
    fn footprints(&self) -> impl Iterator<Item = &Footprint> {
        self.footprints.iter().rev().take(WINDOW)
    }

    fn line(&self, back: usize) -> Option<&Line> {
        if let Kind::Line(line) = &self.statements[self.statements.len() - 1 - back].kind { Some(line) } else { None }
    }

    fn replace_earlier(&mut self, back: usize, both: Line) -> Option<Joined> {
        *self.footprints.iter_mut().nth_back(back)? = Footprint::of(&both)?;
        self.statements.iter_mut().nth_back(back)?.kind = Kind::Line(both);
        Some(Joined::Earlier)
    }

    fn replace_later(&mut self, back: usize, later: &mut Line, both: Line) -> Option<Joined> {
        self.statements.remove(self.statements.len() - 1 - back);
        self.footprints.remove(self.footprints.len() - 1 - back);
        *later = both;
        Some(Joined::Later)
    }

    fn last_mention(&self, register: Reg) -> Option<usize> {
        self.footprints().position(|footprint| footprint.mentioned.contains(register))
    }

    fn join(&mut self, line: &mut Line) -> Option<Joined> {
        if let Action::Do(Mnemonic(B, Detail::If(cc))) = line.action {
            return self.test_and_jump(line, cc);
        }
        if let Action::Do(Mnemonic(opcode @ (Cmp | Cmn), detail)) = line.action {
            return self.score_instead(if opcode == Cmp { [Sub, Subs] } else { [Add, Adds] }, detail, &line.args);
        }
        if let Some((pointer, step)) = as_step(line) {
            let back = self.last_mention(pointer)?;
            let access =
                Access::of(self.line(back)?).filter(|it| it.base == pointer && [0, step].contains(&it.offset))?;
            let both =
                access.moving(if access.offset == 0 { Detail::MovesAfter } else { Detail::MovesBefore }, step)?;
            return self.replace_earlier(back, both);
        }
        let access = Access::of(line)?;
        if let Some(back) = self.last_mention(access.base).filter(|_| access.offset == 0)
            && let Some((_, step)) = self.line(back).and_then(as_step)
            && let Some(both) = access.moving(Detail::MovesBefore, step)
        {
            return self.replace_later(back, line, both);
        }
        self.pair(line)
    }

    /// A compare is needless after the same subtraction, if that sets the flags.
    fn score_instead(&mut self, [silent, scoring]: [Opcode; 2], detail: Detail, args: &[Arg]) -> Option<Joined> {
        let read = Footprint::with(Cmp.into(), args)?.mentioned;
        let is_harmless =
            |it: &&Footprint| (it.written & read).is_empty() && !matches!(it.effect, Effect::Scores | Effect::Compares);
        let lines =
            (0..self.footprints().take_while(is_harmless).count()).map_while(|back| Some((back, self.line(back)?)));
        let (back, same) = (lines.take_while(|(_, line)| !reads_flags(line)))
            .find(|(_, line)| line.action == Action::Do(silent.with(detail)) && line.args[1..] == *args)?;
        self.replace_earlier(back, Line::new(scoring.with(detail), &same.args))
    }

    fn test_and_jump(&mut self, jump: &mut Line, cc: Cc) -> Option<Joined> {
        let back = self.footprints().position(|it| matches!(it.effect, Effect::Compares | Effect::Scores))?;
        let (opcode, &[tested @ Real(register, size), Immediate(number)]) = plain(self.line(back)?)? else {
            return None;
        };
        let is_undisturbed = |between: usize| {
            self.line(between).is_some_and(|line| !reads_flags(line))
                && self.footprints().nth(between).is_some_and(|it| !it.written.contains(register))
        };
        let on_bit = |opcode: Opcode, bit: u32| {
            Line::new(
                opcode,
                &[Real(register, if bit < 32 { Long } else { Quad }), Immediate(bit.into()), jump.args[0]],
            )
        };
        let both = match (opcode, cc) {
            _ if !(0..back).all(is_undisturbed) => return None,
            (Cmp, Cc::Equal | Cc::NotEqual) if number == 0 => {
                Line::new(if cc == Cc::Equal { Cbz } else { Cbnz }, &[tested, jump.args[0]])
            }
            (Cmp, Cc::Less | Cc::GreaterOrEqual) if number == 0 => {
                on_bit(if cc == Cc::Less { Tbnz } else { Tbz }, size.bits() - 1)
            }
            (Tst, Cc::Equal | Cc::NotEqual) if number.count_ones() == 1 => {
                on_bit(if cc == Cc::Equal { Tbz } else { Tbnz }, number.trailing_zeros())
            }
            _ => return None,
        };
        self.replace_later(back, jump, both)
    }

    /// Moves this access up to its neighbour in memory, or that one down to it.
    fn pair(&mut self, line: &mut Line) -> Option<Joined> {
        let own = Access::of(line).filter(|it| matches!(it.opcode, Ldr | Str) && it.size >= Long)?;
        let is_neighbour = |other: &Access<'_>| {
            (other.opcode, other.base, other.size, other.class()) == (own.opcode, own.base, own.size, own.class())
                && other.offset.abs_diff(own.offset) == own.size.bytes()
        };
        let (back, other) = (0..self.footprints().count())
            .find_map(|back| Some((back, Access::of(self.line(back)?).filter(is_neighbour)?)))?;
        let (later, earlier) = (Footprint::of(line)?, *self.footprints().nth(back)?);
        let [lower, upper] = if own.offset < other.offset { [own, other] } else { [other, own] };
        if !is_paired(lower.offset.into(), own.size) || !(earlier.written & later.mentioned).is_empty() {
            return None;
        }
        let args = [lower.data[0], upper.data[0], Memory(Address::at(own.base, lower.offset), Some(own.size))];
        let both = Line::new(if own.opcode == Ldr { Ldp } else { Stp }, &args);
        let between = || self.footprints().take(back);
        if between().any(|it| it.written.contains(own.base)) {
            None
        } else if between().all(|it| it.commutes_with(&later)) {
            self.replace_earlier(back, both)
        } else if between().all(|it| it.commutes_with(&earlier)) {
            self.replace_later(back, line, both)
        } else {
            None
        }
    }
}
