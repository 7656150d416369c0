"""The allowlist of procedures and functions for read-only queries, on either engine."""

import re


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.lower().split())


PROCEDURES = _names("""
    show_tables table_info show_connection db_version
    db.labels db.relationshipTypes db.propertyKeys
    db.schema.visualization db.schema.nodeTypeProperties db.schema.relTypeProperties
    db.index.fulltext.queryNodes db.index.fulltext.queryRelationships
    db.index.vector.queryNodes db.index.vector.queryRelationships
""")

# Left out on purpose: nextval and setseed change state; repeat, lpad and rpad build strings of any
# size; file and linenumber belong to LOAD CSV.
FUNCTIONS = _names("""
    avg collect count count_if max min percentileCont percentileDisc stDev stDevP sum

    all any none single exists isEmpty isNaN coalesce ifnull nullif greatest least

    id elementId label labels type keys properties nodes rels relationships length cost offset
    startNode endNode start_node end_node is_acyclic is_trail typeof valueType

    abs acos asin atan atan2 cbrt ceil ceiling cos cot degrees e even exp floor haversin ln log log2
    log10 pi pow radians rand random round sign sin sqrt tan

    btrim char_length character_length concat concat_ws contains ends_with initcap lcase left
    levenshtein lower ltrim normalize prefix regexp_extract regexp_extract_all regexp_full_match
    regexp_matches regexp_replace regexp_split_to_array replace reverse right rtrim size split
    split_part starts_with str_split string_split string_to_array substr substring suffix toLower
    toUpper trim ucase upper md5 sha256 hash

    head last tail range reduce cardinality element_at map map_extract map_keys map_values
    struct_extract struct_pack list_any_value list_append list_cat list_concat list_contains
    list_creation list_distinct list_element list_extract list_filter list_has list_has_all
    list_has_any list_indexof list_max list_min list_position list_prepend list_product list_reduce
    list_reverse list_reverse_sort list_slice list_sort list_sum list_to_string list_transform
    list_unique array_append array_concat array_contains array_extract array_has array_indexof
    array_position array_prepend array_slice

    cast string to_string to_bool to_date to_double to_float to_int32 to_int64 to_timestamp
    toBoolean toBooleanOrNull toBooleanList toFloat toFloatOrNull toFloatList
    toInteger toIntegerOrNull toIntegerList toString toStringOrNull toStringList

    date datetime localdatetime localtime time timestamp duration interval current_date
    current_timestamp century date_part datepart date_trunc datetrunc dayname monthname last_day
    make_date epoch_ms to_epoch_ms to_years to_months to_days to_hours to_minutes to_seconds
    datetime.fromEpoch datetime.fromEpochMillis duration.between duration.inDays duration.inMonths
    duration.inSeconds

    point point.distance point.withinBBox vector.similarity.cosine vector.similarity.euclidean
    randomUUID db.nameFromElementId
""") | {
    f"{kind}.{function}"
    for kind in ("date", "datetime", "localdatetime", "localtime", "time")
    for function in ("truncate", "realtime", "statement", "transaction")
}

# Only used for a clearer error message: the grammar already rejects these clauses.
NOT_READING = re.compile(
    "CREATE|INSERT|MERGE|SET|REMOVE|DELETE|DETACH|NODETACH|FOREACH|DROP|ALTER|RENAME|COMMENT|LOAD|COPY|"
    "EXPORT|IMPORT|INSTALL|UNINSTALL|UPDATE|FORCE|ATTACH|USE|BEGIN|COMMIT|ROLLBACK|CHECKPOINT|"
    "GRANT|DENY|REVOKE|START|STOP|TERMINATE|SHOW|EXPLAIN|PROFILE"
)
