import * as vscode from "vscode";
import { withoutIcons } from "./messages";
import { identify, isIr, movedLine, toParams, toRange, type Place } from "./place";
import type { Server } from "./server";
import type { SideTexts } from "./side-texts";

const LANGUAGES = { llvm: "llvm", assembly: "irlsp-assembly", plain: "plaintext" };
const LONGEST_TITLE = 40;

function isInFunction(document: vscode.TextDocument, line: number): boolean {
  for (let above = line; above >= 0; above--) {
    const { text } = document.lineAt(above);
    if (/^\s*define\b/.test(text)) return true;
    if (/^[}!@]/.test(text) && above !== line) return false;
  }
  return false;
}

/** Runs the `RUN` lines of a lit test, and shows their output. */
export class LitTests implements vscode.Disposable {
  /** The line where the cursor last was in a function. It has to leave there to reach a `RUN` line. */
  private readonly lastLines = new WeakMap<vscode.TextDocument, number>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      this.noteCursor(textEditor);
    }),
    vscode.workspace.onDidChangeTextDocument((change) => {
      const line = this.lastLines.get(change.document);
      if (line !== undefined) this.lastLines.set(change.document, movedLine(line, change));
    }),
  );

  constructor(
    private readonly server: Server,
    private readonly side: SideTexts,
  ) {
    for (const editor of vscode.window.visibleTextEditors) this.noteCursor(editor);
  }

  /** Acts on the `RUN` line at the cursor, or else on the only one, or else on the one that the user picks. */
  async choose({ document, position }: Place, action: "runLine" | "showOutput"): Promise<void> {
    const lenses = (await this.server.request("textDocument/codeLens", identify(document))) ?? [];
    const items = lenses
      .filter(({ command }) => command?.command === `irlsp.server.${action}`)
      .map(({ range }) => ({
        position: toRange(range).start,
        label: withoutIcons(document.lineAt(range.start.line).text.replace(/^.*?RUN:\s*/, "")),
        description: `line ${range.start.line + 1}`,
      }));
    if (items.length === 0) throw new Error("this file has no RUN line");
    const chosen =
      items.find((item) => items.length === 1 || item.position.line === position.line) ??
      (await vscode.window.showQuickPick(items, { title: "Choose a RUN line" }));
    if (!chosen) return;
    const place = { document, position: chosen.position };
    if (action === "showOutput") await this.showOutput(place);
    else await this.server.execute("runLine", place);
  }

  async showOutput(place: Place): Promise<void> {
    const line = this.lastLines.get(place.document);
    const params = { ...toParams(place), cursor: line === undefined ? undefined : { line, character: 0 } };
    const output = await this.server.request("irlsp/runOutput", params);
    const subject = output.function === null ? "" : ` for @${output.function.slice(0, LONGEST_TITLE)}`;
    await this.side.showText(
      `Output of line ${place.position.line + 1}${subject}`,
      output.text,
      LANGUAGES[output.language],
    );
  }

  private noteCursor({ document, selection }: vscode.TextEditor): void {
    const line = Math.min(selection.active.line, document.lineCount - 1);
    if (isIr(document) && isInFunction(document, line)) this.lastLines.set(document, line);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
