import { crsCaveat, crsDefinition } from "../geometry/crs-registry";
import type { Extent } from "../geometry/shape";
import { MAX_PICKED_ROWS, Placer, worldCopies } from "../protocol/placement";
import type { GeometrySummary, RowNumber, Scene } from "../protocol/requests";
import { type Database, sqlDouble } from "../system/duckdb";
import type { StoreReader } from "../store/store-reader";
import { encodeValue } from "../values/wire";
import { sqlRows } from "./criteria-sql";

/** What one scene may hold as exact shapes. The rest of its features become coverage. */
const SCENE_SHAPES = 5000;
const SCENE_VERTICES = 400_000;
const CELL_PIXELS = 2;
const MAX_GRID_SIDE = 2048;
/** A feature that spans more cells than this is marked by its centre, not by its box. */
const MAX_FILLED_SIDE = 8;
const PICK_BATCH = 500;

/** The bounding box of every geometry of one field, in a table that DuckDB may move to disk. */
export class MapIndex {
  readonly summary: GeometrySummary;

  private constructor(
    private readonly database: Database,
    private readonly reader: StoreReader,
    private readonly field: number,
    readonly table: string,
    private readonly placer: Placer,
  ) {
    this.summary = placer.summary();
  }

  static async build(
    database: Database,
    reader: StoreReader,
    field: number,
    table: string,
    signal: AbortSignal,
    assumedSrid?: number,
  ): Promise<MapIndex> {
    const placer = new Placer({ definitionOf: crsDefinition, caveatOf: crsCaveat, assumedSrid });
    await database.all(
      `CREATE TABLE ${table} (n UINTEGER, minx DOUBLE, miny DOUBLE, maxx DOUBLE, maxy DOUBLE, vertices UINTEGER, georeferenced BOOLEAN)`,
    );
    const connection = await database.connect();
    const appender = await connection.createAppender(table);
    try {
      let row = 0;
      for await (const rows of reader.scan([field], signal)) {
        for (const [value] of rows) {
          const placement = placer.add(value);
          if (placement) {
            appender.appendUInteger(row);
            for (const edge of placement.extent) appender.appendDouble(edge);
            appender.appendUInteger(placement.vertices);
            appender.appendBoolean(placement.georeferenced);
            appender.endRow();
          }
          row++;
        }
      }
      appender.closeSync();
    } catch (error) {
      appender.clear();
      appender.closeSync();
      await database.all(`DROP TABLE ${table}`);
      throw error;
    } finally {
      connection.closeSync();
    }
    return new MapIndex(database, reader, field, table, placer);
  }

  /** `rowsTable` lists the view's rows, unless it shows all. */
  async scene(
    rowsTable: string | undefined,
    extent: Extent,
    width: number,
    height: number,
    signal?: AbortSignal,
  ): Promise<Scene> {
    const near = this.near(rowsTable, extent);
    const [count, vertices] = (
      await this.database.all(`SELECT count(*), sum(vertices) FROM ${near}`, signal)
    )[0].map(Number);
    const fits = count <= SCENE_SHAPES && vertices <= SCENE_VERTICES;
    const pixel = (extent[2] - extent[0]) / width;
    const largest = await this.database.all(
      `SELECT n, vertices FROM (SELECT *, greatest(maxx - minx, maxy - miny) AS size FROM ${near})
       WHERE size >= ${sqlDouble(fits ? 0 : CELL_PIXELS * pixel)} ORDER BY size DESC, n LIMIT ${SCENE_SHAPES}`,
      signal,
    );
    const rows = new Set<RowNumber>();
    let budget = SCENE_VERTICES;
    for (const [row, size] of largest.map((cells) => cells.map(Number))) {
      if (size > budget && rows.size > 0) continue;
      rows.add(row);
      budget -= size;
    }
    const numbers = [...rows].sort((a, b) => a - b);
    const values = await this.reader.fetch(numbers, [this.field], signal);
    const shapes = numbers.map((row, index) => ({ row, geometry: encodeValue(values[index][0]) }));
    if (fits) return { shapes };
    const rest = `(SELECT * FROM ${near} WHERE n NOT IN (SELECT unnest([${numbers.join(",")}]::UINTEGER[])))`;
    return { shapes, coverage: await this.coverage(rest, extent, width, height, signal) };
  }

  async pick(rowsTable: string | undefined, extent: Extent, signal?: AbortSignal): Promise<RowNumber[]> {
    const picked: RowNumber[] = [];
    for (let offset = 0; picked.length < MAX_PICKED_ROWS; offset += PICK_BATCH) {
      const candidates = await this.database.all(
        `SELECT n FROM ${this.near(rowsTable, extent)} ORDER BY (maxx - minx) * (maxy - miny), n LIMIT ${PICK_BATCH} OFFSET ${offset}`,
        signal,
      );
      const numbers = candidates.map(([row]) => Number(row));
      const values = await this.reader.fetch(numbers, [this.field], signal);
      picked.push(...numbers.filter((_, index) => this.placer.touches(values[index][0], extent)));
      if (numbers.length < PICK_BATCH) break;
    }
    return [...new Set(picked)].slice(0, MAX_PICKED_ROWS);
  }

  /** SQL for the numbers of the rows that touch the extent. Only those on its edge need their shapes. */
  async touching(extent: Extent, signal?: AbortSignal): Promise<string> {
    const [minX, minY, maxX, maxY] = extent.map(sqlDouble);
    const inside = `minx >= ${minX} AND maxx <= ${maxX} AND miny >= ${minY} AND maxy <= ${maxY}`;
    const near = this.near(undefined, extent);
    const edge = await this.database.all(`SELECT n FROM ${near} WHERE NOT (${inside})`, signal);
    const numbers = edge.map(([row]) => Number(row));
    const values = await this.reader.fetch(numbers, [this.field], signal);
    const touching = numbers.filter((_, index) => this.placer.touches(values[index][0], extent));
    return `SELECT n FROM ${near} WHERE ${inside} UNION ${sqlRows(touching)}`;
  }

  /** SQL for the boxes that meet the extent, moved into its copy of the world. */
  private near(rowsTable: string | undefined, extent: Extent): string {
    const { georeferenced } = this.summary;
    const inView = rowsTable ? `AND n IN (SELECT n FROM ${rowsTable})` : "";
    const copies = worldCopies(extent, georeferenced).map((copy) => {
      const [minX, minY, maxX, maxY] = copy.map(sqlDouble);
      const shift = sqlDouble(extent[0] - copy[0]);
      return `SELECT n, vertices, b.minx + ${shift} AS minx, miny, b.maxx + ${shift} AS maxx, maxy FROM ${this.table} b
        WHERE georeferenced = ${georeferenced} AND b.minx <= ${maxX} AND b.maxx >= ${minX} AND miny <= ${maxY} AND maxy >= ${minY} ${inView}`;
    });
    return `(${copies.join(" UNION ALL ")})`;
  }

  private async coverage(
    boxes: string,
    extent: Extent,
    width: number,
    height: number,
    signal?: AbortSignal,
  ): Promise<Scene["coverage"]> {
    const [columns, rows] = [width, height].map((side) =>
      Math.min(MAX_GRID_SIDE, Math.max(1, Math.round(side / CELL_PIXELS))),
    );
    const cell = (value: string, origin: number, span: number, count: number): string =>
      `least(${count - 1}, greatest(0, floor((${value} - ${sqlDouble(origin)}) * ${sqlDouble(count / span)})))::INTEGER`;
    const [minX, minY, maxX, maxY] = extent;
    const column = (x: string): string => cell(x, minX, maxX - minX, columns);
    const row = (y: string): string => cell(y, maxY, minY - maxY, rows);
    const counts = new Uint8Array(columns * rows);
    const mark = (x: number, y: number, features: number): void => {
      counts[y * columns + x] = Math.min(255, counts[y * columns + x] + features);
    };
    const sql = `SELECT ${column("minx")}, ${column("maxx")}, ${row("maxy")}, ${row("miny")}, least(255, count(*))::INTEGER
      FROM ${boxes} GROUP BY ALL`;
    for await (const chunk of this.database.chunks(sql, signal)) {
      for (const [left, right, top, bottom, features] of chunk.getRows() as number[][]) {
        if (right - left > MAX_FILLED_SIDE || bottom - top > MAX_FILLED_SIDE) {
          mark((left + right) >> 1, (top + bottom) >> 1, features);
        } else {
          for (let y = top; y <= bottom; y++) for (let x = left; x <= right; x++) mark(x, y, features);
        }
      }
    }
    return { columns, rows, counts: Buffer.from(counts).toString("base64") };
  }
}
