//! A pointer as `base + offset + index × scale + …`, found by looking through `getelementptr`.

use ir_syntax::ir::{Align, BinaryOp, CastOp, ConstantKind, Flags, Function, Op, Type, TypeKind, TypeTable, Value};
use smallvec::SmallVec;

const MAX_STEPS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub(crate) base: Value,
    /// Small enough that no two offsets are equal only by wrapping.
    pub(crate) offset: i64,
    /// Each index, to be read as signed, with its scale in bytes.
    pub(crate) indices: SmallVec<[(Value, i64); 2]>,
    /// If the offsets rest on a layout that is only assumed, or disputed, the outermost type that they step through.
    pub(crate) assumed_in: Option<Type>,
}

impl Address {
    pub(crate) fn of(types: &TypeTable, function: &Function, pointer: Value) -> Self {
        let mut address = Self { base: pointer, offset: 0, indices: SmallVec::new(), assumed_in: None };
        for _ in 0..MAX_STEPS {
            let known = address.indices.len();
            if address.deepen(types, function).is_none() {
                address.indices.truncate(known);
                break;
            }
        }
        address
    }

    /// Goes on to the base's own base. If that fails, only `indices` may have grown.
    fn deepen(&mut self, types: &TypeTable, function: &Function) -> Option<()> {
        let (op, operands) = computation(function, self.base)?;
        match op {
            Op::GetElementPtr(source) => self.step_through(types, function, source, &operands[1..])?,
            Op::Cast(CastOp::Bitcast) if function.ty(operands[0]).is_ptr() => {}
            _ => return None,
        }
        self.base = operands[0];
        Some(())
    }

    fn step_through(&mut self, types: &TypeTable, function: &Function, source: Type, indices: &[Value]) -> Option<()> {
        let index_bits = types.data_layout().index_bits(function.ty(self.base).address_space()?);
        let (mut offset, mut ty, known) = (self.offset, source, self.indices.len());
        for (place, &index) in indices.iter().enumerate() {
            if place > 0 && types.fields(ty).is_some() {
                let field = function.unsigned_constant(index)?.try_into().ok()?;
                offset = offset.checked_add(types.element_offset(ty, field)?.try_into().ok()?)?;
                ty = types.element_type(ty, field)?;
                continue;
            }
            if place > 0 {
                let TypeKind::Array { element, .. } = types.resolve(ty) else { return None };
                ty = element;
            }
            let (variable, constant) = split_index(function, index, index_bits);
            let scale = i64::try_from(types.size(ty)?).ok()?;
            offset = offset.checked_add(constant.checked_mul(scale)?)?;
            if let Some(variable) = variable {
                self.indices.push((variable, scale));
            }
        }
        if !is_small(offset, index_bits) {
            return None;
        }
        let has_moved = offset != self.offset || self.indices.len() != known;
        if has_moved && !has_known_layout(types, source) {
            self.assumed_in = Some(source);
        }
        self.offset = offset;
        Some(())
    }

    /// Whether no index between the base and `pointer`, whose address this is, is negative. A way that goes beyond the
    /// object and comes back may be poison.
    pub(super) fn is_reached_forwards(&self, function: &Function, mut pointer: Value) -> bool {
        while let Some((_, operands)) = computation(function, pointer).filter(|_| pointer != self.base) {
            if operands[1..].iter().any(|&index| function.signed_constant(index).is_none_or(|index| index < 0)) {
                return false;
            }
            pointer = operands[0];
        }
        true
    }

    /// How many bytes further on `other` is, if that is a constant.
    pub(crate) fn distance_to(&self, other: &Self) -> Option<i64> {
        let is_bare = |it: &Self| it.offset == 0 && it.indices.is_empty();
        let is_comparable = self.assumed_in == other.assumed_in || is_bare(self) || is_bare(other);
        (self.base == other.base && self.indices == other.indices && is_comparable).then(|| other.offset - self.offset)
    }

    /// The same computation on other values.
    pub(crate) fn translated(
        &self,
        types: &TypeTable,
        function: &Function,
        map: impl Fn(Value) -> Option<Value>,
    ) -> Option<Self> {
        let index_bits = types.data_layout().index_bits(function.ty(self.base).address_space()?);
        let inner = Self::of(types, function, map(self.base)?);
        let (mut offset, mut indices) = (self.offset.checked_add(inner.offset)?, SmallVec::new());
        for &(index, scale) in &self.indices {
            let mapped = map(index)?;
            let (variable, constant) =
                if mapped == index { (Some(index), 0) } else { split_index(function, mapped, index_bits) };
            offset = offset.checked_add(constant.checked_mul(scale)?)?;
            indices.extend(variable.map(|variable| (variable, scale)));
        }
        indices.extend(inner.indices);
        is_small(offset, index_bits).then_some(Self {
            base: inner.base,
            offset,
            indices,
            assumed_in: inner.assumed_in.or(self.assumed_in),
        })
    }

    /// The values that it is computed from.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Value> + '_ {
        self.indices.iter().map(|&(index, _)| index).chain([self.base])
    }
}

/// The instruction or the constant expression that makes a pointer from another.
fn computation(function: &Function, value: Value) -> Option<(Op, SmallVec<[Value; 4]>)> {
    if let Value::Inst(inst) = value {
        let op = function.op(inst);
        return matches!(op, Op::GetElementPtr(_) | Op::Cast(_))
            .then(|| (op, SmallVec::from_slice(function.operands(inst))));
    }
    let ConstantKind::Expr(expr) = &function.constant(value)?.kind else { return None };
    Some((expr.op, expr.operands.iter().map(|&operand| operand.into()).collect()))
}

fn is_small(offset: i64, index_bits: u32) -> bool {
    offset.unsigned_abs() < 1 << (index_bits.clamp(2, 64) - 2)
}

/// An index as a variable, if it has one, plus a constant.
fn split_index(function: &Function, mut index: Value, index_bits: u32) -> (Option<Value>, i64) {
    let number = |value| i64::try_from(function.signed_constant(value)?).ok();
    if let Some(constant) = number(index) {
        return (None, constant);
    }
    if let Value::Inst(inst) = index
        && (function.op(inst) == Op::Cast(CastOp::SExt) || function.flags(inst).contains(Flags::NNEG))
    {
        index = function.operand(inst, 0);
    }
    if let Value::Inst(inst) = index
        && function.op(inst) == Op::Binary(BinaryOp::Add)
        && (function.flags(inst).contains(Flags::NSW) || function.ty(inst).int_bits() == Some(index_bits))
        && let Some(constant) = number(function.operand(inst, 1))
    {
        return (Some(function.operand(inst, 0)), constant);
    }
    (Some(index), 0)
}

/// Whether the size of a type and its offsets may be written into the text: the module has a layout that every LLVM
/// reads alike, or the type is numbers of one size, which every target lays out alike.
pub(crate) fn has_known_layout(types: &TypeTable, ty: Type) -> bool {
    !types.data_layout().assumed && (!types.is_disputed(ty) || ty == Type::I128) || only_number(types, ty, 4).is_some()
}

/// The alignment that an access with no `align` is sure to have. Where the layout is in doubt, that is at most a word's.
pub(crate) fn implied_align(types: &TypeTable, ty: Type) -> Option<Align> {
    let is_in_doubt = types.data_layout().assumed || types.is_disputed(ty);
    types.align(ty).map(|align| if is_in_doubt { align.at_offset(4) } else { align })
}

/// The width that all of a type's numbers have.
fn only_number(types: &TypeTable, ty: Type, depth: u32) -> Option<u64> {
    match types.resolve(ty) {
        TypeKind::Int(_) | TypeKind::Float(_) => types.bits(ty).filter(|bits| matches!(bits, 8 | 16 | 32 | 64)),
        TypeKind::Array { element, .. } => only_number(types, element, depth.checked_sub(1)?),
        _ => {
            let (fields, depth) = (types.fields(ty).filter(|fields| fields.len() <= 16)?, depth.checked_sub(1)?);
            let first = only_number(types, *fields.first()?, depth)?;
            fields[1..].iter().all(|&field| only_number(types, field, depth) == Some(first)).then_some(first)
        }
    }
}
