import { gunzipSync, gzipSync } from "node:zlib";
import { messageOf } from "../errors";
import { DataInput, DataOutput, TruncatedRows } from "../formats/hop-rows/java-data";
import { readRowLayout } from "../formats/hop-rows/reader";
import { writeRowLayout } from "../formats/hop-rows/writer";
import { Geometry } from "../geometry/geometry";
import { readGeometry } from "../geometry/read";
import { errorCode } from "../system/file-errors";
import { valueText } from "../values/cell-text";
import type { Field, ValueEnvironment } from "../values/field";
import { type Row, Unconverted, type Value } from "../values/value";
import { newSetMeta, type SetMeta, type StoredData } from "./documents";

/** One sample, or one figure of a profile. */
export interface DataSet {
  readonly meta: SetMeta;
  readonly fields: readonly Field[];
  readonly rows: readonly Row[];
}

export interface ExecutionData extends Omit<StoredData, "setMetaData" | "rowsBinaryGzipBase64Encoded"> {
  readonly sets: readonly DataSet[];
  /** Why some sets are missing. */
  readonly fault?: string;
}

const MAX_ROW_BYTES = 512 * 1024 ** 2;

export function decodeData(stored: StoredData, environment: ValueEnvironment): ExecutionData {
  const { setMetaData, rowsBinaryGzipBase64Encoded: encoded, ...head } = stored;
  const sets: DataSet[] = [];
  if (!encoded) return { ...head, sets };
  try {
    const input = new DataInput(
      gunzipSync(Buffer.from(encoded, "base64"), { maxOutputLength: MAX_ROW_BYTES }),
    );
    for (let count = input.int(); count > 0; count--) {
      const setKey = readUtf(input);
      const { fields, readRow } = readRowLayout(input, environment);
      const rows: Row[] = [];
      for (let left = input.int(); left > 0; left--) rows.push(readRow(input));
      sets.push({ meta: newSetMeta({ ...setMetaData[setKey], setKey }), fields, rows });
    }
    return { ...head, sets };
  } catch (error) {
    const reason = errorCode(error) === "ERR_BUFFER_TOO_LARGE" ? "they exceed 512 MiB" : messageOf(error);
    // Sets have no length, so none after the faulty one can be found.
    return { ...head, sets, fault: `Only ${sets.length} of its sets of rows can be read: ${reason}` };
  }
}

export function encodeData(data: ExecutionData, timeZone: string): StoredData {
  const { executionType, parentId, ownerId, finished, collectionDate, dataSetMeta, sets } = data;
  const output = new DataOutput();
  output.int(sets.length);
  for (const { meta, fields, rows } of sets.map((set) => storable(set, timeZone))) {
    output.utf(meta.setKey);
    const writeRow = writeRowLayout(output, fields);
    output.int(rows.length);
    rows.forEach(writeRow);
  }
  return {
    executionType,
    parentId,
    ownerId,
    finished,
    collectionDate,
    dataSetMeta: dataSetMeta && newSetMeta(dataSetMeta),
    setMetaData: Object.fromEntries(sets.map(({ meta }) => [meta.setKey, newSetMeta(meta)])),
    rowsBinaryGzipBase64Encoded: gzipSync(output.bytes).toString("base64"),
  };
}

/** Hop's rows cannot hold a malformed value, so its column becomes text. */
function storable({ meta, fields, rows }: DataSet, timeZone: string): DataSet {
  const isMalformed = (value: Value): boolean =>
    value instanceof Unconverted || (value instanceof Geometry && "error" in readGeometry(value));
  const asText = fields.map((_, index) => rows.some((row) => isMalformed(row[index])));
  return {
    meta,
    fields: fields.map((field, index) => (asText[index] ? { name: field.name, type: "String" } : field)),
    rows: rows.map((row) => row.map((value, index) => (asText[index] ? valueText(value, timeZone) : value))),
  };
}

/** Java's modified UTF-8, after a count of two bytes. */
function readUtf(input: DataInput): string {
  const byte = (): number => {
    if (input.atEnd) throw new TruncatedRows();
    return input.bytes[input.position++];
  };
  const length = byte() * 256 + byte();
  let text = "";
  for (const end = input.position + length; input.position < end;) {
    const first = byte();
    let unit = first < 0x80 ? first : ((first & (first < 0xe0 ? 0x1f : 0x0f)) << 6) | (byte() & 0x3f);
    if (first >= 0xe0) unit = (unit << 6) | (byte() & 0x3f);
    text += String.fromCharCode(unit);
  }
  return text;
}
