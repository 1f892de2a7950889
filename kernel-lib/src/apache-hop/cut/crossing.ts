import { EventEmitter, once } from "node:events";
import { Batch } from "../../columns/batch";
import type { Feed } from "../../engine/engine";
import { InspectorError } from "../../errors";
import type { StreamId } from "../../protocol/result";
import { SpillFile } from "../../system/spill-file";
import type { Field } from "../../values/field";

/** One stream on its way from a stage to a later one, which may read while it grows. It waits on disk. */
export class Crossing implements Feed {
  /** Whether its reader came to where it broke off. */
  hasFailedReader = false;
  private ending?: "whole" | "broken";
  private readonly changes = new EventEmitter();

  private constructor(
    readonly stream: StreamId,
    readonly fields: readonly Field[],
    private readonly file: SpillFile,
  ) {}

  static async create(stream: StreamId, fields: readonly Field[], folder: string): Promise<Crossing> {
    return new Crossing(stream, fields, await SpillFile.create(folder));
  }

  put(batch: Batch): void {
    if (batch.length > 0) this.file.append(batch);
    this.changes.emit("change");
  }

  /** The first word holds. */
  end(ending: "whole" | "broken"): void {
    this.ending ??= ending;
    this.changes.emit("change");
  }

  /** A stream that broke off fails, so that nothing takes its rows so far for all of them. */
  async *batches(): AsyncGenerator<Batch> {
    while (!this.file.isEmpty || !this.ending) {
      if (this.file.isEmpty) await once(this.changes, "change");
      else yield this.file.read() ?? Batch.ofRows([]);
    }
    if (this.ending === "whole") return;
    this.hasFailedReader = true;
    throw new InspectorError("Its rows broke off.");
  }

  delete(): Promise<void> {
    return this.file.delete();
  }
}
