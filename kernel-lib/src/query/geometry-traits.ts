import { type Extent, extentOf, growExtent, noExtent } from "../geometry/shape";
import { geometryTraits } from "../protocol/geometry-traits";
import type { StoreReader } from "../store/store-reader";
import { type Database, newTableName } from "../system/duckdb";
import type { RowSet } from "./row-set";

/** The rows that have the same traits. */
export interface TraitClass {
  readonly id: number;
  readonly traits: readonly string[];
  count: number;
  /** In the geometries' own coordinates. */
  readonly extent: Extent;
}

/** The type, system and validity of every geometry of one field. Judging them is slow, so it is done once. */
export class GeometryTraits {
  private constructor(
    private readonly database: Database,
    readonly table: string,
    readonly classes: readonly TraitClass[],
  ) {}

  static async build(
    database: Database,
    reader: StoreReader,
    field: number,
    signal: AbortSignal,
  ): Promise<GeometryTraits> {
    const table = newTableName("traits");
    const classes = new Map<string, TraitClass>();
    await database.all(`CREATE TABLE ${table} (class UINTEGER)`);
    using connection = await database.connect();
    const appender = await connection.createAppender(table);
    try {
      for await (const rows of reader.scan([field], signal)) {
        for (const [value] of rows) {
          const { traits, shape } = geometryTraits(value);
          const key = traits.join();
          const found = classes.get(key) ?? { id: classes.size, traits, count: 0, extent: noExtent() };
          classes.set(key, found);
          found.count++;
          growExtent(found.extent, (shape && extentOf(shape)) ?? [], 2);
          appender.appendUInteger(found.id);
          appender.endRow();
        }
      }
      appender.closeSync();
    } catch (error) {
      appender.clear();
      appender.closeSync();
      await database.all(`DROP TABLE ${table}`);
      throw error;
    }
    return new GeometryTraits(database, table, [...classes.values()]);
  }

  /** Without their extents, which are known only for all rows. */
  async classesAmong(rows: RowSet, signal: AbortSignal): Promise<TraitClass[]> {
    const query = `SELECT class, count(*) FROM (SELECT rowid AS n, class FROM ${this.table}) WHERE ${rows.sql} GROUP BY ALL ORDER BY ALL`;
    const counts = await this.database.all(query, signal);
    return counts.map(([id, count]) => ({
      ...this.classes[Number(id)],
      count: Number(count),
      extent: noExtent(),
    }));
  }

  /** SQL for whether the row numbered `n` has the trait. */
  condition(trait: string): string {
    const ids = this.classes.flatMap(({ id, traits }) => (traits.includes(trait) ? [id] : []));
    return ids.length > 0
      ? `n IN (SELECT rowid FROM ${this.table} WHERE class IN (${ids.join(", ")}))`
      : "false";
  }
}
