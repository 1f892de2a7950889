import type { LayerInfo } from "./result";
import { isTextType } from "./row-filter";
import type { Filter, View } from "./view";

/**
 * A cell's source. A `path` is a file's path from the Jupyter server's root, and becomes a literal relative
 * to the notebook that gets the cell.
 */
export type Code = string | (string | { path: string })[];

export function codeText(code: Code, relative: (path: string) => string): string {
  return [code]
    .flat()
    .map((part) => (typeof part === "string" ? part : literal(relative(part.path))))
    .join("");
}

/** The only way that a name or a value becomes code. Members that are undefined are left out. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "string") {
    // Characters that cannot be seen, or that turn the text around, must not disguise what a cell does.
    return JSON.stringify(value).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
      return `\\u{${character.codePointAt(0)?.toString(16)}}`;
    });
  }
  if (typeof value !== "object" || value === null) return String(value);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => `${keyCode(key)}: ${literal(member)}`);
  return members.length === 0 ? "{}" : `{ ${members.join(", ")} }`;
}

function keyCode(key: string): string {
  // Any other way to write this key sets the object's prototype.
  if (key === "__proto__") return `[${literal(key)}]`;
  return /^[A-Za-z_]\w*$/.test(key) ? key : literal(key);
}

/** The code for one layer of the result that `call` gives. */
export function layerCode(call: Code, layers: readonly Pick<LayerInfo, "stream">[], index: number): Code {
  const { transform, peer } = layers[index].stream;
  const own = layers.filter(({ stream }) => stream.transform.toLowerCase() === transform.toLowerCase());
  const alike = own.filter(({ stream }) => stream.peer?.toLowerCase() === peer?.toLowerCase());
  const names = own.length === 1 || peer === undefined ? [transform] : [transform, peer];
  const choice = alike.length === 1 ? `layer(${names.map(literal).join(", ")})` : `layers[${index}]`;
  return ["(await ", call, `).${choice}`].flat();
}

/** The code for the answer to a query in which `layer` stands for what the code gives. */
export function sqlCode(layer: Code, query: string): Code {
  const text = query
    .trim()
    .replace(/;+$/, "")
    .replace(/`|\$\{/g, "\\$&");
  const rest = /^select\b/i.test(text) ? text : `from (\n${text}\n)`;
  return ["(await sql`with layer as (from ${", layer, `})\n${rest}\`)`].flat();
}

/** The call that opens a cache. */
export function cacheCall(id: string): string {
  return `(await caches()).get(${literal(id)}).view()`;
}

/** The cell that shows the layer which `layer` gives, with a view's filters, search and sort. */
export function showCode(layer: Code, { fields }: Pick<LayerInfo, "fields">, view: View): Code {
  const options = Object.entries({
    where: view.filters.length > 0 ? whereOf(view.filters, fields) : undefined,
    search: view.search || undefined,
    sort:
      view.sort.length === 0
        ? undefined
        : view.sort.map(({ field, descending }) =>
            descending ? { field: fields[field].name, descending } : fields[field].name,
          ),
    chart: view.chart && {
      kind: view.chart.kind,
      by: view.chart.by.map((field) => fields[field].name),
      sum: view.chart.sum === undefined ? undefined : fields[view.chart.sum].name,
    },
  }).flatMap(([name, value]) => (value === undefined ? [] : [`  ${name}: ${literal(value)},\n`]));
  return options.length === 0 ? layer : [layer, `.show({\n${options.join("")}})`].flat();
}

function whereOf(filters: readonly Filter[], fields: LayerInfo["fields"]): unknown {
  const entries = filters.map(({ field, operator, value = "", matchCase = false }): [string, unknown] => {
    const { name, type } = fields[field];
    if (operator === "isNull") return [name, null];
    if (operator === "notNull") return [name, { ne: null }];
    if (operator === "is") return [name, { is: value }];
    if (operator === "contains") return [name, { contains: value, matchCase: matchCase || undefined }];
    if (isTextType(type) && !matchCase) return [name, { [operator]: value, matchCase }];
    // A number stays text unless JavaScript writes it back the same.
    const isNumber = (type === "Integer" || type === "Number") && String(Number(value)) === value;
    const operand = isNumber ? Number(value) : value;
    return [name, operator === "eq" ? operand : { [operator]: operand }];
  });
  return whereOfEntries(entries);
}

/** One object, unless a field has several tests. */
export function whereOfEntries<Test>(
  entries: [field: string, Test][],
): Record<string, Test> | Record<string, Test>[] {
  const isUnique = new Set(entries.map(([name]) => name)).size === entries.length;
  return isUnique ? Object.fromEntries(entries) : entries.map((entry) => Object.fromEntries([entry]));
}
