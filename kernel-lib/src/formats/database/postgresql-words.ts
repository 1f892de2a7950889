/** The key words of SQL and PostgreSQL that keep their case as names in Hop, where others become lower case. */
export const WORDS_THAT_HOP_QUOTES: ReadonlySet<string> = new Set(
  `a abort abs absolute access action ada add admin after aggregate alias all allocate also alter always
  analyse analyze and any are array as asc asensitive assertion assignment asymmetric at atomic attribute
  attributes authorization avg backward before begin bernoulli between bigint binary bit bit_length bitvar
  blob boolean both breadth by c cache call called cardinality cascade cascaded case cast catalog
  catalog_name ceil ceiling chain char char_length character character_length character_set_catalog
  character_set_name character_set_schema characteristics characters check checked checkpoint class
  class_origin clob close cluster coalesce cobol collate collation collation_catalog collation_name
  collation_schema collect column column_name command_function command_function_code comment commit
  committed completion condition condition_number connect connection connection_name constraint
  constraint_catalog constraint_name constraint_schema constraints constructor contains continue
  conversion convert copy corr corresponding count covar_pop covar_samp create createdb createrole
  createuser cross csv cube cume_dist current current_date current_default_transform_group current_path
  current_role current_time current_timestamp current_transform_group_for_type current_user cursor
  cursor_name cycle data database date datetime_interval_code datetime_interval_precision day deallocate
  dec decimal declare default defaults deferrable deferred defined definer degree delete delimiter
  delimiters dense_rank depth deref derived desc describe descriptor destroy destructor deterministic
  diagnostics dictionary disable disconnect dispatch distinct do domain double drop dynamic
  dynamic_function dynamic_function_code each element else enable encoding encrypted end equals escape
  every except exception exclude excluding exclusive exec execute existing exists exp explain external
  extract false fetch filter final first float floor following for force foreign fortran forward found
  free freeze from full function fusion g general generated get global go goto grant granted greatest
  group grouping handler having header hierarchy hold host hour identity ignore ilike immediate immutable
  implementation implicit in including increment index indicator infix inherit inherits initialize
  initially inner inout input insensitive insert instance instantiable instead int integer intersect
  intersection interval into invoker is isnull isolation iterate join k key key_member key_type
  lancompiler language large last lateral leading least left length less level like limit listen ln load
  local localtime localtimestamp location locator lock login lower m map match matched max maxvalue member
  merge message_length message_octet_length message_text method min minute minvalue mod mode modifies
  modify module month more move multiset mumps name names national natural nchar nclob nesting new next no
  nocreatedb nocreaterole nocreateuser noinherit nologin none normalize normalized nosuperuser not nothing
  notify notnull nowait null nullable nullif nulls number numeric object octet_length octets of off offset
  oids old on only open operation operator option options or order ordering ordinality others out outer
  output over overlaps overlay overriding owner pad parameter parameter_mode parameter_name
  parameter_ordinal_position parameter_specific_catalog parameter_specific_name parameter_specific_schema
  parameters partial partition pascal password path percent_rank percentile_cont percentile_disc placing
  pli position postfix power preceding precision prefix preorder prepare prepared preserve primary prior
  privileges procedural procedure public quote range rank read reads real recheck recursive ref references
  referencing regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy
  reindex relative release rename repeatable replace reset restart restrict result return
  returned_cardinality returned_length returned_octet_length returned_sqlstate returns revoke right role
  rollback rollup routine routine_catalog routine_name routine_schema row row_count row_number rows rule
  savepoint scale schema schema_name scope scope_catalog scope_name scope_schema scroll search second
  section security select self sensitive sequence serializable server_name session session_user set setof
  sets share show similar simple size smallint some source space specific specific_name specifictype sql
  sqlcode sqlerror sqlexception sqlstate sqlwarning sqrt stable start state statement static statistics
  stddev_pop stddev_samp stdin stdout storage strict structure style subclass_origin sublist submultiset
  substring sum superuser symmetric sysid system system_user table table_name tablesample tablespace temp
  template temporary terminate than then ties time timestamp timezone_hour timezone_minute to toast
  top_level_count trailing transaction transaction_active transactions_committed transactions_rolled_back
  transform transforms translate translation treat trigger trigger_catalog trigger_name trigger_schema
  trim true truncate trusted type uescape unbounded uncommitted under unencrypted union unique unknown
  unlisten unnamed unnest until update upper usage user user_defined_type_catalog user_defined_type_code
  user_defined_type_name user_defined_type_schema using vacuum valid validator value values var_pop
  var_samp varchar variable varying verbose view volatile when whenever where width_bucket window with
  within without work write year zone`.split(/\s+/),
);
