import type { IRenderMimeRegistry, IRenderMime } from "@jupyterlab/rendermime";
import { Panel, Widget } from "@lumino/widgets";
import { messageOf } from "../../kernel-lib/src/errors";
import { alertMessage } from "./ui/controls";

/** Shows the outputs of one MIME type. `load` gives the function that makes a widget of an output's data. */
export function addRenderer(
  rendermime: IRenderMimeRegistry,
  mimeType: string,
  load: (resolver: IRenderMime.IResolver | null) => Promise<(data: unknown) => Widget>,
): void {
  rendermime.addFactory({
    // Untrusted notebooks may show them too: values and names only ever become text, and only the kernel that
    // made an output knows its handle.
    safe: true,
    mimeTypes: [mimeType],
    defaultRank: 0,
    createRenderer: ({ resolver }) => new LazyRenderer(mimeType, () => load(resolver)),
  });
}

/** A cell's output. It loads the code of its widget only when there is something to show. */
class LazyRenderer extends Panel implements IRenderMime.IRenderer {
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
      const node = alertMessage(messageOf(error));
      this.addWidget(new Widget({ node }));
    }
  }
}
