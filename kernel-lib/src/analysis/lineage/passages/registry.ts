import { heldWriters } from "../../../transforms/output/held-writers";
import type { PassageReader } from "../passage";
import { sort, unique, uniqueByHash } from "./duplicates";
import { layerOverlay, spatialPredicate } from "./geometry";
import { joinRows, mergeJoin, mergeRows, multiwayJoin } from "./joins";
import { databaseJoin, databaseLookup, streamLookup } from "./lookups";
import { filter, switchCase } from "./routing";
import * as rows from "./rows";

// prettier-ignore
const ONE_FOR_ONE = [
  "Abort", "AnalyticQuery", "BlockUntilTransformsFinish", "Calculator", "CheckSum", "Coalesce", "ConcatFields",
  "Constant", "Delay", "Delete", "DetectLastRow", "Dummy", "FieldsChangeSequence", "FieldSplitter", "GetVariable", "IfNull",
  "InsertUpdate", "MappingOutput", "NullIf", "NumberRange", "RandomValue", "RegexEval", "ReplaceString", "Sequence",
  "SetValueConstant", "SetValueField", "StringCut", "StringOperations", "SystemInfo", "TableOutput", "TextFileOutput",
  "Update", "ValueMapper", "WriteToLog",
  "GEOMETRY_CALCULATOR_TRANSFORM", "GEOMETRY_CONVERTER_TRANSFORM", "GEOMETRY_OPERATION_TRANSFORM",
  "GEOMETRY_REPROJECT_TRANSFORM", "SOGIS_GEOJSON_FEATURE_DECODER", "SOGIS_GEOJSON_FEATURE_ENCODER", "SOGIS_VECTOR_WRITER",
  ...heldWriters.flatMap(({ ids }) => ids),
];

/** By a transform's first id. One that is not here is followed by what its recorded rows show. */
export const PASSAGES = new Map<string, PassageReader>([
  ...ONE_FOR_ONE.map((id): [string, PassageReader] => [id, rows.oneForOne]),
  ["Append", rows.merged],
  ["BlockingTransform", rows.blocking],
  ["CloneRow", rows.cloneRow],
  ["DBJoin", databaseJoin],
  ["DBLookup", databaseLookup],
  ["Denormaliser", rows.groups],
  ["DetectEmptyStream", rows.detectEmptyStream],
  ["FilterRows", filter],
  ["Flattener", rows.flattener],
  ["GroupBy", rows.groupBy],
  ["JoinRows", joinRows],
  ["LAYER_AGGREGATE_TRANSFORM", rows.layerAggregate],
  ["LAYER_OVERLAY_TRANSFORM", layerOverlay],
  ["MemoryGroupBy", rows.groups],
  ["MergeJoin", mergeJoin],
  ["MergeRows", mergeRows],
  ["MultiwayMergeJoin", multiwayJoin],
  ["Normaliser", rows.normaliser],
  ["ReservoirSampling", rows.reservoirSampling],
  ["SampleRows", rows.sampleRows],
  ["ScriptValueMod", rows.script],
  ["SelectValues", rows.selectValues],
  ["SortedMerge", rows.merged],
  ["SortRows", sort],
  ["SPATIAL_PREDICATE_TRANSFORM", spatialPredicate],
  ["SplitFieldToRows3", rows.splitToRows],
  ["StreamLookup", streamLookup],
  ["SwitchCase", switchCase],
  ["Unique", unique],
  ["UniqueRowsByHashSet", uniqueByHash],
  ["Validator", rows.validator],
]);

/** The transforms whose info hops bring rows that only lend values to others. */
export const LOOKUPS = [
  "StreamLookup",
  "Validator",
  "SPATIAL_PREDICATE_TRANSFORM",
  "LAYER_OVERLAY_TRANSFORM",
];
