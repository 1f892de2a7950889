import type { TranslationBundle } from "@jupyterlab/translation";
import type { GeometrySummary } from "../../../kernel-lib/src/protocol/requests";
import type { CameraState } from "../layers/layer-set";
import { div, element, fill, span } from "../ui/dom";
import type { Credit } from "./background/background";
import { coordinatesText, crsLabel, scaleText } from "./place-texts";
import { textButton } from "../ui/controls";
import type { MenuItem } from "../ui/menu";

/** The line under the map, and the attribution in its corner. */
export class MapStatus {
  readonly attribution = div("hop-Map-attribution");
  private readonly crs = span("hop-Map-crs");
  private readonly ratio = span("hop-Map-ratio");
  private readonly coordinates = span("hop-Map-coordinates");
  private readonly notes = element("span", { class: "hop-Map-notes", role: "status" });
  private readonly progress = element("span", { class: "hop-Map-progress", hidden: "" });
  private readonly links = span("hop-Map-links");
  private linked: MenuItem[] = [];
  readonly node = div(
    "hop-StatusLine",
    this.crs,
    this.ratio,
    this.coordinates,
    this.progress,
    this.notes,
    this.links,
  );
  private summary: GeometrySummary | null = null;
  private camera: CameraState | null = null;
  private pointer: number[] | null = null;
  private credited = "";

  constructor(private readonly trans: TranslationBundle) {}

  show(
    summary: GeometrySummary | null,
    camera: CameraState | null,
    notes: string[],
    credits: Credit[],
  ): void {
    this.summary = summary;
    this.camera = camera;
    this.crs.textContent = summary && crsLabel(summary, this.trans);
    this.ratio.textContent = summary && camera && scaleText(camera, this.trans);
    this.showPointer(this.pointer);
    const text = notes.join(" ");
    if (this.notes.textContent !== text) {
      this.notes.textContent = this.notes.title = text;
      // Long notes scroll.
      this.notes.tabIndex = text === "" ? -1 : 0;
    }
    if (JSON.stringify(credits) === this.credited) return;
    this.credited = JSON.stringify(credits);
    fill(
      this.attribution,
      ...credits.map(({ text, terms }) =>
        terms
          ? element("a", { href: terms, target: "_blank", rel: "noopener noreferrer" }, text)
          : element("span", {}, text),
      ),
    );
  }

  /** Notes that lead to rows. Their buttons stay while their words do, and so keep the focus. */
  showLinks(links: MenuItem[]): void {
    const isSame = String(links.map(({ label }) => label)) === String(this.linked.map(({ label }) => label));
    this.linked = links;
    if (isSame) return;
    const buttons = links.map(({ label }, index) => textButton(label, () => this.linked[index].execute()));
    for (const button of buttons) button.title = this.trans.__("Show them in the table");
    fill(this.links, ...buttons);
  }

  /** The fractions of their rows that provisional pictures and extents cover. */
  showProgress(fractions: number[]): void {
    this.progress.hidden = fractions.length === 0;
    const percent = Math.floor(100 * Math.min(1, ...fractions));
    this.progress.textContent = this.progress.hidden
      ? ""
      : this.trans.__("Drawing: %1 of the rows", `${percent}%`);
  }

  /** Without a pointer, the coordinates are the centre's, where the keys pick. */
  showPointer(pointer: number[] | null): void {
    const { summary, camera } = this;
    this.pointer = pointer;
    this.coordinates.textContent =
      camera && summary ? coordinatesText(pointer ?? camera.centre, camera.resolution, summary) : "";
  }
}
