// Respells a statement of any dialect so that PostgreSQL's parser reads it. The result never runs: only its names count.
import { sqlName } from "../../protocol/view-sql";
import { type Syntax, type Token, tokenize, unquote } from "./sql-text";

/** What other dialects add, and what stands in its place. None of it changes where a column goes. */
const RESPELLINGS: [RegExp, string][] = [
  [/^(insert (or \w+|ignore)|replace) into\b/i, "insert into"],
  [/^create (or replace )?(algorithm = \w+ )?((?:temp\w* )?(?:table|view)) (if not exists )?/i, "create $3 "],
  [/\bon duplicate key update\b/i, "on conflict do update set"],
  [/\blimit (\S+) , /gi, "limit $1 offset "],
  [/\b(select(?: distinct)?) top (\d+|\( \d+ \))/gi, "$1"],
  [/\bwith \( nolock \)|\bgroup by all\b|\border by all\b|\( \+ \)/gi, ""],
  [/\binterval (- )?\d+ (second|minute|hour|day|week|month|quarter|year)s?\b/gi, "0"],
  [/\btry_cast \(/gi, "cast ("],
  [/(?<=[\w")]) (regexp|rlike|glob|div|separator) (?=[\w"'$(])/gi, " + "],
];

/** Each `?` becomes a numbered parameter. An unset variable becomes a name. */
export function asPostgresql(sql: string, syntax: Syntax): string {
  let parameters = 0;
  const spell = (token: Token): string => {
    if (token.kind === "name") return sqlName(unquote(token));
    if (token.kind.endsWith("string")) return "''";
    return token.text === "?" ? `$${++parameters}` : token.text;
  };
  const words: string[] = [];
  let isJoined = false;
  for (const token of tokenize(sql, syntax)) {
    const text = token.kind === "space" ? "" : spell(token);
    // The signs of one operator, and the parts of a number or a variable, stay together.
    const joins = token.kind === "word" || (token.kind === "symbol" && !/[(),?]/.test(token.text));
    if (joins && isJoined) words[words.length - 1] += text;
    else if (text) words.push(text);
    isJoined = joins;
  }
  const text = words
    .map((word) => (word.startsWith('"') ? word : word.replace(/\w*(?:\$\{[\w.]+\}\w*)+/g, sqlName)))
    .join(" ");
  const respelled = RESPELLINGS.reduce((result, [form, spelling]) => result.replace(form, spelling), text);
  return syntax === "postgresql" ? respelled : withPlainColumns(respelled);
}

/** Each dialect has types and options of its own, and SQLite's columns need no type. */
function withPlainColumns(sql: string): string {
  const [, head, rest] = /^(create (?:temp\w* )?table (?:(?! as )[^(])+)\((.*)$/i.exec(sql) ?? [];
  if (!head || /\) as (select|with)\b|^ like /i.test(rest)) return sql;
  const names: string[] = [];
  let [depth, isFirst] = [0, true];
  for (const { kind, text } of tokenize(rest, "postgresql")) {
    if (kind === "space") continue;
    depth += Number(text === "(") - Number(text === ")");
    if (depth < 0) break;
    if (isFirst && !/^(constraint|primary|foreign|unique|check|key|index|fulltext|spatial)$/i.test(text))
      names.push(`${kind === "word" ? sqlName(text) : text} text`);
    isFirst = depth === 0 && text === ",";
  }
  return `${head}(${names.join()})`;
}
