// What a document is to the server: a module, a fragment, a pass log, a lit test or an excerpt.
import * as vscode from "vscode";
import { identify, isIr } from "./place";
import type { Kind } from "./protocol";
import type { Server } from "./server";

const DELAY_MS = 300;

export async function kindOf(server: Server, document: vscode.TextDocument | undefined): Promise<Kind | undefined> {
  if (!document || !isIr(document)) return undefined;
  return (await server.request("irlsp/documentKind", identify(document))).kind;
}

/** Keeps the context key `irlsp.kind`, on which menus depend, true to the active editor. */
export function watchKind(server: Server): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const update = async () => {
    const document = vscode.window.activeTextEditor?.document;
    const kind = await kindOf(server, document).catch(() => undefined);
    if (document === vscode.window.activeTextEditor?.document) {
      await vscode.commands.executeCommand("setContext", "irlsp.kind", kind);
    }
  };
  const updateSoon = (document: vscode.TextDocument) => {
    if (document !== vscode.window.activeTextEditor?.document) return;
    clearTimeout(timer);
    timer = setTimeout(() => void update(), DELAY_MS);
  };
  void update();
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(update),
    server.onDidChange(update),
    vscode.workspace.onDidOpenTextDocument(updateSoon),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      updateSoon(document);
    }),
  );
}
