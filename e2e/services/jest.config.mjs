import unitTests from "../../jest.config.mjs";

export default {
  ...unitTests,
  rootDir: "../..",
  roots: ["e2e/services"],
  testTimeout: 600_000,
  maxWorkers: 1,
};
