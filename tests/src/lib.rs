//! What the end-to-end tests share: running irlsp, other tools, and the programs that they build.

mod adapter;
mod connection;
mod editor;
mod process;
mod program;

pub use adapter::Adapter;
pub use editor::{Editor, file_uri, modern};
pub use process::{Finished, Scratch, irlsp, irlsp_path, optional_tool, run};
pub use program::{
    AARCH64, link_and_emulate, run_emulated, run_natively, run_on_each_target, run_program, run_with_llvm,
};
