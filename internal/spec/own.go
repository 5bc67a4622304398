package spec

import "seckill/scenarios"

// Service is the user's own HTTP service.
type Service struct {
	URLs    []string // one for each instance
	Request          // the claim
	// Login is sent once for each user before the clock starts, and Before ahead of each claim.
	Login, Before []Step
	Cancel        *Cancel // nil unless grants are cancelled

	Compressed bool     // every request asks for a compressed reply
	Resolve    []string // as in host:port:address

	CACert   string // PEM, or empty
	Insecure bool

	UsersFile     string
	UsersColumns  []string // of a file without a header
	PublicColumns []string

	Commands
	Replies
	PollURL string
	GrantID string

	Proxies []string // as in 15432=postgres://localhost:5432
	Start   string   // a line for the shell that runs the service, or empty

	// Secrets is what no report may show, besides the requests' headers and passwords.
	Secrets []string
}

// HasJourney reports whether anything is sent besides the claims and their polls.
func (s *Service) HasJourney() bool { return s != nil && len(s.Login)+len(s.Before) > 0 }

// Sessions is how many users of a sale have cookies and captures of their own.
func (r *Run) Sessions() int64 {
	if !r.Service.HasJourney() {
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
	User     string   // name:password, or empty
	Captures []string // as in "csrf: json.csrf"
}

// Step is one request of a journey.
type Step struct {
	Name string // as in "login 1"
	Line int    // in its config
	URL  string
	Request
}

// Cancel is the step that gives a grant back.
type Cancel struct {
	Step
	Done []string // conditions; without any, a reply of 2xx but not 202
}

// Data is one part of a request's body.
type Data struct {
	Text     string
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
