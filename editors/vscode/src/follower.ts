import * as vscode from "vscode";
import { messageOf } from "./messages";
import { cursorOf, editorsOf, isIr, toRange, type Place } from "./place";
import type { Answer, Method, Options } from "./protocol";
import type { Server } from "./server";

/** Long enough to ask once for a burst of keystrokes. */
const DELAY_MS = 60;

export interface FunctionView<M extends Method> {
  options?(): Options;
  show(answer: Answer<M>, place: Place): void;
  /** There is no answer at the cursor, so whatever is on show is out of date. */
  showRefusal(message: string): void;
  /** The cursor has moved within the function on show. */
  showCursor?(position: vscode.Position): void;
}

/** Keeps a view in step with the function at the cursor, until it is disposed. */
export class Follower<M extends Method> implements vscode.Disposable {
  private shownRange?: vscode.Range;
  private timer?: NodeJS.Timeout;
  private request?: vscode.CancellationTokenSource;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly method: M,
    private readonly view: FunctionView<M>,
    public place: Place,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.follow(textEditor);
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        this.follow(editor);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document !== this.place.document || contentChanges.length === 0) return;
        this.place = editorsOf(document).map(cursorOf)[0] ?? this.place;
        this.refresh();
      }),
      server.onDidChange(() => {
        this.refresh();
      }),
    );
    this.refresh();
  }

  refresh(): void {
    this.cancel();
    this.shownRange = undefined;
    this.timer = setTimeout(() => void this.ask(), DELAY_MS);
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!editor || !isIr(editor.document)) return;
    const isShown = editor.document === this.place.document && this.shownRange?.contains(editor.selection.active);
    this.place = cursorOf(editor);
    if (isShown) this.view.showCursor?.(this.place.position);
    else this.refresh();
  }

  private async ask(): Promise<void> {
    if (this.place.document.isClosed) return;
    this.request = new vscode.CancellationTokenSource();
    const { token } = this.request;
    try {
      const answer = await this.server.ask(this.method, this.place, this.view.options?.(), token);
      if (token.isCancellationRequested) return;
      this.shownRange = toRange(answer.range);
      this.view.show(answer, this.place);
    } catch (error) {
      if (!token.isCancellationRequested) this.view.showRefusal(messageOf(error));
    }
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.request?.cancel();
  }

  dispose(): void {
    this.cancel();
    this.subscriptions.dispose();
  }
}
