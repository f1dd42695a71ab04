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
