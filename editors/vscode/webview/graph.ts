// The page that shows a control-flow graph.
import type { FromWebview, ToWebview } from "../src/graph/model";
import { Camera } from "./camera";
import { drawBlock, drawEdge, drawStub } from "./draw";

type Drawing = Extract<ToWebview, { kind: "graph" }>;

const editor = acquireVsCodeApi();
const scene = byId("scene");
const camera = new Camera(byId("canvas"), scene);
let shown: (Drawing & { blocks: SVGElement[]; edges: SVGElement[] }) | undefined;
let current = 0;

function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

function send(message: FromWebview): void {
  editor.postMessage(message);
}

function notify(text: string): void {
  byId("notice").textContent = text;
  scene.classList.toggle("stale", text !== "");
}

function linked(drawn: SVGElement, block: number): SVGElement {
  drawn.addEventListener("click", () => {
    send({ kind: "goTo", block });
  });
  drawn.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") send({ kind: "goTo", block });
  });
  return drawn;
}

function draw(drawing: Drawing): void {
  const { name, graph, layout } = drawing;
  const blocks = graph.blocks.flatMap((block, index) =>
    layout.boxes[index] ? drawBlock(block, layout.boxes[index]) : [],
  );
  const edges = graph.edges.flatMap((edge, index) =>
    layout.routes[index] ? drawEdge(edge, layout.routes[index]) : [],
  );
  const stubs = graph.edges.flatMap(({ to }, index) => {
    const [target, box] = [graph.blocks[to], layout.routes[index]?.stub];
    return target && box ? linked(drawStub(target, box), to) : [];
  });
  scene.replaceChildren(...edges, ...stubs, ...blocks.map(linked));
  byId("name").textContent = `@${name}`;
  notify("");
  if (shown?.name !== name) {
    camera.fit(layout.width, layout.height);
    if (!camera.isLegible && layout.boxes[0]) camera.centre(layout.boxes[0], 0.8);
  }
  shown = { ...drawing, blocks, edges };
}

function select(block: number): void {
  const box = shown?.layout.boxes[block];
  if (!shown || !box) return;
  const { graph, blocks, edges } = shown;
  current = block;
  blocks.forEach((drawn, index) => drawn.classList.toggle("current", index === block));
  graph.edges.forEach(({ from, to }, index) => edges[index]?.classList.toggle("near", from === block || to === block));
  camera.reveal(box);
}

/** Selects the first block from `start` on, wrapping round, whose name has the text. */
function find(text: string, start: number): void {
  const matches = shown?.graph.blocks.flatMap(({ name }, index) => (name.includes(text) ? [index] : [])) ?? [];
  const block = matches.find((index) => index >= start) ?? matches[0];
  const box = block === undefined ? undefined : shown?.layout.boxes[block];
  if (block === undefined || !box) return;
  select(block);
  camera.centre(box, camera.isLegible ? undefined : 0.8);
}

const search = byId("find") as HTMLInputElement;
search.addEventListener("input", () => {
  find(search.value, 0);
});
search.addEventListener("keydown", ({ key }) => {
  if (key === "Enter") find(search.value, current + 1);
});
byId("zoom-in").addEventListener("click", () => {
  camera.zoom(1.4);
});
byId("zoom-out").addEventListener("click", () => {
  camera.zoom(1 / 1.4);
});
byId("fit").addEventListener("click", () => {
  if (shown) camera.fit(shown.layout.width, shown.layout.height);
});
window.addEventListener("message", ({ data }: MessageEvent<ToWebview>) => {
  if (data.kind === "graph") draw(data);
  else if (data.kind === "current") select(data.block);
  else notify(data.text);
});
send({ kind: "ready" });
