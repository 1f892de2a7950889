import type { IRenderMimeRegistry, IRenderMime } from "@jupyterlab/rendermime";
import { Panel, Widget } from "@lumino/widgets";
import { messageOf } from "../../kernel-lib/src/errors";
import { alertMessage } from "./ui/controls";
import type { IOutputAreaModel, OutputArea } from "@jupyterlab/outputarea";
import type { ReadonlyPartialJSONObject } from "@lumino/coreutils";
import { PICTURES_MIME_TYPE } from "../../kernel-lib/src/protocol/markup";

/** How a widget changes what its notebook saves. It is not shown anew for that. */
export interface SavedOutput {
  replace(data: ReadonlyPartialJSONObject): void;
  hasPicture(name: string): boolean;
  /** An SVG in an output of its own, which only exports show. Null takes it away. */
  setPicture(name: string, svg: string | null): void;
}

type Opener = (data: unknown, output: SavedOutput) => Widget;

/** Shows the outputs of one MIME type. `load` gives the function that makes a widget of an output's data. */
export function addRenderer(
  rendermime: IRenderMimeRegistry,
  mimeType: string,
  load: (resolver: IRenderMime.IResolver | null) => Promise<Opener>,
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
  private isSaving = false;

  constructor(
    private readonly mimeType: string,
    private readonly load: () => Promise<Opener>,
  ) {
    super();
    this.addClass("hop-Output");
  }

  async renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    const data = model.data[this.mimeType];
    if (this.isSaving) this.shown = data;
    if (data === this.shown && this.widgets.length > 0) return;
    this.shown = data;
    const open = await this.load();
    if (this.isDisposed || data !== this.shown) return;

    for (const widget of [...this.widgets]) widget.dispose();
    try {
      this.addWidget(open(data, this.savedOutput(model)));
    } catch (error) {
      const node = alertMessage(messageOf(error));
      this.addWidget(new Widget({ node }));
    }
  }

  private savedOutput(model: IRenderMime.IMimeModel): SavedOutput {
    const outputs = (): IOutputAreaModel | undefined =>
      (this.parent?.parent as Partial<OutputArea> | null | undefined)?.model;
    const placeOf = (name: string): number =>
      outputs()
        ?.toJSON()
        .findIndex(
          ({ data }) =>
            (data as Record<string, { name?: string }> | undefined)?.[PICTURES_MIME_TYPE]?.name === name,
        ) ?? -1;
    return {
      replace: (data) => {
        this.shown = data[this.mimeType];
        this.isSaving = true;
        model.setData({ data });
        this.isSaving = false;
      },
      hasPicture: (name) => placeOf(name) >= 0,
      setPicture(name, svg) {
        const data = {
          [PICTURES_MIME_TYPE]: { name },
          "text/plain": "",
          ...(svg !== null && { "image/svg+xml": svg }),
        };
        const place = placeOf(name);
        if (place >= 0) outputs()?.get(place).setData({ data });
        else if (svg !== null) outputs()?.add({ output_type: "display_data", data, metadata: {} });
      },
    };
  }
}
