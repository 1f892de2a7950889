import { Batch } from "../../columns/batch";
import { BATCH_ROWS } from "../../engine/outbox";
import type { Passage } from "../../engine/passing";
import type { RunContext, Step } from "../../engine/transform";
import { shorten } from "../../values/cell-text";
import type { Field } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { uniquelyNamed } from "../options/added-fields";
import type { Recipe } from "./helper-threads";
import { PlanRunner } from "./plan-runner";
import type { Computation, Compute, Failures, OutputField, Program, Route } from "./program";

/** How a result is worked out, as in `a + b`. `of` gives the words for a slot. */
export type Wording = (of: (slot: number) => string) => string;

const FORMULA_LENGTH = 300;

/**
 * What a transform does with each row. Values lie in numbered slots: first the input's, by position, then one for
 * each result. A computation sees only the slots that it names, so the plan knows what every field is made from.
 */
export class RowPlan {
  /** A transform may drop, reorder and rename these. */
  outputs: OutputField[];
  failures?: Failures;
  /** Set if a row's results depend on that row, the variables and the settings alone. Other cores may then help. */
  hasIndependentRows = false;
  /** For what has to happen before the first row and after the last. It may hand over rows in place of the input. */
  around = (_: RunContext, handleRows: (rows?: readonly Row[]) => Promise<void>): Promise<void> =>
    handleRows();

  private readonly computations: Computation[] = [];
  /** By slot: the input positions that its value comes from. */
  private readonly origins: (readonly number[])[];
  private readonly edits: { readonly position: number; readonly slot: number }[] = [];
  private readonly wordings = new Map<number, Wording>();
  private routeSlot?: number;
  private repetition?: Program["repetition"];

  constructor(readonly input: readonly Field[]) {
    this.outputs = input.map((field, slot) => ({ field, slot, continues: slot }));
    this.origins = input.map((_, position) => [position]);
  }

  get fields(): Field[] {
    return this.outputs.map(({ field }) => field);
  }

  /** The slot that has an output field's value so far. */
  slotOf(position: number): number {
    return this.outputs[position].slot;
  }

  /** Gives the result's slot. Computations happen in the order in which they were declared. */
  compute(reads: readonly number[], compute: Compute<Value | void>): number {
    return this.declare(reads, compute)[0];
  }

  /** Puts a result's computation into words, for `explain`. Gives the slot back. */
  say(slot: number, wording: Wording): number {
    this.wordings.set(slot, wording);
    return slot;
  }

  /** For one computation with several results. */
  computeAll(count: number, reads: readonly number[], compute: Compute<Row>): number[] {
    return this.declare(reads, compute, count);
  }

  /** The row comes out once for each list of results, so perhaps never. No computation can read these. */
  repeat(count: number, reads: readonly number[], compute: Compute<Iterable<Row>>): number[] {
    const [listSlot] = this.declare(reads, compute);
    this.repetition = { listSlot, slot: listSlot + 1, count };
    return Array.from({ length: count }, () => this.origins.push(this.origins[listSlot]) - 1);
  }

  /** Appends a field, under another name if its own is taken. */
  add(field: Field, slot: number, continues?: number): void {
    this.outputs.push({ field: uniquelyNamed(field, this.fields), slot, continues });
  }

  addAll(fields: readonly Field[], reads: readonly number[], compute: Compute<Row>): void {
    this.computeAll(fields.length, reads, compute).forEach((slot, at) => this.add(fields[at], slot));
  }

  addRepeated(fields: readonly Field[], reads: readonly number[], compute: Compute<Iterable<Row>>): void {
    this.repeat(fields.length, reads, compute).forEach((slot, at) => this.add(fields[at], slot));
  }

  /** Gives an output field another value, and perhaps other settings. */
  set(position: number, slot: number, field = this.outputs[position].field): void {
    const { continues } = this.outputs[position];
    this.outputs[position] = { field, slot, continues };
    if (continues !== undefined) this.edits.push({ position: continues, slot });
  }

  remove(positions: readonly number[]): void {
    this.outputs = this.outputs.filter((_, position) => !positions.includes(position));
  }

  route(reads: readonly number[], choose: Compute<Route>): void {
    [this.routeSlot] = this.declare(reads, choose);
  }

  /** The slot that decides whether, how often and where a row comes out. */
  private get decidingSlot(): number | undefined {
    return this.routeSlot ?? this.repetition?.listSlot;
  }

  passage(sources: readonly string[]): Passage {
    const { input, outputs, origins, decidingSlot } = this;
    const columns = new Array<number | undefined>(input.length).fill(undefined);
    outputs.forEach(
      ({ continues }, position) => continues !== undefined && (columns[continues] ??= position),
    );
    const makes = outputs.map(({ slot }, position) =>
      columns[slot] === position ? undefined : origins[slot],
    );
    const formula: Passage["formula"] = (position, operand) => this.formula(outputs[position].slot, operand);
    if (decidingSlot === undefined) return { sources, match: "order", columns, makes, formula };
    const onlyRoutes = !this.repetition && makes.every((made) => !made);
    const match = this.edits.length > 0 ? "unknown" : "values";
    return { sources, match, columns, makes, formula, decidedBy: origins[decidingSlot], onlyRoutes };
  }

  /** In terms of the input, since a result on the way need not be recorded. Undefined if a part has no words. */
  private formula(last: number, operand: (from: number) => string): string | undefined {
    const texts: (string | undefined)[] = [];
    for (let slot = 0; slot <= last; slot++) {
      let isWorded = true;
      const of = (read: number): string => {
        if (read < 0 || read >= slot) return "null";
        if (read < this.input.length) return operand(read);
        const text = texts[read];
        isWorded &&= text !== undefined;
        return text?.includes(" ") ? `(${text})` : (text ?? "");
      };
      const text = slot === last && slot < this.input.length ? operand(slot) : this.wordings.get(slot)?.(of);
      texts[slot] = isWorded && text !== undefined ? shorten(text, FORMULA_LENGTH) : undefined;
    }
    return texts[last];
  }

  step(handlesErrors = false, recipe?: () => Recipe): Step {
    const { input, outputs, computations } = this;
    const onlyAdds =
      this.decidingSlot === undefined && input.every((_, slot) => outputs[slot]?.slot === slot);
    const read = [
      ...computations.flatMap(({ reads }) => reads),
      ...outputs.slice(input.length).map(({ slot }) => slot),
    ];
    return {
      fields: this.fields,
      rejectedFields: this.failures?.fields,
      onlyAdds: onlyAdds ? { lookingAt: read.filter((slot) => slot < input.length) } : undefined,
      run: (run) => this.around(run, (rows) => this.handle(run, handlesErrors, recipe, rows)),
    };
  }

  private async handle(
    run: RunContext,
    handlesErrors: boolean,
    recipe?: () => Recipe,
    rows?: readonly Row[],
  ): Promise<void> {
    const { input, origins, computations, outputs, edits, routeSlot, repetition } = this;
    const program = {
      inputWidth: input.length,
      slotCount: origins.length,
      computations,
      outputs,
      edits,
      routeSlot,
      repetition,
    };
    const failures = handlesErrors ? this.failures : undefined;
    using runner = new PlanRunner(program, run, failures, this.hasIndependentRows ? recipe : undefined);
    if (!rows) return await run.input.walk((batch) => runner.enter(batch));
    for (let start = 0; start < rows.length; start += BATCH_ROWS) {
      const batch = Batch.ofRows(rows.slice(start, start + BATCH_ROWS));
      const { visit, leave } = runner.enter(batch);
      try {
        for (let place = 0; place < batch.length; place++) await visit(place);
      } finally {
        leave?.();
      }
      if (run.output.full) await run.output.flush();
    }
  }

  private declare(slots: readonly number[], compute: Compute<unknown>, count?: number): number[] {
    // A slot that is not filled yet reads as null, never as the value of the row before.
    const reads = slots.map((slot) => (slot < this.origins.length ? slot : -1));
    const origin = [...new Set(reads.flatMap((slot) => this.origins[slot] ?? []))];
    this.computations.push({ reads, slot: this.origins.length, count, compute });
    return Array.from({ length: count ?? 1 }, () => this.origins.push(origin) - 1);
  }
}
