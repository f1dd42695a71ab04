//! Gives some edges their own copy of the blocks that they lead into.

use ir_syntax::Module;
use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{Block, Inst, Type};
use rustc_hash::FxHashMap;

use super::clone::{self, RegionCopy};
use super::ssa_update::update_ssa;
use super::tidy::{remove_dead, remove_trivial_phis};
use crate::semantics::calls::declared_scopes;
use crate::semantics::program::Program;

/// Why a path must not be copied, if so. Accesses after it may belong to a scope that it opens.
pub(crate) fn obstacle(program: Program<'_>, editor: &Editor, path: &[Block]) -> Option<String> {
    if path.iter().flat_map(|&block| editor.insts(block)).any(|inst| declared_scopes(editor, inst).is_some()) {
        return Some("it opens an alias scope".into());
    }
    clone::obstacle(program, editor, path)
}

/// The edges enter the first block of the path, which has no loop's header. `finish` may cut edges out of the copy.
pub(crate) fn duplicate(
    editor: &mut Editor,
    module: &Module,
    (edges, path): (&[Use], &[Block]),
    suffix: &str,
    finish: impl FnOnce(&mut Editor, &RegionCopy),
) {
    let insts = path.iter().flat_map(|&block| editor.insts(block));
    let originals: Vec<Inst> = insts.filter(|&inst| editor.ty(inst) != Type::VOID).collect();
    let copy = RegionCopy::new(editor, module, path, editor.block_of(edges[0].inst), suffix);
    let models: FxHashMap<Inst, Inst> = editor.phis(path[0]).map(|phi| (copy.inst(phi), phi)).collect();
    for &edge in edges {
        let from = editor.block_of(edge.inst);
        editor.redirect_edge(edge, copy.block(path[0]), |editor, phi| {
            editor.phi_value(models[&phi], from).expect("a phi has an entry for each edge")
        });
    }
    finish(editor, &copy);
    for &inst in &originals {
        update_ssa(editor, inst, &[(editor.block_of(copy.inst(inst)), copy.value(inst))], "joined");
    }
    let copies: Vec<Inst> = originals.iter().map(|&inst| copy.inst(inst)).collect();
    remove_dead(editor, &copies);
    remove_trivial_phis(editor, copies);
}
