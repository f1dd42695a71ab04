// Offers single functions of a file that is too large for VS Code. It watches tabs, since the largest have no document.
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import * as vscode from "vscode";
import { withoutLinks } from "./messages";

// VS Code's own limits.
const HIGHLIGHTED_BYTES = 20 * 2 ** 20;
const HIGHLIGHTED_LINES = 300_000;
const SHARED_BYTES = 50 * 2 ** 20;

/** The `.ll` file on disk that a tab shows. */
export function fileOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  const uri = tab?.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
  return uri?.scheme === "file" && uri.path.endsWith(".ll") ? uri : undefined;
}

async function countLines(path: string): Promise<number> {
  let lines = 1;
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    for (let at = chunk.indexOf(10); at !== -1; at = chunk.indexOf(10, at + 1)) lines++;
  }
  return lines;
}

/** What VS Code will not do for a file. */
async function handicap({ fsPath }: vscode.Uri): Promise<string | undefined> {
  const { size } = await stat(fsPath);
  if (size > SHARED_BYTES) return "to highlight or to share with extensions";
  if (size < HIGHLIGHTED_LINES || !vscode.workspace.getConfiguration("editor").get("largeFileOptimizations")) return;
  return size > HIGHLIGHTED_BYTES || (await countLines(fsPath)) > HIGHLIGHTED_LINES ? "to highlight" : undefined;
}

export function watchHugeFiles(): vscode.Disposable {
  const offered = new Set<string>();
  const offer = async (tab: vscode.Tab | undefined) => {
    const file = fileOf(tab);
    if (!file || offered.has(file.fsPath)) return;
    const lack = await handicap(file).catch(() => undefined);
    if (!lack || offered.has(file.fsPath)) return;
    offered.add(file.fsPath);
    const message = `${basename(file.fsPath)} is too large for VS Code ${lack}. irlsp can open one function at a time.`;
    if (await vscode.window.showInformationMessage(withoutLinks(message), "Open Function…")) {
      await vscode.commands.executeCommand("irlsp.openFunction", file);
    }
  };
  for (const group of vscode.window.tabGroups.all) void offer(group.activeTab);
  return vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) => {
    // A preview tab that takes another file has changed, and so has a restored tab that comes to the front.
    for (const tab of [...opened, ...changed]) if (tab.isActive && !tab.isDirty) void offer(tab);
  });
}
