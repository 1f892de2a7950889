import type { Client, ClientOptions } from "@opensearch-project/opensearch" with {
  "resolution-mode": "import",
};
import { z } from "zod";
import { withTimeout } from "../pacing";
import {
  SearchError,
  searchError,
  type SearchRequest,
  type SearchServer,
  serverUrl,
} from "../search/search-server";
import type { Settings } from "../settings";

const DATE = { type: "date", format: "epoch_millis||yyyy-MM-dd HH:mm:ss.SSS||strict_date_optional_time" };
const CLOCK = { type: "date", format: "yyyy/MM/dd HH:mm:ss.SSS" };
const UNINDEXED = { type: "text", index: false };

/** The plugin gives a date as milliseconds or as text in UTC. */
const sqlDate = z.union([
  z.number(),
  z
    .string()
    .transform((text) => Date.parse(`${text.replace(" ", "T")}Z`))
    .pipe(z.number()),
]);
const sqlAnswer = z.object({ datarows: z.array(z.tuple([z.string(), sqlDate])) });
/** The plugin may cut longer answers short without saying so. */
const MAX_SQL_ROWS = 200;

/** Hop's OpenSearch location. */
export class OpenSearchServer implements SearchServer {
  readonly sortField = "creationDate";
  readonly properties = {
    creationDate: DATE,
    summary: {
      type: "nested",
      properties: { startDate: CLOCK, endDate: CLOCK, durationMs: { type: "long" } },
    },
    execution: { type: "nested", properties: { executorXml: UNINDEXED, metadataJson: UNINDEXED } },
    executionState: { type: "nested", properties: { updateTime: DATE, executionEndDate: DATE } },
  };
  private readonly options: ClientOptions;
  private client?: Client;
  private hasSql = true;

  constructor(private readonly settings: Settings) {
    const [username, password] = [settings.text("username"), settings.secret("password")];
    this.options = {
      node: serverUrl(settings),
      maxRetries: 0,
      ssl: { rejectUnauthorized: !settings.flag("ignoreSsl") },
      ...(username && { auth: { username, password } }),
    };
  }

  async send(request: SearchRequest): Promise<unknown> {
    const opensearch = await import("@opensearch-project/opensearch");
    const client = (this.client ??= new opensearch.Client(this.options));
    return withTimeout(this.settings.timeoutMillis, async (signal) => {
      const sending = client.transport.request(request);
      signal.addEventListener("abort", () => void sending.abort());
      return (await sending.catch((error: unknown) => Promise.reject(searchError(error)))).body;
    });
  }

  /** Only this one fixed query is SQL, so no value ever is. */
  async newestIds(index: string, count: number): Promise<[string, number][] | undefined> {
    if (!this.hasSql || count > MAX_SQL_ROWS) return undefined;
    const query = `SELECT id, creationDate FROM \`${index}\` ORDER BY creationDate DESC LIMIT ${count}`;
    const answer = await this.send({ method: "POST", path: "/_plugins/_sql", body: { query } }).catch(
      (error: unknown) => {
        // The plugin is absent, switched off, or not for this user.
        if (!(error instanceof SearchError)) throw error;
      },
    );
    const rows = sqlAnswer.safeParse(answer).data?.datarows;
    this.hasSql = rows !== undefined;
    return rows;
  }

  async close(): Promise<void> {
    await this.client?.close();
    this.client = undefined;
  }
}
