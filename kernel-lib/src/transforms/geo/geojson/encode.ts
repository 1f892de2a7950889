import { InspectorError, withContext } from "../../../errors";
import { withDimensions } from "../../../formats/features/reshape";
import { oriented } from "../../../formats/features/rings";
import {
  CRS84,
  CRS84_HEIGHT,
  legacyCrs,
  nameOf,
  namesEpsg,
  sridOfReference,
} from "../../../formats/geojson/crs";
import { ExactObject, isObject } from "../../../formats/geojson/document";
import { JSON_FG, jsonOfShape, placeLayout } from "../../../formats/geojson/geometry";
import {
  compact,
  itemsOf,
  kindOf,
  type Members,
  membersOf,
  parseJson,
  without,
} from "../../../formats/geojson/raw-json";
import type { Geometry } from "../../../geometry/geometry";
import { requireShape } from "../../../geometry/read";
import { type Dimensions, hasCurveType, isEmpty, type Shape } from "../../../geometry/shape";
import { type Field, indexOfField, requireField, type ValueType } from "../../../values/field";
import { type Row, usable, type Value } from "../../../values/value";
import { MAPPED_TYPES, withMapped } from "./mappings";
import type { FeatureOptions } from "./options";

/** A Feature's members, and those that it wants its collection to have. */
export interface EncodedFeature {
  readonly feature: Members;
  readonly root: Members;
}

const CRS_MEMBERS = ["bbox", "conformsTo", "coordRefSys", "crs", "measures"];

export function featureEncoder(
  fields: readonly Field[],
  options: FeatureOptions,
): (row: Row) => EncodedFeature {
  function getter<T extends Value>(
    name: string,
    type: ValueType,
    isRequired = false,
  ): (row: Row) => T | null {
    const position = isRequired ? requireField(fields, name) : name ? indexOfField(fields, name) : -1;
    if (position >= 0 && fields[position].type !== type)
      throw new InspectorError(`The field "${name}" must be a ${type}.`);
    return (row) => (position < 0 ? null : (usable(row[position], fields[position]) as T | null));
  }
  function jsonGetter(name: string, kinds: RegExp, expected: string): (row: Row) => string | undefined {
    const get = getter<string>(name, "String");
    return (row) => {
      const text = get(row);
      if (text === null) return undefined;
      withContext(`The field "${name}"`, () => parseJson(text));
      const json = compact(text);
      if (kinds.test(json[0] === "{" ? "object" : kindOf(json))) return json;
      throw new InspectorError(`The field "${name}" must hold ${expected} as JSON.`);
    };
  }
  const [mainOf, fallbackOf] = [
    getter<Geometry>(options.geometryField, "Geometry", true),
    getter<Geometry>(options.fallbackField, "Geometry"),
  ];
  const propertiesOf = jsonGetter(options.propertiesField, /object|null/, "an object or null");
  const idOf = jsonGetter(options.idField, /string|number/, "a string or a number");
  const contextOf = jsonGetter(options.contextField, /object/, "an object");
  const mapped = options.mappings.map((mapping) => ({
    mapping,
    get: getter(mapping.field, MAPPED_TYPES[mapping.type], true),
  }));

  return (row) => {
    const context = new ExactObject(contextOf(row) ?? '{"version":1}');
    if (context.parsed.version !== 1)
      throw new InspectorError(`The field "${options.contextField}" holds a context of an unknown version.`);
    const savedRoot = membersOf(context.members.get("root"));
    const feature: Members = new Map([
      ["type", '"Feature"'],
      ...without(membersOf(context.members.get("feature")), "type", ...CRS_MEMBERS),
    ]);
    feature.set(
      "properties",
      mapped.reduce(
        (json, { mapping, get }) => withMapped(json, mapping, get(row)),
        propertiesOf(row) ?? "null",
      ),
    );
    const id = idOf(row);
    if (id !== undefined) feature.set("id", id);
    const encoded = { feature, root: without(savedRoot, "type", "features", ...CRS_MEMBERS) };

    const saved = isObject(context.parsed.geometry) ? context.parsed.geometry : {};
    const [main, fallback] = [mainOf(row), fallbackOf(row)].map(
      (geometry) => geometry && fitted(requireShape(geometry), options),
    );
    const reference = main ? referenceOf(main, saved.coordRefSys) : saved.coordRefSys;
    if (options.profile === "JSONFG10") {
      addJsonFg(
        encoded,
        { main, fallback, reference, measures: saved.measures },
        savedRoot.get("conformsTo"),
      );
    } else if (fallback) {
      throw new InspectorError("Only JSON-FG holds a fallback geometry. Leave the name of its field empty.");
    } else if (options.profile === "LEGACY2008") {
      if (reference !== undefined) feature.set("crs", legacyCrs(nameOf(reference)));
      if (savedRoot.has("crs")) encoded.root.set("crs", savedRoot.get("crs")!);
      feature.set("geometry", main ? jsonOfShape(linear(main)) : "null");
    } else {
      feature.set("geometry", rfcGeometry(main, reference));
    }
    return encoded;
  };
}

function fitted(shape: Shape, { dropZ, dropM, emptyToNull }: FeatureOptions): Shape | null {
  // Only a collection without members has a spelling that every reader takes for empty.
  const { root } = shape;
  if (isEmpty(shape) && !(root.type === "GeometryCollection" && root.parts.length === 0)) {
    if (emptyToNull) return null;
    throw new InspectorError(
      `GeoJSON cannot hold an empty ${root.type}. Allow the transform to write it as null.`,
    );
  }
  return withDimensions(
    shape,
    shape.dimensions.replace(dropZ ? "Z" : "", "").replace(dropM ? "M" : "", "") as Dimensions,
  );
}

const isWgs84 = (srid: number | undefined): boolean => srid === 4326 || srid === 4979;

/** The system as the row's context names it, which must agree with the SRID, or else as the SRID does. */
function referenceOf({ srid }: Shape, saved: unknown): unknown {
  if (srid <= 0) throw new InspectorError("GeoJSON needs the geometry's SRID, and it has none.");
  if (saved === undefined) return isWgs84(srid) ? (srid === 4979 ? CRS84_HEIGHT : CRS84) : `EPSG:${srid}`;
  const named = sridOfReference(saved);
  if (named === srid || (isWgs84(named) && isWgs84(srid))) return saved;
  throw new InspectorError(
    `The geometry has the SRID ${srid}, but its GeoJSON context says ${nameOf(saved)}.`,
  );
}

function linear(shape: Shape): Shape {
  if (hasCurveType(shape.root)) throw new InspectorError("Only JSON-FG holds curves. Linearize them first.");
  if (shape.dimensions.includes("M"))
    throw new InspectorError("Only JSON-FG holds M. Allow the transform to discard it.");
  return shape;
}

function rfcGeometry(shape: Shape | null, reference?: unknown): string {
  if (!shape) return "null";
  if (!isWgs84(shape.srid))
    throw new InspectorError(
      `RFC 7946 needs WGS 84, and the geometry has the SRID ${shape.srid}. Reproject it first.`,
    );
  if (linear(shape).dimensions === "XYZ" && (sridOfReference(reference) ?? shape.srid) !== 4979) {
    throw new InspectorError("In RFC 7946 a Z is a height above the ellipsoid, and needs the SRID 4979.");
  }
  return jsonOfShape({ ...shape, root: oriented(shape.root, shape.dimensions.length, false) });
}

function addJsonFg(
  { feature, root }: EncodedFeature,
  {
    main,
    fallback,
    reference,
    measures,
  }: { main: Shape | null; fallback: Shape | null; reference: unknown; measures: unknown },
  savedClasses = "[]",
): void {
  const [hasM, hasCurves] = [main?.dimensions.includes("M"), main && hasCurveType(main.root)];
  const classes = ["core", hasM && "measures", hasCurves && "circular-arcs"].flatMap((name) =>
    name ? [`"${JSON_FG}${name}"`] : [],
  );
  root.set("conformsTo", `[${[...new Set([...classes, ...itemsOf(savedClasses)])].join(",")}]`);
  const uri =
    typeof reference === "string"
      ? reference.replace(/^EPSG:/, "http://www.opengis.net/def/crs/EPSG/0/")
      : reference;
  if (main) root.set("coordRefSys", JSON.stringify(uri));
  if (main && (hasM || hasCurves || namesEpsg(uri))) {
    if (hasM) feature.set("measures", JSON.stringify(measures ?? { enabled: true }));
    feature
      .set("place", jsonOfShape(main, placeLayout(uri, undefined)))
      .set("geometry", rfcGeometry(fallback));
  } else if (main && fallback) {
    throw new InspectorError(
      "A geometry in WGS 84 has no place for a fallback. Leave the name of that field empty.",
    );
  } else {
    feature.set("geometry", main ? rfcGeometry(main, uri) : rfcGeometry(fallback));
  }
}
