import { InspectorError } from "../../errors";
import type { Connection } from "./dialect";
import { WORDS_THAT_HOP_QUOTES } from "./postgresql-words";
import { tokenize, unquote } from "./sql-text";

/**
 * A table's or column's name as SQL. It is always quoted, whatever it holds, and spelled so that it names
 * what Hop's SQL would name.
 */
export function quoteName(given: string, connection: Connection): string {
  if (given === "" || given.includes("\0")) throw new InspectorError("A table or column has no valid name.");
  const { syntax } = connection.dialect;
  const { forcedCase, quotesAll, keepsCaseOfReservedWords } = connection.naming;
  const name = forcedCase ? (forcedCase === "lower" ? given.toLowerCase() : given.toUpperCase()) : given;
  // SQLite takes an unknown name in double quotes for a string.
  const mark = syntax === "mysql" || syntax === "sqlite" ? "`" : '"';
  const quoted = (part: string): string => mark + part.replaceAll(mark, mark + mark) + mark;
  const folded = (part: string): string =>
    syntax === "postgresql" ? part.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) : part;

  const tokens = tokenize(name, syntax);
  const isQuotedAlready =
    tokens.length % 2 === 1 &&
    tokens.some(({ kind }) => kind === "name") &&
    tokens.every(({ kind, text }, index) =>
      index % 2 ? text === "." : kind === "word" || (kind === "name" && /^(.).+\1$/s.test(text)),
    );
  if (isQuotedAlready) {
    const parts = tokens.filter(({ text }) => text !== ".");
    return parts.map((part) => quoted(part.kind === "word" ? folded(part.text) : unquote(part))).join(".");
  }
  const keepsCase = WORDS_THAT_HOP_QUOTES.has(name.toLowerCase())
    ? keepsCaseOfReservedWords
    : quotesAll || tokens.length > 1;
  return quoted(keepsCase ? name : folded(name));
}

/** A schema may come with its catalog. */
export function quoteTable(schema: string | undefined, table: string, connection: Connection): string {
  const owners = schema
    ? (/^([^.]+)\.(.+)$/s.exec(schema)?.slice(1) ?? [schema])
    : [connection.preferredSchema];
  return [...owners.flatMap((owner) => owner || []), table]
    .map((name) => quoteName(name, connection))
    .join(".");
}
