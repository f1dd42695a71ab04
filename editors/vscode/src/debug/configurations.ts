import { resolve } from "node:path";
import * as vscode from "vscode";
import { messageOf, warn, withoutIcons } from "../messages";
import { cursorOf, irEditor, type Place } from "../place";
import type { Arguments } from "../run/arguments";
import { attributesOf, DEBUG_TYPE, unpacked } from "./start";

const ACTIVE_FILE = { type: DEBUG_TYPE, request: "launch", name: "Debug the active IR file" };

const DEFINITION = /^[ \t]*define\b[^@\n]*@(?:"([^"\n]*)"|([-\w$.]+))/gm;
const END = /^[ \t]*\}|\}[ \t]*$/m;

/** The wanted function or `@main`, or else the one at the cursor, or else the only one or the user's choice. */
async function entryOf({ document, position }: Place, wanted?: string): Promise<Place | undefined> {
  const text = document.getText();
  const functions = [...text.matchAll(DEFINITION)].map(({ index, 0: head, 1: quoted, 2: plain }) => {
    const name = quoted ?? plain ?? "";
    return { name, label: withoutIcons(`@${name}`), index, position: document.positionAt(index + head.length) };
  });
  const named = functions.find(({ name }) => name === (wanted ?? "main"));
  if (!named && wanted !== undefined) throw new Error(`this file does not define @${wanted}`);
  if (functions.length === 0) throw new Error("this file defines no function");

  const above = functions.findLast((entry) => entry.position.line <= position.line);
  const isInside = above && !END.test(text.slice(above.index, document.offsetAt(position.with({ character: 0 }))));
  const chosen =
    named ??
    (isInside ? above : undefined) ??
    (functions.length === 1
      ? functions[0]
      : await vscode.window.showQuickPick(functions, { title: "Function to start" }));
  return chosen && { document, position: chosen.position };
}

/** The adapter does not run in the workspace's folder. */
function withAbsolutePaths(configuration: vscode.DebugConfiguration, base: vscode.Uri): vscode.DebugConfiguration {
  const absolute = (path: unknown): unknown => {
    if (Array.isArray(path)) return path.map(absolute);
    const isPath = typeof path === "string" && !/^[a-z][-+.\w]+:/i.test(path);
    return isPath ? resolve(base.fsPath, path) : path;
  };
  const { program, link, folder } = configuration;
  return { ...configuration, program: absolute(program), link: absolute(link), folder: absolute(folder) };
}

/** Completes a launch configuration. One with no `program`, as F5 makes without `launch.json`, is for the active file. */
export class Configurations implements vscode.DebugConfigurationProvider {
  constructor(private readonly args: Arguments) {}

  provideDebugConfigurations(): vscode.DebugConfiguration[] {
    return [ACTIVE_FILE];
  }

  resolveDebugConfiguration(_: unknown, configuration: Partial<vscode.DebugConfiguration>): vscode.DebugConfiguration {
    // With no stop, the console is all there is to see.
    const console = configuration.noDebug === true ? { internalConsoleOptions: "openOnSessionStart" } : {};
    return { ...ACTIVE_FILE, ...console, ...configuration };
  }

  async resolveDebugConfigurationWithSubstitutedVariables(
    folder: vscode.WorkspaceFolder | undefined,
    written: vscode.DebugConfiguration,
  ): Promise<vscode.DebugConfiguration | undefined> {
    const configuration = unpacked(folder ? withAbsolutePaths(written, folder.uri) : written);
    if (configuration.program !== undefined) return configuration;
    return this.forActiveFile(configuration).catch((error: unknown) => {
      warn(messageOf(error));
      return undefined;
    });
  }

  private async forActiveFile(
    configuration: vscode.DebugConfiguration,
  ): Promise<vscode.DebugConfiguration | undefined> {
    const editor = irEditor();
    if (!editor) throw new Error("open a file of LLVM IR first");
    const written = configuration as { function?: string; args?: string[]; stopOnEntry?: boolean };
    const place = await entryOf(cursorOf(editor), written.function);
    // An empty line stands for the written arguments, so that none are asked for.
    const call = place && (await this.args.settle(place, written.args && ""));
    if (!call) return undefined;
    const target = { uri: editor.document.uri, function: call.function, args: written.args ?? call.args };
    const entry = written.stopOnEntry === undefined ? {} : { stopOnEntry: written.stopOnEntry };
    return { ...configuration, ...attributesOf(target), ...entry };
  }
}
