import { unwatchFile, watchFile } from "node:fs";
import { basename } from "node:path";
import * as vscode from "vscode";
import { pickFile } from "./files";
import { fileOf } from "./huge-files";
import { counted, messageOf, withoutIcons } from "./messages";
import { EXCERPT_SCHEME, firstFunction } from "./place";
import type { FileFunction } from "./protocol";
import type { Server } from "./server";

const POLL_MS = 1000;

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

/** An excerpt's path is `/FILE/KEY/TITLE.ll`. */
function pathOf(excerpt: vscode.Uri): string {
  return vscode.Uri.joinPath(excerpt, "../..").with({ scheme: "file" }).fsPath;
}

/** Single functions of a file on disk, as read-only documents. */
export class Excerpts implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private lastFile?: vscode.Uri;
  /** For each open excerpt, what stops watching its file, which a compiler may write again. */
  private readonly watchers = new Map<string, () => void>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(EXCERPT_SCHEME, this),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      if (isClosed) this.stopWatching(uri.toString());
    }),
  );

  constructor(private readonly server: Server) {}

  async provideTextDocumentContent(uri: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    this.watch(uri);
    const excerpt = this.server.request("irlsp/excerpt", { uri: uri.toString() }, token);
    // A failure would leave the old text on show.
    return excerpt.then(
      ({ text }) => text,
      (error: unknown) => messageOf(error).replace(/^/gm, "; "),
    );
  }

  /** It polls, since huge files tend to lie in folders that VS Code is told not to watch. */
  private watch(uri: vscode.Uri): void {
    if (this.watchers.has(uri.toString())) return;
    const reload = () => {
      this.changed.fire(uri);
    };
    watchFile(pathOf(uri), { interval: POLL_MS, persistent: false }, reload);
    this.watchers.set(uri.toString(), () => {
      unwatchFile(pathOf(uri), reload);
    });
  }

  private stopWatching(uri: string): void {
    this.watchers.get(uri)?.();
    this.watchers.delete(uri);
  }

  async open(given?: vscode.Uri): Promise<void> {
    const likely = [fileOf(vscode.window.tabGroups.activeTabGroup.activeTab), this.lastFile];
    const file = given ?? (await pickFile("Open a function from", likely));
    if (!file) return;
    this.lastFile = file;
    const chosen = await this.pickFunction(file);
    if (!chosen) return;
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(chosen.uri));
    await vscode.window.showTextDocument(document, { preview: false, selection: firstFunction(document) });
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
    for (const uri of this.watchers.keys()) this.stopWatching(uri);
    this.subscriptions.dispose();
  }
}
