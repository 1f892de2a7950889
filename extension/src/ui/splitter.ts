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
      this.node.setPointerCapture(event.pointerId);
    });
    this.node.addEventListener("pointermove", (event) => this.onPointerMove(event));
    this.node.addEventListener("keydown", (event) => this.onKeyDown(event));
  }

  set(percent: number): void {
    const { lowest, highest, onMove } = this.options;
    this.percent = clamp(Math.round(percent * 10) / 10, lowest, highest);
    this.node.setAttribute("aria-valuenow", String(Math.round(this.percent)));
    onMove(this.percent);
  }

  private onPointerMove({ pointerId, clientX, clientY }: PointerEvent): void {
    const { isVertical, sizesLater } = this.options;
    const box = this.node.parentElement?.getBoundingClientRect();
    if (!box || !this.node.hasPointerCapture(pointerId)) return;
    const share = isVertical ? (clientX - box.left) / box.width : (clientY - box.top) / box.height;
    this.set(100 * (sizesLater ? 1 - share : share));
  }

  private onKeyDown(event: KeyboardEvent): void {
    const { isVertical, sizesLater } = this.options;
    const index = (isVertical ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(event.key);
    if (index < 0) return;
    event.preventDefault();
    this.set(this.percent + ((index === 0) === sizesLater ? KEY_STEP : -KEY_STEP));
  }
}
