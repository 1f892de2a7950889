import { Refusal } from "../../errors";
import type { Connection } from "../../formats/database/dialect";
import type { CopyContext, ServerCopy } from "../server-copy";
import { MysqlCopy } from "./mysql/copy";
import { PostgresCopy } from "./postgresql/copy";

export async function openServerCopy(connection: Connection, context: CopyContext): Promise<ServerCopy> {
  const { scratch } = context;
  const { dialect } = connection;
  if (scratch && scratch.dialect !== dialect)
    throw new Refusal(`The scratch database "${scratch.name}" must be a ${dialect.label} database too.`);
  return (dialect.syntax === "postgresql" ? PostgresCopy : MysqlCopy).open(connection, context);
}
