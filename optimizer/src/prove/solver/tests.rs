//! Random expressions, whose rewritten terms and circuits are held to plain evaluation and to z3.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use ir_syntax::ir::{BinaryOp, FloatKind, FloatPredicate};
use ir_syntax::meaning::Sign;

use super::Solver;
use super::blast::Blaster;
use super::external::script;
use crate::prove::limits::Deadline;
use crate::prove::terms::{Kind, Model, Random, Term, Terms};
use crate::semantics::domain::{FloatOp, Rounding};
use crate::semantics::number::Number;
use crate::semantics::soft_float::with_quiet_nan;

/// As a term, as SMT-LIB with no rewriting, and as its value for the generator's inputs.
#[derive(Clone)]
struct Expression(Term, String, Number);

struct Generator<'t> {
    t: &'t Terms,
    random: Random,
    inputs: Vec<Expression>,
    /// Most rewrites need a part twice.
    made: Vec<Expression>,
}

impl<'t> Generator<'t> {
    fn new(t: &'t Terms, seed: u64) -> Self {
        Self { t, random: Random(seed), inputs: Vec::new(), made: Vec::new() }
    }

    fn below(&mut self, end: u32) -> u32 {
        (self.random.next() % u64::from(end)) as u32
    }

    fn leaf(&mut self, width: u32) -> Expression {
        let (t, value) = (self.t, self.random.number(width));
        if self.below(2) == 0 {
            return Expression(t.constant(value.clone()), format!("(_ bv{} {width})", value.unsigned()), value);
        }
        let input = t.input(width);
        self.inputs.push(Expression(input, format!("t{}", input.index()), value));
        self.inputs[self.inputs.len() - 1].clone()
    }

    /// An operation, its operands' widths, and SMT-LIB in which `A`, `B` and `C` are the operands.
    fn operation(&mut self, width: u32) -> (Kind, Vec<u32>, String) {
        let (other, part, zero) = (1 + self.below(6), 1 + self.below(width), format!("(_ bv0 {width})"));
        let binary = |kind, text: &str| {
            (kind, vec![width; 2], text.replace('Z', &zero).replace('L', &format!("(_ bv{} {width})", width - 1)))
        };
        match self.below(if width == 1 { 24 } else { 19 }) {
            0 | 1 => (Kind::Not, vec![width], "(bvnot A)".to_owned()),
            2 | 3 => binary(Kind::And, "(bvand A B)"),
            4 => binary(Kind::Xor, "(bvxor A B)"),
            5 | 6 => binary(Kind::Add, "(bvadd A B)"),
            7 => binary(Kind::Sub, "(bvsub A B)"),
            8 => binary(Kind::Mul, "(bvmul A B)"),
            9 => binary(Kind::UDiv, "(ite (= B Z) Z (bvudiv A B))"),
            10 => binary(Kind::URem, "(bvurem A B)"),
            11 => binary(Kind::Shl, "(bvshl A B)"),
            12 => binary(Kind::LShr, "(bvlshr A B)"),
            13 => binary(Kind::AShr, "(ite (bvule B L) (bvashr A B) Z)"),
            14 | 15 => (Kind::Choose, vec![1, width, width], "(ite (= A #b1) B C)".to_owned()),
            16 if part < width => (Kind::Join, vec![part, width - part], "(concat A B)".to_owned()),
            17 => (Kind::Extend, vec![part], format!("((_ sign_extend {}) A)", width - part)),
            16 | 18 => {
                let low = self.below(other);
                (Kind::Slice(low), vec![width + other - 1], format!("((_ extract {} {low}) A)", low + width - 1))
            }
            19..=21 => (Kind::Equal, vec![other; 2], "(bvcomp A B)".to_owned()),
            _ => (Kind::Less, vec![other; 2], "(ite (bvult A B) #b1 #b0)".to_owned()),
        }
    }

    fn expression(&mut self, width: u32, depth: u32) -> Expression {
        let like: Vec<Expression> =
            self.made.iter().filter(|it| it.2.width == width && it.1.len() < 300).cloned().collect();
        if !like.is_empty() && self.below(3) == 0 {
            return like[self.below(like.len() as u32) as usize].clone();
        }
        let new = if depth == 0 || self.below(6) == 0 {
            self.leaf(width)
        } else {
            let (kind, widths, text) = self.operation(width);
            let operands: Vec<Expression> = widths.into_iter().map(|width| self.expression(width, depth - 1)).collect();
            let text = operands
                .iter()
                .zip(["A", "B", "C"])
                .fold(text, |text, (operand, letter)| text.replace(letter, &operand.1));
            let value = kind.compute(width, &operands.iter().map(|it| it.2.clone()).collect::<Vec<_>>()).unwrap();
            Expression(self.t.make(kind, width, &operands.iter().map(|it| it.0).collect::<Vec<_>>()), text, value)
        };
        self.made.push(new.clone());
        new
    }

    fn any(&mut self) -> Expression {
        let width = 1 + self.below(6);
        self.expression(width, 4)
    }

    fn model(&self) -> Model {
        Model::new(self.inputs.iter().map(|input| (input.0, input.2.clone())).collect(), None)
    }
}

fn ample() -> Deadline<'static> {
    Deadline::new(Duration::from_secs(600), None)
}

#[test]
fn rewriting_keeps_the_value() {
    for seed in 0..6000 {
        let t = Terms::default();
        let mut generator = Generator::new(&t, seed);
        generator.any();
        let mut model = generator.model();
        for Expression(term, text, value) in &generator.made {
            assert_eq!(model.value(&t, *term), *value, "seed {seed}: {text}");
        }
    }
}

#[test]
fn circuits_give_the_value_and_no_other() {
    for seed in 0..1500 {
        let t = Terms::default();
        let mut generator = Generator::new(&t, seed);
        let (Expression(term, text, value), mut blaster) = (generator.any(), Blaster::new(&t, ample(), None));
        generator
            .inputs
            .iter()
            .for_each(|input| blaster.require(t.equal(input.0, t.constant(input.2.clone()))).unwrap());
        let is_right = blaster.literal(t.equal(term, t.constant(value))).unwrap();
        while blaster.gates.solve(&[!is_right]).unwrap() {
            assert!(blaster.define(&blaster.solution()).unwrap(), "seed {seed}: {text} may be wrong");
        }
        assert!(blaster.gates.solve(&[is_right]).unwrap(), "seed {seed}: {text} cannot be right");
    }
}

#[test]
fn float_circuits_agree_with_soft_floats() {
    use FloatOp::*;
    let formats = [FloatKind::Half, FloatKind::BFloat, FloatKind::Float, FloatKind::Double];
    let signs = [Sign::Signed, Sign::Unsigned];
    let mut operations: Vec<(FloatOp, usize)> = vec![(MultiplyAdd { must_fuse: true }, 3)];
    operations.extend([BinaryOp::FAdd, BinaryOp::FMul, BinaryOp::FDiv].map(|op| (Binary(op), 2)));
    operations.extend(
        [Rounding::Down, Rounding::Up, Rounding::TowardZero, Rounding::NearestAway, Rounding::NearestEven]
            .map(|it| (ToWhole(it), 1)),
    );
    operations.extend(formats.map(|format| (Convert(format), 1)));
    operations.extend(
        signs
            .into_iter()
            .flat_map(|it| [FromInt(it), ToInt(it, 1), ToInt(it, 13), ToInt(it, 64), FitsInt(it, 13), FitsInt(it, 64)])
            .map(|op| (op, 1)),
    );
    operations.extend(FloatPredicate::ALL.iter().map(|&test| (Compare(test), 2)));
    let mut random = Random(1);
    for (format, &(op, count)) in formats.into_iter().flat_map(|format| operations.iter().map(move |it| (format, it))) {
        let t = Terms::default();
        let inputs: Vec<Term> = (0..count).map(|_| t.input(format.bits())).collect();
        let circuit = t.circuit(op, format, &inputs).unwrap_or_else(|| t.float(op, format, &inputs));
        for _ in 0..60 * count * count {
            // Exponents that are near each other and near the ends matter most.
            let (stored, exponent) = (format.precision() - 1, format.bits() - format.precision());
            let mut float = || {
                let parts =
                    [random.number(stored), random.number(exponent), Number::new(1, (random.next() & 1).into())];
                t.as_number(t.join_all(parts.map(|part| t.constant(part)))).unwrap()
            };
            let values: Vec<Number> = inputs.iter().map(|_| float()).collect();
            let mut model = Model::new(inputs.iter().copied().zip(values.clone()).collect(), None);
            assert_eq!(
                Some(model.value(&t, circuit)),
                with_quiet_nan(op, format, &values),
                "{op:?} in {format:?} on {values:x?}"
            );
        }
    }
}

/// Each question is asked of our solver on rewritten terms, and of z3 on the expression as it was made.
#[test]
fn z3_gives_the_same_answers() {
    let (mut all, mut expected) = (String::new(), Vec::new());
    for seed in 0..300 {
        let t = Terms::default();
        let mut generator = Generator::new(&t, seed);
        let (Expression(term, text, value), result) = (generator.any(), t.input(1));
        let wanted = generator.random.number(value.width);
        let declared = generator.inputs.iter().map(|input| t.equal(input.0, t.input(input.2.width)));
        let (preamble, _) =
            script(&t, &declared.chain([t.equal(term, t.input(value.width)), result]).collect::<Vec<_>>());
        all += preamble.split("(check-sat)").next().unwrap();
        let rewritten = script(&t, &[t.equal(term, t.constant(wanted.clone()))]).0;
        let mut solver = Solver::new(&t, ample(), None, false);
        solver.assert(t.equal(term, t.constant(wanted.clone())));
        let answer = if solver.solve(&[]).unwrap().is_some() { "sat" } else { "unsat" };
        all += &format!("(push)(assert (= {text} (_ bv{} {})))(check-sat)(pop)\n", wanted.unsigned(), wanted.width);
        expected.push((seed, answer));
        if preamble.contains(&format!("(define-fun t{} ", term.index())) {
            all += &format!("(assert (not (= {text} t{})))(check-sat)\n", term.index());
            expected.push((seed, "unsat"));
        }
        all += &format!("(reset)\n{}(check-sat)(reset)\n", rewritten.split("(check-sat)").next().unwrap());
        expected.push((seed, answer));
    }
    let Ok(mut z3) = Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() else {
        assert!(std::env::var_os("IRLSP_REQUIRE_TOOLS").is_none(), "z3 is not on PATH");
        _ = writeln!(std::io::stderr(), "skipped: z3_gives_the_same_answers needs z3");
        return;
    };
    let mut input = z3.stdin.take().unwrap();
    std::thread::spawn(move || input.write_all(all.as_bytes()));
    let output = String::from_utf8(z3.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(expected.iter().map(|it| it.0).zip(output.lines()).collect::<Vec<_>>(), expected);
}
