import { z } from "zod";
import { hopServerUrl } from "../../apache-hop/placement";
import { InspectorError, messageOf, Refusal } from "../../errors";
import { basicAuthorization } from "../../formats/http/client";
import type { Backend } from "../backend";
import {
  ALL_TRANSFORMS,
  dataShape,
  type Execution,
  type ExecutionRecord,
  executionShape,
  type ExecutionState,
  isPlainId,
  readDocument,
  stateShape,
  type StoredData,
} from "../documents";
import { newestOf, type Outline, outlineOf, type Stretch, type StretchRequest, withState } from "../listing";
import { mapSome, withTimeout } from "../pacing";
import type { Settings } from "../settings";

const idsShape = z.array(z.string()).nullable();
/** The most that a server's Elastic location gives. Asked for all, it gives ten. */
const MANY = 10_000;

/** Hop's Remote location: a location of a Hop Server. Its API has neither filters nor pages. */
export class RemoteBackend implements Backend {
  private readonly base: string;
  private readonly authorization: string;
  private readonly location: string;
  /** Without their states, because only those change. */
  private readonly registered = new Map<string, Outline>();

  constructor(private readonly settings: Settings) {
    const server = settings.named("server", "server");
    if (server.text("proxyHostname")) throw new Refusal("A proxy before a Hop Server is not supported.");
    const setting = (key: string): string => (key === "hostname" ? server.required(key) : server.text(key));
    const url = hopServerUrl(setting, server.flag("sslMode"));
    if (!url) throw new InspectorError("The host name or port of its server is malformed.");
    this.base = `${url}/hop`;
    this.authorization = basicAuthorization(server.text("username"), server.secret("password"));
    this.location = settings.required("location");
  }

  register(execution: Execution): Promise<void> {
    this.registered.delete(execution.id);
    return this.post("execution", execution);
  }

  /** With a line number, the server's File location would append the log to the one before. */
  updateState(state: ExecutionState): Promise<void> {
    return this.post("state", { ...state, lastLogLineNr: null });
  }

  addData(data: StoredData): Promise<void> {
    return this.post("data", data);
  }

  async get(id: string): Promise<ExecutionRecord | undefined> {
    const execution = await this.execution(id);
    return execution && { execution, state: await this.state(id) };
  }

  async childrenOf(ids: readonly string[]): Promise<Outline[]> {
    const parents = new Set<string | null>(ids);
    const children = (await this.scan(true)).filter(({ parentId }) => parents.has(parentId));
    return mapSome(children, async (child) => withState(child, await this.state(child.id)));
  }

  async data(parentId: string): Promise<StoredData[]> {
    const parent = await this.execution(parentId);
    if (!parent) return [];
    const owners = await this.ask(idsShape, "CHILD_IDS", { execType: parent.executionType, id: parentId });
    const found = await mapSome([...new Set([ALL_TRANSFORMS, ...(owners ?? [])])].filter(isPlainId), (id) =>
      this.ask(dataShape.nullable(), "DATA", { parentId, id }),
    );
    // For an owner without data, a caching location gives that of all transforms.
    return [...new Map(found.flatMap((data) => (data ? [[data.ownerId, data]] : []))).values()];
  }

  async newest(request: StretchRequest): Promise<Stretch> {
    return newestOf(await this.scan(!request.filter.topLevel), request, (id) => this.state(id));
  }

  async remove(executions: readonly Outline[]): Promise<void> {
    const doomed = new Set<string | null>(executions.map(({ id }) => id));
    // The server deletes the children itself.
    for (const { id } of executions.filter(({ parentId }) => !doomed.has(parentId))) {
      const failure = await this.ask(z.boolean(), "DELETE", { id }).then(() => "", messageOf);
      if (await this.execution(id))
        throw new InspectorError(
          `The server did not delete ${id}. It cannot delete from its caching locations. ${failure}`,
        );
    }
  }

  private async execution(id: string): Promise<Execution | undefined> {
    // The server makes a path of the id.
    const execution = isPlainId(id) ? await this.ask(executionShape.nullable(), "EXECUTION", { id }) : null;
    return execution?.id === id ? execution : undefined;
  }

  private state(id: string): Promise<ExecutionState | null> {
    return this.ask(stateShape.nullable(), "STATE", { id });
  }

  private async scan(withChildren: boolean): Promise<Outline[]> {
    const idsUpTo = async (limit: number): Promise<string[]> =>
      (await this.ask(idsShape, "IDS", { children: withChildren ? "Y" : "N", limit: String(limit) })) ?? [];
    const some = await idsUpTo(MANY);
    const ids = [...new Set(some.length < MANY ? some : [...some, ...(await idsUpTo(0))])];
    await mapSome(
      ids.filter((id) => !this.registered.has(id)),
      async (id) => {
        const execution = await this.execution(id);
        if (execution) this.registered.set(id, outlineOf({ execution, state: null }));
      },
    );
    return ids.flatMap((id) => this.registered.get(id) ?? []);
  }

  private async ask<Answer>(
    shape: z.ZodType<Answer>,
    type: string,
    parameters: Record<string, string>,
  ): Promise<Answer> {
    return readDocument(
      shape,
      await this.request("getExecInfo/", { type, ...parameters }),
      "The server's answer",
    );
  }

  private async post(type: string, document: object): Promise<void> {
    await this.request("registerExecInfo/", { type }, JSON.stringify(document));
  }

  private request(servlet: string, parameters: Record<string, string>, body?: string): Promise<string> {
    const url = `${this.base}/${servlet}?${new URLSearchParams({ ...parameters, location: this.location })}`;
    const headers = { authorization: this.authorization, "content-type": "application/json; charset=UTF-8" };
    return withTimeout(this.settings.timeoutMillis, async (signal) => {
      const options: RequestInit = {
        method: body ? "POST" : "GET",
        headers,
        body,
        signal,
        redirect: "manual",
      };
      const response = await fetch(url, options).catch((error: Error) => {
        const cause =
          (error.cause as Partial<AggregateError> | undefined)?.errors?.[0] ?? error.cause ?? error;
        throw new InspectorError(`The request to the server failed: ${messageOf(cause)}`);
      });
      const text = await response.text();
      if (response.ok) return text;
      throw new InspectorError(`The server answered ${response.status}${reasonOf(response.status, text)}`);
    });
  }
}

function reasonOf(status: number, answer: string): string {
  if (status === 401) return ", so it does not accept the credentials";
  // A JSON text, or XML with a Java stack trace.
  const reason = /^"(.*)"$/s.exec(answer)?.[1] ?? /<message>\S*Exception:\s*(.*)/.exec(answer)?.[1] ?? "";
  return (
    reason &&
    `: ${reason
      .replace(/(\\[nrt]|\s)+/g, " ")
      .trim()
      .slice(0, 300)}`
  );
}
