// VS Code forgets the tabs of provided texts when the window is reloaded, so they are noted and opened again.
import * as vscode from "vscode";
import { firstFunction } from "./place";

const KEY = "providedTabs";

interface NotedTab {
  uri: string;
  viewColumn: vscode.ViewColumn;
  isActive: boolean;
}

function openTabs(schemes: string[]): NotedTab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.flatMap(({ input, group: { viewColumn }, isActive }) =>
    input instanceof vscode.TabInputText && schemes.includes(input.uri.scheme)
      ? [{ uri: input.uri.toString(), viewColumn, isActive }]
      : [],
  );
}

async function reopen(tabs: NotedTab[]): Promise<void> {
  for (const { uri, viewColumn, isActive } of tabs) {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    const options = { viewColumn, preview: false, preserveFocus: true, selection: firstFunction(document) };
    await vscode.commands.executeCommand("vscode.open", document.uri, { ...options, background: !isActive });
  }
}

export function keepTabs(memory: vscode.Memento, schemes: string[]): vscode.Disposable {
  void reopen(memory.get(KEY, []));
  return vscode.window.tabGroups.onDidChangeTabs(() => memory.update(KEY, openTabs(schemes)));
}
