import { parse } from "node:path";
import { oneForOne } from "../../engine/passage";
import type { Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { requireField } from "../../values/field";
import { GIVES_NO_ROWS } from "../hop-only/stand-ins";
import { type FormatId, sridOfOverride, vectorFormat, vectorSettings } from "./vector-settings";
import type { VectorSink } from "./vector-sinks/vector-sink";

/** They load only when something is really written. */
const SINKS: Partial<Record<FormatId, () => Promise<VectorSink>>> = {
  GEOPACKAGE: async () => (await import("./vector-sinks/geopackage.js")).writeToGeoPackage,
  SHAPEFILE: async () => (await import("./vector-sinks/shapefile.js")).writeToShapefile,
  GEOJSON: async () => (await import("./vector-sinks/geojson.js")).writeToGeoJson,
  FLATGEOBUF: async () => (await import("./vector-sinks/flatgeobuf.js")).writeToFlatGeobuf,
  PARQUET: async () => (await import("./vector-sinks/parquet.js")).writeToParquet,
};

/** Writes its rows as the features of a vector file, and passes none on. */
export const vectorWriter: Transform = {
  ids: ["SOGIS_VECTOR_WRITER"],
  label: "Vector Writer",
  family: "output",
  exchanges: () => ({ writes: { to: "files" } }),
  nature: "writer",
  passes: oneForOne,
  onHop: GIVES_NO_ROWS,
  configure(settings, context) {
    const { path, option } = vectorSettings(settings, context);
    const format = vectorFormat(settings.text("format"), path);
    const loadSink = SINKS[format.id];
    const geometryField = settings.child("geometryField") ? option("geometryField") : "geometry";
    if (!geometryField) throw new InspectorError("No geometry field is set.");
    const isGeography = format.id === "PARQUET" && option("parquetLogicalType") === "GEOGRAPHY";
    const refusal = !loadSink
      ? `Writing ${format.name} is not supported.`
      : isGeography
        ? "Writing Parquet's GEOGRAPHY type is not supported."
        : undefined;

    return {
      effects: { writes: [{ kind: "file", name: path }], cannotWrite: refusal },
      open({ inputFields: fields }) {
        const geometryPosition = requireField(fields, geometryField);
        if (fields[geometryPosition].type !== "Geometry") {
          throw new InspectorError(
            `The field "${geometryField}" is a ${fields[geometryPosition].type}, and must be a Geometry.`,
          );
        }
        return {
          fields,
          async run(run) {
            if (run.held || !loadSink) return run.input.forEach(() => {});
            if (run.copies > 1) throw new InspectorError("Only one copy can write a vector file.");
            const layerName = option("layerName") ?? parse(path).name;
            const srid = sridOfOverride(option("crsOverride"));
            const write = await loadSink();
            await write({ path, layerName, srid, fields, geometryPosition, settings, option, context, run });
          },
        };
      },
    };
  },
};
