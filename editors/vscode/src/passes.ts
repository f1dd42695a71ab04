// "Apply Pass…": a picker that shows the diff of the pass under the selection, and applies it on Enter.
import * as vscode from "vscode";
import type { Diffs } from "./diffs";
import { messageOf, warn, withoutIcons } from "./messages";
import type { Place } from "./place";
import type { Pass } from "./protocol";
import type { Server } from "./server";

interface Item extends vscode.QuickPickItem {
  pass?: Pass;
}

function itemsOf(passes: Pass[]): Item[] {
  const item = (pass: Pass): Item => ({
    pass,
    // One line each, so that the list hides little of the diff.
    label: withoutIcons(pass.title),
    description: withoutIcons([pass.llvmName && `LLVM: ${pass.llvmName}`, pass.reason].filter(Boolean).join(" · ")),
  });
  const group = (label: string, members: Pass[]) => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...members.map(item),
  ];
  const isLlvm = (pass: Pass) => pass.name.startsWith("llvm:");
  const own = (changes: boolean | null) => passes.filter((pass) => !isLlvm(pass) && pass.changes === changes);
  return [
    ...group("changes this function", own(true)),
    ...group("not tried yet", own(null)),
    ...group("nothing to change", own(false)),
    ...group("your LLVM's opt", passes.filter(isLlvm)),
  ];
}

/** Calls `preview` for the selected pass, one call at a time, and returns once the last has ended. */
async function pick(title: string, passes: Pass[], preview: (pass: Pass) => Promise<void>): Promise<Pass | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  Object.assign(picker, {
    title,
    placeholder: "Enter applies the pass whose diff is shown",
    matchOnDescription: true,
    ignoreFocusOut: true,
  });
  let previews = Promise.resolve();
  picker.onDidChangeActive(([item]) => {
    previews = previews
      .then(() => (item?.pass && picker.activeItems[0] === item ? preview(item.pass) : undefined))
      .catch((error: unknown) => {
        warn(messageOf(error));
      });
  });
  const chosen = await new Promise<Pass | undefined>((resolve) => {
    picker.onDidAccept(() => {
      resolve(picker.selectedItems[0]?.pass);
    });
    picker.onDidHide(() => {
      resolve(undefined);
    });
    picker.items = itemsOf(passes);
    picker.show();
  });
  picker.dispose();
  await previews;
  return chosen;
}

export async function applyPass(server: Server, diffs: Diffs, place: Place): Promise<void> {
  const { document } = place;
  const [version, viewColumn] = [document.version, vscode.window.activeTextEditor?.viewColumn];
  const offered = await server.ask("passes", place);
  const chosen = await pick(`Apply a pass to @${offered.function}`, [...offered.passes, ...offered.llvmPasses], async ({ name }) => {
    const { before, after, edit } = await server.ask("runPass", place, { pass: name });
    await diffs.show(`${name} on @${offered.function}`, before, edit ? after : before);
  });
  await diffs.close();
  await vscode.window.showTextDocument(document, { viewColumn });
  if (!chosen) return;

  const { edit, pass } = await server.ask("runPass", place, { pass: chosen.name });
  if (!edit) throw new Error(`${pass.name} found nothing to change${pass.reason ? `: ${pass.reason}` : ""}`);
  const converted = await server.convertEdit(edit);
  if (document.version !== version || !(await vscode.workspace.applyEdit(converted))) {
    throw new Error(`the text has changed since the diff was shown, so ${pass.name} was not applied`);
  }
}
