// Which columns of tables and files a step fills and takes: what `uses` follows a field by, from one pipeline to the next.
import type { Syntax } from "../formats/database/sql-text";

/** A connection as far as its metadata tells. It may be one that we cannot open. */
export interface NamedDatabase {
  readonly connection: string;
  /** The same for two connections to one database. */
  readonly identity?: string;
  readonly syntax?: Syntax;
  readonly defaultSchema?: string;
}

export interface NamedTable {
  readonly database: NamedDatabase;
  readonly schema?: string;
  /** Absent if rows name it. */
  readonly table?: string;
}

/** The files are those of the step's effects. In variables, each is a column. */
export type Storage = NamedTable | "files" | "variables";

export interface ColumnField {
  readonly column: string;
  readonly field: string;
}

export type Rename = readonly [from: string, to: string];

/** It follows from the settings alone, also from those that we refuse to run. */
export interface Exchange {
  readonly writes?: {
    readonly to: Storage;
    /** By default each field goes to the column of its name. */
    readonly columns?: readonly ColumnField[];
  };
  readonly reads?: {
    readonly from: Storage;
    /** For the fields that it adds. */
    readonly columns: readonly ColumnField[] | "by name" | "by order";
  };
  /** The columns by which it finds rows in that table, each with the field that it is compared with, if any. */
  readonly keys?: readonly ColumnField[];
  readonly sql?: {
    readonly database: NamedDatabase;
    /** Absent if rows bring it. */
    readonly text?: string;
    /** The file that holds it. */
    readonly file?: string;
    /** The fields for its placeholders. By default all of the input's. */
    readonly parameters?: readonly string[];
    /** What becomes of a query's columns. A script has none. */
    readonly gives?: "its rows" | "added fields";
  };
  readonly child?: {
    readonly renamesOnEntry?: readonly Rename[];
    readonly renamesOnExit?: readonly Rename[];
    /** For an executor: the target of the child's result rows, and those that get nothing of its input. */
    readonly targets?: { readonly rows?: string; readonly others: readonly string[] };
  };
}
