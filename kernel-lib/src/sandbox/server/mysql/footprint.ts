import { Refusal } from "../../../errors";
import { type Catalog, described, holdsRows, type Thing } from "./catalog";
import { Code, type Path, type Use } from "./code";

export interface Sources {
  /** The copy's first, then the real server's. */
  readonly catalogs: readonly Catalog[];
  /** The schemas that a name may stand for, since the copy's own code has the names of scratch databases. */
  schemasFor(name: string): string[];
  /** Its CREATE TABLE. */
  definitionOf(table: Thing): Promise<Code>;
}

/** All that a statement may reach, through views, routines, triggers and foreign keys. */
export class Footprint {
  /** By key, each after what it needs. */
  readonly things = new Map<string, Thing>();
  /** The keys of the tables that need their rows. */
  readonly read = new Set<string>();
  readonly written = new Set<string>();
  /** Emptied or dropped. */
  readonly emptied = new Set<string>();
  /** A view or routine whose code the user may not see. */
  opaque?: Thing;
  refusal?: Refusal;
  private readonly visited = new Set<string>();

  constructor(private readonly sources: Sources) {}

  /** What a path may name. */
  candidates({ names, mayBeRoutine }: Path, schema: string): Thing[] {
    const { catalogs, schemasFor } = this.sources;
    const readings = [
      [schema, names[0]],
      ...(names.length > 1 ? schemasFor(names[0]).map((own) => [own, names[1]]) : []),
    ];
    // A column's table is named elsewhere in the statement too.
    const found = readings
      .slice(Number(names.length > 1))
      .flatMap(([own, name]) => catalogs.flatMap((catalog) => catalog.find(own, name)));
    return found.filter(
      ({ kind, key }, index) =>
        (mayBeRoutine || !/function|procedure/.test(kind)) &&
        found.findIndex((other) => other.key === key) === index,
    );
  }

  async follow(paths: readonly Path[], schema: string, use?: Use): Promise<this> {
    for (const path of paths)
      for (const thing of this.candidates(path, schema)) await this.visit(thing, use ?? path.use);
    return this;
  }

  private async visit(thing: Thing, use: Use | "named"): Promise<void> {
    const { key, kind, schema } = thing;
    if (this.visited.has(use + key)) return;
    this.visited.add(use + key);
    if (use !== "read" && use !== "named" && (kind !== "view" || /alter|drop/.test(use)))
      this.written.add(key);
    if (holdsRows(thing)) await this.visitTable(thing, use);
    else if (thing.table && use === "alter") await this.visitKey(thing.table, use);
    else {
      const code = new Code(thing.text);
      if (!thing.text) this.opaque ??= thing;
      if (code.obstacle)
        this.refusal ??= new Refusal(`${code.obstacle} in ${described(thing)} cannot be rehearsed.`);
      // The server keeps a view with the schema before each table, so a lone name is an alias.
      const paths = code.paths.filter(({ names }) => kind !== "view" || names.length > 1);
      await this.follow(
        paths,
        schema,
        kind === "view" && /insert|change/.test(use) ? (use as Use) : undefined,
      );
    }
    if (kind !== "trigger") this.things.set(key, thing);
  }

  private async visitTable(table: Thing, use: Use | "named"): Promise<void> {
    const { catalogs, definitionOf } = this.sources;
    const { key, schema } = table;
    if (use === "empty" || use === "drop") this.emptied.add(key);
    else if (use !== "named") this.read.add(key);
    if (use === "read" || use === "named") return;
    const changesRows = use === "insert" || use === "change";
    for (const { child, parent } of catalogs.flatMap(({ foreignKeys }) => foreignKeys)) {
      if (child === key) await this.visitKey(parent, changesRows ? "read" : "named");
      const dependant = parent === key ? this.get(child) : undefined;
      if (!dependant) continue;
      const cascades = use === "change" && (await definitionOf(dependant)).has(/\b(cascade|set null)\b/);
      await this.visit(dependant, cascades ? "change" : use === "change" ? "read" : "named");
    }
    if (!changesRows) return;
    const defaults = (await definitionOf(table)).paths.filter((path) => path.use === "change");
    await this.follow(defaults, schema);
    for (const thing of catalogs.flatMap(({ things }) => [...things.values()]))
      if (thing.table === key) await this.visit(thing, "read");
  }

  private async visitKey(key: string, use: Use | "named"): Promise<void> {
    const thing = this.get(key);
    if (thing) await this.visit(thing, use);
  }

  private get(key: string): Thing | undefined {
    return this.sources.catalogs.map(({ things }) => things.get(key)).find(Boolean);
  }
}
