// The actions that only a real Hop runs.
import { type DeclaredNature, mayWriteSince } from "../../engine/transform";
import type { Action } from "../action";

/** `labels` has Hop's name for each id. */
function hopOnly(labels: Record<string, string>, family: Action["family"], nature: DeclaredNature): Action[] {
  return Object.entries(labels).map(([id, label]) => ({ ids: [id], label, family, nature }));
}

export const hopOnlyActions: readonly Action[] = [
  ...hopOnly(
    {
      JOIN: "Join",
      EndRepeat: "End repeat",
      DELETE_RESULT_FILENAMES: "Delete filenames from result",
      SET_PASSWORD_ENCODER: "Set password encoder",
    },
    "flow",
    "pure",
  ),
  ...hopOnly(
    {
      ADD_RESULT_FILENAMES: "Add filenames to result",
      CHECK_FILES_LOCKED: "Check files locked",
      COLUMNS_EXIST: "Columns exist in a table",
      DTD_VALIDATOR: "DTD validator",
      EVAL_FILES_METRICS: "Evaluate files metrics",
      FOLDER_IS_EMPTY: "Check if a folder is empty",
      FOLDERS_COMPARE: "Compare folders",
      MAIL_VALIDATOR: "Mail validator",
      NEO4J_CHECK_CONNECTIONS: "Check Neo4j connections",
      PGP_VERIFY_FILES: "Verify file signature with PGP",
      PING: "Ping a host",
      TELNET: "Telnet a host",
      WAIT_FOR_FILE: "Wait for file",
      WAIT_FOR_SQL: "Wait for SQL",
      WEBSERVICE_AVAILABLE: "Check webservice availability",
      XML_WELL_FORMED: "Check if XML file is well formed",
      XSD_VALIDATOR: "XSD validator",
      DATABRICKS_JOB_WAIT: "Databricks job wait",
    },
    "filter",
    "reader",
  ),
  ...hopOnly(
    {
      COPY_MOVE_RESULT_FILENAMES: "Process result filenames",
      DOCUMENTATION: "Build documentation",
      DOS_UNIX_CONVERTER: "Convert file between Windows and Unix",
      MSSQL_BULK_LOAD: "Bulk load into MSSQL",
      MYSQL_BULK_FILE: "Bulk load from MySQL into file",
      MYSQL_BULK_LOAD: "Bulk load into MySQL",
      PGP_DECRYPT_FILES: "Decrypt files with PGP",
      PGP_ENCRYPT_FILES: "Encrypt files with PGP",
      UNZIP: "Unzip file",
      WRITE_TO_FILE: "Write to file",
      XSLT: "XSL pipeline",
      ZIP_FILE: "Zip file",
    },
    "file",
    "writer",
  ),
  ...hopOnly({ SHELL: "Shell", AS400Command: "AS/400 command" }, "script", mayWriteSince("it runs commands")),
  ...hopOnly(
    { MAIL: "Mail", SEND_NAGIOS_PASSIVE_CHECK: "Send Nagios passive check", SNMP_TRAP: "Send SNMP trap" },
    "service",
    mayWriteSince("it sends a message"),
  ).map((action) => ({ ...action, onlyTells: true })),
  ...hopOnly(
    {
      CASSANDRA_EXEC_CQL: "Cassandra execute CQL",
      DATABRICKS_JOB_RUN: "Databricks job run",
      FTP: "Get a file with FTP",
      FTP_DELETE: "FTP delete",
      FTP_PUT: "Put a file with FTP",
      GET_POP: "Get mails (POP3/IMAP)",
      HTTP: "HTTP",
      MQL: "MongoDB QL",
      NEO4J_CONSTRAINT: "Neo4j constraint",
      NEO4J_CYPHER_SCRIPT: "Neo4j Cypher script",
      NEO4J_INDEX: "Neo4j index",
      SFTP: "Get a file with SFTP",
      SFTPPUT: "Put a file with SFTP",
      SnowflakeWarehouseManager: "Snowflake warehouse manager",
    },
    "service",
    mayWriteSince("it calls a server"),
  ),
  {
    ids: ["Repeat"],
    label: "Repeat",
    family: "pipeline",
    nature: mayWriteSince("it runs another pipeline or workflow"),
    child(settings) {
      const file = settings.text("filename") ?? "";
      return { kind: /\.hwf$/i.test(file) ? "workflow" : "pipeline", file };
    },
  },
];
