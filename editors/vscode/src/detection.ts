// Recognises IR that has no `.ll` name, and starts the server for the first document of IR.
import * as vscode from "vscode";
import { EXCERPT_SCHEME, isIr } from "./place";
import type { Server } from "./server";

/** What VS Code makes of `.txt`, `.log`, an unknown extension and a new buffer. */
const VAGUE_LANGUAGES = ["plaintext", "log"];
const HEAD = new vscode.Range(0, 0, 40, 0);

const LOG = /^\s*(?:[;#] )?\*\*\* IR Dump /;
const PASTED = /^(?:; ModuleID = |source_filename = "|target (?:triple|datalayout) = "|(?:define|declare) .*@.+\()/m;

function looksLikeIr(document: vscode.TextDocument): boolean {
  if (document.uri.scheme === EXCERPT_SCHEME) return !isIr(document);
  if (!VAGUE_LANGUAGES.includes(document.languageId)) return false;
  const head = document.getText(HEAD).slice(0, 10_000);
  return document.isUntitled ? LOG.test(head) || PASTED.test(head) : document.uri.scheme === "file" && LOG.test(head);
}

export function watchDocuments(server: Server): vscode.Disposable {
  // Each is switched only once, so that the user can switch it back.
  const seenAsIr = new WeakSet<vscode.TextDocument>();
  const examine = (document: vscode.TextDocument) => {
    if (seenAsIr.has(document)) return;
    if (looksLikeIr(document)) void vscode.languages.setTextDocumentLanguage(document, "llvm");
    else if (!isIr(document)) return;
    seenAsIr.add(document);
    server.wake();
  };
  vscode.workspace.textDocuments.forEach(examine);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(examine),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      examine(document);
    }),
  );
}
