import { countLabel } from "../../protocol/labels";
import { RowCodec } from "../../store/columns";
import type { RowKey } from "../../engine/passing";
import { quoted } from "../../engine/value-words";
import type { Pairing } from "../lineage/pairing";
import { reasonsFor } from "../lineage/reasons";
import type { TransformInput } from "../lineage/transform-input";
import type { Account } from "./account";
import { NAMED_CASES } from "./oddities";
import { type Place, placeName, rowWithId, type Trail, withKeys } from "./trail";

/** The trail's rows, each with the row of one input that it came from. */
export interface Parents {
  readonly input: TransformInput;
  /** SQL for the `child` with its `root`, and for the `parent` with its `position`. */
  readonly links: string;
}

/** The rows of a lookup that the main rows took their values from. */
export async function lentBy(
  account: Account,
  place: Place,
  { opening }: Trail,
  main: Parents,
  input: TransformInput,
  { own, theirs }: { own: RowKey; theirs: RowKey },
): Promise<Parents> {
  const { flow, received } = input;
  const { scratch, words } = flow;
  const asking = main.input.received;
  const asked = await withKeys(
    scratch,
    `(FROM ${asking.rows} SEMI JOIN ${main.links} ON id = parent)`,
    asking,
    own,
  );
  const offered = await withKeys(scratch, received.rows, received, theirs);
  const links = await scratch.table(
    `SELECT child, root, o.parent, o.position, times FROM ${main.links} m JOIN ${asked} a ON a.id = m.parent
    JOIN (SELECT copy, key, arg_max(id, position) AS parent, max(position) AS position, count(*) AS times FROM ${offered} GROUP BY copy, key) o
      USING (copy, key)`,
  );
  const shared = await scratch.all(
    `SELECT DISTINCT parent, times FROM ${links} WHERE times > 1 ORDER BY parent LIMIT ${NAMED_CASES}`,
  );
  for (const [id, times] of shared) {
    const key = words.at(received.fields, theirs.positions, await rowWithId(flow, received, Number(id)));
    account.finding(
      `Duplicate: ${countLabel(Number(times))} of ${quoted(input.passage.sources[0])} have ${key}, and ${placeName(place)} takes the last.`,
    );
  }
  if (shared.length > 0)
    opening?.mark(`${links} WHERE times > 1`, `several partners at ${quoted(place.name)}`);
  return { input, links };
}

/** Among the candidates, those that the transform says found no partner. Gives SQL for their `child`. */
export async function pointOutMisses(
  account: Account,
  place: Place,
  { opening }: Trail,
  { input, links }: Parents,
  pairing: Pairing,
): Promise<string> {
  const {
    flow: { scratch },
    received,
    passage,
  } = input;
  const columns = new RowCodec(received.fields, [...new Set(passage.decidedBy)]).columnList;
  const keyed = await scratch.table(
    `SELECT child, root, position, min(position) OVER (PARTITION BY copy, ${columns}) AS tag
    FROM ${links} JOIN ${received.rows} USING (position)`,
  );
  const asked = `(SELECT tag AS position, min(child) AS child, tag FROM ${keyed} WHERE position = tag GROUP BY tag)`;
  const reasons = await scratch.fill("tag BIGINT, reason VARCHAR", async (add) => {
    if (!(await scratch.has(keyed))) return;
    for await (const visits of reasonsFor({
      input,
      ...pairing,
      asked,
      naming: { key: [], name: () => "another row" },
    }))
      for (const { tag, reason } of visits) if (reason) add(tag, reason.text);
  });
  const missed = `(FROM ${keyed} JOIN ${reasons} USING (tag))`;
  const found = await scratch.all(
    `SELECT reason, count(DISTINCT child) AS rows, count(*) OVER (), sum(count(DISTINCT child)) OVER () FROM ${missed}
    GROUP BY reason ORDER BY rows DESC, min(tag) LIMIT ${NAMED_CASES}`,
  );
  const start = (count: number): string => `Missed: ${countLabel(count)} at ${placeName(place)}`;
  for (const [reason, count] of found) account.finding(`${start(Number(count))}. ${reason}`);
  const [, , keys = 0, total = 0] = found.at(0) ?? [];
  const rest = found.reduce((count, [, rows]) => count - Number(rows), Number(total));
  if (rest > 0)
    account.finding(`${start(rest)}, with ${countLabel(Number(keys) - found.length, "other key")}.`);
  if (found.length > 0) opening?.mark(missed, `no partner at ${quoted(place.name)}`);
  return missed;
}
