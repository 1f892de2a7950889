import { grid, type PipelineSpec, runStream } from "./pipelines";

type Settings = PipelineSpec["transforms"][string];
type Lines = Parameters<typeof grid>[1];

/** What one transform makes of a grid. */
export function edited(fields: (string | object)[], lines: Lines, Edit: Settings) {
  return runStream({ transforms: { Grid: grid(fields, lines), Edit } });
}

/** Its rejected rows, each followed by the error's code. */
export async function rejected(fields: string[], lines: Lines, Edit: Settings) {
  const errors = [{ source_transform: "Edit", target_transform: "Bad", codes_valuename: "code" }];
  return (
    await runStream({ transforms: { Grid: grid(fields, lines), Edit, Bad: { type: "Dummy" } }, errors })
  ).rows;
}
