import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, afterEach, before, beforeEach, test } from "node:test";
import { Workbench } from "./workbench";

const GONE = { state: "detached" } as const;
const HIDDEN = { state: "hidden" } as const;
const ECHOED = "${command:workbench.action.closeAllEditors} [a](command:b)";

let code: Workbench;

const toolbar = () => code.page.locator(".debug-toolbar");
const variable = (text: RegExp) => code.page.locator(".debug-variables .monaco-list-row", { hasText: text }).first();
const printed = (text: string) => code.page.locator(".repl .monaco-list-row", { hasText: text }).first();

async function stopsAt(file: string, text: string): Promise<void> {
  await code.highlighted(file, text, ".debug-top-stack-frame-line");
}

async function closePanel(): Promise<void> {
  if (await code.page.locator(".part.panel").isVisible()) await code.page.keyboard.press("Control+j");
}

/** Gives the variables the room of the empty pane below them. */
async function enlargeVariables(): Promise<void> {
  await code.page.getByRole("button", { name: "Watch Section" }).click({ button: "right" });
  await code.page.getByRole("menuitem", { name: "Hide 'Watch'" }).click({ delay: 200 });
  const top = (await code.page.getByRole("button", { name: "Call Stack Section" }).boundingBox())?.y ?? 0;
  await code.page.mouse.move(100, top);
  await code.page.mouse.down();
  await code.page.mouse.move(100, 540, { steps: 4 });
  await code.page.mouse.up();
}

async function answer(text: string): Promise<void> {
  await code.page.locator(".quick-input-title", { hasText: "Arguments of" }).waitFor();
  await code.picker.fill(text);
  await code.page.keyboard.press("Enter");
}

before(async () => {
  code = await Workbench.start({
    "caller.ll":
      "declare i32 @triple(i32)\ndefine i32 @nine(i32 %x) {\n  %a = call i32 @triple(i32 %x)\n  ret i32 %a\n}\n",
  });
});
beforeEach(() => code.reset());
afterEach(async () => {
  await code.page.keyboard.press("Escape");
  if (await toolbar().isVisible()) await code.page.keyboard.press("Shift+F5");
  await toolbar().waitFor(HIDDEN);
  await code.run("Remove All Breakpoints");
  await closePanel();
});
after(() => code.stop());

test("a run shows hints, output and heat, until it is cleared", async () => {
  await code.open("squares.ll", 16);
  await code.run("irlsp: Show Control-Flow Graph");
  await code.webview.locator(".block").first().waitFor();
  await code.lens("squares.ll", "Run").click();
  await code.notification("14").waitFor();
  await code.webview.locator(".badge", { hasText: "×4" }).waitFor();
  await code.run("Notifications: Clear All Notifications");
  await code.screenshot("run", { height: 620 });
  await code.goTo(31);
  await code.run("irlsp: Run Function");
  await code.page.locator(".output-view .view-line", { hasText: "14014" }).waitFor();
  await closePanel();
  await code.line("squares.ll", "14014").waitFor();
  await code.webview.locator(".badge", { hasText: "×1" }).waitFor();
  await code.run("irlsp: Clear Run");
  await code.line("squares.ll", "14014").waitFor(GONE);
  await code.webview.locator("#heat").waitFor(HIDDEN);
});

test("undefined behaviour is a diagnostic, until an edit", async () => {
  await code.open("squares.ll", 18);
  await code.lens("squares.ll", "Run 5").click();
  const squiggle = code.editor("squares.ll").locator(".squiggly-error");
  await squiggle.waitFor();
  await code.goTo(18);
  await code.page.keyboard.type(" ");
  await squiggle.waitFor(GONE);
});

test("arguments are asked for and remembered, and wrong ones are explained", async () => {
  await code.open("calls.ll", 5);
  await code.lens("calls.ll", "Run").click();
  await code.page.locator(".quick-input-message", { hasText: "i32 %x" }).waitFor();
  await answer("1111");
  await code.line("calls.ll", "3333").waitFor();
  await code.run("irlsp: Run Function");
  await code.page.locator(".quick-input-title", { hasText: "@triple" }).waitFor();
  assert.equal(await code.picker.inputValue(), "1111");
  await answer("seven");
  await code.notification("seven").waitFor();
});

test("an endless run is cancelled", async () => {
  await code.open("calls.ll", 18);
  await code.run("irlsp: Run Function");
  await code.notification("Running @forever").first().waitFor();
  await code.page.getByRole("button", { name: "Cancel" }).click();
  await code.notification("Running @forever").waitFor(GONE);
  await code.status("@forever").waitFor(HIDDEN);
  await code.run("irlsp: Run Function");
  await code.notification("Running @forever").first().waitFor();
  await code.goTo(18);
  await code.page.keyboard.type(" ");
  await code.notification("Running @forever").waitFor(GONE);
  await code.status("@forever").waitFor(HIDDEN);
});

test("a profile is loaded, and written as weights", async () => {
  execFileSync("server/irlsp", ["run", "--profile", code.path("counts"), code.path("squares.ll")]);
  await code.open("squares.ll", 22);
  await code.run("irlsp: Write Branch Weights");
  await code.notification("there are no counts").waitFor();
  await code.run("irlsp: Load Profile…");
  await code.row("border.ll").waitFor();
  await code.picker.fill(code.path("counts"));
  await code.activeRow.filter({ hasText: "counts" }).waitFor();
  await code.page.keyboard.press("Enter");
  await code.line("squares.ll", "×").waitFor();
  await code.run("irlsp: Write Branch Weights");
  await code.line("squares.ll", "!prof").waitFor();
});

test("F5 stops at a breakpoint, steps back, and shows values", async () => {
  await code.open("squares.ll", 19);
  await code.page.keyboard.press("F9");
  await code.page.keyboard.press("F5");
  for (const turn of [0, 1, 2]) {
    if (turn > 0) await code.page.keyboard.press("F5");
    await variable(new RegExp(`%i =\\s*${turn}`)).waitFor();
  }
  await stopsAt("squares.ll", "%added = add");
  await code.line("squares.ll", "%square = 4").waitFor();
  await variable(/%items/).click();
  await variable(/\[2\] =\s*4/).waitFor();
  await closePanel();
  await enlargeVariables();
  await code.screenshot("debug", { height: 640 });

  await toolbar().getByLabel("Step Back").click();
  await stopsAt("squares.ll", "store i32");
  await variable(/\[2\] =\s*4/).waitFor(GONE);
  await variable(/\[1\] =\s*1/).waitFor();
});

test("F5 with no @main asks for arguments, stops on entry, and a quoted name has a hover", async () => {
  await code.open("calls.ll", 5);
  await code.page.keyboard.press("F5");
  await answer("1111");
  await stopsAt("calls.ll", "mul i32");
  await code.page.keyboard.press("F10");
  await stopsAt("calls.ll", "ret i32");
  await code.line("calls.ll", "ret i32").getByText("times").first().hover();
  await code.page.locator(".debug-hover-widget", { hasText: "3333" }).waitFor();
});

test("the debugger stops at undefined behaviour", async () => {
  await code.open("squares.ll", 1);
  await code.lens("squares.ll", "Run 4").click();
  await code.line("squares.ll", "returned 14").waitFor();
  await code.lens("squares.ll", "Debug 5").click();
  await code.line("squares.ll", "returned 14").waitFor(GONE);
  await stopsAt("squares.ll", "alloca");
  await code.page.keyboard.press("F5");
  await code.page.locator(".exception-widget", { hasText: "ub-" }).waitFor();
  await stopsAt("squares.ll", "store i32");
});

test("an untitled text is debugged, and a restart takes its edits", async () => {
  await code.run("File: New Untitled Text File");
  await code.editor("Untitled").click();
  await code.paste(readFileSync("../fixtures/squares.ll", "utf8"));
  await code.lens("Untitled").waitFor();
  await code.goTo(32);
  await code.page.keyboard.press("F9");
  await code.page.keyboard.press("F5");
  await variable(/%shown =\s*14014/).waitFor();
  await code.goTo(31, 30);
  await code.page.keyboard.type("0");
  await code.page.locator(".notification-toast").getByRole("button", { name: "Restart" }).click();
  await variable(/%shown =\s*140140/).waitFor();
});

test("arguments stay as they are written, with and without debugging", async () => {
  await code.open("calls.ll", 12);
  await code.run("irlsp: Debug Function");
  await stopsAt("calls.ll", "@puts(ptr %text)");
  await code.page.keyboard.press("F5");
  await code.run("Debug Console: Focus on Debug Console View");
  await printed(ECHOED).waitFor();
  await toolbar().waitFor(HIDDEN);
  await closePanel();
  await code.open("squares.ll", 19);
  await code.page.keyboard.press("Control+F5");
  await printed("14014").waitFor();
});

test("F5 outside any function offers them, and the session outlives its closed file", async () => {
  await code.open("calls.ll", 1);
  await code.page.keyboard.press("F5");
  await code.row("@forever").click();
  await stopsAt("calls.ll", "br label %loop");
  await code.reset();
  await toolbar().getByLabel("Step Over").click();
  await stopsAt("calls.ll", "%later = add");
});

test("an endless loop is paused", async () => {
  await code.open("calls.ll", 18);
  await code.page.keyboard.press("F5");
  await stopsAt("calls.ll", "br label %loop");
  await code.page.keyboard.press("F5");
  await toolbar().getByLabel("Pause").click();
  await variable(/%later =\s*\d{3}/).waitFor();
});

test("unsaved text is debugged", async () => {
  await code.open("calls.ll", 5, 31);
  await code.page.keyboard.type("0");
  await code.run("irlsp: Debug Function");
  await answer("2");
  await stopsAt("calls.ll", "mul i32");
  await code.page.keyboard.press("F10");
  await variable(/=\s*60/).waitFor();
  await code.tab("calls.ll").and(code.page.locator(".dirty")).waitFor();
});

test("a file with errors is not started", async () => {
  await code.open("squares.ll", 16, 3);
  await code.page.keyboard.type("%oops = add i32 %nothing, 1\n");
  await code.run("irlsp: Debug Function");
  await code.page.locator(".monaco-dialog-box, .notification-list-item-message", { hasText: "%nothing" }).waitFor();
  await code.open("broken.ll", 5);
  await code.page.keyboard.press("F5");
  await code.notification("%flipped").waitFor();
});

test("launch.json links a second file, by a relative path", async () => {
  const launch = { program: "caller.ll", link: ["calls.ll"], function: "nine", args: ["3"], stopOnEntry: true };
  const configurations = [{ type: "irlsp", request: "launch", name: "Nine times", ...launch }];
  code.write(".vscode/launch.json", JSON.stringify({ version: "0.2.0", configurations }));
  await code.open("caller.ll", 1);
  await code.run("View: Show Run and Debug");
  await code.page.locator(".start-debug-action-item", { hasText: "Nine times" }).waitFor();
  await code.page.keyboard.press("F5");
  await stopsAt("caller.ll", "%a = call");
  await code.page.keyboard.press("F11");
  await stopsAt("calls.ll", "mul i32");
});
