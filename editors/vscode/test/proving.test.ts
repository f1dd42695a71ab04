import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, test } from "node:test";
import { Workbench } from "./workbench";

const GONE = { state: "detached" } as const;
const HIDDEN = { state: "hidden" } as const;

let code: Workbench;

const toolbar = () => code.page.locator(".debug-toolbar");
const errors = (file: string) => code.editor(file).locator(".squiggly-error");
const stopsAt = (text: string) => code.highlighted("fold.ll", text, ".debug-top-stack-frame-line");

async function stopDebugging(): Promise<void> {
  if (await toolbar().isVisible()) await code.page.keyboard.press("Shift+F5");
  await toolbar().waitFor(HIDDEN);
  if (await code.page.locator(".part.panel").isVisible()) await code.page.keyboard.press("Control+j");
}

before(async () => {
  code = await Workbench.start({});
});
beforeEach(() => code.reset());
afterEach(stopDebugging);
after(() => code.stop());

test("a verdict follows edits, with its counterexample", async () => {
  await code.open("fold.ll", 3);
  await code.lens("fold.ll", "refuted: the source returns false").click();
  await code.notification("for %x = 127").waitFor();
  await code.status("Ln 10, Col 3").waitFor();
  await code.line("fold.ll", "= -128").waitFor();
  await errors("fold.ll").waitFor();
  await code.run("Notifications: Clear All Notifications");
  await code.run("Go to Next Problem (Error, Warning, Info)");
  await code.page.locator(".marker-widget", { hasText: "does not refine" }).waitFor();
  await code.screenshot("proof", { height: 440 });
  await code.page.keyboard.press("Escape");

  await code.goTo(3, 15);
  await code.page.keyboard.type("nsw ");
  await code.lens("fold.ll", "proved").waitFor();
  await errors("fold.ll").waitFor(GONE);
  await code.line("fold.ll", "= -128").waitFor(GONE);
  await code.run("irlsp: Step Through Counterexample");
  await code.notification("there is no counterexample: proved").waitFor();
  await code.goTo(3, 15);
  await code.page.keyboard.type("oops ");
  await code.lens("fold.ll", "has an error").waitFor();
});

test("a setting stops the proving, which a command still does", async (context) => {
  context.after(() => {
    code.configure({});
  });
  await code.open("fold.ll", 1);
  await errors("fold.ll").waitFor();
  code.configure({ "irlsp.prove.codeLens": false });
  await code.lens("fold.ll", "refuted").waitFor(GONE);
  await errors("fold.ll").waitFor(GONE);
  await code.run("irlsp: Prove");
  await errors("fold.ll").waitFor();
  await code.open("sum.ll", 1);
  await code.run("irlsp: Prove");
  await code.notification("there is nothing to prove").waitFor();
});

test("a copy is proved until it is changed", async () => {
  await code.open("scale.ll", 20);
  await code.run("irlsp: Compare with a Copy");
  await code.status("Ln 28, Col 1").waitFor();
  await code.lens("scale.ll", "proved").waitFor();
  await code.goTo(30, 15);
  await code.page.keyboard.type("1");
  await code.lens("scale.ll", "the source returns 4242, and the target 42421").waitFor();
  await code.page.keyboard.press("Control+z");
  await code.page.keyboard.press("Control+z");
  await code.line("scale.ll", "@tgt").waitFor(GONE);
  await code.page.locator(".tab.dirty").waitFor(GONE);
});

test("a pass's diff gets its verdict, and a wrong result of LLVM's a warning", async (context) => {
  context.after(() => {
    code.configureUser({});
  });
  await code.openConfigured("scale.ll", 3, { "irlsp.llvm.directory": code.path("faulty") }, "user");
  await code.run("irlsp: Apply Pass…");
  await code.row("mem2reg").waitFor();
  await code.picker.fill("ssa");
  await code.page.locator(".quick-input-title", { hasText: "ssa: proved" }).waitFor();
  await code.line("after.ll", "; proved").waitFor();
  await code.picker.fill("llvm:sink");
  await code.line("after.ll", "changes what").waitFor();
  assert.ok(await code.line("after.ll", "add i32 %value, 1235").isVisible());
  await code.page.keyboard.press("Enter");
  await code.line("scale.ll", "1235").waitFor();
  await code.notification("changes what").waitFor();
});

test("a step of the pipeline gets its verdict", async () => {
  await code.open("scale.ll", 3);
  await code.run("irlsp: Show Pipeline");
  await code.page.getByRole("treeitem", { name: /^ssa/ }).click();
  await code.line("after.ll", "; proved").waitFor();
  await code.run("View: Toggle Primary Side Bar Visibility");
});

test("one click steps through a counterexample in the unsaved text, on either side", async () => {
  await code.open("fold.ll", 1);
  await code.page.keyboard.press("Enter");
  await code.page.waitForTimeout(1500); // The lenses are asked for again after a pause.
  await code.lens("fold.ll", "Step through @tgt").click();
  await stopsAt("%flip = xor");
  await code.page.locator(".debug-variables .monaco-list-row", { hasText: /%x =\s*127/ }).waitFor();
  await code.page.keyboard.press("F10");
  await stopsAt("icmp ne");
  await toolbar().getByLabel("Step Out").click();
  await toolbar().waitFor(HIDDEN);
  await code.lens("fold.ll", "Step through @src").click();
  await stopsAt("%next = add");
});
