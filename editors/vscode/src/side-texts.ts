import * as vscode from "vscode";

const SCHEME = "irlsp-text";

export interface OpenDiff {
  isShown(): boolean;
  /** Changes it in place, unless it is closed. To open another would make its pane the active one, under the user's hands. */
  update(before: string, after: string): void;
}

/** Shows a text, or the diff of two, read-only beside the IR. Each takes the place of the one before. */
export class SideTexts implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  /** Each change of the pane waits for the one before, so that the last one asked for is what stays. */
  private queue: Promise<unknown> = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: this.changed.event,
      provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
    }),
    // A change of language is reported as a closing too.
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => isClosed && this.texts.delete(uri.toString())),
  );

  async showDiff(title: string, before: string, after: string): Promise<OpenDiff> {
    const [left, right] = [this.store("before.ll", before), this.store("after.ll", after)];
    await this.show((options) => vscode.commands.executeCommand("vscode.diff", left, right, title, options));
    return {
      isShown: () =>
        this.tabs().some(
          ({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.query === right.query,
        ),
      update: (newBefore, newAfter) => {
        if (!this.texts.has(right.toString())) return;
        this.write(left, newBefore);
        this.write(right, newAfter);
      },
    };
  }

  showText(title: string, text: string, language: string): Promise<void> {
    return this.show(async (options) => {
      const document = await vscode.workspace.openTextDocument(this.store(title.replaceAll("/", "_"), text));
      await vscode.languages.setTextDocumentLanguage(document, language);
      await vscode.window.showTextDocument(document, options);
    });
  }

  close(): Promise<void> {
    return this.inTurn(() => vscode.window.tabGroups.close(this.tabs(), true));
  }

  private show(open: (options: vscode.TextDocumentShowOptions) => Thenable<unknown>): Promise<void> {
    return this.inTurn(async () => {
      const viewColumn = this.tabs()[0]?.group.viewColumn ?? vscode.ViewColumn.Beside;
      await open({ viewColumn, preview: true, preserveFocus: true });
      // Where preview tabs are turned off, the earlier one is still open.
      await vscode.window.tabGroups.close(
        this.tabs().filter((tab) => !tab.isActive),
        true,
      );
    });
  }

  private async inTurn(change: () => Thenable<unknown>): Promise<void> {
    const done = this.queue.then(change);
    this.queue = Promise.allSettled([done]);
    await done;
  }

  private tabs(): vscode.Tab[] {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    return tabs.filter(({ input }) =>
      input instanceof vscode.TabInputTextDiff
        ? input.modified.scheme === SCHEME
        : input instanceof vscode.TabInputText && input.uri.scheme === SCHEME,
    );
  }

  private store(name: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: name, query: String(this.count++) });
    this.write(uri, text);
    return uri;
  }

  private write(uri: vscode.Uri, text: string): void {
    const isOpen = this.texts.has(uri.toString());
    this.texts.set(uri.toString(), `${text.trimEnd()}\n`);
    if (isOpen) this.changed.fire(uri);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
