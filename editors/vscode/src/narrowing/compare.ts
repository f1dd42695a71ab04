// Shows how two modules differ, whatever their names, numbers and order of blocks.
import { basename } from "node:path";
import * as vscode from "vscode";
import { pickFile } from "../files";
import { counted, whileCancellable, withoutIcons, withoutLinks } from "../messages";
import { isIr } from "../place";
import type { Definition } from "../protocol";
import type { Server } from "../server";
import type { SideTexts } from "../side-texts";

/** On more, VS Code's own comparison of the lines runs out of time. */
const MOST_CHARACTERS = 1_000_000;

/** All of them, or the one that the user picks if they are too long. */
async function toShow(definitions: Definition[]): Promise<Definition[]> {
  const size = definitions.reduce((sum, { aligned }) => sum + aligned.before.length + aligned.after.length, 0);
  if (size <= MOST_CHARACTERS || definitions.length === 1) return definitions;
  const items = definitions.map((definition) => ({
    definition,
    label: withoutIcons(definition.title),
    description: counted(definition.changes, "change"),
  }));
  const chosen = await vscode.window.showQuickPick(items, { title: `${counted(items.length, "definition")} differ` });
  return chosen ? [chosen.definition] : [];
}

export async function compareIr(server: Server, side: SideTexts, later: vscode.Uri): Promise<void> {
  const pasted = vscode.workspace.textDocuments.filter((document) => document.isUntitled && isIr(document));
  const title = withoutIcons(`Compare ${basename(later.fsPath)} with the earlier file`);
  const earlier = await pickFile(
    title,
    pasted.map(({ uri }) => uri),
    later,
  );
  if (!earlier) return;
  const ignore = vscode.workspace.getConfiguration("irlsp").get<string[]>("compare.ignore", []);
  const request = new vscode.CancellationTokenSource();
  const work = server.request("irlsp/diff", { old: earlier.toString(), new: later.toString(), ignore }, request.token);
  const names = [earlier, later].map(({ fsPath }) => basename(fsPath));
  const { definitions } = await whileCancellable(`Comparing ${names.join(" and ")}`, work, () => {
    request.cancel();
  });
  if (definitions.length === 0) {
    void vscode.window.showInformationMessage(withoutLinks(`${names.join(" and ")} have the same code`));
    return;
  }
  const shown = await toShow(definitions);
  const text = (which: "before" | "after") => shown.map(({ aligned }) => aligned[which]).join("\n");
  if (shown.length > 0) await side.showDiff(names.join(" ↔ "), text("before"), text("after"));
}
