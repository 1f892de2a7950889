// Each pipeline and workflow with what it runs, and with the variables that it is run with.
import { copyContext } from "../../engine/configure";
import type { Exchange } from "../../engine/exchange";
import { loadedSettings } from "../../engine/release-settings";
import { Topology } from "../../engine/topology";
import { InspectorError } from "../../errors";
import { callOf, childFile, givenValues, handedDown } from "../../pipeline/children";
import { startedTransforms } from "../../pipeline/definition";
import type { LoadedPipeline } from "../../pipeline/load";
import { type LoadedWorkflow, readChildWorkflow } from "../../pipeline/workflow";
import { hopsFrom } from "../../pipeline/workflow-definition";
import type { XmlElement } from "../../pipeline/xml";
import { registry } from "../../transforms/registry";
import { actionContext } from "../../workflows/context";
import { actionOf } from "../../workflows/registry";
import { Scope } from "../../workflows/scope";
import { inOrder } from "../../workflows/survey";
import type { Place } from "./field-graph";

export interface OutlinedStep {
  readonly place: Place;
  readonly settings: XmlElement;
  readonly exchange?: Exchange;
  readonly child?: Outline;
  /** The fields that it hands to its child as variables. */
  readonly handed: readonly { readonly variable: string; readonly field: string }[];
  /** Why we cannot tell what it exchanges or runs. */
  readonly fault?: string;
}

export interface OutlinedAction extends OutlinedStep {
  readonly next: readonly string[];
}

export type Outline = { readonly file: string } & (
  | { readonly topology: Topology; readonly steps: readonly OutlinedStep[] }
  | { readonly topology?: undefined; readonly steps: readonly OutlinedAction[] }
);

/** It and all that it runs. */
export function familyOfOutline(outline: Outline): Outline[] {
  return [outline, ...outline.steps.flatMap(({ child }) => (child ? familyOfOutline(child) : []))];
}

export async function outlinePipeline(
  pipeline: LoadedPipeline,
  callers: readonly string[] = [],
): Promise<Outline> {
  const topology = new Topology(pipeline, registry);
  const { file } = pipeline.source;
  const started = startedTransforms(pipeline.definition);
  const steps: OutlinedStep[] = [];
  for (const name of pipeline.graph.order.filter((each) => started.has(each))) {
    const settings = loadedSettings(topology, name);
    const call = callOf(pipeline.graph.get(name), registry);
    const handed = (call?.handed ?? []).flatMap((line) => {
      const [variable, field] = [line.text("variable"), line.text("field")];
      return variable && field ? { variable, field } : [];
    });
    const found = await unlessUnreadable(async () => ({
      exchange: topology.declarationOf(name)?.exchanges?.(settings, copyContext(topology, name, 0)),
    }));
    const called = await unlessUnreadable(async () => {
      if (!call) return {};
      if (!call.isWorkflow)
        return { child: await outlinePipeline(topology.child(name, 0).pipeline, [...callers, file]) };
      const { variables } = copyContext(topology, name, 0);
      const { path } = childFile(pipeline, call.file, variables);
      const given = givenValues(handedDown(call), variables, []);
      const workflow = readChildWorkflow(pipeline, path, variables, given, "");
      return { child: await outlineWorkflow(workflow, [...callers, file]) };
    });
    steps.push({
      place: { file, name, loaded: pipeline },
      settings,
      handed,
      ...found,
      ...called,
    });
  }
  return { file, topology, steps };
}

export async function outlineWorkflow(
  workflow: LoadedWorkflow,
  callers: readonly string[] = [],
  parent?: Scope,
): Promise<Outline> {
  const { file } = workflow.source;
  if (callers.includes(file)) throw new InspectorError("It runs itself.");
  const scope = new Scope(workflow, parent);
  const steps: OutlinedAction[] = [];
  for (const action of inOrder(workflow)) {
    const { name, type, settings } = action;
    const declaration = actionOf(type);
    const found = await unlessUnreadable(async (): Promise<Partial<OutlinedAction>> => {
      if (!declaration) throw new InspectorError(`We do not know the action type ${type}.`);
      const context = actionContext(scope, action, declaration);
      if (declaration.exchanges) return { exchange: declaration.exchanges(settings, context) };
      const configured = await unlessUnreadable(async () => ({
        ...(await declaration.configure?.(settings, context)),
      }));
      if (configured.fault) return declaration.child ? { fault: configured.fault } : {};
      const { sets = [] } = configured.effects ?? {};
      for (const [variable, value, levels] of sets === "any" ? [] : sets) scope.set(variable, value, levels);
      // An action that runs tests gives its pipelines other rows.
      const [call] = (declaration.child && configured.calls?.()) ?? [];
      if (!call) return {};
      const chain = [...callers, file];
      const child = await ("workflow" in call
        ? outlineWorkflow(call.workflow, chain, scope)
        : outlinePipeline(call.pipeline, chain));
      return { child, handed: call.fromRows ?? [] };
    });
    const next = hopsFrom(workflow, action).map(({ to }) => to.name);
    steps.push({ place: { file, name, loaded: workflow }, settings, next, handed: [], ...found });
  }
  return { file, steps };
}

async function unlessUnreadable<T extends object>(
  work: () => Promise<T>,
): Promise<Partial<T> & { fault?: string }> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InspectorError)) throw error;
    return { ...({} as Partial<T>), fault: error.message };
  }
}
