// Queries a cache, beside bare DuckDB on the same files.
import assert from "node:assert/strict";
import { join } from "node:path";
import { sqlIn } from "../../../dist/session/analyses/sql.js";
import { bareDuckDb } from "../support/duckdb.mjs";
import { inWarmKernel, partsOf } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { parcelsIn } from "../support/parcels.mjs";

const QUERIES = {
  "SQL: count and sum by a text": "select zone, count(*), sum(area) from t group by 1 order by 1",
  "SQL: count by year": "select year(registered), count(*) from t group by 1 order by 1",
  "SQL: count the distinct texts": "select zone, count(distinct name) from t group by 1 order by 1",
  "SQL: join a table to itself":
    "select count(*), sum(a.id - b.id) from t a join t b on a.id = b.id + 1 where a.area < b.area",
  "SQL: the ten largest that match":
    "select id, name from t where geometry like '%77%' order by area desc, id limit 10",
};

/** The last digits of a sum of doubles depend on the order in which threads add. */
const compared = (value) => (Number.isNaN(Number(value)) ? value : Number(value).toPrecision(8));

export default async function (bench) {
  const { pipeline } = await parcelsIn(bench.data, bench.rows(10_000_000));
  const cache = bench.folder();
  await inWarmKernel(cache, async (session) => {
    const [layer] = (await session.inspector.record(pipeline, "Source")).layers;
    const ours = (text) =>
      measure(() => sqlIn(session, () => ({ text, values: [], tables: [["t", layer]] })));
    // The peer takes the day at noon in UTC, which spares it the rules of a time zone.
    const columns = layer.fields.map(
      ({ name }, position) =>
        `${name === "registered" ? "epoch_ms(c4 + 43200000)" : `c${position}`} AS ${name}`,
    );
    const view = `CREATE VIEW t AS SELECT ${columns.join(", ")} FROM ${partsOf(cache)};`;
    bench.alone("SQL: the first query, which checks every part", await ours("select count(*) from t"));

    for (const [work, text] of Object.entries(QUERIES)) {
      await bench.compare({
        ...{ work, peer: "DuckDB", atMost: 1.3 },
        ours: () => ours(text),
        theirs: () => bareDuckDb(view + text),
        agree: async (answer, theirs) =>
          assert.deepEqual(
            (await answer.rows()).map((row) => Object.values(row).map(compared)),
            theirs.map((row) => row.map(compared)),
          ),
      });
    }
    const half = "select * from t where area < 5000";
    await bench.compare({
      work: "SQL: keep half the rows as a layer",
      peer: "DuckDB, to Parquet",
      atMost: 1.3,
      ours: () => ours(half),
      theirs: () =>
        bareDuckDb(`${view} COPY (${half}) TO '${join(bench.folder(), "half.parquet")}' (COMPRESSION zstd)`),
      async agree(answer, [[count]]) {
        assert.equal(answer.rowCount, Number(count));
        await answer.close();
      },
    });
  });
}
