import type { LayerInfo } from "../../protocol/result";
import type { Database } from "../../system/duckdb";
import type { Row } from "../../values/value";

export interface ExportRequest {
  readonly info: LayerInfo;
  /** The rows in the view's order. Each call reads them anew. */
  batches(): AsyncIterable<readonly Row[]>;
  /** How many they are. */
  count(): Promise<number>;
  /** A new file in a private folder beside the target. It takes the target's place only after success. */
  readonly path: string;
  readonly database: Database;
  readonly signal?: AbortSignal;
}

export interface Exporter {
  /** File name endings in lower case, without the dot. */
  readonly extensions: readonly string[];
  /** Gives sentences on whatever the format could not hold as it was. */
  write(request: ExportRequest): Promise<string[]>;
}
