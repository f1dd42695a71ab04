//! Grows a tree from a seed.

use ir_syntax::ir::{BinaryOp, Block, Function, Inst, Op, Type, Value};
use smallvec::SmallVec;

use super::seeds::{SeedKind, links_above};
use super::tree::{Bundle, Own, Tree};
use crate::analysis::alias::{Alias, Location, is_simple_access};
use crate::analysis::evolution::{Forms, Reading};
use crate::analysis::loops::Loops;
use crate::passes::vector::graph::{Graph, Id, Kind, is_element, is_packed_element};
use crate::passes::{FunctionContext, Refusal};
use crate::semantics::effects::Effects;
use crate::target::Target;

const MAX_DEPTH: u32 = 12;
const MAX_BUNDLES: usize = 64;
/// How far apart the scalars of a bundle may be.
const MAX_SPREAD: usize = 512;

/// What all the trees of a function share.
pub(super) struct Scene<'a> {
    pub(super) loops: &'a Loops,
    pub(super) target: Target,
    pub(super) alias: Alias<'a>,
}

struct Growth<'a, 'b> {
    cx: &'a FunctionContext<'a>,
    scene: &'a mut Scene<'b>,
    forms: Forms<'a>,
    graph: Graph,
    own: Vec<Own>,
    bundles: Vec<(Bundle, Id)>,
    /// The seed's stores, but for the last. They move down to that one, and only there does a load pass them.
    sinking: Bundle,
    last_store: Option<Inst>,
    /// Each with its own node, and the depth that is left.
    open_phis: Vec<(Bundle, usize, u32)>,
    /// The first two accesses that kept a bundle from being made.
    conflict: Option<(Inst, Inst)>,
}

/// There is no refusal for scalars that are not alike at all.
pub(super) fn grow(
    cx: &FunctionContext<'_>,
    scene: &mut Scene<'_>,
    kind: SeedKind,
    seed: &[Inst],
) -> Result<Tree, Option<Refusal>> {
    // An earlier tree may have taken some of them, or some of their sum.
    let whole = |&term: &Inst| {
        if let SeedKind::Terms(op) = kind { links_above(&cx.editor, term, op).last() } else { Some(seed[0]) }
    };
    if !seed.iter().all(|&scalar| cx.editor.has_inst(scalar))
        || seed.iter().any(|it| whole(it).is_none() || whole(it) != whole(&seed[0]))
    {
        return Err(None);
    }
    let (loops, graph, (own, bundles, sinking, open_phis)) =
        (scene.loops, Graph::new(scene.target), Default::default());
    let forms = Forms::new(&cx.editor, cx.module.types(), loops);
    let mut growth =
        Growth { cx, scene, forms, graph, own, bundles, sinking, last_store: None, open_phis, conflict: None };
    let root = growth.root(kind, seed);
    let (Growth { graph, own, bundles, conflict, .. }, (needed, doomed, extracted)) = (growth, Default::default());
    let mut tree = Tree { graph, own, seed: seed.into(), bundles, needed, doomed, extracted };
    match (root.map(|root| tree.saving(&cx.editor, loops, root, kind)), conflict) {
        (Some(1..), _) => Ok(tree),
        (_, Some((moved, passed))) => Err(Some(
            Refusal::new(moved, "this access would have to pass one that may touch the same memory").also(passed),
        )),
        (Some(_), _) if tree.bundles.len() > 1 => {
            Err(Some(Refusal::new(seed[0], "moving scalars into and out of lanes would cost all that is saved")))
        }
        _ => Err(None),
    }
}

impl Growth<'_, '_> {
    fn add_own(&mut self, own: Own, element: Type, operands: &[Id], origin: Inst) -> Id {
        self.own.push(own);
        self.graph.add(Kind::Own(self.own.len() - 1), element, operands, origin)
    }

    fn root(&mut self, kind: SeedKind, seed: &[Inst]) -> Option<Id> {
        let editor = &self.cx.editor;
        let (element, run) = (kind.element(editor, seed[0]), run_of(editor, seed)?);
        let last = *run.last()?;
        let lane = |&scalar: &Inst| if kind == SeedKind::Stores { editor.operand(scalar, 0) } else { scalar.into() };
        let lanes: Vec<Value> = seed.iter().map(lane).collect();
        if kind == SeedKind::Stores {
            self.may_sink(seed, &run)
                .then(|| self.sinking.extend(seed.iter().copied().filter(|&store| store != last)))?;
            self.last_store = Some(last);
        }
        let value = self.bundle(&lanes, last, MAX_DEPTH);
        self.close_phis();
        match kind {
            SeedKind::Stores => Some(self.add_own(Own::Store(seed[0]), element, &[value], last)),
            _ if self.graph[value].is_fixed => None,
            SeedKind::Terms(op) => Some(self.add_own(Own::Reduce(op, seed.into()), element, &[value], last)),
            SeedKind::Phis => Some(value),
        }
    }

    /// Whether each of the accesses may be made at the end of the run.
    fn may_sink(&mut self, accesses: &[Inst], run: &[Inst]) -> bool {
        let (cx, alias) = (self.cx, &mut self.scene.alias);
        let mut moving: SmallVec<[(Inst, Location); 8]> = SmallVec::new();
        let (sinking, last_store) = (&self.sinking, self.last_store);
        let landing_at = |inst: Inst| sinking.iter().copied().filter(move |_| last_store == Some(inst));
        let staying = run.iter().copied().filter(|inst| !sinking.contains(inst));
        for inst in staying.flat_map(|inst| landing_at(inst).chain([inst])) {
            if accesses.contains(&inst) {
                moving.push((inst, Location::of(cx.program(), &cx.editor, inst)));
                continue;
            }
            let (effects, are_stores) = (cx.effects(inst), matches!(cx.editor.op(accesses[0]), Op::Store(_)));
            let is_barrier = effects.intersects(Effects::UNWINDS | Effects::MAY_NOT_RETURN | Effects::FREES);
            let mut meets = |location| {
                effects.contains(Effects::WRITES) && alias.may_write(&cx.editor, inst, location)
                    || are_stores && effects.contains(Effects::READS) && alias.may_read(&cx.editor, inst, location)
            };
            if let Some(&(moved, _)) = moving.iter().find(|(_, location)| is_barrier || meets(location)) {
                self.conflict.get_or_insert((moved, inst));
                return false;
            }
        }
        true
    }

    fn bundle(&mut self, lanes: &[Value], user: Inst, depth: u32) -> Id {
        let scalars: Option<Bundle> = lanes.iter().map(|lane| lane.inst()).collect();
        let known = |scalars: &Bundle| self.bundles.iter().find(|(other, _)| other == scalars).map(|&(_, id)| id);
        let is_new = |scalars: &Bundle| {
            let is_taken = |scalar| self.bundles.iter().any(|(other, _)| other.contains(scalar));
            scalars.iter().enumerate().all(|(lane, scalar)| !scalars[..lane].contains(scalar) && !is_taken(scalar))
        };
        if let Some(id) = scalars.as_ref().and_then(known) {
            return id;
        }
        let scalars = scalars.filter(|scalars| depth > 0 && self.bundles.len() < MAX_BUNDLES && is_new(scalars));
        let alike = scalars.and_then(|scalars| {
            let id = self.alike(&scalars, depth - 1)?;
            self.bundles.push((scalars, id));
            Some(id)
        });
        alike.unwrap_or_else(|| self.graph.pattern(&self.cx.editor, lanes, 1, user))
    }

    fn alike(&mut self, scalars: &Bundle, depth: u32) -> Option<Id> {
        let editor = &self.cx.editor;
        let (op, ty) = (editor.op(scalars[0]), editor.ty(scalars[0]));
        if !is_element(ty)
            || scalars.iter().any(|&it| std::mem::discriminant(&editor.op(it)) != std::mem::discriminant(&op))
        {
            return None;
        }
        let run = run_of(editor, scalars)?;
        let last = *run.last()?;
        match op {
            Op::Load(_) => return self.load(scalars, &run),
            Op::Phi => return self.phi(scalars, depth),
            // Addresses and divisions are better left scalar, and a division must not move past a call that never returns.
            Op::GetElementPtr(_) => return None,
            _ if scalars.iter().any(|&scalar| !self.cx.effects(scalar).is_empty()) => return None,
            _ => {}
        }
        let (mut kind, model) = Kind::of(editor, scalars[0])?;
        let mut columns: SmallVec<[Vec<Value>; 3]> = model.iter().map(|_| Vec::new()).collect();
        let other = scalars.iter().map(|&scalar| editor.op(scalar)).find(|&other| other != op);
        if let Some(other) = other
            .filter(|&other| are_opposites(op, other) && scalars.iter().all(|&it| [op, other].contains(&editor.op(it))))
        {
            return self.alternating(scalars, [op, other], last, depth);
        }
        for &scalar in scalars {
            let (own, operands) = Kind::of(editor, scalar)?;
            kind = kind
                .common(&own)
                .filter(|_| operands.iter().zip(model).all(|(&a, &b)| editor.ty(a) == editor.ty(b)))?;
            let mut operands = SmallVec::<[Value; 3]>::from_slice(operands);
            if kind.is_commutative()
                && let (Some(&left), Some(&right)) = (columns[0].last(), columns[1].last())
            {
                let score = |one, other| self.likeness(left, one, 2) + self.likeness(right, other, 2);
                if score(operands[1], operands[0]) > score(operands[0], operands[1]) {
                    operands.swap(0, 1);
                }
            }
            columns.iter_mut().zip(operands).for_each(|(column, operand)| column.push(operand));
        }
        if columns.iter().flatten().any(|operand| operand.inst().is_some_and(|inst| scalars.contains(&inst))) {
            return None;
        }
        let operands: SmallVec<[Id; 3]> = columns.iter().map(|column| self.bundle(column, last, depth)).collect();
        Some(self.graph.apply(editor, kind, ty, &operands, last))
    }

    /// Sums and differences: both are computed in all lanes, and each lane takes its own.
    fn alternating(&mut self, scalars: &Bundle, ops: [Op; 2], last: Inst, depth: u32) -> Option<Id> {
        let editor = &self.cx.editor;
        let columns = [0, 1].map(|side| scalars.iter().map(|&scalar| editor.operand(scalar, side)).collect::<Vec<_>>());
        if columns.iter().flatten().any(|operand| operand.inst().is_some_and(|inst| scalars.contains(&inst))) {
            return None;
        }
        let (ty, operands) = (editor.ty(last), columns.map(|column| self.bundle(&column, last, depth)));
        let both = ops.map(|op| self.graph.op(editor, op, ty, &operands, last));
        let lanes = (0..)
            .zip(scalars)
            .map(|(lane, &it)| if editor.op(it) == ops[0] { lane } else { lane + scalars.len() as u32 });
        Some(self.add_own(Own::Blend(lanes.collect()), ty, &both, last))
    }

    /// How well `next` would follow `before` in a bundle.
    fn likeness(&self, before: Value, next: Value, depth: u32) -> u32 {
        match (self.cx.editor.definition(before), self.cx.editor.definition(next)) {
            _ if before == next => 4,
            (Some((Op::Load(_), one)), Some((Op::Load(_), other))) => {
                match self.distance(one[0], other[0]).map(i128::unsigned_abs) {
                    None => 1,
                    size if size == self.cx.module.types().store_size(self.cx.editor.ty(next)).map(u128::from) => 4,
                    Some(_) => 2,
                }
            }
            (Some((op, one)), Some((same, other))) if op == same => {
                let pairs = one.iter().zip(other).filter(|_| depth > 0 && op != Op::Phi);
                1 + pairs.map(|(&one, &other)| self.likeness(one, other, depth - 1)).sum::<u32>()
            }
            _ => 2 * u32::from(before.constant().is_some() && next.constant().is_some()),
        }
    }

    fn distance(&self, from: Value, to: Value) -> Option<i128> {
        self.forms.of(from, Reading::Wrapping)?.distance_to(&self.forms.of(to, Reading::Wrapping)?)
    }

    fn load(&mut self, loads: &Bundle, run: &[Inst]) -> Option<Id> {
        let (editor, ty) = (&self.cx.editor, self.cx.editor.ty(loads[0]));
        let size = i128::from(self.cx.module.types().store_size(ty).filter(|_| is_packed_element(ty))?);
        let offset = |&load: &Inst| {
            self.distance(editor.operand(loads[0], 0), editor.operand(load, 0))
                .filter(|_| is_simple_access(editor, load))
        };
        let offsets: Vec<i128> = loads.iter().map(offset).collect::<Option<_>>()?;
        let lowest = *offsets.iter().min()?;
        let places =
            (0..loads.len() as i128).map(|place| offsets.iter().position(|&offset| offset - lowest == place * size));
        let first = loads[places.collect::<Option<Vec<_>>>()?[0]];
        let order =
            (!offsets.is_sorted()).then(|| offsets.iter().map(|offset| ((offset - lowest) / size) as u32).collect());
        self.may_sink(loads, run).then(|| self.add_own(Own::Load(first, order), ty, &[], run[run.len() - 1]))
    }

    fn phi(&mut self, phis: &Bundle, depth: u32) -> Option<Id> {
        const MAX_ENTRIES: usize = 4;
        let editor = &self.cx.editor;
        let sources: Vec<Block> = editor.phi_entries(phis[0]).map(|entry| entry.block).collect();
        let has_room =
            |&from: &Block| editor.terminator(from).is_some_and(|it| matches!(editor.op(it), Op::Br | Op::Switch));
        let is_pad = editor.first_non_phi(editor.block_of(phis[0])).is_some_and(|first| editor.op(first).is_pad());
        if sources.len() > MAX_ENTRIES || is_pad || !sources.iter().all(has_room) {
            return None;
        }
        let id = self.add_own(Own::Phi(Vec::new()), editor.ty(phis[0]), &[], phis[0]);
        self.open_phis.push((phis.clone(), self.own.len() - 1, depth));
        Some(id)
    }

    /// A phi's entries wait until the bundles below it are made, since they may come back to those.
    fn close_phis(&mut self) {
        let editor = &self.cx.editor;
        while let Some((phis, own, depth)) = self.open_phis.pop() {
            let entry = |from: Block| {
                let lanes: Vec<Value> = phis.iter().filter_map(|&phi| editor.phi_value(phi, from)).collect();
                (from, self.bundle(&lanes, editor.terminator(from).unwrap_or(phis[0]), depth))
            };
            self.own[own] = Own::Phi(editor.phi_entries(phis[0]).map(|entry| entry.block).map(entry).collect());
        }
    }
}

fn are_opposites(one: Op, other: Op) -> bool {
    use BinaryOp::{Add, FAdd, FSub, Sub};
    matches!(
        (one, other),
        (Op::Binary(Add | Sub), Op::Binary(Add | Sub)) | (Op::Binary(FAdd | FSub), Op::Binary(FAdd | FSub))
    )
}

/// The instructions from the first of the scalars to the last, if those are near each other in one block.
fn run_of(function: &Function, scalars: &[Inst]) -> Option<Vec<Inst>> {
    if scalars.iter().any(|&scalar| function.block_of(scalar) != function.block_of(scalars[0])) {
        return None;
    }
    let (mut above, mut below, mut missing) = (Vec::new(), Vec::new(), scalars.len() - 1);
    let mut ends = [Some(scalars[0]); 2];
    let step = |end: Option<Inst>, next: fn(&Function, Inst) -> Option<Inst>| {
        std::iter::successors(next(function, end?), |&inst| next(function, inst))
            .find(|&inst| !function.op(inst).is_debug())
    };
    while missing > 0 {
        ends = [step(ends[0], Function::previous_inst), step(ends[1], Function::next_inst)];
        if ends == [None; 2] || above.len().max(below.len()) > MAX_SPREAD {
            return None;
        }
        above.extend(ends[0]);
        below.extend(ends[1]);
        missing = missing.saturating_sub(ends.iter().flatten().filter(|end| scalars.contains(end)).count());
    }
    let reach = |side: &[Inst]| side.iter().rposition(|inst| scalars.contains(inst)).map_or(0, |last| last + 1);
    Some(above[..reach(&above)].iter().rev().chain(&scalars[..1]).chain(&below[..reach(&below)]).copied().collect())
}
