import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { secretMask } from "../../pipeline/secret-text";
import { sqlCode } from "../../protocol/cell-code";
import type { SavedChart } from "../../protocol/chart";
import { criteriaOf } from "../../protocol/criteria";
import type { SavedResult } from "../../protocol/result";
import type { ExportAnswer, ExportParams } from "../../protocol/table-panel";
import { LAYER_TABLE } from "../../protocol/view-sql";
import { savableChart } from "../../query/snapshot";
import type { CallContext } from "../../system/worker-port";
import { answer } from "../analyses/sql";
import { exportLayer } from "../layers/layer";
import type { Session } from "../session";
import { handOver, type Panel } from "./panel";

/** Answers the tools of a table. */
export function tablePanel(session: Session): Panel {
  return {
    async sql(
      { layer: id, text }: { layer: string; text: string },
      { signal }: CallContext,
    ): Promise<SavedResult | undefined> {
      const { layer, provenance } = session.layers.get(id);
      const result = await answer(session, { text, values: [], tables: [[LAYER_TABLE, layer]] }, signal);
      const code = secretMask([...session.secrets])(text) === text ? provenance?.code : undefined;
      session.layers.get(result.layers[0].id).provenance = {
        file: provenance?.file,
        code: code && sqlCode(code, text),
      };
      return handOver(result);
    },

    /** What the notebook may keep of a chart. */
    savableChart: (chart: SavedChart): SavedChart =>
      savableChart(chart, secretMask([...session.secrets]), session.settings.snapshotRows),

    async export(
      { layer, view, fields, geometryField, file, replace }: ExportParams,
      { signal }: CallContext,
    ): Promise<ExportAnswer> {
      const path = resolve(file);
      if (!replace && existsSync(path)) return null;
      return {
        path,
        ...(await exportLayer(
          session,
          layer,
          { criteria: criteriaOf(view), fields, path },
          geometryField,
          signal,
        )),
      };
    },
  };
}
