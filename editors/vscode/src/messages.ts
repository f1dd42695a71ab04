import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

/** How long old content may stand for a result that is still being worked out. */
export const PATIENCE_MS = 400;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Notifications turn `[text](command:…)` into a link, and a name in the IR may hold anything. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Pickers turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function warn(text: string): void {
  void vscode.window.showWarningMessage(withoutLinks(`irlsp: ${text}`));
}

/** Wraps what the user sets off, so that a failure becomes a warning, unless the user cancelled. */
export function reporting<A extends unknown[]>(run: (...args: A) => unknown): (...args: A) => Promise<void> {
  return async (...args) => {
    try {
      await run(...args);
    } catch (error) {
      const isCancelled = error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
      if (!isCancelled) warn(messageOf(error));
    }
  };
}

/** `1 line`, `1,200 lines` */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** Says what is going on in the status bar, until it is done. */
export async function whileBusy<T>(title: string, work: Promise<T>): Promise<T> {
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: withoutIcons(title) },
    () => work,
  );
}

/** Likewise in a notification with a button to cancel it, unless it ends at once. */
export async function whileCancellable<T>(title: string, work: Promise<T>, cancel: () => void): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
  const timer = setTimeout(() => {
    void vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(cancel);
      return Promise.allSettled([work]);
    });
  }, PATIENCE_MS);
  return work.finally(() => {
    clearTimeout(timer);
  });
}
