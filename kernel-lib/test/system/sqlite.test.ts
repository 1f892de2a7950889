import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { integerAsText, SqliteDatabase } from "../../src/system/sqlite";
import { sqlName } from "../../src/protocol/view-sql";

let folder: string;
let opened: SqliteDatabase[];

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "sqlite-"));
  opened = [];
});

afterEach(async () => {
  for (const database of opened) await database.close();
  rmSync(folder, { recursive: true });
});

async function writable(name = "a.db", options = {}) {
  opened.push(await SqliteDatabase.openReadWrite(join(folder, name), options));
  return opened.at(-1)!;
}

async function readable(name = "a.db") {
  opened.push(await SqliteDatabase.openReadOnly(join(folder, name)));
  return opened.at(-1)!;
}

const contentsOf = (path: string) =>
  readdirSync(path).map((name) => [name, readFileSync(join(path, name), "hex")]);

test("values come back as they were bound", async () => {
  const database = await writable();
  const bytes = new Uint8Array([9, 1, 2, 9]).subarray(1, 3);
  const row = await database.get("SELECT ? a, ? b, ? c, ? d, hex(?) e", [null, "Zürich", 2.5, true, bytes]);
  expect(row).toEqual({ a: null, b: "Zürich", c: 2.5, d: 1, e: "0102" });
  expect(await database.get("SELECT 1 WHERE 0")).toBeUndefined();
});

test("64-bit integers are exact, or the query fails", async () => {
  const database = await writable();
  await database.exec("CREATE TABLE t (n INTEGER)");
  const values = [-(2n ** 63n), 9007199254740993n, 2n ** 63n - 1n];
  expect(await database.run("INSERT INTO t VALUES (?), (?), (?)", values)).toEqual({ changes: 3 });
  const rows = await database.all<{ n: string }>(`SELECT ${integerAsText("n")} n FROM t`);
  expect(rows.map((row) => BigInt(row.n))).toEqual(values);
  expect(await database.get("SELECT count(*) n FROM t WHERE n = ?", [9007199254740992n])).toEqual({ n: 0 });
  await expect(database.all("SELECT n FROM t")).rejects.toThrow("integerAsText");
  await expect(database.run("INSERT INTO t VALUES (?)", [2n ** 63n])).rejects.toThrow("64 bits");
});

test("names of files, tables and columns stay data", async () => {
  const file = "ä b?mode=memory#%41.db";
  const name = 'x"; DROP TABLE t; --';
  await (await writable(file)).exec(`CREATE TABLE ${sqlName(name)} (a)`);
  expect(readdirSync(folder)).toEqual([file]);
  expect(await (await readable(file)).all("SELECT name FROM sqlite_schema")).toEqual([{ name }]);
});

test("a failed transaction is undone, and takes no outside statement with it", async () => {
  const database = await writable();
  await database.exec("CREATE TABLE t (n)");
  const failing = database.transaction(async () => {
    await database.transaction(() => database.run("INSERT INTO t VALUES (1)"));
    throw new Error("no");
  });
  const outside = database.run("INSERT INTO t VALUES (2)");
  const next = database.transaction((inside) => inside.run("INSERT INTO t VALUES (3)"));
  await expect(failing).rejects.toThrow("no");
  await Promise.all([outside, next]);
  expect(await database.all("SELECT n FROM t")).toEqual([{ n: 2 }, { n: 3 }]);
});

test("a transaction holds the write lock from its start", async () => {
  const first = await writable();
  const impatient = await writable("a.db", { busyTimeoutMillis: 1 });
  await first.transaction(async () => {
    await expect(impatient.transaction(async () => 1)).rejects.toMatchObject({ code: "SQLITE_BUSY" });
  });
  expect(await impatient.transaction(async () => 1)).toBe(1);
});

test("connections wait for each other, so no update is lost", async () => {
  const connections = [await writable(), await writable()];
  await connections[0].exec("CREATE TABLE t (n); INSERT INTO t VALUES (0)");
  const increment = (database: SqliteDatabase) =>
    database.transaction(async () => {
      const row = await database.get<{ n: number }>("SELECT n FROM t");
      await database.run("UPDATE t SET n = ?", [row!.n + 1]);
    });
  await Promise.all(Array.from({ length: 10 }, (_, i) => increment(connections[i % 2])));
  expect(await connections[0].get("SELECT n FROM t")).toEqual({ n: 10 });
});

test("a cursor reads only as far as it is asked, and does not block closing", async () => {
  const database = await writable();
  const cursor = database.cursor(
    "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c",
  );
  expect([(await cursor.next()).value, (await cursor.next()).value]).toEqual([{ n: 1 }, { n: 2 }]);
  await database.close();
  await expect(database.get("SELECT 1")).rejects.toThrow("closed");
});

describe("read-only", () => {
  const FILL = "CREATE TABLE t (n); INSERT INTO t VALUES (1)";

  test.each(["DELETE", "WAL"])("in journal mode %s it writes and creates nothing", async (mode) => {
    const writer = await writable();
    await writer.exec(`PRAGMA journal_mode = ${mode}; ${FILL}`);
    await writer.close();
    const before = contentsOf(folder);
    const reader = await readable();
    expect(await reader.all("SELECT n FROM t")).toEqual([{ n: 1 }]);
    await expect(reader.run("DELETE FROM t")).rejects.toMatchObject({ code: "SQLITE_READONLY" });
    expect(readdirSync(folder)).toEqual(["a.db"]);
    await reader.close();
    expect(contentsOf(folder)).toEqual(before);
  });

  test("it sees what an open writer has committed to its log", async () => {
    await (await writable()).exec(`PRAGMA journal_mode = WAL; ${FILL}`);
    expect(await (await readable()).all("SELECT n FROM t")).toEqual([{ n: 1 }]);
  });

  test("it sees the rows of a log that was copied without its index", async () => {
    await (await writable()).exec(`PRAGMA journal_mode = WAL; ${FILL}`);
    const copy = join(folder, "copy");
    mkdirSync(copy);
    for (const name of ["a.db", "a.db-wal"]) copyFileSync(join(folder, name), join(copy, name));
    const before = contentsOf(copy);
    const reader = await readable("copy/a.db");
    expect(await reader.all("SELECT n FROM t")).toEqual([{ n: 1 }]);
    await reader.close();
    expect(contentsOf(copy)).toEqual(before);
  });

  test("it notices a writer that came later", async () => {
    const writer = await writable();
    await writer.exec(`PRAGMA journal_mode = WAL; ${FILL}`);
    await writer.close();
    const reader = await readable();
    await reader.checkUnchanged();
    const later = await writable();
    await later.exec("INSERT INTO t VALUES (zeroblob(100000))");
    await later.close();
    await expect(reader.checkUnchanged()).rejects.toThrow("changed while it was being read");
  });

  test("faults name the file and the cause", async () => {
    await expect(readable("gone.db")).rejects.toThrow("gone.db does not exist.");
    await expect(readable(".")).rejects.toThrow("is not a file");
    writeFileSync(join(folder, "text.db"), "id,name\n".repeat(100));
    await expect((await readable("text.db")).all("SELECT * FROM sqlite_schema")).rejects.toMatchObject({
      code: "SQLITE_NOTADB",
    });
  });
});
