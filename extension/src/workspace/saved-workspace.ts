import type { Code } from "../../../kernel-lib/src/protocol/cell-code";
import type { PanelRequest } from "../../../kernel-lib/src/protocol/comm";
import type { SavedResult } from "../../../kernel-lib/src/protocol/result";
import type { LayerSet } from "../layers/layer-set";
import type { LayerState } from "../layers/layer-state";
import { FIRST_SIZES, type PaneSizes } from "./panes";

export const WORKSPACE_FORMAT_VERSION = 2;

export interface InspectedState extends LayerState {
  /** Row numbers, the current row's last. */
  selection?: number[];
  isPreview?: boolean;
}

/** Where a workspace's layer came from. */
export interface LayerOrigin {
  /** The result that it came in, without the other layers. */
  result: SavedResult;
  /** The kernel that has its rows. */
  kernelId: string | null;
  code?: Code;
  again?: PanelRequest;
  /** The file's tab made it, and it ends with that tab. */
  isOfTab?: boolean;
}

/** What JupyterLab's state database keeps of a workspace. It has no rows. */
export interface SavedWorkspace {
  version: typeof WORKSPACE_FORMAT_VERSION;
  layers: (LayerOrigin & { state: InspectedState })[];
  active?: string;
  map: LayerSet["mapState"];
  panes: PaneSizes;
  /** The height that the user gave the graph, in percent of its tab. */
  graphSize?: number;
  /** The path of the file whose tab it belongs to. */
  tabPath?: string;
  /** It was split off from that tab. */
  isApart?: boolean;
}

/** Format 1 had the map above the table, and no part in a file's tab. */
export type StoredWorkspace =
  | SavedWorkspace
  | (Pick<SavedWorkspace, "layers" | "active" | "map"> & { version: 1; panes: Omit<PaneSizes, "map"> });

export function upgraded(stored: StoredWorkspace): SavedWorkspace {
  if (stored.version !== 1) return stored;
  return { ...stored, version: WORKSPACE_FORMAT_VERSION, panes: { ...FIRST_SIZES, ...stored.panes } };
}

export function withoutRows(result: SavedResult): SavedResult {
  const layers = result.layers.map(({ info, crs, crsCaveats }) => {
    // A profile quotes values. An empty one has the kernel make it anew.
    return { info: { ...info, profile: info.profile && [], edits: undefined }, rows: [], crs, crsCaveats };
  });
  return { ...result, layers };
}
