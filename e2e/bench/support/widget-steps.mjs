// What the widget asks of a cache when it is sorted and mapped.
import assert from "node:assert/strict";
import { ask } from "./kernel.mjs";
import { measure } from "./measure.mjs";

const WHOLE = { sort: [], filters: [], search: "" };
const PAGE_ROWS = 200;

/** Measures a page of the layer, sorted by a Number field. The value is that field's numbers. */
export function sortedPage(session, layer, field, offset) {
  const view = { ...WHOLE, sort: [{ field, descending: false }] };
  return measure(async () => {
    const { rows } = await ask(session, layer, "page", { view, offset, limit: PAGE_ROWS, provisional: true });
    assert.equal(rows.length, PAGE_ROWS);
    return rows.map(({ cells }) => Number(cells[field]));
  });
}

/** Measures building the map's index. The value is the extent. */
export function mapIndex(session, layer, field) {
  return measure(async () => {
    const { extent, counts } = await ask(session, layer, "geometry", { field });
    assert.equal(counts.drawn, layer.rowCount);
    return extent;
  });
}

export function mapOf(session, layer, field, extent) {
  return measure(() => ask(session, layer, "scene", { view: WHOLE, field, extent, width: 900, height: 600 }));
}

export function click(session, layer, field, extent) {
  return measure(() => ask(session, layer, "pick", { view: WHOLE, field, extent }));
}
