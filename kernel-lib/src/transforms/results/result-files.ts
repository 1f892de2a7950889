import { fromNothing, oneForOne } from "../../engine/passage";
import type { ResultFile } from "../../engine/run-result";
import type { Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { textFormatter } from "../../values/convert";
import { newField, requireField } from "../../values/field";
import { receivingStep } from "../flow/handed-rows";
import { textOr } from "../options/settings";

const TEXT_FIELDS = ["type", "filename", "path", "parentorigin", "origin", "comment"];
export const FILE_FIELDS = [
  ...TEXT_FIELDS.map((name) => newField(name, "String")),
  newField("timestamp", "Date"),
];

export const filesFromResult: Transform = {
  ids: ["FilesFromResult"],
  label: "Get files from result",
  family: "file",
  nature: "pure",
  takesGivenRows: true,
  takesResultFiles: true,
  passes: fromNothing,
  configure: (_, context) => ({
    open: ({ given }) => receivingStep(given, FILE_FIELDS, context),
  }),
};

/** It only notes names: the files need not exist. */
export const filesToResult: Transform = {
  ids: ["FilesToResult"],
  label: "Set files in result",
  family: "file",
  nature: "pure",
  givesResult: "files",
  passes: oneForOne,
  configure(settings, { transformName: origin, environment, uriOf }) {
    const [field, type] = [textOr(settings, "filename_field", ""), settings.text("file_type") ?? "GENERAL"];
    return {
      open: ({ inputFields }) => ({
        fields: inputFields,
        async run({ input, output, result }) {
          const files: ResultFile[] = [];
          let position: number | undefined;
          let textOf: ReturnType<typeof textFormatter> | undefined;
          await input.forEach((row) => {
            position ??= requireField(inputFields, field);
            const name = (textOf ??= textFormatter(inputFields[position], environment))(
              row[position] ?? null,
            );
            if (name === null) throw new InspectorError(`"${field}" is null, and names no file.`);
            if (result.isKept) files.push({ uri: uriOf(name), type, origin, addedAt: new Date() });
            output.put(row);
          });
          for (const file of files) result.files.set(file.uri, file);
        },
      }),
    };
  },
};
