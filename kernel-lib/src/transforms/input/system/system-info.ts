import { availableParallelism, freemem, hostname, networkInterfaces, totalmem } from "node:os";
import type { ConfigureContext, RunContext, Transform } from "../../../engine/transform";
import { Refusal } from "../../../errors";
import type { ValueType } from "../../../values/field";
import { counterField } from "../../options/added-fields";
import { type AddedValue, addingValues } from "./added-values";
import { periodBoundary } from "./periods";

export const systemInfo: Transform = {
  ids: ["SystemInfo"],
  configure(settings, context) {
    const added = settings.children("fields/field").map((element): AddedValue => {
      const name = element.text("name") ?? "";
      const [type, value] = sourceOf(element.text("type")?.trim() ?? "", context);
      return { field: type === "Integer" ? counterField(name, context.environment) : { name, type }, value };
    });
    return addingValues(added, context);
  },
};

function sourceOf(code: string, context: ConfigureContext): [ValueType, AddedValue["value"]] {
  const constant = (
    type: ValueType,
    value: ReturnType<AddedValue["value"]>,
  ): [ValueType, AddedValue["value"]] => [type, () => value];
  const boundary = periodBoundary(code, context.environment);
  if (boundary) return ["Date", () => boundary(Date.now())];
  switch (code.toLowerCase()) {
    case "system date (variable)":
      return ["Date", () => new Date()];
    case "system date (fixed)":
    case "end date range":
      return ["Date", ({ shared }: RunContext) => shared("start date", () => new Date())];
    case "copy of transform":
      return ["Integer", ({ copy }) => BigInt(copy)];
    case "pipeline name":
      return constant("String", context.variables.get("Internal.Pipeline.Name") ?? null);
    case "pipeline file name":
      return constant(
        "String",
        context.resolvePath("${Internal.Pipeline.Filename.Directory}/${Internal.Pipeline.Filename.Name}"),
      );
    case "hostname":
    case "hostname real":
      return constant("String", hostname());
    case "ip address":
      return constant("String", ownAddress());
    case "current pid":
      return constant("Integer", BigInt(process.pid));
    case "available processors":
      return constant("Integer", BigInt(availableParallelism()));
    case "total physical memory size":
      return constant("Integer", BigInt(totalmem()));
    case "free physical memory size":
      return ["Integer", () => BigInt(freemem())];
    // No workflow runs around the pipeline, and so no action ran before it.
    case "workflow start date range":
    case "workflow end date range":
      return constant("Date", null);
    case "previous result log text":
      return constant("String", null);
    case "previous result result":
    case "previous result is stopped":
      return constant("Boolean", false);
  }
  if (code.startsWith("previous result ")) return constant("Integer", 0n);
  throw new Refusal(`The system information "${code}" is not supported.`);
}

function ownAddress(): string {
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return addresses.find(({ family, internal }) => family === "IPv4" && !internal)?.address ?? "127.0.0.1";
}
