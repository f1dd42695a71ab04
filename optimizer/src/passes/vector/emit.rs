//! Writes vector instructions.

use ir_syntax::Module;
use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{
    Access, Align, Attribute, AttributeKind, BinaryOp, CallInfo, Const, ConstantKind, Context, Flags, Inst, Name, Op,
    Payload, Type, TypeKind, Value,
};
use ir_syntax::meaning::Intrinsic;
use smallvec::SmallVec;

use super::graph::{Kind, Node};
use crate::transform::builder::splat;
use crate::transform::{call_type, name_after};

/// The first LLVM whose masked accesses have no argument for the alignment.
const ALIGN_ATTRIBUTE_SINCE: u8 = 22;

/// Inserts at one place, for one instruction of the old code.
pub(super) struct Emitter<'a> {
    pub(super) editor: &'a mut Editor,
    pub(super) module: &'a Module,
    pub(super) position: Position,
    pub(super) origin: Inst,
}

impl Emitter<'_> {
    pub(super) fn vector_type(&self, element: Type, lanes: u32) -> Type {
        self.module.context().ty(TypeKind::Vector { element, len: lanes, scalable: false })
    }

    fn lanes(&self, vector: Value) -> u32 {
        self.module.context().vector_shape(self.editor.ty(vector)).expect("it is a vector").0
    }

    pub(super) fn name(&self, suffix: &str) -> Name {
        name_after(self.editor, self.origin, suffix)
    }

    pub(super) fn insert(&mut self, new: NewInst<'_>) -> Value {
        let name = (new.ty != Type::VOID).then(|| new.name.unwrap_or_else(|| self.name("vec")));
        self.editor.insert(self.position, new.named(name).like(self.origin)).into()
    }

    pub(super) fn node(&mut self, node: &Node, operands: &[Value], lanes: u32) -> Value {
        let (length, count) = (lanes * node.factor, operands.len() as u32);
        let ty = self.vector_type(node.element, length);
        match node.kind {
            Kind::Pattern(ref values) => self.pattern(values, length),
            Kind::Op(op, flags) => self.insert(NewInst::new(op, ty, operands).flags(flags)),
            Kind::Call(intrinsic, flags, last) => {
                let arguments: SmallVec<[Value; 3]> = operands.iter().copied().chain(last).collect();
                self.call(intrinsic, ty, &arguments, flags, "vec")
            }
            Kind::Reverse => self.shuffle(operands, (0..length).rev(), "reversed"),
            Kind::Member(place) => {
                let factor = self.lanes(operands[0]) / lanes;
                self.shuffle(operands, (0..lanes).map(|lane| lane * factor + place), "vec")
            }
            Kind::Interleave => {
                let halves = self.joined_to_two(operands);
                self.shuffle(&halves, (0..length).map(|lane| lane % count * lanes + lane / count), "interleaved")
            }
            Kind::Own(_) => unreachable!("a pass writes its own nodes"),
        }
    }

    /// Two vectors of one length that have all the parts' lanes in a row.
    fn joined_to_two(&mut self, parts: &[Value]) -> Vec<Value> {
        let mut parts = parts.to_vec();
        while parts.len() > 2 {
            let length = 2 * self.lanes(parts[0]);
            parts = parts.chunks(2).map(|pair| self.shuffle(pair, 0..length, "joined")).collect();
        }
        parts
    }

    pub(super) fn constants(&self, elements: &[Const]) -> Value {
        let (context, lanes) = (self.module.context(), elements.len() as u32);
        if elements.iter().all(|&element| element == elements[0]) {
            return splat(self.module, elements[0], lanes).into();
        }
        context
            .constant(self.vector_type(context[elements[0]].ty, lanes), ConstantKind::Aggregate(elements.into()))
            .into()
    }

    /// The values over and over.
    pub(super) fn pattern(&mut self, values: &[Value], lanes: u32) -> Value {
        let (period, poison) = (values.len() as u32, self.module.context().poison(self.editor.ty(values[0])));
        let is_constant = values.iter().all(|value| value.constant().is_some());
        let constant = |lane: u32| values[(lane % period) as usize].constant().filter(|_| is_constant || lane < period);
        let mut vector = self.constants(&(0..lanes).map(|lane| constant(lane).unwrap_or(poison)).collect::<Vec<_>>());
        let Some(&first) = values.iter().find(|value| value.is_local()) else { return vector };
        let name = name_after(self.editor, first, if period == 1 { "splat" } else { "pack" });
        for (lane, &value) in (0..).zip(values).filter(|(_, value)| value.is_local()) {
            vector = self.with_lane(vector, lane, value, name_after(self.editor, first, "lane"));
        }
        if period < lanes { self.named_shuffle(&[vector], (0..lanes).map(|lane| lane % period), name) } else { vector }
    }

    pub(super) fn with_lane(&mut self, vector: Value, lane: u32, value: Value, name: Name) -> Value {
        let operands = [vector, value, self.module.context().int(Type::I64, lane.into()).into()];
        self.insert(NewInst::new(Op::InsertElement, self.editor.ty(vector), &operands).named(name))
    }

    pub(super) fn lane(&mut self, vector: Value, lane: u32, suffix: &str) -> Value {
        let context = self.module.context();
        let (element, operands) =
            (context.scalar_type(self.editor.ty(vector)), [vector, context.int(Type::I64, lane.into()).into()]);
        self.insert(NewInst::new(Op::ExtractElement, element, &operands).named(self.name(suffix)))
    }

    /// Of one vector or two.
    pub(super) fn shuffle(&mut self, sources: &[Value], lanes: impl Iterator<Item = u32>, suffix: &str) -> Value {
        self.named_shuffle(sources, lanes, self.name(suffix))
    }

    fn named_shuffle(&mut self, sources: &[Value], lanes: impl Iterator<Item = u32>, name: Name) -> Value {
        let (context, source) = (self.module.context(), self.editor.ty(sources[0]));
        let mask: Vec<Const> = lanes.map(|lane| context.int(Type::I32, lane.into())).collect();
        let operands =
            [sources[0], sources.get(1).copied().unwrap_or(context.poison(source).into()), self.constants(&mask)];
        let ty = self.vector_type(context.scalar_type(source), mask.len() as u32);
        self.insert(NewInst::new(Op::ShuffleVector, ty, &operands).named(name))
    }

    pub(super) fn call(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        arguments: &[Value],
        flags: Flags,
        suffix: &str,
    ) -> Value {
        let (callee, info) = self.callee(intrinsic, ty, arguments);
        self.call_with(callee, &info, arguments, flags, suffix)
    }

    fn callee(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> (Value, CallInfo) {
        let signature = call_type(self.editor, ty, arguments);
        let callee = self.editor.want_intrinsic(self.module.types(), intrinsic, signature);
        (callee.expect("the intrinsic takes vectors"), CallInfo::plain(signature, arguments.len()))
    }

    fn call_with(&mut self, callee: Value, info: &CallInfo, arguments: &[Value], flags: Flags, suffix: &str) -> Value {
        let context = self.module.context();
        let operands: SmallVec<[Value; 5]> = [callee].iter().chain(arguments).copied().collect();
        let new = NewInst::new(Op::Call(context.call(info)), context.function_parts(info.function_type).0, &operands);
        self.insert(new.flags(flags).named(self.name(suffix)))
    }

    pub(super) fn load(&mut self, ty: Type, pointer: Value, align: Align, suffix: &str) -> Value {
        self.insert(NewInst::new(Op::Load(Access::plain(Some(align))), ty, &[pointer]).named(self.name(suffix)))
    }

    pub(super) fn store(&mut self, value: Value, pointer: Value, align: Align) -> Value {
        self.insert(NewInst::new(Op::Store(Access::plain(Some(align))), Type::VOID, &[value, pointer]))
    }

    /// A masked load of the type, or store of the value. It promises no alignment, since no lane may be on.
    pub(super) fn masked(&mut self, ty: Type, stored: Option<Value>, pointer: Value, mask: Value) -> Value {
        let context = self.module.context();
        let (intrinsic, result, mut arguments) = match stored {
            Some(value) => (Intrinsic::MaskedStore, Type::VOID, vec![value, pointer, mask]),
            None => (Intrinsic::MaskedLoad, ty, vec![pointer, mask, context.poison(ty).into()]),
        };
        let (place, signature) = (usize::from(stored.is_some()), call_type(self.editor, result, &arguments));
        let declared = || self.module.global(intrinsic.entry()?.declare(self.module.types(), signature)?.name);
        let is_new =
            declared().map_or(self.module.dialect().first >= ALIGN_ATTRIBUTE_SINCE, |it| it.value_type == signature);
        if !is_new {
            arguments.insert(place + 1, context.int(Type::I32, 1).into());
        }
        let (callee, mut info) = self.callee(intrinsic, result, &arguments);
        if is_new {
            info.arg_attributes[place] = context.attributes(&[Attribute::Known(AttributeKind::Align, Payload::Int(1))]);
        }
        self.call_with(callee, &info, &arguments, Flags::empty(), "vec")
    }
}

/// What changes nothing in a sum, a product or an `xor`. The other reductions may as well take their start in every lane.
pub(super) fn identity(context: &Context, op: BinaryOp, ty: Type) -> Option<Const> {
    let float = |bits| context.constant(ty, ConstantKind::Float(bits));
    match op {
        BinaryOp::Add | BinaryOp::Xor => Some(context.int(ty, 0)),
        BinaryOp::Mul => Some(context.int(ty, 1)),
        BinaryOp::FAdd => ty.float_kind().map(|kind| float(1 << (kind.bits() - 1))),
        BinaryOp::FMul => ty.float_kind().map(|kind| float(kind.power_of_two(0, false))),
        _ => None,
    }
}
