import { Refusal } from "../../../errors";
import type { Connection, OpenOptions, Parameter, Result, Session } from "../../../formats/database/dialect";
import { variationOfSql } from "../../../formats/database/varying-queries";
import { whyQueryWrites } from "../../../formats/database/writing-queries";
import type { Field } from "../../../values/field";
import { described } from "./catalog";
import { Code } from "./code";
import { Footprint } from "./footprint";
import type { Mirror } from "./mirror";
import type { Scratch } from "./scratch";
import { errorNumber, quoted, rowsOf } from "./sql";

/** What the sessions of one server share. */
export interface SessionHome {
  readonly mirror: Mirror;
  isProvable: boolean;
  /** Only in a turn. */
  scratch(): Promise<Scratch>;
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  remark(text: string): void;
}

/** Where a statement runs, and as what. */
interface Route {
  readonly generation: number;
  readonly hasRows: boolean;
  readonly sql: string;
  /** Absent if it goes to the real server. */
  readonly footprint?: Footprint;
  readonly code: Code;
}

const RUNS =
  /^(select|with|\(|values|table|insert|replace|update|delete|truncate|create|alter|drop|rename|call|do|set|begin|start|commit|rollback|savepoint|release|if|for|while|case|show|describe|desc|explain)$/;
/** They change no rows. With only one rehearsal on it, the copy needs no locks. */
const NO_EFFECT = /^(grant|revoke|analyze|optimize|check|lock|unlock)$/;
const CONTROL = /^(begin( work)?$|start transaction|commit|rollback|savepoint|release)/;
const DEFINES = /\b(create|alter|drop|rename|call)\b/;
/** Their answer depends on the session's earlier statements, or they take a lock. */
const NEEDS_THE_SESSION =
  /(?<!@ )@ (?!@)|\b(last_insert_id|row_count|found_rows|get_lock|release_lock|lastval) \(|\block in share mode\b/;
const ABOUT_THE_SERVER =
  /\b(database|schema|version|(current_|session_|system_)?user|connection_id) \(|\bcurrent_user\b/;
const VARIABLES = [
  "sql_mode",
  "time_zone",
  "collation_connection",
  "lc_time_names",
  "default_storage_engine",
];
const NUMBERS = [
  "div_precision_increment",
  "group_concat_max_len",
  "auto_increment_increment",
  "auto_increment_offset",
  "default_week_format",
];
const NO_SUCH_ROUTINE = 1305;

/** Sends each statement to the scratch database, or to the real server if it only reads what is the same in both. */
export class RehearsedSession implements Session {
  private readonly routes = new Map<string, Route>();
  /** The SET and USE statements that hold for the real server too. */
  private readonly setup: string[] = [];
  /** What waits for a session on the scratch database. */
  private readonly waiting: string[] = [];
  private readonly temporaries = new Set<string>();
  private schema: string;
  private real?: Session;
  private local?: Session;
  private escapes = true;

  constructor(
    private readonly home: SessionHome,
    private readonly connection: Connection,
    private readonly options: OpenOptions,
  ) {
    this.schema = connection.database;
  }

  async start(): Promise<void> {
    for (const sql of this.connection.setup) await this.execute(sql, []);
  }

  describe(sql: string, parameters: readonly Parameter[]): Promise<Field[]> {
    return this.routed(sql, false, (session, text) => session.describe(text, parameters));
  }

  async *query(
    sql: string,
    parameters: readonly Parameter[],
    limit: number,
    isPrepared: boolean,
  ): AsyncGenerator<Result> {
    const route = await this.routeOf(sql, true);
    const session = await (route.footprint ? this.copy() : this.server());
    try {
      yield* session.query(route.sql, parameters, limit, isPrepared);
    } catch (error) {
      throw this.explained(error, route);
    } finally {
      await this.noteDefinitions(route);
    }
  }

  async execute(sql: string, parameters: readonly Parameter[]): Promise<number> {
    const code = this.routes.get(sql)?.code ?? new Code(sql);
    const [word] = code.words;
    if (NO_EFFECT.test(word)) return 0;
    if (word === "use") return this.use(code).then(() => 0);
    if (!this.local && code.has(CONTROL)) {
      this.waiting.push(sql);
      return 0;
    }
    const isSetting =
      word === "set" &&
      this.connection.dialect.harmlessSetup.test(sql.trimStart()) &&
      !code.has(/\(|(?<!@ )@ (?!@)|\btransaction\b/);
    if (!isSetting || code.obstacle)
      return this.routed(sql, true, (session, text) => session.execute(text, parameters));
    await this.real?.close();
    this.real = undefined;
    this.setup.push(sql);
    if (this.local) await this.adopt(this.local, sql);
    else this.waiting.push(sql);
    return 0;
  }

  insertForKey(sql: string, parameters: readonly Parameter[]): Promise<bigint | null> {
    return this.routed(sql, true, (session, text) => session.insertForKey(text, parameters));
  }

  async cancel(): Promise<void> {
    await Promise.all([this.real?.cancel(), this.local?.cancel()]);
  }

  async close(): Promise<void> {
    await Promise.all([this.real?.close(), this.local?.close()]);
  }

  private async routed<T>(
    sql: string,
    needsRows: boolean,
    work: (session: Session, sql: string) => Promise<T>,
  ): Promise<T> {
    const route = await this.routeOf(sql, needsRows);
    const { footprint, code } = route;
    if (!footprint) return work(await this.server(), sql);
    const { home } = this;
    const local = await this.copy();
    try {
      const result = await work(local, route.sql);
      if (needsRows && footprint.emptied.size > 0)
        await home.inTurn(async () =>
          home.mirror.noteEmptied(await home.scratch(), footprint.emptied, code.words[0] === "drop"),
        );
      if (needsRows && code.words.includes("sql_mode")) await this.adopt(local);
      return result;
    } catch (error) {
      throw this.explained(error, route);
    } finally {
      if (needsRows) await this.noteDefinitions(route);
    }
  }

  private async noteDefinitions({ code, footprint }: Route): Promise<void> {
    const { home } = this;
    if (!footprint || !DEFINES.test(code.words[0])) return;
    home.mirror.hasDefined ||= code.words[0] !== "call";
    await home.inTurn(async () => home.mirror.readCatalog(await home.scratch()));
  }

  private async routeOf(sql: string, needsRows: boolean): Promise<Route> {
    const known = this.routes.get(sql);
    if (known?.generation === this.home.mirror.generation && (known.hasRows || !needsRows)) return known;
    const code = known?.code ?? new Code(sql);
    if (code.sql.includes("\\") && !this.local) await this.adopt(await this.server());
    const route = await this.home.inTurn(async () => {
      const place = await this.placed(code, needsRows);
      return { code, hasRows: needsRows, generation: this.home.mirror.generation, ...place };
    });
    if (this.routes.size > 200) this.routes.clear();
    this.routes.set(sql, route);
    return route;
  }

  private async placed(code: Code, needsRows: boolean): Promise<Pick<Route, "sql" | "footprint">> {
    const { home, schema } = this;
    const { mirror } = home;
    const { written, seen } = mirror.records;
    const isTemporary = ({ names }: { names: string[] }): boolean =>
      this.temporaries.has(names[names.length - 1].toLowerCase());
    const created = /^create (or replace )?temporary table (if not exists )?/.exec(code.words.join(" "))?.[0];
    const temporary = created && code.paths[created.trim().split(" ").length];
    if (temporary && needsRows)
      this.temporaries.add(temporary.names[temporary.names.length - 1].toLowerCase());
    const readsCatalog = code.has(/^(show|describe|desc)\b|\binformation_schema\b/);
    const isBound =
      whyQueryWrites(code.sql, this.connection.dialect) !== undefined ||
      code.has(NEEDS_THE_SESSION) ||
      code.paths.some(isTemporary) ||
      (readsCatalog && mirror.hasDefined);
    const isAffected = ({ things, written: own }: Footprint): boolean =>
      own.size > 0 || [...things.keys()].some((key) => written.has(key));
    const footprintOf = (paths: Code["paths"]): Promise<Footprint> =>
      new Footprint(mirror).follow(
        paths.filter((path) => !isTemporary(path)),
        schema,
      );

    let footprint = await footprintOf(code.paths);
    if (isBound || isAffected(footprint)) {
      this.requireRehearsable(code);
      footprint = await footprintOf(await mirror.tablesAmong(await home.scratch(), code, schema, footprint));
    }
    const { opaque, refusal } = footprint;
    if (opaque && (isBound || written.size > 0))
      throw new Refusal(
        `The rehearsal needs to know what ${described(opaque)} reaches, and the user may not see its code.`,
      );
    if (!isBound && !isAffected(footprint)) {
      for (const key of footprint.read) seen.add(key);
      if (opaque || readsCatalog || variationOfSql(code.sql, "mysql")) home.isProvable = false;
      return { sql: code.sql };
    }
    if (refusal) throw refusal;
    const scratch = await home.scratch();
    const sql = code.with(await mirror.redirections(scratch, code));
    await mirror.provide(scratch, footprint, needsRows);
    if (code.has(ABOUT_THE_SERVER))
      home.remark(
        "A statement asked for the database, the user or the version, and got those of the scratch database.",
      );
    return { sql, footprint };
  }

  private requireRehearsable(code: Code): void {
    const [word = ""] = code.words;
    const obstacle =
      code.obstacle ??
      (!RUNS.test(word) || (word === "start" && !code.has(CONTROL))
        ? `The statement ${word.toUpperCase()}`
        : undefined) ??
      (code.has(/\/ \* m? ?!/) ? "A comment that the server runs (/*! … */)" : undefined) ??
      (code.has(/^show\b.*\b(from|in)\b/) ? "SHOW with FROM" : undefined) ??
      (!this.escapes && code.sql.includes("\\") ? "A backslash under NO_BACKSLASH_ESCAPES" : undefined);
    if (obstacle) throw new Refusal(`${obstacle} cannot be rehearsed.`);
  }

  private async use(code: Code): Promise<void> {
    const { home } = this;
    await this.real?.close();
    this.real = undefined;
    this.setup.push(code.sql);
    await this.server().catch((error: unknown) => {
      this.setup.pop();
      throw error;
    });
    this.schema = code.paths[1].names[0];
    this.routes.clear();
    await this.local?.execute(
      `USE ${quoted(await home.inTurn(async () => (await home.scratch()).placeOf(this.schema)))}`,
      [],
    );
  }

  private async server(): Promise<Session> {
    const { connection, setup } = this;
    return (this.real ??= await connection.dialect.open(
      { ...connection, setup },
      { ...this.options, access: "read" },
    ));
  }

  /** A session on the scratch database, set up as the real server would. */
  private async copy(): Promise<Session> {
    if (this.local) return this.local;
    const { home, connection } = this;
    const scratch = await home.inTurn(() => home.scratch());
    const { host, port, user, password } = scratch.connection;
    const database = this.schema ? await home.inTurn(() => scratch.placeOf(this.schema)) : "";
    // The way to the server is the scratch connection's, and how values are read is the real one's.
    const isOfTheWay = ([name]: [string, string]): boolean => /ssl|certificate|user|password/.test(name);
    const options = new Map([
      ...[...connection.options].filter((item) => !isOfTheWay(item)),
      ...[...scratch.connection.options].filter(isOfTheWay),
    ]);
    const zones = "@@system_time_zone, TIME_FORMAT(TIMEDIFF(NOW(), UTC_TIMESTAMP()), '%H:%i')";
    const [[system, offset, ...values]] = await rowsOf(
      await this.server(),
      `SELECT ${zones}, @@${[...VARIABLES, ...NUMBERS].join(", @@")}`,
    );
    const [[ownSystem]] = await home.inTurn(() => rowsOf(scratch.session, "SELECT @@system_time_zone"));
    if (values[1] === "SYSTEM" && system !== ownSystem) {
      values[1] = offset.replace(/^(?!-)/, "+");
      if (!/^(UTC|GMT)$/.test(system))
        home.remark(
          `The scratch server is not in the time zone ${system}. It used ${values[1]} for TIMESTAMP columns, whatever the season.`,
        );
    }
    const settings = [...VARIABLES, ...NUMBERS].map(
      (name, index) => `${name} = ${index < VARIABLES.length ? `'${values[index]}'` : values[index]}`,
    );
    // With a snapshot, a transaction would miss the rows of a table that is copied after its start.
    const setup = [`SET ${settings.join()}`, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"];
    const access = this.options.access === "write" ? "write" : "read beside writers";
    const local = await connection.dialect.open(
      { ...connection, host, port, user, password, database, options, setup },
      { access },
    );
    this.local = local;
    for (const sql of this.waiting.splice(0)) await local.execute(sql, []);
    await this.adopt(local);
    return local;
  }

  /** Finds out how the server now reads a string, which decides what is a name in a statement. */
  private async adopt(local: Session, setting?: string): Promise<void> {
    if (setting) await local.execute(setting, []);
    this.escapes = !(await rowsOf(local, "SELECT @@sql_mode"))[0][0].includes("NO_BACKSLASH_ESCAPES");
    this.routes.clear();
  }

  private explained(error: unknown, { footprint }: Route): unknown {
    if (!footprint || errorNumber(error) !== NO_SUCH_ROUTINE || /SAVEPOINT/.test(String(error))) return error;
    return new Refusal(
      `${(error as Error).message}, or the user may not see it, so that it cannot be copied.`,
    );
  }
}
