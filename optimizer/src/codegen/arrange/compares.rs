//! Drops a compare whose answer is still in the flags, also from the one block that leads to its own.

use rustc_hash::FxHashMap;

use super::{Arranged, Kind};
use crate::codegen::low::BlockId;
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
fn count_jumps<O>(code: &Arranged<O>) -> FxHashMap<BlockId, u32> {
    let tabled = code.targets.iter().flat_map(|entry| entry.1.iter().copied());
    let mut counts: FxHashMap<_, _> =
        tabled.chain(code.call_sites.iter().map(|site| site.pad)).map(|block| (block, 2)).collect();
    for statement in &code.statements {
        if let Kind::Line(line) = &statement.kind {
            for arg in &line.args {
                if let Arg::Block(block) = *arg {
                    *counts.entry(block).or_default() += 1;
                }
            }
        }
    }
    counts
}

pub(crate) fn drop_repeated<O: Clone + PartialEq>(code: &mut Arranged<O>, effect: impl Fn(&O, &[Arg]) -> FlagEffect) {
    let (jumps, mut on_entry) = (count_jumps(code), FxHashMap::<BlockId, Line<O>>::default());
    let (mut known, mut falls_through) = (None::<Line<O>>, true);
    code.statements.retain(|statement| {
        match &statement.kind {
            Kind::Block(block) => match (jumps.get(block), std::mem::replace(&mut falls_through, true)) {
                (None, true) => {}
                (Some(1), false) => known = on_entry.remove(block),
                _ => known = None,
            },
            Kind::Line(line @ Line { action: Action::Do(opcode), args }) => {
                let (before, effect) = (known.take(), effect(opcode, args));
                falls_through = !matches!(effect, FlagEffect::Leaves);
                known = match effect {
                    FlagEffect::Compares if before.as_ref() == Some(line) => {
                        known = before;
                        return false;
                    }
                    FlagEffect::Compares => {
                        Some(line).filter(|_| !args.iter().any(|arg| matches!(arg, Arg::Memory(..)))).cloned()
                    }
                    FlagEffect::Keeps(written) => {
                        before.filter(|it| !registers(&it.args).any(|it| written.contains(it)))
                    }
                    FlagEffect::Leaves | FlagEffect::Loses => None,
                };
                if let (Some(compare), Some(&Arg::Block(target))) = (&known, args.last()) {
                    on_entry.insert(target, compare.clone());
                }
            }
            Kind::Line(_) => (known, falls_through) = (None, true),
            _ => {}
        }
        true
    });
}
