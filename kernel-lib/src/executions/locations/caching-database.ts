import { isDeepStrictEqual } from "node:util";
import { chunksOf } from "../../collections";
import { InspectorError, messageOf } from "../../errors";
import type { Connection, Parameter } from "../../formats/database/dialect";
import { binder } from "../../formats/database/parameters";
import { wallTimeOf } from "../../values/dates/time-zone";
import type { Field } from "../../values/field";
import { Timestamp } from "../../values/timestamp";
import type { Row, Value } from "../../values/value";
import type { EntryStore } from "../caching/caching-backend";
import { durationOf, entryDocument, merged, outlinesOf, updateTimeOf } from "../caching/entries";
import { columnText, filterConditions, type SqlClause, wallTimeParameter } from "../database/conditions";
import { connectionOf, DatabaseLink } from "../database/link";
import { ExecutionsTable, OPTIONAL_COLUMNS } from "../database/table";
import { type CacheEntry, entryShape, newState, noteIn, progressShape, readDocument } from "../documents";
import { type Outline, restOf, type Stretch, type StretchRequest, wallTimeBounds } from "../listing";
import type { Settings } from "../settings";

/** The position of a run that has no start date. */
const UNDATED = 0;
const START = "execution_start_date";
/** Entries are large. */
const ENTRIES_PER_QUERY = 25;
const IDS_PER_QUERY = 250;

/** Hop's Caching Database location: one row for each pipeline or workflow, in a table that the user makes. */
export class DatabaseEntries implements EntryStore {
  private readonly connection: Connection;
  private readonly table: ExecutionsTable;
  private readonly reader: DatabaseLink;
  private readonly writer: DatabaseLink;
  private described?: ReadonlyMap<string, Field>;

  constructor(private readonly settings: Settings) {
    const connection = (this.connection = connectionOf(settings));
    this.table = new ExecutionsTable(
      connection,
      settings.text("schemaName"),
      settings.text("tableName") || "hop_executions",
    );
    this.reader = new DatabaseLink(connection, "read beside writers", settings.timeoutMillis);
    this.writer = new DatabaseLink(connection, "write", settings.timeoutMillis);
  }

  ddl(): string {
    return this.table.ddl();
  }

  async load(id: string): Promise<CacheEntry | undefined> {
    // MySQL finds an id in any case.
    const row = (await this.entryRows([id])).find(([found]) => found === id);
    return row && entryOf(row);
  }

  async save(entry: CacheEntry, stored: CacheEntry | undefined): Promise<void> {
    const columns = await this.columns();
    const { execution, executionState: state, childExecutionStates, childExecutionData } = entry;
    const { timeZone } = this.settings;
    const date = (instant: number | null = null): Parameter =>
      wallTimeParameter(instant && wallTimeOf(instant, timeZone));
    const json = (content: object | null): Parameter => ({
      kind: "text",
      value: content && JSON.stringify(content),
    });
    // The first and the last state go into `json`, which is all that an older Hop reads.
    const isProgress =
      columns.has("state_json") &&
      stored?.executionState &&
      !state?.executionEndDate &&
      isDeepStrictEqual([stored.execution, stored.childExecutions], [execution, entry.childExecutions]);
    const values = Object.entries<Parameter>({
      name: columnText("name", entry.name),
      execution_type: columnText("execution_type", execution.executionType),
      parent_id: columnText("parent_id", execution.parentId),
      registration_date: date(execution.registrationDate),
      [START]: date(execution.executionStartDate),
      execution_end_date: date(state?.executionEndDate),
      failed: binder({ name: "failed", type: "Boolean" }, this.connection)(state && state.failed),
      status_description: columnText("status_description", state?.statusDescription),
      duration_ms: { kind: "integer", value: BigInt(Math.round(durationOf(entry))) },
      project_id: columnText("project_id", entry.projectId),
      state_json: json(
        isProgress ? { executionState: state, childExecutionStates, childExecutionData } : null,
      ),
      ...(!isProgress && { json: json(entryDocument(entry, timeZone)) }),
    }).filter(([name]) => columns.has(name) || !OPTIONAL_COLUMNS.some((optional) => optional === name));

    const names = values.map(([name]) => this.table.column(name));
    const [table, id] = [this.table.quoted, this.table.column("id")];
    const sql = stored
      ? `UPDATE ${table} SET ${names.map((name) => `${name} = ?`).join(", ")} WHERE ${id} = ?`
      : `INSERT INTO ${table} (${names.join(", ")}, ${id}) VALUES (${"?, ".repeat(names.length)}?)`;
    await this.writer.use((database) =>
      database.execute(sql, [...values.map(([, value]) => value), columnText("id", entry.id)]),
    );
  }

  async related(ids: readonly string[]): Promise<Outline[]> {
    const found = new Set<string>();
    for (const chunk of chunksOf(ids, IDS_PER_QUERY)) {
      for (const column of ["id", "parent_id"])
        for (const [id] of await this.select(["id"], [this.among(column, chunk)])) found.add(String(id));
    }
    return [...(await this.outlines([...found], [])).values()].flat();
  }

  async newest({ filter, from, count }: StretchRequest): Promise<Stretch> {
    const conditions = filterConditions(filter, this.table, await this.columns());
    const { low, high } = wallTimeBounds(filter, from);
    const start = this.table.column(START);
    const dated: SqlClause[] = [[`${start} IS NOT NULL`]];
    if (low !== undefined) dated.push([`${start} >= ?`, wallTimeParameter(low)]);
    if (high !== undefined) dated.push([`${start} <= ?`, wallTimeParameter(high)]);
    const rows = await this.select(
      ["id", START],
      [...conditions, ...dated],
      `ORDER BY ${start} DESC LIMIT ${count}`,
    );
    const rest = restOf(
      rows.map(([, date]) => positionOf(date)),
      count,
    );
    if (rest === undefined)
      rows.push(...(await this.select(["id", START], [...conditions, [`${start} IS NULL`]])));

    const faults: string[] = [];
    const outlines = await this.outlines(
      rows.map(([id]) => String(id)),
      faults,
    );
    const items = rows.flatMap(([id, date]) => {
      const [outline] = outlines.get(String(id)) ?? [];
      return outline ? [{ position: positionOf(date), outline }] : [];
    });
    return { items, rest, faults };
  }

  async remove(ids: readonly string[]): Promise<void> {
    for (const chunk of chunksOf(ids, IDS_PER_QUERY)) {
      const [condition, ...parameters] = this.among("id", chunk);
      await this.writer.use((database) =>
        database.execute(`DELETE FROM ${this.table.quoted} WHERE ${condition}`, parameters),
      );
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.reader.close(), this.writer.close()]);
  }

  private async outlines(ids: readonly string[], faults: string[]): Promise<Map<string, Outline[]>> {
    const outlines = new Map<string, Outline[]>();
    for (const chunk of chunksOf(ids, ENTRIES_PER_QUERY)) {
      for (const row of await this.entryRows(chunk)) {
        try {
          outlines.set(String(row[0]), outlinesOf(entryOf(row)));
        } catch (error) {
          noteIn(faults)(error);
        }
      }
    }
    return outlines;
  }

  private async entryRows(ids: readonly string[]): Promise<Row[]> {
    const columns = await this.columns();
    const optional = OPTIONAL_COLUMNS.map((name) => (columns.has(name) ? name : null));
    return this.select(
      ["id", "json", ...optional, "status_description", "failed", "duration_ms"],
      [this.among("id", ids)],
    );
  }

  private among(column: string, ids: readonly string[]): SqlClause {
    return [
      `${this.table.column(column)} IN (${ids.map(() => "?").join(", ")})`,
      ...ids.map((id) => columnText("id", id)),
    ];
  }

  private async select(columns: (string | null)[], conditions: SqlClause[], order = ""): Promise<Row[]> {
    const selection = columns.map((name) => (name ? this.table.column(name) : "''")).join(", ");
    const sql = `SELECT ${selection} FROM ${this.table.quoted} WHERE (${conditions.map(([text]) => text).join(") AND (")}) ${order}`;
    const parameters = conditions.flatMap(([, ...values]) => values);
    return [...(await this.reader.use((database) => database.all(sql, parameters))).rows];
  }

  private async columns(): Promise<ReadonlyMap<string, Field>> {
    if (this.described) return this.described;
    const { quoted } = this.table;
    const fields = await this.reader.use((database) =>
      database.describe(`SELECT * FROM ${quoted} WHERE 1 = 0`).catch((error: unknown) => {
        const isMissing = /no such table|does(n't| not) exist/.test(messageOf(error));
        throw isMissing
          ? new InspectorError(`${messageOf(error)} Make the table with the location's DDL.`)
          : error;
      }),
    );
    const columns = new Map(fields.map((field) => [field.name.toLowerCase(), field]));
    for (const name of OPTIONAL_COLUMNS.filter((optional) => !columns.has(optional)))
      this.settings.log(
        `The table ${quoted} has no column ${name}, and works without it. To add it: ${this.table.additionOf(name).join(" ")}`,
      );
    return (this.described = columns);
  }
}

function positionOf(date: Value): number {
  return date instanceof Timestamp ? date.epochMillis : date === null ? UNDATED : Number(date);
}

function entryOf([id, json, projectId, stateJson, status, failed, duration]: Row): CacheEntry {
  const written = readDocument(entryShape, json, `The json of ${id}`);
  const entry = { ...written, id: String(id), projectId: projectId ? String(projectId) : written.projectId };
  if (!stateJson) return entry;
  const progress = readDocument(progressShape, stateJson, `The state_json of ${id}`);
  if (progress.executionState)
    return updateTimeOf(progress.executionState) < updateTimeOf(entry.executionState)
      ? entry
      : merged(entry, progress);
  // A later state that we cannot find in state_json still shows in the filter columns.
  const executionState = newState(entry.execution, {
    ...entry.executionState,
    updateTime: entry.executionState?.updateTime ?? null,
    statusDescription: status === null ? null : String(status),
    failed: /^(true|y|1)$/i.test(String(failed)),
    executionEndDate:
      Number(duration) > 0 ? (entry.execution.executionStartDate ?? 0) + Number(duration) : null,
  });
  return merged(entry, { ...progress, executionState });
}
