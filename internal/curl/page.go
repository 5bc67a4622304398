package curl

import (
	_ "embed"
	"slices"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"seckill/internal/redact"
)

//go:embed page.tmpl
var pageTemplate string

//go:embed race.tmpl
var raceTemplate string

// page is what a config is written from. Without a claim, it is the starter.
type page struct {
	Before []*request
	Claim  *request

	IsRace       bool
	Participants []participant
	Observers    []*request

	Insecure, Compressed bool
	CACert, Cert, Key    string
	Resolve              []string

	Variables, Notes []string
}

// gatherConnection takes the options that a config has only once, for all its requests.
func (p *page) gatherConnection(src *source, requests []*request) {
	for _, r := range requests {
		p.Compressed = p.Compressed || r.compressed
		p.Insecure = p.Insecure || r.insecure
		for _, entry := range r.resolve {
			if !slices.Contains(p.Resolve, entry.Text) {
				p.Resolve = append(p.Resolve, entry.Text)
			}
		}
		switch {
		case p.CACert == "":
			p.CACert = r.caCert.Text
		case r.caCert.Text != "" && r.caCert.Text != p.CACert:
			src.note(r.caCert.line, "a second --cacert is not carried over; put all the certificates in the first file")
		}
	}
	for _, r := range requests {
		if p.Insecure && !r.insecure {
			src.note(r.URL.line, "another command's --insecure now applies to this request too")
		}
	}
}

// gatherCertificate takes the one client certificate that a config can have.
func (p *page) gatherCertificate(src *source, requests []*request) error {
	for _, r := range requests {
		switch {
		case r.cert.Text == "":
		case p.Cert == "":
			p.Cert, p.Key = r.cert.Text, r.key.Text
		case p.Cert != r.cert.Text || p.Key != r.key.Text:
			return src.fail(r.cert.line, "this is a second client certificate, and a config has one for all its requests")
		}
	}
	for _, r := range requests {
		if p.Cert != "" && r.cert.Text == "" {
			src.note(r.URL.line, "another command's --cert now applies to this request too")
		}
	}
	return nil
}

func (p page) render() (string, error) {
	functions := template.FuncMap{"quote": quote, "comment": redact.Printable}
	// A config has {{ and }} of its own.
	parsed, err := template.New("config").Delims("<<", ">>").Funcs(functions).Parse(pageTemplate)
	if err == nil && p.IsRace { // it uses the other's parts
		parsed, err = parsed.New("race").Parse(raceTemplate)
	}
	if err != nil {
		return "", err
	}
	var config strings.Builder
	err = parsed.Execute(&config, p)
	return config.String(), err
}

// quote writes text as a YAML value on one line.
func quote(text string) (string, error) {
	node := yaml.Node{Kind: yaml.ScalarNode, Value: text, Style: yaml.SingleQuotedStyle}
	if redact.Printable(text) != text {
		node.Style = yaml.DoubleQuotedStyle
	}
	written, err := yaml.Marshal(&node)
	return strings.TrimSuffix(string(written), "\n"), err
}
