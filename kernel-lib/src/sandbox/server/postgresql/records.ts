import type { Client } from "pg";
import { OWN_SCHEMA, rowsOf } from "./sql";

/**
 * What has happened to a thing of the original. "armed": it has its triggers, rules and foreign keys.
 * "surrounded": all that depends on it is there too. "guessed": a sequence's position could not be read.
 */
export type Fact = "defined" | "armed" | "surrounded" | "filled" | "written" | "redefined" | "guessed";

/** They are kept in the copy itself, so that they are rolled back and reused together with it. */
export class Records {
  /** It rises with every change. */
  generation = 0;
  private facts = new Map<Fact, Map<string, string>>();
  private originals = new Map<string, string>();

  constructor(private readonly client: Client) {}

  static readonly TABLE = `CREATE TABLE ${OWN_SCHEMA}.records (fact text, key text, value text)`;

  async load(): Promise<void> {
    const rows = await rowsOf<[Fact, string, string]>(this.client, `TABLE ${OWN_SCHEMA}.records`);
    [this.facts, this.originals] = [new Map(), new Map()];
    this.generation++;
    rows.forEach((row) => this.remember(...row));
  }

  has(fact: Fact, key: string): boolean {
    return this.all(fact).has(key);
  }

  /** The value of "defined" is the key of the thing's copy. */
  all(fact: Fact): ReadonlyMap<string, string> {
    return this.facts.get(fact) ?? new Map();
  }

  originalOf(copyKey: string): string | undefined {
    return this.originals.get(copyKey);
  }

  async add(fact: Fact, keys: readonly string[], values = keys.map(() => "")): Promise<void> {
    if (keys.every((key) => this.has(fact, key))) return;
    const sql = `INSERT INTO ${OWN_SCHEMA}.records SELECT $1, * FROM unnest($2::text[], $3::text[])`;
    await this.client.query(sql, [fact, keys, values]);
    keys.forEach((key, index) => this.remember(fact, key, values[index]));
  }

  /** For tables that were emptied before they had rows, in a transaction that is taken back. */
  async unfill(keys: readonly string[]): Promise<void> {
    const sql = `DELETE FROM ${OWN_SCHEMA}.records WHERE fact IN ('filled', 'written') AND key = ANY ($1)`;
    await this.client.query(sql, [keys]);
    await this.load();
  }

  private remember(fact: Fact, key: string, value: string): void {
    this.facts.set(fact, (this.facts.get(fact) ?? new Map<string, string>()).set(key, value));
    if (fact === "defined") this.originals.set(value, key);
    this.generation++;
  }
}
