package http

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"seckill/internal/traffic/load"

	"github.com/valyala/fasthttp"
)

var (
	errNoReply = errors.New("no complete reply within --timeout")
	errCut     = errors.New("the connection was closed before the reply was complete")
	errNotHTTP = load.Diagnosis("the reply is not HTTP/1.1; check the port, and http:// against https://")
	errNotKept = load.Diagnosis("the server closed a connection after a reply that did not say it would; " +
		"if it always does, give -H 'Connection: close'")
	errHTTP2 = load.Diagnosis("the server speaks only HTTP/2 here, and seckill speaks HTTP/1.1; " +
		"turn that on, or claim through a gateway that takes it")
	errSilent   = load.Diagnosis(errCut.Error() + "; if no request gets a reply, the server may speak only HTTP/2, and seckill speaks HTTP/1.1")
	errLengths  = load.Diagnosis("the reply has two different Content-Length headers")
	errTransfer = load.Diagnosis("the reply has a Transfer-Encoding other than chunked")
	errChunk    = load.Diagnosis("the reply says that it is chunked, and a chunk is malformed")
	errHeaders  = load.Diagnosis("the reply's status line or one of its headers is malformed")
)

func hugeReply(largest int) error {
	return load.Diagnosis(fmt.Sprintf("the reply is over the limit of %d KiB, or its headers are over %d KiB", largest>>10, largestHeader>>10))
}

// readResponse reads a reply into conn.response. Its errors quote nothing of the reply.
func (conn *connection) readResponse() error {
	if _, err := conn.reader.Peek(1); err != nil && conn.replies > 0 && !errors.Is(err, net.ErrClosed) && time.Now().Before(conn.deadline) {
		return errNotKept
	} else if err != nil {
		return conn.unanswered(err)
	}
	head, err := peekHead(conn.reader)
	if err != nil {
		return conn.unreadable(err)
	}

	// fasthttp is stricter than browsers are. It leaves a head that it refuses unread.
	if bytes.HasSuffix(head, []byte("\r\n\r\n")) {
		err = conn.response.ReadLimitBody(conn.reader, conn.largest)
		if !errors.Is(err, fasthttp.ErrDuplicateContentLength) && !errors.Is(err, fasthttp.ErrUnsupportedTransferEncoding) {
			return conn.unreadable(err)
		}
	}

	tidied := tidyHead(string(head))
	_, _ = conn.reader.Discard(len(head)) // it is buffered
	whole := bufio.NewReaderSize(io.MultiReader(strings.NewReader(tidied), conn.reader), 2*largestHeader)
	err = conn.response.ReadLimitBody(whole, conn.largest)
	if whole.Buffered() > 0 {
		conn.response.SetConnectionClose()
	}
	return conn.unreadable(err)
}

// peekHead returns a reply up to its first empty line, whichever way its lines end.
func peekHead(reader *bufio.Reader) ([]byte, error) {
	for {
		buffered, _ := reader.Peek(reader.Buffered())
		start := bytes.TrimLeft(buffered, "\r\n")
		if n := min(len(start), len("HTTP/")); string(start[:n]) != "HTTP/"[:n] {
			return nil, otherProtocol(buffered)
		}

		end := len(buffered) - len(start)
		for line := range bytes.Lines(start) {
			end += len(line)
			if string(line) == "\r\n" || string(line) == "\n" {
				return buffered[:end], nil
			}
		}
		if _, err := reader.Peek(len(buffered) + 1); err != nil {
			return nil, err
		}
	}
}

// tidyHead ends each line with CRLF, and drops the lines that say nothing new.
func tidyHead(head string) string {
	var tidied strings.Builder
	seen := map[string]bool{"transfer-encoding:identity": true, "": true}
	for line := range strings.Lines(head) {
		said := strings.ToLower(strings.Join(strings.Fields(line), ""))
		if !seen[said] {
			tidied.WriteString(strings.TrimRight(line, "\r\n") + "\r\n")
		}
		seen[said] = true
	}
	return tidied.String() + "\r\n"
}

// unreadable replaces the parser's words, which quote the reply's headers.
func (conn *connection) unreadable(err error) error {
	if err == nil || errors.Is(err, errNotHTTP) || errors.Is(err, errHTTP2) {
		return err
	}
	_, longHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	_, brokenChunk := errors.AsType[fasthttp.ErrBrokenChunk](err)
	_, network := errors.AsType[*net.OpError](err)
	switch {
	case longHeader || errors.Is(err, bufio.ErrBufferFull) || errors.Is(err, fasthttp.ErrBodyTooLarge):
		return hugeReply(conn.largest)
	case !time.Now().Before(conn.deadline):
		return errNoReply
	case network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errCut
	case brokenChunk && strings.Contains(err.Error(), "EOF"): // it does not wrap its cause
		return errCut
	case brokenChunk || conn.response.Header.ContentLength() == -1:
		return errChunk
	case errors.Is(err, fasthttp.ErrDuplicateContentLength):
		return errLengths
	case errors.Is(err, fasthttp.ErrUnsupportedTransferEncoding):
		return errTransfer
	}
	return errHeaders
}

// otherProtocol knows HTTP/2 by a server's first frame, which is a short SETTINGS or GOAWAY of stream 0.
func otherProtocol(start []byte) error {
	const settings, goAway = 4, 7
	if len(start) >= 9 && start[0] == 0 && (start[3] == settings || start[3] == goAway) && string(start[5:9]) == "\x00\x00\x00\x00" {
		return errHTTP2
	}
	return errNotHTTP
}

// unanswered is unreadable for a connection that has never had a byte of a reply.
func (conn *connection) unanswered(err error) error {
	// TLS 1.3 turns a client down only after the handshake.
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return withCertificateHint(alert)
	}
	_, isTLS := conn.Conn.(*tls.Conn)
	if err = conn.unreadable(err); errors.Is(err, errCut) && !isTLS {
		return errSilent
	}
	return err
}
