//! Answers `llvm.objectsize`: how many bytes lie between a pointer and the end of its object.
//!
//! Through a phi or a `select` the answer is the greatest or the least, as the call asks. Where the object is not
//! known, it is the call's own word for that. So this runs after inlining, which shows more objects.

use ir_syntax::ir::{Function, Inst, Op, Value};
use ir_syntax::meaning::{AllocSize, Intrinsic};

use crate::analysis::address::Address;
use crate::analysis::objects::bytes_left;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::program::Program;

pub(crate) static PASS: Pass = Pass {
    name: "objsz",
    title: "Compute object sizes",
    summary: "Replace llvm.objectsize by the bytes that are left in the object, or by its answer for an unknown one",
    llvm_name: Some("lower-constant-intrinsics"),
    keeps_pointee_types: true,
    scope: Scope::Function(run),
};

/// How many pointers are looked at for one answer.
const MAX_STEPS: u32 = 32;

fn run(cx: &mut FunctionContext<'_>) {
    for call in cx.find(|op| matches!(op, Op::Call(_))) {
        let editor = &cx.editor;
        if !editor.has_inst(call) || !editor.calls(call, Intrinsic::ObjectSize) || !cx.effects(call).is_removable() {
            continue;
        }
        let (&[pointer, wants_least, ..], Some(bits)) = (editor.call_args(call), editor.ty(call).int_bits()) else {
            continue;
        };
        let wants_least = editor.unsigned_constant(wants_least) == Some(1);
        let mut search = Search { program: cx.program(), function: editor, wants_least, steps: MAX_STEPS };
        let size = search.bytes_left(pointer, 0).filter(|size| size.unbounded_shr(bits) == 0);
        match size {
            Some(size) => cx.done(call, format_args!("the object has {size} bytes left")),
            None => cx.done(call, "answered that the object is not known"),
        }
        let answer =
            cx.module.context().int(editor.ty(call), size.map_or(if wants_least { 0 } else { -1 }, i128::from));
        cx.replace(call, answer);
    }
}

struct Search<'a> {
    program: Program<'a>,
    function: &'a Function,
    wants_least: bool,
    steps: u32,
}

impl Search<'_> {
    /// From so many bytes after the pointer.
    fn bytes_left(&mut self, pointer: Value, further: u64) -> Option<u64> {
        self.steps = self.steps.checked_sub(1)?;
        let (function, address) = (self.function, Address::of(self.program.types(), self.function, pointer));
        if let Some(known) = bytes_left(self.program, function, pointer) {
            // Zero also stands for a pointer before its object, which an offset may lead back in.
            return (known > 0 || further == 0).then(|| known.saturating_sub(further));
        }
        let offset = u64::try_from(address.offset)
            .ok()
            .filter(|_| address.indices.is_empty() && address.assumed_in.is_none())?
            .checked_add(further)?;
        let base = address.base.inst()?;
        let choices: Vec<Value> = match function.op(base) {
            Op::Select => function.operands(base)[1..].to_vec(),
            Op::Phi => function.phi_entries(base).take(MAX_STEPS as usize).map(|entry| entry.value).collect(),
            _ => return Some(self.allocated(base)?.saturating_sub(offset)),
        };
        let sizes: Vec<u64> =
            choices.into_iter().map(|choice| self.bytes_left(choice, offset)).collect::<Option<_>>()?;
        if self.wants_least { sizes.into_iter().min() } else { sizes.into_iter().max() }
    }

    fn allocated(&self, call: Inst) -> Option<u64> {
        let (function, context) = (self.function, self.function.context());
        function.call_info(call)?;
        let argument = |index: usize| function.unsigned_constant(*function.call_args(call).get(index)?);
        let stated = self.program.call_attributes(function, call).find_map(|it| context.detail::<AllocSize>(it));
        let size = match stated {
            Some(stated) => {
                argument(stated.size as usize)?.checked_mul(stated.count.map_or(Some(1), |it| argument(it as usize))?)
            }
            None => self.program.module.library_call(function, call)?.allocation()?.size.bytes(argument),
        };
        size?.try_into().ok()
    }
}
