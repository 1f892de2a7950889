import type { ConfigureContext, RunContext } from "../../../engine/transform";
import { inContext, InspectorError } from "../../../errors";
import type { Feature, FeatureLayer } from "../../../formats/features/feature-layer";
import { asMulti, dimensionsOf, withDimensions } from "../../../formats/features/reshape";
import type { Geometry } from "../../../geometry/geometry";
import { PART_TYPES, WKB_DIMENSIONS } from "../../../geometry/grammar";
import { linearized, linearType } from "../../../geometry/linearize";
import { requireShape } from "../../../geometry/read";
import { hasCurveType, hasOrdinate, isEmpty, type Shape } from "../../../geometry/shape";
import type { XmlElement } from "../../../pipeline/xml";
import { existsSync } from "../../../system/disk";
import { writeStaged } from "../../../system/staging";
import type { Field } from "../../../values/field";
import { convertedRow, type Row, Unconverted } from "../../../values/value";

const MOST_LEADING_EMPTIES = 10_000;

export interface SinkRequest {
  readonly path: string;
  readonly layerName: string;
  /** Labels the layer. Undefined for that of the geometry. */
  readonly srid: number | undefined;
  readonly fields: readonly Field[];
  readonly geometryPosition: number;
  readonly settings: XmlElement;
  /** A setting with its variables resolved; undefined if it is blank. */
  option(key: string): string | undefined;
  readonly context: ConfigureContext;
  readonly run: RunContext;
}

/** How the Vector Writer writes one format. */
export type VectorSink = (request: SinkRequest) => Promise<void>;

/** The files appear only after success, and replace others only where `overwrite` allows it. */
export async function writeNew(
  { path, run }: SinkRequest,
  overwrite: boolean,
  write: (stagedPath: string) => Promise<void>,
  sidecars: readonly string[] = [],
): Promise<void> {
  const requireFree = (): void => {
    const taken = overwrite ? undefined : [path, ...sidecars].find(existsSync);
    if (taken) throw new InspectorError(`${taken} exists already.`);
  };
  requireFree();
  const target = { path, workFolder: await run.scratchFolder(), obsolete: sidecars };
  await writeStaged(target, (staged) => write(staged).then(requireFree));
}

/** Converts the rows in batches, and adds the row's number to an error. Undefined leaves one out. */
export async function* mapRows<In, Out>(
  batches: AsyncIterable<readonly In[]>,
  convert: (item: In) => Out | undefined,
): AsyncGenerator<Out[], void> {
  let count = 0;
  for await (const batch of batches) {
    yield batch.flatMap((item) => {
      count++;
      try {
        const result = convert(item);
        return result === undefined ? [] : [result];
      } catch (error) {
        throw inContext(`Row ${count}`, error);
      }
    });
  }
}

export function checkConverted(cells: Row): Row {
  const row = convertedRow(cells);
  for (const value of row) if (value instanceof Unconverted) throw new InspectorError(value.reason);
  return row;
}

export function attributesOf({ fields, geometryPosition }: SinkRequest): Field[] {
  return fields.toSpliced(geometryPosition, 1);
}

export function featuresOf({ run, geometryPosition }: SinkRequest): AsyncGenerator<Feature[], void> {
  return mapRows(run.input, (cells) => {
    const row = checkConverted(cells);
    const geometry = row[geometryPosition] as Geometry | null;
    return { values: row.toSpliced(geometryPosition, 1), shape: geometry && requireShape(geometry) };
  });
}

/** The layer as the options say, or else as its first geometry that is not empty. Undefined if no row says. */
export async function layerOf(request: SinkRequest): Promise<FeatureLayer | undefined> {
  const { option, fields, geometryPosition } = request;
  const [typeName, dimensionsName] = [
    option("layerGeometryType") ?? "AUTO",
    option("layerDimension") ?? "AUTO",
  ];
  const type = [...PART_TYPES, "Geometry" as const].find(
    (known) => known.toUpperCase() === typeName.toUpperCase(),
  );
  const dimensions = WKB_DIMENSIONS.find((known) => known === dimensionsName);
  if (!type && typeName !== "AUTO") throw new InspectorError(`There is no geometry type ${typeName}.`);
  if (!dimensions && (type || dimensionsName !== "AUTO"))
    throw new InspectorError("The layer's dimension must be XY, XYZ, XYM or XYZM.");

  const batches = featuresOf(request);
  const leading: Feature[] = [];
  let sample: Shape | undefined;
  while (!sample && leading.length <= MOST_LEADING_EMPTIES) {
    const { value: batch } = await batches.next();
    if (!batch) break;
    for (const feature of batch) leading.push(feature);
    sample = batch.find(({ shape }) => shape && !isEmpty(shape))?.shape ?? undefined;
  }
  if (!sample && !type) {
    if (leading.length === 0) return undefined;
    throw new InspectorError(
      "The first rows have no geometry to take the layer's type from. Set its type and dimension.",
    );
  }
  async function* features(): AsyncGenerator<Feature[]> {
    yield leading.splice(0);
    yield* batches;
  }
  return {
    name: request.layerName,
    attributes: attributesOf(request),
    geometryName: fields[geometryPosition].name,
    type: type ?? sample!.root.type,
    dimensions: dimensions ?? dimensionsOf(sample!),
    srid: request.srid ?? sample?.srid ?? 0,
    features: features(),
  };
}

/** A shape for a layer that holds no curves: in the layer's dimensions, of which none may be lost. */
export function linearShape(
  given: Shape,
  { srid, dimensions }: FeatureLayer,
  note: (text: string) => void,
): Shape {
  if (given.srid > 0 && srid > 0 && given.srid !== srid) {
    throw new InspectorError(`The geometry has the SRID ${given.srid}, and the layer ${srid}.`);
  }
  const own = dimensionsOf(given);
  if (hasCurveType(given.root)) {
    if (own !== "XY") throw new InspectorError("This format cannot hold curves with Z or M.");
    note("Curves are written as chords.");
  }
  const lost = [...own].find((letter) => !dimensions.includes(letter));
  if (lost) throw new InspectorError(`The layer is ${dimensions}, and would lose the geometry's ${lost}.`);
  const shape = withDimensions(linearized(given), dimensions);
  if (hasOrdinate(shape, "Z", Number.isNaN))
    throw new InspectorError(`The layer is ${dimensions}, and the geometry lacks a Z.`);
  return shape;
}

/** For FlatGeobuf and Parquet: one linear type, to which a single part is promoted if it is a collection. */
export function uniformLayer(
  layer: FeatureLayer,
  format: string,
  note: (text: string) => void,
): FeatureLayer {
  const type = linearType(layer.type);
  if (type.startsWith("Geometry"))
    throw new InspectorError(`Hop's Vector Writer writes no ${type} layer to ${format}.`);
  const other = layer.attributes.find((field) => /Geometry|JSON|UUID|Internet/.test(field.type));
  if (other)
    throw new InspectorError(
      `Hop's Vector Writer writes no ${other.type} such as "${other.name}" to ${format}.`,
    );
  const features = mapRows(layer.features, ({ values, shape: given }) => {
    const linear = given && linearShape(given, layer, note);
    const shape = linear && type.startsWith("Multi") ? asMulti(linear) : linear;
    if (shape && shape.root.type !== type && !isEmpty(shape)) {
      throw new InspectorError(`The geometry is a ${shape.root.type}, and the layer holds ${type}.`);
    }
    return { values, shape };
  });
  return { ...layer, type, features };
}
