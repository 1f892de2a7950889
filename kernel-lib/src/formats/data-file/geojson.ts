import { InspectorError, orFault } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { PART_TYPES } from "../../geometry/grammar";
import { extentOf, type Shape } from "../../geometry/shape";
import { toWkt } from "../../geometry/write";
import { countLabel } from "../../protocol/labels";
import type { Field } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { inBatches } from "../features/reading";
import { geometryOf } from "../features/reshape";
import { uniqueNames } from "../features/unique-names";
import { nameOf, sridOfReference } from "../geojson/crs";
import { type ExactObject, type JsonObject, mapFeatures } from "../geojson/document";
import { rootByEnds } from "../geojson/root-ends";
import { inherited, placeLayout, shapeOfJson } from "../geojson/geometry";
import { type Members, membersOf } from "../geojson/raw-json";
import { type DataTable, type OpenRequest, rowless, type Wanted } from "./data-table";
import { liesOnEarth, offEarth } from "./degrees";
import { JsonColumn, JsonColumns, valueOfJson } from "./json-column";

/** What the features that it is shown say about the fields and the coordinates. */
class FeatureSurvey {
  readonly id: JsonColumn;
  readonly columns: JsonColumns;
  /** Of the geometries that name no system: how many could be in degrees, and how many not. */
  readonly placed = { onEarth: 0, off: 0 };
  readonly malformed = { count: 0, cause: "" };
  /** The first collection, once it has ended. */
  root?: JsonObject;
  /** The features met. It is one above the limit if the file has more. */
  count = 0;

  constructor(private readonly request: OpenRequest) {
    this.id = new JsonColumn(request);
    this.columns = new JsonColumns(request);
  }

  async read(mostFeatures: number): Promise<void> {
    const { path, encoding } = this.request;
    const take = (feature: ExactObject): boolean => {
      if (++this.count <= mostFeatures) this.add(feature);
      return this.count <= mostFeatures;
    };
    const onCollection = (root: ExactObject): void => this.addRoot(root);
    for await (const isTaken of mapFeatures(path, encoding, take, { onCollection, takesNaN: true })) {
      if (!isTaken) return;
    }
    if (this.count === 0 && !this.root) throw new InspectorError(`${path} is empty.`);
  }

  private add(feature: ExactObject): void {
    const { malformed } = this;
    this.id.add(idOf(feature));
    this.columns.add(propertiesOf(feature));
    const reading = readShape(feature, {}, 0);
    if (reading && "shape" in reading && reading.isUnlabelled && extentOf(reading.shape))
      this.placed[liesOnEarth(reading.shape) ? "onEarth" : "off"]++;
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
  const knownRoot = request.rowsToJudge < Infinity ? (await rootByEnds(path, encoding))?.parsed : undefined;
  const rowsToJudge = knownRoot ? request.rowsToJudge : Infinity;
  const survey = new FeatureSurvey(request);
  await survey.read(rowsToJudge);
  if (survey.count === 0 && request.like) return rowless(request);
  const { id, columns, malformed } = survey;
  if (malformed.count > 0)
    notes.push(`The geometry is malformed in ${countLabel(malformed.count, "feature")}. ${malformed.cause}`);
  const root = survey.root ?? knownRoot ?? {};
  const usualSrid = usualSridOf(root, survey.placed, request);

  const idName = columns.keys.some((name) => name.toLowerCase() === "id") ? "feature_id" : "id";
  const names = uniqueNames([...(id.isUsed ? [idName] : []), ...columns.keys, "geometry"], notes);
  const ids = id.isUsed ? [id.judge(names[0])] : [];
  const properties = columns.judge(names.slice(ids.length));

  function geometryValue(feature: ExactObject): Value {
    const reading = readShape(feature, root, usualSrid);
    if (!reading || "text" in reading) return reading && new Geometry(reading.text);
    const { shape, isUnlabelled } = reading;
    const isOff = isUnlabelled && shape.srid === 4326 && !liesOnEarth(shape);
    return isOff ? offEarth(toWkt(shape), path) : geometryOf(shape);
  }
  const rowOf = (feature: ExactObject, wanted?: Wanted): Row => [
    ...ids.map((column) => valueOfJson(idOf(feature), column, wanted?.[0])),
    ...properties.valuesOf(propertiesOf(feature), wanted?.slice(ids.length)),
    geometryValue(feature),
  ];
  return {
    fields: [
      ...ids.map(({ type }): Field => ({ name: names[0], type })),
      ...properties.fields,
      { name: names[names.length - 1], type: "Geometry" },
    ],
    judgedRows: survey.count > rowsToJudge ? rowsToJudge : undefined,
    implied: [names.length - 1],
    batches: (_, wanted) =>
      inBatches(mapFeatures(path, encoding, (feature) => rowOf(feature, wanted), { takesNaN: true })),
  };
}

/** For geometry that names no system, and has none from its collection. */
function usualSridOf(root: JsonObject, placed: FeatureSurvey["placed"], { crs, notes }: OpenRequest): number {
  if (root.crs && !sridOfReference(root.crs))
    notes.push(`The file's coordinate system "${nameOf(root.crs)}" has no EPSG code that we know.`);
  const areDegrees = placed.onEarth >= placed.off;
  if (!areDegrees && !("crs" in root) && crs === undefined)
    notes.push("The coordinates are no longitudes and latitudes, although GeoJSON asks for those.");
  return crs ?? (areDegrees ? 4326 : 0);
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
  const srid = declared === undefined ? usualSrid : (sridOfReference(declared) ?? 0);
  const shape = orFault(() => shapeOfJson(json, srid, layout));
  if (shape instanceof InspectorError) return { text: JSON.stringify(json), cause: shape.message };
  return { shape, isUnlabelled: declared === undefined && !isPlace };
}
