import { statusOf } from "../../formats/vfs/files";
import { textFormatter } from "../../values/convert";
import { newField, requireField } from "../../values/field";
import { requireText } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const fileExists = rowByRow({
  ids: ["FileExists"],
  label: "File exists",
  family: "file",
  nature: "reader",
  configure(settings, context) {
    const { variables, environment } = context;
    const source = requireText(settings, "filenamefield", "File name field");
    const result = requireText(settings, "resultfieldname", "Result fieldname");
    const kind = settings.flag("includefiletype") ? settings.text("filetypefieldname") : undefined;
    const addsToResult = settings.flag("addresultfilenames");
    const added = [newField(variables.resolve(result), "Boolean", environment)];
    if (kind) added.push(newField(variables.resolve(kind), "String", environment));
    return (row) => {
      const position = requireField(row.input, source);
      const nameIn = textFormatter(row.input[position], environment);
      row.failures = { code: "FileExistsO01", field: result };
      row.addAll(added, [position], async (_, [cell], run) => {
        const name = nameIn(cell);
        // Hop resolves no variable in a field, and so finds no such file.
        if (!name || /\$\{|%%/.test(name)) return [false];
        const status = await statusOf(context.resolvePath(name));
        if (status && !status.isFolder && addsToResult && run.result.isKept) {
          const uri = context.uriOf(name);
          run.result.files.set(uri, {
            uri,
            type: "GENERAL",
            origin: context.transformName,
            addedAt: new Date(),
          });
        }
        return status ? [true, status.isFolder ? "folder" : "file"] : [false];
      });
    };
  },
});
