import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import * as vscode from "vscode";
import { pickFile } from "../files";
import { kindOf } from "../kind";
import { counted, withoutIcons, withoutLinks } from "../messages";
import type { Server } from "../server";
import { FOR_BISECTING, FOR_REDUCING, pickSymptom, type Choice } from "./symptoms";

/** What `irlsp bisect --format json` prints. Lines count from 1. */
interface Bisection {
  changes: { function: string; oldLines: number[]; newLines: number[] }[];
}

function documentOf(file: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === file.toString());
}

/** The command line reads files from disk, so edits are saved first, as for a task. */
async function savedPath(file: vscode.Uri): Promise<string> {
  const document = documentOf(file);
  if (file.scheme !== "file" || (document?.isDirty && !(await document.save()))) {
    throw new Error(`save ${basename(file.fsPath)} as a file first`);
  }
  return file.fsPath;
}

function unusedPath(input: string): string {
  for (let count = 1; ; count++) {
    const path = `${input.replace(/\.ll$/, "")}.reduced${count === 1 ? "" : count}.ll`;
    if (!existsSync(path)) return path;
  }
}

/** The flag for a setting that has a value. */
function flagOf(name: string, setting: string): string[] {
  const value = vscode.workspace.getConfiguration("irlsp").get<string | number | null>(setting);
  return value ? [`--${name}=${value}`] : [];
}

function tell(message: string): void {
  void vscode.window.showInformationMessage(withoutLinks(message));
}

/** Runs `irlsp bisect` and `irlsp reduce`, which may take hours, in processes of their own. */
export class Searches implements vscode.Disposable {
  private readonly output = vscode.window.createOutputChannel("irlsp: Bisect and Reduce");
  private readonly running = new Set<ChildProcess>();

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {}

  async bisect(bad: vscode.Uri): Promise<void> {
    const good = await pickFile(withoutIcons(`Bisect ${basename(bad.fsPath)} against the good file`), [], bad);
    const symptom = good && (await pickSymptom(FOR_BISECTING, this.memory));
    if (!symptom) return;
    const words = ["bisect", await savedPath(good), await savedPath(bad), "--format=json"];
    const printed = await this.run(`Bisecting ${basename(bad.fsPath)}`, words, bad, symptom);
    if (printed === undefined) return;
    const { changes } = JSON.parse(printed) as Bisection;
    const places = (file: vscode.Uri, side: "oldLines" | "newLines") =>
      changes
        .flatMap((change) => change[side])
        .map((line) => new vscode.Location(file, new vscode.Position(line - 1, 0)));
    const all = [...places(bad, "newLines"), ...places(good, "oldLines")];
    for (const { uri, range } of all) this.output.appendLine(`${uri.fsPath}:${range.start.line + 1}`);
    const names = new Set(changes.map((change) => change.function));
    tell(`The symptom needs ${counted(changes.length, "change")}, in ${[...names].join(", ")}`);
    const [first] = all;
    if (!first) return;
    await vscode.commands.executeCommand("vscode.open", first.uri, { selection: first.range });
    await vscode.commands.executeCommand("editor.action.peekLocations", first.uri, first.range.start, all, "peek");
  }

  async reduce(file: vscode.Uri): Promise<void> {
    const symptom = await pickSymptom(FOR_REDUCING, this.memory);
    if (!symptom) return;
    const input = await savedPath(file);
    const result = unusedPath(input);
    const words = ["reduce", input, "-o", result, ...flagOf("llvm-directory", "llvm.directory")];
    const printed = await this.run(`Reducing ${basename(input)}`, words, file, symptom);
    if (!existsSync(result)) return;
    tell(`${printed === undefined ? "The smallest file so far" : "The result"} is ${basename(result)}`);
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(result));
  }

  /** Gives the standard output, or nothing if the user cancels. A test runs in the workspace's folder. */
  private async run(title: string, words: string[], file: vscode.Uri, symptom: Choice): Promise<string | undefined> {
    const { command, options } = this.server.executable();
    const folder = vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath ?? dirname(file.fsPath);
    const reading = (await kindOf(this.server, documentOf(file))) === "fragment" ? ["--fragment"] : [];
    const child = spawn(command, [...words, ...symptom.flags, ...reading, ...flagOf("llvm-version", "llvmVersion")], {
      cwd: symptom.hasTest ? folder : options.cwd,
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.running.add(child);
    this.output.appendLine(title);
    const display = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
    return vscode.window.withProgress(display, async (progress, token) => {
      token.onCancellationRequested(() => child.kill());
      let message = "";
      createInterface(child.stderr).on("line", (line) => {
        this.output.appendLine(line);
        // The other lines quote the source of an error.
        if (/^(irlsp|error)\b/.test(line)) message = line.replace(/^irlsp: /, "");
        progress.report({ message: withoutLinks(message) });
      });
      const [printed] = await Promise.all([text(child.stdout), once(child, "close")]).finally(() =>
        this.running.delete(child),
      );
      if (child.killed) return undefined;
      if (child.exitCode === 0) return printed;
      this.output.show(true);
      throw new Error(child.signalCode ? `it was ended by ${child.signalCode}` : message);
    });
  }

  dispose(): void {
    for (const child of this.running) child.kill();
    this.output.dispose();
  }
}
