import type { JupyterFrontEndPlugin } from "@jupyterlab/application";

export const mapPlugins: JupyterFrontEndPlugin<unknown>[] = [];
