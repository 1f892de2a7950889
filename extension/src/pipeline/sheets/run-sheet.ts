import type { PipelineAction } from "../../../../kernel-lib/src/protocol/pipeline-actions";
import { field, group, hint, numberIn, timeoutInput } from "../../ui/controls";
import { element, fill, span } from "../../ui/dom";
import { ActionSheet, type SheetHost } from "./sheet";

/** "Run…": the whole pipeline or workflow for real, after a look at what it writes. */
export class RunSheet extends ActionSheet {
  private readonly timeout = timeoutInput();
  private readonly places = element("ul", { class: "hop-List" });

  constructor(host: SheetHost) {
    const { trans, model } = host;
    super(host, trans.__("Run for real"), trans.__("Run"));
    this.timeout.placeholder = trans.__("none");
    this.body.append(
      hint(trans.__("This changes your files and databases. Rehearse shows how, and writes nothing.")),
      field(trans.__("Timeout (s)"), this.timeout),
      group(trans.__("It writes"), this.places),
    );
    model.changed.connect(this.showPlaces, this);
    this.showPlaces();
    this.enable();
  }

  protected action(): PipelineAction {
    return { call: "run", options: { timeout: numberIn(this.timeout) } };
  }

  private showPlaces(): void {
    const { description, graph } = this.host.model;
    const places = description?.places.filter(({ access }) => access === "writes") ?? [];
    const unplaced = graph.transforms.filter(
      ({ name, writes }) => writes && !places.some(({ transform }) => transform.split(" › ")[0] === name),
    );
    const item = (name: string, place: string): HTMLElement =>
      element("li", {}, span("hop-List-name", name), hint(place));
    fill(
      this.places,
      ...places.map(({ transform, place }) => item(transform, place)),
      ...unplaced.map(({ name }) => item(name, this.trans.__("Only the run tells where."))),
      places.length + unplaced.length === 0 && item("", this.trans.__("Nothing that we know of.")),
    );
  }
}
