import { posix } from "node:path";
import { strFromU8, strToU8, unzipSync, type Zippable, zipSync } from "fflate";
import { pickBy } from "../../../collections";
import { InspectorError, Refusal } from "../../../errors";
import { readWholeFile } from "../../vfs/files";
import { readWorkbook } from "../workbook";
import { checkSheetName, type DraftRows, type WorkbookDraft } from "../workbook-draft";
import {
  attributeOf,
  elementsIn,
  elementsNamed,
  escaped,
  insertedBefore,
  relationsOf,
  withAttribute,
  withItems,
} from "./markup";
import { SheetPart } from "./sheet-part";
import { Styles } from "./styles";

const [BOOK, TYPES] = ["xl/workbook.xml", "[Content_Types].xml"];
const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const EMPTY_SHEET = `<worksheet ${MAIN}><dimension ref="A1"/><sheetData/></worksheet>`;
const PLAIN_STYLES =
  `<styleSheet ${MAIN}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">` +
  '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
  '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>' +
  '</cellStyleXfs><cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>' +
  '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>';
const AFTER_CALCULATION =
  "oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr webPublishObjects extLst /workbook";

/** An xlsx file that is edited in place: the parts and elements that are not written to stay as they are. */
export class XlsxDraft implements WorkbookDraft {
  readonly format = "xlsx";
  private readonly opened = new Map<string, SheetPart>();

  private constructor(private readonly parts: Record<string, Uint8Array | undefined>) {}

  static empty(): XlsxDraft {
    const draft = new XlsxDraft({});
    const defaults = `<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`;
    draft.set(TYPES, `<Types xmlns="${SCHEMAS}/package/2006/content-types">${defaults}</Types>`);
    draft.addPart(BOOK, "sheet.main", `<workbook ${MAIN}><sheets/></workbook>`);
    draft.relate("", [`Type="${RELATIONS}/officeDocument" Target="${BOOK}"`]);
    return draft;
  }

  static async from(path: string): Promise<XlsxDraft> {
    if ((await readWorkbook(path)).format !== "xlsx")
      throw new InspectorError(`${path} is no xlsx workbook.`);
    const draft = new XlsxDraft(unzipSync(await readWholeFile(path)));
    const book = draft.text(BOOK);
    if (!book.includes(MAIN) || /date1904=["'](1|true)/.test(book))
      throw new Refusal(
        `${path} counts days from 1904, or is in an unusual form of xlsx. Writing into it is not supported.`,
      );
    return draft;
  }

  hasSheet(name: string): boolean {
    return this.placeOf(name) >= 0;
  }

  createSheet(name: string, template?: string): void {
    checkSheetName(name);
    const source = template === undefined ? undefined : this.partOf(template);
    const relations = source ? this.text(relationsOf(source)) : "";
    if (
      elementsIn(relations, "Relationship").some(
        (one) => !/\/(hyperlink|printerSettings)$/.test(attributeOf(one, "Type") ?? ""),
      )
    )
      throw new Refusal(
        `Copying the sheet "${template}" with its pictures, tables or comments is not supported.`,
      );
    const xml = source ? this.text(source).replace(/\stabSelected=("[^"]*"|'[^']*')/, "") : EMPTY_SHEET;
    if (this.hasSheet(name)) {
      const place = String(this.placeOf(name));
      this.editSheetEntry(name, (entry) =>
        withAttribute(withAttribute(entry, "state", undefined), "name", name),
      );
      this.edit(BOOK, "definedName", (defined) =>
        attributeOf(defined, "localSheetId") === place ? "" : defined,
      );
      this.edit(BOOK, "definedNames", (names) => (/<definedName\s/.test(names) ? names : ""));
      this.set(this.partOf(name), xml);
    } else {
      let number =
        1 + Math.max(0, ...this.sheetEntries().map((entry) => Number(attributeOf(entry, "sheetId"))));
      while (this.parts[`xl/worksheets/sheet${number}.xml`]) number++;
      this.addPart(`xl/worksheets/sheet${number}.xml`, "worksheet", xml);
      const [id] = this.relate(BOOK, [
        `Type="${RELATIONS}/worksheet" Target="worksheets/sheet${number}.xml"`,
      ]);
      const entry = `<sheet name="${escaped(name)}" sheetId="${number}" r:id="${id}" xmlns:r="${RELATIONS}"/>`;
      this.set(BOOK, withItems(this.text(BOOK), "sheets", entry, "/workbook"));
    }
    this.opened.delete(this.partOf(name));
    this.parts[relationsOf(this.partOf(name))] = relations ? strToU8(relations) : undefined;
  }

  rowsOf(name: string): DraftRows {
    return this.sheet(name).rows;
  }

  isAnchored(name: string): boolean {
    const hasFormulas = (entry: string): boolean =>
      /<f[\s>]/.test(this.text(this.partOf(attributeOf(entry, "name") ?? "")));
    return (
      this.sheet(name).isAnchored ||
      /<definedName\s/.test(this.text(BOOK)) ||
      this.sheetEntries().some(hasFormulas)
    );
  }

  setWidth(name: string, column: number, characters: number): void {
    this.sheet(name).setWidth(column, characters);
  }

  hide(name: string): void {
    this.editSheetEntry(name, (entry) => withAttribute(entry, "state", "hidden"));
  }

  /** Call it before any sheet is opened. */
  activate(name: string): void {
    if (!this.text(BOOK).includes("<workbookView"))
      this.set(BOOK, withItems(this.text(BOOK), "bookViews", "<workbookView/>", "sheets"));
    this.edit(BOOK, "workbookView", (view) => withAttribute(view, "activeTab", this.placeOf(name)));
    for (const entry of this.sheetEntries()) {
      const part = this.partOf(attributeOf(entry, "name") ?? "");
      this.edit(part, "sheetView", (view) =>
        withAttribute(view, "tabSelected", part === this.partOf(name) ? 1 : undefined),
      );
    }
  }

  askForRecalculation(): void {
    if (!this.text(BOOK).includes("<calcPr"))
      this.set(BOOK, insertedBefore(this.text(BOOK), AFTER_CALCULATION, "<calcPr/>"));
    this.edit(BOOK, "calcPr", (settings) => withAttribute(settings, "fullCalcOnLoad", 1));
  }

  bytes(): Uint8Array {
    const [stylePart, textPart] = [
      this.sharedPart("styles", PLAIN_STYLES),
      this.sharedPart("sharedStrings", `<sst ${MAIN}/>`),
    ];
    const styles = new Styles(this.text(stylePart));
    const oldTexts = elementsIn(this.text(textPart), "si").length;
    const texts = new Map<string, number>();
    for (const [part, sheet] of this.opened) {
      const links: string[] = [];
      const firstId = this.nextRelation(part);
      this.parts[part] = sheet.bytes({
        textIndex: (text) => texts.get(text) ?? texts.set(text, oldTexts + texts.size).size - 1 + oldTexts,
        styleWithFormat: (base, format) => styles.withFormat(base, format),
        linkTo: (address) =>
          `rId${firstId + links.push(`Type="${RELATIONS}/hyperlink" Target="${escaped(address)}" TargetMode="External"`) - 1}`,
      });
      if (links.length > 0) this.relate(part, links);
    }
    this.set(stylePart, styles.xml);
    const added = Array.from(texts.keys(), (text) => `<si><t xml:space="preserve">${escaped(text)}</t></si>`);
    this.edit(textPart, "sst", (list) =>
      withAttribute(withAttribute(list, "count", undefined), "uniqueCount", oldTexts + texts.size),
    );
    this.set(textPart, withItems(this.text(textPart), "sst", added.join(""), "sst"));
    this.dropCalculationOrder();
    return zipSync(pickBy(this.parts, (part, name) => part && !name.endsWith("/")) as Zippable);
  }

  /** It names cells that may have lost their formulas. Excel makes it anew. */
  private dropCalculationOrder(): void {
    const unlessOrder = (element: string): string => (element.includes("calcChain") ? "" : element);
    this.parts["xl/calcChain.xml"] = undefined;
    this.edit(TYPES, "Override", unlessOrder);
    this.edit(relationsOf(BOOK), "Relationship", unlessOrder);
  }

  private sheet(name: string): SheetPart {
    const part = this.partOf(name);
    const sheet = this.opened.get(part) ?? new SheetPart(this.text(part));
    this.opened.set(part, sheet);
    return sheet;
  }

  private sheetEntries(): string[] {
    return elementsIn(this.text(BOOK), "sheet");
  }

  private placeOf(name: string): number {
    return this.sheetEntries().findIndex(
      (entry) => attributeOf(entry, "name")?.toLowerCase() === name.toLowerCase(),
    );
  }

  private editSheetEntry(name: string, change: (entry: string) => string): void {
    const wanted = this.sheetEntries()[this.placeOf(name)];
    this.edit(BOOK, "sheet", (entry) => (entry === wanted ? change(entry) : entry));
  }

  private partOf(sheet: string): string {
    const id = attributeOf(this.sheetEntries()[this.placeOf(sheet)] ?? "", "\\w+:id");
    const part = id && this.related((relation) => attributeOf(relation, "Id") === id);
    if (!part) throw new InspectorError(`The workbook has no sheet "${sheet}".`);
    return part;
  }

  private related(isWanted: (relation: string) => boolean): string | undefined {
    const target = attributeOf(
      elementsIn(this.text(relationsOf(BOOK)), "Relationship").find(isWanted) ?? "",
      "Target",
    );
    return target && posix.resolve("/xl", target).slice(1);
  }

  private sharedPart(kind: string, whenAbsent: string): string {
    const known = this.related((relation) => attributeOf(relation, "Type") === `${RELATIONS}/${kind}`);
    if (known) return known;
    this.addPart(`xl/${kind}.xml`, kind, whenAbsent);
    this.relate(BOOK, [`Type="${RELATIONS}/${kind}" Target="${kind}.xml"`]);
    return `xl/${kind}.xml`;
  }

  private addPart(part: string, kind: string, xml: string): void {
    const type = `application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml`;
    this.set(
      TYPES,
      insertedBefore(this.text(TYPES), "/Types", `<Override PartName="/${part}" ContentType="${type}"/>`),
    );
    this.set(part, xml);
  }

  private nextRelation(part: string): number {
    return (
      [...this.text(relationsOf(part)).matchAll(/["']rId(\d+)["']/g)].reduce(
        (most, [, id]) => Math.max(most, Number(id)),
        0,
      ) + 1
    );
  }

  /** Gives the new relations' ids. */
  private relate(part: string, relations: readonly string[]): string[] {
    const first = this.nextRelation(part);
    const ids = relations.map((_, index) => `rId${first + index}`);
    const known =
      this.text(relationsOf(part)) || `<Relationships xmlns="${SCHEMAS}/package/2006/relationships"/>`;
    const added = relations.map((attributes, index) => `<Relationship Id="${ids[index]}" ${attributes}/>`);
    this.set(relationsOf(part), withItems(known, "Relationships", added.join(""), "Relationships"));
    return ids;
  }

  private edit(part: string, tag: string, change: (element: string) => string): void {
    this.set(part, this.text(part).replace(elementsNamed(tag), change));
  }

  private text(part: string): string {
    return strFromU8(this.parts[part] ?? new Uint8Array());
  }

  private set(part: string, xml: string): void {
    this.parts[part] = strToU8(xml);
  }
}
