import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { dataFile } from "../src/transforms/input/data-file";
import { TRANSFORMS } from "../src/transforms/registry";

const ROOT = join(__dirname, "../..");
const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
].filter((name) => name.endsWith(".md"));

test("docs/transforms.md lists exactly the registry's transforms", () => {
  const idCells = [
    ...readFileSync(join(ROOT, "docs/transforms.md"), "utf8").matchAll(/^\| [^|]+ \| (`[^|]+`) +\|/gm),
  ];
  const listed = idCells.flatMap(([, cell]) => cell.replaceAll("`", "").split(", "));
  const ofHop = TRANSFORMS.filter((transform) => transform !== dataFile);
  expect(listed.sort()).toEqual(ofHop.flatMap(({ ids }) => ids).sort());
});

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const links = [
    ...readFileSync(join(ROOT, page), "utf8").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g),
  ];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(ROOT, dirname(page), path) : join(ROOT, page);
    if (!existsSync(target) || !anchor) return !existsSync(target);
    const headings = readFileSync(target, "utf8").match(/(?<=^#+ ).*/gm) ?? [];
    return !headings.some(
      (heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-") === anchor,
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
