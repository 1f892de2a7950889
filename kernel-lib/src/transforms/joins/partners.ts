import type { Explainer, Found, RowKey, Search, Visit } from "../../engine/passing";
import type { StepFacts } from "../../engine/transform";
import { listed, quoted } from "../../engine/value-words";
import { unlessFaulty } from "../../errors";
import type { Field, ValueEnvironment } from "../../values/field";
import type { Row } from "../../values/value";
import { type KeyTexts, NearKeys } from "./near-keys";

/** The key fields of one input of a join. */
export interface KeySide extends RowKey {
  readonly fields: readonly Field[];
}

export interface PartnerSource extends KeySide {
  readonly source: string;
}

/** Looks for the partners of rows in one other input. */
export class PartnerFinder implements Search {
  /** How many keys it looks for. */
  static readonly KEYS = 3;
  private readonly near: NearKeys;

  constructor(
    private readonly step: StepFacts,
    private readonly own: KeySide,
    private readonly other: PartnerSource,
  ) {
    this.near = new NearKeys(keyFields(own), keyFields(other), step.context.environment.timeZone);
  }

  keysOf({ row, copy }: Visit): (string | null)[] {
    const key = this.own.positions.map((position) => row[position]);
    const exact = exactKey(this.own, key);
    const blurred = this.near.blurred(this.near.textsOf(key));
    return [exact && `${copy}=${exact}`, exact && `elsewhere=${exact}`, `~${blurred}`].map(
      (text) => text && this.other.source + text,
    );
  }

  async offer(add: (key: string, label: () => string) => void): Promise<void> {
    const { step, other, near } = this;
    const [fields, places] = [keyFields(other), [...other.positions.keys()]];
    for (const hop of step.hopsFrom(other.source)) {
      const { to, toCopy, isShare } = hop;
      const isHere = to === step.name;
      if (!isHere && !isShare) continue;
      const receiver = isHere ? `copy ${toCopy} of ${quoted(to)}` : quoted(to);
      for await (const keys of hop.scan(other.positions)) {
        for (const key of keys) {
          const [exact, texts] = [exactKey(other, key), near.textsOf(key)];
          if (exact !== null && isHere) add(`${other.source}${toCopy}=${exact}`, () => "");
          if (exact !== null) add(`${other.source}elsewhere=${exact}`, () => receiver);
          add(`${other.source}~${near.blurred(texts)}`, () =>
            nearLabel(texts, step.words.at(fields, places, key)),
          );
        }
      }
    }
  }

  /** Why the row has no partner here, or undefined if it has one. */
  explain({ row }: Visit, [partner, receiver, near]: readonly (Found | undefined)[]): string | undefined {
    if (partner !== undefined) return undefined;
    const { own, other, step } = this;
    const { environment } = step.context;
    const opening = `No partner in ${quoted(other.source)} for ${step.words.at(own.fields, own.positions, row)}`;
    if (receiver)
      return `${opening}: the rows are distributed round-robin, and its partner went to ${receiver}.`;
    return `${opening}${whyMissing(own, row, environment, this.near, near)}.`;
  }
}

/** Finds the partners in each of several inputs. `otherwise` speaks for a row that has all of them, and `instead` is said of one that has not. */
export function partnerExplainer(
  finders: readonly PartnerFinder[],
  otherwise?: (visit: Visit) => Promise<string | undefined>,
  instead = "",
): Explainer {
  const { KEYS } = PartnerFinder;
  return {
    search: {
      keysOf: (visit) => finders.flatMap((finder) => finder.keysOf(visit)),
      async offer(add) {
        for (const finder of finders) await finder.offer(add);
      },
    },
    async explain(visit, found) {
      const lacks = finders.flatMap(
        (finder, index) => finder.explain(visit, found.slice(index * KEYS)) ?? [],
      );
      const text = lacks.length > 0 ? lacks.join(" ") + instead : await otherwise?.(visit);
      return text ? { text } : undefined;
    },
  };
}

export function nearLabel(texts: KeyTexts, words: string): string {
  return JSON.stringify([texts, words]);
}

/** The end of a sentence on a key that has no partner. `nearest` is the `nearLabel` of a key that blurs alike. */
export function whyMissing(
  { fields, positions }: Omit<KeySide, "keyOf">,
  row: Row,
  { emptyStringDiffersFromNull }: ValueEnvironment,
  near?: NearKeys,
  nearest?: Found,
): string {
  const nulls = positions.filter((at) => row[at] === null || (row[at] === "" && !emptyStringDiffersFromNull));
  if (nulls.length === positions.length) return ": the key is null";
  if (nulls.length > 0) return `: the key is null in ${listed(nulls.map((at) => fields[at].name))}`;
  if (!near) return "";
  if (nearest === undefined) return ": the key is absent there";
  const [texts, words] = JSON.parse(nearest) as [KeyTexts, string];
  const difference = near.difference(near.textsOf(positions.map((at) => row[at])), texts);
  return difference ? `: ${words} differs only in ${difference}` : "";
}

export function keyFields({ fields, positions }: Omit<KeySide, "keyOf">): Field[] {
  return positions.map((position) => fields[position]);
}

/** Null for a key that cannot take the type that the join compares in. */
function exactKey(side: KeySide, key: Row): string | null {
  return unlessFaulty(() => JSON.stringify(side.keyOf(key))) ?? null;
}
