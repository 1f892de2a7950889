import { InspectorError } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { PART_TYPES } from "../../geometry/grammar";
import { type Extent, extentOf, growExtent, noExtent, type Shape } from "../../geometry/shape";
import { countLabel } from "../../protocol/labels";
import type { Field } from "../../values/field";
import type { Row } from "../../values/value";
import { checkColumnCount, inBatches } from "../features/reading";
import { geometryOf } from "../features/reshape";
import { uniqueNames } from "../features/unique-names";
import { nameOf, sridOfReference } from "../geojson/crs";
import { type ExactObject, type JsonObject, mapFeatures } from "../geojson/document";
import { inherited, placeLayout } from "../geojson/feature-geometry";
import { shapeOfJson } from "../geojson/geometry";
import { openingOf } from "../geojson/opening";
import { type Members, membersOf } from "../geojson/raw-json";
import type { DataTable, OpenRequest } from "./data-table";
import { JsonColumn } from "./json-column";

/** What the features that it is shown say about the fields and the coordinates. */
class FeatureSurvey {
  readonly id: JsonColumn;
  readonly columns = new Map<string, JsonColumn>();
  /** Of the geometries that name no system. */
  readonly extent = noExtent();
  readonly malformed = { count: 0, cause: "" };
  /** The first collection, once it has ended. */
  root?: JsonObject;
  /** With the one that was one too many. */
  count = 0;

  constructor(private readonly request: OpenRequest) {
    this.id = new JsonColumn(request.timeZone);
  }

  async read(mostFeatures: number): Promise<void> {
    const { path, encoding } = this.request;
    const take = (feature: ExactObject): boolean => {
      if (++this.count <= mostFeatures) this.add(feature);
      return this.count <= mostFeatures;
    };
    for await (const isTaken of mapFeatures(path, encoding, take, (root) => this.addRoot(root))) {
      if (!isTaken) return;
    }
    if (this.count === 0 && !this.root) throw new InspectorError(`${path} is empty.`);
  }

  private add(feature: ExactObject): void {
    const { columns, malformed } = this;
    const { path, timeZone } = this.request;
    this.id.add(idOf(feature));
    for (const [name, json] of propertiesOf(feature)) {
      if (!columns.has(name)) checkColumnCount(path, columns.set(name, new JsonColumn(timeZone)).size);
      columns.get(name)!.add(json);
    }
    const reading = readShape(feature, {}, 0);
    const box = reading && "shape" in reading && reading.isUnlabelled && extentOf(reading.shape);
    if (box) growExtent(this.extent, box, 2);
    if (reading && "cause" in reading && malformed.count++ === 0) malformed.cause = reading.cause;
  }

  private addRoot({ parsed }: ExactObject): void {
    this.root ??= parsed;
    if (JSON.stringify(parsed.crs) !== JSON.stringify(this.root.crs))
      throw new InspectorError("Its collections have different coordinate systems.");
  }
}

/** Reads a FeatureCollection, a Feature, a geometry, or a sequence of them. */
export async function openGeoJson(request: OpenRequest): Promise<DataTable> {
  const { path, encoding, notes } = request;
  const opening = request.rowsToJudge < Infinity ? await openingOf(path, encoding) : undefined;
  const rowsToJudge = opening ? request.rowsToJudge : Infinity;
  const survey = new FeatureSurvey(request);
  await survey.read(rowsToJudge);
  const { id, columns, malformed } = survey;
  if (malformed.count > 0)
    notes.push(`The geometry is malformed in ${countLabel(malformed.count, "feature")}. ${malformed.cause}`);
  const root = survey.root ?? opening ?? {};
  const usualSrid = usualSridOf(root, survey.extent, request);

  const idName = [...columns.keys()].some((name) => name.toLowerCase() === "id") ? "feature_id" : "id";
  const all = [...(id.isUsed ? [[idName, id] as const] : []), ...columns];
  const names = uniqueNames([...all.map(([name]) => name), "geometry"], notes);
  const judged = all.map(([, column], position) => column.judge(names[position], notes));
  const keys = [...columns.keys()];

  function rowOf(feature: ExactObject): Row {
    const properties = propertiesOf(feature);
    const texts = [...(id.isUsed ? [idOf(feature)] : []), ...keys.map((key) => properties.get(key))];
    const reading = readShape(feature, root, usualSrid);
    const geometry = reading && ("shape" in reading ? geometryOf(reading.shape) : new Geometry(reading.text));
    return [
      ...texts.map((json = "null", position) => (json === "null" ? null : judged[position].valueOf(json))),
      geometry,
    ];
  }
  return {
    fields: names.map((name, position): Field => ({ name, type: judged[position]?.type ?? "Geometry" })),
    judgedRows: survey.count > rowsToJudge ? rowsToJudge : undefined,
    batches: () => inBatches(mapFeatures(path, encoding, rowOf)),
  };
}

/** For geometry that names no system, and has none from its collection. */
function usualSridOf(
  root: JsonObject,
  [west, south, east, north]: Extent,
  { crs, notes }: OpenRequest,
): number {
  if (root.crs && !sridOfReference(root.crs))
    notes.push(`The file's coordinate system "${nameOf(root.crs)}" has no EPSG code that we know.`);
  const isOnEarth = !(west < -360 || east > 360 || south < -90.1 || north > 90.1);
  if (!isOnEarth && !("crs" in root) && crs === undefined)
    notes.push("The coordinates are no longitudes and latitudes, although GeoJSON asks for those.");
  return crs ?? (isOnEarth ? 4326 : 0);
}

function isBareGeometry({ parsed }: ExactObject): boolean {
  return PART_TYPES.some((type) => type === parsed.type);
}

function idOf({ parsed, members }: ExactObject): string | undefined {
  return parsed.id === undefined ? undefined : members.get("id");
}

function propertiesOf(feature: ExactObject): Members {
  const { type, geometry, attributes } = feature.parsed;
  if (attributes !== undefined && type === undefined)
    throw new InspectorError("This is Esri's JSON, not GeoJSON. Ask the service for f=geojson.");
  if (type === "Feature" || (type === undefined && geometry !== undefined) || isBareGeometry(feature)) {
    return membersOf(feature.members.get("properties"));
  }
  throw new InspectorError(
    `This is no GeoJSON: its type is ${typeof type === "string" ? `"${type.slice(0, 40)}"` : "missing"}.`,
  );
}

type ShapeReading = { shape: Shape; isUnlabelled: boolean } | { text: string; cause: string } | null;

function readShape(feature: ExactObject, root: JsonObject, usualSrid: number): ShapeReading {
  const { parsed } = feature;
  const json = isBareGeometry(feature) ? parsed : (parsed.place ?? parsed.geometry ?? null);
  if (json === null) return null;
  const isPlace = json === parsed.place;
  const declared = inherited(isPlace ? "coordRefSys" : "crs", json, parsed, root);
  const layout = isPlace ? placeLayout(declared, inherited("measures", json, parsed, root)) : undefined;
  try {
    const shape = shapeOfJson(
      json,
      declared === undefined ? usualSrid : (sridOfReference(declared) ?? 0),
      layout,
    );
    return { shape, isUnlabelled: declared === undefined && !isPlace };
  } catch (error) {
    if (error instanceof InspectorError) return { text: JSON.stringify(json), cause: error.message };
    throw error;
  }
}
