import * as vscode from "vscode";
import type { Location, Range, TextDocumentIdentifier, TextDocumentPositionParams } from "vscode-languageclient";

export const EXCERPT_SCHEME = "irlsp-excerpt";

export const IR_DOCUMENTS = ["llvm", "llvm-ir"].flatMap((language) =>
  ["file", "untitled", EXCERPT_SCHEME].map((scheme) => ({ language, scheme })),
);

export interface Place {
  document: vscode.TextDocument;
  position: vscode.Position;
}

export function isIr(document: vscode.TextDocument): boolean {
  return vscode.languages.match(IR_DOCUMENTS, document) > 0;
}

export function cursorOf(editor: vscode.TextEditor): Place {
  return { document: editor.document, position: editor.selection.active };
}

/** The active editor if it shows IR, or else any that does. */
export function irEditor(): vscode.TextEditor | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find((editor) => editor && isIr(editor.document));
}

/** Where a line is after a change of its document. */
export function movedLine(line: number, { contentChanges }: vscode.TextDocumentChangeEvent): number {
  const above = contentChanges.filter(({ range }) => range.end.isBeforeOrEqual(new vscode.Position(line, 0)));
  return above.reduce(
    (sum, { range, text }) => sum + text.split("\n").length - 1 - (range.end.line - range.start.line),
    line,
  );
}

export function editorsOf(document: vscode.TextDocument | undefined): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter((editor) => editor.document === document);
}

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function identify(document: vscode.TextDocument): { textDocument: TextDocumentIdentifier } {
  return { textDocument: { uri: document.uri.toString() } };
}

export function toParams({ document, position: { line, character } }: Place): TextDocumentPositionParams {
  return { ...identify(document), position: { line, character } };
}

export async function placeOf({ uri, range }: Location): Promise<Place> {
  return { document: await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)), position: toRange(range).start };
}

/** Puts the cursor at a place, in the editor that already shows it if there is one. */
export async function goTo({ document, position }: Place, otherwise = vscode.ViewColumn.One): Promise<void> {
  const viewColumn = editorsOf(document)[0]?.viewColumn ?? otherwise;
  await vscode.window.showTextDocument(document, { viewColumn, selection: new vscode.Range(position, position) });
}

/** Where the cursor goes in an excerpt: below the comments, so that the views find the function. */
export function firstFunction(document: vscode.TextDocument): vscode.Range {
  const start = document.positionAt(Math.max(document.getText().search(/^[ \t]*define\b/m), 0));
  return new vscode.Range(start, start);
}
