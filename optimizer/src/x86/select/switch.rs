//! `switch`: a binary search over the sorted cases, down to a few compares or a dense run, which gets a jump table.

use ir_syntax::ir::{Block, Inst};
use rustc_hash::FxHashMap;

use super::Selector;
use crate::x86::Result;
use crate::x86::machine::Mnemonic::{Conditional, Extend, Label, Plain, Sized};
use crate::x86::machine::{Address, Arg, Base, Ending, JumpTable};
use crate::x86::registers::Size::Quad;
use crate::x86::registers::{Cc, R10, R11};
use crate::x86::scalar::Scalar;

const LEAST_FOR_TABLE: usize = 5;
/// A table may have this many entries for each case.
const TABLE_SPARSENESS: u64 = 4;
const MOST_IN_A_ROW: usize = 3;
/// The default's index among the successors.
const DEFAULT: usize = 0;

const SCRATCH: Arg = Arg::Fixed(R11, Quad);
const INDEX: Arg = Arg::Fixed(R10, Quad);

/// A case's value, and its target's index among the successors.
type Case = (i128, usize);

impl Selector<'_> {
    pub(super) fn switch(&mut self, inst: Inst) -> Result<()> {
        let (function, value) = (self.function, self.function.operand(inst, 0));
        let mut targets: Vec<Block> = Vec::new();
        let mut indices = FxHashMap::<Block, usize>::default();
        for target in function.successors(self.block) {
            targets.extend((*indices.entry(target).or_insert(targets.len()) == targets.len()).then_some(target));
        }
        let mut cases: Vec<Case> = Vec::new();
        for (case, target) in function.switch_cases(inst) {
            let Some(number) = self.context[case].as_signed() else {
                return crate::x86::unsupported("a case that is no plain integer");
            };
            cases.extend(Some((number, indices[&target])).filter(|case| case.1 != DEFAULT));
        }
        cases.sort_unstable();
        let edges = targets.into_iter().map(|target| self.edge(target)).collect::<Result<_>>()?;

        if let Scalar::Wide(_) = self.scalar(value)? {
            let pair = self.extended_pair(value, true)?;
            let [low, high] = pair.map(|half| self.code.read_throughout(half, Quad));
            for (number, target) in cases {
                let next = Arg::Label(self.code.label());
                self.compare_with(high, (number >> 64) as i64);
                self.code.line(Conditional("j", Cc::NotEqual), [next]);
                self.compare_with(low, number as i64);
                self.code.line(Conditional("j", Cc::Equal), [Arg::Successor(target)]).line(Label, [next]);
            }
            self.code.line(Plain("jmp"), [Arg::Successor(DEFAULT)]);
        } else {
            let value = self.extended(value, true, Quad)?;
            let value = self.code.read_throughout(value, Quad);
            self.search(value, &cases);
        }
        self.code.open.clobbers = [R10, R11].into_iter().collect();
        self.code.end_block(Ending::Switch, edges);
        Ok(())
    }

    fn with_number(&mut self, name: &'static str, register: Arg, number: i64) {
        match i32::try_from(number) {
            Ok(_) => self.code.line(Sized(name), [register, Arg::Immediate(number)]),
            Err(_) => self
                .code
                .line(Sized("movabs"), [SCRATCH, Arg::Immediate(number)])
                .line(Sized(name), [register, SCRATCH]),
        };
    }

    fn compare_with(&mut self, value: Arg, number: i64) {
        self.with_number("cmp", value, number);
    }

    /// It recurses only as deep as the logarithm of the number of cases.
    fn search(&mut self, value: Arg, cases: &[Case]) {
        if let [(first, _), .., (last, _)] = *cases
            && cases.len() >= LEAST_FOR_TABLE
            && last - first < i128::from(TABLE_SPARSENESS * cases.len() as u64)
        {
            return self.jump_table(value, first, last, cases);
        }
        if cases.len() <= MOST_IN_A_ROW {
            for &(number, target) in cases {
                self.compare_with(value, number as i64);
                self.code.line(Conditional("j", Cc::Equal), [Arg::Successor(target)]);
            }
            self.code.line(Plain("jmp"), [Arg::Successor(DEFAULT)]);
            return;
        }
        let ((lower, upper), upper_label) = (cases.split_at(cases.len() / 2), Arg::Label(self.code.label()));
        self.compare_with(value, upper[0].0 as i64);
        self.code.line(Conditional("j", Cc::GreaterOrEqual), [upper_label]);
        self.search(value, lower);
        self.code.line(Label, [upper_label]);
        self.search(value, upper);
    }

    /// Entries are distances from the table, so that it needs no relocation.
    fn jump_table(&mut self, value: Arg, first: i128, last: i128, cases: &[Case]) {
        let mut entries = vec![DEFAULT; (last - first + 1) as usize];
        cases.iter().for_each(|&(number, target)| entries[(number - first) as usize] = target);
        let label = self.code.label();
        self.code.function.tables.push(JumpTable { label, block: self.code.block, entries });
        self.code.line(Sized("mov"), [INDEX, value]);
        if first != 0 {
            self.with_number("sub", INDEX, first as i64);
        }
        self.compare_with(INDEX, (last - first) as i64);
        self.code.line(Conditional("j", Cc::Above), [Arg::Successor(DEFAULT)]);
        self.code.line(Sized("lea"), [SCRATCH, Arg::Memory(Address::new(Base::Label(label), 0), None)]);
        self.code.line(Extend { signed: true }, [INDEX, Arg::TableEntry { table: R11, index: R10 }]);
        self.code.line(Sized("add"), [INDEX, SCRATCH]).line(Plain("jmp"), [INDEX]);
    }
}
