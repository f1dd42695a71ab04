//! One test binary, so that the harness is linked once.

mod command_line;
mod counters_differential;
mod diagnostics;
mod editor_actions;
mod editor_reading;
mod editor_writing;
mod file_tests;
mod layout;
mod loops_differential;
mod memory_differential;
mod native;
mod native_compilers;
mod native_formats;
mod native_listing;
mod native_vectors;
mod pass_budgets;
mod pipeline;
mod pipeline_random;
mod protocol;
mod scalar_folding;
mod users_llvm;
mod verifier_rules;
