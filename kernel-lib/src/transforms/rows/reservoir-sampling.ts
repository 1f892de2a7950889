import { dropping, hopsInto, totalCount } from "../../engine/passage";
import type { RunContext, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { countLabel, countText } from "../../protocol/labels";
import { MemoryGuard } from "../../system/memory-guard";
import { JavaRandom } from "../../values/java-random";
import type { Row } from "../../values/value";
import { parseCount, textOr } from "../options/settings";

/** Hop draws so many numbers before the first row. */
const WARM_UP_DRAWS = 100;

export const reservoirSampling: Transform = {
  ids: ["ReservoirSampling"],
  label: "Reservoir sampling",
  family: "rows",
  nature: "pure",
  passes(step) {
    const count = totalCount(step.mainSources.flatMap((source) => hopsInto(step, source)));
    return dropping(
      step,
      () =>
        `It was not drawn for the random sample of ${countText(step.outputCount)} in ${countLabel(count)}.`,
    );
  },
  configure(settings, { variables, environment }) {
    const options = settings.child("reservoir_sampling") ?? settings;
    const [sizeText, seedText] = ["sample_size", "seed"].map((tag) =>
      variables.resolve(textOr(options, tag, "")),
    );
    const size = requireInt(parseCount(sizeText, environment), "sample size", sizeText);
    const seed = requireInt(/^[+-]?\d+$/.test(seedText) ? Number(seedText) : undefined, "seed", seedText);
    return {
      open: ({ inputFields }) => ({ fields: inputFields, run: (run) => sample(size, seed, run) }),
    };
  },
};

function requireInt(value: number | undefined, what: string, text: string): number {
  if (value !== undefined && value === (value | 0)) return value;
  throw new InspectorError(`The ${what} is "${text}", which is no 32-bit integer.`);
}

/** A size of 0 passes all rows, and a negative one none. */
async function sample(size: number, seed: number, { input, output }: RunContext): Promise<void> {
  if (size <= 0) return size === 0 ? input.forEach(output.put) : undefined;
  const random = new JavaRandom(seed);
  for (let draw = 0; draw < WARM_UP_DRAWS; draw++) random.nextDouble();
  const guard = new MemoryGuard("its sample");
  const kept: Row[] = [];
  let before = 0;
  await input.forEach((row) => {
    if (before < size) {
      guard.hold(row);
      kept.push(row);
    } else if (random.nextDouble() < size / before) kept[Math.floor(size * random.nextDouble())] = row;
    before++;
  });
  for (const row of kept) {
    output.put(row);
    if (output.full) await output.flush();
  }
}
