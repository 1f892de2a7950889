import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/axe";
import { expect, PROJECT, test } from "./support/lab";
import { picture } from "./support/pictures";

const PLACES = "examples/swiss-places/data/places.csv";
const MARKUP = "<img src=x onerror=alert(1)>";

test("a profile's figures filter table and map, and a diff marks what changed", async ({ lab }) => {
  const [header, ...lines] = readFileSync(join(PROJECT, PLACES), "utf8").trim().split("\n");
  const cells = lines.map((line) => line.replace(/"[^"]*"/g, "").split(","));
  const edited = lines
    .filter((_, row) => cells[row][2] !== "JU")
    .map((line, row) =>
      row % 150 === 1 ? line.replace(/POINT\(2(\d)/, (_, digit) => `POINT(2${digit === "7" ? 6 : 7}`) : line,
    );
  edited[0] = edited[0].replace("Aadorf", "Aadorf TG");
  lab.write(
    "edited.csv",
    [header, ...edited, "9001,Neudorf,LU,2658000,1225000,SRID=2056;POINT(2658000 1225000)"].join("\n"),
  );
  lab.write("markup.csv", `name,id\n${MARKUP},1\n${MARKUP},2\n`);
  await lab.openNew([
    `profile("${PLACES}")`,
    `diff("${PLACES}", "edited.csv", { key: "id" })`,
    'inspect("examples/awkward-geometry/geometry.hpl", "Source")',
    'profile("markup.csv")',
  ]);

  await test.step("bars and figures", async () => {
    const places = await (await lab.run(0)).live();
    await expect(places.root).toContainText("Profile of all 1,425 rows");
    const whole = await places.drawn("features");
    const inZurich = cells.filter((row) => row[2] === "ZH").length;
    await places.header("canton").getByTitle(`ZH: ${inZurich}`).click();
    await expect(places.counts).toContainText(`${inZurich} of 1,425 rows`);
    await places.expectPixels("features").toBeLessThan(whole.pixels / 2);
    const figure = places.root
      .getByRole("group", { name: "Profile of canton" })
      .getByRole("button", { name: `ZH ×${inZurich}` });
    await expect(figure.last()).toHaveAttribute("aria-pressed", "true");
    await places.drawn("features");
    await picture(lab.cell(0), "profile.png");
    await expectAccessible(places.root);
    await figure.last().press("Enter");
    await expect(places.counts).toHaveText("1,425 rows");

    const inRange = cells.filter((row) => Number(row[3]) >= 2600000 && Number(row[3]) < 2620000).length;
    await places.header("east").getByTitle("2600000 to < 2620000").click();
    await expect(places.counts).toContainText(`${inRange} of 1,425 rows`);
  });

  await test.step("changed cells", async () => {
    const changes = await (await lab.run(1)).live();
    await expect(changes.root).toContainText(`1 added, ${lines.length - edited.length} removed, 11 changed`);
    await expect(changes.cell(0, 1).getByRole("img", { name: "changed" })).toBeAttached();
    await expect(changes.cell(1, 1).getByRole("img")).toHaveCount(0);
    await changes.drawn("features");
    await picture(lab.cell(1), "diff.png");
  });

  await test.step("any table, and faults of geometry", async () => {
    const awkward = await (await lab.run(2)).live();
    await awkward.button("Profile").press("Enter");
    await awkward.cell(0, 2).click();
    await awkward.button("invalid: Self-intersection ×1").click();
    await expect(awkward.column(1)).toHaveText(["self-intersecting"]);
    await awkward.button("malformed ×1").click();
    await expect(awkward.column(1)).toHaveText(["malformed"]);
  });

  await test.step("values stay text", async () => {
    const markup = await (await lab.run(3)).live();
    await expect(markup.button(`${MARKUP} ×2`).first()).toBeVisible();
    await expect(markup.root.locator("img")).toHaveCount(0);
  });
});
