import type { ConfigureContext, Transform } from "../../engine/transform";
import { inContext, InspectorError } from "../../errors";
import { byteOrderMark, charsetNamed } from "../../formats/charset";
import { iniValue, readIni, readProperties } from "../../formats/property-files";
import { readWholeFile } from "../../formats/vfs/files";
import type { XmlElement } from "../../pipeline/xml";
import { converter } from "../../values/convert";
import { appendFields, type Field } from "../../values/field";
import { trimText } from "../../values/text";
import type { Row, Value } from "../../values/value";
import { isRejectable } from "../faults";
import { asTextField, readField } from "../options/field-definition";
import { readFileEntries } from "./files/file-entries";
import { fileFacts } from "./files/file-facts";
import { filesRead, filesToRead, listFiles } from "./files/file-list";
import { fieldText, pathInField, readingIf } from "./files/named-files";
import { detailsShown, SourceColumns } from "./files/source-columns";

type Entry = readonly [section: string | null, key: string, value: string | null];

export const propertiesInput: Transform = {
  ids: ["PropertyInput"],
  label: "Properties input",
  family: "input",
  opensListedFiles: (settings) => settings.integer("limit", 0) <= 0,
  nature: "reader",
  passes: readingIf("filefield", ["filename_Field"]),
  configure(settings, context) {
    const { variables, environment } = context;
    const fromField = settings.flag("filefield");
    // Hop looks into no subfolder, whatever is set, and loads only the first line of an older list.
    const files = fromField
      ? []
      : readFileEntries(settings, context, { losesLine: (line) => line > 0 }).map((file) => ({
          ...file,
          subfolders: false,
        }));
    const columns = settings.children("fields/field").map((element) => {
      const field = readField(element, 0);
      const convert = converter(asTextField(field), field, environment);
      return { field, convert, isKey: element.text("column") === "key", repeats: element.flag("repeat") };
    });
    const source = new SourceColumns(settings, context, { nameLength: 500 });
    const sectionName = settings.flag("ini_section") && variables.resolve(settings.text("ini_section_field"));
    const sectionAt = columns.length + Number(settings.flag("include")) + Number(settings.flag("rownum"));
    const withSection = <T>(items: T[], section: T): T[] =>
      sectionName ? items.toSpliced(sectionAt, 0, section) : items;
    const sectionField: Field = { name: sectionName || "", type: "String", length: 500 };
    const added = withSection([...columns.map(({ field }) => field), ...source.fields], sectionField);
    const [limit, resolvesValues] = [settings.integer("limit", 0), settings.flag("resolvevaluevariable")];

    function valuesOf([section, key, value]: Entry, previous: Row | undefined): Value[] {
      if (sectionName && section === null)
        throw new InspectorError("Only an INI file has sections to include.");
      return columns.map(({ field, convert, isKey, repeats }, index) => {
        const given = isKey ? key : resolvesValues && value ? variables.resolve(value) : value;
        const text = given && trimText(given, field.trim);
        return repeats && previous && !text ? previous[index] : convert(text);
      });
    }

    return {
      effects: { reads: () => filesRead(files), fileDetails: detailsShown(settings) },
      open({ inputFields, handlesErrors }) {
        const nameIn =
          fromField &&
          fieldText(inputFields, settings.text("filename_Field"), "Get filename from a field", context);
        return {
          fields: appendFields(fromField ? inputFields : [], added),
          rejectedFields: [],
          async run({ input, output, note, count }) {
            let number = 1;
            let previous: Row | undefined;
            /** False once the limit is reached. */
            async function read(path: string, row: Row): Promise<boolean> {
              const [facts, entries] = [await fileFacts(path), await entriesOf(path, settings, context)];
              if (settings.flag("resetrownumber")) number = 0;
              for (const entry of entries) {
                try {
                  previous = valuesOf(entry, previous);
                } catch (error) {
                  const fault = inContext(`${path}, key "${entry[1]}"`, error);
                  if (!handlesErrors || !isRejectable(error)) throw fault;
                  output.reject([], { description: fault.message, field: null, code: "PropertyInput001" });
                  continue;
                }
                count("Input");
                const section = sectionName && entry[0] ? variables.resolve(entry[0]) : null;
                output.put([...row, ...withSection(source.append([...previous], facts, number++), section)]);
                if (output.full) await output.flush();
                if (limit > 0 && number > limit) return false;
              }
              return true;
            }
            if (nameIn) {
              for await (const rows of input)
                for (const row of rows) if (!(await read(pathInField(nameIn(row), context), row))) return;
              return;
            }
            // Without any file, Hop does not miss a required one.
            const findsNone = (await listFiles(files)).paths.length === 0;
            for (const path of await filesToRead(files, note, findsNone)) if (!(await read(path, []))) return;
          },
        };
      },
    };
  },
};

async function entriesOf(
  path: string,
  settings: XmlElement,
  { variables }: ConfigureContext,
): Promise<Entry[]> {
  const bytes = await readWholeFile(path);
  try {
    // The encoding counts only for INI files.
    if (settings.text("file_type") === "property")
      return Array.from(await readProperties(bytes.toString("latin1")), ([key, value]) => [null, key, value]);
    const mark = byteOrderMark(bytes);
    const charset = charsetNamed(mark?.encoding ?? variables.resolve(settings.text("encoding")));
    const sections = readIni(charset.decode(bytes, mark?.size));
    const wanted = variables.resolve(settings.text("section"));
    if (wanted ? !sections.has(wanted) : sections.size === 0)
      throw new InspectorError(wanted ? `It has no section "${wanted}".` : "It has no section.");
    return [...sections]
      .filter(([name]) => !wanted || name === wanted)
      .flatMap(([name, options]) =>
        [...options.keys()].map((key): Entry => [name, key, iniValue(sections, name, key)]),
      );
  } catch (error) {
    throw inContext(path, error);
  }
}
