import * as vscode from "vscode";
import { Diffs } from "./diffs";
import { GraphPanel } from "./graph/panel";
import { messageOf, warn } from "./messages";
import { applyPass } from "./passes";
import { Pipeline } from "./pipeline";
import { cursorOf, isIr, type Place } from "./place";
import { Preview } from "./preview";
import { Server } from "./server";
import { chooseHints, toggleEmitOrder, toggleLlc } from "./settings";

let running: Server | undefined;

function cursor(): Place {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const editor = editors.find((editor) => editor && isIr(editor.document));
  if (!editor) throw new Error("open a file of LLVM IR first");
  return cursorOf(editor);
}

async function extractFunction(server: Server, place: Place): Promise<void> {
  const { text } = await server.ask("extract", place);
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "llvm", content: text }));
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (running = new Server(context));
  const diffs = new Diffs();
  const preview = new Preview(server);
  const graph = new GraphPanel(server, context.extensionUri);
  const pipeline = new Pipeline(server, diffs);
  context.subscriptions.push(diffs, preview, graph, pipeline);

  const commands: Record<string, () => unknown> = {
    showPreview: () => preview.open(cursor()),
    showGraph: () => {
      graph.open(cursor());
    },
    applyPass: () => applyPass(server, diffs, cursor()),
    showPipeline: () => pipeline.open(cursor()),
    choosePipelineLevel: () => pipeline.chooseLevel(),
    extractFunction: () => extractFunction(server, cursor()),
    toggleEmitOrder,
    toggleLlc,
    chooseHints,
    restart: () => server.restart(),
    showLog: () => {
      server.log.show();
    },
  };
  for (const [name, run] of Object.entries(commands)) {
    const reporting = async () => {
      try {
        await run();
      } catch (error) {
        warn(messageOf(error));
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(`irlsp.${name}`, reporting));
  }
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
