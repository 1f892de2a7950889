import type { IRenderMime } from "@jupyterlab/rendermime";
import { Panel, Widget } from "@lumino/widgets";
import { messageOf } from "../../kernel-lib/src/errors";
import { RESULT_MIME_TYPE } from "../../kernel-lib/src/protocol/result";
import type { KernelLink } from "./kernel/kernel-link";
import type { IHopInspector, IWorkspaces } from "./tokens";
import { element } from "./ui/dom";

/** A cell's output. It loads the inspector only when there is a result to show. */
export class ResultRenderer extends Panel implements IRenderMime.IRenderer {
  private shown: unknown = null;

  constructor(
    private readonly core: IHopInspector,
    private readonly workspaces: IWorkspaces,
    private readonly findLink: () => KernelLink | null,
  ) {
    super();
    this.addClass("hop-Output");
  }

  async renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    const data = model.data[RESULT_MIME_TYPE];
    if (data === this.shown && this.widgets.length > 0) return;
    this.shown = data;
    const { openResult } = await import("./inline-inspector");
    if (this.isDisposed || data !== this.shown) return;

    for (const widget of [...this.widgets]) widget.dispose();
    try {
      this.addWidget(openResult(data, this.findLink(), this.core, this.workspaces));
    } catch (error) {
      const node = element("div", { class: "hop-Message hop-mod-error", role: "alert" }, messageOf(error));
      this.addWidget(new Widget({ node }));
    }
  }
}
