import { basename } from "node:path";
import * as vscode from "vscode";
import { fileOf } from "./huge-files";
import { withoutIcons } from "./messages";
import { irEditor } from "./place";

const MOST_FILES = 2000;

/** What a command is about: the file whose menu was used, or else the one on show, which may be too large to have a document. */
export function chosenFile(argument: unknown): vscode.Uri {
  const shown = fileOf(vscode.window.tabGroups.activeTabGroup.activeTab) ?? irEditor()?.document.uri;
  const file = argument instanceof vscode.Uri ? argument : shown;
  if (!file) throw new Error("open a file of LLVM IR first");
  return file;
}

/** Offers the `likely` files, then those in tabs, then the workspace's. */
export async function pickFile(
  title: string,
  likely: (vscode.Uri | undefined)[],
  except?: vscode.Uri,
): Promise<vscode.Uri | undefined> {
  const inTabs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(fileOf));
  const items = async () => {
    const found = await vscode.workspace.findFiles("**/*.ll", undefined, MOST_FILES);
    found.sort((one, other) => one.path.localeCompare(other.path));
    const files = new Map([...likely, ...inTabs, ...found].flatMap((uri) => (uri ? [[uri.toString(), uri]] : [])));
    if (except) files.delete(except.toString());
    const rows = [...files.values()].map((uri) => ({
      uri,
      label: withoutIcons(basename(uri.fsPath)),
      description: withoutIcons(vscode.workspace.asRelativePath(uri).slice(0, -basename(uri.fsPath).length)),
    }));
    return [...rows, { uri: undefined, label: "$(folder-opened) Browse…", alwaysShow: true }];
  };
  const chosen = await vscode.window.showQuickPick(items(), { title, matchOnDescription: true });
  if (!chosen || chosen.uri) return chosen?.uri;
  return (await vscode.window.showOpenDialog({ filters: { "LLVM IR": ["ll"] } }))?.[0];
}
