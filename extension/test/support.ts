import type { TranslationBundle } from "@jupyterlab/translation";
import { MemorySource } from "../../kernel-lib/src/protocol/memory-source";
import type { LayerSource, PageRequest } from "../../kernel-lib/src/protocol/requests";
import type { LayerSnapshot } from "../../kernel-lib/src/protocol/result";
import type { ValueType } from "../../kernel-lib/src/values/field";
import type { WireRow } from "../../kernel-lib/src/values/wire";
import { LayerModel } from "../src/layers/layer-model";

/** JupyterLab's own translator needs a browser. */
export const trans = {
  __: (text: string, ...values: unknown[]) => text.replace(/%(\d)/g, (_, place) => String(values[place - 1])),
} as TranslationBundle;

/** A field is "name:Type". Those whose name starts with "geom" hold geometry. */
export function snapshotOf(fields: string[], rows: WireRow[], rowCount = rows.length): LayerSnapshot {
  return {
    info: {
      id: "layer",
      stream: { transform: "Source", kind: "MAIN" },
      kind: "sample",
      fields: fields.map((spec) => ({ name: spec.split(":")[0], type: spec.split(":")[1] as ValueType })),
      rowCount,
      streamRowCount: rowCount,
      streamEnded: true,
      ending: "completed",
      capturedAt: "2026-03-31T10:00:00.000Z",
      timeZone: "Europe/Zurich",
      geometryFields: [...fields.keys()].filter((field) => fields[field].startsWith("geom")),
      notes: [],
    },
    rows,
    crs: {},
  };
}

export function layerOf(fields: string[], rows: WireRow[], rowCount?: number) {
  return new LayerModel(snapshotOf(fields, rows, rowCount), "#1f83d6");
}

export function numberedRows(count: number) {
  return Array.from({ length: count }, (_, row) => [String(row)]);
}

/** A source whose pages wait until `release` is called, with a record of what it was asked. */
export function slowSource(snapshot: LayerSnapshot) {
  const memory = new MemorySource(snapshot);
  const asked: { offset: number; signal?: AbortSignal; release: () => void }[] = [];
  const source: LayerSource = {
    ...memory,
    page: (request, signal) =>
      new Promise((resolve) =>
        asked.push({ ...request, signal, release: () => resolve(memory.page(request)) }),
      ),
  };
  return { source, asked };
}

/** Like a kernel, it answers a provisional page before it has counted, and counts when `finishCounting` is called. */
export function countingSource(snapshot: LayerSnapshot) {
  const memory = new MemorySource(snapshot);
  let finishCounting = () => {};
  const counted = new Promise<void>((resolve) => (finishCounting = resolve));
  const page = async (request: PageRequest) => {
    if (request.provisional) return { ...(await memory.page(request)), total: 200, isUncounted: true };
    await counted;
    return memory.page(request);
  };
  return { source: { ...memory, page }, finishCounting };
}

export function settled() {
  return new Promise((resolve) => setImmediate(resolve));
}
