//! Which random programs are tried, and what their writers share.

use std::fmt::{Display, Write};
use std::ops::Range;

use fastrand::Rng;

/// The first `usual` seeds. `IRLSP_SEEDS=500` tries more, and `IRLSP_SEEDS=500..900` others.
pub fn seeds(usual: u64) -> Range<u64> {
    let Ok(asked) = std::env::var("IRLSP_SEEDS") else { return 0..usual };
    let (start, end) = asked.split_once("..").unwrap_or(("0", &asked));
    start.parse().unwrap()..end.parse().unwrap()
}

/// What writes random IR.
pub trait Author {
    fn rng_and_text(&mut self) -> (&mut Rng, &mut String);

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng_and_text().0.usize(..choices.len())]
    }

    fn line(&mut self, line: impl Display) {
        writeln!(self.rng_and_text().1, "  {line}").unwrap();
    }

    /// Writes an instruction, and gives its name.
    fn emit(&mut self, instruction: impl Display) -> String {
        let name = format!("%at{}", self.rng_and_text().1.len());
        self.line(format_args!("{name} = {instruction}"));
        name
    }
}
