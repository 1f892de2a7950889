import { Readable } from "node:stream";
import { copyContext } from "../engine/configure";
import type { RunOptions } from "../engine/engine";
import { Topology } from "../engine/topology";
import type { ConfigureContext, GivenRows } from "../engine/transform";
import { Refusal } from "../errors";
import { readDefinition, startedTransforms } from "../pipeline/definition";
import type { PipelineInput } from "../pipeline/inputs";
import { type LoadedPipeline, type PipelineSource, readPipeline } from "../pipeline/load";
import { secretMask } from "../pipeline/secret-text";
import { findSecrets } from "../pipeline/secrets";
import { XmlElement } from "../pipeline/xml";
import { elements, withChildren } from "../pipeline/xml-writer";
import type { TestOutcome } from "../protocol/unit-tests";
import { DUMMY } from "../transforms/hop-only/stand-ins";
import { dataSetRows, readDataSet } from "../transforms/input/data-set";
import { statsOf } from "../transforms/input/files/file-list";
import { registry } from "../transforms/registry";
import { positionsOf, type ValueEnvironment } from "../values/field";
import { pickValues, type Row, type Table } from "../values/value";
import { BYPASS, REMOVE, type SetLocation, type UnitTest } from "./definition";
import { compareWithGolden, inOrder } from "./golden";
import { rowsOfRun } from "./held-run";

/** Gives a data set by its name. */
export type DataSets = (name: string, context: ConfigureContext) => Promise<Table>;

const storedDataSets: DataSets = async (name, context) => {
  const dataSet = readDataSet(name, context);
  const rows: Row[] = [];
  // Hop takes a data set without a file for an empty one.
  if (await statsOf(dataSet.path))
    for await (const row of dataSetRows(dataSet, context.environment)) rows.push(row);
  return { fields: dataSet.fields, rows };
};

export interface TestOptions extends RunOptions {
  /** For the action "Run pipeline unit tests", which runs the whole pipeline, and like any other. */
  readonly inWorkflow?: {
    readonly writes: boolean;
    adopt(pipeline: LoadedPipeline): LoadedPipeline;
    inputsOf(topology: Topology): ReadonlyMap<string, GivenRows>;
  };
}

/** Runs a pipeline as its unit test changes it. Throws if it cannot run, or fails. */
export async function runUnitTest(
  test: UnitTest,
  source: PipelineSource,
  { inWorkflow, ...options }: TestOptions,
  dataSets = storedDataSets,
): Promise<Pick<TestOutcome, "status" | "message" | "differences">> {
  const pipeline = pipelineUnderTest(test, source);
  const topology = new Topology(inWorkflow?.adopt(pipeline) ?? pipeline, registry);
  const { graph, definition } = topology.pipeline;
  const present = (locations: SetLocation[]): SetLocation[] =>
    locations.flatMap((location) => {
      const found = graph.find(location.transform_name);
      return found ? { ...location, transform_name: found.name } : [];
    });
  const goldens = present(test.golden_data_sets);
  if (goldens.length === 0 && !inWorkflow)
    return {
      status: "skipped",
      message: "No transform of its pipeline has a golden data set.",
      differences: [],
    };
  const context = copyContext(topology, goldens.at(0)?.transform_name ?? graph.order[0], 0);
  const { environment } = context;

  const inputs = new Map(inWorkflow?.inputsOf(topology));
  for (const location of present(test.input_data_sets))
    inputs.set(
      location.transform_name,
      injected(location, await dataSets(location.data_set_name, context), environment),
    );
  const wanted = goldens.map(({ transform_name }) => transform_name);
  const run = (running: Iterable<string>): Promise<Table[]> =>
    rowsOfRun(
      topology,
      { running: new Set([...running, ...wanted]), wanted, inputs, writes: inWorkflow?.writes },
      options,
    );
  // A failure in any branch fails the test, as in Hop. A branch that we cannot run need not stop it.
  const results = await run(startedTransforms(definition)).catch((error: unknown) =>
    error instanceof Refusal && !inWorkflow ? run(graph.upstream(wanted)) : Promise.reject(error),
  );

  const failures = [];
  for (const [index, location] of goldens.entries()) {
    const golden = await dataSets(location.data_set_name, context);
    failures.push(compareWithGolden(location, results[index], golden, environment) ?? []);
  }
  const found = failures.flat();
  const mask = secretMask(findSecrets(topology.pipeline, registry).values);
  return {
    status: found.length > 0 ? "failed" : "passed",
    message: found.map(({ message }) => message).join(" "),
    differences: found
      .flatMap(({ differences }) => differences)
      .map((each) => ({
        ...each,
        expected: each.expected && mask(each.expected),
        actual: each.actual && mask(each.actual),
      })),
  };
}

export function pipelineUnderTest(test: UnitTest, source: PipelineSource): LoadedPipeline {
  const { root, definition, graph, variables } = readPipeline(source);
  const known = (names: string[]): string[] => names.flatMap((name) => graph.find(name)?.name ?? []);
  const tweaked = (kind: string): string[] =>
    known(
      test.trans_test_tweaks.flatMap(({ transformName, tweak }) => (tweak === kind ? transformName : [])),
    );
  const placesOf = (locations: SetLocation[]): string[] =>
    known(locations.map(({ transform_name }) => transform_name));
  const [removed, dummies] = [tweaked(REMOVE), [...tweaked(BYPASS), ...placesOf(test.golden_data_sets)]];

  const isRemoved = (element: XmlElement, ...tags: string[]): boolean =>
    known(tags.map((tag) => element.text(tag) ?? "")).some((name) => removed.includes(name));
  const without = (parent: XmlElement, ...tags: string[]): XmlElement =>
    new XmlElement(
      parent.tag,
      parent.elements.filter((child) => !isRemoved(child, ...tags)),
      "",
    );
  const edited = root.elements.flatMap((element) => {
    const tag = element.tag.toLowerCase();
    if (tag === "order") return without(element, "from", "to");
    if (tag === "transform_error_handling") return without(element, "source_transform", "target_transform");
    if (tag !== "transform") return element;
    if (isRemoved(element, "name")) return [];
    return dummies.includes(element.text("name") ?? "") ? withChildren(element, elements(DUMMY)) : element;
  });
  const file = new XmlElement(root.tag, edited, "");

  const values = test.variableValues.flatMap(({ key, value }) =>
    key ? [[variables.resolve(key), variables.resolve(value)]] : [],
  );
  const given: PipelineInput = { digest: "", fields: [], content: { rows: [] } };
  const inputs = placesOf(test.input_data_sets).flatMap((name) =>
    removed.includes(name) ? [] : [[name, given]],
  );
  const pipeline = readPipeline(
    {
      ...source,
      parameters: { ...source.parameters, ...Object.fromEntries(values) },
      inputs: Object.fromEntries(inputs),
    },
    { root: file, definition: readDefinition(file, definition.name) },
  );
  const replacements = test.database_replacements.map(({ original_connection, replacement_connection }) => {
    const names = [
      pipeline.variables.resolve(original_connection),
      pipeline.variables.resolve(replacement_connection),
    ] as const;
    for (const name of names) pipeline.metadata.fork().get("rdbms", name);
    return names;
  });
  return { ...pipeline, metadata: pipeline.metadata.replacing("rdbms", replacements) };
}

/** The mapped fields of a data set under the transform's names, sorted as the test says. */
function injected(
  { field_mappings: mappings, field_order }: SetLocation,
  dataSet: Table,
  environment: ValueEnvironment,
): GivenRows {
  const positions = positionsOf(
    dataSet.fields,
    mappings.map(({ data_set_field }) => data_set_field),
  );
  const rows = inOrder(dataSet, field_order, environment).map((row) => pickValues(row, positions));
  return {
    fields: positions.map((position, index) => ({
      ...dataSet.fields[position],
      name: mappings[index].transform_field,
    })),
    hasOwnTypes: true,
    batches: () => Readable.from(rows.length > 0 ? [rows] : []),
  };
}
