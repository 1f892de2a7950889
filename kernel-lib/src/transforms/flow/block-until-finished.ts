import type { Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { requireText } from "../options/settings";
import { dummy } from "./dummy";

export const blockUntilFinished: Transform = {
  ids: ["BlockUntilTransformsFinish"],
  configure(settings, context) {
    const awaits = settings.children("transforms/transform").map((element) => ({
      transform: requireText(element, "name", "Transform name"),
      copy: element.integer("CopyNr", 0),
    }));
    if (awaits.length === 0) throw new InspectorError("It names no transform to wait for.");
    return { ...dummy.configure(settings, context), awaits };
  },
};
