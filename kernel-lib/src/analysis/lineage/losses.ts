import { quoted } from "../../engine/value-words";
import { reach } from "../../pipeline/graph";
import { exitText } from "./exits";
import { reasonsFor } from "./reasons";
import type { PathStep, RowPaths } from "./row-paths";
import { union } from "./scratch";

/** The columns of a table of findings: a row at the start, a transform, and words. */
export const FINDINGS = "root BIGINT, step VARCHAR, reason VARCHAR";

export interface Losses {
  /** A table of `FINDINGS`. */
  readonly lost: string;
  /** How many rows could not be followed beyond a step. */
  readonly unfollowed: ReadonlyMap<PathStep, number>;
}

/** Finds where each row ended that is not among the `accounted` roots, and why. */
export async function findLosses(paths: RowPaths, accounted: string): Promise<Losses> {
  const { steps, route, flow, start } = paths;
  const { scratch } = flow;
  const missing = await scratch.table(
    `SELECT range AS root FROM range(${start.count}) ANTI JOIN ${accounted} ON root = range`,
  );
  const exits = steps.map((step, index) => {
    const unsure = step.doubt ? "min(child) IS NULL" : "false";
    return `SELECT root, ${index} AS step, position, min(child) AS child, ${unsure} AS unsure,
        CASE WHEN NOT (${unsure}) THEN 1 WHEN ${isSideCalculation(paths, step)} THEN 0 ELSE 2 END AS weight
      FROM ${step.followed} SEMI JOIN ${missing} USING (root)
      GROUP BY root, position HAVING NOT bool_or(${paths.isOnward(step.input.name)})`;
  });
  // A row may have been copied. Report a copy that we could not follow, or else the one that came furthest.
  const endings = await scratch.table(
    `FROM ${union(exits, "")} QUALIFY row_number() OVER (PARTITION BY root ORDER BY weight DESC, step DESC, position) = 1`,
  );
  const counts = await scratch.all(
    `SELECT step, unsure, count(*) FROM ${endings} GROUP BY ALL ORDER BY step`,
  );
  const unfollowed = new Map(
    counts.flatMap(([step, unsure, count]) => (unsure ? [[steps[Number(step)], Number(count)]] : [])),
  );

  const lookups = new Set<number>();
  const reasons = await scratch.fill(`${FINDINGS}, lookup BIGINT`, async (add) => {
    for (const [index, unsure] of counts) {
      if (unsure) continue;
      const step = steps[Number(index)];
      const asked = `(SELECT position, child, root AS tag FROM ${endings} WHERE step = ${index} AND NOT unsure)`;
      const lookupOf = lookupsByField(paths, step);
      for await (const rows of reasonsFor(paths.request(step, asked))) {
        for (const row of rows) {
          const lookup = row.reason?.fields?.map((name) => lookupOf.get(name)).find(Boolean) ?? null;
          if (lookup) lookups.add(lookup);
          add(row.tag, step.input.name, exitText(step.input, row, route.to), lookup);
        }
      }
    }
  });
  const causes = await earlierCauses(paths, `(FROM ${endings} JOIN ${reasons} USING (root))`, lookups);
  const lost = `(SELECT root, step, concat_ws(' ', reason, cause) AS reason FROM ${reasons} LEFT JOIN ${causes} USING (root))`;
  return { lost, unfollowed };
}

/** By field name: the index of the last earlier join or lookup, which leaves that field empty if it finds no partner. */
function lookupsByField({ flow, steps }: RowPaths, { input }: PathStep): Map<string, number> {
  const { graph } = flow.topology.pipeline;
  const before = graph.upstream(graph.predecessors(input.name));
  return new Map(
    steps.flatMap(({ input: { name, passage } }, index) =>
      before.has(name) ? (passage.fills ?? []).map((field) => [field, index] as const) : [],
    ),
  );
}

/** A lookup or an outer join drops no row, but a filter on what it did not find does. */
function earlierCauses(paths: RowPaths, endings: string, lookups: ReadonlySet<number>): Promise<string> {
  return paths.flow.scratch.fill("root BIGINT, cause VARCHAR", async (add) => {
    for (const index of lookups) {
      const step = paths.steps[index];
      const earlierRows = await earlierRowsOf(paths, `(FROM ${endings} WHERE lookup = ${index})`, index);
      const asked = `(SELECT min(position) AS position, min(child) AS child, root AS tag FROM ${step.followed}
        SEMI JOIN ${earlierRows} USING (root, child) GROUP BY root HAVING count(*) = 1)`;
      for await (const rows of reasonsFor(paths.request(step, asked))) {
        for (const { tag, reason } of rows)
          if (reason) add(tag, `Before that, at ${quoted(step.input.name)}: ${reason.text}`);
      }
    }
  });
}

/** SQL for the `root` and id (`child`) of the rows that these endings came from, back to a step's output. */
async function earlierRowsOf({ flow, steps }: RowPaths, endings: string, first: number): Promise<string> {
  const found: string[] = [];
  const known = (): string => union(found, "0 AS root, 0 AS child");
  for (let index = steps.length - 1; index > first; index--) {
    const parents = `SELECT root, parent AS child FROM ${steps[index].followed} SEMI JOIN`;
    const table = await flow.scratch.table(
      `${parents} (FROM ${endings} WHERE step = ${index}) USING (root, position) UNION ${parents} ${known()} USING (root, child)`,
    );
    found.push(`FROM ${table}`);
  }
  return known();
}

/** Whether a step only aggregates rows for a join, which gets the rows themselves by another way. */
function isSideCalculation({ steps, route, flow }: RowPaths, { doubt, input: { name } }: PathStep): boolean {
  if (doubt !== "aggregated") return false;
  const { graph } = flow.topology.pipeline;
  const after = graph.downstream([name]);
  return steps.some(({ input: { name: join, passage } }) => {
    if (!after.has(join) || passage.sources.some((source) => after.has(source))) return false;
    const without = reach([name], (step) =>
      graph.successors(step).filter((to) => to !== join && route.hasHop(step, to)),
    );
    return !without.has(route.to);
  });
}
