import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cli } from "../../kernel-lib/test/support/built";
import { select } from "../../kernel-lib/test/support/databases";
import { example } from "./support/hop-cases";
import { describeWithHop, QUICK_JAVA } from "./support/real-hop";

async function afterRunOn(engine: string) {
  const file = example("feed-in/nightly.hwf");
  const ended = await cli(["run", file, "--engine", engine], { env: { HOP_OPTIONS: QUICK_JAVA } });
  expect(ended).toMatchObject({ code: 0 });
  const warehouse = { pluginId: "DUCKDB", databaseName: join(dirname(file), "data/warehouse.duckdb") };
  const tables = [];
  for (const table of ["stg_delivery", "stg_rate", "dim_plant", "canton_total"]) {
    tables.push(await select(warehouse, `SELECT * FROM ${table} ORDER BY ALL`));
  }
  return { tables, report: readFileSync(join(dirname(file), "output/totals-2026-06-02.csv"), "utf8") };
}

describeWithHop("the example workflow", () => {
  test("leaves the same tables and report as on Hop", async () => {
    const [ours, hops] = await Promise.all(["builtin", "hop"].map(afterRunOn));
    expect(ours).toEqual(hops);
    expect(ours.tables.map((rows) => rows.length)).toEqual([147, 78, 148, 52]);
  });
});
