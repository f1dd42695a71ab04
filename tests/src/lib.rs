//! What the end-to-end tests share: running irlsp, other tools, and the programs that they build.

mod adapter;
mod connection;
mod editor;
mod native;
mod process;
mod program;
mod random;

pub use adapter::Adapter;
pub use connection::framed;
pub use editor::{Editor, file_uri, modern};
pub use native::{Checks, exits_with, instructions_in, same_in_both_syntaxes};
pub use process::{Finished, Scratch, irlsp, irlsp_path, optimize, optional_tool, run};
pub use program::{
    AARCH64, assembly_for, link_and_emulate, run_emulated, run_natively, run_on_each_target, run_program, run_with_llvm,
};
pub use random::{Author, seeds};
