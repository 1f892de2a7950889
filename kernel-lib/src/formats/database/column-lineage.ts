// Which columns of which tables a query's columns come from, by PostgreSQL's own parser. Nothing connects.
import type * as Pg from "libpg-query";
import { attempt } from "../../errors";
import { type Syntax, tokenize, unquote } from "./sql-text";

/** One mention of a table in a query. A table that is joined with itself has two. Names are in lower case. */
export interface TableUse {
  readonly schema?: string;
  readonly table: string;
}

export interface TableColumn {
  readonly use: TableUse;
  readonly column: string;
}

export interface ColumnLineage {
  /** All that it may be made from. */
  readonly from: readonly TableColumn[];
  /** It is the one column in `from`, as it is. */
  readonly isCopy: boolean;
}

export interface QueryLineage {
  /** An output column, by its name and position. The name counts where the query has a `*`. */
  column(name: string, position: number): ColumnLineage;
  readonly uses: readonly TableUse[];
  /** Those that choose, join, group or order its rows. */
  readonly deciding: readonly TableColumn[];
  /** The pairs that its conditions require to be equal. */
  readonly equal: readonly (readonly [TableColumn, TableColumn])[];
  /** What it does beyond selecting, joining and filtering, as in "groups rows". */
  readonly beyond?: string;
}

/** A table's columns in lower case, where they are known. They settle whose an unqualified column is. */
export type KnownColumns = (use: TableUse) => readonly string[] | undefined;

/** Undefined if it is no SELECT that the parser can read. */
export async function queryLineage(
  sql: string,
  syntax: Syntax,
  known: KnownColumns = () => undefined,
): Promise<QueryLineage | undefined> {
  const parser = await import("libpg-query");
  await parser.loadModule();
  const statements: Pg.RawStmt[] = attempt(() => parser.parseSync(asPostgresql(sql, syntax)).stmts) ?? [];
  const [{ stmt } = {}] = statements;
  if (statements.length !== 1 || !stmt || !("SelectStmt" in stmt)) return undefined;
  const reader = new QueryReader(known);
  const { column } = reader.select(stmt.SelectStmt, { relations: [], named: new Map() });
  const { uses, deciding, equal, beyond } = reader;
  return { column: (name, position) => column(name.toLowerCase(), position), uses, deciding, equal, beyond };
}

/** The dialects differ most in how they quote. */
function asPostgresql(sql: string, syntax: Syntax): string {
  return tokenize(sql, syntax)
    .map((token) => {
      if (token.kind === "name") return `"${unquote(token).replaceAll('"', '""')}"`;
      if (token.kind === "space") return " ";
      return token.kind.endsWith("string") ? "''" : token.text === "?" ? " $1 " : token.text;
    })
    .join("");
}

interface Relation {
  readonly alias?: string;
  /** Undefined if its columns are unknown. */
  has(name: string): boolean | undefined;
  column(name: string, position?: number): ColumnLineage;
}

interface Scope {
  readonly relations: Relation[];
  /** The queries of WITH. Each mention reads one anew. */
  readonly named: ReadonlyMap<string, () => Relation>;
  readonly outer?: Scope;
}

const lower = (name?: string): string | undefined => name?.toLowerCase();
const wordOf = (node?: Pg.Node): string | undefined =>
  node && "String" in node ? lower(node.String.sval) : undefined;
const mixed = (parts: readonly ColumnLineage[]): ColumnLineage =>
  parts.length === 1 ? parts[0] : { from: parts.flatMap(({ from }) => from), isCopy: false };

class QueryReader {
  readonly uses: TableUse[] = [];
  readonly deciding: TableColumn[] = [];
  readonly equal: [TableColumn, TableColumn][] = [];
  beyond?: string;

  constructor(private readonly known: KnownColumns) {}

  select(query: Pg.SelectStmt, outer: Scope, alias?: Pg.Alias): Relation {
    const scope: Scope = { relations: [], named: this.withQueries(query.withClause, outer), outer };
    const own =
      query.larg && query.rarg ? this.combined([query.larg, query.rarg], scope) : this.plain(query, scope);
    const renames = (alias?.colnames ?? []).map(wordOf);
    return {
      alias: lower(alias?.aliasname),
      has: (name) => renames.includes(name) || own.has(name),
      column: (name, position) => own.column(name, renames.includes(name) ? renames.indexOf(name) : position),
    };
  }

  private withQueries(clause: Pg.WithClause | undefined, outer: Scope): Scope["named"] {
    if (clause?.recursive) this.beyond ??= "is recursive";
    let { named } = outer;
    for (const node of clause?.ctes ?? []) {
      const {
        ctename = "",
        ctequery,
        aliascolnames: colnames,
      } = "CommonTableExpr" in node ? node.CommonTableExpr : {};
      const before = { ...outer, named };
      const read = (): Relation =>
        ctequery && "SelectStmt" in ctequery
          ? this.select(ctequery.SelectStmt, before, { colnames })
          : this.unknown("changes rows");
      named = new Map(named).set(ctename.toLowerCase(), read);
    }
    return named;
  }

  private combined(queries: readonly Pg.SelectStmt[], scope: Scope): Relation {
    this.beyond ??= "combines several queries";
    const parts = queries.map((query) => this.select(query, scope));
    let first = queries[0];
    while (first.larg) first = first.larg;
    const names = targetsOf(first).map(({ name }) => name);
    return {
      has: parts[0].has,
      column: (name, position = names.includes(name) ? names.indexOf(name) : undefined) =>
        mixed(parts.map((part) => part.column(name, position))),
    };
  }

  private plain(query: Pg.SelectStmt, scope: Scope): Relation {
    for (const node of query.fromClause ?? []) this.addRelations(node, scope);
    if (query.groupClause || query.havingClause) this.beyond ??= "groups rows";
    if (query.distinctClause) this.beyond ??= "drops duplicates";
    this.condition(query.whereClause, scope);
    const rest = [query.groupClause, query.havingClause, query.sortClause, query.distinctClause];
    this.deciding.push(...this.columnsIn(rest, scope));

    const targets = targetsOf(query);
    const starred = targets.flatMap(({ star }) =>
      star ? scope.relations.filter(({ alias }) => !star.of || alias === star.of) : [],
    );
    const firstStar = targets.findIndex(({ star }) => star);
    const lineages = targets.map(({ star, value }) => (star ? undefined : this.expression(value, scope)));
    return {
      has(name) {
        const answers = [
          targets.some((target) => target.name === name),
          ...starred.map(({ has }) => has(name)),
        ];
        return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
      },
      column(name, position = -1) {
        const isPlaced = position >= 0 && (firstStar < 0 || position < firstStar);
        const own = lineages[isPlaced ? position : targets.findIndex((target) => target.name === name)];
        return own ?? among(starred, name);
      },
    };
  }

  private addRelations(node: Pg.Node | undefined, scope: Scope): void {
    const { relations } = scope;
    if (node && "JoinExpr" in node) {
      const { larg, rarg, quals, usingClause = [], isNatural } = node.JoinExpr;
      const start = relations.length;
      this.addRelations(larg, scope);
      const middle = relations.length;
      this.addRelations(rarg, scope);
      if (isNatural) this.beyond ??= "joins by columns that it does not name";
      for (const name of usingClause.flatMap((each) => wordOf(each) ?? []))
        this.equate(among(relations.slice(start, middle), name), among(relations.slice(middle), name));
      this.condition(quals, scope);
    } else if (node && "RangeVar" in node) {
      const { schemaname, relname = "", alias } = node.RangeVar;
      const named = schemaname ? undefined : scope.named.get(relname.toLowerCase());
      const relation = named?.() ?? this.table({ schema: lower(schemaname), table: relname.toLowerCase() });
      if (alias?.colnames) this.beyond ??= "renames a table's columns by their order";
      relations.push({ ...relation, alias: lower(alias?.aliasname ?? relname) });
    } else {
      const { subquery, alias } = node && "RangeSubselect" in node ? node.RangeSubselect : {};
      const isQuery = subquery && "SelectStmt" in subquery;
      relations.push(
        isQuery ? this.select(subquery.SelectStmt, scope, alias) : this.unknown("reads from a function"),
      );
    }
  }

  private table(use: TableUse): Relation {
    this.uses.push(use);
    const columns = this.known(use);
    return {
      has: (name) => columns?.includes(name),
      column: (column) => ({ from: [{ use, column }], isCopy: true }),
    };
  }

  private unknown(beyond: string): Relation {
    this.beyond ??= beyond;
    return { has: () => undefined, column: () => mixed([]) };
  }

  private condition(node: Pg.Node | undefined, scope: Scope): void {
    if (node && "BoolExpr" in node && node.BoolExpr.boolop === "AND_EXPR")
      for (const part of node.BoolExpr.args ?? []) this.condition(part, scope);
    else if (
      node &&
      "A_Expr" in node &&
      node.A_Expr.kind === "AEXPR_OP" &&
      wordOf(node.A_Expr.name?.[0]) === "="
    )
      this.equate(this.expression(node.A_Expr.lexpr, scope), this.expression(node.A_Expr.rexpr, scope));
    else this.deciding.push(...this.columnsIn(node, scope));
  }

  private equate(left: ColumnLineage, right: ColumnLineage): void {
    this.deciding.push(...left.from, ...right.from);
    if (left.isCopy && right.isCopy) this.equal.push([left.from[0], right.from[0]]);
  }

  private expression(node: Pg.Node | undefined, scope: Scope): ColumnLineage {
    if (!node || !("ColumnRef" in node)) return { from: this.columnsIn(node, scope), isCopy: false };
    const [name = "*", qualifier] = (node.ColumnRef.fields ?? []).map(wordOf).reverse();
    for (let each: Scope | undefined = scope; each; each = each.outer) {
      const fitting = each.relations.filter(({ alias, has }) =>
        qualifier ? alias === qualifier : has(name) !== false,
      );
      if (fitting.length > 0) return among(fitting, name);
    }
    return among(scope.relations, name);
  }

  /** Of any part of the tree. What a subquery there does decides only on a value, and not on the rows. */
  private columnsIn(part: unknown, scope: Scope): readonly TableColumn[] {
    if (typeof part !== "object" || part === null) return [];
    const node = part as Pg.Node;
    if ("ColumnRef" in node) return this.expression(node, scope).from;
    if (!("SelectStmt" in node)) return Object.values(part).flatMap((each) => this.columnsIn(each, scope));
    const [beyond, equalCount] = [this.beyond, this.equal.length];
    const { column } = this.select(node.SelectStmt, scope);
    [this.beyond, this.equal.length] = [beyond, equalCount];
    return (node.SelectStmt.targetList ?? [null]).flatMap((_, position) => column("*", position).from);
  }
}

/** The first that is known to have it, or else all that may. A table may have more columns than are known. */
function among(relations: readonly Relation[], name: string): ColumnLineage {
  const owner = relations.length === 1 ? relations[0] : relations.find(({ has }) => has(name));
  const candidates = owner ? [owner] : relations.filter(({ has }) => has(name) === undefined);
  return mixed(candidates.map(({ column }) => column(name)));
}

function targetsOf(query: Pg.SelectStmt): { name?: string; value?: Pg.Node; star?: { of?: string } }[] {
  return (query.targetList ?? []).map((node) => {
    const { name, val: value } = "ResTarget" in node ? node.ResTarget : {};
    const [last, qualifier] =
      value && "ColumnRef" in value ? (value.ColumnRef.fields ?? []).toReversed() : [];
    return last && "A_Star" in last
      ? { star: { of: wordOf(qualifier) } }
      : { name: lower(name) ?? wordOf(last), value };
  });
}
