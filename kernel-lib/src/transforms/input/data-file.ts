import { fromNothing } from "../../engine/passage";
import type { Transform } from "../../engine/transform";
import { filesOfData, openDataFile } from "../../formats/data-file/open";
import { DATA_FILE_TRANSFORM, type DataFileOptions } from "../../pipeline/data-file";
import { readingOf } from "../geo/vector-sources/vector-source";

/** Ours, not Hop's: the one transform of a data file that is opened without a pipeline. */
export const dataFile: Transform = {
  ids: [DATA_FILE_TRANSFORM],
  label: "Data file",
  family: "input",
  nature: "reader",
  passes: fromNothing,
  onHop: { refusal: "A data file is read by the built-in engine alone." },
  configure(settings, { resolvePath, environment }) {
    const path = resolvePath(settings.text("filename") ?? "");
    const options = JSON.parse(settings.text("options") ?? "{}") as DataFileOptions;
    return readingOf({
      files: () => filesOfData(path),
      describe: (firstRows) => openDataFile(path, options, environment.timeZone, firstRows),
    });
  },
};
