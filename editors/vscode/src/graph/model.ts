// What the extension, its layout thread and the webview agree on.
import type { Range } from "vscode-languageclient";

export interface Block {
  name: string;
  range: Range;
  /** In the emit order, from 1. Null if the block is not emitted. */
  place: number | null;
  cold: boolean;
  loopDepth: number;
  lines: string[];
  /** How often it ran, if there has been a run. */
  count?: number;
}

export interface Edge {
  from: number;
  to: number;
  label: string;
  fallsThrough: boolean;
  back: boolean;
  count?: number;
}

export interface Graph {
  blocks: Block[];
  edges: Edge[];
}

export type Point = [x: number, y: number];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Route {
  /** A start, then three points for each cubic Bézier curve. */
  curve: Point[];
  tip: Point;
  label?: Point;
  /** Where the edge ends at the name of its target, which is too far away. */
  stub?: Box;
}

/** One box for each block, and one route for each edge. */
export interface Layout {
  width: number;
  height: number;
  boxes: Box[];
  routes: Route[];
}

/** Text is set in a monospace font, so that a box's size is known without measuring. */
export const METRICS = { character: 7.3, line: 17, padding: 8, heading: 24 };

function times(count?: number): string {
  return count === undefined ? "" : `×${count.toLocaleString("en")}`;
}

export function badge({ place, cold, count }: Block): string {
  return `${place === null ? "not emitted" : `#${place}${cold ? " cold" : ""}`} ${times(count)}`.trim();
}

export function caption({ label, count }: Edge): string {
  return `${label} ${times(count)}`.trim();
}

export type ToWebview =
  | { kind: "graph"; uri: string; name: string; order: string; graph: Graph; layout: Layout }
  | { kind: "current"; block: number }
  | { kind: "notice"; text: string; keepsGraph: boolean };

export type FromWebview = { kind: "ready" } | { kind: "goTo"; block: number };

/** Above this many blocks a layout takes a while, and Graphviz is told to settle for less. */
export const LARGE = 150;
