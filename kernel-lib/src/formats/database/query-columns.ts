// Which columns of which tables a query's columns come from, by PostgreSQL's own parser. Nothing connects.
import type * as Pg from "libpg-query";
import { isSameName } from "../../values/text";

/** One mention of a table. A table that is joined with itself has two. */
export interface TableUse {
  readonly schema?: string;
  readonly table: string;
}

export interface TableColumn {
  readonly use: TableUse;
  /** "*" stands for all. */
  readonly column: string;
  /** The query does not say which of several tables has it. */
  readonly isGuess?: boolean;
}

/** A parameter counts from 0. */
export type ColumnOrigin = TableColumn | { readonly parameter: number };

export interface Derivation {
  readonly from: readonly ColumnOrigin[];
  /** It has their values as they are. */
  readonly isCopy: boolean;
}

export interface NamedColumn extends Derivation {
  readonly name: string;
}

/** What a `*` gives of a table whose columns are not all known. */
export interface OtherColumns {
  readonly of: TableUse;
  readonly except: readonly string[];
}

export type QueryColumn = NamedColumn | OtherColumns;

/** What is known of a table's columns, in their order. */
export type Catalog = (use: TableUse) => { names: readonly string[]; isComplete: boolean } | undefined;

export interface Relation {
  readonly alias?: string;
  readonly columns: readonly QueryColumn[];
  /** The columns that a `*` leaves out, since USING has merged them into an earlier one. */
  merged?: readonly string[];
}

export interface Scope {
  readonly relations: Relation[];
  /** The queries of WITH. Each mention reads one anew. */
  readonly named: ReadonlyMap<string, () => readonly QueryColumn[]>;
  readonly outer?: Scope;
  /** The select list, where its names may be used. */
  readonly outputs?: readonly QueryColumn[];
}

/** These make rows of their arguments alone. */
const PLAIN_FUNCTIONS =
  /^(unnest|generate_\w+|range|jsonb?_\w+|regexp_\w+|string_to_table|st_\w*(dump|subdivide)\w*)$/i;
/** Reading a WITH query anew for each mention can take exponential time. */
const MOST_SELECTS = 5000;

export const isNamed = (column: QueryColumn): column is NamedColumn => "name" in column;
export const newScope = (outer?: Scope): Scope => ({
  relations: [],
  named: outer?.named ?? new Map(),
  outer,
});

function mixed(parts: readonly Derivation[]): Derivation {
  return {
    from: [...new Set(parts.flatMap(({ from }) => from))],
    isCopy: parts.every(({ isCopy }) => isCopy),
  };
}

/** The column of that name, or else that of each table which may have it. */
export function columnAmong(columns: readonly QueryColumn[], name: string, isGuess = false): Derivation {
  const named = columns.filter(isNamed).filter((column) => isSameName(column.name, name));
  if (named.length > 0) return mixed(named);
  const open = columns.flatMap((column) =>
    isNamed(column) || column.except.some((other) => isSameName(other, name)) ? [] : column.of,
  );
  return {
    from: open.map((use) => ({ use, column: name, isGuess: isGuess || open.length > 1 })),
    isCopy: true,
  };
}

export function originsOf(columns: readonly QueryColumn[]): ColumnOrigin[] {
  return columns.flatMap((column) => (isNamed(column) ? column.from : [{ use: column.of, column: "*" }]));
}

export class QueryReader {
  readonly uses: TableUse[] = [];
  /** All that it names, also where that leads nowhere. */
  readonly mentioned: ColumnOrigin[] = [];
  /** Those that choose, join, group or order its rows. */
  readonly deciding: ColumnOrigin[] = [];
  /** The pairs that its conditions require to be equal. */
  readonly equal: [ColumnOrigin, ColumnOrigin][] = [];
  /** What it does beyond selecting, joining and filtering, as in "groups rows". */
  beyond?: string;
  /** What it takes rows from that we cannot look into. */
  unread?: string;
  private selects = 0;

  constructor(
    private readonly catalog: Catalog,
    /** Gives a name the case that it was written in. */
    readonly spelled: (name?: string) => string,
    private readonly seesOwnOutputs = false,
  ) {}

  /** The columns of a statement that gives rows. */
  rows(node: Pg.Node | undefined, outer: Scope): readonly QueryColumn[] {
    return node && "SelectStmt" in node ? this.select(node.SelectStmt, outer) : this.unknown("changes rows");
  }

  select(query: Pg.SelectStmt, outer: Scope): readonly QueryColumn[] {
    if (++this.selects > MOST_SELECTS) return this.unknown("has too many subqueries");
    const scope = this.enter(query.withClause, outer);
    if (query.larg && query.rarg) return this.combined(query.larg, query.rarg, query.op, scope);
    if (query.valuesLists) {
      const lists = query.valuesLists.map((list) => ("List" in list ? (list.List.items ?? []) : []));
      const valueAt = (at: number): Derivation => mixed(lists.map((list) => this.value(list[at], scope)));
      return lists[0].map((_, at) => ({ name: `column${at + 1}`, ...valueAt(at) }));
    }
    this.from(query.fromClause, scope);
    if (query.groupClause || query.havingClause) this.beyond ??= "groups rows";
    if (query.distinctClause) this.beyond ??= "drops duplicates";
    const outputs: QueryColumn[] = [];
    const early = this.seesOwnOutputs ? { ...scope, outputs } : scope;
    for (const target of query.targetList ?? []) outputs.push(...this.target(target, early));
    this.condition(query.whereClause, early);
    const sorted = (query.sortClause ?? []).map((node) => ("SortBy" in node ? node.SortBy.node : node));
    for (const node of [...(query.groupClause ?? []), ...(query.distinctClause ?? []), ...sorted]) {
      const ordinal = node && "A_Const" in node ? (node.A_Const.ival?.ival ?? 0) : 0;
      this.deciding.push(...originsOf(outputs.slice(ordinal - 1, ordinal)));
      this.decide(node, { ...scope, outputs });
    }
    this.decide([query.havingClause, query.windowClause, query.limitCount], { ...scope, outputs });
    return outputs;
  }

  enter(clause: Pg.WithClause | undefined, outer: Scope): Scope {
    if (clause?.recursive) this.beyond ??= "is recursive";
    let scope = newScope(outer);
    for (const node of clause?.ctes ?? []) {
      const { ctename = "", ctequery, aliascolnames } = "CommonTableExpr" in node ? node.CommonTableExpr : {};
      const before = scope;
      const seeing = (read: () => readonly QueryColumn[]): Scope => ({
        ...newScope(outer),
        named: new Map(before.named).set(ctename.toLowerCase(), read),
      });
      scope = seeing(() => {
        // In each round of a recursion, a value can move one column further.
        let columns: readonly QueryColumn[] = [];
        for (let round = 0; round <= (clause?.recursive ? columns.length : 0); round++) {
          const last = columns;
          columns = this.renamed(
            this.rows(ctequery, clause?.recursive ? seeing(() => last) : before),
            aliascolnames,
          );
        }
        return columns;
      });
    }
    return scope;
  }

  from(nodes: readonly (Pg.Node | undefined)[] = [], scope: Scope): void {
    for (const node of nodes) {
      if (!node) continue;
      if ("JoinExpr" in node) this.join(node.JoinExpr, scope);
      else if ("RangeTableSample" in node) this.from([node.RangeTableSample.relation], scope);
      else {
        const [{ alias, relname }] = Object.values(node) as Pg.RangeVar[];
        const columns = this.renamed(this.columnsOf(node, scope), alias?.colnames);
        scope.relations.push({ alias: alias?.aliasname ?? relname, columns });
      }
    }
  }

  useOf({ schemaname, relname }: Pg.RangeVar = {}): TableUse {
    return { schema: schemaname && this.spelled(schemaname), table: this.spelled(relname) };
  }

  condition(node: Pg.Node | undefined, scope: Scope): void {
    if (node && "BoolExpr" in node && node.BoolExpr.boolop === "AND_EXPR")
      for (const part of node.BoolExpr.args ?? []) this.condition(part, scope);
    else if (
      node &&
      "A_Expr" in node &&
      node.A_Expr.kind === "AEXPR_OP" &&
      this.words(node.A_Expr.name)[0] === "="
    )
      this.equate(this.value(node.A_Expr.lexpr, scope), this.value(node.A_Expr.rexpr, scope));
    else this.decide(node, scope);
  }

  value(node: Pg.Node | undefined, scope: Scope): Derivation {
    if (node && "ParamRef" in node)
      return { from: [{ parameter: (node.ParamRef.number ?? 1) - 1 }], isCopy: true };
    if (!node || !("ColumnRef" in node))
      return { from: [...new Set(this.originsIn(node, scope))], isCopy: false };
    const [name, qualifier] = this.words(node.ColumnRef.fields).reverse();
    const found = this.resolve(name, qualifier, scope);
    this.mentioned.push(...found.from);
    return found;
  }

  /** Gives the first columns other names. */
  renamed(columns: readonly QueryColumn[], nodes?: readonly Pg.Node[]): readonly QueryColumn[] {
    const names = this.words(nodes);
    const open = columns.findIndex((column) => !isNamed(column));
    if (open < 0 || open >= names.length)
      return columns.map((column, at) => (at < names.length ? { ...column, name: names[at] } : column));
    this.beyond ??= "renames a table's columns by their order";
    const any = { from: originsOf(columns.slice(open)), isCopy: false };
    const first = names.map((name, at) => ({ ...(at < open ? (columns[at] as NamedColumn) : any), name }));
    return [...first, ...columns.slice(open)];
  }

  words(nodes: readonly Pg.Node[] = []): string[] {
    return nodes.map((node) => {
      if ("ResTarget" in node) return this.spelled(node.ResTarget.name);
      return "String" in node ? this.spelled(node.String.sval) : "*";
    });
  }

  private combined(
    left: Pg.SelectStmt,
    right: Pg.SelectStmt,
    op: Pg.SetOperation | undefined,
    scope: Scope,
  ): readonly QueryColumn[] {
    this.beyond ??= "combines several queries";
    const [first, second] = [this.select(left, scope), this.select(right, scope)];
    if (op !== "SETOP_UNION") {
      this.deciding.push(...originsOf([...first, ...second]));
      return first;
    }
    if (second.every(isNamed) && first.every(isNamed))
      return first.map((column, at) => ({ ...column, ...mixed([column, ...second.slice(at, at + 1)]) }));
    // Without the positions, the names have to do.
    const names = [...new Set([...first, ...second].filter(isNamed).map(({ name }) => name))];
    return [
      ...names.map((name) => ({ name, ...mixed([columnAmong(first, name), columnAmong(second, name)]) })),
      ...[...first, ...second].flatMap((column) =>
        isNamed(column) ? [] : { ...column, except: [...column.except, ...names] },
      ),
    ];
  }

  private target(node: Pg.Node, scope: Scope): readonly QueryColumn[] {
    const { name, val } = "ResTarget" in node ? node.ResTarget : {};
    const [last, qualifier] = val && "ColumnRef" in val ? this.words(val.ColumnRef.fields).reverse() : [];
    if (last !== "*")
      return [{ name: name ? this.spelled(name) : this.titleOf(val), ...this.value(val, scope) }];
    return scope.relations.flatMap(({ alias, columns, merged = [] }) => {
      if (qualifier) return isSameName(alias, qualifier) ? columns : [];
      return columns.flatMap((column): QueryColumn[] => {
        if (!isNamed(column)) return [{ ...column, except: [...column.except, ...merged] }];
        return merged.some((other) => isSameName(other, column.name)) ? [] : [column];
      });
    });
  }

  /** As PostgreSQL names a column without AS. */
  private titleOf(node: Pg.Node | undefined): string {
    if (node && "TypeCast" in node) return this.titleOf(node.TypeCast.arg);
    if (node && "ColumnRef" in node) return this.words(node.ColumnRef.fields).at(-1) ?? "";
    if (node && "CoalesceExpr" in node) return "coalesce";
    return (node && "FuncCall" in node && this.words(node.FuncCall.funcname).at(-1)) || "?column?";
  }

  private join({ larg, rarg, quals, usingClause, isNatural, alias }: Pg.JoinExpr, scope: Scope): void {
    const { relations } = scope;
    const start = relations.length;
    this.from([larg], scope);
    const middle = relations.length;
    this.from([rarg], scope);
    const [left, right] = [relations.slice(start, middle), relations.slice(middle)].map((side) =>
      side.flatMap(({ columns }) => columns),
    );
    if (isNatural) this.beyond ??= "joins by columns that it does not name";
    const shared = isNatural ? [...left, ...right].filter(isNamed).map(({ name }) => name) : [];
    const names = [...this.words(usingClause), ...shared].filter((name) =>
      [left, right].every((side) => columnAmong(side, name).from.length > 0 || !isNatural),
    );
    for (const name of names) this.equate(columnAmong(left, name), columnAmong(right, name));
    for (const relation of relations.slice(middle)) relation.merged = [...(relation.merged ?? []), ...names];
    this.condition(quals, scope);
    if (alias) relations.splice(start, Infinity, { alias: alias.aliasname, columns: [...left, ...right] });
  }

  private columnsOf(node: Pg.Node, scope: Scope): readonly QueryColumn[] {
    if ("RangeSubselect" in node) return this.rows(node.RangeSubselect.subquery, scope);
    if ("RangeVar" in node) {
      const { schemaname, relname = "" } = node.RangeVar;
      const named = schemaname ? undefined : scope.named.get(relname.toLowerCase());
      if (named) return named();
      const use = this.useOf(node.RangeVar);
      this.uses.push(use);
      const { names = [], isComplete = false } = this.catalog(use) ?? {};
      const known = names.map((name) => ({ name, from: [{ use, column: name }], isCopy: true }));
      return isComplete ? known : [...known, { of: use, except: names }];
    }
    this.beyond ??= "reads from a function";
    const { functions: [first] = [], alias } = "RangeFunction" in node ? node.RangeFunction : {};
    const title = this.titleOf(first && "List" in first ? first.List.items?.[0] : undefined);
    if (!PLAIN_FUNCTIONS.test(title)) this.unread ??= "reads from a function";
    const made = this.value(node, scope);
    // Its columns may have any name, so each unknown one resolves to this.
    const names = alias?.colnames
      ? this.words(alias.colnames)
      : [this.spelled(alias?.aliasname ?? title), "*"];
    return names.map((name) => ({ name, ...made }));
  }

  private unknown(what: string): QueryColumn[] {
    this.beyond ??= what;
    this.unread ??= what;
    return [];
  }

  private resolve(name: string, qualifier: string | undefined, scope: Scope | undefined): Derivation {
    if (!scope) return { from: [], isCopy: false };
    const { relations, outputs = [], outer } = scope;
    const fitting = relations.filter(({ alias }) => !qualifier || isSameName(alias, qualifier));
    const columns = fitting.flatMap((relation) => relation.columns);
    const has = (some: readonly QueryColumn[], wanted: string): boolean =>
      some.some((column) => isNamed(column) && isSameName(column.name, wanted));
    if (name === "*") return { from: originsOf(columns), isCopy: false };
    if (has(columns, name)) return columnAmong(columns, name);
    if (!qualifier && has(outputs, name))
      return mixed([columnAmong(outputs, name), columnAmong(columns, name, true)]);
    const row = qualifier ? undefined : relations.find(({ alias }) => isSameName(alias, name));
    const own = columnAmong(columns, name);
    // A table often has a column of its own name, so the whole row is meant only if it cannot have one.
    if (row && own.from.length === 0) return { from: originsOf(row.columns), isCopy: false };
    if (has(columns, "*")) return mixed([columnAmong(columns, name, true), columnAmong(columns, "*")]);
    return own.from.length > 0 || (qualifier && fitting.length > 0)
      ? own
      : this.resolve(name, qualifier, outer);
  }

  private decide(part: unknown, scope: Scope): void {
    this.deciding.push(...this.originsIn(part, scope));
  }

  private equate(left: Derivation, right: Derivation): void {
    this.deciding.push(...left.from, ...right.from);
    if ([left, right].every(({ isCopy, from }) => isCopy && from.length === 1))
      this.equal.push([left.from[0], right.from[0]]);
  }

  /** Of any part of the tree. What a subquery there does decides only on a value, and not on the rows. */
  private originsIn(part: unknown, scope: Scope): readonly ColumnOrigin[] {
    if (typeof part !== "object" || part === null) return [];
    const node = part as Pg.Node;
    if ("ColumnRef" in node || "ParamRef" in node) return this.value(node, scope).from;
    if (!("SubLink" in node)) return Object.values(part).flatMap((each) => this.originsIn(each, scope));
    const [beyond, equalCount] = [this.beyond, this.equal.length];
    const { subselect, subLinkType, testexpr } = node.SubLink;
    const columns = this.rows(subselect, scope);
    [this.beyond, this.equal.length] = [beyond, equalCount];
    return [
      ...this.originsIn(testexpr, scope),
      ...(subLinkType === "EXISTS_SUBLINK" ? [] : originsOf(columns)),
    ];
  }
}
