import { readdirSync } from "node:fs";
import { join } from "node:path";
import { filesIn, read, ROOT, tablesOf, wordsInCode } from "./pages";

test("the source files and fixtures that the manual names exist", () => {
  const files = ["kernel-lib", "extension/src", "e2e", "scripts"].flatMap((folder) => filesIn(folder, ""));
  const named = filesIn("docs", ".md").flatMap(
    (page) => read(page).match(/(?<=`)[\w./-]*(\w\.(ts|mjs|py|java)|fixtures\/[\w.-]+)(?=\/?`)/g) ?? [],
  );
  expect(named).not.toEqual([]);
  expect(named.filter((path) => !files.some((file) => `/${file}`.endsWith(`/${path}`)))).toEqual([]);
});

test("docs/architecture.md lists exactly the library's folders", () => {
  const [[, ...rows]] = tablesOf(read("docs/architecture.md"));
  const folders = readdirSync(join(ROOT, "kernel-lib/src")).filter((name) => !name.includes("."));
  expect(rows.flatMap(([names]) => wordsInCode(names)).sort()).toEqual(folders.sort());
});
