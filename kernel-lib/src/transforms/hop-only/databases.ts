import {
  type ConfigureContext,
  mayWriteSince,
  type Resource,
  type Transform,
  writer,
} from "../../engine/transform";
import type { XmlElement } from "../../pipeline/xml";
import { Target } from "../database/target";
import { readingIf } from "../input/files/named-files";
import { addsFrom, heldWriter, hopOnly, repeatsFrom, WRITES_UNKNOWN_ROWS } from "./declare";

function table(path = "table"): (settings: XmlElement, context: ConfigureContext) => Resource[] {
  return (settings, context) => {
    const name = context.variables.resolve(settings.text(path));
    return [new Target(settings, context).resource({ table: name })];
  };
}

const RUNS_SQL = mayWriteSince("we cannot tell what its SQL does");

export const databaseTransforms: readonly Transform[] = [
  heldWriter("MySqlBulkLoader", { label: "MySQL bulk loader", family: "database", changes: table() }),
  heldWriter("OraBulkLoader", { label: "Oracle bulk loader", family: "database", changes: table() }),
  heldWriter("MsSqlServerBulkLoader", {
    label: "SQL Server bulk loader",
    family: "database",
    changes: table(),
  }),
  heldWriter("MonetDBBulkLoader", { label: "MonetDB bulk loader", family: "database", changes: table() }),
  heldWriter("VerticaBulkLoader", { label: "Vertica bulk loader", family: "database", changes: table() }),
  heldWriter("CrateDBBulkLoader", { label: "CrateDB bulk loader", family: "database", changes: table() }),
  heldWriter("RedshiftBulkLoader", {
    label: "Redshift bulk loader",
    family: "database",
    changes: table(),
    emitsNone: (settings) => !settings.flag("stream_to_s3"),
  }),
  heldWriter("SnowflakeBulkLoader", {
    label: "Snowflake bulk loader",
    family: "database",
    nature: (settings) =>
      writer(settings.text("output_target_transform") && "it reports on its load in rows"),
    changes: table("target_table"),
  }),
  heldWriter("DorisBulkLoader", { label: "Doris bulk loader", family: "database" }),
  ...hopOnly(
    { TeraFast: "Teradata FastLoad bulk loader" },
    { family: "database", nature: WRITES_UNKNOWN_ROWS },
  ),
  ...hopOnly(
    { ColumnExists: "Column exists" },
    { family: "database", nature: "reader", passes: addsFrom("tablenamefield", "columnnamefield") },
  ),
  ...hopOnly(
    { GetTableNames: "Get table names" },
    { family: "database", nature: "reader", passes: readingIf("dynamicSchema", ["schemaNameField"]) },
  ),
  ...hopOnly(
    { DBProc: "Call DB procedure" },
    { family: "database", nature: RUNS_SQL, passes: addsFrom("lookup/arg/name") },
  ),
  ...hopOnly(
    { DynamicSqlRow: "Dynamic SQL row" },
    { family: "database", nature: RUNS_SQL, passes: repeatsFrom("sql_fieldname") },
  ),
  ...hopOnly({ JdbcMetadata: "Get JDBC metadata" }, { family: "database", nature: "reader" }),
  ...hopOnly(
    { SparkSql: "Spark SQL", TableCompare: "Table compare" },
    { family: "database", nature: RUNS_SQL },
  ),
];
