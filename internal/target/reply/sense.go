package reply

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"seckill/internal/traffic/load"
)

// What the fields of a reply usually mean. This finds the other ways to read a sale. It decides an outcome
// only where that accuses nobody: a 409 that is busy, a cancel that is turned down, and a grant of no units.

var (
	codeKeys    = []string{"code", "errcode", "errorcode", "errno", "ret", "retcode", "rc", "resultcode", "returncode", "statuscode", "status", "result"}
	successKeys = []string{"success", "succeeded", "successful", "ok", "granted", "won", "result", "status", "body"}
	failureKeys = []string{"error", "errors", "err", "errorcode", "errormessage", "usererrors", "failed", "failure", "exception", "soldout", "duplicate", "alreadyclaimed"}
	waitingKeys = []string{"queued", "pending"}
	messageKeys = []string{"message", "msg", "errmsg", "outcome", "state", "reason", "detail", "typename", "body"}

	waitingWords = regexp.MustCompile(`(?i)\b(queued|enqueued|in (the )?queue|pending|processing|accepted|waiting)\b|排队`)
	busyWords    = regexp.MustCompile(`(?i)\b(busy|try again|retry|too many|throttled|rate limit(ed)?|locked|in progress|already processing)\b|繁忙|重试|频繁`)
	finalWords   = regexp.MustCompile(`(?i)\b(sold ?out|out of stock|already (been )?(claimed|redeemed|used|taken|bought|purchased|ha(s|ve)))\b|售罄|已领|抢光`)
	noWords      = regexp.MustCompile(`(?i)\b(sold ?out|out of stock|no (more )?(stock|coupons?)|none left|insufficient|already|duplicate|exceeded|limit reached|` +
		`fail(ed|ure)?|error|false|invalid|denied|conflict|rejected|refused|unavailable|not (enough|available|allowed|logged)|expired|too late|sorry)\b|售罄|不足|已领|已抢|重复|失败|抢光`)
	yesWords = regexp.MustCompile(`(?i)^(ok|true|success(ful)?|granted|created|done)$|成功`)

	wordBreaks = regexp.MustCompile(`([a-z])([A-Z])|_`)
)

// isAmong ignores letter case, and the signs between a key's words.
func isAmong(keys []string, key string) bool {
	return slices.ContainsFunc(keys, func(known string) bool {
		rest := known
		for i := range len(key) {
			switch letter := key[i] | 0x20; {
			case key[i] == '_' || key[i] == '-':
			case rest == "" || rest[0] != letter:
				return false
			default:
				rest = rest[1:]
			}
		}
		return rest == ""
	})
}

func namesFailure(key string) bool { return isAmong(failureKeys, key) && !isAmong(codeKeys, key) }

// isTelling reports whether a field with that key usually says how a request went.
func isTelling(key string) bool {
	return isAmong(codeKeys, key) || isAmong(successKeys, key) || isAmong(failureKeys, key) || isAmong(messageKeys, key)
}

func senseOfStatus(status int) load.Sense {
	if status == http.StatusAccepted {
		return load.Waiting
	}
	return load.Neutral
}

func senseOfBoolean(key string, value bool) load.Sense {
	switch {
	case isAmong(successKeys, key) && value:
		return load.Yes
	case isAmong(successKeys, key), isAmong(failureKeys, key) && value:
		return load.No
	case isAmong(waitingKeys, key) && value:
		return load.Waiting
	}
	return load.Neutral
}

func senseOfNumber(key, number string) load.Sense {
	switch {
	case isAmong(codeKeys, key) && slices.Contains([]string{"", "200", "201", "20000"}, strings.TrimLeft(number, "0")):
		return load.Yes
	case isAmong(codeKeys, key), isAmong(failureKeys, key) && number != "0":
		return load.Code
	}
	return load.Neutral
}

func senseOfText(key, text string) load.Sense {
	if text == "" || !isTelling(key) {
		return load.Neutral
	}
	words := wordBreaks.ReplaceAllString(text, "$1 $2")
	switch {
	case finalWords.MatchString(words):
		return load.No
	case busyWords.MatchString(words):
		return load.Busy
	case noWords.MatchString(words):
		return load.No
	case waitingWords.MatchString(words):
		return load.Waiting
	case yesWords.MatchString(words):
		return load.Yes
	case strings.Trim(text, "0123456789") == "":
		return senseOfNumber(key, text)
	}
	return load.Neutral
}

// Said is what a reply's body says, whatever its status. It is too slow for every claim.
func (r Reply) Said() *load.Reply {
	o := outline{explains: true}
	o.ofBody(r, Reading{})
	return &load.Reply{Marks: o.marks}
}
