// "Apply Pass…": a picker that shows the diff of the pass under the selection, and applies that very result on Enter.
// Where the server asks for a diff in place of the edit, as in a lit test, Enter leaves the diff open.
import * as vscode from "vscode";
import { messageOf, PATIENCE_MS, warn, whileBusy, whileCancellable, withoutIcons } from "./messages";
import type { Place } from "./place";
import type { Answer, Pass } from "./protocol";
import { showVerdict, unproved, type Sides } from "./proved-diff";
import type { Server } from "./server";
import type { SideTexts } from "./side-texts";

const LLVM = "llvm:";
const VERDICT_SHOWN_MS = 8000;

type Result = Answer<"runPass">;

interface Item extends vscode.QuickPickItem {
  pass?: Pass;
}

function group(label: string, passes: Pass[]): Item[] {
  const item = (pass: Pass): Item => ({
    pass,
    // One line each, so that the list hides little of the diff.
    label: withoutIcons(pass.title),
    description: withoutIcons([pass.llvmName && `LLVM: ${pass.llvmName}`, pass.reason].filter(Boolean).join(" · ")),
  });
  return [{ label, kind: vscode.QuickPickItemKind.Separator }, ...passes.map(item)];
}

/** The pass that has exactly this name, be it irlsp's, LLVM's for one of irlsp's, or a whole pipeline for `opt`. */
function named(typed: string, passes: Pass[]): Pass | undefined {
  const known = passes.find(({ name }) => name === typed) ?? passes.find(({ llvmName }) => llvmName === typed);
  if (known || !typed.startsWith(LLVM) || typed === LLVM) return known;
  return { name: typed, title: typed, llvmName: null, changes: null, reason: null };
}

function itemsOf({ passes, llvmPasses, tool }: Answer<"passes">, exact: Pass | undefined): Item[] {
  const others = (list: Pass[]) => list.filter((pass) => pass !== exact);
  const own = (changes: boolean | null) => others(passes).filter((pass) => pass.changes === changes);
  const first = exact ? group(exact.changes === false ? "nothing to change" : "", [exact]) : [];
  return [
    ...first.map((item) => ({ ...item, alwaysShow: true })),
    ...group("changes this function", own(true)),
    ...group("not tried yet", own(null)),
    ...group("nothing to change", own(false)),
    ...group(`your ${tool ?? "opt"}`, others(llvmPasses)),
  ];
}

function noChange({ name, reason }: Pass): string {
  return `${name} found nothing to change${reason ? `: ${reason}` : ""}`;
}

/** The run of the selected pass, and its proof. Choosing another cancels it, and takes its place beside the IR. */
class Trial {
  private readonly request = new vscode.CancellationTokenSource();
  readonly result: Promise<Result>;

  constructor(
    private readonly server: Server,
    private readonly place: Place,
    readonly pass: string,
  ) {
    this.result = server.ask("runPass", place, { pass, forDiff: true }, this.request.token);
  }

  /** Returns the verdict in a few words, if one comes. */
  async show(side: SideTexts): Promise<string | undefined> {
    const { token } = this.request;
    const say = (text: string) => !token.isCancellationRequested && side.showText(this.pass, text, "plaintext");
    const timer = setTimeout(() => void say(`Running ${this.pass}…`), PATIENCE_MS);
    const outcome = await this.result.catch((error: unknown) => messageOf(error));
    clearTimeout(timer);
    if (typeof outcome !== "string") return token.isCancellationRequested ? undefined : this.showResult(side, outcome);
    await say(outcome);
    return undefined;
  }

  async showResult(side: SideTexts, result: Result): Promise<string | undefined> {
    const { pass, function: name, before, after, tool, proves, version } = result;
    const [title, { token }] = [`${pass.name} on @${name}`, this.request];
    if (before === after) {
      await side.showText(title, noChange(pass), "plaintext");
      return undefined;
    }
    const sides: Sides = [before, after];
    const diff = await side.showDiff(tool ? `${title}, by ${tool}` : title, ...unproved(sides, proves));
    if (!proves) return undefined;
    const answer = this.server.ask("provePass", this.place, { pass: this.pass }, token).then((proved) => {
      if (proved.version !== version) throw new Error("the text has changed");
      return proved;
    });
    return (await showVerdict(diff, sides, answer, token))?.summary;
  }

  cancel(): void {
    this.request.cancel();
  }
}

/** Returns the trial of the pass that the user accepts. */
async function pick(server: Server, side: SideTexts, place: Place): Promise<Trial | undefined> {
  const listed = await whileBusy("Trying the passes", server.ask("passes", place));
  const picker = vscode.window.createQuickPick<Item>();
  const title = `Apply a pass to @${listed.function}`;
  Object.assign(picker, {
    title,
    placeholder: listed.readOnly
      ? "Enter keeps the diff open. The file is not changed"
      : "Enter applies the pass whose diff is shown",
    matchOnDescription: true,
    ignoreFocusOut: true,
    // Not in the published types. Without it, the closest label would come ahead of the exact name.
    sortByLabel: false,
  });
  let trial: Trial | undefined;
  let isOpen = true;
  const select = (pass: Pass | undefined) => {
    if (!pass || pass.name === trial?.pass) return;
    trial?.cancel();
    trial = new Trial(server, place, pass.name);
    picker.title = title;
    void trial.show(side).then((verdict) => {
      if (verdict && isOpen) picker.title = `${title}. ${pass.name}: ${verdict}`;
    });
  };
  let exact: Pass | undefined;
  // The list lags behind the typing. Until it has the exact name on top, what it selects counts for nothing.
  let isLagging = false;
  picker.onDidChangeValue((typed) => {
    const found = named(typed.trim(), [...listed.passes, ...listed.llvmPasses]);
    if (found === exact) return;
    [exact, isLagging] = [found, found !== undefined];
    picker.items = itemsOf(listed, exact);
    select(exact);
  });
  picker.onDidChangeActive(([item]) => {
    isLagging &&= item?.pass !== exact;
    if (!isLagging) select(item?.pass);
  });
  const isAccepted = await new Promise<boolean>((resolve) => {
    picker.onDidAccept(() => {
      const pass = isLagging ? exact : picker.selectedItems[0]?.pass;
      select(pass);
      resolve(pass !== undefined);
    });
    picker.onDidHide(() => {
      resolve(false);
    });
    picker.items = itemsOf(listed, undefined);
    picker.show();
  });
  isOpen = false;
  picker.dispose();
  if (!isAccepted) trial?.cancel();
  return isAccepted ? trial : undefined;
}

/** Shows what a pass would do, and leaves the text alone. */
export async function showPass(server: Server, side: SideTexts, place: Place, pass: string): Promise<void> {
  const trial = new Trial(server, place, pass);
  await trial.showResult(side, await whileBusy(`Running ${pass}`, trial.result));
}

export async function applyPass(server: Server, side: SideTexts, place: Place): Promise<void> {
  const { document } = place;
  const [version, viewColumn] = [document.version, vscode.window.activeTextEditor?.viewColumn];
  const trial = await pick(server, side, place);
  let result: Result | undefined;
  try {
    result = trial && (await whileCancellable(`Running ${trial.pass}`, trial.result, trial.cancel.bind(trial)));
  } finally {
    if (!result?.readOnly) {
      trial?.cancel();
      await side.close();
    }
    await vscode.window.showTextDocument(document, { viewColumn });
  }
  if (!result || result.readOnly) return;
  const { name } = result.pass;
  if (result.before === result.after) throw new Error(noChange(result.pass));
  // The same run gives the edit, once the prover has had a moment to object.
  const { edit, proof } = await whileBusy(`Proving ${name}`, server.ask("runPass", place, { pass: name }));
  const converted = edit && (await server.convertEdit(edit));
  if (!converted || document.version !== version || !(await vscode.workspace.applyEdit(converted))) {
    throw new Error(`the text has changed since the diff was shown, so ${name} was not applied`);
  }
  if (proof?.warning) warn(proof.warning);
  else if (proof) vscode.window.setStatusBarMessage(withoutIcons(`${name}: ${proof.summary}`), VERDICT_SHOWN_MS);
}
