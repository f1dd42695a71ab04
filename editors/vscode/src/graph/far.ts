// A layered layout costs one hidden node for each layer that an edge crosses, and nobody can follow such an edge by
// eye. So in a large graph, an edge that crosses many layers is drawn as a short arrow to its target's name.
import { LARGE, type Edge, type Graph } from "./model";

const MOST_LAYERS = 8;

function reversePostorder(successors: number[][]): number[] {
  const [order, seen] = [[] as number[], new Set<number>()];
  // The path starts above the graph, at a root that leads to every block, the entry first.
  const path = [{ block: -1, rest: successors.keys() as Iterator<number, undefined> }];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const block = top.rest.next().value;
    if (block === undefined) {
      order.push(top.block);
      path.pop();
    } else if (!seen.has(block)) {
      seen.add(block);
      path.push({ block, rest: (successors[block] ?? []).values() });
    }
  }
  return order.reverse().slice(1);
}

export function farEdges({ blocks, edges }: Graph): Set<Edge> {
  if (blocks.length <= LARGE) return new Set();
  const successors = blocks.map((): number[] => []);
  for (const { from, to } of edges) successors[from]?.push(to);

  // A block's layer is the longest way to it that goes round no cycle.
  const [layers, placed] = [new Map<number, number>(), new Set<number>()];
  const layer = (block: number) => layers.get(block) ?? 0;
  for (const block of reversePostorder(successors)) {
    placed.add(block);
    for (const next of successors[block] ?? []) {
      if (!placed.has(next)) layers.set(next, Math.max(layer(next), layer(block) + 1));
    }
  }
  return new Set(edges.filter(({ from, to }) => Math.abs(layer(from) - layer(to)) > MOST_LAYERS));
}
