import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/lab";
import { picture } from "./support/pictures";

const pipeline = (where: string) => `<pipeline>
  <order><hop><from>Read</from><to>Keep</to><enabled>Y</enabled></hop><hop><from>Keep</from><to>Save</to><enabled>Y</enabled></hop></order>
  <transform><name>Read</name><type>CSVInput</type><filename>examples/swiss-places/data/places.csv</filename>
    <separator>,</separator><enclosure>"</enclosure><header>Y</header><encoding>UTF-8</encoding><buffer_size>50000</buffer_size>
    <fields>${["id", "name", "canton", "east", "north", "geometry"].map((name) => `<field><name>${name}</name><type>String</type></field>`).join("")}</fields></transform>
  <transform><name>Keep</name><type>FilterRows</type><compare><condition><leftvalue>canton</leftvalue><function>IN LIST</function>
    <value><name>constant</name><type>String</type><text>${where}</text><isnull>N</isnull></value></condition></compare></transform>
  <transform><name>Save</name><type>TextFileOutput</type><separator>,</separator><enclosure>"</enclosure><header>Y</header>
    <encoding>UTF-8</encoding><file><name>chosen</name><extention>csv</extention></file></transform>
</pipeline>`;

test("a rehearsal shows what a file would get, on the map", async ({ lab }) => {
  lab.write("first.hpl", pipeline("BE;VS"));
  lab.write("second.hpl", pipeline("BE;GR"));
  await lab.openNew([
    'await run("first.hpl");\nconst trial = await rehearse("second.hpl");\ntrial',
    'trial.table("chosen.csv")',
  ]);
  const changes = await (await lab.run(0)).live();
  await expect(changes.root).toContainText(/chosen\.csv: Added/);
  await changes.drawn("features");
  await picture(lab.cell(0), "rehearsal.png");
  await expect(changes.root).toContainText(/chosen\.csv: \d+ inserted, \d+ deleted/);
  await expect((await (await lab.run(1)).live()).root).toContainText("rehearsed");
  expect(readFileSync(join(lab.folder, "chosen.csv"), "utf8")).not.toContain(",GR,");
});
