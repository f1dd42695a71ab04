//! Remembers the lengths of strings along a block, so that none is measured twice.
//!
//! A length is known from `strlen`, from a constant, or from the copy that made the string. It holds until something
//! may write the string's object. With it a copy becomes `llvm.memcpy`, and `strcat` need not search for the end.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{Access, Align, BinaryOp, Flags, Inst, Op, Type, Value};
use ir_syntax::meaning::Transfer;
use ir_syntax::meaning::library::LibraryFunction::{self, Strcat, Strchr, Strcpy, Strlen};
use rustc_hash::FxHashMap;

use crate::analysis::alias::{Alias, Location};
use crate::analysis::constant_memory::text_at;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::PlainTransfer;

pub(crate) static PASS: Pass = Pass {
    name: "strlen",
    title: "Reuse lengths of strings",
    summary: "Use a string's known length in place of measuring it, and in copies and concatenations",
    llvm_name: None,
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How many lengths are remembered at a time.
const MAX_KNOWN: usize = 8;

fn run(cx: &mut FunctionContext<'_>) {
    let mut calls = cx.library_calls();
    calls.retain(|(_, function)| matches!(function, Strlen | Strcpy | Strcat | Strchr));
    let mut blocks: Vec<_> = calls.iter().map(|&(call, _)| cx.editor.block_of(call)).collect();
    blocks.dedup();
    let calls: FxHashMap<Inst, LibraryFunction> = calls.into_iter().collect();
    let mut strings = Strings {
        alias: Alias::new(cx.program()),
        known: Vec::new(),
        size: cx.module.c_types().ir_type(Strlen.result()),
    };
    for block in blocks {
        strings.known.clear();
        for inst in cx.editor.insts(block).collect::<Vec<_>>() {
            match calls.get(&inst) {
                _ if !cx.editor.has_inst(inst) => {}
                Some(&function) if strings.simplify(cx, inst, function).is_some() => {}
                _ => strings.pass(cx, inst),
            }
        }
    }
}

struct Strings<'a> {
    alias: Alias<'a>,
    /// Each string with its length.
    known: Vec<(Value, Value)>,
    size: Type,
}

impl Strings<'_> {
    fn length(&self, cx: &FunctionContext<'_>, string: Value) -> Option<Value> {
        let constant = text_at(cx.program(), &cx.editor, string)
            .map(|text| cx.module.context().int(self.size, text.len() as i128));
        let remembered = || self.known.iter().find(|known| known.0 == string).map(|known| known.1);
        constant
            .map(Value::from)
            .or_else(remembered)
            .filter(|length| length.inst().is_none_or(|it| cx.editor.has_inst(it)))
    }

    fn learn(&mut self, string: Value, length: Value) {
        self.known.insert(0, (string, length));
        self.known.truncate(MAX_KNOWN);
    }

    /// Forgets what the instruction may write, and learns from a copy of a constant.
    fn pass(&mut self, cx: &FunctionContext<'_>, inst: Inst) {
        let (program, editor) = (cx.program(), &cx.editor);
        self.known
            .retain(|&(string, _)| !self.alias.may_write(editor, inst, &Location::new(program, editor, string, None)));
        if let Some(PlainTransfer { kind: Transfer::Copy, to, from, length: Some(copied) }) =
            PlainTransfer::of(editor, inst)
            && let Some(text) = text_at(program, editor, from).filter(|text| (text.len() as u64) < copied)
        {
            self.learn(to, editor.context().int(self.size, text.len() as i128).into());
        }
    }

    fn simplify(&mut self, cx: &mut FunctionContext<'_>, call: Inst, function: LibraryFunction) -> Option<()> {
        let (first, second) = (cx.editor.call_args(call)[0], cx.editor.call_args(call).get(1).copied());
        let (own, other) = (self.length(cx, first), second.and_then(|second| self.length(cx, second)));
        let is_end = second.is_some_and(|byte| cx.editor.unsigned_constant(byte) == Some(0));
        let mut code = cx.before(call);
        let (result, what) = match (function, own) {
            (Strlen, Some(length)) => (length, "the length, which is known"),
            (Strlen, None) if is_only_tested_for_zero(code.editor, call) => {
                let byte = code.add(Op::Load(Access::plain(Some(Align::ONE))), Type::I8, &[first], Flags::empty());
                (code.resize(byte.into(), self.size), "the first byte: only whether it is zero matters")
            }
            (Strlen, None) => {
                self.learn(first, call.into());
                return Some(());
            }
            (Strchr, Some(length)) if is_end => {
                (code.emit(Op::GetElementPtr(Type::I8), Type::PTR, &[first, length]), "the known end")
            }
            (Strcpy, _) | (Strcat, Some(_)) => {
                let (from, added, start) = (second?, other?, own.filter(|_| function == Strcat));
                let to =
                    start.map_or(first, |start| code.emit(Op::GetElementPtr(Type::I8), Type::PTR, &[first, start]));
                let bytes = code.emit(Op::Binary(BinaryOp::Add), self.size, &[added, code.int(self.size, 1)]);
                let copy = code.transfer(Transfer::Copy, to, from, bytes)?;
                let total =
                    start.map_or(added, |start| code.emit(Op::Binary(BinaryOp::Add), self.size, &[start, added]));
                self.pass(cx, copy);
                self.learn(first, total);
                (first, "a copy of a known length")
            }
            _ => return None,
        };
        cx.done(call, format_args!("replaced this call of `{}` by {what}", function.name()));
        for record in
            cx.editor.debug_uses(call).collect::<Vec<_>>().into_iter().filter(|_| own.is_none() && function == Strlen)
        {
            cx.editor.set_operand(record.inst, record.index, cx.module.context().poison(self.size));
        }
        cx.editor.replace(call, result);
        Some(())
    }
}

fn is_only_tested_for_zero(editor: &Editor, length: Inst) -> bool {
    let tests_zero = |test: Inst| {
        matches!(editor.op(test), Op::ICmp(predicate) if predicate.is_equality())
            && editor.flags(test).is_empty()
            && editor.unsigned_constant(editor.operand(test, 1)) == Some(0)
    };
    editor.use_count(length) > 0 && editor.uses(length).all(|at| tests_zero(at.inst))
}
