import type { Box, Point } from "../../../kernel-lib/src/protocol/graph-layout";
import { Component } from "../ui/component";
import { clamp, div } from "../ui/dom";

const SCALES = { least: 0.05, legible: 0.75, most: 3 };
const DRAG_PIXELS = 4;
const KEPT_CLEAR = 44;

/** Pans and zooms a picture. It is a scrolling box, so scroll bars, touch and the wheel work as anywhere. */
export class Viewport extends Component {
  private box: Box = { x: 0, y: 0, width: 1, height: 1 };
  private scale = 1;
  /** Until the user zooms, the scale follows the room that there is. */
  private fitting: "legibly" | "wholly" | null = "legibly";

  constructor(private readonly picture: SVGSVGElement) {
    super(div("hop-Graph-viewport", picture));
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.refit()));
    observer.observe(this.node);
    this.own({ dispose: () => observer.disconnect() });
    this.node.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.node.addEventListener("pointerdown", (event) => this.onPointerDown(event));
  }

  setBox(box: Box): void {
    if (JSON.stringify(box) === JSON.stringify(this.box)) return;
    this.box = box;
    this.picture.setAttribute("viewBox", `${box.x} ${box.y} ${box.width} ${box.height}`);
    this.setScale(this.scale);
    this.refit();
  }

  fit(): void {
    this.fitting = "wholly";
    this.refit();
  }

  /** The point of the screen, by default the middle, stays where it is. */
  zoom(factor: number, fixed?: Point): void {
    const frame = this.node.getBoundingClientRect();
    const { x, y } = fixed ?? { x: frame.x + frame.width / 2, y: frame.y + frame.height / 2 };
    const before = this.picture.getBoundingClientRect();
    this.fitting = null;
    this.setScale(this.scale * factor);
    const after = this.picture.getBoundingClientRect();
    const growth = after.width / before.width;
    this.node.scrollBy(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
  }

  private refit(): void {
    const { offsetWidth, offsetHeight } = this.node;
    if (!this.fitting || offsetWidth === 0) return;
    const byWidth = Math.min(1, (offsetWidth - 1) / this.box.width);
    // The height that it asks for, with room for a scroll bar.
    const height = this.box.height * Math.max(byWidth, SCALES.legible) + (byWidth < SCALES.legible ? 12 : 0);
    this.node.style.setProperty("--hop-graph-height", `${Math.ceil(height)}px`);
    const whole = Math.min(byWidth, offsetHeight / this.box.height);
    this.setScale(this.fitting === "wholly" ? whole : Math.max(whole, SCALES.legible));
    // The part that the user works with stays in sight when the room shrinks.
    const part =
      this.picture.querySelector(":focus, .hop-mod-chosen") ?? this.picture.querySelector("[aria-current]");
    if (!part) return;
    const [frame, box] = [this.node.getBoundingClientRect(), part.getBoundingClientRect()];
    const beyond = (start: number, end: number): number =>
      Math.min(start - KEPT_CLEAR, Math.max(0, end + KEPT_CLEAR));
    this.node.scrollBy(
      beyond(box.left - frame.left, box.right - frame.right),
      beyond(box.top - frame.top, box.bottom - frame.bottom),
    );
  }

  private setScale(scale: number): void {
    this.scale = clamp(scale, SCALES.least, SCALES.most);
    this.picture.setAttribute("width", String(Math.floor(this.box.width * this.scale)));
    this.picture.setAttribute("height", String(Math.floor(this.box.height * this.scale)));
  }

  /** A pinch on a touchpad arrives as the wheel with Ctrl. */
  private onWheel(event: WheelEvent): void {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 200), { x: event.clientX, y: event.clientY });
  }

  private onPointerDown(down: PointerEvent): void {
    const isOnScrollBar =
      down.target === this.node &&
      (down.offsetX >= this.node.clientWidth || down.offsetY >= this.node.clientHeight);
    if (down.button !== 0 || down.pointerType === "touch" || isOnScrollBar) return;
    const { scrollLeft, scrollTop } = this.node;
    const drag = new AbortController();
    const { signal } = drag;
    const move = ({ clientX, clientY, pointerId }: PointerEvent): void => {
      const [dx, dy] = [clientX - down.clientX, clientY - down.clientY];
      // Capturing the pointer also keeps the drag from ending in a click on a hop.
      if (Math.hypot(dx, dy) > DRAG_PIXELS) this.node.setPointerCapture(pointerId);
      if (this.node.hasPointerCapture(pointerId)) this.node.scrollTo(scrollLeft - dx, scrollTop - dy);
    };
    window.addEventListener("pointermove", move, { signal });
    for (const end of ["pointerup", "pointercancel"])
      window.addEventListener(end, () => drag.abort(), { signal });
  }
}
