import type { z } from "zod";
import { InspectorError } from "../../errors";
import { longOfText } from "../../formats/exact-numbers";
import type { XmlElement } from "../../pipeline/xml";
import { hopDoes, type HopRelease } from "../../values/releases";
import type { ColumnField, Exchange } from "../../engine/exchange";

/** A setting whose default holds only if its element is absent: an empty element means no text. */
export function textOr(settings: XmlElement, path: string, whenAbsent: string): string {
  return settings.child(path)?.content ?? whenAbsent;
}

/** The same for the transforms of text files, which had no defaults at first. */
export function textOrDefault(settings: XmlElement, path: string, text: string, release: HopRelease): string {
  return settings.child(path)?.content ?? (hopDoes(release, "absentIsEmpty") ? "" : text);
}

/** A value that may be an empty text or null. */
export function textOrNull(element: XmlElement | undefined, release: HopRelease): string | undefined {
  return element?.content === "" && !hopDoes(release, "emptyIsText") ? undefined : element?.content;
}

/** `label` is the setting's name in Hop's dialog. */
export function requireText(settings: XmlElement, path: string, label: string): string {
  const text = settings.text(path);
  if (text === undefined) throw new InspectorError(`The setting "${label}" is empty.`);
  return text;
}

/** The texts of those elements that have one. */
export function textsOf(elements: readonly (XmlElement | undefined)[]): string[] {
  return elements.flatMap((element) => element?.content || []);
}

/** A 64-bit integer in plain digits. */
export function parseLong(text: string, label: string): bigint {
  const value = longOfText(text);
  if (value !== undefined) return value;
  throw new InspectorError(`${label} is "${text}", which is no 64-bit integer.`);
}

const SUFFIX_EXPONENTS: Record<string, number> = { k: 3, m: 6, g: 9, b: 9 };

/** A count as Hop lets people write it: 1500, 1,500, 1.500, 1_500, 1.5k, 1.5e3 or 1.5x10^3. */
export function parseCount(text: string, release: HopRelease): number | undefined {
  if (/^[+-]?\d+$/.test(text)) return Number(text);
  const count = expandedCount(text);
  return count !== undefined && hopDoes(release, "expandsCounts") ? count : undefined;
}

function expandedCount(text: string): number | undefined {
  const compact = text.replace(/[\s_]/g, "");
  if (/^[+-]?(\d[\d,]*|\d{1,3}(\.\d{3})+)$/.test(compact)) return Number(compact.replace(/[.,]/g, ""));
  const scaled = /^([+-]?)([\d.,]+)(?:([kmgb])|(?:e|[x×]10\^)\+?(\d+))$/i.exec(
    compact.replace(/^([+-]?)10\^/, "$11e"),
  );
  if (!scaled) return undefined;
  const [, sign, digits, suffix, exponent] = scaled;
  const decimal = digits.replace(/[.,](?=.*[.,])/g, "").replace(",", ".");
  const count = Math.trunc(Number(`${sign}${decimal}e${exponent ?? SUFFIX_EXPONENTS[suffix.toLowerCase()]}`));
  return Math.abs(count) < 2 ** 63 ? count : undefined;
}

/** The peer's own spelling of a name that the options give, if it is among the peers. */
export function findPeer(peers: readonly string[], name: string | undefined): string | undefined {
  return peers.find((peer) => peer.toLowerCase() === name?.toLowerCase());
}

/** Text that is no 32-bit integer gives the fallback, as in Hop. */
export function intOr(text: string | undefined, fallback: number): number {
  const value = /^[+-]?\d+$/.test(text ?? "") ? Number(text) : NaN;
  return value === (value | 0) ? value : fallback;
}

/** A metadata object's content, if it has that shape. `subject` starts the sentence for one that has not. */
export function checkedMetadata<T>(shape: z.ZodType<T>, content: unknown, subject: string): T {
  const parsed = shape.safeParse(content);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InspectorError(`${subject} is malformed at ${path.join(".")}: ${message}.`);
}

/** The `<name>` of each line of a table. */
export function listedNames(settings: XmlElement, path = "fields/field"): string[] {
  return settings.children(path).map((line) => textOr(line, "name", ""));
}

/** The elements at a path, each of which pairs a column with a field. Where one name is empty, the other stands for it. */
export function columnFields(
  settings: XmlElement,
  path: string,
  columnTag: string,
  fieldTag: string,
): ColumnField[] {
  return settings.children(path).map((line) => {
    const [column, field] = [line.text(columnTag), line.text(fieldTag)];
    return { column: column ?? field ?? "", field: field ?? column ?? "" };
  });
}

/** For a writer that writes all fields if it lists none. */
export function writingFiles(listed: readonly ColumnField[]): Exchange {
  return { writes: { to: "files", columns: listed.length > 0 ? listed : undefined } };
}
