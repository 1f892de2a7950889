/**
 * Where Hop's releases differ: what some of them do, from which release to which, whether we do it when no
 * release is known, and whether that was run on real releases or only read in their source or notes.
 * With none known, an old form keeps its meaning, a new option works, and a fault is left out.
 */
// prettier-ignore
export const DIFFERENCES = {
  setsHopVersion: ["sets HOP_VERSION", "2.16-", true, "source"],
  variableBeatsDefault: ["lets a variable override a parameter's default", "2.19-2.19", false, "run"],

  // Forms that older releases saved
  oldNullIf: ['loads "Null if" and "Default" as they are saved here', "-2.17", true, "run"],
  oldXmlFiles: ["loads more than the first file of a list that is saved like this one", "-2.15", true, "run"],
  oldXmlAttribute: ["takes a field that is saved like this one for an attribute", "-2.15", true, "run"],
  oldExecutorParameters: ["loads an executor's parameters that are saved like these", "-2.14", true, "source"],
  losesEveryOtherFile: ["loses every second file of a list that is saved like this one", "2.15-", false, "run"],

  // Settings that Hop always saves, so that only a file from elsewhere lacks them
  absentIsEmpty: ["has no default for a setting of a text file that is absent here", "-2.17", false, "run"],
  absentJoinsLines: ['takes an absent "New line possible in fields" for on', "-2.17", false, "run"],
  absentRepeats: ['takes an absent "Repeat" for on', "-2.17", false, "run"],
  absentRepeatsInXml: ['takes an absent "Repeat" for on', "-2.15", false, "run"],

  // Settings that older releases ignore
  schemaFields: ["takes fields from a static schema", "2.16-", true, "run"],
  differenceField: ['has "Difference field"', "2.16-", true, "run"],
  passedThroughFields: ["passes fields through", "2.18-", true, "run"],
  skipsEmptyValues: ["can skip empty values", "2.18-", true, "run"],
  sheetPatterns: ["chooses sheets by a regular expression", "2.18-", true, "run"],
  mapsTypes: ["has a target type", "2.17-", true, "run"],
  mapperOptions: ["can keep or drop unmatched values and empty targets as this one does", "2.18-", true, "run"],
  queryFromFile: ["takes this SQL from a file", "2.18-", true, "run"],
  alignsLayouts: ["aligns the fields of its inputs", "2.19-", true, "run"],
  checksumAffixes: ["has a prefix, a separator and a suffix", "2.19-", true, "run"],
  bareIsNull: ["can take a value without an enclosure for null", "2.19-", true, "run"],
  codecBeforeExtension: ["can put the codec before a Parquet file's extension", "2.19-", true, "source"],
  skipsUnknownRow: ["can leave out a dimension's unknown row", "2.17-", true, "source"],
  skipsEmptyRanges: ["can ignore versions whose date range is empty", "2.19-", true, "source"],
  failsOnUnknownRow: ["fails to add the unknown row to a dimension with an auto increment key", "2.18-", false, "run"],
  failsOnLoadedTimestamps: ["fails to look a Date up in a pre-loaded dimension with timestamps", "-2.18", false, "run"],
  checksDimensionRanges: ["fails to pre-load date ranges that are empty or overlap", "2.19-", false, "source"],
  monthEnds: ["has the first and last day of a month in its Calculator", "2.16-", true, "run"],
  urlCoding: ["encodes and decodes URLs in its Calculator", "2.17-", true, "run"],
  movingAverage: ["has a moving average", "2.19-", true, "run"],
  sqlFromFile: ["takes this SQL from a file", "2.20-", true, "source"],
  namedParameters: ["has named parameters", "2.20-", true, "source"],
  specifiedFields: ['has "Specify output fields"', "2.20-", true, "source"],
  keepsSplitField: ["can keep the field to split", "2.20-", true, "source"],
  splitOptions: ["has an enclosure, and can leave out the field to split", "2.20-", true, "source"],
  ignoresRows: ["can ignore rows for aggregation", "2.20-", true, "notes"],
  literalJsonPaths: ["can leave the variables in a path alone", "2.20-", true, "notes"],
  sequenceFromRow: ["takes a counter's settings from a row", "2.20-", true, "source"],

  // Behaviour
  literalCountConnection: ["takes no variable for the name of this action's connection", "-2.19", false, "run"],
  escapesNonAscii: ["escapes characters beyond ASCII as numbers", "-2.17", false, "run"],
  ignoresDateRegion: ["reads English dates if the date locale has a region", "2.18-", false, "run"],
  ignoresReplyCharset: ["ignores the charset that a reply names", "2.18-", false, "source"],
  ignoresXmlEncoding: ['goes by the setting "Encoding", whatever the file declares', "2.18-", false, "run"],
  mapsTexts: ["matches a value of any type by its text, and keeps the field's type", "-2.16", true, "run"],
  emptyIsText: ["takes an empty setting for an empty text, not for null", "2.18-", false, "run"],
  enclosesInNull: ['forces "null" as the enclosure where that is empty', "-2.17", false, "run"],
  clearsMasks: ["drops a field's own mask where its format is left empty", "2.18-2.19", false, "run"],
  conditionVariables: ["replaces variables in a condition's value", "2.19-", true, "run"],
  endsGroupWithFile: ["ends a group where the rows name another pipeline", "2.18-", true, "run"],
  expandsCounts: ["reads a count such as 1k or 1,000", "2.19-", true, "run"],
  countsRejected: ["gives rejected rows the count field", "2.16-", true, "run"],
  bindsAnyInput: ['takes parameters from its input without "Insert data from transform"', "2.20-", true, "source"],
  headsEmptyFiles: ["writes the header into a file without rows", "2.19-", true, "run"],
  dropsLastJsonGroup: ["writes the rest of a split JSON file, and gives no row for the last group", "2.16-", true, "run"],
  yamlPaths: ["takes a YAML field's path for a JSONPath", "2.19-", true, "run"],
  yamlKeysAsPaths: ["gives a row for each item of a list in YAML", "2.19-", false, "run"],
  failsOnAbsentYaml: ["fails where a YAML path finds no value", "2.19-2.19", false, "run"],
  losesRepeatedYamlKey: ["gives null for a YAML key that an earlier field has", "-2.18", false, "run"],
  endsYamlListEarly: ["reads only the first mapping of a YAML list", "2.19-2.19", false, "run"],
  rejectsXmlFields: ["sends XML from a field that it cannot read to the error hop", "2.19-", true, "run"],
  rejectsXmlFiles: ["sends a file that it cannot read to the error hop", "2.20-", true, "source"],
  jsonNullAsText: ['reads a null in a JSON field as the text "null"', "-2.19", false, "run"],
  rowForEmptyJson: ["gives a row of nulls for an empty file that it ignores", "-2.19", false, "run"],
  neverHidden: ["says of no file that it is hidden", "-2.19", false, "source"],
  sqliteMillis: ["writes dates to SQLite as milliseconds, and reads only one form of text", "-2.19", false, "run"],
  readsDuckdbTimes: ["can read DuckDB's TIME", "2.20-", true, "run"],
  inetAsText: ["reads PostgreSQL's inet as a String", "-2.19", false, "run"],
  jsonNullAsEmpty: ["reads a JSON null as an empty text where that differs from null", "-2.19", false, "notes"],
  keepsReplacedFields: ["keeps the value of a replaced field that the script does not name", "2.20-", true, "notes"],
  failsOnBadTabs: ["fails where LoadScriptFromTab does", "2.20-", false, "notes"],
  timestampDefaults: ["takes a default for a Timestamp", "2.20-", true, "notes"],
  zeroWithoutSize: ["takes an absent length or precision for 0", "-2.19", false, "notes"],
  normalisesByName: ["fills the new fields by name, and makes one of several types a String", "2.20-", true, "source"],
  normalisesAll: ["normalises all fields if none is listed", "2.20-", false, "source"],
  repeatsNames: ["gives two fields one name after it has removed a field", "-2.17", false, "run"],
  undefinedAsText: ['makes the text "undefined" of a result without a value', "-2.18", false, "run"],
  oldScripts: ["has a JavaScript engine without newer syntax, which reads an ISO time as UTC", "-2.17", false, "run"],
  hardInitialCh: ['gives K in Metaphone for "Ch" before a vowel at the start', "-2.17", false, "run"],
  mergesBadKeys: ["takes keys that it cannot compare for equal in Sorted merge", "-2.19", false, "run"],
  marksEveryValue: ["writes a byte-order mark before every value", "-2.19", false, "run"],
  skipsMissingJson: ['lets "Do not raise an error if no files" cover a file that a row names', "2.20-", true, "notes"],
  translatedAttribute: ["takes a field with a translated element type for an attribute", "2.20-", true, "notes"],
  readsInternalDates: ["reads a condition's date in its own form if the mask does not fit", "2.20-", true, "notes"],
  keepsColumnSizes: ["gives a looked up value the length and precision of its column", "2.20-", false, "notes"],

  // Workflows
  branchesLoseRows: ["starts parallel branches without the result rows", "2.16-", true, "source"],
  filesExistByWildcard: ["looks for a wildcard in Files exist", "2.19-", true, "source"],
  workflowFromField: ["takes the workflow's name from a field", "2.19-", true, "source"],
  keepsExecutorInput: ["puts a group's first row before a workflow's execution results", "2.19-", true, "source"],
  // Formula and Fuzzy match
  renamesMatchedFields: ["gives the fields that Fuzzy match returns their new names", "2.17-", true, "run"],
  overwritesMainFields: ["mixes up a field that Fuzzy match returns with one of the main stream", "2.17-", false, "source"],
  staysNotAvailable: ["keeps a field of a Formula at #N/A in the rows after its first null", "2.16-", false, "run"],

  // Lazy conversion
  failsToMapLazyValues: ["fails on a lazily read field in Value mapper", "2.17-", false, "run"],
  copiesLazyBytes: ["leaves a lazily read value unconverted in the Calculator's copy of a field", "-2.15", false, "run"],
} as const satisfies Record<string, readonly [does: string, releases: `${string}-${string}`, byDefault: boolean, checked: "run" | "source" | "notes"]>;

export type Difference = keyof typeof DIFFERENCES;
