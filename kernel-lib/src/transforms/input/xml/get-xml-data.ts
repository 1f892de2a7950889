import type { Transform } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import { refuseXPathExtensions } from "../../../formats/xml/xpath";
import { withoutCredentials } from "../../../pipeline/uris";
import { appendFields } from "../../../values/field";
import { hopDoes } from "../../../values/releases";
import { readsUrls, requireWebUrl, serversInRows } from "../../web/documents";
import { readFileEntries } from "../files/file-entries";
import { filesRead, filesToRead } from "../files/file-list";
import { fieldText, readingIf, readsDocuments } from "../files/named-files";
import { detailsShown } from "../files/source-columns";
import { readXmlOptions } from "./xml-options";
import { XmlRows } from "./xml-rows";

export const getXmlData: Transform = {
  ids: ["getXMLData"],
  label: "Get data from XML",
  family: "input",
  nature: readsDocuments,
  opensListedFiles: (settings) => settings.integer("limit", 0) <= 0 && !settings.flag("IsIgnoreEmptyFile"),
  passes: readingIf("IsInFields", ["XmlField"]),
  configure(settings, context) {
    const options = readXmlOptions(settings, context);
    for (const xpath of [options.loop, ...options.columns.map(({ xpath }) => xpath)])
      refuseXPathExtensions(xpath);
    const fromField = settings.flag("IsInFields");
    const entries = fromField
      ? []
      : readFileEntries(settings, context, {
          losesLine: (line, release) => line > 0 && !hopDoes(release, "oldXmlFiles"),
        });
    return {
      effects: {
        reads: () => (readsUrls(settings) ? serversInRows(context) : filesRead(entries)),
        fileDetails: detailsShown(settings),
      },
      open({ inputFields, handlesErrors }) {
        const field = settings.text("XmlField");
        const textIn = fromField
          ? fieldText(inputFields, field, "Get XML source from a field", context)
          : undefined;
        const added = [...options.columns.map(({ field }) => field), ...options.source.fields];
        const fields = appendFields(fromField ? inputFields : [], added);
        return {
          fields,
          rejectedFields: fields,
          async run(running) {
            const reader = new XmlRows(options, handlesErrors, running);
            if (textIn && field) {
              for await (const rows of running.input) {
                for (const passed of rows) {
                  if (reader.isFull) return;
                  const text = textIn(passed);
                  const path = settings.flag("IsAFile") && text ? context.resolvePath(text) : undefined;
                  const url = readsUrls(settings) && text && context.resolvePath(requireWebUrl(text));
                  if (url) await reader.readUrl(url, { place: withoutCredentials(url), passed, field });
                  else if (path) await reader.readFile(path, { place: path, passed, field });
                  else await reader.readText(text, { place: `The field "${field}"`, passed, field });
                }
              }
            } else {
              const paths = await filesToRead(entries, running.note);
              if (paths.length === 0 && !settings.flag("doNotFailIfNoFile"))
                throw new InspectorError("There are no files to read.");
              for (const path of paths)
                if (!reader.isFull) await reader.readFile(path, { place: path, passed: [], field: null });
            }
            reader.noteEmptyFields();
          },
        };
      },
    };
  },
};
