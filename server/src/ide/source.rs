//! From IR to the source lines that debug information names, and back.

use std::sync::Arc;

use ir_syntax::ir::{Function, Metadata, NodeKind, Symbol};
use ir_syntax::{Located, Module, Snapshot, Span};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::cursor::InFunction;
use super::outline::display_name;

/// Inlining nests no deeper than this in real code, and a cycle must end.
const MAX_FRAMES: usize = 64;
const MAX_SCOPES: usize = 256;

/// A `DIFile`, in the words of the machine that compiled it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SourceFile {
    pub(crate) directory: String,
    pub(crate) name: String,
}

pub(crate) struct Frame {
    pub(crate) file: Option<SourceFile>,
    /// Counted from 1. It is 0 for code that stands for no line.
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) function: Option<String>,
}

/// The first instruction of one copy of a source line's code.
pub(crate) struct Code {
    pub(crate) span: Span,
    pub(crate) function: String,
    pub(crate) is_inlined: bool,
}

fn text(module: &Module, node: Metadata, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(module.context().metadata_text(module.node_field(node, name)?)?).into_owned())
}

fn number(module: &Module, node: Metadata, name: &str) -> u32 {
    let number = module.node_field(node, name).and_then(|field| module.context().metadata_number(field));
    number.and_then(|number| number.try_into().ok()).unwrap_or(0)
}

fn scopes(module: &Module, location: Metadata) -> impl Iterator<Item = Metadata> {
    std::iter::successors(module.node_field(location, "scope"), |&scope| module.node_field(scope, "scope"))
        .take(MAX_SCOPES)
}

/// A location, and each call that it was inlined into.
fn inline_stack(module: &Module, location: Metadata) -> impl Iterator<Item = Metadata> {
    let first = Some(location).filter(|&node| module.node_kind(node) == Some(NodeKind::Location));
    std::iter::successors(first, |&inner| module.node_field(inner, "inlinedAt")).take(MAX_FRAMES)
}

fn subprogram_of(module: &Module, location: Metadata) -> Option<Metadata> {
    scopes(module, location).find(|&scope| module.node_kind(scope) == Some(NodeKind::Subprogram))
}

/// That of a location or a scope.
fn file_of(module: &Module, node: Metadata) -> Option<SourceFile> {
    let file = [node].into_iter().chain(scopes(module, node)).find_map(|scope| module.node_field(scope, "file"))?;
    Some(SourceFile {
        directory: text(module, file, "directory").unwrap_or_default(),
        name: text(module, file, "filename")?,
    })
}

/// The innermost first. There are none unless the node is a `DILocation`.
pub(crate) fn frames(module: &Module, location: Metadata) -> Vec<Frame> {
    let frame = |location| Frame {
        file: file_of(module, location),
        line: number(module, location, "line"),
        column: number(module, location, "column"),
        function: subprogram_of(module, location).and_then(|function| text(module, function, "name")),
    };
    inline_stack(module, location).map(frame).collect()
}

fn subprogram(module: &Module, function: &Function) -> Option<Metadata> {
    function.header().attachment(Symbol::DBG).filter(|&node| module.node_kind(node) == Some(NodeKind::Subprogram))
}

/// Those of the instruction at the cursor. Above the first that has any, the function's own place.
pub(crate) fn frames_at(snapshot: &Snapshot, offset: u32) -> Vec<Frame> {
    let Some(here @ InFunction { module, function, offset }) = InFunction::at(snapshot, offset) else {
        return Vec::new();
    };
    if let Some(location) = here.inst().and_then(|inst| function.debug_location(inst)) {
        return frames(module, location);
    }
    let mut above = function.all_insts().take_while(|&inst| function.span(inst).start <= offset);
    let own = subprogram(module, &function).filter(|_| above.all(|inst| function.debug_location(inst).is_none()));
    let frame = |own| Frame {
        file: file_of(module, own),
        line: number(module, own, "line"),
        column: 0,
        function: text(module, own, "name"),
    };
    own.map(frame).into_iter().collect()
}

/// Each copy of the code of a line, in text order. The code of a call that was inlined counts as the call's, and a line
/// that only starts a function stands for that function.
pub(crate) fn code_for_line(module: &Module, line: u32, is_file: &(dyn Fn(&SourceFile) -> bool + Sync)) -> Vec<Code> {
    let is_at = |node: Metadata| {
        number(module, node, "line") == line && file_of(module, node).is_some_and(|file| is_file(&file))
    };
    let own = copies(module, &is_at);
    if !own.is_empty() {
        return own;
    }
    let starts_there = |function: &Located<'_, Arc<Function>>| subprogram(module, function).is_some_and(is_at);
    let headers = module.functions().filter(starts_there).map(|function| Code {
        span: function.absolute(Span::new(function.header().span.start, function.body_span().start)),
        function: display_name(module, function.name()),
        is_inlined: false,
    });
    let inlined = copies(module, &|frame| subprogram_of(module, frame).is_some_and(is_at));
    headers.chain(inlined.into_iter().filter(|code| code.is_inlined)).collect()
}

/// The first instruction of each copy of the code that has a wanted location in its inline stack.
fn copies(module: &Module, is_wanted: &(dyn Fn(Metadata) -> bool + Sync)) -> Vec<Code> {
    let functions: Vec<_> = module.functions().collect();
    let in_function = |function: &Located<'_, Arc<Function>>| {
        let (mut locations, mut copies) = (FxHashSet::default(), FxHashSet::default());
        let code = |inst| {
            let location = function
                .debug_location(inst)
                .filter(|&location| !function.op(inst).is_debug() && locations.insert(location))?;
            let call = module.node_field(inline_stack(module, location).find(|&frame| is_wanted(frame))?, "inlinedAt");
            copies.insert(call).then(|| Code {
                span: function.absolute(function.span(inst)),
                function: display_name(module, function.name()),
                is_inlined: call.is_some(),
            })
        };
        function.all_insts().filter_map(code).collect::<Vec<_>>()
    };
    functions.par_iter().flat_map_iter(in_function).collect()
}
