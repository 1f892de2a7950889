// The column that Hop makes for a field, on each database.
import { Refusal } from "../../errors";
import type { Field } from "../../values/field";
import type { Connection } from "./dialect";
import type { Syntax } from "./sql-text";

/** Hop's length for a text without a limit. */
const CLOB_LENGTH = 9_999_999;

interface Sizes {
  readonly type: Field["type"];
  readonly length: number;
  readonly precision: number;
}

interface ColumnTypes {
  readonly date: string;
  readonly binary: string;
  number(sizes: Sizes): string;
  text(length: number): string;
}

/** The type of the first limit that the length stays below. */
function byLength(length: number, limits: Readonly<Record<string, number>>, otherwise: string): string {
  return Object.entries(limits).find(([, limit]) => length < limit)?.[0] ?? otherwise;
}

const TYPES: Readonly<Record<Syntax, ColumnTypes>> = {
  postgresql: {
    date: "TIMESTAMP",
    binary: "BYTEA",
    number: ({ length, precision }) =>
      length > 0 && (precision > 0 || length > 18)
        ? `NUMERIC(${length + precision}, ${precision})`
        : byLength(length, { "DOUBLE PRECISION": 1, SMALLINT: 5, INTEGER: 10 }, "BIGINT"),
    text: (length) => (length < 1 || length >= CLOB_LENGTH ? "TEXT" : `VARCHAR(${length})`),
  },
  mysql: {
    date: "DATETIME",
    binary: "LONGBLOB",
    number({ length, precision }) {
      const decimal = `DECIMAL(${length}${precision > 0 ? `, ${precision}` : ""})`;
      return byLength(length, precision === 0 ? { INT: 10, BIGINT: 19 } : { DOUBLE: 16 }, decimal);
    },
    text: (length) =>
      byLength(
        length,
        { TINYTEXT: 1, "CHAR(1)": 2, [`VARCHAR(${length})`]: 256, TEXT: 65_536, MEDIUMTEXT: CLOB_LENGTH },
        "LONGTEXT",
      ),
  },
  sqlite: {
    date: "DATETIME",
    binary: "BLOB",
    number: ({ length, precision }) =>
      precision === 0 && length >= 0 && length <= 18 ? "INTEGER" : "NUMERIC",
    text: (length) => (length < CLOB_LENGTH ? "TEXT" : "BLOB"),
  },
  duckdb: {
    date: "TIMESTAMP",
    binary: "BLOB",
    number({ type, length, precision }) {
      if (type === "BigNumber")
        return `DECIMAL(${length < 1 ? 16 : length}, ${precision < 1 ? 16 : precision})`;
      if (type === "Number") return "DOUBLE";
      return byLength(length, { TINYINT: 3, SMALLINT: 5, INT: 10, BIGINT: 20 }, `DECIMAL(${length})`);
    },
    text: () => "VARCHAR",
  },
};

export function columnType(
  { name, type, length = -1, precision = -1 }: Field,
  { dialect, hasBooleans }: Connection,
): string {
  const types = TYPES[dialect.syntax];
  if (type === "String") return types.text(length);
  if (type === "Integer") return types.number({ type, length, precision: 0 });
  if (type === "Number" || type === "BigNumber") return types.number({ type, length, precision });
  if (type === "Date" || type === "Timestamp") return types.date;
  if (type === "Boolean") return hasBooleans && dialect.syntax !== "sqlite" ? "BOOLEAN" : "CHAR(1)";
  if (type === "Binary") return types.binary;
  if (dialect.syntax === "postgresql" && (type === "UUID" || type === "JSON"))
    return type === "JSON" ? "JSONB" : type;
  throw new Refusal(`Making a column for the ${type} "${name}" is not supported.`);
}
