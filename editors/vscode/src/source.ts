// From an instruction to its source line, and back.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import { counted, whileBusy, withoutIcons } from "./messages";
import { goTo, isIr, placeOf, toParams, type Place } from "./place";
import type { Server } from "./server";

interface Item extends vscode.QuickPickItem {
  location: Location;
}

/** Opens the only place, or the one that the user picks, in the other half of the window. */
async function goToOneOf(items: Item[], title: string): Promise<void> {
  const chosen =
    items.length === 1
      ? items[0]
      : await vscode.window.showQuickPick(items, { title, matchOnDescription: true, matchOnDetail: true });
  const { activeTabGroup, all } = vscode.window.tabGroups;
  const other = all.find((group) => group !== activeTabGroup)?.viewColumn ?? vscode.ViewColumn.Beside;
  if (chosen) await goTo(await placeOf(chosen.location), other);
}

function fileName({ uri }: Location): string {
  return basename(vscode.Uri.parse(uri).path);
}

async function frameItem(location: Location, depth: number): Promise<Item> {
  const text = await placeOf(location).then(
    ({ document, position }) => document.lineAt(document.validatePosition(position)).text.trim(),
    () => "",
  );
  const label = withoutIcons(`${fileName(location)}:${location.range.start.line + 1}`);
  return { location, label: depth === 0 ? label : `$(indent) inlined at ${label}`, description: withoutIcons(text) };
}

export async function goToSource(server: Server, place: Place): Promise<void> {
  const found = [(await server.request("textDocument/declaration", toParams(place))) ?? []].flat();
  if (found.length === 0) {
    throw new Error(
      "this line has no debug location, or its source file is not here: see the setting irlsp.source.remap",
    );
  }
  await goToOneOf(await Promise.all(found.map(frameItem)), "The inline stack, innermost first");
}

export async function findIr(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || isIr(editor.document)) throw new Error("put the cursor on a line of a source file first");
  const [{ uri }, { line }] = [editor.document, editor.selection.active];
  const where = `${basename(uri.path)}:${line + 1}`;
  const search = server.request("irlsp/findSourceLine", { uri: uri.toString(), line });
  const { places } = await whileBusy(`Finding the IR for ${where}`, search);
  if (places.length === 0) throw new Error(`found no IR for ${where}. It needs debug information, as from -g`);
  const items = places.map(({ location, function: name, inlined, text }) => ({
    location,
    label: withoutIcons(name),
    description: inlined ? "inlined" : undefined,
    detail: withoutIcons(text.trim()),
  }));
  await goToOneOf(items, `${counted(places.length, "place")} with IR for ${where}`);
}
