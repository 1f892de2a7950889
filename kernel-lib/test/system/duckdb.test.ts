import { Database } from "../../src/system/duckdb";
import { folderWith } from "../support/pipelines";

const HUGE = "SELECT repeat(range::VARCHAR, 12000000) AS text FROM range(2) GROUP BY ALL";

const open = (peakMiB?: number) =>
  Database.open({ workFolder: folderWith(), memoryMiB: 16, peakMiB, threads: 1 });

test("a query on values too large to spill gets the peak of memory", async () => {
  const [strict, storing, streaming] = [await open(), await open(256), await open(256)];
  await expect(strict.all(HUGE)).rejects.toThrow("Out of Memory");
  expect(await storing.count(`CREATE TABLE huge AS ${HUGE}`)).toBe(2);
  await expect(streaming.eachChunk(HUGE, 2, undefined, () => {})).resolves.toBeUndefined();
  for (const database of [strict, storing, streaming]) database.close();
});
