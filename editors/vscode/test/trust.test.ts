import { test } from "node:test";
import { Workbench } from "./workbench";

test("an untrusted workspace is checked and interpreted, and can neither choose the program nor run a RUN line or a test program", async (context) => {
  const settings = JSON.stringify({ "irlsp.server.path": "/nowhere/irlsp" });
  const code = await Workbench.start({ ".vscode/settings.json": settings }, { trusted: false });
  context.after(() => code.stop());
  await code.status("Restricted Mode").waitFor();
  await code.open("broken.ll", 1);
  await code.editor("broken.ll").locator(".squiggly-error").waitFor();

  await code.open("squares.ll", 1);
  await code.lens("squares.ll", "Run").click();
  await code.line("squares.ll", "returned 14").waitFor();

  await code.run("irlsp: Reduce…");
  await code.row("A test program").click();
  await code.notification("a test program is run only").waitFor();
  await code.run("Notifications: Clear All Notifications");

  code.configure({ "irlsp.llvm.trusted": true });
  await code.open("lit.ll", 8);
  await code.lens("lit.ll", "Show output").click();
  await code.notification("trust").waitFor();
  await code.status("Restricted Mode").click();
  await code.page
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await code.status("Restricted Mode").waitFor({ state: "detached" });
  await code.page
    .locator(".monaco-modal-editor-block")
    .getByLabel(/^Close/)
    .first()
    .click();
  await code.lens("lit.ll", "Show output").click();
  await code.line("Output of line 1", "shl").waitFor();
});
