import { basename } from "node:path";
import { z } from "zod";
import type { ComparisonRequest } from "../../analysis/diff/compare";
import { bySide, SIDES, type Sides } from "../../analysis/diff/schema";
import { inContext, InspectorError, UsageError } from "../../errors";
import { dataFormatOf } from "../../pipeline/data-file";
import { extentLabel, layerName } from "../../protocol/labels";
import { isWhole } from "../../protocol/result";
import type { StoredLayer } from "../../query/query-service";
import { removeFolder } from "../../system/private-folder";
import { indexOfField } from "../../values/field";
import { type CallContext, readNow } from "../calls";
import { checker, signalShape } from "../checker";
import { GivenLayers, type LayersLike } from "../layers/given-layers";
import { Pipeline } from "../pipelines/pipeline";
import { compareRehearsals, Rehearsal } from "../rehearsals/rehearsal";
import { Inspector } from "../runs/inspector";
import type { Session } from "../session";
import { type DiffSide, type FileSide, fileSideOf } from "./diff-files";
import { type ComparedStream, Diff, layersOf } from "./diff-result";

export interface DiffOptions {
  /** The field or fields that identify a row. Without a key, whole rows are compared. */
  key?: string | string[];
  /** Fields to leave out, such as the time of loading. */
  ignore?: string | string[];
  /** Geometry whose every vertex moved by at most this, in its own units, is the same. It needs a key. */
  tolerance?: number;
  /** Cancels the call, as the kernel's interrupt does. */
  signal?: AbortSignal;
}

const names = z.union([z.string(), z.array(z.string())]);
const checkOptions = checker<DiffOptions>({
  key: names,
  ignore: names,
  tolerance: z.number().nonnegative(),
  signal: signalShape,
});

type Settings = Pick<ComparisonRequest, "key" | "ignore" | "tolerance" | "filed">;

/** @internal */
export function diffIn(
  session: Session,
  before: DiffSide,
  after: DiffSide,
  options?: DiffOptions,
): Promise<Diff> {
  const settings = readNow(() => settingsOf(options));
  if (before instanceof Rehearsal && after instanceof Rehearsal) {
    const compare = async (context: CallContext): Promise<Diff> =>
      compareRehearsals(session, { before, after }, await settings, context);
    return session.calls.add(compare, options?.signal);
  }
  const given = { before, after };
  const file = fileSideOf(given);
  const inputs = bySide((side) => {
    const one = given[side];
    if (side === file?.side) return undefined;
    const isLoadedFile = one instanceof Pipeline && dataFormatOf(one.file);
    return new GivenLayers(session, isLoadedFile ? new Inspector(session).record(one) : (one as LayersLike));
  });
  return session.calls.add(async (context) => {
    await using earlier = inputs.before;
    await using later = inputs.after;
    const layers = {
      before: (await earlier?.open(context.signal)) ?? [],
      after: (await later?.open(context.signal)) ?? [],
    };
    if (file) session.calls.cell?.noteFile(file.path);
    if (file) return await compareWithFile(session, layers, file, await settings, context);
    return await compareAll(session, layers, await settings, context);
  }, options?.signal);
}

/** `layers` has none on the file's side. */
async function compareWithFile(
  session: Session,
  layers: Sides<StoredLayer[]>,
  { side, ...file }: FileSide,
  settings: Settings,
  context: CallContext,
): Promise<Diff> {
  const [{ info: like }] = [...layers.before, ...layers.after];
  const request = { ...file, like, workFolder: (await session.workspace()).folder };
  context.progress(`Reading ${basename(file.path)}`);
  const options = { signal: context.signal, killIfStuck: true };
  const { layer, filed } = await session.analyser.call("readFileSide", request, options);
  try {
    return await compareAll(session, { ...layers, [side]: [layer] }, { ...settings, filed }, context);
  } finally {
    await removeFolder(layer.store.folder);
  }
}

function settingsOf(options: DiffOptions | undefined): Settings {
  const { key = [], ignore = [], tolerance = 0 } = checkOptions(options);
  const settings = { key: [key].flat(), ignore: [ignore].flat(), tolerance };
  if (tolerance > 0 && settings.key.length === 0)
    throw new UsageError("A tolerance needs a key, which says what geometry to compare with what.");
  return settings;
}

async function compareAll(
  session: Session,
  layers: Sides<StoredLayer[]>,
  settings: Settings,
  { signal, progress }: CallContext,
): Promise<Diff> {
  const started = performance.now();
  const pairs = pairStreams(layers);
  const has = ({ info }: StoredLayer, name: string): boolean => indexOfField(info.fields, name) >= 0;
  const stranger = settings.ignore.find(
    (name) => !pairs.some((pair) => SIDES.some((side) => has(pair[side], name))),
  );
  if (stranger !== undefined) throw new InspectorError(`There is no field "${stranger}" to ignore.`);
  const keyed = pairs.filter((pair) =>
    settings.key.every((name) => SIDES.every((side) => has(pair[side], name))),
  );

  const { folder: workFolder } = await session.workspace();
  const compared: ComparedStream[] = [];
  for (const pair of pairs) {
    const inputs = bySide((side) => pair[side].info);
    const name = layerName(inputs.after);
    const prefix = pairs.length > 1 ? `${name}: ` : "";
    const isKeyless = keyed.length > 0 && !keyed.includes(pair);
    const partial = SIDES.filter((side) => !isWhole(inputs[side]));
    const notes = [
      ...(isKeyless ? ["It lacks the key, so whole rows are compared."] : []),
      ...partial.map((side) => `Only part of the rows ${side} is compared (${extentLabel(inputs[side])}).`),
    ];
    const basis = partial.length > 0 ? "from only part of the rows" : undefined;
    const request = { ...settings, ...(isKeyless && { key: [] }), layers: pair, prefix, basis, workFolder };
    progress(`Comparing ${name}`);
    try {
      compared.push({
        ...(await session.analyser.call("compare", request, { signal, killIfStuck: true })),
        inputs,
        prefix,
        notes,
      });
    } catch (error) {
      for (const { store } of compared.flatMap(layersOf)) await removeFolder(store.folder);
      throw prefix ? inContext(name, error) : error;
    }
  }
  const unpaired = bySide((side) =>
    layers[side].filter((layer) => !pairs.some((pair) => pair[side] === layer)).map(({ info }) => info),
  );
  return new Diff(session, compared, unpaired, (performance.now() - started) / 1000);
}

/** Two single layers are compared whatever they are. Otherwise each stream is compared with itself. */
function pairStreams({ before, after }: Sides<StoredLayer[]>): Sides<StoredLayer>[] {
  if (before.length === 1 && after.length === 1) return [{ before: before[0], after: after[0] }];
  const pairs = after.flatMap((layer) => {
    const earlier = before.find((other) => layerName(other.info) === layerName(layer.info));
    return earlier ? [{ before: earlier, after: layer }] : [];
  });
  if (pairs.length > 0) return pairs;
  throw new UsageError(
    'The two have no stream in common. Choose a layer of each, as in result.layer("Source").',
  );
}
