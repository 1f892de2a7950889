import type { Registry } from "../engine/topology";
import type { Transform } from "../engine/transform";
import { constant } from "./fields/constant";
import { selectValues } from "./fields/select-values";
import { sequence } from "./fields/sequence";
import { blockUntilFinished } from "./flow/block-until-finished";
import { dummy } from "./flow/dummy";
import { filterRows } from "./flow/filter-rows";
import { injector, mappingInput, rowsFromResult } from "./flow/handed-rows";
import { mappingOutput, simpleMapping } from "./flow/simple-mapping";
import { switchCase } from "./flow/switch-case";
import { vectorReader } from "./geo/vector-reader";
import { csvInput } from "./input/csv-input";
import { dataGrid } from "./input/data-grid";
import { rowGenerator } from "./input/row-generator";
import { mergeJoin } from "./joins/merge-join";
import { textFileOutput } from "./output/text-file-output";
import { sortRows } from "./rows/sort-rows";

// prettier-ignore
export const TRANSFORMS: readonly Transform[] = [
  blockUntilFinished,
  constant,
  csvInput,
  dataGrid,
  dummy,
  filterRows,
  injector,
  mappingInput,
  mappingOutput,
  mergeJoin,
  rowGenerator,
  rowsFromResult,
  selectValues,
  sequence,
  simpleMapping,
  sortRows,
  switchCase,
  textFileOutput,
  vectorReader,
];

const byId = new Map(
  TRANSFORMS.flatMap((transform) => transform.ids.map((id) => [id.toLowerCase(), transform])),
);

/** Like Hop, ignores the id's case. */
export const registry: Registry = (id) => byId.get(id.toLowerCase());
