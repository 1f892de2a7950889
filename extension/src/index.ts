import { cachesPlugin } from "./caches/plugin";
import { corePlugin } from "./core-plugin";
import { executionsPlugin } from "./executions/plugin";
import { runningCellsPlugin } from "./kernel/running-cells";
import { tracePlugin } from "./lineage/plugin";
import { mapCommandsPlugin } from "./map/commands-plugin";
import { picturesPlugin } from "./pictures-plugin";
import { pipelinePlugins } from "./pipeline/plugins";
import { settingsPlugin } from "./settings-plugin";
import { workspacePlugins } from "./workspace/plugins";

export default [
  corePlugin,
  runningCellsPlugin,
  mapCommandsPlugin,
  settingsPlugin,
  ...workspacePlugins,
  ...pipelinePlugins,
  cachesPlugin,
  executionsPlugin,
  tracePlugin,
  picturesPlugin,
];
