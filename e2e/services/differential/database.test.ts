import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { encodeValue } from "../../../kernel-lib/src/values/wire";
import { connectionFiles, execute, type Rdbms, select } from "../../../kernel-lib/test/support/databases";
import { folderWith, writeFiles } from "../../../kernel-lib/test/support/pipelines";
import { type DatabaseCase, fixedCases, generatedCase, type Kind } from "../support/database-cases";
import { databaseServers, whyNoServers } from "../support/database-servers";
import { type Case, compareWithHop, generated } from "../support/differential";

const { postgres, mariadb } = databaseServers();
const folder = folderWith();
let databases = 0;

/** Makes an empty database of that name. MySQL's driver talks to MariaDB. */
async function emptied(kind: Kind, name: string): Promise<Rdbms> {
  if (kind === "SQLITE" || kind === "DuckDB") {
    const databaseName = join(folder, name, "cases.db");
    rmSync(dirname(databaseName), { recursive: true, force: true });
    mkdirSync(dirname(databaseName));
    return { pluginId: kind, databaseName };
  }
  if (kind === "POSTGRESQL") {
    await execute(postgres.rdbms, `DROP SCHEMA IF EXISTS ${name} CASCADE`, `CREATE SCHEMA ${name}`);
    return {
      ...postgres.rdbms,
      attributes: { ...postgres.rdbms.attributes, "EXTRA_OPTION_POSTGRESQL.currentSchema": name },
    };
  }
  await execute(mariadb.rdbms, `CREATE OR REPLACE DATABASE ${name}`);
  // MariaDB's driver fails on the way in which Hop asks it to stream.
  return {
    ...mariadb.rdbms,
    pluginId: kind,
    databaseName: name,
    attributes: { STREAM_RESULTS: "N", "EXTRA_OPTION_MYSQL.useSSL": "false" },
  };
}

function onDatabase(kind: Kind, spec: DatabaseCase): Case {
  const name = `case${databases++}`;
  let rdbms: Rdbms;
  return {
    ...spec,
    outside: {
      async reset(project) {
        rdbms = await emptied(kind, name);
        await execute(rdbms, ...spec.setup);
        const files = connectionFiles({ ...rdbms, attributes: { ...rdbms.attributes, ...spec.attributes } });
        writeFiles(project, files);
      },
      async state() {
        const tables = [];
        for (const table of spec.tables ?? []) {
          tables.push(
            (await select(rdbms, `SELECT * FROM ${table} ORDER BY 1`)).map((row) => row.map(encodeValue)),
          );
        }
        return tables;
      },
    },
  };
}

const kinds: Kind[] = [
  "SQLITE",
  "DuckDB",
  ...(whyNoServers ? [] : (["POSTGRESQL", "MARIADB", "MYSQL"] as const)),
];
/** MySQL differs from MariaDB only in its driver. */
const isWorthIt = (kind: Kind, name: string) =>
  kind !== "MYSQL" || /type|expressions|zone|rejected|keys|failure/.test(name);
const drawn = Object.entries(generated("generated", 30, generatedCase)) as [string, DatabaseCase][];

compareWithHop(
  Object.fromEntries(
    kinds.flatMap((kind, turn) =>
      [
        ...Object.entries(fixedCases(kind)).filter(([name]) => isWorthIt(kind, name)),
        ...drawn.filter((_, index) => index % kinds.length === turn),
      ].map(([name, spec]) => [`${kind}: ${name}`, onDatabase(kind, spec)]),
    ),
  ),
);
