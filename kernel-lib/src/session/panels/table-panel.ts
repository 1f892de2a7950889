import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { criteriaOf } from "../../protocol/criteria";
import type { ExportAnswer, ExportParams } from "../../protocol/table-panel";
import type { CallContext } from "../../system/worker-port";
import { exportLayer } from "../layers/export";
import type { Session } from "../session";
import type { Panel } from "./panel";

/** Answers the tools of a table. */
export function tablePanel(session: Session): Panel {
  return {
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
