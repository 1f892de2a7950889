import {
  BIGINT,
  BOOLEAN,
  DOUBLE,
  DuckDBTimestampMillisecondsValue,
  type DuckDBType,
  type DuckDBValue,
  TIMESTAMP_MS,
  VARCHAR,
} from "@duckdb/node-api";
import type { ColumnField } from "../../engine/exchange";
import { oneForOne } from "../../engine/passage";
import type { ConfigureContext, RunContext, Transform } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import { BYTES } from "../../formats/parquet/columns";
import {
  markMillisAsUtc,
  type NamedColumn,
  openParquetWriter,
  writeParquetTable,
} from "../../formats/parquet/write-table";
import type { XmlElement } from "../../pipeline/xml";
import { nullTest } from "../../values/compare";
import { textFormatter } from "../../values/convert";
import { type Field, requireField, type ValueEnvironment } from "../../values/field";
import { lazyFailure } from "../../values/lazy";
import { Timestamp } from "../../values/timestamp";
import { type Row, usable, type Value } from "../../values/value";
import { columnFields, parseCount, textOr, writingFiles } from "../options/settings";
import { writingStep } from "../steps/row-by-row";
import { FileNames, partsOf, replaceFile } from "./output-files";

const CODEC_ENDINGS = new Map(
  Object.entries({
    UNCOMPRESSED: "",
    SNAPPY: ".snappy",
    GZIP: ".gz",
    ZSTD: ".zstd",
    LZ4_RAW: ".lz4raw",
    BROTLI: ".br",
    LZ4: ".lz4hadoop",
    LZO: ".lzo",
  }),
);
const PLAIN_TYPES: Partial<Record<Field["type"], DuckDBType>> = {
  Integer: BIGINT,
  Number: DOUBLE,
  Boolean: BOOLEAN,
};

const codecOf = (settings: XmlElement): string => settings.text("compression_codec") ?? "UNCOMPRESSED";

export const parquetOutput: Transform = {
  ids: ["ParquetFileOutput"],
  label: "Parquet file output",
  family: "output",
  exchanges: (settings) => writingFiles(listedColumns(settings)),
  newer: { filename_compression_before_extension: "codecBeforeExtension" },
  nature: "writer",
  passes: oneForOne,
  storesRows: true,
  configure(settings, context) {
    const [names, codec] = [fileNames(settings, context), codecOf(settings)];
    const isWritable = CODEC_ENDINGS.has(codec) && codec !== "LZ4" && codec !== "LZO";

    async function write(fields: readonly Field[], run: RunContext): Promise<void> {
      const splitSize = settings.flag("filename_include_split")
        ? parseCount(
            context.variables.resolve(textOr(settings, "filename_split_size", "1000000")),
            context.environment,
          )
        : 0;
      const createsFolder = settings.flag("filename_create_parent_folders");
      using database = await openParquetWriter(await run.scratchFolder());
      const start = new Date();
      let part = 0;
      for await (const batches of partsOf(run.input, splitSize ?? 0)) {
        const columns = columnsOf(settings, fields, context.environment);
        await replaceFile(names.path(run.copy, ++part, start), createsFolder, run, async (path) => {
          const target = { database, path, signal: run.signal };
          await writeParquetTable(target, columns, [`COMPRESSION ${codec}`], passedOn(batches, run));
          await markMillisAsUtc(path, columns.filter(({ type }) => type === TIMESTAMP_MS).length);
        });
      }
    }
    return {
      effects: {
        writes: names.resources(),
        cannotWrite: isWritable ? undefined : `The compression codec "${codec}" is not supported.`,
      },
      open: ({ inputFields }) => writingStep(inputFields, (run) => write(inputFields, run)),
    };
  },
};

async function* passedOn(
  batches: AsyncIterable<readonly Row[]>,
  run: RunContext,
): AsyncGenerator<readonly Row[]> {
  for await (const rows of batches) {
    yield rows;
    run.count("Output", rows.length);
    for (const row of rows) run.output.put(row);
  }
}

function fileNames(settings: XmlElement, context: ConfigureContext): FileNames {
  const { variables } = context;
  return new FileNames(context, settings.text("filename_base"), ({ copy, part, time }) => {
    const extension = `.${variables.resolve(settings.text("filename_ext")) || "parquet"}`;
    const codec = CODEC_ENDINGS.get(codecOf(settings)) ?? "";
    const isCodecFirst = settings.flag("filename_compression_before_extension");
    const parts = [
      settings.flag("filename_include_date") && time("yyyyMMdd"),
      settings.flag("filename_include_time") && time("HHmmss"),
      settings.flag("filename_include_datetime") &&
        time(variables.resolve(textOr(settings, "filename_datetime_format", "yyyyMMdd-HHmmss"))),
      settings.flag("filename_include_copy") && String(copy).padStart(2, "0"),
      settings.flag("filename_include_split") && String(part).padStart(4, "0"),
    ];
    return (
      parts.map((text) => (text === false ? "" : `-${text}`)).join("") +
      (isCodecFirst ? codec + extension : extension + codec)
    );
  });
}

function listedColumns(settings: XmlElement): ColumnField[] {
  return columnFields(settings, "fields/field", "target_field", "source_field");
}

function columnsOf(
  settings: XmlElement,
  fields: readonly Field[],
  environment: ValueEnvironment,
): NamedColumn[] {
  const listed = listedColumns(settings).map(({ column, field }) => ({
    at: requireField(fields, field),
    name: column,
  }));
  const wanted = listed.length > 0 ? listed : fields.map(({ name }, at) => ({ at, name }));
  return wanted.map(({ at, name }, index) => {
    if (!/^[\p{L}_][\p{L}\p{Nd}_]*$/u.test(name))
      throw new InspectorError(
        `Hop takes only letters, digits and _ for a Parquet column, so not "${name}".`,
      );
    const twin = wanted.slice(0, index).find((other) => other.name.toLowerCase() === name.toLowerCase());
    if (twin?.name === name) throw new InspectorError(`Two columns are named "${name}".`);
    if (twin) throw new Refusal(`Columns that differ only in case, such as "${name}", are not supported.`);
    const field = fields[at];
    const isNull = nullTest(field, environment);
    const column = storageOf(field);
    const valueOf =
      column.type === VARCHAR ? textFormatter(field, environment) : (cell: Value) => usable(cell, field);
    return {
      ...column,
      name,
      value(row) {
        if (!isNull(row[at])) return valueOf(row[at]);
        if (field.lazy && field.type === "Timestamp" && row[at] !== null)
          throw lazyFailure(field, "write an empty Timestamp to Parquet");
        return null;
      },
    };
  });
}

function storageOf({ name, type }: Field): Pick<NamedColumn, "type" | "write" | "select"> {
  const plain = PLAIN_TYPES[type];
  if (plain) return { type: plain, write: (value) => value as DuckDBValue };
  if (type === "Binary") return BYTES;
  if (type === "Date" || type === "Timestamp") {
    const millisOf = (value: Value): number =>
      value instanceof Timestamp ? value.epochMillis : (value as Date).getTime();
    return {
      type: TIMESTAMP_MS,
      select: (column) => `${column}::TIMESTAMP_MS`,
      write: (value) => new DuckDBTimestampMillisecondsValue(BigInt(millisOf(value))),
    };
  }
  if (["String", "BigNumber", "JSON", "UUID"].includes(type))
    return { type: VARCHAR, write: (value) => (value as string).replace(/\p{Surrogate}/gu, "?") };
  throw new InspectorError(`Hop cannot write the ${type} "${name}" to Parquet.`);
}
