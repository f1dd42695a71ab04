import type { Box } from "../src/graph/model";

const MARGIN = 16;
/** Below this scale, instructions are too small to read and are left out, which keeps a large graph quick. */
const LEGIBLE = 0.45;

/** Pans and zooms a scene: drag or scroll to move, and Ctrl with the wheel, or a pinch, to zoom. */
export class Camera {
  private x = 0;
  private y = 0;
  private scale = 1;
  private dragged = 0;

  constructor(
    private readonly canvas: Element,
    private readonly scene: Element,
  ) {
    canvas.addEventListener(
      "wheel",
      (event) => {
        this.wheel(event as WheelEvent);
      },
      { passive: false },
    );
    canvas.addEventListener("pointerdown", () => (this.dragged = 0));
    canvas.addEventListener("pointermove", (event) => {
      const { buttons, movementX, movementY } = event as PointerEvent;
      if (buttons !== 1) return;
      this.dragged += Math.hypot(movementX, movementY);
      this.move(this.x + movementX, this.y + movementY);
    });
    // The end of a drag is no click on the block under it.
    canvas.addEventListener(
      "click",
      (event) => {
        if (this.dragged > 4) event.stopPropagation();
      },
      { capture: true },
    );
  }

  get isLegible(): boolean {
    return this.scale >= LEGIBLE;
  }

  zoom(factor: number, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2): void {
    const scale = Math.min(Math.max(this.scale * factor, 0.002), 4);
    const ratio = scale / this.scale;
    this.move(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
  }

  fit(width: number, height: number): void {
    const { clientWidth, clientHeight } = this.canvas;
    const scale = Math.min((clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height, 1);
    this.centre({ x: 0, y: 0, width, height }, Math.max(scale, 0.002));
  }

  centre({ x, y, width, height }: Box, scale = this.scale): void {
    const { clientWidth, clientHeight } = this.canvas;
    this.move(clientWidth / 2 - (x + width / 2) * scale, clientHeight / 2 - (y + height / 2) * scale, scale);
  }

  reveal(box: Box): void {
    const [left, top] = [this.x + box.x * this.scale, this.y + box.y * this.scale];
    const [right, bottom] = [left + box.width * this.scale, top + box.height * this.scale];
    if (left < 0 || top < 0 || right > this.canvas.clientWidth || bottom > this.canvas.clientHeight) this.centre(box);
  }

  private wheel(event: WheelEvent): void {
    event.preventDefault();
    const { left, top } = this.canvas.getBoundingClientRect();
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(-event.deltaY / 300), event.clientX - left, event.clientY - top);
    else this.move(this.x - event.deltaX, this.y - event.deltaY);
  }

  private move(x: number, y: number, scale = this.scale): void {
    [this.x, this.y, this.scale] = [x, y, scale];
    this.scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.scene.classList.toggle("far", !this.isLegible);
  }
}
