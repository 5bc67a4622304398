package mongo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// envelope is the fields that carry a command or a reply.
var envelope = []string{
	"$clusterTime", "$db", "$readPreference", "apiVersion", "autocommit", "cursor", "electionId", "lastErrorObject", "limit", "lsid", "maxTimeMS",
	"ok", "opTime", "operationTime", "ordered", "readConcern", "recoveryToken", "singleBatch", "txnNumber", "writeConcern",
}

func mongoCommand(command bson.Raw) string {
	elements, _ := command.Elements() // the driver has just built it
	words := []string{elements[0].Key()}
	if collection, ok := elements[0].Value().StringValueOK(); ok {
		words = append(words, collection)
	}
	if rest := fields(elements[1:], envelope...); rest != "" {
		words = append(words, rest)
	}
	return strings.Join(words, " ")
}

func mongoReply(reply bson.Raw) string {
	if batch, err := reply.LookupErr("cursor", "firstBatch"); err == nil {
		return spell(batch)
	}
	elements, _ := reply.Elements() // the driver has just read it
	return cmp.Or(fields(elements, envelope...), "ok")
}

// fields sorts by name, since a strategy's maps come in another order each time.
// It leaves out the ids that the driver or the server makes up.
func fields(elements []bson.RawElement, hidden ...string) string {
	var texts []string
	for _, e := range elements {
		if !slices.Contains(hidden, e.Key()) && e.Value().Type != bson.TypeObjectID {
			texts = append(texts, e.Key()+": "+spell(e.Value()))
		}
	}
	slices.Sort(texts)
	return strings.Join(texts, ", ")
}

// spell writes a value as mongosh does.
func spell(value bson.RawValue) string {
	if n, ok := value.AsInt64OK(); ok {
		return strconv.FormatInt(n, 10)
	}
	if document, ok := value.DocumentOK(); ok {
		elements, _ := document.Elements()
		return "{" + fields(elements) + "}"
	}
	if array, ok := value.ArrayOK(); ok {
		var items []string
		values, _ := array.Values()
		for _, item := range values {
			items = append(items, spell(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return value.String()
}
