//! Vector code for some bundles, and how it takes their place.
//!
//! Each vector instruction stands where the last scalar of its bundle does, so accesses only move down their block.

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::{Editor, NewInst, Position, Use};
use ir_syntax::ir::{Align, BinaryOp, Block, Flags, Inst, Op, Type, Value};
use ir_syntax::meaning::{Intrinsic, Reduction};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::seeds::links_above;
use crate::analysis::address::implied_align;
use crate::passes::FunctionContext;
use crate::passes::vector::emit::{Emitter, identity};
use crate::passes::vector::graph::{Graph, Id, Kind};
use crate::target::Target;
use crate::transform::loop_forms::reading_block;
use crate::transform::motion::sweep;
use crate::transform::tidy::remove_dead;

pub(super) type Bundle = SmallVec<[Inst; 4]>;

pub(super) enum Own {
    /// The load with the lowest address, and which element each lane takes, unless that is its own.
    Load(Inst, Option<Vec<u32>>),
    Store(Inst),
    /// The mask of a shuffle of its two operands.
    Blend(Vec<u32>),
    Phi(Vec<(Block, Id)>),
    /// The terms, which the result of the reduction stands for together.
    Reduce(BinaryOp, Bundle),
}

pub(super) struct Tree {
    pub(super) graph: Graph,
    pub(super) own: Vec<Own>,
    pub(super) seed: Bundle,
    pub(super) bundles: Vec<(Bundle, Id)>,
    pub(super) needed: Vec<Id>,
    /// The scalars that go, and those of them whose uses in other blocks take a lane of a node.
    pub(super) doomed: Vec<Inst>,
    pub(super) extracted: Vec<(Inst, Id, u32)>,
}

impl Tree {
    pub(super) fn lanes(&self) -> usize {
        self.seed.len()
    }

    pub(super) fn write(self, cx: &mut FunctionContext<'_>, target: Target) {
        let (lanes, program, module) = (self.lanes() as u32, cx.program(), cx.module);
        cx.done(self.seed[0], format_args!("vectorized this and {} like it, for {}", lanes - 1, target.name()));
        let (editor, mut values) = (&mut cx.editor, SecondaryMap::<Id, Option<Value>>::new());
        let mut leftovers: Vec<Value> = self.doomed.iter().flat_map(|&inst| editor.operands(inst)).copied().collect();
        for &id in self.needed.iter().filter(|&&id| !self.graph[id].is_fixed) {
            let (node, origin) = (&self.graph[id], self.graph[id].origin);
            let position = if editor.op(origin) == Op::Phi {
                Position::AfterPhis(editor.block_of(origin))
            } else {
                Position::Before(origin)
            };
            let mut emitter = Emitter { editor, module, position, origin };
            let operands: SmallVec<[Value; 3]> =
                node.operands.iter().map(|&it| self.operand(&mut emitter, &values, it)).collect();
            values[id] = Some(match node.kind {
                Kind::Own(own) => self.own[own].write(&mut emitter, node.element, &operands, lanes),
                _ => emitter.node(node, &operands, lanes),
            });
        }
        for &id in &self.needed {
            let (Kind::Own(own), Some(Value::Inst(made))) = (&self.graph[id].kind, values[id]) else { continue };
            match &self.own[*own] {
                Own::Phi(entries) => {
                    for &(from, entry) in entries {
                        let mut emitter = Emitter { editor, module, position: Position::End(from), origin: made };
                        let value = emitter
                            .editor
                            .phi_value(made, from)
                            .unwrap_or_else(|| self.operand(&mut emitter, &values, entry));
                        editor.add_phi_entry(made, value, from);
                    }
                }
                Own::Reduce(op, terms) => stand_in_for_terms(editor, *op, terms, made, self.graph[id].origin),
                Own::Load(..) | Own::Store(_) | Own::Blend(_) => {}
            }
        }
        for &(scalar, id, lane) in &self.extracted {
            let vector = values[id].expect("an extracted node is needed");
            let is_outside = |at: &Use| !self.doomed.contains(&at.inst);
            for at in editor.uses(scalar).filter(is_outside).collect::<Vec<_>>() {
                let position = if editor.op(at.inst) == Op::Phi {
                    Position::End(reading_block(editor, at))
                } else {
                    Position::Before(at.inst)
                };
                let lane = Emitter { editor, module, position, origin: scalar }.lane(vector, lane, "lane");
                editor.set_operand(at.inst, at.index, lane);
            }
        }
        self.doomed.iter().for_each(|&inst| editor.erase(inst));
        leftovers.retain(|value| value.inst().is_some_and(|inst| editor.has_inst(inst)));
        sweep(program, editor, &leftovers);
        remove_dead(editor, &leftovers.iter().filter_map(|value| value.inst()).collect::<Vec<_>>());
    }

    /// What is computed from scalars alone is written anew for each user, right before it.
    fn operand(&self, emitter: &mut Emitter<'_>, values: &SecondaryMap<Id, Option<Value>>, id: Id) -> Value {
        if let Some(known) = values[id] {
            return known;
        }
        let mut made = FxHashMap::default();
        for part in self.graph.needed(&[id]) {
            let operands: SmallVec<[Value; 3]> =
                self.graph[part].operands.iter().map(|operand| made[operand]).collect();
            made.insert(part, emitter.node(&self.graph[part], &operands, self.lanes() as u32));
        }
        made[&id]
    }
}

impl Own {
    fn write(&self, emitter: &mut Emitter<'_>, element: Type, operands: &[Value], lanes: u32) -> Value {
        let ty = emitter.vector_type(element, lanes);
        let align = |emitter: &Emitter<'_>, access: Inst| {
            emitter
                .editor
                .op(access)
                .access()
                .and_then(|it| it.align)
                .or(implied_align(emitter.module.types(), element))
                .unwrap_or(Align::ONE)
        };
        match *self {
            Self::Load(lowest, ref order) => {
                let loaded = emitter.load(ty, emitter.editor.operand(lowest, 0), align(emitter, lowest), "vec");
                order.as_ref().map_or(loaded, |order| emitter.shuffle(&[loaded], order.iter().copied(), "ordered"))
            }
            Self::Store(lowest) => {
                emitter.store(operands[0], emitter.editor.operand(lowest, 1), align(emitter, lowest))
            }
            Self::Blend(ref mask) => emitter.shuffle(operands, mask.iter().copied(), "vec"),
            Self::Phi(_) => emitter.insert(NewInst::new(Op::Phi, ty, &[])),
            Self::Reduce(op, _) => {
                let start = identity(emitter.module.context(), op, element).filter(|_| op.is_float()).map(Value::from);
                let arguments: SmallVec<[Value; 2]> = start.into_iter().chain([operands[0]]).collect();
                let flags = if op.is_float() { Flags::REASSOC } else { Flags::empty() };
                emitter.call(Intrinsic::Reduce(Reduction::Binary(op)), element, &arguments, flags, "lanes")
            }
        }
    }
}

/// The whole takes the place of the last term, and the others leave the sum.
fn stand_in_for_terms(editor: &mut Editor, op: BinaryOp, terms: &[Inst], whole: Inst, last: Inst) {
    // Partial results are now other numbers, of which the flags said nothing.
    for link in terms.iter().flat_map(|&term| links_above(editor, term, op)).collect::<Vec<_>>() {
        editor.set_flags(link, editor.flags(link) & (Flags::FAST - Flags::NNAN - Flags::NINF));
    }
    for &term in terms.iter().filter(|&&term| term != last) {
        let at = editor.uses(term).next().expect("a term is in its sum");
        editor.replace(at.inst, editor.operand(at.inst, 1 - at.index));
    }
    editor.replace_uses_where(last, whole, |editor, at| !editor.op(at.inst).is_debug());
}
