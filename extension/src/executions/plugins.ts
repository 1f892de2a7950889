import type { JupyterFrontEndPlugin } from "@jupyterlab/application";

export const executionPlugins: JupyterFrontEndPlugin<unknown>[] = [];
