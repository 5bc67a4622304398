package curl

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// sent is a step, or a whole config.
type sent struct {
	URL, Method, User, Data, CACert string
	Raw                             string `yaml:"data-raw"`
	Header, Resolve                 []string
	Compressed, Insecure            bool
	Before                          []sent
}

func convert(t *testing.T, text string) (Draft, sent) {
	t.Helper()
	draft, err := Convert("in", text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	var config sent
	if err := yaml.Unmarshal([]byte(draft.Config), &config); err != nil {
		t.Fatalf("%v in\n%s", err, draft.Config)
	}
	return draft, config
}

func TestEachBrowserGivesTheSameRequest(t *testing.T) {
	want := sent{
		URL: "https://shop.test/buy?ids[]=1", Method: "POST", Raw: "{\"to\":\"José's 😀!\\n\",\n\"off\":\"5%\"}",
		Header: []string{"Content-Type: application/json", "X-Empty;", "Cookie: ${SERVICE_COOKIE}"},
	}
	const escaped = `$'{"to":"Jos\xe9\'s \ud83d\ude00\041\\n",\n"off":"5%"}'`
	for browser, command := range map[string]string{
		"Chrome": `curl 'https://shop.test/buy?ids\[\]=1' \
  -H 'Content-Type: application/json' \
  -H 'X-Empty;' \
  -b 'a=1; b=2' \
  --data-raw $'{"to":"José\'s 😀\u0021\\n",\n"off":"5%"}'`,
		"Firefox": `curl 'https://shop.test/buy?ids[]=1' --globoff -X POST -H 'Content-Type: application/json' ` +
			`-H 'X-Empty;' -H 'Cookie: a=1; b=2' --data-raw ` + escaped,
		"Safari": `curl 'https://shop.test/buy?ids\[\]=1' \
-X 'POST' \
-H 'Content-Type: application/json' \
-H 'X-Empty;' \
-H 'Cookie: a=1; b=2' \
--data-binary ` + escaped,
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			_, got := convert(t, strings.ReplaceAll(command, "\n", lineEnd))
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v", browser, got)
			}
		}
	}
}

func TestOptionsMeanWhatTheyDoInCurl(t *testing.T) {
	const form = "Content-Type: application/x-www-form-urlencoded"
	for command, want := range map[string]sent{
		`$ curl -sSo /dev/null h/a\?b 2>&1`:     {URL: "h/a?b", Method: "GET"},
		`curl -sXPUT --url h -d a=1 -db=2`:      {URL: "h", Method: "PUT", Raw: "a=1&b=2"},
		`curl -I h`:                             {URL: "h", Method: "HEAD"},
		`curl h -d ''`:                          {URL: "h", Method: "POST", Header: []string{form}},
		`curl h -d '{"a":1}'`:                   {URL: "h", Method: "POST", Raw: `{"a":1}`, Header: []string{form}},
		`curl h --data-raw @a`:                  {URL: "h", Method: "POST", Raw: "@a"},
		`curl h -d @a`:                          {URL: "h", Method: "POST", Data: "@a", Header: []string{form}},
		`curl -G 'h?a' --data-urlencode 'b=&é'`: {URL: "h?a&b=%26%C3%A9", Method: "GET"},
		`curl "$HOST/a" -d 'a=${b}&c={{user}}'`: {URL: "${HOST}/a", Method: "POST", Raw: "a=$${b}&c={{user}}"},
		`curl 'h/$\{a\}'`:                       {URL: "h/$${a}", Method: "GET"},
		`curl h --limit-rate 1k`:                {URL: "h", Method: "GET"},
		`curl h -H 'Idempotency-Key: 7'`:        {URL: "h", Method: "GET", Header: []string{"Idempotency-Key: {{uuid}}"}},
		`curl h -A me -e there`:                 {URL: "h", Method: "GET", Header: []string{"User-Agent: me", "Referer: there"}},
		`curl h --json '[1' --json ']' -H accept:`: {
			URL: "h", Method: "POST", Raw: "[1]", Header: []string{"accept:", "Content-Type: application/json"},
		},
		`curl h -k --compressed --cacert ca.pem --resolve h:80:127.0.0.1`: {
			URL: "h", Method: "GET", Insecure: true, Compressed: true, CACert: "ca.pem", Resolve: []string{"h:80:127.0.0.1"},
		},
		"curl a ;\ncurl -u me@x:pw https://b && curl -u me:pw c": {
			URL: "c", Method: "GET", User: "me:${SERVICE_PASSWORD}",
			Before: []sent{{URL: "a", Method: "GET"}, {URL: "https://b", Method: "GET", User: "me@x:${SERVICE_PASSWORD}"}},
		},
	} {
		_, got := convert(t, command)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestSecretsAreNamedAndNeverShown(t *testing.T) {
	for arguments, want := range map[string]string{
		`h -H 'authorization: Bearer hunter2'`:                  "authorization: Bearer ${SERVICE_AUTHORIZATION}",
		`h --oauth2-bearer hunter2`:                             "Bearer ${SERVICE_AUTHORIZATION}",
		`h -H 'X-CSRF-Token: hunter2'`:                          "X-CSRF-Token: ${SERVICE_CSRF_TOKEN}",
		`h -H 'X-Shop: hunter2hunter2hunter2hunter2'`:           "X-Shop: ${SERVICE_SHOP}",
		`h -H 'Referer: http://h/?sid=hunter2&a=1'`:             "?sid=${SERVICE_SID}&a=1",
		`h -b 'a=hunter2; b={{user}}'`:                          "Cookie: a=${SERVICE_A}; b={{user}}",
		`h -u hunter2:`:                                         "${SERVICE_KEY}:",
		`http://me:hunter2@h:80/a@b`:                            "http://me:${SERVICE_PASSWORD}@h:80/a@b",
		`'h?keyword=a&api_key=hunter2'`:                         "keyword=a&api_key=${SERVICE_API_KEY}",
		`h/eyJhunter2hunter2.a.b/c`:                             "h/${SERVICE_JWT}/c",
		`h/hunter2hunter2 -H 'Token: hunter2hunter2'`:           "h/${SERVICE_TOKEN}",
		`h -d 'user%5Bpassword%5D=hunter2&pwd=hunter3'`:         "=${SERVICE_USER_PASSWORD}&pwd=${SERVICE_PWD}",
		`h -d '{"password": "a \" hunter2", "author": "b"}'`:    `{"password": "${SERVICE_PASSWORD}", "author": "b"}`,
		`h -d '{"a": "{\"token\":\"hunter2\"}"}'`:               `\"${SERVICE_TOKEN}\"`,
		`h -d 'a=%7B%22token%22%3A%22hunter2%22%7D'`:            "%22${SERVICE_TOKEN}%22",
		`h -d '<a><Password>hunter2</Password></a>'`:            "<Password>${SERVICE_PASSWORD}</",
		`h -d $'--b\r\nX: name="csrf"\r\n\r\nhunter2\r\n--b--'`: `\r\n${SERVICE_CSRF}\r\n`,
		`"h/$SERVICE_TOKEN" -H 'Token: hunter2'`:                "Token: ${SERVICE_TOKEN_2}",
	} {
		draft, _ := convert(t, "curl "+arguments)
		said := strings.Join(slices.Concat(draft.Notes, draft.Variables), "\n")
		if strings.Contains(draft.Config+said, "hunter") || !strings.Contains(draft.Config, want) {
			t.Errorf("%s: want %s and no secret in\n%s", arguments, want, draft.Config)
		}
		for _, written := range reference.FindAllString(want, -1) {
			if strings.HasPrefix(written, "${") && !strings.Contains(said, strings.Trim(written, "${}")+": ") {
				t.Errorf("%s: %s is not explained in %q", arguments, written, said)
			}
		}
	}
}

func TestWhatIsLeftOutIsNamedWithItsLine(t *testing.T) {
	for rest, want := range map[string]string{
		`-sL`:              "-L is not carried over",
		`--proxy http://p`: "--proxy is not carried over",
		`--tlsv1.2`:        "--tlsv1.2 is not carried over",
		`-b jar.txt`:       "-b is not carried over",
		`| jq .`:           "the command after | is not carried over",
		`-d 'a={{b}}'`:     "seckill takes each {{name}} here for a placeholder",
		`-d $'a=\'^&b=1'`:  "^& is kept",
	} {
		draft, _ := convert(t, "curl first\ncurl h \\\n"+rest)
		if len(draft.Notes) != 1 || !strings.HasPrefix(draft.Notes[0], "in:3: "+want) {
			t.Errorf("%s: got %q", rest, draft.Notes)
		}
	}
}

func TestWhatCannotBeReadIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"curl ^\"http://h^\" ^\n  -H ^\"a: b^\"":  "Windows cmd",
		"curl \"http://h\" ^\r\n  -H \"a: b\"":    "Windows cmd",
		"curl.exe ^\"http://h^\"":                 "Windows cmd",
		"Invoke-WebRequest -Uri \"http://h\" `\n": "PowerShell",
		"```sh\ncurl h\n```":                      "Markdown fence",
		"curl h \\ \n -d a":                       `a space after the \`,
		"-H 'a: b'":                               "not a curl command",
		"curl http://h?a=1&b=2":                   "an & outside quotes",
		"curl h -d 'a":                            "closing quote",
		"curl h -d \"$(cat a)\"":                  "only a shell",
		"curl h -d ${A:-b}":                       "only a shell",
		"curl h -d {1..999999999}":                "braces",
		"curl h -d @- <a":                         "the shell's <",
		"curl h -d @a -d b":                       "whole body",
		`curl h -d $'a\u0000b'`:                   "binary data",
		"curl h -d ‘a’":                           "a curly quote",
		"curl h\u00a0-k":                          "a no-break space",
		"curl h -d '\xe9'":                        "not UTF-8",
		"curl h -H Accept: json":                  "second URL",
		"curl h -H 'Bearer a'":                    "Name: value",
		"curl h -u me":                            "no password",
		"curl h -H":                               "-H has no value",
		"curl 'h/a\nb'":                           "line break",
		`curl "http://h/?q=a^%^20b" --data-raw "^{^\^"n^\^":1^}"`: "Windows cmd",
		`curl "http://h/?a=1^&b=2"`:                               "Windows cmd",
		`curl "http://h" --data-raw "{""n"":1}"`:                  "Windows cmd",
		"curl h -H @headers":                                      "write its headers out",
		"curl h -u a:b --digest":                                  "--digest changes the request",
		"curl h -F a=b -d c":                                      "two kinds of body",
		"curl h -F 'a=b;c'":                                       "double quotes",
		"curl h -T -":                                             "one file",
		"curl h --cert me.p12:hunter2":                            "with a password",
		"curl -k":                                                 "no URL",
		"curl wss://h":                                            "only http",
	} {
		_, err := Convert("in", "curl first\n"+text)
		if err == nil || !strings.HasPrefix(err.Error(), "in:2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(`curl 'h?token=a' -sH "A: $B" -u a:b --data-raw $'{"pwd":"\xe9"}' && curl -G h -d a`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Convert("in", text); err == nil {
			convert(t, text) // it must be YAML
		}
	})
}
