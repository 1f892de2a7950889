import type { RunContext } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import { geometryOf } from "../../../formats/features/reshape";
import type { XmlElement } from "../../../pipeline/xml";
import type { Row } from "../../../values/value";
import { rowByRow } from "../../steps/row-by-row";
import { GeometryInput, librariesFor, valueUnlessEmpty } from "./fields";
import type { BufferStyle } from "./geos";
import { OPERATIONS } from "./operations";
import {
  choiceOf,
  distanceOf,
  geometryResultOf,
  NO_DISTANCE,
  operationOf,
  overlayScaleOf,
  scaleOf,
} from "./options";
import { commonSrid } from "./parts";

/** In the order of JTS's numbers, from 1. */
const CAPS = ["ROUND", "FLAT", "SQUARE"];
const JOINS = ["ROUND", "MITRE", "BEVEL"];
const MAX_SEGMENTS = 100_000;

function styleOf(settings: XmlElement): BufferStyle {
  const segments = settings.integer("bufferSegments", 8);
  if (segments > MAX_SEGMENTS) throw new InspectorError("Its bufferSegments is above the limit of 100,000.");
  return {
    segments: Math.max(1, segments),
    cap: CAPS.indexOf(choiceOf(settings, "bufferCapStyle", CAPS)) + 1,
    join: JOINS.indexOf(choiceOf(settings, "bufferJoinStyle", JOINS)) + 1,
    isSingleSided: settings.flag("bufferSingleSided"),
  };
}

export const geometryOperation = rowByRow({
  ids: ["GEOMETRY_OPERATION_TRANSFORM"],
  label: "Geometry Operation",
  family: "geometry",
  nature: "pure",
  configure(settings, context) {
    const id = operationOf(settings, OPERATIONS);
    const { needs, apply } = OPERATIONS[id];
    const distance = needs.includes("distance") ? distanceOf(settings, context) : NO_DISTANCE;
    const gridOf = needs.includes("scale") ? scaleOf : needs.includes("overlay") ? overlayScaleOf : undefined;
    const scale = gridOf?.(settings, context);
    const style = needs.includes("style") ? styleOf(settings) : undefined;
    const keepsCurves = needs.includes("curves");
    const putResult = geometryResultOf(settings);
    return (row) => {
      row.hasIndependentRows = true;
      const inputs = ["primary", ...(needs.includes("second") ? ["secondary"] : [])].map(
        (side) => new GeometryInput(row.input, settings.text(`${side}GeometryFieldName`)),
      );
      const [primary, secondary] = inputs;
      const libraries = librariesFor(row, inputs);
      const reach = distance(row.input);
      const reads = [...inputs.map(({ position }) => position), ...reach.reads];
      function resultsOf(_: Row, cells: Row, { note }: RunContext): Row[] {
        const { jts, geos } = libraries();
        const given = {
          jts,
          geos,
          scale,
          style,
          distance: reach.of(cells[inputs.length]),
          second: inputs.length > 1 ? secondary.linear(cells[1]) : null,
        };
        const shape = keepsCurves ? primary.exact(cells[0]) : primary.linear(cells[0]);
        if (shape && given.second) commonSrid(shape.srid, given.second.srid);
        const made = (shape && apply(shape, given)) ?? [];
        const results = Array.isArray(made) ? made : [made];
        if (results.length === 0) return [[null]];
        if (id !== "to_2d" && shape?.dimensions.includes("M") && !results[0].dimensions.includes("M"))
          note(`${id} drops M, of which Hop may keep some.`);
        return results.map((result) => [keepsCurves ? geometryOf(result) : valueUnlessEmpty(result)]);
      }
      const slot =
        id === "explode"
          ? row.repeat(1, reads, resultsOf)[0]
          : row.compute(reads, (values, cells, run) => resultsOf(values, cells, run)[0][0]);
      putResult(row, slot, primary);
    };
  },
});
