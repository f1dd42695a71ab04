import { test } from "node:test";
import { Workbench } from "./workbench";

test("an untrusted workspace is checked, and cannot choose the program", async (context) => {
  const settings = JSON.stringify({ "irlsp.server.path": "/nowhere/irlsp" });
  const code = await Workbench.start({ ".vscode/settings.json": settings }, { trusted: false });
  context.after(() => code.stop());
  await code.status("Restricted Mode").waitFor();
  await code.open("broken.ll", 1);
  await code.editor("broken.ll").locator(".squiggly-error").waitFor();
});
