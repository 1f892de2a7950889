import { configureCopy } from "../../engine/configure";
import { Topology } from "../../engine/topology";
import type { ConfigureContext } from "../../engine/transform";
import { unlessFaulty } from "../../errors";
import type { Field } from "../../values/field";
import type { Flow, Stream } from "./flow";
import { Inlet } from "./inlet";
import { byName, type Columns, type Passage, type StepFacts } from "./passage";
import { PASSAGES } from "./passages/registry";

/** One input of a transform, with what is known of how its rows are passed on. */
export class Entrance {
  constructor(
    readonly flow: Flow,
    readonly name: string,
    readonly passage: Passage,
    readonly inlet: Inlet,
  ) {}

  get outputs(): Stream[] {
    return this.flow.outputs(this.name);
  }

  columnsIn({ id, fields }: Stream): Columns {
    return (id.kind !== "ERROR" && this.passage.columns) || byName(this.inlet.fields, fields);
  }
}

export function entrancesOf(flow: Flow, name: string): Entrance[] {
  const step = factsOf(flow, name);
  const passages = knownPassages(step) ?? unknownPassages(step);
  return passages
    .filter(({ sources }) => sources.length > 0)
    .map((passage) => new Entrance(flow, name, passage, Inlet.into(flow, name, passage.sources)));
}

/** Where rows start, a transform's own output stands in for its input. That is enough to explain a branch. */
export function startingEntrance(flow: Flow, name: string, streams: readonly Stream[]): Entrance {
  const inlet = Inlet.of(streams);
  const onlyRoutes = ["FilterRows", "SwitchCase"].includes(kindOf(flow.topology, name));
  const known = onlyRoutes ? knownPassages({ ...factsOf(flow, name), inputFields: inlet.fields }) : undefined;
  return new Entrance(flow, name, known?.[0] ?? { sources: [], match: "order" }, inlet);
}

/** The transform's first id, or nothing if we do not know it. */
export function kindOf({ pipeline, registry }: Topology, name: string): string {
  return registry(pipeline.graph.get(name).type)?.ids[0] ?? "";
}

function knownPassages(step: Omit<StepFacts, "context">): Passage[] | undefined {
  const { topology } = step.flow;
  const read = PASSAGES.get(kindOf(topology, step.name));
  // A real Hop runs options that we refuse.
  return read && unlessFaulty(() => read({ ...step, context: contextOf(topology, step.name) }));
}

/** Inputs of one layout are taken to be mixed, and the others to be joined. */
function unknownPassages({ sources, fieldsFrom }: Omit<StepFacts, "context">): Passage[] {
  const layoutOf = (source: string): string => String(fieldsFrom(source).map(({ type }) => type));
  return [...new Set(sources.map(layoutOf))].map((layout) => ({
    sources: sources.filter((source) => layoutOf(source) === layout),
    match: "unknown",
  }));
}

function factsOf(flow: Flow, name: string): Omit<StepFacts, "context"> {
  const { topology } = flow;
  const { graph } = topology.pipeline;
  const sources = graph.predecessors(name);
  const mainSources = sources.filter((source) => !topology.isInfoHop(source, name));
  const fieldsFrom = (source: string): readonly Field[] =>
    flow.linksBetween(graph.get(source).name, name)[0]?.stream.fields ?? [];
  return {
    name,
    flow,
    sources,
    mainSources,
    fieldsFrom,
    settings: graph.get(name).settings,
    inputFields: mainSources.length > 0 ? fieldsFrom(mainSources[0]) : [],
    outputFields: flow.outputs(name)[0]?.fields ?? [],
  };
}

/** What the engine would hand to the transform with its settings. */
function contextOf({ pipeline }: Topology, name: string): ConfigureContext {
  let given: ConfigureContext | undefined;
  const listener = new Topology(pipeline, () => ({
    ids: [],
    configure(_, context) {
      given = context;
      return { effects: {}, open: () => Promise.reject(new Error("It is never opened.")) };
    },
  }));
  configureCopy(listener, name, 0);
  return given as ConfigureContext;
}
