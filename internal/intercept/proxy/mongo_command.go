package proxy

import (
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// The names of commands, in lower case.
var (
	// mongoHousekeeping always passes. It has every command that can carry one of the server's own passwords.
	mongoHousekeeping = wordSet(`hello ismaster ping buildinfo endsessions killcursors
		saslstart saslcontinue authenticate getnonce logout createuser updateuser`)
	mongoReads  = wordSet("find aggregate count distinct getmore listcollections listindexes listdatabases")
	mongoWrites = wordSet("insert update delete findandmodify")
)

var (
	// mongoArguments is the fields that are shown without their names, as a shell's methods take them.
	mongoArguments = wordSet("filter query update pipeline documents updates deletes")
	// mongoNoise is the fields that are not shown.
	mongoNoise = wordSet(`lsid txnNumber autocommit startTransaction readConcern writeConcern recoveryToken ordered cursor
		singleBatch batchSize maxTimeMS comment apiVersion apiStrict apiDeprecationErrors`)
	// mongoOtherCollections is the stages with which a pipeline reaches beyond its own collection.
	mongoOtherCollections = wordSet("$lookup $graphLookup $unionWith")
)

// mongoCommand returns nil for a message that always passes.
func mongoCommand(message mongoMessage) *Command {
	fields := elements(message.body)
	if message.opCode != opMsg || len(fields) == 0 {
		return nil
	}
	name := strings.ToLower(fields[0].name)
	if mongoHousekeeping[name] {
		return nil
	}
	collection, named := fields[0].value.StringValueOK()
	if name == "getmore" {
		collection, named = field(message.body, "collection").StringValueOK()
	}

	call := fields[0].name
	if named {
		call = collection + "." + call
	}
	command := &Command{
		Transaction: mongoTransaction(message.body),
		Kind:        Write,
		Text:        oneLine(call+"("+mongoArgumentList(message, bsonText)+")", commandLength),
		Shape:       call + "(" + mongoArgumentList(message, bsonShape) + ")",
	}

	pipeline := field(message.body, "pipeline")
	switch {
	case name == "committransaction", name == "aborttransaction":
		command.Kind, command.Mentions = End, []string{}
	case mongoWrites[name] && named:
		command.Changes, command.Mentions = []string{collection}, []string{collection}
	case mongoReads[name] && !hasKey(pipeline, wordSet("$out $merge"), 0):
		command.Kind = Read
		if named && !hasKey(pipeline, mongoOtherCollections, 0) {
			command.Mentions = []string{collection}
		}
	}
	command.Stores = command.Kind == Write
	return command
}

// mongoTransaction makes a number of the session and its txnNumber, since a transaction may use several connections.
func mongoTransaction(body bson.Raw) int64 {
	// A retryable write has a txnNumber too, but no autocommit.
	if field(body, "autocommit").IsZero() {
		return 0
	}
	hash := fnv.New64a()
	hash.Write(field(body, "lsid").Value)
	hash.Write(field(body, "txnNumber").Value)
	const aboveCounted = 1 << 62 // apart from the other protocols' numbers, which count from 1
	return int64(hash.Sum64()>>2) | aboveCounted
}

func mongoArgumentList(message mongoMessage, style bsonStyle) string {
	var arguments, options []string
	for _, f := range elements(message.body)[1:] {
		switch {
		case mongoNoise[f.name], strings.HasPrefix(f.name, "$"):
		case f.value.Type == bson.TypeArray && f.name != "pipeline" && mongoArguments[f.name]:
			arguments = append(arguments, mongoBatch(f.name, arrayItems(f.value), style))
		case mongoArguments[f.name]:
			arguments = append(arguments, style.value(f.value, 0))
		default:
			options = append(options, style.field(f, 0))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(message.sequences)) {
		arguments = append(arguments, mongoBatch(name, message.sequences[name], style))
	}
	if options != nil {
		arguments = append(arguments, "{"+strings.Join(options, ", ")+"}")
	}
	return strings.Join(arguments, ", ")
}

// mongoBatch writes the documents of an insert, or the statements of an update or a delete.
func mongoBatch(name string, batch []bson.RawValue, style bsonStyle) string {
	if len(batch) != 1 {
		return style.array(batch, 0)
	}
	if name != "updates" && name != "deletes" {
		return style.value(batch[0], 0)
	}
	var arguments, options []string
	for _, f := range elements(batch[0].Value) {
		if f.name == "q" || f.name == "u" { // the filter and the update
			arguments = append(arguments, style.value(f.value, 0))
		} else {
			options = append(options, style.field(f, 0))
		}
	}
	if options != nil {
		arguments = append(arguments, "{"+strings.Join(options, ", ")+"}")
	}
	return strings.Join(arguments, ", ")
}
