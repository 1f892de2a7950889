import { relative, sep } from "node:path";
import type { ExecutionMethods, ProjectPlace } from "../../protocol/executions-panel";
import { RESULT_MIME_TYPE, type SavedResult } from "../../protocol/result";
import type { CallContext } from "../../system/worker-port";
import { HistoryClient } from "../history/history-client";
import { toMimeBundle } from "../host";
import type { Session } from "../session";

type ExecutionsPanel = {
  [Method in keyof ExecutionMethods]: (
    params: Parameters<ExecutionMethods[Method]>[0],
    context: CallContext,
  ) => Promise<ReturnType<ExecutionMethods[Method]>>;
};

/** None of these is a call in the session's queue: they must not wait for a cell, nor show in its output. */
export function executionsPanel(session: Session): ExecutionsPanel {
  const at = (place: ProjectPlace): HistoryClient =>
    ("handle" in place
      ? HistoryClient.ofHandle(session, place.handle)
      : HistoryClient.around(session, place.folder, { environment: place.environment })
    ).at(place.location);
  return {
    choice: (place, { signal }) => at(place).ask("choice", {}, signal),
    async origin(place, { signal }) {
      const client = at(place);
      const { environment, workingFolder } = client.scope.source;
      const folder = relative(workingFolder, (await client.ask("home", {}, signal)) ?? workingFolder);
      return { folder: folder.replaceAll(sep, "/") || ".", environment };
    },
    list: ({ query, cursor, ...place }, { signal }) => at(place).ask("list", { query, cursor }, signal),
    detail: ({ id, ...place }, { signal }) => at(place).ask("detail", { id }, signal),
    async rows({ id, request, ...place }, { signal }) {
      const result = await at(place).rows(id, request, signal);
      try {
        return (await result[toMimeBundle]())[RESULT_MIME_TYPE] as SavedResult;
      } finally {
        for (const layer of result.layers) layer.handOver();
      }
    },
    compare: ({ before, after, ...place }, { signal }) => at(place).ask("compare", { before, after }, signal),
    previous: async ({ id, ...place }, { signal }) =>
      (await at(place).ask("previous", { id }, signal))?.id ?? null,
    delete: ({ id, ...place }, { signal }) => at(place).ask("delete", { id }, signal),
    catalog: (place, { signal }) => at(place).ask("catalog", {}, signal),
    readForm: ({ subject, name, ...place }, { signal }) =>
      at(place).ask("readForm", { subject, name }, signal),
    saveForm: ({ form, ...place }, { signal }) => at(place).ask("saveForm", { form }, signal),
    ddl: ({ form, ...place }, { signal }) => at(place).ask("ddl", { form }, signal),
    createIndex: ({ form, ...place }, { signal }) => at(place).ask("createIndex", { form }, signal),
  };
}
