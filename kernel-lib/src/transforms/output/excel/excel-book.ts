import { extname } from "node:path";
import type { ConfigureContext } from "../../../engine/transform";
import { InspectorError, Refusal } from "../../../errors";
import { singleSheetDraft } from "../../../formats/workbook/single-sheet-draft";
import type { DraftFormat, WorkbookDraft } from "../../../formats/workbook/workbook-draft";
import { XlsxDraft } from "../../../formats/workbook/xlsx/xlsx-draft";
import type { XmlElement } from "../../../pipeline/xml";
import { existsSync } from "../../../system/disk";
import { textOr } from "../../options/settings";

export interface OpenedSheet {
  readonly book: WorkbookDraft;
  readonly name: string;
  /** It was in the output file before, so the settings for existing sheets apply. */
  readonly isReused: boolean;
}

/** The old file, a template or a new workbook, with the sheet to write to. */
export async function openSheet(
  path: string,
  settings: XmlElement,
  context: ConfigureContext,
): Promise<OpenedSheet> {
  const resolved = (tag: string, whenAbsent = ""): string =>
    context.variables.resolve(textOr(settings, tag, whenAbsent));
  const isKept = textOr(settings, "file/if_file_exists", "new") !== "new" && existsSync(path);
  const book = await openBook(isKept ? path : templatePath(settings, context), settings);
  const name = resolved("file/sheetname", "Sheet1");
  const isThere =
    book.hasSheet(name) && !(isKept && textOr(settings, "file/if_sheet_exists", "new") === "new");
  if (!isThere) {
    const template = settings.flag("template/sheet_enabled") ? resolved("template/sheetname") : undefined;
    if (
      template !== undefined &&
      (!book.hasSheet(template) || template.toLowerCase() === name.toLowerCase())
    ) {
      // Hop starts a new file with an empty sheet, and so never looks for the template.
      if (isKept || settings.flag("template/enabled"))
        throw new InspectorError(`The workbook has no template sheet "${template}".`);
      book.createSheet(name);
    } else {
      book.createSheet(name, template);
      if (template !== undefined && settings.flag("template/hidden")) book.hide(template);
    }
  }
  if (settings.flag("makeSheetActive")) book.activate(name);
  if (settings.flag("forceFormulaRecalculation")) book.askForRecalculation();
  if (settings.flag("file/stream_data") && book.rowsOf(name).length > 0)
    throw new Refusal('"Stream XLSX data" is not supported for a sheet that has rows.');
  return { book, name, isReused: isThere && isKept };
}

function templatePath(settings: XmlElement, { resolvePath }: ConfigureContext): string | undefined {
  if (!settings.flag("template/enabled")) return undefined;
  const path = resolvePath(textOr(settings, "template/filename", ""));
  if (extname(path).slice(1).toLowerCase() === formatOf(settings)) return path;
  throw new InspectorError(`The template ${path} must have the extension of the output file.`);
}

const formatOf = (settings: XmlElement): DraftFormat =>
  textOr(settings, "file/extension", "").toLowerCase() as DraftFormat;

async function openBook(source: string | undefined, settings: XmlElement): Promise<WorkbookDraft> {
  const format = formatOf(settings);
  const hasComments = settings.children("fields/field").some((column) => column.text("commentField"));
  if (format === "xlsx" && !hasComments) return source ? XlsxDraft.from(source) : XlsxDraft.empty();
  if (!source) return singleSheetDraft(format);
  throw new Refusal(
    `Writing ${format === "xls" ? "into an existing xls" : "comments into an existing"} workbook, such as ${source}, is not supported.`,
  );
}
