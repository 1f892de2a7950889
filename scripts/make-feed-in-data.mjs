// Remakes examples/feed-in/data: made-up plants, deliveries and rates at the places of examples/swiss-places.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { inRoot } from "./lib/commands.mjs";

const [FIRST_DAY, SECOND_DAY] = ["2026-06-01", "2026-06-02"];
const USUAL_RATES = { hydro: 90, solar: 110, wind: 130 };
const KINDS = Object.keys(USUAL_RATES);
const TABLES = `
  CREATE TABLE stg_delivery (plant TEXT NOT NULL, mwh INTEGER NOT NULL);
  CREATE TABLE stg_rate (canton TEXT, kind TEXT, rate INTEGER NOT NULL, PRIMARY KEY (canton, kind));
  CREATE TABLE dim_plant (plant_key INTEGER PRIMARY KEY, version INTEGER, valid_from TIMESTAMP, valid_to TIMESTAMP,
    is_current BOOLEAN, plant TEXT, place TEXT, canton TEXT, kind TEXT, geometry TEXT);
  CREATE TABLE canton_total (day TEXT, canton TEXT, canton_name TEXT, mwh INTEGER, total INTEGER, geometry TEXT,
    PRIMARY KEY (day, canton));`;

const project = inRoot("examples", "feed-in");

/** Those files quote only where a name has a comma, and such places are left out. */
function readCsv(name) {
  const [names, ...lines] = readFileSync(inRoot("examples", "swiss-places", "data", name), "utf8")
    .split("\n")
    .filter((line) => line && !line.includes('"'))
    .map((line) => line.split(","));
  return lines.map((line) => Object.fromEntries(names.map((field, at) => [field, line[at]])));
}

function writeCsv(name, rows) {
  const file = join(project, "data", name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n") + "\n");
}

const places = readCsv("places.csv");
const cantons = readCsv("cantons.csv").map(({ code, canton_name }) => {
  const own = places.filter(({ canton }) => canton === code);
  const middle = (axis) => Math.round(own.reduce((sum, place) => sum + Number(place[axis]), 0) / own.length);
  return { canton: code, canton_name, geometry: `SRID=2056;POINT(${middle("east")} ${middle("north")})` };
});

function day(isSecond) {
  const plants = cantons.flatMap(({ canton }) =>
    places
      .filter((place) => place.canton === canton)
      .filter((_, at, all) => at % Math.ceil(all.length / 6) === 0)
      .map(({ name, geometry }, at) => {
        const [plant, kind] = [`${canton}-${at + 1}`, KINDS[[0, 1, 0, 1, 2, 1][at]]];
        return { plant, place: name, canton, kind, since: FIRST_DAY, geometry };
      }),
  );
  const deliveries = plants.map(({ plant }, at) => ({
    plant,
    mwh: 30 + ((at * 17) % 29) + (isSecond ? ((at * 7) % 5) - 2 : 0),
  }));
  const rates = cantons.flatMap(({ canton }, at) =>
    KINDS.map((kind) => ({ canton, kind, rate: USUAL_RATES[kind] + ((at * 4) % 15) })),
  );
  return { plants, deliveries, rates };
}

function withFaults({ plants, deliveries, rates }) {
  deliveries.push(deliveries.find(({ plant }) => plant === "SO-2"));
  Object.assign(
    plants.find(({ plant }) => plant === "VS-3"),
    { kind: "Hydro", since: SECOND_DAY },
  );
  rates.find(({ canton, kind }) => canton === "GR" && kind === "wind").rate *= 10;
  return { plants, deliveries, rates };
}

rmSync(join(project, "data"), { recursive: true, force: true });
writeCsv("cantons.csv", cantons);
for (const [name, files] of [
  [FIRST_DAY, day(false)],
  [SECOND_DAY, withFaults(day(true))],
]) {
  for (const [file, rows] of Object.entries(files)) writeCsv(`${name}/${file}.csv`, rows);
}

// The warehouse is as the first night left it.
const smallBlocks = { default_block_size: "16384" };
const warehouse = await DuckDBInstance.create(join(project, "data", "warehouse.duckdb"), smallBlocks);
const connection = await warehouse.connect();
await connection.run(TABLES);
connection.closeSync();
warehouse.closeSync();
const firstNight = ["run", "nightly.hwf", "--param", `DAY=${FIRST_DAY}`];
execFileSync(process.execPath, [inRoot("dist", "cli", "main.js"), ...firstNight], {
  cwd: project,
  stdio: "inherit",
});
rmSync(join(project, "output"), { recursive: true });
