import { join } from "node:path";
import { derivedLayer } from "../../capture/derived-layer";
import type { StoredLayer } from "../../query/query-service";
import { valueColumn } from "../../store/column-sql";
import { RowCodec } from "../../store/columns";
import { asSpaceError } from "../../store/out-of-space";
import { partName } from "../../store/parts";
import { copySql, sealedPart } from "../../store/part-file";
import { createPrivateFolder } from "../../system/private-folder";
import { appendFields, type Field } from "../../values/field";
import type { Analysis } from "../lineage/analysis";
import type { InputRows } from "../lineage/input-rows";

/** A field that an explanation adds to the rows of a stream. */
export interface AddedField extends Field {
  readonly type: "String" | "Integer" | "Number";
  readonly sql: string;
}

const SQL_TYPES = { String: "VARCHAR", Integer: "BIGINT", Number: "DOUBLE" };

export interface Copied {
  readonly title: string;
  /** SQL for rows of the stream, in order and numbered in `n`. */
  readonly from: string;
  readonly count: number;
  readonly added: readonly AddedField[];
}

/** DuckDB copies the rows, so none passes through here. An added field keeps its name, and one of the stream gives way. */
export async function copyLayer(
  analysis: Analysis,
  rows: InputRows,
  { title, from, count, added }: Copied,
): Promise<StoredLayer> {
  const { scratch } = analysis.flow;
  const own = appendFields(added, rows.fields).slice(added.length);
  const fields = [
    ...own.map((field) => ({ ...field, lazy: undefined })),
    ...added.map(({ name, type }) => ({ name, type })),
  ];
  const columns = [
    "n::BIGINT AS n",
    ...new RowCodec(own).valueColumns.map(({ name }) => name),
    ...added.map(({ sql, type }, at) => `(${sql})::${SQL_TYPES[type]} AS ${valueColumn(own.length + at)}`),
    "exact",
  ];
  const folder = await createPrivateFolder(analysis.workFolder, "derived");
  analysis.discardOnFailure(folder);
  const path = join(folder, partName(0));
  await scratch
    .all(copySql(`SELECT ${columns.join(", ")} FROM ${from}`, path, fields.length))
    .catch((error: unknown) => Promise.reject(asSpaceError(error, folder)));
  const parts = [await sealedPart(path, count)];
  const { stream, timeZone, geometryFields, assumedSrid, emptyDiffersFromNull } = rows.links[0].stream.info;
  return derivedLayer(
    {
      stream,
      timeZone,
      geometryFields,
      assumedSrid,
      emptyDiffersFromNull,
      title,
      fields,
      streamFieldCount: own.length,
    },
    { folder, fields, parts },
  );
}
