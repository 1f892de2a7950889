import type { Batch } from "../columns/batch";
import { flatten, touchesExtent } from "../geometry/flatten";
import type { Extent } from "../geometry/shape";
import { conditionLabel, type FieldFilter, filterGroups } from "../protocol/criteria";
import type * as Traits from "../protocol/geometry-traits";
import { readCell } from "../protocol/placement";
import { groupTest } from "../protocol/row-filter";
import type { Field } from "../values/field";
import type { GeometryFields } from "./geometry-fields";

/** Which rows a sample is taken from. */
export interface RowMatch {
  readonly where: readonly FieldFilter[];
  /** In the geometry's own coordinates. */
  readonly bbox?: Extent;
}

export function matchLabel({ where, bbox }: RowMatch): string | undefined {
  return (
    [...where.map(conditionLabel), ...(bbox ? [`in bbox ${bbox.join(", ")}`] : [])].join(" and ") || undefined
  );
}

const geometryTraits: typeof Traits.geometryTraits = (value) =>
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- jsts takes long to load, and few filters need it
  (require("../protocol/geometry-traits") as typeof Traits).geometryTraits(value);

/** Gives the matching rows of a batch, which `geometry` has observed. */
export function rowMatcher(
  { where, bbox }: RowMatch,
  fields: readonly Field[],
  timeZone: string,
  geometry: GeometryFields,
): (batch: Batch) => Batch {
  const groups = filterGroups(where, fields);
  const tests = groups.map((group) => groupTest(group, fields, timeZone, geometryTraits));
  const tested = groups.flat().map(({ field }) => field);
  return (batch) => {
    const matching =
      tests.length > 0 ? batch.filter(tested, (row) => tests.every((test) => test(row))) : batch;
    if (!bbox) return matching;
    const [field] = geometry.positions;
    if (field === undefined) return matching.slice(0, 0);
    return matching.filter([field], (row) => {
      const reading = readCell(row[field]);
      return reading !== null && "shape" in reading && touchesExtent(flatten(reading.shape), bbox);
    });
  };
}
