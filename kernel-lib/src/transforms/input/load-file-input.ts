import type { ConfigureContext, Transform } from "../../engine/transform";
import { InspectorError, withContext } from "../../errors";
import { charsetNamed } from "../../formats/charset";
import { readWholeFile } from "../../formats/vfs/files";
import { defaultEncoding } from "../../pipeline/java-properties";
import type { XmlElement } from "../../pipeline/xml";
import { converter } from "../../values/convert";
import { appendFields, type Field, valueTypeNamed } from "../../values/field";
import { hopDoes } from "../../values/releases";
import type { Row, Value } from "../../values/value";
import { asTextField, readField } from "../options/field-definition";
import { readFileEntries } from "./files/file-entries";
import { fileFacts } from "./files/file-facts";
import { filesRead, filesToRead, statsOf } from "./files/file-list";
import { fieldText, pathInField, readingIf } from "./files/named-files";
import { detailsShown, SourceColumns } from "./files/source-columns";

export const loadFileInput: Transform = {
  ids: ["LoadFileInput"],
  label: "Load file content in memory",
  family: "input",
  nature: "reader",
  opensListedFiles: (settings) => settings.integer("limit", 0) <= 0 && !settings.flag("IsIgnoreEmptyFile"),
  passes: readingIf("IsInFields", ["DynamicFilenameField"]),
  configure(settings, context) {
    const fromField = settings.flag("IsInFields");
    const entries = fromField ? [] : readFileEntries(settings, context);
    const charset = charsetNamed(settings.text("encoding") ?? defaultEncoding(context.variables));
    const columns = settings.children("fields/field").map((element) => readColumn(element, context));
    const source = new SourceColumns(settings, context, { size: "absent" });
    const limit = settings.integer("limit", 0);
    return {
      effects: { reads: () => filesRead(entries), fileDetails: detailsShown(settings) },
      open({ inputFields }) {
        const nameIn = fromField
          ? fieldText(inputFields, settings.text("DynamicFilenameField"), "Get filename from field", context)
          : undefined;
        return {
          fields: appendFields(fromField ? inputFields : [], [
            ...columns.map(({ field }) => field),
            ...source.fields,
          ]),
          async run({ input, output, note, count: countLine }) {
            let count = 0;
            let previous: Value[] = [];
            /** False once the limit is reached. */
            async function load(path: string, row: Row): Promise<boolean> {
              if (settings.flag("IsIgnoreMissingPath") && !(await statsOf(path))) return true;
              const [facts, bytes] = [await fileFacts(path), await readWholeFile(path)];
              if (bytes.length === 0 && settings.flag("IsIgnoreEmptyFile")) return true;
              if (path.includes("%"))
                throw new InspectorError(`Hop cannot load ${path}, because of the "%" in its path.`);
              previous = columns.map(({ field, isSize, repeats, convert }, index) => {
                // Hop takes bytes for a missing value, and so repeats the first file's.
                if (field.type === "Binary" && !isSize) return repeats && count > 0 ? previous[index] : bytes;
                return withContext(path, () =>
                  convert(isSize ? String(bytes.length) : charset.decode(bytes)),
                );
              });
              countLine("Input");
              output.put(source.append([...row, ...previous], facts, ++count));
              if (output.full) await output.flush();
              return count !== limit;
            }
            if (nameIn) {
              for await (const rows of input)
                for (const row of rows) if (!(await load(pathInField(nameIn(row), context), row))) return;
              return;
            }
            for (const path of await filesToRead(entries, note)) if (!(await load(path, []))) return;
          },
        };
      },
    };
  },
};

interface Column {
  readonly field: Field;
  readonly isSize: boolean;
  readonly repeats: boolean;
  convert(text: string): Value;
}

function readColumn(element: XmlElement, { variables, environment }: ConfigureContext): Column {
  const isSize = element.text("element_type") === "size";
  const given = readField(element, -1);
  const type = valueTypeNamed(element.text("type")) ?? (isSize ? "Integer" : "String");
  const field = { ...given, name: variables.resolve(given.name), type };
  return {
    field,
    isSize,
    repeats: element.flag("repeat", !element.text("repeat") && hopDoes(environment, "absentRepeats")),
    convert: converter(asTextField(field), field, environment),
  };
}
