// Asks what a bisection or a reduction is to look for.
import * as vscode from "vscode";

/** A choice, with the flags that it stands for. */
interface Symptom extends vscode.QuickPickItem {
  flags?: string[];
  /** A further flag, whose value the user is asked for. */
  asks?: keyof typeof QUESTIONS;
}

export interface Choice {
  flags: string[];
  /** Whether a program of the user's is to run. */
  hasTest: boolean;
}

const QUESTIONS = {
  test: "A program that gets a candidate file and exits with 0 if the symptom shows, from the workspace's folder",
  crash: "The pipeline, as for opt -passes",
  refuted: "Passes, with commas between them, such as llvm:instcombine",
};

const TEST: Symptom = { label: "A test program exits with 0…", asks: "test" };

export const FOR_BISECTING: Symptom[] = [{ label: "Running @main gives another result" }, TEST];

export const FOR_REDUCING: Symptom[] = [
  { label: "The same first error, or else warning" },
  TEST,
  {
    label: "A test program exits with 0, and @main has no undefined behaviour…",
    asks: "test",
    flags: ["--keep-defined"],
  },
  { label: "The same crash of opt…", asks: "crash" },
  { label: "The prover refutes a pass…", asks: "refuted" },
];

/** Gives nothing if the user cancels. `memory` has the last answers. */
export async function pickSymptom(symptoms: Symptom[], memory: vscode.Memento): Promise<Choice | undefined> {
  const chosen = await vscode.window.showQuickPick(symptoms, { title: "Choose the symptom" });
  if (!chosen) return undefined;
  const { asks, flags = [] } = chosen;
  if (!asks) return { flags, hasTest: false };
  if (asks === "test" && !vscode.workspace.isTrusted) {
    throw new Error("a test program is run only in a workspace that you trust");
  }
  const key = `symptom.${asks}`;
  const value = await vscode.window.showInputBox({ prompt: QUESTIONS[asks], value: memory.get(key) });
  if (!value) return undefined;
  await memory.update(key, value);
  return { flags: [...flags, `--${asks}=${value}`], hasTest: asks === "test" };
}
