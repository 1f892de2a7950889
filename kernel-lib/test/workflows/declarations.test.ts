import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ACTIONS } from "../../src/workflows/registry";

test("no code outside workflows/ names an action's type", () => {
  const source = join(__dirname, "../../src");
  const ids = ACTIONS.flatMap(({ ids }) => ids).join("|");
  // Many ids are also words of SQL, so they count only where they are compared or given a name.
  const naming = new RegExp(`(type\\S* ?(:|[!=]==)|const \\w+ =) "(${ids})"`);
  const offenders = readdirSync(source, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts") && !file.startsWith("workflows"))
    .flatMap(
      (file) => naming.exec(readFileSync(join(source, file), "utf8"))?.[0].concat(` in ${file}`) ?? [],
    );
  expect(offenders).toEqual([]);
});
