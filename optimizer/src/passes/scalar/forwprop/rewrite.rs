//! Applies the first rule that matches an instruction.

use std::sync::LazyLock;

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{CastOp, Inst, IntPredicate, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simplified;
use super::pattern::{Bindings, Head, Match, Term, every_operation};
use super::rules::{RULES, Rule};
use crate::semantics::fold;
use crate::transform::motion::keep_only_origin;
use crate::transform::name_after;

struct Parsed {
    rule: &'static Rule,
    pattern: Term,
    result: Term,
    choices: u32,
}

/// The rules that may match each operation, in the table's order.
static BY_OPERATION: LazyLock<FxHashMap<Op, Vec<Parsed>>> = LazyLock::new(|| {
    let mut table = FxHashMap::<Op, Vec<Parsed>>::default();
    for rule in RULES {
        let Term::Node(head, ..) = Term::parse(rule.from) else { continue };
        for op in every_operation().filter(|&op| head.admits(op)) {
            let (pattern, result) = (Term::parse(rule.from), Term::parse(rule.to));
            table.entry(op).or_default().push(Parsed { rule, choices: pattern.choices(), pattern, result });
        }
    }
    table
});

/// No rule is applied to vectors, or so that there are more instructions than before.
pub(super) fn apply_rules(editor: &mut Editor, root: Inst) -> Option<Simplified> {
    let ty = editor.ty(root);
    let rules = BY_OPERATION.get(&editor.op(root)).filter(|_| editor.context().vector_shape(ty).is_none())?;
    let outline = |&operand: &Value| (operand.inst().map(|inst| editor.op(inst)), operand.constant().is_some());
    let operands: SmallVec<[_; 3]> = editor.operands(root).iter().map(outline).collect();
    let (parsed, found, computed) =
        rules.iter().filter(|parsed| parsed.pattern.may_match(&operands)).find_map(|parsed| {
            (0..1 << parsed.choices).find_map(|swaps| {
                let matched = Match::find(editor, &parsed.pattern, root, swaps)?;
                let needed = if parsed.rule.frees_all { parsed.pattern.cost() } else { parsed.result.cost() };
                Some((parsed, matched.found, parsed.rule.check(&matched).filter(|_| matched.freed >= needed)?))
            })
        })?;
    let value = Instantiation { editor, root, found, computed }.build(&parsed.result, ty, true);
    Some((value, ["rewrote `", parsed.rule.from, "` as `", parsed.rule.to, "`"].concat()))
}

struct Instantiation<'a> {
    editor: &'a mut Editor,
    root: Inst,
    found: Bindings,
    computed: i128,
}

impl Instantiation<'_> {
    /// The outermost instruction of a result takes the place and the name of the one that matched.
    fn build(&mut self, term: &Term, ty: Type, is_outermost: bool) -> Value {
        let (head, flags, terms) = match *term {
            Term::Variable(variable) => {
                return self.found.values[variable].expect("the pattern has the result's variables");
            }
            Term::Computed => return self.editor.context().int(ty, self.computed).into(),
            Term::Number(number) => return self.editor.context().int(ty, number).into(),
            Term::Node(head, flags, ref terms) => (head, flags, terms),
        };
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
        let operands: SmallVec<[Value; 3]> =
            terms.iter().enumerate().map(|(index, term)| self.build(term, type_at(index), false)).collect();
        self.emit(NewInst::new(op, ty, &operands).flags(flags), is_outermost)
    }

    fn emit(&mut self, new: NewInst<'_>, is_outermost: bool) -> Value {
        let (editor, root) = (&mut *self.editor, self.root);
        let constants: Option<SmallVec<[_; 3]>> = new.operands.iter().map(|operand| operand.constant()).collect();
        if let Some(folded) = constants.and_then(|all| fold::integers(editor.context(), new.op, new.ty, &all)) {
            return folded.into();
        }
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
            Term::Variable(variable) => self.found.values[*variable].map(|value| self.editor.ty(value)),
            Term::Computed | Term::Number(_) => None,
            Term::Node(head, _, terms) => match self.operation(*head) {
                Op::ICmp(_) => Some(Type::I1),
                Op::Cast(_) => None,
                op => terms[usize::from(op == Op::Select)..].iter().find_map(|term| self.type_of(term)),
            },
        }
    }
}
