import { InspectorError } from "../../errors";
import { readGeometry } from "../../geometry/read";
import {
  type Extent,
  extentOf,
  extentOrNull,
  growExtent,
  hasCurveType,
  noExtent,
  type Part,
} from "../../geometry/shape";
import { sqlName } from "../../protocol/view-sql";
import { stat } from "../../system/disk";
import { fileFailure } from "../../system/file-errors";
import { integerAsText, SqliteDatabase, type SqlParameter } from "../../system/sqlite";
import { BigDecimal } from "../../values/big-decimal";
import { type Field, indexOfField } from "../../values/field";
import { portableText } from "../../values/json-row";
import { Timestamp } from "../../values/timestamp";
import type { Value } from "../../values/value";
import type { Feature, FeatureLayer } from "../features/feature-layer";
import { blobOf, wkbOf } from "./geometry-blob";
import { explained, hasTable } from "./layer";
import {
  createGeoPackage,
  createLayer,
  describeTarget,
  insertRows,
  registerExtension,
  type TargetColumn,
  type TargetLayer,
} from "./schema";
import { SpatialIndex } from "./spatial-index";

const LOCK_WAIT_MILLIS = 5000;

/** Features for a layer that exists. Each attribute goes into the column of its name. */
export type Appended = Pick<FeatureLayer, "attributes" | "features">;

/** Creates the file if there is none. A failure leaves an existing one as it was. */
export function addGeoPackageLayer(
  path: string,
  layer: FeatureLayer,
  isIndexed: boolean,
  check?: (target: TargetLayer) => Appended,
): Promise<void> {
  return change(path, async (database) => {
    if (!(await database.get("SELECT 1 FROM sqlite_master"))) await createGeoPackage(database);
    await createLayer(database, layer);
    const target = await describeTarget(database, layer.name);
    await insertFeatures(database, target, check?.(target) ?? layer, isIndexed);
  });
}

/** A failure leaves the file as it was. An index that exists is kept up in any case. */
export async function appendToGeoPackage(
  path: string,
  name: string,
  isIndexed: boolean,
  fit: (target: TargetLayer) => Appended,
): Promise<void> {
  await requireFile(path);
  await change(path, async (database) => {
    const target = await describeTarget(database, name);
    await insertFeatures(database, target, fit(target), isIndexed);
  });
}

export async function requireFile(path: string): Promise<void> {
  await stat(path).catch(fileFailure(path));
}

async function change(path: string, work: (database: SqliteDatabase) => Promise<void>): Promise<void> {
  await using database = await SqliteDatabase.openReadWrite(path, { busyTimeoutMillis: LOCK_WAIT_MILLIS });
  await database.transaction(work).catch((error: unknown) => Promise.reject(explained(path, error)));
}

export function columnFor({ name, columns, key }: TargetLayer, field: Field): TargetColumn {
  const asFields = columns.map((column) => ({ ...field, name: column.name }));
  const column = columns[indexOfField(asFields, field.name)];
  if (column) return column;
  if (field.name.toLowerCase() === key.toLowerCase()) {
    throw new InspectorError(`The layer "${name}" makes its key "${key}" itself. Rename that field.`);
  }
  throw new InspectorError(`The layer "${name}" has no column "${field.name}".`);
}

async function insertFeatures(
  database: SqliteDatabase,
  target: TargetLayer,
  { attributes, features }: Appended,
  isIndexed: boolean,
): Promise<void> {
  const columns = attributes.map((field) => columnFor(target, field));
  const names = [target.key, target.geometryColumn, ...columns.map(({ name }) => name)];
  const index = await SpatialIndex.open(database, target, isIndexed);
  const extent = await extentSoFar(database, target, index);
  const curveTypes = new Set<string>();
  let id = await lastId(database, target);

  for await (const batch of features) {
    const entries: [bigint, Extent][] = [];
    const rows = batch.map(({ values, shape }: Feature): SqlParameter[] => {
      const box = shape && extentOf(shape);
      id++;
      if (box) {
        entries.push([id, box]);
        growExtent(extent, box, 2);
      }
      if (shape) addCurveTypes(shape.root, curveTypes);
      return [
        id,
        shape && blobOf(shape, box, target.srsId),
        ...values.map((value, i) => storable(value, columns[i])),
      ];
    });
    await insertRows(database, target.name, names, rows);
    await index?.add(entries);
  }

  await index?.finish();
  if (/CIRCULAR|CURVE|SURFACE/.test(target.geometryType)) curveTypes.add(target.geometryType);
  for (const type of curveTypes) await registerExtension(database, target, `gpkg_geom_${type}`);
  await database.run(
    `UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ?, last_change = strftime('%Y-%m-%dT%H:%M:%fZ', 'now')
     WHERE table_name = ?`,
    [...(extentOrNull(extent) ?? [null, null, null, null]), target.name],
  );
}

function addCurveTypes(part: Part, types: Set<string>): void {
  if (!hasCurveType(part)) return;
  if (part.type !== "GeometryCollection") types.add(part.type.toUpperCase());
  if ("parts" in part) for (const member of part.parts) addCurveTypes(member, types);
}

/** The ids of deleted features are not used again. */
async function lastId(database: SqliteDatabase, { name, key }: TargetLayer): Promise<bigint> {
  const counted = (await hasTable(database, "sqlite_sequence"))
    ? "(SELECT seq FROM sqlite_sequence WHERE name = ?1)"
    : "0 * length(?1)";
  const last = `max(ifnull(max(${sqlName(key)}), 0), ifnull(${counted}, 0))`;
  const [{ id }] = await database.all<{ id: string }>(
    `SELECT ${integerAsText(last)} AS id FROM ${sqlName(name)}`,
    [name],
  );
  return BigInt(id);
}

/** Reads the features that are there only if a new index needs them, or the file does not state their extent. */
async function extentSoFar(
  database: SqliteDatabase,
  target: TargetLayer,
  index: SpatialIndex | undefined,
): Promise<Extent> {
  const [stated] = await database.allAsDoubles(
    "SELECT min_x, min_y, max_x, max_y FROM gpkg_contents WHERE table_name = ?",
    [target.name],
  );
  const sides = Object.values(stated ?? { none: null });
  if (!index?.isNew && !sides.includes(null)) return sides as Extent;

  const extent = noExtent();
  const entries: [bigint, Extent][] = [];
  const [key, geometry] = [target.key, target.geometryColumn].map(sqlName);
  const query = `SELECT ${integerAsText(key)} AS id, ${geometry} AS blob FROM ${sqlName(target.name)} WHERE ${geometry} NOTNULL`;
  for await (const { id, blob } of database.cursor(query)) {
    const reading = readGeometry(wkbOf(blob as Uint8Array, target.srsId));
    if ("error" in reading)
      throw new InspectorError(`${database.path}, layer "${target.name}", id ${id}: ${reading.error}`);
    const box = extentOf(reading.shape);
    if (!box) continue;
    growExtent(extent, box, 2);
    if (index?.isNew && entries.push([BigInt(id as string), box]) >= 5000) await index.add(entries.splice(0));
  }
  await index?.add(entries);
  return extent;
}

function storable(value: Value, { type }: TargetColumn): SqlParameter {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  if (value instanceof BigDecimal) return value.toDouble();
  const text = portableText(value instanceof Timestamp ? new Date(value.epochMillis) : value);
  return type === "DATE" ? text.split("T")[0] : text;
}
