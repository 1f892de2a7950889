import { pipeline } from "node:stream/promises";
import { createWriteStream } from "../../system/disk";
import { BigDecimal } from "../../values/big-decimal";
import { valueJson } from "../../values/json-row";
import { liesOnEarth } from "../data-file/degrees";
import type { FeatureLayer } from "../features/feature-layer";
import { oriented } from "../features/rings";
import { legacyCrs } from "./crs";
import { jsonOfShape } from "./geometry";
import { type Members, objectOf } from "./raw-json";

/** Writes a FeatureCollection. `members` may grow while the features come, so it stands after them. */
export function writeCollection(
  path: string,
  features: AsyncIterable<readonly string[]>,
  members: Members,
): Promise<void> {
  async function* blocks(): AsyncGenerator<string> {
    const early = new Map(members);
    yield `${objectOf([["type", '"FeatureCollection"'], ...early]).slice(0, -1)},"features":[`;
    let separator = "\n";
    for await (const batch of features) {
      if (batch.length === 0) continue;
      yield separator + batch.join(",\n");
      separator = ",\n";
    }
    const late = [...members].filter(([name]) => !early.has(name));
    yield `\n]${late.length > 0 ? "," : ""}${objectOf(late).slice(1)}\n`;
  }
  return pipeline(blocks, createWriteStream(path));
}

/**
 * Coordinates stay as they are, and rings run as RFC 7946 asks. A system other than WGS 84 is named as in GeoJSON
 * of 2008, and an unknown one is null.
 */
export function writeGeoJson(path: string, layer: FeatureLayer): Promise<void> {
  const members: Members = new Map();
  if (layer.srid !== 4326)
    members.set("crs", layer.srid > 0 ? legacyCrs(`urn:ogc:def:crs:EPSG::${layer.srid}`) : "null");
  async function* features(): AsyncGenerator<string[]> {
    for await (const batch of layer.features) {
      yield batch.map(({ values, shape }) => {
        const properties = layer.attributes.map(({ name, type }, index): [string, string] => {
          const value = values[index];
          const json = value instanceof BigDecimal ? String(value) : valueJson(value, type);
          // Readers choose a column's type by how its numbers are spelt.
          return [name, typeof value === "number" && /^-?\d+$/.test(json) ? `${json}.0` : json];
        });
        // Readers would doubt the system of such coordinates.
        if (shape && !members.has("crs") && !liesOnEarth(shape))
          members.set("crs", legacyCrs("urn:ogc:def:crs:OGC:1.3:CRS84"));
        const geometry =
          shape && jsonOfShape({ ...shape, root: oriented(shape.root, shape.dimensions.length, false) });
        return `{"type":"Feature","properties":${objectOf(properties)},"geometry":${geometry ?? "null"}}`;
      });
    }
  }
  return writeCollection(path, features(), members);
}
