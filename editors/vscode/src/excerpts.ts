import { basename } from "node:path";
import * as vscode from "vscode";
import { fileOf } from "./huge-files";
import { counted, withoutIcons } from "./messages";
import { EXCERPT_SCHEME } from "./place";
import type { FileFunction } from "./protocol";
import type { Server } from "./server";

const MOST_FILES = 2000;

const LARGEST_FIRST = { iconPath: new vscode.ThemeIcon("sort-precedence"), tooltip: "Put the largest first" };
const FILE_ORDER = { iconPath: new vscode.ThemeIcon("list-ordered"), tooltip: "Keep the file's order" };

type Item = vscode.QuickPickItem & FileFunction;

function itemsOf(functions: FileFunction[]): Item[] {
  // A demangled name can fill the row, so the rest gets a second.
  const isMangled = functions.some(({ name, title }) => name !== title);
  return functions.map((entry) => {
    const size = counted(entry.lines, "line");
    const rest = isMangled ? { detail: withoutIcons(`${size} · @${entry.name}`) } : { description: size };
    return { ...entry, ...rest, label: withoutIcons(entry.title) };
  });
}

/** Single functions of a file on disk, as read-only documents. */
export class Excerpts implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private lastFile?: vscode.Uri;
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(EXCERPT_SCHEME, this),
    // A compiler may have written the file again.
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      if (editor?.document.uri.scheme === EXCERPT_SCHEME) this.changed.fire(editor.document.uri);
    }),
  );

  constructor(private readonly server: Server) {}

  async provideTextDocumentContent(uri: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    return (await this.server.request("irlsp/excerpt", { uri: uri.toString() }, token)).text;
  }

  async open(given?: vscode.Uri): Promise<void> {
    const file = given ?? (await this.pickFile());
    if (!file) return;
    this.lastFile = file;
    const chosen = await this.pickFunction(file);
    if (!chosen) return;
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(chosen.uri));
    // Below the comments, so that the views find the function at the cursor.
    const start = document.positionAt(Math.max(document.getText().search(/^[ \t]*define\b/m), 0));
    await vscode.window.showTextDocument(document, { preview: false, selection: new vscode.Range(start, start) });
  }

  private async pickFile(): Promise<vscode.Uri | undefined> {
    const { activeTabGroup, all } = vscode.window.tabGroups;
    const likely = [fileOf(activeTabGroup.activeTab), this.lastFile, ...all.flatMap(({ tabs }) => tabs.map(fileOf))];
    const items = async () => {
      const found = await vscode.workspace.findFiles("**/*.ll", undefined, MOST_FILES);
      found.sort((one, other) => one.path.localeCompare(other.path));
      const files = new Map([...likely, ...found].flatMap((uri) => (uri ? [[uri.toString(), uri]] : [])));
      const rows = [...files.values()].map((uri) => ({
        uri,
        label: withoutIcons(basename(uri.fsPath)),
        description: withoutIcons(vscode.workspace.asRelativePath(uri).slice(0, -basename(uri.fsPath).length)),
      }));
      return [...rows, { uri: undefined, label: "$(folder-opened) Browse…", alwaysShow: true }];
    };
    const chosen = await vscode.window.showQuickPick(items(), {
      title: "Open a function from",
      matchOnDescription: true,
    });
    if (!chosen || chosen.uri) return chosen?.uri;
    return (await vscode.window.showOpenDialog({ filters: { "LLVM IR": ["ll"] } }))?.[0];
  }

  private async pickFunction(file: vscode.Uri): Promise<FileFunction | undefined> {
    const name = basename(file.fsPath);
    const picker = vscode.window.createQuickPick<Item>();
    const request = new vscode.CancellationTokenSource();
    Object.assign(picker, {
      title: `Open a function from ${name}`,
      placeholder: "Reading the file…",
      busy: true,
      matchOnDetail: true,
      ignoreFocusOut: true,
    });
    const list = ({ functions }: { functions: FileFunction[] }) => {
      if (functions.length === 0) throw new Error(`${name} defines no function`);
      const items = itemsOf(functions);
      const placeholder = `Search ${counted(items.length, "function")}`;
      Object.assign(picker, { items, placeholder, busy: false, buttons: [LARGEST_FIRST] });
      picker.onDidTriggerButton((button) => {
        const bySize = button === LARGEST_FIRST;
        picker.items = bySize ? items.toSorted((one, other) => other.lines - one.lines) : items;
        picker.buttons = [bySize ? FILE_ORDER : LARGEST_FIRST];
      });
    };
    try {
      return await new Promise((resolve, reject) => {
        picker.onDidAccept(() => {
          if (picker.selectedItems[0]) resolve(picker.selectedItems[0]);
        });
        picker.onDidHide(() => {
          resolve(undefined);
        });
        picker.show();
        this.server.request("irlsp/fileFunctions", { uri: file.toString() }, request.token).then(list).catch(reject);
      });
    } finally {
      request.cancel();
      picker.dispose();
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
