// The page that shows a control-flow graph.
import type { FromWebview, ToWebview } from "../src/graph/model";
import { Camera } from "./camera";
import { drawBlock, drawEdge, drawStub } from "./draw";

type Drawing = Extract<ToWebview, { kind: "graph" }>;

const editor = acquireVsCodeApi();
const scene = byId("scene");
const camera = new Camera(byId("canvas"), scene);
let shown: (Drawing & { blocks: SVGElement[]; edges: SVGElement[] }) | undefined;
/** The function that the camera is set for. */
let framed: string | undefined;
let current = 0;

function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

function send(message: FromWebview): void {
  editor.postMessage(message);
}

function notify(text: string, keepsGraph = true): void {
  if (!keepsGraph) {
    scene.replaceChildren();
    shown = undefined;
    byId("name").textContent = byId("order").textContent = "";
    byId("heat").hidden = true;
  }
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
  const { uri, name, order, graph, layout } = drawing;
  const hottest = Math.max(0, ...graph.blocks.map(({ count }) => count ?? 0));
  const blocks = graph.blocks.flatMap((block, index) =>
    layout.boxes[index] ? drawBlock(block, layout.boxes[index], hottest) : [],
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
  byId("order").textContent = `#1 emit order, by ${order}`;
  byId("heat").hidden = hottest === 0;
  notify("");
  if (framed !== `${uri} ${name}`) {
    framed = `${uri} ${name}`;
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

/** The blocks whose name has the text, in any case: the one that is called so first, then in order. */
function matching(text: string): number[] {
  const wanted = text.trim().replace(/^%/, "");
  const rank = (name: string) => (name === wanted ? 0 : name.toLowerCase() === wanted.toLowerCase() ? 1 : 2);
  const names = shown?.graph.blocks.map(({ name }, index) => ({ index, name: name.replace(/^%"?|"$/g, "") })) ?? [];
  return names
    .filter(({ name }) => wanted !== "" && name.toLowerCase().includes(wanted.toLowerCase()))
    .sort((one, other) => rank(one.name) - rank(other.name))
    .map(({ index }) => index);
}

/** Selects the first match, or the one after the current block, wrapping round. */
function find(text: string, isNext: boolean): void {
  const matches = matching(text);
  const place = isNext ? (matches.indexOf(current) + 1) % matches.length : 0;
  const block = matches[place];
  byId("found").textContent =
    text.trim() && (block === undefined ? "No such block" : `${place + 1} of ${matches.length}`);
  const box = block === undefined ? undefined : shown?.layout.boxes[block];
  if (block === undefined || !box) return;
  select(block);
  camera.centre(box, camera.isLegible ? undefined : 0.8);
}

const search = byId("find") as HTMLInputElement;
search.addEventListener("input", () => {
  find(search.value, false);
});
search.addEventListener("keydown", ({ key }) => {
  if (key === "Enter") find(search.value, true);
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
  else notify(data.text, data.keepsGraph);
});
send({ kind: "ready" });
