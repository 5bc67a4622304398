package proxy

import (
	"regexp"
	"strconv"
	"strings"

	"seckill/internal/intercept"
)

const (
	// respDepth bounds the nesting of a value.
	respDepth = 64
	// respKept is how many of an array's items are kept to be shown. The others are only forwarded.
	respKept = 256
)

// redis reads RESP2 and RESP3: https://redis.io/docs/latest/develop/reference/protocol-spec/
type redis struct {
	link        *link
	transaction int64       // the open MULTI, or 0
	queued      redisWrites // its commands
	secret      bool        // the command, or an earlier one of its MULTI, may hold or fetch a password
	streaming   bool        // replies no longer match requests one for one, so everything passes
	hasPushes   bool        // it has asked for RESP3, in which the messages of a subscription are told from replies
}

// resp is a value of the protocol.
type resp struct {
	kind  byte
	text  string
	null  bool
	size  int // how many items it has, counting a map's keys and values alike
	items []resp
}

// redisInline matches a command typed as a line, as health checks send it.
var redisInline = regexp.MustCompile(`^[A-Za-z][[:print:]\t]*\r?\n$`)

func newRedis(l *link) framing { return &redis{link: l} }

func (r *redis) request(client *wire) (request, error) {
	words, whole, err := readRedisCommand(client)
	if err != nil || len(words) == 0 {
		return request{}, err
	}
	name := strings.ToUpper(words[0])
	silences := name == "CLIENT" && len(words) > 1 && strings.EqualFold(words[1], "REPLY")
	switch {
	case name == "HELLO" && len(words) > 1:
		r.hasPushes = words[1] == "3"
	case name == "RESET":
		r.hasPushes = false
	case redisStreams[name], silences, redisSubscriptions[name] && (!r.hasPushes || r.transaction != 0):
		r.streaming = true
	}
	if r.streaming || redisSubscriptions[name] {
		return request{}, nil
	}
	if redisHousekeeping[name] {
		r.followWrite(name, redisWrite{})
		return request{readReply: redisReplyReader(false, redisWrite{}.commit)}, nil
	}

	command := redisCommand(name, words[1:])
	if !whole {
		command.Changes, command.Mentions = nil, nil
	}
	r.secret = r.secret && r.transaction != 0 || strings.Contains(command.Text, hidden)
	if name == "MULTI" && r.transaction == 0 {
		r.transaction = r.link.newTransaction()
	}
	command.Transaction = r.transaction
	command.Queued = r.transaction != 0 && (command.Kind == Read || command.Kind == Write)
	write := redisWriteOf(name, words[1:], command)
	command.Stores = write.stores()
	commit := r.followWrite(name, write)
	if command.Kind == End {
		r.transaction = 0
	}
	return request{command, redisReplyReader(r.secret, commit)}, nil
}

// followWrite keeps the commands of a MULTI for its EXEC. It returns what reads the writes that became final from the reply.
func (r *redis) followWrite(name string, write redisWrite) func(resp) intercept.Commit {
	switch {
	case r.transaction == 0:
		return write.commit
	case name == "EXEC":
		return r.queued.commit
	case name == "MULTI":
		r.queued = nil
	case len(r.queued) < respKept:
		r.queued = append(r.queued, write)
	}
	return redisWrite{}.commit
}

// readRedisCommand gives a command's words, and whether those are all of them.
func readRedisCommand(client *wire) (words []string, whole bool, err error) {
	first, err := client.peek()
	if err != nil {
		return nil, false, err
	}
	if first != '*' {
		words, err = readRedisInline(client, first)
		return words, true, err
	}
	array, err := readRESP(client, 0)
	for _, item := range array.items {
		words = append(words, item.text)
	}
	return words, array.size == len(words), err
}

func readRedisInline(client *wire, first byte) ([]string, error) {
	// Another protocol may never send the end of a line.
	start, _ := client.in.Peek(min(client.in.Buffered(), 4))
	if strings.ContainsRune(string(start), 0) || first > 'z' {
		return nil, errMalformed
	}
	line, err := client.line()
	if err != nil {
		return nil, err
	}
	words := strings.Fields(string(line))
	if len(words) > 0 && (!redisInline.Match(line) || strings.HasPrefix(words[len(words)-1], "HTTP/")) {
		return nil, errMalformed
	}
	return words, nil
}

func (r *redis) unasked(server *wire, idle bool) (bool, error) {
	next, err := server.peek()
	if err != nil || !idle && next != '>' { // > starts a push
		return false, err
	}
	_, err = readRESP(server, 0)
	return true, err
}

func readRESP(from *wire, depth int) (resp, error) {
	kind, err := from.peek()
	if err != nil {
		return resp{}, err
	}
	if depth > respDepth || strings.IndexByte("+-:,#(_$!=*~>%|", kind) < 0 {
		return resp{}, errMalformed
	}
	line, err := from.line()
	if err != nil {
		return resp{}, err
	}
	value := resp{kind: kind, text: strings.TrimRight(string(line[1:]), "\r\n"), null: kind == '_'}
	if strings.IndexByte("+-:,#(_", kind) >= 0 {
		return value, nil
	}

	size, err := strconv.Atoi(value.text)
	switch {
	case err != nil || size < -1:
		return resp{}, errMalformed
	case size > frameLimit:
		return resp{}, errTooLarge
	case size == -1:
		return resp{kind: kind, null: true}, nil
	case kind == '$', kind == '!', kind == '=':
		body, err := from.read(size + len("\r\n"))
		if err != nil {
			return resp{}, err
		}
		return resp{kind: kind, text: string(body[:size])}, nil
	}
	return readRESPItems(from, kind, size, depth)
}

func readRESPItems(from *wire, kind byte, size, depth int) (resp, error) {
	if kind == '%' || kind == '|' {
		size *= 2
	}
	value := resp{kind: kind, size: size}
	for range size {
		item, err := readRESP(from, depth+1)
		if err != nil {
			return resp{}, err
		}
		if len(value.items) < respKept {
			value.items = append(value.items, item)
		}
	}
	if kind == '|' { // attributes, which come before the value itself
		return readRESP(from, depth+1)
	}
	return value, nil
}

// redisReplyReader hides all but a status or a count if the reply may hold a password.
func redisReplyReader(secret bool, commit func(resp) intercept.Commit) func(*wire) (Reply, error) {
	return func(server *wire) (Reply, error) {
		value, err := readRESP(server, 0)
		text := value.String()
		if secret && value.kind != '+' && value.kind != ':' {
			text = hidden
		}
		reply := success(text)
		reply.Fields[0].Digest = value.digest(0)
		reply.Failed, reply.Commit = value.isError(), commit(value)
		return reply, err
	}
}

// digest adds the whole value to a digest, though only a part is shown.
func (v resp) digest(sum uint64) uint64 {
	sum = digest(sum, v.text+" "+strconv.Itoa(v.size)+strconv.FormatBool(v.null))
	for _, item := range v.items {
		sum = item.digest(sum)
	}
	return sum
}

func (v resp) isError() bool { return v.kind == '-' || v.kind == '!' }

func (v resp) String() string {
	const shownItems = 6

	switch {
	case v.null:
		return "nil"
	case v.isError():
		return v.text
	case strings.IndexByte("*~%", v.kind) < 0:
		return redisWord(v.text)
	case v.size > shownItems:
		return counted(v.size, "item")
	}
	items := make([]string, len(v.items))
	for i, item := range v.items {
		items[i] = item.String()
		if i > 0 && namesSecret(v.items[i-1].text) {
			items[i] = hidden
		}
	}
	return "[" + strings.Join(items, ", ") + "]"
}
