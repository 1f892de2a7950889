/** The constants are read from the source, since most are private to their files. */
import { runInNewContext } from "node:vm";
import { filesIn, read, tablesOf } from "./pages";

const UNITS = { kB: 1e3, MB: 1e6, MiB: 2 ** 20, GiB: 2 ** 30 };
/** Such as `64 MiB <!-- MAX_BYTES -->` or `20 <!-- trace.ts LIMITS.rows -->`. */
const FIGURE = /(\d[\d,]*) (?:(\w+) )?<!-- (?:(\S+\.ts) )?(\w+)(?:\.(\w+))? -->/g;

const sources = [...filesIn("kernel-lib/src", ".ts"), ...filesIn("extension/src", ".ts")].map((path) => ({
  path,
  text: read(path),
}));
const cells = tablesOf(read("docs/limits.md")).flatMap(([, ...rows]) => rows.map((row) => row[1]));
const figures = cells.flatMap((cell) => [...cell.matchAll(FIGURE)].map((match) => [...match]));

function valuesOf(name: string, file = ".ts", member?: string) {
  const declaration = new RegExp(`^(?:export )?const ${name}\\b[^=]*= ([^;]+?)(?: as const)?;`, "m");
  const getHeapStatistics = () => ({ heap_size_limit: Infinity });
  return sources
    .flatMap(({ path, text }) => (path.endsWith(file) && declaration.exec(text)?.[1]) || [])
    .filter((code) => !member || code.includes(`${member}:`))
    .map((code) => runInNewContext(`(${code})`, { getHeapStatistics }))
    .map((value) => (member ? value[member] : value));
}

test.each(figures)("%s is the constant's value", (_, digits, unit, file, name, member) => {
  const stated = Number(digits.replaceAll(",", "")) * (unit ? UNITS[unit] : 1);
  expect(valuesOf(name, file, member)).toEqual([stated]);
});

test("every limit names its constant", () => {
  expect(cells.filter((cell) => !cell.includes("<!--") || /\d/.test(cell.replace(FIGURE, "")))).toEqual([]);
});
