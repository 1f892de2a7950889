import { existsSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { RunOptions } from "../engine/engine";
import { Topology } from "../engine/topology";
import { InspectorError, Refusal, UsageError, withContext } from "../errors";
import { givenRows } from "../jobs/stored-rows";
import { environmentOf, type PipelineSource, readPipeline } from "../pipeline/load";
import { resolvePath } from "../pipeline/paths";
import { findSecrets } from "../pipeline/secrets";
import { writeWhole } from "../system/whole-file";
import { DUMMY } from "../transforms/hop-only/stand-ins";
import { registry } from "../transforms/registry";
import type { Field } from "../values/field";
import type { Table } from "../values/value";
import { BYPASS, REMOVE, UNIT_TEST_KIND, type UnitTest } from "./definition";
import { freeze } from "./frozen-rows";
import { rowsOfRun } from "./held-run";
import { type DataSets, runUnitTest } from "./run-test";

export interface SaveTestRequest {
  readonly source: PipelineSource;
  readonly transform: string;
  readonly name: string;
  readonly replace?: boolean;
}

/** Freezes a stream and its sources as one of Hop's unit tests, and gives the files that it wrote. */
export async function saveUnitTest(
  { source, transform, name, replace }: SaveTestRequest,
  options: RunOptions,
): Promise<string[]> {
  if (!/^[^\\/:*?"<>|\p{Cc}.][^\\/:*?"<>|\p{Cc}]{0,99}$/u.test(name))
    throw new UsageError(
      `A test's name has up to 100 characters, starts with no dot, and has none of \\ / : * ? " < > |.`,
    );
  const topology = new Topology(readPipeline(source), registry);
  const { graph, project, variables } = topology.pipeline;
  const tested = graph.get(transform).name;
  const [metadataFolder, testFolder, setFolder] = [
    project.metadataFolders.at(-1),
    variables.get("HOP_UNIT_TESTS_FOLDER"),
    variables.get("HOP_DATASETS_FOLDER"),
  ];
  if (!metadataFolder || !testFolder || !setFolder)
    throw new InspectorError(
      `${source.file} lies in no project, where Hop would look for its tests. Give it a project-config.json.`,
    );
  const folderOf = (setting: string): string => resolvePath(setting, variables, source.workingFolder);

  const needed = graph.upstream([tested]);
  const receiver = receiverOf(topology, tested, needed);
  const sources = graph.order.filter((each) => needed.has(each) && graph.predecessors(each).length === 0);
  const inputs = await givenRows(topology.pipeline, needed, options.scratchFolder);
  const streams = await rowsOfRun(
    topology,
    { running: needed, wanted: [...sources, tested], inputs },
    options,
  );
  const environment = environmentOf(topology.pipeline);
  const sets = [...sources, tested].map((transform_name, index) => ({
    ...withContext(`The rows of "${transform_name}"`, () => freeze(streams[index], environment)),
    transform_name,
    data_set_name: index < sources.length ? `${name} input ${index + 1}` : `${name} golden`,
  }));
  const locations = sets.map(({ fields, transform_name, data_set_name }) => ({
    transform_name,
    data_set_name,
    field_mappings: fields.map(({ name: field }) => ({ transform_field: field, data_set_field: field })),
    field_order: [],
  }));
  const secrets = findSecrets(topology.pipeline, registry).secretVariables;
  const test: UnitTest = {
    name,
    test_type: "UNIT_TEST",
    pipeline_filename: `./${relative(folderOf(testFolder), source.file).replaceAll(sep, "/")}`,
    basePath: "${HOP_UNIT_TESTS_FOLDER}",
    input_data_sets: locations.slice(0, -1),
    golden_data_sets: [
      {
        ...locations[sources.length],
        transform_name: receiver,
        field_order: orderOf(topology, needed, streams[sources.length].fields),
      },
    ],
    trans_test_tweaks: tweaksOf(topology, tested, needed, receiver),
    variableValues: Object.entries({ ...source.variables, ...source.parameters }).flatMap(([key, value]) =>
      secrets.has(key) ? [] : { key, value },
    ),
    database_replacements: [],
  };

  const dataSets: DataSets = (wanted) =>
    Promise.resolve(sets.find(({ data_set_name }) => data_set_name === wanted) as Table);
  const trial = await runUnitTest(test, { ...source, inputs: undefined }, options, dataSets);
  if (trial.status !== "passed")
    throw new Refusal(
      `Such a test would fail at once, so nothing was saved. ${trial.message} Its rows may depend on the clock, on chance or on lazy conversion.`,
    );

  const json = (content: object): string => `${JSON.stringify(content, null, 2)}\n`;
  const files = [
    ...sets.flatMap(({ data_set_name: set, csv, description }) => [
      [join(folderOf(setFolder), `${set}.csv`), csv],
      [
        join(metadataFolder, "dataset", `${set}.json`),
        json({ name: set, description: "", base_filename: `${set}.csv`, dataset_fields: description }),
      ],
    ]),
    // Last, so that Hop never finds a test without its data sets.
    [join(metadataFolder, UNIT_TEST_KIND, `${name}.json`), json(test)],
  ];
  const taken = files.find(
    ([path, text]) => !replace && existsSync(path) && readFileSync(path, "utf8") !== text,
  );
  if (taken)
    throw new UsageError(
      `${taken[0]} exists, so nothing was saved. Choose another name, or pass replace: true.`,
    );
  for (const [path, text] of files) await writeWhole(path, text);
  return files.map(([path]) => path);
}

/** Hop puts a Dummy in place of the transform that has the golden data set, and so compares what reaches it. */
function receiverOf(topology: Topology, tested: string, needed: ReadonlySet<string>): string {
  const { graph } = topology.pipeline;
  const passesOn = graph.get(tested).type === DUMMY.type || topology.natureOf(tested).kind === "writer";
  const next = graph
    .successors(tested)
    .find(
      (to) =>
        topology.hopKind(tested, to) === "MAIN" &&
        graph.predecessors(to).every((from) => from === tested || !needed.has(from)),
    );
  const receiver = passesOn && graph.predecessors(tested).length > 0 ? tested : next;
  if (receiver !== undefined) return receiver;
  throw new Refusal(
    `Hop's tests compare the rows that reach a transform, and none gets just the MAIN rows of "${tested}". Add a Dummy after it in Hop, or test a transform that follows it.`,
  );
}

/** A test writes nothing, and runs only what its stream needs. A side branch keeps a Dummy, so that rows go where they went. */
function tweaksOf(
  topology: Topology,
  tested: string,
  needed: ReadonlySet<string>,
  receiver: string,
): UnitTest["trans_test_tweaks"] {
  const { graph } = topology.pipeline;
  const keepsHop = (from: string, to: string): boolean =>
    needed.has(from) && (from !== tested || topology.hopKind(from, to) !== "MAIN");
  return graph.order.flatMap((transformName) => {
    if (transformName === receiver) return [];
    if (needed.has(transformName))
      return topology.natureOf(transformName).kind === "writer" ? { transformName, tweak: BYPASS } : [];
    return {
      transformName,
      tweak: graph.predecessors(transformName).some((from) => keepsHop(from, transformName))
        ? BYPASS
        : REMOVE,
    };
  });
}

/** Where streams meet, Hop's threads decide the order. It sorts a result by the fields' own flags, and golden rows without. */
function orderOf(topology: Topology, needed: ReadonlySet<string>, fields: readonly Field[]): string[] {
  const { graph } = topology.pipeline;
  const mixes = (name: string): boolean =>
    topology.copies(name) > 1 ||
    graph.predecessors(name).filter((from) => !topology.isInfoHop(from, name)).length > 1;
  const isPlain = ({ descending, caseInsensitive, collatorStrength }: Field): boolean =>
    !descending && !caseInsensitive && collatorStrength === undefined;
  return [...needed].some(mixes) ? fields.filter(isPlain).map(({ name }) => name) : [];
}
