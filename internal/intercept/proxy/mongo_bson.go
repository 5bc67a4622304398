package proxy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// bsonDepth is how far into nested documents the proxy looks.
const bsonDepth = 16

// bsonField is a field of a document.
type bsonField struct {
	name  string
	value bson.RawValue
}

// elements gives none for a damaged document, which is the server's to refuse.
func elements(document []byte) (fields []bsonField) {
	if _, _, err := cutSized(document); err != nil {
		return nil
	}
	all, err := bson.Raw(document).Elements()
	if err != nil {
		return nil
	}
	for _, element := range all {
		fields = append(fields, bsonField{element.Key(), element.Value()})
	}
	return fields
}

// field gives the zero value if there is none of that name.
func field(document []byte, name string) bson.RawValue {
	for _, f := range elements(document) {
		if f.name == name {
			return f.value
		}
	}
	return bson.RawValue{}
}

func firstKey(document []byte) string {
	fields := elements(document)
	if len(fields) == 0 {
		return ""
	}
	return fields[0].name
}

func arrayItems(array bson.RawValue) (items []bson.RawValue) {
	if array.Type != bson.TypeArray {
		return nil
	}
	for _, f := range elements(array.Value) {
		items = append(items, f.value)
	}
	return items
}

// hasKey reports whether one of the keys is anywhere in a value.
func hasKey(value bson.RawValue, keys map[string]bool, depth int) bool {
	if value.Type != bson.TypeArray && value.Type != bson.TypeEmbeddedDocument || depth > bsonDepth {
		return false
	}
	return slices.ContainsFunc(elements(value.Value), func(f bsonField) bool {
		return keys[f.name] || hasKey(f.value, keys, depth+1)
	})
}

// bsonStyle is a way to write BSON.
type bsonStyle int

const (
	bsonText  bsonStyle = iota // as in MongoDB's shell
	bsonShape                  // with ? for each value
)

func (s bsonStyle) value(value bson.RawValue, depth int) string {
	switch {
	case depth > bsonDepth:
		return "…"
	case value.Type == bson.TypeArray:
		return s.array(arrayItems(value), depth)
	case value.Type == bson.TypeEmbeddedDocument:
		var fields []string
		for _, f := range elements(value.Value) {
			fields = append(fields, s.field(f, depth+1))
		}
		return "{" + strings.Join(fields, ", ") + "}"
	case s == bsonShape:
		return "?"
	}
	return bsonScalar(value)
}

func (s bsonStyle) field(f bsonField, depth int) string {
	switch {
	case s == bsonShape: // a name may hold an id, as in "holders.u1"
		return maskIDs(f.name) + ": " + s.value(f.value, depth)
	case namesSecret(f.name):
		return f.name + ": " + hidden
	}
	return f.name + ": " + s.value(f.value, depth)
}

func (s bsonStyle) array(items []bson.RawValue, depth int) string {
	var written []string
	for _, item := range items[:min(len(items), keyLength)] {
		written = append(written, s.value(item, depth+1))
	}
	if s == bsonShape {
		written = slices.Compact(written)
	}
	return "[" + strings.Join(written, ", ") + "]"
}

func bsonScalar(value bson.RawValue) string {
	if text, ok := value.StringValueOK(); ok {
		return strconv.Quote(showValue(text))
	}
	if number, ok := value.DoubleOK(); ok {
		return strconv.FormatFloat(number, 'g', 16, 64)
	}
	if number, ok := value.AsInt64OK(); ok {
		return strconv.FormatInt(number, 10)
	}
	if number, ok := value.Decimal128OK(); ok {
		return number.String()
	}
	if truth, ok := value.BooleanOK(); ok {
		return strconv.FormatBool(truth)
	}
	if id, ok := value.ObjectIDOK(); ok {
		return fmt.Sprintf("ObjectId(%q)", id.Hex())
	}
	if moment, ok := value.TimeOK(); ok {
		return moment.UTC().Format(time.RFC3339Nano)
	}
	if value.Type == bson.TypeNull {
		return "null"
	}
	return "<" + value.Type.String() + ">"
}
