import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { InspectorError, messageOf } from "../../errors";
import { writeFile } from "../../system/disk";
import { ByteReader } from "../features/reading";
import { localCopy, readWholeFile } from "../vfs/files";
import type { Workbook } from "./sheet";
import { readWholeWorkbook } from "./whole-workbook";
import { XlsxPackage } from "./xlsx/package";
import { openXlsx } from "./xlsx/xlsx-reader";

const [ZIP, COMPOUND_FILE] = ["504b0304", "d0cf11e0"];

export interface WorkbookKey {
  readonly password: string;
  /** A private one, for the readable copy. */
  readonly folder: string;
}

/** An xlsx file is read as its rows are asked for, and the other formats at once. */
export async function readWorkbook(path: string, key?: WorkbookKey): Promise<Workbook> {
  const file = await decrypted(path, await localCopy(path), key);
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

/** A password means nothing to a file that is not encrypted. */
async function decrypted(path: string, file: string, key: WorkbookKey | undefined): Promise<string> {
  if (!key || (await signatureOf(file)) !== COMPOUND_FILE) return file;
  const { default: office } = await import("officecrypto-tool");
  const [content, copy] = [await readWholeFile(file), join(key.folder, randomUUID())];
  try {
    if (!office.isEncrypted(content)) return file;
    await writeFile(copy, await office.decrypt(content, { password: key.password }));
    return copy;
  } catch (error) {
    throw new InspectorError(`${path} cannot be decrypted: ${messageOf(error).replace(/\.?$/, ".")}`);
  }
}
