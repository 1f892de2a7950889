import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { countLabel } from "../../protocol/labels";
import { isTextType } from "../../protocol/row-filter";
import { Geometry } from "../../geometry/geometry";
import { fieldKeys, jsonRowWriter, portableText } from "../../values/json-row";
import { type Row, Unconverted } from "../../values/value";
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
    const toJson = jsonRowWriter(request.info.fields);
    await writeLines(request, "", (row) => `${toJson(row)}\n`);
    return [];
  },
};

/** Also after a semicolon or line break: a spreadsheet that expects another separator starts a cell there. */
const FORMULA_START = /^(?=[\t\r]|\s*[=+\-@＝＋－＠])|(?<=[;\t\r\n])(?=[=@]|[+-][^;\r\n]{0,100}[(|])/g;

export const csv: Exporter = {
  extensions: ["csv"],
  async write(request) {
    const { fields } = request.info;
    let defused = 0;
    const textCell = (text: string): string => {
      const safe = text.replace(FORMULA_START, "'");
      if (safe !== text) defused++;
      // Quotes also tell the empty string from null.
      return /^$|[",;\t\r\n]|^\s|\s$/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
    };
    const line = (row: Row): string => {
      const cells = row.map((value, field) => {
        if (value === null) return "";
        const { type } = fields[field];
        const isFreeText =
          isTextType(type) || type === "Binary" || value instanceof Geometry || value instanceof Unconverted;
        return isFreeText ? textCell(portableText(value)) : portableText(value);
      });
      return `${cells.join(",")}\r\n`;
    };
    // Without the byte-order mark, Excel misreads every accent.
    await writeLines(request, `\ufeff${fieldKeys(fields).map(textCell).join(",")}\r\n`, line);
    return defused > 0
      ? [`${countLabel(defused, "text")} got a ' so that a spreadsheet runs no formula.`]
      : [];
  },
};
