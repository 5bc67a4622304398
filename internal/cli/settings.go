package cli

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"seckill/configs"
	"seckill/internal/redact"
	"seckill/internal/spec"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
	"seckill/report"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// The table of settings. To add one, add its row here and read it with in.

var (
	config = text(row{name: "config", group: saleGroup, common: true,
		help: "settings from this YAML `file`, or from one of 'seckill configs'", offers: configs.Names()}, "")
	scenario = commaList(row{name: "scenario", group: saleGroup, common: true,
		help: "the sale's rules, as a comma `list`", offers: Spelled(scenarios.All())}, Spelled(scenarios.All())...)
	strategies = commaList(row{name: "strategy", group: saleGroup, common: true, scope: builtIn,
		help: "a comma `list` from 'seckill list', or all", offers: append(names(catalogue.All()), allStrategies)},
		"naive", "atomic")
	backends = commaList(row{name: "backend", group: serversGroup, offers: Spelled(scenarios.Backends()),
		help: "a comma `list` of " + list(scenarios.Backends()) + " (default: those with a URL, or else the first three)"})

	concurrency = levels(row{name: "concurrency", short: "c", group: loadGroup, common: true,
		help:     "claims in flight, up to 1,000,000; also --c",
		compared: func(s report.Settings) string { return fmt.Sprint(s.Concurrency) }},
		spec.DefaultConcurrency, []string{"1", "2", "10", "100", "500", "2000"},
		"claims in flight, as a comma `list` of up to 50 numbers; also --c")
	claims = number(row{name: "claims", short: "n", group: loadGroup, common: true, rivals: []string{"duration", "stages"},
		help:     "claims per sale; also --n (default: the largest of 2000, 4c and 2 x stock x clicks)",
		compared: func(s report.Settings) string { return fmt.Sprint(s.PlannedClaims) }}, 0, 1, spec.MostClaims)
	stock = stockByItem(row{name: "stock", group: saleGroup, common: true, mapping: true,
		help: "coupons in a sale, a number `N` up to 100,000,000; or by item, as in A=10,B=100; a --url needs it, or a --setup",
		compared: func(s report.Settings) string {
			return cmp.Or(spec.Rich{Items: s.StockByItem}.SpellItems(), fmt.Sprint(*cmp.Or(s.Stock, new(int64))))
		}}, 100)
	clicks = number(row{name: "clicks", group: saleGroup, help: "claims per user, up to 1,000,000; a --limit raises the default",
		compared: func(s report.Settings) string { return fmt.Sprint(s.Clicks) }}, spec.DefaultClicks, 1, spec.MostClicks)
	rounds = number(row{name: "rounds", group: saleGroup, help: "sales per strategy, up to 1,000",
		compared: func(s report.Settings) string { return fmt.Sprint(s.PlannedRounds) }}, 1, 1, spec.MostRounds)
	timeout = span(row{name: "timeout", group: loadGroup, help: "time limit of one claim, from 1ms to 1h",
		compared: func(s report.Settings) string { return fmt.Sprintf("%gms", s.TimeoutMS) }},
		spec.DefaultTimeout, time.Millisecond, time.Hour)
	seed = number(row{name: "seed", group: saleGroup, topLevel: true, unrepeated: true,
		help: "picks the users, Poisson arrivals and faults (default: random)"}, 0, 0, math.MaxInt64)
)

var (
	limit = number(row{name: "limit", group: saleGroup, scope: onOwnCode, help: "units of an item that one user may hold",
		compared: func(s report.Settings) string { return fmt.Sprint(max(s.Limit, 1)) }}, 1, 1, spec.MostStock)
	quantity = text(row{name: "quantity", group: saleGroup, scope: onOwnCode,
		help: "the units that a claim asks for with {{quantity}}: a number, or a `range` such as 1-3",
		compared: func(s report.Settings) string {
			return spec.Range(*cmp.Or(s.Quantity, &report.Quantity{Least: 1, Most: 1})).String()
		}}, "")
	grantedUnits = text(row{name: "granted-units", group: saleGroup, scope: onService, needs: []string{"quantity"},
		help:     "the `field` of a grant, such as json.paid, with the units that it gave, if that may be fewer",
		compared: func(s report.Settings) string { return fmt.Sprint(s.GrantedUnits) }}, "")
	unique = text(row{name: "unique", group: saleGroup, scope: onOwnCode,
		help:     "no two grants of an item may share this `field` of the reply, such as json.seat",
		compared: func(s report.Settings) string { return fmt.Sprint(s.Unique) }}, "")
	invariants = texts(row{name: "invariant", group: saleGroup, scope: onOwnCode, secret: always, command: true,
		help:     "a shell `command` to run after each sale; each line that it prints is a violation; repeatable",
		compared: func(s report.Settings) string { return fmt.Sprint(s.Invariants) }})
	cancel = configOnly(row{name: "cancel", group: saleGroup, scope: onService,
		help:     "a step that gives grants back, with the share of them (default: 30%) and the clicks of each (default: 2)",
		compared: func(s report.Settings) string { return fmt.Sprintf("%+v", *cmp.Or(s.Cancel, &report.Cancel{})) }}, (*file).readCancel)
)

var (
	rate = text(row{name: "rate", group: loadGroup, rivals: []string{"stages"},
		help: "let this `number` of claims arrive each second"}, "")
	duration = span(row{name: "duration", group: loadGroup, scope: openLoad, rivals: []string{"claims", "stages"},
		help: "how long --rate lasts"}, 0, time.Nanosecond, math.MaxInt64)
	stages = commaList(row{name: "stages", group: loadGroup, rivals: []string{"rate", "duration"}, compared: spellSchedule,
		help: "a changing rate, as a comma `list` of TIME:RATE, or TIME:FROM-TO for a ramp: 5s:0-2000,1s:20000"})
	arrivals = choice(row{name: "arrivals", group: loadGroup, scope: openLoad,
		help: "`spacing` of arrivals: even or poisson"}, "even", "even", "poisson")
	backlog = number(row{name: "backlog", group: loadGroup, scope: openLoad,
		help: "arrivals that may wait for a client, up to 10,000,000; the rest are never sent"}, 100_000, 0, 10_000_000)
)

var (
	faults = texts(row{name: "fault", group: faultsGroup,
		help:     "inject a `fault`: lost-reply:0.05, crash:0.05, pause:50ms, pause:2s:0.01 or restart; repeatable",
		offers:   []string{"lost-reply:0.05", "crash:0.05", "pause:50ms", "restart"},
		compared: func(s report.Settings) string { return cmp.Or(strings.Join(s.Faults, ","), "(none)") }})
	retries = number(row{name: "retries", group: faultsGroup, help: "resend an unknown claim this many times, up to 100",
		compared: func(s report.Settings) string { return fmt.Sprint(s.Retries) }}, 0, 0, mostRetries)
	durability = choice(row{name: "redis-durability", group: faultsGroup,
		help:     "what a throwaway Redis saves, by its `fsync`: none, everysec or always",
		compared: func(s report.Settings) string { return cmp.Or(s.Durability, "none") }},
		spec.NoDurability, spec.NoDurability, spec.EverySecond, spec.Always)
	lockTTL = span(row{name: "lock-ttl", group: faultsGroup,
		help: "how long the lock strategy's lock lasts (default: 10s, or 1s with --fault)",
		compared: func(s report.Settings) string {
			return fmt.Sprintf("%gms", cmp.Or(s.LockTTLMS, float64(scenarios.DefaultLockTTL)/1e6))
		}}, 0, time.Millisecond, time.Hour)
)

var (
	servers     = serverRows()
	connections = choice(row{name: "redis-connections", group: serversGroup, scope: onStores,
		help:     "`mode`: shared pipelines the claims, dedicated opens a connection each",
		compared: func(s report.Settings) string { return s.Connections }}, "shared", "shared", "dedicated")
	keep = switched(row{name: "keep", group: serversGroup, scope: onStores, help: "leave each sale's data on a given server"})
)

var (
	expect = choice(row{name: "expect", group: ciGroup,
		help:     "the `kind` to expect: with safe, no strategy may break; with racy, all must (default: as in 'seckill list')",
		compared: func(s report.Settings) string { return string(s.Expect) }}, "", scenarios.Safe, scenarios.Racy)
	allow = commaList(row{name: "allow", group: ciGroup, offers: Spelled(scenarios.Rules()),
		help: "a comma `list` of violations to report without counting them as broken"})
	strict = switched(row{name: "strict", group: ciGroup, topLevel: true,
		help: "exit 3 on an embedded backend, a skipped strategy, --c=1, unsent claims or an uncontested stock"})
	thresholds = texts(row{name: "threshold", group: ciGroup,
		help: "a `limit` for safe strategies, such as 'p99<50ms', 'claims_per_second>1000' or 'errors<0.1%'; repeatable"})
	baseline = text(row{name: "baseline", group: ciGroup, topLevel: true, path: inputPath,
		help: "fail on anything worse than in this JSON report `file`"}, "")
	tolerance = text(row{name: "tolerance", group: ciGroup, topLevel: true,
		help: "the `share` by which a timing may be worse than the baseline's"}, "40%")
	format = choice(row{name: "format", group: ciGroup, topLevel: true, unrepeated: true,
		help: "`format` of stdout: text or json"}, Text, Text, JSON)
	out = texts(row{name: "out", group: ciGroup, common: true, topLevel: true, unrepeated: true,
		help: "also save the report to this .json, .xml, .md, .csv, .hlog or .html `file`; repeatable"})
	historyFolder = text(row{name: "history", group: ciGroup, topLevel: true, unrepeated: true,
		help: "save each sale's claims in this `folder`, for 'seckill check'"}, "")
)

var (
	urls = texts(row{name: "url", group: serviceGroup, common: true, secret: urlHasSecret,
		help: "claim from your own service at this `URL`; repeat it for several instances"})
	method = text(row{name: "method", short: "X", group: serviceGroup, scope: onService,
		help: "the request's `method`"}, "POST")
	headers = texts(row{name: "header", short: "H", group: serviceGroup, scope: onService, secret: always, mapping: true,
		help: "a request `header`, as 'Name: value'; repeatable"})
	data = texts(row{name: "data", short: "d", group: serviceGroup, scope: onService, secret: dataHasSecret,
		path: pathAfterAt, whole: true, check: anything, help: "the request's body, as `text` or @file: JSON, or else a form"})
	rawData = texts(row{name: "data-raw", group: serviceGroup, scope: onService, secret: dataHasSecret,
		whole: true, exact: true, check: anything, help: "the same `text`, where a leading @ names no file"})
	binaryData = textKey(row{name: "data-binary", group: serviceGroup, scope: onService, path: pathAfterAt,
		help: "the body, from '@file', byte for byte"})
	asciiData = textKey(row{name: "data-ascii", group: serviceGroup, scope: onService, path: pathAfterAt,
		help: "the body, from '@file', without its line breaks"})
	form = texts(row{name: "form", short: "F", group: serviceGroup, scope: onService, secret: dataHasSecret, path: pathInField, exact: true,
		help: "a `field` of a multipart form, as name=text or name=@file; repeatable"})
	sign = configOnly(row{name: "sign", group: serviceGroup, scope: onService, secret: always,
		help: "how {{signature}} is made: key, text, with and as"}, (*file).readSign)
	cookieJar = textKey(row{name: "cookie-jar", group: serviceGroup, scope: onService,
		help: "who keeps the cookies that replies set: user, claim or none"},
		Spelled([]spec.CookieJar{spec.JarOfUser, spec.JarOfClaim, spec.NoJar})...)
	cookies = texts(row{name: "cookie", short: "b", group: serviceGroup, scope: onService, secret: always,
		check: like(`=`, "'session=abc; theme=dark'; a file of cookies is not read"), help: "`cookies` to send, as 'a=1; b=2'"})
	basicUser = text(row{name: "user", short: "u", group: serviceGroup, scope: onService, secret: always,
		check: like(`:`, "name:password"), help: "`name:password` for Basic authentication"}, "")
	compressed = switched(row{name: "compressed", group: serviceGroup, scope: onService, help: "ask for compressed replies"})
	resolve    = texts(row{name: "resolve", group: serviceGroup, scope: onService,
		help: "connect to this address in place of the name, as `host:port:address`; repeatable"})
	captures = texts(row{name: "capture", group: serviceGroup, scope: onService, mapping: true,
		help: "make a placeholder from the claim's reply, as `'NAME: json.PATH'`; repeatable"})
	login = configOnly(row{name: "login", group: serviceGroup, scope: onService,
		help: "steps that each user takes once, before the sale"}, (*file).readSteps)
	before = configOnly(row{name: "before", group: serviceGroup, scope: onService,
		help: "steps before each claim"}, (*file).readSteps)

	caCert = text(row{name: "cacert", group: serviceGroup, scope: onService, path: inputPath,
		help: "trust the certificates in this PEM `file`"}, "")
	cert = text(row{name: "cert", short: "E", group: serviceGroup, scope: onService, path: inputPath,
		help: "show the client certificate in this PEM `file`"}, "")
	certKey = text(row{name: "key", group: serviceGroup, scope: onService, path: inputPath, needs: []string{"cert"},
		help: "the PEM `file` with its private key, if that is another"}, "")
	insecure = switched(row{name: "insecure", short: "k", group: serviceGroup, scope: onService,
		help: "accept any certificate"})

	usersFile = text(row{name: "users-file", group: serviceGroup, scope: onService, path: inputPath,
		help: "a CSV `file` of accounts; each column is a placeholder"}, "")
	usersColumns = commaList(row{name: "users-columns", group: serviceGroup, scope: onService, needs: []string{"users-file"},
		check: notBlank, help: "a comma `list` of the columns of a file without a header"})
	publicColumns = commaList(row{name: "public-columns", group: serviceGroup, scope: onService, needs: []string{"users-file"},
		help: "a comma `list` of the columns that are no secret, so that replies may show them"})

	// No pattern finds the password in a command, so commands always count as secrets.
	setup = text(row{name: "setup", group: serviceGroup, scope: onOwnCode, secret: always, command: true,
		help: "a shell `command` to run before each sale, with SECKILL_SALE and SECKILL_STOCK"}, "")
	audit = text(row{name: "audit", group: serviceGroup, scope: onOwnCode, secret: always, command: true,
		help: "a shell `command` that prints how many coupons were issued, or their holders"}, "")
	settle = span(row{name: "settle", group: serviceGroup, scope: onOwnCode,
		help: "wait this long before the audit, up to 1h"}, 0, 0, time.Hour)

	proxies = texts(row{name: "proxy", group: serviceGroup, scope: onService, topLevel: true, secret: redact.URLHasSecret,
		help: "stand between your service and a database, as `PORT=URL`, for explain or --fault; repeatable"})
	start = text(row{name: "start", group: serviceGroup, scope: onService, topLevel: true, secret: always, command: true,
		help: "a shell `command` that runs your service; seckill waits for it, and stops it at the end"}, "")

	queued = texts(row{name: "queued", group: serviceGroup, scope: onService,
		help: "a reply that meets this `CONDITION` is decided later; needs --poll-url or --audit"})
	pollURL = text(row{name: "poll-url", group: serviceGroup, scope: onService, needs: []string{"queued"}, secret: urlHasSecret,
		help: "GET this `URL` until a queued claim is decided; {{json.PATH}} quotes the queued reply"}, "")
	grantID = text(row{name: "grant-id", group: serviceGroup, scope: onService,
		help: "a user's replies with the same value in this `field`, such as json.data, are one grant"}, "")

	lua = text(row{name: "lua", group: serviceGroup, common: true, scope: onStores, path: inputPath,
		help: "run your own script, from this `file`, on Redis"}, "")

	luaKeys = texts(row{name: "lua-key", group: serviceGroup, scope: onScript,
		help: "the script's next `KEY`, in place of the default layout; repeatable"})
	luaArgs = texts(row{name: "lua-arg", group: serviceGroup, scope: onScript, check: anything,
		help: "the script's next `ARG`, in place of the default layout; repeatable"})

	conditions = map[scenarios.Outcome]setting[[]string]{
		scenarios.Granted:        condition(scenarios.Granted, "a grant (default: 2xx; from a script, 1)"),
		scenarios.AlreadyClaimed: condition(scenarios.AlreadyClaimed, "already claimed (default: 409; from a script, -1)"),
		scenarios.SoldOut:        condition(scenarios.SoldOut, "sold out (default: 410; from a script, 0)"),
		scenarios.Refused:        condition(scenarios.Refused, "already claimed or sold out, without saying which"),
		scenarios.Shed:           condition(scenarios.Shed, "turned away undecided (default: 429 or 503)"),
		scenarios.Failed:         condition(scenarios.Failed, "surely not applied (default: any other 4xx)"),
	}
)

var (
	workers = number(row{name: "workers", group: workersGroup,
		help:     "divide each sale among this many processes, up to 256: on this machine, or pods with --image",
		compared: func(s report.Settings) string { return fmt.Sprint(s.Workers) }}, 0, 1, mostWorkers)
	rendezvous = text(row{name: "rendezvous", group: workersGroup, scope: withWorkers, fromEnv: true, secret: redact.URLHasSecret,
		check: anything, help: "`URL` of the Redis where the workers meet (default: --redis)"}, "")
	workerTimeout = span(row{name: "worker-timeout", group: workersGroup, scope: withWorkers,
		help: "how long the workers may take to start, from 1s to 1h"}, 2*time.Minute, time.Second, time.Hour)
	image = text(row{name: "image", group: workersGroup, scope: withWorkers,
		check: like(`^[\w][\w./:@-]*$`, "example.com/seckill:1.0"),
		help:  "run the workers from this `image`, as a Kubernetes Job, through kubectl"}, "")
	namespace = text(row{name: "namespace", group: workersGroup, scope: withPods,
		check: like(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`, "load-tests"), help: "the Job's `namespace` (default: kubectl's)"}, "")
	kubeContext = text(row{name: "kube-context", group: workersGroup, scope: withPods,
		help: "kubectl's `context` (default: the current one)"}, "")
	workerCPU = text(row{name: "worker-cpu", group: workersGroup, scope: withPods,
		check: like(`^(\d*\.?\d+|\d+m)$`, "2 or 500m"), help: "the `CPU` that each pod requests"}, "1")
	workerMemory = text(row{name: "worker-memory", group: workersGroup, scope: withPods,
		check: like(`^\d*\.?\d+[MG]i?$`, "512Mi or 2Gi"), help: "the `memory` that each pod requests"}, "256Mi")
	workerLimits = switched(row{name: "worker-limits", group: workersGroup, scope: withPods,
		help: "give each pod limits equal to its requests, as some quotas require"})
	podServers    = podServerRows()
	podRendezvous = podAddress("rendezvous")
	dryRun        = switched(row{name: "dry-run", group: workersGroup, scope: withPods, topLevel: true,
		help: "print the Job's manifests, with secrets masked, and run nothing"})
)

func condition(outcome scenarios.Outcome, meaning string) setting[[]string] {
	return texts(row{name: reply.SettingOf(outcome), group: serviceGroup, scope: onOwnCode,
		help: "a reply that meets this `CONDITION` is " + meaning})
}

func always(string) bool { return true }

func urlHasSecret(url string) bool { return redact.URLHasSecret(request.Literal(url)) }

func dataHasSecret(text string) bool { return redact.HasSecret(request.Literal(text)) }
