import type { TranslationBundle } from "@jupyterlab/translation";
import type { PipelineGraph } from "../../../../kernel-lib/src/protocol/graph";
import { isSameStream, streamsOf } from "../../../../kernel-lib/src/protocol/graph-streams";
import { streamLabel } from "../../../../kernel-lib/src/protocol/labels";
import type { StreamId } from "../../../../kernel-lib/src/protocol/result";
import { checkbox, group } from "../../ui/controls";
import { element, fill } from "../../ui/dom";

/** Every stream of the pipeline with a box, those of the transforms that it was opened on first. */
export class StreamChooser {
  readonly node: HTMLElement;
  private readonly list = element("div");
  private readonly near: Set<string>;

  constructor(
    public chosen: StreamId[],
    private readonly trans: TranslationBundle,
    private readonly onChange: () => void,
  ) {
    this.near = new Set(chosen.map(({ transform }) => transform));
    this.node = group(trans.__("Streams"), this.list);
  }

  /** Forgets chosen streams that the graph no longer has. */
  show(graph: PipelineGraph): void {
    const all = graph.transforms.flatMap(({ name }) => streamsOf(graph, name));
    const isChosen = (stream: StreamId): boolean => this.chosen.some((other) => isSameStream(other, stream));
    this.chosen = all.filter(isChosen);
    const box = (stream: StreamId): HTMLElement =>
      checkbox(streamLabel(stream), isChosen(stream), (checked) => {
        this.chosen = checked
          ? [...this.chosen, stream]
          : this.chosen.filter((other) => !isSameStream(other, stream));
        this.onChange();
      });
    const [near, far] = [true, false].map((isNear) =>
      all.filter(({ transform }) => this.near.has(transform) === isNear),
    );
    const others = element(
      "details",
      {},
      element("summary", {}, this.trans.__("Other transforms")),
      ...far.map(box),
    );
    others.open = far.some(isChosen);
    fill(this.list, ...near.map(box), far.length > 0 && others);
  }
}
