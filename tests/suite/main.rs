//! One test binary, so that the harness is linked once.

mod file_tests;
mod layout;
mod loops_differential;
mod pipeline;
mod pipeline_random;
mod scalar_folding;
