import type { KernelLink } from "../kernel/kernel-link";
import { element } from "../ui/dom";
import type { Services } from "./action-runner";
import { PipelineModel } from "./pipeline-model";
import { PipelineWidget } from "./pipeline-widget";
import { readSavedPipeline } from "./saved-pipeline";

/** Shows the saved graph at once, and the live one whenever the kernel has the cell's value. */
export function openPipelineOutput(data: unknown, link: KernelLink | null, services: Services): PipelineWidget {
  const { trans } = services.core;
  const { pipeline, handle, graph } = readSavedPipeline(data, trans);
  const model = new PipelineModel(link, { origin: { handle }, settings: {} }, graph);
  const absence = element("span", { class: "hop-Pipeline-status" }, trans.__("Saved graph. Run the cell to work with it."));
  return new PipelineWidget(model, services, pipeline, absence);
}
