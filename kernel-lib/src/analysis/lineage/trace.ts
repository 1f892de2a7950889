import { describeGraph } from "../../engine/graph-description";
import { findObstacles } from "../../engine/survey";
import { listed, quoted } from "../../engine/value-words";
import { InspectorError, Refusal } from "../../errors";
import { startedTransforms } from "../../pipeline/definition";
import { conditionLabel, type FieldFilter, filterGroups } from "../../protocol/criteria";
import { annotated, type Annotation } from "../../protocol/graph";
import { countLabel, countText } from "../../protocol/labels";
import { option } from "../../protocol/next-step";
import { CriteriaSql } from "../../query/criteria-sql";
import { type Field, indexOfField } from "../../values/field";
import { analyse, type Finding, type Recorded, type Watch } from "./analysis";
import type { TraceStep } from "./figures";
import type { Flow } from "./flow";
import { traceLayers } from "./trace-layers";
import { MAX_STOPS, type Stop, Tracer } from "./tracer";

const MAX_ROWS = 20;

export interface TraceRequest {
  readonly where: readonly FieldFilter[];
  /** The transform whose output the row is looked for in. */
  readonly at?: string;
  readonly to?: string;
}

export interface TraceFinding extends Finding {
  readonly steps: TraceStep[];
}

export function findTrace(request: TraceRequest, recorded: Recorded, watch: Watch): Promise<TraceFinding> {
  return analyse(recorded, watch, async (analysis) => {
    const { flow, mask } = analysis;
    const wanted = request.where.map(conditionLabel).join(" and ");
    const [{ name, ids, count }, ...others] = await findStarts(flow, request, wanted, mask);
    const keyNames = request.where.map(({ field }) => field);
    const tracer = new Tracer(analysis, flow, keyNames, recorded.rehearsed ?? [], (step) =>
      watch.progress(`Following the row through ${quoted(step)}`),
    );
    const stops = await tracer.follow(name, ids);
    const { layers, steps } = await traceLayers(analysis, stops, mask(`${wanted} at ${quoted(name)}`));

    const graph = annotated(describeGraph(flow.topology), {
      transform: (transform) => badgeOf(steps.filter((step) => step.transform === transform.name)),
      hop: ({ from, to }) => {
        const isTaken = (stop: Stop): boolean =>
          stop.name === to && flow.linksBetween(from, to).some((link) => link.carries(stop.before?.id ?? -1));
        return stops.some(isTaken) ? { label: "taken", tone: "good" } : undefined;
      },
    });
    const ends = steps.filter(({ ending }) => ending);
    const notes = [
      `${countLabel(count)} of ${quoted(name)} ${count === 1 ? "has" : "have"} ${wanted}${count > ids.length ? `; the first ${ids.length} are traced` : ""}.`,
      ...(ends.length <= 3
        ? ends.map(({ transform, outcome }) => `At ${quoted(transform)}: ${outcome}`)
        : []),
      ...(stops.length >= MAX_STOPS ? [`The trace stops after ${countText(MAX_STOPS)} steps.`] : []),
      ...(others.length > 0
        ? [
            `Rows of ${listed(others.map((other) => quoted(other.name)))} match too. To trace those, give ${option("at", others[0].name)}.`,
          ]
        : []),
    ];
    return { layers, graph, steps, notes, hops: flow.hopCounts() };
  });
}

interface Start {
  readonly name: string;
  readonly ids: number[];
  readonly count: number;
}

/** The first transforms that put out such a row. One that only feeds lookups comes last. */
async function findStarts(
  flow: Flow,
  { where, at }: TraceRequest,
  wanted: string,
  mask: (text: string) => string,
): Promise<Start[]> {
  const { topology, scratch } = flow;
  const { graph, source, definition } = topology.pipeline;
  const hasFields = (fields: readonly Field[]): boolean =>
    where.every(({ field }) => indexOfField(fields, field) >= 0);
  const starts: Start[] = [];
  let hasSearched = false;
  let fault: unknown;
  for (const name of at === undefined ? graph.order : [graph.get(at).name]) {
    const streams = flow.outputs(name).filter(({ fields }) => at !== undefined || hasFields(fields));
    if (graph.downstream(starts.map((start) => start.name)).has(name)) continue;
    const queries = streams.flatMap((stream) => {
      try {
        const criteria = { groups: filterGroups(where, stream.fields), search: "", sort: [] };
        const condition = new CriteriaSql(stream.fields, source.timeZone).where(criteria);
        hasSearched = true;
        return [`SELECT id FROM ${stream.rows} WHERE ${condition}`];
      } catch (error) {
        // The value may fit the field's type only at a later step.
        if (!(error instanceof InspectorError)) throw error;
        fault ??= error;
        return [];
      }
    });
    if (queries.length === 0) continue;
    const found = await scratch.all(
      `SELECT id, count(*) OVER () FROM (${queries.join(" UNION ALL ")}) ORDER BY id LIMIT ${MAX_ROWS}`,
    );
    if (found.length > 0)
      starts.push({ name, ids: found.map(([id]) => Number(id)), count: Number(found[0][1]) });
  }
  const onlyLends = (name: string): boolean =>
    graph.successors(name).length > 0 &&
    graph.successors(name).every((to) => topology.isLookupHop(name, to) || onlyLends(to));
  if (starts.length > 0) return starts.sort((a, b) => Number(onlyLends(a.name)) - Number(onlyLends(b.name)));
  if (fault && !hasSearched) throw fault;
  const scope = at === undefined ? startedTransforms(definition) : graph.upstream([graph.get(at).name]);
  const unrecorded = new Set([...scope].filter((name) => flow.outputs(name).length === 0));
  const obstacles = await findObstacles(topology, { among: unrecorded, maxSourceBytes: -1 });
  const blocker =
    obstacles.find(({ step }) => step === at || graph.successors(step).length > 0) ?? obstacles.at(0);
  const fields = listed(where.map(({ field }) => `the field ${quoted(field)}`));
  const finding = hasSearched
    ? `No row ${at ? `of ${quoted(at)}` : "in any stream"} has ${wanted}.`
    : `No stream that can be recorded has ${fields}.`;
  if (!blocker) throw new InspectorError(finding);
  const { step, cause, remedy } = blocker;
  const refusal = `${quoted(step)} cannot run. ${cause} ${remedy}`;
  throw new Refusal(
    mask(`${refusal} Before it, no ${hasSearched ? `row has ${wanted}` : `stream has ${fields}`}.`),
  );
}

function badgeOf(steps: readonly TraceStep[]): Annotation | undefined {
  if (steps.length === 0) return undefined;
  const { ending, changes, outcome } = steps.find((step) => step.ending) ?? steps[0];
  const times = steps.length > 1 ? ` ×${countText(steps.length)}` : "";
  const [label, tone] = (
    {
      arrived: ["ends here", "good"],
      dropped: ["dropped", "bad"],
      unfollowed: ["unknown", "warning"],
      unchecked: ["unchecked", "neutral"],
      onward: [changes ? "changed" : "passed", "neutral"],
    } as const
  )[ending ?? "onward"];
  return { label: label + times, tone, detail: [changes, outcome].filter(Boolean).join(". ") };
}
