import { copyContext } from "../../engine/configure";
import { byName, totalCount } from "../../engine/passage";
import type { Columns, Passage } from "../../engine/passing";
import { loadedSettings } from "../../engine/release-settings";
import type { StepFacts } from "../../engine/transform";
import { unlessFaulty } from "../../errors";
import { valueColumn } from "../../store/column-sql";
import type { Flow, Stream } from "./flow";
import { InputRows } from "./input-rows";

/** One input of a transform, with what is known of how its rows are passed on. */
export class TransformInput {
  constructor(
    readonly flow: Flow,
    readonly name: string,
    readonly passage: Passage,
    readonly received: InputRows,
  ) {}

  get outputs(): Stream[] {
    return this.flow.outputs(this.name);
  }

  columnsIn({ id, fields }: Stream): Columns {
    return (id.kind !== "ERROR" && this.passage.columns) || byName(this.received.fields, fields);
  }

  /** Whether it computes a field of this stream from this input, and does not just pass it on. */
  makes(stream: Stream, position: number): boolean {
    const { makes } = this.passage;
    if (makes === "anything") return true;
    return stream.id.kind === "ERROR"
      ? !this.columnsIn(stream).includes(position)
      : makes?.[position] !== undefined;
  }

  /** The fields of this input that a field of the stream comes from. */
  fieldsBehind(stream: Stream, position: number): number[] {
    const { makes } = this.passage;
    if (!this.makes(stream, position))
      return this.columnsIn(stream).flatMap((to, from) => (to === position ? from : []));
    return [
      ...((stream.id.kind !== "ERROR" && makes !== "anything" && makes?.[position]) ||
        this.received.fields.keys()),
    ];
  }
}

const known = new WeakMap<Flow, Map<string, TransformInput[]>>();

export function inputsOf(flow: Flow, name: string): TransformInput[] {
  const inFlow = known.get(flow) ?? new Map<string, TransformInput[]>();
  const inputs = inFlow.get(name) ?? declaredInputs(flow, name);
  known.set(flow, inFlow.set(name, inputs));
  return inputs;
}

function declaredInputs(flow: Flow, name: string): TransformInput[] {
  const step = factsOf(flow, name);
  return (declaredPassages(flow, step) ?? unknownPassages(step))
    .filter(({ sources }) => sources.length > 0)
    .map((passage) => new TransformInput(flow, name, passage, InputRows.into(flow, name, passage.sources)));
}

/** Where rows start, a transform's own output stands in for its input. That is enough to explain a branch. */
export function startingInput(flow: Flow, name: string, streams: readonly Stream[]): TransformInput {
  const received = InputRows.of(streams);
  const [passage] = declaredPassages(flow, { ...factsOf(flow, name), inputFields: received.fields }) ?? [];
  return new TransformInput(
    flow,
    name,
    passage?.onlyRoutes ? passage : { sources: [], match: "order" },
    received,
  );
}

/** A real Hop runs settings that a declaration cannot make sense of. */
function declaredPassages({ topology }: Flow, step: StepFacts): Passage[] | undefined {
  return unlessFaulty(() => topology.declarationOf(step.name)?.passes?.(step));
}

/** Inputs of one layout are taken to be mixed, and the others to be joined. */
function unknownPassages({ sources, fieldsFrom }: StepFacts): Passage[] {
  const layoutOf = (source: string): string => String(fieldsFrom(source).map(({ type }) => type));
  return [...new Set(sources.map(layoutOf))].map((layout) => ({
    sources: sources.filter((source) => layoutOf(source) === layout),
    match: "unknown",
    makes: "anything",
  }));
}

export function factsOf(flow: Flow, name: string): StepFacts {
  const { topology } = flow;
  const outputs = flow.outputs(name);
  return {
    ...topology.neighbours(name, (source) => flow.linksBetween(source, name)[0]?.stream.fields ?? []),
    name,
    settings: loadedSettings(topology, name),
    context: copyContext(topology, name, 0),
    outputFields: outputs[0]?.fields ?? [],
    outputCount: totalCount(outputs),
    words: flow.words,
    staged: flow.staged,
    signal: flow.scratch.signal,
    hopsFrom: (source) => flow.linksOutOf(source),
    column: valueColumn,
  };
}
