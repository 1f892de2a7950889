import { HEADER } from "./grid-rows";
import type { GridView } from "./grid-view";
import type { RowSelector } from "./row-selector";
import { ROW_HEIGHT } from "./row-window";

const RESIZE_STEP = 24;

/** What the grid leaves to its table. */
export interface GridActions {
  copy(): void;
  chooseColumns(): void;
  /** For the cell at the cursor. */
  openMenu(x: number, y: number): void;
}

/** The mouse, wheel, touch and keys of a grid. Its listeners go with the grid's node. */
export class GridInput {
  constructor(
    private readonly view: GridView,
    private readonly selector: RowSelector,
    private readonly actions: GridActions,
  ) {}

  listen(): void {
    const { grid } = this.view;
    grid.addEventListener("pointerdown", (event) => this.onPointerDown(event));
    grid.addEventListener("mousedown", (event) => this.onMouseDown(event));
    grid.addEventListener("dblclick", (event) => this.onDoubleClick(event));
    grid.addEventListener("contextmenu", (event) => this.onContextMenu(event));
    grid.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    grid.addEventListener("keydown", (event) => {
      if (this.handleKey(event)) event.preventDefault();
    });
  }

  private get hasFocus(): boolean {
    return this.view.node.contains(document.activeElement);
  }

  private placeOf(
    event: Event,
  ): { position: number; column: number; isGrip: boolean; isCell: boolean } | null {
    const target = event.target as HTMLElement;
    const row = target.closest<HTMLElement>("[data-position]");
    if (!row) return null;
    const cell = target.closest<HTMLElement>("[data-column]");
    return {
      position: Number(row.dataset.position),
      column: cell ? Number(cell.dataset.column) : this.view.cursor.column,
      isGrip: target.classList.contains("hop-Heading-grip"),
      isCell: cell !== null,
    };
  }

  private onPointerDown(event: PointerEvent): void {
    const { view } = this;
    const place = this.placeOf(event);
    if (place?.isGrip) {
      const width = view.columns.width(place.column);
      this.drag((move) => view.columns.resize(place.column, width + move.clientX - event.clientX));
    } else if (event.pointerType === "touch" && this.hasFocus) {
      const { top } = view.window;
      this.drag((move) => view.window.scrollTo(top + event.clientY - move.clientY));
    }
  }

  private drag(follow: (move: PointerEvent) => void): void {
    const end = new AbortController();
    const { signal } = end;
    const onMove = (move: PointerEvent): void => {
      follow(move);
      this.view.update();
    };
    document.addEventListener("pointermove", onMove, { signal });
    document.addEventListener("pointerup", () => end.abort(), { signal });
    document.addEventListener("pointercancel", () => end.abort(), { signal });
  }

  private onMouseDown(event: MouseEvent): void {
    const { view, selector } = this;
    const place = this.placeOf(event);
    if (event.button !== 0 || !place || place.isGrip) return;
    const { position, column } = place;
    Object.assign(view.cursor, { position, column });
    view.update();
    if (position === HEADER) {
      if (place.isCell) view.layer.cycleSort(column, event.shiftKey);
    } else if (event.shiftKey) selector.extendTo(position);
    else if (event.ctrlKey || event.metaKey) selector.toggle(position);
    else selector.selectOne(position);
  }

  private onContextMenu(event: MouseEvent): void {
    const place = this.placeOf(event);
    // As everywhere in JupyterLab, Shift gives the browser's own menu.
    if (!place?.isCell || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    this.view.moveCursor(place.position, place.column);
    this.actions.openMenu(event.clientX, event.clientY);
  }

  private onDoubleClick(event: MouseEvent): void {
    const place = this.placeOf(event);
    if (!place?.isGrip) return;
    this.view.columns.fitContent(place.column, this.view.visibleRows);
    this.view.update();
  }

  /** The wheel is the notebook's until the table has the focus, and again at the table's ends. */
  private onWheel(event: WheelEvent): void {
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!this.hasFocus || isSideways || event.ctrlKey) return;
    const { window } = this.view;
    const pixelsPerUnit = [1, ROW_HEIGHT, window.rowsPerScreen * ROW_HEIGHT][event.deltaMode];
    const pixels = Math.sign(event.deltaY) * Math.max(1, Math.abs(event.deltaY) * pixelsPerUnit);
    if (!window.scrollTo(window.top + pixels)) return;
    event.preventDefault();
    this.view.update();
  }

  private handleKey(event: KeyboardEvent): boolean {
    const { view, selector } = this;
    const { position, column } = view.cursor;
    const withControl = event.ctrlKey || event.metaKey;
    const screen = view.window.rowsPerScreen;
    const goToRow = (target: number): void => {
      view.moveCursor(target, column);
      const arrived = view.cursor.position;
      // With Ctrl the arrows move alone, so that Space can add a row further on.
      if (arrived === HEADER || (withControl && event.key.startsWith("Arrow"))) return;
      if (event.shiftKey) selector.extendTo(arrived);
      else selector.selectOne(arrived);
    };
    const goSideways = (step: number): void => {
      const resizes = event.shiftKey && position === HEADER;
      if (resizes) view.columns.resize(column, view.columns.width(column) + step * RESIZE_STEP);
      view.moveCursor(position, resizes ? column : view.columns.step(column, step));
    };
    const activate = (): void => {
      if (position === HEADER) view.layer.cycleSort(column, event.shiftKey);
      else if (event.key === " ") selector.toggle(position);
      else selector.selectOne(position);
    };
    const openMenu = (): void => {
      const { left, bottom } = (view.cursorNode ?? view.grid).getBoundingClientRect();
      this.actions.openMenu(left, bottom);
    };
    const keys: Record<string, (() => void) | false> = {
      ArrowUp: () => goToRow(position - 1),
      ArrowDown: () => goToRow(position + 1),
      PageUp: () => goToRow(Math.max(0, position - screen)),
      PageDown: () => goToRow(position + screen),
      ArrowLeft: () => goSideways(-1),
      ArrowRight: () => goSideways(1),
      Home: () => (withControl ? goToRow(0) : view.moveCursor(position, 0)),
      End: () =>
        withControl ? selector.onceCounted(() => goToRow(Infinity)) : view.moveCursor(position, Infinity),
      " ": activate,
      Enter: !withControl && (position === HEADER || !event.shiftKey) && activate,
      Escape: view.layer.selection.size > 0 && (() => view.layer.select([], "table")),
      a: withControl && (() => selector.selectAll()),
      c: withControl && this.actions.copy,
      g: withControl && this.actions.chooseColumns,
      ContextMenu: openMenu,
      F10: event.shiftKey && openMenu,
    };
    const action = !event.altKey && keys[event.key];
    if (action) action();
    return Boolean(action);
  }
}
