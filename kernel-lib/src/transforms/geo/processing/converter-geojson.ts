import { InspectorError, messageOf } from "../../../errors";
import { withoutOrdinate } from "../../../formats/features/reshape";
import { oriented } from "../../../formats/features/rings";
import { legacyCrs, sridOfReference } from "../../../formats/geojson/crs";
import { isObject } from "../../../formats/geojson/document";
import { jsonOfShape, shapeOfJson } from "../../../formats/geojson/geometry";
import { crsDefinition } from "../../../geometry/crs-registry";
import { readGeometry } from "../../../geometry/read";
import { extentOf, hasCurveType, isEmpty, type Shape } from "../../../geometry/shape";
import { toWkb } from "../../../geometry/write";
import { doubleText } from "../../../values/java-numbers";
import { DataError } from "./data-errors";
import { leavesOf, verticesOf } from "./parts";

const [WGS84, WGS84_WITH_HEIGHT] = [4326, 4979];
const MEMBERS = ["type", "coordinates", "geometries", "bbox", "crs"];
const JSON_FG_MEMBERS = ["conformsTo", "coordRefSys", "measures"];

export type Profile = "RFC7946" | "LEGACY2008";

export interface GeoJsonOutput {
  readonly profile: Profile;
  readonly dropsZ: boolean;
  readonly dropsM: boolean;
  readonly emptyIsNull: boolean;
}

const invalid = (message: string): DataError => new DataError("GC_INVALID_JSON", message);
const lossy = (message: string): DataError => new DataError("GC_LOSSY_CONVERSION", message);
const unsupported = (message: string): DataError => new DataError("GC_UNSUPPORTED_CRS", message);

function orInvalid<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw invalid(messageOf(error));
  }
}

export function readGeoJson(text: string, profile: Profile | "AUTO"): Shape | null {
  const json: unknown = orInvalid(() => JSON.parse(text));
  if (json === null) return null;
  if (!isObject(json)) throw invalid("It is no JSON object.");
  if (profile === "AUTO" && JSON_FG_MEMBERS.some((member) => member in json))
    throw new InspectorError("The geometry is JSON-FG, which is not supported.");
  const isLegacy = profile === "LEGACY2008" || (profile === "AUTO" && "crs" in json);
  const stranger = Object.keys(json).find((key) => !MEMBERS.includes(key) || (key === "crs" && !isLegacy));
  if (stranger) throw invalid(`A geometry of this profile has no member "${stranger}".`);
  const srid = "crs" in json ? (sridOfReference(json.crs) ?? 0) : WGS84;
  if (!crsDefinition(srid)) throw unsupported("Its crs names no EPSG code that is known.");

  const shape = orInvalid(() => shapeOfJson(json, srid));
  const reading = readGeometry(toWkb(shape));
  if ("error" in reading) throw invalid(reading.error);
  if (shape.dimensions === "XYZM") throw invalid("A position has more than three numbers.");
  requireWritable(shape, isLegacy);
  return !isLegacy && shape.dimensions === "XYZ" ? { ...shape, srid: WGS84_WITH_HEIGHT } : shape;
}

export function writeGeoJson(given: Shape, { profile, dropsZ, dropsM, emptyIsNull }: GeoJsonOutput): string {
  if (given.dimensions.includes("M") && !dropsM)
    throw lossy("GeoJSON has no M, and the option to drop it is off.");
  const shape = withoutOrdinate(dropsZ ? withoutOrdinate(given, "Z") : given, "M");
  const { srid, dimensions, root } = shape;
  const isLegacy = profile === "LEGACY2008";
  if (isLegacy && !crsDefinition(srid)) throw unsupported("The geometry has no SRID that is known.");
  if (!isLegacy && srid !== WGS84_WITH_HEIGHT && (srid !== WGS84 || dimensions === "XYZ"))
    throw unsupported(
      `RFC 7946 needs the SRID 4326, or 4979 with Z, but the geometry has ${srid || "none"}.`,
    );
  const isBareCollection = root.type === "GeometryCollection" && root.parts.length === 0;
  if (isEmpty(shape) && !isBareCollection && !hasCurveType(root)) {
    if (emptyIsNull) return "null";
    throw lossy("The geometry is empty, and the option to write null for that is off.");
  }
  requireWritable(shape, isLegacy);
  if (leavesOf(shape).some(isEmpty)) throw lossy("A member of the geometry is empty.");
  const turned = isLegacy ? shape : { ...shape, root: oriented(root, dimensions.length, false) };
  const json = jsonOfShape(turned).replace(/(?<=[[,])-?\d[^,\]]*/g, (number) => doubleText(Number(number)));
  return isLegacy ? `${json.slice(0, -1)},"crs":${legacyCrs(`EPSG:${srid}`)}}` : json;
}

function requireWritable(shape: Shape, isLegacy: boolean): void {
  if (hasCurveType(shape.root)) throw invalid("GeoJSON has no curves.");
  if (shape.dimensions === "XYZ" && verticesOf(shape).some((vertex) => !Number.isFinite(vertex[2])))
    throw invalid("Only some of the positions have a height.");
  const [west, south, east, north] = extentOf(shape) ?? [0, 0, 0, 0];
  if (!isLegacy && (west < -180 || east > 180 || south < -90 || north > 90))
    throw invalid("A position is beyond the range of longitude and latitude.");
}
