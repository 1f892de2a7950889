import { InspectorError } from "../../errors";
import { secretMask } from "../../pipeline/secret-text";
import type { StoredLayer } from "../../query/query-service";
import { StoreReader } from "../../store/store-reader";
import { Database } from "../../system/duckdb";
import type { Field } from "../../values/field";
import { indexOfField } from "../../values/fields";
import { portableText } from "../../values/json-row";
import { Unconverted, type Value } from "../../values/value";

const ID_NAME = /(^|[^a-z])(t_)?(id|fid|gid|oid|uuid|key|nr|no|code)$/i;
const KEY_TYPES = ["UUID", "Integer", "String", "BigNumber", "Timestamp", "Date", "Number", "Boolean"];
const MAX_TEXT_LENGTH = 200;

export interface RowKeyRequest {
  readonly layer: StoredLayer;
  readonly row: number;
  /** How many of the layer's first fields are those of the pipeline's stream. */
  readonly fieldCount: number;
  readonly secrets: readonly string[];
  readonly workFolder: string;
}

export type KeyValue = string | number | boolean | null;

/** Values that pick a row out of its layer: those of a unique field if there is one, best one named like an id. */
export async function keyOfRow(
  { layer: { info, store }, row: number, fieldCount, secrets, workFolder }: RowKeyRequest,
  signal: AbortSignal,
): Promise<[string, KeyValue][]> {
  const database = await Database.open({ workFolder, memoryMiB: 256, threads: 1 });
  try {
    const reader = new StoreReader(database, store);
    const { fields } = store;
    const [row] = await reader.fetch([number], undefined, signal);
    const mask = secretMask(secrets);
    const isUsable = ({ name, type }: Field, position: number): boolean => {
      const value = row[position];
      const text = value === null ? "" : portableText(value);
      if (value instanceof Unconverted || text.length > MAX_TEXT_LENGTH || mask(text) !== text) return false;
      return (
        KEY_TYPES.includes(type) &&
        indexOfField(fields, name) === position &&
        !info.geometryFields.includes(position)
      );
    };
    const rank = (position: number): number =>
      KEY_TYPES.indexOf(fields[position].type) + (ID_NAME.test(fields[position].name) ? 0 : KEY_TYPES.length);
    const candidates = [...Array(fieldCount).keys()]
      .filter((position) => isUsable(fields[position], position))
      .sort((a, b) => rank(a) - rank(b));
    if (candidates.length === 0)
      throw new InspectorError("The row has no text, number or date to be found by.");

    const entries = (positions: number[]): [string, KeyValue][] =>
      positions.map((position) => [fields[position].name, keyValue(row[position])]);
    const table = reader.table();
    const rowsLike = (positions: number[]): Promise<number> => {
      const tests = positions.map((position) => `a.c${position} IS NOT DISTINCT FROM b.c${position}`);
      return database.count(
        `SELECT count(*) FROM ${table} a, ${table} b WHERE b.n = ${number} AND ${tests.join(" AND ")}`,
        signal,
      );
    };
    for (const position of candidates) {
      const isId =
        rank(position) < KEY_TYPES.length && row[position] !== null && (await rowsLike([position])) === 1;
      if (
        isId ||
        (await database.count(`SELECT count(DISTINCT c${position}) FROM ${table}`, signal)) ===
          reader.rowCount
      )
        return entries([position]);
    }
    let [chosen, alike]: [number[], number] = [[], Infinity];
    for (const position of candidates) {
      const count = alike > 1 ? await rowsLike([...chosen, position]) : alike;
      if (count < alike) [chosen, alike] = [[...chosen, position], count];
    }
    return entries(chosen);
  } finally {
    database.close();
  }
}

/** A number stays text unless JavaScript holds it exactly. */
function keyValue(value: Value): KeyValue {
  if (value === null || typeof value === "boolean") return value;
  const text = portableText(value);
  const isNumber = typeof value === "bigint" || typeof value === "number";
  return isNumber && Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}
