//! One loop becomes two: one with the stores that can be vectorized, and one with the rest.
//!
//! A store's *slice* is what the loop computes for it. What both loops need is computed in both, unless the first has
//! stored it: then the second *reloads* it.

use ir_syntax::edit::{Editor, NewInst, Position, Use};
use ir_syntax::ir::{Access as How, Block, Inst, Op};
use rustc_hash::FxHashSet;

use super::{Statements, must_wait};
use crate::analysis::alias::Alias;
use crate::analysis::dependence::{Access, Dependence};
use crate::analysis::reduction::Reduction;
use crate::passes::loops::copy_obstacle;
use crate::passes::loops::place::Place;
use crate::passes::vector::{Lanewise, scalar_cost};
use crate::passes::{FunctionContext, Refusal};
use crate::semantics::program::Program;
use crate::transform::clone::RegionCopy;
use crate::transform::motion::sweep;
use crate::transform::tidy::remove_dead;
use crate::transform::{loop_forms, name_after};

const MAX_SIZE: usize = 200;
/// What the vectors must take off the other loop, to pay for going round twice.
const LEAST_SAVING: u32 = 5;

pub(super) struct Split {
    /// The stores of each loop. The second is the old one, and also gives what is used afterwards.
    stores: [Vec<Access>; 2],
    /// Each of the first's stores whose value the second loads, with the uses that take that.
    reloads: Vec<(Access, Vec<Use>)>,
    is_first_parallel: bool,
}

#[derive(Default)]
struct Slice {
    insts: FxHashSet<Inst>,
    reloads: Vec<(usize, Use)>,
}

struct Slicer<'a> {
    editor: &'a Editor,
    all: &'a Statements<'a>,
    order: Vec<Inst>,
}

impl Slicer<'_> {
    /// `stored` are the accesses whose values are in memory.
    fn slice(&self, roots: &[Inst], stored: &[usize]) -> Slice {
        let (mut slice, mut work) = (Slice::default(), roots.to_vec());
        let place = |inst: Inst| self.order.iter().position(|&it| it == inst);
        while let Some(inst) = work.pop() {
            if !slice.insts.insert(inst) {
                continue;
            }
            for (index, &operand) in self.editor.operands(inst).iter().enumerate() {
                let Some(source) = self.all.evolutions.inside(operand) else { continue };
                let has_it = |&&store: &&usize| {
                    self.all.accesses[store].stored == Some(operand)
                        && place(self.all.accesses[store].inst) < place(inst)
                };
                match stored.iter().find(has_it).filter(|_| !matches!(self.editor.op(source), Op::Load(_))) {
                    Some(&store) => slice.reloads.push((store, Use { inst, index })),
                    None => work.push(source),
                }
            }
        }
        slice
    }

    fn accesses(&self, slice: &Slice) -> Vec<usize> {
        (0..self.all.accesses.len()).filter(|&index| slice.insts.contains(&self.all.accesses[index].inst)).collect()
    }

    fn is_parallel(&self, alias: &mut Alias<'_>, slice: &Slice) -> bool {
        let (editor, evolutions, accesses) = (self.editor, &self.all.evolutions, self.accesses(slice));
        let has_lanes = |&inst: &Inst| match editor.op(inst) {
            _ if evolutions.always_affine(inst.into()).is_some() => true,
            Op::Load(_) | Op::Store(_) => true,
            Op::Phi => {
                let next = evolutions.only_incoming(inst, true);
                next.is_some_and(|next| Reduction::of(editor, evolutions.loops, evolutions.id, inst, next).is_ok())
            }
            _ => Lanewise::of(editor, inst).is_some(),
        };
        let is_forward = |(place, &second): (usize, &usize)| {
            let mut firsts = accesses[..place].iter().map(|&first| &self.all.accesses[first]);
            firsts.all(|first| match Dependence::between(alias, editor, first, &self.all.accesses[second]) {
                Dependence::Checkable => true,
                known => !known.may_be_in(-16..=-1),
            })
        };
        let is_dense = |&index: &usize| {
            self.all.accesses[index].is_contiguous()
                || self.all.accesses[index].stride() == Some(0) && !self.all.accesses[index].is_store()
        };
        slice.insts.iter().all(has_lanes)
            && accesses.iter().all(is_dense)
            && accesses.iter().enumerate().all(is_forward)
    }
}

impl Split {
    pub(super) fn find(cx: &FunctionContext<'_>, alias: &mut Alias<'_>, place: Place<'_>) -> Result<Self, Refusal> {
        let (editor, header, mut refusal) = (&cx.editor, place.header(), Refusal::unremarkable(place.header()));
        let verdict = place.hints(cx).verdict("llvm.loop.distribute.enable");
        let is_small = place.blocks().len() == 1 && editor.insts(header).nth(2 * MAX_SIZE).is_none();
        let Some(all) = is_small.then(|| Statements::of(cx, place)).flatten().filter(|_| cx.target().is_ok()) else {
            return Err(refusal);
        };
        let (slicer, accesses) = (Slicer { editor, all: &all, order: editor.insts(header).collect() }, &all.accesses);
        let stores: Vec<usize> = (0..accesses.len()).filter(|&index| accesses[index].is_store()).collect();
        let results: Vec<Inst> = slicer
            .order
            .iter()
            .copied()
            .filter(|&inst| editor.uses(inst).any(|at| editor.block_of(at.inst) != header))
            .collect();
        let insts = |set: &[usize]| set.iter().map(|&index| accesses[index].inst).collect::<Vec<_>>();
        if stores.len() + results.len() < 2
            || slicer.is_parallel(alias, &slicer.slice(&[insts(&stores), results.clone()].concat(), &[]))
        {
            return Err(refusal);
        }
        let mut stays_put = |&store: &usize| {
            let mut others = stores.iter().filter(|&&other| other != store);
            accesses[store].is_contiguous()
                && others.all(|&other| {
                    Dependence::between(alias, editor, &accesses[other], &accesses[store]) == Dependence::Independent
                })
        };
        let kept: Vec<usize> = stores.iter().copied().filter(|store| stays_put(store)).collect();
        for is_first_parallel in [true, false] {
            let stored: &[usize] = if is_first_parallel { &[] } else { &kept };
            let is_first = |&store: &usize| {
                slicer.is_parallel(alias, &slicer.slice(&insts(&[store]), stored)) == is_first_parallel
            };
            let (first, second): (Vec<usize>, Vec<usize>) = stores.iter().copied().partition(is_first);
            let stored: Vec<usize> = first.iter().copied().filter(|store| kept.contains(store)).collect();
            let slices =
                [slicer.slice(&insts(&first), &[]), slicer.slice(&[insts(&second), results.clone()].concat(), &stored)];
            let (parallel, serial) =
                (&slices[usize::from(!is_first_parallel)], &slices[usize::from(is_first_parallel)]);
            let saving: u32 = parallel.insts.difference(&serial.insts).map(|&inst| scalar_cost(editor, inst)).sum();
            if first.is_empty()
                || slices[1].insts.is_empty()
                || !slicer.is_parallel(alias, parallel)
                || saving < LEAST_SAVING && verdict.is_none()
            {
                continue;
            }
            let obstacle = (verdict == Some(false)).then(|| "its metadata forbids that".into());
            let obstacle =
                obstacle.or_else(|| cx.size_obstacle()).or_else(|| copy_obstacle(cx, place.loops, place.id, MAX_SIZE));
            if let Some(&freeze) = slicer
                .order
                .iter()
                .find(|it| editor.op(**it) == Op::Freeze && slices.iter().all(|slice| slice.insts.contains(it)))
            {
                refusal = Refusal::new(freeze, "both loops would need this, and each might choose another value");
            } else if let Some(pair) =
                all.conflict(alias, editor, &slicer.accesses(&slices[0]), &slicer.accesses(&slices[1]))
            {
                refusal = must_wait(pair);
            } else if let Some(reason) = obstacle {
                return Err(Refusal::new(header, reason));
            } else {
                let uses = |store: usize| {
                    slices[1].reloads.iter().filter(|it| it.0 == store).map(|it| it.1).collect::<Vec<_>>()
                };
                let reloads = stored
                    .iter()
                    .map(|&store| (accesses[store].clone(), uses(store)))
                    .filter(|it| !it.1.is_empty())
                    .collect();
                let stores = [first, second].map(|set| set.into_iter().map(|index| accesses[index].clone()).collect());
                return Ok(Self { stores, reloads, is_first_parallel });
            }
        }
        Err(refusal)
    }

    pub(super) fn apply(self, cx: &mut FunctionContext<'_>, place: Place<'_>) {
        let (header, program) = (place.header(), cx.program());
        let which = if self.is_first_parallel { "first" } else { "second" };
        cx.done(
            self.stores[0][0].inst,
            format_args!("gave this a loop of its own; the {which} of the two can be vectorized"),
        );
        let editor = &mut cx.editor;
        let preheader = loop_forms::preheader(editor, place.loops, place.id);
        let above = editor.previous_block(header).expect("the entry is in no loop");
        let copy = RegionCopy::new(editor, cx.module, &[header], above, "first");
        let (first, between) =
            (copy.block(header), editor.add_block(name_after(editor, header, "between"), Some(copy.block(header))));
        let [way_in, test] =
            [preheader, first].map(|block| editor.terminator(block).expect("a block has a terminator"));
        for phi in editor.phis(header).collect::<Vec<_>>() {
            let start = editor.remove_phi_entry(phi, preheader).expect("a phi has an entry for each edge");
            editor.add_phi_entry(copy.inst(phi), start, preheader);
            editor.add_phi_entry(phi, start, between);
        }
        editor.set_operand(way_in, 0, first);
        editor.append_jump(between, header, Some(test));
        let index = 1 + usize::from(editor.operand(test, 1) == first.into());
        editor.redirect_edge(Use { inst: test, index }, between, |_, _| unreachable!("a new block has no phi"));

        for (store, uses) in &self.reloads {
            let (pointer, name) = ([store.pointer], name_after(editor, editor.operand(store.inst, 0), "again"));
            let load =
                NewInst::new(Op::Load(How::plain(Some(store.align))), store.ty, &pointer).named(name).like(store.inst);
            let load = editor.insert(Position::After(store.inst), load);
            uses.iter().for_each(|at| editor.set_operand(at.inst, at.index, load));
        }
        self.stores[0].iter().for_each(|store| editor.erase(store.inst));
        self.stores[1].iter().for_each(|store| editor.erase(copy.inst(store.inst)));
        [first, header].into_iter().for_each(|block| remove_unused(program, editor, block));
    }
}

/// Unused cycles through phis hold loads, and those hold addresses.
fn remove_unused(program: Program<'_>, editor: &mut Editor, block: Block) {
    let mut revision = None;
    while revision.replace(editor.revision()) != Some(editor.revision()) {
        let insts: Vec<Inst> = editor.insts(block).collect();
        remove_dead(editor, &insts);
        sweep(program, editor, &insts.iter().map(|&inst| inst.into()).collect::<Vec<_>>());
    }
}
