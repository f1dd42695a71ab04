import * as vscode from "vscode";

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

export function serverSettings(): object {
  return {
    llvmVersion: written("llvmVersion"),
    warnings: written("warnings"),
    hints: Object.fromEntries(Object.keys(HINTS).map((name) => [name, written(`hints.${name}`)])),
    preview: Object.fromEntries(["backend", "syntax", "codeLens"].map((name) => [name, written(`preview.${name}`)])),
    // These name programs. Their scope keeps a workspace from setting them.
    llvm: Object.fromEntries(["directory", "timeout"].map((name) => [name, written(`llvm.${name}`)])),
  };
}

function isOn(hint: string): boolean {
  return vscode.workspace.getConfiguration("irlsp.hints").get(hint, false);
}

/** Changes a setting where the user has written it. */
async function update(key: string, value: unknown): Promise<void> {
  const settings = vscode.workspace.getConfiguration("irlsp");
  const inWorkspace = settings.inspect(key)?.workspaceValue !== undefined;
  await settings.update(key, value, inWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global);
}

function toggle(hint: string): Promise<void> {
  return update(`hints.${hint}`, !isOn(hint));
}

export function toggleLlc(): Promise<void> {
  const usesLlc = vscode.workspace.getConfiguration("irlsp.preview").get<string>("backend") === "llc";
  return update("preview.backend", usesLlc ? "builtin" : "llc");
}

export function toggleEmitOrder(): Promise<void> {
  return toggle("emitOrder");
}

export async function chooseHints(): Promise<void> {
  const items = Object.entries(HINTS).map(([hint, label]) => ({ hint, label, picked: isOn(hint) }));
  const chosen = await vscode.window.showQuickPick(items, { canPickMany: true, title: "Hints to show" });
  for (const item of items) {
    if (chosen && chosen.includes(item) !== item.picked) await toggle(item.hint);
  }
}
