import { quoted } from "../../engine/value-words";
import { InspectorError, UsageError, withContext } from "../../errors";
import { countLabel, namesLabel } from "../../protocol/labels";
import { comparableSql } from "../../store/column-sql";
import { type Field, indexOfField, isTemporal, requireField } from "../../values/field";
import type { Flow, Stream } from "./flow";
import type { InputRows } from "./input-rows";
import { FINDINGS } from "./losses";
import type { RowPaths } from "./row-paths";

/** The rows of a real table or file, which the pipeline should have filled. */
export interface Target {
  readonly stream: Stream;
  /** Its key fields, if they are not named like the pipeline's. */
  readonly key?: readonly string[];
}

export interface Comparison {
  /** SQL for the arrivals that are in the target. */
  readonly arrivals: string;
  /** Tables of `FINDINGS`. Those of `multiplied` also have how many `times` the target has the row. */
  readonly lost: string;
  readonly multiplied: string;
  /** SQL for the roots that did not arrive, but whose key the target has. */
  readonly present: string;
  readonly notes: string[];
}

interface KeyPair {
  readonly own: number;
  readonly theirs: number;
}

/** Of several writers, the one with most keys that are in the target. */
export async function likeliestEnd(
  flow: Flow,
  ends: ReadonlyMap<string, InputRows>,
  target: Target,
  key: readonly string[],
): Promise<string> {
  const scores: [string, number][] = [];
  for (const [name, end] of ends) {
    const pairs = key.map((field, index) => keyPair(flow, name, end.fields, target, index, [field]));
    if (!pairs.every((pair) => pair !== undefined)) continue;
    const [own, theirs] = keysSql(end.fields, target.stream.fields, pairs);
    const shared = `(SELECT ${own} FROM ${end.rows} r INTERSECT SELECT ${theirs} FROM ${target.stream.rows} r)`;
    scores.push([name, await flow.scratch.count(shared)]);
  }
  const [best, next] = scores.sort((a, b) => b[1] - a[1]);
  if (best && best[1] > (next?.[1] ?? 0)) return best[0];
  throw new UsageError(`Say with "via" which of ${namesLabel([...ends.keys()])} fills the target.`);
}

/** Counts the rows of each key at the end of the paths and in the target. */
export async function compareWithTarget(paths: RowPaths, target: Target): Promise<Comparison> {
  const { flow, end, route, start, startKey } = paths;
  const { scratch } = flow;
  const followed = paths.keys.in(end);
  const pairs = startKey.map((position, index) => {
    const names = [...(followed ? [end.fields[followed[index]].name] : []), start.fields[position].name];
    const pair = keyPair(flow, route.to, end.fields, target, index, names, followed?.[index]);
    if (pair) return pair;
    const advice = `The target has ${namesLabel(target.stream.fields.map(({ name }) => name))}.`;
    throw new UsageError(
      `The key field ${quoted(names[0])} is not both in the rows at ${quoted(route.to)} and in the target. Name the target's key with "toKey". ${advice}`,
    );
  });
  const [own, theirs] = keysSql(end.fields, target.stream.fields, pairs);
  const stored = await scratch.table(
    `SELECT ${theirs} AS key, count(*) AS stored FROM ${target.stream.rows} r GROUP BY ALL`,
  );
  const sent = await scratch.table(
    `SELECT position, key, coalesce(stored, 0) AS stored, count(*) OVER (PARTITION BY key) AS sent,
      row_number() OVER (PARTITION BY key ORDER BY position) AS turn
    FROM (SELECT position, ${own} AS key FROM ${end.rows} r) LEFT JOIN ${stored} USING (key)`,
  );
  const all = await scratch.table(`FROM ${paths.arrivals} JOIN ${sent} USING (position)`);
  const findings = (rows: string): Promise<string> =>
    scratch.fill(`${FINDINGS}, times BIGINT`, async (add) => {
      const from = `${end.rows} JOIN (SELECT * EXCLUDE (id) FROM ${rows}) USING (position)`;
      for await (const batch of scratch.read(from, {
        codec: end.codec,
        columns: ["root", "sent", "stored"],
      })) {
        for (const { row, cells } of batch) {
          const [root, sentCount, storedCount] = cells as number[];
          const key = flow.words.at(
            end.fields,
            pairs.map((pair) => pair.own),
            row,
          );
          const facts = `This run brings ${countLabel(sentCount)} with ${key} to ${quoted(route.to)}, and the target has ${storedCount || "none"}.`;
          add(root, route.to, `${facts} Nothing was written, so we do not know why.`, storedCount);
        }
      }
    });
  const oncePerRoot = "row_number() OVER (PARTITION BY root ORDER BY position) = 1";
  const unsent = `(FROM ${stored} ANTI JOIN ${sent} USING (key))`;
  const [startKeySql] = keysSql(
    start.fields,
    target.stream.fields,
    pairs.map((pair, index) => ({ ...pair, own: startKey[index] })),
  );
  const isSameKey = paths.keys.isUnchanged && pairs.every((pair, index) => pair.own === followed?.[index]);
  const present = await scratch.table(
    `SELECT root FROM (SELECT position AS root, ${startKeySql} AS key FROM ${start.rows} r WHERE ${isSameKey})
      ANTI JOIN ${all} USING (root) JOIN ${unsent} USING (key)
    QUALIFY row_number() OVER (PARTITION BY key ORDER BY root) <= stored`,
  );
  const presentCount = await scratch.count(present);
  return {
    arrivals: `(SELECT root, position, id FROM ${all} WHERE turn <= stored)`,
    lost: await findings(
      `(FROM ${all} QUALIFY bool_and(turn > stored) OVER (PARTITION BY root) AND ${oncePerRoot})`,
    ),
    multiplied: await findings(`(FROM ${all} WHERE stored > sent QUALIFY ${oncePerRoot})`),
    present,
    notes:
      presentCount > 0
        ? [
            `The target has the keys of ${countLabel(presentCount)} that this run does not bring to ${quoted(route.to)}. Those are not lost.`,
          ]
        : [],
  };
}

/** `names` are what a key field was called, the latest first, and `followed` is where it is now. */
function keyPair(
  flow: Flow,
  writer: string,
  fields: readonly Field[],
  target: Target,
  index: number,
  names: readonly string[],
  followed?: number,
): KeyPair | undefined {
  const columns = columnsOf(flow, writer);
  const isSame = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();
  const written = names.flatMap((name) => [
    ...columns.filter(({ field }) => isSame(field, name)).flatMap(({ column }) => column ?? []),
    name,
  ]);
  const given = target.key?.[index];
  const theirs = given
    ? withContext("The target", () => requireField(target.stream.fields, given))
    : written.map((name) => indexOfField(target.stream.fields, name)).find((position) => position >= 0);
  if (theirs === undefined) return undefined;
  const { name, type } = target.stream.fields[theirs];
  const named = indexOfField(fields, columns.find(({ column }) => isSame(column, name))?.field ?? name);
  const own = named >= 0 ? named : (followed ?? indexOfField(fields, names[0]));
  if (own < 0) return undefined;
  if (isTemporal(fields[own].type) === isTemporal(target.stream.fields[theirs].type)) return { own, theirs };
  throw new InspectorError(
    `The ${fields[own].type} ${quoted(fields[own].name)} cannot be compared with the target's ${type} ${quoted(name)}.`,
  );
}

/** The fields that a database writer stores under other names. */
function columnsOf(flow: Flow, writer: string): { column?: string; field?: string }[] {
  const { settings } = flow.topology.pipeline.graph.get(writer);
  const listed = settings.flag("specify_fields") ? settings.children("fields/field") : [];
  return [
    ...listed.map((line) => ({ column: line.text("column_name"), field: line.text("stream_name") })),
    ...settings
      .children("lookup/value")
      .map((line) => ({ column: line.text("name"), field: line.text("rename") })),
  ];
}

/** For both sides, SQL for the key of the table `r`. It is never null. */
function keysSql(
  own: readonly Field[],
  theirs: readonly Field[],
  pairs: readonly KeyPair[],
): [string, string] {
  const list = (texts: string[]): string => `to_json([${texts.join(", ")}])::VARCHAR`;
  return [
    list(pairs.map((pair) => comparableSql(own[pair.own], pair.own, theirs[pair.theirs], "r"))),
    list(pairs.map((pair) => comparableSql(theirs[pair.theirs], pair.theirs, own[pair.own], "r"))),
  ];
}
