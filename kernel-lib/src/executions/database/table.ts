import { Refusal } from "../../errors";
import type { Connection } from "../../formats/database/dialect";
import { quoteName, quoteTable } from "../../formats/database/names";

/** The columns that older tables lack. */
export const OPTIONAL_COLUMNS = ["project_id", "state_json"] as const;

export const TEXT_LENGTHS = {
  id: 100,
  name: 1024,
  execution_type: 32,
  parent_id: 100,
  status_description: 128,
  project_id: 256,
};

const INDEXES = {
  start: "execution_start_date",
  name: "name",
  type: "execution_type",
  failed: "failed",
  parent: "parent_id",
  status: "status_description",
  project: "project_id",
};

/** The table of a Caching Database location: its name, and the statements that make it. */
export class ExecutionsTable {
  /** As SQL. */
  readonly quoted: string;
  private readonly types: Record<string, string>;

  constructor(
    private readonly connection: Connection,
    private readonly schema: string,
    private readonly name: string,
  ) {
    const { syntax, label } = connection.dialect;
    if (connection.type === "DUCKDB" || !(connection.file || connection.port)) {
      const kind = connection.file ? label : "A database in memory";
      throw new Refusal(`${kind} cannot hold executions, only a SQLite file, PostgreSQL, MySQL and MariaDB.`);
    }
    this.quoted = quoteTable(schema, name, connection);
    const text = (column: keyof typeof TEXT_LENGTHS): string =>
      syntax === "sqlite" ? "TEXT" : `VARCHAR(${TEXT_LENGTHS[column]})`;
    const date = syntax === "postgresql" ? "TIMESTAMP" : syntax === "mysql" ? "DATETIME(3)" : "DATETIME";
    const large = syntax === "mysql" ? "LONGTEXT" : "TEXT";
    this.types = {
      id: `${text("id")} NOT NULL PRIMARY KEY`,
      name: text("name"),
      execution_type: text("execution_type"),
      parent_id: text("parent_id"),
      registration_date: date,
      execution_start_date: date,
      execution_end_date: date,
      failed: connection.hasBooleans && syntax !== "sqlite" ? "BOOLEAN" : "CHAR(1)",
      status_description: text("status_description"),
      duration_ms: "BIGINT",
      project_id: text("project_id"),
      json: large,
      state_json: large,
    };
  }

  column(name: string): string {
    return quoteName(name, this.connection);
  }

  ddl(): string {
    const columns = Object.entries(this.types).map(([name, type]) => `  ${this.column(name)} ${type}`);
    const options = this.connection.dialect.syntax === "mysql" ? " CHARACTER SET utf8mb4" : "";
    return [
      "-- For a new table:",
      `CREATE TABLE ${this.quoted} (\n${columns.join(",\n")}\n)${options};`,
      ...Object.entries(INDEXES).map(([word, column]) => this.index(word, column)),
      "",
      "-- Or, for an older table that lacks these columns:",
      ...OPTIONAL_COLUMNS.flatMap((column) => this.additionOf(column)),
      "",
    ].join("\n");
  }

  additionOf(column: (typeof OPTIONAL_COLUMNS)[number]): string[] {
    const addition = `ALTER TABLE ${this.quoted} ADD COLUMN ${this.column(column)} ${this.types[column]};`;
    return column === "project_id" ? [addition, this.index("project", column)] : [addition];
  }

  private index(word: string, column: string): string {
    const { connection, schema } = this;
    const { syntax } = connection.dialect;
    const name = `idx_${this.name.replace(/\W+/g, "_").slice(0, 48)}_${word}`;
    // SQLite wants the schema before the index, not before the table.
    const target =
      syntax === "sqlite"
        ? `${quoteTable(schema, name, connection)} ON ${quoteName(this.name, connection)}`
        : `${quoteName(name, connection)} ON ${this.quoted}`;
    // MySQL cannot index all of a long text.
    return `CREATE INDEX ${target} (${this.column(column)}${syntax === "mysql" && column === "name" ? "(191)" : ""});`;
  }
}
