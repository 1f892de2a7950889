import { each } from "../../engine/presentation";
import type { OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { type Field, newField, type ValueEnvironment, withUniqueNames } from "../../values/field";
import { hasJavaHash } from "../../values/java-hash";
import { usable, type Value } from "../../values/value";
import { withoutBlanks } from "../options/field-definition";
import { type Accumulator, accumulatorBytes, compileAccumulator, resultType } from "./grouping/accumulators";
import { zeroOf } from "./grouping/arithmetic";
import { HashGroups } from "./grouping/hash-groups";
import {
  type Aggregate,
  bindAggregate,
  type GroupingOptions,
  MEMORY_KINDS,
  readGrouping,
} from "./grouping/options";
import { groupPassage } from "./grouping/passages";
import { keysNamed } from "./row-order";

export const memoryGroupBy: Transform = {
  ids: ["MemoryGroupBy"],
  label: "Memory group by",
  family: "group",
  shows: {
    "Group by": each("group/field"),
    Aggregates: each("fields/field", "{aggregate} = {type}({subject})"),
  },
  nature: "pure",
  passes: (step) => [groupPassage(step, { isHashed: true })],
  configure(settings, context) {
    const { environment } = context;
    const options = readGrouping(settings, context, MEMORY_KINDS);
    return { open: (context) => open(options, context, environment) };
  },
};

function open(options: GroupingOptions, { inputFields }: OpenContext, environment: ValueEnvironment): Step {
  const keys = keysNamed(inputFields, options.keyNames);
  const aggregates = options.aggregates.map((aggregate) => bindAggregate(aggregate, inputFields));
  const starts = aggregates.map((aggregate) =>
    compileAccumulator(aggregate, { ...options, environment, inMemory: true }),
  );
  const keyFields = keys.indexes.map((index) => withoutBlanks({ ...inputFields[index], lazy: undefined }));
  const resultFields = aggregates.map((aggregate) => resultField(aggregate, environment));

  const resultOf = (accumulator: Accumulator, position: number): Value => {
    const value = usable(accumulator.result(), aggregates[position].subject);
    return value ?? (options.nullsAreZero ? zeroOf(resultFields[position]) : null);
  };

  const fields = withUniqueNames([...keyFields, ...resultFields]);
  const read = [...keys.indexes, ...aggregates.map(({ index }) => index)];
  const grouping = {
    fields: [...keys.indexes.map((index) => inputFields[index]), ...aggregates.map(({ subject }) => subject)],
    keyCount: keyFields.length,
    starts,
    accumulatorBytes: aggregates.reduce((bytes, { kind }) => bytes + accumulatorBytes(kind), 0),
    outputFields: fields,
    resultOf,
  };

  async function run({ input, output, note, scratchFolder }: RunContext): Promise<void> {
    await using groups = new HashGroups(grouping, environment, scratchFolder);
    await input.walk((batch) => groups.enter(batch.select(read)));
    for await (const batch of groups.results()) {
      if (groups.count > 1 && (groups.isOrderInDoubt || !keyFields.every(({ type }) => hasJavaHash(type))))
        note("Hop may give these groups in another order.");
      output.putBatch(batch);
      await output.flush();
    }
    if (groups.count === 0 && options.alwaysOneRow)
      output.put([
        ...keyFields.map(() => null),
        ...aggregates.map(({ kind }) => (kind.startsWith("COUNT") ? 0n : null)),
      ]);
  }
  return { fields, run };
}

function resultField(aggregate: Aggregate, environment: ValueEnvironment): Field {
  const { name, kind, subject } = aggregate;
  const field = newField(name, resultType(aggregate), environment);
  const mask = kind.startsWith("COUNT") ? "0" : kind.startsWith("CONCAT") ? undefined : subject.mask;
  return mask === undefined ? field : { ...field, mask };
}
