import * as vscode from "vscode";
import { withoutIcons, withoutLinks } from "../messages";
import type { Place } from "../place";
import type { Server } from "../server";

/** A function, and what to call it with. */
export interface Call {
  function: string;
  args: string[];
  /** The line that `args` were split from, unless the server found them itself. */
  arguments?: string;
}

/** Finds the arguments for a function: in a lens, in a comment, or from the user. */
export class Arguments {
  /** The last answer for each function of each document. */
  private readonly answers = new Map<string, string>();

  constructor(private readonly server: Server) {}

  /** Gives nothing if the user cancels. */
  async settle(place: Place, line?: string): Promise<Call | undefined> {
    const { version } = place.document;
    const { function: name, args, parameters } = await this.server.ask("launch", place, { arguments: line });
    if (args) return { function: name, args, arguments: line };

    const key = `${place.document.uri.toString()} ${name}`;
    const answer = await vscode.window.showInputBox({
      title: `Arguments of @${name}`,
      prompt: withoutIcons(withoutLinks(parameters)),
      placeHolder: 'Words, as in a shell: 1 -2.5 null "two words"',
      value: this.answers.get(key),
    });
    if (answer === undefined) return undefined;
    this.answers.set(key, answer);
    if (place.document.version !== version) throw new Error(`the text has changed, so @${name} was not started`);
    return this.settle(place, answer);
  }
}
