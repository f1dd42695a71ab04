//! Writes the instructions that compute an evolution, outside its loop or in another one.
//!
//! None of them has a flag, so they give a number even where the loop's own would have given poison.

use ir_syntax::ir::{BinaryOp, CastOp, Function, Inst, IntPredicate, Name, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::builder::Builder;
use super::name_after;
use crate::analysis::evolution::{Affine, Atom, Count, Sum};
use crate::analysis::loops::{Loop, Loops};

#[derive(Clone)]
pub(crate) struct Expansion<'a> {
    loops: &'a Loops,
    id: Loop,
    /// Whether to freeze each atom, for an expression that the loop might never have used.
    pub(crate) freezes: bool,
    /// What stands for some of the loop's values. Any other is an invariant, and is computed again.
    pub(crate) known: FxHashMap<Inst, Value>,
}

impl<'a> Expansion<'a> {
    pub(crate) fn new(loops: &'a Loops, id: Loop) -> Self {
        Self { loops, id, freezes: false, known: FxHashMap::default() }
    }

    pub(crate) fn freezing(&self, freezes: bool) -> Self {
        Self { freezes, ..self.clone() }
    }

    pub(crate) fn inside(&self, function: &Function, value: Value) -> Option<Inst> {
        value.inst().filter(|&inst| self.loops.contains(self.id, function.block_of(inst)))
    }

    /// The recursion is as shallow as the analysis that called the value invariant.
    pub(crate) fn value(&self, builder: &mut Builder<'_>, value: Value) -> Value {
        let Some(inst) = self.inside(builder.editor, value) else { return value };
        if let Some(&known) = self.known.get(&inst) {
            return known;
        }
        let mut operands = SmallVec::<[Value; 4]>::from_slice(builder.editor.operands(inst));
        operands.iter_mut().for_each(|operand| *operand = self.value(builder, *operand));
        let editor = &*builder.editor;
        builder.emit(editor.op(inst), editor.ty(inst), &operands, name_after(editor, inst, "first"))
    }

    fn atom(&self, builder: &mut Builder<'_>, atom: Atom) -> Value {
        let value = self.value(builder, atom.value().expect("an iteration is split off before"));
        if self.freezes { builder.freeze(value) } else { value }
    }

    /// A pointer counts as its address.
    pub(crate) fn integer(&self, builder: &mut Builder<'_>, sum: &Sum, ty: Type, name: Name) -> Value {
        let mut terms: Vec<_> = sum.terms().iter().collect();
        terms.sort_by_key(|term| term.coefficient < 0);
        let is_negated = terms.first().is_none_or(|first| first.coefficient < 0);
        let mut total = builder.int(ty, if is_negated { sum.constant } else { 0 });
        for term in terms {
            let mut product = None;
            for &factor in &term.factors {
                let value = self.atom(builder, factor);
                let value = builder.resize(value, ty, matches!(factor, Atom::Read { signed: true, .. }));
                product = Some(product.map_or(value, |other| builder.binary(BinaryOp::Mul, other, value, name)));
            }
            let product = product.expect("a term has a factor");
            let product = builder.binary(BinaryOp::Mul, product, builder.int(ty, term.coefficient.abs()), name);
            total =
                builder.binary(if term.coefficient < 0 { BinaryOp::Sub } else { BinaryOp::Add }, total, product, name);
        }
        builder.binary(BinaryOp::Add, total, builder.int(ty, if is_negated { 0 } else { sum.constant }), name)
    }

    /// An integer, or a pointer that is derived from the sum's own. `wide` is the type of an offset.
    pub(crate) fn sum(&self, builder: &mut Builder<'_>, sum: &Sum, [ty, wide]: [Type; 2], name: Name) -> Value {
        if !ty.is_ptr() {
            return self.integer(builder, sum, ty, name);
        }
        let (base, offset) = base_and_offset(builder.editor, sum);
        let (base, offset) = (self.atom(builder, base), self.integer(builder, &offset, wide, name));
        builder.offset(Type::I8, base, offset, name)
    }

    /// What a value is in one iteration, whose number is unsigned. For a pointer that has the width of an offset.
    pub(crate) fn at(
        &self,
        builder: &mut Builder<'_>,
        affine: &Affine,
        iteration: Value,
        ty: Type,
        name: Name,
    ) -> Value {
        let wide = if ty.is_ptr() { builder.editor.ty(iteration) } else { ty };
        let (first, step) =
            (self.sum(builder, &affine.first, [ty, wide], name), self.integer(builder, &affine.step, wide, name));
        // The first iteration does not use the step, which may then be poison.
        let (step, iteration) = (builder.freeze(step), builder.resize(iteration, wide, false));
        let way = builder.binary(BinaryOp::Mul, iteration, step, name);
        if ty.is_ptr() {
            builder.offset(Type::I8, first, way, name)
        } else {
            builder.binary(BinaryOp::Add, first, way, name)
        }
    }

    /// How often the test passes, as an unsigned number of the counter's width.
    pub(crate) fn passes(&self, builder: &mut Builder<'_>, count: &Count) -> Value {
        use BinaryOp::{Add, UDiv};
        let (stay, step) = (count.stay, count.stay.counter.step.abs());
        let (ty, name) = (Type::int(stay.counter.bits), builder.editor.context().name("count"));
        if stay.predicate == IntPredicate::Ne {
            let distance = self.integer(builder, &count.distance, ty, name);
            return builder.binary(UDiv, distance, builder.int(ty, step), name);
        }
        let mut span = count.distance.clone();
        span.constant += i128::from(step == 1) - i128::from(stay.is_strict());
        let mut passes = self.integer(builder, &span, ty, name);
        if step > 1 {
            passes = builder.binary(UDiv, passes, builder.int(ty, step), name);
            passes = builder.binary(Add, passes, builder.int(ty, 1), name);
        }
        let [first, bound] = [&count.first, &count.bound].map(|side| self.integer(builder, side, ty, name));
        let any = builder.compare(stay.predicate, first, bound, builder.editor.context().name("count.any"));
        builder.select(any, passes, builder.int(ty, 0), name)
    }

    /// How many whole iterations there are: at least, or exactly if the exit is reached. One too many for `wide` is 0.
    pub(crate) fn trips(&self, builder: &mut Builder<'_>, count: &Count, counts_last: bool, wide: Type) -> Value {
        let passes = self.passes(builder, count);
        let passes = builder.resize(passes, wide, false);
        builder.binary(
            BinaryOp::Add,
            passes,
            builder.int(wide, counts_last.into()),
            builder.editor.context().name("trips"),
        )
    }
}

/// The sum for a pointer has exactly one pointer among its atoms.
pub(crate) fn base_and_offset(function: &Function, sum: &Sum) -> (Atom, Sum) {
    let base = sum.atoms().find(|atom| atom.value().is_some_and(|value| function.ty(value).is_ptr()));
    base.and_then(|base| Some((base, sum.split(base)?.0))).expect("an address has a base")
}

impl Builder<'_> {
    /// An integer or an address at another width.
    pub(crate) fn resize(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let (op, suffix) = match self.editor.ty(value).int_bits().map(|bits| Some(bits).cmp(&ty.int_bits())) {
            None => (CastOp::PtrToInt, "address"),
            Some(std::cmp::Ordering::Equal) => return value,
            Some(std::cmp::Ordering::Greater) => (CastOp::Trunc, "low"),
            Some(std::cmp::Ordering::Less) => (if signed { CastOp::SExt } else { CastOp::ZExt }, "wide"),
        };
        self.emit(Op::Cast(op), ty, &[value], name_after(self.editor, value, suffix))
    }

    /// The pointer so many elements further on.
    pub(crate) fn offset(&mut self, element: Type, base: Value, index: Value, name: Name) -> Value {
        if self.editor.unsigned_constant(index) == Some(0) {
            return base;
        }
        self.emit(Op::GetElementPtr(element), self.editor.ty(base), &[base, index], name)
    }
}
