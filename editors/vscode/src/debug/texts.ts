// Keeps a debug session and its document together: the session gets the unsaved text, and the user hears of an edit.
import * as vscode from "vscode";
import { programOf } from "./start";

interface Message {
  command?: string;
  arguments?: { program?: string; text?: string };
}

async function offerRestart(): Promise<void> {
  const message = "irlsp: the debugger still runs the text from before this edit, so its lines may not match.";
  if ((await vscode.window.showWarningMessage(message, "Restart")) && vscode.debug.activeDebugSession) {
    await vscode.commands.executeCommand("workbench.action.debug.restart");
  }
}

/** The text goes into the request, since a restart would use a configuration's old text again. */
export function trackText(onLaunch: (document: vscode.TextDocument) => void): vscode.DebugAdapterTracker {
  let edits: vscode.Disposable | undefined;
  const forget = () => {
    edits?.dispose();
  };
  return {
    onWillReceiveMessage({ command, arguments: launch }: Message) {
      if (command !== "launch" || !launch) return;
      const document = vscode.workspace.textDocuments.find(({ uri }) => programOf(uri) === launch.program);
      if (!document) return;
      if (document.isDirty || document.uri.scheme !== "file") launch.text ??= document.getText();
      onLaunch(document);
      edits = vscode.workspace.onDidChangeTextDocument((change) => {
        if (change.document !== document || change.contentChanges.length === 0) return;
        forget();
        void offerRestart();
      });
    },
    onWillStopSession: forget,
    onExit: forget,
  };
}
