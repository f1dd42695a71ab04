// A pass's diff, under a comment that says what the prover makes of it. Both sides have that, so it is no change.
import type * as vscode from "vscode";
import { messageOf } from "./messages";
import type { PassProof } from "./protocol";
import type { OpenDiff } from "./side-texts";

export type Sides = [before: string, after: string];

const PROVING = "proving…";

function headed(heading: string, [before, after]: Sides): Sides {
  const comment = heading.replaceAll(/^/gm, "; ");
  return [`${comment}\n${before}`, `${comment}\n${after}`];
}

/** What a diff has until the verdict comes. */
export function unproved(sides: Sides, proves: boolean): Sides {
  return proves ? headed(PROVING, sides) : sides;
}

/** Writes the verdict into the diff, and returns it, unless the user has moved on. */
export async function showVerdict(
  diff: OpenDiff,
  sides: Sides,
  answer: Promise<{ proof: PassProof | null }>,
  token?: vscode.CancellationToken,
): Promise<PassProof | undefined> {
  const { proof } = await answer.catch((error: unknown) => ({
    proof: { summary: `not proved: ${messageOf(error)}`, warning: null, withheld: false },
  }));
  if (token?.isCancellationRequested) return undefined;
  const shown: Sides = proof?.withheld ? [sides[0], sides[0]] : sides;
  diff.update(...(proof ? headed(proof.warning ? `refuted: ${proof.warning}` : proof.summary, shown) : shown));
  return proof ?? undefined;
}
