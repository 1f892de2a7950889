import type { TranslationBundle } from "@jupyterlab/translation";
import type { GeometrySummary } from "../../../kernel-lib/src/protocol/requests";
import { element, fill } from "../ui/dom";
import { coordinatesText, crsLabel } from "./map-notes";
import type { TileService } from "./tile-services";

/** The line under the map, and the attribution in its corner. */
export class MapStatus {
  readonly attribution = element("div", { class: "hop-Map-attribution" });
  private readonly crs = element("span", { class: "hop-Map-crs" });
  private readonly coordinates = element("span", { class: "hop-Map-coordinates" });
  private readonly notes = element("span", { class: "hop-Map-notes", role: "status" });
  readonly node = element("div", { class: "hop-StatusLine" }, this.crs, this.coordinates, this.notes);
  private summary: GeometrySummary | null = null;

  constructor(private readonly trans: TranslationBundle) {}

  show(summary: GeometrySummary | null, notes: string[], services: TileService[]): void {
    this.summary = summary;
    this.crs.textContent = summary && crsLabel(summary, this.trans);
    const text = notes.join(" ");
    if (this.notes.textContent !== text) this.notes.textContent = this.notes.title = text;
    const credits = services
      .filter(({ attribution }) => attribution !== "")
      .map(({ attribution, terms }) =>
        terms
          ? element("a", { href: terms, target: "_blank", rel: "noopener noreferrer" }, attribution)
          : element("span", {}, attribution),
      );
    fill(this.attribution, ...credits);
  }

  showPointer(coordinate: number[] | null, resolution: number | undefined): void {
    const { summary } = this;
    this.coordinates.textContent =
      coordinate && resolution && summary ? coordinatesText(coordinate, resolution, summary) : "";
  }
}
