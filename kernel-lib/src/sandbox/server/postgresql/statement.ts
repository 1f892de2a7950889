// What a statement names and how it uses it, by PostgreSQL's own parser.
import type * as Pg from "libpg-query";
import { attempt } from "../../../errors";
import { postgresql } from "../../../formats/database/postgresql";
import { tokenize, unquote } from "../../../formats/database/sql-text";
import type { Parser } from "../../../formats/database/statement-columns";

/** "alter" needs a table's rows and "redefine" does not. What is only "named" has to exist. */
export type Use =
  | "named"
  | "read"
  | "insert"
  | "change"
  | "empty"
  | "empty with cascade"
  | "refresh"
  | "alter"
  | "redefine"
  | "drop";

export interface Name {
  readonly space: "relation" | "function" | "type" | "schema" | "other" | "any";
  readonly schema?: string;
  readonly name: string;
}

export interface Mentions {
  readonly names: (Name & { readonly use: Use })[];
  /** The last part of each column's name. */
  readonly columns: Set<string>;
  readonly newExtensions: string[];
  /** It does more than read, or takes more than a reader's locks. */
  writes: boolean;
  defines: boolean;
  /** It has SQL that is known only when it runs. */
  isDynamic: boolean;
  /** It sorts or compares by size. */
  orders: boolean;
  /** What it does that no copy can stand in for. */
  obstacle?: string;
}

export interface Statement {
  readonly sql: string;
  readonly node: Pg.Node;
  readonly mentions: Mentions;
}

const RUNS = /^(Select|Explain|VariableShow|VariableSet|Transaction|Return|PLAssign)Stmt$/;
const WRITES =
  /^(Insert|Update|Delete|Merge|Copy|Truncate|RefreshMatView|Call|Do|Prepare|Execute|Deallocate|DeclareCursor|Fetch|ClosePortal|ConstraintsSet|Discard)Stmt$/;
const MAINTAINS = /^(Vacuum|Reindex|Cluster|Lock|Comment|CreateStats)Stmt$/;
const CREATES =
  /^(Create(Seq|Schema|Function|Trig|Enum|Range|Domain|Cast|Extension)?|View|Index|Rule|CompositeType|Define)Stmt$/;
const ALTERS = /^(CreateTableAs|Drop|Rename|Alter(Table|Seq|Enum|Domain|Function|ObjectSchema|Type))Stmt$/;
/** Rights and messages change no rows, and the copy has neither the roles nor the listeners. */
const NO_EFFECT = /^(Grant|AlterOwner|AlterDefaultPrivileges|Notify|Listen|Unlisten|CheckPoint)Stmt$/;
/** The last part of such a name belongs to a table. */
const OF_A_TABLE = /^OBJECT_(COLUMN|TRIGGER|RULE|POLICY|TABCONSTRAINT)$/;
const ROLE = /^(role|session_authorization)$/i;
const TAKES_A_RELATION = /^(nextval|setval|currval|to_regclass|pg_get_serial_sequence)$/;
const RUNS_TEXT = /^((query|table|schema|database)_to_xml\w*|crosstab\d?|connectby|ts_stat)$/;
const NEEDS_THE_COPY =
  /^(pg_(try_)?advisory_\w+|lastval|currval|set_config|(txid_current|pg_current_xact_id))$/;

export function parseStatements(sql: string, parser: Parser): Statement[] {
  const bytes = Buffer.from(sql);
  const statements = sql.trim() ? (parser.parseSync(sql).stmts ?? []) : [];
  return statements.flatMap(({ stmt: node, stmt_location: start = 0, stmt_len: length }) => {
    if (!node) return [];
    const text = bytes.toString("utf8", start, length ? start + length : undefined);
    const reader = new Reader(parser, text);
    reader.visit(node, { use: "read", withNames: [] });
    return { sql: text, node, mentions: reader.mentions };
  });
}

/** What a function does when it is called, from its CREATE FUNCTION. */
export function mentionsOfBody(definition: string, parser: Parser): Mentions {
  const reader = new Reader(parser, definition);
  reader.body("read");
  return reader.mentions;
}

export function hasNoEffect(node: Pg.Node): boolean {
  if (!("AlterTableStmt" in node)) return NO_EFFECT.test(Object.keys(node)[0]);
  return (node.AlterTableStmt.cmds ?? []).every(
    (command) => "AlterTableCmd" in command && command.AlterTableCmd.subtype === "AT_ChangeOwner",
  );
}

export function constantOf(node: Pg.Node | undefined): string | undefined {
  if (node && "TypeCast" in node) return constantOf(node.TypeCast.arg);
  return node && "A_Const" in node ? node.A_Const.sval?.sval : undefined;
}

export function wordsOf(nodes: readonly Pg.Node[] = []): string[] {
  return nodes.flatMap((node) => ("String" in node ? (node.String.sval ?? []) : []));
}

/** The names in a text such as `Sales."Q 1"` or a search path. */
export function namesIn(text: string): string[] {
  return tokenize(text, "postgresql").flatMap((token) =>
    token.kind === "word" ? token.text.toLowerCase() : token.kind === "name" ? unquote(token) : [],
  );
}

interface Scope {
  /** Of the tables that have no role of their own in the statement. */
  readonly use: "read" | "named";
  readonly withNames: readonly string[];
  /** Within procedural code, which may not come to this statement. */
  readonly isConditional?: boolean;
}

class Reader {
  readonly mentions: Mentions = {
    ...{ names: [], columns: new Set<string>(), newExtensions: [] },
    ...{ writes: false, defines: false, isDynamic: false, orders: false },
  };

  constructor(
    private readonly parser: Parser,
    private readonly sql: string,
  ) {}

  visit(value: unknown, outer: Scope): void {
    if (typeof value !== "object" || value === null) return;
    if (Array.isArray(value)) return value.forEach((item) => this.visit(item, outer));
    const { withClause, ...rest } = value as { withClause?: Pg.WithClause };
    const scope = withClause ? this.enter(withClause, outer) : outer;
    const relation = value as Pg.RangeVar;
    if (relation.relname && (relation.schemaname || !scope.withNames.includes(relation.relname)))
      this.relation(relation, scope.use);
    const type = value as Pg.TypeName;
    if (type.names) this.add("type", wordsOf(type.names).slice(0, type.pct_type ? -1 : undefined), scope.use);
    for (const [key, child] of Object.entries(rest)) {
      if (!/^[A-Z]\w+Stmt$/.test(key)) this.expression({ [key]: child } as Pg.Node, key, scope);
      const isAside = CREATES.test(key) || MAINTAINS.test(key) || key === "DropStmt";
      const inner = isAside ? { ...scope, use: "named" as const } : scope;
      if (/^[A-Z]\w+Stmt$/.test(key)) this.statement({ [key]: child } as Pg.Node, key, scope);
      // A writer's own table is named by its statement, which does not read it for that.
      const isWriter = /^(Insert|Copy|Truncate|RefreshMatView)Stmt$/.test(key) && scope.use === "read";
      this.visit(isWriter ? { ...(child as object), relation: null, relations: null } : child, inner);
    }
  }

  /** The code of the DO or CREATE FUNCTION that is this reader's text. */
  body(use: Scope["use"]): void {
    const scope = { use, withNames: [], isConditional: true };
    const isRead = attempt(() => {
      const node = this.parser.parseSync(this.sql).stmts?.[0].stmt;
      const created = node && "CreateFunctionStmt" in node ? node.CreateFunctionStmt : undefined;
      const option = (name: string): Pg.Node | undefined =>
        created?.options?.flatMap((item) =>
          "DefElem" in item && item.DefElem.defname === name ? item : [],
        )[0]?.DefElem.arg;
      const [language = created ? "sql" : "plpgsql"] = wordsOf([option("language") ?? []].flat());
      const text = option("as");
      if (language === "plpgsql") this.procedural(this.parser.parsePlPgSQLSync(this.sql), scope);
      else if (language !== "sql") return false;
      else if (text && "List" in text) this.nested(wordsOf(text.List.items)[0], scope);
      else this.visit(created?.sql_body, scope);
      return true;
    });
    // Without a catalog the parser does not know every variable's type, and so fails on some good code.
    if (!isRead && use === "read") this.mentions.isDynamic = true;
  }

  private nested(sql: string, scope: Scope): void {
    for (const { stmt, stmt_location: start, stmt_len: length } of sql.trim()
      ? (this.parser.parseSync(sql).stmts ?? [])
      : []) {
      const text = Buffer.from(sql).toString("utf8", start, length ? (start ?? 0) + length : undefined);
      Object.assign(new Reader(this.parser, text), { mentions: this.mentions }).visit(stmt, scope);
    }
  }

  private procedural(value: unknown, scope: Scope): void {
    if (typeof value !== "object" || value === null) return;
    for (const [key, child] of Object.entries(value)) {
      if (/^(PLpgSQL_stmt_dyn\w+|dynquery)$/.test(key) && scope.use === "read")
        this.mentions.isDynamic = true;
      if (key === "typname") {
        const [type, suffix] = String(child).split(/%(?=(?:row)?type\s*$)/i);
        this.add("type", namesIn(type).slice(0, /^type/i.test(suffix ?? "") ? -1 : undefined), scope.use);
      }
      if (key !== "PLpgSQL_expr") this.procedural(child, scope);
      else {
        const { query, parseMode } = child as { query: string; parseMode?: number };
        // An assignment reads like a comparison.
        const tokens = tokenize(query, "postgresql").map(({ text }) => text);
        const expression = tokens.filter((text, at) => text !== ":" || tokens[at + 1] !== "=").join("");
        const isAssignment = (parseMode ?? 0) > 2;
        const sql = isAssignment ? expression.replace(/=/, ",") : query;
        this.nested(parseMode ? `SELECT ${sql}` : sql, scope);
      }
    }
  }

  private enter({ ctes = [], recursive }: Pg.WithClause, outer: Scope): Scope {
    const names = ctes.map((cte) => ("CommonTableExpr" in cte ? (cte.CommonTableExpr.ctename ?? "") : ""));
    const seeing = (count: number): Scope => ({
      ...outer,
      withNames: [...outer.withNames, ...names.slice(0, count)],
    });
    ctes.forEach((cte, index) => this.visit(cte, seeing(recursive ? names.length : index)));
    return seeing(names.length);
  }

  private statement(node: Pg.Node, kind: string, scope: Scope): void {
    const { mentions } = this;
    if ("VariableSetStmt" in node && node.VariableSetStmt.name === "search_path" && scope.isConditional)
      mentions.isDynamic ||= scope.use === "read";
    // The copy's role is what keeps a statement inside its database.
    const setsRole =
      "VariableSetStmt" in node && scope.isConditional && ROLE.test(node.VariableSetStmt.name ?? "");
    if (setsRole && scope.use === "read") mentions.obstacle = "A change of role within a function or block";
    if ("DiscardStmt" in node && node.DiscardStmt.target === "DISCARD_ALL") mentions.obstacle = "DISCARD ALL";
    if (RUNS.test(kind) || scope.use === "named") return;
    mentions.writes = true;
    if (CREATES.test(kind) || ALTERS.test(kind) || kind === "DiscardStmt") mentions.defines = true;
    else if (!WRITES.test(kind) && !MAINTAINS.test(kind) && !NO_EFFECT.test(kind))
      mentions.obstacle = `The statement ${this.sql.trim().split(/\s+/, 2).join(" ").toUpperCase()}`;
    const [{ relation, object, objectType, renameType, objtype } = {}] = Object.values(node) as Partial<
      Pg.RenameStmt & Pg.AlterObjectSchemaStmt & Pg.CommentStmt
    >[];
    if (object) this.object(object, objectType ?? renameType ?? objtype, objtype ? "named" : "alter");

    if ("InsertStmt" in node)
      this.relation(
        relation,
        node.InsertStmt.onConflictClause?.action === "ONCONFLICT_UPDATE" ? "change" : "insert",
      );
    else if (/^(Update|Delete|Merge)Stmt$/.test(kind)) this.relation(relation, "change");
    else if ("CopyStmt" in node) {
      const { filename, is_program: isProgram, is_from: isFrom } = node.CopyStmt;
      if (filename) mentions.obstacle = isProgram ? "COPY with PROGRAM" : "COPY with a file on the server";
      this.relation(relation, isFrom ? "insert" : "read");
    } else if ("TruncateStmt" in node) {
      const { relations = [], behavior } = node.TruncateStmt;
      for (const item of relations) {
        const table = "RangeVar" in item ? item.RangeVar : undefined;
        this.relation(table, behavior === "DROP_CASCADE" ? "empty with cascade" : "empty");
        if (!table?.inh) this.relation(table, "read");
      }
    } else if ("RefreshMatViewStmt" in node) {
      this.relation(relation, "refresh");
      if (node.RefreshMatViewStmt.concurrent) this.relation(relation, "read");
    } else if ("DropStmt" in node) {
      const { objects = [], removeType } = node.DropStmt;
      for (const item of objects)
        this.object(item, removeType, OF_A_TABLE.test(removeType ?? "") ? "redefine" : "drop");
    } else if ("IndexStmt" in node) {
      const { unique, idxname } = node.IndexStmt;
      this.relation(relation, "redefine");
      if (unique) this.relation(relation, "read");
      if (idxname) this.relation({ ...relation, relname: idxname }, "named");
    } else if ("RenameStmt" in node) {
      const { newname, subname } = node.RenameStmt;
      if (renameType === "OBJECT_SCHEMA") this.add("schema", [subname ?? ""], "alter");
      this.relation(relation, "alter");
      this.relation({ ...relation, relname: newname }, "named");
    } else if ("AlterObjectSchemaStmt" in node) {
      this.relation(relation, "alter");
      this.relation({ ...relation, schemaname: node.AlterObjectSchemaStmt.newschema }, "named");
    } else if ("AlterTableStmt" in node) this.relation(relation, "alter");
    else if ("AlterSeqStmt" in node) this.relation(node.AlterSeqStmt.sequence, "alter");
    else if ("ViewStmt" in node) this.relation(node.ViewStmt.view, "redefine");
    else if ("CreateTrigStmt" in node || "RuleStmt" in node) this.relation(relation, "redefine");
    else if ("CreateStmt" in node) {
      for (const parent of node.CreateStmt.inhRelations ?? [])
        if ("RangeVar" in parent) this.relation(parent.RangeVar, "redefine");
    } else if ("CreateSchemaStmt" in node)
      this.add("schema", [node.CreateSchemaStmt.schemaname ?? ""], "named");
    else if ("CreateFunctionStmt" in node) {
      this.add("function", wordsOf(node.CreateFunctionStmt.funcname), "redefine");
      this.body("named");
    } else if ("AlterFunctionStmt" in node)
      this.add("function", wordsOf(node.AlterFunctionStmt.func?.objname), "redefine");
    else if ("CreateExtensionStmt" in node)
      mentions.newExtensions.push(node.CreateExtensionStmt.extname ?? "");
    else if ("DoStmt" in node) this.body("read");
    else if ("CallStmt" in node) this.expression({ FuncCall: node.CallStmt.funccall ?? {} }, "", scope);
    else if ("ExecuteStmt" in node) mentions.isDynamic = true;
    const [{ typeName, domainname, defnames }] = Object.values(node) as Partial<
      Pg.AlterEnumStmt & Pg.CreateDomainStmt & Pg.DefineStmt
    >[];
    for (const words of [typeName, domainname, defnames])
      if (Array.isArray(words)) this.add("any", wordsOf(words), ALTERS.test(kind) ? "alter" : "named");

    // Code may skip the statement that would have made a table's rows needless.
    if (!scope.isConditional) return;
    for (const name of mentions.names.filter(({ use }) => /^(empty|refresh|drop)/.test(use)))
      mentions.names.push({ ...name, use: name.use === "drop" ? "alter" : "read" });
  }

  private expression(node: Pg.Node, key: string, { use }: Scope): void {
    const { mentions } = this;
    if (use === "read" && (key === "lockingClause" || key === "intoClause")) mentions.writes = true;
    if (use === "read" && key === "intoClause") mentions.defines = true;
    if (key === "SortBy" || key === "MinMaxExpr") mentions.orders = true;
    if ("ColumnRef" in node) mentions.columns.add(wordsOf(node.ColumnRef.fields?.slice(-1))[0] ?? "*");
    else if ("PartitionCmd" in node) this.relation(node.PartitionCmd.name, "alter");
    else if ("CollateClause" in node) this.add("other", wordsOf(node.CollateClause.collname), use);
    else if (key === "collClause")
      this.add("other", wordsOf((Object.values(node)[0] as Pg.CollateClause).collname), use);
    else if ("A_Expr" in node) {
      const words = wordsOf(node.A_Expr.name);
      if (/^([<>]=?|(NOT )?BETWEEN.*)$/.test(words[0])) mentions.orders = true;
      this.add("other", words, use);
    } else if (key === "funcname") {
      const words = wordsOf(Object.values(node)[0] as Pg.Node[]);
      this.add("function", words, use);
    } else if ("TypeCast" in node && wordsOf(node.TypeCast.typeName?.names).at(-1) === "regclass") {
      this.add("relation", namesIn(constantOf(node) ?? ""), "named");
    } else if ("FuncCall" in node) {
      const name = wordsOf(node.FuncCall.funcname).at(-1) ?? "";
      const argument = constantOf(node.FuncCall.args?.[0]);
      const writes = postgresql.writingFunctions?.test(name) ?? false;
      if (TAKES_A_RELATION.test(name) && argument)
        this.add(
          "relation",
          namesIn(argument),
          use === "read" && name.endsWith("val") ? (writes ? "change" : "read") : "named",
        );
      if (use === "named") return;
      if (/^(min|max)$/.test(name)) mentions.orders = true;
      if (name === "set_config" && ROLE.test(argument ?? ""))
        mentions.obstacle = "A change of role by set_config";
      if (name.startsWith("dblink"))
        mentions.obstacle = `The function ${name}, which reaches another server,`;
      if (writes || NEEDS_THE_COPY.test(name)) mentions.writes = true;
      if (RUNS_TEXT.test(name) || (TAKES_A_RELATION.test(name) && !argument)) mentions.isDynamic = true;
    }
  }

  /** What DROP, RENAME or COMMENT is about. */
  private object(node: Pg.Node, type: string | undefined, use: Use): void {
    if ("TypeName" in node) this.add("type", wordsOf(node.TypeName.names), use);
    else if ("ObjectWithArgs" in node) this.add("any", wordsOf(node.ObjectWithArgs.objname), use);
    else if ("String" in node) this.add(type === "OBJECT_SCHEMA" ? "schema" : "other", wordsOf([node]), use);
    else if ("List" in node)
      this.add("any", wordsOf(node.List.items).slice(0, OF_A_TABLE.test(type ?? "") ? -1 : undefined), use);
  }

  private relation(relation: Pg.RangeVar | undefined, use: Use): void {
    this.add("relation", [relation?.schemaname ?? [], relation?.relname ?? []].flat(), use);
  }

  private add(space: Name["space"], words: readonly string[], use: Use): void {
    const [name, schema] = words.toReversed();
    if (name) this.mentions.names.push({ space, schema, name, use });
    if (schema) this.mentions.names.push({ space: "schema", name: schema, use: "named" });
  }
}
