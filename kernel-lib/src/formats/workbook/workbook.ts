import { InspectorError } from "../../errors";
import { ByteReader } from "../features/reading";
import { localCopy } from "../vfs/files";
import type { Workbook } from "./sheet";
import { readWholeWorkbook } from "./whole-workbook";
import { XlsxPackage } from "./xlsx/package";
import { openXlsx } from "./xlsx/xlsx-reader";

const [ZIP, COMPOUND_FILE] = ["504b0304", "d0cf11e0"];

/** An xlsx file is read as its rows are asked for, and the other formats at once. */
export async function readWorkbook(path: string): Promise<Workbook> {
  const file = await localCopy(path);
  const signature = await signatureOf(file);
  if (signature === COMPOUND_FILE) return readWholeWorkbook(path, file);
  if (signature === ZIP) {
    const archive = await XlsxPackage.open(path, file);
    return (await openXlsx(archive)) ?? readWholeWorkbook(path, file, archive);
  }
  const content = signature === "" ? "is empty" : "seems to be text, such as CSV, HTML or XML";
  throw new InspectorError(`${path} is no xlsx, xls or ods workbook: it ${content}.`);
}

async function signatureOf(file: string): Promise<string> {
  await using reader = await ByteReader.open(file);
  return (await reader.take(Math.min(reader.size, 4))).toString("hex");
}
