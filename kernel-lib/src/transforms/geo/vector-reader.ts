import type { Transform } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import { geoPackageSource } from "./vector-sources/geopackage";
import type { VectorSource } from "./vector-sources/vector-source";

interface VectorFormat {
  /** As in the `format` setting. */
  readonly id: string;
  readonly name: string;
  readonly extensions: readonly string[];
  /** Absent for a format that we do not read. */
  readonly source?: VectorSource;
  /** The plugin cannot read it either. */
  readonly writeOnly?: boolean;
}

const FORMATS: readonly VectorFormat[] = [
  { id: "GEOPACKAGE", name: "GeoPackage", extensions: [".gpkg"], source: geoPackageSource },
  { id: "SHAPEFILE", name: "Shapefile", extensions: [".shp"] },
  { id: "GEOJSON", name: "GeoJSON", extensions: [".geojson", ".json"] },
  { id: "FILEGEODATABASE", name: "File Geodatabase", extensions: [".gdb"] },
  { id: "FLATGEOBUF", name: "FlatGeobuf", extensions: [".fgb"], writeOnly: true },
  { id: "PARQUET", name: "Parquet", extensions: [".parquet"], writeOnly: true },
  { id: "ARCINFO_GENERATE", name: "ArcInfo Generate", extensions: [".gen"], writeOnly: true },
];

/** One row per feature of a vector file. */
export const vectorReader: Transform = {
  ids: ["SOGIS_VECTOR_READER"],

  configure(settings, context) {
    const option = (key: string): string | undefined =>
      context.variables.resolve(settings.text(key))?.trim() || undefined;
    const fileName = settings.text("fileName")?.trim();
    if (!fileName || !option("fileName")) throw new InspectorError("No file name is set.");
    const path = context.resolvePath(fileName);
    const request = {
      path,
      layerName: option("layerName"),
      geometryField: option("geometryFieldName"),
      srid: sridOf(option("crsOverride")),
    };
    const dataset = sourceFor(settings.text("format")?.trim() || "AUTO", path)(request, settings, context);

    return {
      effects: { reads: () => dataset.files().map((name) => ({ kind: "file", name })) },
      async open() {
        const { fields, batches } = await dataset.describe();
        return {
          fields,
          async run({ output }) {
            for await (const rows of batches()) {
              for (const row of rows) output.put(row);
              await output.flush();
            }
          },
        };
      },
    };
  },
};

function sourceFor(id: string, path: string): VectorSource {
  const isAuto = id === "AUTO";
  const format = FORMATS.find((candidate) =>
    isAuto
      ? candidate.extensions.some((extension) => path.toLowerCase().endsWith(extension))
      : candidate.id === id,
  );
  if (format?.source) return format.source;
  if (format?.writeOnly) throw new InspectorError(`Hop's Vector Reader cannot read ${format.name} files.`);
  if (isAuto && !format) {
    throw new InspectorError(
      `The extension of ${path} names no vector format. Choose the format in the transform.`,
    );
  }
  const supported = FORMATS.filter(({ source }) => source).map(({ name }) => name);
  throw new Refusal(`The format ${format?.name ?? id} is not supported. Supported: ${supported.join(", ")}.`);
}

/** An override that is no EPSG code is a definition, which has no SRID. */
function sridOf(crsOverride: string | undefined): number | undefined {
  if (crsOverride === undefined) return undefined;
  const srid = Number(/^(?:EPSG:)?(\d+)$/i.exec(crsOverride)?.[1] ?? 0);
  if (srid >= 2 ** 31) throw new InspectorError(`The CRS override ${crsOverride} is no EPSG code.`);
  return srid;
}
