import { crsCaveat, crsDefinition } from "../geometry/crs-registry";
import { jsonSettings } from "../pipeline/secrets";
import type { SavedChart } from "../protocol/chart";
import { criteriaOf } from "../protocol/criteria";
import { Placer, readCell } from "../protocol/placement";
import type { LayerInfo, LayerSnapshot } from "../protocol/result";
import { type View, WHOLE_VIEW } from "../protocol/view";
import { cellText } from "../values/cell-text";
import { decodeValue, encodeRow, type WireRow, type WireValue } from "../values/wire";
import type { StoreSource } from "./store-source";

const SNAPSHOT_ROWS = 1000;
const SNAPSHOT_BYTES = 1_000_000;
/** For the run's status and the coordinate systems. */
const RESERVED_BYTES = 20_000;
const MOST_FOR_ONE_ROW = 0.75;
const HUGE_ROW_BYTES = 50_000;
const KEPT_VALUE_BYTES = 500;
const CUT_NOTE = "The notebook saves only the start of its largest values.";
const MASKED_NOTE = "Passwords and tokens in its values are masked in what the notebook saves.";

/** The first rows of each layer. The limits hold for all together, and small layers leave their share to large ones. */
export async function takeSnapshots(
  layers: readonly { info: LayerInfo; source: StoreSource; view?: View }[],
  mask: (text: string) => string,
  signal?: AbortSignal,
  rows = SNAPSHOT_ROWS,
): Promise<LayerSnapshot[]> {
  const left = {
    rows,
    bytes:
      SNAPSHOT_BYTES -
      RESERVED_BYTES -
      jsonBytes(layers.map(({ info }) => ({ info, notes: [MASKED_NOTE, CUT_NOTE] }))),
  };
  const snapshots = new Map<LayerInfo, LayerSnapshot>();
  for (const { info, source, view } of layers.toSorted((a, b) => a.info.rowCount - b.info.rowCount)) {
    const sharers = layers.length - snapshots.size;
    const share = { rows: Math.floor(left.rows / sharers), bytes: left.bytes / sharers };
    const snapshot = await takeSnapshot(info, source, view, share, mask, signal);
    left.rows -= snapshot.rows.length;
    left.bytes -= jsonBytes([
      snapshot.rows,
      snapshot.crs,
      snapshot.crsCaveats,
      snapshot.viewRows,
      snapshot.chart,
    ]);
    snapshots.set(info, snapshot);
  }
  return layers.flatMap(({ info }) => snapshots.get(info) ?? []);
}

async function takeSnapshot(
  info: LayerInfo,
  source: StoreSource,
  view: View | undefined,
  share: { rows: number; bytes: number },
  mask: (text: string) => string,
  signal?: AbortSignal,
): Promise<LayerSnapshot> {
  const snapshot: LayerSnapshot = { info, rows: [], crs: {} };
  const placer = new Placer({
    definitionOf: crsDefinition,
    caveatOf: crsCaveat,
    assumedSrid: info.assumedSrid,
  });
  const note = (text: string): void => {
    snapshot.info = { ...info, notes: [...new Set([...snapshot.info.notes, text])] };
  };
  const masked = (value: WireValue, field: number): WireValue => {
    const isText = info.fields[field].type === "String" || info.fields[field].type === "JSON";
    const safe = isText && typeof value === "string" ? mask(value) : value;
    if (safe !== value) note(MASKED_NOTE);
    return safe;
  };
  const request = { offset: 0, limit: share.rows };
  const { numbers, total } = await source.views.slice(criteriaOf(view ?? WHOLE_VIEW), request, signal);
  if (view?.chart) {
    const { chart: grouping, filters, search } = view;
    const shown = { ...(await source.groups({ view, grouping }, signal)), view: { filters, search } };
    snapshot.chart = savableChart({ grouping, shown }, mask, share.rows);
  }
  let bytes = jsonBytes(snapshot.chart ?? 0);
  const sizeOf = (wire: WireRow): number => jsonBytes(wire) + 1 + (view ? jsonBytes(info.rowCount) + 1 : 0);
  for (const [index, row] of (await source.reader.fetch(numbers, undefined, signal)).entries()) {
    let wire = encodeRow(row).map(masked);
    const size = sizeOf(wire);
    // A huge row must neither go missing nor take the room of all that follow.
    const room =
      index === numbers.length - 1
        ? share.bytes - bytes
        : Math.min(share.bytes - bytes, share.bytes * MOST_FOR_ONE_ROW);
    const isCut = size > room && size > HUGE_ROW_BYTES;
    if (isCut)
      wire = wire.map((value, field) =>
        jsonBytes(value) > KEPT_VALUE_BYTES ? cutValue(value, info, field) : value,
      );
    bytes += isCut ? sizeOf(wire) : size;
    if (bytes > share.bytes) break;
    if (isCut) note(CUT_NOTE);
    snapshot.rows.push(wire);
    for (const field of info.geometryFields) {
      const reading = readCell(row[field]);
      if (reading && "shape" in reading) placer.meet(reading.shape.srid);
    }
  }
  const { crs, crsCaveats } = placer.summary();
  const viewRows = view && { numbers: numbers.slice(0, snapshot.rows.length), total };
  return { ...snapshot, crs, ...(crsCaveats && { crsCaveats }), ...(viewRows && { viewRows }) };
}

/** Its start, marked as a value that could not be read, so that nothing takes it for the whole. */
function cutValue(wire: WireValue, { fields, timeZone }: LayerInfo, field: number): WireValue {
  const start = cellText(decodeValue(wire, fields[field].type), timeZone) ?? "";
  return {
    unconverted: start,
    reason: "The value is too large to be saved in the notebook. Run the cell to see it.",
  };
}

function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

const SAVED_GROUPS_BYTES = 500_000;

/** A chart's figures are rows too: they are left out if no rows are saved, or if they hold a secret. */
export function savableChart(chart: SavedChart, mask: (text: string) => string, rows: number): SavedChart {
  const isSafe = jsonSettings(chart).every(([, text]) => mask(text) === text);
  return rows > 0 && isSafe && JSON.stringify(chart).length < SAVED_GROUPS_BYTES
    ? chart
    : { grouping: chart.grouping };
}
