import { setTimeout as sleep } from "node:timers/promises";
import { type ConfigureContext, mayWriteSince } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import { formEncoded, type Pair, parseAddress, withParameters } from "../../formats/http/address";
import type { Call } from "../../formats/http/client";
import { valuesOf, without } from "../../formats/http/exchange";
import type { XmlElement } from "../../pipeline/xml";
import { UTF_8 } from "../../values/encoding";
import { type Row, usable } from "../../values/value";
import { isRejectable } from "../faults";
import { requireText, textsOf } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import {
  calling,
  charsetIn,
  charsetOf,
  fixedUrl,
  isRead,
  originOf,
  type RowReader,
  sends,
  type Service,
  urlOf,
} from "./calls";
import { type RestServer, restServer } from "./rest-server";

const TEXT_PLAIN = "text/plain; charset=UTF-8";
const MEDIA_TYPES = new Map([
  ["XML", "application/xml; charset=UTF-8"],
  ["JSON", "application/json; charset=UTF-8"],
  ["OCTET STREAM", "application/octet-stream"],
  ["XHTML", "application/xhtml+xml; charset=UTF-8"],
  ["FORM URLENCODED", "application/x-www-form-urlencoded; charset=ISO-8859-1"],
  ["ATOM XML", "application/atom+xml; charset=UTF-8"],
  ["SVG XML", "application/svg+xml; charset=UTF-8"],
  ["TEXT XML", "text/xml; charset=UTF-8"],
]);
const WITHOUT_BODY = /^(GET|HEAD|OPTIONS|)$/;
const WITHOUT_PARAMETERS = /^(HEAD|OPTIONS|)$/;
const LONGEST_PAUSE = 30_000;

export const restClient = rowByRow({
  ids: ["Rest"],
  label: "REST client",
  family: "service",
  shows: { Method: "method", URL: "url" },
  nature(settings) {
    if (settings.flag("dynamicMethod")) return mayWriteSince("its method comes from a field");
    const method = settings.text("method")?.trim() ?? "";
    return isRead(method.toUpperCase()) ? "reader" : mayWriteSince(sends(method));
  },
  configure(settings, context) {
    const { variables } = context;
    if (settings.flag("streamingEnabled")) throw new Refusal("Streaming is not supported.");
    const isBinary = settings.flag("result/binary");
    if (isBinary && settings.flag("paginationEnabled"))
      throw new InspectorError("A binary result does not go with pagination.");
    const server = restServer(settings, context);
    const method = settings.flag("dynamicMethod")
      ? undefined
      : methodNamed(variables.resolve(settings.text("method")));
    return calling(
      {
        client: { ...server.client, keyHeader: server.credentials?.header },
        url: below(server.baseUrl, fixedUrl(settings, context)),
        consent: method && isRead(method) ? undefined : { why: method && sends(method) },
        errorCode: "Rest001",
        startsAlone: true,
        results: ["name", "code", "response_time", "response_header"].map((tag) =>
          variables.resolve(settings.text(`result/${tag}`)),
        ),
        bodyType: isBinary ? "Binary" : "String",
        callOf: (reader) => restCall(settings, context, server, method, reader),
        send: retrying(settings),
        bodyOf: (reply) =>
          isBinary ? new Uint8Array(reply.body) : (charsetOf(reply) ?? UTF_8).decode(reply.body),
      },
      context,
    );
  },
});

function methodNamed(text: string | null | undefined): string {
  const name = text?.trim() ?? "";
  if (/^(GET|POST|PUT|DELETE|HEAD|OPTIONS|PATCH)$/i.test(name)) return name.toUpperCase();
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name))
    throw new InspectorError(`${JSON.stringify(name)} is no HTTP method.`);
  if (/[a-z]|^CONNECT$/.test(name)) throw new Refusal(`The method "${name}" is not supported.`);
  return name;
}

function below(base: string, url: string): string {
  if (!base || /^[a-z][a-z\d+.-]*:\/\//i.test(url)) return url;
  return url ? `${base.replace(/\/$/, "")}/${url.replace(/^\//, "")}` : base;
}

function restCall(
  settings: XmlElement,
  context: ConfigureContext,
  server: RestServer,
  fixedMethod: string | undefined,
  reader: RowReader,
): (cells: Row) => Call {
  const { variables } = context;
  const pairs = (entries: XmlElement[]): ((cells: Row) => Pair[]) =>
    reader.pairs(
      entries.map((entry) => ({
        name: variables.resolve(entry.text("name") ?? ""),
        field: variables.resolve(requireText(entry, "field", "Field")),
      })),
    );
  // The method that is saved decides which settings count, also where a field gives another.
  const saved = settings.text("method") ?? "";
  const [parametersOf, matrixOf] = ["parameters/parameter", "matrixParameters/matrixParameter"].map((path) =>
    pairs(WITHOUT_PARAMETERS.test(saved) ? [] : settings.children(path)),
  );
  const headersOf = pairs(settings.children("headers/header"));
  const bodyField = WITHOUT_BODY.test(saved) ? undefined : variables.resolve(settings.text("bodyField"));
  const contentOf = bodyField ? content(bodyField, reader) : () => null;
  const urlIn = urlOf(settings, context, reader);
  const methodOf = fixedMethod
    ? () => fixedMethod
    : reader.text(variables.resolve(requireText(settings, "methodFieldName", "Method field name")));
  const mediaType = MEDIA_TYPES.get(settings.text("applicationType") ?? "") ?? TEXT_PLAIN;

  return (cells) => {
    const method = methodNamed(methodOf(cells));
    const matrix = matrixOf(cells).map(
      ([name, value]) => `;${name}=${formEncoded(value ?? "").replaceAll("+", "%20")}`,
    );
    const url = below(server.baseUrl, urlIn(cells)).replace(/\?|$/, (end) => matrix.join("") + end);
    const address = withParameters(parseAddress(url), parametersOf(cells));
    const given = new Map(without(headersOf(cells), "Content-Length"));
    const headers: Pair[] = [...given];
    const lacks = (name: string): boolean => valuesOf(headers, name).length === 0;
    if (lacks("Accept")) headers.push(["Accept", mediaType.split(";")[0]]);
    if (WITHOUT_BODY.test(method)) return withCredentials({ ...address, method, headers }, server);
    if (lacks("Content-Type")) headers.push(["Content-Type", mediaType]);
    const sent = contentOf(cells) ?? "";
    const body =
      typeof sent === "string"
        ? (charsetIn(given.get("Content-Type") ?? mediaType) ?? UTF_8).encode(sent)
        : sent;
    return withCredentials({ ...address, method, headers, body }, server);
  };
}

function content(name: string, reader: RowReader): (cells: Row) => Uint8Array | string | null {
  const field = reader.field(name);
  if (field.type !== "Binary") return reader.text(name);
  const cell = reader.cell(name);
  return (cells) => usable(cell(cells), field) as Uint8Array | null;
}

function withCredentials(call: Call, { credentials, home }: RestServer): Call {
  if (!credentials || (originOf(home) ?? call.origin) !== call.origin) return call;
  const { header, value, waitsToBeAsked } = credentials;
  if (waitsToBeAsked) return { ...call, login: { authorization: value, waitsToBeAsked } };
  if (valuesOf(call.headers, header).some((own) => own.trim())) return call;
  return { ...call, headers: [...without(call.headers, header), [header, value]] };
}

/** For the listed methods, a listed status is a failure once no try is left, even if none was allowed. */
function retrying(settings: XmlElement): Service["send"] {
  const methods = textsOf(settings.children("retryMethods/retryMethod"));
  const statuses = textsOf(settings.children("retryStatusCodes/retryStatusCode"));
  const [retries, pause] = [settings.integer("retryTimes", 0), settings.integer("retryDelayMs", 200)];
  return async (call, client, signal) => {
    if (!methods.includes(call.method)) return client.call(call);
    for (let tried = 0; ; tried++) {
      try {
        const reply = await client.call(call);
        if (!statuses.includes(String(reply.status))) return reply;
        throw new InspectorError(`${call.origin} answers ${reply.status}, and no retry is left.`);
      } catch (error) {
        if (tried >= retries || !isRejectable(error)) throw error;
      }
      await sleep((Math.min(pause * 2 ** tried, LONGEST_PAUSE) + pause) / 2, undefined, { signal });
    }
  };
}
