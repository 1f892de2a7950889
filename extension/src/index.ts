import { cachePlugins } from "./caches/plugins";
import { corePlugin } from "./core-plugin";
import { executionPlugins } from "./executions/plugins";
import { runningCellsPlugin } from "./kernel/running-cells";
import { lineagePlugins } from "./lineage/plugins";
import { mapPlugins } from "./map/plugins";
import { pipelinePlugins } from "./pipeline/plugins";
import { workspacePlugins } from "./workspace/plugins";

export default [
  corePlugin,
  runningCellsPlugin,
  ...mapPlugins,
  ...workspacePlugins,
  ...pipelinePlugins,
  ...cachePlugins,
  ...executionPlugins,
  ...lineagePlugins,
];
