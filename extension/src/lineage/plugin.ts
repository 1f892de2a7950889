import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { NotebookActions } from "@jupyterlab/notebook";
import type { Code } from "../../../kernel-lib/src/protocol/cell-code";
import type { RowCodeParams } from "../../../kernel-lib/src/protocol/table-panel";
import { fromRoot } from "../kernel/panel-requests";
import { IHopInspector, type RowPlace } from "../tokens";

export const tracePlugin: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-hop-inspector:trace",
  description: "Traces a row of a table through its pipeline, and explains a value.",
  autoStart: true,
  requires: [IHopInspector],
  activate(_app: JupyterFrontEnd, core: IHopInspector): void {
    const { trans } = core;
    const runCell = async (method: string, { layer, row, field, link, node }: RowPlace): Promise<void> => {
      if (!link) return;
      const params: RowCodeParams = { layer: layer.info.id, row, field };
      const code = (await link.request({ panel: "rows", method, params })) as Code;
      const panel = await core.cells.insert(fromRoot(code, link), node);
      if (!panel) return;
      await panel.sessionContext.ready;
      await NotebookActions.run(panel.content, panel.sessionContext);
    };
    core.rowActions.push(
      {
        label: trans.__("Explain this value"),
        isOffered: (place) => place.field !== undefined && place.field < streamFieldCount(place),
        execute: (place) => runCell("explainCode", place),
      },
      {
        label: trans.__("Trace this row"),
        isOffered: (place) => streamFieldCount(place) > 0,
        execute: (place) => runCell("traceCode", place),
      },
    );
  },
};

/** How many of the layer's first fields can be followed through a pipeline. */
function streamFieldCount({ layer: { isLive, info }, result }: RowPlace): number {
  if (!isLive || !/\.hpl$/i.test(result.pipeline)) return 0;
  return info.kind === "derived" ? (info.streamFieldCount ?? 0) : info.fields.length;
}
