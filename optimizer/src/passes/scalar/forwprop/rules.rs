//! The algebraic rules, in the language of `pattern`. The first that matches is applied.
//!
//! A test tries each rule on every value of narrow types, poison included, or on the corners of `float`. No result uses a value more often than its
//! pattern does, since each use of `undef` may see another number.

use super::pattern::Match;

pub(super) struct Rule {
    pub(super) from: &'static str,
    pub(super) to: &'static str,
    holds: fn(&Match<'_>) -> bool,
    compute: fn(&Match<'_>) -> Option<i128>,
    /// It pays only if every matched instruction goes.
    pub(super) frees_all: bool,
}

const fn rule(from: &'static str, to: &'static str) -> Rule {
    Rule { from, to, holds: |_| true, compute: |_| Some(0), frees_all: false }
}

impl Rule {
    const fn when(self, holds: fn(&Match<'_>) -> bool) -> Self {
        Self { holds, ..self }
    }

    /// Gives `C`, or `None` where the rule does not apply.
    const fn with(self, compute: fn(&Match<'_>) -> Option<i128>) -> Self {
        Self { compute, ..self }
    }

    const fn if_unshared(self) -> Self {
        Self { frees_all: true, ..self }
    }

    pub(super) fn check(&self, found: &Match<'_>) -> Option<i128> {
        (self.holds)(found).then(|| (self.compute)(found))?
    }
}

#[rustfmt::skip]
pub(super) static RULES: &[Rule] = &[
    rule("(add x 0)", "x"),
    rule("(add.nsw (add.nsw x A) B)", "(add.nsw x (add A B))").when(|m| m.fits(m.a() + m.b())),
    rule("(add (add x A) B)", "(add x (add A B))"),
    rule("(add (sub A x) B)", "(sub (add A B) x)"),
    rule("(add (xor x -1) A)", "(sub (add A -1) x)"),
    rule("(add (sub x y) y)", "x"),
    rule("(add x (sub 0 y))", "(sub x y)"),

    rule("(sub x x)", "0"),
    rule("(sub x 0)", "x"),
    rule("(sub.nsw x A)", "(add.nsw x (sub 0 A))").when(|m| m.fits(-m.a())),
    rule("(sub x A)", "(add x (sub 0 A))"),
    rule("(sub (add x y) y)", "x"),
    rule("(sub x (add x y))", "(sub 0 y)"),
    rule("(sub x (sub x y))", "y"),
    rule("(sub x (sub 0 y))", "(add x y)"),
    rule("(sub A (add x B))", "(sub (sub A B) x)"),
    rule("(sub (add x y) (add x z))", "(sub y z)"),

    rule("(mul x 0)", "0"),
    rule("(mul x 1)", "x"),
    rule("(mul x -1)", "(sub 0 x)"),
    rule("(mul (mul x A) B)", "(mul x (mul A B))"),
    rule("(mul.nsw x A)", "(shl.nsw x C)").when(|m| m.a() > 0).with(|m| m.log_a()),
    rule("(mul x A)", "(shl x C)").with(|m| m.log_a()),

    rule("(udiv x A)", "(lshr x C)").with(|m| m.log_a()),
    rule("(urem x A)", "(and x (add A -1))").with(|m| m.log_a()),
    rule("(sdiv x 1)", "x"),
    rule("(sdiv x -1)", "(sub 0 x)"),
    rule("(sdiv.exact x A)", "(ashr.exact x C)").when(|m| m.a() > 0).with(|m| m.log_a()),
    rule("(sdiv (mul.nsw x y) y)", "x"),
    rule("(srem x 1)", "0"),

    rule("(shl x 0)", "x"),
    rule("(lshr x 0)", "x"),
    rule("(ashr x 0)", "x"),
    rule("(shl (shl x A) B)", "(shl x (add A B))").when(|m| m.are_distances(&[m.a(), m.b()])),
    rule("(lshr (lshr x A) B)", "(lshr x (add A B))").when(|m| m.are_distances(&[m.a(), m.b()])),
    rule("(ashr (ashr x A) B)", "(ashr x (add A B))").when(|m| m.are_distances(&[m.a(), m.b()])),
    rule("(ashr (shl.nsw x y) y)", "x"),
    rule("(lshr (shl.nuw x y) y)", "x"),
    rule("(shl (ashr.exact x y) y)", "x"),
    rule("(lshr (shl x A) A)", "(and x (lshr -1 A))").when(|m| m.are_distances(&[m.a()])),
    rule("(shl (lshr x A) A)", "(and x (shl -1 A))").when(|m| m.are_distances(&[m.a()])),
    // With known bits, these two take a field back out of a word that was just put together.
    rule("(lshr (or (shl y A) (zext x)) A)", "(and y (lshr -1 A))").when(|m| m.x_bits() <= m.a() && m.a() < m.bits()),
    rule("(trunc (or x (shl y A)))", "(trunc x)").when(|m| m.a() >= m.bits()),

    rule("(and x 0)", "0"),
    rule("(and x -1)", "x"),
    rule("(and x x)", "x"),
    rule("(and x (xor x -1))", "0"),
    rule("(and x (or x y))", "x"),
    rule("(and (or x A) B)", "(and x B)").when(|m| m.a() & m.b() == 0),
    rule("(and (sext x) A)", "(and (zext x) A)").when(|m| m.a() >> m.x_bits() == 0),
    rule("(and (zext x) A)", "(zext (and x (trunc A)))"),
    rule("(or x 0)", "x"),
    rule("(or x -1)", "-1"),
    rule("(or x x)", "x"),
    rule("(or x (xor x -1))", "-1"),
    rule("(or x (and x y))", "x"),
    rule("(or (and x A) (and x B))", "(and x (or A B))"),
    rule("(xor x 0)", "x"),
    rule("(xor x x)", "0"),
    rule("(xor (xor x y) y)", "x"),
    rule("(xor (cmp x y) -1)", "(notcmp x y)").if_unshared(),
    rule("(xor (zext x) 1)", "(zext (xor x 1))").when(|m| m.x_bits() == 1),
    rule("(logic (logic x A) B)", "(logic x (logic A B))"),
    rule("(logic (ext x) (ext y))", "(ext (logic x y))").when(|m| m.x_bits() == m.y_bits()).if_unshared(),

    rule("(ext (zext x))", "(zext x)"),
    rule("(sext (sext x))", "(sext x)"),
    rule("(sext (trunc.nsw x))", "x").when(|m| m.x_bits() == m.bits()),
    rule("(zext (trunc.nuw x))", "x").when(|m| m.x_bits() == m.bits()),
    rule("(zext (trunc x))", "(and x C)").when(|m| m.x_bits() == m.bits() && m.bits() <= 64).with(|m| Some((1 << m.operand_bits()) - 1)),
    rule("(trunc (trunc x))", "(trunc x)"),
    rule("(trunc (ext x))", "(resize x)"),
    rule("(trunc (and x A))", "(trunc x)").when(|m| m.a().trailing_ones() as i128 >= m.bits()),
    rule("(trunc (ring (ext x) y))", "(ring x (trunc y))").when(|m| m.x_bits() == m.bits()),
    rule("(trunc (sub (ext x) y))", "(sub x (trunc y))").when(|m| m.x_bits() == m.bits()),

    rule("(cmp x x)", "C").with(|m| Some(matches!(m.predicate().as_str(), "eq" | "ule" | "uge" | "sle" | "sge").into())),
    rule("(ne x 0)", "x").when(|m| m.x_bits() == 1),
    rule("(eq x 1)", "x").when(|m| m.x_bits() == 1),
    rule("(eqne x A)", "(xor x -1)").when(|m| m.x_bits() == 1),
    rule("(ugt x 0)", "(ne x 0)"),
    rule("(ult x 1)", "(eq x 0)"),
    rule("(sle x A)", "(slt x (add A 1))").when(|m| m.fits(m.a() + 1)),
    rule("(sge x A)", "(sgt x (add A -1))").when(|m| m.fits(m.a() - 1)),
    rule("(ule x A)", "(ult x (add A 1))").when(|m| m.a() != -1),
    rule("(uge x A)", "(ugt x (add A -1))").when(|m| m.a() != 0),
    rule("(cmp (zext x) A)", "(ucmp x (trunc A))").when(|m| m.a() >> m.x_bits() == 0),
    rule("(cmp (sext x) A)", "(cmp x (trunc A))").when(|m| m.fits(m.a())),
    rule("(cmp (zext x) (zext y))", "(ucmp x y)").when(|m| m.x_bits() == m.y_bits()),
    rule("(cmp (sext x) (sext y))", "(cmp x y)").when(|m| m.x_bits() == m.y_bits()),
    rule("(eqne (add x A) B)", "(cmp x (sub B A))").if_unshared(),
    rule("(eqne (xor x A) B)", "(cmp x (xor A B))").if_unshared(),
    rule("(eqne (and (lshr x A) B) 0)", "(cmp (and x (shl B A)) 0)").when(|m| m.are_distances(&[m.a()])).if_unshared(),
    rule("(ult (or x y) x)", "0"),
    rule("(ugt (and x y) x)", "0"),
    rule("(eqne (sub x y) 0)", "(cmp x y)"),
    rule("(cmp (sub.nsw x y) 0)", "(cmp x y)").when(|m| m.predicate().is_signed()),
    rule("(eqne (xor x y) 0)", "(cmp x y)").if_unshared(),
    rule("(eqne (srem x A) 0)", "(cmp (and x (add A -1)) 0)").with(|m| m.log_a()),
    rule("(cmp (add.nsw x A) B)", "(cmp x (sub B A))").when(|m| m.predicate().is_signed() && m.fits(m.b() - m.a())).if_unshared(),
    rule("(cmp (select x A B) K)", "(select x (cmp A K) (cmp B K))"),
    rule("(cmp (select x A y) K)", "(select x (cmp A K) (cmp y K))"),
    rule("(cmp (select x y A) K)", "(select x (cmp y K) (cmp A K))"),

    rule("(select x 1 0)", "(zext x)"),
    rule("(select x -1 0)", "(sext x)"),
    rule("(select x 0 1)", "(xor x -1)").when(|m| m.bits() == 1),
    rule("(select (xor x -1) y z)", "(select x z y)"),
    rule("(select z (ext x) (ext y))", "(ext (select z x y))").when(|m| m.x_bits() == m.y_bits()).if_unshared(),
    rule("(select (sgt x A) K (smax x B))", "(smin (smax x B) K)").when(|m| matches!(m.k() - m.a(), 0 | 1) && m.b() <= m.k()),
    rule("(select (slt x A) (smax x B) K)", "(smin (smax x B) K)").when(|m| matches!(m.a() - m.k(), 0 | 1) && m.b() <= m.k()),
    rule("(select (sgt x A) (smin x B) K)", "(smax (smin x B) K)").when(|m| matches!(m.k() - m.a(), 0 | 1) && m.k() <= m.b()),
    rule("(select (slt x A) K (smin x B))", "(smax (smin x B) K)").when(|m| matches!(m.a() - m.k(), 0 | 1) && m.k() <= m.b()),
    // Not for pointers: two that are equal may still be allowed to reach different objects.
    rule("(select (eq x y) x y)", "y").when(|m| m.bits() > 0),
    rule("(select (ne x y) x y)", "x").when(|m| m.bits() > 0),
];

/// Two such numbers have a product, a quotient and inverses that are normal in every format that `F` takes.
fn is_moderate(size: f64) -> bool {
    (1e-18..=1e18).contains(&size)
}

/// A rule that changes a result names the flags that allow that. The others hold for NaN, infinities and both zeros.
#[rustfmt::skip]
pub(super) static FLOAT_RULES: &[Rule] = &[
    rule("(fneg (fneg x))", "x"),
    rule("(fneg.nsz (fsub x y))", "(fsub y x)").if_unshared(),
    rule("(fabs (fabs x))", "(fabs x)"),
    rule("(fabs (fneg x))", "(fabs x)"),
    rule("(fptrunc (fpext x))", "x").when(|m| m.x_is_like_result()),

    rule("(fadd x -0.0)", "x"),
    rule("(fadd.nsz x 0.0)", "x"),
    rule("(fadd x (fneg y))", "(fsub x y)"),
    rule("(fadd.reassoc.nsz (fadd.reassoc x F) G)", "(fadd x (fadd F G))").when(|m| is_moderate(m.f()) && is_moderate(m.g())),
    rule("(fadd.reassoc.nsz (fsub.reassoc x y) y)", "x"),

    rule("(fsub x 0.0)", "x"),
    rule("(fsub.nsz x -0.0)", "x"),
    rule("(fsub -0.0 x)", "(fneg x)"),
    rule("(fsub.nsz 0.0 x)", "(fneg x)"),
    rule("(fsub.nnan x x)", "0.0"),
    rule("(fsub x (fneg y))", "(fadd x y)"),
    rule("(fsub.reassoc.nsz (fadd.reassoc x y) y)", "x"),

    rule("(fmul x 1.0)", "x"),
    rule("(fmul x -1.0)", "(fneg x)"),
    rule("(fmul.nnan.nsz x 0.0)", "0.0"),
    rule("(fmul (fneg x) (fneg y))", "(fmul x y)"),
    rule("(fmul (fabs x) (fabs x))", "(fmul x x)"),
    rule("(fmul.reassoc.nsz (fmul.reassoc x F) G)", "(fmul x (fmul F G))").when(|m| is_moderate(m.f()) && is_moderate(m.g())),
    rule("(fmul.reassoc.nnan.nsz (sqrt x) (sqrt x))", "x"),

    rule("(fdiv x 1.0)", "x"),
    rule("(fdiv x -1.0)", "(fneg x)"),
    rule("(fdiv.nnan x x)", "1.0"),
    rule("(fdiv (fneg x) (fneg y))", "(fdiv x y)"),
    rule("(fdiv x F)", "(fmul x (fdiv 1.0 F))").when(|m| is_moderate(m.f()) && m.f().to_bits().trailing_zeros() >= 52),
    rule("(fdiv.arcp x F)", "(fmul x (fdiv 1.0 F))").when(|m| is_moderate(m.f())),
];
