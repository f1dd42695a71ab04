//! Unused values and unreachable blocks. A large file has too many to send, so those near the reader come first.

use ir_syntax::graph::Cfg;
use ir_syntax::ir::{Function, Op, Type};
use ir_syntax::{Code, Diagnostic, Severity, Snapshot, Span};
use rustc_hash::FxHashSet;

use super::cursor::block_span;

const MAX_HINTS: usize = 200;
/// No more functions are looked at once they add up to this, so a keystroke stays cheap.
pub(crate) const EXAMINED_BYTES: u32 = 256 << 10;

/// `viewed` are parts of the document, the latest first.
pub(crate) fn faded(snapshot: &Snapshot, viewed: &[Span]) -> Vec<Diagnostic> {
    let (mut hints, mut seen, mut examined) = (Vec::new(), FxHashSet::default(), 0);
    // In a pass log, dead code is work that a later pass does.
    if snapshot.dumps().len() > 1 {
        return hints;
    }
    for span in viewed.iter().copied().chain([snapshot.span()]) {
        for (module, function) in snapshot
            .modules()
            .iter()
            .flat_map(|module| module.functions_in(span).map(move |function| (module, function)))
        {
            if examined > EXAMINED_BYTES || hints.len() >= MAX_HINTS {
                break;
            }
            if seen.insert(function.absolute(function.header().span)) && module.first_error_in(function).is_none() {
                examined += function.header().span.len();
                hints.extend(in_function(&function).into_iter().map(|hint| hint.offset_by(function.base())));
            }
        }
    }
    hints.truncate(MAX_HINTS);
    hints
}

/// With no limit, for someone who has made them warnings.
pub(crate) fn everywhere(snapshot: &Snapshot) -> impl Iterator<Item = Diagnostic> {
    let checked = snapshot
        .modules()
        .iter()
        .flat_map(|module| module.functions().filter(|&function| module.first_error_in(function).is_none()));
    checked.flat_map(|function| in_function(&function).into_iter().map(move |hint| hint.offset_by(function.base())))
}

fn in_function(function: &Function) -> Vec<Diagnostic> {
    let hint = |code, span, message: String| {
        let mut hint = Diagnostic::warning(code, span, message);
        hint.severity = Severity::Hint;
        hint
    };
    let cfg = Cfg::new(function);
    let real = function.all_insts().filter(|&inst| !function.op(inst).is_debug());
    let used: FxHashSet<_> =
        real.flat_map(|inst| function.operands(inst)).filter_map(|operand| operand.inst()).collect();
    let mut hints = Vec::new();
    for block in function.blocks() {
        if !cfg.is_reachable(block) {
            hints.push(hint(
                Code::UnreachableBlock,
                block_span(function, block),
                format!("no path leads to `{}`", function.show_value(block)),
            ));
            continue;
        }
        // Ignoring what a call returns is ordinary.
        let has_no_effect = |op: Op| {
            op.call().is_none() && !op.is_pad() && !matches!(op, Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::VaArg)
        };
        for inst in function.insts(block).filter(|&inst| {
            function.ty(inst) != Type::VOID && has_no_effect(function.op(inst)) && !used.contains(&inst)
        }) {
            let name = function.definition_span(inst).filter(|name| !name.is_empty()).unwrap_or(function.span(inst));
            hints.push(hint(Code::UnusedValue, name, format!("`{}` is never used", function.show_value(inst))));
        }
    }
    hints
}
