// Recognises IR that has no `.ll` name, and starts the server for the first document of IR.
import * as vscode from "vscode";
import { editorsOf, EXCERPT_SCHEME, isIr } from "./place";
import type { Server } from "./server";

/** What VS Code makes of `.txt`, `.log`, an unknown extension and a new buffer. */
const VAGUE_LANGUAGES = ["plaintext", "log"];
/** A compiler's warnings may come before the first dump. The server looks as far. */
const HEAD_LENGTH = 64 * 1024;

const LOG = /^(?:[;#] )?\*\*\* IR Dump /m;
const PASTED =
  /^[ \t]*(?:; ModuleID = |source_filename = "|target (?:triple|datalayout) = "|(?:define|declare) .*@.+\()/m;

function looksLikeIr(document: vscode.TextDocument): boolean {
  if (document.uri.scheme === EXCERPT_SCHEME) return !isIr(document);
  // Switching a document that no editor shows would open it again, for ever.
  if (!VAGUE_LANGUAGES.includes(document.languageId) || editorsOf(document).length === 0) return false;
  const head = document.getText(new vscode.Range(document.positionAt(0), document.positionAt(HEAD_LENGTH)));
  return document.isUntitled ? LOG.test(head) || PASTED.test(head) : document.uri.scheme === "file" && LOG.test(head);
}

export function watchDocuments(server: Server): vscode.Disposable {
  // Each is switched only once, so that the user can switch it back.
  const seenAsIr = new WeakSet<vscode.TextDocument>();
  const examine = (document: vscode.TextDocument) => {
    if (seenAsIr.has(document)) return;
    // It fails if the document is closed meanwhile, and then nothing is lost.
    if (looksLikeIr(document)) void Promise.allSettled([vscode.languages.setTextDocumentLanguage(document, "llvm")]);
    else if (!isIr(document)) return;
    seenAsIr.add(document);
    server.wake();
  };
  vscode.workspace.textDocuments.forEach(examine);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(examine),
    vscode.window.onDidChangeVisibleTextEditors((editors) => {
      for (const { document } of editors) examine(document);
    }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      examine(document);
    }),
  );
}
