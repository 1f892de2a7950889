import { InspectorError } from "../../../errors";
import { geometryOf } from "../../../formats/features/reshape";
import { CRS84, CRS84_HEIGHT, nameOf, sridOfReference } from "../../../formats/geojson/crs";
import { type ExactObject, isObject, type JsonObject } from "../../../formats/geojson/document";
import { inherited, placeLayout, type PositionLayout, shapeOfJson } from "../../../formats/geojson/geometry";
import { compact, type Members, objectOf, without } from "../../../formats/geojson/raw-json";
import type { Geometry } from "../../../geometry/geometry";
import { requireShape } from "../../../geometry/read";
import { hasCurveType, type Shape } from "../../../geometry/shape";
import { type Field, newField, type ValueEnvironment } from "../../../values/field";
import type { Row } from "../../../values/value";
import { checkJsonFg } from "./json-fg-rules";
import { MAPPED_TYPES, mappedValue } from "./mappings";
import type { FeatureOptions, Profile } from "./options";

/** The members that have fields of their own, and so are no part of the context. */
const OWN_MEMBERS = ["type", "geometry", "place", "properties", "id", "bbox"];

export function decodedFields(options: FeatureOptions, environment: ValueEnvironment): Field[] {
  if (!options.fallbackField) throw new InspectorError("No field is named for the WGS 84 fallback geometry.");
  const fields: Field[] = [
    ...[options.geometryField, options.fallbackField].map((name): Field => ({ name, type: "Geometry" })),
    ...[options.propertiesField, options.idField, options.contextField].map((name) =>
      newField(name, "String"),
    ),
    ...options.mappings.map(({ field, type }) => newField(field, MAPPED_TYPES[type], environment)),
  ];
  if (new Set(fields.map(({ name }) => name.toLowerCase())).size === fields.length) return fields;
  throw new InspectorError("Two of the GeoJSON fields have the same name.");
}

/** The values for `decodedFields`. `collection` is the Feature's FeatureCollection, if it has one. */
export function decodeFeature(
  { parsed: feature, members }: ExactObject,
  collection: ExactObject | undefined,
  options: FeatureOptions,
): Row {
  if (feature.type !== "Feature") throw new InspectorError("It is no GeoJSON Feature.");
  if (feature.properties !== null && !isObject(feature.properties))
    throw new InspectorError("Its properties must be an object or null.");
  if (!("geometry" in feature))
    throw new InspectorError('It has no "geometry", which may be null but not absent.');
  if (!/^(string|number|undefined)$/.test(typeof feature.id))
    throw new InspectorError("Its id must be a string or a number.");
  const root = collection?.parsed ?? {};
  const profile = options.profile === "AUTO" ? profileOf(root, feature) : options.profile;
  const declared = inherited(profile === "JSONFG10" ? "coordRefSys" : "crs", feature.geometry, feature, root);
  const measures = profile === "JSONFG10" ? inherited("measures", feature, root) : undefined;
  checkProfile(profile, declared, feature);

  const hasPlace = (feature.place ?? null) !== null;
  const plain =
    feature.geometry === null
      ? undefined
      : profile === "LEGACY2008"
        ? read(feature.geometry, declared ?? CRS84)
        : read(feature.geometry);
  const main = hasPlace ? read(feature.place, declared, placeLayout(declared, measures)) : plain;
  const fallback = hasPlace ? plain : undefined;
  if (profile === "JSONFG10") checkJsonFg(root, feature, main?.shape);

  const geometryContext =
    main && !hasPlace
      ? { version: 1, profile: profile === "JSONFG10" ? "RFC7946" : profile, coordRefSys: main.reference }
      : { version: 1, profile, coordRefSys: main?.reference ?? declared, measures };
  const foreign = (all: Members = new Map(), ...others: string[]): string =>
    compact(objectOf(without(all, ...OWN_MEMBERS, ...others)));
  const context = objectOf([
    ["version", "1"],
    ["root", foreign(collection?.members, "features")],
    ["feature", foreign(members)],
    ["geometry", JSON.stringify(geometryContext)],
    ["profile", `"${profile}"`],
    ["fallback", fallback && '{"version":1,"profile":"RFC7946"}'],
  ]);
  const properties = compact(members.get("properties")!);
  return [
    main?.geometry ?? null,
    fallback?.geometry ?? null,
    properties,
    members.has("id") ? compact(members.get("id")!) : null,
    context,
    ...options.mappings.map((mapping) => mappedValue(properties, mapping)),
  ];
}

function profileOf(root: JsonObject, feature: JsonObject): Profile {
  const isFg = JSON.stringify(inherited("conformsTo", root, feature) ?? "").includes("/spec/json-fg-");
  if (isFg || "place" in feature || "coordRefSys" in root) return "JSONFG10";
  return "crs" in root || "crs" in feature ? "LEGACY2008" : "RFC7946";
}

function checkProfile(profile: Profile, declared: unknown, feature: JsonObject): void {
  if (profile === "RFC7946" && declared !== undefined)
    throw new InspectorError('RFC 7946 allows no "crs". Choose the profile LEGACY2008.');
  if (declared === null) throw new InspectorError("Its coordinate system is null, which means unknown.");
  if (profile !== "JSONFG10" && (feature.place ?? null) !== null)
    throw new InspectorError('Its "place" needs the profile JSONFG10.');
}

/** Without a `declared` system it is WGS 84, with a height if there is a Z. Only a `place` has a layout. */
function read(
  json: unknown,
  declared?: unknown,
  layout?: PositionLayout,
): { geometry: Geometry; shape: Shape; reference: unknown } {
  const shape = shapeOfJson(json, 0, layout);
  if (!layout && hasCurveType(shape.root)) throw new InspectorError('Curves need a JSON-FG "place".');
  if (shape.dimensions === "XYZM" && !layout?.measured)
    throw new InspectorError("A fourth number in a position needs JSON-FG's measures.");
  const reference = declared ?? (shape.dimensions.includes("Z") ? CRS84_HEIGHT : CRS84);
  const srid = sridOfReference(reference);
  if (!srid)
    throw new InspectorError(
      `The coordinate system "${nameOf(reference)}" is neither an EPSG code nor CRS84.`,
    );
  const geometry = geometryOf({ ...shape, srid });
  requireShape(geometry);
  return { geometry, shape, reference };
}
