//! Control flow. Each block is run once in each iteration of its loops, in the merged state of the edges into it.

use ir_syntax::ir::{AttributeKind, Block, Inst, Op, Value};

use super::executor::Executor;
use super::record::Happening;
use crate::analysis::loops::Loop;
use crate::prove::limits::{Attempt, unsupported};
use crate::prove::symbolic::{Scalars, State, resampled};
use crate::prove::terms::Term;

const MAX_NESTING: u32 = 32;

impl Executor<'_, '_> {
    /// From the present state, until every path has ended or is cut.
    pub(super) fn run_frame(&mut self) -> Attempt {
        self.frame.waiting.insert(self.frame.function.entry(), vec![self.state.clone()]);
        let order = self.frame.cfg.reverse_postorder().to_vec();
        // Only a cycle with several entries leaves something for a further round.
        for _ in 0..=self.world.strategy.unroll {
            self.run_blocks(&order, None)?;
        }
        let left = std::mem::take(&mut self.frame.waiting).into_values().flatten();
        self.run.cuts.extend(left.map(|state| state.guard(self.t)));
        Ok(())
    }

    fn run_blocks(&mut self, blocks: &[Block], around: Option<Loop>) -> Attempt {
        for &block in blocks {
            let loops = &self.frame.loops;
            match loops.headed_by(block) {
                _ if !self.frame.waiting.contains_key(&block) => {}
                _ if loops.innermost(block) == around => self.run_block(block)?,
                Some(inner) if loops.parent(inner) == around => self.run_loop(inner)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn run_loop(&mut self, id: Loop) -> Attempt {
        if self.frame.loops.depth(id) > MAX_NESTING {
            return Err(unsupported(format_args!("loops that are nested over {MAX_NESTING} deep")));
        }
        let (header, blocks) = (self.frame.loops.header(id), self.frame.loops.blocks(id).to_vec());
        let (mut iterations, mut last): (_, Option<State>) = (0, None);
        while let Some(state) = self.entered(header) {
            let (guard, last) = (state.guard(self.t), last.replace(state.clone()));
            let last = last.filter(|last| last.guard(self.t) == guard);
            if last
                .as_ref()
                .is_some_and(|last| (&last.passed, last.memory, last.time) == (&state.passed, state.memory, state.time))
            {
                self.spin(id, state);
                break;
            } else if last.is_some() && self.free_iterations > 0 {
                self.free_iterations -= 1;
            } else if iterations > self.world.strategy.unroll {
                self.run.cuts.push(guard);
                break;
            } else {
                iterations += 1;
            }
            self.frame.waiting.insert(header, vec![state]);
            self.run_blocks(&blocks, Some(id))?;
        }
        Ok(())
    }

    /// An iteration has changed nothing, so the loop never ends.
    fn spin(&mut self, id: Loop, state: State) {
        let (function, always) = (self.frame.function, self.t.truth(true));
        self.state = state;
        for latch in self.frame.loops.latches(id).to_vec() {
            function.terminator(latch).into_iter().for_each(|branch| self.claim_attachments(branch, None));
        }
        if self.side.module.has_attribute(function.header().attributes, AttributeKind::MustProgress) {
            self.undefined_if(always, "a loop never ends, and the function is `mustprogress`");
        } else if self.side.is_source {
            // LLVM takes many such loops to end, so this refutes nothing.
            self.run.cuts.push(self.guard());
        } else {
            self.end(Happening::Halt, always, Scalars::new());
        }
    }

    fn entered(&mut self, block: Block) -> Option<State> {
        let mut states = self.frame.waiting.remove(&block)?;
        if states.len() > 1 {
            // A merged value is a new one, and must share no `undef` with the earlier uses of its parts.
            let shared = states[0].carried.clone();
            let differing: Vec<Inst> = shared
                .keys()
                .copied()
                .filter(|inst| states.iter().any(|it| it.carried.get(inst) != shared.get(inst)))
                .collect();
            for (_, value) in
                states.iter_mut().flat_map(|it| &mut it.carried).filter(|entry| differing.contains(entry.0))
            {
                *value = resampled(self.t, value);
            }
        }
        State::merge_all(self.t, &mut self.world.memories, states)
    }

    fn run_block(&mut self, block: Block) -> Attempt {
        let Some(state) = self.entered(block) else { return Ok(()) };
        self.state = state;
        let (function, mut passed) = (self.frame.function, std::mem::take(&mut self.state.passed).into_iter());
        for inst in function.insts(block) {
            self.world.deadline.check().and(self.t.check_size())?;
            if self.t.is_zero(self.guard()) {
                break;
            }
            if self.depth == 0 {
                self.inst = Some(inst);
            }
            match function.op(inst) {
                Op::Phi | Op::LandingPad => {
                    let value = self.under_fast_math(inst, function.ty(inst), passed.next().unwrap_or_default())?;
                    self.define(inst, value);
                }
                op if op.is_terminator() => self.leave(inst)?,
                _ => self.instruction(inst)?,
            }
        }
        Ok(())
    }

    /// Takes an edge where the condition holds. The present state stays as it is.
    pub(super) fn jump(&mut self, from: Inst, to: Block, condition: Term, passes: Option<Scalars>) -> Attempt {
        let (function, mut state) = (self.frame.function, self.state.clone());
        state.narrow(self.t, condition);
        if self.t.is_zero(state.guard(self.t)) {
            return Ok(());
        }
        for phi in function.phis(to) {
            let entry = function.phi_entries(phi).find(|entry| entry.block == function.block_of(from));
            state.passed.push(self.operand(entry.ok_or_else(|| unsupported("a phi that lacks an entry"))?.value)?);
        }
        // A landing pad follows the phis, and takes its value as they do.
        state.passed.extend(passes);
        self.frame.waiting.entry(to).or_default().push(state);
        Ok(())
    }

    fn leave(&mut self, inst: Inst) -> Attempt {
        const BRANCHES: &str = "it branches on poison or `undef`";
        let (t, function) = (self.t, self.frame.function);
        if let Some(target) = function.jump_target(inst) {
            return self.jump(inst, target, t.truth(true), None);
        }
        if let Some((condition, yes, no)) = function.conditional_branch(inst) {
            let condition = self.scalar_operand(condition)?;
            let condition = self.demand(condition, BRANCHES).bits;
            return self.jump(inst, yes, condition, None).and_then(|()| self.jump(inst, no, t.not(condition), None));
        }
        match (function.op(inst), function.operands(inst)) {
            (Op::Switch, &[value, Value::Block(default), ..]) => {
                let value = self.scalar_operand(value)?;
                let (value, mut is_other) = (self.demand(value, BRANCHES).bits, t.truth(true));
                let mut targets = std::collections::BTreeMap::<Block, Term>::new();
                for (case, target) in function.switch_cases(inst).filter(|case| case.1 != default) {
                    let is_this = t.equal(value, self.scalar_operand(case.into())?.bits);
                    targets.entry(target).and_modify(|any| *any = t.or(*any, is_this)).or_insert(is_this);
                    is_other = t.unless(is_other, is_this);
                }
                targets
                    .into_iter()
                    .chain([(default, is_other)])
                    .try_for_each(|(target, condition)| self.jump(inst, target, condition, None))?;
            }
            (Op::Ret, values) => {
                self.state.passed = values.iter().map(|&value| self.operand(value)).collect::<Attempt<_>>()?;
                self.frame.returns.push((inst, self.state.clone()));
            }
            (Op::Unreachable, _) => self.undefined_if(t.truth(true), "it is reached"),
            (Op::Resume, &[exception]) if self.depth == 0 => {
                let exception = self.operand(exception)?;
                self.end(Happening::Unwind, t.truth(true), exception);
            }
            (Op::Invoke(_), &[.., Value::Block(next), _]) => {
                self.instruction(inst)?;
                self.jump(inst, next, t.truth(true), None)?;
            }
            (op, _) => return Err(unsupported(format_args!("`{}`", op.name()))),
        }
        Ok(())
    }
}
