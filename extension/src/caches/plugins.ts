import type { JupyterFrontEndPlugin } from "@jupyterlab/application";

export const cachePlugins: JupyterFrontEndPlugin<unknown>[] = [];
