import type { Extent } from "../../geometry/shape";
import { type SqliteDatabase } from "../../system/sqlite";
import { sqlName } from "../../protocol/view-sql";
import { hasTable } from "./layer";
import { type FeatureTableName, insertRows, registerExtension } from "./schema";

/**
 * A layer's R-tree, within a transaction. The standard's triggers call functions that our SQLite lacks, so
 * they are absent from `open` to `finish`, and we fill the tree ourselves.
 */
export class SpatialIndex {
  private constructor(
    private readonly database: SqliteDatabase,
    private readonly tree: string,
    private readonly triggers: readonly string[],
    readonly isNew: boolean,
  ) {}

  /** Undefined if there is none and none is wanted. */
  static async open(
    database: SqliteDatabase,
    table: FeatureTableName,
    create: boolean,
  ): Promise<SpatialIndex | undefined> {
    const tree = `rtree_${table.name}_${table.geometryColumn}`;
    if (await hasTable(database, tree)) {
      const triggers = await database.all<{ name: string; sql: string }>(
        "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND name = ? COLLATE NOCASE",
        [`${tree}_insert`],
      );
      for (const { name } of triggers) await database.exec(`DROP TRIGGER ${sqlName(name)}`);
      return new SpatialIndex(
        database,
        tree,
        triggers.map(({ sql }) => sql),
        false,
      );
    }
    if (!create) return undefined;
    await database.exec(`CREATE VIRTUAL TABLE ${sqlName(tree)} USING rtree(id, minx, maxx, miny, maxy)`);
    await registerExtension(database, table, "gpkg_rtree_index");
    return new SpatialIndex(database, tree, standardTriggers(table, tree), true);
  }

  add(entries: readonly (readonly [id: bigint, extent: Extent])[]): Promise<void> {
    const rows = entries.map(([id, [minX, minY, maxX, maxY]]) => [id, minX, maxX, minY, maxY]);
    return insertRows(this.database, this.tree, ["id", "minx", "maxx", "miny", "maxy"], rows);
  }

  async finish(): Promise<void> {
    for (const trigger of this.triggers) await this.database.run(trigger);
  }
}

function standardTriggers({ name, key, geometryColumn }: FeatureTableName, treeName: string): string[] {
  const [table, id, geometry, tree] = [name, key, geometryColumn, treeName].map(sqlName);
  const has = `(NEW.${geometry} NOTNULL AND NOT ST_IsEmpty(NEW.${geometry}))`;
  const lacks = `(NEW.${geometry} ISNULL OR ST_IsEmpty(NEW.${geometry}))`;
  const sides = ["MinX", "MaxX", "MinY", "MaxY"].map((side) => `ST_${side}(NEW.${geometry})`);
  const put = `INSERT OR REPLACE INTO ${tree} VALUES (NEW.${id}, ${sides.join(", ")});`;
  const remove = `DELETE FROM ${tree} WHERE id = OLD.${id};`;
  const changed = `UPDATE OF ${geometry} ON ${table} WHEN OLD.${id} = NEW.${id} AND`;
  const renumbered = `UPDATE ON ${table} WHEN OLD.${id} != NEW.${id} AND`;
  return Object.entries({
    insert: `INSERT ON ${table} WHEN ${has} BEGIN ${put}`,
    update1: `${changed} ${has} BEGIN ${put}`,
    update2: `${changed} ${lacks} BEGIN ${remove}`,
    update3: `${renumbered} ${has} BEGIN ${remove} ${put}`,
    update4: `${renumbered} ${lacks} BEGIN DELETE FROM ${tree} WHERE id IN (OLD.${id}, NEW.${id});`,
    delete: `DELETE ON ${table} WHEN OLD.${geometry} NOTNULL BEGIN ${remove}`,
  }).map(([suffix, body]) => `CREATE TRIGGER ${sqlName(`${treeName}_${suffix}`)} AFTER ${body} END`);
}
