package http

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"mime"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/valyala/fasthttp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"seckill/internal/target/reply"
	"seckill/internal/traffic/load"
)

// decode returns the reply that was read, with its body unpacked and in UTF-8.
func (conn *connection) decode(arrived time.Time) (reply.Reply, error) {
	header := &conn.response.Header
	header.SetNoDefaultContentType(true)
	conn.memo.Clear()
	r := reply.Reply{Status: header.StatusCode(), Header: headers{header}, Body: conn.response.Body(), Arrived: arrived, Memo: &conn.memo}
	if len(r.Body) == 0 {
		return r, nil
	}

	if codings := header.ContentEncoding(); len(codings) > 0 {
		for _, coding := range slices.Backward(strings.Split(strings.ToLower(string(codings)), ",")) {
			var err error
			if r.Body, err = unpack(r.Body, strings.TrimSpace(coding), conn.largest); err != nil {
				return r, err
			}
		}
	}

	if conn.charset.contentType != string(header.ContentType()) {
		conn.charset = charsetOf(string(header.ContentType()))
	}
	if conn.charset.encoding != nil {
		r.Sent = r.Body
	}
	r.Body, r.Garbled = conn.charset.decode(r.Body)
	return r, nil
}

// unpack undoes one Content-Encoding. One that it does not know is left as it is,
// since servers put "identity" or a charset there; a body that is packed will not pass for text.
func unpack(body []byte, coding string, largest int) ([]byte, error) {
	var packed fasthttp.Response
	packed.SetBodyRaw(body)
	packed.Header.SetContentEncoding(strings.TrimPrefix(coding, "x-"))
	plain, err := packed.BodyUncompressedWithLimit(largest)

	if coding == "deflate" && err != nil && !errors.Is(err, fasthttp.ErrBodyTooLarge) {
		// Many servers leave out the zlib wrapper that the standard asks for.
		plain, err = io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(body)), int64(largest)+1))
	}
	switch {
	case errors.Is(err, fasthttp.ErrContentEncodingUnsupported):
		return body, nil
	case errors.Is(err, fasthttp.ErrBodyTooLarge) || len(plain) > largest:
		return nil, hugeReply(largest)
	case err != nil:
		return nil, load.Diagnosis("the reply's body is not the " + coding + " that its Content-Encoding says")
	}
	return plain, nil
}

// charset is what a Content-Type declares. A connection keeps the last, which seldom changes.
type charset struct {
	contentType string
	name        string
	encoding    encoding.Encoding // nil for UTF-8, and for a name that is not known
}

func charsetOf(contentType string) charset {
	_, parameters, _ := mime.ParseMediaType(contentType) // a malformed one declares nothing
	c := charset{contentType: contentType, name: parameters["charset"]}
	if declared, err := htmlindex.Get(c.name); err == nil && declared != unicode.UTF8 {
		c.encoding = declared
	}
	return c
}

// decode also says why the result is not all text, if it is not.
func (c charset) decode(body []byte) (text []byte, garbled error) {
	text = bytes.TrimPrefix(body, []byte("\uFEFF"))
	whole := utf8.Valid(text)
	if c.encoding != nil {
		var err error
		text, _, err = transform.Bytes(unicode.BOMOverride(c.encoding.NewDecoder()), body)
		whole = err == nil && !bytes.Contains(text, []byte("\uFFFD"))
	}

	switch {
	case whole && bytes.IndexByte(text, 0) < 0:
		return text, nil
	case c.name == "":
		return text, load.Diagnosis("the reply's body is not UTF-8 text, and its Content-Type declares no charset; " +
			"have the service declare it, or test only the status and headers")
	}
	return text, load.Diagnosis(fmt.Sprintf("the reply's body cannot be read in the charset that it declares, %.40s; "+
		"correct its Content-Type, or test only the status and headers", c.name))
}
