import fc from "fast-check";
import { SAVE } from "../support/jobs";
import { showing } from "../support/executors";
import { grid, type PipelineSpec, pipelineXml } from "../support/pipelines";
import { gridOf, oneOf, sometimes } from "./support/arbitraries";
import { type Case, compareWithHop, generated } from "./support/differential";

const In = {
  type: "MappingInput",
  fields: {
    field: [
      { name: "a", type: "Integer" },
      { name: "b", type: "String" },
    ],
  },
};
const Out = { type: "MappingOutput" };
const Grid = grid(
  ["a:Integer", "b", "c"],
  [
    [2, "x", "p"],
    [1, "y", "q"],
    [3, "z", "r"],
  ],
);
const mapping = {
  type: "SimpleMapping",
  filename: "${PROJECT_HOME}/sub/child.hpl",
  mappings: { parameters: { inherit_all_vars: true } },
};

function withChild(child: PipelineSpec, settings = {}, more: Partial<Case> = {}): Case {
  return {
    transforms: { Grid, Map: { ...mapping, ...settings } },
    ...more,
    files: { "sub/child.hpl": pipelineXml(child), ...more.files },
  };
}

const names = oneOf("a", "b", "c", "d");
const renames = fc.array(fc.record({ parent: names, child: oneOf("d", "e", "f") }), { maxLength: 2 });
const renaming = fc
  .tuple(gridOf({ a: "Integer", b: "String", c: "Date" }), renames, fc.boolean(), sometimes(names, 2))
  .map(([Grid, connector, rename_on_output, parent]) => {
    const mappings = {
      input: { mapping: { connector, rename_on_output } },
      output: { mapping: { connector: parent && { parent, child: "z" } } },
    };
    const child = { transforms: { In, Last: { type: "DetectLastRow", resultfieldname: "last" }, Out } };
    return withChild(child, {}, { transforms: { Grid, Map: { ...mapping, mappings } } });
  });

const parameters = (text: string) => fc.dictionary(oneOf("P", "Q", "R"), oneOf("", text), { maxKeys: 3 });
const handingDown = fc
  .record({
    own: parameters("parent"),
    declared: parameters("child"),
    variablemapping: fc.array(
      fc.record({ variable: oneOf("P", "Q", "R"), input: oneOf(null, " ", "given", "<${S}>") }),
      { maxLength: 3 },
    ),
    inherit_all_vars: oneOf(true, false, undefined),
  })
  .map(({ own, declared, ...parameters }) =>
    withChild(
      { transforms: { In, Show: showing("P", "Q", "R", "S"), Out }, parameters: declared },
      { mappings: { parameters } },
      { parameters: { ...own, S: "s" } },
    ),
  );

const local = {
  name: "local",
  engineRunConfiguration: { Local: { rowset_size: "10000" } },
  configurationVariables: [{ name: "P", value: "configured" }],
};
const swap = {
  connector: [
    { parent: "b", child: "c" },
    { parent: "c", child: "b" },
  ],
};
const alone = (type: string): Case => ({ transforms: { Start: { ...In, type }, End: { type: "Dummy" } } });

compareWithHop({
  "a child that sorts": withChild({
    transforms: { In, Sort: { type: "SortRows", fields: { field: { name: "a", ascending: true } } }, Out },
  }),
  "a child that writes": withChild({ transforms: { In, Save: SAVE, Out } }),
  "a child with a writer behind a disabled hop": withChild({
    transforms: { In, Save: SAVE, Out },
    hops: ["In > Out", "In x Save"],
  }),
  "a child with its own source": withChild({
    transforms: { In, Own: grid(["own"], [["o"]]), Out },
    hops: ["Own > Out"],
  }),
  "a child in two copies": withChild(
    { transforms: { In, Last: { type: "DetectLastRow", resultfieldname: "last" }, Out } },
    { copies: 2 },
  ),
  "names that swap": withChild({ transforms: { In, Out } }, { mappings: { input: { mapping: swap } } }),
  "the child's own folder and name": withChild(
    {
      transforms: {
        In,
        Show: showing("Internal.Entry.Current.Folder", "Internal.Pipeline.Filename.Name", "P"),
        Out,
      },
    },
    { runConfiguration: "local" },
    { files: { "metadata/pipeline-run-configuration/local.json": JSON.stringify(local) } },
  ),
  "a grandchild": withChild(
    {
      transforms: { In, Inner: { ...mapping, filename: "${Internal.Entry.Current.Folder}/inner.hpl" }, Out },
    },
    {},
    {
      files: {
        "sub/inner.hpl": pipelineXml({ transforms: { In, Clone: { type: "CloneRow", nrclones: 1 }, Out } }),
      },
    },
  ),
  "a child that aborts": withChild(
    { transforms: { In, Stop: { type: "Abort", abort_option: "ABORT_WITH_ERROR" }, Out } },
    {},
    { fails: true },
  ),
  "a child without an output": withChild({ transforms: { In } }, {}, { fails: true }),
  "a child with two inputs": withChild(
    { transforms: { In, Other: In, Out }, hops: ["In > Out", "Other > Out"] },
    {},
    { fails: true },
  ),
  "a missing child": { transforms: { Grid, Map: mapping }, fails: true },
  "a mapping input alone": alone("MappingInput"),
  "an injector alone": alone("Injector"),
  "result rows alone": alone("RowsFromResult"),
  ...generated("renaming", 10, renaming),
  ...generated("handing down", 20, handingDown),
});
