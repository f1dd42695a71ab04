//! Passes that look across functions.

mod cdtor;
mod devirt;
mod fnsplit;
pub(crate) mod globaldce;
pub(crate) mod icf;
pub(crate) mod inline;
pub(crate) mod ipa_cp;
mod ipa_profile;
mod ipa_reference;
mod ipa_sra;
mod modref;
mod pta;
pub(crate) mod pure_const;
mod visibility;

use ir_syntax::ir::{Function, Name, Value};
use rustc_hash::FxHashMap;

use super::Pass;

pub(super) static PASSES: &[&Pass] = &[
    &inline::PASS,
    &pure_const::PASS,
    &ipa_cp::PASS,
    &ipa_cp::clone::PASS,
    &icf::PASS,
    &globaldce::PASS,
    &visibility::PASS,
    &ipa_reference::PASS,
    &ipa_sra::PASS,
    &modref::PASS,
    &fnsplit::PASS,
    &ipa_profile::PASS,
    &devirt::PASS,
    &cdtor::PASS,
    &pta::PASS,
];

/// Whether it is a pointer, or a vector of them.
fn is_pointer(function: &Function, value: Value) -> bool {
    function.context().scalar_type(function.ty(value)).is_ptr()
}

/// Gathers the parts of a plan for each function, in the order in which they first come.
fn by_function<T>(parts: Vec<(Name, T)>) -> Vec<(Name, Vec<T>)> {
    let (mut groups, mut places) = (Vec::<(Name, Vec<T>)>::new(), FxHashMap::default());
    for (name, part) in parts {
        let place = *places.entry(name).or_insert(groups.len());
        if place == groups.len() {
            groups.push((name, Vec::new()));
        }
        groups[place].1.push(part);
    }
    groups
}
