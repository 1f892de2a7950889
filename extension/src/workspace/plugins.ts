import type { JupyterFrontEndPlugin } from "@jupyterlab/application";

export const workspacePlugins: JupyterFrontEndPlugin<unknown>[] = [];
