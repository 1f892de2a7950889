import { type Options, parse } from "csv-parse";
import { parse as parseText } from "csv-parse/sync";
import { pipeline, Readable } from "node:stream";
import { InspectorError, messageOf } from "../../errors";
import { errorCode } from "../../system/file-errors";
import { FILE_LIMITS, inBatches, tooLarge } from "../features/reading";
import { textChunks } from "../features/text-file";
import type { DataTable, OpenRequest } from "./data-table";
import { gridTable } from "./grid-table";
import { type Cells, filledCount, mostCommon } from "./table-bounds";

/** Of two that fit equally well the first wins, since commas also occur in numbers and in text. */
const SEPARATORS = ["\t", ";", "|", ","];
/** For a file of one column. */
const NO_SEPARATOR = "\x1f";
const PROBED_ROWS = 200;
/** Excel's way of naming the separator, in a line of its own. */
const SEPARATOR_LINE = /^"?sep=(.)"?\r?\n/i;

const DIALECT: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
  max_record_size: FILE_LIMITS.featureBytes,
};

export async function openCsv(request: OpenRequest): Promise<DataTable> {
  const { path, encoding } = request;
  let head = "";
  for await (head of textChunks(path, encoding)) break;
  if (head.includes("\0")) {
    throw new InspectorError(
      `${path} is no text, or is UTF-16 without a byte-order mark. For that, give encoding: "UTF-16LE".`,
    );
  }
  const declared = SEPARATOR_LINE.exec(head)?.[1];
  const separator = request.separator?.replace("\\t", "\t") ?? declared ?? separatorOf(head);

  async function* records(): AsyncGenerator<Cells> {
    const parser = parse({ ...DIALECT, delimiter: separator });
    pipeline(Readable.from(textChunks(path, encoding), { highWaterMark: 1 }), parser, () => {});
    let isDeclaration = declared !== undefined;
    try {
      for await (const cells of parser as AsyncIterable<string[]>) {
        // The other is the mark that ends a file from DOS.
        yield isDeclaration || cells[0] === "\x1a" ? [] : cells;
        isDeclaration = false;
      }
    } catch (error) {
      throw error instanceof InspectorError ? error : explained(path, error);
    }
  }
  return gridTable({ rows: () => inBatches(records()), separator }, request);
}

/** The one that gives the most rows of the same length. */
function separatorOf(head: string): string {
  const scores = SEPARATORS.map((delimiter) => {
    const rows = parseText(head, {
      ...DIALECT,
      delimiter,
      skip_records_with_error: true,
      to: PROBED_ROWS,
    }) as string[][];
    const lengths = rows.filter((cells) => filledCount(cells) > 0).map(({ length }) => length);
    const { value, count } = mostCommon(lengths.filter((length) => length > 1));
    const first = lengths.indexOf(value);
    const isTable = first === 0 || (count > 1 && count * 2 > lengths.length - first);
    return isTable ? count : 0;
  });
  const best = Math.max(...scores);
  return best > 0 ? SEPARATORS[scores.indexOf(best)] : NO_SEPARATOR;
}

function explained(path: string, error: unknown): InspectorError {
  const row = ((error as { records?: number }).records ?? 0) + 1;
  if (errorCode(error) === "CSV_MAX_RECORD_SIZE")
    return tooLarge(path, `in row ${row} a quote that is not closed, or a row`);
  if (errorCode(error) === "CSV_QUOTE_NOT_CLOSED") {
    return new InspectorError(`${path}: a quote in row ${row} is never closed. The file may be cut short.`);
  }
  return new InspectorError(`${path}, row ${row}: ${messageOf(error).slice(0, 200)}.`);
}
