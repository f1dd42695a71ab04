//! Calls between our AArch64 code and `llc`'s, both ways, with random signatures.
//!
//! Apple's code is held to `llc`'s in the same way. It names no data, so its instructions alone make a Linux program.

use std::fmt::Write;

use harness::{AARCH64, Scratch, irlsp, link_and_emulate, optional_tool, run};

const SIGNATURES: usize = 120;
#[rustfmt::skip]
const TYPES: [&str; 34] = [
    "<1 x i64>", "<1 x double>",
    "i1", "i8", "i16", "i24", "i32", "i64", "i64", "ptr", "i128", "i100", "i256", "half", "float", "double", "double", "fp128",
    "<2 x i32>", "<8 x i8>", "<4 x float>", "<3 x i32>", "<8 x i32>", "[2 x i64]", "[1 x i128]", "[2 x ptr]", "[3 x i32]",
    "[3 x float]", "[4 x double]", "[3 x half]", "[2 x <4 x i32>]", "[2 x <2 x float>]", "{ i8, i16, double }", "{ i64, i128 }",
];
const UNNAMED_TYPES: [&str; 7] = ["i32", "i64", "double", "ptr", "i128", "<4 x float>", "<2 x i32>"];

/// Values are read from the first page, and written to the second, 64 bytes apart.
const MAIN: &str = r#"#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
void all(void) __asm__("PREFIXall");
void show(void) __asm__("PREFIXshow");
static unsigned char *pages;
void show(void) {
  for (int i = 0; i < 64 * 32; i++) printf(i % 64 ? "%x" : " %x", pages[4096 + i]);
  memset(pages + 4096, 0, 4096);
  puts("");
}
int main(void) {
  pages = mmap((void *)0x10000000, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  for (unsigned i = 0; i < 4096; i++) pages[i] = i * 2654435761u >> 13;
  all();
}
"#;

fn place(page: usize, index: usize) -> String {
    format!("ptr inttoptr (i64 {} to ptr)", 0x1000_0000 + 4096 * page + 64 * index)
}

/// An `i1` comes from a byte whose other bits may be set.
fn read(name: &str, ty: &str, index: usize) -> String {
    match ty {
        "i1" => format!("  {name}.byte = load i8, {}\n  {name} = trunc i8 {name}.byte to i1\n", place(0, index)),
        _ => format!("  {name} = load {ty}, {}\n", place(0, index)),
    }
}

fn write(name: &str, ty: &str, index: usize) -> String {
    let (cast, wider) = match ty {
        "i1" | "i24" => ("zext", "i64"),
        "i100" => ("zext", "i128"),
        _ => return format!("  store {ty} {name}, {}\n", place(1, index)),
    };
    format!("  {name}.wide = {cast} {ty} {name} to {wider}\n  store {wider} {name}.wide, {}\n", place(1, index))
}

/// The callers' module, the callees' module, and each signature.
fn modules(is_apple: bool) -> (String, String, Vec<String>) {
    let mut random = fastrand::Rng::with_seed(is_apple.into());
    let [mut callers, mut callees, mut all]: [String; 3] = Default::default();
    let mut signatures = Vec::new();
    for id in 0..SIGNATURES {
        let named: Vec<&str> = (0..random.usize(1..20)).map(|_| TYPES[random.usize(..TYPES.len())]).collect();
        // `llc` has `va_arg` only for Apple.
        let count = if is_apple && id % 3 == 0 { random.usize(1..8) } else { 0 };
        let unnamed: Vec<&str> = (0..count).map(|_| UNNAMED_TYPES[random.usize(..UNNAMED_TYPES.len())]).collect();
        let (result, rest) = (TYPES[random.usize(..TYPES.len())], if unnamed.is_empty() { "" } else { ", ..." });
        let types = || named.iter().chain(&unnamed).enumerate();
        let list =
            |count: usize| types().take(count).map(|(n, ty)| format!("{ty} %a{n}")).collect::<Vec<_>>().join(", ");
        let signature = format!("{result} @callee{id}({}{rest})", list(named.len()));

        writeln!(callees, "define {signature} {{\n  %list = alloca ptr").unwrap();
        callees.extend((count > 0).then_some("  call void @llvm.va_start.p0(ptr %list)\n"));
        callees.extend(types().skip(named.len()).map(|(n, ty)| format!("  %a{n} = va_arg ptr %list, {ty}\n")));
        callees.extend(types().map(|(n, ty)| write(&format!("%a{n}"), ty, n)));
        writeln!(callees, "{}  ret {result} %r\n}}", read("%r", result, 31)).unwrap();

        writeln!(callers, "declare {signature}\ndefine internal void @caller{id}() {{").unwrap();
        callers.extend(types().map(|(n, ty)| read(&format!("%a{n}"), ty, n)));
        writeln!(callers, "  %r = call {result} ({}{rest}) @callee{id}({})", named.join(", "), list(usize::MAX))
            .unwrap();
        writeln!(callers, "{}  ret void\n}}", write("%r", result, 31)).unwrap();
        writeln!(all, "  call void @caller{id}()\n  call void @show()").unwrap();
        signatures.push(format!("{signature} with {unnamed:?}"));
    }
    (format!("{callers}declare void @show()\ndefine void @all() {{\n{all}  ret void\n}}\n"), callees, signatures)
}

/// Only the instructions, the labels, and who may see those.
fn without_mach_o(assembly: &str) -> String {
    let lines = assembly.lines().map(|line| line.split(';').next().unwrap().trim());
    lines.filter(|line| !line.starts_with('.') || line.starts_with(".globl")).map(|line| format!("{line}\n")).collect()
}

fn calls_agree(triple: &str, is_apple: bool) -> Option<()> {
    let ((callers, callees, signatures), scratch) = (modules(is_apple), Scratch::default());
    let object = |name: &str, module: &str, is_ours: bool| {
        let assembly = match is_ours {
            true => irlsp(["asm", "-", "--backend", "builtin", "--target", triple], module),
            false => run(optional_tool("llc-22")?.args(["-mtriple", triple, "-O1", "--relocation-model=pic"]), module),
        };
        let (text, path) = (assembly.success(), scratch.path(&format!("{name}-{is_ours}.o")));
        let mut assembler = optional_tool("llvm-mc-22")?;
        let text = if is_apple { without_mach_o(&text) } else { text };
        run(assembler.args(["-triple", AARCH64, "-filetype=obj", "-o"]).arg(&path), &text).success();
        Some(path)
    };
    let callers = [object("callers", &callers, false)?, object("callers", &callers, true)?];
    let callees = [object("callees", &callees, false)?, object("callees", &callees, true)?];
    let main = MAIN.replace("PREFIX", if is_apple { "_" } else { "" });
    let output = |caller: usize, callee: usize| {
        link_and_emulate(&scratch, &[callers[caller].clone(), callees[callee].clone()], &main).map(|run| run.success())
    };
    let expected = output(0, 0)?;
    assert_eq!(expected.lines().count(), SIGNATURES);
    for (side, found) in [("caller", output(1, 0)?), ("callee", output(0, 1)?)] {
        for ((found, expected), signature) in found.lines().zip(expected.lines()).zip(&signatures) {
            let wrong = found.split(' ').zip(expected.split(' ')).position(|(one, other)| one != other);
            assert_eq!(wrong.map(|place| place - 1), None, "the first wrong value of our {side}, for {signature}");
        }
    }
    Some(())
}

#[test]
fn arguments_and_results_are_where_llc_has_them_on_linux() {
    calls_agree(AARCH64, false);
}

#[test]
fn arguments_and_results_are_where_llc_has_them_for_apple() {
    calls_agree("arm64-apple-macos13", true);
}
