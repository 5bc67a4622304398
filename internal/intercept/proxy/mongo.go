package proxy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
)

const (
	mongoHeaderSize = 16

	opReply      = 1
	opQuery      = 2004 // only for the first hello
	opCompressed = 2012
	opMsg        = 2013

	// Flags of an OP_MSG.
	checksumPresent = 1 << 0
	moreToCome      = 1 << 1
)

// mongo reads MongoDB's protocol: https://www.mongodb.com/docs/manual/reference/mongodb-wire-protocol/
type mongo struct{ link *link }

// mongoMessage is a request or a reply.
type mongoMessage struct {
	opCode uint32
	flags  uint32
	body   bson.Raw
	// sequences has the arrays of the body that were sent beside it, by their names.
	sequences map[string][]bson.RawValue
	// bodyStart is where the body lies in the message.
	bodyStart int
}

func newMongo(l *link) framing { return mongo{l} }

func (m mongo) request(client *wire) (request, error) {
	message, err := readMongo(client)
	if err != nil {
		return request{}, err
	}
	req := request{command: mongoCommand(message)}
	if message.flags&moreToCome != 0 { // a write with w=0
		return req, nil
	}
	name := firstKey(message.body)
	req.readReply = func(server *wire) (Reply, error) {
		body, err := m.readReply(server)
		reply := mongoReply(name, body)
		if req.command != nil {
			reply.Commit = m.link.proxy.mongo.follow(name, req.command, body)
		}
		return reply, err
	}
	return req, nil
}

// unasked reads the further replies to an exhaust hello, during which the client sends nothing.
func (m mongo) unasked(server *wire, idle bool) (bool, error) {
	if !idle {
		return false, nil
	}
	_, err := m.readReply(server)
	return true, err
}

func readMongo(from *wire) (mongoMessage, error) {
	// A Redis command or PostgreSQL's first message may be shorter than a header.
	start, err := from.in.Peek(4)
	if err != nil {
		return mongoMessage{}, err
	}
	size := int(int32(binary.LittleEndian.Uint32(start)))
	if size > frameLimit && from.in.Buffered() < mongoHeaderSize {
		return mongoMessage{}, errMalformed
	}
	header, err := from.read(mongoHeaderSize)
	if err != nil {
		return mongoMessage{}, err
	}
	message := mongoMessage{opCode: binary.LittleEndian.Uint32(header[12:])}
	if !slices.Contains([]uint32{opReply, opQuery, opCompressed, opMsg}, message.opCode) {
		return mongoMessage{}, errMalformed
	}
	payload, err := from.read(size - mongoHeaderSize)
	if err != nil {
		return mongoMessage{}, err
	}

	const replyFields = 20 // flags, a cursor, a start and a count
	switch {
	case message.opCode == opMsg:
		err = message.readSections(payload)
	case message.opCode == opReply && len(payload) > replyFields:
		message.bodyStart = mongoHeaderSize + replyFields
		message.body, _, err = cutSized(payload[replyFields:])
	}
	return message, err
}

func (m *mongoMessage) readSections(payload []byte) error {
	const bodySection, sequenceSection = 0, 1

	if len(payload) < 8 {
		return errMalformed
	}
	m.flags = binary.LittleEndian.Uint32(payload)
	if m.flags&checksumPresent != 0 {
		payload = payload[:len(payload)-4]
	}
	m.sequences = map[string][]bson.RawValue{}
	for sections := payload[4:]; len(sections) > 0; {
		section, rest, err := cutSized(sections[1:])
		if err != nil {
			return err
		}
		switch sections[0] {
		case bodySection:
			m.body = section
			m.bodyStart = mongoHeaderSize + len(payload) - len(sections) + 1
		case sequenceSection:
			err = m.readSequence(section[4:])
		default:
			err = errMalformed
		}
		if err != nil {
			return err
		}
		sections = rest
	}
	return nil
}

func (m *mongoMessage) readSequence(section []byte) error {
	name, documents, _ := bytes.Cut(section, []byte{0})
	var values []bson.RawValue
	for len(documents) > 0 {
		document, rest, err := cutSized(documents)
		if err != nil {
			return err
		}
		values = append(values, bson.RawValue{Type: bson.TypeEmbeddedDocument, Value: document})
		documents = rest
	}
	m.sequences[string(name)] = values
	return nil
}

// cutSized splits off a document or a section, which starts with its own size.
func cutSized(data []byte) (first, rest []byte, err error) {
	const smallest = 5

	if len(data) < smallest {
		return nil, nil, errMalformed
	}
	size := int(int32(binary.LittleEndian.Uint32(data)))
	if size < smallest || size > len(data) {
		return nil, nil, errMalformed
	}
	return data[:size:size], data[size:], nil
}

// readReply returns a reply's body. If that is a hello, the client gets it rewritten.
func (m mongo) readReply(server *wire) (bson.Raw, error) {
	message, err := readMongo(server)
	if err != nil {
		return nil, err
	}
	if field(message.body, "maxWireVersion").IsZero() {
		return message.body, nil
	}
	hello, err := m.rewriteHello(message.body)
	if err != nil {
		return nil, errors.Join(errMalformed, err)
	}

	rewritten := slices.Concat(server.take()[:message.bodyStart], hello)
	binary.LittleEndian.PutUint32(rewritten, uint32(len(rewritten)))
	if message.opCode == opMsg {
		binary.LittleEndian.PutUint32(rewritten[mongoHeaderSize:], message.flags&^checksumPresent)
	}
	server.held = rewritten
	return hello, nil
}

// rewriteHello turns compression off, and makes the proxy the only member of a replica set.
// A driver would otherwise leave the proxy for the addresses that the members have themselves.
func (m mongo) rewriteHello(hello bson.Raw) (bson.Raw, error) {
	own := fmt.Sprintf("127.0.0.1:%d", m.link.at.number)
	secondary, _ := field(hello, "secondary").BooleanOK()
	primary, named := field(hello, "primary").StringValueOK()
	if secondary && named {
		m.link.report(fmt.Errorf("MongoDB at %s is a secondary; give the proxy the URL of the primary, %s",
			m.link.at.server.address, oneLine(primary, valueLength)))
	}

	var rewritten bson.D
	for _, element := range elements(hello) {
		switch element.name {
		case "compression", "me", "primary", "passives", "arbiters":
		case "hosts":
			rewritten = append(rewritten, bson.E{Key: element.name, Value: []string{own}})
		default:
			rewritten = append(rewritten, bson.E{Key: element.name, Value: element.value})
		}
	}
	return bson.Marshal(rewritten)
}
