import type { ConfigureContext, OpenContext, RunContext, Step, Transform } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import type { Sheet } from "../../../formats/workbook/sheet";
import { readWorkbook } from "../../../formats/workbook/workbook";
import type { XmlElement } from "../../../pipeline/xml";
import { nullTest } from "../../../values/compare";
import { withUniqueNames } from "../../../values/field";
import type { Value } from "../../../values/value";
import { Doubts } from "../files/doubts";
import { fileFacts, type FileFacts } from "../files/file-facts";
import { filesRead, filesToRead } from "../files/file-list";
import { acceptedFiles, noteUnwrittenErrorFiles, readingIf, rowNumberStep } from "../files/named-files";
import { detailsShown } from "../files/source-columns";
import { CellReader } from "./cell-values";
import { type ExcelOptions, readExcelOptions } from "./excel-options";
import {
  checkFormat,
  chosenSheets,
  headerMisfit,
  isEmptyRow,
  rowsAsHopSees,
  sheetsMisfit,
  type SheetStart,
} from "./sheet-rows";

export const excelInput: Transform = {
  ids: ["ExcelInput"],
  label: "Microsoft Excel input",
  family: "input",
  exchanges: () => ({ reads: { from: "files", columns: "by order" } }),
  newer: { ignore_fields: "schemaFields", is_regex: "sheetPatterns" },
  nature: "reader",
  opensListedFiles: (settings) => settings.integer("limit", 0) <= 0 && !settings.flag("IsIgnoreEmptyFile"),
  passes: readingIf("accept_filenames", ["accept_field"], () => false),
  origin: () => ({ columns: "by order", places: "row" }),
  configure(settings, context) {
    const options = readExcelOptions(settings, context);
    return {
      effects: {
        reads: () => filesRead(options.entries),
        fileDetails: detailsShown(settings, settings.text("filefield") !== undefined),
        countsHops: settings.text("rownumfield") !== undefined,
      },
      open: (opening) => open(settings, options, context, opening),
    };
  },
};

function open(
  settings: XmlElement,
  options: ExcelOptions,
  context: ConfigureContext,
  opening: OpenContext,
): Step {
  const accepted = settings.flag("accept_filenames") ? acceptedFiles(settings, context, opening) : undefined;
  return {
    fields: withUniqueNames([...options.columns, ...options.added].map(({ field }) => field)),
    async run(running) {
      noteUnwrittenErrorFiles(settings, running);
      const reader = new WorkbookRows(options, context, running, rowNumberStep(settings, opening));
      if (accepted) return accepted.forEach(running, (path) => reader.read(path));
      const paths = await filesToRead(options.entries, running.note, options.ignoresErrors);
      // Ignoring errors does not help when there is nothing else to read.
      if (paths.length === 0) await filesToRead(options.entries, running.note);
      for (const path of paths) await reader.read(path);
    },
  };
}

class WorkbookRows {
  private count = 0;
  private readonly doubts: Doubts;
  private readonly cells: CellReader;
  private readonly nullTests: readonly ((value: Value) => boolean)[];

  constructor(
    private readonly options: ExcelOptions,
    { environment }: ConfigureContext,
    private readonly running: RunContext,
    private readonly numberStep: number,
  ) {
    this.doubts = new Doubts(running.note);
    this.cells = new CellReader(options, environment, this.doubts);
    this.nullTests = options.columns.map(({ field }) => nullTest(field, environment));
  }

  private get isFull(): boolean {
    return this.options.limit > 0 && this.count >= this.options.limit;
  }

  async read(path: string): Promise<void> {
    if (this.isFull) return;
    const { password } = this.options;
    await using workbook = await readWorkbook(
      path,
      password ? { password, folder: await this.running.scratchFolder() } : undefined,
    );
    checkFormat(path, workbook, this.options.engine);
    const facts = await fileFacts(path);
    const chosen: { start: SheetStart; sheet: Sheet }[] = [];
    for (const start of chosenSheets(path, workbook, this.options, this.running.note))
      chosen.push({ start, sheet: await workbook.sheet(start.name) });
    const mixed = await sheetsMisfit(chosen, this.options);
    for (const { sheet, start } of chosen)
      await this.readSheet(facts, sheet, start, (await headerMisfit(sheet, start, this.options)) ?? mixed);
  }

  private async readSheet(facts: FileFacts, sheet: Sheet, start: SheetStart, misfit?: string): Promise<void> {
    const { options, running, doubts } = this;
    const where = `${facts.name}, sheet "${sheet.name}"`;

    if (misfit) running.note(`${where} may not fit the settings. ${misfit}`);
    if (sheet.lacksEmptyRows && !options.skipsEmpty && !options.stopsOnEmpty)
      running.note(`${where}: Hop may give further empty rows at its end, if they are formatted.`);
    const first = start.row + (options.header ? 1 : 0);
    let previous: Value[] | undefined;
    let stopRow: number | undefined;
    const report = (oddity: string): void => {
      if (!stopRow) doubts.once(oddity.replace(/\d+/g, ""), () => `${where}: ${oddity}`);
    };
    for await (const rows of rowsAsHopSees(sheet, first, options.engine, report)) {
      for (const [index, cells] of rows) {
        if (stopRow) {
          if (!cells.some(Boolean)) continue;
          return doubts.once(
            "stop",
            () => `${where}: Hop stops at the empty row ${stopRow}, and more rows follow.`,
          );
        }
        if (this.isFull) return;
        const isEmpty = isEmptyRow(cells, options.engine);
        if (isEmpty && options.stopsOnEmpty) stopRow = index + 1;
        let values: Value[] | undefined;
        try {
          values = this.cells.read(cells, start.column, () => `${where}, row ${index + 1}`);
        } catch (error) {
          if (!misfit || !(error instanceof InspectorError)) throw error;
          throw new InspectorError(`${error.message} The sheet may not fit the settings. ${misfit}`);
        }
        if (values && !(isEmpty && options.skipsEmpty)) {
          for (const [column, { repeats }] of options.columns.entries()) {
            if (repeats && previous && !stopRow && this.nullTests[column](values[column]))
              values[column] = previous[column];
          }
          const place = {
            facts,
            sheet: sheet.name,
            sheetRow: index + 1,
            row: this.count++ * this.numberStep + 1,
          };
          for (const { value } of options.added) values.push(value(place));
          running.count("Input");
          running.placeRow?.(facts.name, index + 1, sheet.name);
          running.output.put((previous = values));
          if (running.output.full) await running.output.flush();
        }
      }
    }
  }
}
