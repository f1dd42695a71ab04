//! Drops a compare whose answer is still in the flags, also from the one block that leads to its own.

use super::{Arranged, Kind};
use crate::codegen::machine::{Action, Arg, Line};
use crate::codegen::registers::{Reg, RegSet};

/// What a line does, as far as the flags go.
pub(crate) enum FlagEffect {
    /// It only sets them, by its arguments.
    Compares,
    /// It leaves them alone, and writes these registers.
    Keeps(RegSet),
    /// The next line does not follow it.
    Leaves,
    Loses,
}

fn registers(args: &[Arg]) -> impl Iterator<Item = Reg> + '_ {
    args.iter().filter_map(|arg| if let Arg::Real(register, _) = *arg { Some(register) } else { None })
}

/// How many jumps lead to each block. One that a table names has any number.
fn count_jumps<O>(code: &Arranged<O>, blocks: usize) -> Vec<u32> {
    let (mut counts, tabled) = (vec![0; blocks], code.targets.iter().flat_map(|entry| entry.1.iter().copied()));
    tabled.chain(code.call_sites.iter().map(|site| site.pad)).for_each(|block| counts[block] = 2);
    for statement in &code.statements {
        if let Kind::Line(line) = &statement.kind {
            line.args.iter().rev().map_while(|arg| arg.block()).for_each(|block| counts[block] += 1);
        }
    }
    counts
}

pub(crate) fn drop_repeated<O: PartialEq>(
    code: &mut Arranged<O>,
    blocks: usize,
    effect: impl Fn(&O, &[Arg]) -> FlagEffect,
) {
    let (jumps, mut on_entry) = (count_jumps(code, blocks), vec![None::<&Line<O>>; blocks]);
    let (mut known, mut falls_through, mut repeated) = (None::<&Line<O>>, true, Vec::new());
    for (place, statement) in code.statements.iter().enumerate() {
        match &statement.kind {
            &Kind::Block(block) => match (jumps[block], std::mem::replace(&mut falls_through, true)) {
                (0, true) => {}
                (1, false) => known = on_entry[block],
                _ => known = None,
            },
            Kind::Line(line @ Line { action: Action::Do(opcode), args }) => {
                let effect = effect(opcode, args);
                falls_through = !matches!(effect, FlagEffect::Leaves);
                match effect {
                    FlagEffect::Compares if known == Some(line) => repeated.push(place),
                    FlagEffect::Compares => {
                        known = Some(line).filter(|_| !args.iter().any(|arg| matches!(arg, Arg::Memory(..))))
                    }
                    FlagEffect::Keeps(written) => {
                        _ = known.take_if(|it| registers(&it.args).any(|it| written.contains(it)))
                    }
                    FlagEffect::Leaves | FlagEffect::Loses => known = None,
                }
                if let Some(target) = args.last().and_then(|arg| arg.block()) {
                    on_entry[target] = known;
                }
            }
            Kind::Line(_) => (known, falls_through) = (None, true),
            _ => {}
        }
    }
    if !repeated.is_empty() {
        let mut places = 0..;
        code.statements.retain(|_| places.next().is_some_and(|place| repeated.binary_search(&place).is_err()));
    }
}
