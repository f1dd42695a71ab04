//! Values that depend on the path: an instruction becomes a phi of what the edges into a join already have.
//!
//! A load is followed back through further joins, with its address as it is on each edge. Around a loop only an address
//! that does not change is followed, and a counter's arithmetic is left alone, so that the loop passes still see both.

use std::rc::Rc;

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Function, Inst, Op, Symbol, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::expression::Expression;
use crate::analysis::address::Address;
use crate::analysis::alias::Location;
use crate::analysis::cycles::is_header;
use crate::analysis::memory::{Contents, Memory};
use crate::passes::FunctionContext;
use crate::transform::motion::{drop_poison_promises, keep_common_promises, speculate};
use crate::transform::name_after;

/// A block with more ways in is left alone.
const MAX_EDGES: usize = 16;
/// How many equal instructions are searched for one that dominates.
const MAX_CANDIDATES: usize = 32;
/// How many joins are looked at for one load.
const MAX_JOINS: usize = 6;

/// Equal instructions in reverse postorder, each with its block.
#[derive(Default)]
pub(super) struct Equals(SmallVec<[(Inst, Block); 2]>);

impl Equals {
    pub(super) fn push(&mut self, inst: Inst, block: Block) {
        self.0.push((inst, block));
    }

    pub(super) fn nearest(&self, dominators: &Dominators, block: Block) -> Option<Inst> {
        let mut candidates = self.0.iter().rev().take(MAX_CANDIDATES);
        candidates.find(|&&(_, home)| dominators.dominates(home, block)).map(|&(inst, _)| inst)
    }
}

/// Where an edge gets its value.
#[derive(Clone, Copy)]
enum Source {
    Value(Value),
    /// An earlier load, or the phi that has replaced one.
    Load(Inst),
    /// The phi at this place in the plan.
    Phi(usize),
    Copy,
}

struct PlannedPhi {
    join: Block,
    address: Option<Address>,
    entries: SmallVec<[(Block, Source); 4]>,
}

pub(super) struct Merger {
    cfg: Rc<Cfg>,
    dominators: Rc<Dominators>,
    pub(super) max_copies: usize,
    pub(super) computed: FxHashMap<Expression, Equals>,
    pub(super) loads: FxHashMap<(Address, Type), Equals>,
    /// The phi that has replaced a load.
    heirs: FxHashMap<Inst, Inst>,
    /// Copies for critical edges. They wait before the branch until the analyses are no longer needed.
    pub(super) waiting: Vec<(Inst, Block, Block)>,
    /// The operands of what was replaced. They may be dead, but the tables name them until the end.
    pub(super) leftovers: Vec<Value>,
    /// The first phi is the one that replaces the instruction.
    plan: Vec<PlannedPhi>,
    joins_left: usize,
}

/// A value of `join` as it is at the end of `from`, unless `join` computes it.
fn translate(editor: &Editor, value: Value, join: Block, from: Block) -> Option<Value> {
    match value.inst().filter(|&inst| editor.block_of(inst) == join) {
        Some(phi) if editor.op(phi) == Op::Phi => editor.phi_value(phi, from),
        Some(_) => None,
        None => Some(value),
    }
}

impl Merger {
    pub(super) fn new(function: &Function, cfg: Rc<Cfg>, dominators: Rc<Dominators>, max_copies: usize) -> Self {
        // About a quarter of the instructions end up in each.
        let expected = function.all_insts().count() / 4;
        let computed = FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher);
        let loads = FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher);
        let (heirs, waiting, leftovers, plan, joins_left) = Default::default();
        Self { cfg, dominators, max_copies, computed, loads, heirs, waiting, leftovers, plan, joins_left }
    }

    /// The sources of a block's edges, if it is a join that is worth looking at.
    fn sources(&self, join: Block) -> Option<SmallVec<[Block; 4]>> {
        let sources = Some(self.cfg.predecessors(join)).filter(|all| (2..=MAX_EDGES).contains(&all.len()))?;
        sources.iter().all(|&from| self.cfg.is_reachable(from)).then(|| sources.into())
    }

    /// Whether an edge that lacks the value can get a copy. A second edge between the same blocks would miss it.
    fn has_room(&self, editor: &Editor, from: Block, join: Block) -> bool {
        editor.terminator(from).is_some_and(|last| matches!(editor.op(last), Op::Br | Op::Switch))
            && self.cfg.place(from) < self.cfg.place(join)
            && self.cfg.predecessors(join).iter().filter(|&&source| source == from).count() == 1
    }

    pub(super) fn arithmetic(&mut self, cx: &mut FunctionContext<'_>, inst: Inst, may_copy: bool) -> Option<()> {
        let (editor, join) = (&cx.editor, cx.editor.block_of(inst));
        let sources = self.sources(join)?;
        let is_counter = |operand: &Value| {
            let phi = operand.inst().filter(|&phi| editor.op(phi) == Op::Phi && editor.ty(phi).is_int());
            phi.is_some_and(|phi| editor.block_of(phi) != join && is_header(&self.cfg, editor.block_of(phi)))
        };
        if is_header(&self.cfg, join) || editor.operands(inst).iter().any(is_counter) {
            return None;
        }
        let (mut entries, mut copies) = (SmallVec::new(), if may_copy { self.max_copies } else { 0 });
        let mut equals = SmallVec::<[Inst; 4]>::new();
        for from in sources {
            let operands = editor.operands(inst).iter().map(|&operand| translate(editor, operand, join, from));
            let expression = Expression::new(editor, inst, operands.collect::<Option<_>>()?);
            let equal = self.computed.get(&expression).and_then(|all| all.nearest(&self.dominators, from));
            let equal = equal.filter(|&equal| editor.has_inst(equal));
            if equal.is_none() {
                copies = copies.checked_sub(1).filter(|_| self.has_room(editor, from, join))?;
            }
            equals.extend(equal);
            entries.push((from, equal.map_or(Source::Copy, |equal| Source::Value(equal.into()))));
        }
        pays(&entries).then_some(())?;
        equals.into_iter().for_each(|equal| keep_common_promises(&mut cx.editor, equal, inst));
        self.plan = vec![PlannedPhi { join, address: None, entries }];
        self.carry_out(cx, inst);
        Some(())
    }

    /// For a load that gives what an earlier one did, which has since become a phi.
    pub(super) fn reuse_heir(&mut self, cx: &mut FunctionContext<'_>, load: Inst, first: Inst) {
        if let Some(&heir) = self.heirs.get(&first) {
            cx.done(load, format_args!("replaced this by `{}`, which loaded the same", cx.show(heir)));
            self.heirs.insert(load, heir);
            cx.editor.replace(load, heir);
        }
    }

    pub(super) fn load(
        &mut self,
        cx: &mut FunctionContext<'_>,
        memory: &mut Memory<'_>,
        load: Inst,
        location: &Location,
        join: Block,
        is_certain: bool,
    ) {
        self.plan.clear();
        self.joins_left = MAX_JOINS;
        let copies = if is_certain && cx.editor.block_of(load) == join { self.max_copies } else { 0 };
        if self.plan_phi(cx, memory, (location, cx.editor.ty(load)), join, copies).is_none()
            || !pays(&self.plan[0].entries)
        {
            return;
        }
        // Metadata such as `!range` could make poison of a value that this load would have given.
        for &(_, source) in self.plan.iter().flat_map(|phi| &phi.entries) {
            if let Source::Load(first) = source {
                drop_poison_promises(&mut cx.editor, first);
            }
        }
        // A copy is as sure to run as the load, but may stand above the start of one of its alias scopes. Later loads
        // will take its value.
        let tag = cx.editor.attachment(load, Symbol::TBAA);
        speculate(&mut cx.editor, load);
        drop_poison_promises(&mut cx.editor, load);
        cx.editor.set_attachment(load, Symbol::TBAA, tag);
        let phi = self.carry_out(cx, load);
        self.heirs.insert(load, phi);
    }

    /// Plans a phi for the contents of a location on entry to a join, and gives its place. On failure the plan is as
    /// it was.
    fn plan_phi(
        &mut self,
        cx: &FunctionContext<'_>,
        memory: &mut Memory<'_>,
        (location, ty): (&Location, Type),
        join: Block,
        mut copies: usize,
    ) -> Option<usize> {
        let (program, editor, address) = (cx.program(), &cx.editor, &location.address);
        if let Some(place) = self.plan.iter().position(|phi| phi.join == join) {
            return (self.plan[place].address.as_ref() == Some(address)).then_some(place);
        }
        self.joins_left = self.joins_left.checked_sub(1)?;
        let is_above = |part: Inst| self.dominators.dominates(editor.block_of(part), join);
        let is_known = match is_header(&self.cfg, join) {
            true => memory.is_known_before(editor, address, join),
            false => address.parts().filter_map(Value::inst).all(is_above),
        };
        let (sources, place) = (self.sources(join).filter(|_| is_known)?, self.plan.len());
        self.plan.push(PlannedPhi { join, address: Some(address.clone()), entries: SmallVec::new() });
        let on_edge = |from: Block| {
            let address = address.translated(program.types(), editor, |part| translate(editor, part, join, from))?;
            let earlier = self.loads.get(&(address.clone(), ty)).and_then(|all| all.nearest(&self.dominators, from));
            let there = location.moved(program, editor, address);
            let found = match memory.contents(editor, (&there, ty), memory.at_end(from), earlier) {
                Contents::Loaded(first) => Some(self.heirs.get(&first).copied().unwrap_or(first))
                    .filter(|&it| editor.has_inst(it))
                    .map(Source::Load),
                Contents::Stored(value, _) => Some(Source::Value(value)),
                Contents::Merged(inner) => self.plan_phi(cx, memory, (&there, ty), inner, 0).map(Source::Phi),
                _ => None,
            };
            if found.is_none() {
                copies = copies.checked_sub(1).filter(|_| self.has_room(editor, from, join))?;
            }
            Some((from, found.unwrap_or(Source::Copy)))
        };
        match sources.into_iter().map(on_edge).collect() {
            Some(entries) => self.plan[place].entries = entries,
            None => self.plan.truncate(place),
        }
        (place < self.plan.len()).then_some(place)
    }

    fn carry_out(&mut self, cx: &mut FunctionContext<'_>, inst: Inst) -> Inst {
        match self.plan[0].entries.iter().filter(|(_, source)| matches!(source, Source::Copy)).count() {
            0 => cx.done(inst, "replaced this by a phi: every path has its value"),
            1 => cx.done(inst, "moved this to the one path that had not done it"),
            copies => cx.done(inst, format_args!("moved this to the {copies} paths that had not done it")),
        }
        let (editor, plan) = (&mut cx.editor, std::mem::take(&mut self.plan));
        let mut phis = SmallVec::<[Inst; 4]>::new();
        for &PlannedPhi { join, .. } in &plan {
            let name = if phis.is_empty() { editor.value_name(inst) } else { Some(name_after(editor, inst, "merged")) };
            let position = editor.first_non_phi(join).map_or(Position::End(join), Position::Before);
            phis.push(editor.insert(position, NewInst::new(Op::Phi, editor.ty(inst), &[]).named(name)));
        }
        for (planned, &phi) in plan.iter().zip(&phis) {
            for &(from, source) in &planned.entries {
                let value = match source {
                    Source::Value(value) => value,
                    Source::Load(load) => load.into(),
                    Source::Phi(place) => phis[place].into(),
                    Source::Copy => self.copy(editor, inst.into(), planned.join, from),
                };
                editor.add_phi_entry(phi, value, from);
            }
        }
        self.leftovers.extend(editor.operands(inst));
        editor.replace(inst, phis[0]);
        phis[0]
    }

    /// Computes a value of `join` on the edge from `from`. Below the instruction itself there is only an address.
    fn copy(&mut self, editor: &mut Editor, value: Value, join: Block, from: Block) -> Value {
        let (None, Some(original)) = (translate(editor, value, join, from), value.inst()) else {
            return translate(editor, value, join, from).unwrap_or(value);
        };
        let operands: Vec<Value> =
            editor.operands(original).to_vec().into_iter().map(|it| self.copy(editor, it, join, from)).collect();
        let copy = editor.copy(Position::End(from), original);
        editor.rewrite(copy, editor.op(copy), &operands);
        editor.set_name(copy, name_after(editor, original, "pre"));
        self.waiting.extend((self.cfg.successors(from).len() > 1).then_some((copy, from, join)));
        copy.into()
    }
}

/// Whether at least as many edges have the value as lack it.
fn pays(entries: &[(Block, Source)]) -> bool {
    2 * entries.iter().filter(|(_, source)| matches!(source, Source::Copy)).count() <= entries.len()
}
