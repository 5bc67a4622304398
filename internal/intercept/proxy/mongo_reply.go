package proxy

import (
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// mongoReply sums up the reply to the named command.
func mongoReply(command string, body bson.Raw) Reply {
	if !mongoSucceeded(body) {
		return mongoFailure(body)
	}
	if refused := arrayItems(field(body, "writeErrors")); len(refused) > 0 {
		return mongoFailure(refused[0].Value)
	}
	if concern := field(body, "writeConcernError"); !concern.IsZero() {
		return mongoFailure(concern.Value)
	}

	if cursor := field(body, "cursor"); !cursor.IsZero() {
		batch := field(cursor.Value, "firstBatch")
		if batch.IsZero() {
			batch = field(cursor.Value, "nextBatch")
		}
		return mongoDocuments(arrayItems(batch))
	}
	count, hasCount := field(body, "n").AsInt64OK()
	switch strings.ToLower(command) {
	case "findandmodify":
		found := field(body, "value")
		if found.Type != bson.TypeEmbeddedDocument {
			return success("no document")
		}
		return mongoDocuments([]bson.RawValue{found})
	case "distinct":
		return success(bsonText.value(field(body, "values"), 0))
	case "insert":
		return success(fmt.Sprintf("%d inserted", count))
	case "delete":
		return success(fmt.Sprintf("%d deleted", count))
	case "update":
		if upserted := arrayItems(field(body, "upserted")); len(upserted) > 0 {
			return success(fmt.Sprintf("%d upserted", len(upserted)))
		}
		changed, _ := field(body, "nModified").AsInt64OK()
		return success(fmt.Sprintf("%d matched, %d changed", count, changed))
	}
	if hasCount {
		return success(fmt.Sprintf("n=%d", count))
	}
	return success("ok")
}

func mongoFailure(report bson.Raw) Reply {
	code, _ := field(report, "code").AsInt64OK()
	message, _ := field(report, "errmsg").StringValueOK()
	if namesSecret(message) { // a duplicate key's error quotes the key
		message = hidden
	}
	if name, named := field(report, "codeName").StringValueOK(); named {
		return failure(fmt.Sprintf("error %d %s: %s", code, name, message))
	}
	return failure(fmt.Sprintf("error %d: %s", code, message))
}

// mongoDocuments writes the fields of a lone document, and else how many there are.
func mongoDocuments(documents []bson.RawValue) Reply {
	var columns []*column
	byName := map[string]*column{}
	for _, document := range documents {
		for _, f := range elements(document.Value) {
			if byName[f.name] == nil {
				byName[f.name] = &column{name: f.name}
				columns = append(columns, byName[f.name])
			}
			byName[f.name].add(string(f.value.Value), func() string { return oneLine(bsonText.value(f.value, 0), keyLength) })
		}
	}

	reply := success(counted(len(documents), "document"))
	var shown []string
	for _, c := range columns {
		field := c.field()
		reply.Fields = append(reply.Fields, field)
		if c.name != "_id" {
			shown = append(shown, field.Text)
		}
	}
	if len(documents) == 1 && shown != nil {
		reply.Text = oneLine(strings.Join(shown, " "), replyLength)
	}
	return reply
}
