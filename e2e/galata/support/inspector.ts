import { expect, type Locator } from "@playwright/test";

/** The painted pixels of one of the map's canvases, in CSS pixels from its corner. */
export interface Ink {
  pixels: number;
  x: number;
  y: number;
  width: number;
  height: number;
}

/** One inspector, as a user sees and handles it. */
export class InspectorPage {
  readonly grid: Locator;
  readonly map: Locator;
  readonly details: Locator;
  readonly counts: Locator;
  readonly origin: Locator;
  readonly search: Locator;
  readonly selectedRows: Locator;
  readonly mapStatus: Locator;
  readonly layers: Locator;

  constructor(readonly root: Locator) {
    this.grid = root.getByRole("grid");
    this.map = root.getByRole("application");
    this.details = root.getByRole("group", { name: "Details" });
    this.counts = root.locator(".hop-Table-counts");
    this.origin = root.locator(".hop-Table-origin");
    this.search = root.getByRole("searchbox");
    this.selectedRows = this.grid.getByRole("row", { selected: true });
    this.layers = root.locator(".hop-Layer");
    this.mapStatus = root.locator(".hop-Map .hop-StatusLine");
  }

  async live() {
    await expect(this.origin).toHaveText("Live");
    await expect(this.grid).toHaveAttribute("aria-busy", "false");
    return this;
  }

  button(name: string | RegExp) {
    return this.root.getByRole("button", { name, exact: true });
  }

  header(name: string) {
    return this.grid.locator(`[role=columnheader][title="${name}"]`);
  }

  /** By position in the view, from 0. */
  row(position: number) {
    return this.grid.locator(`[role=row][aria-rowindex="${position + 2}"]`);
  }

  cell(position: number, column: number) {
    return this.row(position).locator(`[aria-colindex="${column + 2}"]`);
  }

  /** The cells of one column that are in sight. */
  column(column: number) {
    return this.grid.locator(`[role=gridcell][aria-colindex="${column + 2}"]`);
  }

  /** How many rows are wholly in the window, and under nothing else. */
  rowsInSight() {
    return this.grid.locator(".hop-Grid-body [role=row]").evaluateAll(
      (rows) =>
        rows.filter((row) => {
          const { left, top, bottom } = row.firstElementChild!.getBoundingClientRect();
          return [top + 1, bottom - 1].every((y) => row.contains(document.elementFromPoint(left + 9, y)));
        }).length,
    );
  }

  async removeAllLayers() {
    await this.root.locator(".hop-Layer-label").first().click({ button: "right" });
    await this.root.page().getByRole("menuitem", { name: "Remove all" }).click();
    await expect(this.layers).toHaveCount(0);
  }

  fact(term: string) {
    const has = this.root.page().locator("dt").getByText(term, { exact: true });
    return this.details.locator("dl > div").filter({ has }).locator("dd");
  }

  async filter(field: string, operator: string, value?: string) {
    await this.button("Filter").click();
    const form = this.root.getByRole("form");
    await form.getByLabel("Field").selectOption({ label: field });
    await form.getByLabel("Operator").selectOption({ label: operator });
    if (value !== undefined) await form.getByLabel("Value").fill(value);
    await this.button("Apply").click();
  }

  ink(layer: "features" | "selection" | "tiles" | "outline"): Promise<Ink> {
    return this.map.evaluate((map, layer) => {
      const ink = { pixels: 0, x: 0, y: 0, width: 0, height: 0 };
      let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
      for (const canvas of map.querySelectorAll<HTMLCanvasElement>(`.hop-Map-${layer} canvas`)) {
        const { data, width } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
        const toPage = new DOMMatrix(canvas.style.transform);
        for (let pixel = 0; pixel * 4 < data.length; pixel++) {
          if (data[pixel * 4 + 3] === 0) continue;
          const x = toPage.a * (pixel % width) + toPage.e;
          const y = toPage.d * Math.floor(pixel / width) + toPage.f;
          [left, top, right, bottom] = [
            Math.min(left, x),
            Math.min(top, y),
            Math.max(right, x),
            Math.max(bottom, y),
          ];
          ink.pixels++;
        }
      }
      if (ink.pixels === 0) return ink;
      return {
        ...ink,
        x: (left + right) / 2,
        y: (top + bottom) / 2,
        width: right - left,
        height: bottom - top,
      };
    }, layer);
  }

  expectPixels(layer: Parameters<InspectorPage["ink"]>[0]) {
    return expect.poll(async () => (await this.ink(layer)).pixels);
  }

  /** Waits until the map has loaded and drawn, and gives what is painted. */
  async drawn(layer: Parameters<InspectorPage["ink"]>[0]) {
    let ink = await this.ink(layer);
    await expect(async () => {
      const before = ink;
      await expect(this.root.locator(".hop-Map")).toHaveAttribute("aria-busy", "false");
      await this.map.evaluate(
        () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
      );
      ink = await this.ink(layer);
      expect(ink.pixels).toBeGreaterThan(0);
      expect(ink).toEqual(before);
    }).toPass({ intervals: [50], timeout: 20_000 });
    return ink;
  }

  /** The coordinates that the status line gives for a place on the map. */
  async coordinatesAt({ x, y }: { x: number; y: number }) {
    await this.map.hover({ position: { x, y } });
    const text = await this.root.locator(".hop-Map-coordinates").innerText();
    return text.split(", ").map(Number);
  }
}
