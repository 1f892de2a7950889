// Holds the cases to the answers of a real Hop 2.19. To record those anew, set HOP_HOME and RECORD_ANSWERS=1.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli } from "../support/built";
import { folderWith, writeFiles } from "../support/pipelines";
import { calling, PROJECT, setting, workflowXml } from "../support/workflows";
import { TELL } from "./case-parts";
import * as actions from "./cases";
import * as projects from "./project-cases";

const { TREE } = actions;
const CASES = { ...actions.CASES, ...projects.CASES };
const ANSWERS = join(__dirname, "hop-answers.json");
const names = Object.keys(CASES);
const folder = folderWith({ ...PROJECT, ...actions.FILES, ...projects.FILES });
const found: Record<string, { lines: string[]; files?: string[] }> = {};

function filesIn(root: string) {
  return readdirSync(root, { recursive: true, encoding: "utf8" })
    .map((path) =>
      statSync(join(root, path)).isFile() ? `${path}: ${readFileSync(join(root, path), "utf8")}` : path,
    )
    .sort();
}

beforeAll(async () => {
  const calls = names.map((name) => {
    writeFiles(join(folder, "cases", name), TREE);
    const around = {
      Folder: setting({ D: `\${PROJECT_HOME}/cases/${name}` }),
      Case: calling(`${name}.case.hwf`),
      End: TELL,
    };
    writeFiles(folder, {
      [`${name}.case.hwf`]: workflowXml(CASES[name]),
      [`${name}.around.hwf`]: workflowXml({ actions: around }),
    });
    return [
      name,
      calling(`${name}.around.hwf`, {
        set_logfile: true,
        logfile: `\${PROJECT_HOME}/${name}`,
        logext: "log",
      }),
    ] as const;
  });
  // Each case starts from an empty result.
  writeFiles(folder, {
    "all.hwf": workflowXml({
      actions: Object.fromEntries(calls),
      hops: names.map((name) => `Start > ${name}`),
    }),
  });
  const engine = process.env.RECORD_ANSWERS ? "hop" : "builtin";
  const { code, stderr } = await cli(["run", "all.hwf", "--engine", engine, "--hop-version", "2.19"], {
    cwd: folder,
  });
  if (code !== 0) throw new Error(stderr);

  const untouched = String(filesIn(folderWith(TREE)));
  for (const name of names) {
    const files = filesIn(join(folder, "cases", name));
    const lines = readFileSync(join(folder, `${name}.log`), "utf8").match(/(?<= - (ERROR: )?=> ).*/g) ?? [];
    found[name] = { lines, ...(String(files) !== untouched && { files }) };
  }
  if (engine === "hop") writeFileSync(ANSWERS, `${JSON.stringify(found, null, 2)}\n`);
});

test.each(names)("%s", (name) => {
  expect(found[name]).toEqual(JSON.parse(readFileSync(ANSWERS, "utf8"))[name]);
});
