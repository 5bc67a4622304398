package proxy

import "slices"

// effect is what one SQL statement does.
type effect struct {
	kind              Kind
	opens, commits    bool // a transaction
	undoes            bool // the writes since a savepoint
	storage           storage
	changes, mentions []string
}

// storage is whether a statement changes data.
type storage int

const (
	noStorage   storage = iota
	countedRows         // its reply says how many rows it changed
	uncounted           // it may change data without saying so, as a function can
)

var (
	queryVerbs  = wordSet("select with values table show describe desc")
	writeVerbs  = wordSet("insert update delete merge replace truncate")
	optionVerbs = wordSet("set reset use savepoint release discard listen unlisten")
	rowVerbs    = wordSet("insert update delete merge replace")

	// These may take a lock or change the session, but no data.
	sessionVerbs     = wordSet("close declare fetch move lock unlock notify flush")
	sessionFunctions = wordSet(`set_config pg_notify pg_sleep sleep nextval currval lastval txid_current
		pg_advisory_lock pg_advisory_lock_shared pg_advisory_xact_lock pg_advisory_xact_lock_shared
		pg_try_advisory_lock pg_try_advisory_xact_lock pg_advisory_unlock pg_advisory_unlock_shared pg_advisory_unlock_all
		get_lock release_lock release_all_locks`)

	// beforeTable is the words that a table's name follows, and tableModifiers those that may come between.
	beforeTable    = wordSet("from join into update using truncate table")
	tableModifiers = wordSet("only ignore low_priority lateral table")
	// notAVerbAfter tells FOR UPDATE, DO UPDATE and KEY UPDATE from an UPDATE statement.
	notAVerbAfter = wordSet("for do key")

	// harmless is the words that may come before a bracket without running the user's own code or taking a lock.
	harmless = wordSet(`
		select from where and or not in exists any all some on using join as values value set by having when then else
		case between like ilike is over filter group within distinct union intersect except limit offset lateral row array
		returning conflict key index partition materialized cast convert interval match against
		count sum min max avg bool_and bool_or array_agg string_agg group_concat row_number rank dense_rank
		coalesce nullif ifnull isnull if greatest least abs round floor ceil ceiling mod rand random
		lower upper length char_length concat concat_ws substring substr trim replace left right md5 hex unhex
		now current_timestamp clock_timestamp utc_timestamp unix_timestamp from_unixtime curdate date date_add date_sub
		date_trunc date_format extract to_char to_timestamp timestampdiff make_interval
		uuid gen_random_uuid uuid_to_bin bin_to_uuid unnest generate_series cardinality array_length
		to_json to_jsonb row_to_json json_agg jsonb_agg json_build_object jsonb_build_object json_build_array jsonb_set
		json_object json_array json_arrayagg json_extract json_unquote json_contains json_set
		version database current_database current_schema current_setting connection_id pg_backend_pid
		last_insert_id row_count found_rows`)
)

// effectOf errs towards a Write of unknown tables. It cannot see through a view or a trigger.
func effectOf(statement []token) effect {
	has := func(word string) bool {
		return slices.ContainsFunc(statement, func(t token) bool { return t.is(word) })
	}
	noTables := []string{}
	functions := unknownFunctions(statement)

	switch verb := statement[0].word; {
	case verb == "begin" && !has("atomic"), verb == "start" && has("transaction"):
		return effect{kind: Begin, opens: true, mentions: noTables}
	case verb == "commit", verb == "end":
		return effect{kind: End, commits: true, mentions: noTables}
	case verb == "rollback" && !has("to"), verb == "abort":
		return effect{kind: End, mentions: noTables}
	case verb == "rollback":
		return effect{kind: Write, undoes: true}
	case optionVerbs[verb] && !has("select") && len(functions) == 0:
		return effect{kind: Begin, mentions: noTables}
	case !queryVerbs[verb] && !writeVerbs[verb] && !statement[0].is("("), len(functions) > 0:
		return effect{kind: Write, storage: storageOf(statement, functions)}
	case writeVerbs[verb] || writesOrLocks(statement):
		return effect{kind: Write, storage: storageOf(statement, nil), changes: tablesIn(statement), mentions: namesIn(statement)}
	}
	return effect{kind: Read, mentions: namesIn(statement)}
}

// storageOf takes a Write, and the unknown functions that it calls.
func storageOf(statement []token, functions []string) storage {
	verb := statement[0].word
	mayStore := func(function string) bool { return !sessionFunctions[function] }
	isQuery := queryVerbs[verb] || optionVerbs[verb] || statement[0].is("(")
	switch {
	case rowVerbs[verb]:
		return countedRows
	case sessionVerbs[verb], isQuery && !hasWritingPart(statement) && !slices.ContainsFunc(functions, mayStore):
		return noStorage
	}
	return uncounted
}

// hasWritingPart finds a writing CTE, and SELECT INTO.
func hasWritingPart(query []token) bool {
	for i, t := range query {
		isUpdate := t.is("update") && !notAVerbAfter[tokenAt(query, i-1).word]
		if isUpdate || t.is("into") || t.is("delete") {
			return true
		}
	}
	return false
}

// writesOrLocks finds a writing CTE, SELECT INTO, FOR UPDATE, FOR SHARE and LOCK IN SHARE MODE.
func writesOrLocks(query []token) bool {
	for i, t := range query {
		before := tokenAt(query, i-1)
		sharesLock := t.is("share") && (before.is("for") || before.is("key") || before.is("in"))
		if sharesLock || t.is("into") || t.is("update") || t.is("delete") {
			return true
		}
	}
	return false
}

func unknownFunctions(statement []token) (names []string) {
	for i, t := range statement {
		if !t.isName() || harmless[t.word] || !tokenAt(statement, i+1).is("(") {
			continue
		}
		start := i
		for tokenAt(statement, start-1).is(".") {
			start -= 2
		}
		// These bring a list of columns or the size of a type.
		before := tokenAt(statement, start-1)
		if !before.is("into") && !before.is("as") && !before.is(":") && !before.is("with") {
			names = append(names, t.word)
		}
	}
	return names
}

// tablesIn lists a statement's tables without their schemas. It does not tell
// those that a write only reads from those that it changes or locks.
func tablesIn(statement []token) (tables []string) {
	for i, t := range statement {
		if t.kind != wordToken || !beforeTable[t.word] {
			continue
		}
		if t.is("update") && notAVerbAfter[tokenAt(statement, i-1).word] {
			continue
		}
		tables = append(tables, tableList(statement, i+1)...)
	}
	return sortedSet(tables)
}

// tableList reads "a, shop.b AS x, c y" from a position.
func tableList(statement []token, i int) (tables []string) {
	for {
		for tokenAt(statement, i).kind == wordToken && tableModifiers[statement[i].word] {
			i++
		}
		for tokenAt(statement, i+1).is(".") {
			i += 2
		}
		if !tokenAt(statement, i).isName() {
			return tables
		}
		tables = append(tables, statement[i].word)
		i++
		if tokenAt(statement, i).is("as") {
			i++
		}
		if tokenAt(statement, i).isName() {
			i++
		}
		if !tokenAt(statement, i).is(",") {
			return tables
		}
		i++
	}
}

func namesIn(statement []token) []string {
	names := []string{}
	for i, t := range statement {
		if t.isName() && !tokenAt(statement, i+1).is("by") { // ORDER BY names no table of orders
			names = append(names, t.word)
		}
	}
	return sortedSet(names)
}

// tokenAt returns a blank for a position outside the statement.
func tokenAt(statement []token, i int) token {
	if i < 0 || i >= len(statement) {
		return token{kind: blankToken}
	}
	return statement[i]
}

func sortedSet(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}
