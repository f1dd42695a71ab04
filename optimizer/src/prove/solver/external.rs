//! The same terms as SMT-LIB, for a solver of the user's.

use std::fmt::Write;
use std::time::Duration;

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prove::limits::{Attempt, Deadline, Unknown};
use crate::prove::terms::{Kind, Model, Term, Terms, hash_of};
use crate::semantics::number::Number;

/// A solver for SMT-LIB's logic `QF_UFBV`.
pub trait ExternalSolver: Sync {
    /// What it prints for a script. `None` if it has not ended in the time.
    ///
    /// # Errors
    /// A sentence for the user.
    fn run(&self, script: &str, time: Duration) -> Result<Option<String>, String>;
}

/// The script, and the terms whose values it asks for.
pub(super) fn script(t: &Terms, conditions: &[Term]) -> (String, Vec<Term>) {
    let mut text = "(set-option :produce-models true)\n(set-logic QF_UFBV)\n".to_owned();
    let (mut seen, mut open, mut functions) = (FxHashSet::default(), Vec::new(), FxHashSet::default());
    let mut facts = conditions.to_vec();
    while let Some(fact) = facts.pop() {
        for term in t.cone(&[fact], |term| !seen.contains(&term)) {
            let (node, name) = (t.node(term), format!("t{}", term.index()));
            let sort = |term| format!("(_ BitVec {})", t.width(term));
            let operands: Vec<String> = node.operands.iter().map(|operand| format!("t{}", operand.index())).collect();
            let body =
                expression(&node.kind, node.width, &operands, node.operands.first().map_or(0, |&it| t.width(it)));
            let body = body.unwrap_or_else(|| {
                let sorts = node.operands.iter().map(|&operand| sort(operand)).collect::<Vec<_>>().join(" ");
                let function = format!("f{:x}", hash_of((&node.kind, &sorts)));
                if functions.insert(function.clone()) {
                    _ = writeln!(text, "(declare-fun {function} ({sorts}) {})", sort(term));
                }
                open.push(term);
                if operands.is_empty() { function } else { format!("({function} {})", operands.join(" ")) }
            });
            _ = writeln!(text, "(define-fun {name} () {} {body})", sort(term));
            if let Kind::Float(op, format) = node.kind {
                facts.extend(t.circuit(op, format, &node.operands).map(|circuit| t.equal(term, circuit)));
            }
            seen.insert(term);
        }
        _ = writeln!(text, "(assert (= t{} #b1))", fact.index());
    }
    text += "(check-sat)\n";
    open.iter().for_each(|term| _ = writeln!(text, "(get-value (t{}))", term.index()));
    (text, open)
}

/// `None` for what is left open. `inner` is the width of the first operand.
fn expression(kind: &Kind, width: u32, operands: &[String], inner: u32) -> Option<String> {
    let (all, zero) = (operands.join(" "), format!("(_ bv0 {width})"));
    let function = match kind {
        Kind::Number(number) => return Some(format!("(_ bv{} {width})", number.unsigned())),
        Kind::Variable(_) | Kind::Apply(_) | Kind::Float(..) => return None,
        Kind::UDiv => return Some(format!("(ite (= {} {zero}) {zero} (bvudiv {all}))", operands[1])),
        Kind::AShr => {
            return Some(format!("(ite (bvule {} (_ bv{} {width})) (bvashr {all}) {zero})", operands[1], width - 1));
        }
        Kind::Less => return Some(format!("(ite (bvult {all}) #b1 #b0)")),
        Kind::Choose => return Some(format!("(ite (= {} #b1) {} {})", operands[0], operands[1], operands[2])),
        Kind::Slice(low) => &format!("(_ extract {} {low})", low + width - 1),
        Kind::Extend => &format!("(_ sign_extend {})", width - inner),
        Kind::Not => "bvnot",
        Kind::And => "bvand",
        Kind::Xor => "bvxor",
        Kind::Add => "bvadd",
        Kind::Sub => "bvsub",
        Kind::Mul => "bvmul",
        Kind::URem => "bvurem",
        Kind::Shl => "bvshl",
        Kind::LShr => "bvlshr",
        Kind::Equal => "bvcomp",
        Kind::Join => "concat",
    };
    Some(format!("({function} {all})"))
}

pub(super) fn solve(
    t: &Terms,
    conditions: &[Term],
    solver: &dyn ExternalSolver,
    deadline: Deadline<'_>,
) -> Attempt<Option<Model>> {
    let (text, open) = script(t, conditions);
    let answer = solver.run(&text, deadline.left()).map_err(Unknown::Other)?.ok_or(Unknown::Time)?;
    let mut words =
        answer.split(|letter: char| letter.is_whitespace() || "()".contains(letter)).filter(|word| !word.is_empty());
    match words.next() {
        Some("unsat") => return Ok(None),
        Some("sat") => {}
        _ => {
            return Err(Unknown::Other(format!(
                "the other solver says `{}`",
                answer.lines().next().unwrap_or_default()
            )));
        }
    }
    let number = |word: &str| {
        let (start, radix) = [("#b", 2), ("#x", 16), ("bv", 10)].into_iter().find(|form| word.starts_with(form.0))?;
        BigInt::parse_bytes(&word.as_bytes()[start.len()..], radix)
    };
    let values: FxHashMap<Term, Number> = open
        .into_iter()
        .zip(words.filter_map(number))
        .map(|(term, value)| (term, Number::new(t.width(term), value)))
        .collect();
    Ok(Some(Model::new(values, None)))
}
