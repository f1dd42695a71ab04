// Starts a debug session on one function.
import * as vscode from "vscode";

export const DEBUG_TYPE = "irlsp";

export interface Target {
  uri: vscode.Uri;
  /** By default, the document's text as it is at each start and restart. */
  text?: string;
  /** Without `@`. */
  function: string;
  args: string[];
  /** IR from the prover, which calls the function on a counterexample. */
  harness?: string;
}

/** How the adapter names a document. */
export function programOf(uri: vscode.Uri): string {
  return uri.scheme === "file" ? uri.fsPath : uri.toString();
}

function hasBreakpoint(uri: vscode.Uri): boolean {
  return vscode.debug.breakpoints.some(
    (point) =>
      point.enabled &&
      (!(point instanceof vscode.SourceBreakpoint) || point.location.uri.toString() === uri.toString()),
  );
}

/** The attributes of a launch configuration. With no breakpoint, the session would be over before anything is seen. */
export function attributesOf({ uri, ...rest }: Target): object {
  const stopOnEntry = rest.harness !== undefined || !hasBreakpoint(uri);
  return { ...rest, name: `@${rest.function}`, program: programOf(uri), stopOnEntry };
}

export async function startDebugging(target: Target): Promise<boolean> {
  // VS Code would expand `${command:…}` in any attribute, and a name or an argument may hold anything.
  const packed = Buffer.from(JSON.stringify(attributesOf(target))).toString("base64");
  return vscode.debug.startDebugging(
    vscode.workspace.getWorkspaceFolder(target.uri),
    { type: DEBUG_TYPE, request: "launch", name: "LLVM IR", packed },
    { suppressSaveBeforeStart: true },
  );
}

/** Undoes the packing, once VS Code has expanded its variables. */
export function unpacked({ packed, ...rest }: vscode.DebugConfiguration): vscode.DebugConfiguration {
  if (typeof packed !== "string") return rest;
  return { ...rest, ...(JSON.parse(Buffer.from(packed, "base64").toString()) as object) };
}
