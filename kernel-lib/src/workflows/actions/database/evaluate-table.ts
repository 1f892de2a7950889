import { InspectorError } from "../../../errors";
import { quoteTable } from "../../../formats/database/names";
import { whyQueryWrites } from "../../../formats/database/writing-queries";
import { Variables } from "../../../pipeline/variables";
import { MemoryGuard } from "../../../system/memory-guard";
import { intOr, requireText } from "../../../transforms/options/settings";
import { hopDoes } from "../../../values/releases";
import type { Action } from "../../action";
import type { ResultRow } from "../../result";
import { queryResource, tableResource, useDatabase } from "./connections";

const CONDITIONS: Readonly<Record<string, (count: number, limit: number) => boolean>> = {
  rows_count_equal: (count, limit) => count === limit,
  rows_count_different: (count, limit) => count !== limit,
  rows_count_smaller: (count, limit) => count < limit,
  rows_count_smaller_equal: (count, limit) => count <= limit,
  rows_count_greater: (count, limit) => count > limit,
  rows_count_greater_equal: (count, limit) => count >= limit,
};

export const evaluateTable: Action = {
  ids: ["EVAL_TABLE_CONTENT"],
  label: "Evaluate rows number in a table",
  family: "database",
  shows: {
    Connection: "connection",
    Table: "tablename",
    SQL: "custom_sql",
    Condition: "success_condition",
    Limit: "limit",
  },
  nature: "reader",
  configure(settings, { variables, environment, connection: connectionNamed }) {
    const name = settings.text("connection");
    if (name && Variables.namesIn(name).length > 0 && hopDoes(environment, "literalCountConnection"))
      throw new InspectorError(
        `This release of Hop takes no variable here, and finds no connection ${name}.`,
      );
    const connection = connectionNamed(name);
    const holds =
      CONDITIONS[settings.text("success_condition")?.toLowerCase() ?? "rows_count_greater"] ??
      CONDITIONS.rows_count_equal;
    const limit = intOr(variables.resolve(settings.text("limit")), 0);
    const custom = settings.flag("is_custom_sql")
      ? requireText(settings, "custom_sql", "Custom SQL")
      : undefined;
    const table = (): string =>
      quoteTable(
        variables.resolve(settings.text("schemaname")),
        variables.resolve(requireText(settings, "tablename", "Table name")),
        connection,
      );
    const sql = custom
      ? settings.flag("is_usevars")
        ? variables.resolve(custom)
        : custom
      : `SELECT count(*) FROM ${table()}`;
    const writes = whyQueryWrites(sql, connection.dialect) !== undefined;
    const [clears, adds] = [settings.flag("clear_result_rows", true), settings.flag("add_rows_result")];
    return {
      effects: {
        reads: [queryResource(connection, sql)],
        writes: writes ? [tableResource(connection)] : [],
        gives: custom && (clears || adds) ? ["lines", "rows"] : ["lines"],
      },
      async run(result, run) {
        let count = (result.lines.Read = 0);
        const added: ResultRow[] = [];
        const guard = new MemoryGuard("the result rows");
        if (custom && clears) result.rows = [];
        await useDatabase(connection, writes ? "write" : "read", run, async (database) => {
          for await (const { fields, rows } of database.query(sql)) {
            if (rows.length > 0) count = custom ? count + rows.length : Number(rows[0][0]);
            for (const values of custom && adds ? rows : []) {
              guard.hold(values);
              added.push({ fields, values });
            }
          }
        });
        result.rows = result.rows.concat(added);
        result.lines.Read = count;
        result.end(holds(count, limit));
      },
    };
  },
};
