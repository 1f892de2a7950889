import { each } from "../../engine/presentation";
import type { Input, RunContext, Step, Transform } from "../../engine/transform";
import { Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { RowQueue } from "../../system/row-queue";
import {
  appendFields,
  type Field,
  newField,
  positionsOf,
  requireField,
  type ValueEnvironment,
  withUniqueNames,
} from "../../values/field";
import { concatRows, converted, pickValues, type Row, type Value } from "../../values/value";
import { SPILLS_TO_DIRECTORY } from "../hop-only/stand-ins";
import { counterField } from "../options/added-fields";
import { withoutBlanks } from "../options/field-definition";
import { type Accumulator, compileAccumulator, isChoice, resultType } from "./grouping/accumulators";
import { zeroOf } from "./grouping/arithmetic";
import {
  type Aggregate,
  ALL_KINDS,
  bindAggregate,
  type GroupingOptions,
  readGrouping,
} from "./grouping/options";
import { groupPassage } from "./grouping/passages";
import { compileRunning } from "./grouping/running";
import { rowOrder } from "./row-order";

export const groupBy: Transform = {
  ids: ["GroupBy"],
  label: "Group by",
  family: "group",
  shows: {
    "Group by": each("group/field"),
    Aggregates: each("fields/field", "{aggregate} = {type}({subject})"),
  },
  newer: { ignore_aggregate: "ignoresRows" },
  nature: "pure",
  onHop: SPILLS_TO_DIRECTORY,
  passes(step) {
    const keepsRows = step.settings.flag("all_rows");
    return [
      groupPassage(step, { keepsRows, numbersRows: keepsRows && lineFieldOf(step.settings) !== undefined }),
    ];
  },
  configure(settings, context) {
    const { environment } = context;
    const allRows = settings.flag("all_rows");
    const lineField = lineFieldOf(settings);
    const options = {
      ...readGrouping(settings, context, ALL_KINDS),
      ignoreField: settings.flag("ignore_aggregate") ? settings.text("field_ignore") : undefined,
    };
    return {
      open({ inputFields }) {
        const groups = new Groups(options, inputFields, environment);
        return allRows
          ? everyRow(groups, lineField, inputFields, environment)
          : rowPerGroup(groups, options.alwaysOneRow, inputFields);
      },
    };
  },
};

function lineFieldOf(settings: XmlElement): string | undefined {
  return settings.flag("add_linenr") ? settings.text("linenr_fieldname") : undefined;
}

interface Options extends GroupingOptions {
  /** A row counts for no aggregate where this is true. */
  readonly ignoreField?: string;
}

function rowPerGroup(groups: Groups, alwaysOneRow: boolean, inputFields: readonly Field[]): Step {
  const { keyIndexes } = groups;
  return {
    fields: withUniqueNames([...keyIndexes.map((index) => inputFields[index]), ...groups.resultFields]),
    async run({ input, output }) {
      const hadRows = await groups.read(input, {
        endGroup: (last, results) => output.put(concatRows(pickValues(last, keyIndexes), results)),
      });
      if (!hadRows && alwaysOneRow) output.put([...keyIndexes.map(() => null), ...groups.finish()]);
    },
  };
}

function everyRow(
  groups: Groups,
  lineField: string | undefined,
  inputFields: readonly Field[],
  environment: ValueEnvironment,
): Step {
  const { aggregates } = groups;
  const starts = aggregates.map((aggregate) => compileRunning(aggregate, environment));
  const added = aggregates.map((aggregate) => appendedField(aggregate, environment));
  if (lineField) added.push(counterField(lineField, environment));

  async function run({ input, output, scratchFolder }: RunContext): Promise<void> {
    await using queue = new RowQueue(scratchFolder);
    const endGroup = (_: Row, results: Row): Promise<void> => {
      const running = starts.map((start) => start?.());
      let line = 0n;
      return queue.drain((row) => {
        const values = running.map((next, position) =>
          next ? next(converted(row[aggregates[position].index])) : results[position],
        );
        if (lineField) values.push(++line);
        output.put(concatRows(row, values));
        return output.full ? output.flush() : undefined;
      });
    };
    await groups.read(input, { eachRow: (row) => queue.add(row), endGroup });
  }
  return { fields: appendFields(inputFields, added), run };
}

/** Each returns a promise only to wait. */
interface GroupVisitor {
  eachRow?(row: Row): void | Promise<void>;
  endGroup(last: Row, results: Row): void | Promise<void>;
}

/** Aggregates each run of rows with equal keys. Like Hop it does not ask whether the input is sorted. */
class Groups {
  readonly keyIndexes: number[];
  readonly aggregates: Aggregate[];
  readonly resultFields: Field[];
  private readonly starts: (() => Accumulator)[];
  private accumulators: Accumulator[];

  constructor(
    private readonly options: Options,
    private readonly fields: readonly Field[],
    private readonly environment: ValueEnvironment,
  ) {
    this.keyIndexes = positionsOf(fields, options.keyNames);
    this.aggregates = options.aggregates.map((aggregate) => bindAggregate(aggregate, fields));
    this.resultFields = this.aggregates.map((aggregate) => summaryField(aggregate, environment));
    this.starts = this.aggregates.map((aggregate) =>
      compileAccumulator(aggregate, { ...options, environment, inMemory: false }),
    );
    this.accumulators = this.starts.map((start) => start());
  }

  /** Says whether there were rows. */
  async read(input: Input, { eachRow, endGroup }: GroupVisitor): Promise<boolean> {
    const order = rowOrder({ fields: this.fields, indexes: this.keyIndexes }, this.environment);
    const { ignoreField } = this.options;
    const ignoreAt = ignoreField ? requireField(this.fields, ignoreField) : -1;
    if (ignoreAt >= 0 && this.fields[ignoreAt].type !== "Boolean")
      throw new Refusal(`Ignoring rows by "${ignoreField}", which is no Boolean, is not supported.`);
    let last: Row | undefined;
    const add = (row: Row): void | Promise<void> => {
      last = row;
      const count = ignoreAt >= 0 && converted(row[ignoreAt]) === true ? 0 : this.aggregates.length;
      for (let position = 0; position < count; position++)
        this.accumulators[position].add(row[this.aggregates[position].index]);
      return eachRow?.(row);
    };
    const visit = (row: Row): void | Promise<void> => {
      const ending = last && order(last, row) !== 0 && endGroup(last, this.finish());
      return ending ? ending.then(() => add(row)) : add(row);
    };
    const read = [...this.keyIndexes, ...this.aggregates.map(({ index }) => index), ignoreAt];
    await input.walk((batch) => {
      const rows = eachRow ? batch.rows : batch.rowsWith(read);
      return { visit: (place) => visit(rows[place]) };
    });
    if (last) await endGroup(last, this.finish());
    return last !== undefined;
  }

  /** Gives the group's results, and starts the next one. */
  finish(): Value[] {
    const results = this.accumulators.map(
      (accumulator, position) =>
        accumulator.result() ?? (this.options.nullsAreZero ? zeroOf(this.resultFields[position]) : null),
    );
    this.accumulators = this.starts.map((start) => start());
    return results;
  }
}

/** With one row per group, a result has its subject's size. */
function summaryField(aggregate: Aggregate, environment: ValueEnvironment): Field {
  const { name, kind, subject } = aggregate;
  if (isChoice(kind)) return { ...subject, name };
  if (kind.startsWith("COUNT")) return newField(name, "Integer", environment);
  const { length, type } = subject;
  const precision =
    type === "Integer" || type === "Boolean" ? 0 : type === "String" ? undefined : subject.precision;
  return withoutBlanks({ ...newField(name, resultType(aggregate), environment), length, precision });
}

/** Beside every row, a result has its subject's mask. */
function appendedField(aggregate: Aggregate, environment: ValueEnvironment): Field {
  const { name, kind, subject, index } = aggregate;
  const type = kind === "CUM_AVG" && subject.type === "Integer" ? "Number" : resultType(aggregate);
  const field = kind.startsWith("COUNT")
    ? counterField(name, environment)
    : newField(name, type, environment);
  return index < 0 ? field : withoutBlanks({ ...field, mask: subject.mask });
}
