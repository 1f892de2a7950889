// Actions, executors and transforms together, as projects use them.
import { keysOf, tableInput, tableOutput } from "../support/databases";
import { executor, GIVE, handing, showing, TAKE } from "../support/executors";
import { textSource } from "../support/input-files";
import { csvSource, SAVE } from "../support/jobs";
import { grid, type PipelineSpec, pipelineXml } from "../support/pipelines";
import { calling, running, scripting, setting, type WorkflowSpec, workflowXml } from "../support/workflows";
import { each, Log, logged, say, TELL } from "./case-parts";

const chain = (transforms: PipelineSpec["transforms"], parameters = {}) =>
  pipelineXml({ transforms, parameters });
const inTurn = (...actions: WorkflowSpec["actions"][string][]): WorkflowSpec => ({
  actions: Object.fromEntries(actions.map((action, at) => [`A${at}`, action])),
});
const telling = (...expressions: string[]) =>
  scripting(`log.logBasic("=> " + [${expressions.join()}].join("|")); true`);
const COUNTS = telling(
  ..."input output updated rejected read written".split(" ").map((name) => `lines_${name}`),
);
/** Tells the lines of the log so far that match. */
const grep = (pattern: RegExp) =>
  scripting(`
    var lines = ("" + previous_result.getLogText()).split("\\n");
    for (var i = 0; i < lines.length; i++)
      if (${pattern}.test(lines[i]) && lines[i].indexOf("=>") < 0) log.logBasic("=> " + lines[i].substring(22));
    true`);

const TWO = grid(
  ["n", "k:Integer"],
  [
    ["a", 1],
    [null, 2],
  ],
);
const ONE = grid(["v"], [["value"]]);
const exported = (variable_name: string, variable_type: string, more = {}) => ({
  type: "SetVariable",
  fields: { field: { field_name: "v", variable_name, variable_type, ...more } },
});
const flowExecutor = (file: string, settings = {}) => ({
  ...executor({ filename: `\${PROJECT_HOME}/${file}`, ...settings }),
  type: "WorkflowExecutor",
});
const pipeExecutor = (file: string, settings = {}) =>
  executor({ filename: `\${PROJECT_HOME}/${file}`, ...settings });
const mapped = (...variablemapping: object[]) => ({ parameters: { variablemapping } });
const inheriting = (inherit_all_vars: boolean, ...lines: string[]) => ({
  parameters: { ...handing(...lines).parameters, inherit_all_vars },
});
const mapping = (inherit_all_vars: boolean, ...variablemapping: object[]) => ({
  type: "SimpleMapping",
  filename: "${PROJECT_HOME}/mapped.hpl",
  runConfiguration: "local",
  mappings: {
    input: { mapping: { main_path: true } },
    output: { mapping: { main_path: true } },
    parameters: { variablemapping, inherit_all_vars },
  },
});
const saving = (name: string, file = {}, more = {}) => ({
  ...SAVE,
  ...more,
  file: { name: `\${D}/${name}`, extention: "txt", add_to_result_filenames: true, ...file },
});
const listing = (isaddresult: boolean) => ({
  type: "GetFileNames",
  filter: { filterfiletype: "only_files" },
  ...{ isaddresult, limit: 0 },
  file: {
    name: "${D}/in",
    filemask: ".*txt",
    exclude_filemask: null,
    file_required: false,
    include_subfolders: true,
  },
});
const keyed = (type: string, settings = {}) => ({
  ...{ type, connection: "db", commit: 100, ...settings },
  lookup: {
    table: "counted",
    key: keysOf("k = k"),
    value: ["n", "k"].map((name) => ({ name, rename: name, update: true })),
  },
});
const INTERNAL = ["Pipeline.Name", "Workflow.Name", "Pipeline.Filename.Name", "Workflow.Filename.Name"];

export const FILES = {
  "metadata/rdbms/closed.json": JSON.stringify({
    name: "closed",
    rdbms: { SQLITE: { pluginId: "SQLITE", accessType: 0, databaseName: "${PROJECT_HOME}/no/folder/db" } },
  }),
  "defaults.hpl": chain(logged("P", "Q", "R"), { P: "${U}-default", Q: "${ABSENT}", R: "${P}" }),
  "defaults.hwf": workflowXml({
    parameters: { P: "${U}-default", Q: "${ABSENT}", R: "${P}" },
    actions: { Say: say("${P}|${Q}|${R}") },
  }),
  "internal.hpl": chain(logged(...INTERNAL.map((name) => `Internal.${name}`))),
  "beside/own.hwf": workflowXml({
    actions: {
      A: { ...calling(""), filename: "${Internal.Workflow.Filename.Folder}/own.hpl" },
      B: { ...calling(""), filename: "${Internal.Entry.Current.Folder}/own.hpl" },
    },
  }),
  "beside/own.hpl": chain(logged("Internal.Pipeline.Filename.Name")),
  "inherit.hpl": chain({ One: ONE, Run: pipeExecutor("show.hpl", inheriting(true, "Q=v")) }, { P: "outer" }),
  "inherit-not.hpl": chain(
    { One: ONE, Run: pipeExecutor("show.hpl", inheriting(false, "Q:${P}")) },
    { P: "outer" },
  ),
  "inherit-empty.hpl": chain(
    { Two: TWO, Run: pipeExecutor("show.hpl", inheriting(true, "P=n", "U=k")) },
    { P: "outer" },
  ),
  "flow-inherit.hpl": chain(
    { Two: TWO, Run: flowExecutor("show.hwf", mapped({ variable: "Q", field: "n" })) },
    { P: "outer", Q: "outer" },
  ),
  "flow-empty.hpl": chain({
    Two: TWO,
    Run: flowExecutor("show.hwf", mapped({ variable: "P", field: "n", input: "given" }, { variable: "U" })),
  }),
  "mapped.hpl": chain(
    { In: { type: "MappingInput" }, ...logged("P", "Q", "U"), Out: { type: "MappingOutput" } },
    { P: "default", Q: "" },
  ),
  "mapping.hpl": chain({ One: ONE, Map: mapping(true, { variable: "Q", input: "${U}!" }) }, { P: "outer" }),
  "mapping-not.hpl": chain(
    { One: ONE, Map: mapping(false, { variable: "Q", input: "${P}" }) },
    { P: "outer" },
  ),
  "export.hpl": chain({
    One: ONE,
    ...Object.fromEntries(
      ["CURRENT_WORKFLOW", "PARENT_WORKFLOW", "GP_WORKFLOW", "ROOT_WORKFLOW"].map((scope) => [
        scope,
        exported(`T_${scope[0]}`, scope),
      ]),
    ),
  }),
  "export.hwf": workflowXml({
    actions: {
      A: setting({ A_P: "parent" }, "PARENT_WORKFLOW"),
      B: setting({ A_R: "root" }, "ROOT_WORKFLOW"),
      C: calling("export.hpl"),
      Say: say("${T_C}|${T_P}|${T_G}|${T_R}"),
    },
  }),
  "export-below.hpl": chain({ One: ONE, Run: pipeExecutor("export.hpl") }),
  "export-flow.hpl": chain({ One: ONE, Run: flowExecutor("export.hwf") }),
  "count-up.hwf": workflowXml({
    actions: { Set: setting({ SUM: "${SUM}+" }, "ROOT_WORKFLOW"), Say: say("${SUM}") },
  }),
  "count-up.hpl": chain({ Two: TWO, Run: flowExecutor("count-up.hwf") }),
  "export-none.hpl": chain({
    None: grid(["v"], []),
    Set: exported("T_P", "PARENT_WORKFLOW", { default_value: "${U}!" }),
  }),
  "export-two.hpl": chain({ Two: grid(["v"], [["1"], ["2"]]), Set: exported("T_P", "PARENT_WORKFLOW") }),
  "levels.hpl": chain({
    Two: TWO,
    Plain: { ...Log, displayHeader: false, logmessage: "Hello ${U}", limitRows: true, limitRowsNumber: 1 },
    Loud: { ...Log, loglevel: "Error", fields: { field: { name: "k" } } },
    Quiet: { ...Log, loglevel: "Detailed", logmessage: "detail" },
  }),
  "give-up.hpl": chain({
    Two: TWO,
    Stop: {
      type: "Abort",
      row_threshold: 1,
      message: "Gave up on ${U}",
      always_log_rows: true,
      abort_option: "ABORT_WITH_ERROR",
    },
  }),
  "give-up-silently.hpl": chain({
    One: ONE,
    Stop: { type: "Abort", row_threshold: 0, abort_option: "SAFE_STOP" },
  }),
  "insert.hpl": chain({ Two: TWO, Write: tableOutput("counted") }),
  "upsert.hpl": chain({
    Rows: grid(
      ["n", "k:Integer"],
      [
        ["a", 1],
        ["b", 2],
        ["c", 3],
      ],
    ),
    Write: keyed("InsertUpdate"),
  }),
  "update.hpl": chain({ Two: TWO, Write: keyed("Update") }),
  "delete.hpl": chain({ Two: TWO, Write: keyed("Delete") }),
  "query.hpl": chain({ Read: tableInput("SELECT * FROM counted"), Save: saving("counted") }),
  "script.hpl": chain({
    Run: {
      type: "ExecSql",
      connection: "db",
      sql: "UPDATE counted SET n = 'x'; INSERT INTO counted VALUES ('y', 9)",
    },
  }),
  "reject.hpl": pipelineXml({
    transforms: {
      Rows: grid(["n"], [["1"], ["x"], ["y"]]),
      Convert: {
        type: "SelectValues",
        fields: { meta: { name: "n", rename: "n", type: "Integer", length: -2, precision: -2 } },
      },
      Bad: { type: "Dummy" },
    },
    errors: [{ source_transform: "Convert", target_transform: "Bad" }],
  }),
  "read.hpl": chain({ Read: csvSource("${D}/counted.txt", { add_filename_result: true }) }),
  "read-named.hpl": chain({
    List: listing(false),
    Read: csvSource("", {
      filename_field: "filename",
      header: false,
      add_filename_result: true,
      fields: { field: { name: "line", type: "String" } },
    }),
  }),
  "read-texts.hpl": chain({
    List: listing(false),
    Read: textSource(
      "",
      {},
      {
        accept_filenames: true,
        accept_field: "filename",
        accept_transform_name: "List",
        add_to_result_filenames: true,
      },
    ),
  }),
  "split.hpl": chain({ Two: TWO, Save: saving("part", { splitevery: 1 }, { header: false }) }),
  "by-field.hpl": chain({
    Name: { type: "GetVariable", fields: { field: { name: "to", variable: "${D}/named", type: "String" } } },
    Add: showing("U"),
    Save: saving(
      "",
      {},
      {
        fileNameInField: true,
        fileNameField: "to",
        fields: { field: { name: "U", type: "String", length: -1 } },
      },
    ),
  }),
  "table-names.hpl": chain({
    Names: grid(
      ["table", "schema"],
      [
        ["counted", null],
        [null, null],
        ["absent", null],
      ],
    ),
    Give: GIVE,
  }),
  "masks.hpl": chain({
    Get: {
      type: "GetVariable",
      fields: {
        field: ["${D}/in", ".*csv"].map((variable, at) => ({ name: `f${at}`, variable, type: "String" })),
      },
    },
    Give: GIVE,
  }),
  "typed.hpl": chain({
    Rows: grid(
      [
        "i:Integer",
        "x:Number",
        { name: "d", type: "Date", format: "yyyy-MM-dd" },
        "b:Boolean",
        "big:BigNumber",
      ],
      [[1234, "1.5", "2024-02-29", "Y", "1.50"]],
    ),
    Give: GIVE,
  }),
  "append.hpl": chain({ Take: TAKE, Add: showing("U"), Give: GIVE }),
  "rows.hwf": workflowXml({ actions: { Rows: calling("rows.hpl") } }),
  "take.hwf": workflowXml({ actions: { Take: calling("take.hpl"), Tell: TELL } }),
  "saves.hwf": workflowXml({ actions: { Save: calling("by-field.hpl") } }),
  "flow-files.hpl": chain({
    One: ONE,
    Run: flowExecutor("saves.hwf", {
      result_files_target_transform: "Give",
      result_files_file_name_field: "file",
    }),
    Give: GIVE,
  }),
  "flow-figures.hpl": chain({
    Two: TWO,
    Run: flowExecutor("rows.hwf", {
      execution_result_target_transform: "Log",
      ...Object.fromEntries(
        [
          "lines_read",
          "lines_written",
          "lines_input",
          "lines_deleted",
          "files_retrieved",
          "exit_status",
          "result",
        ].map((name) => [`execution_${name}_field`, `=> ${name}`]),
      ),
    }),
    Log,
  }),
  "flow-named.hpl": chain({
    Names: grid(
      ["file"],
      ["take", "show", "show"].map((name) => [`\${PROJECT_HOME}/${name}.hwf`]),
    ),
    Run: flowExecutor("", { filenameInField: true, filenameField: "file", group_size: 2 }),
  }),
  "flow-absent.hpl": chain({ One: ONE, Run: flowExecutor("absent.hwf") }),
  "flow-no-rows.hpl": chain({ None: grid(["v"], []), Run: flowExecutor("show.hwf", { group_size: 0 }) }),
  "flow-copies.hpl": chain({ One: ONE, Run: flowExecutor("take.hwf", { group_size: "" }), Log }),
};

const count = (settings: object) => ({ type: "EVAL_TABLE_CONTENT", connection: "db", limit: 1, ...settings });
const EXPORTED = say("${A_P}|${A_R}|${T_C}|${T_P}|${T_G}|${T_R}");
const U = setting({ U: "u" });
const afterEach = (action: WorkflowSpec["actions"][string], ...files: string[]) =>
  files.flatMap((file) => [calling(file), action]);

export const CASES: Record<string, WorkflowSpec> = {
  defaultsWithVariables: inTurn(
    U,
    calling("defaults.hpl"),
    calling("defaults.hwf"),
    calling("defaults.hpl", { pass_all_parameters: false }, "P:"),
  ),
  emptyOverrides: {
    parameters: { P: "outer", Q: "outer" },
    ...inTurn(
      ...["show.hpl", "show.hwf"].flatMap((file) =>
        [true, false].map((pass_all_parameters) =>
          calling(file, { pass_all_parameters }, "P:", "Q:", "U:${P}"),
        ),
      ),
      calling("show.hwf", { pass_all_parameters: false, params_from_previous: true }),
      say("${P}|${Q}|${U}"),
    ),
  },
  internalVariables: inTurn(
    calling("internal.hpl"),
    say("${Internal.Workflow.Name}|${Internal.Pipeline.Name}"),
    calling("beside/own.hwf"),
  ),
  inheritedParameters: inTurn(
    U,
    ...[
      "inherit",
      "inherit-not",
      "inherit-empty",
      "flow-inherit",
      "flow-empty",
      "mapping",
      "mapping-not",
    ].map((name) => calling(`${name}.hpl`)),
  ),
  exportedByPipeline: inTurn(calling("export.hpl"), EXPORTED),
  exportedByExecutor: inTurn(calling("export-below.hpl"), EXPORTED),
  exportedByWorkflow: inTurn(calling("export-flow.hpl"), EXPORTED),
  exportedByEachRun: inTurn(setting({ SUM: "0" }), calling("count-up.hpl"), say("${SUM}")),
  exportedOddly: each(U, calling("export-none.hpl"), say("${T_P}"), calling("export-two.hpl"), say("${T_P}")),
  unreplaced: inTurn(
    { ...setting({ A: "${B}", E: "" }), replacevars: false },
    setting({ B: "late", "N_${B}": "named" }),
    say("${A}|${E}|${N_late}|%%B%%|$[41,42]"),
    telling('parent_workflow.getVariable("A")', 'parent_workflow.getVariable("E") === null'),
  ),
  loggedRows: inTurn(U, calling("levels.hpl"), grep(/(Plain|Loud|Quiet)\.0 - (?!Finished)/)),
  loggedVariables: inTurn(calling("parent.hpl"), grep(/Set\.0 - Set variable/)),
  loggedAborts: inTurn(
    U,
    calling("give-up.hpl"),
    calling("give-up-silently.hpl"),
    grep(/Stop\.0 - (?!Finished)/),
  ),
  loggedLevels: inTurn(
    ...["Nothing", "Error", "Minimal", "Detailed"].map((loglevel) => ({ ...say(loglevel), loglevel })),
    calling("levels.hpl", {
      set_logfile: true,
      logfile: "${PROJECT_HOME}/logs/levels",
      create_parent_folder: true,
      loglevel: "Detailed",
    }),
    grep(/Quiet\.0 - (detail|n =)/),
  ),
  counters: inTurn(
    running("CREATE TABLE counted (n TEXT, k INTEGER)"),
    ...afterEach(
      COUNTS,
      ...["insert", "upsert", "update", "query", "read", "delete", "script", "reject"].map(
        (name) => `${name}.hpl`,
      ),
    ),
    count({ tablename: "main.counted" }),
    TELL,
    count({ tablename: "counted", schemaname: "main" }),
    TELL,
    count({ is_custom_sql: true, custom_sql: "SELECT * FROM counted;\n" }),
    TELL,
    calling("table-names.hpl"),
    { type: "TRUNCATE_TABLES", connection: "db", arg_from_previous: true },
    telling("errors", "previous_result.getNrLinesDeleted()"),
  ),
  connections: each(
    setting({ C: "db" }),
    running("CREATE TABLE named (n TEXT)", { connection: "${C}" }),
    ...["${C}", "closed"].flatMap((connection) => [
      { type: "TABLE_EXISTS", connection, tablename: "named" },
      count({ connection, tablename: "named", success_condition: "rows_count_smaller" }),
      { type: "TRUNCATE_TABLES", connection, fields: { field: { name: "named" } } },
      running("-- nothing", { connection }),
    ]),
  ),
  filesNamedByRows: each(calling("read-named.hpl"), calling("read-texts.hpl", { clear_files: true })),
  filesNamedLate: each(U, calling("split.hpl"), calling("by-field.hpl")),
  deleteByRows: each(
    calling("masks.hpl"),
    { type: "DELETE_FILES", arg_from_previous: true },
    { type: "DELETE_FOLDERS", arg_from_previous: true, success_condition: "success_if_no_errors" },
  ),
  typedRows: inTurn(
    calling("typed.hpl"),
    telling(
      ...["i", "x", "d", "b", "big"].map((name) => `rows[0].getString("${name}", "")`),
      'rows[0].getInteger("i", 0) + 1',
    ),
    calling("show.hpl", { exec_per_row: true }, "P=i", "Q=d", "U=x"),
  ),
  rowsOfRounds: each(
    U,
    calling("rows.hpl"),
    calling("append.hpl", { exec_per_row: true }),
    calling("rows.hwf"),
    calling("take.hwf", { exec_per_row: true }),
  ),
  executorOutputs: each(
    ...["files", "figures", "named", "absent", "no-rows", "copies"].map((name) =>
      calling(`flow-${name}.hpl`, { clear_rows: true }),
    ),
  ),
  javaDates: each(
    scripting(`
      var format = new java.text.SimpleDateFormat("yyyy-MM-dd");
      var date = format.parse("2024-03-01");
      date.setDate(date.getDate() - 1);
      var Calendar = Packages.java.util.Calendar, calendar = Calendar.getInstance(), days = [format.format(date), date.getMonth(), date.getYear()];
      calendar.setTime(date);
      calendar.add(Calendar.YEAR, 1);
      days.push(format.format(calendar.getTime()), calendar.get(Calendar.DAY_OF_WEEK), calendar.get(Calendar.MONTH));
      calendar.set(Calendar.DAY_OF_MONTH, 0);
      days.push(format.format(calendar.getTime()), date.before(new java.util.Date()), format.format(new Date(2020, 0, 2)), ("" + date).substring(0, 19));
      log.logBasic("=> " + days.join("|"));
      java.lang.System.currentTimeMillis() > date.getTime()`),
    telling(
      ...["isFile()", "isDirectory()", "length()", "getName()"].map(
        (call) => `new java.io.File(parent_workflow.getVariable("D"), "same.txt").${call}`,
      ),
      'new java.io.File("/no/file").exists()',
      'java.lang.Integer.parseInt("-12") + 1',
    ),
    scripting('java.lang.Integer.parseInt("x")'),
  ),
  javaStrings: inTurn(
    setting({ V: "10", W: "10", E: "a,b" }),
    scripting(`
      var v = parent_workflow.getVariable("V"), w = parent_workflow.getVariable("W"), e = parent_workflow.getVariable("E");
      var all = [v == 10, v == "10", v == w, v != w, v + 1, v - 1, parseInt(v) + 1, typeof v, v.toString() == "10", v.toString() === "10", !v,
        e.indexOf(","), e.substring(2).equals("b"), e.toUpperCase().length(), e.startsWith("a"), e.split(",")[1].trim().length(),
        e.compareTo("b") < 0, e.concat("c").isEmpty(), e.replaceFirst("[a-z]", "x"), e.match(/b/).length, v > w, typeof absent];
      parent_workflow.setVariable("N", 5);
      parent_workflow.setVariable("X", v * 1.5 + 0.25);
      log.logBasic("=> " + all.join("|")); true`),
    say("${N}|${X}"),
  ),
};
