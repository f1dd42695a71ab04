//! Passes that look across functions.

pub(crate) mod globaldce;
pub(crate) mod icf;
pub(crate) mod inline;
pub(crate) mod ipa_cp;
pub(crate) mod pure_const;

use ir_syntax::ir::{Function, Value};

use super::Pass;

pub(super) static PASSES: &[&Pass] = &[&inline::PASS, &pure_const::PASS, &ipa_cp::PASS, &icf::PASS, &globaldce::PASS];

/// Whether it is a pointer, or a vector of them.
fn is_pointer(function: &Function, value: Value) -> bool {
    function.context().scalar_type(function.ty(value)).is_ptr()
}
