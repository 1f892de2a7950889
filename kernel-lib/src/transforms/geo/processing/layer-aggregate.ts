import { grouped, makingLast } from "../../../engine/passage";
import type { Transform } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import type { Shape } from "../../../geometry/shape";
import { MemoryGuard } from "../../../system/memory-guard";
import { newField, withUniqueNames } from "../../../values/field";
import { rowGroupingKey } from "../../../values/grouping-key";
import { concatRows, pickValues, type Row } from "../../../values/value";
import { requireText } from "../../options/settings";
import { requireCoverage } from "./coverage";
import { GeometryInput, valueUnlessEmpty } from "./fields";
import { type Libraries, loadLibraries } from "./libraries";
import { groupPositions, operationOf } from "./options";
import { combined } from "./parts";

const OPERATIONS: Record<string, (shapes: Shape[], libraries: Libraries) => Shape> = {
  dissolve: (shapes, { jts }) => jts.union(shapes),
  unary_union: (shapes, { jts }) => jts.union(shapes),
  coverage_union: (shapes, { geos }) => geos.coverageUnion(requireCoverage(shapes)),
  collect: combined,
};

export const layerAggregate: Transform = {
  ids: ["LAYER_AGGREGATE_TRANSFORM"],
  label: "Layer Aggregate",
  family: "geometry",
  nature: "pure",
  passes(step) {
    const { position } = new GeometryInput(step.inputFields, step.settings.text("geometryFieldName"));
    const makes = makingLast(step, [[position]]);
    return [{ ...grouped(step, groupPositions(step.settings, step.inputFields)), makes }];
  },
  configure(settings, { environment }) {
    const aggregate = OPERATIONS[operationOf(settings, OPERATIONS)];
    const result = newField(requireText(settings, "outputFieldName", "Output field"), "Geometry");
    return {
      open({ inputFields }) {
        const geometry = new GeometryInput(inputFields, settings.text("geometryFieldName"));
        const positions = groupPositions(settings, inputFields);
        const keyOf = rowGroupingKey(inputFields, positions, environment, { hashed: true });
        return {
          fields: withUniqueNames([...positions.map((position) => inputFields[position]), result]),
          async run(run) {
            const { input, output } = run;
            geometry.announce(run);
            const guard = new MemoryGuard("the geometries of all groups");
            const groups = new Map<string, { values: Row; shapes: Shape[] }>();
            await input.forEach((row) => {
              guard.hold(row);
              const [key, shape] = [keyOf(row), geometry.linear(row[geometry.position])];
              const group = groups.get(key) ?? { values: pickValues(row, positions), shapes: [] };
              if (group.values.includes(null))
                throw new InspectorError(
                  "Hop's Layer Aggregate fails on null in a group field. Put If null before it.",
                );
              groups.set(key, group);
              if (shape) group.shapes.push(shape);
            });
            const libraries = await loadLibraries();
            for (const { values, shapes } of groups.values()) {
              const whole = shapes.length > 0 ? aggregate(shapes.splice(0), libraries) : null;
              output.put(concatRows(values, [valueUnlessEmpty(whole)]));
              if (output.full) await output.flush();
            }
          },
        };
      },
    };
  },
};
