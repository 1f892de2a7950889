import type { WorkBook } from "@e965/xlsx";
import { unzipSync } from "fflate";
import { InspectorError } from "../../errors";

export interface SheetOutline {
  /** The rows that the file has an element for, with or without values. Counts from 0, ascending. */
  readonly storedRows: readonly number[];
  /** The range that the sheet declares, such as A1:C9. */
  readonly dimension?: string;
}

/** Gives the names of the entries, without unpacking any. */
export function checkUnpackedSize(bytes: Uint8Array, mostBytes: number): string[] {
  const names: string[] = [];
  let total = 0;
  unzipSync(bytes, {
    filter({ name, originalSize }) {
      names.push(name);
      total += originalSize;
      return false;
    },
  });
  if (total <= mostBytes) return names;
  throw new InspectorError(`it unpacks to more than the ${mostBytes >> 20} MiB that a workbook may have`);
}

/** What the library leaves out of its types. */
interface Package {
  readonly files: Readonly<Record<string, { content?: Uint8Array } | undefined>>;
  readonly Workbook: { readonly Sheets: readonly { name: string; id?: string }[] };
}

export function sheetOutline(book: WorkBook, name: string): SheetOutline | undefined {
  const { files, Workbook } = book as unknown as Package;
  const textOf = (entry: string): string => Buffer.from(files[entry]?.content ?? []).toString("latin1");
  const id = Workbook.Sheets.find((sheet) => sheet.name === name)?.id;
  const relation = textOf("xl/_rels/workbook.xml.rels")
    .match(/<[^>]*>/g)
    ?.find((tag) => /\sId=["']([^"']*)/.exec(tag)?.[1] === id);
  const xml = textOf(`xl/${/\sTarget=["'](?:\/xl\/)?([^"']*)/.exec(relation ?? "")?.[1]}`);
  if (!xml) return undefined;
  const storedRows: number[] = [];
  for (const [tag] of xml.matchAll(/<(?:\w+:)?row(?=[\s/>])[^>]*>/g)) {
    const number = /\sr=["'](\d+)/.exec(tag)?.[1];
    storedRows.push(number ? Number(number) - 1 : (storedRows.at(-1) ?? -1) + 1);
  }
  return { storedRows, dimension: /<(?:\w+:)?dimension\s+ref=["']([^"']*)/.exec(xml)?.[1] };
}
