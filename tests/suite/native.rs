//! The back end's code, run. Arithmetic is held against Rust's own, at every kind of width.

use harness::{Checks, irlsp, run_emulated, run_natively, run_program, same_in_both_syntaxes};

const WIDTHS: [u32; 12] = [1, 5, 8, 16, 24, 32, 40, 63, 64, 65, 100, 128];

fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

fn samples(bits: u32) -> Vec<u128> {
    let (all, mut random) = (u128::MAX >> (128 - bits), fastrand::Rng::with_seed(bits.into()));
    vec![0, 1, all, all / 2, all / 2 + 1, u128::from(bits - 1), random.u128(..) & all]
}

type Binary = fn(u128, u128, u32) -> Option<u128>;

fn shift_count(count: u128, bits: u32) -> Option<u32> {
    u32::try_from(count).ok().filter(|&count| count < bits)
}

fn signed_quotient(a: u128, b: u128, bits: u32) -> Option<i128> {
    signed(a, bits).checked_div(signed(b, bits)).filter(|&quotient| signed(quotient as u128, bits) == quotient)
}

#[test]
fn integer_operations_are_right_at_every_width() {
    let operations: [(&str, Binary); 15] = [
        ("add", |a, b, _| Some(a.wrapping_add(b))),
        ("sub", |a, b, _| Some(a.wrapping_sub(b))),
        ("mul", |a, b, _| Some(a.wrapping_mul(b))),
        ("xor", |a, b, _| Some(a ^ b)),
        ("udiv", |a, b, _| a.checked_div(b)),
        ("urem", |a, b, _| a.checked_rem(b)),
        ("sdiv", |a, b, bits| signed_quotient(a, b, bits).map(|quotient| quotient as u128)),
        ("srem", |a, b, bits| signed_quotient(a, b, bits).map(|_| (signed(a, bits) % signed(b, bits)) as u128)),
        ("shl", |a, b, bits| Some(a << shift_count(b, bits)?)),
        ("lshr", |a, b, bits| Some(a >> shift_count(b, bits)?)),
        ("ashr", |a, b, bits| Some((signed(a, bits) >> shift_count(b, bits)?) as u128)),
        ("icmp ule", |a, b, _| Some((a <= b).into())),
        ("icmp sgt", |a, b, bits| Some((signed(a, bits) > signed(b, bits)).into())),
        ("icmp slt", |a, b, bits| Some((signed(a, bits) < signed(b, bits)).into())),
        ("icmp ne", |a, b, _| Some((a != b).into())),
    ];
    let mut checks = Checks::default();
    for (bits, (name, compute)) in WIDTHS.into_iter().flat_map(|bits| operations.map(|operation| (bits, operation))) {
        let (ty, values) = (format!("i{bits}"), samples(bits));
        let to = if name.starts_with("icmp") { "i1" } else { &ty };
        // The arguments are wider, with every spare bit set, so an operation that forgets to extend is caught.
        let dirty = |value: u128| (value | u128::MAX.checked_shl(bits).unwrap_or(0)).to_string();
        let row = |a, b| Some([dirty(a), dirty(b), (signed(compute(a, b, bits)?, bits)).to_string()]);
        let narrow = if bits < 128 { "trunc" } else { "bitcast" };
        let operands = format!("%x = {narrow} i128 %a to {ty}\n  %y = {narrow} i128 %b to {ty}");
        checks.add(
            ["i128", to],
            &format!("{operands}\n  %r = {name} {ty} %x, %y"),
            values.iter().flat_map(|&a| values.iter().filter_map(move |&b| row(a, b))),
        );
        for &b in &values[4..] {
            checks.add(
                ["i128", to],
                &format!("{operands}\n  %r = {name} {ty} %x, {b}"),
                values.iter().filter_map(|&a| row(a, b)),
            );
        }
    }
    checks.run();
}

#[test]
fn integer_intrinsics_are_right() {
    let intrinsics: [(&str, &str, Binary); 10] = [
        ("ctlz", "T %a, i1 false", |a, _, bits| Some((a.leading_zeros() + bits - 128).into())),
        ("cttz", "T %a, i1 false", |a, _, bits| Some(a.trailing_zeros().min(bits).into())),
        ("ctpop", "T %a", |a, _, _| Some(a.count_ones().into())),
        ("abs", "T %a, i1 false", |a, _, bits| Some(signed(a, bits).unsigned_abs())),
        ("smin", "T %a, T %b", |a, b, bits| Some(signed(a, bits).min(signed(b, bits)) as u128)),
        ("fshl", "T %a, T %b, T %b", |a, b, bits| Some((a << bits | b) << (b % u128::from(bits)) >> bits)),
        ("fshr", "T %a, T %a, T %b", |a, b, bits| Some((a << bits | a) >> (b % u128::from(bits)))),
        ("usub.sat", "T %a, T %b", |a, b, _| Some(a.saturating_sub(b))),
        ("uadd.sat", "T %a, T %b", |a, b, bits| Some((a + b).min((1 << bits) - 1))),
        ("ssub.sat", "T %a, T %b", |a, b, bits| {
            Some((signed(a, bits) - signed(b, bits)).clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1) as u128)
        }),
    ];
    let overflows: [(&str, Binary); 3] = [
        ("umul", |a, b, bits| Some(((a * b) >> bits != 0).into())),
        ("smul", |a, b, bits| {
            Some(signed(a, bits) * signed(b, bits)).map(|exact| (signed(exact as u128, bits) != exact).into())
        }),
        ("sadd", |a, b, bits| {
            Some(signed(a, bits) + signed(b, bits)).map(|exact| (signed(exact as u128, bits) != exact).into())
        }),
    ];
    let mut checks = Checks::default();
    for bits in [8, 16, 32, 64] {
        let (ty, values) = (format!("i{bits}"), samples(bits));
        let rows = |compute: Binary| {
            values
                .iter()
                .flat_map(|&a| {
                    values.iter().filter_map(move |&b| {
                        Some([a, b, compute(a, b, bits)? & ((1 << bits) - 1)].map(|n| n.to_string()))
                    })
                })
                .collect::<Vec<_>>()
        };
        for (name, arguments, compute) in intrinsics {
            checks.add(
                [&ty, &ty],
                &format!("%r = call {ty} @llvm.{name}.{ty}({})", arguments.replace('T', &ty)),
                rows(compute),
            );
        }
        for (name, compute) in overflows {
            let body = format!(
                "%p = call {{ {ty}, i1 }} @llvm.{name}.with.overflow.{ty}({ty} %a, {ty} %b)\n  %r = extractvalue {{ {ty}, i1 }} %p, 1"
            );
            checks.add([&ty, "i1"], &body, rows(compute));
        }
    }
    checks.run();
}

#[test]
fn division_by_a_constant_is_exact_at_the_edges() {
    let mut checks = Checks::default();
    for bits in [7, 8, 16, 32, 33, 63, 64] {
        let (ty, all) = (format!("i{bits}"), u128::MAX >> (128 - bits));
        for divisor in
            [2, 3, 7, 10, 14, 24, 64, 641, 1 << 31, 1_000_000_007, 1 << 40, all / 2, all / 2 + 1, all - 6, all - 3]
        {
            let divisor = divisor & all;
            let multiples = [divisor, all / divisor.max(1) * divisor, all / 2 / divisor.max(1) * divisor];
            let near = multiples
                .into_iter()
                .flat_map(|multiple| [multiple, multiple.wrapping_sub(1), multiple.wrapping_neg()]);
            let dividends: Vec<u128> = samples(bits).into_iter().chain(near.map(|value| value & all)).collect();
            for name in ["udiv", "urem", "sdiv", "srem", "udiv exact", "sdiv exact"] {
                let row = |&a: &u128| {
                    let [x, y] = [a, divisor]
                        .map(|value| if name.starts_with('s') { signed(value, bits) } else { value as i128 });
                    let (quotient, remainder) = (x.checked_div(y)?, x % y);
                    let result = if name.ends_with("rem") { remainder } else { quotient };
                    (remainder == 0 || !name.ends_with("exact"))
                        .then(|| [a, 0, result as u128 & all].map(|n| n.to_string()))
                };
                checks.add([&ty, &ty], &format!("%r = {name} {ty} %a, {divisor}"), dividends.iter().filter_map(row));
            }
        }
    }
    checks.run();
}

#[test]
fn a_branch_on_several_compares_takes_the_right_way() {
    let mut checks = Checks::default();
    let pairs = || (0..4).flat_map(|a| (0..4).map(move |b| (a, b)));
    let compares = "%x = icmp ugt i8 %a, 1\n  %y = icmp ne i8 %b, 2\n  %m = and i8 %a, %b\n  %z = icmp eq i8 %m, 0";
    type Junction = fn(bool, bool, bool) -> bool;
    let cases: [(&str, Junction); 3] = [
        ("%t = and i1 %x, %y\n  %c = select i1 %t, i1 %z, i1 false", |x, y, z| x && y && z),
        ("%t = or i1 %x, %y\n  %c = select i1 %z, i1 true, i1 %t", |x, y, z| x || y || z),
        ("%n = xor i1 %x, true\n  %t = and i1 %n, %y\n  %c = or i1 %t, %z", |x, y, z| !x && y || z),
    ];
    for (junction, holds) in cases {
        let body = format!(
            "{compares}\n  {junction}\n  br i1 %c, label %yes, label %end\nyes:\n  br label %end\nend:\n  %r = phi i8 [ 9, %yes ], [ %b, %0 ]"
        );
        let row =
            |(a, b): (u8, u8)| [a, b, if holds(a > 1, b != 2, a & b == 0) { 9 } else { b }].map(|n| n.to_string());
        checks.add(["i8", "i8"], &body, pairs().map(row));
    }
    checks.run();
}

#[test]
fn tail_calls_inline_assembly_and_wide_atomics_work() {
    let Some(finished) = run_natively(include_str!("../cases/native/special.ll"), "") else { return };
    assert_eq!(
        finished.success(),
        "tail 10000000 20000003\nforwarded 7 2.5\nasm 12 1 30 5\natomic 4 1 3.5\ncopy 8 15 13\n"
    );
}

#[test]
fn float_compares_and_conversions_are_right_with_nan_and_at_the_limits() {
    let values = [f64::NAN, -0.0, 0.0, 1.5, f64::NEG_INFINITY, f64::MIN_POSITIVE / 2.0];
    let hex = |value: f64| format!("0x{:016X}", value.to_bits());
    let mut checks = Checks::default();
    for (outcomes, predicate) in
        "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(' ').enumerate()
    {
        let holds =
            |a: f64, b: f64| outcomes >> a.partial_cmp(&b).map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]) & 1;
        let rows = || values.into_iter().flat_map(|a| values.map(|b| [hex(a), hex(b), holds(a, b).to_string()]));
        let compare = format!("%c = fcmp {predicate} double %a, %b");
        checks.add(["double", "i8"], &format!("{compare}\n  %r = zext i1 %c to i8"), rows());
        checks.add(
            ["double", "i8"],
            &format!("{compare}\n  %s = select i1 %c, float 1.0, float 0.0\n  %r = fptosi float %s to i8"),
            rows(),
        );
        for weights in ["i32 1, i32 99", "i32 99, i32 1"] {
            let branch = format!("br i1 %c, label %y, label %n, !prof !{{!\"branch_weights\", {weights}}}");
            checks.add(
                ["double", "i8"],
                &format!("{compare}\n  {branch}\ny:\n  ret i8 1\nn:\n  %r = add i8 0, 0"),
                rows(),
            );
        }
    }
    let classes = [1, 5, 6, 8, 2, 7];
    for mask in [0x3, 0x60, 0x204, 0x198] {
        let rows = values
            .into_iter()
            .zip(classes)
            .map(|(value, class)| [hex(value), hex(0.0), (mask >> class & 1).to_string()]);
        checks.add(["double", "i1"], &format!("%r = call i1 @llvm.is.fpclass.f64(double %a, i32 {mask})"), rows);
    }
    for bits in [32, 64, 128] {
        let ty = format!("i{bits}");
        let rows = samples(bits).into_iter().map(|a| [a.to_string(), "0".to_owned(), (a as f32).to_bits().to_string()]);
        checks.add([&ty, "i32"], &format!("%f = uitofp {ty} %a to float\n  %r = bitcast float %f to i32"), rows);
        let rows =
            samples(bits).into_iter().map(|a| a as f64 * 0.99).map(|a| [hex(a), hex(0.0), (a as u128).to_string()]);
        checks.add(["double", &ty], &format!("%r = fptoui double %a to {ty}"), rows);
    }
    checks.run();
}

#[test]
fn a_switch_finds_dense_sparse_and_wide_cases() {
    let mut checks = Checks::default();
    let cases: Vec<i128> =
        (-3..9).filter(|&case| case != 4).chain([i64::MIN.into(), 100, 1000, 1 << 40, i64::MAX.into()]).collect();
    for ty in ["i64", "i128"] {
        let arms: String = (0..cases.len()).map(|arm| format!("a{arm}:\n  br label %end\n")).collect();
        let table: String =
            cases.iter().enumerate().map(|(arm, case)| format!("{ty} {case}, label %a{arm} ")).collect();
        let entries: String = (0..cases.len()).map(|arm| format!(", [ {arm}, %a{arm} ]")).collect();
        let probes = cases.iter().flat_map(|&case| [case, i128::from((case as i64).wrapping_add(1))]);
        let rows = probes.map(|probe| {
            [probe.to_string(), "0".to_owned(), cases.iter().position(|&case| case == probe).unwrap_or(99).to_string()]
        });
        checks.add(
            [ty, "i8"],
            &format!("switch {ty} %a, label %end [ {table}]\n{arms}end:\n  %r = phi i8 [ 99, %0 ]{entries}"),
            rows,
        );
    }
    checks.run();
}

#[test]
fn a_narrow_switch_finds_runs_of_cases_on_both_sides_of_zero() {
    let mut checks = Checks::default();
    let arm = |case: i32| {
        [(-9, 1), (-8, 1), (-7, 1), (-5, 2), (-3, 1), (-2, 2), (-1, 1), (0, 1), (1, 1), (40, 2)]
            .into_iter()
            .find(|entry| entry.0 == case)
    };
    for (ty, least) in ["i7", "i16", "i32"].into_iter().flat_map(|ty| [(ty, -9), (ty, -1)]) {
        let table: String =
            (least..50).filter_map(arm).map(|(case, arm)| format!("{ty} {case}, label %a{arm} ")).collect();
        let body = format!(
            "switch {ty} %a, label %end [ {table}]\na1:\n  ret i8 1\na2:\n  ret i8 2\nend:\n  %r = add i8 0, 0"
        );
        let row =
            |probe| [probe, 0, arm(probe).filter(|_| probe >= least).map_or(0, |entry| entry.1)].map(|n| n.to_string());
        checks.add([ty, "i8"], &body, (-11..42).map(row));
    }
    checks.run();
}

#[test]
fn memory_atomics_and_indirect_branches_work() {
    let module = include_str!("../cases/native/memory.ll");
    for finished in run_emulated(module, "").into_iter().chain([run_program(module)]) {
        assert_eq!(finished.success(), "7 -1 16777215 0 | 5 9 9 6 1 | 321 3\n");
    }
}

#[test]
fn values_reach_across_indirect_branches_that_list_different_targets() {
    let module = include_str!("../cases/native/dispatch.ll");
    for finished in run_emulated(module, "").into_iter().chain([run_program(module)]) {
        assert_eq!(finished.success(), "8 16 3 7.5 10\n");
    }
}

#[test]
fn calls_follow_the_c_convention_both_ways() {
    let Some(finished) =
        run_natively(include_str!("../cases/native/calls.ll"), include_str!("../cases/native/calls.c"))
    else {
        return;
    };
    assert_eq!(finished.success(), include_str!("../cases/native/calls.expected"));
}

#[test]
fn each_class_of_argument_goes_to_c_and_comes_back() {
    let (module, helpers) = (include_str!("../cases/native/classes.ll"), include_str!("../cases/native/classes.c"));
    let Some(finished) = run_natively(module, helpers) else { return };
    assert_eq!(finished.success(), "x87 -1.25 4.5 -3.0\nquad 7.5\nvector 45.0 48.0\nwide 3 28\naligned 0 6\n");
}

#[test]
fn both_syntaxes_assemble_to_the_same_bytes_whatever_the_names() {
    let module =
        include_str!("../cases/native/calls.ll").replace("@thread", "@rax").replace("@unwinds", "@\"offset of; x\"");
    let others = [include_str!("../cases/native/classes.ll"), include_str!("../cases/native/special.ll")];
    others.into_iter().chain([&module[..]]).for_each(same_in_both_syntaxes);
}

#[test]
fn what_the_back_end_lacks_is_an_error_at_its_line() {
    for (module, words) in [
        (
            "define void @f(ptr %p) {\n  store ppc_fp128 zeroinitializer, ptr %p\n  ret void\n}",
            "a value of type `ppc_fp128`",
        ),
        ("define void @f(ptr %p) {\n  load <vscale x 4 x i32>, ptr %p\n  ret void\n}", "`<vscale x 4 x i32>`"),
        ("define void @f() {\n  call void asm \"\", \"{st}\"(double 1.0)\n  ret void\n}", "the constraint `{st}`"),
        (
            "define void @f(ptr %g) {\n  call void %g(<4 x i1> poison)\n  ret void\n}",
            "`<4 x i1>` in a call that may leave",
        ),
        (
            "\ndefine <16 x float> @f() \"target-features\"=\"+avx512f\" {\n  ret <16 x float> poison\n}",
            "`<16 x float>` to or from another module with AVX-512",
        ),
        (
            "define void @f(ptr %g) \"target-features\"=\"+avx512f\" {\n  call { <8 x i64> } %g()\n  ret void\n}",
            "in a call that may leave",
        ),
        ("define void @f() {\n  call ghccc void @f()\n  ret void\n}", "the calling convention `ghccc`"),
        ("\ntarget triple = \"riscv64-linux-gnu\"", "the target `riscv64-linux-gnu`"),
        ("\n@\"a\\0A.text\" = global i8 0", "which an assembler cannot spell"),
    ] {
        let finished = irlsp(["asm", "-"], module);
        assert!(finished.status == Some(2) && finished.stdout.is_empty(), "{finished:#?}");
        assert!(finished.stderr.contains(words) && finished.stderr.contains("<stdin>:2:"), "{}", finished.stderr);
    }
}

#[test]
fn sections_and_macros_of_module_assembly_last_beyond_their_line() {
    let module = r#"module asm ".data"
        module asm "cell: .long 5"
        module asm ".macro add_seven to"
        module asm "addl $7, \5Cto"
        module asm ".endm"
        @cell = external dso_local global i32
        define i32 @main() {
          call void asm "add_seven $0", "=*m"(ptr elementtype(i32) @cell)
          %status = load i32, ptr @cell
          ret i32 %status
        }"#;
    assert!(run_natively(module, "").is_none_or(|finished| finished.status == Some(12)));
    same_in_both_syntaxes(module);
}

#[test]
fn inline_copies_call_nothing_and_named_sections_may_mix_constants_with_variables() {
    let module = "@from = constant [100 x i8] zeroinitializer, section \"mine\"\n@to = global [100 x i8] undef, section \"mine\"\n\
        define i32 @main() {\n  call void @llvm.memcpy.inline.p0.p0.i64(ptr @to, ptr @from, i64 100, i1 false)\n  \
        call void @llvm.memset.inline.p0.i64(ptr @to, i8 9, i64 70, i1 false)\n  \
        %last = getelementptr <30 x i24>, ptr @to, i64 0, i64 23\n  %bytes = load i16, ptr %last, align 1\n  %status = zext i16 %bytes to i32\n  ret i32 %status\n}";
    assert!(!irlsp(["asm", "-"], module).success().contains("call"));
    // `lli` cannot write to a section that also holds a constant.
    assert!(run_natively(module, "").is_none_or(|finished| finished.status == Some(9)));
}
