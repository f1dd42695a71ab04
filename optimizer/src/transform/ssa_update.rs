//! Repairs SSA form after a value has got further definitions, as when its block is copied.
//!
//! The method is that of Braun and others (2013): walk back from each use, put a phi in every block where paths
//! meet, and then remove the phis that merge only one value.

use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{Block, Inst, Op, Value};
use rustc_hash::FxHashMap;

use super::add_phi;
use super::loop_forms::reading_block;
use super::tidy::{remove_dead, remove_trivial_phis};

/// Makes each use of `original` read the nearest definition: itself, or one of `others`, each of which is the value
/// at the end of its block. It gives the new phis, which are named with `suffix`.
///
/// It takes time in proportion to the blocks between the definitions and the uses.
pub(crate) fn update_ssa(editor: &mut Editor, original: Inst, others: &[(Block, Value)], suffix: &str) -> Vec<Inst> {
    let home = editor.block_of(original);
    let is_below_original = |at: &Use| editor.op(at.inst) != Op::Phi && editor.block_of(at.inst) == home;
    let uses = editor.uses(original).chain(editor.debug_uses(original));
    let uses: Vec<Use> = uses.filter(|at| !is_below_original(at)).collect();
    let at_end = others.iter().copied().chain([(home, original.into())]).collect();
    let mut updater = Updater { original, suffix, at_end, phis: Vec::new() };
    for at in uses {
        let value = updater.value_at_end(editor, reading_block(editor, at));
        editor.set_operand(at.inst, at.index, value);
    }
    let mut filled = 0;
    while let Some(&phi) = updater.phis.get(filled) {
        for source in editor.predecessors(editor.block_of(phi)).collect::<Vec<_>>() {
            let value = updater.value_at_end(editor, source);
            editor.add_phi_entry(phi, value, source);
        }
        filled += 1;
    }
    remove_trivial_phis(editor, updater.phis.clone());
    // Those that only a debug record asked for.
    remove_dead(editor, &updater.phis);
    updater.phis.retain(|&phi| editor.has_inst(phi));
    updater.phis
}

struct Updater<'a> {
    original: Inst,
    suffix: &'a str,
    at_end: FxHashMap<Block, Value>,
    phis: Vec<Inst>,
}

impl Updater<'_> {
    /// The entries of a phi that this makes are left for later.
    fn value_at_end(&mut self, editor: &mut Editor, mut block: Block) -> Value {
        let poison = editor.context().poison(editor.ty(self.original)).into();
        let mut path = Vec::new();
        let value = loop {
            if let Some(&known) = self.at_end.get(&block) {
                break known;
            }
            // What a cycle of unreachable blocks finds when it comes round.
            self.at_end.insert(block, poison);
            path.push(block);
            match editor.single_predecessor(block) {
                Some(source) => block = source,
                None if editor.use_count(block) == 0 => break poison,
                None => {
                    let phi = add_phi(editor, block, self.original, self.suffix);
                    self.phis.push(phi);
                    break phi.into();
                }
            }
        };
        self.at_end.extend(path.into_iter().map(|block| (block, value)));
        value
    }
}
