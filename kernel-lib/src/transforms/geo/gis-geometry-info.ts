import { InspectorError, Refusal } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { linearized } from "../../geometry/linearize";
import { requireShape } from "../../geometry/read";
import { isEmpty, type Shape, vertexCount } from "../../geometry/shape";
import { indexOfField, requireField, type ValueType } from "../../values/field";
import { usable, type Value } from "../../values/value";
import { requireText, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { librariesFor } from "./processing/fields";
import type { Libraries } from "./processing/libraries";
import { envelopeOf, membersOf, verticesOf } from "./processing/parts";

type Info = readonly [ValueType, (shape: Shape, libraries: Libraries) => Value];

/** NaN where a vertex has none. */
const heightsOf = (shape: Shape): number[] =>
  verticesOf(shape).map((vertex) => vertex[shape.dimensions.indexOf("Z")] ?? NaN);
const edge = (side: number): Info => ["Number", (shape) => envelopeOf(shape)?.[side] ?? null];
const height = (choose: (a: number, b: number) => number): Info => [
  "Number",
  (shape) =>
    heightsOf(shape).reduce<number | null>(
      (best, z) => (Number.isNaN(z) ? best : choose(best ?? z, z)),
      null,
    ),
];

/** Each is of a geometry that is not empty. */
const INFOS = new Map<string, Info>([
  ["NULL_OR_EMPTY", ["Boolean", () => false]],
  ["AREA", ["Number", (shape, { jts }) => jts.areaOf(shape)]],
  ["LENGTH", ["Number", (shape, { jts }) => jts.lengthOf(shape)]],
  ["DIMENSION", ["Integer", (shape) => (Number.isNaN(heightsOf(shape)[0]) ? 2n : 3n)]],
  ["SRID", ["Integer", ({ srid }) => BigInt(srid)]],
  ["GEOMETRY_TYPE", ["String", ({ root }) => root.type.toUpperCase()]],
  ["GEOMETRY_COUNT", ["Integer", (shape) => BigInt(membersOf(shape).length)]],
  ["GEOMETRY_VERTEX_COUNT", ["Integer", (shape) => BigInt(vertexCount(shape))]],
  ["X_MIN", edge(0)],
  ["Y_MIN", edge(1)],
  ["X_MAX", edge(2)],
  ["Y_MAX", edge(3)],
  ["Z_MIN", height(Math.min)],
  ["Z_MAX", height(Math.max)],
]);

/** Atol CD's Geometry information. */
export const gisGeometryInfo = rowByRow({
  ids: ["GisGeometryInfo"],
  label: "Geometry information",
  family: "geometry",
  nature: "pure",
  configure(settings) {
    const geometryName = requireText(settings, "geometryFieldName", "Geometry field");
    const names = new Map(
      settings
        .children("outputs/output")
        .map((output) => [textOr(output, "infoKey", ""), requireText(output, "infoFieldname", "Field")]),
    );
    const outputs = [...names].map(([key, name]) => {
      const info = INFOS.get(key);
      if (!info) throw new InspectorError(`"${key}" is none of ${[...INFOS.keys()].join(", ")}.`);
      return { name, type: info[0], compute: info[1], whenEmpty: key === "NULL_OR_EMPTY" ? true : null };
    });
    return (row) => {
      row.hasIndependentRows = true;
      const position = requireField(row.input, geometryName);
      const libraries = librariesFor(row, []);
      for (const { name, type, compute, whenEmpty } of outputs) {
        if (indexOfField(row.fields, name) >= 0)
          throw new Refusal(`An output field whose name is taken, such as "${name}", is not supported.`);
        const slot = row.compute([position], ([cell]) => {
          const value = usable(cell, row.input[position]);
          if (value === null) return whenEmpty;
          if (!(value instanceof Geometry))
            throw new InspectorError(`"${geometryName}" is no Geometry field.`);
          const shape = requireShape(value);
          return isEmpty(shape) ? whenEmpty : compute(linearized(shape), libraries());
        });
        row.add({ name, type }, slot);
      }
    };
  },
});
