// "Apply Pass…": a picker that shows the diff of the pass under the selection, and applies it on Enter.
// Where the server asks for a diff in place of the edit, as in a lit test, Enter leaves the diff open.
import * as vscode from "vscode";
import { messageOf, warn, withoutIcons } from "./messages";
import type { Place } from "./place";
import type { Answer, Pass } from "./protocol";
import type { Server } from "./server";
import type { SideTexts } from "./side-texts";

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
async function pick(
  title: string,
  passes: Pass[],
  preview: (pass: Pass) => Promise<Answer<"runPass">>,
): Promise<Pass | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  Object.assign(picker, {
    title,
    placeholder: "Enter applies the pass whose diff is shown",
    matchOnDescription: true,
    ignoreFocusOut: true,
    // Not in the published types. Without it, `mem2reg` selects `llvm:mem2reg` ahead of irlsp's own pass.
    sortByLabel: false,
  });
  let previews = Promise.resolve();
  picker.onDidChangeActive(([item]) => {
    previews = previews
      .then(async () => {
        if (!item?.pass || picker.activeItems[0] !== item) return;
        if ((await preview(item.pass)).readOnly)
          picker.placeholder = "Enter keeps the diff open. The file is not changed";
      })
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

function noChange({ name, reason }: Pass): Error {
  return new Error(`${name} found nothing to change${reason ? `: ${reason}` : ""}`);
}

function showResult(side: SideTexts, { pass, function: name, before, after }: Answer<"runPass">): Promise<void> {
  return side.showDiff(`${pass.name} on @${name}`, before, after);
}

/** Shows what a pass would do, and leaves the text alone. */
export async function showPass(server: Server, side: SideTexts, place: Place, pass: string): Promise<void> {
  const result = await server.ask("runPass", place, { pass });
  if (result.before === result.after) throw noChange(result.pass);
  await showResult(side, result);
}

export async function applyPass(server: Server, side: SideTexts, place: Place): Promise<void> {
  const { document } = place;
  const [version, viewColumn] = [document.version, vscode.window.activeTextEditor?.viewColumn];
  const { function: name, passes, llvmPasses } = await server.ask("passes", place);
  let previewed: Answer<"runPass"> | undefined;
  const chosen = await pick(`Apply a pass to @${name}`, [...passes, ...llvmPasses], async (pass) => {
    previewed = await server.ask("runPass", place, { pass: pass.name });
    await showResult(side, previewed);
    return previewed;
  });
  if (!chosen || !previewed?.readOnly) await side.close();
  await vscode.window.showTextDocument(document, { viewColumn });
  if (!chosen) return;

  const result = await server.ask("runPass", place, { pass: chosen.name });
  if (result.readOnly && result.before !== result.after) return showResult(side, result);
  if (!result.edit) {
    await side.close();
    throw noChange(result.pass);
  }
  const converted = await server.convertEdit(result.edit);
  if (document.version !== version || !(await vscode.workspace.applyEdit(converted))) {
    throw new Error(`the text has changed since the diff was shown, so ${chosen.name} was not applied`);
  }
}
