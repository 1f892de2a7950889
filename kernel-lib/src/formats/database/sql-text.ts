/** Finds the parts of SQL text: strings, comments, words and placeholders. It parses no grammar. */

export type Syntax = "postgresql" | "duckdb" | "sqlite" | "mysql";

export interface Token {
  /** A "string" is in plain single quotes; an "other string" follows other rules of escaping. */
  readonly kind: "space" | "string" | "other string" | "name" | "word" | "symbol";
  readonly text: string;
}

const LINE_COMMENT = String.raw`--[^\r\n]*`;
const BLOCK_COMMENT = String.raw`/\*[^]*?(?:\*/|$)`;
const plain = (quote: string): string => `${quote}[^${quote}]*(?:${quote}${quote}[^${quote}]*)*${quote}?`;
const escaped = (quote: string): string =>
  String.raw`${quote}[^${quote}\\]*(?:(?:${quote}${quote}|\\[^])[^${quote}\\]*)*${quote}?`;
const DOLLAR_STRING = String.raw`\$(?<tag>[A-Za-z_]\w*|)\$[^]*?\$\k<tag>\$`;

function lexer(comments: string[], string: string, otherStrings: string[], names: string[]): RegExp {
  const kinds = [
    [String.raw`\s+`, ...comments].join("|"),
    string,
    otherStrings.join("|") || "(?!)",
    names.join("|"),
    String.raw`[\w\u0080-\uffff][\w$\u0080-\uffff]*`,
  ];
  return new RegExp(`${kinds.map((kind, index) => `(?<k${index}>${kind})`).join("|")}|[^]`, "y");
}

const KINDS = ["space", "string", "other string", "name", "word"] as const;
const POSTGRES_LEXER = lexer(
  [LINE_COMMENT, BLOCK_COMMENT],
  plain("'"),
  [`[eE]${escaped("'")}`, DOLLAR_STRING],
  [plain('"')],
);
const LEXERS: Record<Syntax, RegExp> = {
  postgresql: POSTGRES_LEXER,
  duckdb: POSTGRES_LEXER,
  sqlite: lexer([LINE_COMMENT, BLOCK_COMMENT], plain("'"), [], [plain('"'), plain("`"), "\\[[^\\]]*\\]"]),
  // MySQL runs what is in a comment that starts with an exclamation mark.
  mysql: lexer(
    [String.raw`(?:#|--(?=\s|$))[^\n]*`, String.raw`/\*(?!M?!)[^]*?(?:\*/|$)`],
    escaped("'"),
    [escaped('"')],
    [plain("`")],
  ),
};

/** Joined again, the tokens give the text. Comments count as space. */
export function tokenize(sql: string, syntax: Syntax): Token[] {
  const pattern = LEXERS[syntax];
  const tokens: Token[] = [];
  for (let position = 0; position < sql.length;) {
    pattern.lastIndex = position;
    const match = pattern.exec(sql) as RegExpExecArray;
    const kind = KINDS.find((_, index) => match.groups?.[`k${index}`] !== undefined) ?? "symbol";
    const nests = pattern === POSTGRES_LEXER && match[0].startsWith("/*");
    const text = nests ? nestedComment(sql.slice(position)) : match[0];
    tokens.push({ kind, text });
    position += text.length;
  }
  return tokens;
}

function nestedComment(text: string): string {
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/\/\*|\*\//g)) {
    depth += mark === "/*" ? 1 : -1;
    if (depth === 0) return text.slice(0, index + 2);
  }
  return text;
}

function textOf(tokens: readonly Token[]): string {
  return tokens.map(({ text }) => text).join("");
}

/** Without their semicolons, and without the space and comments around them. */
export function splitStatements(script: string, syntax: Syntax): string[] {
  const statements: Token[][] = [[]];
  for (const token of tokenize(script, syntax)) {
    if (token.text === ";") statements.push([]);
    else statements[statements.length - 1].push(token);
  }
  const isCode = ({ kind }: Token): boolean => kind !== "space";
  return statements
    .filter((tokens) => tokens.some(isCode))
    .map((tokens) => textOf(tokens.slice(tokens.findIndex(isCode), tokens.findLastIndex(isCode) + 1)));
}

/** The text around the placeholders. For PostgreSQL's driver, `??` is the operator `?`. */
export function splitAtPlaceholders(sql: string, syntax: Syntax): string[] {
  const tokens = tokenize(sql, syntax);
  const parts = [""];
  for (let index = 0; index < tokens.length; index++) {
    const { text } = tokens[index];
    const isOperator = text === "?" && syntax === "postgresql" && tokens[index + 1]?.text === "?";
    if (isOperator) index++;
    if (text === "?" && !isOperator) parts.push("");
    else parts[parts.length - 1] += text;
  }
  return parts;
}

/** In lower case. */
export function firstWord(sql: string, syntax: Syntax): string {
  return (tokenize(sql, syntax).find(({ kind }) => kind === "word")?.text ?? "").toLowerCase();
}

/** Every run of letters and digits, in lower case, wherever it stands. It errs towards too many. */
export function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
}

export function unquote({ kind, text }: Token): string {
  if (kind === "word") return text;
  return text.slice(1, -1).replaceAll(text[0] + text[0], text[0]);
}
