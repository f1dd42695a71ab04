//! A loop's counters, trip count and dependences in words, for a hover.

use std::sync::Arc;

use ir_syntax::edit::{Change, Editor};
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Flags, Function, Inst, IntPredicate, Value};
use ir_syntax::{Located, Module};

use super::alias::{Alias, is_simple_access};
use super::dependence::{Access, Dependence};
use super::evolution::{self, Counter, CountingExit, Evolutions};
use super::loops::Loops;
use crate::semantics::effects::Effects;
use crate::semantics::program::Program;

/// All strings are plain text that may hold the user's names: escape them for Markdown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoopSummary {
    /// 1 for a loop that is in no other.
    pub depth: u32,
    /// One line for each header phi that counts: `%i starts at 0, steps by 1, no signed wrap`.
    pub counters: Vec<String>,
    /// How often the body runs: `10`, `at most 10`, `max(%end - %start, 0)`. `None` if that is unknown.
    pub trip_count: Option<String>,
    /// For an innermost loop, a sentence on each pair of accesses that may touch the same memory.
    /// `None` if those were not looked for.
    pub dependences: Option<Vec<String>>,
}

impl LoopSummary {
    /// `None` unless `header` is the header of a loop. It takes time in proportion to the function.
    pub fn new(module: &Module, located: Located<'_, Arc<Function>>, header: Block) -> Option<Self> {
        let function = &**located;
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let id = loops.headed_by(header)?;
        // In broken text an instruction's operands need not fit it.
        if module.first_error_in(located).is_some() {
            return Some(Self { depth: loops.depth(id), counters: Vec::new(), trip_count: None, dependences: None });
        }
        let (evolutions, exit) = evolution::analyze(function, module.types(), &dominators, &loops, id);
        let qualifier = if loops.exits(id, &cfg).count() > 1 { "at most " } else { "" };
        Some(Self {
            depth: loops.depth(id),
            dependences: dependences(module, &evolutions),
            counters: evolutions
                .counter_phis()
                .map(|(phi, counter)| describe_counter(&evolutions, phi, counter))
                .collect(),
            trip_count: exit.and_then(|exit| trips(&evolutions, exit)).map(|trips| format!("{qualifier}{trips}")),
        })
    }
}

fn dependences(module: &Module, evolutions: &Evolutions) -> Option<Vec<String>> {
    const MAX_ACCESSES: usize = 64;
    let Evolutions { function, loops, id, .. } = *evolutions;
    let unchanged = Change::default();
    let program = Program::new(module, &unchanged);
    let insts = || loops.blocks(id).iter().flat_map(|&block| function.insts(block));
    let accesses: Vec<Access> =
        insts().filter_map(|inst| Access::assuming(program, evolutions, inst)).take(MAX_ACCESSES + 1).collect();
    if !loops.children(id).is_empty() || accesses.len() > MAX_ACCESSES {
        return None;
    }
    let (editor, mut alias, mut found) = (Editor::new(function), Alias::new(program), Vec::new());
    for (first, second) in accesses
        .iter()
        .enumerate()
        .flat_map(|(place, second)| accesses[..place].iter().map(move |first| (first, second)))
    {
        let ([one, other], dependence) = (
            [first, second].map(|it| it.describe(function).replace('`', "")),
            Dependence::between(&mut alias, &editor, first, second),
        );
        let later = |count: i128| format!("{count} iteration{} later", if count == 1 { "" } else { "s" });
        let sentence = match dependence {
            Dependence::Independent => continue,
            Dependence::Checkable => format!("{one} and {other} may meet, which a check before the loop can rule out"),
            Dependence::Unknown => format!("{one} and {other} may meet in any iterations"),
            Dependence::Distances(all) => match all.into_inner() {
                (0, 0) => format!("{one} and {other} meet only within an iteration"),
                (low @ 1.., _) => format!("{other} meets {one} {}", later(low)),
                (_, high @ ..0) => format!("{one} meets {other} {}", later(-high)),
                _ => format!("{one} and {other} meet within an iteration and across them"),
            },
        };
        found.push(
            sentence + if first.is_conditional() || second.is_conditional() { ", unless a counter wraps" } else { "" },
        );
    }
    let touches_memory =
        |&inst: &Inst| Effects::of(program, function, inst).intersects(Effects::READS | Effects::WRITES);
    let others = insts().filter(touches_memory).filter(|&inst| !is_simple_access(function, inst));
    found.extend(others.take(1).map(|inst| format!("a {} may meet any access", function.op(inst).name())));
    Some(found)
}

fn describe_counter(evolutions: &Evolutions, phi: Inst, counter: Counter) -> String {
    let function = evolutions.function;
    let start = evolutions.only_incoming(phi, false).map(|start| format!(" starts at {},", function.show_value(start)));
    let unit = if function.ty(phi).is_ptr() { " bytes" } else { "" };
    let wrap = match (counter.no_wrap.contains(Flags::NSW), counter.no_wrap.contains(Flags::NUW)) {
        (true, true) => "no signed or unsigned wrap",
        (true, false) => "no signed wrap",
        (false, true) => "no unsigned wrap",
        (false, false) => "may wrap",
    };
    let name = function.show_value(phi);
    format!("{name}{} steps by {}{unit}, {wrap}", start.unwrap_or_default(), counter.step)
}

fn trips(evolutions: &Evolutions, exit: CountingExit) -> Option<String> {
    let (function, stay, counter) = (evolutions.function, exit.stay, exit.stay.counter);
    // The iteration that fails the test has run the body, unless the header does the testing.
    let least = i128::from(exit.is_at_bottom || exit.block != evolutions.loops.header(evolutions.id));
    if let Some(passes) = exit.times_passed(function) {
        return Some((passes + least).to_string());
    }
    let ((phi, offset), size) = (counter.offset.filter(|(_, offset)| offset % counter.step == 0)?, counter.step.abs());
    let start = evolutions.only_incoming(phi, false)?;
    let (high, low) = if counter.step > 0 { (stay.bound, start) } else { (start, stay.bound) };
    let mut text = difference(function, high, low);
    if size > 1 {
        let grouped = if function.signed_constant(low) == Some(0) { text } else { format!("({text})") };
        text = match stay.predicate {
            IntPredicate::Ne => format!("{grouped} / {size}"),
            _ => format!("{}({grouped} / {size})", if stay.is_strict() { "ceil" } else { "floor" }),
        };
    }
    match least + i128::from(!stay.is_strict()) - offset / counter.step {
        0 => {}
        extra => text += &format!(" {} {}", if extra > 0 { '+' } else { '-' }, extra.abs()),
    }
    if stay.predicate != IntPredicate::Ne {
        text = format!("max({text}, {least})");
    }
    if counter.narrow.is_some() || stay.may_wrap() {
        text += &format!(", if {} does not wrap", function.show_value(counter.value));
    }
    Some(text)
}

fn difference(function: &Function, high: Value, low: Value) -> String {
    let high = function.show_value(high);
    if function.signed_constant(low) == Some(0) { high } else { format!("{high} - {}", function.show_value(low)) }
}

#[cfg(test)]
mod tests {
    use ir_syntax::{Options, Snapshot};

    use super::*;

    /// A loop that is tested at the bottom if `stay` tests `%next`, and else at the top.
    fn summary(start: &str, step: &str, stay: &str) -> (String, Option<String>) {
        let (test, jump) = (format!("%more = icmp {stay}\nbr i1 %more, label"), "br label");
        let (top, bottom) = match stay.contains("%next") {
            true => (format!("{jump} %body"), format!("{test} %head, label %done")),
            false => (format!("{test} %body, label %done"), format!("{jump} %head")),
        };
        let text = format!(
            "define void @f(i8 %a, i8 %n) {{\nentry:\nbr label %head\nhead:\n\
             %i = phi i8 [ {start}, %entry ], [ %next, %body ]\n{top}\nbody:\n%next = {step}\n{bottom}\n\
             done:\nret void\n}}"
        );
        let snapshot = Snapshot::parse(text, Options::default());
        let module = &snapshot.modules()[0];
        let function = module.functions().next().unwrap();
        assert_eq!(LoopSummary::new(module, function, function.entry()), None);
        let summary = LoopSummary::new(module, function, function.blocks().nth(1).unwrap()).unwrap();
        (summary.counters.concat(), summary.trip_count)
    }

    #[test]
    fn counters_are_described_with_what_the_exit_proves() {
        let counter = |start, step, stay| summary(start, step, stay).0;
        assert_eq!(counter("%a", "add i8 %i, 3", "ult i8 %i, %n"), "%i starts at %a, steps by 3, may wrap");
        assert_eq!(counter("%a", "add i8 %i, 1", "ult i8 %i, %n"), "%i starts at %a, steps by 1, no unsigned wrap");
        assert_eq!(counter("9", "sub nsw i8 %i, 2", "ne i8 %i, %n"), "%i starts at 9, steps by -2, no signed wrap");
        assert_eq!(counter("1", "shl i8 %i, 1", "ult i8 %i, %n"), "");
    }

    #[test]
    fn trip_counts() {
        for (start, step, stay, expected) in [
            ("0", "add i8 %i, 3", "slt i8 %i, 10", Some("4")),
            ("0", "add i8 %i, 1", "ne i8 %next, 0", Some("256")),
            ("5", "add i8 %i, 1", "slt i8 %i, 0", Some("0")),
            ("5", "add i8 %i, 1", "slt i8 %next, 0", Some("1")),
            ("0", "add i8 %i, 1", "slt i8 %i, %n", Some("max(%n, 0)")),
            ("%a", "add nsw i8 %i, 1", "sle i8 %next, %n", Some("max(%n - %a + 1, 1)")),
            ("%a", "add nsw i8 %i, -4", "sgt i8 %i, 0", Some("max(ceil(%a / 4), 0)")),
            ("0", "add i8 %i, 1", "ule i8 %i, %n", Some("max(%n + 1, 0), if %i does not wrap")),
            ("0", "add i8 %i, %a", "slt i8 %i, %n", None),
            ("0", "add i8 %i", "slt i8 %i, %n", None),
        ] {
            assert_eq!(summary(start, step, stay).1.as_deref(), expected, "{start}; {stay}; {step}");
        }
    }
}
