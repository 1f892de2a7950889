import type { Command } from "commander";
import { UsageError } from "../errors";
import { dataFormatOf } from "../pipeline/data-file";
import { layerLines } from "../protocol/plain-text";
import { sqlIn, type SqlTable } from "../session/analyses/sql";
import { currentSurroundings, sourceFor } from "../session/pipelines/pipeline-source";
import { type CommandContext, load } from "./context";
import { collect, type CommonOptions, withDataOptions, withOutputOptions } from "./options";

export function addSqlCommand(program: Command, context: CommandContext): void {
  const { terminal, session } = context;
  const command = program
    .command("sql <query>")
    .description("Run DuckDB's SQL over data files and caches. It reads nothing else, and writes nothing.");
  withDataOptions(withOutputOptions(command))
    .option(
      "--table <name=source>",
      "a data file or a cache's id, by the name that the query has for it; repeat it for more",
      collect,
    )
    .option("--time-zone <zone>", "such as Europe/Zurich (default: the first table's)")
    .action(async (text: string, options: CommonOptions & { table?: string[] }) => {
      const tables: [string, SqlTable][] = [];
      for (const assignment of options.table ?? []) {
        const [name, source] = assignment.split(/=(.*)/s);
        if (!name || !source) throw new UsageError("Write --table as NAME=FILE or NAME=CACHE.");
        if (tables.some(([other]) => other.toLowerCase() === name.toLowerCase()))
          throw new UsageError(`--table names "${name}" twice.`);
        tables.push([name, dataFormatOf(source) ? await load(context, source, options) : source]);
      }
      const timeZone =
        options.timeZone && sourceFor("", { timeZone: options.timeZone }, currentSurroundings()).timeZone;
      const layer = await sqlIn(session, () => ({ text, values: [], tables }), timeZone);
      await terminal.printRows([layer], options.format);
      terminal.status(layerLines(layer.info));
    });
}
