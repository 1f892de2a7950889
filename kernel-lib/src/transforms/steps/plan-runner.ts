import { Batch } from "../../columns/batch";
import { taken, ValueColumn } from "../../columns/column";
import type { RunContext, Walk } from "../../engine/transform";
import { converted, type Row, type Value } from "../../values/value";
import { isRejectable } from "../faults";
import { Helpers, type Recipe, SLICE_ROWS } from "./helper-threads";
import { type Computation, type Failures, type Program, Rejected, type Route } from "./program";

/**
 * Carries out a `RowPlan`, batch by batch. The computations go row by row, as in Hop, but only the columns that they
 * read are decoded, and the others are passed on as they came.
 */
export class PlanRunner {
  private batch = Batch.ofRows([]);
  /** By slot: its values in this batch. */
  private readonly lists: unknown[][] = [];
  /** The rows that are done and not yet put, by target. Undefined stands for MAIN. */
  private readonly routed = new Map<string | undefined, number[]>();
  private main: number[] = [];
  /** One row is handled at a time, so each computation has one pair of arrays for all rows. */
  private readonly arguments: { values: Value[]; cells: Value[] }[];
  private readonly readInputs: number[];
  private readonly context: RunContext;
  private readonly helpers?: Helpers;

  constructor(
    private readonly program: Program,
    private readonly run: RunContext,
    private readonly failures?: Failures,
    recipe?: () => Recipe,
  ) {
    const { computations, inputWidth } = program;
    this.arguments = computations.map(({ reads }) => ({
      values: reads.map((): Value => null),
      cells: reads.map((): Value => null),
    }));
    this.readInputs = [...new Set(computations.flatMap(({ reads }) => reads))].filter(
      (slot) => slot >= 0 && slot < inputWidth,
    );
    const results = program.outputs.flatMap(({ slot }, position) => (slot < inputWidth ? [] : [position]));
    const isPlain = program.routeSlot === undefined && !program.repetition;
    if (recipe && isPlain && this.readInputs.length > 0 && results.length > 0)
      this.helpers = new Helpers(recipe, { reads: this.readInputs, results });
    // A computation that waits may first want the rows before it passed on.
    const flush = (): Promise<void> => (this.putDone(), run.output.flush());
    this.context = {
      ...run,
      output: Object.assign(Object.create(run.output) as RunContext["output"], { flush }),
    };
  }

  enter(batch: Batch): Walk {
    const { inputWidth, slotCount } = this.program;
    const { helpers } = this;
    this.batch = batch;
    helpers?.offer(batch);
    for (const slot of this.readInputs) this.lists[slot] = batch.column(slot).values as Value[];
    for (let slot = inputWidth; slot < slotCount; slot++)
      this.lists[slot] = new Array(batch.length).fill(null);
    if (helpers) return this.helpedWalk(helpers);
    return { visit: (place) => this.complete(place, 0), leave: () => this.putDone() };
  }

  [Symbol.dispose](): void {
    this.helpers?.close();
  }

  private helpedWalk(helpers: Helpers): Walk {
    const { computations, outputs } = this.program;
    const start = performance.now();
    /** The first computation that is left to do in this slice. */
    let first = 0;
    const takeOver = async (place: number): Promise<void> => {
      const results = await helpers.results(place / SLICE_ROWS);
      for (const [at, position] of helpers.exchanged.results.entries())
        results
          ?.column(at)
          .values.forEach((value, row) => (this.lists[outputs[position].slot][place + row] = value));
      first = results ? computations.length : 0;
      return this.complete(place, first);
    };
    return {
      visit: (place) => {
        if (place % SLICE_ROWS !== 0) return this.complete(place, first);
        return helpers.claim(place / SLICE_ROWS) ? this.complete(place, (first = 0)) : takeOver(place);
      },
      leave: () => {
        helpers.measure(this.batch.length, performance.now() - start);
        this.putDone();
      },
    };
  }

  private complete(place: number, first: number): void | Promise<void> {
    const { computations, repetition, routeSlot } = this.program;
    const { lists } = this;
    for (let index = first; index < computations.length; index++) {
      const computation = computations[index];
      const { reads } = computation;
      const { values, cells } = this.arguments[index];
      for (let at = 0; at < reads.length; at++)
        values[at] = converted(
          (cells[at] = reads[at] < 0 ? null : ((lists[reads[at]][place] ?? null) as Value)),
        );
      let result: unknown;
      try {
        result = computation.compute(values, cells, this.context);
      } catch (error) {
        return this.fail(error, place, computation.slot);
      }
      if (result instanceof Promise) return this.resume(place, index, result);
      this.store(computation, place, result);
    }
    if (repetition)
      return this.putEach(place, (lists[repetition.listSlot][place] as Iterable<Row>)[Symbol.iterator]());
    const targets = routeSlot === undefined ? undefined : (lists[routeSlot][place] as Route);
    if (!targets) return void this.main.push(place);
    for (const target of targets) {
      if (target === undefined) this.main.push(place);
      else if (!this.routed.get(target)?.push(place)) this.routed.set(target, [place]);
    }
  }

  private resume(place: number, index: number, result: Promise<unknown>): Promise<void> {
    const computation = this.program.computations[index];
    return result.then(
      (awaited) => (this.store(computation, place, awaited), this.complete(place, index + 1)),
      (error) => this.fail(error, place, computation.slot),
    );
  }

  private store({ slot, count }: Pick<Computation, "slot" | "count">, place: number, result: unknown): void {
    if (count === undefined) this.lists[slot][place] = result ?? null;
    else for (let at = 0; at < count; at++) this.lists[slot + at][place] = (result as Row)[at] ?? null;
  }

  private cell(slot: number, place: number): Value {
    const list = slot < this.program.inputWidth ? this.batch.column(slot).values : this.lists[slot];
    return list[place] as Value;
  }

  private fail(error: unknown, place: number, failed: number): void {
    const { inputWidth, edits, outputs } = this.program;
    const report: Failures | undefined = error instanceof Rejected ? error : this.failures;
    if (!report || !isRejectable(error)) throw error;
    const { code, field = null, keepsEdits } = report;
    const rejected = this.batch.row(place).slice(0, inputWidth);
    for (const { position, slot } of edits)
      if (keepsEdits && slot < failed) rejected[position] = this.cell(slot, place);
    const blamed = field === true ? (outputs.find(({ slot }) => slot === failed)?.field.name ?? null) : field;
    this.run.output.reject(rejected, { description: error.message, field: blamed, code });
  }

  /** As rows, which share their values however often one is repeated. */
  private putEach(place: number, lists: Iterator<Row>): void | Promise<void> {
    const { outputs, repetition } = this.program;
    const { output } = this.run;
    for (let next = lists.next(); !next.done; next = lists.next()) {
      if (repetition) this.store(repetition, place, next.value);
      output.put(outputs.map(({ slot }) => this.cell(slot, place)));
      if (output.full) return output.flush().then(() => this.putEach(place, lists));
    }
  }

  private putDone(): void {
    this.put(this.main);
    for (const [target, places] of this.routed) this.put(places, target);
    this.main = [];
    this.routed.clear();
  }

  private put(places: readonly number[], target?: string): void {
    if (places.length === 0) return;
    const { inputWidth, outputs } = this.program;
    const isWhole = places.length === this.batch.length && places.every((place, at) => place === at);
    const input = isWhole ? this.batch : this.batch.take(places);
    const isInput = outputs.length === inputWidth && outputs.every(({ slot }, at) => slot === at);
    const columns = outputs.map(({ slot }) => {
      const results = this.lists[slot] as Value[];
      return slot < inputWidth
        ? input.lend(slot)
        : new ValueColumn(isWhole ? results : taken(results, places));
    });
    this.run.output.putBatch(isInput ? input : Batch.ofColumns(places.length, columns), target);
  }
}
