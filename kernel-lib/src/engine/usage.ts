// What a run depended on, gathered from the copies of each transform.
import type { Variables } from "../pipeline/variables";
import type { ConfiguredCopy } from "./configure";
import type { Usage } from "./engine";
import type { Variation } from "./transform";

/** Of all copies of one transform. */
export function usageOf(transform: string, all: readonly ConfiguredCopy[]): Usage {
  const copies = all.filter(({ name }) => name === transform);
  const holdsUntil = Math.min(...copies.map(({ sources }) => sources.centuryHoldsUntil));
  return {
    ...variablesUsed(copies.map(({ variables }) => variables)),
    metadata: [
      ...new Map(copies.flatMap(({ metadata }) => metadata.used).map((used) => [used.file, used])).values(),
    ],
    files: [...new Map(copies.flatMap(({ sources }) => [...sources.files])).values()],
    fileDetails: copies.flatMap(({ configured }) => configured.effects.fileDetails ?? []),
    searches: [...new Map(copies.flatMap(({ sources }) => [...sources.searches])).values()],
    foundNoFile: copies.some(({ sources }) => sources.foundNoFile),
    countsHops: copies.some(({ configured }) => configured.effects.countsHops),
    usesWorkingFolder: copies.some(({ sources }) => sources.usesWorkingFolder),
    variation: () => variationOf(copies),
    ...(holdsUntil < Infinity && { centuryHoldsUntil: holdsUntil }),
    differences: [...new Set(copies.flatMap(({ sources }) => [...sources.differences]))],
    others: [...new Set(copies.flatMap(({ sources }) => [...sources.others]))],
    children: copies.flatMap(({ child }) =>
      child ? [new Map([...child.section.running].map((name) => [name, usageOf(name, child.copies)]))] : [],
    ),
  };
}

export function variablesUsed(all: readonly Variables[]): Pick<Usage, "variables" | "addressVariables"> {
  const variables = [...new Set(all.flatMap(({ used }) => used))];
  const asValues = new Set(all.flatMap(({ usedAsValues }) => usedAsValues));
  return { variables, addressVariables: variables.filter((name) => !asValues.has(name)) };
}

export async function variationOf(copies: readonly ConfiguredCopy[]): Promise<Variation | undefined> {
  for (const { configured } of copies) {
    // What cannot be asked any more is not proven to stay the same.
    const variation = await Promise.resolve(configured.effects.varies?.()).catch((): Variation => "machine");
    if (variation) return variation;
  }
  return undefined;
}
