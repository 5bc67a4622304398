package proxy

import (
	"encoding/binary"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgproto3"
)

// The codes that stand in a first message in place of the protocol's version.
const (
	pgCancelRequest = 80877102
	pgSSLRequest    = 80877103
	pgGSSRequest    = 80877104

	pgMajorVersion = 3
	pgStartupLimit = 10000 // the server's own
)

// postgres reads PostgreSQL's protocol: https://www.postgresql.org/docs/current/protocol.html
type postgres struct {
	link *link
	sql  sqlSession

	// These belong to the goroutine that reads requests.
	started    bool
	statements map[string]*pgStatement
	portals    map[string]*pgPortal
	extended   bool // the last command came by Execute, not by Query
	implicit   bool // a pipeline's writes wait for the Sync that commits them
	copyEnded  bool // such a command's COPY has ended, and its second Sync is to come

	// These belong to the goroutine that reads replies.
	ready    bool // the log-in is over
	skipping bool // after an error, the server ignores everything up to a Sync
}

// pgStatement is a prepared statement. The server may tell its types at any time.
type pgStatement struct {
	sql            string
	parameterTypes atomic.Pointer[[]uint32]
	columns        []pgproto3.FieldDescription // only for the goroutine that reads replies
}

// pgPortal is a statement with its parameters.
type pgPortal struct {
	statement     *pgStatement
	parameters    []string
	resultFormats []int16
	hasRun        bool
}

// pgStep is a message of the extended protocol that the server answers.
type pgStep struct {
	statement     *pgStatement // the one that it describes or executes, if any
	resultFormats []int16
}

// pgBatch is the messages up to a Sync, a Flush or a simple query.
type pgBatch struct {
	steps      []pgStep
	statements []statement
}

func newPostgres(l *link) framing {
	return &postgres{
		link: l, sql: sqlSession{link: l},
		statements: map[string]*pgStatement{}, portals: map[string]*pgPortal{},
	}
}

func (p *postgres) request(client *wire) (request, error) {
	if !p.started {
		return request{}, p.startUp(client)
	}
	var batch pgBatch
	for {
		kind, body, err := readPostgres(client, "BCDEFHPQSXcdfp")
		if err != nil {
			return request{}, err
		}
		if err := p.note(&batch, kind, body); err != nil {
			return request{}, errors.Join(errMalformed, err)
		}

		switch {
		case kind == 'S' && p.copyEnded:
			// The server ignored the Sync that came with the COPY, whose reply is still being read.
			p.copyEnded = false
			return request{}, nil
		case kind == 'S', kind == 'Q', kind == 'F': // Sync, Query, FunctionCall
			return p.expect(batch, true), nil
		case len(batch.steps) == 0: // a password, COPY's data, or Terminate
			return request{}, nil
		case kind == 'H', kind == 'X': // Flush, Terminate
			return p.expect(batch, false), nil
		}
	}
}

// startUp reads the messages that have no type byte. The log-in that follows passes as unasked messages.
func (p *postgres) startUp(client *wire) error {
	for {
		header, err := client.read(4)
		if err != nil {
			return err
		}
		size := binary.BigEndian.Uint32(header)
		if size < 8 || size > pgStartupLimit {
			return errMalformed
		}
		body, err := client.read(int(size) - 4)
		if err != nil {
			return err
		}

		switch code := binary.BigEndian.Uint32(body); {
		case code == pgSSLRequest, code == pgGSSRequest:
			client.take()
			p.link.suspect(p.link.wantsTLS())
			if _, err := p.link.toClient.Write([]byte{'N'}); err != nil {
				return err
			}
		case code == pgCancelRequest, code>>16 == pgMajorVersion:
			p.started = true
			p.link.logIn()
			return nil
		default:
			return errMalformed
		}
	}
}

// readPostgres reads a message, which must be of one of the kinds.
func readPostgres(from *wire, kinds string) (kind byte, body []byte, err error) {
	header, err := from.read(5)
	if err != nil {
		return 0, nil, err
	}
	kind = header[0]
	if strings.IndexByte(kinds, kind) < 0 {
		return 0, nil, errMalformed
	}
	body, err = from.read(int(int32(binary.BigEndian.Uint32(header[1:]))) - 4)
	return kind, body, err
}

// note adds a client's message to the batch.
func (p *postgres) note(batch *pgBatch, kind byte, body []byte) error {
	switch kind {
	case 'Q':
		var query pgproto3.Query
		if err := query.Decode(body); err != nil {
			return err
		}
		p.extended = false
		batch.statements = append(batch.statements, postgresSQL.parse(query.String, nil)...)
	case 'F':
		batch.statements = append(batch.statements, unknownStatement("a fast-path function call"))
	case 'P':
		return p.parse(batch, body)
	case 'B':
		return p.bind(batch, body)
	case 'D':
		return p.describe(batch, body)
	case 'E':
		return p.execute(batch, body)
	case 'C':
		return p.close(batch, body)
	case 'c', 'f': // CopyDone, CopyFail
		p.copyEnded = p.extended
	}
	return nil
}

func (p *postgres) parse(batch *pgBatch, body []byte) error {
	var parse pgproto3.Parse
	if err := parse.Decode(body); err != nil {
		return err
	}
	prepared := &pgStatement{sql: parse.Query}
	prepared.parameterTypes.Store(&parse.ParameterOIDs)
	p.statements[parse.Name] = prepared
	batch.steps = append(batch.steps, pgStep{})
	return nil
}

func (p *postgres) bind(batch *pgBatch, body []byte) error {
	var bind pgproto3.Bind
	if err := bind.Decode(body); err != nil {
		return err
	}
	batch.steps = append(batch.steps, pgStep{})
	prepared := p.statements[bind.PreparedStatement]
	if prepared == nil { // it was made with SQL's PREPARE
		delete(p.portals, bind.DestinationPortal)
		return nil
	}
	parameters := pgParameters(&bind, *prepared.parameterTypes.Load())
	p.portals[bind.DestinationPortal] = &pgPortal{statement: prepared, parameters: parameters, resultFormats: bind.ResultFormatCodes}
	return nil
}

func (p *postgres) describe(batch *pgBatch, body []byte) error {
	var describe pgproto3.Describe
	if err := describe.Decode(body); err != nil {
		return err
	}
	var step pgStep
	if describe.ObjectType == 'S' {
		step.statement = p.statements[describe.Name]
	} else if portal := p.portals[describe.Name]; portal != nil {
		step.statement = portal.statement
	}
	batch.steps = append(batch.steps, step)
	return nil
}

func (p *postgres) execute(batch *pgBatch, body []byte) error {
	var execute pgproto3.Execute
	if err := execute.Decode(body); err != nil {
		return err
	}
	p.extended = true
	portal := p.portals[execute.Portal]
	if portal == nil {
		batch.steps = append(batch.steps, pgStep{})
		batch.statements = append(batch.statements, unknownStatement("EXECUTE"))
		return nil
	}
	batch.steps = append(batch.steps, pgStep{portal.statement, portal.resultFormats})
	statements := postgresSQL.parse(portal.statement.sql, portal.parameters)
	if portal.hasRun {
		statements = furtherRows(statements)
	}
	portal.hasRun = true
	batch.statements = append(batch.statements, statements...)
	return nil
}

// furtherRows is what a portal's later executions do, as with JDBC's fetch size. They read nothing anew,
// and write nothing again, but a locking read locks each row only when it is fetched.
func furtherRows(statements []statement) []statement {
	for i, st := range statements {
		st.text, st.shape = "(more rows of) "+st.text, "(more rows of) "+st.shape
		if st.kind == Read || st.storage == countedRows {
			st.effect, st.picks, st.adds = effect{kind: Read, mentions: []string{}}, nil, false
		}
		statements[i] = st
	}
	return statements
}

func (p *postgres) close(batch *pgBatch, body []byte) error {
	var closing pgproto3.Close
	if err := closing.Decode(body); err != nil {
		return err
	}
	if closing.ObjectType == 'S' {
		delete(p.statements, closing.Name)
	} else {
		delete(p.portals, closing.Name)
	}
	batch.steps = append(batch.steps, pgStep{})
	return nil
}

// withImplicitTransaction spells out the transaction of a pipeline that has no BEGIN.
// It opens with a write that is only flushed, and the next Sync commits it.
func (p *postgres) withImplicitTransaction(statements []statement, synced bool) []statement {
	isOpen := p.sql.isInTransaction()
	for i, st := range statements {
		switch {
		case st.opens || st.kind == End:
			isOpen, p.implicit = st.opens, false
		case st.kind == Write && !isOpen && !synced:
			statements[i].opens = true
			isOpen, p.implicit = true, true
		}
	}
	if !synced || !p.implicit {
		return statements
	}
	p.implicit = false
	const sync = "(end of the pipeline)"
	return append(statements, statement{effect: effect{kind: End, commits: true, mentions: []string{}}, text: sync, shape: sync})
}

// expect makes a request of a batch. If synced, its reply ends with ReadyForQuery.
func (p *postgres) expect(batch pgBatch, synced bool) request {
	command, reply := p.sql.begin(p.withImplicitTransaction(batch.statements, synced))
	answers := &pgAnswers{postgres: p, reply: reply, steps: batch.steps, synced: synced}
	return request{command, answers.read}
}
