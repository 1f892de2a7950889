import type { TranslationBundle } from "@jupyterlab/translation";
import { ageLabel, namesLabel } from "../../../kernel-lib/src/protocol/labels";
import type { Sources } from "../../../kernel-lib/src/protocol/pipeline-actions";
import { Component } from "../ui/component";
import { checkbox, choice } from "../ui/controls";
import { span } from "../ui/dom";
import type { ActionRunner } from "./action-runner";
import type { PipelineModel } from "./pipeline-model";

const AGE_MILLISECONDS = 30_000;

/** "Follow edits", and for a pipeline that asks a database or a service, the switch between live and recorded. */
export class LoopControls extends Component {
  private readonly sources: HTMLSelectElement;
  private readonly follows: HTMLInputElement;

  constructor(
    private readonly runner: ActionRunner,
    private readonly model: PipelineModel,
    private readonly trans: TranslationBundle,
  ) {
    super(span("hop-Pipeline-switches"));
    this.sources = choice(trans.__("Databases and services"), [
      ["recorded", ""],
      ["live", trans.__("Live")],
    ]);
    this.sources.addEventListener("change", () => runner.choose({ sources: this.sources.value as Sources }));
    const follow = checkbox(trans.__("Follow edits"), false, (follows) => runner.choose({ follows }));
    follow.title = trans.__("Runs the last inspection again when its rows are outdated. It never writes.");
    this.follows = follow.querySelector("input") as HTMLInputElement;
    this.node.append(this.sources, follow);
    runner.changed.connect(this.update, this);
    model.changed.connect(this.update, this);
    const timer = window.setInterval(() => this.update(), AGE_MILLISECONDS);
    this.own({ dispose: () => clearInterval(timer) });
    this.update();
  }

  private update(): void {
    const { trans, sources } = this;
    const { choices, activity } = this.runner;
    const readers = this.model.description?.liveReaders ?? [];
    this.node.hidden = !choices || this.model.description?.callingActions !== undefined;
    if (!choices) return;
    this.follows.checked = choices.follows;
    sources.hidden = readers.length === 0;
    sources.value = choices.sources;
    sources.options[0].text = activity?.sourcesReadAt
      ? trans.__("Recorded, %1 old", ageLabel(activity.sourcesReadAt))
      : trans.__("Recorded");
    sources.title = trans.__(
      "Live asks the server of %1 at each click and edit. Recorded takes the newest recording, and asks only when you click and there is none.",
      namesLabel(readers),
    );
  }
}
