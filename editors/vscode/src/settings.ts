import * as vscode from "vscode";
import { identify } from "./place";
import type { Requests } from "./protocol";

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
  const [user, workspace] = [values?.globalValue, values?.workspaceValue];
  // As VS Code does, the workspace adds to the user's table.
  const areTables = typeof user === "object" && typeof workspace === "object" && user && workspace;
  return areTables ? { ...user, ...workspace } : (workspace ?? user ?? null);
}

/** Those of the built-in back end. */
const TARGETS = {
  "x86_64-linux-gnu": "x86-64 Linux",
  "aarch64-linux-gnu": "AArch64 Linux",
  "arm64-apple-macos": "AArch64 macOS",
};

function section(name: string, keys: string[]): object {
  return Object.fromEntries(keys.map((key) => [key, written(`${name}.${key}`)]));
}

export function serverSettings(): object {
  return {
    llvmVersion: written("llvmVersion"),
    warnings: written("warnings"),
    fragments: written("fragments"),
    hints: section("hints", Object.keys(HINTS)),
    preview: section("preview", ["backend", "target", "syntax", "codeLens"]),
    run: section("run", ["codeLens"]),
    prove: section("prove", ["codeLens", "passes", "timeout", "unroll", "solver"]),
    tests: section("tests", ["applyPasses", "emitOrder"]),
    source: section("source", ["remap"]),
    // These decide which programs run. A workspace cannot set them, and no settings file can grant trust.
    llvm: { ...section("llvm", ["directory", "timeout"]), trusted: vscode.workspace.isTrusted },
  };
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

interface Asker {
  request<M extends keyof Requests>(method: M, params: Requests[M][0]): Promise<Requests[M][1]>;
}

/** The switches for a document. They start from what is in effect there, which `irlsp.toml` may have set. */
export class Switches {
  private constructor(
    private readonly inEffect: Requests["irlsp/settings"][1],
    private readonly isTest: boolean,
  ) {}

  static async of(server: Asker, document: vscode.TextDocument): Promise<Switches> {
    const { kind } = await server.request("irlsp/documentKind", identify(document));
    return new Switches(await server.request("irlsp/settings", identify(document)), kind === "test");
  }

  toggleLlc(): Promise<void> {
    return update("preview.backend", this.inEffect.preview?.backend === "llc" ? "builtin" : "llc");
  }

  async chooseTarget(): Promise<void> {
    const current = this.inEffect.preview?.target;
    const items = Object.entries(TARGETS).map(([triple, label]) => ({
      triple,
      label,
      description: triple === current ? `${triple} (current)` : triple,
    }));
    const chosen = await vscode.window.showQuickPick(items, { title: "Target for files that name none" });
    if (chosen) await update("preview.target", chosen.triple);
  }

  toggle(hint: string): Promise<void> {
    return update(`${this.sectionOf(hint)}.${hint}`, !this.isOn(hint));
  }

  async chooseHints(): Promise<void> {
    const items = Object.entries(HINTS).map(([hint, label]) => ({ hint, label, picked: this.isOn(hint) }));
    const chosen = await vscode.window.showQuickPick(items, { canPickMany: true, title: "Hints to show" });
    for (const item of items) {
      if (chosen && chosen.includes(item) !== item.picked) await this.toggle(item.hint);
    }
  }

  /** A lit test has a switch of its own for the emit order. */
  private sectionOf(hint: string): string {
    return hint === "emitOrder" && this.isTest ? "tests" : "hints";
  }

  private isOn(hint: string): boolean {
    return this.inEffect[this.sectionOf(hint)]?.[hint] === true;
  }
}
