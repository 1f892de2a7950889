import { createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { InspectorError } from "../../errors";
import { timestampOf } from "../../formats/features/instant-column";
import { serialOfWallMillis } from "../../formats/workbook/serial-dates";
import { columnLetters, SHEET_SIZES } from "../../formats/workbook/workbook-draft";
import { escaped } from "../../formats/workbook/xlsx/markup";
import { hasDistances } from "../../protocol/groups";
import { countLabel, countText, namesLabel } from "../../protocol/labels";
import { BigDecimal } from "../../values/big-decimal";
import { DAY_MILLIS } from "../../values/dates/calendar";
import { timeZoneNamed } from "../../values/dates/time-zone";
import { portableText } from "../../values/json-row";
import { localTimeText } from "../../values/local-time";
import type { Row, Value } from "../../values/value";
import type { Exporter, ExportRequest } from "./exporter";

const MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const CELL_CHARACTERS = 32_767;
/** A spreadsheet keeps no more digits of a number. */
const DIGITS = 15;
const [FIRST_DAY, LAST_DAY] = [Date.UTC(1900, 2, 1), Date.UTC(10_000, 0, 1)];

/** A cell's style is its format's place here. As "@", text stays text also when it is edited. */
const FORMATS = {
  general: "General",
  text: "@",
  whole: "0",
  day: "yyyy-mm-dd",
  time: "yyyy-mm-dd hh:mm:ss",
  millis: "yyyy-mm-dd hh:mm:ss.000",
};
const STYLES = Object.fromEntries(Object.keys(FORMATS).map((name, index) => [name, index])) as Record<
  keyof typeof FORMATS,
  number
>;

const relations = (...targets: [type: string, target: string][]): string =>
  `<Relationships xmlns="${PACKAGE}/relationships">${targets.map(([type, target], index) => `<Relationship Id="rId${index + 1}" Type="${RELATIONS}/${type}" Target="${target}"/>`).join("")}</Relationships>`;
const contentType = (part: string, type: string): string =>
  `<Override PartName="/xl/${part}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
const ownFormats = Object.values(FORMATS).slice(1);

const FIXED_PARTS = {
  "[Content_Types].xml":
    `<Types xmlns="${PACKAGE}/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
    `${contentType("workbook", "sheet.main")}${contentType("styles", "styles")}${contentType("worksheets/sheet1", "worksheet")}</Types>`,
  "_rels/.rels": relations(["officeDocument", "xl/workbook.xml"]),
  "xl/_rels/workbook.xml.rels": relations(["worksheet", "worksheets/sheet1.xml"], ["styles", "styles.xml"]),
  "xl/workbook.xml": `<workbook xmlns="${MAIN}" xmlns:r="${RELATIONS}"><sheets><sheet name="Rows" sheetId="1" r:id="rId1"/></sheets></workbook>`,
  "xl/styles.xml":
    `<styleSheet xmlns="${MAIN}"><numFmts>${ownFormats.map((code, index) => `<numFmt numFmtId="${164 + index}" formatCode="${code}"/>`).join("")}</numFmts>` +
    '<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>' +
    '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills><borders><border/></borders>' +
    `<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/>${ownFormats.map((_, index) => `<xf numFmtId="${164 + index}" applyNumberFormat="1"/>`).join("")}</cellXfs>` +
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
};

export const xlsx: Exporter = {
  extensions: ["xlsx"],
  async write(request) {
    const { info, path, signal } = request;
    const { rows, columns } = SHEET_SIZES.xlsx;
    if ((await request.count()) >= rows || info.fields.length > columns) {
      throw new InspectorError(
        `A sheet holds ${countLabel(rows - 1)} of ${countLabel(columns, "field")}. Filter the rows, or export them as .csv or .parquet.`,
      );
    }
    const asText = new Set<string>();
    const zip = new (await import("yazl")).ZipFile();
    for (const [name, xml] of Object.entries(FIXED_PARTS))
      zip.addBuffer(Buffer.from(DECLARATION + xml), name);
    const sheet = Readable.from(sheetXml(request, asText), { objectMode: false });
    const output = zip.outputStream as Readable;
    sheet.on("error", (error) => output.destroy(error));
    zip.addReadStream(sheet, "xl/worksheets/sheet1.xml", { compressionLevel: 2 });
    zip.end();
    await pipeline(output, createWriteStream(path), { signal }).finally(() => sheet.destroy());
    return asText.size > 0
      ? [`Values of ${namesLabel([...asText])} that a spreadsheet would change are written as text.`]
      : [];
  },
};

/** Notes the fields of which a number or a time became text. */
async function* sheetXml(
  { info: { fields, timeZone }, batches }: ExportRequest,
  asText: Set<string>,
): AsyncGenerator<string> {
  const letters = fields.map((_, column) => columnLetters(column));
  let line = 0;
  const rowXml = (row: Row): string => {
    let xml = `<row r="${++line}">`;
    row.forEach((value, column) => {
      if (value === null) return;
      const cell = `<c r="${letters[column]}${line}"`;
      const typed = typedCell(value, timeZone);
      if (typed) return void (xml += cell + typed);
      const { name, type } = fields[column];
      const instant = timestampOf(value);
      const text = instant ? localTimeText(instant, timeZone) : portableText(value);
      if (line > 1 && hasDistances(type)) asText.add(name);
      if (text.length > CELL_CHARACTERS) {
        throw new InspectorError(
          `Row ${countText(line - 1)} has ${countLabel(text.length, "character")} in "${name}", and a cell holds ${countText(CELL_CHARACTERS)}. Leave that field out, or export as .csv or .gpkg.`,
        );
      }
      // Excel would read _x0041_ as an A.
      const safe = text
        .replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_")
        .split("\r")
        .map(escaped)
        .join("&#13;");
      xml += `${cell} s="${STYLES.text}" t="inlineStr"><is><t xml:space="preserve">${safe}</t></is></c>`;
    });
    return `${xml}</row>`;
  };
  const widths = fields.map(({ name, type }, index) => {
    const width = Math.min(50, Math.max(name.length + 2, type === "Date" || type === "Timestamp" ? 23 : 17));
    return `<col min="${index + 1}" max="${index + 1}" width="${width}" customWidth="1"/>`;
  });
  yield `${DECLARATION}<worksheet xmlns="${MAIN}"><sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`;
  yield `${widths.length > 0 ? `<cols>${widths.join("")}</cols>` : ""}<sheetData>${rowXml(fields.map(({ name }) => name))}`;
  for await (const rows of batches()) yield rows.map(rowXml).join("");
  yield "</sheetData></worksheet>";
}

/** The rest of the cell's element, if a spreadsheet holds the value exactly as something other than text. */
function typedCell(value: NonNullable<Value>, timeZone: string): string | undefined {
  const number = (digits: unknown, style = STYLES.general): string => ` s="${style}"><v>${digits}</v></c>`;
  if (typeof value === "string") return undefined;
  if (typeof value === "boolean") return ` t="b"><v>${Number(value)}</v></c>`;
  if (typeof value === "number") return Number.isFinite(value) ? number(value) : undefined;
  if (typeof value === "bigint")
    return value > -(10 ** DIGITS) && value < 10 ** DIGITS ? number(value, STYLES.whole) : undefined;
  if (value instanceof BigDecimal) {
    const { precision, scale } = value.stripTrailingZeros();
    return precision <= DIGITS && Math.abs(scale) < 290 ? number(value) : undefined;
  }
  const instant = timestampOf(value);
  if (!instant || instant.nanoOfSecond % 1_000_000 !== 0) return undefined;
  const clock = instant.epochMillis + timeZoneNamed(timeZone).offsetAt(instant.epochMillis);
  if (clock < FIRST_DAY || clock >= LAST_DAY) return undefined;
  return number(
    serialOfWallMillis(clock),
    clock % DAY_MILLIS === 0 ? STYLES.day : clock % 1000 === 0 ? STYLES.time : STYLES.millis,
  );
}
