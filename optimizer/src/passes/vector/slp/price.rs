//! What a tree saves.
//!
//! A scalar that something outside the tree uses stays, unless that use is in another block and can take its lane.

use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{Function, Inst, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::seeds::SeedKind;
use super::tree::{Own, Tree};
use crate::analysis::loops::Loops;
use crate::passes::vector::graph::{Id, Kind, scalar_cost};
use crate::target::Work;
use crate::transform::loop_forms::reading_block;

/// What runs in a loop counts this many times.
const LOOP_WEIGHT: i64 = 8;

impl Tree {
    /// It also settles which nodes are written and which scalars go.
    pub(super) fn saving(&mut self, editor: &Editor, loops: &Loops, root: Id, kind: SeedKind) -> i64 {
        let terms = if let SeedKind::Terms(_) = kind { self.seed.clone() } else { Default::default() };
        self.needed = self.needed_by(root);
        self.doom(editor, &terms);
        let depth = |inst: Inst| loops.innermost(editor.block_of(inst)).map_or(0, |id| loops.depth(id));
        let weighed = |cost: u32, at: Inst| i64::from(cost) * LOOP_WEIGHT.pow(depth(at).min(4));
        let readers = self
            .extracted
            .iter()
            .flat_map(|&(scalar, ..)| editor.uses(scalar))
            .filter(|at| !self.doomed.contains(&at.inst));
        let moves: i64 =
            readers.map(|at| weighed(1, editor.terminator(reading_block(editor, at)).unwrap_or(at.inst))).sum();
        let vectors: i64 =
            self.needed.iter().map(|&id| weighed(self.node_cost(editor, id), self.graph[id].origin)).sum();
        let scalars: i64 =
            self.doomed.iter().map(|&it| weighed(scalar_cost(editor, it) + u32::from(terms.contains(&it)), it)).sum();
        if self.seed.iter().all(|scalar| self.doomed.contains(scalar)) { scalars - vectors - moves } else { 0 }
    }

    fn needed_by(&self, root: Id) -> Vec<Id> {
        let mut roots = vec![root];
        loop {
            let needed = self.graph.needed(&roots);
            let entries = needed.iter().flat_map(|&id| match self.graph[id].kind {
                Kind::Own(own) if let Own::Phi(entries) = &self.own[own] => &entries[..],
                _ => &[],
            });
            let count = roots.len();
            roots.extend(entries.map(|&(_, entry)| entry).filter(|entry| needed.binary_search(entry).is_err()));
            if roots.len() == count {
                return needed;
            }
        }
    }

    fn doom(&mut self, editor: &Editor, terms: &[Inst]) {
        let lanes =
            self.bundles.iter().flat_map(|(scalars, id)| (0..).zip(scalars).map(|(lane, &it)| (it, (*id, lane))));
        let lanes: FxHashMap<Inst, (Id, u32)> = lanes.collect();
        let mut doomed: FxHashSet<Inst> = lanes.keys().chain(&self.seed).copied().collect();
        let has_lane = |scalar: Inst| {
            lanes.get(&scalar).is_some_and(|(id, _)| self.needed.contains(id) && !self.graph[*id].is_fixed)
        };
        let inputs = self.needed.iter().flat_map(|&id| match self.graph[id].kind {
            Kind::Pattern(ref values) => &values[..],
            Kind::Own(own) if let Own::Load(access, _) | Own::Store(access) = self.own[own] => {
                &editor.operands(access)[editor.operands(access).len() - 1..]
            }
            _ => &[],
        });
        let mut kept: Vec<Inst> = inputs.filter_map(|value| value.inst()).collect();
        let outside = |doomed: &FxHashSet<Inst>, scalar: Inst| {
            editor.uses(scalar).filter(|at| !terms.contains(&scalar) && !doomed.contains(&at.inst)).collect::<Vec<_>>()
        };
        loop {
            while let Some(scalar) = kept.pop() {
                if doomed.remove(&scalar) {
                    kept.extend(editor.operands(scalar).iter().filter_map(|operand| operand.inst()));
                }
            }
            let is_needed = |&scalar: &Inst| {
                outside(&doomed, scalar).iter().any(|&at| !has_lane(scalar) || !has_room(editor, scalar, at))
            };
            kept.extend(doomed.iter().copied().filter(is_needed));
            if kept.is_empty() {
                break;
            }
        }
        let all = self
            .bundles
            .iter()
            .flat_map(|(scalars, _)| scalars)
            .chain(self.seed.iter().filter(|it| !lanes.contains_key(it)));
        self.doomed = all.copied().filter(|scalar| doomed.contains(scalar)).collect();
        let leaving = self.doomed.iter().filter(|&&scalar| !outside(&doomed, scalar).is_empty());
        self.extracted = leaving.map(|scalar| (*scalar, lanes[scalar].0, lanes[scalar].1)).collect();
    }

    fn node_cost(&self, function: &Function, id: Id) -> u32 {
        let (node, lanes) = (&self.graph[id], self.lanes() as u32);
        let cost = |work| self.graph.target.cost(work, node.element, lanes);
        match &node.kind {
            Kind::Pattern(values) => match values.iter().filter(|value| value.is_local()).count() as u32 {
                // A vector of constants is loaded, and addresses among them need the linker.
                0 if values.iter().any(|&it| function.ty(it).is_ptr()) && values.len() > 1 => lanes,
                0 => u32::from(self.graph.constant(id) != Some(0) && lanes == 2),
                locals => locals + u32::from(values.len() > 1 || lanes == 2),
            },
            &Kind::Own(own) => match &self.own[own] {
                Own::Load(_, order) => cost(Work::Access) + order.as_ref().map_or(0, |_| cost(Work::Reverse)),
                Own::Store(_) | Own::Blend(_) => cost(Work::Access),
                Own::Phi(_) => 0,
                Own::Reduce(..) => 2 * lanes.ilog2() + 2,
            },
            // It would be written again for each user.
            _ if node.is_fixed => 4,
            _ => self.graph.cost(id, lanes),
        }
    }
}

/// Whether there is a place, after the scalar's block or at its end, to take a lane out for this use.
fn has_room(editor: &Editor, scalar: Inst, at: Use) -> bool {
    let reader = reading_block(editor, at);
    match editor.op(at.inst) {
        Op::Phi => {
            let edges = editor.successors(reader).filter(|&to| to == editor.block_of(at.inst));
            editor.terminator(reader).is_some_and(|branch| editor.op(branch) == Op::Br) && edges.count() == 1
        }
        op => reader != editor.block_of(scalar) && !op.is_pad(),
    }
}
