//! The language of the rules, and matching.
//!
//! | Term | Stands for |
//! |---|---|
//! | `x`, `y`, `z` | Any value; the same one each time |
//! | `A`, `B`, `K` | A constant integer of up to 64 bits |
//! | `F`, `G` | A constant `float` or `double` |
//! | `C` | In a result, the number that the rule's condition gives |
//! | `0`, `1`, `-1`; `0.0`, `-1.0` | That number |
//! | `(add.nsw x y)`, `(slt x y)`, `(fabs x)` | That instruction or intrinsic. It may have more flags; in a result it has just these, and the fast-math flags that all matched instructions had |
//! | `(cmp x y)`, `(eqne x y)` | Any `icmp`, or an `eq` or `ne`. A result repeats it as `cmp`, `notcmp` or unsigned as `ucmp` |
//! | `(ext x)` | A `zext` or a `sext`. In a result, `resize` is that, a `trunc` or nothing, as the types need |
//! | `(logic x y)`, `(ring x y)` | An `and`, `or` or `xor`; or one of those, an `add` or a `mul` |
//!
//! A rule holds lane by lane, so it applies to vectors too, where a constant is the same in every lane.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{
    BinaryOp, CastOp, Const, ConstantKind, Flags, FloatKind, Function, Inst, IntPredicate, Op, Type, Value,
};
use ir_syntax::meaning::{Extreme, Intrinsic, Math, Order, Sign};

use crate::semantics::operations::Operation;

/// The first three are any values, and the others constants.
pub(super) const VARIABLES: [&str; 8] = ["x", "y", "z", "A", "B", "K", "F", "G"];
pub(super) const FIRST_CONSTANT: usize = 3;
pub(super) const FIRST_FLOAT: usize = 6;

/// Those that a rule can name.
pub(super) const INTRINSICS: [(&str, Intrinsic); 4] = [
    ("smin", Intrinsic::Extreme(Extreme::Min(Order::Integer(Sign::Signed)))),
    ("smax", Intrinsic::Extreme(Extreme::Max(Order::Integer(Sign::Signed)))),
    ("fabs", Intrinsic::FloatAbs),
    ("sqrt", Intrinsic::Math(Math::Sqrt)),
];

#[derive(Debug)]
pub(super) enum Term {
    Variable(usize),
    Computed,
    Number(i128),
    /// Zero or one, of either sign.
    Float(f64),
    Node(Head, Flags, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Head {
    Exactly(Op),
    Call(Intrinsic),
    Compare,
    Equality,
    NegatedCompare,
    UnsignedCompare,
    Extension,
    Resize,
    Logic,
    Ring,
}

impl Head {
    fn parse(word: &str) -> Self {
        let named =
            || every_op().find(|op| if let Op::ICmp(test) = op { test.as_str() == word } else { op.name() == word });
        match word {
            "cmp" => Self::Compare,
            "eqne" => Self::Equality,
            "notcmp" => Self::NegatedCompare,
            "ucmp" => Self::UnsignedCompare,
            "ext" => Self::Extension,
            "resize" => Self::Resize,
            "logic" => Self::Logic,
            "ring" => Self::Ring,
            _ if let Some(&(_, intrinsic)) = INTRINSICS.iter().find(|it| it.0 == word) => Self::Call(intrinsic),
            _ => Self::Exactly(named().expect("a rule names an operation")),
        }
    }

    pub(super) fn admits(self, operation: Operation) -> bool {
        use BinaryOp::*;
        let op = match operation {
            Operation::Intrinsic(intrinsic) => return self == Self::Call(intrinsic),
            Operation::Instruction(op) => op,
        };
        match (self, op) {
            (Self::Exactly(only), _) => only == op,
            (Self::Equality, Op::ICmp(test)) => test.is_equality(),
            (Self::Compare, Op::ICmp(_)) | (Self::Extension, Op::Cast(CastOp::ZExt | CastOp::SExt)) => true,
            (Self::Logic | Self::Ring, Op::Binary(And | Or | Xor)) | (Self::Ring, Op::Binary(Add | Mul)) => true,
            _ => false,
        }
    }

    /// Where a match keeps the operation that it found for this head.
    pub(super) fn slot(self) -> Option<usize> {
        match self {
            Self::Exactly(_) | Self::Call(_) => None,
            Self::Compare | Self::Equality | Self::NegatedCompare | Self::UnsignedCompare => Some(0),
            Self::Extension | Self::Resize => Some(1),
            Self::Logic | Self::Ring => Some(2),
        }
    }
}

fn every_op() -> impl Iterator<Item = Op> {
    let arithmetic = BinaryOp::ALL.iter().map(|&op| Op::Binary(op));
    let casts = [CastOp::Trunc, CastOp::ZExt, CastOp::SExt, CastOp::FpTrunc, CastOp::FpExt].map(Op::Cast);
    arithmetic.chain(IntPredicate::ALL.iter().map(|&test| Op::ICmp(test))).chain(casts).chain([Op::Select, Op::FNeg])
}

/// Those that a rule can name.
pub(super) fn every_operation() -> impl Iterator<Item = Operation> {
    every_op().map(Operation::Instruction).chain(INTRINSICS.map(|(_, intrinsic)| Operation::Intrinsic(intrinsic)))
}

/// What the instruction does, and to which values.
pub(super) fn operation_of(function: &Function, inst: Inst) -> (Operation, &[Value]) {
    match function.op(inst) {
        Op::Call(call)
            if let Some(intrinsic) = function.called_intrinsic(inst)
                && function.context()[call].bundles.is_empty() =>
        {
            (Operation::Intrinsic(intrinsic), function.call_args(inst))
        }
        op => (Operation::Instruction(op), function.operands(inst)),
    }
}

/// A scalar constant, or the one that a vector has in every lane.
pub(super) fn uniform_constant(function: &Function, value: Value) -> Option<Const> {
    let (context, whole) = (function.context(), value.constant()?);
    match context[whole].kind {
        _ if context.vector_shape(context[whole].ty).is_none() => Some(whole),
        ConstantKind::Splat(element) => Some(element),
        ConstantKind::Zero => Some(context.zero(context.scalar_type(context[whole].ty))),
        ConstantKind::Aggregate(ref lanes) => {
            lanes.first().copied().filter(|first| lanes.iter().all(|lane| lane == first))
        }
        _ => None,
    }
}

/// The bits of zero or one, of either sign.
pub(super) fn float_bits(kind: FloatKind, number: f64) -> u128 {
    let is_negative = number.is_sign_negative();
    if number == 0.0 { u128::from(is_negative) << (kind.bits() - 1) } else { kind.power_of_two(0, is_negative) }
}

impl Term {
    /// # Panics
    /// If the text, which is the table's, is no term.
    pub(super) fn parse(text: &str) -> Self {
        Self::next(&mut text.replace(')', " )").split_whitespace()).expect("a rule has a term")
    }

    /// `None` at a closing parenthesis.
    fn next<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let word = words.next().filter(|&word| word != ")")?;
        Some(if let Some(head) = word.strip_prefix('(') {
            let (name, flags) = head.split_once('.').unwrap_or((head, ""));
            let flags = flags.split('.').filter_map(|flag| Flags::from_text(flag.as_bytes())).collect();
            Self::Node(Head::parse(name), flags, std::iter::from_fn(|| Self::next(words)).collect())
        } else if let Some(variable) = VARIABLES.iter().position(|&name| name == word) {
            Self::Variable(variable)
        } else if word == "C" {
            Self::Computed
        } else if word.contains('.') {
            Self::Float(word.parse().expect("a rule's word with a point is a number"))
        } else {
            Self::Number(word.parse().expect("a rule's word is a variable or a number"))
        })
    }

    /// Whether it is a constant, whatever is matched.
    pub(super) fn is_constant(&self) -> bool {
        match self {
            Self::Variable(variable) => *variable >= FIRST_CONSTANT,
            Self::Computed | Self::Number(_) | Self::Float(_) => true,
            Self::Node(_, _, operands) => operands.iter().all(Self::is_constant),
        }
    }

    /// A quick test before matching, on the operation that computes each operand and whether it is a constant.
    pub(super) fn may_match(&self, operands: &[(Option<Operation>, bool)]) -> bool {
        let Self::Node(head, _, terms) = self else { return true };
        let fits = |swap: usize| {
            terms.iter().enumerate().all(|(index, term)| match (term, operands[index ^ swap]) {
                (Self::Node(head, ..), (op, _)) => op.is_some_and(|op| head.admits(op)),
                (_, (_, is_constant)) => is_constant || !term.is_constant(),
            })
        };
        fits(0) || may_swap(*head, terms) && fits(1)
    }

    /// How many instructions it takes.
    pub(super) fn cost(&self) -> usize {
        match self {
            Self::Node(_, _, operands) if !self.is_constant() => 1 + operands.iter().map(Self::cost).sum::<usize>(),
            _ => 0,
        }
    }

    /// A result has a call only outermost, or under another.
    pub(super) fn has_call(&self) -> bool {
        matches!(self, Self::Node(Head::Call(_), ..))
    }

    /// How many of its nodes are tried with their operands in both orders.
    pub(super) fn choices(&self) -> u32 {
        let Self::Node(head, _, operands) = self else { return 0 };
        u32::from(may_swap(*head, operands)) + operands.iter().map(Self::choices).sum::<u32>()
    }
}

fn may_swap(head: Head, operands: &[Term]) -> bool {
    let commutes = match head {
        Head::Exactly(Op::Binary(op)) => op.is_commutative(),
        Head::Exactly(Op::ICmp(test)) => test.is_equality(),
        _ => matches!(head, Head::Logic | Head::Ring | Head::Equality),
    };
    commutes && !operands[1].is_constant()
}

/// What the terms of a pattern stand for at one instruction.
pub(super) struct Match<'a> {
    editor: &'a Editor,
    root: Inst,
    pub(super) found: Bindings,
    /// How many of the matched instructions nothing else uses.
    pub(super) freed: usize,
    /// Those that all of them have.
    pub(super) fast_math: Flags,
    /// One bit for each node that may have its operands in the other order.
    swaps: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Bindings {
    pub(super) values: [Option<Value>; VARIABLES.len()],
    pub(super) operations: [Option<Op>; 3],
}

impl<'a> Match<'a> {
    pub(super) fn find(editor: &'a Editor, pattern: &Term, root: Inst, swaps: u32) -> Option<Self> {
        let mut this = Self { editor, root, found: Bindings::default(), freed: 0, fast_math: Flags::FAST, swaps };
        this.bind(pattern, root.into(), true).then_some(this)
    }

    fn bind(&mut self, term: &Term, value: Value, is_freed: bool) -> bool {
        let (editor, context) = (self.editor, self.editor.context());
        let constant = || uniform_constant(editor, value).map(|constant| &context[constant]);
        match *term {
            Term::Variable(variable @ ..FIRST_CONSTANT) => *self.found.values[variable].get_or_insert(value) == value,
            Term::Variable(variable) => uniform_constant(editor, value).map(Value::from).is_some_and(|scalar| {
                let is_small = || editor.signed_constant(scalar).is_some() && editor.ty(scalar).int_bits() <= Some(64);
                let fits = if variable < FIRST_FLOAT { is_small() } else { real(editor, scalar).is_some() };
                fits && *self.found.values[variable].get_or_insert(scalar) == scalar
            }),
            Term::Number(1) => constant().and_then(|it| it.as_unsigned()) == Some(1),
            Term::Number(number) => constant().and_then(|it| it.as_signed()) == Some(number),
            Term::Float(number) => constant().is_some_and(|it| {
                it.ty.float_kind().is_some_and(|kind| it.kind == ConstantKind::Float(float_bits(kind, number)))
            }),
            Term::Computed => false,
            Term::Node(head, flags, ref terms) => {
                let Some(inst) = value.inst() else { return false };
                let (operation, operands) = operation_of(editor, inst);
                // One condition may choose between whole vectors.
                let is_lanewise = || {
                    editor.op(inst) != Op::Select
                        || editor.ty(operands[0]) == context.with_scalar(editor.ty(inst), Type::I1)
                };
                if !head.admits(operation) || !is_lanewise() {
                    return false;
                }
                let is_freed = is_freed && (inst == self.root || editor.use_count(inst) == 1);
                self.freed += usize::from(is_freed);
                self.fast_math &= editor.flags(inst);
                let mut swap = 0;
                if may_swap(head, terms) {
                    (swap, self.swaps) = (self.swaps as usize & 1, self.swaps >> 1);
                }
                editor.flags(inst).contains(flags)
                    && head.slot().is_none_or(|slot| {
                        *self.found.operations[slot].get_or_insert(editor.op(inst)) == editor.op(inst)
                    })
                    && terms.iter().enumerate().all(|(index, term)| self.bind(term, operands[index ^ swap], is_freed))
            }
        }
    }

    fn width(&self, value: Option<Value>) -> i128 {
        value.and_then(|value| self.editor.context().scalar_type(self.editor.ty(value)).int_bits()).unwrap_or(0).into()
    }

    /// The width of the result; 0 if it is no integer.
    pub(super) fn bits(&self) -> i128 {
        self.width(Some(self.root.into()))
    }

    /// The width of the outermost instruction's first operand.
    pub(super) fn operand_bits(&self) -> i128 {
        self.width(Some(self.editor.operand(self.root, 0)))
    }

    pub(super) fn x_bits(&self) -> i128 {
        self.width(self.found.values[0])
    }

    pub(super) fn y_bits(&self) -> i128 {
        self.width(self.found.values[1])
    }

    fn number(&self, variable: usize) -> i128 {
        self.found.values[variable].and_then(|value| self.editor.signed_constant(value)).unwrap_or(0)
    }

    /// Read as signed, as is [`Self::b`].
    pub(super) fn a(&self) -> i128 {
        self.number(FIRST_CONSTANT)
    }

    pub(super) fn b(&self) -> i128 {
        self.number(FIRST_CONSTANT + 1)
    }

    pub(super) fn k(&self) -> i128 {
        self.number(FIRST_CONSTANT + 2)
    }

    /// Whether `x` has the type of the result.
    pub(super) fn x_is_like_result(&self) -> bool {
        self.found.values[0].is_some_and(|x| self.editor.ty(x) == self.editor.ty(self.root))
    }

    /// The size of `F`, and so that of `G`.
    pub(super) fn f(&self) -> f64 {
        self.found.values[FIRST_FLOAT].and_then(|value| real(self.editor, value)).map_or(f64::NAN, f64::abs)
    }

    pub(super) fn g(&self) -> f64 {
        self.found.values[FIRST_FLOAT + 1].and_then(|value| real(self.editor, value)).map_or(f64::NAN, f64::abs)
    }

    /// The power of two that `A` is, read as unsigned.
    pub(super) fn log_a(&self) -> Option<i128> {
        let number = self.editor.unsigned_constant(self.found.values[FIRST_CONSTANT]?)?;
        number.is_power_of_two().then(|| number.ilog2().into())
    }

    /// Whether the type of `x` holds the number, read as signed.
    pub(super) fn fits(&self, number: i128) -> bool {
        matches!(number >> (self.x_bits() - 1), 0 | -1)
    }

    /// Whether a shift of `x` by each of these, and by their sum, is defined.
    pub(super) fn are_distances(&self, distances: &[i128]) -> bool {
        distances.iter().all(|&distance| distance >= 0) && distances.iter().sum::<i128>() < self.x_bits()
    }

    pub(super) fn predicate(&self) -> IntPredicate {
        if let Some(Op::ICmp(test)) = self.found.operations[0] { test } else { IntPredicate::Eq }
    }
}

fn real(function: &Function, value: Value) -> Option<f64> {
    match (function.ty(value).float_kind()?, &function.constant(value)?.kind) {
        (FloatKind::Float, &ConstantKind::Float(bits)) => Some(f32::from_bits(bits as u32).into()),
        (FloatKind::Double, &ConstantKind::Float(bits)) => Some(f64::from_bits(bits as u64)),
        _ => None,
    }
}
