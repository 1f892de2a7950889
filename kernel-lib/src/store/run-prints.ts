import type { PreparedRun } from "../engine/engine";
import type { Cache } from "./cache-folder";
import type { Fingerprinter } from "./fingerprint";
import { inheritedPrints } from "./freshness";
import type { TransformPrint } from "./manifest";

export type Prints = (transform: string) => TransformPrint;

/** For these transforms of a run that has ended. Those that `inputs` stood in for have the prints of those caches. */
export async function printsOfRun(
  fingerprinter: Fingerprinter,
  run: Pick<PreparedRun, "usageOf">,
  inputs: readonly Cache[],
  transforms: Iterable<string>,
  signal?: AbortSignal,
): Promise<Prints> {
  const prints = new Map(inputs.flatMap(inheritedPrints).map((print) => [print.name, print]));
  for (const name of transforms)
    if (!prints.has(name)) prints.set(name, await fingerprinter.ofTransform(name, run.usageOf(name), signal));
  return (name) => prints.get(name) as TransformPrint;
}
