import { cachePlugins } from "./caches/plugins";
import { corePlugin } from "./core-plugin";
import { executionPlugins } from "./executions/plugins";
import { pipelinePlugins } from "./pipeline/plugins";
import { workspacePlugins } from "./workspace/plugins";

export default [corePlugin, ...workspacePlugins, ...pipelinePlugins, ...cachePlugins, ...executionPlugins];
