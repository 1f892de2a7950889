import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import { settingsPlugin } from "../settings-plugin";
import { mapCommandsPlugin } from "./commands-plugin";

export const mapPlugins: JupyterFrontEndPlugin<unknown>[] = [mapCommandsPlugin, settingsPlugin];
