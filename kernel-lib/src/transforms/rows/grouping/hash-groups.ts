import { Batch } from "../../../columns/batch";
import { compacted } from "../../../columns/gather";
import { PackedColumn } from "../../../columns/packed-column";
import { BATCH_ROWS } from "../../../engine/outbox";
import type { Walk } from "../../../engine/transform";
import { inContext } from "../../../errors";
import type { MapKey } from "../../../system/large-map";
import { SpillFile } from "../../../system/spill-file";
import type { Field, ValueEnvironment } from "../../../values/field";
import { converted, type Row, rowBytes, usable, type Value } from "../../../values/value";
import { ExternalSort } from "../external-sort";
import { hashTableKey, rowHash } from "../row-keys";
import { sortKey } from "../sort-keys";
import type { Accumulator } from "./accumulators";

/** The groups that come later wait on disk. */
const MEMORY_BYTES = 96 * 1024 * 1024;
const GROUP_BYTES = 200;
/** Hop's java.util.HashMap starts with so many, and doubles them when three quarters are taken. */
const FIRST_BUCKETS = 8192;
/** Gives the run a turn, in which it can be stopped. */
const NO_ROWS = Batch.ofRows([]);
const NUMBER: Field = { name: "", type: "Number" };

/** A row here is the keys, then a subject for each aggregate. */
export interface Grouping {
  readonly fields: readonly Field[];
  readonly keyCount: number;
  readonly starts: readonly (() => Accumulator)[];
  /** What they take together, for one group. */
  readonly accumulatorBytes: number;
  readonly outputFields: readonly Field[];
  resultOf(accumulator: Accumulator, position: number): Value;
}

interface Group {
  readonly keys: Row;
  /** Made once another row has the same hash, and not the very same values. */
  key?: MapKey;
  readonly hash: number;
  /** The number of its first row. */
  readonly arrival: number;
  readonly accumulators: Accumulator[];
}

/** The groups of Memory group by, in any number, and in the order of Hop's hash table. */
export class HashGroups {
  /** Known once all rows are added: whether Hop's order also depends on the addresses of objects. */
  isOrderInDoubt = false;
  count = 0;
  private groups: Group[] = [];
  private readonly firstByHash = new Map<number, Group>();
  private readonly others = new Map<MapKey, Group>();
  private heldBytes = 0;
  private rowNumber = 0;
  private readonly keyOf: (row: Row) => MapKey;
  private readonly hashOf: (row: Row) => number;
  /** The rows of the groups that are not held, by hash. */
  private overflow?: ExternalSort;

  constructor(
    private readonly grouping: Grouping,
    private readonly environment: ValueEnvironment,
    private readonly scratchFolder: () => Promise<string>,
    private readonly memoryBytes = MEMORY_BYTES,
  ) {
    const keys = { fields: grouping.fields, indexes: [...Array(grouping.keyCount).keys()] };
    [this.keyOf, this.hashOf] = [hashTableKey(keys, environment), rowHash(keys)];
  }

  enter(batch: Batch): Walk {
    const { rows } = batch;
    const { keyCount, fields } = this.grouping;
    const left = { places: [] as number[], hashes: [] as number[], arrivals: [] as number[] };
    const visit = (place: number): Promise<void> | undefined => {
      const row = rows[place];
      for (let at = 0; at < keyCount; at++) usable(row[at], fields[at]);
      const hash = this.hashOf(row);
      const arrival = ++this.rowNumber;
      const group =
        this.find(row, hash) ?? (this.heldBytes < this.memoryBytes && this.start(row, hash, arrival));
      if (group) this.accumulate(group, row);
      else {
        left.places.push(place);
        left.hashes.push(hash);
        left.arrivals.push(arrival);
      }
      if (place + 1 < rows.length || left.places.length === 0) return undefined;
      this.overflow ??= this.sortByNumbers(fields, 1);
      return this.overflow.addAll(withNumbers(batch.take(left.places), left.hashes, left.arrivals));
    };
    return { visit };
  }

  /** A row for each group: by bucket, and within one by arrival. */
  async *results(): AsyncGenerator<Batch> {
    if (this.overflow) return yield* this.spilledResults(this.overflow);
    const { groups } = this;
    const buckets = this.judge(groups.map(({ hash }) => hash));
    groups.sort((a, b) => bucketOf(a.hash, buckets) - bucketOf(b.hash, buckets));
    for (let start = 0; start < groups.length; start += BATCH_ROWS)
      yield Batch.ofRows(groups.slice(start, start + BATCH_ROWS).map((group) => this.resultRow(group)));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.overflow?.[Symbol.asyncDispose]();
  }

  private find(row: Row, hash: number): Group | undefined {
    const first = this.firstByHash.get(hash);
    if (!first) return undefined;
    // The same values spare building a key.
    const { keys } = first;
    let same = 0;
    while (same < keys.length && keys[same] === converted(row[same])) same++;
    if (same === keys.length) return first;
    const key = this.keyOf(row);
    return key === (first.key ??= this.keyOf(keys)) ? first : this.others.get(key);
  }

  private start(row: Row, hash: number, arrival: number): Group {
    const { keyCount, starts, accumulatorBytes } = this.grouping;
    const keys = row.slice(0, keyCount).map(converted);
    const group = { keys, hash, arrival, accumulators: starts.map((start) => start()) };
    if (this.firstByHash.has(hash)) this.others.set(this.keyOf(row), group);
    else this.firstByHash.set(hash, group);
    this.groups.push(group);
    this.heldBytes += GROUP_BYTES + accumulatorBytes + rowBytes(row);
    return group;
  }

  private accumulate({ accumulators }: Group, row: Row): void {
    const { keyCount } = this.grouping;
    for (let position = 0; position < accumulators.length; position++)
      accumulators[position].add(row[keyCount + position]);
  }

  private resultRow({ keys, accumulators }: Group): Row {
    return [...keys, ...accumulators.map(this.grouping.resultOf)];
  }

  /** The order depends on the number of groups, so all of them are finished before they are sorted. */
  private async *spilledResults(overflow: ExternalSort): AsyncGenerator<Batch> {
    const { fields, outputFields } = this.grouping;
    const file = await SpillFile.create(await this.scratchFolder());
    await using _ = { [Symbol.asyncDispose]: () => file.delete() };
    const seen = { hashes: [] as number[], arrivals: [] as number[] };
    const finishGroups = (): void => {
      for (let start = 0; start < this.groups.length; start += BATCH_ROWS) {
        const some = this.groups.slice(start, start + BATCH_ROWS);
        file.append(compacted(Batch.ofRows(some.map((group) => this.resultRow(group))), outputFields));
        seen.hashes.push(...some.map(({ hash }) => hash));
        seen.arrivals.push(...some.map(({ arrival }) => arrival));
      }
      this.groups = [];
      this.firstByHash.clear();
      this.others.clear();
    };
    finishGroups();
    let lastHash = NaN;
    for await (const { rows } of overflow.sorted()) {
      for (const row of rows) {
        const [hash, arrival] = [row[fields.length] as number, row[fields.length + 1] as number];
        if (hash !== lastHash && this.groups.length >= BATCH_ROWS) finishGroups();
        lastHash = hash;
        try {
          this.accumulate(this.find(row, hash) ?? this.start(row, hash, arrival), row);
        } catch (error) {
          throw inContext(`Input row ${arrival}`, error);
        }
      }
      yield NO_ROWS;
    }
    finishGroups();

    const buckets = this.judge(byArrival(seen.hashes, seen.arrivals));
    await using sort = this.sortByNumbers(outputFields, 2);
    for (let batch, start = 0; (batch = file.read()); start += batch.length) {
      const places = seen.hashes.slice(start, start + batch.length).map((hash) => bucketOf(hash, buckets));
      await sort.addAll(withNumbers(batch, places, seen.arrivals.slice(start, start + batch.length)));
      yield NO_ROWS;
    }
    for await (const batch of sort.sorted()) yield batch.select([...outputFields.keys()]);
  }

  /** For rows of these fields and two numbers, by the first of those or by both. */
  private sortByNumbers(fields: readonly Field[], keyCount: 1 | 2): ExternalSort {
    const keys = [0, 1].slice(0, keyCount).map((at) => sortKey(NUMBER, fields.length + at, this.environment));
    return new ExternalSort([...fields, NUMBER, NUMBER], keys, this.scratchFolder, this.memoryBytes / 3);
  }

  /** Gives the size of Hop's table. From nine entries on, at any size, Java orders a bucket by the addresses of objects. */
  private judge(hashes: ArrayLike<number>): number {
    this.count = hashes.length;
    for (let buckets = FIRST_BUCKETS; ; buckets *= 2) {
      const counts = new Uint8Array(buckets);
      for (let at = 0; at <= buckets * 0.75 && at < hashes.length; at++)
        if (++counts[bucketOf(hashes[at], buckets)] > 8) this.isOrderInDoubt = true;
      if (hashes.length <= buckets * 0.75) return buckets;
    }
  }
}

const bucketOf = (hash: number, buckets: number): number => (hash ^ (hash >>> 16)) & (buckets - 1);

function withNumbers(batch: Batch, ...lists: number[][]): Batch {
  const added = lists.map((list) => new PackedColumn("Number", new Float64Array(list)));
  return Batch.ofColumns(batch.length, [...batch.lendAll(), ...added]);
}

function byArrival(hashes: readonly number[], arrivals: readonly number[]): Int32Array {
  const ordered = new Int32Array(hashes.length);
  const sorted = new Float64Array(arrivals).sort();
  arrivals.forEach((arrival, at) => {
    let low = 0;
    for (let high = sorted.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (sorted[middle] < arrival) low = middle + 1;
      else high = middle;
    }
    ordered[low] = hashes[at];
  });
  return ordered;
}
