package proxy

import (
	"errors"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	pgServerKinds = "123ACDEGHIKNRSTVWZcdnstv"
	// pgUnaskedKinds may come at any time: a notification, a notice, or a setting's new value.
	pgUnaskedKinds = "ANS"

	pgDeadlock = "40P01"
)

func (p *postgres) unasked(server *wire, idle bool) (bool, error) {
	next, err := server.peek()
	if err != nil {
		return false, err
	}
	if !idle && p.ready && strings.IndexByte(pgUnaskedKinds, next) < 0 {
		return false, nil
	}
	kind, _, err := readPostgres(server, pgServerKinds)
	if kind == 'Z' {
		p.ready = true
	}
	return true, err
}

// pgAnswers reads the reply to one batch.
type pgAnswers struct {
	postgres *postgres
	reply    *sqlReply
	steps    []pgStep // those not yet answered
	synced   bool
	fatal    bool // the server has sent the error with which it ends the connection

	// The result that is being read.
	columns []pgproto3.FieldDescription
	rows    int
	values  []column
}

func (a *pgAnswers) read(server *wire) (Reply, error) {
	if a.postgres.skipping && !a.synced {
		return failure("skipped after an error"), nil
	}
	for a.synced || len(a.steps) > 0 {
		kind, body, err := readPostgres(server, pgServerKinds)
		if err != nil {
			return Reply{}, err
		}
		if err := a.note(kind, body); err != nil {
			return Reply{}, errors.Join(errMalformed, err)
		}
		if kind == 'Z' {
			break
		}
		// The client must see that a COPY has begun before it sends data, and why the server is about to hang up.
		if kind == 'G' || kind == 'W' || a.fatal {
			if err := server.release(); err != nil {
				return Reply{}, err
			}
		}
	}
	return a.reply.reply(), nil
}

func (a *pgAnswers) note(kind byte, body []byte) error {
	switch kind {
	case '1', '2', '3', 'n', 'I': // ParseComplete, BindComplete, CloseComplete, NoData, EmptyQueryResponse
		a.nextStep()
	case 't':
		return a.parameterDescription(body)
	case 'T':
		return a.rowDescription(body)
	case 'D':
		return a.dataRow(body)
	case 'C': // CommandComplete
		a.complete(strings.TrimSuffix(string(body), "\x00"))
	case 's': // PortalSuspended
		a.complete("SELECT")
	case 'E':
		return a.errorResponse(body)
	case 'Z':
		var ready pgproto3.ReadyForQuery
		if err := ready.Decode(body); err != nil {
			return err
		}
		if ready.TxStatus == 'I' {
			a.endTransaction()
		}
		a.postgres.skipping = false
		a.reply.settle(ready.TxStatus != 'I', false)
	}
	return nil
}

// endTransaction is for one that the server ends by itself, as it does after a statement with no BEGIN.
func (a *pgAnswers) endTransaction() {
	if a.postgres.skipping {
		a.reply.rollBack()
	} else {
		a.reply.commit()
	}
}

// followWrites takes the tag of a statement that has run.
func (a *pgAnswers) followWrites(tag string) {
	if tag == "PREPARE" || strings.HasPrefix(tag, "DEALLOCATE") { // these are no statements of the command
		return
	}
	if tag == "ROLLBACK" && a.reply.awaitsCommit() { // of a transaction that had failed
		a.reply.rollBack()
	}
	changed, _ := strconv.ParseUint(tag[strings.LastIndexByte(tag, ' ')+1:], 10, 64) // 0 if it has no count
	a.reply.ran(changed)
}

// step is the one being answered. A simple query has none, and gets the zero value.
func (a *pgAnswers) step() pgStep {
	if len(a.steps) == 0 {
		return pgStep{}
	}
	return a.steps[0]
}

func (a *pgAnswers) nextStep() {
	if len(a.steps) > 0 {
		a.steps = a.steps[1:]
	}
}

func (a *pgAnswers) parameterDescription(body []byte) error {
	var description pgproto3.ParameterDescription
	if err := description.Decode(body); err != nil {
		return err
	}
	if prepared := a.step().statement; prepared != nil {
		prepared.parameterTypes.Store(&description.ParameterOIDs)
	}
	return nil
}

func (a *pgAnswers) rowDescription(body []byte) error {
	var description pgproto3.RowDescription
	if err := description.Decode(body); err != nil {
		return err
	}
	if prepared := a.step().statement; prepared != nil {
		prepared.columns = description.Fields
	} else {
		a.columns = description.Fields
	}
	a.nextStep()
	return nil
}

func (a *pgAnswers) dataRow(body []byte) error {
	var row pgproto3.DataRow
	if err := row.Decode(body); err != nil {
		return err
	}
	step := a.step()
	if step.statement != nil {
		a.columns = step.statement.columns
	}
	a.rows++
	for i, value := range row.Values[:min(len(row.Values), len(a.columns))] {
		described := a.columns[i]
		if i == len(a.values) {
			a.values = append(a.values, column{name: string(described.Name)})
		}
		if step.statement != nil {
			described.Format = pgFormat(step.resultFormats, i)
		}
		a.values[i].add(string(value), func() string { return pgField(value, described.DataTypeOID, described.Format) })
	}
	return nil
}

// complete ends a statement, whose tag is such as "UPDATE 1".
func (a *pgAnswers) complete(tag string) {
	a.followWrites(tag)
	if strings.HasPrefix(tag, "SELECT") {
		tag = ""
	}
	tag = strings.Replace(tag, "INSERT 0 ", "INSERT ", 1) // the 0 was once a row's id
	a.reply.addRows(tag, a.rows, a.values)
	a.columns, a.rows, a.values = nil, 0, nil
	a.nextStep()
}

func (a *pgAnswers) errorResponse(body []byte) error {
	var response pgproto3.ErrorResponse
	if err := response.Decode(body); err != nil {
		return err
	}
	a.reply.fail(response.Code, response.Message)
	a.reply.deadlock = response.Code == pgDeadlock
	a.fatal = response.SeverityUnlocalized == "FATAL"
	a.postgres.skipping = true
	a.steps = nil
	return nil
}
