import { basename, dirname, join, relative } from "node:path";
import { InspectorError } from "../../../errors";
import type { XmlElement } from "../../../pipeline/xml";
import { makeFolder, move } from "../../../system/disk";
import { requireText } from "../../../transforms/options/settings";
import type { Action, ActionContext } from "../../action";
import type { ActionResult } from "../../result";
import {
  entriesIn,
  FileList,
  filesAt,
  kindOf,
  matcher,
  nowAs,
  removeOne,
  requireDestination,
  Tally,
} from "./local-files";

const UNIQUE_MASK = "ddMMyyyy_HHmmssSSS";
/** The settings for a date in the destination's name, and in that of a file that is moved aside. */
const STAMP_TAGS = {
  destination: ["SpecifyFormat", "date_time_format", "add_date", "add_time", "AddDateBeforeExtension"],
  aside: [
    "SpecifyMoveFormat",
    "moved_date_time_format",
    "add_moved_date",
    "add_moved_time",
    "AddMovedDateBeforeExtension",
  ],
};

export const moveFiles: Action = {
  ids: ["MOVE_FILES"],
  label: "Move files",
  family: "file",
  nature: "writer",
  configure(settings, context) {
    const list = new FileList(
      settings,
      context,
      ["source_filefolder", "destination_filefolder", "wildcard"],
      2,
    );
    const aside =
      settings.text("iffileexists") === "move_file"
        ? context.resolvePath(requireText(settings, "destinationFolder", "Destination folder"))
        : undefined;
    const isStamped = Object.values(STAMP_TAGS).some(([format, , date, time]) =>
      [format, date, time].some((tag) => settings.flag(tag)),
    );
    const isUnique = ["iffileexists", "ifmovedfileexists"].some(
      (tag) => settings.text(tag) === "unique_name",
    );
    return {
      effects: {
        reads: list.resources,
        writes: [...list.resources, ...(aside ? filesAt(aside) : [])],
        varies: isStamped || isUnique ? "clock" : undefined,
        takes: list.takes,
        gives: settings.flag("add_result_filesname") ? ["lines", "files"] : ["lines"],
      },
      async run(result) {
        if (aside && !kindOf(aside) && settings.flag("create_move_to_folder")) await makeFolder(aside);
        if (aside && kindOf(aside) !== "folder") throw new InspectorError(`There is no folder ${aside}.`);
        const tally = new Tally(settings, context.variables.resolve(settings.text("nr_errors_less_than")));
        const mover = new Mover(settings, context, result, tally, aside ?? "");
        for (const [from, to, wildcard] of list.lines(result)) {
          if (tally.isBroken) return tally.end(result, true);
          if (from && to)
            await tally.attempt(async () =>
              mover.moveAll(context.resolvePath(from), context.resolvePath(to), wildcard),
            );
        }
        result.lines.Written = tally.successes;
        tally.end(result);
      },
    };
  },
};

class Mover {
  constructor(
    private readonly settings: XmlElement,
    private readonly context: ActionContext,
    private readonly result: ActionResult,
    private readonly tally: Tally,
    /** Where a file goes whose destination is taken. */
    private readonly aside: string,
  ) {}

  async moveAll(source: string, destination: string, wildcard: string): Promise<void> {
    const { settings, tally } = this;
    const kind = kindOf(source);
    if (!kind) throw new InspectorError(`${source} does not exist.`);
    await requireDestination(destination, settings);
    const toFile = settings.flag("destination_is_a_file");
    const moveInto = (path: string, folder: string, name: string): Promise<boolean> =>
      tally.attempt(() => this.moveOne(path, join(folder, this.stamped(name, "destination"))));

    if (kind === "file") {
      const intoFolder = kindOf(destination) === "folder";
      if (!intoFolder && !toFile) return;
      const [folder, name] = intoFolder
        ? [destination, basename(source)]
        : [dirname(destination), basename(destination)];
      // Hop counts this failure twice.
      if (!(await moveInto(source, folder, name))) throw new InspectorError(tally.causes.at(-1));
      return;
    }
    if (toFile) throw new InspectorError(`The folder ${source} cannot be moved to a file.`);
    const [takes, isDeep] = [matcher(wildcard), settings.flag("include_subfolders")];
    for (const { path, name, isFolder } of await entriesIn(source, isDeep)) {
      if (tally.isBroken) return;
      const below = settings.flag("DoNotKeepFolderStructure") ? "" : relative(source, dirname(path));
      const isTaken = isFolder
        ? isDeep && !wildcard && settings.flag("move_empty_folders", true)
        : takes(name);
      if (isTaken) await moveInto(path, join(destination, below), name);
    }
  }

  private async moveOne(from: string, to: string): Promise<void> {
    const { settings } = this;
    const choice = kindOf(to) ? settings.text("iffileexists") : "overwrite_file";
    if (choice === "overwrite_file") await this.put(from, to);
    else if (choice === "unique_name")
      await this.put(from, join(dirname(to), this.stamped(basename(to), "aside", UNIQUE_MASK)));
    else if (choice === "delete_file") await (settings.flag("simulate") || removeOne(from));
    else if (choice === "move_file")
      return this.moveAside(from, join(this.aside, this.stamped(basename(to), "aside")));
    else if (choice === "fail") throw new InspectorError(`${to} exists already.`);
    else return;
    this.tally.successes++;
  }

  private async moveAside(from: string, to: string): Promise<void> {
    if (!kindOf(to)) return this.put(from, to);
    const choice = this.settings.text("ifmovedfileexists");
    if (choice === "fail") throw new InspectorError(`${to} exists already.`);
    if (choice !== "overwrite_file" && choice !== "unique_name") return;
    await this.put(from, choice === "unique_name" ? `${to}_${nowAs(UNIQUE_MASK, this.context)}` : to);
    this.tally.successes++;
  }

  private async put(from: string, to: string): Promise<void> {
    if (!this.settings.flag("simulate") && from !== to) {
      await makeFolder(dirname(to));
      await move(from, to);
    }
    if (this.settings.flag("add_result_filesname")) this.result.addFile(to, this.context);
  }

  private stamped(name: string, of: keyof typeof STAMP_TAGS, ownMask?: string): string {
    const { settings, context } = this;
    const [hasFormat, format, date, time, isBeforeExtension] = STAMP_TAGS[of];
    const mask = ownMask ?? (settings.flag(hasFormat) ? settings.text(format) : undefined);
    const part = (tag: string, usual: string): string =>
      settings.flag(tag) ? `_${nowAs(usual, context)}` : "";
    const stamp = mask ? nowAs(mask, context) : part(date, "yyyyMMdd") + part(time, "HHmmssSSS");
    const at = settings.flag(isBeforeExtension) && name.includes(".") ? name.lastIndexOf(".") : name.length;
    return name.slice(0, at) + stamp + name.slice(at);
  }
}
