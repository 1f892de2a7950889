import { Batch } from "../../../columns/batch";
import { BATCH_ROWS, type Result } from "../../../formats/database/dialect";
import { SpillFile } from "../../../system/spill-file";
import type { SharedConnection } from "./shared-connection";

/** A query's rows. They are read as they are wanted, or go to a file once another statement needs the connection. */
export class Backlog {
  private first?: Result;
  private file?: SpillFile;
  private failure?: { error: unknown };
  private isReading = true;

  constructor(
    private readonly source: AsyncGenerator<Result>,
    private readonly shared: SharedConnection,
    private readonly folder: string,
  ) {}

  /** In the session's turn. */
  async begin(readsAll: boolean): Promise<void> {
    this.first = await this.next();
    if (this.isReading) this.shared.interruptReading = () => this.drain();
    if (readsAll) await this.drain();
    if (this.failure) throw this.failure.error;
  }

  async *results(): AsyncGenerator<Result> {
    const { first } = this;
    if (!first) return;
    yield first;
    while (this.isReading) {
      const result = await this.shared.peek(() => this.next());
      if (result) yield result;
    }
    // The file is whole once the turn that writes it is over.
    if (first.rows.length === BATCH_ROWS) await this.shared.peek(() => Promise.resolve());
    for (let batch; (batch = this.file?.read());) yield { fields: first.fields, rows: batch.rows };
    if (this.failure) throw this.failure.error;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.isReading) await this.shared.peek(() => this.end());
    await this.file?.delete();
  }

  private async next(): Promise<Result | undefined> {
    if (!this.isReading) return undefined;
    const { value } = (await this.source.next().catch((error: unknown) => {
      this.failure = { error };
      return {};
    })) as { value?: Result };
    if (!value || value.rows.length < BATCH_ROWS) await this.end();
    return value;
  }

  private async end(): Promise<void> {
    if (!this.isReading) return;
    this.isReading = false;
    this.shared.interruptReading = undefined;
    await this.source.return(undefined);
  }

  private async drain(): Promise<void> {
    for (let result; (result = await this.next());) {
      this.file ??= await SpillFile.create(this.folder);
      this.file.append(Batch.ofRows(result.rows));
    }
  }
}
