// Registers `irlsp dap` as a debugger.
import * as vscode from "vscode";
import { IR_DOCUMENTS } from "../place";
import type { Arguments } from "../run/arguments";
import type { Runs } from "../run/runs";
import type { Server } from "../server";
import { Configurations } from "./configurations";
import { DEBUG_TYPE } from "./start";
import { trackText } from "./texts";

/** Strings and comments are matched too, so that nothing inside them is taken for a name. */
const TOKEN = /[%@](?:"[^"]*"|[-\w$.]+)|"[^"]*"|;.*/g;

/** VS Code's own guess stops at `%`, `@` and quotes. */
function nameAt(
  document: vscode.TextDocument,
  { line, character }: vscode.Position,
): vscode.EvaluatableExpression | undefined {
  for (const { index, 0: token } of document.lineAt(line).text.matchAll(TOKEN)) {
    if (index <= character && character <= index + token.length && /^[%@]/.test(token)) {
      return new vscode.EvaluatableExpression(new vscode.Range(line, index, line, index + token.length));
    }
  }
  return undefined;
}

export function registerDebugger(server: Server, args: Arguments, runs: Runs): vscode.Disposable {
  // The last run's values would stand beside the live ones. With no server there are none, so a failure is harmless.
  const clearRun = (document: vscode.TextDocument) => void Promise.allSettled([runs.clear(document)]);
  return vscode.Disposable.from(
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, new Configurations(args)),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
      createDebugAdapterDescriptor: () => {
        const { command, options } = server.executable();
        return new vscode.DebugAdapterExecutable(command, ["dap"], options);
      },
    }),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: () => trackText(clearRun),
    }),
    vscode.languages.registerEvaluatableExpressionProvider(IR_DOCUMENTS, { provideEvaluatableExpression: nameAt }),
  );
}
