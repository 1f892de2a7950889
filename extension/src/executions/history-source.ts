import { PathExt } from "@jupyterlab/coreutils";
import { Signal } from "@lumino/signaling";
import { type Code, literal } from "../../../kernel-lib/src/protocol/cell-code";
import type { ExecutionMethods, ProjectPlace } from "../../../kernel-lib/src/protocol/executions-panel";
import type { KernelLink } from "../kernel/kernel-link";
import type { IHopInspector, IWorkspaces } from "../tokens";
import type { Component } from "../ui/component";

type Params<Method extends keyof ExecutionMethods> = Omit<
  Parameters<ExecutionMethods[Method]>[0],
  keyof ProjectPlace
>;

/** One location of one project, and the kernel that reads it. */
export class HistorySource {
  constructor(
    readonly link: () => Promise<KernelLink>,
    private readonly place: (link: KernelLink) => ProjectPlace,
    /** By default where `run` records. */
    readonly location?: string,
  ) {}

  at(location: string | undefined): HistorySource {
    return new HistorySource(this.link, this.place, location);
  }

  async ask<Method extends keyof ExecutionMethods>(
    method: Method,
    own: Params<Method>,
    signal?: AbortSignal,
  ): Promise<ReturnType<ExecutionMethods[Method]>> {
    const link = await this.link();
    const params = { ...this.place(link), location: this.location, ...own };
    return link.request({ panel: "executions", method, params }, signal) as Promise<
      ReturnType<ExecutionMethods[Method]>
    >;
  }

  /** The expression that gives an execution in a cell, and the place by which a restarted kernel finds it. */
  async reference(id: string): Promise<{ code: Code; place: ProjectPlace }> {
    const { folder, environment } = await this.ask("origin", {});
    const { location } = this;
    const path = PathExt.join(PathExt.dirname((await this.link()).path), folder) || ".";
    const rest = Object.entries({ environment, location }).flatMap(([name, value]) =>
      value ? [`, ${name}: ${literal(value)}`] : [],
    );
    return {
      code: ["(await executions({ project: ", { path }, ...rest, ` })).get(${literal(id)})`],
      place: { folder, environment, location },
    };
  }
}

/** What a view of executions opens. */
export interface Destination {
  target: { id: string } | { before: string; after: string };
  name: string;
  source: HistorySource;
  timeZone: string;
}

/** What the views of executions take from their plugin. */
export interface Services {
  readonly core: IHopInspector;
  readonly workspaces: IWorkspaces;
  /** Shows a view in the main area, in place of the one that has the same key. */
  openTab(key: string, title: string, view: Component): void;
}

/** Tells lists that an execution was deleted, or a location saved. One that lost its name has another, or is gone. */
export const historyChanged = new Signal<object, { oldName?: string; newName?: string }>({});
