import { InspectorError, Refusal } from "../../../errors";
import { describeLayer, geoPackageFiles } from "../../../formats/geopackage/layer";
import { featureBatches } from "../../../formats/geopackage/reader";
import type { Value } from "../../../values/value";
import type { GisSource } from "./gis-source";

/** Every column in the table's order, the key included. */
export const gisGeoPackage: GisSource = ({ path, geometryField, table }) => {
  if (!table) throw new InspectorError("No table name is set.");
  if (/^(\*|gpkg_contents)$/i.test(table))
    throw new Refusal("Listing the contents of a GeoPackage is not supported.");
  return {
    files: () => geoPackageFiles(path),

    async describe() {
      const layer = await describeLayer(path, table, true);
      const { columns } = layer;
      const blob = columns.find(({ type }) => type === "Binary");
      if (blob) throw new InspectorError(`GIS File Input fails on a BLOB column such as "${blob.name}".`);
      return {
        fields: columns.map((field) =>
          field.type === "Geometry" ? { ...field, name: geometryField } : field,
        ),
        async *batches() {
          for await (const rows of featureBatches(layer, { columns, lenientDates: true })) {
            yield rows.map((row) =>
              row.map((value, position) => (columns[position].type === "Date" ? toSecond(value) : value)),
            );
          }
        },
      };
    },
  };
};

/** The plugin passes each date through a text without milliseconds. */
function toSecond(date: Value): Value {
  return date && new Date(Math.floor((date as Date).getTime() / 1000) * 1000);
}
