package curl

import (
	"slices"
	"strings"
)

// option is one of curl's, as given.
type option struct {
	typed string // -H
	name  string // header
	value word
}

var longNames = map[rune]string{
	'A': "user-agent", 'b': "cookie", 'c': "cookie-jar", 'C': "continue-at", 'd': "data", 'D': "dump-header",
	'e': "referer", 'E': "cert", 'f': "fail", 'F': "form", 'g': "globoff", 'G': "get", 'H': "header", 'i': "include",
	'I': "head", 'k': "insecure", 'K': "config", 'L': "location", 'm': "max-time", 'n': "netrc", 'N': "no-buffer", 'o': "output",
	'O': "remote-name", 'P': "ftp-port", 'Q': "quote", 'r': "range", 's': "silent", 'S': "show-error",
	't': "telnet-option", 'T': "upload-file", 'u': "user", 'U': "proxy-user", 'v': "verbose", 'w': "write-out",
	'x': "proxy", 'X': "request", 'y': "speed-time", 'Y': "speed-limit", 'z': "time-cond", '#': "progress-bar",
	':': "next",
}

var (
	withValue = strings.Fields(`cacert cert cert-type config connect-timeout connect-to continue-at cookie cookie-jar data
		data-ascii data-binary data-raw data-urlencode doh-url dump-header form form-string ftp-port header json key key-type
		max-time oauth2-bearer output preproxy proxy proxy-user quote range referer request resolve retry speed-limit
		speed-time telnet-option time-cond upload-file url url-query user user-agent write-out`)

	withoutValue = strings.Fields(`compressed get globoff head http2 insecure location next path-as-is`)

	// withoutEffect change only what curl prints, or ask for what seckill does anyway.
	withoutEffect = strings.Fields(`basic dump-header fail fail-with-body http1.1 include no-buffer no-progress-meter
		output progress-bar remote-name show-error silent verbose write-out`)

	// unsupported change what curl sends, or where to, in a way that a config cannot say.
	unsupported = strings.Fields(`abstract-unix-socket anyauth aws-sigv4 config continue-at crlf digest etag-compare form-escape
		negotiate netrc netrc-file netrc-optional ntlm pass request-target time-cond tr-encoding unix-socket variable`)
)

// options returns a command's options in order. A bare word is a url.
func (s *source) options(args []word) ([]option, error) {
	var options []option
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if !strings.HasPrefix(arg.Text, "-") {
			options = append(options, option{name: "url", value: arg})
			continue
		}
		found := splitOptions(arg)
		if len(found) == 0 {
			return nil, s.fail(arg.line, "a - by itself is not an option of curl")
		}
		last := &found[len(found)-1]
		if last.value.Text == "" && takesValue(*last, args) {
			if len(args) == 0 {
				return nil, s.fail(arg.line, "%s has no value", last.typed)
			}
			last.value.Text = args[0].Text
			args = args[1:]
		}
		options = append(options, found...)
	}
	return options, nil
}

// splitOptions reads --name, --name=value, -sS and -XPOST.
func splitOptions(arg word) []option {
	if strings.HasPrefix(arg.Text, "--") {
		typed, value, _ := strings.Cut(arg.Text, "=")
		return []option{{typed, typed[2:], word{value, arg.line}}}
	}
	var options []option
	letters := arg.Text[1:]
	for i, letter := range letters {
		o := option{"-" + string(letter), longNames[letter], word{line: arg.line}}
		if slices.Contains(withValue, o.name) {
			o.value.Text = letters[i+1:]
			return append(options, o)
		}
		options = append(options, o)
	}
	return options
}

// takesValue reports whether the next word is the option's value. For a long
// option that is not listed here, it is unless it looks like an option or a URL.
func takesValue(o option, rest []word) bool {
	if slices.Contains(withValue, o.name) {
		return true
	}
	listed := slices.Contains(withoutValue, o.name) || slices.Contains(withoutEffect, o.name)
	if listed || !strings.HasPrefix(o.typed, "--") || len(rest) == 0 {
		return false
	}
	return !strings.HasPrefix(rest[0].Text, "-") && !strings.Contains(rest[0].Text, "://")
}

// instead says what to do about an option that is not carried over, where there is something to say.
var instead = map[string]string{
	"location":   "seckill follows no redirect, so test header.location in a condition",
	"cookie-jar": "with steps, each user has a cookie jar anyway",
	"max-time":   "the key timeout limits each claim",
	"proxy":      "seckill uses no proxy",
	"http2":      "seckill speaks HTTP/1.1",
	"connect-to": "the key resolve sends a host's requests to another address",
}

func (s *source) leaveOut(o option, advice string) {
	if advice != "" {
		advice = "; " + advice
	}
	s.note(o.value.line, "%.40s is not carried over%s", o.typed, advice)
}
