export * from "../system/duckdb";
