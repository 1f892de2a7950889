// What a statement does with columns: the rows that it gives, the tables that it fills and those that it defines.
import type * as Pg from "libpg-query";
import { attempt } from "../../errors";
import { asPostgresql } from "./as-postgresql";
import {
  type Catalog,
  type NamedColumn,
  newScope,
  type QueryColumn,
  QueryReader,
  type Scope,
  type TableUse,
} from "./query-columns";
import { firstWord, type Syntax, tokenize } from "./sql-text";

export type Parser = typeof Pg;

export interface Filling {
  readonly use: TableUse;
  readonly columns: readonly QueryColumn[];
  /** They go into the table by their order, and we do not know its columns. */
  readonly isByOrder?: boolean;
}

export interface ParsedStatement {
  /** The columns that it creates, or adds to a table. */
  readonly defines?: { readonly use: TableUse; readonly names: readonly string[]; readonly isWhole: boolean };
  read(catalog: Catalog): StatementColumns;
}

export interface StatementColumns {
  readonly reader: QueryReader;
  /** Absent if it is no query. */
  readonly rows?: readonly QueryColumn[];
  readonly fillings: readonly Filling[];
}

/** These put no value into any column. */
const MOVES_NOTHING =
  /^\s*(drop|truncate|grant|revoke|comment|vacuum|analy[sz]e|reindex|refresh|pragma|set|use|commit|rollback|start|end|begin( transaction)?\s*$|lock|unlock|checkpoint|install|create\s+(unique\s+)?(index|schema|sequence|extension|database|type|domain|role|user))\b/i;

export async function loadParser(): Promise<Parser> {
  const parser = await import("libpg-query");
  await parser.loadModule();
  return parser;
}

/** One statement. Undefined if the parser cannot read it. */
export function parseStatement(sql: string, syntax: Syntax, parser: Parser): ParsedStatement | undefined {
  const text = asPostgresql(sql, syntax);
  const words = tokenize(sql, syntax).filter(({ kind }) => kind === "word");
  const spellings = new Map(words.reverse().map(({ text: word }) => [word.toLowerCase(), word]));
  const readerFor = (catalog: Catalog): QueryReader =>
    new QueryReader(catalog, (name = "") => spellings.get(name) ?? name, syntax === "duckdb");
  if (!text || MOVES_NOTHING.test(text))
    return { read: (catalog) => ({ reader: readerFor(catalog), fillings: [] }) };
  const [{ stmt: node } = {}, ...more] = attempt(() => parser.parseSync(text).stmts) ?? [];
  if (!node || more.length > 0) return undefined;
  return {
    defines: definitionIn(
      node,
      readerFor(() => undefined),
    ),
    read(catalog) {
      const reader = readerFor(catalog);
      if ("SelectStmt" in node && !node.SelectStmt.intoClause)
        return { reader, rows: reader.select(node.SelectStmt, newScope()), fillings: [] };
      const fillings = fillingsOf(node, reader, catalog);
      if (!fillings)
        reader.unread ??= `has a ${firstWord(sql, syntax).toUpperCase()} statement that we do not follow`;
      return { reader, fillings: fillings ?? [] };
    },
  };
}

function definitionIn(node: Pg.Node, reader: QueryReader): ParsedStatement["defines"] {
  const namesOf = (items: readonly (Pg.Node | undefined)[]): string[] =>
    items.flatMap((item) => (item && "ColumnDef" in item ? reader.spelled(item.ColumnDef.colname) : []));
  if ("CreateStmt" in node) {
    const { relation, tableElts = [], inhRelations } = node.CreateStmt;
    const isWhole = !inhRelations && !tableElts.some((item) => "TableLikeClause" in item);
    return { use: reader.useOf(relation), names: namesOf(tableElts), isWhole };
  }
  if (!("AlterTableStmt" in node)) return undefined;
  const { relation, cmds = [] } = node.AlterTableStmt;
  const added = cmds.map((command) => ("AlterTableCmd" in command ? command.AlterTableCmd.def : undefined));
  return { use: reader.useOf(relation), names: namesOf(added), isWhole: false };
}

/** Undefined for a kind of statement that we do not follow. */
function fillingsOf(node: Pg.Node, reader: QueryReader, catalog: Catalog): Filling[] | undefined {
  const [{ relation, withClause }] = Object.values(node) as Pg.UpdateStmt[];
  const scope = reader.enter(withClause, newScope());
  const use = reader.useOf(relation);
  const made = (
    target: Pg.RangeVar | undefined,
    rows: readonly QueryColumn[],
    names?: Pg.Node[],
  ): Filling[] => [{ use: reader.useOf(target), columns: reader.renamed(rows, names) }];
  const inserted = (rows: readonly QueryColumn[], listed?: Pg.Node[]): Filling => {
    const known = catalog(use);
    const isPlaced = known?.isComplete && rows.every((column) => "name" in column);
    const names = listed ?? (isPlaced ? known.names.map((sval) => ({ String: { sval } })) : undefined);
    return { use, columns: reader.renamed(rows, names).slice(0, names?.length), isByOrder: !names };
  };

  if ("CreateStmt" in node || "AlterTableStmt" in node) return [];
  if ("ViewStmt" in node)
    return made(node.ViewStmt.view, reader.rows(node.ViewStmt.query, scope), node.ViewStmt.aliases);
  if ("CreateTableAsStmt" in node) {
    const { into, query } = node.CreateTableAsStmt;
    return made(into?.rel, reader.rows(query, scope), into?.colNames);
  }
  if ("SelectStmt" in node) return made(node.SelectStmt.intoClause?.rel, reader.rows(node, scope));
  if ("InsertStmt" in node) {
    const { selectStmt, cols, onConflictClause } = node.InsertStmt;
    const filling = inserted(selectStmt ? reader.rows(selectStmt, scope) : [], cols);
    if (!onConflictClause?.targetList) return [filling];
    reader.from([{ RangeVar: relation ?? {} }], scope);
    scope.relations.push({ alias: "excluded", columns: filling.columns });
    reader.condition(onConflictClause.whereClause, scope);
    return [filling, { use, columns: assigned(onConflictClause.targetList, reader, scope) }];
  }
  if (!relation) return undefined;
  reader.from([{ RangeVar: relation }], scope);
  if ("RenameStmt" in node) {
    const { renameType, subname, newname } = node.RenameStmt;
    if (renameType !== "OBJECT_COLUMN")
      return made({ ...relation, relname: newname }, scope.relations[0].columns);
    const from = [{ use, column: reader.spelled(subname) }];
    return [{ use, columns: [{ name: reader.spelled(newname), from, isCopy: true }] }];
  }
  if ("UpdateStmt" in node || "DeleteStmt" in node) {
    const [{ fromClause, usingClause, whereClause, targetList }] = Object.values(node) as (Pg.UpdateStmt &
      Pg.DeleteStmt)[];
    reader.from(fromClause ?? usingClause, scope);
    reader.condition(whereClause, scope);
    return [{ use, columns: assigned(targetList, reader, scope) }];
  }
  if (!("MergeStmt" in node)) return undefined;
  const { sourceRelation, joinCondition, mergeWhenClauses = [] } = node.MergeStmt;
  reader.from([sourceRelation], scope);
  reader.condition(joinCondition, scope);
  return mergeWhenClauses.map((clause) => {
    const { condition, values, targetList } = "MergeWhenClause" in clause ? clause.MergeWhenClause : {};
    reader.condition(condition, scope);
    if (!values) return { use, columns: assigned(targetList, reader, scope) };
    return inserted(
      values.map((value) => ({ name: "", ...reader.value(value, scope) })),
      targetList,
    );
  });
}

function assigned(targets: readonly Pg.Node[] = [], reader: QueryReader, scope: Scope): NamedColumn[] {
  return targets.map((target) => {
    const { name, val } = "ResTarget" in target ? target.ResTarget : {};
    return { name: reader.spelled(name), ...reader.value(val, scope) };
  });
}
