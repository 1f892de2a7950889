import { PathExt } from "@jupyterlab/coreutils";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { IStateDB } from "@jupyterlab/statedb";
import type { JSONObject } from "@lumino/coreutils";
import type { Widget } from "@lumino/widgets";
import * as z from "zod/mini";
import { messageOf } from "../../../kernel-lib/src/errors";
import { KERNEL_NAME, KernelLink } from "../kernel/kernel-link";
import { textButton } from "../ui/controls";
import { fill, span } from "../ui/dom";
import type { Services } from "./action-runner";
import { guardClosing } from "./close-guard";
import { PipelineModel } from "./pipeline-model";
import { PipelineWidget } from "./pipeline-widget";

const savedSettings = z.object({
  environment: z.optional(z.string()),
  parameters: z.optional(z.record(z.string(), z.string())),
});

export interface TabServices extends Services {
  notebooks: INotebookTracker | null;
  state: IStateDB | null;
}

/** The widget for a `.hpl` or `.hwf` file. The document's own kernel reads it, in the file's folder. */
export async function openPipelineTab(
  context: DocumentRegistry.Context,
  services: TabServices,
  tab: Widget,
): Promise<PipelineWidget> {
  const { core, notebooks, state } = services;
  const { sessionContext } = context;
  const stateKey = (): string => `hop-inspector-pipeline-settings:${context.path}`;
  const origin = (): { file: string } => ({ file: PathExt.basename(context.localPath) });
  const settings = savedSettings.safeParse(await state?.fetch(stateKey())).data ?? {};
  const model = new PipelineModel(
    KernelLink.of(sessionContext),
    { origin: origin(), settings },
    { transforms: [], hops: [], notes: [] },
  );

  const absence = span("hop-Pipeline-status");
  const widget = new PipelineWidget(model, services, null, absence, {
    widget: tab,
    get path() {
      return context.path;
    },
  });
  guardClosing(tab, widget.runner, core.trans);
  const startKernel = (): void => {
    sessionContext
      .changeKernel({ name: KERNEL_NAME })
      .catch((error: unknown) => widget.runner.refuse(start.textContent ?? "", messageOf(error)));
  };
  const start = textButton(core.trans.__("Start the kernel"), startKernel);
  let hadKernel = false;
  const showAbsence = (): void => {
    const hasKernel = Boolean(sessionContext.session?.kernel);
    hadKernel ||= hasKernel;
    fill(absence, hadKernel && !hasKernel ? start : core.trans.__("Waiting for the kernel…"));
  };
  sessionContext.sessionChanged.connect(showAbsence, widget);
  sessionContext.kernelChanged.connect(showAbsence, widget);
  showAbsence();

  let folder = PathExt.dirname(context.localPath);
  context.pathChanged.connect(() => {
    // A kernel keeps the folder that it was started in.
    if (folder !== PathExt.dirname(context.localPath)) startKernel();
    folder = PathExt.dirname(context.localPath);
    model.retarget({ origin: origin() });
  }, widget);

  model.changed.connect((_model, change) => {
    if (change !== "description" || !model.description) return;
    void state?.save(stateKey(), model.description.savable as JSONObject);
  }, widget);
  sessionContext.disposed.connect(() => void state?.remove(stateKey()));

  const countRuns = (panel: NotebookPanel): void => model.countRunsOf(KernelLink.of(panel.sessionContext));
  notebooks?.forEach(countRuns);
  notebooks?.widgetAdded.connect((_tracker, panel) => countRuns(panel), widget);
  return widget;
}
