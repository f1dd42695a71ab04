//! How likely each edge is, by `!prof` and `llvm.expect`.

use ir_syntax::Module;
use ir_syntax::ir::{
    BinaryOp, Const, ConstantKind, Context, Function, Inst, IntPredicate, Metadata, MetadataKind, Node, Op, Symbol,
    Type, Value,
};
use ir_syntax::meaning::Intrinsic;

/// How far a condition is followed back to an `llvm.expect`, through compares and negations.
const EXPECT_DEPTH: usize = 4;

/// One weight for each edge of a terminator, in operand order.
pub(crate) fn of_edges(module: &Module, function: &Function, terminator: Inst) -> Option<Vec<u64>> {
    let edges = function.successors(function.block_of(terminator)).count();
    let written = || {
        let (node, first) = branch_weights(module, function, terminator)?;
        node.elements().skip(first).map(|weight| module.context().metadata_number(weight)).collect::<Option<Vec<_>>>()
    };
    let expected = || {
        let (edge, is_likely) = expected_edge(function, terminator)?;
        Some((0..edges).map(|index| u64::from((index == edge) == is_likely)).collect())
    };
    written().filter(|weights| weights.len() == edges).or_else(expected)
}

/// How often a measured run called the function.
pub(crate) fn entry_count(module: &Module, function: &Function) -> Option<u64> {
    let (node, context) = (module.node(function.header().attachment(Symbol::PROF)?)?, module.context());
    (context.metadata_text(node.element(0)?)? == b"function_entry_count").then_some(())?;
    context.metadata_number(node.element(1)?)
}

/// The `!prof` of a conditional branch whose targets are exchanged, if it has weights.
pub(crate) fn exchanged(module: &Module, function: &Function, branch: Inst) -> Option<Metadata> {
    let (node, first) = branch_weights(module, function, branch)?;
    let mut elements: Vec<Metadata> = node.elements().collect();
    elements[first..].reverse();
    Some(module.context().new_node(Node::tuple(elements)))
}

/// A `!prof` node with one weight for each edge.
pub(crate) fn node(context: &Context, weights: impl IntoIterator<Item = u32>) -> Metadata {
    let numbers = weights.into_iter().map(|weight| MetadataKind::Value(context.int(Type::I32, weight.into())));
    let kinds = [MetadataKind::Text(context.symbol("branch_weights"))].into_iter().chain(numbers);
    context.new_node(Node::tuple(kinds.map(|kind| context.metadata(&kind))))
}

/// The node, and the index of its first weight: an `"expected"` may stand before that.
fn branch_weights<'m>(module: &'m Module, function: &Function, inst: Inst) -> Option<(&'m Node, usize)> {
    let (node, context) = (module.node(function.attachment(inst, Symbol::PROF)?)?, module.context());
    let words = node.elements().take_while(|&element| context.metadata_text(element).is_some()).count();
    (context.metadata_text(node.element(0)?)? == b"branch_weights").then_some((node, words))
}

/// The edge taken for the expected value, and whether that value is likely.
pub(crate) fn expected_edge(function: &Function, terminator: Inst) -> Option<(usize, bool)> {
    let (value, is_likely) = expectation(function, *function.operands(terminator).first()?, EXPECT_DEPTH)?;
    let edge = match function.op(terminator) {
        Op::Br => usize::from(function.context().is_zero(value)),
        Op::Switch => function.switch_cases(terminator).position(|(case, _)| case == value).map_or(0, |case| case + 1),
        _ => return None,
    };
    Some((edge, is_likely))
}

fn expectation(function: &Function, value: Value, depth: usize) -> Option<(Const, bool)> {
    let (inst, context) = (value.inst().filter(|_| depth > 0)?, function.context());
    let integer = |value: Value| value.constant().filter(|&constant| context[constant].as_unsigned().is_some());
    let differs = |inner: Value, constant: Value, wanted: bool| {
        let (expected, is_likely) = expectation(function, inner, depth - 1)?;
        Some((context.bool((expected != integer(constant)?) == wanted), is_likely))
    };
    match (function.op(inst), function.operands(inst), function.call_args(inst)) {
        (Op::ICmp(test), &[inner, constant], _) if test.is_equality() => {
            differs(inner, constant, test == IntPredicate::Ne)
        }
        (Op::Binary(BinaryOp::Xor), &[inner, constant], _) if function.ty(inst).int_bits() == Some(1) => {
            differs(inner, constant, true)
        }
        (_, _, &[_, expected]) if function.calls(inst, Intrinsic::Expect) => Some((integer(expected)?, true)),
        (_, _, &[_, expected, chance]) if function.calls(inst, Intrinsic::ExpectWithProbability) => {
            let ConstantKind::Float(bits) = function.constant(chance)?.kind else { return None };
            Some((integer(expected)?, f64::from_bits(bits as u64) >= 0.5))
        }
        _ => None,
    }
}
