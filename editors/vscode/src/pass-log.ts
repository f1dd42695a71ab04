import * as vscode from "vscode";
import { counted, messageOf, reporting, withoutIcons } from "./messages";
import { goTo, identify, toRange, type Place } from "./place";
import type { LogStep } from "./protocol";
import type { Server } from "./server";
import type { SideTexts } from "./side-texts";

const DELAY_MS = 300;

type Traced = { index: number; title: string } | { index: null } | null;

function itemOf(step: LogStep): vscode.TreeItem {
  return Object.assign(new vscode.TreeItem(step.pass || step.title), {
    id: String(step.index),
    description: step.subject,
    tooltip: `${step.title}, at line ${step.range.start.line + 1}`,
    iconPath: new vscode.ThemeIcon("diff"),
    command: { title: "Show the diff", command: "irlsp.passLog.showStep", arguments: [step] },
  });
}

/** A list of the passes in a log that changed something. A click shows a step's diff. */
export class PassLog implements vscode.Disposable {
  private document?: vscode.TextDocument;
  private steps: LogStep[] = [];
  /** The function to which the list is narrowed. */
  private only?: string;
  /** The index of the step that was shown last. */
  private current?: number;
  private timer?: NodeJS.Timeout;
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly tree = vscode.window.createTreeView<LogStep>("irlsp.passLog", {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getTreeItem: itemOf,
      getChildren: (step) => (step ? [] : this.listed()),
      getParent: () => undefined,
    },
  });
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    this.tree,
    vscode.commands.registerCommand("irlsp.passLog.showStep", reporting(this.showStep.bind(this))),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document !== this.document || contentChanges.length === 0) return;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.load(), DELAY_MS);
    }),
    vscode.workspace.onDidCloseTextDocument((document) => {
      if (document !== this.document) return;
      [this.document, this.steps] = [undefined, []];
      this.draw("The log has been closed.");
    }),
  );

  constructor(
    private readonly server: Server,
    private readonly side: SideTexts,
  ) {}

  async open(document: vscode.TextDocument): Promise<void> {
    if (document !== this.document) [this.document, this.only, this.current] = [document, undefined, undefined];
    await this.load();
    await vscode.commands.executeCommand("setContext", "irlsp.view", "log");
    await vscode.commands.executeCommand("irlsp.passLog.focus");
  }

  /** Shows the next step in the list, or the previous. */
  async move(direction: 1 | -1): Promise<void> {
    const inOrder = direction === 1 ? this.listed() : this.listed().reverse();
    const { current } = this;
    const step = inOrder.find(({ index }) => current === undefined || Math.sign(index - current) === direction);
    if (step) await Promise.all([this.showStep(step), this.tree.reveal(step)]);
    else vscode.window.setStatusBarMessage(`No ${direction === 1 ? "later" : "earlier"} pass changed anything`, 3000);
  }

  async chooseFunction(): Promise<void> {
    const counts = new Map<string, number>();
    for (const name of this.steps.flatMap((step) => step.functions)) counts.set(name, (counts.get(name) ?? 0) + 1);
    const functions = [...counts].map(([name, count]) => ({
      name,
      label: withoutIcons(`@${name}`),
      description: counted(count, "pass", "passes"),
    }));
    const items = [{ label: "All functions", name: undefined }, ...functions];
    const chosen = await vscode.window.showQuickPick(items, { title: "List the passes that changed" });
    if (!chosen) return;
    this.only = chosen.name;
    this.draw();
  }

  /** `row` is the row whose button was pressed. With none, this goes to the dump of the step on show. */
  async goToDump(row: unknown): Promise<void> {
    const step = this.steps.find((step) => step === row) ?? this.steps.find(({ index }) => index === this.current);
    if (!step || !this.document) throw new Error("choose a pass in the log's pipeline first");
    await goTo({ document: this.document, position: toRange(step.range).start });
    const line = { lineNumber: step.range.start.line, at: "top" };
    await vscode.commands.executeCommand("revealLine", line);
  }

  /** The server moves the cursor and says what it found. This shows the pass's diff, and its row if the list is on show. */
  async trace(place: Place, direction: "added" | "removed"): Promise<void> {
    const found = (await this.server.execute("traceLine", place, { direction })) as Traced;
    if (typeof found?.index !== "number") return this.side.close();
    const isListed = place.document === this.document;
    const row = this.listed().find(({ index }) => isListed && this.tree.visible && index === found.index);
    if (isListed) this.current = found.index;
    const { aligned } = await this.server.request("irlsp/passLogStep", {
      ...identify(place.document),
      index: found.index,
    });
    await Promise.all([this.side.showDiff(found.title, aligned.before, aligned.after), row && this.tree.reveal(row)]);
  }

  private listed(): LogStep[] {
    const { only } = this;
    return this.steps.filter((step) => step.changed && (only === undefined || step.functions.includes(only)));
  }

  private async showStep({ index, title }: LogStep): Promise<void> {
    if (!this.document) return;
    this.current = index;
    const { aligned } = await this.server.request("irlsp/passLogStep", { ...identify(this.document), index });
    if (this.current === index) await this.side.showDiff(title, aligned.before, aligned.after);
  }

  private async load(): Promise<void> {
    const { document } = this;
    if (!document) return;
    try {
      const { steps } = await this.server.request("irlsp/passLog", identify(document));
      if (document !== this.document) return;
      this.steps = steps;
      this.draw();
    } catch (error) {
      if (document !== this.document) return;
      this.steps = [];
      this.draw(messageOf(error));
    }
  }

  private draw(refusal?: string): void {
    const subject = this.only === undefined ? "something" : `@${this.only}`;
    const all = counted(this.steps.length, "pass", "passes");
    this.tree.message = refusal ?? `${this.listed().length} of ${all} changed ${subject}`;
    this.changed.fire(undefined);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }
}
