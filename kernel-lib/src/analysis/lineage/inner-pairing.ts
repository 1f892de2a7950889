import { quoted } from "../../engine/value-words";
import { unlessFaulty } from "../../errors";
import { sqlText } from "../../system/duckdb";
import type { Analysis } from "./analysis";
import { type InnerRun, lookInside } from "./inside";
import { findLosses } from "./losses";
import { pair, type Pairer } from "./pairing";
import { Route } from "./plan";
import { RowPaths } from "./row-paths";
import { union } from "./scratch";

/** Pairs the rows of a mapping or an executor by following them through its pipeline, where that can be done. */
export function pairerOf(analysis: Analysis): Pairer {
  const pairer: Pairer = async (input, key) => {
    const { flow, name, received, outputs, passage } = input;
    const { handing } = passage;
    if (!handing) return pair(input, key);
    const copies = outputs.find(({ id }) => id.peer !== undefined && id.peer === handing.copiesTo);
    const isUntold = outputs.some(
      (stream) =>
        stream !== copies &&
        stream.id.peer !== handing.resultsTo &&
        stream.count > 0 &&
        flow
          .linksOutOf(name)
          .some(
            (link) =>
              link.stream === stream &&
              flow.outputs(link.to).length > 0 &&
              flow.linksOutOf(link.to).length > 0,
          ),
    );
    const inside = isUntold
      ? "it also gives rows about its runs"
      : await lookInside(analysis, input, handing);
    if (typeof inside === "string") return pair(input, key);

    const [made, reasons]: string[][] = [[], []];
    for (const run of inside.runs) {
      const followed = await followThrough(
        run,
        key?.map((position) => handing.names[position]) ?? [],
        pairer,
      );
      if (!followed) return pair(input, key);
      made.push(`SELECT root + ${run.firstInput} AS position, id AS child
        FROM ${followed.arrivals} a JOIN ${inside.results.places} r ON r.position = a.position + ${run.firstResult}`);
      reasons.push(`SELECT root + ${run.firstInput} AS position, reason FROM ${followed.reasons}`);
    }
    if (copies) made.push(`SELECT n AS position, id AS child FROM ${copies.rows}`);
    return {
      pairs: await flow.scratch.table(
        `SELECT position, id AS parent, child FROM ${received.places} LEFT JOIN ${union(made, "")} USING (position)`,
      ),
      reasons: await flow.scratch.table(`FROM ${union(reasons, "")}`),
    };
  };
  return pairer;
}

/** SQL for the `position` among the results of each `root` that arrives, and for the `reason` of each other one. */
async function followThrough(
  { flow, file, entry, exit, inputCount, results }: InnerRun,
  key: readonly string[],
  pairer: Pairer,
): Promise<{ arrivals: string; reasons: string } | undefined> {
  const route =
    entry !== undefined && exit !== undefined && unlessFaulty(() => new Route(flow.topology, entry, exit));
  if (!route) {
    // All that a run gives for a single row comes from that row.
    if (inputCount > 1 && results.count > 0) return undefined;
    const reason = sqlText(`Its run of ${file} gives no row back.`);
    return {
      arrivals: `(SELECT 0 AS root, position FROM ${results.places})`,
      reasons: `(SELECT range AS root, ${reason} AS reason FROM range(${results.count > 0 ? 0 : inputCount}))`,
    };
  }
  const paths = new RowPaths(flow, route, key, true);
  await paths.follow(() => {}, pairer);
  const arrivals = await flow.scratch.table(`SELECT root, position FROM ${paths.arrivals}`);
  const { lost, unfollowed } = await findLosses(paths, arrivals);
  if (unfollowed.size > 0) return undefined;
  const [before, after] = `In ${file}, at ${quoted("\n")}: `.split("\n").map(sqlText);
  return {
    arrivals,
    reasons: `(SELECT root, ${before} || step || ${after} || reason AS reason FROM ${lost})`,
  };
}
