import { InspectorError } from "../../errors";
import { secretMask } from "../../pipeline/secret-text";
import type { StoredLayer } from "../../query/query-service";
import { valueColumn } from "../../store/column-sql";
import { StoreReader } from "../../store/store-reader";
import { Database } from "../../system/duckdb";
import { type Field, indexOfField } from "../../values/field";
import { portableText } from "../../values/json-row";
import { Unconverted, type Value } from "../../values/value";

export const ID_NAME = /(^|[^a-z])(t_)?(id|fid|gid|oid|uuid|key|nr|no|code)$/i;
const KEY_TYPES = ["UUID", "Integer", "String", "BigNumber", "Timestamp", "Date", "Number", "Boolean"];
const MAX_TEXT_LENGTH = 200;

export interface RowKeyRequest {
  readonly layer: StoredLayer;
  readonly row: number;
  /** How many of the layer's first fields are those of the pipeline's stream. */
  readonly fieldCount: number;
  /** The row must be the first match in its whole stream, of which the layer may have picked only some rows. */
  readonly mustBeFirst?: boolean;
  readonly secrets: readonly string[];
  readonly workFolder: string;
}

export type KeyValue = string | number | boolean | null;

/** Values that pick a row out of its layer: those of a unique field if there is one, best one named like an id. */
export async function keyOfRow(
  { layer: { info, store }, row: number, fieldCount, mustBeFirst, secrets, workFolder }: RowKeyRequest,
  signal: AbortSignal,
): Promise<[string, KeyValue][]> {
  using database = await Database.open({ workFolder, memoryMiB: 256, threads: 1 });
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

  const isId = (position: number): boolean => rank(position) < KEY_TYPES.length && row[position] !== null;
  const { kind, sampling } = info;
  const isPicked = kind === "derived" || (sampling && (sampling.mode !== "first" || sampling.condition));
  const key =
    mustBeFirst && isPicked
      ? candidates.sort((a, b) => a - b)
      : await smallestKey(database, reader, number, candidates, isId, signal);
  return key.map((position) => [fields[position].name, keyValue(row[position])]);
}

/** The first candidate that is unique, or as an id is this row's alone; or else as many as narrow the rows down. */
async function smallestKey(
  database: Database,
  reader: StoreReader,
  row: number,
  candidates: readonly number[],
  isId: (position: number) => boolean,
  signal: AbortSignal,
): Promise<number[]> {
  const table = reader.table();
  const rowsLike = (positions: number[]): Promise<number> => {
    const tests = positions.map(
      (position) => `a.${valueColumn(position)} IS NOT DISTINCT FROM b.${valueColumn(position)}`,
    );
    return database.count(
      `SELECT count(*) FROM ${table} a, ${table} b WHERE b.n = ${row} AND ${tests.join(" AND ")}`,
      signal,
    );
  };
  for (const position of candidates) {
    if (isId(position) && (await rowsLike([position])) === 1) return [position];
    const distinct = await database.count(
      `SELECT count(DISTINCT ${valueColumn(position)}) FROM ${table}`,
      signal,
    );
    if (distinct === reader.rowCount) return [position];
  }
  const chosen: number[] = [];
  let alike = Infinity;
  for (const position of candidates) {
    const count = await rowsLike([...chosen, position]);
    if (count < alike) chosen.push(position);
    alike = Math.min(alike, count);
    if (alike === 1) break;
  }
  return chosen;
}

/** A number stays text unless JavaScript holds it exactly. */
function keyValue(value: Value): KeyValue {
  if (value === null || typeof value === "boolean") return value;
  const text = portableText(value);
  const isNumber = typeof value === "bigint" || typeof value === "number";
  return isNumber && Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}
