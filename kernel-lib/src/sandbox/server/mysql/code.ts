// MySQL's parser cannot be had apart from a server. So every name in a statement is taken for a possible table,
// and the catalog and the scratch server's parser say which of them are.
import { type Token, tokenize, unquote } from "../../../formats/database/sql-text";
import { quoted } from "./sql";

export type Use = "read" | "insert" | "change" | "empty" | "alter" | "drop";

/** Names with dots between them. */
export interface Path {
  readonly names: string[];
  /** Where they are among the tokens. */
  readonly places: number[];
  readonly use: Use;
  readonly mayBeRoutine: boolean;
}

/** In words and symbols with one space between them. These reach past the database, or hide what they reach. */
const OBSTACLE =
  /\b(execute immediate|prepare \S+ from|into (outfile|dumpfile)|load (data|xml)|load_file|(data|index) directory|(create|drop|alter)( or replace)? (database|schema|user|role|server|event|tablespace)|set (global|persist\w*|password|default role)|@ @ (global|persist\w*)|engine (= )?(federated|connect|spider|merge|mrg_myisam|s3)|soname)\b|(?<=, )(global|persist\w*)(?= \S+ :? ?=)|(?<=^|; |begin |then |else )(kill|shutdown|flush|reset|purge|install|uninstall|grant|revoke|change|stop|handler|xa)\b(?! [=(.])/;

export class Code {
  readonly paths: Path[] = [];
  /** In lower case. A quoted name or a string is `_`. */
  readonly words: string[];
  private readonly tokens: Token[];

  constructor(readonly sql: string) {
    this.tokens = tokenize(sql, "mysql");
    const places = this.tokens.flatMap(({ kind }, place) => (kind === "space" ? [] : place));
    const code = places.map((place) => this.tokens[place]);
    const words = code.map(({ kind, text }) =>
      kind === "word" || kind === "symbol" ? text.toLowerCase() : "_",
    );
    this.words = words;
    // With ANSI_QUOTES, a text in double quotes is a name.
    const isName = (at: number): boolean => /^(word|name|other string)$/.test(code[at]?.kind ?? "");
    let use: Use = "read";
    for (let at = 0; at < code.length; at++) {
      use = useAfter(words, at, use);
      if (!isName(at)) continue;
      const first = at;
      const parts = [at];
      while (words[at + 1] === "." && isName(at + 2)) parts.push((at += 2));
      const isAnnounced = words
        .slice(Math.max(0, first - 3), first)
        .some((word) => /^(call|function|procedure)$/.test(word));
      this.paths.push({
        names: parts.map((part) => unquote(code[part])),
        places: parts.map((part) => places[part]),
        use: /^(nextval|setval) \($|^value for$/.test(words.slice(Math.max(0, first - 2), first).join(" "))
          ? "change"
          : use,
        mayBeRoutine: isAnnounced || words[at + 1] === "(",
      });
    }
  }

  has(phrase: RegExp): boolean {
    return phrase.test(this.words.join(" "));
  }

  get obstacle(): string | undefined {
    return OBSTACLE.exec(this.words.join(" "))?.[0].toUpperCase();
  }

  /** With other names at some places. */
  with(names: ReadonlyMap<number, string>): string {
    return this.tokens
      .map(({ text }, place) => (names.has(place) ? quoted(names.get(place) ?? "") : text))
      .join("");
  }
}

/** What a statement does to the tables that come after this word. It errs towards writing. */
function useAfter(words: readonly string[], at: number, use: Use): Use {
  const [before, word, after] = [words[at - 1], words[at], words[at + 1]];
  if (word === ";" || (use !== "alter" && /^(set|where|select|values|like)$/.test(word))) return "read";
  if (word === "(") return use === "insert" ? "read" : use;
  if (after === "(" || /^(on|for|key|before|after|\.)$/.test(before ?? "")) return use;
  if (word === "insert") return words.includes("duplicate", at) ? "change" : "insert";
  if (word === "update" || word === "delete" || (word === "replace" && before !== "or")) return "change";
  if (word === "alter" || word === "rename" || word === "create") return "alter";
  if (use === "alter") return word === "select" || word === "references" || word === "like" ? "read" : use;
  // Within a routine, the statement may be skipped.
  if (word === "truncate") return at === 0 ? "empty" : "change";
  if (word === "drop") return at === 0 && /^(table|view|temporary)$/.test(after) ? "drop" : "alter";
  return use;
}
