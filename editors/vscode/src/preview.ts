import * as vscode from "vscode";
import { Follower, type FunctionView } from "./follower";
import { editorsOf, type Place } from "./place";
import type { Answer } from "./protocol";
import type { Server } from "./server";

export const PREVIEW_SCHEME = "irlsp-native";
const URI = vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: "Native code" });
const LANGUAGE = "irlsp-assembly";

function isPreview(uri: vscode.Uri): boolean {
  return uri.scheme === URI.scheme;
}

function previewTab(): vscode.Tab | undefined {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.find(({ input }) => input instanceof vscode.TabInputText && isPreview(input.uri));
}

function lineRange(line: number): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}

/** The native code of the function at the cursor, in a read-only editor. Matching lines light up in both. */
export class Preview implements FunctionView<"nativePreview">, vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly match = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.wordHighlightStrongBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.rangeHighlightForeground"),
  });
  private readonly faded = vscode.window.createTextEditorDecorationType({ opacity: "0.45" });
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    this.match,
    this.faded,
    vscode.workspace.registerTextDocumentContentProvider(URI.scheme, this),
    vscode.languages.registerHoverProvider(
      { scheme: URI.scheme },
      { provideHover: (document, position) => this.explain(document, position) },
    ),
    vscode.workspace.onDidOpenTextDocument((document) => {
      if (isPreview(document.uri) && document.languageId !== LANGUAGE)
        void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (isPreview(document.uri)) this.decorate("native");
    }),
    vscode.window.onDidChangeVisibleTextEditors(() => {
      this.decorate();
    }),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (!isPreview(textEditor.document.uri) || textEditor !== vscode.window.activeTextEditor) return;
      this.irLine = this.shown?.sourceLines[textEditor.selection.active.line] ?? undefined;
      this.decorate("ir");
    }),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (previewTab()) this.follower ??= new Follower(this.server, "nativePreview", this);
      else if (closed.length > 0) this.stop();
    }),
  );
  private follower?: Follower<"nativePreview">;
  private shown?: Answer<"nativePreview">;
  private source?: vscode.TextDocument;
  private refusal?: string;
  private irLine?: number;

  constructor(private readonly server: Server) {}

  async open(place: Place): Promise<void> {
    const viewColumn = previewTab()?.group.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(URI, { viewColumn, preserveFocus: true, preview: false });
    this.follower?.dispose();
    this.follower = new Follower(this.server, "nativePreview", this, place);
  }

  provideTextDocumentContent(): string {
    const text = this.shown?.text ?? "";
    // The refusal takes the place of the heading, so that no line moves while a statement is half typed.
    return this.refusal === undefined ? text : text.replace(/.*/, () => (this.refusal ?? "").replace(/^/gm, "# "));
  }

  show(answer: Answer<"nativePreview">, { document, position }: Place): void {
    [this.shown, this.source, this.refusal] = [answer, document, undefined];
    this.changed.fire(URI);
    this.showCursor(position);
  }

  showNotice(message: string, isOwn: boolean): void {
    if (!isOwn) this.shown = undefined;
    this.refusal = message;
    this.changed.fire(URI);
    this.decorate();
  }

  showCursor(position: vscode.Position): void {
    this.irLine = position.line;
    this.decorate("native");
  }

  private explain(document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined {
    const range = document.getWordRangeAtPosition(position, /\S+/);
    const meaning = range && new Map(Object.entries(this.shown?.mnemonics ?? {})).get(document.getText(range));
    return meaning === undefined ? undefined : new vscode.Hover(meaning, range);
  }

  private decorate(reveal?: "ir" | "native"): void {
    const irLine = this.refusal === undefined ? this.irLine : undefined;
    const native =
      this.shown?.sourceLines.flatMap((source, line) => (source === irLine ? [lineRange(line)] : [])) ?? [];
    const ir = irLine !== undefined && native.length > 0 ? [lineRange(irLine)] : [];
    for (const editor of vscode.window.visibleTextEditors) {
      const side = isPreview(editor.document.uri) ? "native" : "ir";
      const ranges = side === "native" ? native : editorsOf(this.source).includes(editor) ? ir : [];
      editor.setDecorations(this.match, ranges);
      if (side === reveal && ranges[0])
        editor.revealRange(ranges[0], vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      if (side === "native") {
        const code = new vscode.Range(1, 0, editor.document.lineCount, 0);
        editor.setDecorations(this.faded, this.refusal !== undefined && this.shown ? [code] : []);
      }
    }
  }

  private stop(): void {
    this.follower?.dispose();
    this.follower = this.shown = this.source = this.refusal = undefined;
    this.decorate();
  }

  dispose(): void {
    this.follower?.dispose();
    this.subscriptions.dispose();
  }
}
