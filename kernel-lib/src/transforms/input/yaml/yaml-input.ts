import { isUtf8 } from "node:buffer";
import type { Transform } from "../../../engine/transform";
import { inContext, InspectorError, messageOf, Refusal } from "../../../errors";
import { byteOrderMark, charsetNamed } from "../../../formats/charset";
import { readWholeFile } from "../../../formats/vfs/files";
import { readYamlDocuments } from "../../../formats/yaml";
import { appendFields } from "../../../values/field";
import type { Row, Value } from "../../../values/value";
import { isRejectable } from "../../faults";
import { readField, withoutBlanks } from "../../options/field-definition";
import { textOr } from "../../options/settings";
import { readFileEntries } from "../files/file-entries";
import { fileFacts } from "../files/file-facts";
import { filesRead, filesToRead } from "../files/file-list";
import { fieldText, pathInField, readingIf, readsDocuments } from "../files/named-files";
import { detailsShown, SourceColumns } from "../files/source-columns";
import { yamlRows } from "./yaml-rows";
import { yamlConverter } from "./yaml-values";

export const yamlInput: Transform = {
  ids: ["YamlInput"],
  label: "YAML input",
  family: "input",
  opensListedFiles: (settings) => settings.integer("limit", 0) <= 0 && !settings.flag("IsIgnoreEmptyFile"),
  nature: readsDocuments,
  passes: readingIf("IsInFields", ["YamlField"]),
  configure(settings, context) {
    const { variables, environment } = context;
    const fromField = settings.flag("IsInFields");
    if (fromField && settings.flag("include"))
      throw new InspectorError("Hop cannot include the file name where the source is in a field.");
    const entries = fromField ? [] : readFileEntries(settings, context);
    const columns = settings.children("fields/field").map((element) => {
      const { trim, ...given } = readField(element, -1);
      const field = withoutBlanks({ ...given, name: variables.resolve(given.name) });
      // Nothing in a path is taken for hexadecimal bytes.
      const path = textOr(element, "path", "")
        .split("$[")
        .map((part) => variables.resolve(part))
        .join("$[");
      return { field, path, convert: yamlConverter(field, trim, environment) };
    });
    const rowsOf = yamlRows(
      columns.map(({ path }) => path),
      environment,
    );
    const source = new SourceColumns(settings, context);
    const limit = settings.integer("limit", 0);

    return {
      effects: { reads: () => filesRead(entries), fileDetails: detailsShown(settings) },
      open({ inputFields, handlesErrors }) {
        const textIn =
          fromField && fieldText(inputFields, settings.text("YamlField"), "Get source from a field", context);
        return {
          fields: appendFields(fromField ? inputFields : [], [
            ...columns.map(({ field }) => field),
            ...source.fields,
          ]),
          async run({ input, output, note, count }) {
            let number = 0;
            /** False once the limit is reached. */
            async function read(text: string, row: Row, path?: string): Promise<boolean> {
              const facts = path === undefined ? undefined : await fileFacts(path);
              const placed = (error: unknown): unknown =>
                path && error instanceof InspectorError ? inContext(path, error) : error;
              const documents = await readYamlDocuments(text).catch((error: unknown) => {
                throw placed(error);
              });
              try {
                for (const found of rowsOf(documents)) {
                  const values: Value[] = [
                    ...row,
                    ...columns.map(({ convert }, index) => convert(found[index])),
                  ];
                  count("Output");
                  output.put(source.append(values, facts, ++number));
                  if (number === limit) return false;
                  if (output.full) await output.flush();
                }
              } catch (error) {
                if (!handlesErrors || !isRejectable(error)) throw placed(error);
                throw placed(
                  new Refusal(`${messageOf(error)} Sending that to the error hop is not supported.`),
                );
              }
              return true;
            }
            async function readFile(path: string, row: Row): Promise<boolean> {
              const bytes = await readWholeFile(path);
              // Hop ignores the setting "Encoding".
              const mark = byteOrderMark(bytes);
              const text = charsetNamed(mark?.encoding).decode(bytes, mark?.size);
              if (!mark && !isUtf8(bytes)) throw new InspectorError(`${path} is not in UTF-8.`);
              return read(text, row, path);
            }

            if (!textIn) {
              const paths = await filesToRead(entries, note);
              if (paths.length === 0 && !settings.flag("doNotFailIfNoFile"))
                throw new InspectorError("There is no file to read.");
              for (const path of paths) if (!(await readFile(path, []))) return;
              return;
            }
            for await (const rows of input) {
              for (const row of rows) {
                const text = textIn(row);
                if (text === null) throw new InspectorError("The field with the source is null.");
                if (
                  !(await (settings.flag("IsAFile")
                    ? readFile(pathInField(text, context), row)
                    : read(text, row)))
                )
                  return;
              }
            }
          },
        };
      },
    };
  },
};
