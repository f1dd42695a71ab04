import * as vscode from "vscode";
import { isIr } from "./place";

const MENU = [
  { label: "$(chip) Show Native Code", command: "irlsp.showPreview" },
  { label: "$(type-hierarchy-sub) Show Control-Flow Graph", command: "irlsp.showGraph" },
  { label: "$(wand) Apply Pass…", command: "irlsp.applyPass" },
  { label: "$(list-ordered) Show Pipeline", command: "irlsp.showPipeline" },
  { label: "$(play) Run Function", command: "irlsp.runFunction" },
  { label: "$(debug-alt) Debug Function", command: "irlsp.debugFunction" },
  { label: "$(law) Compare with a Copy", command: "irlsp.compareWithCopy" },
  { label: "$(symbol-function) Open Function from File…", command: "irlsp.openFunction" },
  { label: "$(eye) Choose Hints…", command: "irlsp.chooseHints" },
  { label: "$(debug-restart) Restart Server", command: "irlsp.restart" },
  { label: "$(output) Show Log", command: "irlsp.showLog" },
];

const ICONS = { starting: "loading~spin", running: "check", stopped: "error" };

/** The server's state in the status bar, while IR is being edited. A click opens a menu of commands. */
export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("irlsp.status", vscode.StatusBarAlignment.Right);
  private readonly subscriptions = vscode.Disposable.from(
    this.item,
    vscode.window.onDidChangeVisibleTextEditors(() => {
      this.showOrHide();
    }),
    vscode.workspace.onDidOpenTextDocument(() => {
      this.showOrHide();
    }),
    vscode.commands.registerCommand("irlsp.showMenu", async () => {
      const chosen = await vscode.window.showQuickPick(MENU, { title: "irlsp" });
      if (chosen) await vscode.commands.executeCommand(chosen.command);
    }),
  );

  set(state: keyof typeof ICONS, tooltip: string): void {
    this.item.name = "irlsp";
    this.item.command = "irlsp.showMenu";
    this.item.text = `$(${ICONS[state]}) irlsp`;
    this.item.tooltip = tooltip;
    this.item.backgroundColor =
      state === "stopped" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.showOrHide();
  }

  private showOrHide(): void {
    if (vscode.window.visibleTextEditors.some((editor) => isIr(editor.document))) this.item.show();
    else this.item.hide();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
