import { InspectorError, messageOf } from "../../errors";
import { member } from "../../pipeline/json-file";
import type { Settings } from "../settings";

export interface SearchRequest {
  readonly method: string;
  readonly path: string;
  readonly querystring?: Record<string, string>;
  readonly body?: Record<string, unknown>;
  readonly bulkBody?: Record<string, unknown>[];
}

/** What differs between Elasticsearch and OpenSearch. */
export interface SearchServer {
  /** The mapping of a new index, beside the fields that both have. Hop's queries depend on it. */
  readonly properties: Record<string, object>;
  /** The date by which it lists. */
  readonly sortField: string;
  /** Gives the body of the answer. */
  send(request: SearchRequest): Promise<unknown>;
  /** The ids and dates of the newest runs, if the server has its own way to list them. */
  newestIds?(index: string, count: number): Promise<[id: string, date: number][] | undefined>;
  close(): Promise<void>;
}

/** The server answered, and said no. */
export class SearchError extends InspectorError {
  constructor(
    readonly status: number,
    /** Such as index_not_found_exception. */
    readonly type: string,
    reason: string,
  ) {
    super(
      `The server answered ${status}${status === 401 ? ", so it does not accept the credentials" : ""}${reason && `: ${reason}`}`,
    );
  }
}

/** For the errors of both clients. */
export function searchError(error: unknown): unknown {
  const [status, body] = ["statusCode", "body"].map((key) => member(member(error, "meta"), key));
  if (typeof status !== "number" || status < 300)
    return new InspectorError(
      `The request to the server failed: ${messageOf(error) || "there is no connection"}`,
    );
  const cause = member(body, "error");
  const reason =
    member(member(member(cause, "root_cause"), "0"), "reason") ?? member(cause, "reason") ?? cause ?? "";
  return new SearchError(status, String(member(cause, "type")), String(reason).slice(0, 300));
}

export function serverUrl(settings: Settings): string {
  const url = settings.required("url");
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new InspectorError("Its URL is not of the form https://host:port.");
  return url;
}
