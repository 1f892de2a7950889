// One query's columns as `explain` asks for them: without parameters, and with all names in lower case.
import { columnAmong, type ColumnOrigin, isNamed, type TableColumn, type TableUse } from "./query-columns";
import type { Syntax } from "./sql-text";
import { loadParser, parseStatement } from "./statement-columns";

export interface QueryLineage {
  /** An output column, by its name and position. A copy is the one column in `from`, as it is. */
  column(name: string, position: number): { from: readonly TableColumn[]; isCopy: boolean };
  readonly uses: readonly TableUse[];
  /** The pairs that its conditions require to be equal. */
  readonly equal: readonly (readonly TableColumn[])[];
  /** What it does beyond selecting, joining and filtering, as in "groups rows". */
  readonly beyond?: string;
}

const inLowerCase = ({ schema, table }: TableUse): TableUse => ({
  schema: schema?.toLowerCase(),
  table: table.toLowerCase(),
});

/** Undefined if it is no SELECT that the parser can read. The `known` columns of a table need not be all. */
export async function queryLineage(
  sql: string,
  syntax: Syntax,
  known: (use: TableUse) => readonly string[] | undefined = () => undefined,
): Promise<QueryLineage | undefined> {
  const statement = parseStatement(sql, syntax, await loadParser());
  const found = statement?.read((use) => ({ names: known(inLowerCase(use)) ?? [], isComplete: false }));
  if (!found?.rows) return undefined;
  const { reader, rows } = found;
  const uses = reader.uses.map(inLowerCase);
  const columnsAmong = (origins: readonly ColumnOrigin[]): TableColumn[] =>
    origins.flatMap((origin) =>
      "use" in origin
        ? { use: uses[reader.uses.indexOf(origin.use)], column: origin.column.toLowerCase() }
        : [],
    );
  return {
    column(name, position) {
      const derived = (rows.every(isNamed) && rows[position]) || columnAmong(rows, name);
      // Of the tables that may have a column, those count whose columns are unknown.
      const isUnlikely = (origin: ColumnOrigin): boolean =>
        "use" in origin && origin.isGuess === true && known(inLowerCase(origin.use)) !== undefined;
      const from = columnsAmong(derived.from.filter((origin) => !isUnlikely(origin)));
      return { from, isCopy: derived.isCopy && from.length === 1 };
    },
    uses,
    equal: reader.equal.map(columnsAmong).filter((pair) => pair.length === 2),
    beyond: reader.beyond,
  };
}
