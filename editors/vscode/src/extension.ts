import * as vscode from "vscode";
import { registerDebugger } from "./debug/debugger";
import { startDebugging } from "./debug/start";
import { watchDocuments } from "./detection";
import { Excerpts } from "./excerpts";
import { chosenFile } from "./files";
import { GraphPanel } from "./graph/panel";
import { fileOf, watchHugeFiles } from "./huge-files";
import { kindOf, watchKind } from "./kind";
import { LitTests } from "./lit";
import { reporting } from "./messages";
import { compareIr } from "./narrowing/compare";
import { Searches } from "./narrowing/searches";
import { PassLog } from "./pass-log";
import { applyPass, showPass } from "./passes";
import { Pipeline } from "./pipeline";
import { cursorOf, EXCERPT_SCHEME, goTo, irEditor, type Place } from "./place";
import { Preview, PREVIEW_SCHEME } from "./preview";
import { compareWithCopy, prove, stepThrough } from "./proofs";
import type { Kind } from "./protocol";
import { keepTabs } from "./reopening";
import { Arguments } from "./run/arguments";
import { Runs } from "./run/runs";
import { Server } from "./server";
import { Switches } from "./settings";
import { SideTexts } from "./side-texts";
import { findIr, goToSource } from "./source";

let running: Server | undefined;

function cursor(): Place {
  const editor = irEditor();
  if (editor) return cursorOf(editor);
  const isHidden = !vscode.window.activeTextEditor && fileOf(vscode.window.tabGroups.activeTabGroup.activeTab);
  throw new Error(isHidden ? 'this file is too large: use "Open Function from File…"' : "open a file of LLVM IR first");
}

async function extractFunction(server: Server, place: Place): Promise<void> {
  const { text } = await server.ask("extract", place);
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "llvm", content: text }));
}

async function debugFunction(args: Arguments, place: Place, line?: string): Promise<void> {
  const call = await args.settle(place, line);
  if (call) await startDebugging({ uri: place.document.uri, function: call.function, args: call.args });
}

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const side = new SideTexts();
  const preview = new Preview(server);
  const graph = new GraphPanel(server, context.extensionUri);
  const pipeline = new Pipeline(server, side, context.workspaceState);
  const log = new PassLog(server, side);
  const tests = new LitTests(server, side);
  const excerpts = new Excerpts(server);
  const args = new Arguments(server);
  const runs = new Runs(server, args);
  const searches = new Searches(server, context.workspaceState);
  context.subscriptions.push(
    side,
    preview,
    graph,
    pipeline,
    log,
    tests,
    excerpts,
    runs,
    searches,
    registerDebugger(server, args, runs),
  );
  runs.onDidChange(() => {
    graph.refresh();
  });

  const kind = (): Promise<Kind | undefined> => kindOf(server, irEditor()?.document);
  const switches = () => Switches.of(server, cursor().document);
  const commands: Record<string, (argument?: unknown) => unknown> = {
    showPreview: () => preview.open(cursor()),
    showGraph: () => {
      graph.open();
    },
    applyPass: () => applyPass(server, side, cursor()),
    showPipeline: async () => ((await kind()) === "log" ? log.open(cursor().document) : pipeline.open(cursor())),
    choosePipelineLevel: () => pipeline.chooseLevel(),
    nextPass: () => log.move(1),
    previousPass: () => log.move(-1),
    chooseLogFunction: () => log.chooseFunction(),
    goToDump: (step) => log.goToDump(step),
    findAddingPass: () => log.trace(cursor(), "added"),
    findRemovingPass: () => log.trace(cursor(), "removed"),
    runLine: () => tests.choose(cursor(), "runLine"),
    showOutput: () => tests.choose(cursor(), "showOutput"),
    updateFunctionChecks: () => server.execute("updateChecks", cursor(), { scope: "function" }),
    updateFileChecks: () => server.execute("updateChecks", cursor(), { scope: "file" }),
    runFunction: () => runs.run(cursor()),
    debugFunction: () => debugFunction(args, cursor()),
    prove: () => prove(server, cursor()),
    stepThrough: () => stepThrough(server, cursor()),
    compareWithCopy: () => compareWithCopy(server, cursor()),
    compareIr: (file) => compareIr(server, side, chosenFile(file)),
    bisect: (file) => searches.bisect(chosenFile(file)),
    reduce: (file) => searches.reduce(chosenFile(file)),
    loadProfile: () => runs.loadProfile(cursor().document),
    clearRun: () => runs.clear(cursor().document),
    writeWeights: () => runs.writeWeights(cursor()),
    openFunction: (file) => excerpts.open(file instanceof vscode.Uri ? file : undefined),
    goToSource: () => goToSource(server, cursor()),
    findIr: () => findIr(server),
    extractFunction: () => extractFunction(server, cursor()),
    toggleEmitOrder: async () => (await switches()).toggle("emitOrder"),
    toggleLlc: async () => (await switches()).toggleLlc(),
    chooseTarget: async () => (await switches()).chooseTarget(),
    chooseHints: async () => (await switches()).chooseHints(),
    restart: () => server.restart(),
    showLog: () => {
      server.log.show();
    },
  };
  for (const [name, run] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(`irlsp.${name}`, reporting(run)));
  }

  server.replace("showPreview", (place) => goTo(place).then(() => preview.open(place)));
  server.replace("showExtract", (place) => extractFunction(server, place));
  server.replace("showOutput", (place) => tests.showOutput(place));
  server.replace("updateChecks", (place, { scope }) => server.execute("updateChecks", place, { scope }));
  server.replace("run", (place, lens) => runs.run(place, lens.arguments));
  server.replace("debug", (place, lens) => debugFunction(args, place, lens.arguments));
  server.replace("prove", (place) => prove(server, place));
  server.replace("stepThrough", (place, lens) => stepThrough(server, place, lens.side));
  server.replace("showDiff", (place, { pass }) => pass !== undefined && showPass(server, side, place, pass));

  context.subscriptions.push(watchDocuments(server), watchKind(server), watchHugeFiles());
  context.subscriptions.push(keepTabs(context.workspaceState, [EXCERPT_SCHEME, PREVIEW_SCHEME]));
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
