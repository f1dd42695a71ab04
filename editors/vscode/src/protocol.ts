// The requests that irlsp adds to the Language Server Protocol.
import type {
  CodeLens,
  Location,
  Position,
  Range,
  TextDocumentIdentifier,
  TextDocumentPositionParams,
  WorkspaceEdit,
} from "vscode-languageclient";
import type { Graph } from "./graph/model";

interface InFunction {
  function: string;
  range: Range;
}

/** The data of a refusal that is due to an error in the function. */
export interface Broken {
  function?: string;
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

/** Two texts that differ only where their code does. */
interface Aligned {
  before: string;
  after: string;
}

/** One that is not the same in two modules. */
export interface Definition {
  title: string;
  changes: number;
  aligned: Aligned;
}

export interface Step {
  instance: string;
  title: string;
  aligned: Aligned;
  remarks: Remark[];
}

export type Level = "Og" | "O1" | "O2";

/** The verdict on what a pass has done. */
export interface PassProof {
  summary: string;
  /** The counterexample. */
  warning: string | null;
  /** It is a wrong result of irlsp's own. */
  withheld: boolean;
}

export type Side = "source" | "target";

/** The verdict on a pair, with the names of its sides. */
export interface PairProof extends Record<Side, string> {
  /** The one at the cursor, or else the target. */
  side: Side;
  summary: string;
  message: string;
  counterexample: {
    location: Location;
    harnesses: Record<Side, string> | null;
    /** Why there are none. */
    obstacle: string | null;
  } | null;
}

/** The requests about the function at a position. */
interface Results {
  nativePreview: { text: string; sourceLines: (number | null)[]; mnemonics?: Record<string, string> };
  passes: { passes: Pass[]; llvmPasses: Pass[]; tool: string | null; readOnly: boolean };
  runPass: {
    pass: Pass;
    version: number;
    edit: WorkspaceEdit | null;
    before: string;
    after: string;
    remarks: Remark[];
    /** The program of LLVM's that ran it. */
    tool: string | null;
    /** The change is to be shown and not made. */
    readOnly: boolean;
    proves: boolean;
    /** Only with an edit that is to be applied. */
    proof: PassProof | null;
  };
  provePass: { version: number; proof: PassProof | null };
  pipeline: { steps: Step[]; proves: boolean };
  proveStep: { proof: PassProof | null };
  compare: { edit: WorkspaceEdit; targetLine: number };
  controlFlowGraph: Graph & { order: string };
  extract: { text: string };
  /** `args` is null if the user must be asked for them. */
  launch: { args: string[] | null; parameters: string };
}

export type Method = keyof Results;
export type Answer<M extends Method> = Results[M] & InFunction;

export interface Options {
  pass?: string;
  /** Asks for no edit, which would wait for the prover. */
  forDiff?: boolean;
  level?: Level;
  /** Of a step of the pipeline. */
  index?: number;
  /** Words, as in a shell. */
  arguments?: string;
}

export interface RunResult {
  /** The program's standard output and error. */
  output: string;
}

export type Kind = "module" | "fragment" | "log" | "test" | "excerpt";

export interface LogStep {
  index: number;
  title: string;
  pass: string;
  subject: string;
  /** Null if the log has nothing to compare with. */
  changed: boolean | null;
  functions: string[];
  range: Range;
}

export interface FileFunction {
  name: string;
  title: string;
  lines: number;
  uri: string;
}

interface SourceCode {
  location: Location;
  function: string;
  inlined: boolean;
  text: string;
}

interface InDocument {
  textDocument: TextDocumentIdentifier;
}

/** The parameters and the result of every other request that the extension sends itself. */
export interface Requests {
  "irlsp/documentKind": [InDocument, { kind: Kind }];
  "irlsp/settings": [InDocument, Record<string, Record<string, unknown> | undefined>];
  "irlsp/prove": [TextDocumentPositionParams, PairProof];
  "irlsp/passLog": [InDocument, { steps: LogStep[] }];
  "irlsp/passLogStep": [InDocument & { index: number }, { aligned: Aligned }];
  "irlsp/diff": [{ old: string; new: string; ignore: string[] }, { definitions: Definition[] }];
  "irlsp/runOutput": [
    TextDocumentPositionParams & { cursor?: Position },
    { text: string; language: "llvm" | "assembly" | "plain"; function: string | null },
  ];
  "irlsp/fileFunctions": [{ uri: string }, { functions: FileFunction[] }];
  "irlsp/excerpt": [{ uri: string }, { text: string }];
  "irlsp/findSourceLine": [{ uri: string; line: number }, { places: SourceCode[] }];
  "textDocument/codeLens": [InDocument, CodeLens[] | null];
  "textDocument/declaration": [TextDocumentPositionParams, Location | Location[] | null];
  "workspace/executeCommand": [{ command: string; arguments: object[] }, unknown];
}

/** The argument of a command of the server. */
export interface CommandArgument extends TextDocumentPositionParams {
  pass?: string;
  arguments?: string;
  side?: Side;
  scope?: "function" | "file";
}
