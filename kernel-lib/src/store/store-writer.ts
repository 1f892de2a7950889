import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { DuckDBAppender, DuckDBConnection } from "@duckdb/node-api";
import { Batch } from "../columns/batch";
import type { Database } from "../system/duckdb";
import type { Field } from "../values/field";
import type { Row } from "../values/value";
import { extendedRowsSql } from "./carried-columns";
import { CHUNK_ROWS, RowCodec } from "./columns";
import { asSpaceError } from "./out-of-space";
import { copySql, PART_BYTES, PART_ROWS, sealedPart } from "./part-file";
import { type Part, partName, type PlacedPart, placedParts, type RowStore } from "./parts";

/** So that a killed recording of a slow source keeps most of its rows. */
const PART_MILLISECONDS = 10_000;

/** Smaller batches are collected first, since each chunk has its price. */
const LEAST_CHUNK_ROWS = 100;

/** DuckDB cannot spill the blocks that it is appending to, about two for each column. */
const COLUMN_MIB = 1;

export interface WriterOptions {
  /** A part is closed when its rows take about this much memory. */
  partBytes?: number;
  /** A store whose rows these extend, one by one. Its columns are copied, whatever the rows have for them. */
  base?: RowStore;
  /** Called when a part is on disk. The next one counts only after that, and no further one is begun. */
  onPart?: (parts: readonly Part[]) => Promise<void>;
}

interface OpenPart {
  readonly connection: DuckDBConnection;
  readonly appender: DuckDBAppender;
  readonly firstRow: number;
}

/** Writes rows as Parquet parts. One part is compressed in the background while the next one fills. */
export class StoreWriter implements RowStore {
  readonly parts: Part[] = [];
  private readonly codec: RowCodec;
  /** Those that have rows yet to come. A part ends where one of them does. */
  private readonly baseParts: PlacedPart[];
  private open?: OpenPart;
  private waiting: Row[] = [];
  private appendedRows = 0;
  private filled = { rows: 0, bytes: 0, since: performance.now() };
  private closedParts = 0;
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
      if (this.open) discard(this.open);
      this.open = undefined;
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
    const chunk = this.codec.encode(batch, this.appendedRows);
    this.open ??= await this.openPart();
    this.open.appender.appendDataChunk(chunk);
    // Its memory would otherwise wait for the garbage collector, which does not know its size.
    chunk.reset();
    this.appendedRows += batch.length;
  }

  private async openPart(): Promise<OpenPart> {
    await this.database.allow(this.codec.columns.length * COLUMN_MIB);
    const connection = await this.database.connect();
    const columns = this.codec.columns.map(({ name, type }) => `${name} ${type.toString()}`);
    await connection.run(`CREATE TEMPORARY TABLE part (${columns.join(", ")})`);
    const appender = await connection.createAppender("part", "main", "temp");
    return { connection, appender, firstRow: this.appendedRows };
  }

  private async closePart(): Promise<void> {
    await this.appendWaiting();
    await this.copying;
    const { open } = this;
    this.open = undefined;
    this.filled = { rows: 0, bytes: 0, since: performance.now() };
    if (!open) return;
    const rows = this.appendedRows - open.firstRow;
    const path = join(this.folder, partName(this.closedParts++));
    this.copying = this.copy(open, this.rowsSql(open.firstRow, rows), path, this.saving);
    this.saving = this.save(path, rows, this.copying);
    if (this.rowsLeftOfBase === 0) this.baseParts.shift();
    // A later part, or `finish`, reports the failure.
    this.saving.catch(() => {});
  }

  private rowsSql(firstRow: number, rows: number): string {
    const { base } = this.options;
    if (!base) return `SELECT rowid + ${firstRow} AS n, * FROM part`;
    return extendedRowsSql(this.fields, base.fields, this.baseParts[0], { table: "part", firstRow, rows });
  }

  private async copy(part: OpenPart, rowsSql: string, path: string, earlier: Promise<void>): Promise<void> {
    try {
      part.appender.flushSync();
      await part.connection.run(copySql(rowsSql, path, this.fields.length));
    } catch (error) {
      throw asSpaceError(error, this.folder);
    } finally {
      discard(part);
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

function discard({ appender, connection }: OpenPart): void {
  appender.clear();
  appender.closeSync();
  connection.closeSync();
}
