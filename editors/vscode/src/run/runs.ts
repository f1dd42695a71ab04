import * as vscode from "vscode";
import { whileCancellable } from "../messages";
import { identify, type Place } from "../place";
import type { RunResult } from "../protocol";
import type { Server } from "../server";
import type { Arguments } from "./arguments";

/** Runs a function in the server, which shows the values and the counts as hints. */
export class Runs implements vscode.Disposable {
  private readonly output = vscode.window.createOutputChannel("irlsp: Run");
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when a document may have other counts. */
  readonly onDidChange = this.changed.event;
  private readonly running = new Map<vscode.TextDocument, vscode.CancellationTokenSource>();
  private readonly subscriptions = vscode.Disposable.from(
    this.output,
    this.changed,
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.cancel(document);
    }),
    vscode.workspace.onDidCloseTextDocument((document) => {
      this.cancel(document);
    }),
  );

  constructor(
    private readonly server: Server,
    private readonly args: Arguments,
  ) {}

  async run(place: Place, line?: string): Promise<void> {
    const call = await this.args.settle(place, line);
    if (!call) return;
    const { document } = place;
    this.cancel(document);
    const request = new vscode.CancellationTokenSource();
    this.running.set(document, request);
    try {
      const work = this.server.execute("run", place, { arguments: call.arguments }, request.token);
      const result = (await whileCancellable(`Running @${call.function}`, work, () => {
        request.cancel();
      })) as RunResult | null;
      this.output.replace(result?.output ?? "");
      if (result?.output) this.output.show(true);
    } finally {
      if (this.running.get(document) === request) this.running.delete(document);
      this.changed.fire();
    }
  }

  async loadProfile(document: vscode.TextDocument): Promise<void> {
    const [file] =
      (await vscode.window.showOpenDialog({
        title: "Load a profile from irlsp run --profile",
        defaultUri: document.uri.scheme === "file" ? vscode.Uri.joinPath(document.uri, "..") : undefined,
      })) ?? [];
    if (file) await this.change("loadProfile", { ...identify(document), path: file.fsPath });
  }

  async clear(document: vscode.TextDocument): Promise<void> {
    this.cancel(document);
    this.output.clear();
    await this.change("clearRun", identify(document));
  }

  async writeWeights({ document, position }: Place): Promise<void> {
    const [action] = await vscode.commands.executeCommand<vscode.CodeAction[]>(
      "vscode.executeCodeActionProvider",
      document.uri,
      new vscode.Range(position, position),
      "source.profile",
      1, // How many to resolve.
    );
    if (!action) throw new Error("there are no counts: run a function or load a profile first");
    const { edit, command } = action;
    if (edit) await vscode.workspace.applyEdit(edit);
    if (command) await vscode.commands.executeCommand(command.command, ...((command.arguments ?? []) as unknown[]));
  }

  private async change(command: string, argument: object): Promise<void> {
    await this.server.request("workspace/executeCommand", {
      command: `irlsp.server.${command}`,
      arguments: [argument],
    });
    this.changed.fire();
  }

  private cancel(document: vscode.TextDocument): void {
    this.running.get(document)?.cancel();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
