import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { measureCommand } from "./measure.mjs";

export const WITHOUT_GDAL = spawnSync("ogr2ogr", ["--version"]).error && "ogr2ogr is not installed";
const OGR_TYPES = { Integer: "Integer64", Number: "Real", String: "String", Date: "Date" };

/** Measures `ogr2ogr` from a CSV file to the layer "features" of a GeoPackage without a spatial index. */
export function toGeoPackage({ csv, types }, target) {
  const columns = Object.entries(types).map(([name, type]) =>
    name === "geometry" ? "String" : OGR_TYPES[type],
  );
  writeFileSync(`${csv}t`, columns.join(","));
  const reading = ["GEOM_POSSIBLE_NAMES=geometry", "KEEP_GEOM_COLUMNS=NO"].flatMap((option) => [
    "-oo",
    option,
  ]);
  const writing = ["-f", "GPKG", "-nln", "features", "-lco", "SPATIAL_INDEX=NO"];
  return measureCommand("ogr2ogr", [...reading, ...writing, target, csv]);
}

/** The first row of a query in SQLite's dialect, as texts. */
export async function askGeoPackage(path, sql) {
  const { value } = await measureCommand("ogr2ogr", ["-f", "CSV", "/vsistdout/", path, "-sql", sql]);
  return value.trim().split("\n")[1].replaceAll('"', "").split(",");
}
