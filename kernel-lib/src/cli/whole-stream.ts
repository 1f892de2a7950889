import { dataFormatOf } from "../pipeline/data-file";
import { type LayersLike, namesCaches } from "../session/layers/given-layers";
import { type CommandContext, load, NO_LAYERS, noTransformNamed, report } from "./context";
import { type CommonOptions, recordOptions } from "./options";

/** Records a data file, or the MAIN stream of a pipeline's transform. The id of a cache needs no recording. */
export async function wholeStream(
  context: CommandContext,
  given: string,
  transform: string | undefined,
  options: CommonOptions,
): Promise<LayersLike> {
  if (namesCaches(given)) return given;
  const pipeline = await load(context, given, options);
  const name = dataFormatOf(given) ? pipeline.transforms[0] : transform;
  if (name === undefined) throw noTransformNamed(pipeline);
  const call = context.inspector.record(pipeline, { transform: name }, recordOptions(options));
  return report(context, call, options.format, NO_LAYERS);
}
