import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { InspectorError } from "../../../errors";
import { namesEpsg } from "../../../formats/geojson/crs";
import { isObject, type JsonObject } from "../../../formats/geojson/document";
import { inherited, JSON_FG } from "../../../formats/geojson/geometry";
import { hasCurveType, type Shape } from "../../../geometry/shape";
import { checkedMetadata } from "../../options/settings";

const CLASSES = ["core", "circular-arcs", "measures", "types-schemas"].map((name) => JSON_FG + name);

const day = z.iso.date();
const instant = z.iso.datetime();
const end = z.union([day, instant, z.literal("..")]);
const MEMBERS = z.object({
  conformsTo: z
    .array(z.string().refine((uri) => !uri.includes("/spec/json-fg-") || CLASSES.includes(uri)))
    .optional(),
  measures: z
    .object({ enabled: z.boolean(), unit: z.string().optional(), description: z.string().optional() })
    .nullish(),
  time: z
    .object({ date: day, timestamp: instant, interval: z.tuple([end, end]) })
    .partial()
    .nullish(),
  featureType: z.string().optional(),
  featureSchema: z.union([z.url(), z.record(z.string(), z.url())]).optional(),
  geometryDimension: z.int().min(0).max(3).optional(),
});

/** The plugin fails on a Feature that breaks a rule of JSON-FG 1.0. `root` is empty for one by itself. */
export function checkJsonFg(root: JsonObject, feature: JsonObject, main?: Shape): void {
  const all = checkedMetadata(MEMBERS, { ...root, ...feature }, "Its JSON-FG");
  const place = isObject(feature.place) ? feature.place : undefined;
  const hasCurves = main && hasCurveType(main.root);
  const needed = {
    core: true,
    "circular-arcs": hasCurves,
    measures: all.measures,
    "types-schemas": all.featureType ?? all.featureSchema,
  };
  for (const [name, isNeeded] of Object.entries(needed))
    if (isNeeded && !all.conformsTo?.includes(JSON_FG + name))
      throw new InspectorError(`JSON-FG must declare the ${name} of version 1.0 in "conformsTo".`);

  const system = inherited("coordRefSys", feature, root);
  const forbidden = {
    '"coordRefSys" or "conformsTo" in a Feature of a collection':
      root.type && (feature.coordRefSys ?? feature.conformsTo),
    '"coordRefSys", "conformsTo" or "measures" in a "place"':
      place?.coordRefSys ?? place?.conformsTo ?? place?.measures,
    'a "place" for what "geometry" can hold':
      place && !hasCurves && !all.measures?.enabled && !namesEpsg(system),
    'a "place" that equals the "geometry"': place && isDeepStrictEqual(place, feature.geometry),
    'the class "types-schemas" without a "featureType"':
      all.conformsTo?.includes(CLASSES[3]) && !all.featureType,
  };
  const [broken] = Object.entries(forbidden).find(([, isFound]) => isFound) ?? [];
  if (broken) throw new InspectorError(`JSON-FG does not allow ${broken}.`);
}
