import type { Client } from "@elastic/elasticsearch" with { "resolution-mode": "import" };
import { withTimeout } from "../pacing";
import { searchError, type SearchRequest, type SearchServer, serverUrl } from "../search/search-server";
import type { Settings } from "../settings";

const DATE = { type: "date" };
const UNINDEXED = { type: "text", index: false };

/** Hop's Elastic location. */
export class ElasticServer implements SearchServer {
  readonly sortField = "execution.executionStartDate";
  readonly properties = {
    execution: {
      properties: {
        registrationDate: DATE,
        executionStartDate: DATE,
        executorXml: UNINDEXED,
        metadataJson: UNINDEXED,
      },
    },
    executionState: { properties: { updateTime: DATE, executionEndDate: DATE } },
  };
  private readonly url: string;
  private readonly apiKey: string;
  private client?: Client;

  constructor(private readonly settings: Settings) {
    [this.url, this.apiKey] = [serverUrl(settings), settings.secret("apiKey").trim()];
  }

  async send(request: SearchRequest): Promise<unknown> {
    const { url: node, apiKey } = this;
    const { timeoutMillis } = this.settings;
    const elastic = await import("@elastic/elasticsearch");
    const client = (this.client ??= new elastic.Client({
      node,
      maxRetries: 0,
      enableMetaHeader: false,
      Connection: elastic.HttpConnection,
      ...(apiKey && { auth: { apiKey } }),
    }));
    // With the client's own media types, only a server of its own major version would answer.
    const headers = {
      accept: "application/json",
      "content-type": request.bulkBody ? "application/x-ndjson" : "application/json",
    };
    return withTimeout(timeoutMillis, (signal) =>
      client.transport
        .request(request, { signal, headers })
        .catch((error: unknown) => Promise.reject(searchError(error))),
    );
  }

  async close(): Promise<void> {
    await this.client?.close();
    this.client = undefined;
  }
}
