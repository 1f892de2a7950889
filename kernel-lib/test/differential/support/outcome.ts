import { BigDecimal } from "../../../src/values/big-decimal";
import type { Field } from "../../../src/values/field";
import { convertedRow } from "../../../src/values/value";
import { type Row, Unconverted } from "../../../src/values/value";
import { encodeValue } from "../../../src/values/wire";
import { type Case, type CaseProject, PROJECT_FOLDER } from "./case";
import { changedFiles, type Content, filesIn } from "./project-files";
import { withTablesRead } from "./table-files";

/** It "varies" if Hop gave other rows when it ran again. */
export type Ending = "ok" | "failed" | "hung" | "varies";

export interface Stream {
  fields: readonly Field[];
  rows: Row[];
}

/** What an engine made of a case, as JSON that does not depend on where it ran. */
export interface Outcome {
  ending: Ending;
  outside?: unknown;
  streams?: { fields: string[]; rows: unknown[][] }[];
  files?: Record<string, Content | null>;
}

/** Rows and files count only after a success, since a failure stops Hop's threads at any point. */
export async function outcomeOf(
  { spec, project, filesBefore }: CaseProject,
  ending: Ending,
  streams: Stream[],
): Promise<Outcome> {
  const outcome: Outcome = { ending, outside: await spec.outside?.state() };
  if (ending === "ok") {
    outcome.streams = streams.map((stream) => comparable(stream, spec));
    const files = await withTablesRead(changedFiles(filesBefore, filesIn(project)), project);
    if (Object.keys(files).length > 0) outcome.files = files;
  }
  return JSON.parse(JSON.stringify(outcome).replaceAll(project, PROJECT_FOLDER));
}

/** With one line of text for each row, so that a difference is easy to read. */
export function inLines(outcome: Outcome) {
  const streams = outcome.streams?.map(({ fields, rows }) => ({
    // Releases load an empty format as an empty mask or as none, which means the same.
    // A UUID's mask means nothing.
    fields: fields.map((field) => field.replace(/ mask=(?=$| [a-zA-Z]+=)|(?<=:UUID) mask=\S*/, "")),
    rows: rows.map((row) => JSON.stringify(row)),
  }));
  // Line ends are spelled out, since they may be all that differs.
  const files = Object.entries(outcome.files ?? {}).map(([name, content]) => [
    name,
    JSON.stringify(content).split(/(?<=\\n)/),
  ]);
  return { ...outcome, streams, files: Object.fromEntries(files) };
}

function comparable({ fields, rows }: Stream, { unordered, opaque = [], isLazyVariant }: Case) {
  const lines = rows.map((row) =>
    JSON.stringify(
      convertedRow(row).map((value, index) => {
        if (opaque.includes(fields[index].name)) return value !== null;
        // Hop saves only the text of such a value, and not how many digits it would read of it.
        if (isLazyVariant && fields[index].lazy && value instanceof BigDecimal) return value.toDouble();
        // Hop's tap writes half of a surrogate pair as a question mark.
        if (typeof value === "string") return value.replace(/\p{Surrogate}/gu, "?");
        return value instanceof Unconverted ? { unconverted: value.text } : encodeValue(value);
      }),
    ),
  );
  return {
    // For a stream without rows Hop reports the fields that its editor would show, which may differ in details.
    fields: fields.map((field) => `${field.name}:${field.type}${rows.length > 0 ? settingsOf(field) : ""}`),
    rows: (unordered ? lines.sort() : lines).map((line) => JSON.parse(line)),
  };
}

/** The settings that can change later rows, where they are not the default. */
function settingsOf({ type, length = -1, mask, trim, caseInsensitive, descending, ...field }: Field) {
  const unless = <T>(value: T, usual: T) => (value === usual ? undefined : value);
  const settings = {
    length: length < 0 ? undefined : length,
    precision: type === "Number" || type === "BigNumber" ? field.precision : undefined,
    mask,
    trim: unless(trim, "none"),
    decimal: unless(field.decimalSymbol, "."),
    grouping: unless(field.groupingSymbol, ","),
    caseInsensitive,
    descending,
  };
  return Object.entries(settings)
    .map(([name, value]) => (value === undefined ? "" : ` ${name}=${value}`))
    .join("");
}
