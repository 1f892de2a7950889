import { Refusal } from "../../errors";
import type { Connection } from "../../formats/database/dialect";
import type { CopyContext, ServerCopy } from "../server-copy";
import { wayToScratch } from "./messages";
import { PostgresCopy } from "./postgresql/copy";

export async function openServerCopy(connection: Connection, context: CopyContext): Promise<ServerCopy> {
  const { scratch } = context;
  const { dialect } = connection;
  if (scratch && scratch.dialect !== dialect)
    throw new Refusal(`The scratch database "${scratch.name}" must be a ${dialect.label} database too.`);
  if (dialect.syntax === "postgresql") return PostgresCopy.open(connection, context);
  throw new Refusal(`A rehearsal cannot write to ${dialect.label} yet. ${wayToScratch(connection)}`);
}
