//! A document's structure: its symbols, what folds, and what a selection grows to.

use ir_syntax::ir::Function;
use ir_syntax::{Dump, EntityKind, Key, Module, Snapshot, Span};

use super::cursor::{InFunction, block_span};
use super::lit::Test;
use crate::symbols::{bare_name, demangle};

/// In a longer document, blocks are left out of the outline and comments are not folded.
pub(super) const DETAILED_BYTES: u32 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SymbolKind {
    Function,
    Declaration,
    Variable,
    Constant,
    Type,
    Block,
    Pass,
    ChangingPass,
}

#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    /// Demangled, or else as written.
    pub(crate) name: String,
    pub(crate) detail: String,
    pub(crate) kind: SymbolKind,
    pub(crate) span: Span,
    pub(crate) name_span: Span,
    pub(crate) children: Vec<Symbol>,
}

/// The name that people know a global by.
pub(crate) fn display_name(module: &Module, name: ir_syntax::ir::Name) -> String {
    demangle(&bare_name(module, name)).unwrap_or_else(|| module.context().show_name('@', name))
}

/// The modules that overlap `range`.
pub(crate) fn modules_in(snapshot: &Snapshot, range: Span) -> &[Module] {
    let all = snapshot.modules();
    let later = &all[all.partition_point(|module| module.span().end <= range.start)..];
    &later[..later.partition_point(|module| module.span().start < range.end)]
}

/// A dump with its heading, short of the line of the next.
pub(super) fn dump_span(dump: &Dump) -> Span {
    dump.heading.to(Span::at(dump.body.end.saturating_sub(2)))
}

/// Those inside `range`.
pub(crate) fn symbols(snapshot: &Snapshot, range: Span) -> Vec<Symbol> {
    let with_blocks = if snapshot.dumps().is_empty() { range.len() } else { snapshot.len() } <= DETAILED_BYTES;
    let in_module = |module: &Module| {
        let context = module.context();
        let inside = module.entities().filter(|entity| range.covers(entity.absolute(entity.span)));
        // The blocks of a loop's dump have no function to stand under.
        let loose = module.entities().take(1).filter(|entity| entity.key.is_none());
        let loose = loose.filter_map(|entity| Some(blocks(entity.function()?, entity.base()))).flatten();
        let symbols = inside.filter_map(|entity| {
            let (name, detail, kind) = match (entity.key?, entity.global()) {
                (Key::Global(name), Some(global)) => {
                    let kind = match (global.signature(), global.variable()) {
                        (Some(signature), _) if signature.defined => SymbolKind::Function,
                        (Some(_), _) => SymbolKind::Declaration,
                        (_, Some(variable)) if variable.constant => SymbolKind::Constant,
                        _ => SymbolKind::Variable,
                    };
                    (display_name(module, name), context.show_type(global.value_type), kind)
                }
                (key @ Key::Type(_), _) => (key.display(context), String::new(), SymbolKind::Type),
                _ => return None,
            };
            let children = entity
                .function()
                .filter(|_| with_blocks)
                .map(|function| blocks(function, entity.base()))
                .unwrap_or_default();
            Some(Symbol {
                name,
                detail,
                kind,
                span: entity.absolute(entity.span),
                name_span: entity.absolute(entity.name_span),
                children,
            })
        });
        loose.chain(symbols).collect::<Vec<_>>()
    };
    modules_in(snapshot, range).iter().flat_map(in_module).collect()
}

fn blocks(function: &Function, base: u32) -> Vec<Symbol> {
    let labelled = function.blocks().filter(|&block| !function.label_span(block).is_empty());
    let symbol = |block| Symbol {
        name: function.show_value(block),
        detail: String::new(),
        kind: SymbolKind::Block,
        span: block_span(function, block).offset_by(base),
        name_span: function.label_span(block).offset_by(base),
        children: Vec::new(),
    };
    labelled.map(symbol).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FoldKind {
    Dump,
    Entity,
    Metadata,
    Block,
    Comments,
    DebugRecords,
}

/// The most useful first, for a client that takes only so many. Some lie on one line.
pub(crate) fn folds(snapshot: &Snapshot, range: Span) -> Vec<(FoldKind, Span)> {
    let mut folds: Vec<_> = snapshot.dumps().iter().map(|dump| (FoldKind::Dump, dump_span(dump))).collect();
    let checks: Vec<Span> = Test::new(snapshot).map(|test| test.folds().collect()).unwrap_or_default();
    folds.extend(checks.iter().map(|&run| (FoldKind::Comments, run)));
    for module in modules_in(snapshot, range) {
        let mut code_end = module.span().start;
        for entity in module.entities().filter(|entity| {
            !matches!(entity.kind, EntityKind::NamedMetadata(_) | EntityKind::Summary)
                && range.covers(entity.absolute(entity.span))
        }) {
            code_end = entity.absolute(entity.span).end;
            let Some(function) = entity.function() else {
                folds.push((FoldKind::Entity, entity.absolute(entity.span)));
                continue;
            };
            // The closing brace stays in view.
            let last = function.blocks().last().map_or(entity.span, |last| block_span(function, last));
            folds.push((FoldKind::Entity, entity.absolute(Span::at(entity.span.start).to(last))));
            for block in function.blocks() {
                folds.extend(
                    (!function.label_span(block).is_empty())
                        .then(|| (FoldKind::Block, entity.absolute(block_span(function, block)))),
                );
                let insts: Vec<_> = function.insts(block).collect();
                let runs = insts
                    .chunk_by(|&one, &next| function.op(one).is_debug() && function.op(next).is_debug())
                    .filter(|run| run.len() > 1);
                folds.extend(runs.map(|run| {
                    (
                        FoldKind::DebugRecords,
                        entity.absolute(function.span(run[0]).to(function.span(run[run.len() - 1]))),
                    )
                }));
            }
        }
        if !range.covers(module.span()) {
            continue;
        }
        let tail = Span::new(code_end, module.span().end);
        let first = module.tokens(tail).find(|&(token, span, _)| span.start >= code_end && !token.is_comment());
        folds.extend(first.map(|(_, span, _)| (FoldKind::Metadata, Span::new(span.start, tail.end - 1))));
        if snapshot.len() <= DETAILED_BYTES {
            folds.extend(comment_runs(snapshot, module, &checks).map(|run| (FoldKind::Comments, run)));
        }
    }
    folds.sort_by_key(|&(kind, _)| kind);
    folds
}

/// Comments on lines of their own, one after another, but for the runs of check lines.
fn comment_runs(snapshot: &Snapshot, module: &Module, checks: &[Span]) -> impl Iterator<Item = Span> {
    let is_check = |span: Span| {
        checks.get(checks.partition_point(|run| run.end <= span.start)).is_some_and(|run| run.start < span.end)
    };
    let (mut runs, mut previous) = (Vec::<Span>::new(), None::<Span>);
    for (token, span, _) in module.tokens(module.span()) {
        let line_ends = || {
            previous.map(|previous| {
                snapshot.text(Span::new(previous.end, span.start)).iter().filter(|&&byte| byte == b'\n').count()
            })
        };
        match ((token.is_comment() && !is_check(span)).then(line_ends), runs.last_mut()) {
            (None | Some(Some(0)), _) => {}
            (Some(Some(1)), Some(run)) if previous.is_some_and(|previous| previous.end == run.end) => {
                run.end = span.end
            }
            _ => runs.push(span),
        }
        previous = Some(span);
    }
    runs.into_iter()
}

/// From the token at the cursor outwards, each span inside the next.
pub(crate) fn selections(snapshot: &Snapshot, offset: u32) -> Vec<Span> {
    let Some(module) = snapshot.module_at(offset) else { return vec![Span::at(offset)] };
    let mut spans = Vec::from_iter(module.token_at(offset).map(|(_, span, _)| span));
    if let Some(here) = InFunction::at(snapshot, offset) {
        let function = here.function;
        if let Some(inst) = here.inst() {
            spans.extend(
                (0..function.operands(inst).len()).map(|index| function.absolute(function.operand_span(inst, index))),
            );
            spans.push(function.absolute(function.span(inst)));
        }
        spans.extend([block_span(&function, here.block()), function.body_span()].map(|span| function.absolute(span)));
    }
    spans.extend(module.entity_at(offset).map(|entity| entity.absolute(entity.span)));
    spans.push(snapshot.span());
    let mut inner = Span::at(offset);
    spans.retain(|&span| span.covers(inner) && std::mem::replace(&mut inner, span) != span);
    spans
}
