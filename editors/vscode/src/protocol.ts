// The requests that irlsp adds to the Language Server Protocol. Each is about the function at a position.
import type { Range, WorkspaceEdit } from "vscode-languageclient";
import type { Graph } from "./graph/model";

export interface InFunction {
  function: string;
  range: Range;
}

export interface Pass {
  name: string;
  title: string;
  llvmName: string | null;
  /** Null if the pass has not been tried. */
  changes: boolean | null;
  reason: string | null;
}

export interface Remark {
  kind: "done" | "missed";
  message: string;
  range: Range;
}

export interface Step {
  instance: string;
  title: string;
  text: string;
  remarks: Remark[];
}

export type Level = "Og" | "O1" | "O2";

interface Results {
  nativePreview: { text: string; sourceLines: (number | null)[] };
  passes: { passes: Pass[]; llvmPasses: Pass[] };
  runPass: {
    pass: Pass;
    version: number;
    edit: WorkspaceEdit | null;
    before: string;
    after: string;
    remarks: Remark[];
  };
  pipeline: { before: string; steps: Step[] };
  controlFlowGraph: Graph;
  extract: { text: string };
}

export type Method = keyof Results;
export type Answer<M extends Method> = Results[M] & InFunction;

export interface Options {
  pass?: string;
  level?: Level;
}
