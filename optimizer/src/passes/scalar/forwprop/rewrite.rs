//! Applies the first rule that matches an instruction.

use std::sync::LazyLock;

use ir_syntax::Module;
use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{CallInfo, CastOp, ConstantKind, Flags, FloatKind, Inst, IntPredicate, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simplified;
use super::pattern::{Bindings, Head, Match, Term, every_operation, float_bits, operation_of};
use super::rules::{FLOAT_RULES, RULES, Rule};
use crate::semantics::fold::{self, Folder};
use crate::semantics::operations::Operation;
use crate::transform::builder::splat;
use crate::transform::motion::keep_only_origin;
use crate::transform::name_after;

struct Parsed {
    rule: &'static Rule,
    pattern: Term,
    result: Term,
    choices: u32,
}

/// The rules that may match each operation, in the table's order.
static BY_OPERATION: LazyLock<FxHashMap<Operation, Vec<Parsed>>> = LazyLock::new(|| {
    let mut table = FxHashMap::<Operation, Vec<Parsed>>::default();
    for rule in RULES.iter().chain(FLOAT_RULES) {
        let Term::Node(head, ..) = Term::parse(rule.from) else { continue };
        for op in every_operation().filter(|&op| head.admits(op)) {
            let (pattern, result) = (Term::parse(rule.from), Term::parse(rule.to));
            table.entry(op).or_default().push(Parsed { rule, choices: pattern.choices(), pattern, result });
        }
    }
    table
});

/// No rule is applied so that there are more instructions than before.
pub(super) fn apply_rules(editor: &mut Editor, module: &Module, folder: &Folder<'_>, root: Inst) -> Option<Simplified> {
    let ((operation, operands), context) = (operation_of(editor, root), module.context());
    let (rules, shape) = (BY_OPERATION.get(&operation)?, context.vector_shape(editor.ty(root)));
    let is_odd = |ty: Type| {
        context
            .scalar_type(ty)
            .float_kind()
            .is_some_and(|kind| kind == FloatKind::PpcFp128 || !folder.has_standard_floats())
    };
    let is_choice = editor.op(root) == Op::Select;
    if shape.is_some_and(|(_, is_scalable)| is_scalable)
        || !is_choice && [root.into(), operands[0]].into_iter().any(|it| is_odd(editor.ty(it)))
    {
        return None;
    }
    let outline =
        |&operand: &Value| (operand.inst().map(|inst| operation_of(editor, inst).0), operand.constant().is_some());
    let operands: SmallVec<[_; 3]> = operands.iter().map(outline).collect();
    let (parsed, (found, fast_math), computed) =
        rules.iter().filter(|parsed| parsed.pattern.may_match(&operands)).find_map(|parsed| {
            (0..1 << parsed.choices).find_map(|swaps| {
                let matched = Match::find(editor, &parsed.pattern, root, swaps)?;
                let needed = if parsed.rule.frees_all { parsed.pattern.cost() } else { parsed.result.cost() };
                Some((
                    parsed,
                    (matched.found, matched.fast_math),
                    parsed.rule.check(&matched).filter(|_| matched.freed >= needed)?,
                ))
            })
        })?;
    if parsed.result.has_call() && editor.header().address_space != 0 {
        return None;
    }
    let (ty, lanes) = (context.scalar_type(editor.ty(root)), shape.map(|(lanes, _)| lanes));
    let mut instantiation = Instantiation { editor, module, root, lanes, found, fast_math, computed };
    let value = instantiation.build(&parsed.result, ty, true);
    Some((instantiation.in_all_lanes(value), ["rewrote `", parsed.rule.from, "` as `", parsed.rule.to, "`"].concat()))
}

/// Its types are those of one lane, and a constant stays a scalar until an instruction needs it.
struct Instantiation<'a> {
    editor: &'a mut Editor,
    module: &'a Module,
    root: Inst,
    lanes: Option<u32>,
    found: Bindings,
    fast_math: Flags,
    computed: i128,
}

impl Instantiation<'_> {
    /// The outermost instruction of a result takes the place and the name of the one that matched.
    fn build(&mut self, term: &Term, ty: Type, is_outermost: bool) -> Value {
        let context = self.module.context();
        let (head, flags, terms) = match *term {
            Term::Variable(variable) => {
                return self.found.values[variable].expect("the pattern has the result's variables");
            }
            Term::Computed => return context.int(ty, self.computed).into(),
            Term::Number(number) => return context.int(ty, number).into(),
            Term::Float(number) => {
                let bits = float_bits(ty.float_kind().expect("a rule's float stands where one does"), number);
                return context.constant(ty, ConstantKind::Float(bits)).into();
            }
            Term::Node(head, flags, ref terms) => {
                (head, if ty.is_float() && head != Head::Exactly(Op::Select) { self.fast_math } else { flags }, terms)
            }
        };
        if let Head::Call(intrinsic) = head {
            let arguments: SmallVec<[Value; 3]> = terms.iter().map(|term| self.build(term, ty, false)).collect();
            let whole = context.with_scalar(self.editor.ty(self.root), ty);
            let signature = context.function_type(whole, &vec![whole; terms.len()], false);
            let callee =
                self.editor.want_intrinsic(self.module.types(), intrinsic, signature).expect("it takes any such type");
            let operands: SmallVec<[Value; 3]> =
                [callee].into_iter().chain(arguments.iter().map(|&it| self.in_all_lanes(it))).collect();
            let call = Op::Call(context.call(&CallInfo::plain(signature, terms.len())));
            return self.place(NewInst::new(call, whole, &operands).flags(flags), is_outermost);
        }
        let mut op = self.operation(head);
        let inner = match op {
            Op::ICmp(_) | Op::Cast(_) => terms.iter().find_map(|term| self.type_of(term)).unwrap_or(ty),
            _ => ty,
        };
        if matches!(op, Op::Cast(_)) && inner == ty {
            return self.build(&terms[0], ty, is_outermost);
        }
        if head == Head::Resize && inner.int_bits() > ty.int_bits() {
            op = Op::Cast(CastOp::Trunc);
        }
        let type_at = |index| if op == Op::Select && index == 0 { Type::I1 } else { inner };
        let mut operands: SmallVec<[Value; 3]> =
            terms.iter().enumerate().map(|(index, term)| self.build(term, type_at(index), false)).collect();
        let constants: Option<SmallVec<[_; 3]>> = operands.iter().map(|operand| operand.constant()).collect();
        if let Some(folded) = constants.and_then(|all| fold::integers(context, op, ty, &all)) {
            return folded.into();
        }
        operands.iter_mut().for_each(|operand| *operand = self.in_all_lanes(*operand));
        self.place(
            NewInst::new(op, context.with_scalar(self.editor.ty(self.root), ty), &operands).flags(flags),
            is_outermost,
        )
    }

    fn in_all_lanes(&self, value: Value) -> Value {
        let scalar = value.constant().filter(|_| self.module.context().vector_shape(self.editor.ty(value)).is_none());
        scalar.zip(self.lanes).map_or(value, |(scalar, lanes)| splat(self.module, scalar, lanes).into())
    }

    fn place(&mut self, new: NewInst<'_>, is_outermost: bool) -> Value {
        let (editor, root) = (&mut *self.editor, self.root);
        if !is_outermost {
            let name = name_after(editor, root, new.op.name());
            return editor.insert(Position::Before(root), new.named(name).like(root)).into();
        }
        editor.rewrite(root, new.op, new.operands);
        editor.set_flags(root, new.flags);
        keep_only_origin(editor, root);
        root.into()
    }

    fn operation(&self, head: Head) -> Op {
        use IntPredicate::*;
        let found = head.slot().and_then(|slot| self.found.operations[slot]);
        match (head, found) {
            (Head::Exactly(op), _) => op,
            (Head::NegatedCompare, Some(Op::ICmp(test))) => Op::ICmp(test.negated()),
            (Head::UnsignedCompare, Some(Op::ICmp(test))) => {
                Op::ICmp([Eq, Ne, Ult, Uge, Ugt, Ule, Ult, Uge, Ugt, Ule][test as usize])
            }
            _ => found.expect("the pattern has the result's operations"),
        }
    }

    /// `None` if it takes its type from where it stands.
    fn type_of(&self, term: &Term) -> Option<Type> {
        match term {
            Term::Variable(variable) => {
                self.found.values[*variable].map(|value| self.module.context().scalar_type(self.editor.ty(value)))
            }
            Term::Computed | Term::Number(_) | Term::Float(_) => None,
            Term::Node(Head::Call(_), _, terms) => terms.iter().find_map(|term| self.type_of(term)),
            Term::Node(head, _, terms) => match self.operation(*head) {
                Op::ICmp(_) => Some(Type::I1),
                Op::Cast(_) => None,
                op => terms[usize::from(op == Op::Select)..].iter().find_map(|term| self.type_of(term)),
            },
        }
    }
}
