//! From IR to the source lines that debug information names, and back.

use ir_syntax::ir::{Metadata, NodeKind};
use ir_syntax::{Module, Snapshot, Span};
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

fn field(module: &Module, node: Metadata, name: &str) -> Option<Metadata> {
    module.node(node)?.field(module.context(), name)
}

fn text(module: &Module, node: Metadata, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(module.context().metadata_text(field(module, node, name)?)?).into_owned())
}

fn number(module: &Module, node: Metadata, name: &str) -> u32 {
    let number = field(module, node, name).and_then(|field| module.context().metadata_number(field));
    number.and_then(|number| number.try_into().ok()).unwrap_or(0)
}

fn scopes(module: &Module, location: Metadata) -> impl Iterator<Item = Metadata> {
    std::iter::successors(field(module, location, "scope"), |&scope| field(module, scope, "scope")).take(MAX_SCOPES)
}

/// A location, and each call that it was inlined into.
fn inline_stack(module: &Module, location: Metadata) -> impl Iterator<Item = Metadata> {
    let first = Some(location).filter(|&node| module.node_kind(node) == Some(NodeKind::Location));
    std::iter::successors(first, |&inner| field(module, inner, "inlinedAt")).take(MAX_FRAMES)
}

fn file_of(module: &Module, location: Metadata) -> Option<SourceFile> {
    let file = scopes(module, location).find_map(|scope| field(module, scope, "file"))?;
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
        function: scopes(module, location)
            .find(|&scope| module.node_kind(scope) == Some(NodeKind::Subprogram))
            .and_then(|function| text(module, function, "name")),
    };
    inline_stack(module, location).map(frame).collect()
}

/// Those of the instruction at the cursor.
pub(crate) fn frames_at(snapshot: &Snapshot, offset: u32) -> Vec<Frame> {
    let found = InFunction::at(snapshot, offset)
        .and_then(|here| Some((here.module, here.function.debug_location(here.inst()?)?)));
    found.map(|(module, location)| frames(module, location)).unwrap_or_default()
}

/// Each copy of the code of a line, in text order. The code of a call that was inlined counts as the call's.
pub(crate) fn code_for_line(module: &Module, line: u32, is_file: &(dyn Fn(&SourceFile) -> bool + Sync)) -> Vec<Code> {
    let functions: Vec<_> = module.functions().collect();
    let in_function = |function: &ir_syntax::Located<'_, std::sync::Arc<ir_syntax::ir::Function>>| {
        let (mut locations, mut copies) = (FxHashSet::default(), FxHashSet::default());
        let code = |inst| {
            let location = function
                .debug_location(inst)
                .filter(|&location| !function.op(inst).is_debug() && locations.insert(location))?;
            let is_wanted = |&frame: &Metadata| {
                number(module, frame, "line") == line && file_of(module, frame).is_some_and(|file| is_file(&file))
            };
            let call = field(module, inline_stack(module, location).find(is_wanted)?, "inlinedAt");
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
