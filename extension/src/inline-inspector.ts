import { PathExt } from "@jupyterlab/coreutils";
import { launchIcon } from "@jupyterlab/ui-components";
import type { Widget } from "@lumino/widgets";
import { fileName } from "../../kernel-lib/src/protocol/labels";
import type { LayerSnapshot, SavedResult } from "../../kernel-lib/src/protocol/result";
import { Inspector } from "./inspector";
import type { KernelLink } from "./kernel/kernel-link";
import { LiveConnection } from "./kernel/live-connection";
import { provenanceOf } from "./kernel/panel-requests";
import type { LayerModel } from "./layers/layer-model";
import { LayerSet } from "./layers/layer-set";
import { applyFirstView, saveLayerState } from "./layers/layer-state";
import { keepView } from "./layers/moved-views";
import { accountNode } from "./lineage/account-view";
import { GraphView } from "./pipeline/graph-view";
import { readSavedResult } from "./saved-result";
import type { IHopInspector, IWorkspaces, WorkspaceRequest } from "./tokens";
import { keepChartsSaved } from "./chart/saved-charts";
import type { SavedOutput } from "./lazy-renderer";

/** Shows a saved result's snapshot at once, and its live rows whenever the kernel has them. */
export function openResult(
  data: unknown,
  output: SavedOutput,
  link: KernelLink | null,
  core: IHopInspector,
  workspaces: IWorkspaces,
): Widget {
  const result = readSavedResult(data, core.trans);
  const layers = new LayerSet();
  const connections = new Map<LayerModel, LiveConnection>();
  for (const snapshot of result.layers) {
    const layer = layers.add(snapshot);
    applyFirstView(layer);
    if (link) connections.set(layer, layer.own(new LiveConnection(layer, link)));
  }
  layers.activate(layers.all.find((layer) => layer.info.rowCount > 0) ?? layers.active);
  const noteView = link && keepView(link, layers, connections);
  keepChartsSaved(result, layers.all, link, output, core.trans);
  const added = new WeakMap<LayerSnapshot, SavedResult>();
  const inspector = new Inspector(layers, core, {
    isDocked: false,
    resultOf: (layer) => (layer && added.get(layer.snapshot)) ?? result,
    linkOf: () => link,
    codeOf: async ({ info }) => (await provenanceOf(info, link)).code,
    async add(more) {
      for (const snapshot of more.layers) {
        added.set(snapshot, more);
        const layer = layers.add(snapshot, 0);
        if (link) layer.own(new LiveConnection(layer, link));
        layers.activate(layer);
      }
    },
  });
  if (noteView) inspector.disposed.connect(noteView);
  inspector.addAction(core.trans.__("Open in workspace"), launchIcon, async () =>
    workspaces.show(await workspaceRequest(result, layers, link)),
  );
  // The notes of a finding are its answer.
  inspector.summary.isOpen = !result.account && result.layers.every(({ info }) => info.kind === "derived");
  if (result.graph) inspector.banner.before(layers.own(new GraphView(core.trans, result.graph)).node);
  if (result.account) inspector.banner.before(accountNode(result.account));
  return inspector;
}

async function workspaceRequest(
  result: SavedResult,
  { all, active }: LayerSet,
  link: KernelLink | null,
): Promise<WorkspaceRequest> {
  const file = all.length > 0 ? (await provenanceOf(all[0].info, link)).file : undefined;
  const savedFile = result.origin && PathExt.join(PathExt.dirname(link?.path ?? ""), result.origin.file);
  return {
    key: file ?? savedFile ?? result.pipeline,
    title: file === undefined ? result.pipeline : fileName(file),
    link,
    result: { ...result, layers: all.map(({ snapshot }) => snapshot) },
    layerStates: all.map((layer) => ({ ...saveLayerState(layer), selection: [...layer.selection] })),
    active: active?.info.id,
  };
}
