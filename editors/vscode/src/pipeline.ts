import * as vscode from "vscode";
import { Follower, WORKING, type FunctionView } from "./follower";
import { reporting } from "./messages";
import { goTo, toRange, type Place } from "./place";
import type { Answer, Level, Options, Remark } from "./protocol";
import { showVerdict, unproved, type Sides } from "./proved-diff";
import type { Server } from "./server";
import type { OpenDiff, SideTexts } from "./side-texts";

const LEVELS: Level[] = ["O2", "O1", "Og"];
/** The view is there only once it has been asked for, and a reload must not take it away. */
const IS_OPEN = "pipelineIsOpen";

class Row extends vscode.TreeItem {
  constructor(
    label: string,
    details: Partial<vscode.TreeItem>,
    readonly children: Row[] = [],
  ) {
    super(label, vscode.TreeItemCollapsibleState[children.length > 0 ? "Expanded" : "None"]);
    Object.assign(this, details);
  }
}

function remarkRow(remark: Remark, document: vscode.TextDocument): Row {
  const place: Place = { document, position: toRange(remark.range).start };
  return new Row(remark.message, {
    description: `line ${place.position.line + 1}`,
    iconPath: new vscode.ThemeIcon(remark.kind === "done" ? "check" : "circle-slash"),
    command: { title: "Go to the line", command: "irlsp.pipeline.goTo", arguments: [place] },
  });
}

/** A tree of the passes that change the function at the cursor, with their remarks. A click shows a step's diff. */
export class Pipeline implements FunctionView<"pipeline">, vscode.Disposable {
  private rows: Row[] = [];
  private level: Level = "O2";
  private answer?: Answer<"pipeline">;
  private place?: Place;
  private proving?: vscode.CancellationTokenSource;
  /** The step whose diff was opened last. */
  private opened?: { name: string; instance: string; diff: OpenDiff };
  private follower?: Follower<"pipeline">;
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly tree = vscode.window.createTreeView<Row>("irlsp.pipeline", {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getTreeItem: (row) => row,
      getChildren: (row) => (row ? row.children : this.rows),
    },
  });
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly side: SideTexts,
    private readonly memory: vscode.Memento,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      this.tree,
      this.tree.onDidChangeVisibility(({ visible }) => {
        if (visible) this.follower ??= new Follower(server, "pipeline", this);
        else this.restIfUnseen();
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        if (closed.length > 0) this.restIfUnseen();
      }),
      vscode.commands.registerCommand("irlsp.pipeline.showStep", reporting(this.showStep.bind(this))),
      vscode.commands.registerCommand("irlsp.pipeline.goTo", goTo),
    );
    if (memory.get(IS_OPEN)) void vscode.commands.executeCommand("setContext", "irlsp.view", "pipeline");
  }

  async open(place: Place): Promise<void> {
    this.follower?.dispose();
    this.follower = new Follower(this.server, "pipeline", this, place);
    await this.memory.update(IS_OPEN, true);
    await vscode.commands.executeCommand("setContext", "irlsp.view", "pipeline");
    await vscode.commands.executeCommand("irlsp.pipeline.focus");
  }

  async chooseLevel(): Promise<void> {
    const chosen = await vscode.window.showQuickPick(LEVELS.map((level) => ({ label: `-${level}`, level })));
    this.level = chosen?.level ?? this.level;
    this.follower?.refresh();
  }

  options(): Options {
    return { level: this.level };
  }

  show(answer: Answer<"pipeline">, place: Place): void {
    const { document } = (this.place = place);
    const { function: name, steps } = (this.answer = answer);
    this.tree.message = `@${name} at -${this.level}${steps.length === 0 ? ": no pass changes it" : ""}`;
    this.rows = steps.map((step, index) => {
      const command = { title: "Show the diff", command: "irlsp.pipeline.showStep", arguments: [index] };
      const remarks = step.remarks.map((remark) => remarkRow(remark, document));
      return new Row(
        step.instance,
        { description: step.title, iconPath: new vscode.ThemeIcon("diff"), command },
        remarks,
      );
    });
    this.changed.fire(undefined);
    this.updateDiff();
  }

  showNotice(message: string, isOwn = false): void {
    [this.tree.message, this.rows, this.answer] = [message, [], undefined];
    this.changed.fire(undefined);
    if (!isOwn || message !== WORKING) this.updateDiff();
  }

  /** A whole pipeline is too much work to run at each keystroke when nobody sees the tree or a step. */
  private restIfUnseen(): void {
    if (!this.follower || this.tree.visible || this.opened?.diff.isShown()) return;
    this.follower.dispose();
    this.follower = undefined;
    this.showNotice(WORKING);
  }

  private sides(index: number): Sides | undefined {
    const step = this.answer?.steps[index];
    return step && [step.aligned.before, step.aligned.after];
  }

  private async showStep(index: number): Promise<void> {
    const { answer } = this;
    const [name, instance, sides] = [answer?.function, answer?.steps[index]?.instance, this.sides(index)];
    if (name === undefined || instance === undefined || !sides) return;
    const diff = await this.side.showDiff(`${instance} on @${name}`, ...unproved(sides, answer?.proves === true));
    this.opened = { name, instance, diff };
    if (this.answer === answer) this.prove(diff, index, sides);
    else if (this.answer) this.updateDiff();
  }

  private prove(diff: OpenDiff, index: number, sides: Sides): void {
    this.proving?.cancel();
    if (!this.answer?.proves || !this.place) return;
    const { token } = (this.proving = new vscode.CancellationTokenSource());
    void showVerdict(diff, sides, this.server.ask("proveStep", this.place, { level: this.level, index }, token), token);
  }

  /** An open step follows its function, and closes when that no longer has it. */
  private updateDiff(): void {
    const { answer, opened } = this;
    this.proving?.cancel();
    if (!opened?.diff.isShown()) return;
    const steps = answer?.function === opened.name ? answer.steps : [];
    const index = steps.findIndex(({ instance }) => instance === opened.instance);
    const sides = this.sides(index);
    if (!answer || !sides) {
      void this.side.close();
      return;
    }
    opened.diff.update(...unproved(sides, answer.proves));
    this.prove(opened.diff, index, sides);
  }

  dispose(): void {
    this.proving?.cancel();
    this.follower?.dispose();
    this.subscriptions.dispose();
  }
}
