// Parcels get their area and a buffer, and are joined with the squares of 5 km that the buffer touches.
import { join } from "node:path";
import { csvOf } from "./data.mjs";
import { plainParcels } from "./parcels.mjs";
import { csvInput } from "./project.mjs";

const SQUARES = `SELECT range AS square, printf('POLYGON((%d %d,%d %d,%d %d,%d %d,%d %d))', x, y, x + 5000, y, x + 5000, y + 5000, x, y + 5000, x, y) AS geometry
  FROM (SELECT range, 2500000 + range % 60 * 5000 AS x, 1080000 + range // 60 * 5000 AS y FROM range(2400))`;

/** It ends in "Last". */
export async function zoning(folder, rowCount) {
  const parcels = await plainParcels(folder, rowCount);
  const squares = await csvOf(join(folder, "squares.csv"), SQUARES);
  const transforms = {
    Parcels: csvInput(parcels.csv, parcels.types),
    Squares: csvInput(squares, { square: "Integer", geometry: "String" }),
    Area: {
      ...{ type: "GEOMETRY_CALCULATOR_TRANSFORM", operationId: "AREA", inputGeometryFieldName: "geometry" },
      ...{ outputFieldName: "measured", outputType: "NUMBER" },
    },
    Buffer: {
      ...{
        type: "GEOMETRY_OPERATION_TRANSFORM",
        operationId: "buffer",
        primaryGeometryFieldName: "geometry",
      },
      ...{ distanceValue: 5, outputMode: "REPLACE" },
    },
    Last: {
      ...{ type: "SPATIAL_PREDICATE_TRANSFORM", operationId: "intersects", resultMode: "INNER_JOIN" },
      ...{
        infoTransformName: "Squares",
        primaryGeometryFieldName: "geometry",
        secondaryGeometryFieldName: "geometry",
      },
    },
  };
  const chains = [
    ["Parcels", "Area", "Buffer", "Last"],
    ["Squares", "Last"],
  ];
  return { transforms, chains, files: [parcels.csv, squares] };
}
