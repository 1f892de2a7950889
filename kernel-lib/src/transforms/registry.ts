import type { Registry } from "../engine/topology";
import type { Transform } from "../engine/transform";
import { databaseJoin } from "./database/database-join";
import { databaseLookup } from "./database/database-lookup";
import { deleteRows } from "./database/delete";
import { executeSql } from "./database/execute-sql";
import { insertUpdate } from "./database/insert-update";
import { tableInput } from "./database/table-input";
import { tableOutput } from "./database/table-output";
import { update } from "./database/update";
import { calculator } from "./fields/calculator/calculator";
import { checkSum } from "./fields/check-sum";
import { coalesce } from "./fields/coalesce";
import { concatFields } from "./fields/concat-fields";
import { constant } from "./fields/constant";
import { fieldSplitter } from "./fields/field-splitter";
import { fieldsChangeSequence } from "./fields/fields-change-sequence";
import { ifNull } from "./fields/if-null";
import { metaStructure } from "./fields/meta-structure";
import { nullIf } from "./fields/null-if";
import { numberRange } from "./fields/number-range";
import { regexEval } from "./fields/regex-eval";
import { replaceString } from "./fields/replace-string";
import { selectValues } from "./fields/select-values";
import { sequence } from "./fields/sequence";
import { setValueConstant } from "./fields/set-value-constant";
import { setValueField } from "./fields/set-value-field";
import { stringCut } from "./fields/string-cut";
import { stringOperations } from "./fields/string-operations";
import { validator } from "./fields/validator";
import { valueMapper } from "./fields/value-mapper";
import { abort } from "./flow/abort";
import { append } from "./flow/append";
import { blockUntilFinished } from "./flow/block-until-finished";
import { blocking } from "./flow/blocking";
import { delay } from "./flow/delay";
import { detectEmptyStream } from "./flow/detect-empty-stream";
import { detectLastRow } from "./flow/detect-last-row";
import { dummy } from "./flow/dummy";
import { filterRows } from "./flow/filter-rows";
import { injector, mappingInput, rowsFromResult } from "./flow/handed-rows";
import { mappingOutput, simpleMapping } from "./flow/simple-mapping";
import { switchCase } from "./flow/switch-case";
import { writeToLog } from "./flow/write-to-log";
import { geoJsonFeatureDecoder, geoJsonFeatureEncoder } from "./geo/geojson/feature-transforms";
import { gisFileInput } from "./geo/gis-file-input/gis-file-input";
import { coverageOperation } from "./geo/processing/coverage-operation";
import { geometryCalculator } from "./geo/processing/geometry-calculator";
import { geometryConverter } from "./geo/processing/geometry-converter";
import { geometryOperation } from "./geo/processing/geometry-operation";
import { geometryReproject } from "./geo/processing/geometry-reproject";
import { layerAggregate } from "./geo/processing/layer-aggregate";
import { layerOverlay } from "./geo/processing/layer-overlay";
import { spatialPredicate } from "./geo/processing/spatial-predicate";
import { vectorReader } from "./geo/vector-reader";
import { vectorWriter } from "./geo/vector-writer";
import { csvInput } from "./input/csv-input";
import { dataFile } from "./input/data-file";
import { dataGrid } from "./input/data-grid";
import { dataSetInput } from "./input/data-set-input";
import { excelInput } from "./input/excel/excel-input";
import { getFileNames } from "./input/get-file-names";
import { jsonInput } from "./input/json/json-input";
import { loadFileInput } from "./input/load-file-input";
import { parquetInput } from "./input/parquet/parquet-input";
import { rowGenerator } from "./input/row-generator";
import { getVariable } from "./input/system/get-variable";
import { randomValue } from "./input/system/random-value";
import { systemInfo } from "./input/system/system-info";
import { textFileInput } from "./input/text-file/text-file-input";
import { getXmlData } from "./input/xml/get-xml-data";
import { joinRows } from "./joins/join-rows";
import { mergeJoin } from "./joins/merge-join";
import { mergeRows } from "./joins/merge-rows";
import { multiwayMergeJoin } from "./joins/multiway-merge-join";
import { sortedMerge } from "./joins/sorted-merge";
import { streamLookup } from "./joins/stream-lookup";
import { heldWriters } from "./output/held-writers";
import { textFileOutput } from "./output/text-file-output";
import { analyticQuery } from "./rows/analytic-query";
import { cloneRow } from "./rows/clone-row";
import { denormaliser } from "./rows/denormaliser";
import { flattener } from "./rows/flattener";
import { groupBy } from "./rows/group-by";
import { memoryGroupBy } from "./rows/memory-group-by";
import { normaliser } from "./rows/normaliser";
import { reservoirSampling } from "./rows/reservoir-sampling";
import { sampleRows } from "./rows/sample-rows";
import { sortRows } from "./rows/sort-rows";
import { splitToRows } from "./rows/split-to-rows";
import { unique } from "./rows/unique";
import { uniqueByHash } from "./rows/unique-by-hash";
import { javascript } from "./script/javascript";

// prettier-ignore
export const TRANSFORMS: readonly Transform[] = [
  ...heldWriters,
  abort,
  analyticQuery,
  append,
  blocking,
  blockUntilFinished,
  calculator,
  checkSum,
  cloneRow,
  coalesce,
  concatFields,
  constant,
  coverageOperation,
  csvInput,
  databaseJoin,
  databaseLookup,
  dataFile,
  dataGrid,
  dataSetInput,
  delay,
  deleteRows,
  denormaliser,
  detectEmptyStream,
  detectLastRow,
  dummy,
  excelInput,
  executeSql,
  fieldsChangeSequence,
  fieldSplitter,
  filterRows,
  flattener,
  geoJsonFeatureDecoder,
  geoJsonFeatureEncoder,
  geometryCalculator,
  geometryConverter,
  geometryOperation,
  geometryReproject,
  getFileNames,
  getVariable,
  getXmlData,
  gisFileInput,
  groupBy,
  ifNull,
  injector,
  insertUpdate,
  javascript,
  joinRows,
  jsonInput,
  layerAggregate,
  layerOverlay,
  loadFileInput,
  mappingInput,
  mappingOutput,
  memoryGroupBy,
  mergeJoin,
  mergeRows,
  metaStructure,
  multiwayMergeJoin,
  normaliser,
  nullIf,
  numberRange,
  parquetInput,
  randomValue,
  regexEval,
  replaceString,
  reservoirSampling,
  rowGenerator,
  rowsFromResult,
  sampleRows,
  selectValues,
  sequence,
  setValueConstant,
  setValueField,
  simpleMapping,
  sortedMerge,
  sortRows,
  spatialPredicate,
  splitToRows,
  streamLookup,
  stringCut,
  stringOperations,
  switchCase,
  systemInfo,
  tableInput,
  tableOutput,
  textFileInput,
  textFileOutput,
  unique,
  uniqueByHash,
  update,
  validator,
  valueMapper,
  vectorReader,
  vectorWriter,
  writeToLog,
];

const byId = new Map(
  TRANSFORMS.flatMap((transform) => transform.ids.map((id) => [id.toLowerCase(), transform])),
);

/** Like Hop, ignores the id's case. */
export const registry: Registry = (id) => byId.get(id.toLowerCase());
