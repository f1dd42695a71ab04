//! Terms, and the vocabulary that expansions are written in.

use cranelift_entity::SecondaryMap;
use ir_syntax::ir::{self, BinaryOp, CastOp, Const, ConstantKind, FloatPredicate, Function, IntPredicate, Op, Type};
use ir_syntax::meaning::Intrinsic;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Lowering, constants, count_uses, intrinsics, memory, operations, vectors};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Value, Values};
use crate::codegen::registers::Size;
use crate::codegen::scalar::Scalar;

/// A value of any IR type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Term(u32);

struct Held {
    ty: Type,
    parts: Values,
    constant: Option<Const>,
    /// A mask keeps the lanes that it was made with, until something wants others.
    mask_lane: Option<Size>,
}

pub(crate) struct Terms {
    all: Vec<Held>,
    insts: SecondaryMap<ir::Inst, Option<Term>>,
    /// Those that hold in any block.
    constants: FxHashMap<Const, Term>,
    /// The results that are read from a stack slot at each use.
    in_slots: Vec<(ir::Inst, Value)>,
    pub(crate) params: Vec<Term>,
    pub(crate) uses: SecondaryMap<ir::Inst, u32>,
}

impl Terms {
    pub(crate) fn new(function: &Function) -> Self {
        let insts = SecondaryMap::with_capacity(function.inst_capacity());
        Self {
            all: Vec::with_capacity(2 * function.inst_capacity()),
            insts,
            constants: FxHashMap::with_capacity_and_hasher(function.inst_capacity() / 4, Default::default()),
            in_slots: Vec::new(),
            params: Vec::new(),
            uses: count_uses(function),
        }
    }

    pub(crate) fn define(&mut self, inst: ir::Inst, term: Term) {
        self.insts[inst] = Some(term);
    }

    pub(crate) fn keep_in_slot(&mut self, inst: ir::Inst, slot: Value) {
        self.in_slots.push((inst, slot));
    }

    fn of(&self, value: ir::Value) -> Option<Term> {
        match value {
            ir::Value::Inst(inst) => self.insts[inst],
            ir::Value::Param(index) => self.params.get(index as usize).copied(),
            _ => None,
        }
    }

    pub(crate) fn parts_of(&self, value: ir::Value) -> Option<Values> {
        Some(self.held(self.of(value)?).parts.clone())
    }

    fn held(&self, term: Term) -> &Held {
        &self.all[term.0 as usize]
    }

    fn add(&mut self, held: Held) -> Term {
        self.all.push(held);
        Term(self.all.len() as u32 - 1)
    }
}

impl Lowering<'_> {
    pub(crate) fn term(&mut self, ty: Type, parts: Values) -> Term {
        self.terms.add(Held { ty, parts, constant: None, mask_lane: None })
    }

    pub(crate) fn single(&mut self, ty: Type, value: Value) -> Term {
        self.term(ty, Values::from_elem(value, 1))
    }

    pub(crate) fn mask(&mut self, ty: Type, parts: Values, lane: Size) -> Term {
        self.terms.add(Held { ty, parts, constant: None, mask_lane: Some(lane) })
    }

    pub(crate) fn nothing(&mut self) -> Term {
        self.term(Type::VOID, Values::new())
    }

    pub(crate) fn constant(&mut self, constant: Const) -> Result<Term> {
        if let Some(&term) = self.terms.constants.get(&constant) {
            return Ok(term);
        }
        let (ty, parts) = (self.context[constant].ty, constants::parts(self, constant)?);
        let needs_no_code = parts.iter().all(|&part| self.code.function.constant(part).is_some());
        let term = self.terms.add(Held { ty, parts, constant: Some(constant), mask_lane: None });
        if needs_no_code {
            self.terms.constants.insert(constant, term);
        }
        Ok(term)
    }

    pub(crate) fn operand(&mut self, value: ir::Value) -> Result<Term> {
        match (value, self.terms.of(value)) {
            (ir::Value::Const(constant), _) => self.constant(constant),
            (_, Some(term)) => Ok(term),
            _ if let Some(&(inst, slot)) = self.terms.in_slots.iter().rfind(|entry| value == entry.0.into()) => {
                memory::load(self, self.function.ty(inst), slot)
            }
            _ => unsupported(format!("`{}` as an operand", self.function.show_value(value))),
        }
    }

    pub(crate) fn operands(&mut self, values: &[ir::Value]) -> Result<SmallVec<[Term; 4]>> {
        let mut terms = SmallVec::new();
        for &value in values {
            terms.push(self.operand(value)?);
        }
        Ok(terms)
    }

    pub(crate) fn ty(&self, term: Term) -> Type {
        self.terms.held(term).ty
    }

    pub(crate) fn scalar(&self, term: Term) -> Result<Scalar> {
        self.shapes.scalar(self.ty(term))
    }

    pub(crate) fn as_constant(&self, term: Term) -> Option<Const> {
        self.terms.held(term).constant
    }

    pub(crate) fn is_undefined(&self, term: Term) -> bool {
        self.as_constant(term).is_some_and(|constant| self.context[constant].is_undef_or_poison())
    }

    /// Its parts as they are, and for a mask the lanes that they have, unless those are its type's.
    pub(crate) fn raw_parts(&self, term: Term) -> (Values, Option<Size>) {
        (self.terms.held(term).parts.clone(), self.terms.held(term).mask_lane)
    }

    pub(crate) fn parts(&mut self, term: Term) -> Values {
        match self.terms.held(term).mask_lane.and_then(|_| self.shapes.packing(self.ty(term))) {
            Some(packing) => vectors::mask_parts(self, term, packing.shape.lane),
            None => Values::from_slice(&self.terms.held(term).parts),
        }
    }

    /// The register of a scalar; the low one of a wide integer.
    pub(crate) fn value(&mut self, term: Term) -> Result<Value> {
        match self.parts(term).first() {
            Some(&first) => Ok(first),
            None => unsupported(format!("this use of a `{}`", self.context.show_type(self.ty(term)))),
        }
    }

    /// The value of a constant integer or pointer of up to 64 bits, sign-extended.
    pub(crate) fn number(&self, term: Term) -> Option<i64> {
        let &[only] = &self.terms.held(term).parts[..] else { return None };
        let number = self.code.function.number(only)?;
        let Scalar::Int(bits) = self.scalar(term).ok()? else { return None };
        Some(number << (64 - bits) >> (64 - bits))
    }

    /// The value of a constant integer, or of every lane of a constant vector.
    pub(crate) fn uniform_number(&self, term: Term) -> Option<u128> {
        if let Some(number) = self.number(term) {
            return Some((number as u64 & u64::MAX >> (64 - self.width(term))).into());
        }
        let constant = &self.context[self.as_constant(term)?];
        match (&constant.kind, constant.parts()) {
            (ConstantKind::Zero, _) => Some(0),
            (ConstantKind::Splat(_) | ConstantKind::Aggregate(_), [first, rest @ ..])
                if rest.iter().all(|part| part == first) =>
            {
                self.context[*first].as_unsigned()
            }
            _ => constant.as_unsigned(),
        }
    }

    /// An integer of up to 64 bits, or the low half of a wider one, extended to `to`.
    pub(crate) fn extended(&mut self, term: Term, signed: bool, to: Size) -> Result<Value> {
        let (bits, value) = (self.scalar(term)?.bits(), self.value(term)?);
        Ok(self.code.extend(value, bits, signed, to))
    }

    pub(crate) fn is_vector(&self, ty: Type) -> bool {
        !ty.is_int() && !ty.is_ptr() && self.context.vector_shape(ty).is_some()
    }

    /// The width of a scalar, or of a vector's lanes.
    pub(crate) fn width(&self, term: Term) -> u32 {
        self.types.bits(self.context.scalar_type(self.ty(term))).unwrap_or(0) as u32
    }

    pub(crate) fn size_of(&self, ty: Type) -> Result<u64> {
        let refusal = || unsupported(format!("the type `{}`, whose size is not fixed", self.context.show_type(ty)));
        self.types.size(ty).map_or_else(refusal, Ok)
    }

    pub(crate) fn apply(&mut self, op: Op, ty: Type, operands: &[Term]) -> Result<Term> {
        operations::operation(self, op, ty, operands)
    }

    pub(crate) fn apply_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Term]) -> Result<Term> {
        intrinsics::intrinsic(self, intrinsic, ty, arguments)?.map_or_else(
            || {
                let name = intrinsic.entry().map(|entry| format!(" `{entry}`")).unwrap_or_default();
                unsupported(format!("the intrinsic{name} on `{}`", self.context.show_type(ty)))
            },
            Ok,
        )
    }

    /// In every lane, if the type is a vector.
    fn spread(&mut self, ty: Type, scalar: Const) -> Result<Term> {
        self.constant(if self.is_vector(ty) { self.context.constant(ty, ConstantKind::Splat(scalar)) } else { scalar })
    }

    pub(crate) fn int(&mut self, ty: Type, number: impl Into<BigInt>) -> Result<Term> {
        self.spread(ty, self.context.big_int(self.context.scalar_type(ty), number.into()))
    }

    pub(crate) fn float(&mut self, ty: Type, bits: u128) -> Result<Term> {
        self.spread(ty, self.context.constant(self.context.scalar_type(ty), ConstantKind::Float(bits)))
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, left: Term, right: Term) -> Result<Term> {
        self.apply(Op::Binary(op), self.ty(left), &[left, right])
    }

    pub(crate) fn binary_with(&mut self, op: BinaryOp, left: Term, number: impl Into<BigInt>) -> Result<Term> {
        self.int(self.ty(left), number).and_then(|right| self.binary(op, left, right))
    }

    pub(crate) fn negated(&mut self, term: Term) -> Result<Term> {
        self.int(self.ty(term), 0).and_then(|zero| self.binary(BinaryOp::Sub, zero, term))
    }

    pub(crate) fn icmp(&mut self, predicate: IntPredicate, left: Term, right: Term) -> Result<Term> {
        self.apply(Op::ICmp(predicate), self.context.with_scalar(self.ty(left), Type::I1), &[left, right])
    }

    pub(crate) fn icmp_with(&mut self, predicate: IntPredicate, left: Term, number: impl Into<BigInt>) -> Result<Term> {
        self.int(self.ty(left), number).and_then(|right| self.icmp(predicate, left, right))
    }

    pub(crate) fn fcmp(&mut self, predicate: FloatPredicate, left: Term, right: Term) -> Result<Term> {
        self.apply(Op::FCmp(predicate), self.context.with_scalar(self.ty(left), Type::I1), &[left, right])
    }

    pub(crate) fn choice(&mut self, condition: Term, yes: Term, no: Term) -> Result<Term> {
        self.apply(Op::Select, self.ty(yes), &[condition, yes, no])
    }

    /// The first if the predicate holds of the two, else the second.
    pub(crate) fn pick(&mut self, predicate: IntPredicate, first: Term, second: Term) -> Result<Term> {
        self.icmp(predicate, first, second).and_then(|holds| self.choice(holds, first, second))
    }

    pub(crate) fn pick_with(
        &mut self,
        predicate: IntPredicate,
        first: Term,
        number: impl Into<BigInt>,
    ) -> Result<Term> {
        self.int(self.ty(first), number).and_then(|second| self.pick(predicate, first, second))
    }

    pub(crate) fn converted(&mut self, op: CastOp, term: Term, ty: Type) -> Result<Term> {
        if self.ty(term) == ty { Ok(term) } else { self.apply(Op::Cast(op), ty, &[term]) }
    }

    pub(crate) fn bitcast(&mut self, term: Term, ty: Type) -> Result<Term> {
        self.converted(CastOp::Bitcast, term, ty)
    }

    /// An integer, or each lane of one, truncated or extended.
    pub(crate) fn resized(&mut self, term: Term, bits: u32, signed: bool) -> Result<Term> {
        let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
        let ty = self.context.with_scalar(self.ty(term), Type::int(bits));
        self.converted(if bits < self.width(term) { CastOp::Trunc } else { extend }, term, ty)
    }

    /// The integer type of the same width as the whole type.
    pub(crate) fn integer_like(&self, ty: Type) -> Result<Type> {
        match self.types.bits(ty) {
            Some(bits @ 1..0x80_0000) => Ok(Type::int(bits as u32)),
            _ => unsupported(format!("a value of type `{}`", self.context.show_type(ty))),
        }
    }

    pub(crate) fn bits_of(&mut self, term: Term) -> Result<Term> {
        self.bitcast(term, self.integer_like(self.ty(term))?)
    }

    pub(crate) fn field(&mut self, aggregate: Term, index: u32) -> Result<Term> {
        operations::access_aggregate(self, aggregate, &[index], None)
    }

    /// The aggregate that has these fields.
    pub(crate) fn joined(&mut self, ty: Type, fields: &[Term]) -> Term {
        let parts = fields.iter().flat_map(|&field| self.parts(field)).collect();
        self.term(ty, parts)
    }
}

pub(crate) fn power_of_two(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}
