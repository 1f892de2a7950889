import { UUID } from "@lumino/coreutils";
import { sectionFor, selectorsOf } from "../../../../kernel-lib/src/protocol/graph-streams";
import type { ActionOptions, PipelineAction } from "../../../../kernel-lib/src/protocol/pipeline-actions";
import type { StreamId } from "../../../../kernel-lib/src/protocol/result";
import { askPipeline } from "../../kernel/panel-requests";
import { choice, field, input, numberIn, timeoutInput } from "../../ui/controls";
import { element, fill } from "../../ui/dom";
import { LatestTask } from "../../ui/latest-task";
import type { PipelineChange } from "../pipeline-model";
import { SectionList } from "./section-list";
import { ActionSheet, type SheetHost } from "./sheet";
import { StreamChooser } from "./stream-chooser";

/** "Inspect data…" and "Record complete cache…". */
export class CaptureSheet extends ActionSheet {
  private readonly streams: StreamChooser;
  private readonly section: SectionList;
  private readonly mode: HTMLSelectElement;
  private readonly size = input({ type: "number", min: 1, required: true });
  private readonly timeout = timeoutInput();
  private readonly candidates = element("datalist", { id: `hop-${UUID.uuid4()}` });
  private readonly geometry = input({ list: this.candidates.id });
  private readonly findingFields = this.own(new LatestTask(() => fill(this.candidates)));

  constructor(
    host: SheetHost,
    private readonly call: "inspect" | "record",
    streams: StreamId[],
  ) {
    const { trans } = host;
    const isSample = call === "inspect";
    super(
      host,
      isSample ? trans.__("Inspect data") : trans.__("Record complete cache"),
      isSample ? trans.__("Inspect") : trans.__("Record"),
    );
    this.streams = new StreamChooser(streams, trans, () => this.update());
    this.section = new SectionList(host, () => this.update());
    this.mode = choice(trans.__("Mode"), [
      ["first", trans.__("First rows")],
      ["last", trans.__("Last rows")],
      ["random", trans.__("Random rows")],
    ]);
    this.mode.addEventListener("change", () => this.update());
    this.size.value = String(host.preferences.sampleSize);
    this.geometry.placeholder = trans.__("automatic");
    // Finding the fields may ask a database, so it waits until they are wanted.
    this.geometry.addEventListener("focus", () => this.findFields());
    fill(
      this.body,
      isSample && field(trans.__("Mode"), this.mode),
      isSample && field(trans.__("Size"), this.size),
      field(trans.__("Timeout (s)"), this.timeout),
      isSample && field(trans.__("Geometry field"), this.geometry, this.candidates),
      this.section.engineField,
      this.streams.node,
      this.section.node,
    );
    host.model.changed.connect(this.onModelChanged, this);
    this.onModelChanged(null, "description");
  }

  protected action(): PipelineAction | null {
    const { chosen } = this.streams;
    if (chosen.length === 0 || this.stopsWriter) return null;
    const mode = this.mode.value as ActionOptions["mode"];
    const sample = {
      mode: mode === "first" ? undefined : mode,
      size: numberIn(this.size),
      geometryField: this.geometry.value || undefined,
    };
    return {
      call: this.call,
      streams: selectorsOf(this.host.model.graph, chosen),
      options: {
        ...(this.call === "inspect" && sample),
        timeout: numberIn(this.timeout),
        ...this.section.options,
      },
    };
  }

  private get stopsWriter(): boolean {
    return this.call === "inspect" && this.mode.value === "first" && this.section.options.write !== undefined;
  }

  private onModelChanged(_model: unknown, change: PipelineChange): void {
    if (change !== "description") return;
    this.streams.show(this.host.model.graph);
    this.section.reset();
    this.update();
  }

  private update(): void {
    const { trans } = this;
    this.section.show(sectionFor(this.host.model.graph, this.streams.chosen));
    this.timeout.placeholder =
      this.call === "inspect" && !this.section.options.write ? "60" : trans.__("none");
    if (this.streams.chosen.length === 0) this.showFault(trans.__("Choose a stream."));
    else if (this.stopsWriter)
      this.showFault(trans.__("Writing needs a run to the end. Choose the last or random rows."));
    else this.showFault(null);
    this.enable();
  }

  private findFields(): void {
    const { link, target } = this.host.model;
    if (!link) return;
    this.findingFields.run(
      (signal) => askPipeline(link, "geometryFields", { target, streams: this.streams.chosen }, signal),
      (names) => fill(this.candidates, ...names.map((value) => element("option", { value }))),
    );
  }
}
