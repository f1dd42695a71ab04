import * as vscode from "vscode";

const SCHEME = "irlsp-text";

/** Shows a text, or the diff of two, read-only beside the IR. Each takes the place of the one before. */
export class SideTexts implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
    }),
    // A change of language is reported as a closing too.
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => isClosed && this.texts.delete(uri.toString())),
  );

  async showDiff(title: string, before: string, after: string): Promise<void> {
    const sides = [this.store("before.ll", before), this.store("after.ll", after)];
    await this.show((options) => vscode.commands.executeCommand("vscode.diff", ...sides, title, options));
  }

  async showText(title: string, text: string, language: string): Promise<void> {
    const document = await vscode.workspace.openTextDocument(this.store(title.replaceAll("/", "_"), text));
    await vscode.languages.setTextDocumentLanguage(document, language);
    await this.show((options) => vscode.window.showTextDocument(document, options));
  }

  private async show(open: (options: vscode.TextDocumentShowOptions) => Thenable<unknown>): Promise<void> {
    const viewColumn = this.tabs()[0]?.group.viewColumn ?? vscode.ViewColumn.Beside;
    await open({ viewColumn, preview: true, preserveFocus: true });
    // Where preview tabs are turned off, the earlier one is still open.
    await vscode.window.tabGroups.close(
      this.tabs().filter((tab) => !tab.isActive),
      true,
    );
  }

  async close(): Promise<void> {
    await vscode.window.tabGroups.close(this.tabs(), true);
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
    this.texts.set(uri.toString(), `${text.trimEnd()}\n`);
    return uri;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
