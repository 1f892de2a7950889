import { digestSql } from "../../store/column-sql";
import type { Stream } from "./flow";
import { type Scratch, union } from "./scratch";
import type { TransformInput } from "./transform-input";

/** Which output rows came from which input row. */
export interface Pairing {
  /**
   * SQL for every input row's `position` and id (`parent`), once with each `child` that came from it.
   * A row without any has a null child.
   */
  readonly pairs: string;
  /** If it is given, a row without a child was not dropped: it cannot be followed. */
  readonly doubt?: Doubt;
  /** For a child pipeline: SQL for the `position` of each row that ends in there, and the `reason`. */
  readonly reasons?: string;
}

export type Doubt = "aggregated" | "lookup" | "changed";

/** `key` are the positions of the input's key fields, if it still has them all. */
export type Pairer = (input: TransformInput, key: readonly number[] | undefined) => Promise<Pairing>;

export const pair: Pairer = (input, key) => new Matcher(input, key).pair();

/** Tables of `position`, `id` and `digest` for the input, and of `id`, `digest` and `whole` for the outputs. */
interface Digests {
  readonly inputs: string;
  readonly outputs: string;
}

class Matcher {
  private readonly scratch: Scratch;
  private readonly streams: Stream[];

  constructor(
    private readonly input: TransformInput,
    private readonly key: readonly number[] | undefined,
  ) {
    this.scratch = input.flow.scratch;
    this.streams = input.outputs.filter(({ count }) => count > 0);
  }

  async pair(): Promise<Pairing> {
    const { passage, received } = this.input;
    if (passage.match === "lookup") return this.unpaired("lookup");
    if (this.streams.length === 0 || received.count === 0) return this.unpaired();
    if (passage.match === "group") return this.byGroup();
    let pairs: string | undefined;
    if (passage.match === "order" && received.isOrdered) pairs = await this.byOrder();
    if (passage.match === "values")
      pairs = await this.byValues(this.sharedColumns(this.streams), this.streams);
    pairs ??= await this.byEvidence();
    return pairs ? { pairs } : this.unpaired("changed");
  }

  private unpaired(doubt?: Doubt): Pairing {
    const pairs = `(SELECT position, id AS parent, NULL::BIGINT AS child FROM ${this.input.received.places})`;
    return { pairs, doubt };
  }

  /** The rejected rows are found by their values, and the others come out in turn. */
  private async byOrder(): Promise<string | undefined> {
    const { received, passage } = this.input;
    const rejects = this.streams.filter(({ id }) => id.kind === "ERROR");
    const mains = this.streams.filter(({ id }) => id.kind !== "ERROR");
    const outputs = union(
      mains.map((stream) => `SELECT id, copy FROM ${this.rowsOf(stream)}`),
      "0 AS id, 0 AS copy",
    );
    const rejected = rejects.length > 0 ? await this.rejected(rejects) : undefined;
    if (rejects.length > 0 && !rejected) return undefined;
    const inputs = rejected
      ? `(FROM ${received.places} ANTI JOIN ${rejected} USING (position))`
      : received.places;
    const counts = (from: string): Promise<unknown> =>
      this.scratch.all(`SELECT copy, count(*) FROM ${from} GROUP BY copy ORDER BY copy`).then(String);
    if ((await counts(inputs)) !== (await counts(outputs))) return undefined;
    if (!rejected && !passage.outputs)
      return `(SELECT position, id AS parent, ${mains[0].first} + position AS child FROM ${received.places})`;
    return this.scratch.table(
      `SELECT position, i.id AS parent, o.id AS child
      FROM (SELECT *, row_number() OVER (ORDER BY position) AS turn FROM ${inputs}) i
      JOIN (SELECT id, row_number() OVER (ORDER BY id) AS turn FROM ${outputs}) o USING (turn)
      ${rejected ? `UNION ALL FROM ${rejected}` : ""}`,
    );
  }

  /** A rejected row may carry the edits made before the one that failed. */
  private async rejected(streams: readonly Stream[]): Promise<string | undefined> {
    const shared = this.sharedColumns(streams);
    let pairs = await this.byValues(shared, streams);
    if (!pairs || shared.length < this.input.received.fields.length) {
      const columns = await this.unchanged(shared, streams);
      pairs = await this.byValues(columns, streams);
      const digest = digestSql(this.input.received.fields, columns);
      const mixed = `(SELECT 1 FROM ${this.input.received.rows} JOIN ${pairs} USING (position)
        GROUP BY ${digest} HAVING count(child) NOT IN (0, count(*)))`;
      if (!pairs || (await this.scratch.has(mixed))) return undefined;
    }
    return `(SELECT position, parent, child FROM ${pairs} WHERE child IS NOT NULL)`;
  }

  /** Undefined if an output row has values that no input row has. */
  private async byValues(
    columns: readonly number[],
    streams: readonly Stream[],
  ): Promise<string | undefined> {
    const { passage } = this.input;
    const { inputs, outputs } = await this.digests(columns, streams);
    try {
      // An outer join makes rows of its own.
      const isChecked = !(passage.outputs && passage.match === "values");
      if (isChecked && (await this.scratch.has(`${outputs} ANTI JOIN ${inputs} USING (digest)`)))
        return undefined;
      const select = "SELECT position, i.id AS parent, o.id AS child";
      if (await this.isUnique(inputs))
        return await this.scratch.table(`${select} FROM ${inputs} i LEFT JOIN ${outputs} o USING (digest)`);
      // Identical input rows take the rows that came from them in turn.
      const turn = passage.repeats
        ? "(row_number() OVER (PARTITION BY digest, whole ORDER BY id) - 1) % twins"
        : `(row_number() OVER (PARTITION BY digest ORDER BY id) - 1)
          * least(twins, count(*) OVER (PARTITION BY digest)) // count(*) OVER (PARTITION BY digest)`;
      return await this.scratch.table(
        `${select} FROM (SELECT *, row_number() OVER (PARTITION BY digest ORDER BY kept DESC, position) - 1 AS turn FROM ${inputs}) i
        LEFT JOIN (
          SELECT id, digest, ${turn} AS turn
          FROM ${outputs} JOIN (SELECT digest, count(*) AS twins FROM ${inputs} GROUP BY digest) USING (digest)
        ) o USING (digest, turn)`,
      );
    } finally {
      await this.scratch.drop(inputs, outputs);
    }
  }

  /** Rows can be followed into their groups as long as each group has one key, and is one row. */
  private async byGroup(): Promise<Pairing> {
    const columns = this.sharedColumns(this.streams);
    if (!this.keyIsAmong(columns)) return this.unpaired("aggregated");
    const { inputs, outputs } = await this.digests(columns, this.streams);
    const pairs = await this.scratch.table(
      `SELECT position, i.id AS parent, o.id AS child FROM ${inputs} i
      LEFT JOIN (SELECT digest, min(id) AS id FROM ${outputs} GROUP BY digest HAVING count(*) = 1) o USING (digest)`,
    );
    await this.scratch.drop(inputs, outputs);
    return { pairs, doubt: "aggregated" };
  }

  /** Matches by the fields that the transform is seen to leave alone, if those tell the rows apart. */
  private async byEvidence(): Promise<string | undefined> {
    const { streams, key = [] } = this;
    const unchanged = await this.unchanged(this.sharedColumns(streams), streams);
    const others = unchanged.filter((column) => !key.includes(column));
    const identify = async (columns: readonly number[]): Promise<boolean> =>
      columns.length > 0 &&
      this.isUnique(
        `(SELECT ${digestSql(this.input.received.fields, columns)} AS digest FROM ${this.input.received.rows})`,
      );
    const isWhole = unchanged.length === this.input.received.fields.length;
    const othersIdentify = await identify(others);
    const candidates = [
      ...(isWhole || othersIdentify || this.keyIsAmong(unchanged) ? [unchanged] : []),
      ...(othersIdentify ? [others] : []),
      ...(this.keyIsAmong(unchanged) && (await identify(key)) ? [key] : []),
    ];
    for (const columns of candidates) {
      const pairs = await this.byValues(columns, streams);
      if (!pairs) continue;
      // A key that is recoded into another one looks like one row lost and one repeated.
      const mayBeRecoded =
        !(othersIdentify && columns !== key) &&
        (await this.scratch.has(`${pairs} WHERE child IS NULL`)) &&
        (await this.scratch.has(`(SELECT 1 FROM ${pairs} GROUP BY position HAVING count(child) > 1)`));
      if (!mayBeRecoded) return pairs;
    }
    return undefined;
  }

  /** The input fields that all these outputs have, in the same type. */
  private sharedColumns(streams: readonly Stream[]): number[] {
    const { fields } = this.input.received;
    const layouts = streams.map((stream) => ({ stream, columns: this.input.columnsIn(stream) }));
    return [...fields.keys()].filter((from) =>
      layouts.every(({ stream, columns }) => stream.fields[columns[from] ?? -1]?.type === fields[from].type),
    );
  }

  /** Those whose every value in the outputs is also in the input. */
  private async unchanged(columns: readonly number[], streams: readonly Stream[]): Promise<number[]> {
    const found: number[] = [];
    for (const column of columns) {
      const { inputs, outputs } = this.digestQueries([column], streams);
      if (!(await this.scratch.has(`(${outputs}) ANTI JOIN (${inputs}) USING (digest)`))) found.push(column);
    }
    return found;
  }

  private async digests(columns: readonly number[], streams: readonly Stream[]): Promise<Digests> {
    const { inputs, outputs } = this.digestQueries(columns, streams);
    return { inputs: await this.scratch.table(inputs), outputs: await this.scratch.table(outputs) };
  }

  private digestQueries(columns: readonly number[], streams: readonly Stream[]): Digests {
    const { received, passage } = this.input;
    const copy = streams.some(({ id }) => id.copy !== undefined && id.kind !== "INPUT")
      ? ["copy::VARCHAR"]
      : [];
    const outputs = streams.map((stream) => {
      const places = this.input.columnsIn(stream);
      const own = columns.map((column) => places[column] as number);
      const rest = passage.repeats ? [...stream.fields.keys()].filter((column) => !own.includes(column)) : [];
      return `SELECT id, ${digestSql(stream.fields, own, ...copy)} AS digest,
        ${rest.length > 0 ? digestSql(stream.fields, rest) : "0::UHUGEINT"} AS whole FROM ${this.rowsOf(stream)}`;
    });
    return {
      inputs: `SELECT position, id, ${digestSql(received.fields, columns, ...copy)} AS digest,
        ${passage.kept ?? "true"} AS kept FROM ${received.rows}`,
      outputs: outputs.join(" UNION ALL "),
    };
  }

  private rowsOf(stream: Stream): string {
    const { outputs } = this.input.passage;
    return outputs ? `(FROM ${stream.rows} WHERE ${outputs})` : stream.rows;
  }

  private async isUnique(digests: string): Promise<boolean> {
    return !(await this.scratch.has(`(SELECT 1 FROM ${digests} GROUP BY digest HAVING count(*) > 1)`));
  }

  private keyIsAmong(columns: readonly number[]): boolean {
    return this.key !== undefined && this.key.every((position) => columns.includes(position));
  }
}
