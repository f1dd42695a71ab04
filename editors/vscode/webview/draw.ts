// Turns a laid-out graph into SVG. Text from the IR only ever becomes a text node.
import { badge, caption, METRICS, type Block, type Box, type Edge, type Route } from "../src/graph/model";

function element(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** The strongest tint leaves the text legible in light and dark themes. */
const MOST_TINT = 0.4;

/** On a logarithmic scale, or one inner loop would leave all else pale. */
function tint({ count }: Block, hottest: number): number {
  return count ? (MOST_TINT * Math.log1p(count)) / Math.log1p(hottest) : 0;
}

/** `hottest` is the greatest count in the graph. */
export function drawBlock(block: Block, { x, y, width, height }: Box, hottest: number): SVGElement {
  const { padding, heading, line } = METRICS;
  const baseline = heading - 7;
  const depth = block.loopDepth > 0 ? `, loop depth ${block.loopDepth}` : "";
  const drawn = element(
    "g",
    { class: "block", transform: `translate(${x} ${y})`, tabindex: 0, role: "button" },
    element("title", {}, `${block.name}: ${badge(block)}${depth}`),
    element("rect", { class: "body", width, height, rx: 4 }),
    element("rect", { class: "heat", width, height, rx: 4, opacity: tint(block, hottest) }),
    element("rect", { class: "heading", width, height: heading, rx: 4 }),
    element("text", { class: "name", x: padding, y: baseline }, block.name),
    element("text", { class: "badge", x: width - padding, y: baseline }, badge(block)),
    ...block.lines.map((text, index) =>
      element("text", { class: "code", x: padding, y: heading + (index + 1) * line - 1 }, text),
    ),
  );
  drawn.classList.toggle("not-emitted", block.place === null);
  drawn.classList.toggle("never-ran", block.count === 0);
  drawn.classList.toggle("in-loop", block.loopDepth > 0);
  return drawn;
}

export function drawEdge(edge: Edge, { curve, tip, label }: Route): SVGElement {
  const [start = tip, ...controls] = curve;
  const [x, y] = curve.at(-1) ?? tip;
  const degrees = (Math.atan2(tip[1] - y, tip[0] - x) * 180) / Math.PI;
  const drawn = element(
    "g",
    { class: "edge" },
    element("path", { class: "line", d: `M${start.join()}C${controls.join(" ")}` }),
    element("path", {
      class: "arrow",
      d: "M0,0L-11,-4.5v9z",
      transform: `translate(${tip.join()}) rotate(${degrees})`,
    }),
  );
  if (label) drawn.append(element("text", { x: label[0], y: label[1] + 4 }, caption(edge)));
  drawn.classList.toggle("falls", edge.fallsThrough);
  drawn.classList.toggle("never-ran", edge.count === 0);
  drawn.classList.toggle("back", edge.back);
  return drawn;
}

/** The name that stands for a block at the end of a far edge. */
export function drawStub(target: Block, { x, y, width, height }: Box): SVGElement {
  return element(
    "g",
    { class: "stub", transform: `translate(${x} ${y})`, tabindex: 0, role: "link" },
    element("rect", { class: "body", width, height, rx: height / 2 }),
    element("text", { x: width / 2, y: height - 8 }, target.name),
  );
}
