//! Shortens arranged code, a line or two neighbours at a time. These are the choices that depend on which registers
//! the allocator gave, or on whether the flags are in use. Jumps are left as the emit plan has them.
//!
//! It walks backwards, and so always knows whether a later line reads the flags. No block starts with them in use.

use regalloc2::PReg;

use super::arrange::{Kind, Statement};
use super::machine::Arg::{Fixed, Immediate, Memory};
use super::machine::Mnemonic::{Conditional, Plain, Sized};
use super::machine::{Address, Base};
use super::registers::Cc;
use super::registers::Size::{Long, Quad};

type Line = super::machine::Line<PReg>;

/// What the code after some point reads of the flags.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FlagUse {
    None,
    /// Only whether the result was zero or negative.
    Result,
    Any,
}

impl FlagUse {
    fn before(self, line: &Line) -> Self {
        match line.mnemonic {
            Conditional(_, Cc::Equal | Cc::NotEqual | Cc::Sign | Cc::NoSign) => self.max(Self::Result),
            _ if line.reads_flags() => Self::Any,
            Sized("cmp" | "test" | "add" | "sub" | "and" | "or" | "xor" | "neg" | "imul")
            | Plain("ucomiss" | "ucomisd" | "call" | "jmp" | "ret") => Self::None,
            _ => self,
        }
    }
}

pub(super) fn improve(statements: &mut Vec<Statement>) {
    let mut done = Vec::with_capacity(statements.len());
    let mut flags = FlagUse::None;
    while let Some(mut statement) = statements.pop() {
        match &mut statement.kind {
            Kind::Line(line) => {
                if let Some(shorter) = shorten(line, flags) {
                    *line = shorter;
                }
                if let Some(Statement { kind: Kind::Line(first), .. }) = statements.last_mut()
                    && let Some(both) = merge(first, line, flags)
                {
                    *first = both;
                    continue;
                }
                flags = flags.before(line);
            }
            Kind::Block(_) => flags = FlagUse::None,
            _ => {}
        }
        done.push(statement);
    }
    done.reverse();
    *statements = done;
}

fn shorten(line: &Line, flags: FlagUse) -> Option<Line> {
    match (line.mnemonic, &line.args[..]) {
        (Sized("cmp"), &[register @ Fixed(..), Immediate(0)]) => Some(Line::new(Sized("test"), [register; 2])),
        _ if flags != FlagUse::None => None,
        (Sized("mov"), &[register @ Fixed(_, Long | Quad), Immediate(0)]) => {
            Some(Line::new(Sized("xor"), [register.sized(Long); 2]))
        }
        (
            Sized("lea"),
            &[target @ Fixed(to, size), Memory(Address { base: Base::Register(base), index, offset }, _)],
        ) => {
            let addend = match (index, offset) {
                (None, 0) if to != base => return Some(Line::new(Sized("mov"), [target, Fixed(base, size)])),
                (None, _) if to == base => Immediate(offset.into()),
                (Some((index, 1)), 0) if to == base => Fixed(index, size),
                (Some((index, 1)), 0) if to == index => Fixed(base, size),
                _ => return None,
            };
            Some(Line::new(Sized("add"), [target, addend]))
        }
        _ => None,
    }
}

/// One line that does the work of two. `flags` is their use after the second.
fn merge(first: &Line, second: &Line, flags: FlagUse) -> Option<Line> {
    let (&[target, source], &[left, right]) = (&first.args[..], &second.args[..]) else { return None };
    match (first.mnemonic, second.mnemonic, target, source) {
        // Arithmetic has tested its result already.
        (Sized("add" | "sub" | "and" | "or" | "xor"), Sized("test"), ..)
            if [left, right] == [target; 2] && flags <= FlagUse::Result =>
        {
            Some(first.clone())
        }
        (Sized("mov"), Sized("mov"), Fixed(_, Quad), Fixed(..)) if [left, right] == [source, target] => {
            Some(first.clone())
        }
        // A copy that only makes room for a sum.
        (Sized("mov"), Sized("add"), Fixed(copy, Quad), Fixed(original, _)) if flags == FlagUse::None => {
            let start = Address::new(Base::Register(original), 0);
            let sum = match (left, right) {
                (Fixed(to, Long | Quad), Fixed(other, _)) if to == copy && other != copy => {
                    Address { index: Some((other, 1)), ..start }
                }
                _ => return None,
            };
            Some(Line::new(Sized("lea"), [left, Memory(sum, None)]))
        }
        _ => None,
    }
}
