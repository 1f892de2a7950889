import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";

export const ROOT = join(__dirname, "../../..");

export const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

/** The paths below a folder, from the project's root. */
export const filesIn = (folder: string, ending: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending) && !name.includes(".ipynb_checkpoints"))
    .map((name) => `${folder}/${name.replaceAll(sep, "/")}`);

export const withoutCode = (markdown: string) => markdown.replace(/^```.*?^```$/gms, "");

/** The words that stand in backticks. */
export const wordsInCode = (markdown: string) =>
  (withoutCode(markdown).match(/`[^`\n]+`/g) ?? []).flatMap((code) => code.match(/[\w-]+/g) ?? []);

/** Each table as its rows of cells, the header first. */
export const tablesOf = (markdown: string) =>
  (markdown.match(/(^\|.*\n)+/gm) ?? []).map((table) =>
    table
      .trim()
      .split("\n")
      .filter((_, index) => index !== 1)
      .map((line) =>
        line
          .split(/(?<!\\)\|/)
          .slice(1, -1)
          .map((cell) => cell.trim()),
      ),
  );
