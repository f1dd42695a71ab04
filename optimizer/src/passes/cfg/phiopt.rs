//! Turns a branch that only chooses between values into `select`s, or into a minimum, a maximum or an absolute value.
//!
//! The branch's block is the *head*. Each of its two edges leads to the *join*, directly or through an *arm*: a block
//! that nothing else enters. The arms' instructions will run always, so they must be few and unable to trap.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{
    BinaryOp, Block, CallInfo, ConstantKind, Flags, Function, Inst, IntPredicate, Op, Symbol, Type, TypeTable, Value,
};
use ir_syntax::meaning::{Extreme, Intrinsic, Order, Sign};

use super::speculation::{hoist, speculation_cost};
use crate::analysis::weights;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::motion::sweep;
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "phiopt",
    title: "Turn branches into selects",
    summary: "Replace a branch that only chooses between cheap values by a select, a minimum, a maximum or abs",
    llvm_name: Some("simplifycfg"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// The most instructions, selects included, that are worth running in place of a branch.
const MAX_COST: usize = 4;
/// A branch that goes one way this many times as often as the other is predicted well.
const PREDICTABLE: u64 = 100;

struct Diamond {
    head: Block,
    branch: Inst,
    /// The blocks from which the join is entered if the condition is true, and false: an arm, or the head.
    sources: [Block; 2],
    join: Block,
}

fn run(cx: &mut FunctionContext<'_>) {
    // From the bottom up, so that a nested choice has become an arm when the outer one is looked at.
    for &head in cx.cfg().reverse_postorder().iter().rev() {
        let Some(diamond) = Diamond::at(cx, head) else { continue };
        match diamond.obstacle(cx) {
            Some(_) if cx.editor.phis(diamond.join).next().is_none() => {}
            Some(reason) => cx.missed(diamond.branch, format_args!("this stays a branch: {reason}")),
            None => diamond.flatten(cx),
        }
    }
}

impl Diamond {
    fn at(cx: &FunctionContext<'_>, head: Block) -> Option<Self> {
        let editor = &cx.editor;
        let branch = editor.terminator(head).filter(|_| editor.has_block(head))?;
        let (_, yes, no) = editor.conditional_branch(branch)?;
        let after_arm = |arm: Block| {
            let jump = editor.terminator(arm).filter(|&jump| editor.attachment(jump, Symbol::LOOP).is_none())?;
            editor.jump_target(jump).filter(|_| editor.use_count(arm) == 1 && !cx.module.is_address_taken(editor, arm))
        };
        let (sources, join) = match (after_arm(yes), after_arm(no)) {
            (Some(join), _) if join == no => ([yes, head], join),
            (_, Some(join)) if join == yes => ([head, no], join),
            (Some(join), Some(same)) if join == same => ([yes, no], join),
            _ => return None,
        };
        (join != head).then_some(Self { head, branch, sources, join })
    }

    fn arms(&self) -> impl Iterator<Item = Block> + '_ {
        self.sources.into_iter().filter(|&source| source != self.head)
    }

    fn choices(&self, editor: &Editor, phi: Inst) -> [Value; 2] {
        self.sources.map(|source| editor.phi_value(phi, source).expect("a phi has an entry for each edge"))
    }

    fn obstacle(&self, cx: &FunctionContext<'_>) -> Option<&'static str> {
        let editor = &cx.editor;
        let Some(work) = self.arms().map(|arm| speculation_cost(cx, arm, MAX_COST)).sum::<Option<usize>>() else {
            return Some("an arm has an effect, may trap or is costly");
        };
        let choices = || editor.phis(self.join).map(|phi| self.choices(editor, phi)).filter(|[yes, no]| yes != no);
        // Old constant expressions may divide by zero.
        let may_trap = |value| {
            editor.constant(value).is_some_and(
                |it| matches!(&it.kind, ConstantKind::Expr(expr) if !matches!(expr.op, Op::GetElementPtr(_))),
            )
        };
        let fits_register = |ty| cx.module.types().bits(ty).is_some() && ty != Type::X86_AMX;
        let is_biased =
            |weights: Vec<u64>| weights[0].max(weights[1]) / PREDICTABLE >= weights[0].min(weights[1]).max(1);
        if work + choices().take(MAX_COST + 1).count() > MAX_COST {
            Some("too much would run on both paths")
        } else if choices().flatten().any(|value| may_trap(value) || !fits_register(editor.ty(value))) {
            Some("it chooses an aggregate, a tile or a constant expression")
        } else {
            weights::of_edges(cx.module, editor, self.branch)
                .is_some_and(is_biased)
                .then_some("it nearly always goes one way")
        }
    }

    fn flatten(&self, cx: &mut FunctionContext<'_>) {
        cx.done(self.branch, "replaced this branch by a choice between values");
        let (program, editor) = (cx.program(), &mut cx.editor);
        let (arms, mut leftovers): (Vec<Block>, _) = (self.arms().collect(), vec![editor.operand(self.branch, 0)]);
        arms.iter().for_each(|&arm| hoist(editor, arm, self.head));
        let mut chosen = Vec::new();
        for phi in editor.phis(self.join).collect::<Vec<_>>() {
            let [yes, no] = self.choices(editor, phi);
            leftovers.extend([yes, no]);
            chosen.push((phi, if yes == no { yes } else { self.choose(program.types(), editor, phi, yes, no).into() }));
        }
        editor.jump_instead(self.head, self.join);
        for &(phi, value) in &chosen {
            editor.remove_phi_entry(phi, self.head);
            editor.add_phi_entry(phi, value, self.head);
        }
        editor.remove_blocks(&arms);
        if editor.use_count(self.join) == 1 && !cx.module.is_address_taken(editor, self.join) {
            for (phi, value) in chosen {
                let heir = value.inst().filter(|_| !leftovers.contains(&value));
                heir.zip(editor.value_name(phi)).into_iter().for_each(|(heir, name)| editor.set_name(heir, name));
            }
            // Moving a long join again for each diamond above it would take quadratic time.
            if editor.insts(self.join).nth(16 * MAX_COST).is_none() {
                editor.merge_into_predecessor(self.join);
            }
        }
        sweep(program, editor, &leftovers);
    }

    fn choose(&self, types: &TypeTable, editor: &mut Editor, phi: Inst, yes: Value, no: Value) -> Inst {
        let (condition, ty, context) = (editor.operand(self.branch, 0), editor.ty(phi), editor.context().clone());
        let call = idiom(editor, condition, yes, no).and_then(|(intrinsic, arguments)| {
            let signature = context.function_type(ty, &arguments.map(|argument| editor.ty(argument)), false);
            let callee = editor.want_intrinsic(types, intrinsic, signature)?;
            Some((Op::Call(context.call(&CallInfo::plain(signature, 2))), [callee, arguments[0], arguments[1]]))
        });
        let (op, operands) = call.unwrap_or((Op::Select, [condition, yes, no]));
        let name = name_after(editor, phi, "chosen");
        let choice = editor.insert(
            Position::End(self.head),
            NewInst::new(op, ty, &operands).flags(editor.flags(phi)).named(name).like(self.branch),
        );
        editor.set_attachment(
            choice,
            Symbol::PROF,
            editor.attachment(self.branch, Symbol::PROF).filter(|_| op == Op::Select),
        );
        choice
    }
}

/// The intrinsic that makes the same choice, with its arguments.
fn idiom(function: &Function, condition: Value, yes: Value, no: Value) -> Option<(Intrinsic, [Value; 2])> {
    use IntPredicate::*;
    function
        .ty(yes)
        .int_bits()
        .filter(|bits| matches!(bits, 8 | 16 | 32 | 64) && function.header().address_space == 0)?;
    let (Op::ICmp(test), &[left, right]) = function.definition(condition)? else { return None };
    // From here on it is `left test right ? left : other`.
    let (test, other) = if yes == left { (test, no) } else { (test.negated(), (no == left).then_some(yes)?) };
    let negation = other.inst().filter(|&inst| {
        matches!((function.op(inst), function.operands(inst)), (Op::Binary(BinaryOp::Sub), &[zero, value])
            if value == left && function.signed_constant(zero) == Some(0))
    });
    let order = Order::Integer(if test.is_signed() { Sign::Signed } else { Sign::Unsigned });
    let extreme = match (test, function.signed_constant(right), negation) {
        (Sge, Some(0 | 1), Some(negation)) | (Sgt, Some(-1 | 0), Some(negation)) => {
            return Some((
                Intrinsic::Abs,
                [left, function.context().bool(function.flags(negation).contains(Flags::NSW)).into()],
            ));
        }
        (Slt | Sle | Ult | Ule, ..) => Extreme::Min(order),
        (Sgt | Sge | Ugt | Uge, ..) => Extreme::Max(order),
        (Eq | Ne, ..) => return None,
    };
    (other == right).then_some((Intrinsic::Extreme(extreme), [left, right]))
}
