import { parentPort, workerData } from "node:worker_threads";
import { CellCompiler } from "./cell-compiler";
import type { CompilerReply, CompilerRequest, CompilerThreadData } from "./compiler";

const port = parentPort!;
const compiler = new CellCompiler((workerData as CompilerThreadData).globalNames);

function answer({ method, args }: CompilerRequest): CompilerReply {
  try {
    return { result: Reflect.apply(compiler[method], compiler, args) };
  } catch (error) {
    return { error: error as Error };
  }
}

port.on("message", (request: CompilerRequest) => port.postMessage(answer(request)));
