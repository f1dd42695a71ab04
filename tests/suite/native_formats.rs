//! Integers of odd and great widths, and the floating-point formats beyond `float` and `double`, in native code.

use num_bigint::BigInt;

use harness::Checks;

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

fn unsigned(value: BigInt, bits: u32) -> BigInt {
    value & (power(bits) - 1)
}

fn signed(value: &BigInt, bits: u32) -> BigInt {
    unsigned(value + power(bits - 1), bits) - power(bits - 1)
}

fn samples(bits: u32) -> Vec<BigInt> {
    let mut random = fastrand::Rng::with_seed(bits.into());
    let noise = (0..bits / 32 + 1).fold(BigInt::ZERO, |all, _| (all << 32) + random.u32(..));
    let values = [0.into(), 3.into(), (bits - 2).into(), (-1).into(), power(bits - 1), &noise >> (bits / 2), noise];
    values.map(|value| unsigned(value, bits)).into()
}

/// From the operands, unsigned and signed, and their width.
type Rule = fn([&BigInt; 2], [BigInt; 2], u32) -> Option<BigInt>;

fn count(value: &BigInt, bits: u32) -> Option<u32> {
    u32::try_from(value).ok().filter(|&count| count < bits)
}

fn clamped(value: BigInt, bits: u32) -> BigInt {
    value.clamp(-power(bits - 1), power(bits - 1) - 1)
}

#[test]
fn operations_and_intrinsics_are_right_at_odd_and_great_widths() {
    let overflow = |name| {
        format!(
            "%p = call {{ T, i1 }} @llvm.{name}.with.overflow(T %a, T %b)\n  %o = extractvalue {{ T, i1 }} %p, 1\n  %r = zext i1 %o to T"
        )
    };
    let (plain, call) = (|name| format!("%r = {name} T %a, %b"), |rest| format!("%r = call T @llvm.{rest}"));
    let rules: [(String, Rule); 26] = [
        (plain("add"), |[a, b], _, _| Some(a + b)),
        (plain("sub"), |[a, b], _, _| Some(a - b)),
        (plain("mul"), |[a, b], _, _| Some(a * b)),
        (plain("udiv"), |[a, b], _, _| a.checked_div(b)),
        (plain("urem"), |[a, b], _, _| a.checked_div(b).map(|_| a % b)),
        (plain("sdiv"), |_, [a, b], bits| a.checked_div(&b).filter(|quotient| *quotient < power(bits - 1))),
        (plain("srem"), |_, [a, b], bits| {
            a.checked_div(&b).filter(|quotient| *quotient < power(bits - 1)).map(|_| a % b)
        }),
        (plain("shl"), |[a, b], _, bits| Some(a << count(b, bits)?)),
        (plain("lshr"), |[a, b], _, bits| Some(a >> count(b, bits)?)),
        (plain("ashr"), |[_, b], [a, _], bits| Some(a >> count(b, bits)?)),
        (call("ctlz(T %a, i1 false)"), |[a, _], _, bits| Some((u64::from(bits) - a.bits()).into())),
        (call("cttz(T %a, i1 false)"), |[a, _], _, bits| Some(a.trailing_zeros().unwrap_or(bits.into()).into())),
        (call("ctpop(T %a)"), |[a, _], _, _| Some(a.magnitude().count_ones().into())),
        (call("bitreverse(T %a)"), |[a, _], _, bits| {
            Some((0..bits).fold(BigInt::ZERO, |all, bit| all * 2 + u8::from(a.bit(bit.into()))))
        }),
        (call("abs(T %a, i1 false)"), |_, [a, _], _| Some(a.magnitude().clone().into())),
        (call("smax(T %a, T %b)"), |_, [a, b], _| Some(a.max(b))),
        (call("ucmp(T %a, T %b)"), |[a, b], _, _| Some((a.cmp(b) as i8).into())),
        (call("fshl(T %a, T %b, T %b)"), |[a, b], _, bits| Some((a << bits | b) << count(&(b % bits), bits)? >> bits)),
        (call("fshr(T %a, T %b, T 3)"), |[a, b], _, bits| Some((a << bits | b) >> 3)),
        (call("sadd.sat(T %a, T %b)"), |_, [a, b], bits| Some(clamped(a + b, bits))),
        (call("usub.sat(T %a, T %b)"), |[a, b], _, _| Some((a - b).max(BigInt::ZERO))),
        (call("sshl.sat(T %a, T %b)"), |[_, b], [a, _], bits| Some(clamped(a << count(b, bits)?, bits))),
        (overflow("umul"), |[a, b], _, bits| Some(u8::from(a * b >= power(bits)).into())),
        (overflow("smul"), |_, [a, b], bits| Some(u8::from(clamped(&a * &b, bits) != a * b).into())),
        (overflow("ssub"), |_, [a, b], bits| Some(u8::from(clamped(&a - &b, bits) != a - b).into())),
        (
            "switch T %a, label %n [ T 3, label %y T -1, label %y ]\ny:\n  ret T 1\nn:\n  %r = add T 0, 0".to_owned(),
            |_, [a, _], _| Some(u8::from(a == 3.into() || a == (-1).into()).into()),
        ),
    ];
    let mut checks = Checks::default();
    for bits in [7, 33, 100, 128, 129, 320] {
        let (ty, values) = (format!("i{bits}"), samples(bits));
        for (body, rule) in &rules {
            let row = |a: &BigInt, b: &BigInt| {
                let result = rule([a, b], [signed(a, bits), signed(b, bits)], bits)?;
                Some([a.to_string(), b.to_string(), unsigned(result, bits).to_string()])
            };
            let seconds = &values[if body.contains("%b") { 1..7 } else { 0..1 }];
            checks.add(
                [&ty, &ty],
                &body.replace('T', &ty),
                values.iter().flat_map(|a| seconds.iter().filter_map(|b| row(a, b))),
            );
        }
    }
    checks.run();
}

fn double(value: f64) -> String {
    format!("0x{:016X}", value.to_bits())
}

type FloatRule = fn(f64, f64) -> f64;

/// `half` is left to the programs that clang compiles, since an older `cc` has no runtime functions for it.
#[test]
fn other_formats_agree_with_double_where_both_are_exact() {
    let rules: [(&str, FloatRule); 10] = [
        ("fadd T %x, %y", |a, b| a + b),
        ("fsub T %x, %y", |a, b| a - b),
        ("fmul T %x, %y", |a, b| a * b),
        ("fdiv T %x, %y", |a, b| a / b),
        ("frem T %x, %y", |a, b| a % b),
        ("fneg T %x", |a, _| -a),
        ("call T @llvm.copysign(T %x, T %y)", f64::copysign),
        ("call T @llvm.floor(T %x)", |a, _| a.floor()),
        ("call T @llvm.minimum(T %x, T %y)", |a, b| std::cmp::min_by(a, b, f64::total_cmp)),
        ("call T @llvm.maxnum(T %x, T %y)", |a, b| std::cmp::max_by(a, b, f64::total_cmp)),
    ];
    for ty in ["bfloat", "x86_fp80", "fp128"] {
        let mut checks = Checks::default();
        let (to, back) = if ty == "bfloat" { ("fptrunc", "fpext") } else { ("fpext", "fptrunc") };
        let operands = "%fa = fptrunc double %a to float\n  %fb = fptrunc double %b to float";
        let operands = format!("{operands}\n  %x = {to} float %fa to {ty}\n  %y = {to} float %fb to {ty}");
        for (operation, rule) in rules {
            let body = format!(
                "{operands}\n  %z = {}\n  %d = {back} {ty} %z to double\n  %r = bitcast double %d to i64",
                operation.replace('T', ty)
            );
            let pairs = [-2.5, -0.0, 0.0, 12.0].into_iter().flat_map(|a| [(a, 4.0), (a, -0.5)]);
            checks.add(
                ["double", "i64"],
                &body,
                pairs.map(|(a, b)| [double(a), double(b), rule(a, b).to_bits().to_string()]),
            );
        }
        for (outcomes, predicate) in (1..).zip("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split(' ')) {
            let rows = (0..)
                .zip([1.0, -3.0, 2.0, f64::NAN])
                .map(|(bit, b)| [double(1.0), double(b), (outcomes >> bit & 1).to_string()]);
            checks.add(["double", "i1"], &format!("{operands}\n  %r = fcmp {predicate} {ty} %x, %y"), rows);
        }
        for (value, class) in [(f64::NAN, 1), (f64::NEG_INFINITY, 2), (-0.0, 5), (3.0, 8)] {
            for (mask, holds) in [(1 << class, "true"), (0x3FF ^ 1 << class, "false")] {
                let body = format!("{operands}\n  %r = call i1 @llvm.is.fpclass({ty} %x, i32 {mask})");
                checks.add(["double", "i1"], &body, [[double(value), double(0.0), holds.to_owned()]]);
            }
        }
        checks.run();
    }
}

#[test]
fn conversions_to_and_from_integers_round_and_saturate() {
    conversions_are_right(&["double", "fp128"]);
    conversions_are_right(&["x86_fp80"]);
}

fn conversions_are_right(types: &[&str]) {
    let mut checks = Checks::default();
    for (ty, bits) in types.iter().flat_map(|&ty| [16, 64, 128, 200].map(|bits| (ty, bits))) {
        let integer = format!("i{bits}");
        let large: BigInt = power(bits - 2) + power(bits - 9);
        for (sign, value) in [("s", -&large), ("s", BigInt::from(-7)), ("u", &large * 2), ("u", BigInt::ZERO)] {
            let body = format!("%f = {sign}itofp {integer} %a to {ty}\n  %r = fpto{sign}i {ty} %f to {integer}");
            checks.add([&integer, &integer], &body, [[value.to_string(), "0".to_owned(), value.to_string()]]);
        }
        let widen = if ty == "double" { "bitcast" } else { "fpext" };
        for (sign, least, most) in [("s", -power(bits - 1), power(bits - 1) - 1), ("u", BigInt::ZERO, power(bits) - 1)]
        {
            let body = format!("%f = {widen} double %a to {ty}\n  %r = call {integer} @llvm.fpto{sign}i.sat({ty} %f)");
            let cases = [
                (f64::NAN, BigInt::ZERO),
                (-1e300, least),
                (2f64.powi(bits as i32), most),
                (7.9, 7.into()),
                (-0.9, BigInt::ZERO),
            ];
            checks.add(
                ["double", &integer],
                &body,
                cases.map(|(value, result)| [double(value), double(0.0), result.to_string()]),
            );
        }
    }
    // Halfway between two doubles but for the lowest bit, which is far below the top 128.
    let (tie, above) = (power(190) + power(137), power(190) + power(138));
    let rows = [(&tie + 1, above), (tie, power(190))]
        .map(|(value, result): (BigInt, BigInt)| [value.to_string(), "0".to_owned(), result.to_string()]);
    checks.add(["i200", "i200"], "%f = uitofp i200 %a to double\n  %r = fptoui double %f to i200", rows);
    checks.run();
}

#[test]
fn wide_and_repeated_initial_values_have_the_right_bytes() {
    let module = "target triple = \"x86_64-linux\"\n@data = global <{ i140, i136, <10 x i3>, <2 x i16> }> \
                  <{ i140 -2, i136 258, <10 x i3> splat (i3 1), <2 x i16> splat (i16 258) }>\n";
    let main = "extern unsigned char data[]; int printf(const char *, ...);\n\
                int main(void) { for (int i = 0; i < 72; i++) printf(\"%02x\", data[i]); }";
    let Some(finished) = harness::run_natively(module, main) else { return };
    assert_eq!(
        finished.success(),
        format!("{:0<64}{:0<64}4992240902010201", format!("fe{}0f", "ff".repeat(16)), "0201")
    );
}
