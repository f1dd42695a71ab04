//! Finds the scalars that a tree may start from.

use ir_syntax::edit::Editor;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{BinaryOp, Block, Flags, Function, Inst, Op, Type, Value};

use crate::analysis::alias::is_simple_access;
use crate::analysis::evolution::{Forms, Reading, Sum};
use crate::analysis::loops::Loops;
use crate::passes::FunctionContext;
use crate::passes::vector::graph::is_packed_element;

/// How many bases are remembered in one block, and how many terms a sum may have.
const MAX_BASES: usize = 32;
const MAX_TERMS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SeedKind {
    /// In the order of their addresses.
    Stores,
    /// Of one sum, one product, or the like.
    Terms(BinaryOp),
    Phis,
}

pub(super) struct Seed {
    pub(super) kind: SeedKind,
    pub(super) scalars: Vec<Inst>,
}

impl SeedKind {
    pub(super) fn least_lanes(self) -> usize {
        if matches!(self, Self::Terms(_)) { 4 } else { 2 }
    }

    pub(super) fn element(self, function: &Function, scalar: Inst) -> Type {
        function.ty(if self == Self::Stores { function.operand(scalar, 0) } else { scalar.into() })
    }
}

/// Stores first, since their trees may take the others in.
pub(super) fn find(cx: &FunctionContext<'_>, cfg: &Cfg, loops: &Loops) -> Vec<Seed> {
    let (editor, forms) = (&cx.editor, Forms::new(&cx.editor, cx.module.types(), loops));
    let (mut seeds, mut later) = (Vec::new(), Vec::new());
    for &block in cfg.reverse_postorder() {
        let mut stores = Vec::new();
        for inst in editor.insts(block) {
            match editor.op(inst) {
                Op::Store(_) if is_simple_access(editor, inst) => stores.push(inst),
                Op::Binary(op) => later.extend(terms(editor, inst, op)),
                _ => {}
            }
        }
        if stores.len() > 1 {
            seeds.extend(neighbours(cx, &forms, &stores).map(|scalars| Seed { kind: SeedKind::Stores, scalars }));
        }
        if loops.headed_by(block).is_some() {
            later.extend(float_phis(editor, block));
        }
    }
    seeds.extend(later);
    seeds
}

fn neighbours(cx: &FunctionContext<'_>, forms: &Forms<'_>, stores: &[Inst]) -> impl Iterator<Item = Vec<Inst>> + use<> {
    /// The stores of one type at constant offsets from one address.
    type Family = (Sum, Type, Vec<(i128, Inst)>);
    let mut families: Vec<Family> = Vec::new();
    for &store in stores {
        let ty = cx.editor.ty(cx.editor.operand(store, 0));
        let Some(form) =
            is_packed_element(ty).then(|| forms.of(cx.editor.operand(store, 1), Reading::Wrapping)).flatten()
        else {
            continue;
        };
        let is_family = |(base, own, _): &&mut Family| *own == ty && base.distance_to(&form).is_some();
        match families.iter_mut().rev().take(MAX_BASES).find(is_family) {
            Some((.., members)) => members.push((form.constant, store)),
            None => families.push((form.without_constant(), ty, vec![(form.constant, store)])),
        }
    }
    let mut runs = Vec::new();
    for (_, ty, mut members) in families {
        let size = cx.module.types().store_size(ty).map_or(0, i128::from);
        members.sort_by_key(|&(offset, _)| offset);
        let chunks = members.chunk_by(|one, next| next.0 - one.0 == size).filter(|run| run.len() > 1);
        runs.extend(chunks.map(|run| run.iter().map(|&(_, store)| store).collect()));
    }
    runs.into_iter()
}

/// The terms of the sum that ends here, if it has enough that only it uses. They are in the order of the text.
fn terms(editor: &Editor, root: Inst, op: BinaryOp) -> Option<Seed> {
    use BinaryOp::*;
    let inner =
        |value: Value| value.inst().filter(|&inst| is_link(editor, inst, op) && parent(editor, inst, op).is_some());
    let starts = matches!(op, Add | Mul | And | Or | Xor | FAdd | FMul)
        && editor.operands(root).iter().any(|&it| inner(it).is_some());
    if !starts || !is_packed_element(editor.ty(root)) || parent(editor, root, op).is_some() {
        return None;
    }
    let (mut work, mut scalars) = (vec![editor.operand(root, 1), editor.operand(root, 0)], Vec::new());
    for _ in 0..2 * MAX_TERMS {
        let Some(value) = work.pop() else { break };
        match inner(value) {
            Some(link) => work.extend(editor.operands(link).iter().rev()),
            None => scalars
                .extend(value.inst().filter(|&term| editor.op(term) != Op::Phi && parent(editor, term, op).is_some())),
        }
    }
    (scalars.len() >= SeedKind::Terms(op).least_lanes()).then_some(Seed { kind: SeedKind::Terms(op), scalars })
}

fn is_link(function: &Function, inst: Inst, op: BinaryOp) -> bool {
    function.op(inst) == Op::Binary(op) && (!op.is_float() || function.flags(inst).contains(Flags::REASSOC))
}

/// The instruction of a sum that is the only user of this one, in the same block.
fn parent(editor: &Editor, inst: Inst, op: BinaryOp) -> Option<Inst> {
    let user = editor.uses(inst).next().filter(|_| editor.use_count(inst) == 1)?.inst;
    (is_link(editor, user, op) && editor.block_of(user) == editor.block_of(inst)).then_some(user)
}

/// The partial sums that a term is in, up to the whole.
pub(super) fn links_above(editor: &Editor, term: Inst, op: BinaryOp) -> impl Iterator<Item = Inst> + '_ {
    std::iter::successors(parent(editor, term, op), move |&link| parent(editor, link, op)).take(2 * MAX_TERMS)
}

/// Several sums that a loop keeps, as in a dot product that was unrolled by hand. Those of integers are for `vect`.
fn float_phis(editor: &Editor, header: Block) -> impl Iterator<Item = Seed> {
    [Type::FLOAT, Type::DOUBLE].into_iter().filter_map(move |ty| {
        let scalars: Vec<Inst> = editor.phis(header).filter(|&phi| editor.ty(phi) == ty).collect();
        (scalars.len() > 1).then_some(Seed { kind: SeedKind::Phis, scalars })
    })
}
