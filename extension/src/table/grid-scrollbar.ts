import { element } from "../ui/dom";
import type { RowWindow } from "./row-window";

/** A native scrollbar that scrolls nothing but an empty track. It moves a window of rows, and follows it. */
export class GridScrollbar {
  private readonly track = element("div");
  readonly node = element(
    "div",
    { class: "hop-Grid-scrollbar", tabindex: -1, "aria-hidden": true },
    this.track,
  );
  private trackTop = 0;

  constructor(
    private readonly window: RowWindow,
    private readonly onMoved: () => void,
  ) {
    this.node.addEventListener("scroll", () => this.moveWindow());
  }

  moveWindow(): void {
    // Our own moves of the scrollbar come back as events too, rounded to its coarser scale.
    if (this.node.scrollTop === this.trackTop) return;
    this.trackTop = this.node.scrollTop;
    this.window.followTrack(this.trackTop);
    this.onMoved();
  }

  followWindow(height: number): void {
    const { node, window } = this;
    node.style.height = `${height}px`;
    this.track.style.height = `${window.trackHeight}px`;
    if (Math.abs(window.trackTop - this.trackTop) >= 1) node.scrollTop = window.trackTop;
    this.trackTop = node.scrollTop;
  }

  /** The browser puts a scrollbar that is taken out of the page back to its top. That must not move the window. */
  expectReset(): void {
    this.trackTop = 0;
  }
}
