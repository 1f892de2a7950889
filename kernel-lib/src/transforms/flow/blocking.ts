import { dropping, oneForOne } from "../../engine/passage";
import type { RunContext, Transform } from "../../engine/transform";
import { RowQueue } from "../../system/row-queue";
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
        run: (run) => (passesAll ? passAll(run) : passLast(run)),
      }),
    };
  },
};

async function passLast({ input, output }: RunContext): Promise<void> {
  let last: Row | undefined;
  for await (const rows of input) last = rows.at(-1);
  if (last) output.put(last);
}

async function passAll({ input, output, scratchFolder }: RunContext): Promise<void> {
  await using queue = new RowQueue(scratchFolder);
  await input.forEach((row) => queue.add(row));
  await queue.drain((row) => {
    output.put(row);
    return output.full ? output.flush() : undefined;
  });
}
