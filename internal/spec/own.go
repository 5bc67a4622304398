package spec

import "seckill/scenarios"

// Service is the user's own HTTP service.
type Service struct {
	URLs    []string // one for each instance
	Request          // the claim
	// Login is sent once for each user before the clock starts, and Before ahead of each claim.
	Login, Before []Step
	Cancel        *Step // nil unless grants are cancelled
	Race          *Race // takes the claim's place, unless it is nil

	Compressed bool     // every request asks for a compressed reply
	Resolve    []string // as in host:port:address

	CookieJar CookieJar

	CACert, Cert, Key string // PEM, or empty
	Insecure          bool

	UsersFile     string
	UsersColumns  []string // of a file without a header
	PublicColumns []string

	Commands
	Replies
	PollURL      string
	GrantID      string
	GrantedUnits string // the field that says how many a grant gave, or empty

	Proxies []string // as in 15432=postgres://localhost:5432
	Start   string   // a line for the shell that runs the service, or empty

	// Secrets is what no report may show, besides the requests' headers and passwords.
	Secrets []string
}

// HasJourney reports whether anything is sent besides the claims and their polls.
func (s *Service) HasJourney() bool { return s != nil && len(s.Login)+len(s.Before) > 0 }

// CookieJar says which requests share their cookies. It is empty unless the user has said.
type CookieJar string

// The kinds of jar.
const (
	JarOfUser  CookieJar = "user"
	JarOfClaim CookieJar = "claim"
	NoJar      CookieJar = "none"
)

// HasSessions reports whether users have cookies and captures of their own.
func (s *Service) HasSessions() bool { return s.HasJourney() || s != nil && s.CookieJar != "" }

// Sessions is how many users of a sale have cookies and captures of their own.
func (r *Run) Sessions() int64 {
	if !r.Service.HasSessions() {
		return 0
	}
	return r.Users()
}

// IsProxied reports whether the service reaches its databases through seckill.
func (s *Service) IsProxied() bool { return s != nil && len(s.Proxies) > 0 }

// Request is what to send to a URL.
type Request struct {
	Method   string
	Headers  []string
	Data     []Data
	Form     []FormField // in place of the data
	Sign     *Sign       // nil unless it is signed
	User     string      // name:password, or empty
	Captures []string    // as in "csrf: json.csrf"
}

// Step is one request of a journey.
type Step struct {
	Name string // as in "login 1"
	Line int    // in its config
	URL  string
	Request
	Done []string // conditions under which it has succeeded, in place of the default
}

// Sign is how to make a request's {{signature}}.
type Sign struct {
	Key, Text string // both may have placeholders
	With, As  string // as in hmac-sha256 and hex
}

// FormField is one part of a multipart form.
type FormField struct {
	Name, Text     string
	FileName, Type string // empty unless they were given

	Path    string // of a file whose Content takes the place of the text, or empty
	Content []byte
	Upload  bool // it is sent as a file, with a name
}

// Data is one part of a request's body.
type Data struct {
	Text     []byte
	FromFile bool
}

// Script is the user's own Lua script.
type Script struct {
	Source string
	// Keys and Args have placeholders. With neither, the script gets the default layout.
	Keys, Args []string
	Commands
	Replies
}

// HasOwnLayout reports whether the user said what the script's keys and arguments are.
func (s *Script) HasOwnLayout() bool { return len(s.Keys)+len(s.Args) > 0 }

// Commands is the lines that the shell runs around each sale. Any may be empty.
type Commands struct {
	Setup, Audit string
	Invariants   []string
}

// Replies is the conditions that say which reply of the user's code is which.
type Replies struct {
	Outcomes map[scenarios.Outcome][]string
	Queued   []string
	Unique   string // the field of a grant that no other may share, or empty
}
