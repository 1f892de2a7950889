// Puts what a step's SQL does with columns into the graph.
import type { Exchange, NamedDatabase } from "../../engine/exchange";
import {
  type ColumnOrigin,
  isNamed,
  type NamedColumn,
  originsOf,
  type OtherColumns,
  type QueryColumn,
  type TableUse,
} from "../../formats/database/query-columns";
import { splitStatements, type Syntax, wordsIn } from "../../formats/database/sql-text";
import {
  type Filling,
  type ParsedStatement,
  type Parser,
  parseStatement,
  type StatementColumns,
} from "../../formats/database/statement-columns";
import { isSameName } from "../../values/text";
import { ANY, except, type FieldGraph, type FieldNode, type Link, only, type Place } from "./field-graph";
import type { Storages, Stored } from "./storages";
import type { Stream } from "./stream";

type Sql = NonNullable<Exchange["sql"]>;
type Parameters = readonly (FieldNode | undefined)[];

interface Statement {
  readonly text: string;
  readonly parsed?: ParsedStatement;
}

/** For a database whose dialect we do not know, each way to quote is tried. */
const SYNTAXES: Syntax[] = ["postgresql", "sqlite", "mysql"];

export class SqlLinks {
  private readonly statements = new Map<string, Statement[]>();
  private readonly unread: { words: Set<string>; node: FieldNode }[] = [];

  constructor(
    private readonly graph: FieldGraph,
    private readonly storages: Storages,
    private readonly parser: Parser,
  ) {}

  /** Call it for all SQL before `link`, since a `*` needs the tables' columns. */
  define(sql: Sql): void {
    for (const { parsed } of this.parse(sql)) {
      const { use, names = [], isWhole } = parsed?.defines ?? {};
      if (use) this.storages.describe({ database: sql.database, ...use }, names, isWhole);
    }
  }

  /** The tables that it reads and fills. Those count as filled from now on, also if it is never linked. */
  outline(sql: Sql): { reads: string[]; writes: string[]; columns: string[]; isDoubtful: boolean } {
    const { database } = sql;
    const statements = this.parse(sql).map(({ text, parsed }) => ({
      text,
      found: parsed?.read(this.storages.catalogOf(database)),
    }));
    const all = statements.flatMap(({ found }) => found ?? []);
    const filled = all.flatMap(({ fillings }) => fillings);
    for (const { use } of filled) this.storages.table({ database, ...use }).isFilled = true;
    const columns = [
      ...all.flatMap(({ rows = [] }) => rows),
      ...filled.flatMap((filling) => filling.columns),
    ];
    return {
      reads: all.flatMap(({ reader }) => reader.uses.map(({ table }) => table)),
      writes: filled.map(({ use }) => use.table),
      columns: columns.filter(isNamed).map(({ name }) => name),
      isDoubtful:
        sql.text === undefined ||
        statements.some(({ text, found }) => whyUnread(text, found, sql.gives !== undefined)) ||
        columns.some((column) => !isNamed(column) && column.except.length === 0),
    };
  }

  /** A query's columns are added to `output`. */
  link(place: Place, sql: Sql, parameters: Parameters = [], output?: Stream): void {
    const links = new StatementLinks(this.graph, this.storages, place, sql.database, parameters);
    const giveUp = (text: string, note: string): void => {
      const node = this.graph.add(place, undefined, { use: "unknown", note });
      this.graph.doubts.push({ place, note });
      this.unread.push({ words: new Set(wordsIn(text)), node });
      for (const parameter of parameters) parameter?.link(node);
      if (!output) return;
      const rest = output.add(this.graph.add(place));
      node.link(rest, { as: ANY, isDoubtful: true });
    };
    if (sql.text === undefined) giveUp("", "Its rows bring the SQL.");
    for (const { text, parsed } of this.parse(sql)) {
      const found = parsed?.read(this.storages.catalogOf(sql.database));
      const note = whyUnread(text, found, output !== undefined);
      if (!found) {
        giveUp(text, note ?? "");
        continue;
      }
      const { reader, rows, fillings } = found;
      for (const origin of reader.mentioned) links.source(origin);
      links.decide(reader.deciding);
      for (const filling of fillings) links.fill(filling);
      if (output) for (const column of rows ?? []) links.give(column, output);
      else links.decide(originsOf(rows ?? []));
      if (note) giveUp(text, note);
    }
  }

  /** What we cannot read may take any column of a table that it names. */
  join(): void {
    for (const { words, node } of this.unread)
      for (const word of words) for (const table of this.storages.tablesNamed(word)) table.read.link(node);
  }

  private parse({ text = "", database: { syntax } }: Sql): Statement[] {
    const key = `${syntax} ${text}`;
    const parseOne = (sql: string): Statement => {
      let parsed: ParsedStatement | undefined;
      for (const each of syntax ? [syntax] : SYNTAXES) parsed ??= parseStatement(sql, each, this.parser);
      return { text: sql, parsed };
    };
    const statements =
      this.statements.get(key) ?? splitStatements(text, syntax ?? "postgresql").map(parseOne);
    this.statements.set(key, statements);
    return statements;
  }
}

function whyUnread(
  text: string,
  found: StatementColumns | undefined,
  isForRows: boolean,
): string | undefined {
  if (!found) return "We cannot read its SQL.";
  const {
    reader: { unread, uses },
    rows,
  } = found;
  if (unread) return `Its SQL ${unread}.`;
  if (isForRows && !rows) return "Its SQL is no query.";
  if (!isForRows && rows && uses.length === 0 && text.includes("(")) return "Its SQL calls a function.";
  return uses.some(({ table }) => table.includes("${"))
    ? "A variable that is not set names its table."
    : undefined;
}

class StatementLinks {
  private readonly sources = new Map<string, FieldNode>();

  constructor(
    private readonly graph: FieldGraph,
    private readonly storages: Storages,
    private readonly place: Place,
    private readonly database: NamedDatabase,
    private readonly parameters: Parameters,
  ) {}

  source(origin: ColumnOrigin): FieldNode | undefined {
    if ("parameter" in origin) return this.parameters[origin.parameter];
    const { use, column, isGuess } = origin;
    const table = this.tableOf(use);
    const key = JSON.stringify([table.label, column.toLowerCase()]);
    const known = this.sources.get(key);
    if (known) return known;
    // Where the table is a guess, only a column that is known to be in it says so.
    const node = this.graph.add(this.place, isGuess || column === ANY ? undefined : column, {
      use: "reads",
      storage: table.label,
    });
    this.sources.set(key, node);
    table.read.link(node, { takes: only(column) });
    if (column === ANY) return node;
    if (!isGuess) return (this.graph.claim(table.read, column), node);
    const named = this.graph.add(this.place, column, { use: "reads" });
    node.link(named);
    this.sources.set(key, named);
    return named;
  }

  decide(origins: readonly ColumnOrigin[]): void {
    const node = this.graph.add(this.place, undefined, { use: "decides" });
    for (const origin of origins) this.source(origin)?.link(node);
  }

  give(column: QueryColumn, output: Stream): void {
    if (!isNamed(column)) {
      const node = output.add(this.others(column));
      const table = this.tableOf(column.of);
      const note = `It takes all columns of ${table.label}, which nothing in the project lists.`;
      if (column.except.length === 0 && !table.isFilled)
        this.graph.doubts.push({ place: this.place, note, isOnlyByName: true, carrier: node });
      return;
    }
    const name = output.freeName(column.name);
    const isKept = column.from.every((origin) => "column" in origin && isSameName(origin.column, name));
    const use = !column.isCopy ? "makes" : isKept ? undefined : "renames";
    this.feed(column, output.add(this.graph.add(this.place, name, { use })));
  }

  fill({ use, columns, isByOrder }: Filling): void {
    const table = this.tableOf(use);
    table.isFilled = true;
    const facts = { use: "writes", storage: table.label } as const;
    for (const column of columns) {
      const isPlaced = !isByOrder || !isNamed(column);
      const note = isPlaced ? undefined : "Nothing in the project lists the table's columns.";
      const node = this.graph.add(this.place, isPlaced && isNamed(column) ? column.name : undefined, {
        ...facts,
        note,
      });
      if (isNamed(column)) this.feed(column, node, isPlaced ? {} : { as: ANY, isDoubtful: true });
      else this.others(column).link(node);
      node.link(table.written);
      table.writers.push(node);
    }
  }

  private feed({ from }: NamedColumn, node: FieldNode, how?: Omit<Link, "to">): void {
    for (const origin of from) this.source(origin)?.link(node, how);
  }

  private others(columns: OtherColumns): FieldNode {
    const table = this.tableOf(columns.of);
    const node = this.graph.add(this.place, undefined, { use: "reads", storage: table.label });
    node.roots = [table.read];
    table.read.link(node, { takes: except(columns.except) });
    return node;
  }

  private tableOf(use: TableUse): Stored {
    return this.storages.table({ database: this.database, ...use });
  }
}
