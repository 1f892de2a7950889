/** The extensions that a copy can have. None of them reaches a file or another server. */
export const EXTENSIONS = [
  ...["postgis", "bloom", "btree_gin", "btree_gist", "citext", "cube", "dict_int", "earthdistance"],
  ...["fuzzystrmatch", "hstore", "intarray", "isn", "ltree", "moddatetime", "pg_trgm", "pgcrypto", "seg"],
  ...["tablefunc", "tsm_system_rows", "tsm_system_time", "unaccent", "uuid-ossp"],
];
