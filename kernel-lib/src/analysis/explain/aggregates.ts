import { totalCount } from "../../engine/passage";
import type { Aggregation, Grouping } from "../../engine/passing";
import { countLabel } from "../../protocol/labels";
import { valueColumn } from "../../store/column-sql";
import { InputRows } from "../lineage/input-rows";
import type { TransformInput } from "../lineage/transform-input";
import type { Account } from "./account";
import { pointOutDuplicates, pointOutOutliers } from "./oddities";
import { Opening } from "./opening";
import { type Place, placeName, rowWithId, type Trail, withKeys } from "./trail";

/** Goes on with the rows that these fields were aggregated from. Says whether they could be told. */
export async function openAggregate(
  account: Account,
  place: Place,
  trail: Trail,
  { input, grouping }: { input: TransformInput; grouping: Grouping },
  goOn: (trail: Trail) => Promise<void>,
): Promise<boolean> {
  const { flow, received, passage } = input;
  const { scratch, words } = flow;
  const { output } = place;
  const { rows, positions, depth } = trail;
  const aggregations = positions.map((position) => grouping.aggregates?.[position]);
  const members = await membersOf(
    place,
    trail,
    input,
    grouping,
    aggregations.map((each) => each?.span),
  );
  if (!members) return false;
  const reads = positions.map((position) => input.fieldsBehind(output.links[0].stream, position));
  const chief = Math.max(0, aggregations.findIndex(Boolean));
  const opening = await Opening.of(account.analysis, received, members, reads[chief]?.at(-1));
  const [[lead]] = await scratch.all(`SELECT min(id) FROM ${opening.ranked} WHERE root = 0`);
  const inner = {
    rows: { sql: `(SELECT id, root FROM ${opening.ranked})`, count: opening.count, lead: Number(lead) },
    opening,
  };

  const example = await rowWithId(flow, output, rows.lead);
  const extent =
    countLabel(inner.rows.count) +
    (rows.count > 1 && passage.match === "group" ? ` in ${countLabel(rows.count, "group")}` : "");
  for (const [at, position] of positions.entries()) {
    const { name } = output.fields[position];
    const isKey = reads[at].length === 1 && grouping.positions.includes(reads[at][0]);
    const from = reads[at].map((read) => received.fields[read].name).join(" and ");
    const what = aggregations[at]?.words ?? (isKey ? "the key of the group" : `taken from ${from}`);
    const value = words.of(example[position]);
    if (aggregations[at] || !isKey || positions.length === 1)
      account.step(
        place,
        depth,
        rows.count > 1
          ? `${name} is ${what}, over ${extent}, such as ${value}`
          : `${name} = ${value} is ${what}, over ${extent}`,
      );
  }
  if (positions.length === 0) account.step(place, depth, `its rows stand for ${extent}`);
  if (inner.rows.count === 0) return true;

  const title = `Rows of ${output.fields[positions[chief]]?.name ?? place.name}`;
  account.layers.push({ flow, write: () => opening.layer(title, aggregations[chief]?.addsUp ?? false) });
  const next: Trail = { ...inner, positions: [...new Set(reads.flat())], depth, isCounted: true };
  await goOn(next);
  // What was found nearer to its cause is not told again.
  const streams = InputRows.of([...new Set(received.links.map(({ stream }) => stream))]);
  const before: Place = { ...place, output: streams };
  if (opening.duplicates.size === 0 && !opening.hasOwnSourceRows)
    await pointOutDuplicates(account, before, next);
  const subjects = new Set(reads.flatMap((read, at) => (aggregations[at] ? read : [])));
  for (const subject of opening.hasOutliers ? [] : subjects)
    await pointOutOutliers(account, before, next, subject, opening.ranked);
  for (const [at, aggregation] of aggregations.entries())
    if (aggregation?.skipsNulls && reads[at].length > 0)
      await pointOutNulls(account, before, opening, reads[at][0], aggregation);
  return true;
}

async function pointOutNulls(
  account: Account,
  place: Place,
  opening: Opening,
  position: number,
  { words }: Aggregation,
): Promise<void> {
  const nulls = `(FROM ${opening.ranked} WHERE ${valueColumn(position)} IS NULL)`;
  const count = await place.frame.flow.scratch.count(nulls);
  if (count === 0) return;
  account.finding(`Null: ${placeName(place)} leaves ${countLabel(count)} without a value out of ${words}.`);
  opening.mark(nulls, "null, left out");
}

/** SQL for the ids of the input rows that count for the trail's rows. */
async function membersOf(
  { output }: Place,
  { rows }: Trail,
  { flow, name, received, passage }: TransformInput,
  grouping: Grouping,
  spans: readonly Aggregation["span"][],
): Promise<string | undefined> {
  const { scratch } = flow;
  const isOneGroup =
    passage.match === "group" && totalCount(flow.outputs(name)) === 1 && flow.topology.copies(name) === 1;
  if (received.count === 0 || (isOneGroup && grouping.ignoredBy === undefined)) return received.places;
  if (!received.isOrdered && grouping.inRuns) return undefined;
  const keyed = await withKeys(scratch, received.rows, received, grouping);
  const runs = `(SELECT id, position, copy, sum(starts) OVER (ORDER BY position) - 1 AS run FROM (
    SELECT *, (row(copy, key) IS DISTINCT FROM lag(row(copy, key)) OVER (ORDER BY position))::INT AS starts FROM ${keyed}))`;
  const wanted = `(SELECT position FROM ${output.places} SEMI JOIN ${rows.sql} USING (id))`;
  let members: string;
  if (passage.match !== "group") {
    if (output.count !== received.count) return undefined;
    const table = await scratch.table(`FROM ${runs}`);
    const own = `(FROM ${table} SEMI JOIN ${wanted} USING (position))`;
    const queries = spans.map((span) =>
      span && span[0] === span[1]
        ? `SELECT id FROM ${table} m SEMI JOIN ${own} w ON m.run = w.run AND m.position = w.position + ${span[0]}`
        : `SELECT id FROM ${table} m JOIN (SELECT run, max(position) AS last FROM ${own} GROUP BY run) USING (run)
          WHERE ${span ? `position <= last + ${span[1]}` : "true"}`,
    );
    members = `(${queries.join(" UNION ")})`;
  } else if (grouping.inRuns && (await groupCount()) !== output.count) {
    members = `(SELECT id FROM ${runs} SEMI JOIN ${wanted} w ON run = w.position)`;
  } else {
    const positions = grouping.positions.map((from) => passage.columns?.[from] as number);
    const keys = await withKeys(scratch, `(FROM ${output.rows} SEMI JOIN ${rows.sql} USING (id))`, output, {
      ...grouping,
      positions,
    });
    members = `(SELECT id FROM ${keyed} SEMI JOIN ${keys} USING (copy, key))`;
  }
  if (grouping.ignoredBy === undefined) return members;
  return `(SELECT id FROM ${received.rows} SEMI JOIN ${members} USING (id) WHERE ${valueColumn(grouping.ignoredBy)} IS NOT true)`;

  function groupCount(): Promise<number> {
    return scratch.count(`(SELECT DISTINCT copy, key FROM ${keyed})`);
  }
}
