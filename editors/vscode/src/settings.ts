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
    preview: { syntax: written("preview.syntax"), codeLens: written("preview.codeLens") },
  };
}

function isOn(hint: string): boolean {
  return vscode.workspace.getConfiguration("irlsp.hints").get(hint, false);
}

async function toggle(hint: string): Promise<void> {
  const hints = vscode.workspace.getConfiguration("irlsp.hints");
  const inWorkspace = hints.inspect(hint)?.workspaceValue !== undefined;
  await hints.update(
    hint,
    !isOn(hint),
    inWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global,
  );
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
