import { InspectorError } from "../../../errors";
import { fitsDouble, longOfDecimal } from "../../../formats/exact-numbers";
import type { Feature } from "../../../formats/features/feature-layer";
import { dimensionsOf, withDimensions } from "../../../formats/features/reshape";
import type { TargetColumn, TargetLayer } from "../../../formats/geopackage/schema";
import {
  addGeoPackageLayer,
  type Appended,
  appendToGeoPackage,
  columnFor,
  requireFile,
} from "../../../formats/geopackage/writer";
import { Geometry } from "../../../geometry/geometry";
import type { Shape } from "../../../geometry/shape";
import { BigDecimal } from "../../../values/big-decimal";
import type { Field } from "../../../values/field";
import { textOfGeometry } from "../../../values/geometry-value";
import type { Value } from "../../../values/value";
import { attributesOf, featuresOf, layerOf, mapRows, type VectorSink, writeNew } from "./vector-sink";

const XY_ONLY = "Hop's Vector Writer writes only XY to a GeoPackage.";

/** The column types that take each of Hop's types. */
const FITTING: readonly [field: RegExp, column: RegExp][] = [
  [/^Boolean/, /^BOOLEAN/],
  [/Integer|Number/, /^((TINY|SMALL|MEDIUM)?INT|FLOAT|DOUBLE|REAL)/],
  [/String|Geometry/, /^(TEXT|VARCHAR|CHAR)/],
  [/Binary/, /^BLOB/],
  [/Date|Timestamp/, /^DATE/],
];

const INTEGER_BITS: Record<string, number> = {
  TINYINT: 8,
  SMALLINT: 16,
  MEDIUMINT: 32,
  INT: 64,
  INTEGER: 64,
};

/** The other types that a layer of each type takes. */
const SUBTYPES: Record<string, RegExp> = {
  GEOMETRY: /./,
  CURVE: /^(LineString|CircularString|CompoundCurve)/,
  SURFACE: /^(Curve)?Polygon/,
  MULTICURVE: /^MultiLineString/,
  MULTISURFACE: /^MultiPolygon/,
  GEOMETRYCOLLECTION: /^Multi(Point|LineString|Polygon)/,
};

export const writeToGeoPackage: VectorSink = async (request) => {
  const { path, layerName, settings, option } = request;
  const mode = option("geoPackageWriteMode") ?? "CREATE_FILE";
  const isIndexed = settings.flag("geoPackageCreateSpatialIndex", true);
  const attributes = attributesOf(request);
  if (mode === "APPEND_FEATURES") {
    return appendToGeoPackage(path, layerName, isIndexed, (target) =>
      fitted(target, attributes, featuresOf(request)),
    );
  }
  if (mode !== "CREATE_FILE" && mode !== "ADD_LAYER")
    throw new InspectorError(`There is no GeoPackage write mode ${mode}.`);

  const layer = await layerOf(request);
  if (!layer) return;
  if (layer.dimensions !== "XY") throw new InspectorError(XY_ONLY);
  const add = (file: string): Promise<void> =>
    addGeoPackageLayer(file, layer, isIndexed, (target) => fitted(target, attributes, layer.features));
  if (mode === "CREATE_FILE") return writeNew(request, false, add);
  await requireFile(path);
  await add(path);
};

/** Fails for whatever the layer would not hold exactly. */
function fitted(
  target: TargetLayer,
  attributes: readonly Field[],
  features: AsyncIterable<readonly Feature[]>,
): Appended {
  if (target.allowsZOrM) throw new InspectorError(XY_ONLY);
  const columns = attributes.map((field) => {
    const column = columnFor(target, field);
    if (FITTING.some(([type, declared]) => type.test(field.type) && declared.test(column.type)))
      return column;
    throw new InspectorError(
      `The ${field.type} "${field.name}" does not fit a column of the type ${column.type}.`,
    );
  });
  if (new Set(columns).size < columns.length) throw new InspectorError("Two fields have the same name.");
  const missing = target.columns.find(
    (column) => column.isRequired && !column.hasDefault && !columns.includes(column),
  );
  if (missing) throw new InspectorError(`The layer "${target.name}" needs a field "${missing.name}".`);
  return {
    attributes,
    features: mapRows(features, ({ values, shape }) => ({
      values: values.map((value, position) => fittedValue(value, columns[position])),
      shape: shape && fittedShape(shape, target),
    })),
  };
}

function fittedShape(shape: Shape, { geometryType, srid, srsId }: TargetLayer): Shape {
  const { type } = shape.root;
  if (dimensionsOf(shape) !== "XY") throw new InspectorError(XY_ONLY);
  if (shape.srid > 0 && shape.srid !== (srid || srsId))
    throw new InspectorError(`The geometry has the SRID ${shape.srid}, and the layer ${srid}.`);
  if (type.toUpperCase() !== geometryType && !SUBTYPES[geometryType]?.test(type)) {
    throw new InspectorError(`The geometry is a ${type}, and the layer holds ${geometryType}.`);
  }
  return withDimensions(shape, "XY");
}

function fittedValue(given: Value, { name, type, isRequired }: TargetColumn): Value {
  const value = given instanceof Geometry ? textOfGeometry(given) : given;
  const fail = (what: string): never => {
    throw new InspectorError(`The column "${name}" is ${type}, and cannot hold ${what}.`);
  };
  if (value === null) return isRequired ? fail("null") : null;
  if (typeof value === "string" || ArrayBuffer.isView(value)) {
    const limit = Number(/\(\s*(\d+)/.exec(type)?.[1] ?? Infinity);
    return value.length > limit && [...value].length > limit ? fail("so long a value") : value;
  }
  if (typeof value !== "number" && typeof value !== "bigint" && !(value instanceof BigDecimal)) return value;
  if (typeof value === "number" && !Number.isFinite(value)) fail(String(value));

  const bits = INTEGER_BITS[type.replace(/\s*\(.*/, "")] as number | undefined;
  const decimal = (): BigDecimal => (value instanceof BigDecimal ? value : BigDecimal.parse(String(value)));
  if (bits) {
    const whole = typeof value === "bigint" ? value : longOfDecimal(decimal());
    return whole !== undefined && BigInt.asIntN(bits, whole) === whole ? whole : fail(String(value));
  }
  const double = typeof value === "number" ? value : fitsDouble(decimal()) ? decimal().toDouble() : NaN;
  return double === (type.startsWith("FLOAT") ? Math.fround(double) : double)
    ? double
    : fail(`${String(value)} exactly`);
}
