//! The passes, one a file, and the table that names them.

use ir_syntax::Module;
use ir_syntax::edit::Editor;

/// A transformation of one function.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pass {
    pub name: &'static str,
    /// What an editor's menu says: "Clean up jumps".
    pub title: &'static str,
    pub(crate) run: fn(&mut Editor, &Module),
}

pub static ALL: &[Pass] = &[];

pub fn find(name: &str) -> Option<&'static Pass> {
    ALL.iter().find(|pass| pass.name == name)
}
