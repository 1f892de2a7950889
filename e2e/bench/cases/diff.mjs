// Compares two large caches by key, beside the same comparison in bare DuckDB.
// Usage: node e2e/bench/diff.mjs [ROWS]
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Compiler } from "../../dist/kernel/compiler/compiler.js";
import { diffIn } from "../../dist/session/analyses/diff.js";
import { Session } from "../../dist/session/session.js";
import { measure } from "./measure.mjs";
import { bareDuckDb, parcelsIn } from "./parcels.mjs";

const [MEMORY_LIMIT_MB, RATIO_LIMIT, ROUNDS] = [1000, 1.5, 3];
const rowCount = Number(process.argv[2] ?? 10_000_000);
const folder = mkdtempSync(join(tmpdir(), "hop-inspector-bench-"));
const environment = { HOP_INSPECTOR_CACHE: join(folder, "cache") };

/** The parcels in another order, with 0.1% of them removed, 0.1% added and 1% changed. */
function edited({ csv, pipeline }) {
  const [newCsv, newPipeline] = ["edited.csv", "edited.hpl"].map((name) => join(folder, name));
  bareDuckDb(`COPY (SELECT * REPLACE (
      CASE WHEN id % 1000 = 1 THEN id + ${rowCount} ELSE id END AS id,
      CASE WHEN id % 200 = 2 THEN area + 1 ELSE area END AS area,
      CASE WHEN id % 200 = 3 THEN replace(geometry, 'SRID=2056', 'SRID=21781') ELSE geometry END AS geometry)
    FROM read_csv('${csv}') ORDER BY hash(id)) TO '${newCsv}' (DELIMITER ';')`);
  writeFileSync(newPipeline, readFileSync(pipeline, "utf8").replace(csv, newCsv));
  return newPipeline;
}

async function recorded(pipeline) {
  const session = new Session(environment);
  const { layers } = await session.inspector.record(pipeline, "Source");
  await session.close();
  return layers[0].id;
}

/** Like us, it looks for duplicate keys, and writes the rows that differ. */
function peer(ids, settings) {
  const [before, after] = ids.map((id) => `'${join(folder, "cache", "caches", id, "part-*.parquet")}'`);
  const differs = [1, 2, 3, 4, 5].map((field) => `a.c${field} IS DISTINCT FROM b.c${field}`).join(" OR ");
  return bareDuckDb(`${settings} SET temp_directory = '${join(folder, "spill")}';
    ${[before, after].map((side, index) => `CREATE TABLE repeats${index} AS SELECT c0 FROM ${side} GROUP BY c0 HAVING count(*) > 1;`).join(" ")}
    COPY (FROM ${before} a FULL JOIN ${after} b ON a.c0 IS NOT DISTINCT FROM b.c0 WHERE a.n IS NULL OR b.n IS NULL OR ${differs})
    TO '${join(folder, "peer.parquet")}' (COMPRESSION zstd)`);
}

const rounds = [];
const session = new Session(environment);
try {
  const parcels = parcelsIn(process.env.HOP_INSPECTOR_BENCH_DATA ?? folder, rowCount);
  const ids = [await recorded(parcels.pipeline), await recorded(edited(parcels))];
  // With the cell compiler and the warm processes, we take what a kernel takes.
  await new Compiler(["diff"]).ask("compile", "diff", []);
  session.warmUp();
  for (let round = 0; round < ROUNDS; round++) {
    const { value, seconds, peakBytes } = await measure(() => diffIn(session, ...ids, { key: "id" }));
    const [limited, unlimited] = [peer(ids, "SET memory_limit = '800MB';"), peer(ids, "")];
    const { added, removed, changed } = value.counts;
    assert.deepEqual([limited.ids, unlimited.ids], Array(2).fill([added + removed + changed]));
    await value.close();
    rounds.push({
      seconds,
      "peak MB": peakBytes / 1e6,
      "DuckDB in 800 MB": limited.seconds,
      ratio: seconds / limited.seconds,
      "DuckDB without a limit": unlimited.seconds,
      "ratio to that": seconds / unlimited.seconds,
    });
  }
} finally {
  await session.close();
  rmSync(folder, { recursive: true, force: true });
}
console.log(
  `${rowCount.toLocaleString("en-US")} rows; Node ${process.version}; ${cpus().length} × ${cpus()[0].model}`,
);
console.table(
  rounds.map((round) =>
    Object.fromEntries(Object.entries(round).map(([name, value]) => [name, Number(value.toFixed(2))])),
  ),
);
const isMet =
  rounds.map(({ ratio }) => ratio).sort((a, b) => a - b)[ROUNDS >> 1] <= RATIO_LIMIT &&
  rounds.every((round) => round["peak MB"] < MEMORY_LIMIT_MB);
// The compiler's thread would keep the process alive.
process.exit(isMet ? 0 : 1);
