package proxy

import (
	"sync"
	"sync/atomic"
)

// The commands that the proxy tells apart. Any other has one packet for its reply.
const (
	comQuit         = 0x01
	comQuery        = 0x03
	comFieldList    = 0x04
	comChangeUser   = 0x11
	comPrepare      = 0x16
	comExecute      = 0x17
	comSendLongData = 0x18
	comClose        = 0x19
	comFetch        = 0x1c
	comReset        = 0x1f
)

// mariaLastPrepared is the id with which a client of MariaDB executes a statement before it has heard the real one.
const mariaLastPrepared = 0xffffffff

// mysqlFullPacket is the size of a packet whose payload goes on in the next.
const mysqlFullPacket = 1<<24 - 1

// mysql reads the protocol of MySQL and MariaDB:
// https://dev.mysql.com/doc/dev/mysql-server/latest/PAGE_PROTOCOL.html
type mysql struct {
	link *link
	sql  sqlSession

	offered   atomic.Uint32 // the server's capabilities; 0 until its greeting
	agreed    uint32        // those that the client has too; 0 until its answer
	uploading atomic.Bool   // the client is sending a file for LOAD DATA LOCAL

	mu         sync.Mutex
	statements map[uint64]*mysqlStatement
}

// mysqlStatement is a prepared statement.
type mysqlStatement struct {
	sql        string
	parameters atomic.Uint64 // counted from the text, until the server has said
	types      []mysqlType   // sent with the first execution, and optional after it
	sentAhead  map[int]bool  // the parameters of the next execution that came as long data
}

func newMySQL(l *link) framing {
	return &mysql{link: l, sql: sqlSession{link: l}, statements: map[uint64]*mysqlStatement{}}
}

// readMySQL reads a payload, and gives the number of its first packet.
func readMySQL(from *wire) (payload []byte, sequence byte, err error) {
	for first := true; ; first = false {
		header, err := from.read(4)
		if err != nil {
			return nil, 0, err
		}
		size := int(header[0]) | int(header[1])<<8 | int(header[2])<<16
		if len(payload)+size > frameLimit {
			return nil, 0, errTooLarge
		}
		part, err := from.read(size)
		if first {
			payload, sequence = part, header[3]
		} else {
			payload = append(payload, part...)
		}
		if err != nil || size < mysqlFullPacket {
			return payload, sequence, err
		}
	}
}

func (m *mysql) request(client *wire) (request, error) {
	if m.agreed == 0 {
		return m.handshakeResponse(client)
	}
	payload, sequence, err := readMySQL(client)
	if err != nil {
		return request{}, err
	}
	if m.uploading.Load() {
		m.uploading.Store(len(payload) > 0) // an empty packet ends the file
		return request{}, nil
	}
	if sequence != 0 { // the log-in goes on
		return request{}, nil
	}
	if len(payload) == 0 {
		return request{}, errMalformed
	}

	body := &mysqlFields{rest: payload[1:]}
	switch payload[0] {
	case comQuery:
		return m.query(body)
	case comPrepare:
		return m.prepare(string(body.rest)), nil
	case comExecute:
		return m.execute(body), nil
	case comSendLongData:
		m.noteLongData(body)
		return request{}, nil
	case comClose:
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.statements, body.integer(4))
		return request{}, nil
	case comQuit:
		return request{}, nil
	case comChangeUser:
		return m.expectLogIn(), nil
	case comReset:
		return m.expectResults(nil, false), nil
	case comFetch, comFieldList:
		return request{readReply: m.skipRows}, nil
	}
	return request{readReply: func(server *wire) (Reply, error) { return Reply{}, skipPackets(server, 1) }}, nil
}

func (m *mysql) query(body *mysqlFields) (request, error) {
	if m.agreed&clientQueryAttributes != 0 {
		attributes := body.lengthEncoded()
		body.lengthEncoded() // the number of sets, always 1
		body.parameters(&mysqlStatement{}, attributes, true)
	}
	if body.short {
		return request{}, errMalformed
	}
	return m.expectResults(mySQL.parse(string(body.rest), nil), false), nil
}

func (m *mysql) prepare(sql string) request {
	prepared := &mysqlStatement{sql: sql}
	for _, tokens := range mySQL.statements(sql[:min(len(sql), sqlLimit)]) {
		for _, t := range tokens {
			if t.kind == parameterToken {
				prepared.parameters.Add(1)
			}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.statements[mariaLastPrepared] = prepared
	return request{readReply: func(server *wire) (Reply, error) { return Reply{}, m.readPrepared(server, prepared) }}
}

func (m *mysql) execute(body *mysqlFields) request {
	const parameterCountAvailable = 0x08

	prepared := m.statement(body.integer(4))
	if prepared == nil {
		return m.expectResults([]statement{unknownStatement("EXECUTE")}, true)
	}
	flags := body.integer(1)
	body.bytes(4) // the number of iterations, always 1

	count := prepared.parameters.Load()
	named := m.agreed&clientQueryAttributes != 0
	if named && (count > 0 || flags&parameterCountAvailable != 0) {
		count = body.lengthEncoded()
	}
	parameters := body.parameters(prepared, count, named)
	prepared.sentAhead = nil
	return m.expectResults(mySQL.parse(prepared.sql, parameters), true)
}

func (m *mysql) noteLongData(body *mysqlFields) {
	prepared := m.statement(body.integer(4))
	if prepared == nil {
		return
	}
	if prepared.sentAhead == nil {
		prepared.sentAhead = map[int]bool{}
	}
	prepared.sentAhead[int(body.integer(2))] = true
}

func (m *mysql) statement(id uint64) *mysqlStatement {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.statements[id]
}
