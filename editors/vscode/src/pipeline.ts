import * as vscode from "vscode";
import { Follower, type FunctionView } from "./follower";
import { goTo, toRange, type Place } from "./place";
import type { Answer, Level, Options, Remark } from "./protocol";
import type { Server } from "./server";
import type { SideTexts } from "./side-texts";

const LEVELS: Level[] = ["O2", "O1", "Og"];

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
    side: SideTexts,
  ) {
    let last: Place | undefined;
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      this.tree,
      // A whole pipeline is too much work to run at each keystroke for a view that nobody sees.
      this.tree.onDidChangeVisibility(({ visible }) => {
        last = this.follower?.place ?? last;
        this.follow(visible ? last : undefined);
      }),
      vscode.commands.registerCommand("irlsp.pipeline.showStep", side.showDiff.bind(side)),
      vscode.commands.registerCommand("irlsp.pipeline.goTo", goTo),
    );
  }

  async open(place: Place): Promise<void> {
    this.follow(place);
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

  show({ function: name, before, steps }: Answer<"pipeline">, { document }: Place): void {
    this.tree.message = `@${name} at -${this.level}${steps.length === 0 ? ": no pass changes it" : ""}`;
    this.rows = steps.map((step, index) => {
      const diff = [`${step.instance} on @${name}`, steps[index - 1]?.text ?? before, step.text];
      const command = { title: "Show the diff", command: "irlsp.pipeline.showStep", arguments: diff };
      const remarks = step.remarks.map((remark) => remarkRow(remark, document));
      return new Row(
        step.instance,
        { description: step.title, iconPath: new vscode.ThemeIcon("diff"), command },
        remarks,
      );
    });
    this.changed.fire(undefined);
  }

  showRefusal(message: string): void {
    [this.tree.message, this.rows] = [message, []];
    this.changed.fire(undefined);
  }

  private follow(place: Place | undefined): void {
    this.follower?.dispose();
    this.follower = place && new Follower(this.server, "pipeline", this, place);
  }

  dispose(): void {
    this.follower?.dispose();
    this.subscriptions.dispose();
  }
}
