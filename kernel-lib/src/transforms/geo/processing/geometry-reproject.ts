import type { ConfigureContext } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import { geometryOf, mapPaths } from "../../../formats/features/reshape";
import { epsgCodeOf } from "../../../geometry/crs-registry";
import type { Project } from "../../../geometry/flatten";
import { hasCurveType, type Shape } from "../../../geometry/shape";
import type { XmlElement } from "../../../pipeline/xml";
import { readCell } from "../../../protocol/placement";
import { newField, requireField } from "../../../values/field";
import { rowByRow } from "../../steps/row-by-row";
import { DataError, errorModeOf, withErrorMode } from "./data-errors";
import { requireType } from "./fields";
import { choiceOf, resolvedText } from "./options";
import { horizontalSystem, reprojection } from "./reprojection";

const NOTE = "Reprojected with proj4, not with Hop's GeoTools: the last digits of coordinates may differ.";

function codeOf(settings: XmlElement, key: string, context: ConfigureContext): number {
  const text = resolvedText(settings, key, context);
  const code = epsgCodeOf(text);
  if (!code) throw new InspectorError(`Its ${key} is "${text}", which is no EPSG code.`);
  horizontalSystem(code);
  return code;
}

function moved(shape: Shape, project: Project): Shape {
  return mapPaths(shape, (path) => {
    const coordinates = path.slice();
    for (let i = 0; i < path.length; i += shape.dimensions.length)
      [coordinates[i], coordinates[i + 1]] = project(path[i], path[i + 1]);
    return coordinates;
  });
}

export const geometryReproject = rowByRow({
  ids: ["GEOMETRY_REPROJECT_TRANSFORM"],
  label: "Geometry Reproject",
  family: "geometry",
  nature: "pure",
  configure(settings, context) {
    const name = resolvedText(settings, "geometry_field", context);
    const result = newField(resolvedText(settings, "output_field", context), "Geometry");
    const target = codeOf(settings, "target_epsg", context);
    const isExplicit =
      choiceOf(settings, "source_mode", ["GEOMETRY_SRID", "EXPLICIT_EPSG"]) === "EXPLICIT_EPSG";
    const fixed = isExplicit ? codeOf(settings, "source_epsg", context) : undefined;
    const projections = new Map(fixed ? [[fixed, reprojection(fixed, target)]] : []);
    const mode = errorModeOf(settings, context);
    const overwrites = settings.flag("overwrite_existing_field");
    return (row) => {
      row.hasIndependentRows = true;
      const position = requireField(row.input, name);
      requireType(row.input[position], ["Geometry"]);
      withErrorMode(row, { results: [result], overwrites, mode }, [position], ([value], { note }) => {
        const reading = readCell(value);
        if (!reading) return null;
        if ("error" in reading) throw new DataError("GR_UNSUPPORTED_GEOMETRY", reading.error);
        const { shape } = reading;
        if (hasCurveType(shape.root))
          throw new DataError(
            "GR_CURVE_REQUIRES_LINEARIZATION",
            "It has curves, which must be linearized first.",
          );
        const source = fixed ?? shape.srid;
        if (source <= 0) throw new DataError("GR_MISSING_SOURCE_SRID", "It has no SRID.");
        const project = projections.get(source) ?? reprojection(source, target);
        projections.set(source, project);
        if (source !== target) note(NOTE);
        return [geometryOf({ ...moved(shape, project), srid: target })];
      });
    };
  },
});
