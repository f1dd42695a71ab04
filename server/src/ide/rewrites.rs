//! The actions that are no passes.
//!
//! "Invert branch" turns `br i1 (icmp slt …), label %a, label %b` into `br i1 (icmp sge …), label %b, label %a`.
//! "Inline this call" is the pass `inline` for one call, whatever it costs. The other two change only the names of a function's locals.

use ir_syntax::edit::Change;
use ir_syntax::ir::{Function, Inst, Name, Op, Value};
use ir_syntax::print::{Gaps, refine, relabel_by_position};
use ir_syntax::{Snapshot, TextEdit};
use optimizer::passes;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::cursor::InFunction;
use super::passes::commit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Rewrite {
    InvertBranch,
    InlineCall,
    Renumber,
    NameValues,
}

impl Rewrite {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::InvertBranch => "Invert branch",
            Self::InlineCall => "Inline this call",
            Self::Renumber => "Renumber this function",
            Self::NameValues => "Name all numbered values",
        }
    }

    /// Those that would change something at the cursor.
    pub(crate) fn available(here: &InFunction<'_>) -> Vec<Self> {
        let numbers: Vec<u32> = numbered(&here.function).map(|(_, number)| number).collect();
        let is_checked = here.module.first_error_in(here.function).is_none();
        let can_invert = is_checked && branch_at(here).is_some();
        let can_inline =
            is_checked && here.inst().is_some_and(|inst| passes::calls_a_body(here.module, &here.function, inst));
        let is_counted = numbers.iter().copied().eq(0..numbers.len() as u32);
        let has_written_number = numbered(&here.function).any(|(value, _)| value != here.function.entry().into());
        let all = [
            (Self::InvertBranch, can_invert),
            (Self::InlineCall, can_inline),
            (Self::Renumber, !is_counted),
            (Self::NameValues, has_written_number),
        ];
        all.into_iter().filter_map(|(rewrite, is_available)| is_available.then_some(rewrite)).collect()
    }

    /// The error is a sentence for the user.
    pub(crate) fn edits(self, snapshot: &Snapshot, here: &InFunction<'_>) -> Result<Vec<TextEdit>, String> {
        let names = match self {
            Self::Renumber => FxHashMap::default(),
            Self::NameValues => invented_names(&here.function),
            Self::InvertBranch => {
                let inverted =
                    branch_at(here).and_then(|branch| passes::invert_branch(here.module, &here.function, branch));
                return replace(
                    snapshot,
                    here,
                    inverted.ok_or("the cursor is not on a conditional branch")?,
                    "inverting the branch",
                );
            }
            Self::InlineCall => {
                let call = here.inst().ok_or("the cursor is not on a call")?;
                return replace(snapshot, here, passes::inline_call(here.module, &here.function, call)?, "inlining");
            }
        };
        relabel_by_position(here.module, here.function, &names, Gaps::Close).map_err(|error| error.message)
    }
}

fn replace(
    snapshot: &Snapshot,
    here: &InFunction<'_>,
    function: Function,
    what: &str,
) -> Result<Vec<TextEdit>, String> {
    let mut change = Change::default();
    change.set_function(function);
    Ok(refine(snapshot, &commit(snapshot, here, &change, what)?.edits))
}

/// The conditional branch at the cursor, or the one whose compare is there.
fn branch_at(here: &InFunction<'_>) -> Option<Inst> {
    let (inst, branch) = (here.inst()?, here.function.terminator(here.block())?);
    let (condition, ..) = here.function.conditional_branch(branch)?;
    (inst == branch || condition == inst.into()).then_some(branch)
}

fn numbered(function: &Function) -> impl Iterator<Item = (Value, u32)> {
    function.locals().filter_map(|value| match function.value_name(value)? {
        Name::Number(number) => Some((value, number)),
        Name::Text(_) => None,
    })
}

/// A name for each numbered local, from what it is: `%arg`, `%bb.2`, `%load`, `%strlen`.
fn invented_names(function: &Function) -> FxHashMap<Value, Name> {
    let context = function.context();
    let mut taken: FxHashSet<Name> = function.locals().filter_map(|value| function.value_name(value)).collect();
    let mut counts = FxHashMap::<Name, u32>::default();
    let invent = |(value, _): (Value, u32)| {
        let base = match value {
            Value::Inst(inst) => {
                function.callee(inst).filter(|&callee| is_short_word(&context.name_text(callee))).unwrap_or_else(|| {
                    context.name(match function.op(inst) {
                        Op::Alloca { .. } => "slot",
                        Op::GetElementPtr(_) => "ptr",
                        Op::ICmp(_) | Op::FCmp(_) => "cmp",
                        op => op.name(),
                    })
                })
            }
            Value::Block(block) => context.name(if block == function.entry() { "entry" } else { "bb" }),
            _ => context.name("arg"),
        };
        let (mut name, count) = (base, counts.entry(base).or_default());
        while !taken.insert(name) {
            *count += 1;
            name = context.derived_name(Some(base), &count.to_string());
        }
        (value, name)
    };
    numbered(function).map(invent).collect()
}

fn is_short_word(name: &[u8]) -> bool {
    name.len() <= 16 && name.first().is_some_and(u8::is_ascii_alphabetic) && !name.contains(&b'.')
}
