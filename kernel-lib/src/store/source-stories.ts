import { countLabel } from "../protocol/labels";
import type { LayerInfo } from "../protocol/result";
import type { TransformPrint } from "./manifest";
import { HOME } from "./source-files";

const MOST_GUESSES_TOLD = 3;

/** How a transform's sources were found. */
export interface SourceStory extends Pick<TransformPrint, "name" | "searches" | "foundNoFile"> {
  readonly children?: readonly (readonly SourceStory[])[];
}

/** What a layer says about the sources of the transforms that it follows from. */
export function sourceTraits(stories: readonly SourceStory[]): Pick<LayerInfo, "notes" | "withoutFile"> {
  const flat = (story: SourceStory): SourceStory[] => [story, ...(story.children ?? []).flat().flatMap(flat)];
  const all = stories.filter((story) => story.searches ?? story.foundNoFile ?? story.children).flatMap(flat);
  const withoutFile = [...new Set(all.flatMap(({ name, foundNoFile }) => (foundNoFile ? name : [])))];
  return { notes: [...new Set(all.flatMap(guessNotes))], ...(withoutFile.length > 0 && { withoutFile }) };
}

function guessNotes({ name, searches = [] }: SourceStory): string[] {
  const inProject = (path: string): string => path.replace(`${HOME}/`, "");
  const notes = searches.flatMap(({ written, found }) => {
    const place = found === HOME ? "the project's folder" : `the project's ${inProject(found ?? "")}`;
    return found ? `"${name}" reads ${place} in place of ${inProject(written)}, which is not here.` : [];
  });
  const more = notes.splice(MOST_GUESSES_TOLD).length;
  return more > 0 ? [...notes, `"${name}" reads ${countLabel(more, "more file")} in that way.`] : notes;
}
