import type { Action } from "../../action";

export const success: Action = {
  ids: ["SUCCESS"],
  nature: "pure",
  configure: () => ({ run: (result) => result.end(true) }),
};

export const dummy: Action = { ...success, ids: ["DUMMY"], hasNoVerdict: true };
