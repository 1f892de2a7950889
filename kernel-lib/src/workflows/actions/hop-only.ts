// The actions that only a real Hop runs.
import { type DeclaredNature, mayWriteSince } from "../../engine/nature";
import type { Action } from "../action";

function hopOnly(ids: string, nature: DeclaredNature): Action[] {
  return ids.split(/\s+/).map((id) => ({ ids: [id], nature }));
}

export const hopOnlyActions: readonly Action[] = [
  ...hopOnly("JOIN EndRepeat DELETE_RESULT_FILENAMES SET_PASSWORD_ENCODER", "pure"),
  ...hopOnly(
    `ADD_RESULT_FILENAMES CHECK_FILES_LOCKED COLUMNS_EXIST DTD_VALIDATOR EVAL_FILES_METRICS FOLDER_IS_EMPTY
    FOLDERS_COMPARE MAIL_VALIDATOR NEO4J_CHECK_CONNECTIONS PGP_VERIFY_FILES PING TELNET WAIT_FOR_FILE WAIT_FOR_SQL
    WEBSERVICE_AVAILABLE XML_WELL_FORMED XSD_VALIDATOR DATABRICKS_JOB_WAIT`,
    "reader",
  ),
  ...hopOnly(
    `COPY_MOVE_RESULT_FILENAMES DOCUMENTATION DOS_UNIX_CONVERTER MSSQL_BULK_LOAD MYSQL_BULK_FILE MYSQL_BULK_LOAD
    PGP_DECRYPT_FILES PGP_ENCRYPT_FILES UNZIP WRITE_TO_FILE XSLT ZIP_FILE`,
    "writer",
  ),
  ...hopOnly("SHELL AS400Command", mayWriteSince("it runs commands")),
  ...hopOnly("MAIL SEND_NAGIOS_PASSIVE_CHECK SNMP_TRAP", mayWriteSince("it sends a message")),
  ...hopOnly(
    `CASSANDRA_EXEC_CQL DATABRICKS_JOB_RUN FTP FTP_DELETE FTP_PUT GET_POP HTTP MQL NEO4J_CONSTRAINT
    NEO4J_CYPHER_SCRIPT NEO4J_INDEX SFTP SFTPPUT SnowflakeWarehouseManager`,
    mayWriteSince("it calls a server"),
  ),
  {
    ids: ["Repeat"],
    nature: mayWriteSince("it runs another pipeline or workflow"),
    child(settings) {
      const file = settings.text("filename") ?? "";
      return { kind: /\.hwf$/i.test(file) ? "workflow" : "pipeline", file };
    },
  },
];
