import { UsageError } from "../errors";
import { dataFormatOf } from "../pipeline/data-file";
import { type LayersLike, namesCaches } from "../session/layers/given-layers";
import { type CommandContext, type CommonOptions, engineOptions, load, report } from "./context";

/** Records a data file, or the MAIN stream of a pipeline's transform. The id of a cache needs no recording. */
export async function wholeStream(
  context: CommandContext,
  given: string,
  transform: string | undefined,
  options: CommonOptions & { timeout?: number },
): Promise<LayersLike> {
  if (namesCaches(given)) return given;
  const pipeline = await load(context, given, options);
  const name = dataFormatOf(given) ? pipeline.transforms[0] : transform;
  if (name === undefined)
    throw new UsageError(`Name one of the transforms: ${pipeline.transforms.join(", ")}.`);
  const settings = { crs: options.crs, timeout: options.timeout, ...engineOptions(options) };
  const call = context.inspector.record(pipeline, { transform: name }, settings);
  return report(context, call, options.format, () => []);
}
