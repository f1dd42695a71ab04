import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { after, before, beforeEach, test } from "node:test";
import { Workbench } from "./workbench";

let code: Workbench;

async function answerWithTest(script: string): Promise<void> {
  code.write("test.sh", `#!/bin/sh\n${script}\n`);
  chmodSync(code.path("test.sh"), 0o755);
  await code.row("A test program exits with 0…").click();
  await code.page.getByText("A program that gets a candidate file").first().waitFor();
  await code.picker.fill("test.sh");
  await code.page.keyboard.press("Enter");
}

before(async () => {
  code = await Workbench.start({});
});
beforeEach(() => code.reset());
after(() => code.stop());

test("two files are compared through their names and their order of blocks", async (context) => {
  context.after(() => {
    code.configure({});
  });
  await code.open("bad.ll", 1);
  await code.run("irlsp: Compare IR…");
  await code.row("good.ll").click();
  await code.line("after.ll", "%half = shl i32 %sum, 1").waitFor();
  await code.line("after.ll", "%sum = add i32 %x, 1").waitFor();
  assert.equal(await code.line("after.ll", "@main").count(), 0);
  await code.reset();

  await code.openConfigured("bad.ll", 1, { "irlsp.compare.ignore": ["flags"] }, "workspace");
  await code.run("irlsp: Compare IR…");
  await code.row("good.ll").click();
  await code.line("after.ll", "%sum = add nsw i32 %x, 1").waitFor();
  await code.reset();

  await code.open("bad.ll", 1);
  await code.run("irlsp: Compare IR…");
  await code.row("broken.ll").click();
  await code.notification("broken.ll has an error on line").waitFor();
});

test("a bisection goes to the line that makes another result", async () => {
  await code.open("bad.ll", 1);
  await code.run("irlsp: Bisect…");
  await code.row("good.ll").click();
  await code.row("Running @main").click();
  await code.notification("needs 1 change, in halve").waitFor();
  await code.page.locator(".peekview-widget").getByText("good.ll").first().waitFor();
  await code.status("Ln 7,").waitFor();
});

test("a reduction opens its result, and a failure is explained", async () => {
  await code.open("good.ll", 1);
  await code.run("irlsp: Reduce…");
  await answerWithTest('grep -q lshr "$1"');
  await code.notification("The result is good.reduced.ll").waitFor();
  await code.line("good.reduced.ll", "lshr").waitFor();
  assert.doesNotMatch(readFileSync(code.path("good.reduced.ll"), "utf8"), /@main/);

  await code.clearNotifications();
  await code.run("irlsp: Reduce…");
  await answerWithTest("exit 1");
  await code.notification("irlsp: the test fails on the input itself").waitFor();
});

test("cancelling a reduction ends its test, and opens the smallest file so far", async () => {
  await code.open("bad.ll", 1);
  await code.run("irlsp: Reduce…");
  await answerWithTest('cmp -s "$1" bad.ll && exit\necho $$ > pid.$$\nmv pid.$$ pid\nexec sleep 600');
  await code.notification("after 0 tests").waitFor();
  while (!existsSync(code.path("pid"))) await code.page.waitForTimeout(50);
  await code.page.getByRole("button", { name: "Cancel" }).click();
  await code.notification("The smallest file so far is bad.reduced.ll").waitFor();
  await code.line("bad.reduced.ll", "shl").waitFor();
  assert.ok(!existsSync(`/proc/${readFileSync(code.path("pid"), "utf8").trim()}`));
});
