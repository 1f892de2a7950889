import type { StoredLayer } from "../../query/query-service";
import { valueColumn } from "../../store/column-sql";
import { RowCodec } from "../../store/columns";
import { sqlText } from "../../system/duckdb";
import { type Field, isNumericType } from "../../values/field";
import type { Analysis } from "../lineage/analysis";
import type { InputRows } from "../lineage/input-rows";
import { union } from "../lineage/scratch";
import { copyLayer } from "./layers";

/** SQL for a number's value as a double, and null for all else. */
export function doubleSql(fields: readonly Field[], position: number | undefined): string {
  if (position === undefined || !isNumericType(fields[position].type)) return "NULL::DOUBLE";
  const value = `TRY_CAST(${valueColumn(position)} AS DOUBLE)`;
  return `(CASE WHEN isfinite(${value}) THEN ${value} END)`;
}

/** The rows of an aggregate, largest first. A row's rank is its `root`, and what is found above it is noted on it. */
export class Opening {
  /** The keys that have been pointed out, in words. */
  readonly duplicates = new Set<string>();
  hasOutliers = false;
  /** Each of its rows has a source row to itself, so none was multiplied on the way. */
  hasOwnSourceRows = false;
  private readonly marks: string[] = [];

  private constructor(
    private readonly analysis: Analysis,
    private readonly rows: InputRows,
    private readonly table: string,
    private readonly subject: number | undefined,
    readonly count: number,
  ) {}

  /** `members` is SQL for their ids. */
  static async of(analysis: Analysis, rows: InputRows, members: string, subject?: number): Promise<Opening> {
    const table = await analysis.flow.scratch.table(
      `SELECT id, ${new RowCodec(rows.fields).columnList}, NULL::VARCHAR AS note
      FROM ${rows.rows} ${members === rows.places ? "" : `SEMI JOIN ${members} USING (id)`} ORDER BY abs(${doubleSql(rows.fields, subject)}) DESC NULLS LAST, id`,
    );
    return new Opening(analysis, rows, table, subject, await analysis.flow.scratch.count(table));
  }

  /** SQL for each row's `id`, `root` and values. */
  get ranked(): string {
    return `(SELECT rowid AS root, * FROM ${this.table})`;
  }

  /** `rows` is SQL with a `root`. */
  mark(rows: string, note: string): void {
    this.marks.push(`SELECT root, ${sqlText(this.analysis.mask(note))} AS note FROM ${rows}`);
  }

  async layer(title: string, addsUp: boolean): Promise<StoredLayer> {
    const { analysis, table, rows } = this;
    const { scratch } = analysis.flow;
    if (this.marks.length > 0) {
      const notes = await scratch.table(
        `SELECT root, string_agg(DISTINCT note, '; ' ORDER BY note) AS note FROM ${union(this.marks, "")} GROUP BY root`,
      );
      await scratch.all(`UPDATE ${table} SET note = m.note FROM ${notes} m WHERE ${table}.rowid = m.root`);
    }
    const value = doubleSql(rows.fields, this.subject);
    const [[total]] = await scratch.all(`SELECT sum(abs(${value}))::VARCHAR FROM ${table}`);
    const percent = `round(100 * ${value} / nullif(${sqlText(String(total ?? 0))}::DOUBLE, 0), 4) + 0`;
    return copyLayer(analysis, rows, {
      title,
      from: `(SELECT rowid AS n, * FROM ${table})`,
      count: this.count,
      added: [
        ...(addsUp ? [{ name: "explain_percent", type: "Number", sql: percent } as const] : []),
        { name: "explain_note", type: "String", sql: "note" },
      ],
    });
  }
}
