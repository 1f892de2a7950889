import type { IRenderMime } from "@jupyterlab/rendermime";
import { Token } from "@lumino/coreutils";
import type { Widget } from "@lumino/widgets";
import type { Code } from "../../kernel-lib/src/protocol/cell-code";
import type { PanelRequest } from "../../kernel-lib/src/protocol/comm";
import type { SavedResult } from "../../kernel-lib/src/protocol/result";
import type { KernelLink } from "./kernel/kernel-link";
import type { Kernels } from "./kernel/kernels";
import type { NotebookCells } from "./kernel/notebook-cells";
import type { LayerModel } from "./layers/layer-model";
import type { LayerSet } from "./layers/layer-set";
import type { Surroundings } from "./preferences";
import type { InspectedState } from "./workspace/saved-workspace";

/** A row of an inspector. */
export interface RowPlace {
  layer: LayerModel;
  /** Its number in the layer, from 0. */
  row: number;
  /** In the menu of a cell: its field. */
  field?: number;
  result: SavedResult;
  /** The kernel that has the layer, if `layer.isLive`. */
  link: KernelLink | null;
  /** The inspector's node, for `cells.insert`. */
  node: HTMLElement;
}

/** An entry in a row's menu, and a button in its details. A failure shows in the inspector. */
export interface RowAction {
  label: string;
  isOffered(place: RowPlace): boolean;
  execute(place: RowPlace): Promise<void>;
}

/** What every plugin of the extension builds on. */
export interface IHopInspector extends Surroundings {
  /** A kernel for what has no notebook. */
  readonly kernels: Kernels;
  /** Inserts the cell that repeats an action. */
  readonly cells: NotebookCells;
  /** A plugin adds its own. */
  readonly rowActions: RowAction[];
  /** The kernel of the notebook or console that an output belongs to. */
  linkOf(resolver: IRenderMime.IResolver | null): KernelLink | null;
}

export const IHopInspector = new Token<IHopInspector>("jupyterlab-hop-inspector:IHopInspector");

export interface WorkspaceRequest {
  /** The pipeline's absolute path, or another name for what the layers belong to. */
  key: string;
  title: string;
  /** The kernel that has the result's rows. */
  link: KernelLink | null;
  result: SavedResult;
  /** An expression that gives this result, or a promise of it, for "Insert as cell". */
  call?: Code;
  /** Answers with a new `SavedResult` of the same streams, when the kernel has lost a sample. It must not write. */
  again?: PanelRequest;
  /** After an edit: the ids of the layers whose place and state the new ones take. The focus stays where it is. */
  succeeds?: string[];
  /** By layer: how an inline inspector had it. */
  layerStates?: InspectedState[];
  /** The id of the layer that gets the table. By default the first with rows. */
  active?: string;
  /** The code of each layer, if it is known already. */
  codes?: (Code | undefined)[];
  /** It takes the place of the preview before it, unless that was pinned. */
  isPreview?: boolean;
}

/** What a pipeline's widget shows of a workspace. */
export interface SeatedWorkspace {
  readonly inspector: {
    readonly node: HTMLElement;
    readonly summary: { readonly node: HTMLElement };
    readonly actions: HTMLElement;
    readonly layers: LayerSet;
  };
  readonly activeResult: SavedResult | null;
  /** The height that the user gave the graph, in percent. */
  readonly graphSize: number | undefined;
  setGraphSize(percent: number | undefined): void;
}

/** The place for a workspace in the tab of its file. */
export interface Seat {
  readonly tab: Widget;
  /** From the server's root. */
  readonly path: string;
  /** The key of its workspace, once the kernel has read the file. */
  readonly file?: string;
  take(workspace: SeatedWorkspace | null): void;
}

/** The dockable inspectors, one per pipeline. */
export interface IWorkspaces {
  /** Adds a result's layers to the workspace of its key. If they come `from` a tab, the focus stays there. */
  show(request: WorkspaceRequest, from?: Seat): Promise<void>;
  /** Call it again when the seat's path or file changes. */
  seat(seat: Seat): void;
  unseat(seat: Seat): void;
  /** Moves its workspace into a tab of its own. Closing that brings it back. */
  splitOff(seat: Seat): void;
}

export const IWorkspaces = new Token<IWorkspaces>("jupyterlab-hop-inspector:IWorkspaces");
