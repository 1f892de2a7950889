import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, Refusal } from "../../../errors";
import type { Session } from "../../../formats/database/dialect";
import type { CopyContext } from "../../server-copy";
import { Catalog, described, holdsRows, type Thing } from "./catalog";
import { Code, type Path } from "./code";
import { Footprint, type Sources } from "./footprint";
import { copyRows } from "./rows";
import { OWN_TABLE, type Scratch } from "./scratch";
import { errorNumber, quoted, rowsOf } from "./sql";

const UNKNOWN_COLUMN = 1054;
const OWN_ENGINE = /^(InnoDB|MyISAM|Aria|MEMORY|ARCHIVE|CSV)$/i;
/** Takes every value as it is: a key of 0, a date of zeros. */
const COPYING_MODE = "NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES";

/** The keys of the things for which each fact holds. */
export type Records = Record<"defined" | "filled" | "written" | "seen", Set<string>>;

export async function readRecords(folder: string): Promise<Records> {
  const text = await readFile(join(folder, "records.json"), "utf8").catch(() => "[]");
  const [defined, filled, written, seen] = JSON.parse(text) as (string[] | undefined)[];
  return {
    defined: new Set(defined),
    filled: new Set(filled),
    written: new Set(written),
    seen: new Set(seen),
  };
}

export function writeRecords(folder: string, { defined, filled, written, seen }: Records): Promise<void> {
  return writeFile(
    join(folder, "records.json"),
    JSON.stringify([defined, filled, written, seen].map((keys) => [...keys])),
  );
}

/** The copy's content. Its methods use one session of each server, and so must take turns. */
export class Mirror implements Sources {
  catalog = new Catalog();
  scratch?: Scratch;
  /** While it stays the same, a statement needs nothing that it did not need before. */
  generation = 0;
  hasDefined = false;
  private readonly definitions = new Map<string, Code>();
  private grants?: string[];

  constructor(
    private readonly original: Session,
    readonly source: Catalog,
    readonly records: Records,
    private readonly context: CopyContext,
  ) {}

  get catalogs(): Catalog[] {
    return [this.catalog, this.source];
  }

  readonly schemasFor = (name: string): string[] => [name, ...[this.scratch?.schemaOf(name) ?? []].flat()];

  readonly definitionOf = async (table: Thing): Promise<Code> => {
    const { key, schema, name } = table;
    const { scratch } = this;
    let code = this.definitions.get(key);
    if (code) return code;
    const [session, place] =
      scratch && this.catalog.things.has(key)
        ? [scratch.session, await scratch.placeOf(schema)]
        : [this.original, schema];
    code = new Code((await rowsOf(session, `SHOW CREATE TABLE ${quoted(place, name)}`))[0][1]);
    this.definitions.set(key, code);
    return code;
  };

  /** After a statement that may have changed definitions. What it made counts as written. */
  async readCatalog(scratch: Scratch): Promise<void> {
    this.catalog = await Catalog.read(scratch.session, (place) => scratch.schemaOf(place));
    this.definitions.clear();
    this.generation++;
    for (const { key, name, kind } of this.catalog.things.values()) {
      if (name === OWN_TABLE || kind === "trigger" || this.records.defined.has(key)) continue;
      for (const fact of ["defined", "filled", "written"] as const) this.records[fact].add(key);
    }
  }

  redirections(scratch: Scratch, code: Code): Promise<Map<number, string>> {
    return scratch.redirections(code, (schema, name) =>
      this.catalogs.some((catalog) => catalog.find(schema, name).length > 0),
    );
  }

  /** Leaves out the names that the server takes for columns or aliases: there, any other name does as well. */
  async tablesAmong(scratch: Scratch, code: Code, schema: string, loose: Footprint): Promise<Path[]> {
    const isSettled = [...loose.read].every((key) => this.records.filled.has(key));
    if (isSettled || !schema || !/^(select|with|\(|insert|replace|update|delete)$/.test(code.words[0]))
      return code.paths;
    for (const thing of loose.things.values()) {
      await this.define(scratch, thing).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
      });
    }
    await scratch.run(`USE ${quoted(await scratch.placeOf(schema))}`);
    const redirections = await this.redirections(scratch, code);
    const lone = code.paths.filter(
      (path) =>
        path.names.length === 1 && loose.candidates(path, schema).some(({ kind }) => kind !== "function"),
    );
    const others = new Set<string>();
    for (const name of new Set(lone.map(({ names }) => names[0]))) {
      const places = lone.flatMap(({ names, places }) => (names[0] === name ? places : []));
      const sql = code.with(
        new Map([...redirections, ...places.map((place) => [place, `${OWN_TABLE}_probe`] as const)]),
      );
      const fault = await scratch.session.describe(sql, []).then(() => UNKNOWN_COLUMN, errorNumber);
      if (fault === UNKNOWN_COLUMN) others.add(name);
    }
    return code.paths.filter(({ names }) => names.length > 1 || !others.has(names[0]));
  }

  async provide(scratch: Scratch, footprint: Footprint, needsRows: boolean): Promise<void> {
    const { records } = this;
    for (const thing of footprint.things.values()) await this.define(scratch, thing);
    if (!needsRows) return;
    for (const key of footprint.read) await this.fill(scratch, key, true);
    for (const key of footprint.written) {
      if (records.written.has(key) || (footprint.emptied.has(key) && !footprint.read.has(key))) continue;
      await this.noteWritten(key);
    }
  }

  /** Once a statement has emptied or dropped them. */
  async noteEmptied(scratch: Scratch, keys: Iterable<string>, areDropped: boolean): Promise<void> {
    for (const key of keys) {
      if (areDropped) this.records.filled.add(key);
      else await this.fill(scratch, key, false);
      await this.noteWritten(key);
    }
  }

  private async noteWritten(key: string): Promise<void> {
    this.records.written.add(key);
    this.generation++;
    const table = this.source.things.get(key);
    if (table?.kind === "sequence")
      this.context.remark(
        `The copy of ${described(table)} went on after the values that the server has reserved, which may give lower ones.`,
      );
    if (table?.kind !== "table") return;
    this.grants ??= (await rowsOf(this.original, "SHOW GRANTS")).flat();
    const seesTriggers = this.grants.some((grant) => {
      const [, rights = "", schema = "", name = ""] =
        /^GRANT (.*?) ON `?(.*?)`?\.`?(.*?)`? TO /.exec(grant.replaceAll("\\", "")) ?? [];
      return (
        /\b(ALL PRIVILEGES|TRIGGER)\b/.test(rights) &&
        ["*", table.schema].includes(schema) &&
        ["*", table.name].includes(name)
      );
    });
    if (!seesTriggers)
      this.context.remark(
        `The user lacks the right TRIGGER, which it takes to see the triggers of ${table.schema}. If its tables have any, they did not run.`,
      );
  }

  private async define(scratch: Scratch, { key }: Thing): Promise<void> {
    const thing = this.source.things.get(key);
    if (!thing || this.records.defined.has(key)) return;
    if (holdsRows(thing)) {
      if (!OWN_ENGINE.test(thing.engine))
        throw new Refusal(
          `The rehearsal needs ${described(thing)}, whose engine ${thing.engine} cannot be copied.`,
        );
      const sequences = (await this.definitionOf(thing)).paths.filter(({ use }) => use === "change");
      for (const needed of (
        await new Footprint(this).follow(sequences, thing.schema, "read")
      ).things.values())
        if (needed.kind === "sequence") await this.define(scratch, needed);
    }
    await this.create(scratch, thing);
    this.records.defined.add(key);
  }

  /** Its triggers come now, since making one later would wait for every transaction that has used the table. */
  private async fill(scratch: Scratch, key: string, withRows: boolean): Promise<void> {
    const table = this.source.things.get(key);
    if (!table || !holdsRows(table) || this.records.filled.has(key)) return;
    const place = await scratch.placeOf(table.schema);
    if (withRows) {
      this.records.seen.add(key);
      await scratch.run(`SET sql_mode = '${COPYING_MODE}'`);
      await copyRows(table, this.original, scratch.session, place, this.context).catch(
        async (error: unknown) => {
          this.context.signal.throwIfAborted();
          if (table.kind === "table") await scratch.run(`DELETE FROM ${quoted(place, table.name)}`);
          throw this.refusal(table, error);
        },
      );
    }
    for (const trigger of this.source.things.values())
      if (trigger.table === key) await this.create(scratch, trigger);
    this.records.filled.add(key);
  }

  private async create(scratch: Scratch, thing: Thing): Promise<void> {
    const { kind, schema, name } = thing;
    try {
      const word = holdsRows(thing) ? "TABLE" : kind;
      const [row] = await rowsOf(this.original, `SHOW CREATE ${word} ${quoted(schema, name)}`);
      const [mode, sql] = holdsRows(thing) || kind === "view" ? [COPYING_MODE, row[1]] : row.slice(1);
      if (!sql) throw new Error("the user may not see its code");
      const code = new Code(
        sql.replace(/ DEFINER=`[^`]*`(@`[^`]*`)?/, "").replace(/ (DATA|INDEX) DIRECTORY ?= ?'[^']*'/g, ""),
      );
      await scratch.run(`USE ${quoted(await scratch.placeOf(schema))}`);
      await scratch.run(`SET sql_mode = '${mode}'`);
      await scratch.run(code.with(await this.redirections(scratch, code)));
    } catch (error) {
      throw this.refusal(thing, error);
    }
  }

  private refusal(thing: Thing, error: unknown): Refusal {
    return new Refusal(
      `The rehearsal needs ${described(thing)}, which cannot be copied: ${messageOf(error)}`,
    );
  }
}
