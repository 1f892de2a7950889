import { Component } from "./component";
import { clamp, element } from "./dom";

const KEY_STEP = 2;

export interface SplitterOptions {
  label: string;
  /** Whether it parts columns. */
  isVertical: boolean;
  /** Whether the pane that it sizes is the right or lower one. */
  sizesLater: boolean;
  lowest: number;
  highest: number;
  onMove(percent: number): void;
}

/** A bar that sets a pane's share of their parent, by pointer or arrow keys. Lumino's takes no keys. */
export class Splitter extends Component {
  private percent = 0;
  private grabbed = { x: 0, y: 0, percent: 0 };

  constructor(private readonly options: SplitterOptions) {
    super(
      element("div", {
        class: "hop-Splitter",
        role: "separator",
        tabindex: 0,
        "aria-label": options.label,
        "aria-orientation": options.isVertical ? "vertical" : "horizontal",
        "aria-valuemin": options.lowest,
        "aria-valuemax": options.highest,
      }),
    );
    this.node.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      this.grabbed = { x: event.clientX, y: event.clientY, percent: this.percent };
      this.node.setPointerCapture(event.pointerId);
    });
    this.node.addEventListener("pointermove", (event) => this.onPointerMove(event));
    this.node.addEventListener("keydown", (event) => this.onKeyDown(event));
  }

  set(percent: number): void {
    this.report(percent);
    this.options.onMove(this.percent);
  }

  /** For a pane that got its size in another way. */
  report(percent: number): void {
    this.percent = clamp(Math.round(percent * 10) / 10, this.options.lowest, this.options.highest);
    this.node.setAttribute("aria-valuenow", String(Math.round(this.percent)));
  }

  /** By how far the pointer has moved, since the pane need not lie at its parent's edge. */
  private onPointerMove({ pointerId, clientX, clientY }: PointerEvent): void {
    const { isVertical, sizesLater } = this.options;
    const box = this.node.parentElement?.getBoundingClientRect();
    if (!box || !this.node.hasPointerCapture(pointerId)) return;
    const { x, y, percent } = this.grabbed;
    const share = isVertical ? (clientX - x) / box.width : (clientY - y) / box.height;
    if (share !== 0) this.set(percent + 100 * (sizesLater ? -share : share));
  }

  private onKeyDown(event: KeyboardEvent): void {
    const { isVertical, sizesLater } = this.options;
    const index = (isVertical ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(event.key);
    if (index < 0) return;
    event.preventDefault();
    this.set(this.percent + ((index === 0) === sizesLater ? KEY_STEP : -KEY_STEP));
  }
}
