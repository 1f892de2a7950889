import { InspectorError, Refusal } from "../../errors";

/** By the ids of the `format` setting. */
const FORMATS = {
  GEOPACKAGE: { name: "GeoPackage", extension: /\.gpkg$/i },
  SHAPEFILE: { name: "Shapefile", extension: /\.shp$/i },
  GEOJSON: { name: "GeoJSON", extension: /\.(geo)?json$/i },
  FILEGEODATABASE: { name: "File Geodatabase", extension: /\.gdb$/i },
  FLATGEOBUF: { name: "FlatGeobuf", extension: /\.fgb$/i },
  PARQUET: { name: "Parquet", extension: /\.parquet$/i },
  ARCINFO_GENERATE: { name: "ArcInfo Generate", extension: /\.gen$/i },
} as const;

export type FormatId = keyof typeof FORMATS;

/** The format that the Vector Reader's or Writer's setting means. AUTO goes by the extension. */
export function vectorFormat(setting: string | undefined, path: string): { id: FormatId; name: string } {
  const given = setting?.trim() || "AUTO";
  const ids = Object.keys(FORMATS) as FormatId[];
  const id = ids.find((candidate) =>
    given === "AUTO" ? FORMATS[candidate].extension.test(path) : candidate === given,
  );
  if (id) return { id, name: FORMATS[id].name };
  if (given !== "AUTO") throw new Refusal(`The format ${given} is not supported.`);
  throw new InspectorError(
    `The extension of ${path} names no vector format. Choose the format in the transform.`,
  );
}
