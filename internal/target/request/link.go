package request

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// link is a {{name|raw}} that stands for a whole URL, or for all of its path.
type link struct {
	hole
	stated *Origin // the one that is written before it, or nil
	// sites is the request as it would go to each origin that the config names. Its line has what follows the link.
	sites  map[Origin]*Template
	method string
}

var linkSyntax = regexp.MustCompile(`(?s)^((?:[a-zA-Z]+://)?[^/?#{]*[\w\]])?/?(\{\{[^{}|]*\|\s*(?i:raw)\s*\}\})([/?&].*)?$`)

// SiteOf returns a URL up to its path. It is empty if a reply is to give the host.
func SiteOf(address string) string {
	address = strings.TrimSpace(address)
	if parts := linkSyntax.FindStringSubmatch(address); parts != nil {
		return parts[1]
	}
	parts := urlParts.FindStringSubmatch(address)
	return strings.TrimSuffix(parts[0], parts[3])
}

// newLinked takes the three parts of linkSyntax.
func newLinked(spec Spec, site, written, rest string) (*Template, error) {
	if site == "" && len(spec.Sites) == 0 {
		return nil, errors.New("it is taken from a reply, so an earlier step must name the host")
	}
	l := &link{hole: parse(written, always(verbatim)).holes[0], sites: map[Origin]*Template{}, method: spec.Method}
	l.key = l.name

	at := func(site string) (*Template, error) {
		spec.URL = site + "/" + rest
		return newPlain(spec)
	}
	for _, other := range spec.Sites {
		if t, err := at(withoutLogin(other)); err == nil { // a bad one is refused where it is written
			l.sites[t.Origin.folded()] = t
		}
	}

	home := site
	if site == "" {
		home = withoutLogin(spec.Sites[0])
	}
	usual, err := at(home)
	if err != nil {
		return nil, err
	}
	l.sites[usual.Origin.folded()] = usual
	if site != "" {
		l.stated = &usual.Origin
	}

	t := *usual
	t.link, t.needsPreparing = l, true
	return &t, nil
}

var login = regexp.MustCompile(`[^/]*@`)

func withoutLogin(site string) string { return login.ReplaceAllString(site, "") }

func (o Origin) folded() Origin {
	o.Host = strings.ToLower(o.Host)
	return o
}

// Link names the placeholder that gives the whole URL, or is empty.
func (t *Template) Link() string {
	if t == nil || t.link == nil || t.link.stated != nil {
		return ""
	}
	return t.link.name
}

// follow returns the request to where the link leads.
func (l *link) follow(values Values) (Template, error) {
	address := strings.TrimSpace(values(l.name))
	if l.stated != nil {
		address = Resolve(l.stated.String()+"/", address)
	} else {
		address = Resolve(values(l.name+Source), address)
	}

	parts := urlParts.FindStringSubmatch(address)
	u, err := parseOrigin(strings.ToLower(parts[1]), parts[2])
	if err != nil {
		return Template{}, fmt.Errorf("{{%s|raw}} is not an http:// or https:// URL, or a path", l.name)
	}
	site := l.sites[originOf(u).folded()]
	if site == nil {
		return Template{}, fmt.Errorf("{{%s|raw}} leads to %.100s, which the config does not name", l.name, originOf(u))
	}

	t := *site
	target := tidyTarget("/" + strings.TrimPrefix(parts[3], "/"))
	t.line.first = l.method + " " + target + strings.TrimPrefix(t.line.first, l.method+" /")
	return t, nil
}

var hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:`)

// Resolve returns the URL that a link means on the page at base. Unlike net/url, it leaves the link's escapes alone.
func Resolve(base, link string) string {
	from := urlParts.FindStringSubmatch(base)
	site := from[1] + "://" + from[2]
	page, _, _ := strings.Cut(cmp.Or(from[3], "/"), "?")
	switch {
	case hasScheme.MatchString(link):
		return link
	case strings.HasPrefix(link, "//"):
		return from[1] + ":" + link
	case strings.HasPrefix(link, "/"):
		return site + link
	case strings.HasPrefix(link, "?"):
		return site + page + link
	}
	return site + WithoutDots(page[:strings.LastIndex(page, "/")+1]+link)
}

// WithoutDots works out the . and .. in the path of a request's target.
func WithoutDots(target string) string {
	path, _, _ := strings.Cut(target, "?")
	// As a Path, its escapes are only text.
	return new(url.URL).ResolveReference(&url.URL{Path: path}).Path + target[len(path):]
}
