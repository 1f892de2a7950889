import { messageOf, Refusal } from "../../../errors";
import type { Connection } from "../../../formats/database/dialect";
import { reach } from "../../../pipeline/graph";
import { errorCode } from "../../../system/file-errors";
import type { CopyContext } from "../../server-copy";
import { Catalog, described, holdsRows, type Thing } from "./catalog";
import { definitionOf } from "./definitions";
import { EXTENSIONS } from "./extensions";
import type { Footprint } from "./footprint";
import { asAdministrator, createExtension, type Host } from "./host";
import type { Original } from "./original";
import { type Fact, Records } from "./records";
import { RowCopier } from "./rows";
import { atomically, OWN_SCHEMA, rowsOf } from "./sql";
import { namesIn } from "./statement";
import { UNDO_LOG } from "./undo";

/** A step of copying. It runs in a transaction, with the settings of `PORTABLE_TEXT`. */
export type Copying = () => Promise<void>;

/** The key under which it is recorded that some definition has changed. */
const ANYTHING = "*";

/** The copy's content. Each definition and each table's rows come from the original when they are first needed. */
export class Mirror {
  readonly records: Records;
  catalog!: Catalog;
  private readonly rows: RowCopier;
  /** Made since the catalog was last read. */
  private made: Thing[] = [];
  private readonly hopeless = new Map<Thing, Refusal>();
  private readings = 0;

  constructor(
    private readonly original: Original,
    readonly source: Catalog,
    private readonly host: Host,
    private readonly context: CopyContext,
  ) {
    this.records = new Records(host.client);
    this.rows = new RowCopier(original, host, context);
  }

  /** While it stays the same, a statement needs nothing that it did not need before. */
  get generation(): number {
    return this.records.generation + this.readings;
  }

  readonly start: Copying = async () => {
    const { host, original } = this;
    const [[isNew]] = await rowsOf(host.client, `SELECT to_regclass('${OWN_SCHEMA}.records') IS NULL`);
    if (isNew !== "t") return this.reload();
    await host.client.query(`CREATE SCHEMA IF NOT EXISTS ${OWN_SCHEMA}; ${Records.TABLE}; ${UNDO_LOG}`);
    const extensions = original.facts.extensions.filter(({ name }) => EXTENSIONS.includes(name));
    for (const extension of extensions) {
      // What needs it is refused by name when its turn comes.
      const sql = asAdministrator(host, createExtension(extension));
      await atomically(host.client, true, () => host.client.query(sql)).then(
        () => (extension.name === "postgis" ? this.rows.copyReferenceSystems(extension.schema) : undefined),
        () => undefined,
      );
    }
    const schemas = ["public", ...extensions.map(({ schema }) => schema)];
    await this.define(
      schemas.flatMap((name) => this.source.find({ space: "schema", name }, [])),
      this.source.casts,
      original.connection,
    );
    for (const [cast, { message }] of this.hopeless)
      if (cast.kind === "cast")
        this.context.remark(
          `${message} Without ${described(cast)}, a statement may fail or convert otherwise.`,
        );
  };

  readonly reload: Copying = async () => {
    this.made = [];
    await this.records.load();
    await this.readCatalog();
  };

  readonly readCatalog: Copying = async () => {
    this.catalog = await Catalog.read(this.host.client, true);
    this.readings++;
  };

  originalOf(copy: Thing): Thing | undefined {
    return this.source.get(this.records.originalOf(copy.key));
  }

  copyOf(original: Thing): Thing | undefined {
    return this.catalog.get(this.records.all("defined").get(original.key));
  }

  /** Whether a statement with this footprint in the original would meet anything that has changed here. */
  affects({ read, things, names, readsCatalog, isDynamic }: Footprint): boolean {
    const { records } = this;
    const isNew = (copy: Thing): boolean => {
      const original = this.originalOf(copy);
      return original
        ? records.has("redefined", original.key) || copy.children.some(isNew)
        : copy.kind !== "collation";
    };
    return (
      [...read].some(({ key }) => records.has("written", key)) ||
      [...things].some(({ key }) => records.has("redefined", key)) ||
      [...read].some((table) => this.copyOf(table)?.children.some(isNew)) ||
      names.some(({ name, searchPath }) => this.catalog.find(name, searchPath).some(isNew)) ||
      ((readsCatalog || isDynamic) && records.has("redefined", ANYTHING)) ||
      (isDynamic && records.all("written").size > 0)
    );
  }

  /** The next step towards a copy that has all the definitions in the footprint, which may then be larger. */
  missingDefinitions(footprint: Footprint, connection: Connection): Copying | undefined {
    const { records, source } = this;
    const lacks = (thing: Thing): boolean => !records.has("defined", thing.key);
    const named = footprint.names.flatMap(({ name, searchPath }) => {
      const found = source.find(name, searchPath).filter((thing) => lacks(thing) || this.copyOf(thing));
      const schemas = searchPath.flatMap((schema) => source.find({ space: "schema", name: schema }, []));
      // An extension may only add to the functions or operators of a name that PostgreSQL has too.
      const wanted = /relation|type/.test(name.space)
        ? found.slice(0, 1)
        : found.filter(({ kind }) => kind !== "extension");
      return [...schemas, ...wanted].filter(lacks);
    });
    if (named.length > 0) return () => this.define(named, [], connection);

    const isOpen = footprint.isDynamic || footprint.readsCatalog;
    const everything = isOpen ? source.things.filter((thing) => thing.kind !== "collation") : [];
    const unarmed = this.without("armed", [...footprint.written, ...footprint.redefined]);
    const bare = this.without("surrounded", footprint.redefined);
    const optional = [...everything, ...reach(bare, ({ neededBy }) => neededBy)].filter(
      (thing) => lacks(thing) && !this.hopeless.has(thing),
    );
    if (unarmed.length + bare.length + optional.length === 0) return undefined;
    return async () => {
      const holders = [...reach(unarmed, ({ parents }) => parents)];
      const incoming = holders.flatMap(({ neededBy }) =>
        [...neededBy].filter(({ foreignKey }) => foreignKey),
      );
      const own = holders.flatMap(({ parts }) => [...parts].filter(isArmament));
      await this.define([...own, ...incoming], optional, connection);
      await records.add("armed", keysOf(unarmed));
      await records.add("surrounded", keysOf(bare));
    };
  }

  /** Also notes what the statement is about to change. What it empties is noted once it has done so. */
  missingRows(
    footprint: Pick<Footprint, "read" | "written" | "emptied">,
    connection: Connection,
  ): Copying | undefined {
    const { records } = this;
    const kept = [...footprint.written].filter(
      (thing) => !footprint.emptied.has(thing) || footprint.read.has(thing),
    );
    const tables = this.without("filled", [...footprint.read, ...kept]).filter(holdsRows);
    const written = this.without("written", kept);
    if (tables.length + written.length === 0) return undefined;
    return async () => {
      if (tables.length > 0) await this.rows.check(tables, connection);
      for (const table of tables) await this.rows.copy(table, this.copyOf(table) as Thing, connection);
      await records.add("filled", keysOf(tables));
      await records.add("written", keysOf(written));
    };
  }

  /** After a statement has run. Gives the keys of the tables that it emptied before they had their rows. */
  async note({
    emptied,
    redefined,
    written,
    defines,
  }: Pick<Footprint, "emptied" | "redefined" | "written" | "defines">): Promise<string[]> {
    const unfilled = keysOf(this.without("filled", emptied));
    await this.records.add("filled", unfilled);
    await this.records.add("written", keysOf(this.without("written", emptied)));
    // A new index or trigger does not change what reading a table gives.
    const changed = [...redefined].filter((thing) => !holdsRows(thing) || written.has(thing));
    if (defines)
      await this.records.add("redefined", [ANYTHING, ...keysOf(this.without("redefined", changed))]);
    return unfilled;
  }

  /** For SQL that was put together while it ran, and missed what could not be copied. */
  refusalFor(error: unknown): Refusal | undefined {
    if (!/^42(P01|883|704)$/.test(errorCode(error) ?? "")) return undefined;
    const words = namesIn(messageOf(error).replaceAll('"', " "));
    const missed = words.flatMap((name) => this.source.find({ space: "any", name }, this.source.schemas));
    return missed.flatMap((thing) => this.hopeless.get(thing) ?? [])[0];
  }

  /** The originals of those copies for which the fact does not hold yet. */
  private without(fact: Fact, copies: Iterable<Thing>): Thing[] {
    const originals = new Set([...copies].flatMap((copy) => this.originalOf(copy) ?? []));
    return [...originals].filter(({ key }) => !this.records.has(fact, key));
  }

  private async define(
    required: readonly Thing[],
    optional: readonly Thing[],
    connection: Connection,
  ): Promise<void> {
    this.made = [];
    for (const thing of required) await this.makeWhole(thing, connection);
    for (const thing of optional) await this.ifPossible(thing, () => this.makeWhole(thing, connection));
    await this.readCatalog();
    const nameOf = ({ kind, identity }: Thing): string => `${kind} ${identity}`;
    const copies = new Map(this.catalog.things.map((copy) => [nameOf(copy), copy.key]));
    await this.records.add(
      "defined",
      keysOf(this.made),
      this.made.map((thing) => copies.get(nameOf(thing)) ?? ""),
    );
  }

  /** Its parts come after all that it needs, since a default may call a function that needs the table. */
  private async makeWhole(first: Thing, connection: Connection): Promise<void> {
    const start = this.made.length;
    await this.make(first, connection);
    for (let index = start; index < this.made.length; index++) {
      const { parts, children } = this.made[index];
      for (const part of [...children, ...parts].filter((thing) => !isArmament(thing))) {
        const making = (): Promise<void> => this.make(part, connection);
        await (part.kind === "index" && !part.isUnique ? this.ifPossible(part, making) : making());
      }
    }
  }

  private async make(thing: Thing, connection: Connection): Promise<void> {
    const { host, context } = this;
    if (this.records.has("defined", thing.key) || this.made.includes(thing)) return;
    context.signal.throwIfAborted();
    this.made.push(thing);
    const refusal = (reason: string): Refusal =>
      new Refusal(`The rehearsal needs ${described(thing)}, which ${reason}.`);
    if (thing.kind === "foreign table") throw refusal("is on another server");
    for (const needed of thing.needs) await this.make(needed, connection);
    let sql = await this.original.read((server) => definitionOf(thing, server));
    if (sql === undefined) throw refusal("cannot be copied");
    // Its target may have no rows yet. Before PostgreSQL 18, a partitioned table's key must be checked at once.
    if (sql && thing.foreignKey && (host.isEmbedded || !thing.owner?.isPartitioned)) sql += " NOT VALID";
    if (holdsRows(thing)) context.progress(`Copying the definition of ${thing.identity}`);
    await host.client
      .query(/^(collation|cast)$/.test(thing.kind) ? asAdministrator(host, sql) : sql)
      .catch((error: unknown) => {
        throw errorCode(error) ? refusal(`cannot be copied: ${messageOf(error)}`) : error;
      });
    const guess = thing.kind === "sequence" ? await this.rows.position(thing, connection) : undefined;
    if (guess !== undefined) await this.records.add("guessed", [thing.key], [guess]);
  }

  private async ifPossible(thing: Thing, work: () => Promise<void>): Promise<void> {
    if (this.made.includes(thing)) return;
    const { length } = this.made;
    await atomically(this.host.client, true, work).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      this.made.length = length;
      this.hopeless.set(thing, error);
    });
  }
}

/** What matters only to a writer, and would bring other tables along. */
function isArmament({ kind, foreignKey }: Thing): boolean {
  return kind === "trigger" || kind === "rule" || foreignKey !== undefined;
}

function keysOf(things: readonly Thing[]): string[] {
  return things.map(({ key }) => key);
}
