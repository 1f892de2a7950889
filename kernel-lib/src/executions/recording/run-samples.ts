import { lazyPositions, withoutBytes } from "../../columns/storage";
import type { PreparedRun, Tap } from "../../engine/engine";
import type { Topology } from "../../engine/topology";
import { messageOf } from "../../errors";
import { startedTransforms } from "../../pipeline/definition";
import { isTelling } from "../../pipeline/secret-names";
import type { StreamId } from "../../protocol/result";
import { valueText } from "../../values/cell-text";
import type { Field, ValueEnvironment } from "../../values/field";
import type { Value } from "../../values/value";
import type { DataSet } from "../execution-data";
import { fittedInto } from "../sampling/limits";
import { OutputSampler } from "../sampling/output-sampler";
import type { Profile } from "../sampling/profile";
import type { SetOwner } from "../sampling/set-names";

/** For the rows behind a run's figures. Its profiled transforms share them evenly. */
const EXAMPLE_MIB = 32;
/** For its first, last and random rows. A record that is much larger could not be read again. */
const SAMPLE_MIB = 256;

/** The samples and profiles of all transforms of a run. As in Hop, rows to targets and error hops pass unseen. */
export class RunSamples {
  readonly streams: StreamId[];
  private readonly samplers = new Map<StreamId, OutputSampler>();

  constructor(
    private readonly topology: Topology,
    private readonly profile: Profile,
    private readonly environment: ValueEnvironment,
    private readonly secrets: readonly string[],
  ) {
    this.streams = [...startedTransforms(topology.pipeline.definition)]
      .filter((name) => profile.samples.length > 0 || this.isProfiled(name))
      .flatMap((name) => topology.outputs(name).filter(({ kind }) => kind === "MAIN"))
      .flatMap((stream) => topology.perCopy(stream));
  }

  /** A sampler that fails is dropped, and the run goes on. */
  taps(run: PreparedRun, ownerOf: (stream: StreamId) => SetOwner, note: (text: string) => void): Tap[] {
    const { profile, samplers } = this;
    return this.streams.map((stream) => {
      const own = this.isProfiled(stream.transform) ? profile : { ...profile, profiling: undefined };
      const guarded = (work: () => unknown): void => {
        try {
          work();
        } catch (error) {
          samplers.delete(stream);
          note(`The rows of "${stream.transform}" are not in the record: ${messageOf(error)}`);
        }
      };
      guarded(() =>
        samplers.set(stream, new OutputSampler(ownerOf(stream), run.fieldsOf(stream), own, this.environment)),
      );
      return {
        stream,
        satisfied: false,
        accept: (batch) =>
          guarded(() => samplers.get(stream)?.add(withoutBytes(batch, lazyPositions(run.fieldsOf(stream))))),
      };
    });
  }

  sets(note: (text: string) => void): DataSet[] {
    const profiled = this.streams.filter(({ transform }) => this.isProfiled(transform));
    const share = (EXAMPLE_MIB * 1024 ** 2) / profiled.length;
    const onCut = ({ transform }: StreamId): void =>
      note(
        `The record has every figure of "${transform}", but example rows only for the first ones: a run stores at most ${EXAMPLE_MIB} MiB of them.`,
      );
    // As Hop does, each field tells readers the run's zone.
    const zoned = (field: Field): Field => ({
      ...field,
      dateTimeZone: field.dateTimeZone ?? this.environment.timeZone,
    });
    const samples = fittedInto(
      SAMPLE_MIB * 1024 ** 2,
      [...this.samplers.values()].flatMap((sampler) => sampler.sampleSets()),
      () =>
        note(
          `Samples in the record are cut short: a run stores at most ${SAMPLE_MIB} MiB of them. A profile's limits keep large values out.`,
        ),
    );
    const figures = [...this.samplers].flatMap(([stream, sampler]) =>
      sampler.figureSets(share, () => onCut(stream)),
    );
    const sets = [...samples, ...figures].map((set) => ({ ...set, fields: set.fields.map(zoned) }));
    if (this.secrets.length === 0) return sets;
    return sets.map((set) => ({
      ...set,
      rows: set.rows.map((row) => row.map((value) => this.hidden(value))),
    }));
  }

  private isProfiled(name: string): boolean {
    const { profiling } = this.profile;
    if (!profiling) return false;
    return !profiling.lastTransformsOnly || this.topology.pipeline.graph.successors(name).length === 0;
  }

  /** The location masks secrets within text. This hides those in values of other types. */
  private hidden(value: Value): Value {
    if (typeof value === "string") return value;
    const content = ArrayBuffer.isView(value)
      ? Buffer.from(value)
      : valueText(value, this.environment.timeZone);
    const holds = (secret: string): boolean =>
      isTelling(secret) ? !!content?.includes(secret) : content?.toString() === secret;
    return this.secrets.some(holds) ? null : value;
  }
}
