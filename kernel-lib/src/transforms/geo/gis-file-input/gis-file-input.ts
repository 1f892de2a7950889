import { fromNothing } from "../../../engine/passage";
import type { Transform } from "../../../engine/transform";
import { InspectorError, Refusal } from "../../../errors";
import { asMulti, geometryOf, withDimensions, withoutOrdinate } from "../../../formats/features/reshape";
import { Geometry } from "../../../geometry/geometry";
import { requireShape } from "../../../geometry/read";
import { hasCurveType, isEmpty } from "../../../geometry/shape";
import { newField } from "../../../values/field";
import type { Value } from "../../../values/value";
import { datasetAt, readingOf } from "../vector-sources/vector-source";
import { gisGeoJson } from "./geojson";
import { gisGeoPackage } from "./geopackage";
import type { GisSource } from "./gis-source";
import { gisShapefile } from "./shapefile";

const SOURCES: Record<string, GisSource | undefined> = {
  ESRI_SHP: gisShapefile,
  GEOJSON: gisGeoJson,
  GEOPACKAGE: gisGeoPackage,
};

/** Atol CD's GIS File Input: one row per feature. */
export const gisFileInput: Transform = {
  ids: ["GisFileInput"],
  label: "GIS File Input",
  family: "input",
  exchanges: () => ({ reads: { from: "files", columns: "by name" } }),
  nature: "reader",
  passes: fromNothing,
  configure(settings, { variables, environment, resolvePath }) {
    const format = settings.text("inputFormat")?.trim().toUpperCase() ?? "";
    const source = SOURCES[format];
    if (!source)
      throw new Refusal(
        `The format ${format} is not supported. Supported: ${Object.keys(SOURCES).join(", ")}.`,
      );
    const fileName = settings.text("inputFileName");
    const geometryField = variables.resolve(settings.text("geometryFieldName"));
    if (!fileName || !geometryField)
      throw new InspectorError(`No ${fileName ? "geometry field" : "file name"} is set.`);
    const parameter = (key: string): string | undefined =>
      variables.resolve(
        settings
          .children("params/param")
          .find((param) => param.text("key")?.toUpperCase() === key)
          ?.text("value"),
      );
    const [toPlane, toMulti] = ["FORCE_TO_2D", "FORCE_TO_MULTIGEOMETRY"].map(
      (key) => parameter(key)?.toLowerCase() === "true",
    );
    const limit = Math.max(settings.integer("rowLimit", 0), 0) || Infinity;
    const { timeZone } = environment;
    const dataset = datasetAt(resolvePath(fileName), (path) =>
      source({
        path,
        geometryField,
        timeZone,
        encoding: settings.text("encoding"),
        table: parameter("DB_TABLE_NAME"),
      }),
    );

    function forced(value: Value): Value {
      if (!(value instanceof Geometry)) return value;
      const shape = requireShape(value);
      if (hasCurveType(shape.root))
        throw new InspectorError(`GIS File Input does not read a ${shape.root.type}.`);
      if ((toPlane || toMulti) && isEmpty(shape)) return null;
      const flat = toPlane ? withDimensions(shape, "XY") : withoutOrdinate(shape, "M");
      return geometryOf(toMulti ? asMulti(flat) : flat);
    }

    return readingOf({
      files: dataset.files,
      async describe() {
        const { fields, batches } = await dataset.describe();
        return {
          fields: fields.map(({ name, type }) => newField(name, type, environment)),
          async *batches(run) {
            let left = limit;
            for await (const rows of batches(run)) {
              yield rows.slice(0, left).map((row) => row.map(forced));
              if ((left -= rows.length) <= 0) return;
            }
          },
        };
      },
    });
  },
};
