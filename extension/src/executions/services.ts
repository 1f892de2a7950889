import { Signal } from "@lumino/signaling";
import type { IHopInspector, IWorkspaces } from "../tokens";
import { Component } from "../ui/component";

/** What the views of executions take from their plugin. */
export interface Services {
  readonly core: IHopInspector;
  readonly workspaces: IWorkspaces;
  /** Shows a view in the main area, in place of the one that has the same key. */
  openTab(key: string, title: string, view: Component): void;
}

/** Tells lists that an execution was deleted, or a location saved. */
export const historyChanged = new Signal<object, void>({});
