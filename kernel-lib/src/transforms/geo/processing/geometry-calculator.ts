import { InspectorError, messageOf } from "../../../errors";
import { linearized } from "../../../geometry/linearize";
import { type Extent, isEmpty, type Shape, vertexCount } from "../../../geometry/shape";
import { newField } from "../../../values/field";
import { doubleText } from "../../../values/java-numbers";
import { lazyFailure } from "../../../values/lazy";
import type { Value } from "../../../values/value";
import { requireText } from "../../options/settings";
import { rowByRow } from "../../steps/row-by-row";
import { GeometryInput, librariesFor, putInto } from "./fields";
import type { Libraries } from "./libraries";
import { choiceOf, operationOf } from "./options";
import { envelopeOf, isOfKind, membersOf, verticesOf } from "./parts";

type Result = number | bigint | boolean | string | null | undefined;
type Compute = (shape: Shape, libraries: Libraries) => Result;

const TYPES = { NUMBER: "Number", INTEGER: "Integer", BOOLEAN: "Boolean", STRING: "String" } as const;
type OutputType = keyof typeof TYPES;

/** JTS's words and the plugin's code for each fault, by GEOS's words. */
const FAULTS: Record<string, [code: string, reason?: string]> = {
  "Hole lies outside shell": ["HOLE_OUTSIDE_SHELL"],
  "Holes are nested": ["NESTED_HOLES"],
  "Interior is disconnected": ["DISCONNECTED_INTERIOR"],
  "Self-intersection": ["SELF_INTERSECTION"],
  "Ring Self-intersection": ["RING_SELF_INTERSECTION"],
  "Nested shells": ["NESTED_SHELLS"],
  "Duplicate Rings": ["DUPLICATE_RINGS"],
  "Too few points in geometry component": ["TOO_FEW_POINTS", "Too few distinct points in geometry component"],
};

function filled(shape: Shape, ...kinds: Parameters<typeof isOfKind>[1][]): Shape {
  if (isEmpty(shape)) throw new InspectorError("The geometry is empty.");
  if (kinds.length === 0 || kinds.some((kind) => isOfKind(shape, kind))) return shape;
  throw new InspectorError(`It does not apply to a ${shape.root.type}.`);
}

function ordinate(shape: Shape, letter: string): Result {
  if (shape.root.type !== "Point") throw new InspectorError(`It does not apply to a ${shape.root.type}.`);
  const value = verticesOf(filled(shape))[0][shape.dimensions.indexOf(letter)];
  return Number.isNaN(value) ? null : value;
}

function centroid(shape: Shape, { jts, geos }: Libraries): Shape {
  if (geos.fault(filled(shape))) throw new InspectorError("The geometry is invalid.");
  return jts.centroid(shape);
}

function fault(
  shape: Shape,
  { geos }: Libraries,
): { code: string; reason: string; x: number; y: number } | null {
  const found = geos.fault(shape);
  if (!found) return null;
  const [code, reason = found.reason] = FAULTS[found.reason] ?? ["ERROR"];
  return { ...found, code, reason };
}

const edge = (shape: Shape, side: number): number => (envelopeOf(filled(shape)) as Extent)[side];
const giving =
  (...types: OutputType[]) =>
  (compute: Compute) => ({ types: [...types, "STRING"], compute });
const [decimal, count, flag, text] = [
  giving("NUMBER"),
  giving("INTEGER", "NUMBER"),
  giving("BOOLEAN"),
  giving(),
];
const unlessEmpty = (compute: Compute): ReturnType<typeof decimal> =>
  decimal((shape, libraries) => (isEmpty(shape) ? null : compute(shape, libraries)));

const FUNCTIONS = {
  AREA: decimal((shape, { jts }) => jts.areaOf(filled(shape, "Polygon"))),
  LENGTH: decimal((shape, { jts }) => jts.lengthOf(filled(shape, "LineString", "Polygon"))),
  PERIMETER: decimal((shape, { jts }) => jts.lengthOf(jts.boundary(filled(shape, "Polygon")))),
  X: decimal((shape) => ordinate(shape, "X")),
  Y: decimal((shape) => ordinate(shape, "Y")),
  Z: decimal((shape) => ordinate(shape, "Z")),
  CENTROID_X: decimal((shape, libraries) => ordinate(centroid(shape, libraries), "X")),
  CENTROID_Y: decimal((shape, libraries) => ordinate(centroid(shape, libraries), "Y")),
  INTERIOR_POINT_X: unlessEmpty((shape, { jts }) => ordinate(jts.interiorPoint(shape), "X")),
  INTERIOR_POINT_Y: unlessEmpty((shape, { jts }) => ordinate(jts.interiorPoint(shape), "Y")),
  XMIN: decimal((shape) => edge(shape, 0)),
  YMIN: decimal((shape) => edge(shape, 1)),
  XMAX: decimal((shape) => edge(shape, 2)),
  YMAX: decimal((shape) => edge(shape, 3)),
  WIDTH: unlessEmpty((shape) => edge(shape, 2) - edge(shape, 0)),
  HEIGHT: unlessEmpty((shape) => edge(shape, 3) - edge(shape, 1)),
  NUM_POINTS: count((shape) => BigInt(vertexCount(shape))),
  NUM_GEOMETRIES: count((shape) => BigInt(membersOf(shape).length)),
  SRID: count(({ srid }) => (srid > 0 ? BigInt(srid) : null)),
  GEOMETRY_TYPE: text(({ root }) => root.type),
  IS_EMPTY: flag(isEmpty),
  IS_VALID: flag((shape, libraries) => !fault(shape, libraries)),
  IS_VALID_REASON: text((shape, libraries) => fault(shape, libraries)?.reason),
  IS_VALID_ERROR_TYPE: text((shape, libraries) => fault(shape, libraries)?.code),
  IS_VALID_LOCATION_X: decimal((shape, libraries) => fault(shape, libraries)?.x),
  IS_VALID_LOCATION_Y: decimal((shape, libraries) => fault(shape, libraries)?.y),
  IS_SIMPLE: flag((shape, { jts }) => !jts.nonSimplePlace(shape)),
  IS_SIMPLE_LOCATION_X: decimal((shape, { jts }) => jts.nonSimplePlace(shape)?.x),
  IS_SIMPLE_LOCATION_Y: decimal((shape, { jts }) => jts.nonSimplePlace(shape)?.y),
};

function asType(result: Result, type: OutputType): Value {
  if (result === null || result === undefined) return null;
  if (type === "STRING") return typeof result === "number" ? doubleText(result) : String(result);
  return type === "NUMBER" ? Number(result) : result;
}

export const geometryCalculator = rowByRow({
  ids: ["GEOMETRY_CALCULATOR_TRANSFORM"],
  label: "Geometry Calculator",
  family: "geometry",
  nature: "pure",
  configure(settings, { environment }) {
    const id = operationOf(settings, FUNCTIONS);
    const { types, compute } = FUNCTIONS[id];
    const type = choiceOf(settings, "outputType", Object.keys(TYPES) as OutputType[]);
    if (!types.includes(type)) throw new InspectorError(`${id} gives ${types.join(" or ")}, not ${type}.`);
    const result = newField(
      requireText(settings, "outputFieldName", "Output field"),
      TYPES[type],
      environment,
    );
    const namesFault = /^IS_(VALID|SIMPLE)_/.test(id);
    const fails = choiceOf(settings, "errorMode", ["RETURN_NULL", "FAIL"]) === "FAIL";
    return (row) => {
      row.hasIndependentRows = true;
      const geometry = new GeometryInput(row.input, settings.text("inputGeometryFieldName"));
      const libraries = librariesFor(row, [geometry]);
      let hasNoted = false;
      const slot = row.compute([geometry.position], ([value], _, { note }) => {
        try {
          const field = row.input[geometry.position];
          if (field.lazy && field.type === "String" && value !== null)
            throw lazyFailure(field, "read geometry from its text");
          const shape = geometry.exact(value);
          const found = shape && asType(compute(linearized(shape), libraries()), type);
          if (found !== null && namesFault)
            note(`Of several faults in one geometry, ${id} may name another than Hop.`);
          return found;
        } catch (error) {
          if (fails) throw new InspectorError(`${id} of "${geometry.name}" failed. ${messageOf(error)}`);
          if (!hasNoted) note(`${id} is null where it fails, as for this row: ${messageOf(error)}`);
          hasNoted = true;
          return null;
        }
      });
      putInto(row, result, slot);
    };
  },
});
