import { Worker } from "node:worker_threads";
import * as vscode from "vscode";
import { Follower, type FunctionView } from "../follower";
import { messageOf } from "../messages";
import { goTo, movedLine, type Place } from "../place";
import type { Answer } from "../protocol";
import type { Server } from "../server";
import { LARGE, type FromWebview, type Layout, type ToWebview } from "./model";

const MOST_BLOCKS = 5000;
const VIEW_TYPE = "irlsp.graph";

function page(webview: vscode.Webview, dist: vscode.Uri): string {
  const url = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
    <link rel="stylesheet" href="${url("graph.css")}">
  </head>
  <body>
    <header>
      <strong id="name"></strong>
      <input id="find" placeholder="Find a block" aria-label="Find a block">
      <span id="found" role="status"></span>
      <button id="zoom-out" aria-label="Zoom out">−</button>
      <button id="zoom-in" aria-label="Zoom in">+</button>
      <button id="fit">Fit</button>
    </header>
    <p id="notice" role="status"></p>
    <svg id="canvas" aria-label="Control-flow graph"><g id="scene"></g></svg>
    <footer>
      <span id="order"></span><span class="key falls">falls through</span>
      <span class="key">jumps</span><span class="key back">loops back</span>
      <span id="heat" hidden>ran more often</span>
    </footer>
    <script src="${url("graph.js")}"></script>
  </body>
</html>`;
}

/** The control-flow graph of the function at the cursor, in a webview. */
export class GraphPanel implements FunctionView<"controlFlowGraph">, vscode.Disposable {
  private readonly dist: vscode.Uri;
  private panel?: vscode.WebviewPanel;
  private follower?: Follower<"controlFlowGraph">;
  private worker?: Worker;
  /** The first line of each block, kept true while edits leave the graph out of date. */
  private shown?: { name: string; lines: number[]; document: vscode.TextDocument };
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    extension: vscode.Uri,
  ) {
    this.dist = vscode.Uri.joinPath(extension, "dist");
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument((change) => {
        // What is being laid out is of the old text, and the follower asks again.
        if (change.document === this.follower?.place?.document && change.contentChanges.length > 0) this.stopLayout();
        if (change.document === this.shown?.document)
          this.shown.lines = this.shown.lines.map((line) => movedLine(line, change));
      }),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => {
          this.attach(panel);
          return Promise.resolve();
        },
      }),
    );
  }

  open(): void {
    if (this.panel) {
      this.panel.reveal(undefined, true);
      return;
    }
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.attach(vscode.window.createWebviewPanel(VIEW_TYPE, "Control flow", beside, { retainContextWhenHidden: true }));
  }

  refresh(): void {
    this.follower?.refresh();
  }

  private attach(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    panel.webview.options = { enableScripts: true, localResourceRoots: [this.dist] };
    panel.webview.onDidReceiveMessage(async (message: FromWebview) => {
      if (message.kind !== "ready") await this.goToBlock(message.block);
      else if (this.follower) this.follower.refresh();
      else this.follower = new Follower(this.server, "controlFlowGraph", this);
    });
    panel.onDidDispose(() => {
      this.follower?.dispose();
      this.stopLayout();
      this.panel = this.follower = this.shown = undefined;
    });
    panel.webview.html = page(panel.webview, this.dist);
  }

  show({ function: name, blocks, edges, order }: Answer<"controlFlowGraph">, { document }: Place): void {
    if (blocks.length > MOST_BLOCKS) {
      this.showNotice(
        `@${name} has ${blocks.length} blocks, and at most ${MOST_BLOCKS} are drawn. "irlsp cfg" writes it as DOT.`,
        false,
      );
      return;
    }
    this.stopLayout();
    const graph = { blocks, edges };
    const isOwn = this.shown?.document === document && this.shown.name === name;
    if (!isOwn || blocks.length > LARGE) this.showNotice(`Laying out @${name}…`, isOwn);
    this.worker = new Worker(vscode.Uri.joinPath(this.dist, "layout.mjs").fsPath, { workerData: graph });
    this.worker.on("error", (error) => {
      this.showNotice(`cannot lay out @${name}: ${messageOf(error)}`, false);
    });
    this.worker.on("message", (layout: Layout) => {
      this.shown = { name, lines: blocks.map(({ range }) => range.start.line), document };
      this.post({ kind: "graph", uri: document.uri.toString(), name, order, graph, layout });
      if (this.follower?.place) this.showCursor(this.follower.place.position);
    });
  }

  showNotice(text: string, isOwn: boolean): void {
    this.stopLayout();
    if (!isOwn) this.shown = undefined;
    this.post({ kind: "notice", text, keepsGraph: isOwn });
  }

  showCursor({ line }: vscode.Position): void {
    const block = this.shown?.lines.findLastIndex((start) => start <= line) ?? 0;
    this.post({ kind: "current", block: Math.max(block, 0) });
  }

  private async goToBlock(index: number): Promise<void> {
    const line = this.shown?.lines[index];
    if (this.shown && line !== undefined)
      await goTo({ document: this.shown.document, position: new vscode.Position(line, 0) });
  }

  private stopLayout(): void {
    void this.worker?.removeAllListeners("message").terminate();
  }

  private post(message: ToWebview): void {
    void this.panel?.webview.postMessage(message);
  }

  dispose(): void {
    this.panel?.dispose();
    this.subscriptions.dispose();
  }
}
