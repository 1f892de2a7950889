import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { positionsWhere } from "../../collections";
import { defused, headerLine, quotedCell } from "../../formats/csv-cells";
import { InstantColumn, timestampOf } from "../../formats/features/instant-column";
import { Geometry } from "../../geometry/geometry";
import { countLabel } from "../../protocol/labels";
import { isTextType } from "../../protocol/row-filter";
import { isTemporal } from "../../values/field";
import { jsonRowWriter } from "../../values/json-row";
import { zonedText } from "../../values/local-time";
import { type Row, Unconverted, type Value } from "../../values/value";
import type { Exporter, ExportRequest } from "./exporter";

function writeLines(
  { batches, path, signal }: ExportRequest,
  head: string,
  line: (row: Row) => string,
): Promise<void> {
  async function* blocks(): AsyncGenerator<string> {
    yield head;
    for await (const rows of batches()) yield rows.map(line).join("");
  }
  return pipeline(blocks, createWriteStream(path), { signal });
}

export const jsonLines: Exporter = {
  extensions: ["jsonl", "ndjson"],
  async write(request) {
    const { fields, timeZone } = request.info;
    const toJson = jsonRowWriter(fields);
    const zoned = (value: Value): Value => {
      const instant = timestampOf(value);
      return instant ? zonedText(instant, timeZone) : value;
    };
    await writeLines(request, "", (row) => `${toJson(row.map(zoned))}\n`);
    return [];
  },
};

export const csv: Exporter = {
  extensions: ["csv"],
  async write(request) {
    const { fields } = request.info;
    const columns = await instantColumns(request);
    let formulas = fields.filter(({ name }) => defused(name) !== name).length;
    const line = (row: Row): string => {
      const cells = row.map((value, field) => {
        if (value === null) return "";
        const { type } = fields[field];
        const text = columns[field].textOf(value);
        const isFreeText =
          isTextType(type) || type === "Binary" || value instanceof Geometry || value instanceof Unconverted;
        // Readers choose a column's type by how its numbers are spelt.
        if (!isFreeText) return type === "Number" && /^-?\d+$/.test(text) ? `${text}.0` : text;
        const safe = defused(text);
        if (safe !== text) formulas++;
        return quotedCell(safe);
      });
      return `${cells.join(",")}\r\n`;
    };
    // Without the byte-order mark, Excel misreads every accent.
    await writeLines(request, `\ufeff${headerLine(fields)}\r\n`, line);
    return formulas > 0
      ? [`${countLabel(formulas, "text")} got a ' so that a spreadsheet runs no formula.`]
      : [];
  },
};

/** Reads only as far as a field may still be one of days. */
async function instantColumns({ info, batches }: ExportRequest): Promise<InstantColumn[]> {
  const columns = info.fields.map(() => new InstantColumn(info.timeZone));
  const times = positionsWhere(info.fields, ({ type }) => isTemporal(type));
  for await (const rows of times.length > 0 ? batches() : []) {
    for (const position of times) for (const row of rows) columns[position].add(row[position]);
    if (times.every((position) => columns[position].hasTime)) break;
  }
  return columns;
}
