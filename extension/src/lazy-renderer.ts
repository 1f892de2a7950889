import type { IRenderMime } from "@jupyterlab/rendermime";
import { Panel, Widget } from "@lumino/widgets";
import { messageOf } from "../../kernel-lib/src/errors";
import { element } from "./ui/dom";

/** A cell's output. It loads the code of its widget only when there is something to show. */
export class LazyRenderer extends Panel implements IRenderMime.IRenderer {
  private shown: unknown = null;

  constructor(
    private readonly mimeType: string,
    private readonly load: () => Promise<(data: unknown) => Widget>,
  ) {
    super();
    this.addClass("hop-Output");
  }

  async renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    const data = model.data[this.mimeType];
    if (data === this.shown && this.widgets.length > 0) return;
    this.shown = data;
    const open = await this.load();
    if (this.isDisposed || data !== this.shown) return;

    for (const widget of [...this.widgets]) widget.dispose();
    try {
      this.addWidget(open(data));
    } catch (error) {
      const node = element("div", { class: "hop-Message hop-mod-error", role: "alert" }, messageOf(error));
      this.addWidget(new Widget({ node }));
    }
  }
}
