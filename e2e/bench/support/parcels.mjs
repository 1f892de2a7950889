// The benchmarks' data: parcels of 30 by 20 metres, scattered over Switzerland.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { csvOf } from "./data.mjs";
import { bareDuckDb } from "./duckdb.mjs";

const FIELDS = {
  id: "Integer",
  name: "String",
  zone: "String",
  area: "Number",
  registered: "Date",
  geometry: "String",
};

function parcelsQuery(rowCount, prefix) {
  return `SELECT id, 'Parcel ' || hash(id) % 1000000 AS name, chr(65 + (id % 26)::INTEGER) AS zone, hash(id + 1) % 100000 / 10 AS area,
      DATE '2000-01-01' + (hash(id + 2) % 9000)::INTEGER AS registered,
      printf('${prefix}POLYGON((%d %d,%d %d,%d %d,%d %d,%d %d))', x, y, x + 30, y, x + 30, y + 20, x, y + 20, x, y) AS geometry
    FROM (SELECT range AS id, 2500000 + (hash(range + 3) % 300000)::INTEGER AS x, 1080000 + (hash(range + 4) % 200000)::INTEGER AS y FROM range(${rowCount}))`;
}

/** A CSV file with plain WKT, which every peer reads. */
export async function plainParcels(folder, rowCount) {
  return {
    csv: await csvOf(join(folder, `plain-parcels-${rowCount}.csv`), parcelsQuery(rowCount, "")),
    types: FIELDS,
  };
}

/** A CSV file and a pipeline that reads it, unless the folder has them already. */
export async function parcelsIn(folder, rowCount) {
  const [csv, pipeline] = ["csv", "hpl"].map((ending) => join(folder, `parcels-${rowCount}.${ending}`));
  if (existsSync(pipeline)) return { csv, pipeline };
  mkdirSync(folder, { recursive: true });
  await bareDuckDb(`COPY (${parcelsQuery(rowCount, "SRID=2056;")}) TO '${csv}' (DELIMITER ';')`);
  const fields = Object.entries(FIELDS).map(
    ([name, type]) =>
      `<field><name>${name}</name><type>${type}</type><format>${type === "Date" ? "yyyy-MM-dd" : ""}</format></field>`,
  );
  writeFileSync(
    pipeline,
    `<pipeline><transform><name>Source</name><type>CSVInput</type><filename>${csv}</filename><separator>;</separator>
     <enclosure>"</enclosure><header>Y</header><fields>${fields.join("")}</fields></transform></pipeline>`,
  );
  return { csv, pipeline };
}
