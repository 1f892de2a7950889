import { queryLineage } from "../../src/formats/database/column-lineage";

const known = ({ table }: { table: string }) => (table === "d" ? ["id", "n"] : undefined);

test.each([
  ["SELECT n AS x FROM d WHERE id = ?", "x", "d.n"],
  ["SELECT `N` FROM `D`", "n", "d.n"],
  ["SELECT rate FROM d JOIN r USING (id)", "rate", "r.rate"],
  ["SELECT * FROM d JOIN r ON r.id = d.id", "n", "d.n"],
  ["WITH w AS (SELECT n AS m FROM d) SELECT t.m FROM (SELECT * FROM w) t", "m", "d.n"],
  ["SELECT n * rate AS x FROM d, r", "x", "made of d.n r.rate"],
  ["SELECT n FROM d UNION SELECT rate FROM r", "n", "made of d.n r.rate; combines several queries"],
  ["SELECT n FROM d GROUP BY n", "n", "d.n; groups rows"],
  ["SELECT n FROM d WHERE id IN (SELECT id FROM r GROUP BY id)", "n", "d.n"],
])("%s", async (sql, name, expected) => {
  const { column, beyond } = (await queryLineage(sql, "mysql", known))!;
  const { from, isCopy } = column(name, 0);
  const columns = from.map(({ use, column }) => `${use.table}.${column}`).join(" ");
  expect(`${isCopy ? "" : "made of "}${columns}${beyond ? `; ${beyond}` : ""}`).toBe(expected);
});

test("what is no readable SELECT has no lineage", async () => {
  for (const sql of ["", "FROM d SELECT n", "DELETE FROM d"])
    expect(await queryLineage(sql, "duckdb")).toBeUndefined();
});
