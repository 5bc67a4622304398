package proxy

import (
	"strconv"
)

// A packet's first byte.
const (
	okPacket     = 0x00
	uploadPacket = 0xfb
	eofPacket    = 0xfe
	errPacket    = 0xff
)

// Flags of the server's status.
const (
	statusInTransaction = 0x01
	statusAutocommit    = 0x02
	statusMoreResults   = 0x08
	statusCursorExists  = 0x40
)

// The codes of the errors that undo the whole transaction.
const (
	mysqlDeadlock   = 1213
	mariaChangedRow = 1020 // under innodb_snapshot_isolation
)

// mysqlEnding is what an OK or EOF packet says.
type mysqlEnding struct{ changed, status uint64 }

func startsWith(payload []byte, first byte) bool { return len(payload) > 0 && payload[0] == first }

// endsRows tells an EOF packet from a row, which can start with the same byte only if it fills a packet.
func endsRows(payload []byte) bool {
	return startsWith(payload, eofPacket) && len(payload) < mysqlFullPacket
}

func (m *mysql) sendsEOF() bool { return m.agreed&clientDeprecateEOF == 0 }

func (m *mysql) ending(payload []byte) mysqlEnding {
	fields := mysqlFields{rest: payload[1:]}
	if payload[0] == eofPacket && m.sendsEOF() {
		fields.bytes(2) // the number of warnings
		return mysqlEnding{status: fields.integer(2)}
	}
	changed := fields.lengthEncoded()
	fields.lengthEncoded() // the last id inserted
	return mysqlEnding{changed, fields.integer(2)}
}

func settleMySQL(reply *sqlReply, status uint64) {
	reply.settle(status&statusInTransaction != 0, status&statusAutocommit == 0)
}

func skipPackets(server *wire, count uint64) error {
	for range count {
		if _, _, err := readMySQL(server); err != nil {
			return err
		}
	}
	return nil
}

func (m *mysql) skipRows(server *wire) (Reply, error) {
	for {
		payload, _, err := readMySQL(server)
		if err != nil || endsRows(payload) || startsWith(payload, errPacket) {
			return Reply{}, err
		}
	}
}

func (m *mysql) readPrepared(server *wire, prepared *mysqlStatement) error {
	payload, _, err := readMySQL(server)
	if err != nil || !startsWith(payload, okPacket) {
		return err
	}
	fields := mysqlFields{rest: payload[1:]}
	id := fields.integer(4)
	columns := fields.integer(2)
	parameters := fields.integer(2)
	m.mu.Lock()
	m.statements[id] = prepared
	prepared.parameters.Store(parameters)
	m.mu.Unlock()

	definitions := parameters + columns
	if m.sendsEOF() { // one follows each list that is not empty
		definitions += min(parameters, 1) + min(columns, 1)
	}
	return skipPackets(server, definitions)
}

// mysqlResults reads the reply to a query or to a prepared statement.
type mysqlResults struct {
	mysql      *mysql
	reply      *sqlReply
	binaryRows bool
	writes     bool
	returned   uint64 // the rows of the latest result, which is all that a write with RETURNING tells
}

func (m *mysql) expectResults(statements []statement, binaryRows bool) request {
	command, reply := m.sql.begin(statements)
	results := &mysqlResults{mysql: m, reply: reply, binaryRows: binaryRows, writes: command != nil && command.Changes != nil}
	return request{command, results.read}
}

func (r *mysqlResults) read(server *wire) (Reply, error) {
	for {
		r.returned = 0
		last, err := r.readOne(server)
		if err != nil {
			return Reply{}, err
		}
		if last[0] == errPacket {
			r.fail(last)
			return r.reply.reply(), nil
		}
		ending := r.mysql.ending(last)
		r.reply.ran(max(ending.changed, r.returned))
		if ending.status&statusInTransaction == 0 {
			r.reply.commit()
		}
		if ending.status&statusMoreResults == 0 {
			settleMySQL(r.reply, ending.status)
			return r.reply.reply(), nil
		}
	}
}

// readOne reads one statement's result, and returns its last packet: OK, EOF or an error.
func (r *mysqlResults) readOne(server *wire) (last []byte, err error) {
	payload, _, err := readMySQL(server)
	if err == nil && startsWith(payload, uploadPacket) {
		r.mysql.uploading.Store(true)
		if err := server.release(); err != nil {
			return nil, err
		}
		payload, _, err = readMySQL(server)
	}

	switch {
	case err != nil:
		return nil, err
	case startsWith(payload, errPacket):
		return payload, nil
	case startsWith(payload, okPacket):
		changed := r.mysql.ending(payload).changed
		if changed > 0 || r.writes {
			r.reply.add(counted(changed, "row") + " changed")
		} else {
			r.reply.add("OK")
		}
		return payload, nil
	}
	header := mysqlFields{rest: payload}
	return r.readRows(server, header.lengthEncoded())
}

func (r *mysqlResults) readRows(server *wire, columns uint64) (last []byte, err error) {
	values, types, err := readColumns(server, columns)
	if err != nil {
		return nil, err
	}
	if r.mysql.sendsEOF() {
		payload, _, err := readMySQL(server)
		switch {
		case err != nil, startsWith(payload, errPacket):
			return payload, err
		case !endsRows(payload):
			return nil, errMalformed
		case r.mysql.ending(payload).status&statusCursorExists != 0: // the rows come when they are fetched
			r.reply.add("a cursor")
			return payload, nil
		}
	}

	for count := 0; ; count++ {
		payload, _, err := readMySQL(server)
		if err != nil {
			return nil, err
		}
		if endsRows(payload) || startsWith(payload, errPacket) {
			r.returned = uint64(count)
			r.reply.addRows("", count, values)
			return payload, nil
		}
		row := mysqlFields{rest: payload}
		for i, value := range row.row(types, r.binaryRows) {
			values[i].add(value, func() string { return showValue(value) })
		}
	}
}

func readColumns(server *wire, count uint64) (columns []column, types []mysqlType, err error) {
	const unsignedFlag = 0x20

	for range count {
		payload, _, err := readMySQL(server)
		if err != nil {
			return nil, nil, err
		}
		fields := mysqlFields{rest: payload}
		for range 4 { // the catalogue, the schema, and the table's two names
			fields.text()
		}
		columns = append(columns, column{name: fields.text()})
		fields.text()           // the column's name before any AS
		fields.bytes(1 + 2 + 4) // the size of the rest, the character set and the width
		code := fields.integer(1)
		flags := fields.integer(2)
		types = append(types, mysqlType{byte(code), flags&unsignedFlag != 0})
	}
	return columns, types, nil
}

func (r *mysqlResults) fail(payload []byte) {
	fields := mysqlFields{rest: payload[1:]}
	code := fields.integer(2)
	if startsWith(fields.rest, '#') {
		fields.bytes(1 + 5) // the SQLSTATE
	}
	r.reply.fail(strconv.FormatUint(code, 10), string(fields.rest))
	r.reply.deadlock = code == mysqlDeadlock
	if code == mysqlDeadlock || code == mariaChangedRow {
		r.reply.rollBack()
	}
}
