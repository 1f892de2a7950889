import fc from "fast-check";
import { Batch } from "../../src/columns/batch";
import { compacted, gather } from "../../src/columns/gather";
import { batchOfBytes, batchToBytes } from "../../src/system/batch-bytes";
import { tables } from "../support/values";

/** One batch in each form: as rows, as packed columns, as a part of larger ones, and back from a spill. */
function forms(fields, rows): Batch[] {
  const packed = compacted(Batch.ofRows(rows), fields);
  const reversed = compacted(Batch.ofRows(rows.toReversed()), fields);
  const unordered = reversed.take(rows.map((_, place) => rows.length - 1 - place));
  const all = [Batch.ofRows(rows), packed, unordered];
  return [
    ...all,
    ...all.map((batch) => batchOfBytes(Buffer.from(Uint8Array.from(batchToBytes(batch)).buffer))),
  ];
}

const filled = tables(6).filter(({ rows }) => rows.length > 0);

test("a batch has the same rows in every form", () => {
  const property = fc.property(filled, ({ fields, rows }) => {
    for (const batch of forms(fields, rows)) {
      expect(rows.map((_, place) => batch.row(place))).toEqual(rows);
      expect(batch.slice(1, 3).rows).toEqual(rows.slice(1, 3));
      expect(batch.rows).toEqual(rows);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("rows are gathered from batches of any forms, with nulls for those that are missing", () => {
  const picks = fc.array(fc.tuple(fc.nat(5), fc.integer({ min: -1, max: 5 })));
  const property = fc.property(filled, picks, fc.nat(5), ({ fields, rows }, picked, firstForm) => {
    const batches = forms(fields, rows).slice(firstForm);
    const places = picked.map(([, place]) => Math.min(place, rows.length - 1));
    const gathered = gather(batches, { batches: picked.map(([batch]) => batch % batches.length), places });
    expect(gathered.rows).toEqual(places.map((place) => rows[place] ?? fields.map(() => null)));
  });
  fc.assert(property, { seed: 2, numRuns: 150 });
});

test("a column is made once, and only if something reads it", () => {
  const [source] = forms([{ name: "a", type: "Integer" }], [[1n], [2n]]);
  const [read, unread] = [jest.fn(() => source.column(0)), jest.fn()];
  const even = Batch.ofColumns(2, [unread, read]).filter([1], (row) => row[1] === 2n);
  expect(even.column(1).values).toEqual([2n]);
  expect([read.mock.calls.length, unread.mock.calls.length]).toEqual([1, 0]);
});
