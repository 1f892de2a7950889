import { oneForOne } from "../../../engine/passage";
import type { ConfigureContext, RunContext, Transform } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import type { XmlElement } from "../../../pipeline/xml";
import { writeFile } from "../../../system/disk";
import { textFormatter } from "../../../values/convert";
import { type Field, requireField } from "../../../values/field";
import { lazyFailure } from "../../../values/lazy";
import type { Row } from "../../../values/value";
import { columnFields, textOr, writingFiles } from "../../options/settings";
import { writingStep } from "../../steps/row-by-row";
import { dotted, FileNames, replaceFile, timeMaskOf } from "../output-files";
import { openSheet } from "./excel-book";
import { excelColumns, listedColumns } from "./excel-cells";
import { ExcelSheet } from "./excel-sheet";

export const excelWriter: Transform = {
  ids: ["TypeExitExcelWriterTransform"],
  label: "Microsoft Excel writer",
  family: "output",
  exchanges: (settings) =>
    writingFiles(
      settings.flag("ignore_fields") ? [] : columnFields(settings, "fields/field", "title", "name"),
    ),
  opensListedFiles: (settings, hasRows) => hasRows || !settings.flag("file/do_not_open_newfile_init"),
  newer: { ignore_fields: "schemaFields" },
  nature: "writer",
  passes: oneForOne,
  storesRows: true,
  configure(settings, context) {
    const names = fileNames(settings, context);
    const option = unsupportedOption(settings);
    return {
      effects: {
        writes: settings.flag("file/filename_in_field") ? [] : names.resources(),
        cannotWrite: option && `${option} is not supported.`,
      },
      open: ({ inputFields }) =>
        writingStep(inputFields, (run) => write(settings, context, names, inputFields, run)),
    };
  },
};

function unsupportedOption(settings: XmlElement): string | undefined {
  const extension = textOr(settings, "file/extension", "");
  const columns = settings.children("fields/field");
  const hasFormulas = columns.some((column) => column.flag("formula"));
  const names = (...tags: string[]): boolean =>
    columns.some((column) => tags.some((tag) => column.text(tag)));
  if (!/^xlsx?$/i.test(extension)) return `The extension "${extension}"`;
  if (settings.flag("template/enabled") && settings.flag("file/stream_data"))
    return 'A template with "Stream XLSX data"';
  if (hasFormulas && settings.text("rowWritingMethod") === "push")
    return '"Shift existing cells down" with formulas';
  if (/x$/i.test(extension)) return undefined;
  if (settings.flag("file/protect_sheet")) return '"Protect sheet"';
  return hasFormulas || names("hyperlinkField", "commentField")
    ? "In xls, a formula, a link or a comment"
    : undefined;
}

function fileNames(settings: XmlElement, context: ConfigureContext): FileNames {
  return new FileNames(
    context,
    settings.text("file/name"),
    ({ copy, part, time }) =>
      time(timeMaskOf(settings)) +
      (settings.flag("file/split") ? `_${copy}` : "") +
      (settings.integer("file/splitevery", 0) > 0 ? `_${part}` : "") +
      dotted(settings.text("file/extension")),
  );
}

/** The path for each row in turn. */
function pathChooser(
  settings: XmlElement,
  context: ConfigureContext,
  names: FileNames,
  fields: readonly Field[],
  copy: number,
): (row: Row) => string {
  if (settings.flag("file/filename_in_field")) {
    const at = requireField(fields, context.variables.resolve(textOr(settings, "file/filename_field", "")));
    const textOf = textFormatter(fields[at], context.environment);
    return (row) => {
      if (fields[at].lazy) throw lazyFailure(fields[at], "take a file name from it");
      const stem = textOf(row[at]);
      if (!stem) throw new InspectorError(`The file name in "${fields[at].name}" is empty.`);
      return context.resolvePath(stem + dotted(settings.text("file/extension")));
    };
  }
  const size = settings.flag("appendLines") ? 0 : settings.integer("file/splitevery", 0);
  let [count, part, path] = [0, 0, ""];
  return () => {
    if (count === 0 || (size > 0 && count % size === 0)) path = names.path(copy, part++);
    count++;
    return path;
  };
}

async function write(
  settings: XmlElement,
  context: ConfigureContext,
  names: FileNames,
  fields: readonly Field[],
  run: RunContext,
): Promise<void> {
  const [columns, listed] = [excelColumns(settings, context, fields), listedColumns(settings, context)];
  const pathOf = pathChooser(settings, context, names, fields, run.copy);
  const isNamedByRows = settings.flag("file/filename_in_field");
  const sheets = new Map<string, ExcelSheet>();

  async function saveAll(): Promise<void> {
    for (const [path, sheet] of sheets) {
      const bytes = sheet.finish();
      await replaceFile(path, settings.flag("file/createParentFolder"), run, (draft) =>
        writeFile(draft, bytes),
      );
      run.count("Output", sheet.rowCount + Number(settings.flag("header")) + Number(settings.flag("footer")));
    }
    sheets.clear();
  }
  async function open(path: string, shown = columns): Promise<ExcelSheet> {
    if (!isNamedByRows) await saveAll();
    const sheet = new ExcelSheet(
      await openSheet(path, settings, context),
      context.variables.resolve(textOr(settings, "startingCell", "")),
      settings,
      shown,
    );
    sheets.set(path, sheet);
    return sheet;
  }

  await run.input.forEach((row) => {
    const path = pathOf(row);
    const add = (sheet: ExcelSheet): void => {
      sheet.write(row);
      run.output.put(row);
    };
    const known = sheets.get(path);
    return known ? add(known) : open(path).then(add);
  });
  if (sheets.size === 0 && !settings.flag("file/do_not_open_newfile_init")) {
    if (isNamedByRows)
      throw new InspectorError('Without rows there is no file name. Check "Wait for first row".');
    // Without a row, Hop does not know the input's fields.
    await open(names.path(run.copy, 0), listed.length > 0 ? columns : []);
  }
  await saveAll();
  if (listed.some((column) => column.flag("formula")))
    run.note("Formulas are saved unchecked and without results. A spreadsheet program computes them.");
  else if (settings.flag("forceFormulaRecalculation"))
    run.note("Formulas are computed only when a spreadsheet program opens the file.");
}
