export type WorkbookFormat = "xlsx" | "xls" | "ods";

/** A formula's cell has the result that was saved with it. */
export type Cell =
  | { readonly type: "text"; readonly value: string }
  | { readonly type: "number"; readonly value: number }
  | { readonly type: "boolean"; readonly value: boolean }
  /** Workbooks know no time zone: the value is what a wall clock shows, as milliseconds of UTC. */
  | { readonly type: "date"; readonly value: number; readonly serial?: number }
  /** Such as #N/A. */
  | { readonly type: "error"; readonly value: string }
  /** A formula that was saved without a result. */
  | { readonly type: "uncomputed"; readonly value: null };

/** A blank cell is undefined. */
export type Cells = readonly (Cell | undefined)[];

/** A row that the file has, with or without values. */
export interface StoredRow {
  /** Counts from 0. */
  readonly index: number;
  readonly cells: Cells;
  /** A cell holds its own text, in several runs of formatting. */
  readonly hasMixedText?: boolean;
}

export interface Sheet {
  readonly name: string;
  /** The range that an xlsx sheet declares, such as A1:C9. */
  readonly dimension?: string;
  /** Rows without any cell are not among the stored ones. */
  readonly lacksEmptyRows?: boolean;
  /** In ascending order. Each call reads anew. */
  rows(): AsyncIterable<readonly StoredRow[]>;
}

/** Disposing frees what reading has opened. It can be read again after that. */
export interface Workbook extends AsyncDisposable {
  /** By its content, whatever the file's name says. */
  readonly format: WorkbookFormat;
  readonly sheetNames: readonly string[];
  sheet(name: string): Promise<Sheet>;
}

export async function hasValues(sheet: Sheet): Promise<boolean> {
  for await (const rows of sheet.rows()) if (rows.some(({ cells }) => cells.some(Boolean))) return true;
  return false;
}

/** `count` rows from the index `first` on. Those that the file lacks are empty. */
export async function rowsFrom(sheet: Sheet, first: number, count: number): Promise<Cells[]> {
  const found = Array<Cells>(count).fill([]);
  for await (const rows of sheet.rows()) {
    for (const { index, cells } of rows) {
      if (index >= first + count) return found;
      if (index >= first) found[index - first] = cells;
    }
  }
  return found;
}
