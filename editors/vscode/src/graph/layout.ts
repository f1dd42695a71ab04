// A worker thread that lays one graph out with Graphviz. Only sizes go in: no text from the IR.
import { parentPort, workerData } from "node:worker_threads";
import { instance } from "@viz-js/viz";
import { farEdges } from "./far";
import { badge, caption, LARGE, METRICS, type Block, type Graph, type Layout, type Point, type Route } from "./model";

const POINTS_PER_INCH = 72;

interface Placed {
  bb: string;
  objects: { pos: string }[];
  edges?: { id: string; pos?: string; lp?: string }[];
}

function sizeOf(block: Block): { width: number; height: number } {
  const columns = Math.max(block.name.length + badge(block).length + 3, ...block.lines.map((line) => line.length));
  return {
    width: columns * METRICS.character + 2 * METRICS.padding,
    height: METRICS.heading + block.lines.length * METRICS.line + METRICS.padding,
  };
}

async function layOut({ blocks, edges }: Graph): Promise<Layout> {
  const far = [...farEdges({ blocks, edges })];
  const stubs = new Map(far.map((edge, index) => [edge, blocks.length + index]));
  const stubSize = (name = "") => ({ width: (name.length + 2) * METRICS.character, height: METRICS.heading });
  const sizes = [...blocks.map(sizeOf), ...far.map(({ to }) => stubSize(blocks[to]?.name))];
  const effort: Record<string, number> = blocks.length > LARGE ? { nslimit: 2, nslimit1: 2, mclimit: 0.2 } : {};
  const placed = (await instance()).renderJSON({
    graphAttributes: { ranksep: 0.3, nodesep: 0.4, ...effort },
    nodeAttributes: { shape: "box", fixedsize: true, label: "" },
    edgeAttributes: { fontname: "Courier", fontsize: 12 },
    nodes: sizes.map(({ width, height }, index) => ({
      name: String(index),
      attributes: { width: width / POINTS_PER_INCH, height: height / POINTS_PER_INCH },
    })),
    edges: edges.map((edge, index) => ({
      tail: String(edge.from),
      head: String(stubs.get(edge) ?? edge.to),
      attributes: { id: index, label: caption(edge) && "x".repeat(caption(edge).length + 2) },
    })),
  }) as Placed;

  const [, , width = 0, height = 0] = placed.bb.split(",").map(Number);
  // Graphviz counts upwards, and writes an arrow's tip first, as `e,x,y`.
  const point = (text: string): Point => {
    const [x = 0, y = 0] = text.split(",").slice(-2).map(Number);
    return [x, height - y];
  };
  const boxes = sizes.map((size, index) => {
    const [x, y] = point(placed.objects[index]?.pos ?? "");
    return { x: x - size.width / 2, y: y - size.height / 2, ...size };
  });
  const routes: Route[] = [];
  for (const { id, pos = "", lp } of placed.edges ?? []) {
    const [tip = [0, 0], ...curve] = pos.split(" ").map(point);
    const edge = edges[Number(id)];
    const stub = boxes[(edge && stubs.get(edge)) ?? -1];
    routes[Number(id)] = { curve, tip, label: lp ? point(lp) : undefined, stub };
  }
  return { width, height, boxes: boxes.slice(0, blocks.length), routes };
}

parentPort?.postMessage(await layOut(workerData as Graph));
