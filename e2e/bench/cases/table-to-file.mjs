// Sales from PostgreSQL into a text file, beside a real Hop. Both start cold, and the files must be the same.
import assert from "node:assert/strict";
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { from } from "pg-copy-streams";
import { sha256OfFile } from "../../../dist/store/parts.js";
import { commandLine } from "../support/kernel.mjs";
import { localPostgres } from "../support/postgres.mjs";
import { Project, WITHOUT_HOP } from "../support/project.mjs";
import { salesFile, salesInput } from "../support/sales.mjs";

const TABLE = `CREATE TABLE sales (id bigint, customer varchar(15), city varchar(13), email varchar(25), quantity integer,
  price text, amount numeric(14, 2), ordered date, shipped timestamp(3), paid boolean); SET datestyle = 'ISO, DMY'`;
const TYPED = "ALTER TABLE sales ALTER price TYPE float8 USING replace(price, '''', '')::float8";

export default async function (bench) {
  if (WITHOUT_HOP) return bench.skip("Table input, Text file output", WITHOUT_HOP);
  const server = await localPostgres();
  if (!server) return bench.skip("Table input, Text file output", "PostgreSQL is not installed");
  try {
    const csv = await salesFile(bench.data, bench.rows(2_000_000), bench.seed);
    await server.query(TABLE);
    await pipeline(createReadStream(csv), server.query(from("COPY sales FROM STDIN (FORMAT csv, HEADER)")));
    await server.query(TYPED);
    await server.query("VACUUM ANALYZE sales");

    const project = new Project(bench.folder());
    project.write("metadata/rdbms/db.json", { name: "db", rdbms: { POSTGRESQL: server.rdbms } });
    const written = join(project.folder, "sales.txt");
    const Table = { type: "TableInput", connection: "db", limit: 0, sql: "SELECT * FROM sales" };
    const Write = {
      ...{
        type: "TextFileOutput",
        separator: ";",
        enclosure: '"',
        header: "Y",
        format: "UNIX",
        encoding: "UTF-8",
      },
      ...{ compression: "None", file: { name: written, extention: "" } },
    };
    const digested = async (running) => ({ ...(await running), value: await sha256OfFile(written) });
    for (const [work, transforms] of [
      ["Table input", { Table, End: { type: "Dummy" } }],
      ["Table input, Text file output", { Table, Write }],
      ["CSV, Text file output", { Source: salesInput(csv), Write }],
    ]) {
      const file = project.pipeline("work", transforms, Object.keys(transforms));
      const finish = transforms.Write ? digested : (running) => running;
      await bench.compare({
        work,
        peer: "hop-run",
        atMost: 0.7,
        ours: () => finish(commandLine(bench.folder(), "run", file, "--engine", "builtin")),
        theirs: () => finish(project.runOnHop(file)),
        agree: (ours, theirs) => transforms.Write && assert.equal(ours, theirs),
      });
    }
  } finally {
    await server.stop();
  }
}
