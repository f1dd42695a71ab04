//! `switch`: a binary search over the sorted cases, down to a few compares or a dense run, which gets a jump table.

use ir_syntax::ir::{Block, Const, Inst, IntPredicate, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::Selector;
use crate::x86::Result;
use crate::x86::machine::Mnemonic::{Conditional, Extend, Label, Plain, Sized};
use crate::x86::machine::{Address, Arg, Base, Early, Ending, JumpTable};
use crate::x86::registers::Size::{Long, Quad};
use crate::x86::registers::{Cc, R10, R11, Size};
use crate::x86::scalar::Scalar;

const LEAST_FOR_TABLE: usize = 4;
/// A table may have this many entries for each run of cases.
const TABLE_SPARSENESS: i128 = 10;
const MOST_IN_A_ROW: usize = 3;
/// The default's index among the successors.
const DEFAULT: usize = 0;

const SCRATCH: Arg = Arg::Fixed(R11, Quad);
const INDEX: Arg = Arg::Fixed(R10, Quad);

/// Consecutive cases, read as unsigned, with the same target: its index among the successors.
#[derive(Clone, Copy)]
struct Run {
    first: u64,
    last: u64,
    target: usize,
}

/// What is searched for.
#[derive(Clone, Copy)]
struct Subject {
    value: Arg,
    /// The default is `unreachable`.
    is_some_case: bool,
}

impl Selector<'_> {
    pub(super) fn switch(&mut self, inst: Inst) -> Result<()> {
        let (function, value) = (self.function, self.function.operand(inst, 0));
        let mut targets: Vec<Block> = Vec::new();
        let mut indices = FxHashMap::<Block, usize>::default();
        for target in function.successors(self.block) {
            targets.extend((*indices.entry(target).or_insert(targets.len()) == targets.len()).then_some(target));
        }
        let is_some_case =
            function.first_inst(targets[DEFAULT]).is_some_and(|first| function.op(first) == Op::Unreachable);
        let edges = targets.into_iter().map(|target| self.edge(target)).collect::<Result<_>>()?;
        let cases = function.switch_cases(inst).map(|(case, target)| (case, indices[&target]));
        let cases: Vec<(Const, usize)> = cases.filter(|case| case.1 != DEFAULT).collect();

        let value = match self.scalar(value)? {
            Scalar::Wide(_) => self.wide_case(value, &cases)?,
            _ => value,
        };
        let is_wide = self.ty(value) != function.ty(function.operand(inst, 0));
        let mut runs = Vec::with_capacity(cases.len());
        for (case, target) in cases {
            let number = if is_wide { Some(target as u128) } else { self.context[case].as_unsigned() };
            let Some(number) = number else { return crate::x86::unsupported("a case that is no plain integer") };
            runs.push(Run { first: number as u64, last: number as u64, target });
        }
        runs.sort_unstable_by_key(|run| run.first);
        runs.dedup_by(|next, run| {
            let continues = next.target == run.target && next.first - run.last <= 1;
            run.last = if continues { next.last } else { run.last };
            continues
        });
        let (size, value) = (Size::working(self.width(value)), self.extended(value, false, Quad)?);
        let value = self.code.read_throughout(value, size);
        self.search(Subject { value, is_some_case }, &runs);
        self.code.end_block(Ending::Switch, edges);
        Ok(())
    }

    /// The index of the successor that a wide value leads to.
    fn wide_case(&mut self, value: Value, cases: &[(Const, usize)]) -> Result<Value> {
        cases.iter().try_fold(self.int(Type::I32, DEFAULT as i128), |found, &(case, target)| {
            let matches = self.icmp(IntPredicate::Eq, value, case.into())?;
            self.choice(matches, self.int(Type::I32, target as i128), found)
        })
    }

    fn with_number(&mut self, name: &'static str, register: Arg, number: u64) {
        let number = if register.size() == Some(Long) { (number as i32).into() } else { number as i64 };
        let mut operand = Arg::Immediate(number);
        if i32::try_from(number).is_err() {
            self.code.line(Sized("movabs"), [SCRATCH, operand]).open.clobbers.add(R11);
            operand = SCRATCH;
        }
        self.code.line(Sized(name), [register, operand]);
    }

    /// The value's distance from `first`.
    fn counted_from(&mut self, value: Arg, first: u64) -> Arg {
        if first == 0 {
            return value;
        }
        let distance = INDEX.sized(value.size().unwrap_or(Quad));
        self.code.line(Sized("mov"), [distance, value]).open.clobbers.add(R10);
        self.with_number("sub", distance, first);
        distance
    }

    /// It recurses only as deep as the logarithm of the number of runs.
    fn search(&mut self, subject: Subject, runs: &[Run]) {
        if let [Run { first, .. }, .., Run { last, .. }] = *runs
            && runs.len() >= LEAST_FOR_TABLE
            && i128::from(last - first) < TABLE_SPARSENESS * runs.len() as i128
        {
            return self.jump_table(subject, first, last, runs);
        }
        if runs.len() <= MOST_IN_A_ROW {
            let (tested, otherwise) = match runs.split_last() {
                Some((last, rest)) if subject.is_some_case => (rest, last.target),
                _ => (runs, DEFAULT),
            };
            for &Run { first, last, target } in tested {
                let (start, cc) = if first == last { (0, Cc::Equal) } else { (first, Cc::BelowOrEqual) };
                let distance = self.counted_from(subject.value, start);
                self.with_number("cmp", distance, last - start);
                self.code.line(Conditional("j", cc), [Arg::Successor(target)]);
            }
            self.code.line(Plain("jmp"), [Arg::Successor(otherwise)]);
            return;
        }
        let ((lower, upper), upper_label) = (runs.split_at(runs.len() / 2), Arg::Label(self.code.label()));
        self.with_number("cmp", subject.value, upper[0].first);
        self.code.line(Conditional("j", Cc::AboveOrEqual), [upper_label]);
        self.search(subject, lower);
        self.code.line(Label, [upper_label]);
        self.search(subject, upper);
    }

    /// Entries are distances from the table, so that it needs no relocation.
    fn jump_table(&mut self, subject: Subject, first: u64, last: u64, runs: &[Run]) {
        // A few more entries cost less than a subtraction.
        let first = if first < TABLE_SPARSENESS as u64 { 0 } else { first };
        let mut entries = vec![DEFAULT; (last - first + 1) as usize];
        runs.iter()
            .for_each(|run| entries[(run.first - first) as usize..=(run.last - first) as usize].fill(run.target));
        let label = self.code.label();
        self.code.function.tables.push(JumpTable { label, block: self.code.block, first: first.into(), entries });
        let index = self.counted_from(subject.value, first);
        if !subject.is_some_case {
            self.with_number("cmp", index, last - first);
            self.code.line(Conditional("j", Cc::Above), [Arg::Successor(DEFAULT)]);
        }
        let index = if let Arg::Slot(slot, _) = index { Early::Slot(slot) } else { Early::Fixed(R10) };
        self.code.line(Sized("lea"), [SCRATCH, Arg::Memory(Address::new(Base::Label(label), 0), None)]);
        self.code.line(
            Extend { signed: true },
            [INDEX, Arg::Memory(Address { base: Base::Fixed(R11), index: Some((index, 4)), offset: 0 }, Some(Long))],
        );
        self.code.line(Sized("add"), [INDEX, SCRATCH]).line(Plain("jmp"), [INDEX]);
        self.code.open.clobbers = [R10, R11].into_iter().collect();
    }
}
