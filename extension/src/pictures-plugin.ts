import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { Widget } from "@lumino/widgets";
import { PICTURES_MIME_TYPE } from "../../kernel-lib/src/protocol/markup";

export const picturesPlugin: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-hop-inspector:pictures",
  description: "Hides the pictures that a notebook saves for export, since the widgets show the same.",
  autoStart: true,
  requires: [IRenderMimeRegistry],
  activate(_app, rendermime: IRenderMimeRegistry): void {
    rendermime.addFactory({
      safe: true,
      mimeTypes: [PICTURES_MIME_TYPE],
      defaultRank: 0,
      createRenderer() {
        const blank = new Widget();
        blank.addClass("hop-SavedPicture");
        return Object.assign(blank, { renderModel: () => Promise.resolve() });
      },
    });
  },
};
