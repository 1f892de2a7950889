import { parseAddress, withParameters } from "../../formats/http/address";
import { encodingNamed } from "../../values/encoding";
import { textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { calling, plainService, plainText, urlOf } from "./calls";

const DEFAULT_TIMEOUT = "10000";

export const httpClient = rowByRow({
  ids: ["Http"],
  label: "HTTP client",
  family: "service",
  shows: { URL: "url" },
  nature: "reader",
  configure(settings, context) {
    const { variables } = context;
    const listed = (path: string): { name: string; field: string }[] =>
      settings
        .children(path)
        .map((entry) => ({ name: entry.text("parameter") ?? "", field: entry.text("name") ?? "" }));
    const parameters = listed("lookup/arg").filter(({ name }) => name);
    const headers = listed("lookup/header").map(({ name, field }) => ({
      name: variables.resolve(name),
      field,
    }));
    const encoding = encodingNamed(settings.text("encoding"));
    return calling(
      {
        ...plainService(settings, context, {
          connect: textOr(settings, "connectionTimeout", DEFAULT_TIMEOUT),
          read: textOr(settings, "socketTimeout", DEFAULT_TIMEOUT),
        }),
        errorCode: "HTTP001",
        startsAlone: true,
        results: [
          settings.child("result") ? settings.text("result/name") : "result",
          ...["code", "response_time", "response_header"].map((tag) =>
            variables.resolve(settings.text(`result/${tag}`)),
          ),
        ],
        callOf(reader) {
          const url = urlOf(settings, context, reader);
          const [parametersOf, headersOf] = [reader.pairs(parameters), reader.pairs(headers)];
          return (cells) => ({
            ...withParameters(
              parseAddress(url(cells)),
              parametersOf(cells).map(([name, value]) => [name, value ?? ""]),
            ),
            method: "GET",
            headers: headersOf(cells),
          });
        },
        bodyOf: (reply) => plainText(reply, encoding, context),
      },
      context,
    );
  },
});
