import { isDateFormat } from "../serial-dates";
import type { Sheet, Workbook } from "../sheet";
import { attributeOf, elementsIn, PREFIX, withoutExcelEscapes } from "./markup";
import { unreadable, type XlsxPackage } from "./package";
import { SharedStrings } from "./shared-strings";
import { SheetScanner } from "./sheet-scanner";

/** The numbers of the formats for dates and times that a file need not spell out. */
const BUILT_IN_DATES = /^(1[4-9]|2[0-2]|4[5-7])$/;

/** Undefined if the archive holds something else. */
export async function openXlsx(archive: XlsxPackage): Promise<Workbook | undefined> {
  const main = (await archive.relations("")).find(({ type }) => type === "officeDocument")?.part;
  const bookPart = main ?? "xl/workbook.xml";
  if (!bookPart.endsWith(".xml") || !archive.entry(bookPart)) return undefined;
  const book = await archive.text(bookPart);
  const sheets = elementsIn(book, `${PREFIX}sheet`);
  if (sheets.length === 0) throw unreadable(archive.path, "it has no sheets");
  const sheetNames = sheets.map((sheet) => withoutExcelEscapes(attributeOf(sheet, "name") ?? ""));
  const relations = await archive.relations(bookPart);
  const [stylesPart, stringsPart] = ["styles", "sharedStrings"].map(
    (wanted) => relations.find(({ type, part }) => type === wanted && archive.entry(part))?.part,
  );
  const [properties = ""] = elementsIn(book, `${PREFIX}workbookPr`);
  const from1904 = /^(1|true)$/.test(attributeOf(properties, "date1904") ?? "");
  const dateStyles = dateStylesOf(stylesPart ? await archive.text(stylesPart) : "");
  let strings: SharedStrings | undefined;

  async function sheet(name: string): Promise<Sheet> {
    const id = attributeOf(sheets[sheetNames.indexOf(name)] ?? "", "\\w+:id");
    const part = relations.find((relation) => relation.id === id)?.part;
    if (!part) throw unreadable(archive.path, `the sheet "${name}" is missing`);
    let dimension: string | undefined;
    for await (const xml of archive.pieces(part, "row")) {
      dimension = attributeOf(elementsIn(xml, `${PREFIX}dimension`)[0] ?? "", "ref");
      break;
    }
    return {
      name,
      dimension,
      async *rows() {
        strings ??= new SharedStrings(archive, stringsPart);
        const scanner = new SheetScanner(strings, dateStyles, from1904, (cause) =>
          unreadable(archive.path, `the sheet "${name}" ${cause}`),
        );
        for await (const xml of archive.pieces(part, "row")) yield await scanner.rowsIn(xml);
        scanner.end();
      },
    };
  }
  return {
    format: "xlsx",
    sheetNames,
    sheet,
    async [Symbol.asyncDispose]() {
      await strings?.close();
      strings = undefined;
    },
  };
}

/** By a style's number: whether it shows a number as a date. */
function dateStylesOf(styles: string): boolean[] {
  const itemsOf = (list: string, item: string): string[] =>
    elementsIn(elementsIn(styles, PREFIX + list)[0] ?? "", PREFIX + item);
  const formats = new Map(
    itemsOf("numFmts", "numFmt").map((one) => [attributeOf(one, "numFmtId"), attributeOf(one, "formatCode")]),
  );
  return itemsOf("cellXfs", "xf").map((style) => {
    const id = attributeOf(style, "numFmtId") ?? "0";
    const format = formats.get(id);
    return format === undefined ? BUILT_IN_DATES.test(id) : isDateFormat(format);
  });
}
