import { totalCount } from "../../engine/passage";
import type { Topology } from "../../engine/topology";
import { quoted } from "../../engine/value-words";
import { countText, layerName } from "../../protocol/labels";
import type { StoredLayer } from "../../query/query-service";
import { verifyStore } from "../../store/parts";
import { analyse, type Finding, type Recorded, type Watch } from "./analysis";
import type { LostCounts, LostStep } from "./figures";
import { type Flow, Stream } from "./flow";
import { pairerOf } from "./inner-pairing";
import { findLosses, type Losses } from "./losses";
import { doubtNotes, lossGraph, summaryNotes, writeFoundRows } from "./lost-report";
import { findMultiplied } from "./multiplied";
import { possibleEnds, Route, writersOf } from "./plan";
import { endOf, RowPaths } from "./row-paths";
import { compareWithTarget, likeliestEnd, type Target } from "./target";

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

export function findLost(request: LostRequest, recorded: Recorded, watch: Watch): Promise<LostFinding> {
  const { signal, progress } = watch;
  return analyse(recorded, watch, async (analysis) => {
    const { flow } = analysis;
    const { scratch, topology } = flow;
    if (request.target) await verifyStore(request.target.layer.store, signal);
    const target = request.target && { ...request.target, stream: new Stream(scratch, request.target.layer) };
    const route = await chooseRoute(flow, request, target);
    const paths = new RowPaths(flow, route, request.key, flow.outputs(route.to).length > 0);
    await paths.follow((name) => progress(`Following the rows through ${quoted(name)}`), pairerOf(analysis));

    progress("Finding the reasons");
    const compared = target && (await compareWithTarget(paths, target));
    const arrivals = await scratch.table(`FROM ${compared?.arrivals ?? paths.arrivals}`);
    const roots = [arrivals, ...(compared ? [compared.lost, compared.present] : [])];
    const losses = await findLosses(
      paths,
      `(${roots.map((table) => `SELECT root FROM ${table}`).join(" UNION ALL ")})`,
    );
    const lost = `(FROM ${losses.lost} ${compared ? `UNION ALL SELECT root, step, reason FROM ${compared.lost}` : ""})`;
    const repeated = await findMultiplied(paths, arrivals);
    const multiplied = `(FROM ${repeated} JOIN (SELECT root, count(*) AS times FROM ${arrivals} GROUP BY root) USING (root)
      ${compared ? `UNION ALL FROM ${compared.multiplied} ANTI JOIN ${repeated} USING (root)` : ""})`;

    const unchecked = new Set([
      ...writersOf(topology).filter((name) => !recorded.rehearsed?.includes(name)),
      ...recorded.held,
      ...(paths.didEndRun ? [] : [route.to]),
    ]);
    if (target) unchecked.delete(route.to);
    const steps = await stepsOf(paths, { lost, multiplied }, losses, unchecked);
    const counts = countsOf(paths.start.count, steps);

    const goal = target
      ? `the target (${layerName(target.stream.info)}) by way of ${quoted(route.to)}`
      : quoted(route.to);
    const basis = `of ${countText(counts.rows)} from ${quoted(route.from)} to ${goal}`;
    const layers = [
      await writeFoundRows(analysis, paths, "lost", lost, { title: "Lost rows", tone: "removed", basis }),
    ];
    if (counts.multiplied > 0)
      layers.push(
        await writeFoundRows(analysis, paths, "multiplied", multiplied, {
          title: "Multiplied rows",
          tone: "changed",
          basis,
        }),
      );
    const hops = flow.hopCounts();
    const graph = lossGraph(topology, steps, hops);
    const notes = [
      ...summaryNotes(counts, steps, route.from, goal),
      ...doubtNotes(losses),
      ...(compared?.notes ?? []),
      ...paths.keys.notes,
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
  { flow, route }: RowPaths,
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
        (sum, [{ input }, count]) => sum + (input.name === transform ? count : 0),
        0,
      ),
      unchecked: unchecked.has(transform) && transform !== route.from,
    };
  });
}

function countsOf(rows: number, steps: readonly LostStep[]): LostCounts {
  const total = (figure: "lost" | "multiplied" | "unfollowed"): number =>
    steps.reduce((sum, step) => sum + step[figure], 0);
  const lost = total("lost");
  const unfollowed = total("unfollowed");
  return { rows, arrived: rows - lost - unfollowed, lost, multiplied: total("multiplied"), unfollowed };
}
