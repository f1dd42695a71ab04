import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { messageOf, reporting, warn, withoutLinks } from "./messages";
import { IR_DOCUMENTS, placeOf, toParams, type Place } from "./place";
import type { Answer, CommandArgument, Method, Options, Requests } from "./protocol";
import { serverSettings } from "./settings";
import { Status } from "./status";

/** Does the work of one of the server's commands, or returns false to leave it to the server. */
type Replacement = (place: Place, argument: CommandArgument) => Promise<unknown> | false;

const ATTEMPTS = 5;

/** What a user asks for by a command. The library would only log their refusals. */
const ASKED_FOR = [
  "workspace/executeCommand",
  "textDocument/declaration",
  "textDocument/formatting",
  "textDocument/rangeFormatting",
];

class Client extends lsp.LanguageClient {
  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    // Asks for the "Debug" and "Step through" lenses, which only a plugin can carry out.
    params.capabilities.experimental = { irlspDebug: true, irlspStepThrough: true };
  }

  override handleFailedRequest<T>(
    type: lsp.MessageSignature,
    token: vscode.CancellationToken | undefined,
    error: unknown,
    defaultValue: T,
    ...rest: [showNotification?: boolean, throwOnCancel?: boolean]
  ): T {
    const isRefusal = error instanceof lsp.ResponseError && error.code !== lsp.LSPErrorCodes.RequestCancelled;
    if (!isRefusal || token?.isCancellationRequested || !ASKED_FOR.includes(type.method)) {
      return super.handleFailedRequest(type, token, error, defaultValue, ...rest);
    }
    warn(error.message);
    return defaultValue;
  }
}

/** The language server's process, and requests to it. It starts when it is first needed. */
export class Server {
  readonly log = vscode.window.createOutputChannel("irlsp", { log: true });
  private readonly status = new Status();
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the same question may have a new answer: after a restart, or a change of settings. */
  readonly onDidChange = this.changed.event;
  private client?: Promise<lsp.LanguageClient | undefined>;
  private readonly replacements = new Map<string, Replacement>();

  constructor(private readonly context: vscode.ExtensionContext) {
    const listener = vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (!this.client) return;
      if (event.affectsConfiguration("irlsp.server")) await this.restart();
      else if (event.affectsConfiguration("irlsp")) await this.sendSettings();
    });
    const trust = vscode.workspace.onDidGrantWorkspaceTrust(() => this.sendSettings());
    context.subscriptions.push(this.log, this.status, this.changed, listener, trust);
  }

  wake(): void {
    this.client ??= this.start();
  }

  replace(command: string, replacement: Replacement): void {
    this.replacements.set(`irlsp.server.${command}`, replacement);
  }

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
    this.changed.fire();
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(messageOf(error));
    });
  }

  /** Asks about the function at a place. */
  ask<M extends Method>(
    method: M,
    place: Place,
    options: Options = {},
    token?: vscode.CancellationToken,
  ): Promise<Answer<M>> {
    return this.send(`irlsp/${method}`, { ...toParams(place), ...options }, token);
  }

  request<M extends keyof Requests>(
    method: M,
    params: Requests[M][0],
    token?: vscode.CancellationToken,
  ): Promise<Requests[M][1]> {
    return this.send(method, params, token);
  }

  execute(command: string, place: Place, options: object = {}, token?: vscode.CancellationToken): Promise<unknown> {
    const params = { command: `irlsp.server.${command}`, arguments: [{ ...toParams(place), ...options }] };
    return this.request("workspace/executeCommand", params, token);
  }

  /** Asks again if an edit overtakes the question. */
  private async send<R>(method: string, params: object, token?: vscode.CancellationToken): Promise<R> {
    this.wake();
    const client = await this.client;
    if (!client?.isRunning()) throw new Error("the server is not running");
    for (let attempt = 1; ; attempt++) {
      try {
        return await client.sendRequest(method, params, token ?? lsp.CancellationToken.None);
      } catch (error) {
        const isOvertaken = error instanceof lsp.ResponseError && error.code === lsp.LSPErrorCodes.ContentModified;
        if (!isOvertaken || attempt === ATTEMPTS) throw error;
      }
    }
  }

  async convertEdit(edit: lsp.WorkspaceEdit): Promise<vscode.WorkspaceEdit> {
    const client = await this.client;
    if (!client) throw new Error("the server is not running");
    return client.protocol2CodeConverter.asWorkspaceEdit(edit);
  }

  private async sendSettings(): Promise<void> {
    const client = await this.client;
    if (!client?.isRunning()) return;
    await client.sendNotification(lsp.DidChangeConfigurationNotification.type, {
      settings: { irlsp: serverSettings() },
    });
    this.changed.fire();
  }

  /** The program, which is the debug adapter too. */
  executable(): { command: string; options: { cwd: string } } {
    const bundled = this.context.asAbsolutePath(process.platform === "win32" ? "server/irlsp.exe" : "server/irlsp");
    const command =
      vscode.workspace.getConfiguration("irlsp").get<string>("server.path", "") ||
      (existsSync(bundled) ? bundled : "irlsp");
    // Not the workspace, which could otherwise supply the program behind a relative name.
    return { command, options: { cwd: this.context.extensionPath } };
  }

  private async start(): Promise<lsp.LanguageClient | undefined> {
    const { command, options } = this.executable();
    this.status.set("starting", `Starting ${command}`);
    try {
      const version = (
        await promisify(execFile)(command, ["--version"], { ...options, timeout: 30_000 })
      ).stdout.trim();
      const client = new Client("irlsp", { command, args: ["--stdio"], options }, this.clientOptions());
      client.onDidChangeState(({ newState }) => {
        if (newState === lsp.State.Running) this.status.set("running", `${version} is running`);
        if (newState === lsp.State.Stopped) this.status.set("stopped", "irlsp has stopped");
      });
      await client.start();
      client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
        if (type === lsp.MessageType.Info) void vscode.window.showInformationMessage(withoutLinks(message));
        else warn(message);
      });
      client.onRequest(lsp.ShowMessageRequest.type, async ({ message, actions = [] }) => {
        return (await vscode.window.showWarningMessage(withoutLinks(message), ...actions)) ?? null;
      });
      void vscode.commands.executeCommand("setContext", "irlsp.started", true);
      this.log.info(`${version}, from ${command}`);
      return client;
    } catch (error) {
      this.log.error(messageOf(error));
      this.status.set("stopped", `Cannot run ${command}`);
      void explainMissingServer(command);
      return undefined;
    }
  }

  private clientOptions(): lsp.LanguageClientOptions {
    return {
      documentSelector: IR_DOCUMENTS,
      outputChannel: this.log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationOptions: serverSettings,
      middleware: {
        workspace: { configuration: ({ items }) => items.map(serverSettings) },
        executeCommand: async (command, args, next): Promise<unknown> => {
          const replacement = this.replacements.get(command);
          if (!replacement) return next(command, args) as unknown;
          const argument = args[0] as CommandArgument;
          const { textDocument, position } = argument;
          const place = await placeOf({ uri: textDocument.uri, range: { start: position, end: position } });
          const work = replacement(place, argument);
          return work ? reporting(() => work)() : (next(command, args) as unknown);
        },
      },
    };
  }
}

async function explainMissingServer(command: string): Promise<void> {
  const message =
    `Cannot run the irlsp server "${command}". Install it with "cargo install --path server" in irlsp's source folder, ` +
    `or set irlsp.server.path to the program.`;
  const choice = await vscode.window.showErrorMessage(withoutLinks(message), "Open Setting", "Show Log");
  if (choice === "Open Setting")
    await vscode.commands.executeCommand("workbench.action.openSettings", "irlsp.server.path");
  if (choice === "Show Log") await vscode.commands.executeCommand("irlsp.showLog");
}
