// Sorts, filters and searches a cache to the table's first page, beside bare DuckDB on the same files.
import assert from "node:assert/strict";
import { bareDuckDb } from "../support/duckdb.mjs";
import { ask, inWarmKernel, partsOf } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { parcelsIn } from "../support/parcels.mjs";

/** As the widget asks for them. */
const PAGE_ROWS = 200;
const [ID, NAME, ZONE, AREA, , GEOMETRY] = [0, 1, 2, 3, 4, 5];

const ascending = (field) => ({ field, descending: false });
const descending = (field) => ({ field, descending: true });
const smallerThan = (area) => [{ field: AREA, operator: "lt", value: String(area) }];
const inAny = (columns, text) =>
  `WHERE ${columns.map((column) => `contains(${column}, '${text}')`).join(" OR ")}`;
// The peer looks only where the text can be. DuckDB's ILIKE would take it twice as long.
const words = (text) => [{ search: text }, inAny(["lower(c1)", "lower(c2)", "lower(c5)"], text)];
const digits = (text) => [
  { search: text },
  inAny(["c0::VARCHAR", "c1", "c2", "c3::VARCHAR", "epoch_ms(c4)::VARCHAR", "c5"], text),
];

/** A view, and the clauses that give its rows. */
const QUESTIONS = {
  "Sort by a number": [{ sort: [descending(AREA)] }, "ORDER BY c3 DESC, n"],
  "Sort by text, descending": [
    { sort: [descending(NAME)] },
    "ORDER BY lower(strip_accents(c1)) DESC, c1 DESC, n",
  ],
  "Sort by two keys": [
    { sort: [ascending(ZONE), descending(AREA)] },
    "ORDER BY lower(strip_accents(c2)), c2, c3 DESC, n",
  ],
  "Filter that half pass": [{ filters: smallerThan(5000) }, "WHERE c3 < 5000"],
  "Filter that 1 in 10,000 pass": [{ filters: smallerThan(1) }, "WHERE c3 < 1"],
  "Filter, and sort by text": [
    { filters: smallerThan(5000), sort: [ascending(NAME)] },
    "WHERE c3 < 5000 ORDER BY lower(strip_accents(c1)), c1, n",
  ],
  "Search for words that 1 in 10,000 have": words("parcel 4711"),
  "Search for a word that none has": words("meadow"),
  "Search for digits that 1 in 100,000 have": digits("471147"),
};

export default async function (bench) {
  const rowCount = bench.rows(10_000_000);
  const { pipeline } = await parcelsIn(bench.data, rowCount);
  const cache = bench.folder();
  const [layer] = (await inWarmKernel(cache, ({ inspector }) => inspector.record(pipeline, "Source"))).layers;

  await inWarmKernel(cache, async (session) => {
    const open = () => ask(session, layer, "open");
    /** Measures one request, after the query process has forgotten the layer and all its views. */
    async function afresh(view, request) {
      await session.querier.call("forget", { id: layer.id });
      await open();
      const params = { view: { sort: [], filters: [], search: "", ...view }, ...request };
      return measure(() => ask(session, layer, "page", params));
    }
    const comparePage = (work, [view, clauses], offset, atMost) =>
      bench.compare({
        work,
        peer: "DuckDB",
        atMost,
        // An answer in some milliseconds needs more rounds.
        rounds: bench.rounds * (work === "Filter that half pass" ? 7 : 1),
        ours: () => afresh(view, { offset, limit: PAGE_ROWS, provisional: true }),
        theirs: () => bareDuckDb(`FROM ${partsOf(cache)} ${clauses} LIMIT ${PAGE_ROWS} OFFSET ${offset}`),
        agree: ({ rows }, theirs) =>
          assert.deepEqual(
            rows.map(({ row, cells }) => [row, cells[ID], cells[NAME], Number(cells[AREA]), cells[GEOMETRY]]),
            theirs.map(([n, ...cells]) => [Number(n), cells[ID], cells[NAME], cells[AREA], cells[GEOMETRY]]),
          ),
      });

    bench.alone("Open the cache, and check every part", await measure(open));
    for (const [work, question] of Object.entries(QUESTIONS)) await comparePage(work, question, 0, 1.3);
    await comparePage("A sorted page in the middle", QUESTIONS["Sort by a number"], Math.floor(rowCount / 2));
    const [view, clauses] = QUESTIONS["Filter that half pass"];
    await bench.compare({
      work: "Count the half that pass",
      peer: "DuckDB",
      ours: () => afresh(view, { offset: 0, limit: 0 }),
      theirs: () => bareDuckDb(`SELECT count(*) FROM ${partsOf(cache)} ${clauses}`),
      agree: ({ total }, [[count]]) => assert.equal(total, Number(count)),
    });
  });
}
