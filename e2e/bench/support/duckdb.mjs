import { measureCommand } from "./measure.mjs";

const PROGRAM = `const { DuckDBInstance } = require("@duckdb/node-api");
  DuckDBInstance.create().then((instance) => instance.connect()).then(async (connection) => {
    const started = performance.now();
    const reader = await connection.runAndReadAll(process.argv[1]);
    const seconds = (performance.now() - started) / 1000;
    console.log(JSON.stringify({ seconds, rows: reader.getRowsJson() }));
  });`;

/** Measures SQL in a process of its own, without that process's start. The value is the rows, as JSON. */
export async function bareDuckDb(sql) {
  const { value, peakBytes } = await measureCommand(process.execPath, ["-e", PROGRAM, sql], {
    cwd: import.meta.dirname,
  });
  const { seconds, rows } = JSON.parse(value);
  return { value: rows, seconds, peakBytes };
}
