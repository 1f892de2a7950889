import { InspectorError } from "../../errors";
import { crsWkt } from "../../geometry/crs-registry";
import { sqlName } from "../../protocol/view-sql";
import type { SqliteDatabase, SqlParameter } from "../../system/sqlite";
import { appendFields, type ValueType } from "../../values/field";
import type { FeatureLayer } from "../features/feature-layer";
import { hasTable, layersOf } from "./layer";

/** The tables that GeoPackage 1.2 requires. */
const CORE_TABLES = `
  PRAGMA application_id = 0x47504B47;
  PRAGMA user_version = 10200;
  CREATE TABLE gpkg_spatial_ref_sys (
    srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT NOT NULL,
    organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
  INSERT INTO gpkg_spatial_ref_sys VALUES
    ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL);
  CREATE TABLE gpkg_contents (
    table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE, description TEXT DEFAULT '',
    last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER,
    CONSTRAINT fk_gc_r_srs_id FOREIGN KEY (srs_id) REFERENCES gpkg_spatial_ref_sys(srs_id))`;

const GEOMETRY_COLUMNS = `
  CREATE TABLE IF NOT EXISTS gpkg_geometry_columns (
    table_name TEXT NOT NULL, column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,
    srs_id INTEGER NOT NULL, z TINYINT NOT NULL, m TINYINT NOT NULL,
    CONSTRAINT pk_geom_cols PRIMARY KEY (table_name, column_name),
    CONSTRAINT uk_gc_table_name UNIQUE (table_name),
    CONSTRAINT fk_gc_tn FOREIGN KEY (table_name) REFERENCES gpkg_contents(table_name),
    CONSTRAINT fk_gc_srs FOREIGN KEY (srs_id) REFERENCES gpkg_spatial_ref_sys (srs_id))`;

const UNDEFINED_SRS = -1;

const COLUMN_TYPES: Partial<Record<ValueType, string>> = {
  Integer: "INTEGER",
  Number: "REAL",
  BigNumber: "REAL",
  Boolean: "BOOLEAN",
  Date: "DATETIME",
  Timestamp: "DATETIME",
  Binary: "BLOB",
};

export interface TargetColumn {
  readonly name: string;
  /** As declared, in upper case. */
  readonly type: string;
  readonly isRequired: number;
  readonly hasDefault: number;
}

/** A feature table that rows go into. */
export interface TargetLayer {
  readonly name: string;
  readonly key: string;
  readonly geometryColumn: string;
  /** In upper case. */
  readonly geometryType: string;
  readonly srsId: number;
  /** Its EPSG code, or 0. */
  readonly srid: number;
  readonly allowsZOrM: number;
  /** Without the key and the geometry. */
  readonly columns: readonly TargetColumn[];
}

export async function createGeoPackage(database: SqliteDatabase): Promise<void> {
  await database.exec(CORE_TABLES);
  await srsIdFor(database, 4326);
}

export async function createLayer(database: SqliteDatabase, layer: FeatureLayer): Promise<void> {
  const { name, attributes, geometryName, dimensions } = layer;
  await layersOf(database, false);
  if (/^(gpkg|sqlite|rtree)_/i.test(name))
    throw new InspectorError(`A GeoPackage keeps names such as "${name}" for itself.`);
  if (await hasTable(database, name)) {
    throw new InspectorError(`${database.path} has a layer "${name}" already.`);
  }
  const type = layer.type.toUpperCase();
  const fields = [...attributes, { name: geometryName, type: "Geometry" } as const];
  const key = appendFields(fields, [{ name: "fid", type: "Integer" }])[fields.length].name;
  const columns = [
    `${sqlName(key)} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL`,
    `${sqlName(geometryName)} ${type}`,
    ...attributes.map(
      (field) =>
        `${sqlName(field.name)} ${layer.days?.has(field) ? "DATE" : (COLUMN_TYPES[field.type] ?? "TEXT")}`,
    ),
  ];
  await database.run(`CREATE TABLE ${sqlName(name)} (${columns.join(", ")})`);
  await database.exec(GEOMETRY_COLUMNS);
  const srsId = await srsIdFor(database, layer.srid);
  const [z, m] = ["Z", "M"].map((letter) =>
    !dimensions.includes(letter) ? 0 : layer.mixesDimensions ? 2 : 1,
  );
  await database.run(
    "INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?, 'features', ?, ?)",
    [name, name, srsId],
  );
  await database.run("INSERT INTO gpkg_geometry_columns VALUES (?, ?, ?, ?, ?, ?)", [
    name,
    geometryName,
    type,
    srsId,
    z,
    m,
  ]);
}

async function srsIdFor(database: SqliteDatabase, srid: number): Promise<number> {
  if (srid <= 0) return UNDEFINED_SRS;
  const known = await database.get<{ id: number }>(
    "SELECT srs_id AS id FROM gpkg_spatial_ref_sys WHERE upper(organization) = 'EPSG' AND organization_coordsys_id = ?",
    [srid],
  );
  if (known) return known.id;
  const { changes } = await database.run(
    `INSERT OR IGNORE INTO gpkg_spatial_ref_sys (srs_name, srs_id, organization, organization_coordsys_id, definition)
     VALUES (?, ?, 'EPSG', ?, ?)`,
    [`EPSG:${srid}`, srid, srid, crsWkt(srid) ?? "undefined"],
  );
  if (changes === 0)
    throw new InspectorError(`${database.path} uses the number ${srid} for another coordinate system.`);
  return srid;
}

export async function describeTarget(database: SqliteDatabase, name: string): Promise<TargetLayer> {
  const layer =
    (await layersOf(database, false)).length > 0 &&
    (await database.get<Omit<TargetLayer, "key" | "columns">>(
      `SELECT table_name AS name, column_name AS geometryColumn, upper(geometry_type_name) AS geometryType, srs_id AS srsId,
         iif(upper(organization) = 'EPSG', organization_coordsys_id, 0) AS srid, z OR m AS allowsZOrM
       FROM gpkg_geometry_columns JOIN gpkg_spatial_ref_sys USING (srs_id) WHERE table_name = ? COLLATE NOCASE`,
      [name],
    ));
  if (!layer) throw new InspectorError(`${database.path} has no layer "${name}".`);
  const columns = await database.all<TargetColumn & { pk: number }>(
    `SELECT name, upper(type) AS type, "notnull" AS isRequired, dflt_value NOTNULL AS hasDefault, pk
     FROM pragma_table_info(?) WHERE name <> ? COLLATE NOCASE`,
    [layer.name, layer.geometryColumn],
  );
  const keys = columns.filter(({ pk }) => pk > 0);
  if (keys.length !== 1 || keys[0].type !== "INTEGER") {
    throw new InspectorError(`The layer "${layer.name}" of ${database.path} has no single INTEGER key.`);
  }
  return { ...layer, key: keys[0].name, columns: columns.filter(({ pk }) => pk === 0) };
}

export type FeatureTableName = Pick<TargetLayer, "name" | "key" | "geometryColumn">;

export async function registerExtension(
  database: SqliteDatabase,
  { name, geometryColumn }: FeatureTableName,
  extension: string,
): Promise<void> {
  const [section, scope] =
    extension === "gpkg_rtree_index" ? ["rtree", "write-only"] : ["geometry_types", "read-write"];
  await database.exec(`CREATE TABLE IF NOT EXISTS gpkg_extensions (
    table_name TEXT, column_name TEXT, extension_name TEXT NOT NULL, definition TEXT NOT NULL, scope TEXT NOT NULL,
    CONSTRAINT ge_tce UNIQUE (table_name, column_name, extension_name))`);
  const definition = `http://www.geopackage.org/spec120/#extension_${section}`;
  await database.run("INSERT OR IGNORE INTO gpkg_extensions VALUES (?, ?, ?, ?, ?)", [
    name,
    geometryColumn,
    extension,
    definition,
    scope,
  ]);
}

const MOST_PARAMETERS = 30_000;

export async function insertRows(
  database: SqliteDatabase,
  table: string,
  columns: readonly string[],
  rows: readonly SqlParameter[][],
): Promise<void> {
  const marks = `(${columns.map(() => "?").join()})`;
  const step = Math.floor(MOST_PARAMETERS / columns.length);
  for (let start = 0; start < rows.length; start += step) {
    const some = rows.slice(start, start + step);
    await database.run(
      `INSERT INTO ${sqlName(table)} (${columns.map(sqlName).join()}) VALUES ${some.map(() => marks).join()}`,
      some.flat(),
    );
  }
}
