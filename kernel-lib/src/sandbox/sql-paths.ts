// The files that statements of SQLite and DuckDB name.
import { Refusal } from "../errors";
import { type Syntax, type Token, tokenize, unquote } from "../formats/database/sql-text";

export type FileUse = "read" | "written" | "attached";

const READING_FUNCTION = /^(read_\w+|\w+_scan|parquet_\w+|sniff_csv|glob|st_read)$/;
const IN_MEMORY = /^(:memory:.*)?$/;

/** The statement, with each file's path replaced by what `redirect` gives. */
export async function withPrivatePaths(
  sql: string,
  syntax: Syntax,
  redirect: (path: string, use: FileUse) => Promise<string>,
): Promise<string> {
  if (!(syntax === "sqlite" ? /attach|vacuum/i : /['"]/).test(sql)) return sql;
  const tokens = tokenize(sql, syntax);
  const code = tokens.filter(({ kind }) => kind !== "space");
  for (const [token, use] of syntax === "sqlite" ? sqliteFiles(code) : duckdbFiles(code)) {
    const path = unquote(token);
    if (use === "attached" && IN_MEMORY.test(path)) continue;
    if (/^[a-z][a-z\d]+:/i.test(path)) {
      if (use === "read") continue;
      throw new Refusal("A rehearsal cannot follow SQL that writes to a URI");
    }
    const text = `'${(await redirect(path, use)).replaceAll("'", "''")}'`;
    tokens[tokens.indexOf(token)] = { kind: "string", text };
  }
  return tokens.map(({ text }) => text).join("");
}

/** SQLite has no switch that keeps it from other files. It runs one statement, and only these two reach any. */
function sqliteFiles(all: readonly Token[]): [Token, FileUse][] {
  const code = all.slice(all.findIndex(({ kind }) => kind === "word"));
  const words = code.map(({ text }) => text.toLowerCase());
  const into = words.indexOf("into");
  if (words[0] !== "attach" && !(words[0] === "vacuum" && into > 0)) return [];
  const at = words[0] === "vacuum" ? into + 1 : words[1] === "database" ? 2 : 1;
  const isPlain = /^(string|name)$/.test(code.at(at)?.kind ?? "") && /^(as|;|)$/.test(words[at + 1] ?? "");
  if (!isPlain)
    throw new Refusal(`A rehearsal needs the file of ${words[0].toUpperCase()} as a path in plain quotes`);
  return [[code[at], words[0] === "attach" ? "attached" : "written"]];
}

/** What this misses, DuckDB itself refuses. */
function duckdbFiles(code: readonly Token[]): [Token, FileUse][] {
  const words = code.map(({ text }) => text.toLowerCase());
  return code.flatMap((token, at): [Token, FileUse][] => {
    const isFileName = token.kind === "string" || (token.kind === "name" && /\.\w+"$/.test(token.text));
    const use = isFileName ? duckdbUse(words, at) : undefined;
    return use ? [[token, use]] : [];
  });
}

function duckdbUse(words: readonly string[], at: number): FileUse | undefined {
  const before = words.slice(Math.max(at - 5, 0), at).join(" ");
  if (/\battach( or replace)?( database)?( if not exists)?$/.test(before)) return "attached";
  if (/\bexport database$/.test(before) || (words[at - 1] === "to" && words.includes("copy")))
    return "written";
  if (/\bimport database$/.test(before)) return "read";
  // FROM also stands in TRIM, EXTRACT and IS DISTINCT FROM.
  const isTable = /\b(join|(?<!distinct )from)$/.test(before) && /\.\w+['"]$/.test(words[at]);
  const isInFunction = /^(trim|extract|substring|overlay)$/.test(words[words.lastIndexOf("(", at) - 1]);
  if (isTable && !(isInFunction && words[at + 1] === ")")) return "read";
  let start = at - 1;
  while (words[start] === "," && words[start - 1].startsWith("'")) start -= 2;
  const opening = words[start] === "[" ? start - 1 : at - 1;
  return words[opening] === "(" && READING_FUNCTION.test(words[opening - 1] ?? "") ? "read" : undefined;
}
