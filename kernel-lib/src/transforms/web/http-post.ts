import { mayWriteSince } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import { formText, type Pair, parseAddress, queryText } from "../../formats/http/address";
import type { XmlElement } from "../../pipeline/xml";
import { encodingNamed, UTF_8 } from "../../values/encoding";
import type { Row } from "../../values/value";
import { textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { calling, headersAsJson, plainService, plainText, sends, urlOf } from "./calls";

export const httpPost = rowByRow({
  ids: ["HttpPost"],
  label: "HTTP post",
  family: "service",
  shows: { URL: "url" },
  nature: mayWriteSince(sends("POST")),
  configure(settings, context) {
    const { variables } = context;
    if (settings.flag("postafile")) throw new Refusal('"Post a file" is not supported.');
    if (settings.flag("multipartupload")) throw new Refusal('"Use MultiPart upload" is not supported.');
    const named = (entries: XmlElement[]): { name: string; field: string }[] =>
      entries.map((entry) => ({
        name: variables.resolve(entry.text("parameter") ?? ""),
        field: entry.text("name") ?? "",
      }));
    const args = settings.children("lookup/arg");
    const headers = named(args.filter((entry) => entry.flag("header")));
    const bodyParameters = named(args.filter((entry) => !entry.flag("header")));
    const queryParameters = named(settings.children("lookup/query"));
    const entityField = variables.resolve(settings.text("requestEntity"));
    const encodingName = variables.resolve(settings.text("encoding"));
    const encoding = encodingNamed(encodingName);
    const type = variables.resolve(settings.text("contentType")) || "text/xml";
    // Hop leaves out "charset=".
    const contentType: Pair[] = headers.some(({ name }) => /^content-type$/i.test(name))
      ? []
      : [["Content-type", encodingName ? `${type}; ${encodingName}` : type]];
    // Hop takes this one for connecting too.
    const timeout = settings.text("socketTimeout");
    return calling(
      {
        ...plainService(settings, context, { connect: timeout, read: timeout }),
        consent: { why: sends("POST") },
        errorCode: "HTTPPOST001",
        startsAlone: false,
        results: [
          settings.text("result/name"),
          textOr(settings, "result/code", "result"),
          variables.resolve(settings.text("result/response_time")),
          variables.resolve(settings.text("result/response_header")),
        ],
        callOf(reader) {
          const url = urlOf(settings, context, reader);
          const [headersOf, bodyOf, queryOf] = [headers, bodyParameters, queryParameters].map((list) =>
            reader.pairs(list),
          );
          const entityOf = entityField ? reader.text(entityField) : () => "";
          // Hop sends only one of the three, and the query parameters too as the body.
          function body(cells: Row): Uint8Array {
            const entity = entityOf(cells);
            if (entity === null)
              throw new InspectorError(`The request entity field "${entityField}" is null.`);
            if (bodyParameters.length > 0) return UTF_8.encode(formText(bodyOf(cells), encoding));
            if (queryParameters.length > 0)
              return UTF_8.encode(
                queryText(queryOf(cells), encodingNamed("ISO-8859-1")).replaceAll("%20", "+"),
              );
            return encoding.encode(entity);
          }
          return (cells) => ({
            ...parseAddress(url(cells)),
            method: "POST",
            headers: [...contentType, ...headersOf(cells)],
            body: body(cells),
          });
        },
        bodyOf: (reply) => plainText(reply, UTF_8, context),
        headersOf: (reply) => (reply.status === 204 ? "" : headersAsJson(reply)),
      },
      context,
    );
  },
});
