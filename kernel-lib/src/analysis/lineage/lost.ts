import { describeGraph } from "../../engine/graph-description";
import type { Topology } from "../../engine/topology";
import { type Annotation, annotated } from "../../protocol/graph";
import { countLabel, layerName } from "../../protocol/labels";
import type { LayerInfo } from "../../protocol/result";
import { LOST_TITLE, MULTIPLIED_TITLE } from "../../protocol/rows-panel";
import type { StoredLayer } from "../../query/query-service";
import { verifyStore } from "../../store/parts";
import type { Field } from "../../values/field";
import { appendFields } from "../../values/fields";
import type { Row } from "../../values/value";
import { analyse, type Analysis, type Finding, type Recorded, type Watch } from "./analysis";
import { DOUBTS } from "./exits";
import type { LostCounts, LostStep } from "./figures";
import { type Flow, Stream, totalCount } from "./flow";
import { endOf, Journey } from "./journey";
import { findLosses, type Losses } from "./losses";
import { findMultiplied } from "./multiplied";
import { possibleEnds, Route, writersOf } from "./plan";
import { compareWithTarget, likeliestEnd, type Target } from "./target";
import { listed, numberText, quoted } from "./words";

export interface LostRequest {
  readonly from: string;
  /** With a target: the transform that fills it, if the user says. */
  readonly to?: string;
  readonly key: readonly string[];
  readonly target?: { readonly layer: StoredLayer; readonly key?: readonly string[] };
}

/** The first layer has the lost rows. A second one has the multiplied rows, if there are any. */
export interface LostFinding extends Finding {
  readonly counts: LostCounts;
  readonly steps: LostStep[];
}

export function routesOf(topology: Topology, request: LostRequest): Route[] {
  const { graph } = topology.pipeline;
  const from = graph.get(request.from).name;
  const ends = request.to === undefined ? possibleEnds(topology, from) : [graph.get(request.to).name];
  return ends.map((to) => new Route(topology, from, to));
}

export function findLost(
  request: LostRequest,
  recorded: Recorded,
  { signal, progress }: Watch,
): Promise<LostFinding> {
  return analyse(recorded, signal, async (analysis) => {
    const { flow } = analysis;
    const { scratch, topology } = flow;
    if (request.target) await verifyStore(request.target.layer.store, signal);
    const target = request.target && { ...request.target, stream: new Stream(scratch, request.target.layer) };
    const route = await chooseRoute(flow, request, target);
    const journey = new Journey(flow, route, request.key, flow.outputs(route.to).length > 0);
    await journey.follow((name) => progress(`Following the rows through ${quoted(name)}`));

    progress("Finding the reasons");
    const compared = target && (await compareWithTarget(journey, target));
    const arrivals = await scratch.table(`FROM ${compared?.arrivals ?? journey.arrivals}`);
    const roots = [arrivals, ...(compared ? [compared.lost, compared.present] : [])];
    const losses = await findLosses(
      journey,
      `(${roots.map((table) => `SELECT root FROM ${table}`).join(" UNION ALL ")})`,
    );
    const lost = `(FROM ${losses.lost} ${compared ? `UNION ALL SELECT root, step, reason FROM ${compared.lost}` : ""})`;
    const repeated = await findMultiplied(journey, arrivals);
    const multiplied = `(FROM ${repeated} JOIN (SELECT root, count(*) AS times FROM ${arrivals} GROUP BY root) USING (root)
      ${compared ? `UNION ALL FROM ${compared.multiplied} ANTI JOIN ${repeated} USING (root)` : ""})`;

    const unchecked = new Set([
      ...writersOf(topology),
      ...recorded.held,
      ...(journey.didEndRun ? [] : [route.to]),
    ]);
    if (target) unchecked.delete(route.to);
    const steps = await stepsOf(journey, { lost, multiplied }, losses, unchecked);
    const total = (figure: "lost" | "multiplied" | "unfollowed"): number =>
      steps.reduce((sum, step) => sum + step[figure], 0);
    const rows = journey.start.count;
    const counts = {
      rows,
      arrived: rows - total("lost") - total("unfollowed"),
      lost: total("lost"),
      multiplied: total("multiplied"),
      unfollowed: total("unfollowed"),
    };

    const goal = target
      ? `the target (${layerName(target.stream.info)}) by way of ${quoted(route.to)}`
      : quoted(route.to);
    const basis = `of ${numberText(rows)} from ${quoted(route.from)} to ${goal}`;
    const layers = [
      await writeRows(analysis, journey, "lost", lost, { title: LOST_TITLE, tone: "removed", basis }),
    ];
    if (counts.multiplied > 0)
      layers.push(
        await writeRows(analysis, journey, "multiplied", multiplied, {
          title: MULTIPLIED_TITLE,
          tone: "changed",
          basis,
        }),
      );
    const hops = flow.hopCounts();
    const graph = annotated(describeGraph(topology), {
      transform: ({ name }) => badgesOf(steps.find(({ transform }) => transform === name)),
      hop: ({ from, to }) => {
        const carried = hops.find((hop) => hop.from === from && hop.to === to)?.rows;
        return carried === undefined
          ? undefined
          : { label: numberText(carried), detail: countLabel(carried) };
      },
    });
    const notes = [
      ...summary(counts, steps, route.from, goal),
      ...doubts(losses),
      ...(compared?.notes ?? []),
      ...journey.keys.notes,
    ];
    return { layers, graph, hops, counts, steps, notes };
  });
}

async function chooseRoute(flow: Flow, request: LostRequest, target: Target | undefined): Promise<Route> {
  const routes = routesOf(flow.topology, request);
  if (!target || routes.length === 1) return routes[0];
  const ends = new Map(
    routes.map((route) => [route.to, endOf(flow, route, flow.outputs(route.to).length > 0)]),
  );
  const to = await likeliestEnd(flow, ends, target, request.key);
  return routes.find((route) => route.to === to) as Route;
}

async function stepsOf(
  { flow, route }: Journey,
  findings: { lost: string; multiplied: string },
  { unfollowed }: Losses,
  unchecked: ReadonlySet<string>,
): Promise<LostStep[]> {
  const countsIn = async (table: string): Promise<Map<unknown, number>> =>
    new Map(
      (await flow.scratch.all(`SELECT step, count(*) FROM ${table} GROUP BY step`)).map(([step, count]) => [
        step,
        Number(count),
      ]),
    );
  const [lost, multiplied] = [await countsIn(findings.lost), await countsIn(findings.multiplied)];
  const { graph } = flow.topology.pipeline;
  return route.steps.map((transform) => {
    const incoming = graph.predecessors(transform).flatMap((from) => flow.linksBetween(from, transform));
    const outputs = flow.outputs(transform);
    return {
      transform,
      ...(transform !== route.from && { rowsIn: totalCount(incoming) }),
      ...(outputs.length > 0 && { rowsOut: totalCount(outputs) }),
      lost: lost.get(transform) ?? 0,
      multiplied: multiplied.get(transform) ?? 0,
      unfollowed: [...unfollowed].reduce(
        (sum, [{ entrance }, count]) => sum + (entrance.name === transform ? count : 0),
        0,
      ),
      unchecked: unchecked.has(transform) && transform !== route.from,
    };
  });
}

/** The rows as they were at the start, with the findings on them. */
function writeRows(
  { flow, mask, writeLayer }: Analysis,
  { start, route }: Journey,
  prefix: "lost" | "multiplied",
  findings: string,
  description: Required<Pick<LayerInfo, "title" | "tone" | "basis">>,
): Promise<StoredLayer> {
  const hasTimes = prefix === "multiplied";
  const added: Field[] = [
    { name: `${prefix}_at`, type: "String" },
    { name: `${prefix}_reason`, type: "String" },
    ...(hasTimes ? [{ name: "multiplied_times", type: "Integer" } as const] : []),
  ];
  async function* rows(): AsyncGenerator<Row[]> {
    const columns = ["step", "reason", ...(hasTimes ? ["times"] : [])];
    const from = `${start.rows} JOIN ${findings} ON root = position`;
    for await (const batch of flow.scratch.read(from, { codec: start.codec, columns, order: "position" })) {
      yield batch.map(({ row, cells: [step, reason, times] }) => [
        ...row,
        step,
        mask(reason as string),
        ...(hasTimes ? [BigInt(times as number)] : []),
      ]);
    }
  }
  const { geometryFields, assumedSrid } = (start.links[0]?.stream ?? flow.outputs(route.from)[0]).info;
  const stream = { transform: route.from, kind: "MAIN" } as const;
  return writeLayer(
    { ...description, stream, fields: appendFields(start.fields, added), geometryFields, assumedSrid },
    rows(),
  );
}

function badgesOf(step: LostStep | undefined): Annotation[] {
  if (!step) return [];
  const badge = (count: number, label: string, tone: Annotation["tone"], words: string): Annotation[] =>
    count > 0 ? [{ label, tone, detail: `${countLabel(count)} ${words}` }] : [];
  return [
    ...badge(step.lost, `−${numberText(step.lost)} lost`, "bad", "lost here"),
    ...badge(step.multiplied, `${numberText(step.multiplied)} multiplied`, "warning", "multiplied here"),
    ...badge(
      step.unfollowed,
      `${numberText(step.unfollowed)} unknown`,
      "warning",
      "not followed beyond here",
    ),
    ...(step.unchecked ? [{ label: "unchecked", detail: "It may turn rows away in a real run." }] : []),
  ];
}

function summary(counts: LostCounts, steps: readonly LostStep[], from: string, goal: string): string[] {
  const places = (figure: "lost" | "multiplied"): string =>
    listed(
      steps
        .filter((step) => step[figure] > 0)
        .map((step) => `${numberText(step[figure])} at ${quoted(step.transform)}`),
    );
  const start = `Of ${countLabel(counts.rows)} from ${quoted(from)}, ${numberText(counts.arrived)} ${counts.unfollowed > 0 ? "can be followed to" : "reached"} ${goal}`;
  const unchecked = steps.filter((step) => step.unchecked).map(({ transform }) => quoted(transform));
  return [
    counts.lost > 0
      ? `${start}. Lost: ${places("lost")}.`
      : `${start}. None is ${counts.unfollowed > 0 ? "known to be " : ""}lost.`,
    ...(counts.multiplied > 0 ? [`Multiplied: ${places("multiplied")}.`] : []),
    ...(unchecked.length > 0
      ? [
          `Unchecked, because held or not run: ${listed(unchecked)}. A real run may turn rows away there. To check that, give a layer of the real target as "to".`,
        ]
      : []),
  ];
}

function doubts({ unfollowed }: Losses): string[] {
  return [...unfollowed].map(
    ([{ entrance, doubt = "changed" }, count]) =>
      `${countLabel(count)} can no longer be followed at ${quoted(entrance.name)}, which ${DOUBTS[doubt]}. They do not count as lost.`,
  );
}
