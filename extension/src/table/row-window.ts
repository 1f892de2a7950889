import { clamp } from "../ui/dom";

export const ROW_HEIGHT = 24;
/** Well under the tallest element that browsers lay out, which is about 17 million pixels in Firefox. */
const MAX_TRACK_HEIGHT = 4_000_000;

/** Which rows are in sight. `top` is exact at any row count; only the scrollbar's track is scaled. */
export class RowWindow {
  /** Pixels from the first row to the window's upper edge. */
  top = 0;
  private rowCount = 0;
  private height = 0;

  get first(): number {
    return Math.floor(this.top / ROW_HEIGHT);
  }

  /** Less than `first` when there are no rows. */
  get last(): number {
    return Math.min(this.rowCount, Math.ceil((this.top + this.height) / ROW_HEIGHT)) - 1;
  }

  get rowsPerScreen(): number {
    return Math.max(1, Math.floor(this.height / ROW_HEIGHT));
  }

  get trackHeight(): number {
    return Math.min(this.rowCount * ROW_HEIGHT, MAX_TRACK_HEIGHT);
  }

  get trackTop(): number {
    return this.maxTop === 0 ? 0 : (this.top / this.maxTop) * (this.trackHeight - this.height);
  }

  private get maxTop(): number {
    return Math.max(0, this.rowCount * ROW_HEIGHT - this.height);
  }

  resize(rowCount: number, height: number): void {
    this.rowCount = rowCount;
    this.height = height;
    this.scrollTo(this.top);
  }

  /** Whether the window moved. */
  scrollTo(top: number): boolean {
    const before = this.top;
    this.top = clamp(Math.round(top), 0, this.maxTop);
    return this.top !== before;
  }

  followTrack(trackTop: number): void {
    const range = this.trackHeight - this.height;
    // A zoomed browser stops a fraction of a pixel short of the end, which may be thousands of rows.
    this.scrollTo(trackTop > range - 1 ? this.maxTop : (trackTop / range) * this.maxTop);
  }

  /** Scrolls as little as shows the whole row, or with `centre`, puts a hidden row in the middle. */
  reveal(position: number, centre = false): void {
    const rowTop = position * ROW_HEIGHT;
    const nearest = clamp(this.top, rowTop + ROW_HEIGHT - this.height, rowTop);
    if (nearest === this.top) return;
    this.scrollTo(centre ? rowTop - Math.floor(this.rowsPerScreen / 2) * ROW_HEIGHT : nearest);
  }
}
