import { randomUUID } from "node:crypto";
import { requireWritable } from "../engine/file-access";
import { InspectorError, Refusal } from "../errors";
import { readConnection } from "../formats/database/connection";
import { environmentOf } from "../pipeline/load";
import { locate } from "../pipeline/source-paths";
import { isUri } from "../pipeline/uris";
import type { ActionDefinition } from "../pipeline/workflow-definition";
import type { Difference } from "../values/differences";
import type { Action, ActionContext } from "./action";
import type { Scope } from "./scope";

export function actionContext(
  scope: Scope,
  { name }: ActionDefinition,
  { nature }: Action,
  onDifference?: (difference: Difference) => void,
): ActionContext {
  const { workflow } = scope;
  const variables = scope.variables({ "Internal.Action.ID": randomUUID() });
  const metadata = workflow.metadata.fork();
  const environment = { ...environmentOf({ ...workflow, variables }), onDifference };
  const localPath = (setting: string, isSource: boolean): string => {
    const { path } = locate(setting, variables, workflow, { isSource });
    if (isUri(path)) throw new Refusal(`The path "${setting}" is no local file, which is not supported.`);
    return path;
  };
  return {
    name,
    workflowName: workflow.definition.name,
    scope,
    variables,
    metadata,
    environment,
    resolvePath(setting) {
      const path = localPath(setting, false);
      if (nature === "writer") requireWritable(path);
      return path;
    },
    childPath(setting) {
      if (!setting) throw new InspectorError("It names no file to run.");
      return localPath(setting, true);
    },
    connection(setting) {
      if (!setting) throw new InspectorError('The setting "Connection" is empty.');
      const resolvePath = (file: string): string => localPath(file, false);
      return readConnection(setting, { metadata, variables, environment, resolvePath });
    },
  };
}
