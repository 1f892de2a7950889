import { hash } from "node:crypto";
import { keySql } from "../../store/column-sql";
import type { Database } from "../../system/duckdb";
import { identityText, valuesOf } from "./identity";
import { bySide, type Schema, type SharedField, type Side, SIDES, type Sides } from "./schema";
import type { SideTables } from "./side-tables";

/** Tables and subqueries of the rows that may differ. */
export interface Candidates {
  /** Both sides' rows of one key, where they are not stored alike. */
  readonly pairs?: string;
  /** The rows that the other side lacks. */
  readonly unmatched: Sides<string>;
  /** The rows that share their key with another of their side. */
  readonly duplicates?: Sides<string>;
}

const OTHER: Sides<Side> = { before: "after", after: "before" };

/** Sets aside in DuckDB the rows that are stored alike. */
export class CandidateFinder {
  constructor(
    private readonly database: Database,
    private readonly sides: Sides<SideTables>,
    private readonly schema: Schema,
    private readonly signal: AbortSignal,
  ) {}

  async find(): Promise<Candidates> {
    const all = bySide((side) => this.sides[side].all);
    if (this.schema.areUnrelated) return { unmatched: all };
    if (this.schema.keys.length === 0) return { unmatched: await this.surplus(all) };
    const keyed = await this.withKeys();
    const keys = this.keyNames;
    let repeatedKeys = 0;
    for (const side of SIDES) {
      const own = keys.map((key) => `${side}_${key} AS ${key}`).join(", ");
      repeatedKeys += await this.create(
        `${side}_repeats`,
        `SELECT ${own} FROM ${keyed[side]} GROUP BY ALL HAVING count(*) > 1`,
      );
    }
    const among = (
      side: Side,
      join: "SEMI" | "ANTI",
      repeats = "(FROM before_repeats UNION FROM after_repeats)",
    ): string =>
      `(FROM ${keyed[side]} ${join} JOIN ${repeats} ON ${allEqual(keys.map((key) => [`${side}_${key}`, key]))})`;

    await this.joinByKey(repeatedKeys > 0 ? bySide((side) => among(side, "ANTI")) : keyed);
    const pairs = "(FROM joined WHERE before_n IS NOT NULL AND after_n IS NOT NULL)";
    const lonely = bySide((side) => `(FROM joined WHERE ${OTHER[side]}_n IS NULL)`);
    if (repeatedKeys === 0) return { pairs, unmatched: lonely };

    // Which row of a repeated key became which cannot be known, so these are compared whole.
    for (const side of SIDES) await this.create(`${side}_repeated`, `FROM ${among(side, "SEMI")}`);
    const surplus = await this.surplus(bySide((side) => `${side}_repeated`));
    return {
      pairs,
      unmatched: bySide((side) => `(FROM ${lonely[side]} UNION ALL BY NAME FROM ${surplus[side]})`),
      duplicates: bySide((side) => among(side, "SEMI", `${side}_repeats`)),
    };
  }

  /** SQL that is false only where a pair has the same values in these fields. */
  mayDiffer(fields: readonly SharedField[]): string {
    if (fields.some(({ type }) => !type)) return "true";
    const { before, after } = bySide((side) => this.columnsOf(fields, side));
    const stored = before.map((column, index) => `${column} IS DISTINCT FROM ${after[index]}`);
    return `(${[...stored, ...SIDES.map((side) => this.sides[side].isIrregular)].join(" OR ")})`;
  }

  /** Makes the table `joined`. Only the rows' prints are joined, since whole rows would mostly be spilled to disk. */
  private async joinByKey(rows: Sides<string>): Promise<void> {
    const { values } = this.schema;
    const keys = this.keyNames;
    const narrow = bySide((side) => {
      const tables = this.sides[side];
      const isDoubtful = values.every(({ type }) => type) ? tables.isIrregular : "true";
      const print = tables.printOf(values.flatMap((field) => (field.type ? field[side] : [])));
      const columns = ["n", ...keys].map((name) => `${side}_${name}`).join(", ");
      return `(SELECT ${columns}, ${isDoubtful} AS ${side}_doubtful, ${print} AS ${side}_print FROM ${rows[side]})`;
    });
    await this.create(
      "differing",
      `SELECT before_n, after_n
       FROM ${narrow.before} FULL JOIN ${narrow.after} ON ${allEqual(keys.map((key) => [`before_${key}`, `after_${key}`]))}
       WHERE before_n IS NULL OR after_n IS NULL OR before_doubtful OR after_doubtful OR before_print IS DISTINCT FROM after_print`,
    );
    const wholeRows = SIDES.map((side) => `LEFT JOIN ${this.sides[side].all} USING (${side}_n)`);
    await this.create("joined", `FROM differing ${wholeRows.join(" ")}`);
  }

  private get keyNames(): string[] {
    return this.schema.keys.map((_, index) => `key${index}`);
  }

  /** Both sides with columns for the key, which are equal exactly where the keys are the same. */
  private async withKeys(): Promise<Sides<string>> {
    const { keys } = this.schema;
    let isPlain = keys.every(
      ({ type, isGeometry }) => type && !isGeometry && type !== "JSON" && type !== "Binary",
    );
    for (const { all, isIrregular } of Object.values(this.sides))
      isPlain &&=
        (await this.database.count(`SELECT count(*) FROM ${all} WHERE ${isIrregular}`, this.signal)) === 0;
    for (const side of isPlain ? [] : SIDES) {
      const positions = keys.map((field) => field[side]);
      const tables = this.sides[side];
      await tables.tabulate(`${side}_keys`, tables.reader.scan(positions, this.signal), (values) =>
        identityText(values, keys),
      );
    }
    return bySide((side) => {
      const columns = keys.map((field, index) => {
        const value =
          isPlain && field.type ? `${side}_${keySql(field.type, field[side])}` : index === 0 ? "text" : "0";
        return `${value} AS ${side}_key${index}`;
      });
      const texts = isPlain ? "" : `JOIN ${side}_keys ON place = ${side}_n`;
      return `(SELECT own.*, ${columns.join(", ")} FROM ${this.sides[side].all} own ${texts})`;
    });
  }

  /** Compares whole rows, and counts repeats: three equal rows against two leave the third. */
  private async surplus(rows: Sides<string>): Promise<Sides<string>> {
    const fields = [...this.schema.keys, ...this.schema.values];
    const uneven = await this.withoutEvenGroups(rows, fields);
    for (const side of SIDES) {
      await this.create(
        `${side}_rest`,
        `SELECT *, row_number() OVER (ORDER BY ${side}_n) - 1 AS place FROM ${uneven[side]}`,
      );
      await this.sides[side].tabulate(`${side}_digests`, this.sides[side].rows(`${side}_rest`), (row) =>
        hash("sha256", identityText(valuesOf(row, fields, side), fields), "base64"),
      );
    }
    const numbered = bySide(
      (side) =>
        `(SELECT *, row_number() OVER (PARTITION BY text ORDER BY place) AS turn FROM ${side}_digests)`,
    );
    for (const side of SIDES)
      await this.create(
        `${side}_surplus`,
        `SELECT place FROM ${numbered[side]} ANTI JOIN ${numbered[OTHER[side]]} USING (text, turn)`,
      );
    return bySide((side) => `(FROM ${side}_rest SEMI JOIN ${side}_surplus USING (place))`);
  }

  /** Leaves out the rows that both sides have stored alike, and equally often. */
  private async withoutEvenGroups(
    rows: Sides<string>,
    fields: readonly SharedField[],
  ): Promise<Sides<string>> {
    if (fields.some(({ type }) => !type)) return rows;
    const cells = bySide((side) => [
      `CASE WHEN ${this.sides[side].isIrregular} THEN '${side}' END`,
      ...this.columnsOf(fields, side),
    ]);
    const names = cells.before.map((_, index) => `cell${index}`);
    const both = SIDES.map((side) => {
      const columns = cells[side].map((cell, index) => `${cell} AS ${names[index]}`);
      return `SELECT ${columns.join(", ")}, ${side === "after" ? 1 : -1} AS weight FROM ${rows[side]}`;
    });
    await this.create(
      "uneven",
      `SELECT ${names.join(", ")} FROM (${both.join(" UNION ALL ")}) GROUP BY ALL HAVING sum(weight) <> 0`,
    );
    return bySide(
      (side) =>
        `(FROM ${rows[side]} SEMI JOIN uneven ON ${allEqual(cells[side].map((cell, index) => [cell, names[index]]))})`,
    );
  }

  private columnsOf(fields: readonly SharedField[], side: Side): string[] {
    return fields.flatMap((field) => this.sides[side].columnsOf(field[side]));
  }

  private create(table: string, query: string): Promise<number> {
    return this.database.count(`CREATE TABLE ${table} AS ${query}`, this.signal);
  }
}

function allEqual(pairs: readonly string[][]): string {
  return pairs.map(([left, right]) => `(${left}) IS NOT DISTINCT FROM ${right}`).join(" AND ");
}
