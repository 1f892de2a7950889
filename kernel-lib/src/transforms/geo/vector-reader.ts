import { fromNothing } from "../../engine/passage";
import type { Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { type FormatId, sridOfOverride, vectorFormat, vectorSettings } from "./vector-settings";
import { fileGeodatabaseSource } from "./vector-sources/file-geodatabase";
import { geoJsonSource } from "./vector-sources/geojson";
import { geoPackageSource } from "./vector-sources/geopackage";
import { shapefileSource } from "./vector-sources/shapefile";
import { datasetAt, readingOf, type VectorSource } from "./vector-sources/vector-source";

/** The plugin only writes the other formats. */
const SOURCES: Partial<Record<FormatId, VectorSource>> = {
  GEOPACKAGE: geoPackageSource,
  SHAPEFILE: shapefileSource,
  GEOJSON: geoJsonSource,
  FILEGEODATABASE: fileGeodatabaseSource,
};

/** One row per feature of a vector file. */
export const vectorReader: Transform = {
  ids: ["SOGIS_VECTOR_READER"],
  label: "Vector Reader",
  family: "input",
  exchanges: () => ({ reads: { from: "files", columns: "by name" } }),
  nature: "reader",
  passes: fromNothing,
  configure(settings, context) {
    const { path, option } = vectorSettings(settings, context);
    const request = {
      path,
      layerName: option("layerName"),
      geometryField: option("geometryFieldName"),
      srid: sridOfOverride(option("crsOverride")),
      option,
    };
    const format = vectorFormat(settings.text("format"), path);
    const source = SOURCES[format.id];
    if (!source) throw new InspectorError(`Hop's Vector Reader cannot read ${format.name} files.`);
    return readingOf(datasetAt(path, (local) => source({ ...request, path: local }, settings, context)));
  },
};
