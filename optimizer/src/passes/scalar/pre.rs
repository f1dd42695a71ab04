//! Partial redundancy elimination, for loads and arithmetic.
//!
//! Where paths meet, an instruction may already have been computed on some of them, from the values that the phis take
//! there. If at most one edge lacks it, a copy goes on that edge, and a phi takes the instruction's place. So the code
//! does not grow, and no path gets longer.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Inst, Op, Symbol, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::fre::Expression;
use crate::analysis::address::Address;
use crate::analysis::alias::{Location, is_simple_access};
use crate::analysis::memory::{Contents, Memory};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::Effects;
use crate::transform::motion::{drop_poison_promises, keep_common_promises, replace_and_sweep, speculate};
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "pre",
    title: "Remove partial redundancy",
    summary: "Replace a load or a computation that some paths have already done by a phi",
    llvm_name: Some("gvn"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// A block with more ways in is left alone.
const MAX_EDGES: usize = 16;
/// How many equal instructions are searched for one that dominates an edge.
const MAX_CANDIDATES: usize = 32;

/// Equal instructions in reverse postorder, each with its block.
type Equals = SmallVec<[(Inst, Block); 2]>;

fn run(cx: &mut FunctionContext<'_>) {
    let (cfg, dominators) = (cx.cfg(), cx.dominators());
    let memory = Memory::new(cx.program(), &cx.editor, cfg.clone(), dominators.clone());
    let (computed, loads, heirs, waiting) = Default::default();
    let mut walk = Walk { cfg: &cfg, dominators: &dominators, memory, computed, loads, heirs, waiting };
    for &block in cfg.reverse_postorder() {
        let mut is_certain = true;
        for inst in cx.editor.insts(block).collect::<Vec<_>>() {
            walk.memory.alias.forget(inst);
            match cx.editor.op(inst) {
                _ if !cx.editor.has_inst(inst) => {}
                Op::Load(_) if is_simple_access(&cx.editor, inst) => _ = walk.load(cx, inst, is_certain),
                Op::Binary(_) => walk.arithmetic(cx, inst, is_certain),
                _ => is_certain &= !cx.effects(inst).intersects(Effects::UNWINDS | Effects::MAY_NOT_RETURN),
            }
        }
    }
    let mut middles = FxHashMap::default();
    for (copy, from, to) in walk.waiting {
        let editor = &mut cx.editor;
        if editor.has_inst(copy) {
            let middle = *middles.entry((from, to)).or_insert_with(|| {
                let edge =
                    editor.uses(to).find(|edge| editor.block_of(edge.inst) == from).expect("the edge is still there");
                editor.split_edge(edge, name_after(editor, to, "edge"))
            });
            editor.move_inst(copy, Position::End(middle));
        }
    }
}

struct Walk<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    memory: Memory<'a>,
    computed: FxHashMap<Expression, Equals>,
    loads: FxHashMap<(Address, Type), Equals>,
    /// The phi that has replaced a load.
    heirs: FxHashMap<Inst, Inst>,
    /// Copies for critical edges. They wait before the branch until the analyses are no longer needed.
    waiting: Vec<(Inst, Block, Block)>,
}

/// A value of `join` as it is at the end of `from`, unless `join` computes it.
fn translate(editor: &Editor, value: Value, join: Block, from: Block) -> Option<Value> {
    match value.inst().filter(|&inst| editor.block_of(inst) == join) {
        Some(phi) if editor.op(phi) == Op::Phi => editor.phi_value(phi, from),
        Some(_) => None,
        None => Some(value),
    }
}

impl Walk<'_> {
    /// The sources of a block's edges, if it is a join that is worth looking at.
    fn sources(&self, join: Block) -> Option<SmallVec<[Block; 4]>> {
        let sources = Some(self.cfg.predecessors(join)).filter(|all| (2..=MAX_EDGES).contains(&all.len()))?;
        sources.iter().all(|&from| self.cfg.is_reachable(from)).then(|| sources.into())
    }

    fn nearest(&self, equals: Option<&Equals>, block: Block) -> Option<Inst> {
        let mut candidates = equals?.iter().rev().take(MAX_CANDIDATES);
        candidates.find(|&&(_, home)| self.dominators.dominates(home, block)).map(|&(inst, _)| inst)
    }

    fn arithmetic(&mut self, cx: &mut FunctionContext<'_>, inst: Inst, is_certain: bool) {
        let (editor, join) = (&cx.editor, cx.editor.block_of(inst));
        let on_edge = |from: Block| {
            // In a loop's header this would only move a counter's next value into a phi.
            (self.cfg.place(from) < self.cfg.place(join)).then_some(())?;
            let operands = editor.operands(inst).iter().map(|&operand| translate(editor, operand, join, from));
            let equals = self.computed.get(&Expression::new(editor, inst, operands.collect::<Option<_>>()?));
            Some((from, self.nearest(equals, from).filter(|&equal| editor.has_inst(equal)).map(Value::from)))
        };
        let found: Option<Vec<_>> = self.sources(join).and_then(|sources| sources.into_iter().map(on_edge).collect());
        if let Some(found) =
            found.filter(|found| self.pays(editor, found, join, is_certain || cx.effects(inst).is_empty()))
        {
            for equal in found.iter().filter_map(|(_, value)| value.and_then(Value::inst)) {
                keep_common_promises(&mut cx.editor, equal, inst);
            }
            self.merge(cx, inst, join, &found);
        } else {
            self.computed
                .entry(Expression::new(editor, inst, editor.operands(inst).into()))
                .or_default()
                .push((inst, join));
        }
    }

    fn load(&mut self, cx: &mut FunctionContext<'_>, load: Inst, is_certain: bool) -> Option<()> {
        let (program, editor, block, ty) = (cx.program(), &cx.editor, cx.editor.block_of(load), cx.editor.ty(load));
        let location = Location::of(program, editor, load);
        let key = (location.address.clone(), ty);
        let earlier = self.nearest(self.loads.get(&key), block);
        self.loads.entry(key).or_default().push((load, block));
        let Contents::Merged(join) = self.memory.contents(editor, (&location, ty), self.memory.before(load), earlier)
        else {
            return None;
        };
        let is_above = |part: Inst| self.dominators.dominates(editor.block_of(part), join);
        let (mut found, mut reused) = (Vec::new(), Vec::new());
        for from in self.sources(join).filter(|_| location.address.parts().filter_map(Value::inst).all(is_above))? {
            let address =
                location.address.translated(program.types(), editor, |part| translate(editor, part, join, from))?;
            let earlier = self.nearest(self.loads.get(&(address.clone(), ty)), from);
            let there = location.moved(program, editor, address);
            let value = match self.memory.contents(editor, (&there, ty), self.memory.at_end(from), earlier) {
                Contents::Loaded(first) => Some(self.heirs.get(&first).copied().unwrap_or(first))
                    .filter(|&it| editor.has_inst(it))
                    .inspect(|&it| reused.push(it))
                    .map(Value::from),
                Contents::Stored(value, _) => Some(value),
                _ => None,
            };
            found.push((from, value));
        }
        self.pays(editor, &found, join, is_certain && block == join).then_some(())?;
        // Metadata such as `!range` could make poison of a value that this load would have given.
        reused.into_iter().for_each(|first| drop_poison_promises(&mut cx.editor, first));
        // A copy is as sure to run as the load, but may stand above the start of one of its alias scopes.
        let tag = cx.editor.attachment(load, Symbol::TBAA);
        speculate(&mut cx.editor, load);
        cx.editor.set_attachment(load, Symbol::TBAA, tag);
        let phi = self.merge(cx, load, join, &found);
        self.heirs.insert(load, phi);
        Some(())
    }

    /// Whether every edge has the value, or all but one that can get a copy.
    fn pays(&self, editor: &Editor, found: &[(Block, Option<Value>)], join: Block, may_copy: bool) -> bool {
        let mut lacking = found.iter().filter(|(_, value)| value.is_none()).map(|&(from, _)| from);
        lacking.next().is_none_or(|from| {
            let is_plain = editor.terminator(from).is_some_and(|last| matches!(editor.op(last), Op::Br | Op::Switch));
            may_copy && is_plain && lacking.next().is_none() && self.cfg.place(from) < self.cfg.place(join)
        })
    }

    fn merge(
        &mut self,
        cx: &mut FunctionContext<'_>,
        inst: Inst,
        join: Block,
        found: &[(Block, Option<Value>)],
    ) -> Inst {
        let is_partial = found.iter().any(|(_, value)| value.is_none());
        cx.done(
            inst,
            if is_partial {
                "moved this to the one path that had not done it"
            } else {
                "replaced this by a phi: every path has its value"
            },
        );
        let (program, editor) = (cx.program(), &mut cx.editor);
        let mut entries = Vec::new();
        for &(from, value) in found {
            entries.extend([value.unwrap_or_else(|| self.copy(editor, inst.into(), join, from)), from.into()]);
        }
        let phi = NewInst::new(Op::Phi, editor.ty(inst), &entries).named(editor.value_name(inst));
        let phi = editor.insert(editor.first_non_phi(join).map_or(Position::End(join), Position::Before), phi);
        replace_and_sweep(program, editor, inst, phi.into());
        phi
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
