import { InspectorError } from "../../errors";
import { sridOfPrj } from "../../geometry/crs-registry";
import { namesLabel } from "../../protocol/labels";
import { existsSync, realpathSync, sourceOf, statSync } from "../../system/disk";
import { SqliteDatabase, SqliteError } from "../../system/sqlite";
import type { Field, ValueType } from "../../values/field";
import { isSameName } from "../../values/text";

/** A feature table or view of a GeoPackage. */
export interface GeoPackageLayer {
  readonly path: string;
  readonly name: string;
  /** Its columns in order, without the primary key and the geometry. */
  readonly attributes: readonly Field[];
  /** All of its columns in order. */
  readonly columns: readonly Field[];
  readonly key: string | undefined;
  /** Empty for a table without geometry. */
  readonly geometryColumn: string;
  /** The file's own number for the coordinate system; 0 and -1 are undefined ones. */
  readonly srsId: number;
  readonly allowsZOrM: boolean;
  /** The name under which SQL reaches the row id. A view has none. */
  readonly rowId: string | undefined;
}

/** Declared types are free text in SQLite. The first match decides, and the rest are strings. */
const DECLARED_TYPES: readonly [RegExp, ValueType][] = [
  [/BOOL/i, "Boolean"],
  [/INT/i, "Integer"],
  [/REAL|FLOA|DOUB|NUMERIC|DECIMAL/i, "Number"],
  [/DATE|TIME/i, "Date"],
  [/BLOB/i, "Binary"],
];

interface LayerRecord {
  name: string;
  geometryColumn: string;
  srsId: number;
  allowsZOrM: number;
}

/** Edits that another program has saved may still be in the log. */
export function geoPackageFiles(path: string): string[] {
  const log = `${existsSync(path) && sourceOf(path) === path ? realpathSync(path) : path}-wal`;
  return statSync(log, { throwIfNoEntry: false })?.size ? [path, log] : [path];
}

/** Gives `use` the file for reading. */
export async function withGeoPackage<T>(
  path: string,
  use: (database: SqliteDatabase) => Promise<T>,
): Promise<T> {
  await using database = await SqliteDatabase.openReadOnly(path);
  return await use(database).catch((error: unknown) => Promise.reject(explained(path, error)));
}

/** The layer of that name, or without one the first by name. `withTables` also finds tables without geometry. */
export function describeLayer(path: string, name?: string, withTables = false): Promise<GeoPackageLayer> {
  return withGeoPackage(path, async (database) => {
    const layer = chooseLayer(path, await layersOf(database, withTables), name);
    const columns = await database.all<{ name: string; type: string; pk: number }>(
      "SELECT name, type, pk FROM pragma_table_info(?)",
      [layer.name],
    );
    const geometry = columns.find((column) => isSameName(column.name, layer.geometryColumn));
    if (layer.geometryColumn ? !geometry : columns.length === 0) {
      const missing = columns.length > 0 ? `geometry column "${layer.geometryColumn}"` : "table";
      throw new InspectorError(`${path} lists the layer "${layer.name}", but its ${missing} is missing.`);
    }
    const hasRowId = await database.get(
      "SELECT 1 FROM pragma_table_list(?) WHERE type = 'table' AND NOT wr",
      [layer.name],
    );
    const isUnshadowed = (alias: string): boolean =>
      !columns.some((column) => isSameName(column.name, alias));
    return {
      ...layer,
      path,
      allowsZOrM: Boolean(layer.allowsZOrM),
      columns: columns.map((column) => ({
        name: column.name,
        type: column === geometry ? "Geometry" : valueTypeOf(column.type),
      })),
      key: columns.find((column) => column.pk > 0)?.name,
      attributes: columns
        .filter((column) => column !== geometry && column.pk === 0)
        .map((column) => ({ name: column.name, type: valueTypeOf(column.type) })),
      rowId: hasRowId && ["rowid", "_rowid_", "oid"].find(isUnshadowed),
    };
  });
}

/** Says what SQLite's faults mean for someone who has a GeoPackage in mind. */
export function explained(path: string, error: unknown): unknown {
  const code = error instanceof SqliteError ? error.code : undefined;
  if (code === "SQLITE_NOTADB")
    return new InspectorError(`${path} is no GeoPackage: it is not an SQLite file.`);
  if (code === "SQLITE_CORRUPT") return new InspectorError(`${path} is damaged or cut short.`);
  if (code === "SQLITE_BUSY") return new InspectorError(`${path} is being written by another program.`);
  return error;
}

export async function hasTable(database: SqliteDatabase, name: string): Promise<boolean> {
  return Boolean(await database.get("SELECT 1 FROM pragma_table_list(?)", [name]));
}

/** Of the layers with geometry, and of the tables without. */
export async function layerNames(path: string): Promise<{ layers: string[]; tables: string[] }> {
  const all = await withGeoPackage(path, (database) => layersOf(database, true));
  const namesOf = (hasGeometry: boolean): string[] =>
    all.filter(({ geometryColumn }) => Boolean(geometryColumn) === hasGeometry).map(({ name }) => name);
  return { layers: namesOf(true), tables: namesOf(false) };
}

/** Fails for a file that is no GeoPackage. */
export async function layersOf(database: SqliteDatabase, withTables: boolean): Promise<LayerRecord[]> {
  if (!(await hasTable(database, "gpkg_contents"))) {
    const isBlank = !(await database.get("SELECT 1 FROM pragma_page_count WHERE page_count > 0"));
    const cause = isBlank ? "it is empty" : "it is an SQLite file without the table gpkg_contents";
    throw new InspectorError(`${database.path} is no GeoPackage: ${cause}.`);
  }
  const tables = await database.all<LayerRecord>(
    `SELECT table_name AS name, '' AS geometryColumn, 0 AS srsId, 0 AS allowsZOrM
     FROM gpkg_contents WHERE data_type IN ('attributes', 'aspatial') AND ? ORDER BY table_name`,
    [withTables],
  );
  if (!(await hasTable(database, "gpkg_geometry_columns"))) return tables;
  const layers = await database.all<LayerRecord>(
    `SELECT table_name AS name, column_name AS geometryColumn, g.srs_id AS srsId, z OR m AS allowsZOrM
     FROM gpkg_geometry_columns g JOIN gpkg_contents USING (table_name)
     WHERE data_type = 'features' ORDER BY table_name`,
  );
  return [...layers, ...tables];
}

function chooseLayer(path: string, layers: LayerRecord[], name: string | undefined): LayerRecord {
  if (layers.length === 0) throw new InspectorError(`${path} has no layer with geometry.`);
  if (!name) return layers[0];
  const layer =
    layers.find((other) => other.name === name) ?? layers.find((other) => isSameName(other.name, name));
  if (layer) return layer;
  const names = namesLabel(layers.filter((other) => other.geometryColumn).map(({ name }) => name));
  throw new InspectorError(`${path} has no layer "${name}". Its layers with geometry are: ${names}.`);
}

function valueTypeOf(declared: string): ValueType {
  return DECLARED_TYPES.find(([pattern]) => pattern.test(declared))?.[1] ?? "String";
}

/** The EPSG code behind the file's own number: 0 if we know none, and undefined if the file has no system. */
export function sridOfLayer({ path, srsId }: GeoPackageLayer): Promise<number | undefined> {
  return withGeoPackage(path, async (database) => {
    const system = await database.get<{ organization: string; code: number; definition: string }>(
      `SELECT upper(organization) AS organization, CAST(organization_coordsys_id AS INTEGER) AS code,
         ifnull(CAST(definition AS TEXT), 'undefined') AS definition FROM gpkg_spatial_ref_sys WHERE srs_id = ?`,
      [srsId],
    );
    if (system?.organization === "EPSG" && system.code > 0) return system.code;
    if (!system || /^(undefined|LOCAL_CS)/i.test(system.definition)) return undefined;
    return sridOfPrj(system.definition) ?? 0;
  });
}
