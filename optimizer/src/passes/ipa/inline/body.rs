//! Puts a copy of the callee's body in place of a call.

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::{Editor, NewInst, Position, Use};
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{
    Align, Attribute, AttributeKind, Block, CallInfo, CastOp, ConstantExpr, ConstantKind, Function, Inst, Name, Op,
    Payload, TailKind, Type, Value,
};
use ir_syntax::meaning::{Intrinsic, Transfer};

use super::attributes;
use super::metadata::Renewal;
use super::unwind::{landing_pad, lead_to_pad};
use crate::analysis::address::has_known_layout;

use crate::semantics::program::Program;
use crate::transform::name_after;

/// A longer name, such as a mangled one, is not repeated in labels.
const LONGEST_LABEL: usize = 40;

struct Copier<'a> {
    editor: &'a mut Editor,
    callee: &'a Function,
    call: Inst,
    arguments: Vec<Value>,
    insts: SecondaryMap<Inst, Option<Inst>>,
    blocks: SecondaryMap<Block, Option<Block>>,
    metadata: Renewal<'a>,
    /// `tail` promises that a call leaves its function's slots alone, and now the caller's slots are among those.
    keeps_tail_calls: bool,
}

pub(super) fn inline(editor: &mut Editor, program: Program<'_>, call: Inst, callee: &Function) {
    adopt_header(editor, program, callee);
    let written = editor.call_args(call)[..callee.params().len()].to_vec();
    let arguments: Vec<Value> = (0..written.len()).map(|index| pass_argument(editor, program, call, index)).collect();
    let keeps_tail_calls =
        arguments == written && editor.call_info(call).is_some_and(|info| info.tail == Some(TailKind::Tail));
    let metadata = Renewal::new(program.module, editor, call, callee);
    let (insts, blocks) = (SecondaryMap::with_capacity(callee.inst_capacity()), SecondaryMap::new());
    let mut copier = Copier { editor, callee, call, arguments, insts, blocks, metadata, keeps_tail_calls };
    match callee.terminator(callee.entry()).filter(|&last| callee.op(last) == Op::Ret) {
        Some(ret) if matches!(copier.editor.op(call), Op::Call(_)) => copier.splice(ret),
        _ => copier.graft(program),
    }
}

fn adopt_header(editor: &mut Editor, program: Program<'_>, callee: &Function) {
    callee.wanted_globals().iter().for_each(|global| editor.want_global(global.clone()));
    if editor.signature().personality.is_none() && callee.signature().personality.is_some() {
        editor.signature_mut().personality = callee.signature().personality;
    }
    attributes::adopt(editor, program, callee);
}

/// What the parameter stands for: the argument, or for `byval` a copy of what it points at.
fn pass_argument(editor: &mut Editor, program: Program<'_>, call: Inst, index: usize) -> Value {
    let (context, types, argument) = (program.module.context(), program.module.types(), editor.call_args(call)[index]);
    let attribute = |kind| program.argument_attribute(editor, call, index, kind);
    let Some(Payload::Type(ty)) = attribute(AttributeKind::ByVal) else { return argument };
    // The call and the parameter may each name one, and the body counts on the parameter's.
    let aligns = program.argument_attributes(editor, call, index).filter_map(|attribute| match attribute {
        Attribute::Known(AttributeKind::Align, Payload::Int(bytes)) => Align::new(bytes).max(types.align(ty)),
        _ => None,
    });
    let align = aligns.max();
    let slot = NewInst::new(Op::Alloca { ty, align }, Type::PTR, &[]).named(name_after(editor, argument, "copy"));
    let slot = editor.insert(Position::Start(editor.entry()), slot);
    let expression =
        |op, ty, operands: &[_]| context.constant(ty, ConstantKind::Expr(Box::new(ConstantExpr::new(op, operands))));
    let size = match types.size(ty).filter(|_| has_known_layout(types, ty)) {
        Some(size) => context.int(Type::I64, size.into()),
        None => {
            let end =
                expression(Op::GetElementPtr(ty), Type::PTR, &[context.zero(Type::PTR), context.int(Type::I32, 1)]);
            expression(Op::Cast(CastOp::PtrToInt), Type::I64, &[end])
        }
    };
    let copy_type = context.function_type(Type::VOID, &[Type::PTR, Type::PTR, Type::I64, Type::I1], false);
    let memcpy = editor.want_intrinsic(types, Intrinsic::Transfer { kind: Transfer::Copy, inline: false }, copy_type);
    let memcpy = memcpy.expect("`llvm.memcpy` has this type");
    let operands = [memcpy, slot.into(), argument, size.into(), context.bool(false).into()];
    let copy = NewInst::new(Op::Call(context.call(&CallInfo::plain(copy_type, 4))), Type::VOID, &operands);
    editor.insert(Position::Before(call), copy.like(call));
    slot.into()
}

impl Copier<'_> {
    /// A body of one block needs no new ones.
    fn splice(&mut self, ret: Inst) {
        let callee = self.callee;
        callee
            .insts(callee.entry())
            .filter(|&inst| inst != ret)
            .for_each(|inst| _ = self.copy(inst, Position::Before(self.call)));
        match callee.operands(ret).first().map(|&result| self.value(result)) {
            // In unreachable code, a call may be its own argument.
            Some(result) if result != self.call.into() => self.editor.replace(self.call, result),
            _ => self.editor.erase(self.call),
        }
    }

    fn graft(&mut self, program: Program<'_>) {
        let (callee, call, cfg) = (self.callee, self.call, Cfg::new(self.callee));
        let (start, pad) = (self.editor.block_of(call), landing_pad(self.editor, call));
        let label = self.label(callee.context().name("exit"));
        let exit = match self.editor.next_inst(call) {
            Some(next) => self.editor.split_block(next, label),
            None => self.editor.split_edge(Use { inst: call, index: self.editor.operands(call).len() - 2 }, label),
        };
        let mut last = start;
        for block in callee.blocks().filter(|&block| cfg.is_reachable(block)) {
            last = self.editor.add_block(self.label(callee.block_name(block)), Some(last));
            self.blocks[block] = Some(last);
        }
        let (mut returns, mut copies) = (Vec::new(), Vec::new());
        // In this order, only a phi can come before one of its operands.
        for inst in cfg.reverse_postorder().iter().flat_map(|&block| callee.insts(block)) {
            let block = self.block(callee.block_of(inst));
            if callee.op(inst) == Op::Ret {
                let jump = self.editor.append_jump(block, exit, Some(call));
                returns.extend(callee.operands(inst).first().map(|&result| (self.value(result), jump)));
                self.metadata.attach(self.editor, jump, inst);
            } else {
                copies.extend(self.copy(inst, Position::End(block)));
            }
        }
        self.complete_phis(&cfg);
        if let Some(pad) = pad {
            lead_to_pad(self.editor, program, start, pad, &copies);
        }
        let ty = callee.result_type();
        let results: Vec<[Value; 2]> =
            returns.into_iter().map(|(result, jump)| [result, self.editor.block_of(jump).into()]).collect();
        match results[..] {
            [] => {}
            [[only, _]] if only != call.into() => self.editor.replace_uses(call, only),
            _ => {
                let phi =
                    NewInst::new(Op::Phi, ty, results.as_flattened()).named(self.editor.value_name(call)).like(call);
                let phi = self.editor.insert(Position::Start(exit), phi);
                self.editor.replace_uses(call, phi);
            }
        }
        self.editor.jump_instead(start, self.block(callee.entry()));
        if pad.is_none() {
            self.editor.erase(call);
        }
    }

    fn complete_phis(&mut self, cfg: &Cfg) {
        let callee = self.callee;
        for phi in cfg.reverse_postorder().iter().flat_map(|&block| callee.phis(block)) {
            let entries = callee.phi_entries(phi).filter(|entry| cfg.is_reachable(entry.block));
            let operands: Vec<Value> =
                entries.flat_map(|entry| [self.value(entry.value), self.value(entry.block.into())]).collect();
            self.insts[phi].inspect(|&copy| self.editor.rewrite(copy, Op::Phi, &operands));
        }
    }

    /// `callee.label`
    fn label(&self, own: Name) -> Name {
        let context = self.callee.context();
        let function = Some(self.callee.name())
            .filter(|&name| matches!(name, Name::Text(_)) && context.name_text(name).len() <= LONGEST_LABEL);
        let text = context.name_text(own);
        // Each inlining would make the label longer still.
        if text.len() > LONGEST_LABEL {
            return own;
        }
        context.derived_name(Some(function.unwrap_or_else(|| context.name("inlined"))), &String::from_utf8_lossy(&text))
    }

    fn block(&self, original: Block) -> Block {
        self.blocks[original].expect("a block that a reachable one names is reachable")
    }

    fn value(&self, original: Value) -> Value {
        match original {
            Value::Param(index) => self.arguments[index as usize],
            Value::Block(block) => self.block(block).into(),
            // A debug record may name a value that does not reach it.
            Value::Inst(inst) => {
                self.insts[inst].map_or_else(|| self.callee.context().poison(self.callee.ty(inst)).into(), Value::from)
            }
            _ => original,
        }
    }

    fn copy(&mut self, original: Inst, mut position: Position) -> Option<Inst> {
        let (callee, mut op) = (self.callee, self.callee.op(original));
        let sources = callee.operands(original).iter().filter(|_| op != Op::Phi);
        let mut operands: Vec<Value> = sources.map(|&operand| self.value(operand)).collect();
        self.metadata.renew_operands(original, &mut operands)?;
        match op {
            Op::Alloca { .. } => position = Position::Start(self.editor.entry()),
            Op::Call(call) if callee.context()[call].tail == Some(TailKind::Tail) && !self.keeps_tail_calls => {
                op = Op::Call(callee.context().call(&callee.context()[call].without_tail()));
            }
            _ => {}
        }
        let new = NewInst::new(op, callee.ty(original), &operands).flags(callee.flags(original));
        let copy = self.editor.insert(position, new.named(callee.value_name(original)).like(self.call));
        self.metadata.attach(self.editor, copy, original);
        self.insts[original] = Some(copy);
        Some(copy)
    }
}
