import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, beforeEach, test } from "node:test";
import { eventually, Workbench } from "./workbench";

const GONE = { state: "detached" } as const;
const NATIVE = "Native code";
const MARKUP = "<img src=x> & $(bug)";

/** A function of 1,001 blocks: a row of diamonds, each of which may leave early or loop back. */
function thousandBlocks(): string {
  const diamonds = Array.from({ length: 333 }, (_, n) => {
    const again =
      n % 10 === 9 ? `br i1 %c, label %top${n - 9}, label %top${n + 1}` : `br i1 %c, label %top333, label %top${n + 1}`;
    return `top${n}:\n  br i1 %c, label %left${n}, label %right${n}
left${n}:\n  store i32 ${n}, ptr %p\n  br label %top${n + 1}
right${n}:\n  store i32 0, ptr %p\n  ${again}\n`;
  });
  return `define void @wide(i1 %c, ptr %p) {\nentry:\n  br label %top0\n${diamonds.join("")}top333:\n  ret void\n}\n`;
}

let code: Workbench;

before(async () => {
  code = await Workbench.start({
    "thousand.ll": thousandBlocks(),
    "huge.ll": `define i32 @needle() {\nentry:\n  ret i32 777\n}${"\n".repeat(300_001)}`,
    "markup.ll": `define void @f() {\n"${MARKUP}":\n  ret void\n}\n`,
    "names.ll": `define void @f() {
entry:\n  br label %for.body.lr.ph
for.body.lr.ph:\n  br label %for.body
for.body:\n  br label %Done
Done:\n  ret void\n}\n`,
    "comma.ll": "define i32 @comma(i32 %a) {\n%x=add i32 %a 1\nret i32 %x\n}\n",
    "unchecked.ll": "; RUN: opt -S %s | FileCheck %s\ndefine i32 @f(i32 %x) {\n  ret i32 %x\n}\n",
    "rewritten.ll": "define i32 @rewritten() {\n  ret i32 111\n}\n",
    "warned.log": `${"a.c:1:1: warning: unused\n".repeat(50)}${readFileSync("../fixtures/passes.log", "utf8")}`,
    "configured/irlsp.toml": "[hints]\ntypes = true\n",
    "configured/typed.ll": "define i1 @f(i32 %x) {\n  %zero = icmp eq i32 %x, 0\n  ret i1 %zero\n}\n",
  });
});
beforeEach(() => code.reset());
after(() => code.stop());

test("an error is underlined and explained, and goes when it is mended", async () => {
  await code.open("broken.ll", 11, 13);
  const squiggle = code.editor("broken.ll").locator(".squiggly-error");
  await squiggle.waitFor();
  await code.run("Go to Next Problem (Error, Warning, Info)");
  await code.page.locator(".marker-widget", { hasText: "not defined on every path" }).waitFor();
  await code.screenshot("diagnostic", { height: 380 });
  await code.page.keyboard.press("Escape");
  await code.goTo(11, 12);
  await code.page.keyboard.press("Shift+End");
  await code.page.keyboard.type("x");
  await squiggle.waitFor(GONE);
});

test("the first quick fix is the one that was meant", async () => {
  await code.open("broken.ll", 11, 13);
  await code.editor("broken.ll").locator(".squiggly-error").waitFor();
  await code.act("Quick Fix...", "");
  await code.line("broken.ll", "phi i32 [ %x, %entry ], [ %flipped, %flip ]").waitFor();
  await code.editor("broken.ll").locator(".squiggly-error, .squiggly-warning").waitFor(GONE);
});

test("an inserted line is renumbered, and what cannot be renumbered or formatted says why", async () => {
  await code.open("slips.ll", 3, 4);
  await code.act("Refactor...", "Renumber");
  await code.line("slips.ll", "%3 = mul i32 %2, 7 ; a new line").waitFor();
  await code.goTo(9, 3);
  await code.act("Refactor...", "Renumber");
  await code.notification("is not defined").first().waitFor();
  await code.open("comma.ll", 1);
  await code.run("Format Document");
  await code.notification("@comma").waitFor();
});

test("the picker selects the exact name, and takes a whole pipeline", async () => {
  await code.open("scale.ll", 3);
  await code.run("irlsp: Apply Pass…");
  await code.row("mem2reg").waitFor();
  for (const name of ["llvm:mem2reg", "ch", "llvm:gvn", "lim"]) {
    await code.picker.fill(name);
    await code.tab(`${name} on @scale`).waitFor();
    await code.activeRow.filter({ hasText: name }).waitFor();
  }
  await code.picker.fill("llvm:sroa,dce");
  await code.page.keyboard.press("Enter");
  await code.line("scale.ll", "add i32 %x, 1234").waitFor();
  assert.equal(await code.line("scale.ll", "%unused").count(), 0);
});

test("a pass's diff has the lines that it adds outside the function", async () => {
  await code.open("border.ll", 3);
  await code.run("irlsp: Apply Pass…");
  await code.row("lsplit").waitFor();
  await code.picker.fill("llvm:tsan");
  await code.line("after.ll", "tsan").waitFor();
  await code.picker.fill("lsplit");
  await code.tab("lsplit on @border").waitFor();
  assert.doesNotMatch(await code.activeRow.innerText(), /nothing to change/);
  await code.page.keyboard.press("Enter");
  await code.line("border.ll", "!prof").waitFor();
});

test("a crash or a stall of LLVM clears the view, and holds up nothing", async (context) => {
  context.after(() => {
    code.configureUser({});
  });
  code.configureUser({
    "irlsp.llvm.directory": code.path("faulty"),
    "irlsp.preview.backend": "llc",
    "irlsp.hints.emitOrder": false,
  });
  await code.open("scale.ll", 3);
  await code.run("irlsp: Show Native Code");
  await code.line(NATIVE, "by llc").waitFor();
  await code.goTo(20);
  await code.line(NATIVE, "Working…").waitFor();
  assert.equal(await code.line(NATIVE, "1234").count(), 0);
  await code.goTo(3);
  await code.line(NATIVE, "1234").waitFor();

  await code.run("irlsp: Apply Pass…");
  await code.row("mem2reg").waitFor();
  for (const [pass, shown] of [
    ["llvm:gvn", "gvn"],
    ["llvm:licm", "Running llvm:licm"],
  ] as const) {
    await code.picker.fill("llvm:sroa");
    await code.tab("llvm:sroa on @scale, by opt 22").waitFor();
    await code.picker.fill(pass);
    await code.line(pass, shown).waitFor();
    await code.editor("after.ll").waitFor(GONE);
  }
  await code.picker.fill("llvm:sroa");
  await code.line("after.ll", "add i32 %x, 1234").waitFor();
  await code.page.keyboard.press("Escape");
  await code.editor("after.ll").waitFor(GONE);
});

test("a pass is found by LLVM's name, shown as a diff, applied, and undone in one step", async () => {
  await code.open("scale.ll", 3);
  await code.run("irlsp: Apply Pass…");
  await code.row("mem2reg").waitFor();
  await code.picker.fill("mem2reg");
  await code.tab("ssa on @scale").waitFor();
  await code.line("after.ll", "add i32 %x, 1234").waitFor();
  assert.ok(await code.line("scale.ll", "alloca").isVisible());
  await code.screenshot("pass", { y: 0, height: 480 });
  await code.page.keyboard.press("Enter");
  await code.line("scale.ll", "add i32 %x, 1234").waitFor();
  assert.ok(await code.line("scale.ll", "; The factor is arbitrary.").isVisible());
  await code.editor("after.ll").waitFor(GONE);
  await code.page.keyboard.press("Control+z");
  await code.line("scale.ll", "add i32 %value, 1234").waitFor();
  await code.page.locator(".tab.dirty").waitFor(GONE);
});

test("one switch gives llc's code, and opt's passes are in the picker", async () => {
  await code.open("scale.ll", 3);
  await code.run("irlsp: Show Native Code");
  await code.line(NATIVE, "irlsp's own").waitFor();
  await code.run("irlsp: Toggle llc for Preview and Hints");
  await code.line(NATIVE, "by llc").waitFor();
  await code.run("irlsp: Toggle llc for Preview and Hints");
  await code.line(NATIVE, "irlsp's own").waitFor();
  await code.run("irlsp: Apply Pass…");
  await code.row("mem2reg").waitFor();
  await code.picker.fill("llvm:sroa");
  await code.line("after.ll", "add i32 %x, 1234").waitFor();
  await code.page.keyboard.press("Escape");
  await code.editor("after.ll").waitFor(GONE);
});

test("a file that names no target is shown for another", async (context) => {
  context.after(() => {
    code.configureUser({});
  });
  await code.open("scale.ll", 3);
  await code.run("irlsp: Show Native Code");
  await code.line(NATIVE, "x86-64 Linux").waitFor();
  await code.run("irlsp: Choose Target for Preview…");
  await code.row("AArch64 macOS").click();
  await code.line(NATIVE, "_scale:").waitFor();
  // An immediate starts with the sign that starts x86's comments.
  const colour = (line: string, token: string) =>
    code
      .line(NATIVE, line)
      .locator("span span", { hasText: token })
      .first()
      .evaluate((span) => getComputedStyle(span).color);
  await eventually(async () => {
    assert.notEqual(await colour("#1234", "#1234"), await colour("AArch64 macOS", "AArch64"));
  });
  await code.run("irlsp: Choose Target for Preview…");
  await code.row("x86-64 Linux").click();
  await code.line(NATIVE, "$1234").waitFor();
});

test("the whole module is optimized from the source actions", async () => {
  await code.open("scale.ll", 3);
  await code.line("scale.ll", "#1").waitFor();
  await code.act("Source Action...", "Optimize module (-O2)");
  await code.line("scale.ll", "alloca").waitFor(GONE);
  await code.page.keyboard.press("Control+z");
  await code.line("scale.ll", "alloca").waitFor();
});

test("a pass is refused outside a function, with the reason", async () => {
  await code.open("sum.ll", 1);
  await code.run("irlsp: Apply Pass…");
  await code.notification("function").waitFor();
});

test("hints are drawn, and toggled", async () => {
  await code.open("sum.ll", 28);
  const hint = code.line("sum.ll", "falls through");
  await hint.waitFor();
  await code.run("irlsp: Toggle Emit-Order Hints");
  await hint.waitFor(GONE);
  await code.run("irlsp: Toggle Emit-Order Hints");
  await hint.waitFor();
});

test("irlsp.toml counts until the user sets the same setting", async () => {
  await code.open("typed.ll", 2);
  const hint = code.editor("typed.ll").locator(".view-line", { hasText: /%zero.*i1.*icmp/ });
  await hint.waitFor();
  code.configure({ "irlsp.hints.types": false });
  await hint.waitFor(GONE);
  code.configure({ "irlsp.hints.types": null });
  await hint.waitFor();
  await code.run("irlsp: Choose Hints…");
  await code.row("Result types").click();
  await code.page.getByRole("button", { name: "OK" }).click();
  await hint.waitFor(GONE);
  code.configure({});
  await hint.waitFor();
});

test("an irlsp.toml above the folder is followed", async () => {
  await code.open("broken.ll", 1);
  const hint = code.editor("broken.ll").locator(".view-line", { hasText: /%negative.*i1.*icmp/ });
  code.write("../irlsp.toml", "hints.types = true\n");
  await hint.waitFor();
  code.write("../irlsp.toml", "");
  await hint.waitFor(GONE);
});

test("the workspace's warnings add to the user's", async () => {
  await code.open("scale.ll", 1);
  const errors = code.editor("scale.ll").locator(".squiggly-error");
  code.configureUser({ "irlsp.warnings": { "unused-value": "deny" } });
  await errors.waitFor();
  code.configure({ "irlsp.warnings": { "unreachable-block": "allow" }, "irlsp.hints.emitOrder": false });
  await code.line("scale.ll", "entry: #1").waitFor(GONE);
  assert.equal(await errors.count(), 1);
  code.configure({});
  code.configureUser({});
  await errors.waitFor(GONE);
});

test("the preview opens from a code lens, and follows edits and the cursor", async () => {
  await code.open("scale.ll", 20);
  await code.lens("scale.ll", NATIVE).click();
  await code.line(NATIVE, "1234").waitFor();
  await code.goTo(14, 33);
  await code.page.keyboard.type("5");
  await code.line(NATIVE, "12345").waitFor();
  await code.page.keyboard.type(" oops");
  await code.line(NATIVE, "error").waitFor();
  assert.ok(await code.line(NATIVE, "12345").isVisible());
  await code.goTo(20);
  await code.line(NATIVE, "4242").waitFor();
  await code.goTo(14);
  await code.line(NATIVE, "error").waitFor();
  assert.equal(await code.line(NATIVE, "4242").count(), 0);
});

test("hover in the preview says what an instruction does", async () => {
  await code.open("scale.ll", 20);
  await code.run("irlsp: Show Native Code");
  await code.line(NATIVE, "4242").waitFor();
  await code.line(NATIVE, "ret").click();
  await code.page.keyboard.press("End");
  await code.page.keyboard.press("ArrowLeft");
  await code.run("Show or Focus Hover");
  await code.page.locator(".monaco-hover", { hasText: "Pops an address" }).waitFor();
  await code.page.keyboard.press("Escape");
});

test("the preview highlights matching lines both ways", async () => {
  await code.open("sum.ll", 6);
  await code.run("irlsp: Show Native Code");
  await code.line(NATIVE, "ud2").waitFor();
  await code.line(NATIVE, "overflow").click();
  await code.highlighted("sum.ll", "call void @overflow");
  await code.line("sum.ll", "%added = add").click();
  await code.highlighted(NATIVE, "addl");
  await code.splitAt(790);
  await code.screenshot("preview", { height: 630 });
});

test("a value is renamed", async () => {
  await code.open("scale.ll", 12, 5);
  await code.page.keyboard.press("F2");
  await code.page.locator(".rename-box input:focus").fill("loaded");
  await code.page.keyboard.press("Enter");
  await code.line("scale.ll", "%loaded = load").waitFor();
  await code.line("scale.ll", "add i32 %loaded, 1234").waitFor();
});

test("the graph marks the emit order, and a click goes to the block", async () => {
  await code.open("sum.ll", 7);
  await code.run("irlsp: Show Control-Flow Graph");
  await code.webview.locator(".block.current", { hasText: "%entry: #1" }).waitFor();
  assert.equal(await code.webview.locator(".block").count(), 5);
  assert.equal(await code.webview.locator(".edge").count(), 6);
  assert.ok((await code.webview.locator(".edge.falls").count()) > 0);
  await code.webview.locator(".block", { hasText: "%loop:" }).click();
  await code.status("Ln 19,").waitFor();
  await code.webview.locator(".block.current", { hasText: "%loop:" }).waitFor();
  await code.screenshot("graph");
});

test("the graph finds the exact name, says whose order it has, and survives an edit", async () => {
  await code.open("names.ll", 3);
  await code.run("irlsp: Show Control-Flow Graph");
  await code.webview.getByText("by irlsp").waitFor();
  const [search, current] = [code.webview.locator("#find"), code.webview.locator(".block.current")];
  await current.waitFor();
  await search.fill("done");
  await current.filter({ hasText: "%Done:" }).waitFor();
  await search.fill("for.body");
  await current.filter({ hasText: "%for.body:" }).waitFor();
  await search.fill("missing");
  await code.webview.getByText("No such block").waitFor();
  await code.line("names.ll", "define").click();
  await code.page.keyboard.press("End");
  await code.page.keyboard.type("\n\noops");
  await code.webview.locator("#scene.stale").waitFor();
  await code.webview.locator(".block", { hasText: "%for.body:" }).click();
  await code.status("Ln 8,").waitFor();
});

test("the graph shows names as text", async () => {
  await code.open("markup.ll", 3);
  await code.run("irlsp: Show Control-Flow Graph");
  await code.webview.locator(".name", { hasText: MARKUP }).waitFor();
  assert.equal(await code.webview.locator("img").count(), 0);
});

test("a block can be found and clicked among 1,000", async () => {
  await code.open("thousand.ll", 2);
  await code.run("irlsp: Show Control-Flow Graph");
  await code.webview.locator(".block.current").waitFor();
  assert.equal(await code.webview.locator(".block").count(), 1001);
  await code.webview.locator("#find").fill("left300");
  await code.webview.locator(".block.current", { hasText: "%left300" }).click();
  await code.status(`Ln ${6 + 300 * 8},`).waitFor();
  await code.webview.locator("#find").fill("right9");
  await code.webview.locator(".stub", { hasText: /^%top0$/ }).click();
  await code.status("Ln 4,").waitFor();
});

test("a function is copied to an untitled module", async () => {
  await code.open("scale.ll", 20);
  await code.run("irlsp: Copy Function to a Module of Its Own");
  await code.line("Untitled", "ret i32 4242").waitFor();
  assert.equal(await code.line("Untitled", "@scale").count(), 0);
});

test("the pipeline lists the passes that change a function, with remarks and diffs", async () => {
  await code.open("scale.ll", 3);
  await code.run("irlsp: Show Pipeline");
  await code.page.getByText("@scale at -O2").waitFor();
  await code.page.getByRole("treeitem", { name: "promoted `%slot`" }).waitFor();
  await code.page.getByRole("treeitem", { name: /^ssa/ }).click();
  await code.line("after.ll", "add i32 %x, 1234").waitFor();
  await code.page.getByRole("treeitem", { name: "promoted `%slot`" }).waitFor();
  await code.screenshot("pipeline", { height: 440 });
  await code.run("View: Toggle Primary Side Bar Visibility");
  await code.line("scale.ll", "%scaled = add").click();
  await code.page.keyboard.press("End");
  await code.page.keyboard.type("5");
  await code.line("after.ll", "add i32 %x, 12345").waitFor();
  await code.goTo(20);
  await code.editor("after.ll").waitFor(GONE);
  await code.run("View: Toggle Primary Side Bar Visibility");
  await code.page.getByText("@answer at -O2").waitFor();
  await code.run("View: Toggle Primary Side Bar Visibility");
});

test("a function pasted into an untitled buffer is a fragment, unless a setting forbids it", async () => {
  await code.run("File: New Untitled Text File");
  await code.editor("Untitled").click();
  await code.paste(readFileSync("../fixtures/fragment.ll", "utf8").replace(/^/gm, "    "));
  await code.line("Untitled", "falls through").waitFor();
  await code.editor("Untitled").locator(".squiggly-info").waitFor();
  const errors = code.editor("Untitled").locator(".squiggly-error");
  assert.equal(await errors.count(), 0);
  code.configure({ "irlsp.fragments": "never" });
  await errors.first().waitFor();
  code.configure({});
  await errors.first().waitFor(GONE);
});

test("a pass log is recognised, stepped through, narrowed and traced", async () => {
  const step = (name: RegExp) => code.page.getByRole("treeitem", { name });
  await code.show("passes.log");
  await code.status("LLVM IR").waitFor();
  await code.run("irlsp: Show Pipeline");
  await code.page.getByText("3 of 7 passes changed something").waitFor();
  await step(/SROAPass on twice/).click();
  await code.line("before.ll", "alloca").waitFor();
  await code.screenshot("log", { height: 620 });
  await code.run("irlsp: Next Pass in Log");
  await code.line("after.ll", "shl nsw").waitFor();
  await step(/InstCombinePass/).hover();
  await step(/InstCombinePass/)
    .getByLabel("Go to Dump")
    .click();
  await code.status("Ln 31,").waitFor();
  await code.goTo(7);
  await code.run("irlsp: Find the Pass That Removed This Line");
  await code.tab("SROAPass on twice").waitFor();
  await code.run("irlsp: Narrow Log to a Function…");
  await code.row("@four").click();
  await code.page.getByText("1 of 7 passes changed @four").waitFor();
  await code.run("View: Toggle Primary Side Bar Visibility");
});

test("a traced line shows its pass's diff with no list open", async () => {
  await code.show("passes.log");
  await code.status("LLVM IR").waitFor();
  await code.goTo(27);
  await code.run("irlsp: Find the Pass That Removed This Line");
  await code.tab("InstCombinePass on twice").waitFor();
  await code.line("after.ll", "shl nsw").waitFor();
});

test("a log that starts with warnings is a pass log", async () => {
  await code.show("warned.log");
  await code.status("LLVM IR").waitFor();
});

test("in a lit test, a pass is only shown, and hints have a switch of their own", async () => {
  await code.open("lit.ll", 16);
  await code.run("irlsp: Apply Pass…");
  await code.row("forwprop").waitFor();
  await code.picker.fill("llvm:instcombine");
  await code.line("after.ll", "ret i32 %x").waitFor();
  await code.page.keyboard.press("Enter");
  await code.picker.waitFor({ state: "hidden" });
  const hint = code.line("lit.ll", "entry: #1");
  assert.equal(await hint.count(), 0);
  await code.run("irlsp: Toggle Emit-Order Hints");
  await hint.waitFor();
  await code.run("irlsp: Toggle Emit-Order Hints");
  await hint.waitFor(GONE);
  assert.ok(await code.line("after.ll", "ret i32 %x").isVisible());
  await code.run("Refactor...");
  await code.page.locator(".action-widget .monaco-list-row").first().waitFor();
  await code.page.keyboard.press("Enter");
  await code.tab("llvm:instcombine").waitFor(GONE);
  await code.tab("on @same").waitFor();
  assert.equal(await code.page.locator(".tab.dirty").count(), 0);
});

test("a RUN line shows its output for the last function, and its failure", async () => {
  await code.open("lit.ll", 8);
  await code.goTo(1);
  await code.lens("lit.ll", "Show output").click();
  await code.line("Output of line 1", "%sum = shl i32 %x, 1").waitFor();
  assert.equal(await code.line("Output of line 1", "@same").count(), 0);
  await code.goTo(4, 34);
  await code.page.keyboard.type(" nuw");
  await code.run("irlsp: Run RUN Line");
  await code.editor("lit.ll").locator(".squiggly-error").waitFor();
  await code.screenshot("test", { height: 440 });
});

test("a function's checks are written, and one undo takes them back", async () => {
  await code.open("unchecked.ll", 3);
  await code.lens("unchecked.ll", "Show output").waitFor();
  await code.run("irlsp: Update Checks of Function");
  const check = code.line("unchecked.ll", "ret i32 [[X]]");
  await check.waitFor();
  await code.page.keyboard.press("Control+z");
  await check.waitFor(GONE);
  await code.line("unchecked.ll", "autogenerated").waitFor(GONE);
});

test("a function is opened from a file, and leads to the others", async () => {
  await code.run("irlsp: Open Function from File…");
  await code.row("debug.ll").click();
  await code.row("four").click();
  await code.line("four.ll", "entry: #1").waitFor();
  await code.run("irlsp: Show Native Code");
  await code.line(NATIVE, "four:").waitFor();
  await code.goTo(5, 23);
  await code.page.keyboard.press("F12");
  await code.line("twice.ll", "%sum = shl").waitFor();
  await code.line(NATIVE, "twice:").waitFor();
});

test("an excerpt follows its file", async () => {
  await code.run("irlsp: Open Function from File…");
  await code.row("debug.ll").waitFor();
  await code.picker.fill("rewritten");
  await code.row("rewritten.ll").click();
  await code.row("3 lines").click();
  await code.line("rewritten.ll", "ret i32 111").waitFor();
  code.write("rewritten.ll", "define i32 @rewritten() {\n  ret i32 2222\n}\n");
  await code.line("rewritten.ll", "ret i32 2222").waitFor();
});

test("a file that is too large to highlight comes with an offer", async () => {
  await code.show("huge.ll");
  await code.page.getByRole("button", { name: "Open Function…" }).click();
  await code.row("needle").click();
  await code.line("needle.ll", "entry: #1").waitFor();
});

test("an instruction leads to its source lines, and a source line to its IR", async () => {
  await code.open("debug.ll", 10, 37);
  await code.run("Show or Focus Hover");
  await code.page.locator(".monaco-hover a", { hasText: "twice.c:2" }).click();
  await code.editor("twice.c").waitFor();
  await code.status("Ln 2, Col 32").waitFor();
  await code.goTo(1);
  await code.run("irlsp: Find IR for This Source Line");
  await code.row("inlined").click();
  await code.status("Ln 10,").waitFor();
  await code.run("irlsp: Go to Source Line");
  await code.row("inlined at twice.c:2").click();
  await code.status("Ln 2, Col 32").waitFor();
});

test("a missing server is explained, and the server comes back", async () => {
  await code.open("broken.ll", 1);
  const squiggle = code.editor("broken.ll").locator(".squiggly-error");
  code.configure({ "irlsp.server.path": "/nowhere/irlsp" });
  await code.notification("cargo install").waitFor();
  await code.status("irlsp").locator(".codicon-error").waitFor();
  await squiggle.waitFor(GONE);
  code.configure({});
  await squiggle.waitFor();
  await code.run("irlsp: Show Log");
  // Only the lines in view can be found, and how many come before a start is a matter of timing.
  const starts = code.page.locator(".output-view .view-line", { hasText: /from\s/ });
  await starts.first().waitFor();
  const times = (await starts.allInnerTexts()).flatMap((line) => /\d\d:\d\d:\d\d\.\d+/.exec(line) ?? []);
  await code.run("irlsp: Restart Server");
  await starts
    .filter({ hasNotText: new RegExp(times.join("|")) })
    .first()
    .waitFor();
  await code.status("irlsp").locator(".codicon-check").waitFor();
});

test("a reload brings back the excerpt, the preview, the graph and the pipeline", async () => {
  await code.run("irlsp: Open Function from File…");
  await code.row("debug.ll").click();
  await code.row("four").click();
  await code.line("four.ll", "entry: #1").click();
  await code.run("irlsp: Show Control-Flow Graph");
  await code.webview.locator(".block").waitFor();
  await code.run("irlsp: Show Native Code");
  await code.run("irlsp: Show Pipeline");
  await code.page.getByText("@four at -O2").waitFor();
  await Promise.all([code.page.waitForEvent("load"), code.run("Developer: Reload Window")]);
  await code.line("four.ll", "entry: #1").waitFor();
  await code.line(NATIVE, "four:").waitFor();
  await code.page.getByText("@four at -O2").waitFor();
  await code.tab("Control flow").click();
  await code.webview.locator("#name", { hasText: "@four" }).waitFor();
});
