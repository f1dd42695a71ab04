//! Which remarks `irlsp opt --remarks` shows.

use std::str::FromStr;

use optimizer::passes::{self, Remark};

use crate::ide::passes::remark_kind;

/// These tidy up after the others, many times in each pipeline.
const HOUSEKEEPING: [&str; 2] = ["jump", "crited"];

/// An empty list admits everything.
#[derive(Clone, Default)]
pub(super) struct Filter {
    passes: Vec<&'static str>,
    kinds: Vec<String>,
    with_housekeeping: bool,
}

impl FromStr for Filter {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut filter = Self::default();
        for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            match word {
                "all" => filter.with_housekeeping = true,
                "done" | "missed" => filter.kinds.push(word.to_owned()),
                _ => filter.passes.push(passes::look_up(word)?.name),
            }
        }
        Ok(filter)
    }
}

impl Filter {
    /// A pass that was `named` to be run is no housekeeping.
    pub(super) fn admits(&self, remark: &Remark, named: &[String]) -> bool {
        let pass = remark.pass.name;
        let is_wanted = match self.passes[..] {
            [] => self.with_housekeeping || !HOUSEKEEPING.contains(&pass) || named.iter().any(|name| name == pass),
            _ => self.passes.contains(&pass),
        };
        is_wanted && (self.kinds.is_empty() || self.kinds.iter().any(|kind| kind == remark_kind(remark)))
    }
}
