import type { TranslationBundle } from "@jupyterlab/translation";
import * as z from "zod/mini";
import { succeeds } from "../../kernel-lib/src/errors";
import {
  type LayerSnapshot,
  RESULT_FORMAT_VERSION,
  ACCOUNT_KINDS,
  type SavedResult,
} from "../../kernel-lib/src/protocol/result";
import { applyView, checkFilter } from "../../kernel-lib/src/protocol/row-filter";
import { CHART_KINDS, FILTER_OPERATORS } from "../../kernel-lib/src/protocol/view";
import { VALUE_TYPES, type ValueType } from "../../kernel-lib/src/values/field";
import { decodeValue, type WireValue } from "../../kernel-lib/src/values/wire";
import { damagedOutput, graphSchema, readSavedOutput } from "./saved-output";
import type { SavedChart } from "../../kernel-lib/src/protocol/chart";
import { checkGrouping } from "../../kernel-lib/src/protocol/groups";

const count = z.int().check(z.nonnegative());
const sentences = z.array(z.string());
const ending = z.enum(["completed", "limit", "timeout", "cancelled", "failed"]);

const wireValue = z.union([
  z.null(),
  z.string(),
  z.number(),
  z.boolean(),
  z.object({ text: z.string(), srid: z.number() }),
  z.object({ wkb: z.string(), srid: z.number() }),
  z.object({ unconverted: z.string(), reason: z.string() }),
]);

const ranWith = z.object({
  replaced: z.optional(z.array(z.string())),
  environment: z.optional(z.string()),
  parameters: z.record(z.string(), z.string()),
});

const layerInfo = z.looseObject({
  id: z.string(),
  stream: z.looseObject({
    transform: z.string(),
    kind: z.enum(["MAIN", "TARGET", "ERROR", "INPUT"]),
    peer: z.optional(z.string()),
    copy: z.optional(count),
  }),
  kind: z.enum(["sample", "cache", "derived"]),
  title: z.optional(z.string()),
  basis: z.optional(z.string()),
  tone: z.optional(z.enum(["added", "removed", "changed", "before"])),
  changes: z.optional(z.array(z.object({ field: count, before: count, flag: count }))),
  edits: z.optional(
    z.object({
      newFields: z.array(count),
      newRows: z.array(count),
      cells: z.record(z.string(), z.array(count)),
      goneRowCount: count,
    }),
  ),
  sampling: z.optional(
    z.looseObject({
      mode: z.enum(["first", "last", "random"]),
      size: count,
      seed: z.optional(z.number()),
      condition: z.optional(z.string()),
    }),
  ),
  fields: z.array(z.looseObject({ name: z.string(), type: z.enum(VALUE_TYPES) })),
  rowCount: count,
  streamRowCount: count,
  streamEnded: z.boolean(),
  unconvertedCount: z.optional(count),
  matchedRowCount: z.optional(count),
  ending,
  capturedAt: z.iso.datetime({ offset: true }),
  timeZone: z.string().check(z.refine((timeZone) => succeeds(() => Intl.DateTimeFormat("en", { timeZone })))),
  geometryFields: z.array(count),
  assumedSrid: z.optional(count),
  streamFieldCount: z.optional(count),
  freshness: z.optional(z.object({ state: z.enum(["fresh", "stale", "unverified"]), reasons: sentences })),
  engine: z.optional(z.string()),
  ranWith: z.optional(ranWith),
  ranWithBefore: z.optional(ranWith),
  notes: sentences,
});

const view = z.object({
  sort: z.array(z.object({ field: count, descending: z.boolean() })),
  filters: z.array(
    z.object({
      field: count,
      operator: z.enum(FILTER_OPERATORS),
      value: z.optional(z.string()),
      matchCase: z.optional(z.boolean()),
    }),
  ),
  search: z.string(),
});

const chart = z.object({
  grouping: z.object({ kind: z.enum(CHART_KINDS), by: z.array(count), sum: z.optional(count) }),
  shown: z.optional(
    z.object({
      groups: z.array(
        z.object({
          labels: z.array(z.nullable(z.string())),
          places: z.array(z.nullable(z.number())),
          count,
          sum: z.nullable(z.string()),
          filters: z.optional(view.shape.filters),
        }),
      ),
      total: count,
      view: z.omit(view, { sort: true }),
    }),
  ),
});

const savedResult = z.looseObject({
  version: z.literal(RESULT_FORMAT_VERSION),
  pipeline: z.string(),
  graph: z.optional(graphSchema),
  account: z.optional(
    z.array(z.object({ kind: z.enum(ACCOUNT_KINDS), depth: count.check(z.lte(1000)), text: z.string() })),
  ),
  status: z.looseObject({
    ending,
    error: z.optional(z.string()),
    held: sentences,
    written: sentences,
    notes: sentences,
    seconds: z.number(),
  }),
  layers: z.array(
    z.looseObject({
      info: layerInfo,
      rows: z.array(z.array(wireValue)),
      crs: z.record(z.string(), z.string()),
      crsCaveats: z.optional(z.record(z.string(), z.string())),
      view: z.optional(view),
      viewRows: z.optional(z.object({ numbers: z.array(count), total: count })),
      viewId: z.optional(z.string()),
      chart: z.optional(chart),
    }),
  ),
});

function fitsType(wire: WireValue, type: ValueType): boolean {
  return succeeds(() => {
    const value = decodeValue(wire, type);
    if (value instanceof Date) value.toISOString();
  });
}

/** The path to the first part that contradicts the layer's fields or count. */
function contradiction({ info, rows, view, viewRows, chart }: LayerSnapshot): string | null {
  if (info.geometryFields.some((field) => field >= info.fields.length)) return "info.geometryFields";
  if (view && !succeeds(() => applyView(view, [], info.fields, info.timeZone))) return "view";
  const fitsChart = ({ grouping, shown }: SavedChart): void => {
    checkGrouping(grouping, info.fields);
    for (const { filters = [] } of shown ? [shown.view, ...shown.groups] : [])
      for (const filter of filters) checkFilter(filter, info.fields, info.timeZone);
  };
  if (chart && !succeeds(() => fitsChart(chart))) return "chart";
  if (rows.length > info.rowCount) return "info.rowCount";
  const numbers = new Set(viewRows?.numbers.filter((row) => row < info.rowCount));
  if (viewRows && (viewRows.numbers.length !== rows.length || numbers.size !== rows.length))
    return "viewRows";
  const row = rows.findIndex(
    (values) =>
      values.length !== info.fields.length ||
      values.some((value, field) => !fitsType(value, info.fields[field].type)),
  );
  return row < 0 ? null : `rows.${row}`;
}

export function readSavedResult(data: unknown, trans: TranslationBundle): SavedResult {
  const result = readSavedOutput(data, savedResult, RESULT_FORMAT_VERSION, trans);
  for (const [index, layer] of result.layers.entries()) {
    const path = contradiction(layer);
    if (path) throw damagedOutput(`layers.${index}.${path}`, trans);
  }
  return result;
}
