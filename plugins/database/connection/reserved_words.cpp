#include "connection/reserved_words.h"

#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

// Each word stands between blanks. The lists are wider than today's servers need, but a quoted name keeps its case, so
// a flow depends on exactly which names are quoted.

/// Shared by PostgreSQL, SQL Server, DB2 and Teradata.
constexpr std::string_view standard =
    " add admin after aggregate all alter and any as asc at authorization before begin between binary blob both by "
    "call case cast char character check class clob close collation column commit constraint constructor contains "
    "continue create cross cube current current_date current_time current_timestamp cursor cycle database date day "
    "deallocate dec decimal declare default deferred delete desc deterministic distinct domain double drop dynamic "
    "each else end equals escape except exec execute exists external fetch first float for foreign found from full "
    "function grant group grouping having hour identity immediate in index inner inout input insert int integer "
    "intersect interval into is iterate join key language large leading left like limit local locator map minute "
    "modifies modify month natural new next no none not null numeric object of off old on only open option or order "
    "out outer output parameter precision prepare preserve primary privileges procedure public reads real recursive "
    "references referencing relative result return returns revoke right role rollback rollup row rows scroll second "
    "select session set sets smallint some specific sql sqlexception sqlwarning start statement table temporary "
    "terminate then time timestamp timezone_hour timezone_minute to trailing transaction trigger true union unique "
    "update user using value values varchar varying view when where with without work year zone ";

constexpr std::string_view postgresql =
    " a abort abs absolute access action ada alias allocate also always analyse analyze are array asensitive "
    "assertion assignment asymmetric atomic attribute attributes avg backward bernoulli bigint bit bit_length "
    "bitvar boolean breadth c cache called cardinality cascade cascaded catalog catalog_name ceil ceiling chain "
    "char_length character_length character_set_catalog character_set_name character_set_schema characteristics "
    "characters checked checkpoint class_origin cluster coalesce cobol collate collation_catalog collation_name "
    "collation_schema collect column_name command_function command_function_code comment committed completion "
    "condition condition_number connect connection connection_name constraint_catalog constraint_name "
    "constraint_schema constraints conversion convert copy corr corresponding count covar_pop covar_samp createdb "
    "createrole createuser csv cume_dist current_default_transform_group current_path current_role "
    "current_transform_group_for_type current_user cursor_name data datetime_interval_code "
    "datetime_interval_precision defaults deferrable defined definer degree delimiter delimiters dense_rank depth "
    "deref derived describe descriptor destroy destructor diagnostics dictionary disable disconnect dispatch do "
    "dynamic_function dynamic_function_code element enable encoding encrypted end-exec every exception exclude "
    "excluding exclusive existing exp explain extract false filter final floor following force fortran forward free "
    "freeze fusion g general generated get global go goto granted greatest handler header hierarchy hold host "
    "ignore ilike immutable implementation implicit including increment indicator infix inherit inherits initialize "
    "initially insensitive instance instantiable instead intersection invoker isnull isolation k key_member "
    "key_type lancompiler last lateral least length less level listen ln load localtime localtimestamp location "
    "lock login lower m match matched max maxvalue member merge message_length message_octet_length message_text "
    "method min minvalue mod mode module more move multiset mumps name names national nchar nclob nesting "
    "nocreatedb nocreaterole nocreateuser noinherit nologin normalize normalized nosuperuser nothing notify notnull "
    "nowait nullable nullif nulls number octet_length octets offset oids operation operator options ordering "
    "ordinality others over overlaps overlay overriding owner pad parameter_mode parameter_name "
    "parameter_ordinal_position parameter_specific_catalog parameter_specific_name parameter_specific_schema "
    "parameters partial partition pascal password path percent_rank percentile_cont percentile_disc placing pli "
    "position postfix power preceding prefix preorder prepared prior procedural quote range rank read recheck ref "
    "regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy reindex release "
    "rename repeatable replace reset restart restrict returned_cardinality returned_length returned_octet_length "
    "returned_sqlstate routine routine_catalog routine_name routine_schema row_count row_number rule savepoint "
    "scale schema schema_name scope scope_catalog scope_name scope_schema search section security self sensitive "
    "sequence serializable server_name session_user setof share show similar simple size source space specific_name "
    "specifictype sqlcode sqlerror sqlstate sqrt stable state static statistics stddev_pop stddev_samp stdin stdout "
    "storage strict structure style subclass_origin sublist submultiset substring sum superuser symmetric sysid "
    "system system_user table_name tablesample tablespace temp template than ties toast top_level_count "
    "transaction_active transactions_committed transactions_rolled_back transform transforms translate translation "
    "treat trigger_catalog trigger_name trigger_schema trim truncate trusted type uescape unbounded uncommitted "
    "under unencrypted unknown unlisten unnamed unnest until upper usage user_defined_type_catalog "
    "user_defined_type_code user_defined_type_name user_defined_type_schema vacuum valid validator var_pop var_samp "
    "variable verbose volatile whenever width_bucket window within write ";

constexpr std::string_view sql_server =
    " absolute action alias allocate are array assertion backup bit boolean breadth break browse bulk cascade "
    "cascaded catalog checkpoint clustered coalesce collate completion compute connect connection constraints "
    "containstable convert corresponding current_path current_role current_user data dbcc deferrable deny depth "
    "deref describe descriptor destroy destructor diagnostics dictionary disconnect disk distributed dummy dump "
    "end-exec errlvl every exception exit false file fillfactor free freetext freetexttable general get global go "
    "goto holdlock host identity_insert identitycol if ignore indicator initialize initially isolation kill last "
    "lateral less level lineno load localtime localtimestamp match module names national nchar nclob nocheck "
    "nonclustered nullif offsets opendatasource openquery openrowset openxml operation ordinality over pad "
    "parameters partial path percent plan postfix prefix preorder print prior proc raiserror read readtext "
    "reconfigure ref replication restore restrict routine rowcount rowguidcol rule save savepoint schema scope "
    "search section sequence session_user setuser shutdown size space specifictype sqlstate state static statistics "
    "structure system_user textsize than top tran translation treat truncate tsequal under unknown unnest "
    "updatetext usage use variable waitfor whenever while write writetext ";

constexpr std::string_view db2 =
    " absolute action alias allocate allow application are array assertion associate asutime audit aux auxiliary bit "
    "boolean breadth bufferpool cache called capture cardinality cascade cascaded catalog ccsid cluster collate "
    "collection collid comment completion concat condition connect connection constraints corresponding count "
    "count_big current_lc_ctype current_path current_role current_server current_timezone current_user data days "
    "db2general db2genrl db2sql dbinfo defaults deferrable definition depth deref describe descriptor destroy "
    "destructor diagnostics dictionary disallow disconnect do dsnhattr dssize editproc elseif encoding end-exec "
    "end-exec1 erase every exception excluding exit false fenced fieldproc file final free general generated get "
    "global go goto graphic handler hold host hours if ignore including increment indicator inherit initialize "
    "initially insensitive integrity isobid isolation jar java label last lateral lc_ctype leave less level "
    "linktype locale localtime localtimestamp locators lock lockmax locksize long loop match maxvalue microsecond "
    "microseconds minutes minvalue mode module months names national nchar nclob new_table nocache nocycle nodename "
    "nodenumber nomaxvalue nominvalue noorder nulls numparts obid old_table operation optimization optimize "
    "ordinality overriding package pad parameters part partial partition path piecesize plan position postfix "
    "prefix preorder prior priqty program psid queryno read recovery ref release rename repeat reset resignal "
    "restart restrict result_set_locator routine rrn run savepoint schema scope scratchpad search seconds secqty "
    "section security sensitive sequence session_user signal simple size source space specifictype sqlid sqlstate "
    "standard state static stay stogroup stores structure style subpages substring synonym sysfun sysibm sysproc "
    "system system_user tablespace than translation treat trim type under undo unknown unnest until usage validproc "
    "variable variant vcat volumes whenever while wlm write years ";

constexpr std::string_view teradata =
    " abort abortsession abs access_lock account acos acosh add_months amp ansidate arglparen asin asinh atan atan2 "
    "atanh atomic ave average avg bigint bt but byte byteint bytes case_n casespecific cd char2hexint char_length "
    "character_length characters chars checkpoint cluster cm coalesce collect comment compress consume "
    "convert_table_header corr cos cosh count covar_pop covar_samp cs csum ct cv datablocksize dateform degrees del "
    "diagnostic disabled do dual dump echo elseif enabled eq error errorfiles errortables et exit exp explain "
    "extract fallback fastexport format freespace ge generated give graphic gt handler hash hashamp hashbakamp "
    "hashbucket hashrow help if inconsistent initiate ins instance instead integerdate jar journal kurtosis le "
    "leave ln loading lock locking log logging logon long loop lower lt macro mavg max maximum mcharacters mdiff "
    "merge method min mindex minimum minus mlinreg mload mod mode monitor monresource monsession msubstr msum "
    "multiset named ne new_table nowait nullif nullifzero objects octet_length old_table ordering over overlaps "
    "override password percent percent_rank perm permanent position profile protection qualified qualify quantile "
    "queue radians random range_n rank regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx "
    "regr_sxy regr_syy release rename repeat replace replcontrol replication request restart restore resume ret "
    "retrieve revalidate rights rollforward row_number rowid sample sampleid sel setresrate setsessrate show sin "
    "sinh skew soundex spool sqltext sqrt ss startup statistics stddev_pop stddev_samp stepinfo string_cs "
    "subscriber substr substring sum summary suspend tan tanh tbl_cs threshold title top trace transform translate "
    "translate_chk trim type uc udtcastas udtcastlparen udtmethod udttype udtusage uescape undefined undo until upd "
    "upper uppercase var_pop var_samp varbyte vargraphic volatile while width_bucket zeroifnull ";

constexpr std::string_view mysql =
    " add all alter analyze and as asc asensitive before between bigint binary blob both by call cascade case change "
    "char character check collate column condition connection constraint continue convert create cross current_date "
    "current_time current_timestamp current_user cursor database databases day_hour day_microsecond day_minute "
    "day_second dec decimal declare default delayed delete desc describe deterministic distinct distinctrow div "
    "double drop dual each else elseif enclosed escaped exists exit explain false fetch float for force foreign "
    "from fulltext goto grant group having high_priority hour_microsecond hour_minute hour_second if ignore in "
    "index infile inner inout insensitive insert int integer interval into is iterate join key keys kill leading "
    "leave left like limit lines load localtime localtimestamp locate lock long longblob longtext loop low_priority "
    "match mediumblob mediumint mediumtext middleint minute_microsecond minute_second mod modifies natural "
    "no_write_to_binlog not null numeric on optimize option optionally or order out outer outfile position "
    "precision primary procedure purge read reads real references regexp rename repeat replace require restrict "
    "return revoke right rlike schema schemas second_microsecond select sensitive separator set show smallint "
    "soname spatial specific sql sql_big_result sql_calc_found_rows sql_small_result sqlexception sqlstate "
    "sqlwarning ssl starting straight_join table terminated then tinyblob tinyint tinytext to trailing trigger true "
    "undo union unique unlock unsigned update usage use using utc_date utc_time utc_timestamp values varbinary "
    "varchar varcharacter varying when where while with write xor year_month zerofill ";

constexpr std::string_view oracle =
    " access add all alter and any arraylen as asc audit between by char check cluster column comment compress "
    "connect create current date decimal default delete desc distinct drop else exclusive exists file float for "
    "from grant group having identified immediate in increment index initial insert integer intersect into is level "
    "like lock long maxextents minus mode modify noaudit nocompress not notfound nowait null number of offline on "
    "online option or order pctfree prior privileges public raw rename resource revoke row rowid rowlabel rownum "
    "rows select session set share size smallint sqlbuf start successful synonym sysdate table then to trigger uid "
    "union unique update user validate values varchar varchar2 view whenever where with ";

}

bool is_reserved(std::string_view name, Family family) {
  if (name.find(' ') != std::string_view::npos) return false;
  const std::string word = " " + lower_ascii(name) + " ";
  const auto in = [&](std::string_view words) { return words.find(word) != std::string_view::npos; };
  switch (family) {
    case Family::PostgreSql: return in(standard) || in(postgresql);
    case Family::SqlServer: return in(standard) || in(sql_server);
    case Family::Db2: return in(standard) || in(db2);
    case Family::Teradata: return in(standard) || in(teradata);
    case Family::MySql: return in(mysql);
    case Family::Oracle: return in(oracle);
    default: return false;
  }
}

}
