//! `ifcvt`: an innermost loop's branches become `select`s, so that its body is one block.
//!
//! Every arm then runs in every iteration, so none may have an effect or trap. Stores that all paths make to one address
//! become one store of a chosen value. `vect` does the same with masks as it goes, and needs no such preparation.

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::Position;
use ir_syntax::ir::{BinaryOp, Block, Inst, IntPredicate, Op, Value};

use crate::analysis::alias::Alias;
use crate::analysis::dependence::{Access, Dependence};
use crate::analysis::shape::are_alike;
use crate::passes::loops::body::{Body, Condition, Guard};
use crate::passes::loops::place::{Place, rewrite_innermost};
use crate::passes::{FunctionContext, Pass, Refusal, Scope};
use crate::semantics::effects::Effects;
use crate::transform::builder::Builder;
use crate::transform::motion::{keep_only_origin, speculate, sweep};
use crate::transform::name_after;

pub(super) static PASS: Pass = Pass {
    name: "ifcvt",
    title: "Turn a loop's branches into selects",
    summary: "Makes the body of a loop one block, which computes every arm and chooses between the results",
    llvm_name: None,
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

const MAX_ACCESSES: usize = 64;

struct Plan {
    body: Body,
    /// The stores to one address, in order.
    stores: Vec<Vec<Inst>>,
}

fn run(cx: &mut FunctionContext<'_>) {
    rewrite_innermost(cx, "branches stay", Plan::new, |cx, place, plan| {
        cx.done(place.header(), "turned this loop's branches into selects");
        plan.flatten(cx);
    });
}

impl Plan {
    fn new(cx: &FunctionContext<'_>, alias: &mut Alias<'_>, place: Place<'_>) -> Result<Self, Refusal> {
        let (editor, body) = (&cx.editor, Body::of(cx, place.loops, place.id)?);
        let is_guarded = |inst: Inst| body.guard(editor.block_of(inst)).is_some();
        if body.conditions.is_empty() {
            return Err(Refusal::new(place.header(), "no branch stays in the loop"));
        }
        let is_fixed = |&block: &Block| {
            let leaves = editor.successors(block).any(|to| !body.blocks.contains(&to));
            cx.module.is_address_taken(editor, block)
                || leaves && body.guard(block).is_some()
                || leaves && editor.successors(block).count() > 2
        };
        if let Some(block) = body.blocks.iter().copied().find(is_fixed) {
            return Err(Refusal::new(block, "only some iterations come to this exit, or its address is taken"));
        }
        let has_side_door = |&block: &Block| editor.predecessors(block).any(|from| !body.blocks.contains(&from));
        if let Some(block) = body.blocks[1..].iter().copied().find(has_side_door) {
            return Err(Refusal::new(block, "unreachable code leads here; `jump` removes that"));
        }
        let (evolutions, _) = place.analyze(cx);
        let accesses: Vec<Access> =
            body.insts(editor).filter_map(|inst| Access::of(cx.program(), &evolutions, inst)).collect();
        if accesses.len() > MAX_ACCESSES {
            return Err(Refusal::new(place.header(), format!("it has more than {MAX_ACCESSES} accesses")));
        }
        let is_plain = |inst: Inst| {
            matches!(editor.op(inst), Op::Br | Op::Switch | Op::Phi | Op::Debug(_))
                || accesses.iter().any(|it| it.inst == inst)
        };
        let stops = |inst: Inst| cx.effects(inst) - if is_guarded(inst) { Effects::empty() } else { Effects::MAY_TRAP };
        if let Some(inst) = body.insts(editor).find(|&inst| !is_plain(inst) && !stops(inst).is_empty()) {
            return Err(Refusal::new(inst, "this has an effect or may trap"));
        }
        let mut stores = Vec::new();
        for (index, access) in accesses.iter().enumerate().filter(|(_, access)| is_guarded(access.inst)) {
            let is_alike = |other: &&Access| {
                let is_same = access.is_store() && access.offset_to(other) == Some(0)
                    || are_alike(editor, [other.pointer, access.pointer], None, 3);
                is_same
                    && (other.ty, other.align) == (access.ty, access.align)
                    && (!access.is_store() || other.is_store() && is_guarded(other.inst))
            };
            let alike: Vec<&Access> = accesses
                .iter()
                .filter(is_alike)
                .filter(|it| body.has_no_exit_between(editor, it.inst, access.inst))
                .collect();
            if !body.always_passes(&alike.iter().map(|it| editor.block_of(it.inst)).collect::<Vec<_>>()) {
                return Err(Refusal::new(access.inst, "only some iterations access this memory; `vect` can mask that"));
            }
            let Some(last) = alike.last().filter(|_| access.is_store()) else { continue };
            let passed =
                accesses[index + 1..].iter().take_while(|other| access.inst != last.inst && other.inst != last.inst);
            let mut passed =
                passed.filter(|other| !body.excludes(editor.block_of(access.inst), editor.block_of(other.inst)));
            if let Some(other) = passed.find(|other| Dependence::between(alias, editor, access, other).may_be_in(0..=0))
            {
                return Err(Refusal::new(
                    access.inst,
                    "this store would have to wait for an access to the same memory",
                )
                .also(other.inst));
            }
            stores.extend((access.inst == last.inst).then(|| alike.iter().map(|it| it.inst).collect()));
        }
        Ok(Self { body, stores })
    }

    fn flatten(&self, cx: &mut FunctionContext<'_>) {
        let (program, body, mut guards) = (cx.program(), &self.body, SecondaryMap::new());
        let editor = &mut cx.editor;
        let (mut home, mut homes, mut leftovers, mut jumps) = (body.blocks[0], Vec::new(), Vec::new(), Vec::new());
        let branches: Vec<Inst> = body.blocks.iter().filter_map(|&block| editor.terminator(block)).collect();
        // A block that every iteration passes stays, and takes in the arms below it.
        for (&block, like) in body.blocks.iter().zip(branches) {
            let is_arm = body.guard(block).is_some();
            for inst in editor.insts(block).filter(|_| block != body.blocks[0]).collect::<Vec<_>>() {
                let mut builder = Builder { editor, block: home, like };
                match builder.editor.op(inst) {
                    Op::Phi => {
                        let entries = builder
                            .editor
                            .phi_entries(inst)
                            .map(|it| (it.value, body.edge_guard(it.block, block)))
                            .collect();
                        let chosen = self.choose(&mut builder, &mut guards, entries, inst);
                        editor.replace(inst, chosen);
                    }
                    op if is_arm && !op.is_terminator() && !op.is_debug() => {
                        editor.move_inst(inst, Position::End(home));
                        speculate(editor, inst);
                        if let Some(all) = self.stores.iter().find(|all| all.last() == Some(&inst)) {
                            leftovers.extend(self.merge_stores(
                                &mut Builder { editor, block: home, like },
                                &mut guards,
                                all,
                                &homes,
                            ));
                        }
                    }
                    _ => {}
                }
                if matches!(editor.op(inst), Op::Store(_)) && is_arm {
                    homes.push((inst, block));
                }
            }
            if !is_arm && block != home {
                if editor.successors(home).all(|to| body.blocks.contains(&to)) {
                    jumps.push((home, block));
                }
                home = block;
            }
        }
        for (from, to) in jumps {
            leftovers.push(editor.operand(editor.terminator(from).expect("a block has a terminator"), 0));
            editor.jump_instead(from, to);
        }
        let arms: Vec<Block> = body.blocks.iter().copied().filter(|&block| body.guard(block).is_some()).collect();
        editor.remove_blocks(&arms);
        for &block in body.blocks[1..].iter().filter(|block| !arms.contains(block)) {
            let is_only_target = |from| editor.successors(from).count() == 1;
            if editor.single_predecessor(block).is_some_and(is_only_target) {
                editor.merge_into_predecessor(block);
            }
        }
        sweep(program, editor, &leftovers);
    }

    /// The last store takes the place of all. `homes` says in which arm each of the others was. It gives their operands.
    fn merge_stores(
        &self,
        builder: &mut Builder<'_>,
        guards: &mut Guards,
        stores: &[Inst],
        homes: &[(Inst, Block)],
    ) -> Vec<Value> {
        let last = stores[stores.len() - 1];
        let arm = |store: Inst| {
            homes.iter().find(|it| it.0 == store).map_or(builder.editor.block_of(builder.like), |it| it.1)
        };
        let entries = |part: usize| {
            stores.iter().map(|&it| (builder.editor.operand(it, part), self.body.guard(arm(it)))).collect()
        };
        let parts: [Vec<_>; 2] = [0, 1].map(entries);
        let leftovers = parts.iter().flatten().map(|&(value, _)| value).collect();
        let chosen = parts.map(|entries| self.choose(builder, guards, entries, last));
        let editor = &mut *builder.editor;
        editor.rewrite(last, editor.op(last), &chosen);
        editor.move_inst(last, Position::End(builder.block));
        keep_only_origin(editor, last);
        stores[..stores.len() - 1].iter().for_each(|&store| editor.erase(store));
        leftovers
    }

    /// The last of the values whose guard holds.
    fn choose(
        &self,
        builder: &mut Builder<'_>,
        guards: &mut Guards,
        entries: Vec<(Value, Option<Guard>)>,
        model: Inst,
    ) -> Value {
        let name = name_after(builder.editor, model, "chosen");
        entries[1..].iter().fold(entries[0].0, |under, &(value, guard)| {
            match guard.map(|guard| (guard, self.body.conditions[guard].0)) {
                Some((_, Condition::Not(inner))) => {
                    let condition = self.condition(builder, guards, inner);
                    builder.select(condition, under, value, name)
                }
                Some((guard, _)) => {
                    let condition = self.condition(builder, guards, guard);
                    builder.select(condition, value, under, name)
                }
                None => value,
            }
        })
    }

    fn condition(&self, builder: &mut Builder<'_>, guards: &mut Guards, guard: Guard) -> Value {
        if let Some(known) = guards[guard] {
            return known;
        }
        let (context, (condition, branch)) = (builder.editor.context().clone(), self.body.conditions[guard]);
        // A phi that a branch tests has been replaced by now.
        let (tested, name) = (builder.editor.operand(branch, 0), context.name("taken"));
        let mut part = |guard| self.condition(builder, guards, guard);
        let value = match condition {
            Condition::Holds(_) => tested,
            Condition::Equals(_, case) => builder.compare(IntPredicate::Eq, tested, case, name),
            Condition::Not(inner) => {
                let inner = part(inner);
                builder.binary(BinaryOp::Xor, inner, context.bool(true).into(), name)
            }
            Condition::Both(first, second) => {
                let [first, second] = [first, second].map(part);
                builder.select(first, second, context.bool(false).into(), name)
            }
            Condition::Either(first, second) => {
                let [first, second] = [first, second].map(part);
                builder.binary(BinaryOp::Or, first, second, name)
            }
        };
        *guards[guard].insert(value)
    }
}

type Guards = SecondaryMap<Guard, Option<Value>>;
