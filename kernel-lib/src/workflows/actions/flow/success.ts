import type { Action } from "../../action";

export const success: Action = {
  ids: ["SUCCESS"],
  label: "Success",
  family: "success",
  nature: "pure",
  configure: () => ({ run: (result) => result.end(true) }),
};

export const dummy: Action = {
  ...success,
  ids: ["DUMMY"],
  label: "Dummy",
  family: "flow",
  hasNoVerdict: true,
};
