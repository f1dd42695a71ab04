import * as vscode from "vscode";

const SCHEME = "irlsp-text";

/** Shows two texts of a function as a read-only diff. Each diff takes the place of the one before. */
export class Diffs implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
  );

  async show(title: string, before: string, after: string): Promise<void> {
    const earlier = this.tabs();
    const viewColumn = earlier[0]?.group.viewColumn ?? vscode.ViewColumn.Beside;
    const options: vscode.TextDocumentShowOptions = { viewColumn, preview: true, preserveFocus: true };
    await vscode.commands.executeCommand(
      "vscode.diff",
      this.store("before", before),
      this.store("after", after),
      title,
      options,
    );
    // Where preview tabs are turned off, the earlier diff is still open.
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
    return tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME);
  }

  private store(name: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `${name}.ll`, query: String(this.count++) });
    this.texts.set(uri.toString(), `${text.trimEnd()}\n`);
    return uri;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
