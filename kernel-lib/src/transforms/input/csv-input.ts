import { namedBy, reading } from "../../engine/passage";
import type { ConfigureContext, OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { byteOrderMark } from "../../formats/charset";
import { findMisfit, firstLines, splitLine } from "../../formats/delimited/misfits";
import { readHead, RecordReader } from "../../formats/delimited/record-reader";
import type { Dialect } from "../../formats/delimited/record-scanner";
import { isUri, withoutCredentials } from "../../pipeline/uris";
import { textFormatter } from "../../values/convert";
import { requireField, withUniqueNames } from "../../values/field";
import { textOr } from "../options/settings";
import { type CsvOptions, readCsvOptions } from "./csv-input-options";
import { CsvRowBuilder } from "./csv-row-builder";
import { pathInField } from "./files/named-files";

export const csvInput: Transform = {
  ids: ["CSVInput"],
  label: "CSV file input",
  family: "input",
  exchanges: () => ({ reads: { from: "files", columns: "by order" } }),
  shows: { File: "filename", Separator: "separator" },
  newer: { ignoreFields: "schemaFields" },
  nature: "reader",
  opensListedFiles: () => true,
  onHop: {
    lazyEncoding: (settings) =>
      settings.flag("lazy_conversion") ? textOr(settings, "encoding", "") : undefined,
  },
  passes: (step) => [reading(step, namedBy(step, "filename_field"))],
  origin: ({ settings }) => ({
    columns: "by order",
    parses: true,
    places: "line",
    headerLines: Number(settings.flag("header")),
  }),
  configure(settings, context) {
    const options = readCsvOptions(settings, context);
    const { fileName } = options;
    const readsOwnFile = fileName !== undefined && !context.hasInput;
    return {
      effects: {
        reads: () =>
          readsOwnFile ? [{ kind: "file", name: requireLocal(context.resolvePath(fileName)) }] : [],
      },
      open: (opening) => open(options, context, opening),
    };
  },
};

interface Source {
  readonly name: string;
  readonly path: string;
}

/** The part of the files that one copy reads. */
interface Share {
  readonly sources: readonly Source[];
  /** Where it starts in the first of them. */
  readonly offset: number;
  /** It starts no record after this many bytes. */
  readonly bytes: number;
}

function open(options: CsvOptions, configuring: ConfigureContext, opening: OpenContext): Step {
  const added = [options.addedFileName, options.addedRowNumber].filter((field) => field !== undefined);
  const fields = withUniqueNames([...options.fields, ...added]);
  const sourcesOf = configuring.hasInput
    ? namedByRows(options, configuring, opening)
    : ownFile(options, configuring);
  return {
    fields,
    rejectedFields: fields,
    async run(context) {
      const builder = new CsvRowBuilder(options, opening.handlesErrors, context, configuring.environment);
      const sources = await sourcesOf(context);
      const whole = { sources, offset: 0, bytes: Infinity };
      const share = options.parallel && context.copies > 1 ? await shareOf(sources, context) : whole;
      await readShare(share, options, builder, context);
    },
  };
}

type SourceLister = (context: RunContext) => Source[] | Promise<Source[]>;

function ownFile(
  { fileName, addedFileName }: CsvOptions,
  { variables, resolvePath }: ConfigureContext,
): SourceLister {
  const name = (addedFileName ? variables : variables.forAddresses).resolve(fileName);
  if (!fileName || !name) throw new InspectorError("It has no file name.");
  const path = requireLocal(resolvePath(fileName));
  return () => [{ name, path }];
}

function requireLocal(path: string): string {
  if (!isUri(path)) return path;
  throw new InspectorError(
    `Hop's CSV file input reads only local files, and ${withoutCredentials(path)} is none. ` +
      "Lead to a copy with the option paths, or use a Text file input.",
  );
}

function namedByRows(
  options: CsvOptions,
  configuring: ConfigureContext,
  { inputFields }: OpenContext,
): SourceLister {
  if (!options.fileNameField)
    throw new InspectorError("Rows come in, but no field is set to name the files.");
  const index = requireField(inputFields, options.fileNameField);
  const textOf = textFormatter(inputFields[index], configuring.environment);
  return async ({ input }) => {
    const sources: Source[] = [];
    await input.forEach((row) => {
      const name = textOf(row[index]);
      if (!name) throw new InspectorError(`The file name in "${options.fileNameField}" is empty.`);
      sources.push({ name, path: requireLocal(pathInField(name, configuring)) });
    });
    return sources;
  };
}

/** Parallel copies divide the bytes of all files evenly. */
async function shareOf(sources: readonly Source[], { copy, copies }: RunContext): Promise<Share> {
  const sizes: number[] = [];
  for (const { path } of sources) sizes.push((await readHead(path, 1)).size);
  const bytes = Math.round(sizes.reduce((total, size) => total + size, 0) / copies);
  let offset = bytes * copy;
  for (const [index, size] of sizes.entries()) {
    if (offset < size) return { sources: sources.slice(index), offset, bytes };
    offset -= size;
  }
  return { sources, offset: 0, bytes };
}

async function readShare(
  share: Share,
  options: CsvOptions,
  builder: CsvRowBuilder,
  context: RunContext,
): Promise<void> {
  const { output, note } = context;
  let bytesLeft = share.bytes;
  for (const [index, { name, path }] of share.sources.entries()) {
    const { head, size } = await readHead(path);
    const markSize = byteOrderMark(head)?.size ?? 0;
    if (options.header && head.length === markSize) {
      const more = index + 1 < share.sources.length;
      return note(`${path} is empty${more ? ", and Hop reads none of the files after it" : ""}.`);
    }
    const misfit = findMisfit(head, options);
    if (misfit) note(`${path} may not fit the settings. ${misfit}`);

    const offset = index === 0 ? share.offset : 0;
    if (offset && options.bufferSize <= Math.min(size - offset, bytesLeft)) {
      note(
        `With "Running in parallel", Hop loses byte ${offset + options.bufferSize} of ${path}, and so do these rows.`,
      );
    }
    const start = offset ? { offset, bufferSize: options.bufferSize } : { offset: markSize };
    const part = { path, size, bytes: bytesLeft, ...start };
    await using reader = await RecordReader.open(
      part,
      dialectFor(path, head, options),
      options.charset,
      builder.converting,
    );
    if (offset) reader.skipPartialRecord();
    else if (options.header) {
      reader.skipRecord();
      context.count("Input");
    }
    const file = { name, path, misfit, rowNumber: 0 };
    for await (const records of reader.records()) {
      builder.emit(records, file);
      await output.flush();
    }
    bytesLeft -= reader.consumed;
    if (bytesLeft <= 0) return;
  }
}

/** Where values may hold line breaks, only the last column, as the header counts them, ends a record. */
function dialectFor(path: string, head: Buffer, options: CsvOptions): Dialect {
  const { dialect, header, charset, separator, enclosure } = options;
  const names = header ? splitLine(firstLines(head, charset)[0], separator, enclosure) : undefined;
  if (
    enclosure &&
    names?.at(-1) === enclosure &&
    !firstLines(head, charset)[0].endsWith(enclosure.repeat(2))
  ) {
    throw new InspectorError(`The header of ${path} ends in an enclosure that has just been opened.`);
  }
  const lastColumn = (names?.length ?? dialect.columns) - 1;
  return { ...dialect, onlyLineEndColumn: options.lineBreaksInValues ? lastColumn : undefined };
}
