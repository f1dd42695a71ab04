//! Turns the accesses of an `alloca` into loads and stores of its pieces.

use std::ops::Range;

use ir_syntax::Module;
use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{
    self, Align, AttributeKind, BinaryOp, CastOp, ConstantKind, Flags, Inst, Name, Op, Payload, Type, TypeKind,
    TypeTable, Value,
};
use num_bigint::{BigInt, Sign};

use super::debug;
use super::plan::{Access, Kind, Leaf, Plan, integer};
use crate::transform::name_after;

/// Gives the `alloca` of each piece.
pub(super) fn split(module: &Module, editor: &mut Editor, alloca: Inst, plan: &Plan) -> Vec<Inst> {
    let mut slots = Vec::new();
    for (number, piece) in plan.pieces.iter().enumerate() {
        let (op, name) = (Op::Alloca { ty: piece.ty, align: None }, name_after(editor, alloca, &number.to_string()));
        slots.push(editor.insert(Position::Before(alloca), NewInst::new(op, editor.ty(alloca), &[]).named(name)));
    }
    debug::describe_pieces(module, editor, alloca, plan, &slots);
    for access in &plan.accesses {
        let name = editor.value_name(access.inst).or(editor.value_name(alloca));
        Rewriter { editor, types: module.types(), plan, slots: &slots, at: access.inst, name }.rewrite(access);
        editor.erase(access.inst);
    }
    plan.leftovers.iter().rev().chain([&alloca]).for_each(|&inst| editor.erase(inst));
    slots
}

struct Rewriter<'a> {
    editor: &'a mut Editor,
    types: &'a TypeTable,
    plan: &'a Plan,
    slots: &'a [Inst],
    /// The access that is being replaced.
    at: Inst,
    name: Option<Name>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, access: &Access) {
        let (at, context, pieces) = (self.at, self.types.context(), self.plan.within(&access.bytes));
        match &access.kind {
            Kind::Value(leaves) if matches!(self.editor.op(at), Op::Load(_)) => {
                let mut whole = context.poison(self.editor.ty(at)).into();
                for part in leaves.chunk_by(|one, next| one.path == next.path) {
                    let value = self.read_part(part);
                    whole = match &part[0].path[..] {
                        [] => value,
                        path => self.emit(Op::InsertValue(context.indices(path)), self.editor.ty(at), &[whole, value]),
                    };
                }
                self.editor.replace_uses(at, whole);
            }
            Kind::Value(leaves) => {
                for part in leaves.chunk_by(|one, next| one.path == next.path) {
                    let mut value = self.editor.operand(at, 0);
                    if !part[0].path.is_empty() {
                        value =
                            self.emit(Op::ExtractValue(context.indices(&part[0].path)), self.type_of(part), &[value]);
                    }
                    for leaf in part {
                        let lane =
                            self.index_of(leaf).map(|index| self.emit(Op::ExtractElement, leaf.ty, &[value, index]));
                        self.write(leaf, lane.unwrap_or(value));
                    }
                }
            }
            Kind::Fill => {
                let byte = self.editor.unsigned_constant(self.editor.operand(at, 2)).unwrap_or(0) as u8;
                for piece in pieces {
                    let value = self.repeated(byte, piece);
                    self.store(value, self.slots[piece].into(), None);
                }
            }
            Kind::CopyIn | Kind::CopyOut => {
                let comes_in = matches!(access.kind, Kind::CopyIn);
                for piece in pieces {
                    let outside =
                        self.outside(usize::from(comes_in), self.plan.pieces[piece].bytes.start - access.bytes.start);
                    let inside = (self.slots[piece].into(), None);
                    let ((from, from_align), (to, to_align)) =
                        if comes_in { (outside, inside) } else { (inside, outside) };
                    let value = self.emit(Op::Load(ir::Access::plain(from_align)), self.plan.pieces[piece].ty, &[from]);
                    self.store(value, to, to_align);
                }
            }
        }
    }

    fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let name = self.types.context().derived_name(self.name, op.name());
        self.editor.insert(Position::Before(self.at), NewInst::new(op, ty, operands).named(name).like(self.at)).into()
    }

    fn store(&mut self, value: Value, pointer: Value, align: Option<Align>) {
        let operands = [value, pointer];
        let store = NewInst::new(Op::Store(ir::Access::plain(align)), Type::VOID, &operands).like(self.at);
        self.editor.insert(Position::Before(self.at), store);
    }

    /// The address that is `offset` bytes after one of a copy's arguments, and its alignment.
    fn outside(&mut self, argument: usize, offset: u64) -> (Value, Option<Align>) {
        let (context, mut pointer) = (self.types.context(), self.editor.call_args(self.at)[argument]);
        let list = self.editor.call_info(self.at).map(|info| info.arg_attributes[argument]);
        let align = match list.and_then(|list| context.find_attribute(list, AttributeKind::Align)) {
            Some(Payload::Int(bytes)) => Align::new(bytes),
            _ => None,
        };
        if offset > 0 {
            let operands = [pointer, context.int(Type::I64, offset.into()).into()];
            pointer = self.emit(Op::GetElementPtr(Type::I8), self.editor.ty(pointer), &operands);
            pointer.inst().into_iter().for_each(|step| self.editor.set_flags(step, Flags::INBOUNDS | Flags::NUSW));
        }
        (pointer, Some(align.unwrap_or(Align::ONE).at_offset(offset)))
    }

    fn repeated(&mut self, byte: u8, piece: usize) -> Value {
        let (context, piece) = (self.types.context(), &self.plan.pieces[piece]);
        let size = piece.bytes.end - piece.bytes.start;
        if byte == 0 {
            return context.zero(piece.ty).into();
        }
        let bits = context.big_int(integer(size), BigInt::from_bytes_le(Sign::Plus, &vec![byte; size as usize]));
        self.convert(bits.into(), piece.ty)
    }

    /// The same bits as another type of the same size.
    fn convert(&mut self, mut value: Value, ty: Type) -> Value {
        let from = self.editor.ty(value);
        if from == ty {
            return value;
        }
        if self.editor.constant(value).is_some_and(|it| matches!(it.kind, ConstantKind::Undef)) {
            return self.types.context().undef(ty).into();
        }
        let bits = integer(self.types.store_size(ty).unwrap_or(0));
        if from.is_ptr() {
            value = self.emit(Op::Cast(CastOp::PtrToInt), bits, &[value]);
        } else if ty.is_ptr() {
            value = self.convert(value, bits);
            return self.emit(Op::Cast(CastOp::IntToPtr), ty, &[value]);
        }
        if self.editor.ty(value) == ty { value } else { self.emit(Op::Cast(CastOp::Bitcast), ty, &[value]) }
    }

    /// Shifts between the low end of an integer and the place that a piece has in it.
    fn shift(&mut self, op: BinaryOp, value: Value, piece: &Range<u64>, whole: &Range<u64>) -> Value {
        let bytes = if self.types.data_layout().big_endian { whole.end - piece.end } else { piece.start - whole.start };
        let ty = self.editor.ty(value);
        let distance = self.types.context().int(ty, (8 * bytes).into());
        if bytes == 0 { value } else { self.emit(Op::Binary(op), ty, &[value, distance.into()]) }
    }

    /// A part is one leaf, or the lanes of one vector.
    fn type_of(&self, part: &[Leaf]) -> Type {
        let vector = TypeKind::Vector { len: part.len() as u32, element: part[0].ty, scalable: false };
        if part[0].lane.is_some() { self.types.context().ty(vector) } else { part[0].ty }
    }

    fn index_of(&self, leaf: &Leaf) -> Option<Value> {
        Some(self.types.context().int(Type::I32, leaf.lane?.into()).into())
    }

    fn read_part(&mut self, part: &[Leaf]) -> Value {
        let ty = self.type_of(part);
        part.iter().fold(self.types.context().poison(ty).into(), |vector, leaf| {
            let value = self.read(leaf);
            self.index_of(leaf).map_or(value, |index| self.emit(Op::InsertElement, ty, &[vector, value, index]))
        })
    }

    fn read(&mut self, leaf: &Leaf) -> Value {
        let (indices, wide) = (self.plan.within(&leaf.bytes), integer(leaf.bytes.end - leaf.bytes.start));
        let mut joined = None;
        for index in indices.clone() {
            let piece = &self.plan.pieces[index];
            let mut value = self.emit(Op::Load(ir::Access::plain(None)), piece.ty, &[self.slots[index].into()]);
            if indices.len() > 1 {
                value = self.convert(value, integer(piece.bytes.end - piece.bytes.start));
                value = self.emit(Op::Cast(CastOp::ZExt), wide, &[value]);
                value = self.shift(BinaryOp::Shl, value, &piece.bytes, &leaf.bytes);
            }
            joined = Some(joined.map_or(value, |rest| self.emit(Op::Binary(BinaryOp::Or), wide, &[rest, value])));
        }
        self.convert(joined.expect("a scalar has a piece"), leaf.ty)
    }

    fn write(&mut self, leaf: &Leaf, mut whole: Value) {
        let indices = self.plan.within(&leaf.bytes);
        if indices.len() > 1 {
            whole = self.convert(whole, integer(leaf.bytes.end - leaf.bytes.start));
        }
        for index in indices.clone() {
            let (piece, mut value) = (&self.plan.pieces[index], whole);
            if indices.len() > 1 {
                value = self.shift(BinaryOp::LShr, value, &piece.bytes, &leaf.bytes);
                value = self.emit(Op::Cast(CastOp::Trunc), integer(piece.bytes.end - piece.bytes.start), &[value]);
            }
            value = self.convert(value, piece.ty);
            self.store(value, self.slots[index].into(), None);
        }
    }
}
