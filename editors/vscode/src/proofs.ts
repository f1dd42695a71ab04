// The commands for a pair of `@src` and `@tgt`. The server shows its verdict and its counterexample by itself.
import * as vscode from "vscode";
import { startDebugging } from "./debug/start";
import { warn, whileCancellable, withoutLinks } from "./messages";
import { goTo, placeOf, toParams, type Place } from "./place";
import type { PairProof, Side } from "./protocol";
import type { Server } from "./server";

function verdictAt(server: Server, place: Place): Promise<PairProof> {
  const request = new vscode.CancellationTokenSource();
  return whileCancellable("Proving", server.request("irlsp/prove", toParams(place), request.token), () => {
    request.cancel();
  });
}

/** Says the verdict, and goes to where a counterexample makes the two part. */
export async function prove(server: Server, place: Place): Promise<void> {
  const { message, counterexample } = await verdictAt(server, place);
  if (!counterexample) {
    void vscode.window.showInformationMessage(withoutLinks(message));
    return;
  }
  await goTo(await placeOf(counterexample.location));
  warn(message.replaceAll(/,?\n\s*/g, ", "));
}

/** With no side, it is the source if the cursor is there, and else the target. */
export async function stepThrough(server: Server, place: Place, side?: Side): Promise<void> {
  const proof = await verdictAt(server, place);
  const { counterexample } = proof;
  if (!counterexample?.harnesses) {
    throw new Error(counterexample?.obstacle ?? `there is no counterexample: ${proof.summary}`);
  }
  const chosen = side ?? proof.side;
  const harness = counterexample.harnesses[chosen];
  await startDebugging({ uri: place.document.uri, function: proof[chosen], args: [], harness });
}

export async function compareWithCopy(server: Server, place: Place): Promise<void> {
  const { document } = place;
  const { version } = document;
  const { edit, targetLine } = await server.ask("compare", place);
  const converted = await server.convertEdit(edit);
  if (document.version !== version || !(await vscode.workspace.applyEdit(converted))) {
    throw new Error("the text has changed, so nothing was copied");
  }
  await goTo({ document, position: new vscode.Position(targetLine, 0) });
}
