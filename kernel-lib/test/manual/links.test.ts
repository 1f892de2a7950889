import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { filesIn, read, ROOT, withoutCode } from "./pages";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "e2e/services/README.md",
  ...filesIn("docs", ".md"),
  ...filesIn("examples", ".md"),
  ...filesIn("notebooks", ".ipynb"),
];

function proseOf(page: string) {
  if (page.endsWith(".md")) return withoutCode(read(page));
  const cells = JSON.parse(read(page)).cells.filter(({ cell_type }) => cell_type === "markdown");
  return withoutCode(cells.map(({ source }) => [source].flat().join("")).join("\n"));
}

function linksOf(page: string) {
  return [...proseOf(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"#]*)(?:#([^)"]+))?/g)].map(
    ([, path, anchor]) => ({ target: path ? posix.join(posix.dirname(page), path) : page, anchor }),
  );
}

/** As GitHub makes them. */
function anchorsOf(page: string) {
  const headings = proseOf(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test.each(PAGES)("the links and pictures of %s lead somewhere", (page) => {
  const broken = linksOf(page).filter(
    ({ target, anchor }) =>
      !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = linksOf("README.md").map(({ target }) => target);
  expect(filesIn("docs", ".md").filter((page) => !linked.includes(page))).toEqual([]);
});

test("every picture is shown", () => {
  const linked = PAGES.flatMap(linksOf).map(({ target }) => target);
  expect(filesIn("docs/images", "").filter((picture) => !linked.includes(picture))).toEqual([]);
});

test("a block that quotes a file equals it", () => {
  const quotes = filesIn("docs", ".md").flatMap((page) => [
    ...read(page).matchAll(/<!-- file: (\S+) -->\s+```\w*\n(.*?)^```$/gms),
  ]);
  expect(quotes).not.toEqual([]);
  for (const [, file, text] of quotes) expect(text).toBe(read(file));
});
