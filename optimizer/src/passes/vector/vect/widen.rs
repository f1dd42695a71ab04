//! Turns a loop's body into a graph that does each iteration's work in a lane.

use ir_syntax::ir::{BinaryOp, Flags, Function, Inst, IntPredicate, Op, Type, Value};
use ir_syntax::meaning;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::groups::{Group, Shape};
use crate::analysis::dependence::Access;
use crate::analysis::evolution::{Affine, Evolutions};
use crate::analysis::reduction::{Hindrance, Reduction};
use crate::passes::loops::body::{Body, Condition, Guard};
use crate::passes::vector::graph::{Graph, Id, Kind, is_element};
use crate::passes::{FunctionContext, Refusal, Remedy};
use crate::target::Target;
use crate::transform::expand::base_and_offset;

/// The nodes that only this pass knows.
pub(super) enum Own {
    /// A group, by its index. Its operands are what `varying` lists, then the value of a store, then a mask.
    Memory {
        group: usize,
        varying: Varying,
    },
    Counter(Affine),
    /// Partial results, from the round before.
    Accumulator(Inst),
    /// What its operand was in the iteration before.
    Previous(Inst),
}

/// The part of an address that has no evolution.
pub(super) enum Varying {
    Nothing,
    /// These operands of a `getelementptr`.
    Operands(Inst, SmallVec<[usize; 2]>),
    Pointer,
}

/// What a header phi takes from one iteration to the next.
pub(super) enum Carried {
    Counter(Affine),
    Reduction(Reduction, Id),
    Recurrence(Id),
}

/// What the code after the loop gets for a value.
pub(super) enum Last {
    Counter(Affine),
    /// What this header phi would have taken next.
    Carried(usize),
    Lane(Id),
}

pub(super) struct Widened {
    pub(super) graph: Graph,
    pub(super) own: Vec<Own>,
    /// For each header phi.
    pub(super) carried: Vec<Carried>,
    /// For each access, the node that makes it. Nodes run in the order of their numbers.
    pub(super) places: Vec<Id>,
    /// `None` if only the old loop can give what is used after it.
    pub(super) results: Option<Vec<(Inst, Last)>>,
    pub(super) roots: Vec<Id>,
}

pub(super) struct Widening<'a> {
    cx: &'a FunctionContext<'a>,
    function: &'a Function,
    evolutions: &'a Evolutions<'a>,
    body: &'a Body,
    accesses: &'a [Access],
    groups: &'a [Group],
    graph: Graph,
    own: Vec<Own>,
    reductions: FxHashMap<Inst, Result<Reduction, Hindrance>>,
    /// `None` while it is being planned.
    values: FxHashMap<Value, Option<Id>>,
    guards: FxHashMap<Guard, Id>,
    memory: Vec<Option<Id>>,
}

impl<'a> Widening<'a> {
    pub(super) fn new(
        cx: &'a FunctionContext<'a>,
        evolutions: &'a Evolutions<'a>,
        body: &'a Body,
        (accesses, groups): (&'a [Access], &'a [Group]),
        target: Target,
    ) -> Self {
        let (function, Evolutions { loops, id, .. }) = (&*cx.editor, evolutions);
        let uncounted = function.phis(body.blocks[0]).filter(|&phi| evolutions.always_affine(phi.into()).is_none());
        let reduction = |phi| {
            let next = evolutions.only_incoming(phi, true)?;
            let or_last = |hindrance| Reduction::of_last(&cx.editor, evolutions, phi, next).ok_or(hindrance);
            Some((phi, Reduction::of(&cx.editor, loops, *id, phi, next).or_else(or_last)))
        };
        let (reductions, (own, values, guards)) = (uncounted.filter_map(reduction).collect(), Default::default());
        let (graph, memory) = (Graph::new(target), vec![None; groups.len()]);
        Self { cx, function, evolutions, body, accesses, groups, graph, own, reductions, values, guards, memory }
    }

    pub(super) fn run(mut self, may_finish: bool) -> Result<Widened, Refusal> {
        let mut roots = Vec::new();
        for (index, access) in self.accesses.iter().enumerate() {
            let group = self.group_of(index);
            if !access.is_store() {
                self.value(access.inst.into(), access.inst)?;
            } else if self.groups[group].members.last().is_some_and(|&(last, _)| last == index) {
                roots.push(self.memory(group)?);
            }
        }
        let phis: Vec<Inst> = self.function.phis(self.body.blocks[0]).collect();
        let carried: Vec<Carried> = phis.iter().map(|&phi| self.carried(phi)).collect::<Result<_, _>>()?;
        let results = if may_finish { self.results(&phis) } else { None };
        roots.extend(carried.iter().filter_map(|carried| match *carried {
            Carried::Reduction(_, next) | Carried::Recurrence(next) => Some(next),
            Carried::Counter(_) => None,
        }));
        roots.extend(
            results.iter().flatten().filter_map(|(_, last)| if let Last::Lane(id) = last { Some(*id) } else { None }),
        );
        let places = (0..self.accesses.len()).filter_map(|index| self.memory[self.group_of(index)]).collect();
        Ok(Widened { graph: self.graph, own: self.own, carried, places, results, roots })
    }

    fn group_of(&self, access: usize) -> usize {
        let has_it = |group: &Group| group.members.iter().any(|&(member, _)| member == access);
        self.groups.iter().position(has_it).expect("every access has a group")
    }

    fn add_own(&mut self, own: Own, element: Type, operands: &[Id], origin: Inst) -> Id {
        self.own.push(own);
        self.graph.add(Kind::Own(self.own.len() - 1), element, operands, origin)
    }

    fn next(&self, phi: Inst) -> Value {
        self.evolutions.only_incoming(phi, true).expect("there is one latch")
    }

    fn carried(&mut self, phi: Inst) -> Result<Carried, Refusal> {
        if let Some(affine) = self.evolutions.always_affine(phi.into()) {
            return Ok(Carried::Counter(affine));
        }
        self.value(phi.into(), phi)?;
        let next = self.value(self.next(phi), phi)?;
        Ok(match self.reductions.get(&phi) {
            Some(Ok(reduction)) => Carried::Reduction(reduction.clone(), next),
            _ => Carried::Recurrence(next),
        })
    }

    fn results(&mut self, phis: &[Inst]) -> Option<Vec<(Inst, Last)>> {
        let (editor, body) = (&self.cx.editor, self.body);
        let is_used_after = |&inst: &Inst| editor.uses(inst).any(|at| !body.blocks.contains(&editor.block_of(at.inst)));
        let last = |inst: Inst| {
            let value = Value::from(inst);
            let last = if let Some(phi) = phis.iter().position(|&phi| self.next(phi) == value) {
                Last::Carried(phi)
            } else if let Some(affine) = self.evolutions.always_affine(value) {
                Last::Counter(affine)
            } else if self.reduction_with(inst).is_none() {
                Last::Lane(self.value(value, inst).ok()?)
            } else {
                return None;
            };
            Some((inst, last))
        };
        body.insts(editor).filter(is_used_after).map(last).collect()
    }

    fn reduction_with(&self, inst: Inst) -> Option<&Reduction> {
        self.reductions.values().flatten().find(|reduction| reduction.chain.contains(&inst))
    }

    /// The recursion is as deep as the body is long, which `plan` limits.
    fn value(&mut self, value: Value, user: Inst) -> Result<Id, Refusal> {
        match self.values.get(&value) {
            Some(&Some(known)) => return Ok(known),
            Some(None) => return Err(self.cycle()),
            None => _ = self.values.insert(value, None),
        }
        let ty = self.function.ty(value);
        if !is_element(ty) {
            let ty = self.function.context().show_type(ty);
            return Err(Refusal::new(
                user,
                format!("`{}` has the type `{ty}`, which fits no lane", self.cx.show(value)),
            ));
        }
        let id = match self.evolutions.inside(value) {
            Some(inst) => self.instruction(inst)?,
            None => self.graph.pattern(self.function, &[value], 1, user),
        };
        self.values.insert(value, Some(id));
        Ok(id)
    }

    /// For a value that needs itself from the iteration before.
    fn cycle(&self) -> Refusal {
        let is_open = |&phi: &Inst| self.values.get(&phi.into()) == Some(&None);
        let phi = self.function.phis(self.body.blocks[0]).find(is_open).expect("a cycle passes a header phi");
        let name = self.cx.show(phi);
        match self.reductions.get(&phi) {
            Some(Err(Hindrance::Order(steps, flags))) => {
                let words = flags.words().collect::<Vec<_>>().join(" ");
                let reason =
                    format!("lanes would gather `{name}` in another order, which may change it; `{words}` allows that");
                Refusal::new(steps[0], reason).with_remedy(Remedy::flags(steps.clone(), *flags))
            }
            Some(&Err(Hindrance::Use(user))) if user != phi => Refusal::new(
                user,
                format!("this needs `{name}` from the iteration before, and is no step of a reduction"),
            )
            .also(phi),
            _ => Refusal::new(phi, format!("each iteration computes `{name}` from the one before")),
        }
    }

    fn instruction(&mut self, inst: Inst) -> Result<Id, Refusal> {
        let (function, ty) = (self.function, self.function.ty(inst));
        let (op, is_in_header) = (function.op(inst), function.block_of(inst) == self.body.blocks[0]);
        let is_counted = matches!(op, Op::Phi | Op::Cast(_) | Op::Binary(_) | Op::GetElementPtr(_)) && ty != Type::I1;
        if is_counted
            && !self.evolutions.is_invariant(inst.into())
            && let Some(affine) = self.evolutions.always_affine(inst.into())
        {
            return Ok(self.counter(inst, affine));
        }
        match op {
            Op::Phi if !is_in_header => self.blend(inst),
            Op::Phi if let Some(reduction) = self.reduction_with(inst) => {
                if !self.cx.program().has_intrinsic(meaning::Intrinsic::Reduce(reduction.operation)) {
                    return Err(Refusal::new(
                        inst,
                        "an LLVM that reads this file has no intrinsic to gather these lanes",
                    ));
                }
                Ok(self.add_own(Own::Accumulator(inst), ty, &[], inst))
            }
            Op::Phi => {
                let next = self.value(self.next(inst), inst)?;
                Ok(self.add_own(Own::Previous(inst), ty, &[next], inst))
            }
            Op::Load(_) => self.load(inst),
            _ => self.lanewise(inst),
        }
    }

    fn counter(&mut self, inst: Inst, affine: Affine) -> Id {
        let ty = self.function.ty(inst);
        if !ty.is_ptr() {
            return self.add_own(Own::Counter(affine), ty, &[], inst);
        }
        let (base, first) = base_and_offset(self.function, &affine.first);
        let offsets = self.add_own(Own::Counter(Affine { first, ..affine }), Type::I64, &[], inst);
        let base = self.add_own(
            Own::Counter(Affine { first: base.into(), step: 0.into(), assumed: Vec::new() }),
            ty,
            &[],
            inst,
        );
        self.graph.op(self.function, Op::GetElementPtr(Type::I8), ty, &[base, offsets], inst)
    }

    fn lanewise(&mut self, inst: Inst) -> Result<Id, Refusal> {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        let function = self.function;
        let no_vector =
            || Refusal::new(inst, format!("there is no vector form of this `{}`", function.op(inst).name()));
        let (mut kind, values) = Kind::of(function, inst).ok_or_else(no_vector)?;
        let mut operands: SmallVec<[Id; 3]> =
            values.iter().map(|&value| self.value(value, inst)).collect::<Result<_, _>>()?;
        // A lane's partial result may overflow where the whole does not.
        if let Some(Reduction { operation: meaning::Reduction::Binary(_), .. }) = self.reduction_with(inst)
            && let Kind::Op(_, flags) | Kind::Call(_, flags, _) = &mut kind
        {
            *flags &= Flags::FAST - Flags::NNAN - Flags::NINF;
        }
        // A later assignment would have hidden that this choice was poison.
        if self.reduction_with(inst).is_some_and(|reduction| reduction.unassigned.is_some()) {
            operands[0] = self.graph.op(function, Op::Freeze, Type::I1, &operands[..1], inst);
        }
        if let Kind::Op(Op::Binary(UDiv | SDiv | URem | SRem), _) = kind
            && !self.cx.effects(inst).is_empty()
            && let Some(guard) = self.body.guard(function.block_of(inst))
        {
            let (mask, one) = (self.mask(guard)?, self.graph.int(function, function.ty(inst), 1, operands[1]));
            operands[1] = self.graph.select(function, mask, operands[1], one, inst);
        }
        Ok(self.graph.apply(function, kind, function.ty(inst), &operands, inst))
    }

    fn blend(&mut self, phi: Inst) -> Result<Id, Refusal> {
        let (function, mut blended) = (self.function, None);
        for entry in function.phi_entries(phi) {
            let value = self.value(entry.value, phi)?;
            blended =
                Some(self.overlay(blended, value, self.body.edge_guard(entry.block, function.block_of(phi)), phi)?);
        }
        Ok(blended.expect("a block in a loop has a predecessor"))
    }

    /// `value` in the lanes of the guard, and `under` in the others.
    fn overlay(&mut self, under: Option<Id>, value: Id, guard: Option<Guard>, origin: Inst) -> Result<Id, Refusal> {
        let Some((under, guard)) = under.zip(guard) else { return Ok(value) };
        let mask = self.mask(guard)?;
        Ok(self.graph.select(self.function, mask, value, under, origin))
    }

    fn mask(&mut self, guard: Guard) -> Result<Id, Refusal> {
        if let Some(&known) = self.guards.get(&guard) {
            return Ok(known);
        }
        let (function, (condition, branch)) = (self.function, self.body.conditions[guard]);
        let origin = function.operand(branch, 0).inst().filter(|_| function.op(branch) == Op::Br).unwrap_or(branch);
        let (op, operands): (_, &[Id]) = match condition {
            Condition::Holds(value) => return self.value(value, branch),
            Condition::Equals(value, case) => {
                (Op::ICmp(IntPredicate::Eq), &[self.value(value, branch)?, self.value(case, branch)?])
            }
            Condition::Not(inner) => (Op::Binary(BinaryOp::Xor), &[self.mask(inner)?, self.truth(true, branch)]),
            Condition::Both(first, second) => {
                (Op::Select, &[self.mask(first)?, self.mask(second)?, self.truth(false, branch)])
            }
            Condition::Either(first, second) => (Op::Binary(BinaryOp::Or), &[self.mask(first)?, self.mask(second)?]),
        };
        let mask = self.graph.op(function, op, Type::I1, operands, origin);
        self.guards.insert(guard, mask);
        Ok(mask)
    }

    fn truth(&mut self, holds: bool, origin: Inst) -> Id {
        self.graph.pattern(self.function, &[self.function.context().bool(holds).into()], 1, origin)
    }

    fn load(&mut self, load: Inst) -> Result<Id, Refusal> {
        let index = self.accesses.iter().position(|access| access.inst == load).expect("every load is an access");
        let group = self.group_of(index);
        let mut lanes = self.memory(group)?;
        let Group { shape: Shape::Wide { factor, is_reversed }, ref members, .. } = self.groups[group] else {
            return Ok(lanes);
        };
        if factor > 1 {
            let place = members.iter().find(|member| member.0 == index).map_or(0, |member| member.1);
            lanes = self.graph.add(Kind::Member(place), self.function.ty(load), &[lanes], load);
        }
        Ok(if is_reversed { self.graph.reverse(lanes) } else { lanes })
    }

    fn memory(&mut self, index: usize) -> Result<Id, Refusal> {
        if let Some(known) = self.memory[index] {
            return Ok(known);
        }
        let (function, group) = (self.function, &self.groups[index]);
        let access = &self.accesses[group.members[0].0];
        let (factor, is_reversed) = match group.shape {
            Shape::Wide { factor, is_reversed } => (factor, is_reversed),
            _ => (1, false),
        };
        let in_memory_order = |this: &mut Self, lanes| if is_reversed { this.graph.reverse(lanes) } else { lanes };
        let (varying, mut operands) = self.varying(access)?;
        if access.is_store() {
            let mut parts = Vec::new();
            for place in 0..factor {
                let part = self.stored(group, place)?;
                parts.push(in_memory_order(self, part));
            }
            operands.push(if factor > 1 { self.graph.interleave(function, &parts, access.inst) } else { parts[0] });
        }
        if group.is_masked {
            let mut all = None;
            for &(member, _) in &group.members {
                let guard = self.body.guard(function.block_of(self.accesses[member].inst));
                let mask = self.mask(guard.expect("a masked access has a guard"))?;
                all = Some(all.map_or(mask, |all| {
                    self.graph.op(function, Op::Binary(BinaryOp::Or), Type::I1, &[all, mask], access.inst)
                }));
            }
            operands.extend(all.map(|mask| in_memory_order(self, mask)));
        }
        let id = self.add_own(Own::Memory { group: index, varying }, access.ty, &operands, access.inst);
        self.graph.nodes[id].factor = factor;
        self.memory[index] = Some(id);
        Ok(id)
    }

    /// What the last of an iteration's stores to one element leaves there.
    fn stored(&mut self, group: &Group, place: u32) -> Result<Id, Refusal> {
        let mut all = None;
        for store in group.members.iter().filter(|member| member.1 == place).map(|member| &self.accesses[member.0]) {
            let value = self.value(store.stored.expect("it is a store"), store.inst)?;
            all = Some(self.overlay(all, value, self.body.guard(self.function.block_of(store.inst)), store.inst)?);
        }
        Ok(all.expect("a group of stores has no gap"))
    }

    fn varying(&mut self, access: &Access) -> Result<(Varying, Vec<Id>), Refusal> {
        if access.address.is_some() {
            return Ok((Varying::Nothing, Vec::new()));
        }
        let step =
            self.evolutions.inside(access.pointer).filter(|&it| matches!(self.function.op(it), Op::GetElementPtr(_)));
        let Some(step) = step else { return Ok((Varying::Pointer, vec![self.value(access.pointer, access.inst)?])) };
        let operands = self.function.operands(step);
        let places: SmallVec<_> =
            (0..operands.len()).filter(|&it| !self.evolutions.is_invariant(operands[it])).collect();
        let lanes = places.iter().map(|&place| self.value(operands[place], step)).collect::<Result<_, _>>()?;
        Ok((Varying::Operands(step, places), lanes))
    }
}
