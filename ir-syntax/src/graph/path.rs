//! A path through blocks, for a message.

use crate::ir::{Block, Function};

/// How many blocks of a path are shown.
const PATH_BLOCKS: usize = 8;

impl Function {
    pub(crate) fn show_path(&self, path: &[Block]) -> String {
        let mut steps: Vec<String> =
            path.iter().map(|&block| self.context().show_name('%', self.block_name(block))).collect();
        if steps.len() > PATH_BLOCKS {
            steps.splice(PATH_BLOCKS / 2..steps.len() - PATH_BLOCKS / 2, ["…".to_owned()]);
        }
        steps.join(" → ")
    }
}
