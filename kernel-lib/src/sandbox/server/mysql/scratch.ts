import { createHash, randomUUID } from "node:crypto";
import { messageOf, Refusal } from "../../../errors";
import type { Connection, Session } from "../../../formats/database/dialect";
import { claimScratch } from "../scratch-claim";
import { Catalog } from "./catalog";
import type { Code } from "./code";
import { quoted, rowsOf, SYSTEM_SCHEMAS } from "./sql";

/** Its comment is the mark. Its rows say which database stands in for which schema. */
export const OWN_TABLE = "hop_inspector_scratch";

/** The user's scratch database, and one beside it for each further schema that is needed. */
export class Scratch {
  /** By the schema's name on the real server. */
  private readonly places = new Map<string, string>();
  /** All schemas of both servers, by their names in lower case. A statement must reach none of them. */
  private readonly schemas = new Map<string, string>();
  /** What the scratch user sees of the scratch server, which may be the real one. */
  private surroundings!: Catalog;
  private release?: (keep: boolean) => Promise<void>;
  isOnRealServer = false;

  private constructor(
    readonly connection: Connection,
    /** For work of our own. */
    readonly session: Session,
    private readonly original: Session,
  ) {}

  static async open(
    connection: Connection,
    real: readonly Connection[],
    original: Session,
    folder: string,
  ): Promise<Scratch> {
    if (!connection.database)
      throw new Refusal(`The scratch connection "${connection.name}" names no database.`);
    const session = await connection.dialect.open({ ...connection, setup: [] }, { access: "write" });
    const scratch = new Scratch(connection, session, original);
    try {
      await scratch.claim(real, folder);
      return scratch;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Also for each later connection to the real server. */
  requireApartFrom({ database }: Connection): void {
    if (this.isOnRealServer && database.toLowerCase() === this.connection.database.toLowerCase())
      throw new Refusal(
        `The scratch database "${this.connection.name}" is the real database. Name an empty one.`,
      );
  }

  isSchema(name: string): boolean {
    return this.schemas.has(name.toLowerCase());
  }

  schemaOf(place: string): string | undefined {
    return [...this.places].find(([, own]) => own.toLowerCase() === place.toLowerCase())?.[0];
  }

  /** The database that stands in for a schema. It has the schema's collation. */
  async placeOf(given: string): Promise<string> {
    const schema = this.schemas.get(given.toLowerCase()) ?? given;
    const known = this.places.get(schema);
    if (known) return known;
    const { database, name } = this.connection;
    const sql = "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = ?";
    const [[collation] = []] = await rowsOf(this.original, sql, schema);
    const place =
      this.places.size === 0 ? database : `${database.slice(0, 40)}_hop_${digest(`${database}.${schema}`)}`;
    // A schema that the real server lacks must be missing here too.
    if (!collation) return `missing_${digest(schema)}`;
    try {
      if (place !== database && (await rowsOf(this.session, sql, place)).length > 0)
        throw new Error("it is there already");
      const values = [schema, place].map((value) => ({ kind: "text" as const, value }));
      await this.session.execute(`INSERT INTO ${this.ownTable} VALUES (?, ?)`, values);
      await this.run(
        `${place === database ? "ALTER" : "CREATE"} DATABASE ${quoted(place)} COLLATE ${quoted(collation)}`,
      );
    } catch (error) {
      throw new Refusal(
        `The schema ${schema} needs the database ${place} of "${name}", which cannot be set up: ${messageOf(error)}.`,
      );
    }
    this.places.set(schema, place);
    return place;
  }

  /** The names that take the place of each schema in the code. `exists` knows the tables and routines of the rehearsal. */
  async redirections(
    code: Code,
    exists: (schema: string, name: string) => boolean,
  ): Promise<Map<number, string>> {
    const lastNames = new Set(code.paths.map(({ names }) => names[names.length - 1].toLowerCase()));
    const redirections = new Map<number, string>();
    for (const { names, places, use } of code.paths) {
      const [schema, name] = names;
      if (names.length < 2 || !this.isSchema(schema)) continue;
      if (SYSTEM_SCHEMAS.includes(schema.toLowerCase()))
        throw new Refusal(
          `A statement on ${schema} cannot be rehearsed once it depends on what was written.`,
        );
      // A table or an alias may be named like a schema. Left as it is, such a column can reach nothing.
      const mayBeColumn = names.length === 2 && lastNames.has(schema.toLowerCase()) && use !== "alter";
      if (mayBeColumn && !exists(schema, name) && this.surroundings.find(schema, name).length === 0) continue;
      redirections.set(places[0], await this.placeOf(schema));
    }
    return redirections;
  }

  run(sql: string): Promise<number> {
    return this.session.execute(sql, []);
  }

  async close(keep: boolean): Promise<void> {
    await this.release?.(keep).finally(() => this.session.close());
  }

  private get ownTable(): string {
    return quoted(this.connection.database, OWN_TABLE);
  }

  private async claim(real: readonly Connection[], folder: string): Promise<void> {
    const { session, original, connection } = this;
    const { database } = connection;
    // Names and addresses can differ for one server, so the real one is asked whether it sees a lock taken here.
    const probe = randomUUID();
    await rowsOf(session, "SELECT GET_LOCK(?, 0)", probe);
    this.isOnRealServer = (await rowsOf(original, "SELECT IS_USED_LOCK(?)", probe))[0][0] !== "";
    real.forEach((other) => this.requireApartFrom(other));
    await this.run("SET foreign_key_checks = 0, lock_wait_timeout = 30, time_zone = '+00:00'");
    const content = async (): Promise<{ kind: string; name: string }[]> => [
      ...(await Catalog.read(session, (name) => (name === database ? name : undefined))).things.values(),
    ];
    const places = (): Promise<string[][]> => rowsOf(session, `SELECT * FROM ${this.ownTable}`);
    this.release = await claimScratch(connection, folder, {
      lock: async () =>
        (
          await rowsOf(session, "SELECT GET_LOCK(?, 0)", `${OWN_TABLE} ${digest(database.toLowerCase())}`)
        )[0][0] === "1",
      content: async () => (await content()).map(({ kind, name }) => `${kind} ${name}`)[0],
      async readMark() {
        const sql =
          "SELECT table_comment FROM information_schema.tables WHERE table_schema = ? AND table_name = ?";
        return (await rowsOf(session, sql, database, OWN_TABLE))[0]?.[0];
      },
      writeMark: async (mark) => {
        const comment = `COMMENT '${mark.replaceAll("'", "''")}'`;
        await this.run(
          `CREATE TABLE IF NOT EXISTS ${this.ownTable} (original text, copy text) CHARSET utf8mb4 ${comment}`,
        );
        await this.run(`ALTER TABLE ${this.ownTable} ${comment}`);
      },
      empty: async () => {
        await this.run("SET sql_mode = ''");
        for (const [, place] of await places())
          if (place !== database) await this.run(`DROP DATABASE IF EXISTS ${quoted(place)}`);
        for (const { kind, name } of await content())
          if (name !== OWN_TABLE && kind !== "trigger")
            await this.run(`DROP ${kind} IF EXISTS ${quoted(database, name)}`);
        await this.run(`DROP TABLE ${this.ownTable}`);
      },
    });
    for (const [schema, place] of await places()) this.places.set(schema, place);
    this.surroundings = await Catalog.read(session);
    const sql = "SELECT schema_name FROM information_schema.schemata";
    for (const name of [
      ...SYSTEM_SCHEMAS,
      ...(await rowsOf(session, sql)).flat(),
      ...(await rowsOf(original, sql)).flat(),
    ])
      this.schemas.set(name.toLowerCase(), name);
    if (real[0].database) await this.placeOf(real[0].database);
  }
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
