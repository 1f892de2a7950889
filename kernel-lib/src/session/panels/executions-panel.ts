import { portablePath } from "../../pipeline/source-paths";
import type { ExecutionMethods, ProjectPlace } from "../../protocol/executions-panel";
import { HistoryClient } from "../history/history-client";
import type { Session } from "../session";
import { handOver, type PanelOf } from "./panel";

/** None of these is a call in the session's queue: they must not wait for a cell, nor show in its output. */
export function executionsPanel(session: Session): PanelOf<ExecutionMethods> {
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
      const home = (await client.ask("home", {}, signal)) ?? workingFolder;
      return { folder: portablePath(workingFolder, home), environment };
    },
    list: ({ query, cursor, ...place }, { signal }) => at(place).ask("list", { query, cursor }, signal),
    detail: ({ id, ...place }, { signal }) => at(place).ask("detail", { id }, signal),
    rows: async ({ id, request, ...place }, { signal }) =>
      handOver(await at(place).rows(id, request, signal)),
    compare: ({ before, after, ...place }, { signal }) => at(place).ask("compare", { before, after }, signal),
    previous: async ({ id, ...place }, { signal }) =>
      (await at(place).ask("previous", { id }, signal))?.id ?? null,
    delete: ({ id, ...place }, { signal }) => at(place).ask("delete", { id }, signal),
    catalog: (place, { signal }) => at(place).ask("catalog", {}, signal),
    readForm: ({ subject, name, ...place }, { signal }) =>
      at(place).ask("readForm", { subject, name }, signal),
    saveForm: ({ form, ...place }, { signal }) => at(place).ask("saveForm", { form }, signal),
    deleteForm: ({ form, ...place }, { signal }) => at(place).ask("deleteForm", { form }, signal),
    ddl: ({ form, ...place }, { signal }) => at(place).ask("ddl", { form }, signal),
    createIndex: ({ form, ...place }, { signal }) => at(place).ask("createIndex", { form }, signal),
  };
}
