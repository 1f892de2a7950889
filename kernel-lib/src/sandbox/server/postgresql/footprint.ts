// All that a statement can reach, through views, functions, triggers, rules, keys and partitions.
import { reach } from "../../../pipeline/graph";
import type { Parser } from "../../../formats/database/statement-columns";
import { type Catalog, holdsRows, type Thing } from "./catalog";
import { type Mentions, mentionsOfBody, type Name, namesIn, type Use } from "./statement";

/** The bits of `tgtype`. */
const EVENTS: Partial<Record<Use, number>> = {
  insert: 4,
  change: 4 | 8 | 16,
  empty: 32,
  "empty with cascade": 32,
};
const INSTEAD = 64;

const bodies = new WeakMap<Thing, Mentions>();

export class Footprint {
  readonly things = new Set<Thing>();
  /** The names met on the way, also those that this catalog lacks. */
  readonly names: { name: Name; searchPath: readonly string[] }[] = [];
  /** The tables and sequences whose content it depends on. */
  readonly read = new Set<Thing>();
  /** The tables and sequences whose content it may change. */
  readonly written = new Set<Thing>();
  /** The written tables that may lose rows. */
  readonly losing = new Set<Thing>();
  /** The written tables that are left with none of their rows. */
  readonly emptied = new Set<Thing>();
  readonly redefined = new Set<Thing>();
  readonly columns = new Set<string>();
  readonly newExtensions: string[] = [];
  writes = false;
  defines = false;
  isDynamic = false;
  orders = false;
  readsCatalog = false;
  obstacle?: string;
  private readonly visited = new Set<string>();

  constructor(
    private readonly catalog: Catalog,
    private readonly parser: Parser,
    mentions: Mentions,
    searchPath: readonly string[],
  ) {
    this.follow(mentions, searchPath);
    for (const { needs } of catalog.casts)
      for (const thing of needs) if (thing.routine) this.visit(thing, "read", searchPath);
  }

  private follow(mentions: Mentions, searchPath: readonly string[]): void {
    for (const flag of ["writes", "defines", "isDynamic", "orders"] as const) this[flag] ||= mentions[flag];
    this.obstacle ??= mentions.obstacle;
    this.newExtensions.push(...mentions.newExtensions);
    mentions.columns.forEach((column) => this.columns.add(column));
    for (const { use, ...name } of mentions.names) {
      this.names.push({ name, searchPath });
      const found = this.catalog.find(name, searchPath);
      const isSingle = name.space === "relation" || name.space === "type";
      for (const thing of isSingle ? found.slice(0, 1) : found) {
        const isRowType = name.space === "type" && use === "read" && thing.kind !== "type";
        this.visit(thing, isRowType ? "named" : use, searchPath);
      }
      if (name.space === "relation" && use === "read" && found.length === 0)
        this.readsCatalog ||=
          name.schema === "information_schema" || /^(pg_|geo\w+_columns$)/.test(name.name);
    }
  }

  private visit(thing: Thing, use: Use, searchPath: readonly string[]): void {
    const mark = `${thing.key} ${use} ${searchPath.join()}`;
    if (this.visited.has(mark)) return;
    this.visited.add(mark);
    this.things.add(thing);
    const go = (things: Iterable<Thing>, how: Use): void => {
      for (const other of things) this.visit(other, how, searchPath);
    };
    go(thing.needs, "named");
    if (use === "named") return;
    if (use === "alter" || use === "redefine" || use === "drop") return this.redefine(thing, use, go);

    if (thing.kind === "sequence") {
      this.read.add(thing);
      if (use !== "read") this.written.add(thing);
    } else if (thing.kind === "foreign table") {
      this.read.add(thing);
    } else if (holdsRows(thing)) {
      (use === "read" || use === "change" ? this.read : this.written).add(thing);
      go(thing.children, use);
      if (use !== "read") this.write(thing, use, go);
    } else if (thing.routine) {
      const { definition, searchPath: own } = thing.routine;
      if (!bodies.has(thing)) bodies.set(thing, mentionsOfBody(definition, this.parser));
      this.follow(bodies.get(thing) as Mentions, own ? namesIn(own) : searchPath);
    } else if (thing.kind === "view" && use !== "read") {
      const isReplaced = [...thing.parts].some(({ events = 0 }) => events & INSTEAD);
      this.write(thing, use, go);
      go([...thing.needs].filter(isRelation), isReplaced ? "read" : use);
      go([thing], "read");
    } else {
      // An expression's owner is no table that it reads.
      const used = [...thing.needs].filter((other) => other !== thing.owner);
      for (const other of [...used, ...(thing.kind === "type" ? thing.parts : [])]) {
        const writes = other.kind === "sequence" || (thing.kind === "rule" && isRelation(other));
        go([other], writes ? "change" : thing.kind === "type" && isRelation(other) ? "named" : "read");
      }
    }
  }

  private write(table: Thing, use: Use, go: (things: Iterable<Thing>, use: Use) => void): void {
    const empties = use !== "insert" && use !== "change";
    this.written.add(table);
    if (use !== "insert") this.losing.add(table);
    if (empties) this.emptied.add(table);
    go(
      [...table.needs].filter((other) => use === "refresh" || (!empties && !isRelation(other))),
      "read",
    );
    for (const holder of reach([table], ({ parents }) => parents)) {
      for (const part of holder.parts) {
        const fires = part.events === undefined ? !empties : (part.events & (EVENTS[use] ?? 0)) > 0;
        if (part.kind === "sequence") go([part], "change");
        else if (fires) go([part], "read");
      }
      for (const { foreignKey, owner } of holder.neededBy) {
        if (foreignKey?.target !== holder || !owner) continue;
        if (use === "empty with cascade") go([owner], use);
        else if (use === "change") go([owner], foreignKey.cascades ? "change" : "read");
      }
    }
  }

  private redefine(thing: Thing, use: Use, go: (things: Iterable<Thing>, use: Use) => void): void {
    this.redefined.add(thing);
    if (thing.owner) go([thing.owner], "redefine");
    if (use === "redefine") return;
    if (holdsRows(thing) || thing.kind === "sequence") {
      this.written.add(thing);
      (use === "drop" ? this.emptied : this.read).add(thing);
      go(thing.children, use);
    }
    // A schema takes its tables along, and a type its columns.
    if (thing.kind === "schema") go(thing.neededBy, use);
    if (thing.kind === "type") go([...thing.neededBy].filter(holdsRows), "alter");
  }
}

function isRelation({ key, kind }: Thing): boolean {
  return key.startsWith("pg_class") && kind !== "sequence";
}
