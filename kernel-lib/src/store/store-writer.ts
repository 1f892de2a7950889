import { rm } from "node:fs/promises";
import { join } from "node:path";
import { totalOf } from "../collections";
import { Arena } from "../columns/arena";
import { Batch } from "../columns/batch";
import type { Database } from "../system/duckdb";
import type { LentChunk, LentTable } from "../system/lent-tables";
import { CHUNK_ROWS } from "../system/write-cells";
import type { Field } from "../values/field";
import type { Row } from "../values/value";
import { extendedRowsSql } from "./carried-columns";
import { RowCodec } from "./columns";
import { GroupPace } from "./group-pace";
import { asSpaceError } from "./out-of-space";
import { copySql, PART_BYTES, PART_ROWS, ROW_GROUP_ROWS, sealedPart } from "./part-file";
import { type Part, partName, type PlacedPart, placedParts, type RowStore } from "./parts";

/** So that a killed recording of a slow source keeps most of its rows. */
const PART_MILLISECONDS = 10_000;

/** Smaller batches are collected first, since each chunk has its price. */
const LEAST_CHUNK_ROWS = 100;

/** DuckDB cannot spill the row group that it is writing. */
const COLUMN_MIB = 1;

export interface WriterOptions {
  /** A part is closed when its rows take about this much memory. */
  partBytes?: number;
  /** A store whose rows these extend, one by one. Its columns are copied, whatever the rows have for them. */
  base?: RowStore;
  /** Called when a part is on disk. The next one counts only after that, and no further one is begun. */
  onPart?: (parts: readonly Part[]) => Promise<void>;
}

/** Writes rows as Parquet parts. One part is compressed in the background while the next one fills. */
export class StoreWriter implements RowStore {
  readonly parts: Part[] = [];
  private readonly codec: RowCodec;
  /** Those that have rows yet to come. A part ends where one of them does. */
  private readonly baseParts: PlacedPart[];
  private chunks: LentChunk[] = [];
  /** For the part that fills, and for the one that is compressed. */
  private arenas = [new Arena(), new Arena()];
  private waiting: Row[] = [];
  private appendedRows = 0;
  private filled = { rows: 0, bytes: 0, since: performance.now() };
  private closedParts = 0;
  private pace?: GroupPace;
  private unpacedRows = 0;
  /** Until the last part is compressed and the one before is listed, and until both are listed. */
  private copying = Promise.resolve();
  private saving = Promise.resolve();

  constructor(
    private readonly database: Database,
    readonly folder: string,
    readonly fields: readonly Field[],
    private readonly options: WriterOptions = {},
  ) {
    const { base } = options;
    this.codec = new RowCodec(fields, [...fields.keys()].slice(base?.fields.length), true);
    this.baseParts = base ? placedParts(base) : [];
  }

  async append(batch: Batch): Promise<void> {
    const partBytes = Math.min(PART_BYTES, this.options.partBytes ?? PART_BYTES);
    const rowBytes = batch.length > 0 ? Math.max(1, batch.byteSize / batch.length) : 0;
    for (let start = 0; start < batch.length;) {
      const { filled } = this;
      const room = Math.min(
        PART_ROWS - filled.rows,
        Math.ceil((partBytes - filled.bytes) / rowBytes),
        this.rowsLeftOfBase,
      );
      const piece = batch.slice(start, start + Math.max(1, Math.min(room, CHUNK_ROWS)));
      start += piece.length;
      filled.rows += piece.length;
      filled.bytes += piece.length * rowBytes;
      const isSmall = piece.length < LEAST_CHUNK_ROWS;
      if (isSmall) this.waiting.push(...piece.rows);
      if (!isSmall || this.waiting.length > CHUNK_ROWS - LEAST_CHUNK_ROWS) await this.appendWaiting();
      if (!isSmall) await this.appendChunk(piece);
      if (piece.length >= room) await this.closePart();
    }
    if (performance.now() - this.filled.since > PART_MILLISECONDS) await this.closePart();
  }

  /** Writes the remaining rows. After a failure, `parts` still lists all that is whole on disk. */
  async finish(): Promise<void> {
    try {
      await this.closePart();
    } finally {
      this.chunks = [];
      this.arenas = [new Arena(), new Arena()];
      await this.saving;
    }
  }

  private get rowsLeftOfBase(): number {
    const part = this.baseParts.at(0);
    return part ? part.firstRow + part.rows - this.appendedRows - this.waiting.length : Infinity;
  }

  private async appendWaiting(): Promise<void> {
    if (this.waiting.length > 0) await this.appendChunk(Batch.ofRows(this.waiting));
    this.waiting = [];
  }

  private async appendChunk(batch: Batch): Promise<void> {
    this.chunks.push(this.codec.encode(batch, this.appendedRows, this.arenas[0].allocate));
    this.appendedRows += batch.length;
    this.unpacedRows += batch.length;
    if (this.unpacedRows < ROW_GROUP_ROWS) return;
    this.unpacedRows = 0;
    await this.pace?.nextGroup();
  }

  private async closePart(): Promise<void> {
    await this.appendWaiting();
    await this.copying;
    const { chunks } = this;
    this.chunks = [];
    this.arenas.reverse()[0].clear();
    this.filled = { rows: 0, bytes: 0, since: performance.now() };
    const rows = totalOf(chunks, "rowCount");
    if (rows === 0) return;
    const path = join(this.folder, partName(this.closedParts++));
    // A join with the base fetches all before it writes.
    const pace = (this.pace = new GroupPace(chunks, this.options.base ? Infinity : ROW_GROUP_ROWS));
    const table = { columns: this.codec.columns, chunks, onFetch: pace.onFetch };
    this.copying = this.copy(table, this.rowsSql(this.appendedRows - rows, rows), path, this.saving);
    this.saving = this.save(path, rows, this.copying);
    if (this.rowsLeftOfBase === 0) this.baseParts.shift();
    // A later part, or `finish`, reports the failure.
    this.saving.catch(() => {});
    await pace.nextGroup();
  }

  private rowsSql(firstRow: number, rows: number): (table: string) => string {
    const [{ base }, basePart] = [this.options, this.baseParts[0]];
    return (table) => {
      const sql = `SELECT row_number() OVER () + ${firstRow - 1} AS n, * FROM ${table}`;
      return base ? extendedRowsSql(this.fields, base.fields, basePart, { sql, firstRow, rows }) : sql;
    };
  }

  private async copy(
    table: Required<LentTable>,
    rowsSql: (table: string) => string,
    path: string,
    earlier: Promise<void>,
  ): Promise<void> {
    try {
      await this.database.allow(table.columns.length * COLUMN_MIB);
      await this.database.runOn(table, (rows) => copySql(rowsSql(rows), path, this.fields.length));
    } catch (error) {
      throw asSpaceError(error, this.folder);
    } finally {
      table.onFetch(Infinity);
      await earlier;
    }
  }

  private async save(path: string, rows: number, copying: Promise<void>): Promise<void> {
    let isListed = false;
    try {
      await copying;
      this.parts.push(await sealedPart(path, rows));
      isListed = true;
      await this.options.onPart?.(this.parts);
    } catch (error) {
      if (!isListed) await rm(path, { force: true });
      throw asSpaceError(error, this.folder);
    }
  }
}
