import { DECIMAL, DuckDBDecimalValue, DuckDBTimestampNanosecondsValue, TIMESTAMP_NS } from "@duckdb/node-api";
import { InspectorError, Refusal } from "../../../errors";
import { fitsLong } from "../../../formats/exact-numbers";
import { uniqueNames } from "../../../formats/features/unique-names";
import { BYTES, ColumnSurvey, type ParquetColumn } from "../../../formats/parquet/columns";
import { type NamedColumn, openParquetWriter, writeParquetTable } from "../../../formats/parquet/write-table";
import { toWkb } from "../../../geometry/write";
import type { BigDecimal } from "../../../values/big-decimal";
import type { Field } from "../../../values/field";
import type { Timestamp } from "../../../values/timestamp";
import { layerOf, mapRows, uniformLayer, type VectorSink, writeNew } from "./vector-sink";

/** Parquet's own geometry type, without GeoParquet's metadata. */
export const writeToParquet: VectorSink = async (request) => {
  const { fields, geometryPosition, settings, option, run } = request;
  const given = await layerOf(request);
  if (!given) return;
  const layer = uniformLayer(given, "Parquet", run.note);
  const clashes: string[] = [];
  uniqueNames(
    fields.map(({ name }) => name),
    clashes,
  );
  if (clashes.length > 0) throw new InspectorError("Each field needs a name of its own, in any case.");

  if (fields.some(({ type }) => type === "Date" || type === "Timestamp"))
    run.note("Unlike Hop's file, this one has microseconds for a Date and no UTC mark for a Timestamp.");

  const crs = layer.srid > 0 ? `EPSG:${layer.srid}` : "srid:0";
  const geometry = { ...BYTES, select: (column: string) => `ST_SetCRS(ST_GeomFromWKB(${column}), '${crs}')` };
  const columns = fields.map((field, position): NamedColumn => ({
    name: field.name,
    ...(position === geometryPosition ? geometry : columnOf(field)),
    value: (row) => row[position],
  }));
  const rows = mapRows(layer.features, ({ values, shape }) =>
    values.toSpliced(geometryPosition, 0, shape && toWkb(shape)),
  );
  const compression = option("parquetCompression") === "UNCOMPRESSED" ? "uncompressed" : "gzip";
  const options = [`COMPRESSION ${compression}`, "GEOPARQUET_VERSION 'NONE'"];

  using database = await openParquetWriter(await run.scratchFolder());
  await writeNew(request, settings.flag("overwrite"), (path) =>
    writeParquetTable({ database, path, signal: run.signal }, columns, options, rows),
  );
};

function columnOf(field: Field): ParquetColumn {
  const { name, type, length: width, precision: scale } = field;
  if (type === "Timestamp") {
    return {
      type: TIMESTAMP_NS,
      write(value) {
        const { epochNanos } = value as Timestamp;
        if (fitsLong(epochNanos)) return new DuckDBTimestampNanosecondsValue(epochNanos);
        throw new InspectorError(
          `"${name}" has a time outside the years 1677 to 2262, which Parquet's nanoseconds span.`,
        );
      },
    };
  }
  if (type !== "BigNumber") return new ColumnSurvey(field).column([]);
  if (!width || scale === undefined || scale < 0 || scale > width) {
    throw new InspectorError(
      `The BigNumber "${name}" needs a length and a precision for Parquet. Set them with Select Values.`,
    );
  }
  if (width > 38)
    throw new Refusal(`Writing "${name}" with more than 38 digits to Parquet is not supported.`);
  return {
    type: DECIMAL(width, scale),
    write(value) {
      const scaled = (value as BigDecimal).setScale(scale, "down");
      if (scaled.compare(value as BigDecimal) === 0 && scaled.precision <= width)
        return new DuckDBDecimalValue(scaled.unscaled, width, scale);
      throw new InspectorError(
        `${String(value)} does not fit the ${width} digits and ${scale} decimals of "${name}".`,
      );
    },
  };
}
