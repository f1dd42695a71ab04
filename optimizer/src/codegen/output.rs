//! What the back end is asked for, and what it gives.

use std::time::Duration;

use crate::target::Cpu;

/// How x86 instructions are spelled. Both assemble to the same code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// `movl $1, %eax`
    Att,
    /// `mov eax, 1`
    Intel,
}

/// What code is wanted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The spelling.
    pub syntax: Syntax,
    /// A triple in place of the module's.
    pub target: Option<&'a str>,
    /// A processor in place of each function's `target-cpu`, and of the features that it switches on.
    pub cpu: Option<Cpu>,
}

impl From<Syntax> for Options<'_> {
    fn from(syntax: Syntax) -> Self {
        Self { syntax, target: None, cpu: None }
    }
}

/// Assembly text, with where each line comes from.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// Every line ends in `\n`.
    pub text: String,
    /// For each line, the document offset of the instruction, label or header that it serves.
    pub sources: Vec<Option<u32>>,
}

/// A file for the assembler.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assembly {
    /// End to end they are the whole file: directives, code and data.
    pub parts: Vec<String>,
    /// What each of the [`STAGES`](super::STAGES) took, added up over all threads.
    pub times: Vec<(String, Duration)>,
}

/// Where the native code keeps a value. On x86, places are spelled in Intel's syntax.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Home {
    /// For each register's worth of the value, the registers and stack slots that it passes through.
    Parts(Vec<Vec<String>>),
    /// The value is the address of this stack slot.
    AddressOf(String),
    /// The value is unused, or part of the instructions that use it.
    Nowhere,
}
