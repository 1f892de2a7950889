import type { ConfigureContext } from "../../../engine/transform";
import type { Shape } from "../../../geometry/shape";
import type { XmlElement } from "../../../pipeline/xml";
import { MemoryGuard } from "../../../system/memory-guard";
import { newField } from "../../../values/field";
import { rowGroupingKey } from "../../../values/grouping-key";
import type { Row, Value } from "../../../values/value";
import { findPeer, textsOf } from "../../options/settings";
import { rowByRow } from "../../steps/row-by-row";
import type { RowPlan } from "../../steps/row-plan";
import { requireCoverage, requirePolygon, simplifyCoverage, validateCoverage } from "./coverage";
import { GeometryInput, putAfter } from "./fields";
import { type Libraries, loadLibraries } from "./libraries";
import { geometryResultOf, groupPositions, numberOf, operationOf } from "./options";

interface Operation {
  readonly count: number;
  put(row: RowPlan, slots: readonly number[], input: GeometryInput): void;
  /** The results of each polygon. */
  apply(polygons: Shape[], libraries: Libraries): Value[][];
}

function validation(settings: XmlElement, context: ConfigureContext): Operation {
  const gapWidth = settings.text("gapWidth")?.trim() ? numberOf(settings, "gapWidth", context) : 0;
  const forbidsHoles = settings.flag("disallowCoverageHoles");
  const results = [
    newField(settings.text("booleanFieldName") ?? "coverage_is_valid", "Boolean"),
    newField(settings.text("outputFieldName") ?? "coverage_error", "Geometry"),
    newField(settings.text("errorTypeFieldName") ?? "coverage_error_type", "String"),
  ];
  return {
    count: results.length,
    put: (row, slots) => slots.forEach((slot, at) => putAfter(row, results[at], slot)),
    apply: (polygons, libraries) => validateCoverage(polygons, gapWidth, forbidsHoles, libraries),
  };
}

const simplification =
  (keepsOutline: boolean) =>
  (settings: XmlElement, context: ConfigureContext): Operation => {
    const tolerance = numberOf(settings, "distanceValue", context);
    const putResult = geometryResultOf(settings);
    return {
      count: 1,
      put: (row, [slot], input) => putResult(row, slot, input),
      apply: (polygons, libraries) => simplifyCoverage(polygons, tolerance, keepsOutline, libraries),
    };
  };

const OPERATIONS = {
  coverage_validate: validation,
  coverage_simplify: simplification(false),
  coverage_simplify_inner: simplification(true),
};

export const coverageOperation = rowByRow({
  ids: ["COVERAGE_OPERATION_TRANSFORM"],
  label: "Coverage Operation",
  family: "geometry",
  nature: "pure",
  ports: (settings) => ({ targets: textsOf([settings.child("rejectTransformName")]), copiesMain: true }),
  configure(settings, context) {
    const id = operationOf(settings, OPERATIONS);
    const { count, put, apply } = OPERATIONS[id](settings, context);
    return (plan, { successors }) => {
      const geometry = new GeometryInput(plan.input, settings.text("geometryFieldName"));
      const keys = groupPositions(settings, plan.input);
      const keyOf = rowGroupingKey(plan.input, keys, context.environment, { hashed: true });
      const results: Value[][] = [];
      plan.around = async (run, handleRows) => {
        geometry.announce(run);
        const guard = new MemoryGuard("the whole coverage");
        const rows: Row[] = [];
        const groups = new Map<string, { places: number[]; polygons: Shape[] }>();
        await run.input.forEach((row) => {
          guard.hold(row);
          const key = keyOf(row);
          const group = groups.get(key) ?? { places: [], polygons: [] };
          groups.set(key, group);
          group.polygons.push(requirePolygon(geometry.linear(row[geometry.position])));
          group.places.push(rows.push(row) - 1);
        });
        const libraries = await loadLibraries();
        for (const { places, polygons } of groups.values()) {
          apply(requireCoverage(polygons.splice(0)), libraries).forEach(
            (values, i) => (results[places[i]] = values),
          );
          await run.output.flush();
        }
        await handleRows(rows);
      };
      let place = 0;
      const slots = plan.computeAll(count, [geometry.position, ...keys], () => results[place++]);
      put(plan, slots, geometry);
      const rejects = findPeer(successors, settings.text("rejectTransformName"));
      if (rejects && id === "coverage_validate")
        plan.route([slots[0]], ([isValid]) => (isValid ? undefined : [undefined, rejects]));
    };
  },
});
