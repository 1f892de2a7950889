import { inheritedFrom } from "../../capture/inheritance";
import { countLabel, doubtSentences, layerName } from "../../protocol/labels";
import type { FieldProfile } from "../../protocol/profile";
import { isWhole } from "../../protocol/result";
import type { StoredLayer } from "../../query/query-service";
import { removeFolder } from "../../system/private-folder";
import { checker, signalShape } from "../checker";
import { GivenLayers, type LayersLike } from "../layers/given-layers";
import type { Layer } from "../layers/layer";
import { reportWithoutRun, Result } from "../runs/result";
import type { Session } from "../session";

/** What a notebook saves of the charts. Those of further fields need the kernel. */
const SAVED_CHART_BYTES = 400_000;

export interface ProfileOptions {
  /** Cancels the call, as the kernel's interrupt does. */
  signal?: AbortSignal;
}

const checkOptions = checker<ProfileOptions>({ signal: signalShape });

interface Profiled {
  readonly source: StoredLayer;
  readonly fields: readonly FieldProfile[];
  readonly summary: StoredLayer;
}

/** What `profile` gives: each layer with charts in its table's headers, then a layer with one row per field. */
export class Profile extends Result {
  /** One per profiled layer. */
  readonly summaries: Layer[];

  /** @internal */
  constructor(session: Session, profiled: readonly Profiled[], seconds: number) {
    let room = session.settings.snapshotRows > 0 ? SAVED_CHART_BYTES : 0;
    const layers = profiled.flatMap(({ source, fields, summary }) => {
      Object.assign(summary.info, inheritedFrom([source.info]));
      for (const layer of [source, summary]) session.layers.hold(layer, "code");
      const profile = fields.filter((field) => (room -= Buffer.byteLength(JSON.stringify(field))) >= 0);
      return [{ ...source, info: { ...source.info, profile } }, summary];
    });
    const notes = profiled.flatMap(({ source: { info } }) => [
      isWhole(info)
        ? `Profile of all ${countLabel(info.rowCount)} of ${layerName(info)}.`
        : `Profile of a sample of ${countLabel(info.rowCount)} of ${layerName(info)}. Record the stream ${info.basis && info.kind !== "derived" ? "from a whole input " : ""}to profile all of it.`,
      ...doubtSentences(`The rows of ${layerName(info)}`, info),
    ]);
    super(session, "profile", reportWithoutRun(layers, notes, seconds));
    this.summaries = this.layers.filter((_, index) => index % 2 === 1);
  }

  /** The first layer's figures, one row per field. */
  get summary(): Layer {
    return this.summaries[0];
  }

  /** Deletes the summaries. The profiled layers stay. */
  override async close(): Promise<void> {
    await Promise.all(this.summaries.map((layer) => layer.close()));
  }
}

/** @internal */
export function profileIn(session: Session, rows: LayersLike, options?: ProfileOptions): Promise<Profile> {
  const given = new GivenLayers(session, rows);
  return session.calls.add(async (context) => {
    checkOptions(options);
    await using layers = given;
    const started = performance.now();
    const profiled: Profiled[] = [];
    try {
      for (const source of await layers.open(context.signal)) {
        const { folder: workFolder } = await session.workspace();
        const params = { layer: source, workFolder, secrets: [...session.secrets] };
        profiled.push({ source, ...(await session.querier.call("profileLayer", params, context)) });
      }
      return new Profile(session, profiled, (performance.now() - started) / 1000);
    } catch (error) {
      for (const { summary } of profiled) await removeFolder(summary.store.folder);
      throw error;
    }
  }, options?.signal);
}
