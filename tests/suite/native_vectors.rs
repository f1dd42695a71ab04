//! Vector code is held against the same operation done on each lane as a scalar, or computed here.

use std::fmt::Write;

use harness::{Finished, run_emulated, run_natively, same_in_both_syntaxes};

const LENGTHS: [usize; 7] = [1, 2, 3, 4, 8, 16, 20];
const WIDTHS: [u32; 7] = [1, 5, 8, 16, 32, 64, 128];

/// A module whose `main` prints the number of each case whose two results differ.
#[derive(Default)]
struct Cases {
    functions: String,
    main: String,
    names: Vec<String>,
}

fn inputs(seed: u64) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pick =
        || [0, 1, u64::MAX, 0x8000_0000_8000_8080, 0x7FFF_FFFF, random.u64(..), random.u64(..)][random.usize(..7)];
    (0..64).map(|_| pick()).collect()
}

fn list(values: impl IntoIterator<Item = impl std::fmt::Display>, ty: &str) -> String {
    values.into_iter().map(|value| format!("{ty} {value}")).collect::<Vec<_>>().join(", ")
}

/// `[i8]` is that type, or a vector of it; `[i8 3]` is 3, in each lane.
fn spell(template: &str, len: Option<usize>) -> String {
    let (start, rest) = template.split_once('[').unwrap_or((template, ""));
    let Some((inner, rest)) = rest.split_once(']') else { return start.to_owned() };
    let spelled = match (inner.split_once(' '), len) {
        (Some(_), Some(_)) => format!("splat ({inner})"),
        (Some((_, number)), None) => number.to_owned(),
        (None, Some(len)) => format!("<{len} x {inner}>"),
        (None, None) => inner.to_owned(),
    };
    [start, &spelled, &spell(rest, len)].concat()
}

impl Cases {
    /// A function that reads `%a` and `%b`, of `len` times `i64`, and writes `%r`, of `out` times.
    fn function(&mut self, len: Option<usize>, out: Option<usize>, body: &str) -> String {
        let name = format!("@f{}", self.functions.len());
        let reads = spell("%a = load [i64], ptr %p, align 8\n  %b = load [i64], ptr %q, align 8", len);
        let writes = spell("store [i64] %r, ptr %out, align 8", out);
        writeln!(
            self.functions,
            "define void {name}(ptr %p, ptr %q, ptr %out) #0 {{\n  {reads}\n  {body}\n  {writes}\n  ret void\n}}"
        )
        .unwrap();
        name
    }

    fn check(&mut self, name: String, vector: &str, scalar: &str, len: usize) {
        writeln!(self.main, "  call void @check(i32 {}, ptr {vector}, ptr {scalar}, i64 {len})", self.names.len())
            .unwrap();
        self.names.push(name);
    }

    fn like_scalars(&mut self, template: &str) {
        let scalar = self.function(None, None, &spell(template, None));
        for len in LENGTHS {
            let body = spell(template, Some(len));
            let vector = self.function(Some(len), Some(len), &body);
            self.check(body, &vector, &scalar, len);
        }
    }

    fn gives(&mut self, len: usize, body: &str, expected: &[u64]) {
        let (table, out) = (format!("@expected{}", self.names.len()), Some(expected.len()));
        writeln!(self.functions, "{table} = constant [{} x i64] [{}]", expected.len(), list(expected, "i64")).unwrap();
        let look_up = format!(
            "%n = ptrtoint ptr %p to i64\n  %i = sub i64 %n, ptrtoint (ptr @a to i64)\n  %e = getelementptr i8, ptr {table}, i64 %i\n  %r = load i64, ptr %e"
        );
        let (vector, scalar) = (self.function(Some(len), out, body), self.function(None, None, &look_up));
        self.check(body.to_owned(), &vector, &scalar, expected.len());
    }

    /// For each level of vector instructions that this machine has, and for NEON.
    fn run(&self) {
        if !self.functions.contains("x86_fp80") {
            self.run_for("cortex-a72", run_emulated);
        }
        #[cfg(target_arch = "x86_64")]
        for (cpu, is_here) in [
            ("x86-64", true),
            ("x86-64-v2", is_x86_feature_detected!("sse4.2")),
            ("sandybridge", is_x86_feature_detected!("avx")),
            ("x86-64-v3", is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")),
        ] {
            if is_here {
                same_in_both_syntaxes(&self.run_for(cpu, run_natively));
            }
        }
    }

    /// Gives the module.
    fn run_for(&self, cpu: &str, run: fn(&str, &str) -> Option<Finished>) -> String {
        let [a, b] = [1, 2].map(|seed| list(inputs(seed), "i64"));
        let data = format!(
            "@a = global [64 x i64] [{a}]\n@b = global [64 x i64] [{b}]\ndeclare void @check(i32, ptr, ptr, i64)\n\
             attributes #0 = {{ \"target-cpu\"=\"{cpu}\" }}\n"
        );
        let module = format!("{data}{}define i32 @main() {{\n{}  ret i32 0\n}}\n", self.functions, self.main);
        let check = "#include <stdio.h>\nextern long a[], b[];\ntypedef void work(long *, long *, long *);\n\
            void check(int id, work *vector, work *scalar, long len) {\n  long all[64], one;\n  vector(a, b, all);\n  \
            for (int i = 0; i < len; i++) {\n    scalar(a + i, b + i, &one);\n    if (one != all[i]) { printf(\"%d \", id); return; }\n  }\n}\n";
        let wrong = run(&module, check).map(|finished| finished.success()).unwrap_or_default();
        let wrong: Vec<&str> =
            wrong.split_whitespace().map(|id| &self.names[id.parse::<usize>().unwrap()][..]).collect();
        assert!(
            wrong.is_empty(),
            "{} are wrong for {cpu}:\n  {}",
            wrong.len(),
            wrong[..wrong.len().min(6)].join("\n\n  ")
        );
        module
    }
}

fn resize(from: u32, to: u32) -> &'static str {
    ["trunc", "bitcast", "zext"][(to.cmp(&from) as i8 + 1) as usize]
}

/// `%x` and `%y` are the inputs at this width, and `%z` is the result. `T` is their element type.
fn at_width(bits: u32, body: &str) -> String {
    let (cut, back) = (resize(64, bits), resize(bits, 64));
    format!("%x = {cut} [i64] %a to [T]\n  %y = {cut} [i64] %b to [T]\n  {body}\n  %r = {back} [T] %z to [i64]")
        .replace('T', &format!("i{bits}"))
}

#[test]
fn integer_vectors_act_as_their_lanes_do() {
    let mut cases = Cases::default();
    for bits in WIDTHS {
        let binary = ["add", "sub", "mul", "xor"].map(|name| format!("%z = {name} [T] %x, %y"));
        let shifts = ["shl", "lshr", "ashr"].map(|name| format!("%z = {name} [T] %x, [T {}]", bits / 2));
        let compares = ["eq", "ne", "ult", "sge", "sgt"].map(|name| {
            format!("%c = icmp {name} [T] %x, %y\n  %n = xor [T] %y, [T -1]\n  %z = select [i1] %c, [T] %x, [T] %n")
        });
        let calls =
            ["umin", "smax", "uadd.sat", "ssub.sat"].map(|name| format!("%z = call [T] @llvm.{name}([T] %x, [T] %y)"));
        let others = [
            "%d = or [T] %y, [T 1]\n  %z = urem [T] %x, %d",
            "%z = call [T] @llvm.abs([T] %x, i1 false)",
            "%z = call [T] @llvm.ctpop([T] %x)",
            "%z = call [T] @llvm.fshl([T] %x, [T] %y, [T] [T 1])",
            "%z = call [T] @llvm.fshr([T] %x, [T] %y, [T] %y)",
            "%s = call { [T], [i1] } @llvm.uadd.with.overflow([T] %x, [T] %y)\n  %c = extractvalue { [T], [i1] } %s, 1\n  %z = select [i1] %c, [T] %x, [T] %y",
            "%m = alloca [T]\n  store [T] %x, ptr %m\n  %l = load [T], ptr %m\n  %z = freeze [T] %l",
        ];
        let extensions = [8, 32].into_iter().filter(|&to| to > bits).map(|to| {
            format!("%w = sext [T] %x to [i{to}]\n  %h = lshr [i{to}] %w, [i{to} 7]\n  %z = trunc [i{to}] %h to [T]")
        });
        let all = [&binary[..], &shifts, &compares, &calls, &others.map(str::to_owned)].concat();
        all.into_iter().chain(extensions).for_each(|body| cases.like_scalars(&at_width(bits, &body)));
    }
    cases.like_scalars("%g = getelementptr i32, ptr null, [i64] %a\n  %h = getelementptr i8, [ptr] %g, i64 3\n  %r = ptrtoint [ptr] %h to [i64]");
    cases.run();
}

#[test]
fn float_vectors_act_as_their_lanes_do() {
    for ty in ["float", "double", "x86_fp80"] {
        let mut cases = Cases::default();
        let binary = ["fadd", "fsub", "fmul", "fdiv"].map(|name| format!("%z = {name} [T] %x, %y"));
        let compares = ["oeq", "ogt", "ole", "one", "ord", "ult", "uge", "une"].map(|name| {
            format!("%n = fdiv [T] %x, %x\n  %c = fcmp {name} [T] %n, %y\n  %z = select [i1] %c, [T] %x, [T] %y")
        });
        let others = [
            "%z = fneg [T] %x",
            "%z = call [T] @llvm.copysign([T] %y, [T] %x)",
            "%z = call [T] @llvm.sqrt([T] %y)",
            "%z = call [T] @llvm.fmuladd([T] %x, [T] %y, [T] %x)",
            "%z = call [T] @llvm.minnum([T] %x, [T] %y)",
        ];
        for body in [&binary[..], &compares, &others.map(str::to_owned)].concat() {
            let operands = "%i = trunc [i64] %a to [i16]\n  %j = trunc [i64] %b to [i8]\n  %k = or [i8] %j, [i8 1]\n  \
                %x = sitofp [i16] %i to [T]\n  %y = uitofp [i8] %k to [T]";
            cases.like_scalars(
                &format!("{operands}\n  {body}\n  %w = fptosi [T] %z to [i32]\n  %r = sext [i32] %w to [i64]")
                    .replace('T', ty),
            );
        }
        cases.run();
    }
}

#[test]
fn lanes_are_moved_and_reduced_rightly() {
    let (mut cases, mut random) = (Cases::default(), fastrand::Rng::with_seed(3));
    for (bits, len) in WIDTHS.into_iter().flat_map(|bits| LENGTHS.map(|len| (bits, len))) {
        let all = u64::MAX >> 64u32.saturating_sub(bits);
        let [x, y] = [1, 2].map(|seed| inputs(seed)[..len].iter().map(|value| value & all).collect::<Vec<u64>>());
        let (both, whole) = ([&x[..], &y[..]].concat(), at_width(bits, "\0"));
        let (start, end) = whole.split_once('\0').unwrap();
        let mut gives = |body: String, expected: &[u64]| {
            let middle = spell(&format!("{start}{}", body.replace('T', &format!("i{bits}"))), Some(len));
            cases.gives(len, &(middle + &spell(end, Some(expected.len()))), expected);
        };
        let mut masks: Vec<Vec<usize>> = vec![
            (0..len).rev().collect(),
            vec![len - 1; len],
            (len / 2..len).collect(),
            (0..2 * len).collect(),
            (0..2 * len).map(|index| index / 2 + index % 2 * len).collect(),
        ];
        masks.extend([len, 4, 4].map(|count| (0..count).map(|_| random.usize(..2 * len)).collect()));
        for mask in masks {
            let expected: Vec<u64> = mask.iter().map(|&index| both[index]).collect();
            gives(
                format!("%z = shufflevector [T] %x, [T] %y, <{} x i32> <{}>", mask.len(), list(&mask, "i32")),
                &expected,
            );
        }
        let (from, to) = (random.usize(..len), random.usize(..len));
        let moved: Vec<u64> = (0..len).map(|index| if index == to { y[from] } else { x[index] }).collect();
        gives(format!("%e = extractelement [T] %y, i32 {from}\n  %z = insertelement [T] %x, T %e, i32 {to}"), &moved);
        gives(
            format!(
                "%i = add i8 {from}, 0\n  %j = add i8 {to}, 0\n  %e = extractelement [T] %y, i8 %i\n  %z = insertelement [T] %x, T %e, i8 %j"
            ),
            &moved,
        );
        let shifted: Vec<u64> = x[1..].iter().copied().chain([0]).collect();
        let joined = format!("i{}", bits as usize * len);
        if len > 1 {
            gives(
                format!(
                    "%w = bitcast [T] %x to {joined}\n  %s = lshr {joined} %w, {bits}\n  %z = bitcast {joined} %s to [T]"
                ),
                &shifted,
            );
        }
        let sum = x.iter().fold(0u64, |sum, &lane| sum.wrapping_add(lane)) & all;
        for (name, total) in
            [("add", sum), ("umax", *x.iter().max().unwrap()), ("or", x.iter().fold(0, |any, lane| any | lane))]
        {
            gives(
                format!(
                    "%t = call T @llvm.vector.reduce.{name}([T] %x)\n  %z = insertelement <1 x T> poison, T %t, i32 0"
                ),
                &[total],
            );
        }
        let (first, last) = (y.iter().position(|&lane| lane != 0), y.iter().rposition(|lane| lane & 1 == 1));
        let alone = "%z = insertelement <1 x T> poison, T %t, i32 0";
        if bits >= 8 {
            gives(
                format!("%t = call T @llvm.experimental.cttz.elts([T] %y, i1 false)\n  {alone}"),
                &[first.unwrap_or(len) as u64],
            );
        }
        let active = "%c = trunc [i64] %b to [i1]\n  %t = call T @llvm.experimental.vector.extract.last.active([T] %x, [i1] %c, T 0)";
        gives(format!("{active}\n  {alone}"), &[last.map_or(0, |index| x[index])]);
        if bits % 8 == 0 {
            let chosen: Vec<u64> = (0..len).map(|index| if y[index] & 1 == 1 { y[index] } else { x[index] }).collect();
            let masked = "%m = alloca [T]\n  store [T] %x, ptr %m\n  %c = trunc [T] %y to [i1]\n  \
                call void @llvm.masked.store([T] %y, ptr align 1 %m, [i1] %c)\n  %z = call [T] @llvm.masked.load(ptr align 1 %m, [i1] %c, [T] %x)";
            gives(masked.to_owned(), &chosen);
        }
    }
    cases.run();
}
