//! Fixes to control flow: phi entries, a phi for a value that only some paths define, and a missing terminator.

use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Inst, Type, Value};
use ir_syntax::{Fix, Span, TextEdit};
use rustc_hash::FxHashMap;

use super::newline;
use crate::ide::cursor::InFunction;

/// Gives each phi of the block one entry for each edge: `poison` for a new predecessor, and none for a lost one.
pub(super) fn match_phis(here: &InFunction<'_>) -> Option<Fix> {
    let (function, block) = (here.function, here.block());
    let cfg = Cfg::new(&function);
    let (mut edits, mut adds, mut drops) = (Vec::new(), false, false);
    for phi in function.phis(block).filter(|&phi| !function.operands(phi).is_empty()) {
        let mut missing = FxHashMap::<Block, usize>::default();
        cfg.predecessors(block).iter().for_each(|&source| *missing.entry(source).or_default() += 1);
        let mut take = |source| missing.get_mut(&source).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
        let value =
            |index: usize| String::from_utf8_lossy(function.text(function.operand_span(phi, 2 * index))).into_owned();
        let mut entries: Vec<(String, Block)> = function
            .phi_entries(phi)
            .enumerate()
            .filter(|(_, entry)| take(entry.block))
            .map(|(index, entry)| (value(index), entry.block))
            .collect();
        let (kept, written) = (entries.len(), function.operands(phi).len() / 2);
        for &source in cfg.predecessors(block).iter().filter(|&&source| take(source)) {
            entries.push((
                entries.iter().find(|entry| entry.1 == source).map_or("poison".to_owned(), |entry| entry.0.clone()),
                source,
            ));
        }
        (adds, drops) = (adds || entries.len() > kept, drops || kept < written);
        if entries.len() > kept || kept < written {
            let text: Vec<String> =
                entries.iter().map(|(value, source)| format!("{value}, {}", function.show_value(*source))).collect();
            let span = function.operand_span(phi, 0).to(function.operand_span(phi, 2 * written - 1));
            edits.push(TextEdit::replace(function.absolute(span), text.join(" ], [ ")));
        }
    }
    let title = match (adds, drops) {
        _ if edits.is_empty() || cfg.predecessors(block).is_empty() => return None,
        (true, false) => "Add the missing phi entries",
        (false, true) => "Drop the extra phi entries",
        _ => "Match the phi entries to the predecessors",
    };
    Some(Fix { title: title.to_owned(), edits })
}

/// Where paths with and without the value meet in one block, a phi there gives `poison` on those without.
pub(super) fn insert_phi(here: &InFunction<'_>, used: Span) -> Option<Fix> {
    let (function, user) = (here.function, here.inst()?);
    let is_here = |&index: &usize| function.absolute(function.operand_span(user, index)) == used;
    let value = function.operand(user, (0..function.operands(user).len()).find(is_here)?);
    let (home, cfg) = (function.block_of(value.inst()?), Cfg::new(&function));
    let dominators = Dominators::new(&cfg);
    // A phi uses its value at the end of the block that the entry names.
    let place = |inst: Inst, index: usize| {
        function
            .operands(inst)
            .get(index + 1)
            .and_then(|next| next.block())
            .filter(|_| function.op(inst) == ir_syntax::ir::Op::Phi)
            .unwrap_or(function.block_of(inst))
    };
    let mut above =
        std::iter::successors(Some(place(user, (0..function.operands(user).len()).find(is_here)?)), |&block| {
            dominators.immediate(block)
        });
    let join = above.find(|&block| {
        !dominators.dominates(home, block)
            && cfg.predecessors(block).iter().any(|&source| dominators.dominates(home, source))
    })?;

    let context = function.context();
    let mut names = (0..).map(|count| {
        context.derived_name(
            function.value_name(value),
            &if count == 0 { "joined".to_owned() } else { format!("joined.{count}") },
        )
    });
    let name = context.show_name('%', names.find(|&name| function.local_named(name).is_none())?);
    let entry = |&source: &Block| {
        let incoming = if dominators.dominates(home, source) {
            function.show_value(value)
        } else if dominators.dominates(join, source) {
            name.clone()
        } else {
            "poison".to_owned()
        };
        format!("[ {incoming}, {} ]", function.show_value(source))
    };
    let entries: Vec<String> = cfg.predecessors(join).iter().map(entry).collect();
    let phi =
        format!("{name} = phi {} {}{}  ", context.show_type(function.ty(value)), entries.join(", "), newline(here));
    let mut edits = vec![TextEdit::insert(function.absolute(function.span(function.first_inst(join)?)).start, phi)];
    for inst in function.all_insts() {
        let uses = function.operands(inst).iter().enumerate().filter(|&(index, &operand): &(usize, &Value)| {
            operand == value
                && dominators.dominates(join, place(inst, index))
                && !dominators.dominates(home, place(inst, index))
        });
        edits.extend(
            uses.map(|(index, _)| TextEdit::replace(function.absolute(function.operand_span(inst, index)), &name[..])),
        );
    }
    edits.sort_by_key(|edit| edit.span);
    Some(Fix {
        title: format!("Insert a phi in `{}`, with `poison` on the other paths", function.show_value(join)),
        edits,
    })
}

/// A jump to the block that follows, or for the last block a return.
pub(super) fn add_terminator(here: &InFunction<'_>, after: Span) -> Fix {
    let function = here.function;
    let terminator = match (function.next_block(here.block()), function.result_type()) {
        (Some(next), _) => format!("br label {}", function.show_value(next)),
        (None, Type::VOID) => "ret void".to_owned(),
        (None, ty) => {
            let last = function.last_inst(here.block()).filter(|&last| function.ty(last) == ty);
            format!(
                "ret {} {}",
                function.context().show_type(ty),
                last.map_or("poison".to_owned(), |last| function.show_value(last))
            )
        }
    };
    let closing = function.absolute(function.body_span()).end - 1;
    let rest = function.text(Span::new(after.end.min(closing) - function.base(), closing - function.base()));
    // Past a comment on the same line, but not past a label there.
    let comment = if rest.trim_ascii_start().starts_with(b";") {
        rest.iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count()
    } else {
        0
    };
    let edit = TextEdit::insert(after.end.min(closing) + comment as u32, format!("{}  {terminator}", newline(here)));
    Fix { title: format!("Add `{terminator}`"), edits: vec![edit] }
}
