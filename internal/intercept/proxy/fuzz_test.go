package proxy

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// converse runs a framing over all that a client and a server say, until either makes no more sense.
// It checks what must hold of any bytes, and returns the commands that were answered.
func converse(t *testing.T, scheme string, fromClient, fromServer []byte) (all []seen) {
	t.Helper()
	spoken, err := protocolOf(scheme)
	must(t, err)
	reader := spoken.newFraming(&link{proxy: &Proxy{}, at: &port{number: 1}, toClient: io.Discard})
	client, server := newWire(bytes.NewReader(fromClient), nil), newWire(bytes.NewReader(fromServer), io.Discard)

	if _, greets := reader.(*mysql); greets {
		if _, err := reader.unasked(server, true); err != nil {
			return nil
		}
	}
	for {
		req, err := reader.request(client)
		if err != nil {
			return all
		}
		if forwarded := client.take(); len(forwarded) == 0 || !bytes.Contains(fromClient, forwarded) {
			t.Fatalf("%q would be forwarded", forwarded)
		}
		if req.command != nil {
			checkLine(t, req.command.Text, commandLength)
		}
		if req.readReply == nil {
			continue
		}
		reply, err := nextReply(reader, req, server)
		if err != nil {
			return all
		}
		checkLine(t, reply.Text, replyLength)
		if req.command != nil {
			all = append(all, seen{*req.command, reply})
		}
	}
}

func nextReply(reader framing, req request, server *wire) (Reply, error) {
	for {
		server.take()
		unasked, err := reader.unasked(server, false)
		if err != nil {
			return Reply{}, err
		}
		if !unasked {
			return req.readReply(server)
		}
	}
}

func checkLine(t *testing.T, text string, length int) {
	t.Helper()
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) || utf8.RuneCountInString(text) > length+1 {
		t.Fatalf("%q is not fit to print", text)
	}
}

// conversation is a seed, and how it must be read.
type conversation struct {
	client, server string
	want           []string
}

func fuzzFraming(f *testing.F, scheme string, seeds ...conversation) {
	f.Helper()
	for _, seed := range seeds {
		f.Add([]byte(seed.client), []byte(seed.server))
	}
	f.Fuzz(func(t *testing.T, client, server []byte) {
		got := describe(converse(t, scheme, client, server))
		for _, seed := range seeds {
			if seed.client == string(client) && seed.server == string(server) && !slices.Equal(got, seed.want) {
				t.Errorf("got %q; want %q", got, seed.want)
			}
		}
	})
}

const pgStartup = "\x00\x00\x00\x09\x00\x03\x00\x00\x00"

// pgMessages frames messages that are each given as their type and their body.
func pgMessages(messages ...string) string {
	var framed []byte
	for _, message := range messages {
		framed = append(framed, message[0])
		framed = binary.BigEndian.AppendUint32(framed, uint32(len(message)+3))
		framed = append(framed, message[1:]...)
	}
	return string(framed)
}

func FuzzPostgres(f *testing.F) {
	const (
		numeric       = "\x00\x00\x06\xa4"
		binaryNumeric = "\x00\x00\x00\x0a\x00\x01\x00\x00\x00\x00\x00\x00\x00\x07"
		column        = "T\x00\x01n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x17\x00\x04\xff\xff\xff\xff\x00\x01"
	)
	fuzzFraming(f, "postgres",
		conversation{
			pgStartup + pgMessages("QBEGIN; UPDATE a SET b = $$c$$\x00", "QCOMMIT\x00"),
			pgMessages("R\x00\x00\x00\x00", "ZI", "CBEGIN\x00", "CUPDATE 1\x00", "ZT", "A\x00\x00\x00\x01a\x00\x00",
				"EC40001\x00Mno\x1b\x00\x00", "ZI"),
			[]string{"write t1: BEGIN; UPDATE a SET b = $$c$$ -> BEGIN; UPDATE 1", "end t1 failed: COMMIT -> error 40001: no"},
		},
		conversation{
			pgStartup + pgMessages("Ps\x00SELECT $1\x00\x00\x01"+numeric,
				"B\x00s\x00\x00\x01\x00\x01\x00\x01"+binaryNumeric+"\x00\x01\x00\x01", "DP\x00", "E\x00\x00\x00\x00\x00", "CSs\x00", "S"),
			pgMessages("ZI", "1", "2", column, "D\x00\x01\x00\x00\x00\x04\x00\x00\x00\x07", "CSELECT 1\x00", "3", "ZI"),
			[]string{"read: SELECT 7 -> n=7"},
		},
		conversation{ // a fetch size of 1, as JDBC sends it
			pgStartup + pgMessages("P\x00SELECT n FROM a\x00\x00\x00", "Bc\x00\x00\x00\x00\x00\x00\x00\x00", "DPc\x00",
				"Ec\x00\x00\x00\x00\x01", "S", "Ec\x00\x00\x00\x00\x01", "S"),
			pgMessages("ZI", "1", "2", column, "D\x00\x01\x00\x00\x00\x017", "s", "ZT", "CSELECT 0\x00", "ZT"),
			[]string{"read: SELECT n FROM a -> n=7", "read t1: (more rows of) SELECT n FROM a -> no rows"},
		})
}

// mysqlPackets frames payloads, and numbers them from first.
func mysqlPackets(first byte, payloads ...string) string {
	var framed []byte
	for i, payload := range payloads {
		framed = append(framed, byte(len(payload)), 0, 0, first+byte(i))
		framed = append(framed, payload...)
	}
	return string(framed)
}

func FuzzMySQL(f *testing.F) {
	const (
		greeting = "\x0a9\x00\x01\x00\x00\x00saltsalt\x00\xff\xff\x21\x02\x00\xff\xff\x15\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
		ok       = "\x00\x00\x00\x02\x00\x00\x00"
		eof      = "\xfe\x00\x00\x02\x00"
		column   = "\x03def\x00\x00\x00\x01n\x00\x0c\x3f\x00\x0b\x00\x00\x00\x03\x00\x00\x00\x00\x00"
	)
	loggedIn := mysqlPackets(0, greeting) + mysqlPackets(2, ok)
	fuzzFraming(f, "mysql",
		conversation{ // with query attributes, and without EOF packets
			mysqlPackets(1, "\x00\x02\x00\x09") + mysqlPackets(0, "\x03\x01\x01\x00\x01\xfe\x00\x01k\x01vSELECT n FROM a"),
			loggedIn + mysqlPackets(1, "\x01", column, "\x015", "\xfe\x00\x00\x02\x00\x00\x00"),
			[]string{"read: SELECT n FROM a -> n=5"},
		},
		conversation{ // the second execution sends no types
			mysqlPackets(1, "\x00\x02\x00\x00") + mysqlPackets(0, "\x16SELECT ?") +
				mysqlPackets(0, "\x17\x01\x00\x00\x00\x00\x01\x00\x00\x00\x00\x01\x01\x00\xff") +
				mysqlPackets(0, "\x17\x01\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x02"),
			loggedIn + mysqlPackets(1, "\x00\x01\x00\x00\x00\x01\x00\x01\x00", column, eof, column, eof) +
				mysqlPackets(1, "\x01", column, eof, "\x00\x00\xff\xff\xff\xff", eof) + mysqlPackets(1, "\xff\xbd\x04#40001Deadlock"),
			[]string{"read: SELECT -1 -> n=-1", "read failed: SELECT 2 -> error 1213: Deadlock"},
		},
		conversation{ // MariaDB's id for the last statement, and its conflict under snapshot isolation, which undoes the INSERT
			mysqlPackets(1, "\x00\x02\x00\x00") + mysqlPackets(0, "\x03BEGIN") + mysqlPackets(0, "\x03INSERT INTO b VALUES (1)") +
				mysqlPackets(0, "\x16UPDATE a SET n = ?") + mysqlPackets(0, executeLast) + mysqlPackets(0, "\x03COMMIT"),
			loggedIn + mysqlPackets(1, "\x00\x00\x00\x03\x00\x00\x00") + mysqlPackets(1, "\x00\x01\x00\x03\x00\x00\x00") +
				mysqlPackets(1, "\x00\x01\x00\x00\x00\x00\x00\x01\x00", column, eof) +
				mysqlPackets(1, "\xff\xfc\x03#HY000Changed") + mysqlPackets(1, ok),
			[]string{
				"begin t1: BEGIN -> OK", "write t1: INSERT INTO b VALUES (1) -> 1 row changed",
				"write t1 failed: UPDATE a SET n = 5 -> error 1020: Changed", "end t1: COMMIT -> OK",
			},
		})
}

// executeLast runs the statement that was prepared last, with 5 for its one parameter.
const executeLast = "\x17\xff\xff\xff\xff\x00\x01\x00\x00\x00\x00\x01\x01\x00\x05"

func TestMariaDBsLastStatementIsNamedBeforeTheServerHasPreparedIt(t *testing.T) {
	reader := &mysql{link: &link{proxy: &Proxy{}}, agreed: clientProtocol41, statements: map[uint64]*mysqlStatement{}}
	client := newWire(strings.NewReader(mysqlPackets(0, "\x16SELECT '?' FROM a WHERE n = ?")+mysqlPackets(0, executeLast)), nil)
	_, err := reader.request(client)
	must(t, err)
	execution, err := reader.request(client)
	must(t, err)
	if got := execution.command.Text; got != "SELECT '?' FROM a WHERE n = 5" {
		t.Error(got)
	}
}

func FuzzRedis(f *testing.F) {
	fuzzFraming(f, "redis",
		conversation{
			"AUTH hunter2\r\n*1\r\n$5\r\nMULTI\r\n*2\r\n$4\r\nDECR\r\n$2\r\na\x1b\r\nEXEC\r\nEVAL return 0\r\n",
			"+OK\r\n+OK\r\n>1\r\n_\r\n+QUEUED\r\n*2\r\n%1\r\n$1\r\na\r\n,1.5\r\n$-1\r\n!2\r\nno\r\n",
			[]string{
				"begin t1: MULTI -> OK", "write t1: DECR a -> QUEUED", "end t1 commits: EXEC -> [[a, 1.5], nil]",
				`write failed: EVAL "return" 0 -> no`,
			},
		},
		conversation{
			"MULTI\r\nHGET a password\r\nEXEC\r\nGET b\r\n",
			"+OK\r\n+QUEUED\r\n*1\r\n$7\r\nhunter2\r\n$1\r\nc\r\n",
			[]string{"begin t1: MULTI -> OK", "read t1: HGET a *** -> QUEUED", "end t1: EXEC -> ***", "read: GET b -> c"},
		})
}

// mongoFrame makes an OP_MSG of a body, and of any documents in a sequence beside it.
func mongoFrame(body string, documents ...string) string {
	payload := append(make([]byte, 5), document(body)...)
	for _, text := range documents {
		sequence := append([]byte("documents\x00"), document(text)...)
		payload = binary.LittleEndian.AppendUint32(append(payload, 1), uint32(4+len(sequence)))
		payload = append(payload, sequence...)
	}
	header := make([]byte, mongoHeaderSize)
	binary.LittleEndian.PutUint32(header, uint32(mongoHeaderSize+len(payload)))
	binary.LittleEndian.PutUint32(header[12:], opMsg)
	return string(header) + string(payload)
}

func FuzzMongo(f *testing.F) {
	fuzzFraming(f, "mongodb",
		conversation{
			mongoFrame(`{"hello": 1}`) + mongoFrame(`{"insert": "a", "autocommit": false, "txnNumber": 1}`, `{"n": [1.5, null, true]}`),
			mongoFrame(`{"maxWireVersion": 25, "hosts": ["db:1"], "ok": 1}`) + mongoFrame(`{"n": 1, "ok": 1}`),
			[]string{"write t1: a.insert({n: [1.5, null, true]}) -> 1 inserted"},
		},
		conversation{
			mongoFrame(`{"find": "a", "filter": {"b": "c"}}`) + mongoFrame(`{"update": "a", "updates": [{"q": {}, "u": {}}]}`),
			mongoFrame(`{"cursor": {"firstBatch": [{"b": "c"}]}, "ok": 1}`) + mongoFrame(`{"ok": 0, "code": 112, "errmsg": "conflict"}`),
			[]string{`read: a.find({b: "c"}) -> b="c"`, "write failed: a.update({}, {}) -> error 112: conflict"},
		},
		conversation{ // a string's length overflows
			strings.Replace(mongoFrame(`{"find": "a"}`), "\x02\x00\x00\x00a", "\xff\xff\xff\x7fa", 1),
			mongoFrame(`{"ok": 0}`),
			nil,
		})
}
