/** Workflows over a few tables and files, whose steps read what earlier ones wrote, and often fail. */
import fc from "fast-check";
import { keysOf, tableInput, tableOutput } from "../../../kernel-lib/test/support/databases";
import { csvSource } from "../../../kernel-lib/test/support/jobs";
import { grid, type PipelineSpec, pipelineXml } from "../../../kernel-lib/test/support/pipelines";
import {
  type ActionSpec,
  calling,
  PROJECT,
  running,
  workflowXml,
} from "../../../kernel-lib/test/support/workflows";

export const TABLES = ["stage", "town", "visit", "audit", "label"];
export const FILES = ["in/a.dat", "in/b.dat", "out/a.dat", "out/b.dat", "out/new/c.dat"];

export function schemaFor(pluginId: string) {
  const serial =
    { SQLITE: "INTEGER PRIMARY KEY", POSTGRESQL: "serial PRIMARY KEY" }[pluginId] ??
    "int AUTO_INCREMENT PRIMARY KEY";
  const noting = "INSERT INTO audit (name) VALUES (OLD.name)";
  const place =
    ", place geometry(Point, 2056) GENERATED ALWAYS AS (ST_SetSRID(ST_MakePoint(2600000 + id, 1200000 + length(name)), 2056)) STORED";
  const isPostgres = pluginId === "POSTGRESQL";
  return [
    ...(isPostgres ? ["CREATE EXTENSION postgis"] : []),
    "CREATE TABLE stage (id integer, name varchar(20))",
    `CREATE TABLE town (id integer PRIMARY KEY, name varchar(20) NOT NULL CHECK (name <> 'bad') ${isPostgres ? place : ""})`,
    `CREATE TABLE visit (nr ${serial}, id integer, name varchar(20) DEFAULT 'none', FOREIGN KEY (id) REFERENCES town (id) ON DELETE CASCADE)`,
    `CREATE TABLE audit (nr ${serial}, name varchar(20))`,
    "CREATE TABLE label (nr integer PRIMARY KEY, name varchar(20))",
    "CREATE VIEW visited AS SELECT v.nr, t.id, t.name FROM town t JOIN visit v ON v.id = t.id",
    ...(isPostgres
      ? [
          `CREATE FUNCTION noting() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${noting}; RETURN NEW; END $$`,
          "CREATE TRIGGER noted AFTER UPDATE ON town FOR EACH ROW EXECUTE FUNCTION noting()",
        ]
      : [`CREATE TRIGGER noted AFTER UPDATE ON town FOR EACH ROW BEGIN ${noting}; END`]),
    "INSERT INTO town (id, name) VALUES (1, 'Olten'), (2, 'Biel'), (3, 'Zürich'), (4, 'Chur')",
    "INSERT INTO visit (id) VALUES (1), (1), (3)",
    "INSERT INTO stage VALUES (2, 'Bienne'), (5, 'Sion')",
  ];
}

type Transforms = PipelineSpec["transforms"];
export interface Step {
  label: string;
  action?: ActionSpec;
  pipeline?: PipelineSpec;
}

const path = (file: string) => `\${PROJECT_HOME}/${file}`;
const file = fc.constantFrom(...FILES);
const id = fc.integer({ min: 1, max: 7 });
const name = fc.constantFrom("Olten", "Genève", "Aarau", "Thun", "Baden", "Bern", "bad");
const keyed = (type: string, table: string) => ({
  type,
  connection: "db",
  commit: 2,
  lookup: {
    table,
    key: keysOf("id = id"),
    value: ["id", "name"].map((name) => ({ name, rename: name, update: name === "name" })),
  },
});
const fields = {
  specify_fields: true,
  fields: { field: ["id", "name"].map((name) => ({ column_name: name, stream_name: name })) },
};

const source = fc.oneof(
  fc
    .array(fc.tuple(id, name), { minLength: 1, maxLength: 5 })
    .map((lines) => grid(["id:Integer", "name"], lines)),
  fc
    .constantFrom(
      "SELECT id, name FROM stage ORDER BY id, name",
      "SELECT id, name FROM visited ORDER BY nr",
      "SELECT t.id + 2 AS id, s.name FROM town t JOIN stage s ON s.id = t.id ORDER BY 1, 2",
    )
    .map((sql) => tableInput(sql)),
  file.map((name) => csvSource(path(name), { header: false })),
);

const writer: fc.Arbitrary<Transforms[string]> = fc.oneof(
  fc
    .tuple(fc.constantFrom("stage", "town", "visit"), fc.constantFrom(0, 2, 1000))
    .map(([table, commit]) => tableOutput(table, { ...fields, commit })),
  fc.constant(tableOutput("stage", { ...fields, truncate: true })),
  fc.constant(tableOutput("visit", { ...fields, return_keys: true, return_field: "nr" })),
  fc
    .tuple(fc.constantFrom("InsertUpdate", "InsertUpdate", "Delete"), fc.constantFrom("town", "stage"))
    .map((given) => keyed(...given)),
  fc.constant({
    ...{ type: "CombinationLookup", connection: "db", table: "label", commit: 100 },
    fields: { key: { name: "name", lookup: "name" }, return: { name: "nr", creation_method: "tablemax" } },
  }),
);

const saving = fc.tuple(file, fc.boolean()).map(([name, append]) => ({
  ...{
    type: "TextFileOutput",
    separator: ";",
    header: false,
    format: "UNIX",
    encoding: "UTF-8",
    create_parent_folder: true,
  },
  file: { name: path(name.replace(".dat", "")), extention: "dat", append, do_not_open_new_file_init: true },
}));

const pipeline = fc
  .tuple(source, writer, fc.option(saving, { freq: 2 }))
  .map(([Source, Write, Save]): Step => ({
    label: JSON.stringify([
      Source.sql ?? Source.filename ?? Source.data,
      Write.type,
      Write.table ?? Write.lookup,
      Write.commit,
      Save?.file,
    ]),
    pipeline: { transforms: { Source, Write, ...(Save && { Save }) } },
  }));

const transfer = (type: string, settings: object, from: string, to: string, wildcard?: string) => ({
  ...{ type, create_destination_folder: true, ...settings },
  fields: { field: { source_filefolder: path(from), destination_filefolder: path(to), wildcard } },
});

const action = fc
  .oneof(
    fc
      .tuple(id, name)
      .chain(([id, name]) =>
        fc
          .constantFrom(
            `UPDATE town SET name = '${name}' WHERE id = ${id}`,
            `DELETE FROM town WHERE id = ${id}; INSERT INTO stage SELECT id, name FROM visited`,
            `INSERT INTO visit (id) SELECT id FROM town WHERE id > ${id} ORDER BY id`,
          )
          .map((sql) => running(sql)),
      ),
    fc
      .constantFrom("stage", "visit")
      .map((name) => ({ type: "TRUNCATE_TABLES", connection: "db", fields: { field: { name } } })),
    file.map((name) => ({ type: "DELETE_FILE", filename: path(name), fail_if_file_not_exists: true })),
    file.map((name) => ({ type: "FILE_EXISTS", filename: path(name) })),
    fc.constantFrom(
      transfer("COPY_FILES", { overwrite_files: true }, "in", "out", ".*dat"),
      transfer("MOVE_FILES", { iffileexists: "overwrite_file" }, "in", "out", "a.*"),
      transfer("MOVE_FILES", { iffileexists: "do_nothing" }, "out", "in", "[ab].dat"),
      { type: "DELETE_FOLDERS", fields: { field: { name: path("out") } } },
    ),
  )
  .map((action): Step => ({ label: JSON.stringify(action), action }));

export const randomSteps = fc.array(fc.oneof(pipeline, action), { minLength: 14, maxLength: 20 });

/** Every fourth step runs only if the one before it fails. */
export function projectOf(steps: readonly Step[]) {
  const names = steps.map((_, at) => `Step ${at}`);
  const actions = steps.map(({ action }, at) => [names[at], action ?? calling(`${at}.hpl`)]);
  const isHandler = (at: number) => at % 4 === 3;
  const hops = [
    ["Start", ...names.filter((_, at) => !isHandler(at))].join(" > "),
    ...names.flatMap((name, at) => (isHandler(at) ? `${names[at - 1]} - ${name}` : [])),
  ];
  return {
    ...PROJECT,
    ...Object.fromEntries(
      steps.flatMap(({ pipeline }, at) => (pipeline ? [[`${at}.hpl`, pipelineXml(pipeline)]] : [])),
    ),
    "main.hwf": workflowXml({ actions: Object.fromEntries(actions), hops }),
    "in/a.dat": "1;Aarau\n6;Zug\n",
    "in/b.dat": "7;Uri\n",
    "out/a.dat": "3;Old\n",
  };
}
