import { ABCWidgetFactory, type DocumentRegistry, DocumentWidget } from "@jupyterlab/docregistry";
import type { Contents, IContentProvider, Session } from "@jupyterlab/services";
import { Panel } from "@lumino/widgets";
import { KERNEL_NAME } from "../kernel/kernel-link";
import type { TabServices } from "./pipeline-tab";
import type { PipelineWidget } from "./pipeline-widget";

export const FACTORY = "Hop Pipeline";
export const FILE_TYPE = "hop-pipeline";
export const WORKFLOW_FILE_TYPE = "hop-workflow";
export const READ_ONLY_PROVIDER = "hop-inspector:read-only";

/** Presents files as not writable, so JupyterLab neither saves them nor copies them into checkpoints. */
export function readOnlyProvider(drive: Contents.IDrive): IContentProvider {
  return {
    get: async (path, options) => ({
      ...(await drive.get(path, { ...options, contentProviderId: undefined })),
      writable: false,
    }),
    save: () => Promise.reject(new Error("Hop Inspector never changes a pipeline's file.")),
  };
}

/** A tab's content. It loads the widget only when a pipeline is opened. */
class PipelineSlot extends Panel {
  private pipeline?: PipelineWidget;
  readonly ready: Promise<void>;

  constructor(context: DocumentRegistry.Context, services: TabServices) {
    super();
    this.addClass("hop-PipelineTab");
    this.node.tabIndex = -1;
    this.ready = import("./pipeline-tab").then(async ({ openPipelineTab }) => {
      this.pipeline = await openPipelineTab(context, services, this.parent ?? this);
      if (this.isDisposed) this.pipeline.dispose();
      else this.addWidget(this.pipeline);
    });
  }

  protected override onActivateRequest(): void {
    // A click into the tab asks for this too, and has chosen the focus by now.
    if (document.activeElement === this.node) this.pipeline?.focus();
  }
}

export class PipelineFactory extends ABCWidgetFactory<DocumentWidget> {
  constructor(
    private readonly services: TabServices,
    private readonly sessions: Session.IManager,
  ) {
    super({
      name: FACTORY,
      label: services.core.trans.__("Hop Inspector"),
      fileTypes: [FILE_TYPE, WORKFLOW_FILE_TYPE],
      defaultFor: [FILE_TYPE, WORKFLOW_FILE_TYPE],
      // As bytes, a file in any encoding opens. The kernel reads it for itself.
      modelName: "base64",
      contentProviderId: READ_ONLY_PROVIDER,
      readOnly: true,
      preferKernel: true,
      canStartKernel: true,
    });
  }

  protected createNewWidget(context: DocumentRegistry.Context): DocumentWidget {
    const { sessionContext } = context;
    context.model.readOnly = true;
    // The server's answer to a rename calls the file writable again.
    context.pathChanged.connect(() => void context.revert().catch(() => undefined));
    sessionContext.kernelPreference = { name: KERNEL_NAME, shouldStart: true, canStart: true };
    sessionContext.disposed.connect(() => {
      const own = sessionContext.session;
      const isShared = [...this.sessions.running()].some(
        ({ id, kernel }) => id !== own?.id && kernel?.id === own?.kernel?.id,
      );
      sessionContext.kernelPreference = { ...sessionContext.kernelPreference, shutdownOnDispose: !isShared };
    });
    const content = new PipelineSlot(context, this.services);
    const widget = new DocumentWidget({ context, content, reveal: content.ready });
    // It would only say that the file is read-only.
    widget.toolbar.hide();
    return widget;
  }
}
