import { setImmediate } from "node:timers/promises";
import { Batch } from "../../columns/batch";
import type { ConfigureContext, RunContext } from "../../engine/transform";
import { FatalError, inContext, InspectorError, withContext } from "../../errors";
import { fitsDouble } from "../../formats/exact-numbers";
import { BigDecimal } from "../../values/big-decimal";
import type { Field } from "../../values/field";
import { hopDoes } from "../../values/releases";
import { type Row, rowBytes, usable, type Value } from "../../values/value";
import { isRejectable } from "../faults";
import { AnsweredRows } from "./answered-rows";
import { rowMetaObject } from "./java-methods";
import { type Answers, type Host, LIMITS, Sandbox } from "./sandbox";
import type { ScriptHost } from "./script-host";
import type { ScriptPlan } from "./script-plan";
import { isKind, type ScriptValue, variableOf } from "./script-values";

export interface Result {
  readonly variable: string;
  readonly field: Field;
  readonly index: number;
}

interface Job {
  readonly plan: ScriptPlan;
  readonly host: ScriptHost;
  readonly methods: Readonly<Record<string, readonly string[]>>;
  /** The input fields that become variables. */
  readonly bound: readonly { field: Field; index: number }[];
  readonly results: readonly Result[];
  readonly handlesErrors: boolean;
  readonly context: ConfigureContext;
}

const STATUS = { CONTINUE_PIPELINE: 0, SKIP_PIPELINE: 1, ABORT_PIPELINE: -1, ERROR_PIPELINE: -2 };
const MILLIS_BETWEEN_PAUSES = 50;
/** Keeps the sandbox's memory for the script. */
const BATCH = { rows: 1024, bytes: 1024 * 1024 };

export async function runScripts(job: Job, running: RunContext): Promise<void> {
  const { input, output, signal } = running;
  job.host.running = running;
  const session = new ScriptSession(job, running);
  await session.open();
  let lastPause = Date.now();
  for (let batch; (batch = await input.readBatch());) {
    session.receive(batch);
    while (session.advance()) {
      if (output.full) await output.flush();
      if (Date.now() - lastPause < MILLIS_BETWEEN_PAUSES) continue;
      // Slow scripts must not keep a stop from being heard, or a full sample waiting.
      await output.flush();
      await setImmediate(undefined, { signal });
      lastPause = Date.now();
    }
  }
  session.finish();
}

/** The scripts' scope, from the first row to the end script. */
class ScriptSession implements Host {
  private sandbox!: Sandbox;
  private start?: { failure?: unknown };
  private hasRun = false;
  /** What ended the run, with its row's number. */
  private failure?: unknown;
  private batch = Batch.ofRows([]);
  /** The batch's rows, with only the bound fields for sure. */
  private rows: readonly Row[] = [];
  private current = 0;
  private readonly answered: AnsweredRows;
  /** How many rows came before `rows`, how many of those are done, and how many the sandbox has got. */
  private earlier = 0;
  private done = 0;
  private handed = 0;
  private readonly usesRow: boolean;
  /** The bound fields that a script can see. */
  private readonly variables: readonly (Job["bound"][number] & { isUsed: boolean })[];

  constructor(
    private readonly job: Job,
    private readonly running: RunContext,
  ) {
    const { plan, bound, results, host } = job;
    this.answered = new AnsweredRows(results.map(({ index }) => index));
    host.row = () => this.batch.row(this.current);
    this.usesRow = plan.referenced.has("row");
    this.variables = bound
      .map(({ field, index }) => ({
        field,
        index,
        isUsed: plan.referenced.has(field.name) || results.some(({ variable }) => variable === field.name),
      }))
      .filter(({ isUsed }) => isUsed || plan.isReflective);
  }

  async open(): Promise<void> {
    this.sandbox = await Sandbox.create(this, LIMITS, this.job.plan.isPlain);
  }

  receive(batch: Batch): void {
    const { bound } = this.job;
    this.earlier += this.batch.length;
    [this.batch, this.done, this.handed] = [batch, 0, 0];
    this.rows = this.usesRow ? batch.rows : batch.rowsWith(bound.map(({ index }) => index));
  }

  call(name: string, values: ScriptValue[]): ScriptValue {
    if (name.endsWith("putRow")) this.answered.putInto(this.running.output, this.batch);
    return this.job.host.call(name, values);
  }

  /** Works for a moment. False if all rows were done. */
  advance(): boolean {
    if (this.done === this.rows.length) return false;
    const isNew = this.done === this.handed;
    try {
      const values = isNew ? this.nextBatch() : undefined;
      const order = {
        values,
        count: this.handed - this.done,
        millis: MILLIS_BETWEEN_PAUSES,
        room: BATCH.bytes,
      };
      this.catchUp(this.sandbox.send<Answers>("rows", order));
    } catch (error) {
      if (this.failure) throw this.failure;
      this.catchUp(this.sandbox.salvage());
      this.fail(error);
    } finally {
      this.answered.putInto(this.running.output, this.batch);
    }
    return true;
  }

  catchUp(answers: Answers): void {
    const width = this.job.results.length;
    for (let at = 0; at < answers.length; at += answers[at] === STATUS.CONTINUE_PIPELINE ? width + 1 : 1) {
      try {
        this.accept(answers, at);
        this.done++;
      } catch (error) {
        this.fail(error);
      }
    }
    this.enter(Math.min(this.done, this.rows.length - 1));
  }

  private enter(position: number): void {
    this.current = position;
    this.job.host.counts.r = this.earlier + position + 1;
  }

  /** Rejects the first row that is not done, or ends the run. */
  private fail(error: unknown): void {
    if (!this.job.handlesErrors || !isRejectable(error))
      throw (this.failure = inContext(`Input row ${this.earlier + this.done + 1}`, error));
    this.job.host.counts.e++;
    this.running.output.reject(this.batch.row(this.done++), {
      description: error.message,
      field: null,
      code: "SCR-001",
    });
    this.handed = Math.max(this.handed, this.done);
  }

  /** The variables of the next rows. It ends before a row that fails, or throws if that is the first. */
  private nextBatch(): ScriptValue[] {
    const values: ScriptValue[] = [];
    const end = Math.min(this.rows.length, this.done + BATCH.rows);
    for (let bytes = 0; this.handed < end && bytes < BATCH.bytes; this.handed++) {
      try {
        values.push(...this.prepare(this.handed));
      } catch (error) {
        if (this.handed === this.done) throw error;
        break;
      }
      bytes += rowBytes(this.rows[this.handed]);
    }
    return values;
  }

  private prepare(position: number): ScriptValue[] {
    const { host, plan, bound } = this.job;
    const row = this.rows[position];
    this.enter(position);
    for (const { field, index } of bound) usable(row[index], field);
    const values = this.variables.map(({ field, index, isUsed }) => {
      const value = usable(row[index], field);
      if (isUsed && !isExactInScript(value)) this.noteRounding(field);
      return variableOf(value, field.type);
    });
    if (this.usesRow) values.push(host.javaRow());
    this.start ??= this.begin(values);
    if (this.start.failure) throw this.start.failure;
    if (this.hasRun && plan.row.constants.length > 0)
      throw new InspectorError(
        `Hop cannot declare the constant "${plan.row.constants[0]}" again for a second row. Use var.`,
      );
    this.hasRun = true;
    return values;
  }

  private accept(answers: Answers, at: number): void {
    const status = answers[at];
    const { host, results } = this.job;
    if (status === STATUS.ERROR_PIPELINE)
      throw new FatalError("The script set pipeline_Status to ERROR_PIPELINE.");
    if (status === STATUS.ABORT_PIPELINE)
      throw new FatalError(
        "The script set pipeline_Status to ABORT_PIPELINE. Hop reports no error, but cuts every stream off wherever it is.",
      );
    if (status !== STATUS.CONTINUE_PIPELINE) return;
    const values = results.map(({ field }, position) => {
      const given = answers[at + 1 + position];
      const value = host.as.result(given, field);
      const isComputed = typeof given === "number" || isKind(given, "boxed");
      if (isComputed && typeof value === "bigint" && !Number.isSafeInteger(Number(value)))
        this.noteRounding(field);
      if (field.type === "BigNumber" && typeof given === "number" && given === (given | 0))
        this.running.note(
          `Whole numbers in the BigNumber "${field.name}" have one decimal. In Hop they may have none.`,
        );
      return value;
    });
    host.counts.w++;
    this.answered.add(this.done, values);
  }

  finish(): void {
    const { end } = this.job.plan;
    if (this.start && end) withContext("The end script", () => this.sandbox.send("run", end.source));
  }

  private begin(values: readonly ScriptValue[]): { failure?: unknown } {
    const { plan, host, methods, results } = this.job;
    const { sandbox } = this;
    const constants: Record<string, ScriptValue> = {
      ...STATUS,
      _transform_: { kind: "java", type: "Transform", value: null },
      _PipelineName_: host.functions.getPipelineName(),
      rowMeta: rowMetaObject("input"),
    };
    sandbox.send("setUp", {
      methods,
      inputs: [...this.variables.map(({ field }) => field.name), ...(this.usesRow ? ["row"] : [])],
      outputs: results.map(({ variable }) => variable),
      constants: Object.entries(constants),
      functions: Object.keys(host.functions),
      refused: plan.refused,
      tabs: plan.tabs,
      failsOnBadTabs:
        plan.referenced.has("LoadScriptFromTab") && hopDoes(this.job.context.environment, "failsOnBadTabs"),
    });
    try {
      sandbox.send("bind", values);
      if (plan.start) sandbox.send("run", plan.start.source);
      const { body, variables, functions } = plan.row;
      sandbox.send("compile", { body, variables, functions });
      return {};
    } catch (error) {
      const failure = inContext("The start script", error);
      if (isRejectable(error)) return { failure };
      throw error;
    }
  }

  private noteRounding({ name, type }: Field): void {
    this.running.note(
      `The ${type} "${name}" has values that JavaScript's numbers cannot hold exactly. ` +
        `The script of "${this.job.context.transformName}" works with them rounded, as in Hop.`,
    );
  }
}

function isExactInScript(value: Value): boolean {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value));
  return !(value instanceof BigDecimal) || fitsDouble(value);
}
