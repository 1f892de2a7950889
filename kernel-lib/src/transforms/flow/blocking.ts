import { dropping, oneForOne } from "../../engine/passage";
import type { RunContext, Transform } from "../../engine/transform";
import { RowQueue } from "../../system/row-queue";
import { misplacementIn } from "../../values/lazy";
import type { Row } from "../../values/value";
import { SPILLS_TO_DIRECTORY } from "../hop-only/stand-ins";

export const blocking: Transform = {
  ids: ["BlockingTransform"],
  label: "Blocking transform",
  family: "flow",
  nature: "pure",
  onHop: SPILLS_TO_DIRECTORY,
  passes: (step) =>
    step.settings.flag("pass_all_rows")
      ? oneForOne(step)
      : dropping(
          step,
          () => 'Only the last row is passed on, because "Pass all rows?" is off.',
          "line = max(line) OVER (PARTITION BY copy)",
        ),
  configure(settings) {
    const passesAll = settings.flag("pass_all_rows");
    return {
      open: ({ inputFields }) => ({
        fields: inputFields,
        run: (run) => (passesAll ? passAll(run, settings.integer("cache_size", 0)) : passLast(run)),
      }),
    };
  },
};

async function passLast({ input, output }: RunContext): Promise<void> {
  let last: Row | undefined;
  for await (const rows of input) last = rows.at(-1);
  if (last) output.put(last);
}

async function passAll({ input, output, scratchFolder, note }: RunContext, cacheSize: number): Promise<void> {
  await using queue = new RowQueue(scratchFolder);
  let count = 0;
  let misplacement: string | undefined;
  await input.forEach((row) => {
    count++;
    misplacement ??= misplacementIn(row);
    return queue.add(row);
  });
  if (misplacement && cacheSize > 0 && count >= cacheSize)
    return note(`Hop cannot write its temporary file, and gives no rows and no error. ${misplacement}`);
  await queue.drain((row) => {
    output.put(row);
    return output.full ? output.flush() : undefined;
  });
}
