// Where a reader's values come from and where a writer's go: what `explain` ends at, or crosses between pipelines by.
import type { Syntax } from "../formats/database/sql-text";

export interface Origin {
  /** For a reader of a database. */
  readonly query?: { readonly sql: string; readonly syntax: Syntax };
  /** For a lookup in one table: its name, and by output position the column that a field equals. */
  readonly table?: {
    readonly schema?: string;
    readonly name: string;
    readonly columns: readonly (string | undefined)[];
  };
  /** For a reader of files: how its fields stand for their columns. */
  readonly columns?: "by order" | "by name";
  /** It reads texts with its fields' masks. */
  readonly parses?: boolean;
  /** It tells `RunContext.placeRow` where each row stands, and this is the word for the number. */
  readonly places?: "line" | "row";
  /** For one whose every row starts a line: how many lines come before the first. */
  readonly headerLines?: number;
}
