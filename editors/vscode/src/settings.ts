import * as vscode from "vscode";
import type { Kind } from "./protocol";

const HINTS = {
  emitOrder: "Emit order",
  types: "Result types",
  pointees: "What pointers point at",
  parameters: "Parameter names",
  predecessors: "Predecessors",
};

/** The value that the user wrote. A default must not reach the server, where it would override `irlsp.toml`. */
function written(key: string): unknown {
  const values = vscode.workspace.getConfiguration("irlsp").inspect(key);
  return values?.workspaceValue ?? values?.globalValue ?? null;
}

function section(name: string, keys: string[]): object {
  return Object.fromEntries(keys.map((key) => [key, written(`${name}.${key}`)]));
}

export function serverSettings(): object {
  return {
    llvmVersion: written("llvmVersion"),
    warnings: written("warnings"),
    fragments: written("fragments"),
    hints: section("hints", Object.keys(HINTS)),
    preview: section("preview", ["backend", "syntax", "codeLens"]),
    tests: section("tests", ["applyPasses", "emitOrder"]),
    source: section("source", ["remap"]),
    // These decide which programs run. A workspace cannot set them, and no settings file can grant trust.
    llvm: { ...section("llvm", ["directory", "timeout"]), trusted: vscode.workspace.isTrusted },
  };
}

/** A lit test has a switch of its own for the emit order. */
function keyOf(hint: string, kind?: Kind): string {
  return hint === "emitOrder" && kind === "test" ? "tests.emitOrder" : `hints.${hint}`;
}

function isOn(key: string): boolean {
  return vscode.workspace.getConfiguration("irlsp").get(key, false);
}

/** Changes a setting where the user has written it. */
async function update(key: string, value: unknown): Promise<void> {
  const settings = vscode.workspace.getConfiguration("irlsp");
  const inWorkspace = settings.inspect(key)?.workspaceValue !== undefined;
  await settings.update(
    key,
    value,
    inWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global,
  );
}

function toggle(key: string): Promise<void> {
  return update(key, !isOn(key));
}

export function toggleLlc(): Promise<void> {
  const usesLlc = vscode.workspace.getConfiguration("irlsp.preview").get<string>("backend") === "llc";
  return update("preview.backend", usesLlc ? "builtin" : "llc");
}

export function toggleEmitOrder(kind?: Kind): Promise<void> {
  return toggle(keyOf("emitOrder", kind));
}

export async function chooseHints(kind?: Kind): Promise<void> {
  const items = Object.entries(HINTS).map(([hint, label]) => {
    const key = keyOf(hint, kind);
    return { key, label, picked: isOn(key) };
  });
  const chosen = await vscode.window.showQuickPick(items, { canPickMany: true, title: "Hints to show" });
  for (const item of items) {
    if (chosen && chosen.includes(item) !== item.picked) await toggle(item.key);
  }
}
