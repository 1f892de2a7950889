// Each action with its options.
import { connectionFiles, tableOutput } from "../support/databases";
import { GIVE, TAKE } from "../support/executors";
import { grid, pipelineXml } from "../support/pipelines";
import { calling, running, scripting, setting, type WorkflowSpec, workflowXml } from "../support/workflows";
import { ABORT, each, FAIL, FALSE, Log, logged, say, TELL } from "./case-parts";

const exporting = (variable_type: string) => ({
  Grid: grid(["v"], [[variable_type]]),
  Set: { type: "SetVariable", fields: { field: { field_name: "v", variable_name: "UP", variable_type } } },
});
const executing = (settings: object, after: object = {}) =>
  pipelineXml({
    transforms: {
      Grid: grid(
        ["n", "k"],
        [
          ["1", "a"],
          ["2", "a"],
          ["3", "b"],
        ],
      ),
      Run: {
        type: "WorkflowExecutor",
        run_configuration: "local",
        filename: "${PROJECT_HOME}/show.hwf",
        ...settings,
      },
      ...after,
    },
  });
const mapping = {
  parameters: {
    variablemapping: [
      { variable: "P", field: "n" },
      { variable: "U", input: "given" },
    ],
  },
};

export const FILES = {
  ...connectionFiles({ pluginId: "SQLITE", databaseName: "${PROJECT_HOME}/data.db" }),
  "rows.hpl": pipelineXml({
    transforms: {
      Grid: grid(
        ["n", "k"],
        [
          ["a", "1"],
          [null, "2"],
          ["c", "3"],
        ],
      ),
      Give: GIVE,
    },
  }),
  "none.hpl": pipelineXml({ transforms: { Grid: grid(["n"], [["x"]]) } }),
  "take.hpl": pipelineXml({ transforms: { Take: TAKE, Give: GIVE } }),
  "show.hpl": pipelineXml({ parameters: { P: "default", Q: "" }, transforms: logged("P", "Q", "U") }),
  "fail.hpl": pipelineXml({
    transforms: {
      Grid: grid(["n"], [["x"]]),
      Stop: { type: "Abort", row_threshold: 0, abort_option: "ABORT_WITH_ERROR" },
    },
  }),
  "stop.hpl": pipelineXml({
    transforms: {
      Grid: grid(["n"], [["x"]]),
      Stop: { type: "Abort", row_threshold: 0, abort_option: "ABORT" },
    },
  }),
  "figures.hpl": pipelineXml({
    transforms: {
      Info: {
        type: "SystemInfo",
        fields: {
          field: ["result", "nr lines read", "entry nr"].map((key) => ({
            name: `=> ${key}`,
            type: `previous result ${key}`,
          })),
        },
      },
      Log,
    },
  }),
  "paths.hpl": pipelineXml({
    transforms: {
      Get: {
        type: "GetVariable",
        fields: {
          field: ["${D}/in", "${D}/out", ".*txt"].map((variable, at) => ({
            name: `f${at}`,
            variable,
            type: "String",
          })),
        },
      },
      Give: GIVE,
    },
  }),
  "list.hpl": pipelineXml({
    transforms: {
      List: {
        type: "GetFileNames",
        filter: { filterfiletype: "only_files" },
        isaddresult: true,
        limit: 0,
        file: {
          name: "${D}/in",
          filemask: ".*txt",
          exclude_filemask: null,
          file_required: false,
          include_subfolders: true,
        },
      },
    },
  }),
  "files.hpl": pipelineXml({
    transforms: {
      Files: { type: "FilesFromResult" },
      Sort: {
        type: "SortRows",
        directory: "${java.io.tmpdir}",
        sort_size: 10,
        fields: { field: { name: "filename", ascending: true } },
      },
      Log: { ...Log, displayHeader: true, fields: { field: { name: "=> name" } } },
      Pick: { type: "SelectValues", fields: { field: { name: "filename", rename: "=> name" } } },
    },
    hops: ["Files > Sort > Pick > Log"],
  }),
  "fit.hpl": pipelineXml({
    transforms: {
      Grid: grid(["kept:Integer", "added"], [[1, "x"]]),
      Write: tableOutput("fitted", { auto_update_table_structure: true, add_columns: true }),
    },
  }),
  "parent.hpl": pipelineXml({ transforms: exporting("PARENT_WORKFLOW") }),
  "grandparent.hpl": pipelineXml({ transforms: exporting("GP_WORKFLOW") }),
  "execute.hpl": executing({ group_size: 1, ...mapping }),
  "execute-groups.hpl": executing({ group_field: "k", ...mapping }),
  "execute-results.hpl": executing(
    {
      group_size: 2,
      filename: "${PROJECT_HOME}/silent.hwf",
      execution_result_target_transform: "Log",
      execution_result_field: "=> result",
      execution_errors_field: "=> errors",
    },
    { Log },
  ),
  "execute-rows.hpl": executing(
    {
      group_size: 0,
      result_rows_target_transform: "Give",
      result_rows_field: { name: "n", type: "String", length: -1, precision: -1 },
    },
    { Give: GIVE },
  ),
  "show.hwf": workflowXml({
    parameters: { P: "default", Q: "" },
    actions: { Say: say("${P}|${Q}|${U}"), Tell: TELL },
  }),
  "pass.hwf": workflowXml({
    parameters: { P: "outer", Q: "outer" },
    actions: {
      Set: setting({ Q: "set" }),
      A: calling("show.hwf"),
      B: calling("show.hwf", { pass_all_parameters: false }),
      C: calling("show.hpl"),
    },
  }),
  "abort.hwf": workflowXml({ actions: { Abort: ABORT, After: say("after") } }),
  "silent.hwf": workflowXml({ actions: { Abort: { type: "ABORT" } } }),
  "false.hwf": workflowXml({ actions: { False: FALSE } }),
  "scopes.hwf": workflowXml({
    actions: {
      A: setting({ OWN: "own" }),
      B: setting({ ABOVE: "above" }, "PARENT_WORKFLOW"),
      C: calling("grandparent.hpl"),
    },
  }),
  "values.properties": "A=from file\nB=${A}!\n",
  "script.sql": "CREATE TABLE filed (n TEXT);\r\nINSERT INTO filed VALUES ('${V}');",
};

/** In each case's folder. */
export const TREE = {
  "in/a.txt": "a",
  "in/b.csv": "b",
  "in/sub/c.txt": "c",
  "out/a.txt": "old",
  "same.txt": "a",
};

const transfer =
  (type: string) =>
  (from: string, to: string, settings = {}, wildcard?: string) => ({
    type,
    fields: {
      field: { source_filefolder: `\${D}/${from}`, destination_filefolder: `\${D}/${to}`, wildcard },
    },
    add_result_filesname: true,
    ...settings,
  });
const [copy, move] = [transfer("COPY_FILES"), transfer("MOVE_FILES")];
const paths = (type: string, settings: object, ...lines: string[][]) => ({
  type,
  fields: { field: lines.map(([name, filemask]) => ({ name: `\${D}/${name}`, filemask })) },
  ...settings,
});
const onFile = (type: string, name: string, settings = {}) => ({
  type,
  filename: `\${D}/${name}`,
  ...settings,
});
const compare = (fieldtype: string, condition: string, comparevalue?: string, more = {}) => ({
  type: "SIMPLE_EVAL",
  valuetype: "variable",
  variablename: "V",
  fieldtype,
  [{ string: "successcondition", boolean: "successbooleancondition" }[fieldtype] ?? "successnumbercondition"]:
    condition,
  comparevalue,
  ...more,
});
const count = (settings: object) => ({
  type: "EVAL_TABLE_CONTENT",
  connection: "db",
  success_condition: "rows_count_equal",
  limit: 2,
  ...settings,
});
const DEEP = { include_subfolders: true, create_destination_folder: true };

export const CASES: Record<string, WorkflowSpec> = {
  hops: {
    actions: {
      Fail: FAIL,
      Yes: say("yes"),
      No: TELL,
      Always: TELL,
      Dummy: { type: "DUMMY" },
      Never: say("never"),
    },
    hops: ["Start > Fail + Yes", "Fail - No", "Fail > Always > Dummy + Never"],
  },
  lastBranchDecides: {
    actions: { False: FALSE, True: say("true") },
    hops: ["Start > False", "Start > True"],
  },
  loggedFailure: { actions: { Fail: FAIL, Say: say("failed") }, hops: ["Start > Fail - Say"] },
  mendedFailure: { actions: { Fail: FAIL, Good: { type: "SUCCESS" } }, hops: ["Start > Fail - Good"] },
  parallel: {
    actions: {
      Rows: { ...calling("rows.hpl"), parallel: true },
      Wait: { type: "DELAY", maximumTimeout: 1, scaletime: 0 },
      Late: TELL,
      Early: say("early"),
      Fail: FAIL,
    },
    hops: ["Start > Rows > Wait > Late", "Rows > Early > Fail"],
  },
  parallelFalse: {
    actions: { Fork: { type: "DUMMY", parallel: true }, False: FALSE },
    hops: ["Start > Fork > False"],
  },
  loop: {
    actions: {
      Zero: setting({ V: "0" }),
      Add: scripting(
        'parent_workflow.setVariable("V", "" + (Number(parent_workflow.getVariable("V")) + 1)); true',
      ),
      Say: say("${V}"),
      More: compare("number", "smaller", "3"),
      Done: { type: "SUCCESS" },
    },
    hops: ["Start > Zero > Add > Say > More + Add", "More - Done"],
  },
  children: each(
    ...["abort.hwf", "false.hwf", "fail.hpl", "stop.hpl", "absent.hpl", "absent.hwf"].map((file) =>
      calling(file),
    ),
  ),
  rows: each(
    calling("rows.hpl"),
    calling("figures.hpl"),
    calling("none.hpl"),
    calling("take.hpl"),
    calling("show.hwf"),
    calling("take.hpl", { clear_rows: true }),
  ),
  everyRow: each(calling("rows.hpl"), calling("show.hpl", { exec_per_row: true }, "P=n", "U=k")),
  everyRowOfWorkflow: each(calling("rows.hpl"), calling("show.hwf", { exec_per_row: true }, "P=n", "U=k")),
  everyRowUntilFailure: each(calling("rows.hpl"), calling("abort.hwf", { exec_per_row: true })),
  everyRowOfNone: each(calling("show.hpl", { exec_per_row: true })),
  everyRowWithoutField: each(calling("rows.hpl"), calling("show.hpl", { exec_per_row: true }, "P=absent")),
  parameters: each(
    calling("show.hpl", {}, "P:given", "U:${P}!"),
    setting({ P: "variable", Q: "variable" }),
    calling("show.hpl"),
    calling("show.hpl", { pass_all_parameters: false }),
    calling("show.hwf"),
    calling("pass.hwf", {}, "P:given"),
  ),
  scopes: {
    actions: {
      A: calling("scopes.hwf"),
      Say: say("${OWN}|${ABOVE}|${UP}"),
      B: calling("parent.hpl"),
      Again: say("${UP}"),
    },
  },
  properties: {
    actions: {
      Set: {
        ...setting({ C: "${A}?" }),
        filename: "${PROJECT_HOME}/values.properties",
        file_variable_type: "CURRENT_WORKFLOW",
      },
      Say: say("${A}|${B}|${C}"),
    },
  },
  executor: each(
    ...["execute", "execute-groups", "execute-results", "execute-rows"].map((name) => calling(`${name}.hpl`)),
  ),
  texts: each(
    compare("string", "equal", "${V}"),
    compare("string", "equal", "", { successwhenvarset: true }),
    setting({ V: "abc" }),
    ...["equal", "contains", "notstatwith", "endswith", "regexp", "inlist"].map((condition) =>
      compare("string", condition, "bc"),
    ),
    compare("string", "inlist", "x, abc"),
    compare("string", "regexp", "a.*"),
    compare("number", "equal", "1"),
    compare("boolean", "false"),
  ),
  numbersAndDates: each(
    setting({ V: "20240229" }),
    compare("number", "greaterequal", "2.0240229e7"),
    compare("number", "between", "", { minvalue: 5, maxvalue: 5 }),
    compare("number", "notinlist", "1, 2"),
    compare("datetime", "equal", "20240160", { mask: "yyyyMMdd" }),
    compare("datetime", "smaller", "x", { mask: "yyyyMMdd" }),
    calling("rows.hpl"),
    compare("string", "equal", "a", { valuetype: "field", fieldname: "n" }),
    compare("string", "equal", "a", { valuetype: "field", fieldname: "absent" }),
  ),
  scripts: each(
    scripting("var x = 1;"),
    scripting(
      'parent_workflow.getVariable("D").contains("scripts") && parent_workflow.getVariable("D").length() > 3',
    ),
    scripting('parent_workflow.getVariable("ABSENT", "a,b,,").split(",").length == 2'),
    scripting('parent_workflow.getVariable("ABSENT", "a") === "a"'),
    scripting(
      'parent_workflow.getVariable("ABSENT") == null && previous_result.getLogText().indexOf("errors") > 0',
    ),
  ),
  database: each(
    { type: "TABLE_EXISTS", connection: "db", tablename: "t" },
    running("CREATE TABLE t (n TEXT); INSERT INTO t VALUES ('a;'); INSERT INTO t VALUES ('b')"),
    { type: "TABLE_EXISTS", connection: "db", tablename: "t" },
    count({ tablename: "t" }),
    count({ tablename: "absent" }),
    count({
      is_custom_sql: true,
      custom_sql: "SELECT n FROM t",
      add_rows_result: true,
      success_condition: "rows_count_greater",
    }),
    running("INSERT INTO t VALUES ('c'); nonsense; INSERT INTO t VALUES ('d')"),
    count({ tablename: "t", limit: 3 }),
    { type: "TRUNCATE_TABLES", connection: "db", fields: { field: [{ name: "t" }, { name: "absent" }] } },
    count({ tablename: "t", limit: 0 }),
    setting({ V: "value" }),
    running("", {
      sqlfromfile: "T",
      sqlfilename: "${PROJECT_HOME}/script.sql",
      useVariableSubstitution: "T",
    }),
    count({
      is_custom_sql: true,
      custom_sql: "SELECT n FROM filed",
      add_rows_result: true,
      clear_result_rows: true,
    }),
    {
      type: "CHECK_DB_CONNECTIONS",
      connections: { connection: ["db", "absent"].map((name) => ({ name, waitfor: 0, waittime: "second" })) },
    },
  ),
  resultFiles: each(calling("list.hpl"), calling("files.hpl"), calling("none.hpl", { clear_files: true })),
  structure: each(
    running("CREATE TABLE fitted (kept INTEGER)"),
    calling("fit.hpl"),
    count({ is_custom_sql: true, custom_sql: "SELECT added FROM fitted", add_rows_result: true, limit: 1 }),
  ),
  exists: each(
    onFile("FILE_EXISTS", "in"),
    onFile("FILE_EXISTS", "absent"),
    paths("FILES_EXIST", {}, ["in/a.txt"], ["absent"]),
    paths("FILES_EXIST", {}, ["in", ".*csv"]),
    paths("FILES_EXIST", {}, ["in", "c.txt"]),
  ),
  create: each(
    onFile("CREATE_FILE", "new/deep/file", { add_filename_result: true }),
    onFile("CREATE_FILE", "same.txt", { fail_if_file_exists: true }),
    onFile("CREATE_FILE", "same.txt", { fail_if_file_exists: false }),
    { type: "CREATE_FOLDER", foldername: "${D}/in", fail_of_folder_exists: true },
    { type: "CREATE_FOLDER", foldername: "${D}/a/b", fail_of_folder_exists: true },
  ),
  remove: each(
    onFile("DELETE_FILE", "absent", { fail_if_file_not_exists: true }),
    onFile("DELETE_FILE", "in"),
    paths("DELETE_FILES", { include_subfolders: true }, ["in", ".*txt"], ["absent"]),
    paths("DELETE_FOLDERS", { success_condition: "success_if_no_errors" }, ["same.txt"], ["in"]),
    paths(
      "DELETE_FOLDERS",
      { success_condition: "success_if_errors_less", limit_folders: 2 },
      ["same.txt"],
      ["out"],
    ),
  ),
  copyFolder: each(
    copy("in", "out"),
    copy("in", "deep", DEEP, ".*txt"),
    copy("in", "absent"),
    copy("absent", "out"),
  ),
  copyFile: each(
    copy("in/a.txt", "out", { remove_source_files: true }),
    copy("in/b.csv", "new/b2.csv", {
      destination_is_a_file: true,
      create_destination_folder: true,
      remove_source_files: true,
    }),
    copy("in/sub/c.txt", "same.txt", { destination_is_a_file: true }),
  ),
  copyByRows: each(calling("paths.hpl"), {
    type: "COPY_FILES",
    arg_from_previous: true,
    overwrite_files: true,
    remove_source_files: true,
  }),
  moveFolder: each(move("in", "out", { ...DEEP, move_empty_folders: true, iffileexists: "do_nothing" })),
  moveFlat: each(
    move("in", "out", { ...DEEP, DoNotKeepFolderStructure: true, iffileexists: "overwrite_file" }, ".*txt"),
  ),
  moveAside: each(
    move("in", "out", {
      iffileexists: "move_file",
      destinationFolder: "${D}/aside",
      create_move_to_folder: true,
    }),
  ),
  moveFile: each(
    move("in/a.txt", "out", { iffileexists: "fail" }),
    move("in/a.txt", "out", { iffileexists: "delete_file" }),
    move("in/b.csv", "out/new.csv", {
      destination_is_a_file: true,
      SpecifyFormat: true,
      date_time_format: "'_x'",
      AddDateBeforeExtension: true,
    }),
    move("same.txt", "out", { simulate: true }),
    move("absent", "out", { success_condition: "success_when_at_least", nr_errors_less_than: 0 }),
  ),
};
