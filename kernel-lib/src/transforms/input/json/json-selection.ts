import { StringDecoder } from "node:string_decoder";
import { succeeds } from "../../../errors";
import { ArrayItems } from "../../../formats/json/array-items";
import { type Json, readJsonDocument } from "../../../formats/json/json-tree";
import { MemoryGuard } from "../../../system/memory-guard";
import type { Row } from "../../../values/value";
import type { JsonColumn } from "./json-columns";

/** What the paths find in one document. Hop knows all of this before its first row. */
export interface Selection {
  readonly isNull: boolean;
  readonly hasRest: boolean;
  readonly bareText?: string;
  /** By column: how many values, and whether any is not null. */
  readonly counts: readonly number[];
  readonly hasValues: readonly boolean[];
  /** The values of the next rows, by column. */
  readonly batches: AsyncIterable<readonly Json[][]> | Iterable<readonly Json[][]>;
}

const NO_VALUES: Row = [null];

function guard(): () => void {
  const memory = new MemoryGuard("the values of a JSON document");
  return () => memory.hold(NO_VALUES);
}

export function selectInText(columns: readonly JsonColumn[], text: string): Selection {
  const { root, hasRest, bareText } = readJsonDocument(text, guard());
  const selected = columns.map(({ path }) => path.select(root));
  return {
    isNull: root === null,
    hasRest,
    bareText,
    counts: selected.map(({ length }) => length),
    hasValues: selected.map((found) => found.some((value) => value !== null)),
    batches: [selected],
  };
}

/** The same for a file of any size, which it reads twice. Undefined unless all paths go through the items of one array. */
export async function selectInChunks(
  columns: readonly JsonColumn[],
  chunks: () => AsyncIterable<Buffer>,
): Promise<(Selection & { readonly isUtf8: boolean }) | undefined> {
  const names = columns.at(0)?.path.arrayNames;
  if (!names || columns.some(({ path }) => JSON.stringify(path.arrayNames) !== JSON.stringify(names)))
    return undefined;
  let isUtf8 = true;
  async function* pieces(strict?: InstanceType<typeof TextDecoder>): AsyncGenerator<string, void> {
    const decoder = new StringDecoder("utf8");
    for await (const bytes of chunks()) {
      isUtf8 &&= succeeds(() => strict?.decode(bytes, { stream: true }));
      yield decoder.write(bytes);
    }
    yield decoder.end();
  }
  const selectIn = (items: Json[]): Json[][] => {
    const root = names.reduceRight<Json>((value, name) => new Map([[name, value]]), items);
    return columns.map(({ path }) => path.select(root));
  };

  const survey = new ArrayItems(pieces(new TextDecoder("utf-8", { fatal: true })), names, guard());
  const [counts, hasValues] = [columns.map(() => 0), columns.map(() => false)];
  for await (const items of survey.batches()) {
    for (const [column, found] of selectIn(items).entries()) {
      counts[column] += found.length;
      hasValues[column] ||= found.some((value) => value !== null);
    }
  }
  if (!survey.isExact) return undefined;

  /** Hop pairs the values by position, so a path that is ahead waits for the others. */
  async function* batches(names: readonly string[]): AsyncGenerator<Json[][]> {
    const waiting = columns.map((): Json[] => []);
    for await (const items of new ArrayItems(pieces(), names, guard()).batches()) {
      for (const [column, found] of selectIn(items).entries())
        for (const value of found) waiting[column].push(value);
      const ready = Math.min(
        ...waiting.filter((_, column) => counts[column] > 0).map(({ length }) => length),
      );
      yield waiting.map((values) => values.splice(0, ready));
    }
  }
  const { hasRest, bareText } = survey;
  return { isNull: false, hasRest, bareText, counts, hasValues, isUtf8, batches: batches(names) };
}
