// What may be otherwise on the server. Each is named only where it can change the rows at hand.
import type { CopyContext } from "../../server-copy";
import { holdsRows } from "./catalog";
import type { Footprint } from "./footprint";
import type { Original } from "./original";
import type { SharedConnection } from "./shared-connection";
import { rowsOf } from "./sql";
import type { Statement } from "./statement";

const ABOUT_THE_SERVER =
  /^(version|current_database|inet_(server|client)_\w+|pg_backend_pid|pg_(\w+_)?size|postgis_\w*version)$/;
/** GEOS and PROJ compute these, and their releases differ in digits and in the order of points. */
const COMPUTED_GEOMETRY =
  /^st_(transform|buffer|(unary)?union|intersection|(sym)?difference|makevalid|simplify\w+|(concave|convex)hull|pointonsurface|offsetcurve|voronoi\w+|linemerge|polygonize|subdivide|reduceprecision)$/;
/** How many different texts of a column are sorted by both. */
const SAMPLE = 20_000;

const TEXT_COLUMNS = `
  SELECT attrelid, quote_ident(attname), format('%s.%I', collnamespace::regnamespace, collname)
  FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation JOIN pg_type t ON t.oid = atttypid
  WHERE attrelid = ANY ($1) AND attnum > 0 AND typcategory = 'S' AND (attname = ANY ($2) OR '*' = ANY ($2))`;

export class Differences {
  private readonly said = new Set<string>();
  private readonly checkedFunctions = new Set<string>();
  /** Statements that sort. Their tables may get other texts until the session ends. */
  private readonly sorting = new Map<string, Footprint>();
  private readonly comparedAt = new Map<string, string>();

  constructor(
    private readonly original: Original,
    private readonly shared: SharedConnection,
    private readonly context: CopyContext,
  ) {}

  /** Before a statement first runs in the copy. */
  async consider(footprint: Footprint, { node }: Statement): Promise<void> {
    const { facts } = this.original;
    const { host, mirror } = this.shared;
    const release = Math.floor(facts.version / 10_000);
    const functions = footprint.names.flatMap(({ name, searchPath }) =>
      name.space === "function" && mirror.catalog.find(name, searchPath).length === 0 ? name.name : [],
    );
    const unchecked = [...new Set(functions)].filter((name) => !this.checkedFunctions.has(name));
    unchecked.forEach((name) => this.checkedFunctions.add(name));
    if ("MergeStmt" in node && release < 15)
      this.say(`MERGE ran in the copy, and PostgreSQL ${release} does not have it.`);
    const sorted = JSON.stringify([[...footprint.read].map(({ oid }) => oid), [...footprint.columns]]);
    if (footprint.orders && !this.sorting.has(sorted)) {
      this.sorting.set(sorted, footprint);
      await this.compareOrders(footprint);
    }
    if (unchecked.length === 0) return;

    const KNOWN = "SELECT DISTINCT proname FROM pg_proc WHERE proname = ANY ($1) AND oid < 16384";
    const onServer = (await this.original.rows(KNOWN, [unchecked])).flat();
    for (const name of (await rowsOf(host.client, KNOWN, [unchecked])).flat()) {
      if (onServer.includes(name)) continue;
      this.say(
        name === "extract"
          ? `EXTRACT gave a numeric in the copy, and gives a double precision on PostgreSQL ${release}.`
          : `The function ${name} ran in the copy, and PostgreSQL ${release} does not have it.`,
      );
    }
    for (const name of unchecked) {
      if (ABOUT_THE_SERVER.test(name))
        this.say(`The function ${name} gave the copy's answer, not the server's.`);
      const postgis = facts.extensions.find((extension) => extension.name === "postgis");
      if (postgis && host.isEmbedded && COMPUTED_GEOMETRY.test(name))
        this.say(
          `The function ${name} ran on the embedded PostGIS. The server's ${postgis.version} may give other digits or another order of points.`,
        );
    }
  }

  /** After a statement has changed definitions. Copies of event triggers would also fire for our own copying. */
  noteDefinition(): void {
    for (const name of this.original.facts.eventTriggers)
      this.say(
        `Definitions were changed without the server's event trigger ${name}, which may write rows for that, or forbid it.`,
      );
  }

  /** When a session ends. */
  async review(): Promise<void> {
    const { host, mirror } = this.shared;
    for (const footprint of this.sorting.values()) await this.compareOrders(footprint);
    this.sorting.clear();
    for (const [key, start] of mirror.records.all("guessed")) {
      const sequence = mirror.source.get(key);
      const copy = sequence && mirror.copyOf(sequence);
      if (!copy || this.said.has(key)) continue;
      const [[last]] = await rowsOf<[string | null]>(host.client, "SELECT pg_sequence_last_value($1)", [
        copy.oid,
      ]);
      if ((last ?? "") === start) continue;
      const from = start ? `after ${start}, the largest value in use` : "from its start";
      this.say(
        `The sequence ${sequence.identity} may not be read, so its copy went on ${from}. The server may give other numbers.`,
        key,
      );
    }
  }

  /** The server sorts the copy's texts, as a query's parameter. */
  private async compareOrders({ read, columns }: Footprint): Promise<void> {
    const { host, mirror } = this.shared;
    const tables = [...read].filter((table) => holdsRows(table) && mirror.catalog.get(table.key));
    const { datcollate, datlocprovider = "c" } = this.original.facts.locale;
    const isBytewise = host.isEmbedded && datlocprovider === "c" && /^(C|POSIX)\b/.test(datcollate ?? "");
    for (const [oid, column, collation] of await rowsOf(host.client, TEXT_COLUMNS, [
      tables.map(({ oid }) => oid),
      [...columns],
    ])) {
      const table = mirror.catalog.get(`pg_class:${oid}`)?.identity;
      const key = `${table}.${column}`;
      if (this.said.has(key) || /\."C"$/.test(collation) || (isBytewise && collation.endsWith('."default"')))
        continue;
      const [[texts]] = await rowsOf<[string | null]>(
        host.client,
        `SELECT array_agg(t ORDER BY t) FROM (SELECT DISTINCT ${column}::text AS t FROM ${table} WHERE ${column} IS NOT NULL LIMIT ${SAMPLE}) s`,
      );
      if (!texts || this.comparedAt.get(key) === texts) continue;
      this.comparedAt.set(key, texts);
      const sql = `SELECT true FROM (SELECT t, lag(t) OVER (ORDER BY n) AS before FROM unnest($1::text[]) WITH ORDINALITY u (t, n)) s
        WHERE before > t COLLATE ${collation} LIMIT 1`;
      // The server lacks a collation that the rehearsal has made.
      const faults = await this.original.rows(sql, [texts]).catch(() => []);
      if (faults.length > 0)
        this.say(
          `The server sorts some texts of ${key} otherwise than the copy, which lacks its collation. Their order and comparisons may differ.`,
          key,
        );
    }
  }

  private say(text: string, key = text): void {
    if (!this.said.has(key)) this.context.remark(text);
    this.said.add(key);
  }
}
