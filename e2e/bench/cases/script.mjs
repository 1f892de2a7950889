// Short scripts on 500,000 orders, into a Dummy, beside a real Hop. Both start cold.
import { commandLine } from "../support/kernel.mjs";
import { ordersInput } from "../support/orders.mjs";
import { Project, WITHOUT_HOP } from "../support/project.mjs";

/** Each sets `total` and `label`. */
const SCRIPTS = [
  ["two lines", 0.5, "var total = price * quantity;\nvar label = product.toUpperCase() + '-' + id;"],
  [
    "Hop's functions",
    1,
    "var total = year(ordered) + price;\nvar label = lpad(upper(product), '0', 16) + date2str(ordered, 'yyyyMMdd');",
  ],
  [
    "a loop",
    1,
    "var total = 0;\nfor (var i = 0; i < product.length; i++) total += product.charCodeAt(i);\nvar label = product.replace(/\\d+/, '#');",
  ],
];

export default async function (bench) {
  if (WITHOUT_HOP) return bench.skip("JavaScript", WITHOUT_HOP);
  const project = new Project(bench.folder());
  const Orders = await ordersInput(bench.data, bench.rows(500_000));
  for (const [name, atMost, jsScript_script] of SCRIPTS) {
    const Script = {
      type: "ScriptValueMod",
      jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: "Script", jsScript_script } },
      fields: {
        field: [
          { name: "total", type: "Number" },
          { name: "label", type: "String" },
        ],
      },
    };
    const transforms = { Orders, Script, Last: { type: "Dummy" } };
    const file = project.pipeline("script", transforms, Object.keys(transforms));
    await bench.compare({
      work: `JavaScript, ${name}`,
      peer: "hop-run",
      atMost,
      ours: () => commandLine(bench.folder(), "run", file, "--engine", "builtin"),
      theirs: () => project.runOnHop(file),
      // A Dummy keeps no rows. Hop's recorded answers hold those of scripts.
      agree() {},
    });
  }
}
