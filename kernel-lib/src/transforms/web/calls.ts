// What the transforms that call a web service share.
import { rehearsing } from "../../engine/rehearsing";
import type { ConfigureContext, Effects, RunContext } from "../../engine/transform";
import { type Consent, NeedsTrust, vouchingFor } from "../../engine/trust";
import { InspectorError, Refusal, unlessFaulty } from "../../errors";
import { type Pair, parseAddress, unsetVariablesIn } from "../../formats/http/address";
import { basicAuthorization, type Call, type ClientOptions, WebClient } from "../../formats/http/client";
import { type Reply, valuesOf } from "../../formats/http/exchange";
import { decryptPassword, encoderSeed } from "../../pipeline/secret-text";
import type { XmlElement } from "../../pipeline/xml";
import { textFormatter } from "../../values/convert";
import { type Encoding, encodingNamed } from "../../values/encoding";
import { type Field, newField, requireField, type ValueType } from "../../values/field";
import { inHashOrder } from "../../values/java-hash";
import { hopDoes } from "../../values/releases";
import type { Row, Value } from "../../values/value";
import { intOr, requireText } from "../options/settings";
import type { Planner } from "../steps/row-by-row";

/** What Hop's HTTP library waits where no timeout is set. */
export const USUAL_TIMEOUT = 180_000;

/** Gives the values of input fields, and remembers which ones it was asked for. */
export class RowReader {
  readonly positions: number[] = [];

  constructor(
    private readonly fields: readonly Field[],
    private readonly context: ConfigureContext,
  ) {}

  field(name: string): Field {
    return this.fields[requireField(this.fields, name)];
  }

  cell(name: string): (cells: Row) => Value {
    const at = this.positions.push(requireField(this.fields, name)) - 1;
    return (cells) => cells[at];
  }

  text(name: string): (cells: Row) => string | null {
    const [cell, format] = [this.cell(name), textFormatter(this.field(name), this.context.environment)];
    return (cells) => format(cell(cells));
  }

  pairs(named: readonly { name: string; field: string }[]): (cells: Row) => Pair[] {
    const texts = named.map(({ field }) => this.text(field));
    return (cells) => named.map(({ name }, at) => [name, texts[at](cells)]);
  }
}

export interface Service {
  readonly client: ClientOptions;
  /** The start of every URL, as far as it is known before the rows. */
  readonly url: string;
  /** Absent if it only ever reads. */
  readonly consent?: Consent;
  readonly errorCode: string;
  /** Without a hop to it, it makes one call. */
  readonly startsAlone: boolean;
  /** The names for the body, the status, the time and the headers. An empty one adds no field. */
  readonly results: readonly (string | undefined)[];
  readonly bodyType?: ValueType;
  callOf(reader: RowReader): (cells: Row) => Call;
  send(call: Call, client: WebClient, signal: AbortSignal): Promise<Reply>;
  bodyOf(reply: Reply): Value;
  headersOf?(reply: Reply): string;
}

export function isRead(method: string): boolean {
  return method === "GET" || method === "HEAD";
}

export function sends(method: string): string {
  return `it sends ${method} requests`;
}

/** One call for each row, whose reply fills the result fields. */
export function calling(service: Service, context: ConfigureContext): { effects: Effects; plan: Planner } {
  const { transformName, environment, hasInput } = context;
  const { consent, results } = service;
  const name = originOf(service.url) ?? `the web service of "${transformName}"`;
  const effects: Effects = {
    reads: () => [{ kind: "service", name }],
    lacksVariables: unsetVariablesIn(service.url),
    ...(consent && { consent, mayWrite: true }),
  };
  const plan: Planner = (row) => {
    const reader = new RowReader(row.input, context);
    const callOf = service.callOf(reader);
    let client: WebClient;
    row.failures = { code: service.errorCode };
    row.around = async ({ signal, note }, handleRows) => {
      using own = new WebClient(service.client, signal, note);
      client = own;
      await handleRows(service.startsAlone && !hasInput ? [[]] : undefined);
    };
    async function answer(call: Call, { output, signal, isAllowedToWrite }: RunContext): Promise<Row> {
      const { transform = transformName, isGiven = isAllowedToWrite && !rehearsing.value } =
        consent?.word ?? {};
      if (!isRead(call.method) && !isGiven)
        throw new NeedsTrust(`It may write, since ${sends(call.method)}. ${vouchingFor([transform])}`);
      // A sample that is full ends the run here, before another request.
      await output.flush();
      const start = performance.now();
      const reply = await service.send(call, client, signal);
      const time = BigInt(Math.round(performance.now() - start));
      const headers = results[3] ? (service.headersOf ?? headersAsJson)(reply) : null;
      return [service.bodyOf(reply), BigInt(reply.status), time, headers];
    }
    const types = [service.bodyType ?? "String", "Integer", "Integer", "String"] as const;
    const slots = row.computeAll(types.length, reader.positions, (_, cells, run) =>
      answer(callOf(cells), run),
    );
    results.forEach((field, at) => field && row.add(newField(field, types[at], environment), slots[at]));
  };
  return { effects, plan };
}

export function originOf(url: string): string | undefined {
  return unlessFaulty(() => parseAddress(url.trim()).origin);
}

/** Empty if each row has its own. */
export function fixedUrl(settings: XmlElement, { variables }: ConfigureContext): string {
  return settings.flag("urlInField") ? "" : variables.resolve(settings.text("url") ?? "");
}

export function urlOf(
  settings: XmlElement,
  context: ConfigureContext,
  reader: RowReader,
): (cells: Row) => string {
  const fixed = fixedUrl(settings, context);
  if (!settings.flag("urlInField")) return () => fixed;
  const text = reader.text(context.variables.resolve(requireText(settings, "urlField", "URL field name")));
  return (cells) => text(cells) ?? "";
}

export function clearPassword(stored: string | undefined, { variables }: ConfigureContext): string {
  return decryptPassword(variables.resolve(stored ?? ""), encoderSeed(variables));
}

export function refuseProxy(host: string | undefined): void {
  if (host?.trim()) throw new Refusal("A proxy is not supported.");
}

/** What HTTP client and HTTP post have in common. Both take 401 for a failure, and any other status for a reply. */
export function plainService(
  settings: XmlElement,
  context: ConfigureContext,
  timeouts: { connect: string | undefined; read: string | undefined },
): Pick<Service, "client" | "url" | "send"> {
  const { variables } = context;
  refuseProxy(variables.resolve(settings.text("proxyHost")));
  const user = variables.resolve(settings.text("httpLogin") ?? "");
  const password = clearPassword(settings.text("httpPassword"), context);
  const login = user.trim()
    ? { authorization: basicAuthorization(user, password), waitsToBeAsked: false }
    : undefined;
  const timeout = (text: string | undefined): number =>
    Math.max(intOr(variables.resolve(text), 0), 0) || USUAL_TIMEOUT;
  return {
    url: fixedUrl(settings, context),
    client: {
      timeouts: { connect: timeout(timeouts.connect), read: timeout(timeouts.read) },
      ignoresSsl: settings.flag("ignoreSsl"),
      forgetsCookies: true,
    },
    async send(call, client) {
      const reply = await client.call({ ...call, login });
      if (reply.status !== 401) return reply;
      if (login && /(^|,)\s*Digest\b/i.test(valuesOf(reply.headers, "WWW-Authenticate").join()))
        throw new Refusal("Digest authentication is not supported.");
      throw new InspectorError(`${call.origin} answers 401: it wants ${login ? "another" : "a"} login.`);
    },
  };
}

export function charsetIn(contentType: string | null | undefined): Encoding | undefined {
  const name = /;\s*charset\s*=\s*"?([^\s;"]+)/i.exec(contentType ?? "")?.[1];
  return name === undefined ? undefined : unlessFaulty(() => encodingNamed(name));
}

export function charsetOf({ headers }: Reply): Encoding | undefined {
  return charsetIn(valuesOf(headers, "Content-Type")[0]);
}

/** The body as HTTP client and HTTP post read it. */
export function plainText(reply: Reply, encoding: Encoding, { environment }: ConfigureContext): string {
  const text = encoding.decode(reply.body);
  const asNamed = charsetOf(reply)?.decode(reply.body) ?? text;
  return asNamed === text || hopDoes(environment, "ignoresReplyCharset") ? text : asNamed;
}

/** A repeated header is a list. */
export function headersAsJson({ headers }: Reply): string {
  const members = inHashOrder([...new Set(headers.map(([name]) => name))]).map((name) => {
    const values = headers.filter(([own]) => own === name).map(([, value]) => value);
    return `${JSON.stringify(name)}:${JSON.stringify(values.length > 1 ? values : values[0])}`;
  });
  return `{${members.join()}}`
    .replaceAll("/", "\\/")
    .replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16).toUpperCase()}`);
}
