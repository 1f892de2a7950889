import type { Client, Connection as Wire } from "pg";

type Cells = (string | null)[];

export interface Answer {
  readonly rows: Cells[];
  /** The number of rows changed. */
  count: number;
}

const MOST_STATEMENTS = 20;
let sessions = 0;

/** Runs a statement with parameters any number of times, in one round trip. */
export class PreparedStatements {
  private readonly prefix = `hop_${++sessions}_`;
  private readonly known = new Map<string, { name: string; isParsed: boolean }>();

  constructor(private readonly client: Client) {}

  /**
   * A limit of 0 is none. With `keepsPlan` the server parses it only once, which takes a server process of one's own.
   * Outside a transaction, the runs succeed or fail together.
   */
  run(text: string, runs: readonly Cells[], limit: number, keepsPlan: boolean): Promise<Answer[]> {
    if (keepsPlan && !this.known.has(text) && this.known.size < MOST_STATEMENTS)
      this.known.set(text, { name: this.prefix + this.known.size, isParsed: false });
    const statement = this.known.get(text) ?? { name: "", isParsed: false };
    const { name } = statement;
    return new Promise((succeed, fail) => {
      const answers: Answer[] = [];
      let rows: Cells[] = [];
      const finish = ({ text: tag = "" }: { text?: string }): void => {
        answers.push({ rows, count: Number(/\d*$/.exec(tag)?.[0]) });
        rows = [];
        statement.isParsed = true;
      };
      const request = {
        submit(wire: Wire): void {
          wire.stream.cork();
          if (!statement.isParsed) {
            // An earlier attempt may have got this far.
            wire.close({ type: "S", name }, true);
            wire.parse({ name, text, types: [] }, true);
          }
          for (const values of runs) {
            wire.bind({ statement: name, values }, true);
            wire.execute({ rows: limit as never }, true);
          }
          if (limit > 0) wire.close({ type: "P", name: "" }, true);
          wire.sync();
          wire.stream.uncork();
        },
        handleDataRow: ({ fields }: { fields: Cells }) => void rows.push(fields),
        handleCommandComplete: finish,
        handlePortalSuspended: () => finish({}),
        handleEmptyQuery: () => finish({}),
        handleReadyForQuery: () => succeed(answers),
        handleError: fail,
      };
      this.client.query(request);
    });
  }

  /** For a client that others go on using. */
  async forget(): Promise<void> {
    const parsed = [...this.known.values()].filter(({ isParsed }) => isParsed);
    this.known.clear();
    if (parsed.length > 0) await this.client.query(parsed.map(({ name }) => `DEALLOCATE ${name}`).join(";"));
  }
}
