import { cli } from "../support/built";
import { read, tablesOf, wordsInCode } from "./pages";

const page = read("docs/command-line.md");

test("docs/command-line.md has exactly the commands and options of --help", async () => {
  const { stdout } = await cli(["--help"]);
  const commands = stdout.match(/(?<=^ {2})(?!help)[a-z]+/gm)!;
  const [[, ...rows]] = tablesOf(page);
  expect(rows.flatMap(([usage]) => usage.match(/(?<=`)[a-z]+/g)).sort()).toEqual(commands.sort());

  const helps = await Promise.all(commands.map((command) => cli([command, "--help"])));
  const options = helps.flatMap(({ stdout }) => stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm));
  expect(new Set(wordsInCode(page).filter((word) => word.startsWith("--")))).toEqual(new Set(options));
});
