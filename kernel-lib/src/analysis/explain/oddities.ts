// What a person who doubts a total would look for among its rows.
import { listed } from "../../engine/value-words";
import { countLabel, countText } from "../../protocol/labels";
import { valueColumn } from "../../store/column-sql";
import { RowCodec } from "../../store/columns";
import { isNumericType } from "../../values/field";
import type { InputRows } from "../lineage/input-rows";
import { ID_NAME } from "../lineage/row-key";
import type { Scratch } from "../lineage/scratch";
import type { Account } from "./account";
import { doubleSql } from "./opening";
import { type Place, placeName, rowsIn, rowWithId, type Trail } from "./trail";

/** How many cases of a kind are named. The others are counted, and all are noted in the layer. */
export const NAMED_CASES = 3;
/** A value is far from the rest if it is this many times the next one. */
const FAR = 3;
const MOST_FAR_VALUES = 1000;

/** Words for where some rows stand, such as "in orders.csv, lines 3 and 9". */
export type Locator = (ids: readonly number[]) => Promise<string>;

/** The field that best tells the rows apart, if one nearly does: the first, or one that is named like an id. */
async function likelyKey(
  scratch: Scratch,
  { fields, rows, count }: InputRows,
): Promise<{ position: number; isUnique: boolean } | undefined> {
  const candidates = [...fields.keys()].filter(
    (at) =>
      ["Integer", "String", "UUID"].includes(fields[at].type) && (at === 0 || ID_NAME.test(fields[at].name)),
  );
  if (candidates.length === 0) return undefined;
  const [counts] = await scratch.all(
    `SELECT ${candidates.map((at) => `count(DISTINCT ${valueColumn(at)})`).join(", ")} FROM ${rows}`,
  );
  const most = Math.max(...counts.map(Number));
  const position = candidates[counts.indexOf(most)];
  // A whole delivery that came twice halves the share of distinct ids.
  const least = ID_NAME.test(fields[position].name) ? 0.5 : 0.75;
  return most >= least * count ? { position, isUnique: most === count } : undefined;
}

/** Rows of the trail that have one key, or without a key the same values throughout. */
export async function pointOutDuplicates(
  account: Account,
  place: Place,
  { rows, opening, isCounted }: Trail,
  locate?: Locator,
): Promise<void> {
  const {
    output,
    frame: { flow },
  } = place;
  const { scratch, words } = flow;
  if (!opening || rows.count < 2) return;
  if (locate && isCounted && rows.count === opening.count) opening.hasOwnSourceRows = true;
  const key = await likelyKey(scratch, output);
  // Rows on the way may be alike only because the fields that told them apart are gone.
  if (key ? key.isUnique : !locate) return;
  const positions = key ? [key.position] : [...output.fields.keys()];
  const columns = new RowCodec(output.fields, positions).valueColumns.map(({ name }) => name).join(", ");
  const groups = await scratch.table(
    `SELECT ${columns}, count(*) AS times, min(id, ${NAMED_CASES})::VARCHAR AS ids, min(id) AS first FROM ${rowsIn(output, rows)}
    ${key ? `WHERE ${columns} IS NOT NULL` : ""} GROUP BY ALL HAVING count(*) > 1`,
  );
  const found = await scratch.all(
    `SELECT times, ids, count(*) OVER () FROM ${groups} ORDER BY times DESC, first LIMIT ${NAMED_CASES}`,
  );
  if (found.length === 0) return;
  for (const [times, list] of found) {
    const ids = JSON.parse(String(list)) as number[];
    const values = words.at(output.fields, positions, await rowWithId(flow, output, ids[0]));
    if (opening.duplicates.has(values)) continue;
    opening.duplicates.add(values);
    const where = locate
      ? `, ${await locate(ids)}${Number(times) > ids.length ? " and further on" : ""}`
      : "";
    const same = key ? `have ${values}` : `are the same in all fields (${values})`;
    account.finding(`Duplicate: ${countLabel(Number(times))} of ${placeName(place)} ${same}${where}.`);
  }
  const more = Number(found[0][2]) - found.length;
  if (more > 0) account.finding(`Duplicate: ${countLabel(more, "more key")} of ${placeName(place)}.`);
  const same = columns.split(", ").map((name) => `r.${name} IS NOT DISTINCT FROM g.${name}`);
  opening.mark(
    `${rows.sql} SEMI JOIN (SELECT id FROM ${output.rows} r SEMI JOIN ${groups} g ON ${same.join(" AND ")}) USING (id)`,
    key ? `duplicate ${output.fields[key.position].name}` : "duplicate row",
  );
}

/** Values of the trail that a gap parts from most of those in `among`, which is SQL for rows with values. */
export async function pointOutOutliers(
  account: Account,
  place: Place,
  { rows, opening }: Trail,
  position: number,
  among: string,
  locate?: Locator,
): Promise<void> {
  const {
    output,
    frame: { flow },
  } = place;
  const { scratch, words } = flow;
  const { name, type } = output.fields[position];
  if (!isNumericType(type) || ID_NAME.test(name)) return;
  const size = `abs(${doubleSql(output.fields, position)})`;
  const [[count, ...lists]] = await scratch.all(
    `SELECT count(*), max(size, ${MOST_FAR_VALUES})::JSON, min(size, ${MOST_FAR_VALUES})::JSON
    FROM (SELECT ${size} AS size FROM ${among} WHERE size > 0)`,
  );
  if (Number(count) < 3) return;
  const [largest, smallest] = lists.map((list) =>
    (JSON.parse(String(list)) as number[]).slice(0, Math.floor(Number(count) / 3) + 1),
  );
  const high = largest.findLastIndex((value, at) => at > 0 && largest[at - 1] >= FAR * value);
  const top = largest[Math.max(0, high)];
  // Small values are often far apart, so the gap must also be wider than the rest's whole range.
  const low = smallest.findLastIndex(
    (value, at) => at > 0 && value / smallest[at - 1] >= Math.max(FAR, top / value),
  );
  if (high < 0 && low < 0) return;
  const bottom = smallest[Math.max(0, low)];
  const far = await scratch.table(
    `SELECT id, ${size} AS size FROM ${rowsIn(output, rows)} WHERE size > '${top}'::DOUBLE OR (size > 0 AND size < '${bottom}'::DOUBLE)`,
  );
  const found = await scratch.all(
    `SELECT min(id), count(*), count(*) OVER () FROM ${far} GROUP BY size ORDER BY size DESC LIMIT ${NAMED_CASES}`,
  );
  if (found.length === 0) return;
  const texts: string[] = [];
  for (const [id, times] of found) {
    const value = words.of((await rowWithId(flow, output, Number(id)))[position]);
    const where = locate ? `, ${await locate([Number(id)])}` : "";
    texts.push(
      times === 1
        ? value + where
        : `${value} (${countLabel(Number(times))}${where && `, the first${where.slice(1)}`})`,
    );
  }
  const more = Number(found[0][2]) - found.length;
  const range = top === bottom ? `have ${top}` : `lie between ${bottom} and ${top}`;
  const values = listed([...texts, ...(more > 0 ? [`${countText(more)} more`] : [])]);
  account.finding(`Far from the rest: at ${placeName(place)}, ${name} = ${values}. The others ${range}.`);
  opening?.mark(`${rows.sql} SEMI JOIN ${far} USING (id)`, `${name} far from the rest`);
  if (opening) opening.hasOutliers = true;
}
