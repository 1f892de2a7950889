// The tables, files and variables of a project, which join one step's columns to another's.
import type { NamedDatabase, NamedTable } from "../../engine/exchange";
import type { FileResource } from "../../engine/transform";
import type { Catalog } from "../../formats/database/query-columns";
import type { FieldGraph, FieldNode, Place } from "./field-graph";

/** Reading and writing are apart, so that two names which may be one table do not join a third. */
export interface Stored {
  readonly label: string;
  readonly written: FieldNode;
  readonly read: FieldNode;
  isFilled?: boolean;
  /** The nodes that write its columns. */
  readonly writers: FieldNode[];
}

interface Table extends Stored {
  readonly database: NamedDatabase;
  /** In lower case, and empty for the default one. */
  readonly schema: string;
  /** As a CREATE TABLE lists them, and then as others add them. */
  columns: string[];
  isDefined?: boolean;
}

const USUAL_SCHEMAS = ["public", "main", "dbo"];

const unquoted = (name: string): string => name.trim().replace(/^["`[](.*)["`\]]$/, "$1");

export class Storages {
  /** By their bare names in lower case. */
  private readonly tables = new Map<string, Table[]>();
  private readonly files = new Map<string, Stored>();
  private readonly variables = new Map<string, Stored>();
  private readonly patterns: { resource: FileResource; stored: Stored }[] = [];
  private readonly folders: { resource: FileResource; stored: Stored }[] = [];

  constructor(
    private readonly graph: FieldGraph,
    /** Shortens a file's path. */
    private readonly labelOf: (path: string) => string,
  ) {}

  table({ database, schema: given, table = "" }: NamedTable): Table {
    const [name, owner = given && unquoted(given)] = table
      .split(/\.(?![^{]*\})/)
      .map(unquoted)
      .reverse();
    const spelled = (owner ?? "").toLowerCase();
    const fallback = database.defaultSchema?.toLowerCase();
    const schema = USUAL_SCHEMAS.includes(spelled || (fallback ?? "")) ? "" : spelled || (fallback ?? "");
    const namesakes = this.tables.get(name.toLowerCase()) ?? [];
    this.tables.set(name.toLowerCase(), namesakes);
    const known = namesakes.find((other) => other.schema === schema && isSame(other.database, database));
    if (known) return known;
    const added = { ...this.add("table", owner ? `${owner}.${name}` : name), database, schema, columns: [] };
    namesakes.push(added);
    return added;
  }

  /** `isWhole` says that they are all of its columns, in their order. */
  describe(named: NamedTable, names: readonly string[], isWhole = false): void {
    const table = this.table(named);
    const all = isWhole && !table.isDefined ? [...names, ...table.columns] : [...table.columns, ...names];
    table.columns = [...new Map(all.map((name) => [name.toLowerCase(), name])).values()];
    table.isDefined ||= isWhole;
  }

  catalogOf(database: NamedDatabase): Catalog {
    return ({ schema, table }) => {
      const own = this.table({ database, schema, table });
      // A script that no step runs does not say which database it is for.
      const loose = this.tables
        .get(table.toLowerCase())
        ?.find((other) => isLooseTwin(other, own) && other.isDefined);
      const { columns, isDefined = false } = own.isDefined ? own : (loose ?? own);
      return {
        names: [...new Set([...columns, ...(loose ? own.columns.filter(isAbsentFrom(columns)) : [])])],
        isComplete: isDefined,
      };
    };
  }

  /** Those that a user may mean by `schema.table` or `table`. */
  tablesNamed(text: string): Stored[] {
    const [name, owner] = text.toLowerCase().split(".").map(unquoted).reverse();
    const schema = USUAL_SCHEMAS.includes(owner) ? "" : owner;
    return (this.tables.get(name) ?? []).filter((table) => owner === undefined || table.schema === schema);
  }

  file(resource: FileResource): Stored {
    if (resource.matches) {
      const stored = this.add("file", this.labelOf(resource.name));
      this.folders.push({ resource, stored });
      return stored;
    }
    const stored = this.files.get(resource.name) ?? this.add("file", this.labelOf(resource.name));
    this.files.set(resource.name, stored);
    if (resource.pattern) this.patterns.push({ resource, stored });
    return stored;
  }

  get allFiles(): Stored[] {
    return [...this.files.values()];
  }

  variable(name: string): Stored {
    const stored = this.variables.get(name) ?? this.add("variable", `\${${name}}`);
    this.variables.set(name, stored);
    return stored;
  }

  knownVariable(name: string): Stored | undefined {
    return this.variables.get(name);
  }

  /** Joins the names that may stand for the same table or file. */
  join(): void {
    const feed = (from: Stored, to: Stored, isDoubtful = false): void => {
      if (from !== to && from.isFilled) from.written.link(to.read, { isDoubtful });
    };
    for (const namesakes of this.tables.values()) {
      for (const [from, to] of namesakes.flatMap((a) => namesakes.map((b) => [a, b]))) {
        if (isLooseTwin(from, to) || isLooseTwin(to, from)) feed(from, to);
        else if (!to.isFilled && mayBeSame(from, to)) feed(from, to, true);
      }
    }
    for (const [path, stored] of this.files) {
      for (const writer of this.patterns)
        if (writer.resource.pattern?.test(path)) feed(writer.stored, stored);
      for (const reader of stored.isFilled ? this.folders : [])
        if (reader.resource.matches?.(path)) feed(stored, reader.stored);
    }
  }

  private add(storage: Place["storage"], label: string): Stored {
    const place = { file: "", name: label, storage };
    const [written, read] = [this.graph.add(place), this.graph.add(place)];
    written.link(read);
    return { label, written, read, writers: [] };
  }
}

function isAbsentFrom(names: readonly string[]): (name: string) => boolean {
  return (name) => !names.some((other) => other.toLowerCase() === name.toLowerCase());
}

function isSame(a: NamedDatabase, b: NamedDatabase): boolean {
  return a.identity !== undefined && b.identity !== undefined
    ? a.identity === b.identity
    : a.connection === b.connection;
}

function isLooseTwin(loose: Table, other: Table): boolean {
  return loose.database.connection === "" && loose.schema === other.schema;
}

/** A search path, an unset variable or a connection that we cannot read may hide that they are one. */
function mayBeSame(a: Table, b: Table): boolean {
  const isOpen = ({ schema }: Table): boolean => schema === "" || schema.includes("${");
  const mayShareDatabase = isSame(a.database, b.database) || !a.database.identity || !b.database.identity;
  return mayShareDatabase && (a.schema === b.schema || isOpen(a) || isOpen(b));
}
