import { each } from "../../engine/presentation";
import type { OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { LargeMap } from "../../system/large-map";
import { MemoryGuard } from "../../system/memory-guard";
import { usable } from "../../values/conversion-error";
import { type Field, newField, type ValueEnvironment, withUniqueNames } from "../../values/field";
import { hasJavaHash } from "../../values/java-hash";
import { converted, type Row, type Value } from "../../values/value";
import { withoutBlanks } from "../options/field-definition";
import { type Accumulator, compileAccumulator, resultType } from "./grouping/accumulators";
import { zeroOf } from "./grouping/arithmetic";
import {
  type Aggregate,
  bindAggregate,
  type GroupingOptions,
  groupPassage,
  MEMORY_KINDS,
  readGrouping,
} from "./grouping/options";
import { hashTableKey, rowHash } from "./row-keys";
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
  passes: (step) => [groupPassage(step, false)],
  configure(settings, { variables, environment }) {
    const options = readGrouping(settings, variables, MEMORY_KINDS);
    return { open: (context) => open(options, context, environment) };
  },
};

interface Group {
  readonly keys: Row;
  readonly hash: number;
  readonly accumulators: Accumulator[];
}

function open(options: GroupingOptions, { inputFields }: OpenContext, environment: ValueEnvironment): Step {
  const keys = keysNamed(inputFields, options.keyNames);
  const aggregates = options.aggregates.map((aggregate) => bindAggregate(aggregate, inputFields));
  const starts = aggregates.map((aggregate) =>
    compileAccumulator(aggregate, { ...options, environment, inMemory: true }),
  );
  const keyFields = keys.indexes.map((index) => withoutBlanks({ ...inputFields[index], lazy: undefined }));
  const resultFields = aggregates.map((aggregate) => resultField(aggregate, environment));
  const [keyOf, hashOf] = [hashTableKey(keys, environment), rowHash(keys)];

  const resultOf = (accumulator: Accumulator, position: number): Value => {
    const value = usable(accumulator.result(), aggregates[position].subject);
    return value ?? (options.nullsAreZero ? zeroOf(resultFields[position]) : null);
  };

  async function run({ input, output, note }: RunContext): Promise<void> {
    const byKey = new LargeMap<Group>();
    const groups: Group[] = [];
    const guard = new MemoryGuard("its groups");
    await input.forEach((row) => {
      const key = keyOf(row);
      let group = byKey.get(key);
      if (!group) {
        guard.hold(row);
        group = {
          keys: keys.indexes.map((index) => converted(row[index])),
          hash: hashOf(row),
          accumulators: starts.map((start) => start()),
        };
        byKey.set(key, group);
        groups.push(group);
      }
      for (let position = 0; position < aggregates.length; position++)
        group.accumulators[position].add(row[aggregates[position].index]);
    });
    if (groups.length > 1 && (!keyFields.every(({ type }) => hasJavaHash(type)) || hasCrowdedBucket(groups)))
      note("Hop may give these groups in another order.");
    for (const group of inHopOrder(groups)) {
      output.put([...group.keys, ...group.accumulators.map(resultOf)]);
      if (output.full) await output.flush();
    }
    if (groups.length === 0 && options.alwaysOneRow)
      output.put([
        ...keyFields.map(() => null),
        ...aggregates.map(({ kind }) => (kind.startsWith("COUNT") ? 0n : null)),
      ]);
  }
  return {
    fields: withUniqueNames([...keyFields, ...resultFields]),
    run,
  };
}

function resultField(aggregate: Aggregate, environment: ValueEnvironment): Field {
  const { name, kind, subject } = aggregate;
  const field = newField(name, resultType(aggregate), environment);
  const mask = kind.startsWith("COUNT") ? "0" : kind.startsWith("CONCAT") ? undefined : subject.mask;
  return mask === undefined ? field : { ...field, mask };
}

/** That of a java.util.HashMap that starts with 8,192 buckets: by bucket, and within one by arrival. */
function inHopOrder(groups: Group[]): Group[] {
  let buckets = 8192;
  while (groups.length > buckets * 0.75) buckets *= 2;
  return groups.sort((a, b) => bucketOf(a, buckets) - bucketOf(b, buckets));
}

const bucketOf = ({ hash }: Group, buckets: number): number => (hash ^ (hash >>> 16)) & (buckets - 1);

/** From nine entries on, at any size of the table, Java orders a bucket by the addresses of objects. */
function hasCrowdedBucket(groups: readonly Group[], buckets = 8192): boolean {
  const counts = new Uint8Array(buckets);
  if (groups.slice(0, buckets * 0.75 + 1).some((group) => ++counts[bucketOf(group, buckets)] > 8))
    return true;
  return groups.length > buckets * 0.75 && hasCrowdedBucket(groups, buckets * 2);
}
