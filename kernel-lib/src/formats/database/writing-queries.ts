import type { Dialect } from "./dialect";
import { splitStatements, tokenize, unquote } from "./sql-text";

const READING_START = /^(select|with|values|table|from|show|explain|describe|desc|summarize|pivot|unpivot)$/;
/** In words and symbols with one space between them. INSERT and REPLACE are functions too. */
const WRITING_PHRASE =
  /\b(insert|replace|merge)(?= into\b)|\bdelete(?= from\b)|(?<=[()] )update(?= \w)|\binto\b|\b(next value for|for (no key )?update|for (key )?share)\b/;

/**
 * Why a query needs more than reading, as far as its text tells. This gives an early and clear refusal.
 * What it misses meets a read-only session.
 */
export function whyQueryWrites(sql: string, { syntax, writingFunctions }: Dialect): string | undefined {
  const statements = splitStatements(sql, syntax);
  if (statements.length > 1) return "its SQL has several statements";
  const tokens = tokenize(statements[0] ?? "", syntax).filter(({ kind }) => kind !== "space");
  const start = tokens.find(({ text }) => text !== "(")?.text.toLowerCase() ?? "select";
  if (!READING_START.test(start)) {
    return /^[a-z]+$/.test(start) ? `its SQL starts with ${start.toUpperCase()}` : "its SQL is no query";
  }
  const called = tokens
    .filter(({ kind }, index) => (kind === "word" || kind === "name") && tokens[index + 1]?.text === "(")
    .map((token) => unquote(token).toLowerCase())
    .find((name) => writingFunctions?.test(name));
  if (called) return `its SQL calls ${called}`;
  const phrase = WRITING_PHRASE.exec(
    tokens
      .map(({ kind, text }, index) =>
        kind === "symbol" || (kind === "word" && tokens[index - 1]?.text !== ".") ? text.toLowerCase() : "x",
      )
      .join(" "),
  );
  // DuckDB has no SELECT … INTO, and uses the word for UNPIVOT.
  if (phrase?.[0] === "into" && syntax === "duckdb") return undefined;
  return phrase ? `its SQL has ${phrase[0].toUpperCase()}` : undefined;
}
