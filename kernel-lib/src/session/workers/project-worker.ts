import { provideWorkflows } from "../../engine/workflow-host";
import { serve } from "../../system/worker-port";
import { executorHost } from "../../workflows/executor-host";
import { check } from "../check/service";
import { describe, geometryFields } from "../pipeline-view/service";
import { fieldChanges, stepSettings } from "../pipeline-view/step-settings";
import { describeWorkflow } from "../pipeline-view/workflow-view";
import { ExecutionsService } from "./executions-service";
import { fieldWays, uses } from "../uses/service";

const service = Object.assign(new ExecutionsService(), {
  check,
  uses,
  fieldWays,
  describe,
  describeWorkflow,
  geometryFields,
  stepSettings,
  fieldChanges,
});
export type ProjectService = typeof service;

provideWorkflows(executorHost);
serve(service);
