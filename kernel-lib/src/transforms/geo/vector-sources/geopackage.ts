import { existsSync, realpathSync, statSync } from "node:fs";
import { InspectorError } from "../../../errors";
import { describeLayer } from "../../../formats/geopackage/layer";
import { featureBatches } from "../../../formats/geopackage/reader";
import type { Geometry } from "../../../geometry/geometry";
import { readGeometry } from "../../../geometry/read";
import { hasCurveType } from "../../../geometry/shape";
import { indexOfField } from "../../../values/fields";
import type { VectorSource } from "./vector-source";

const XY_ONLY = "Hop's Vector Reader reads only XY from a GeoPackage";

export const geoPackageSource: VectorSource = ({ path, layerName, geometryField, srid }) => ({
  files() {
    // Edits that another program has saved may still be in the log.
    const log = `${existsSync(path) ? realpathSync(path) : path}-wal`;
    return statSync(log, { throwIfNoEntry: false })?.size ? [path, log] : [path];
  },

  async describe() {
    const layer = await describeLayer(path, layerName);
    if (layer.allowsZOrM) {
      throw new InspectorError(`The layer "${layer.name}" of ${path} declares Z or M, and ${XY_ONLY}.`);
    }
    if (geometryField && indexOfField(layer.attributes, geometryField) >= 0) {
      throw new InspectorError(
        `The geometry field cannot be named "${geometryField}": the layer "${layer.name}" has such an attribute.`,
      );
    }
    return {
      fields: [...layer.attributes, { name: geometryField ?? layer.geometryColumn, type: "Geometry" }],
      batches: () => featureBatches(layer, { srid, checkGeometry }),
    };
  },
});

/** Fails where Hop's reader does. */
function checkGeometry(geometry: Geometry): void {
  const reading = readGeometry(geometry);
  if ("error" in reading) throw new InspectorError(reading.error);
  const { dimensions, root } = reading.shape;
  if (dimensions !== "XY") throw new InspectorError(`The geometry is ${dimensions}, and ${XY_ONLY}.`);
  if (root.type === "GeometryCollection" && hasCurveType(root)) {
    throw new InspectorError("Hop's Vector Reader does not read curves within a GeometryCollection.");
  }
}
