//! Native code from `llc`, or from the same code generator inside clang.

use std::collections::HashSet;
use std::sync::Arc;

use ir_syntax::ir::{Block, Function, Inst};
use ir_syntax::meaning::Architecture::{X86, X86_64};
use ir_syntax::meaning::Triple;
use ir_syntax::print::Traced;
use ir_syntax::{Located, Module};

use super::Tool;
use crate::config::Syntax;

/// No pass runs on the IR, and the blocks' names reach the comments.
const CLANG_AS_LLC: &str =
    "-x ir - -S -O2 -o - -Xclang -disable-llvm-passes -fverbose-asm -fno-discard-value-names -Wno-override-module";

/// One function's code for reading, with no directives.
#[derive(Default)]
pub(crate) struct Listing {
    /// Each line, with the instruction that it comes from.
    pub(crate) lines: Vec<(String, Option<Inst>)>,
    /// The blocks that have a label or code, in order.
    pub(crate) order: Vec<Block>,
}

impl Tool<'_> {
    /// A file for the assembler, from the text of a module.
    pub(crate) fn compile(
        &self,
        module: &Module,
        text: &[u8],
        target: Option<&str>,
        syntax: Syntax,
    ) -> Result<Vec<u8>, String> {
        let triple = target.map(Into::into).or(module.triple().map(String::from_utf8_lossy));
        // As for the built-in back end, so that the code links into a position-independent executable.
        let is_pic = triple.as_ref().is_none_or(|triple| triple.contains("linux"));
        let is_x86 = Triple::new(triple.as_deref().unwrap_or(std::env::consts::ARCH)).is(&[X86_64, X86]);
        let is_intel = syntax == Syntax::Intel && is_x86;
        let (fixed, named_target, pic, intel) = if self.program.name == "clang" {
            (CLANG_AS_LLC, triple.map(|triple| format!("--target={triple}")), "-fPIC", "-masm=intel")
        } else {
            let named_target = target.map(|target| format!("--mtriple={target}"));
            ("-O2 -o -", named_target, "--relocation-model=pic", "--x86-asm-syntax=intel")
        };
        let more = [named_target.as_deref(), is_pic.then_some(pic), is_intel.then_some(intel)];
        self.run(&fixed.split(' ').chain(more.into_iter().flatten()).collect::<Vec<_>>(), text)
    }

    pub(crate) fn listing(
        &self,
        module: &Module,
        function: Located<'_, Arc<Function>>,
        target: Option<&str>,
        syntax: Syntax,
    ) -> Result<Listing, String> {
        let traced = Traced::new(module, function).ok_or("this function cannot be copied to a module of its own")?;
        let assembly = self.compile(module, traced.text(), target, syntax)?;
        let assembly = String::from_utf8_lossy(&assembly);
        let mut listings = assembly.split("-- Begin function").skip(1).map(|code| read(code, &function, &traced));
        listings.find(|listing| listing.lines.iter().any(|line| line.1.is_some())).map_or_else(
            || Ok(Listing { lines: vec![("# no instructions".to_owned(), None)], ..Listing::default() }),
            Ok,
        )
    }
}

fn read(code: &str, function: &Function, traced: &Traced) -> Listing {
    let (mut listing, mut source) = (Listing::default(), None);
    // Each label and instruction that belongs to a block, and whether it is a label.
    let mut signs: Vec<(Block, bool)> = Vec::new();
    let body = code
        .lines()
        .skip_while(|line| !line.contains("%bb.0:"))
        .take_while(|line| !is_local_label(line, "func_end") && !line.contains("-- End function"));
    for line in body {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            [".loc", _, line, column, ..] | [".cv_loc", _, _, line, column, ..] => {
                source =
                    line.parse().ok().zip(column.parse().ok()).and_then(|(line, column)| traced.inst_at(line, column));
            }
            [first, ..] if first.starts_with('.') && !first.ends_with(':') || is_noise(line) => {}
            [] => {}
            _ if line.starts_with(char::is_whitespace) => {
                let is_comment = words[0].starts_with(['#', ';', '/', '@']);
                let source = source.filter(|_| !is_comment);
                signs.extend(source.map(|inst| (function.block_of(inst), false)));
                listing.lines.push((line.to_owned(), source));
            }
            _ => {
                let block = line.match_indices(" %").find_map(|(at, _)| traced.block_named(line[at..].trim()));
                signs.extend(block.map(|block| (block, true)));
                listing.lines.push((line.to_owned(), None));
            }
        }
    }
    // A target may rebuild the graph, and then a block's code has another's label, or none.
    let labelled: HashSet<Block> = signs.iter().filter(|sign| sign.1).map(|sign| sign.0).collect();
    let mut seen = HashSet::new();
    signs.retain(|&(block, is_label)| is_label == labelled.contains(&block) && seen.insert(block));
    Listing { order: signs.into_iter().map(|sign| sign.0).collect(), ..listing }
}

/// Labels for debug information, and remarks on registers.
fn is_noise(line: &str) -> bool {
    let comment = line.trim_start().trim_start_matches(['#', ';', '/', '@', '!', '|', '*', ' ']);
    ["DEBUG_VALUE:", "DEBUG_LABEL:", "kill: ", "implicit-def:"].iter().any(|word| comment.starts_with(word))
        || is_local_label(line, "tmp")
}

/// Whether the line defines one of `llc`'s numbered labels, whose prefix depends on the target: `.Ltmp3`, `$tmp3`.
fn is_local_label(line: &str, stem: &str) -> bool {
    let name = line.trim_start_matches(['.', '$', 'L', '_']).split_once(':').map_or("", |(name, _)| name);
    name.strip_prefix(stem).is_some_and(|number| number.parse::<u32>().is_ok())
}
