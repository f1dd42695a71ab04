//! Puts new instructions in front of the one that they serve or replace.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{
    BinaryOp, CallInfo, CastOp, ConstantKind, Flags, Global, GlobalKind, Inst, Op, Signature, Type, Value,
};
use ir_syntax::meaning::library::LibraryFunction;
use ir_syntax::meaning::{Intrinsic, Transfer};

use super::builder::simplify;
use super::{call_type, name_after, resizing};
use crate::semantics::program::Program;

pub(crate) struct Inserter<'a> {
    pub(crate) program: Program<'a>,
    pub(crate) editor: &'a mut Editor,
    /// It lends its debug location and its name.
    pub(crate) before: Inst,
}

impl Inserter<'_> {
    pub(crate) fn add(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Inst {
        let name = (ty != Type::VOID).then(|| name_after(self.editor, self.before, op.name()));
        let new = NewInst::new(op, ty, operands).flags(flags).named(name).like(self.before);
        self.editor.insert(Position::Before(self.before), new)
    }

    /// With no flags, and with no instruction where constants make it needless.
    pub(crate) fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        simplify(self.editor, op, ty, operands).unwrap_or_else(|| self.add(op, ty, operands, Flags::empty()).into())
    }

    pub(crate) fn int(&self, ty: Type, number: impl Into<i128>) -> Value {
        self.editor.context().int(ty, number.into()).into()
    }

    pub(crate) fn shift(&mut self, op: BinaryOp, value: Value, bits: u64) -> Value {
        let ty = self.editor.ty(value);
        if bits == 0 { value } else { self.emit(Op::Binary(op), ty, &[value, self.int(ty, bits)]) }
    }

    /// An integer at another width, read as unsigned.
    pub(crate) fn resize(&mut self, value: Value, ty: Type) -> Value {
        resizing(self.editor.ty(value), ty).map_or(value, |cast| self.emit(cast, ty, &[value]))
    }

    pub(crate) fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.editor.ty(value) == ty { value } else { self.emit(Op::Cast(CastOp::Bitcast), ty, &[value]) }
    }

    /// The address so many bytes further on.
    pub(crate) fn advance(&mut self, pointer: Value, bytes: i64) -> Value {
        let step = [pointer, self.int(Type::I64, bytes)];
        if bytes == 0 { pointer } else { self.emit(Op::GetElementPtr(Type::I8), self.editor.ty(pointer), &step) }
    }

    /// `None`, with nothing changed, if some LLVM that reads the file lacks the intrinsic at these types.
    pub(crate) fn intrinsic(&mut self, intrinsic: Intrinsic, result: Type, arguments: &[Value]) -> Option<Inst> {
        let ty = call_type(self.editor, result, arguments);
        if !self.program.has_intrinsic(intrinsic) || self.editor.header().address_space != 0 {
            return None;
        }
        let callee = self.editor.want_intrinsic(self.program.types(), intrinsic, ty)?;
        Some(self.call(callee, ty, arguments))
    }

    /// A `memcpy`, `memmove` or `memset` that is not volatile.
    pub(crate) fn transfer(&mut self, kind: Transfer, to: Value, from: Value, length: Value) -> Option<Inst> {
        let arguments = [to, from, length, self.int(Type::I1, 0)];
        self.intrinsic(Intrinsic::Transfer { kind, inline: false }, Type::VOID, &arguments)
    }

    /// A `float` or a `double`.
    pub(crate) fn float(&self, ty: Type, number: f64) -> Value {
        let bits = if ty == Type::FLOAT { (number as f32).to_bits().into() } else { number.to_bits().into() };
        self.editor.context().constant(ty, ConstantKind::Float(bits)).into()
    }

    /// `None`, with nothing changed, if the name means something else here, or the arguments have other types.
    pub(crate) fn library(&mut self, function: LibraryFunction, arguments: &[Value]) -> Option<Inst> {
        let (module, context) = (self.program.module, self.program.module.context());
        let (name, ty) = (context.name(function.name()), function.function_type(context, module.c_types()));
        let fits = ty == call_type(self.editor, context.function_parts(ty).0, arguments);
        if !fits || !self.program.may_add_call(self.editor, function) {
            return None;
        }
        self.editor.want_global(Global::new(
            name,
            ty,
            GlobalKind::Function(Box::new(Signature::plain(arguments.len()))),
        ));
        Some(self.call(context.constant(Type::PTR, ConstantKind::Global(name)).into(), ty, arguments))
    }

    fn call(&mut self, callee: Value, ty: Type, arguments: &[Value]) -> Inst {
        let context = self.program.module.context();
        let op = Op::Call(context.call(&CallInfo::plain(ty, arguments.len())));
        self.add(op, context.function_parts(ty).0, &[&[callee], arguments].concat(), Flags::empty())
    }
}
