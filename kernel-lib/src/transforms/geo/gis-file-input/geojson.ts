import { InspectorError } from "../../../errors";
import { longOfText } from "../../../formats/exact-numbers";
import { checkColumnCount, inBatches } from "../../../formats/features/reading";
import { geometryOf } from "../../../formats/features/reshape";
import { nameOf } from "../../../formats/geojson/crs";
import type { ExactObject } from "../../../formats/geojson/document";
import { openDocument } from "../../../formats/geojson/root-ends";
import { shapeOfJson } from "../../../formats/geojson/geometry";
import { itemsOf, kindOf, type Members, membersOf, stringOf } from "../../../formats/geojson/raw-json";
import type { Field, ValueType } from "../../../values/field";
import { inHashOrder } from "../../../values/java-hash";
import { doubleText } from "../../../values/java-numbers";
import type { Value } from "../../../values/value";
import type { GisSource } from "./gis-source";

/** Each property is a field. Only a `crs` gives an SRID. */
export const gisGeoJson: GisSource = ({ path, geometryField }) => ({
  files: () => [path],

  async describe() {
    const { root: collection, features } = await openDocument(path);
    const root = collection.parsed;
    if (root.type !== "FeatureCollection")
      throw new InspectorError(`${path} is no FeatureCollection, and GIS File Input reads only those.`);
    const srid = Number(/(?:^|:)(\d{1,9})$/.exec(nameOf(root.crs))?.[1] ?? 0);
    // The plugin takes the fields and their types from all features.
    const types = new Map<string, ValueType | undefined>();
    for await (const properties of features(propertiesOf)) {
      for (const [name, json] of properties) types.set(name, merged(types.get(name), typeOf(json)));
      checkColumnCount(path, types.size);
    }
    const attributes = inHashOrder([...types.keys()]).map((name): Field => ({
      name,
      type: types.get(name) ?? "String",
    }));
    return {
      fields: [{ name: geometryField, type: "Geometry" }, ...attributes],
      batches: () =>
        inBatches(
          features((feature) => {
            const [{ geometry }, properties] = [feature.parsed, propertiesOf(feature)];
            const values = attributes.map((field) => valueOf(properties.get(field.name) ?? "null", field));
            return [geometry ? geometryOf(shapeOfJson(geometry, srid)) : null, ...values];
          }),
        ),
    };
  },
});

function propertiesOf({ parsed, members }: ExactObject): Members {
  if (!parsed.properties) throw new InspectorError("It has no properties, on which GIS File Input fails.");
  return membersOf(members.get("properties"));
}

/** The plugin knows no type for null, for nested values, and for integers of more than 32 bits. */
function typeOf(json: string): ValueType | undefined {
  const kind = kindOf(json);
  if (kind !== "number") return kind === "string" ? "String" : kind === "boolean" ? "Boolean" : undefined;
  return /[.e]/i.test(json) ? "Number" : Number(json) === (Number(json) | 0) ? "Integer" : undefined;
}

/** Any clash makes it forget what came before, unless that was text. */
function merged(known: ValueType | undefined, next: ValueType | undefined): ValueType | undefined {
  if (known === undefined || known === next) return next;
  if (known === "String" || next === "String") return "String";
  return next !== undefined && known !== "Boolean" && next !== "Boolean" ? "Number" : undefined;
}

function valueOf(json: string, { name, type }: Field): Value {
  const kind = kindOf(json);
  if (kind === "null") return null;
  if (type === "String") return javaText(json);
  if (type === "Boolean" && kind === "boolean") return json === "true";
  if (type === "Number" && kind === "number") return Number(json);
  const long = type === "Integer" ? longOfText(json) : undefined;
  if (long !== undefined) return long;
  throw new InspectorError(
    `GIS File Input takes "${name}" for the type ${type}, and fails on ${json.slice(0, 50)}.`,
  );
}

/** As Java prints maps, lists and numbers. */
function javaText(json: string): string {
  if (json[0] === '"') return stringOf(json);
  if (json[0] === "[") return `[${itemsOf(json).map(javaText).join(", ")}]`;
  if (json[0] === "{")
    return `{${[...membersOf(json)].map(([name, value]) => `${name}=${javaText(value)}`).join(", ")}}`;
  return typeOf(json) === "Number" ? doubleText(Number(json)) : json;
}
