import { oneForOne } from "../../engine/passage";
import type {
  ConfigureContext,
  OpenContext,
  Resource,
  RunContext,
  Step,
  Transform,
} from "../../engine/transform";
import type { OutputFile } from "../../formats/output-file";
import { textFormatter } from "../../values/convert";
import { requireField } from "../../values/field";
import { hopDoes, type HopRelease } from "../../values/releases";
import type { Row, Value } from "../../values/value";
import { formattingOnly } from "../hop-only/stand-ins";
import { withoutBlanks } from "../options/field-definition";
import { writingStep } from "../steps/row-by-row";
import { TextFileLines } from "./text-file-lines";
import { readTextFileOptions, type TextFileOptions } from "./text-file-options";
import { textFileNames, TextFileSet } from "./text-file-set";
import { writingFiles } from "../options/settings";

export const textFileOutput: Transform = {
  ids: ["TextFileOutput"],
  label: "Text file output",
  family: "output",
  exchanges: (settings, context) =>
    writingFiles(
      readTextFileOptions(settings, context).columns.map(({ name }) => ({ column: name, field: name })),
    ),
  shows: { File: "file/name" },
  newer: { ignore_fields: "schemaFields" },
  nature: "writer",
  opensListedFiles: (settings, hasRows) =>
    hasRows || !settings.flag("file/do_not_open_new_file_init") || settings.text("endedLine") !== undefined,
  passes: oneForOne,
  storesRows: true,
  onHop: {
    held: (settings, file) =>
      formattingOnly(settings, file, { separator: ";", format: "UNIX", compression: "None" }),
  },
  configure(settings, context) {
    const options = readTextFileOptions(settings, context);
    return {
      effects: { writes: knownFiles(options, context), cannotWrite: refusalToWrite(options) },
      open: (opening) => open(options, context, opening),
    };
  },
};

function refusalToWrite({ compression, linesPerFile, naming }: TextFileOptions): string | undefined {
  if (!/^(none|gzip|zip)$/i.test(compression)) return `The compression "${compression}" is not supported.`;
  if (linesPerFile > 0 && naming.stemField !== undefined)
    return '"Split every ... rows" is not supported together with a file name from a field.';
  return undefined;
}

/** A path that cannot be resolved matters only once the writer really writes. */
function knownFiles(options: TextFileOptions, context: ConfigureContext): Resource[] {
  if (options.naming.stemField !== undefined) return [];
  const { header, separator, encoding } = options;
  const layout = { header, separator, encoding };
  return textFileNames(options, context)
    .resources()
    .map((file) => ({ ...file, layout }));
}

function open(options: TextFileOptions, configuring: ConfigureContext, { inputFields }: OpenContext): Step {
  const { environment } = configuring;
  const fields = [...inputFields];
  // Once one listing of a field has trimmed it, Hop no longer takes it for its lazily read text.
  const trimmed = new Set<number>();
  const listed = options.columns.map(({ name, format, ...column }) => {
    const index = requireField(inputFields, name);
    const { mask, type } = fields[index];
    const keepsMask = format.mask === "" && mask && type !== "String" && !hopDoes(environment, "clearsMasks");
    fields[index] = withoutBlanks({ ...fields[index], ...format, ...(keepsMask && { mask }) });
    if (format.trim) trimmed.add(index);
    return { ...column, name, index };
  });
  const columns = (listed.length > 0 ? listed : fields.map(({ name }, index) => ({ name, index }))).map(
    (column) => ({
      ...column,
      input: trimmed.has(column.index)
        ? { ...inputFields[column.index], trim: "both" as const }
        : inputFields[column.index],
      field: fields[column.index],
    }),
  );
  const { stemField } = options.naming;
  const stemIndex = stemField === undefined ? undefined : requireField(inputFields, stemField);

  return writingStep(fields, async (context) => {
    const lines = new TextFileLines(columns, options, environment, context.note);
    const files = new TextFileSet(options, textFileNames(options, configuring), context.copy);
    try {
      if (stemIndex === undefined) return await writeParts({ options, lines, files }, context, environment);
      const textOf = textFormatter(inputFields[stemIndex], environment);
      await writeByField({ options, lines, files }, stemIndex, textOf, context);
    } finally {
      await files.closeAll();
    }
  });
}

interface Writing {
  readonly options: TextFileOptions;
  readonly lines: TextFileLines;
  readonly files: TextFileSet;
}

/** Writes the present row's line, after which the row passes on. */
type Line = (file: OutputFile) => void;

/** The row that `visit` gets has only the fields at `positions` for sure. */
function eachLine(
  lines: TextFileLines,
  { input, output, count }: RunContext,
  positions: readonly number[],
  visit: (line: Line, row: Row) => Promise<void> | undefined,
): Promise<void> {
  return input.walk((batch) => {
    const [write, rows] = [lines.enter(batch), positions.length > 0 ? batch.rowsWith(positions) : undefined];
    let done = 0;
    const line: Line = (file) => {
      write(done, file.pending);
      done++;
      count("Output");
    };
    return {
      visit: (place) => visit(line, rows?.[place] ?? NO_VALUES),
      leave: () => output.putBatch(batch.slice(0, done)),
    };
  });
}

const NO_VALUES: Row = [];

/** Writes one file, or one after the other where they are split by lines. */
async function writeParts(
  { options, lines, files }: Writing,
  context: RunContext,
  release: HopRelease,
): Promise<void> {
  const { count } = context;
  const { header, footer, linesPerFile } = options;
  let part = 0;
  let linesWritten = 0;
  let hasRows = false;
  const openPart = (): Promise<OutputFile> => files.open(files.pathOf(options.naming.stem, part++));
  const writeHeading = (file: OutputFile, wanted: boolean): void => {
    if (!wanted) return;
    file.write(lines.header);
    count("Output");
    linesWritten++;
  };
  const partIsFull = (): boolean =>
    linesPerFile > 0 && linesWritten > 0 && (linesWritten + Number(footer)) % linesPerFile === 0;
  const write = (file: OutputFile, line: Line): Promise<void> | undefined => {
    line(file);
    linesWritten++;
    return file.full ? file.flush() : undefined;
  };

  let file = options.opensWithoutRows ? await openPart() : undefined;
  const startAndWrite = async (line: Line): Promise<void> => {
    file ??= await openPart();
    writeHeading(file, !hasRows && header && file.startedEmpty);
    hasRows = true;
    if (partIsFull()) {
      writeHeading(file, footer);
      await files.closeAll();
      file = await openPart();
      writeHeading(file, header && file.startedEmpty);
    }
    await write(file, line);
  };
  await eachLine(lines, context, [], (line) =>
    file && hasRows && !partIsFull() ? write(file, line) : startAndWrite(line),
  );

  if (file)
    writeHeading(file, hasRows ? footer : header && file.startedEmpty && hopDoes(release, "headsEmptyFiles"));
  else if (options.endingLine) file = await openPart();
  file?.write(lines.ending);
  if (lines.ending.length > 0) count("Output");
}

/** Writes each row to the file that it names. Only the last row's file gets the footer and the ending line. */
async function writeByField(
  { options, lines, files }: Writing,
  stemIndex: number,
  stemOf: (cell: Value) => string | null,
  context: RunContext,
): Promise<void> {
  const { count } = context;
  let last: OutputFile | undefined;
  const write = (file: OutputFile, line: Line): Promise<void> | undefined => {
    line((last = file));
    return file.full ? file.flush() : undefined;
  };
  await eachLine(lines, context, [stemIndex], (line, row) => {
    const path = files.pathOf(stemOf(row[stemIndex]), 0);
    const known = files.get(path);
    if (known) return write(known, line);
    return files.open(path).then((file) => {
      if (options.header && file.startedEmpty) {
        file.write(lines.header);
        count("Output");
      }
      return write(file, line);
    });
  });
  last?.write((options.footer ? lines.header : "") + lines.ending);
  if (last) count("Output", Number(options.footer) + Number(lines.ending.length > 0));
}
