import type { IRenderMime } from "@jupyterlab/rendermime";
import { Token } from "@lumino/coreutils";
import type { SavedResult } from "../../kernel-lib/src/protocol/result";
import type { KernelLink } from "./kernel/kernel-link";
import type { Surroundings } from "./preferences";

/** What every plugin of the extension builds on. */
export interface IHopInspector extends Surroundings {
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
  /** Removes the workspace's other layers. */
  replace?: boolean;
}

/** The dockable inspectors, one per pipeline. */
export interface IWorkspaces {
  /** Adds a result's layers to the workspace of its key, which is opened if need be. */
  show(request: WorkspaceRequest): Promise<void>;
  /** Closes that workspace, which releases its caches. */
  close(key: string): void;
}

export const IWorkspaces = new Token<IWorkspaces>("jupyterlab-hop-inspector:IWorkspaces");
