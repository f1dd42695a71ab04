import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { messageOf, PATIENCE_MS } from "./messages";
import { cursorOf, editorsOf, irEditor, isIr, toRange, type Place } from "./place";
import type { Answer, Broken, Method, Options } from "./protocol";
import type { Server } from "./server";

/** Long enough to ask once for a burst of keystrokes. */
const DELAY_MS = 60;

export const WORKING = "Working…";

export interface FunctionView<M extends Method> {
  options?(): Options;
  show(answer: Answer<M>, place: Place): void;
  /**
   * There is no answer at the cursor, or not yet. What is on show may stay, marked as out of date, only if `isOwn`: it is
   * an earlier state of the same function.
   */
  showNotice(message: string, isOwn: boolean): void;
  /** The cursor has moved within the function on show. */
  showCursor?(position: vscode.Position): void;
}

/** Keeps a view in step with the function at the cursor, until it is disposed. */
export class Follower<M extends Method> implements vscode.Disposable {
  private shown?: { document: vscode.TextDocument; name: string; range: vscode.Range; isCurrent: boolean };
  private timer?: NodeJS.Timeout;
  private request?: vscode.CancellationTokenSource;
  private readonly subscriptions: vscode.Disposable;

  /** With no place, it starts at the cursor, as soon as there is one in IR. */
  constructor(
    private readonly server: Server,
    private readonly method: M,
    private readonly view: FunctionView<M>,
    public place?: Place,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.follow(textEditor);
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        this.follow(editor);
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        if (!this.place) this.refresh();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document !== this.place?.document || contentChanges.length === 0) return;
        this.place = editorsOf(document).map(cursorOf)[0] ?? this.place;
        this.refresh();
      }),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (document === this.place?.document) this.refresh();
      }),
      server.onDidChange(() => {
        this.refresh();
      }),
    );
    this.refresh();
  }

  refresh(): void {
    this.cancel();
    if (this.shown) this.shown.isCurrent = false;
    this.timer = setTimeout(() => void this.ask(), DELAY_MS);
  }

  private isAtShown(): boolean {
    const { place, shown } = this;
    return place !== undefined && place.document === shown?.document && shown.range.contains(place.position);
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!editor || !isIr(editor.document)) return;
    this.place = cursorOf(editor);
    if (this.shown?.isCurrent && this.isAtShown()) this.view.showCursor?.(this.place.position);
    else this.refresh();
  }

  private notice(message: string, isOwn: boolean): void {
    if (!isOwn) this.shown = undefined;
    this.view.showNotice(message, isOwn);
  }

  private async ask(): Promise<void> {
    const editor = irEditor();
    if (!this.place || this.place.document.isClosed) this.place = editor && cursorOf(editor);
    const { place } = this;
    if (!place) {
      this.notice("open a file of LLVM IR", false);
      return;
    }
    this.request = new vscode.CancellationTokenSource();
    const { token } = this.request;
    const waiting = (this.timer = setTimeout(() => {
      this.notice(WORKING, this.isAtShown());
    }, PATIENCE_MS));
    try {
      const answer = await this.server.ask(this.method, place, this.view.options?.(), token);
      if (token.isCancellationRequested) return;
      this.shown = { document: place.document, name: answer.function, range: toRange(answer.range), isCurrent: true };
      this.view.show(answer, place);
    } catch (error) {
      if (token.isCancellationRequested) return;
      const broken = error instanceof ResponseError ? (error.data as Broken | undefined)?.function : undefined;
      this.notice(messageOf(error), place.document === this.shown?.document && broken === this.shown.name);
    } finally {
      clearTimeout(waiting);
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
