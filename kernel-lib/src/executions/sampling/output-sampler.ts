import { randomInt } from "node:crypto";
import { createSampler, type Sampler } from "../../capture/samplers";
import type { Batch } from "../../columns/batch";
import type { Field, ValueEnvironment } from "../../values/field";
import { batchBytes, type Row } from "../../values/value";
import type { DataSet } from "../execution-data";
import { FieldProfile } from "./field-profile";
import { valueLimiter } from "./limits";
import type { Profile, SampleMode } from "./profile";
import { FIGURE_NAMES, figureMeta, sampleMeta, type SetOwner } from "./set-names";

/** Roughly what each set of rows spends on describing one field. */
const LAYOUT_BYTES = 200;

/** Applies a profile to the output of one copy of a transform. */
export class OutputSampler {
  private readonly samples: { mode: SampleMode; sampler: Sampler; taken: Row[] }[];
  private readonly profiles: FieldProfile[];

  constructor(
    private readonly owner: SetOwner,
    private readonly fields: readonly Field[],
    private readonly profile: Profile,
    environment: ValueEnvironment,
  ) {
    const { samples, profiling, limits, seed = randomInt(2 ** 47) } = profile;
    this.samples = samples
      .filter(({ size }) => size > 0)
      .map(({ mode, size }) => ({ mode, sampler: createSampler({ mode, size, seed }), taken: [] }));
    this.profiles = profiling
      ? fields.map((field) => new FieldProfile(field, profiling, limits, environment))
      : [];
  }

  add(batch: Batch): void {
    for (const { sampler, taken } of this.samples) for (const row of sampler.offer(batch)) taken.push(row);
    this.profiles.forEach((profile, position) => {
      for (const row of batch) profile.add(row[position], row);
    });
  }

  /** The first, last and random rows so far. */
  sampleSets(): DataSet[] {
    return this.samples.map(({ mode, sampler, taken }) => {
      const rows = this.stored([...taken, ...sampler.rest()]);
      // Hop has the last row first.
      return {
        meta: sampleMeta(this.owner, mode),
        fields: this.fields,
        rows: mode === "last" ? rows.reverse() : rows,
      };
    });
  }

  /**
   * Each figure of each field has whole rows as examples, which grow with the square of the fields, so they
   * end where `exampleBytes` are used up.
   */
  figureSets(exampleBytes = Infinity, onCut?: () => void): DataSet[] {
    const { owner, fields } = this;
    const sets: DataSet[] = [];
    let room = exampleBytes;
    for (const profile of this.profiles) {
      for (const figure of FIGURE_NAMES) {
        const finding = profile.finding(figure);
        if (!finding) continue;
        const { field, value, examples } = finding;
        sets.push({ meta: figureMeta(owner, figure, "value", field.name), fields: [field], rows: [[value]] });
        if (examples.length === 0 || room < 0) continue;
        const rows = this.stored(examples);
        room -= batchBytes(rows) + LAYOUT_BYTES * fields.length;
        if (room < 0) onCut?.();
        else sets.push({ meta: figureMeta(owner, figure, "samples", field.name), fields, rows });
      }
    }
    return sets;
  }

  private stored(rows: readonly Row[]): Row[] {
    const limiters = this.fields.map((field) => valueLimiter(field, this.profile.limits));
    return rows.map((row) => limiters.map((limited, position) => limited(row[position])));
  }
}
