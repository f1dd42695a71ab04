//! One test binary, so that the harness is linked once.

mod arrays_differential;
#[cfg(unix)]
mod chores;
mod command_line;
mod counters_differential;
mod debugging;
mod diagnostics;
mod editor_actions;
mod editor_proving;
mod editor_reading;
mod editor_running;
mod editor_vectors;
mod editor_views;
mod editor_writing;
mod excerpts;
mod file_tests;
mod fragments;
mod imports;
mod layout;
mod limits;
mod lit_tests;
mod loops_differential;
mod memory_differential;
mod native;
mod native_compilers;
mod native_formats;
mod native_listing;
mod native_requests;
mod native_slots;
mod native_vectors;
mod pass_budgets;
mod pass_logs;
mod pipeline;
mod pipeline_random;
mod protocol;
mod proving;
mod quick_fixes;
mod running;
mod scalar_folding;
mod sources;
#[cfg(unix)]
mod tour;
mod update_checks;
mod users_llvm;
mod verifier_rules;
