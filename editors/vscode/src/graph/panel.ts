import { Worker } from "node:worker_threads";
import * as vscode from "vscode";
import { Follower, type FunctionView } from "../follower";
import { messageOf } from "../messages";
import { goTo, toRange, type Place } from "../place";
import type { Answer } from "../protocol";
import type { Server } from "../server";
import { LARGE, type FromWebview, type Graph, type Layout, type ToWebview } from "./model";

const MOST_BLOCKS = 5000;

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
      <button id="zoom-out" aria-label="Zoom out">−</button>
      <button id="zoom-in" aria-label="Zoom in">+</button>
      <button id="fit">Fit</button>
    </header>
    <p id="notice" role="status"></p>
    <svg id="canvas" aria-label="Control-flow graph"><g id="scene"></g></svg>
    <footer>
      <span>#1 emit order</span><span class="key falls">falls through</span>
      <span class="key">jumps</span><span class="key back">loops back</span>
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
  private shown?: { graph: Graph; document: vscode.TextDocument };

  constructor(
    private readonly server: Server,
    extension: vscode.Uri,
  ) {
    this.dist = vscode.Uri.joinPath(extension, "dist");
  }

  open(place: Place): void {
    if (this.panel) {
      this.panel.reveal(undefined, true);
      return;
    }
    const panel = (this.panel = vscode.window.createWebviewPanel(
      "irlsp.graph",
      "Control flow",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [this.dist] },
    ));
    this.follower = new Follower(this.server, "controlFlowGraph", this, place);
    panel.webview.onDidReceiveMessage(async (message: FromWebview) => {
      if (message.kind === "ready") this.follower?.refresh();
      else await this.goToBlock(message.block);
    });
    panel.onDidDispose(() => {
      this.follower?.dispose();
      this.stopLayout();
      this.panel = this.follower = this.shown = undefined;
    });
    panel.webview.html = page(panel.webview, this.dist);
  }

  show({ function: name, blocks, edges }: Answer<"controlFlowGraph">, { document }: Place): void {
    if (blocks.length > MOST_BLOCKS) {
      this.showRefusal(
        `@${name} has ${blocks.length} blocks, and at most ${MOST_BLOCKS} are drawn. "irlsp cfg" writes it as DOT.`,
      );
      return;
    }
    this.stopLayout();
    const graph = { blocks, edges };
    if (!this.shown || blocks.length > LARGE) this.post({ kind: "notice", text: `Laying out @${name}…` });
    this.worker = new Worker(vscode.Uri.joinPath(this.dist, "layout.mjs").fsPath, { workerData: graph });
    this.worker.on("error", (error) => {
      this.showRefusal(`cannot lay out @${name}: ${messageOf(error)}`);
    });
    this.worker.on("message", (layout: Layout) => {
      this.shown = { graph, document };
      this.post({ kind: "graph", name, graph, layout });
      if (this.follower) this.showCursor(this.follower.place.position);
    });
  }

  showRefusal(text: string): void {
    this.stopLayout();
    this.post({ kind: "notice", text });
  }

  showCursor({ line }: vscode.Position): void {
    const block = this.shown?.graph.blocks.findLastIndex(({ range }) => range.start.line <= line) ?? 0;
    this.post({ kind: "current", block: Math.max(block, 0) });
  }

  private async goToBlock(index: number): Promise<void> {
    const block = this.shown?.graph.blocks[index];
    if (this.shown && block) await goTo({ document: this.shown.document, position: toRange(block.range).start });
  }

  private stopLayout(): void {
    void this.worker?.removeAllListeners("message").terminate();
  }

  private post(message: ToWebview): void {
    void this.panel?.webview.postMessage(message);
  }

  dispose(): void {
    this.panel?.dispose();
  }
}
