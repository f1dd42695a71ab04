//! Fixes to control flow: a missing or misplaced terminator, a missing label, and a branch to the wrong block.

use ir_syntax::ir::{Block, Type, Value};
use ir_syntax::{Code, TextEdit};

use super::candidate::{Candidate, Kind};
use super::site::Body;
use crate::ide::cursor::line_around;

/// So many blocks are tried for one role.
const BLOCKS: usize = 3;

/// The blocks that a branch from `source` may be meant for: those with a phi entry for an edge that is not there, and
/// then the nearest that nothing leads to.
pub(super) fn waiting_for(body: &Body<'_>, source: Block) -> Vec<Block> {
    let (function, cfg) = (body.function, &body.cfg);
    let expects = |&block: &Block| {
        let named = function
            .phis(block)
            .take(1)
            .flat_map(|phi| function.phi_entries(phi))
            .filter(|entry| entry.block == source);
        named.count() > cfg.predecessors(block).iter().filter(|&&other| other == source).count()
    };
    let labelled = || function.blocks().skip(1).filter(|&block| !function.label_span(block).is_empty());
    let mut orphans: Vec<Block> =
        labelled().filter(|block| cfg.predecessors(*block).is_empty() && !expects(block)).collect();
    orphans.sort_by_key(|&block| function.label_span(block).start.abs_diff(function.label_span(source).start));
    labelled().filter(expects).chain(orphans).take(BLOCKS).collect()
}

/// Leads one edge near the error to a block that waits for it.
pub(super) fn retarget(body: &Body<'_>) -> Vec<Candidate> {
    const TARGETS: usize = 8;
    let (function, predecessors) = (body.function, body.cfg.predecessors(body.block));
    let named: Vec<Block> =
        function.phis(body.block).take(1).flat_map(|phi| function.phi_entries(phi)).map(|entry| entry.block).collect();
    let stale = named.iter().filter(|block| !predecessors.contains(block));
    let unexpected = predecessors.iter().filter(|block| !named.contains(block));
    let mut sources: Vec<Block> = stale.chain(unexpected).copied().take(BLOCKS).collect();
    if body.diagnostic.code == Code::BranchToEntry {
        sources = vec![body.block];
    }
    let mut guesses = Vec::new();
    for (source, branch) in sources.into_iter().filter_map(|source| Some((source, function.terminator(source)?))) {
        let edges = function.operands(branch).iter().enumerate().filter(|(_, operand)| operand.block().is_some());
        let waiting = waiting_for(body, source);
        for ((index, &old), &new) in edges.take(TARGETS).flat_map(|edge| waiting.iter().map(move |new| (edge, new))) {
            let title =
                format!("Branch from `{}` to `{}` in place of `{}`", body.name(source), body.name(new), body.name(old));
            guesses.push(Candidate::new(
                Kind::ControlFlow,
                title,
                [TextEdit::replace(body.operand_span(branch, index), body.name(new))],
            ));
        }
    }
    guesses
}

/// A block with no label may be the rest of the one above, whose terminator has slipped up.
pub(super) fn move_terminator(body: &Body<'_>) -> Vec<Candidate> {
    let function = body.function;
    let is_rest = |&block: &Block| function.label_span(block).is_empty() && function.terminator(block).is_none();
    let guess = |rest: Block| {
        let terminator = function.terminator(function.previous_block(rest)?)?;
        let edits = body.move_below(body.statement(terminator), body.statement(function.last_inst(rest)?))?;
        Some(Candidate::new(
            Kind::Order,
            format!("Move the `{}` above to the end of its block", function.op(terminator).name()),
            edits,
        ))
    };
    Some(body.block).filter(is_rest).and_then(guess).into_iter().collect()
}

pub(super) fn add_terminator(body: &Body<'_>) -> Vec<Candidate> {
    let (function, block) = (body.function, body.block);
    let mut targets = waiting_for(body, block);
    let mut terminators = Vec::new();
    let condition = body.values_at(block, None, Type::I1).into_iter().next().filter(|&value| !body.is_used(value));
    if let (Some(condition), &[one, other, ..]) = (condition, &targets[..]) {
        let branch = |[yes, no]: [Block; 2]| {
            format!("br i1 {}, label {}, label {}", body.name(condition), body.name(yes), body.name(no))
        };
        terminators.extend([[one, other], [other, one]].map(|pair| (Kind::ControlFlow, branch(pair))));
    }
    targets.extend(function.next_block(block));
    targets.sort_by_key(|&target| Some(target) != function.next_block(block) && function.phis(target).next().is_none());
    terminators
        .extend(targets.into_iter().map(|target| (Kind::ControlFlow, format!("br label {}", body.name(target)))));
    let ty = function.result_type();
    let result = body
        .values_at(block, None, ty)
        .into_iter()
        .next()
        .map(|value: Value| format!("ret {} {}", body.spell(ty), body.name(value)));
    let kind = if function.next_block(block).is_none() { Kind::ControlFlow } else { Kind::OtherName };
    terminators.extend(if ty == Type::VOID { Some("ret void".to_owned()) } else { result }.map(|text| (kind, text)));
    terminators.push((Kind::Placeholder, "unreachable".to_owned()));
    let guess = |(kind, text): (Kind, String)| {
        Candidate::new(kind, format!("Add `{text}`"), [body.insert_below(body.span, &text)])
    };
    terminators.into_iter().map(guess).collect()
}

/// Gives an undefined label to a block that has none.
pub(super) fn missing_label(body: &Body<'_>) -> Vec<Candidate> {
    let (function, name) = (body.function, body.text(body.span));
    let Some(label) = name.strip_prefix('%') else { return Vec::new() };
    let guess = |block| {
        let first = body.statement(function.first_inst(block)?);
        let (line, title) =
            (line_around(body.snapshot, first.start), format!("Add the label `{label}:` to the block that has none"));
        body.own_lines(first)?;
        Some(Candidate::new(Kind::Label, title, [TextEdit::insert(line.start, format!("{label}:{}", body.newline))]))
    };
    let mut unlabelled: Vec<Block> = function.blocks().filter(|&block| function.label_span(block).is_empty()).collect();
    unlabelled.reverse();
    unlabelled.into_iter().take(BLOCKS).filter_map(guess).collect()
}

pub(super) fn new_entry(body: &Body<'_>) -> Vec<Candidate> {
    let (function, entry) = (body.function, body.function.entry());
    let (name, label) = (body.fresh_name(entry.into(), "before"), function.absolute(function.label_span(entry)));
    let block =
        format!("{}:{newline}  br label {}{newline}{newline}", &name[1..], body.name(entry), newline = body.newline);
    vec![Candidate::new(
        Kind::ControlFlow,
        format!("Add an entry block that leads to `{}`", body.name(entry)),
        [TextEdit::insert(label.start, block)],
    )]
}
