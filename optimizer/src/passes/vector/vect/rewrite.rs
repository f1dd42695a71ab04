//! Writes the checks, and a vector loop for each stage of a plan.

use cranelift_entity::SecondaryMap;
use ir_syntax::Module;
use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{BinaryOp, Block, Const, Flags, Inst, IntPredicate, Op, Symbol, Type, Value};
use ir_syntax::meaning::{self, Intrinsic};
use smallvec::SmallVec;

use super::groups::{Group, Shape};
use super::order::Check;
use super::plan::Plan;
use super::widen::{Carried, Last, Own, Varying};
use crate::analysis::evolution::{Affine, Atom, NoWrap};
use crate::analysis::loop_hints::{IS_VECTORIZED, NO_RUNTIME_UNROLLING};
use crate::analysis::reduction::Reduction;
use crate::passes::FunctionContext;
use crate::passes::loops::place::Place;
use crate::passes::vector::emit::{Emitter, identity};
use crate::passes::vector::graph::{Id, Kind};
use crate::transform::builder::Builder;
use crate::transform::expand::Expansion;
use crate::transform::rounds::{Rounds, Stage};
use crate::transform::{loop_forms, name_after};

pub(super) fn vectorize(cx: &mut FunctionContext<'_>, place: Place<'_>, plan: &Plan) {
    let new_id = || place.hints(cx).new_id("llvm.loop.vectorize.", &[IS_VECTORIZED, NO_RUNTIME_UNROLLING]);
    let (loop_ids, old_id): (Vec<_>, _) = (plan.stages.iter().map(|_| new_id()).collect(), new_id());
    let (editor, exit, expansion) = (&mut cx.editor, plan.counted.exit, Expansion::new(place.loops, place.id));
    let (preheader, like) = (loop_forms::preheader(editor, place.loops, place.id), exit.stay.compare);
    let back_edge = editor.terminator(place.loops.latches(place.id)[0]).expect("a latch ends in a branch");
    editor.set_attachment(back_edge, Symbol::LOOP, Some(old_id));

    // The old loop does at least one iteration, so that is left to it unless the rounds can lead past it.
    let counts_last = plan.widened.results.is_some();
    let mut builder = Builder { editor, block: preheader, like };
    let trips = expansion.trips(&mut builder, &plan.counted.count, counts_last, Type::I64);
    let mut rounds = Rounds::open(editor, place.blocks(), preheader, like, trips);
    if let Some(&fewest) = plan.stages.last().filter(|_| !plan.checks.is_empty() || !plan.assumed.is_empty()) {
        // A short run does not pay for the checks.
        let mut builder = rounds.builder(editor);
        let (fewest, name) = (builder.int(Type::I64, fewest.into()), cx.module.context().name("enough"));
        let enough = builder.compare(IntPredicate::Uge, trips, fewest, name);
        rounds.require(editor, enough, "vector.check");
        let safe = all_checks(&mut rounds.builder(editor), &expansion, place, plan);
        rounds.require(editor, safe, "vector.safe");
    }
    for ((&lanes, name), loop_id) in plan.stages.iter().zip(["vector", "tail"]).zip(loop_ids) {
        let stage = rounds.begin(editor, lanes, name);
        let (values, phis) = Default::default();
        let mut writer = Writer {
            editor,
            module: cx.module,
            plan,
            expansion: &expansion,
            rounds: &rounds,
            stage: &stage,
            lanes,
            values,
            phis,
        };
        let state = writer.write();
        let after = plan.widened.results.as_ref().map(|results| writer.leave(results, &state));
        rounds.end(editor, &stage, (stage.body, loop_id), &state, after);
    }
    rounds.close(editor, place.blocks(), &[]);
}

fn all_checks(builder: &mut Builder<'_>, expansion: &Expansion<'_>, place: Place<'_>, plan: &Plan) -> Value {
    let (context, count) = (builder.editor.context().clone(), &plan.counted.count);
    let passes = expansion.trips(builder, count, false, Type::I64);
    let mut conditions: Vec<Value> = plan
        .checks
        .iter()
        .map(|check| {
            // An address that no iteration uses may be poison.
            let expansion = expansion.freezing(check.is_guarded || !plan.counted.exit.is_at_bottom);
            are_apart(builder, &expansion, check, passes)
        })
        .collect();
    let iteration = Atom::Iteration(place.id);
    conditions
        .extend(plan.assumed.iter().map(|condition| stays_inside(builder, expansion, condition, iteration, passes)));
    let safe = conditions.into_iter().reduce(|all, one| builder.binary(BinaryOp::And, all, one, context.name("safe")));
    safe.expect("there is a check")
}

fn are_apart(builder: &mut Builder<'_>, expansion: &Expansion<'_>, check: &Check, passes: Value) -> Value {
    let context = builder.editor.context().clone();
    let (name, mut above_low) = (context.name("distance"), check.difference.clone());
    above_low.constant -= check.fixed.start();
    let plus_way = |builder: &mut Builder<'_>, value, bytes: i128| {
        let way = builder.binary(BinaryOp::Mul, passes, builder.int(Type::I64, bytes), context.name("way"));
        builder.binary(BinaryOp::Add, way, value, name)
    };
    let distance = expansion.integer(builder, &above_low, Type::I64, name);
    let distance = plus_way(builder, distance, check.downward);
    let width = builder.int(Type::I64, check.fixed.end() - check.fixed.start());
    let width = plus_way(builder, width, check.downward + check.upward);
    builder.compare(IntPredicate::Ugt, distance, width, context.name("apart"))
}

fn stays_inside(
    builder: &mut Builder<'_>,
    expansion: &Expansion<'_>,
    condition: &NoWrap,
    iteration: Atom,
    passes: Value,
) -> Value {
    let (range, name) = (condition.range, name_after(builder.editor, condition.value, "room"));
    let (first, step) = condition.sum.split(iteration).expect("the plan has split it");
    let step = step.as_constant().expect("the plan has a constant step");
    let first = expansion.freezing(true).integer(builder, &first, Type::I64, name);
    let limit = builder.int(Type::I64, range.limit(step));
    let (high, low) = if step > 0 { (limit, first) } else { (first, limit) };
    let (room, name) =
        (builder.binary(BinaryOp::Sub, high, low, name), name_after(builder.editor, condition.value, "fits"));
    let starts_inside =
        builder.compare(IntPredicate::Ule, room, builder.int(Type::I64, range.max() - range.min()), name);
    if step == 0 {
        return starts_inside;
    }
    let steps = builder.binary(BinaryOp::UDiv, room, builder.int(Type::I64, step.abs()), name);
    let ends_inside = builder.compare(IntPredicate::Ule, passes, steps, name);
    builder.binary(BinaryOp::And, starts_inside, ends_inside, name)
}

struct Writer<'a> {
    editor: &'a mut Editor,
    module: &'a Module,
    plan: &'a Plan,
    expansion: &'a Expansion<'a>,
    rounds: &'a Rounds,
    stage: &'a Stage,
    lanes: u32,
    values: SecondaryMap<Id, Option<Value>>,
    /// Each of the old header's phis that has a vector phi.
    phis: Vec<(Inst, Inst)>,
}

impl Writer<'_> {
    fn emitter(&mut self, block: Block, origin: Inst) -> Emitter<'_> {
        Emitter { editor: self.editor, module: self.module, position: Position::End(block), origin }
    }

    fn value(&self, id: Id) -> Value {
        self.values[id].expect("operands come first")
    }

    /// Fills the stage's blocks, and gives the state after it.
    fn write(&mut self) -> Vec<Value> {
        let (plan, stage, lanes) = (self.plan, self.stage, self.lanes);
        for &id in &plan.needed {
            let node = &plan.widened.graph[id];
            let operands: SmallVec<[Value; 3]> = node.operands.iter().map(|&operand| self.value(operand)).collect();
            let may_trap = matches!(
                node.kind,
                Kind::Op(Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem), _)
            );
            let block = if node.is_fixed && !may_trap && node.operands.iter().all(|&it| self.is_ready(it)) {
                stage.setup
            } else {
                stage.body
            };
            self.values[id] = Some(match node.kind {
                Kind::Own(own) => match &plan.widened.own[own] {
                    Own::Memory { group, varying } => self.memory(&plan.groups[*group], varying, &operands),
                    Own::Counter(affine) => self.counter(affine, node.element, node.origin),
                    &Own::Accumulator(phi) => self.accumulator(phi),
                    &Own::Previous(phi) => self.previous(phi, operands[0]),
                },
                _ => self.emitter(block, node.origin).node(node, &operands, lanes),
            });
        }
        self.rounds
            .phis
            .iter()
            .zip(&plan.widened.carried)
            .map(|(&phi, carried)| self.state_after(phi, carried))
            .collect()
    }

    /// Whether it is computed before the loop.
    fn is_ready(&self, id: Id) -> bool {
        self.value(id).inst().is_none_or(|inst| self.editor.block_of(inst) != self.stage.body)
    }

    fn state_before(&self, phi: Inst) -> Value {
        self.rounds.state[self.place_of(phi)]
    }

    fn place_of(&self, phi: Inst) -> usize {
        self.rounds.phis.iter().position(|&other| other == phi).expect("it is a header phi")
    }

    fn vector_phi(&mut self, origin: Inst, start: Value, suffix: &str) -> Inst {
        let (entry, name) = ([start, self.stage.setup.into()], name_after(self.editor, origin, suffix));
        let phi = NewInst::new(Op::Phi, self.editor.ty(start), &entry).named(name).like(origin);
        self.editor.insert(Position::AfterPhis(self.stage.body), phi)
    }

    fn at(
        &mut self,
        block: Block,
        affine: &Affine,
        iteration: Value,
        (ty, origin): (Type, Inst),
        suffix: &str,
    ) -> Value {
        let name = name_after(self.editor, origin, suffix);
        self.expansion.at(&mut Builder { editor: self.editor, block, like: origin }, affine, iteration, ty, name)
    }

    fn counter(&mut self, affine: &Affine, ty: Type, origin: Inst) -> Value {
        let (stage, lanes, context) = (self.stage, self.lanes, self.module.context());
        let first = self.at(stage.setup, affine, self.rounds.index, (ty, origin), "first");
        if affine.step.as_constant() == Some(0) {
            return self.emitter(stage.setup, origin).pattern(&[first], lanes);
        }
        let name = name_after(self.editor, origin, "step");
        let mut builder = Builder { editor: self.editor, block: stage.setup, like: origin };
        let step = self.expansion.integer(&mut builder, &affine.step, ty, name);
        let step = builder.freeze(step);
        let stride = builder.binary(BinaryOp::Mul, step, builder.int(ty, lanes.into()), name);
        let [known_first, known_step] = [first, step].map(|value| self.editor.signed_constant(value));
        let mut emitter = self.emitter(stage.setup, origin);
        let folded_first = known_first.filter(|_| known_step.is_some());
        let ramp = (0..lanes)
            .map(|lane| context.int(ty, folded_first.unwrap_or(0) + known_step.unwrap_or(1) * i128::from(lane)));
        let mut start = emitter.constants(&ramp.collect::<Vec<_>>());
        let vector = emitter.editor.ty(start);
        for (op, scalar, is_folded) in [(BinaryOp::Mul, step, known_step), (BinaryOp::Add, first, folded_first)] {
            if is_folded.is_none() {
                let operands = [emitter.pattern(&[scalar], lanes), start];
                start = emitter.insert(NewInst::new(Op::Binary(op), vector, &operands).named(emitter.name("start")));
            }
        }
        let stride = emitter.pattern(&[stride], lanes);
        let phi = self.vector_phi(origin, start, "vec");
        let (operands, mut emitter) = ([phi.into(), stride], self.emitter(stage.body, origin));
        let next =
            emitter.insert(NewInst::new(Op::Binary(BinaryOp::Add), vector, &operands).named(emitter.name("vec.next")));
        self.editor.add_phi_entry(phi, next, stage.body);
        phi.into()
    }

    fn identity(&self, reduction: &Reduction, ty: Type) -> Option<Const> {
        if let Some(number) = reduction.unassigned {
            Some(self.module.context().int(ty, number))
        } else if let meaning::Reduction::Binary(op) = reduction.operation {
            identity(self.module.context(), op, ty)
        } else {
            None
        }
    }

    fn accumulator(&mut self, phi: Inst) -> Value {
        let Carried::Reduction(reduction, _) = &self.plan.widened.carried[self.place_of(phi)] else {
            unreachable!("only a reduction has an accumulator")
        };
        let (start, lanes) =
            (self.identity(reduction, self.editor.ty(phi)).map_or(self.state_before(phi), Value::from), self.lanes);
        let start = self.emitter(self.stage.setup, phi).pattern(&[start], lanes);
        let vector = self.vector_phi(phi, start, "vec");
        self.phis.push((phi, vector));
        vector.into()
    }

    fn previous(&mut self, phi: Inst, current: Value) -> Value {
        let (start, lanes) = (self.state_before(phi), self.lanes);
        let nothing = self.module.context().poison(self.editor.ty(current)).into();
        let mut emitter = self.emitter(self.stage.setup, phi);
        let start = emitter.with_lane(nothing, lanes - 1, start, emitter.name("start"));
        let before = self.vector_phi(phi, start, "before");
        self.phis.push((phi, before));
        self.emitter(self.stage.body, phi).shuffle(&[before.into(), current], lanes - 1..2 * lanes - 1, "vec")
    }

    fn state_after(&mut self, phi: Inst, carried: &Carried) -> Value {
        let (stage, ty, start, lanes) = (self.stage, self.editor.ty(phi), self.state_before(phi), self.lanes);
        let next = match *carried {
            Carried::Counter(ref affine) => return self.at(stage.done, affine, stage.end, (ty, phi), "end"),
            Carried::Reduction(_, next) | Carried::Recurrence(next) => self.value(next),
        };
        if let Some(&(_, vector)) = self.phis.iter().find(|&&(old, _)| old == phi) {
            self.editor.add_phi_entry(vector, next, stage.body);
        }
        let Carried::Reduction(reduction, _) = carried else {
            return self.emitter(stage.done, phi).lane(next, lanes - 1, "end");
        };
        let (intrinsic, has_identity) =
            (Intrinsic::Reduce(reduction.operation), self.identity(reduction, ty).is_some());
        let mut emitter = self.emitter(stage.done, phi);
        match reduction.operation {
            meaning::Reduction::Binary(op) if op.is_float() => {
                emitter.call(intrinsic, ty, &[start, next], Flags::REASSOC, "end")
            }
            meaning::Reduction::Binary(op) if has_identity => {
                let (lanes, name) =
                    (emitter.call(intrinsic, ty, &[next], Flags::empty(), "lanes"), emitter.name("end"));
                Builder { editor: self.editor, block: stage.done, like: phi }.binary(op, start, lanes, name)
            }
            _ if let Some(unassigned) = reduction.unassigned => {
                let last = emitter.call(intrinsic, ty, &[next], Flags::empty(), "lanes");
                let [any, name] = ["any", "end"].map(|suffix| emitter.name(suffix));
                let mut builder = Builder { editor: self.editor, block: stage.done, like: phi };
                let is_assigned = builder.compare(IntPredicate::Ne, last, builder.int(ty, unassigned), any);
                builder.select(is_assigned, last, start, name)
            }
            // With no flags, since a lane may still hold the start, of which they said nothing.
            _ => emitter.call(intrinsic, ty, &[next], Flags::empty(), "end"),
        }
    }

    /// Gives the old loop's exit an entry from `done` in each of its phis.
    fn leave(&mut self, results: &[(Inst, Last)], state: &[Value]) -> Block {
        let (stage, lanes, exit) = (self.stage, self.lanes, self.plan.counted.exit.block);
        for phi in self.editor.phis(self.plan.counted.after).collect::<Vec<_>>() {
            let old = self.editor.phi_value(phi, exit).expect("a phi has an entry for each edge");
            let value = match results.iter().find(|&&(inst, _)| old == inst.into()) {
                None => old,
                Some(&(_, Last::Carried(place))) => state[place],
                Some(&(inst, Last::Lane(id))) => {
                    let vector = self.value(id);
                    self.emitter(stage.done, inst).lane(vector, lanes - 1, "last")
                }
                Some(&(inst, Last::Counter(ref affine))) => {
                    let mut builder = Builder { editor: self.editor, block: stage.done, like: inst };
                    let last = builder.binary(
                        BinaryOp::Add,
                        stage.end,
                        builder.int(Type::I64, -1),
                        self.module.context().name("last"),
                    );
                    self.at(stage.done, affine, last, (self.editor.ty(inst), inst), "last")
                }
            };
            self.editor.add_phi_entry(phi, value, stage.done);
        }
        self.plan.counted.after
    }

    /// The address of a group in the round's first iteration, and so many bytes further on.
    fn address(&mut self, group: &Group, affine: &Affine, further: i128) -> Value {
        let (access, stage) = (&self.plan.accesses[group.lowest()], self.stage);
        let (name, expansion) =
            (name_after(self.editor, access.pointer, "vec"), self.expansion.freezing(group.is_masked));
        let mut first = affine.first.clone();
        first.constant += further;
        let base_name = name_after(self.editor, access.pointer, "base");
        let mut builder = Builder { editor: self.editor, block: stage.setup, like: access.inst };
        let base = expansion.sum(&mut builder, &first, [Type::PTR, Type::I64], base_name);
        let (element, step) = match affine.step.as_constant() {
            Some(bytes) if bytes % access.size == 0 => (access.ty, builder.int(Type::I64, bytes / access.size)),
            _ => (Type::I8, expansion.integer(&mut builder, &affine.step, Type::I64, base_name)),
        };
        builder.block = stage.body;
        let index = builder.binary(BinaryOp::Mul, stage.index.into(), step, self.module.context().name("offset"));
        builder.offset(element, base, index, name)
    }

    fn memory(&mut self, group: &Group, varying: &Varying, operands: &[Value]) -> Value {
        let (access, lanes, body) = (&self.plan.accesses[group.lowest()], self.lanes, self.stage.body);
        let align = group.align(&self.plan.accesses);
        match (group.shape, &access.address) {
            (Shape::Wide { factor, is_reversed }, Some(affine)) => {
                let last_lane = -i128::from(factor * (lanes - 1)) * access.size;
                let pointer = self.address(group, affine, if is_reversed { last_lane } else { 0 });
                let mut emitter = self.emitter(body, access.inst);
                let (ty, stored) = (emitter.vector_type(access.ty, lanes * factor), access.stored.map(|_| operands[0]));
                match stored {
                    _ if group.is_masked => emitter.masked(ty, stored, pointer, operands[operands.len() - 1]),
                    Some(value) => emitter.store(value, pointer, align),
                    None => emitter.load(ty, pointer, align, if factor > 1 { "wide" } else { "vec" }),
                }
            }
            (Shape::Uniform, Some(affine)) => {
                let pointer = self.address(group, affine, 0);
                let mut emitter = self.emitter(body, access.inst);
                let scalar = emitter.load(access.ty, pointer, align, "once");
                emitter.pattern(&[scalar], lanes)
            }
            _ => self.lane_by_lane(group, varying, operands),
        }
    }

    fn lane_by_lane(&mut self, group: &Group, varying: &Varying, operands: &[Value]) -> Value {
        let (access, lanes, body) = (&self.plan.accesses[group.lowest()], self.lanes, self.stage.body);
        let (align, mut pointer) = (group.align(&self.plan.accesses), None);
        let ty = self.emitter(body, access.inst).vector_type(access.ty, lanes);
        let mut result = self.module.context().poison(ty).into();
        for lane in 0..lanes {
            let address = self.lane_address(group, varying, operands, (lane, pointer));
            pointer = Some(address);
            let mut emitter = self.emitter(body, access.inst);
            result = if access.is_store() {
                let scalar = emitter.lane(operands[operands.len() - 1], lane, "lane");
                emitter.store(scalar, address, align)
            } else {
                let scalar = emitter.load(access.ty, address, align, "lane");
                emitter.with_lane(result, lane, scalar, emitter.name("vec"))
            };
        }
        result
    }

    fn lane_address(
        &mut self,
        group: &Group,
        varying: &Varying,
        operands: &[Value],
        (lane, before): (u32, Option<Value>),
    ) -> Value {
        let (access, stage) = (&self.plan.accesses[group.lowest()], self.stage);
        let name = name_after(self.editor, access.pointer, "lane");
        let mut builder = Builder { editor: self.editor, block: stage.setup, like: access.inst };
        match (&access.address, before, varying) {
            (Some(affine), None, _) => self.address(group, affine, 0),
            (Some(affine), Some(before), _) => {
                let step = self.expansion.integer(&mut builder, &affine.step, Type::I64, name);
                builder.block = stage.body;
                builder.offset(Type::I8, before, step, name)
            }
            (None, _, Varying::Operands(step, places)) => {
                let mut scalars = SmallVec::<[Value; 4]>::from_slice(builder.editor.operands(*step));
                for (_, scalar) in scalars.iter_mut().enumerate().filter(|(place, _)| !places.contains(place)) {
                    *scalar = self.expansion.value(&mut builder, *scalar);
                }
                let (op, flags, mut emitter) =
                    (self.editor.op(*step), self.editor.flags(*step), self.emitter(stage.body, *step));
                places
                    .iter()
                    .zip(operands)
                    .for_each(|(&place, &vector)| scalars[place] = emitter.lane(vector, lane, "index"));
                emitter.insert(NewInst::new(op, emitter.editor.ty(*step), &scalars).flags(flags).named(name))
            }
            (None, ..) => self.emitter(stage.body, access.inst).lane(operands[0], lane, "address"),
        }
    }
}
