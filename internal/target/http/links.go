package http

import (
	"slices"

	"seckill/internal/spec"
	"seckill/internal/target/request"
)

// sitesOf lists the hosts that a config names, which are the only ones that a link from a reply may lead to.
// The first is where one most likely does.
func sitesOf(given *spec.Service) (sites []string) {
	urls := slices.Clone(given.URLs)
	for _, st := range slices.Backward(slices.Concat(given.Login, given.Before)) {
		urls = append(urls, st.URL)
	}
	urls = append(urls, given.PollURL)
	if given.Race != nil {
		for _, a := range slices.Concat(given.Race.Participants, given.Race.Observers) {
			urls = append(urls, a.URL)
		}
	}
	if given.Cancel != nil {
		urls = append(urls, given.Cancel.URL)
	}

	for _, url := range urls {
		if site := request.SiteOf(url); site != "" && !slices.Contains(sites, site) {
			sites = append(sites, site)
		}
	}
	return sites
}

// prepare settles a request, and notes where it goes if its reply may hold a link.
func (t *conversation) prepare(template *request.Template) (*request.Template, error) {
	ready, err := template.Prepare(t.value)
	if err != nil {
		return nil, unsent{err}
	}
	if len(t.links) > 0 {
		t.page = ready.Origin.String() + ready.Path(t.value)
	}
	return ready, nil
}
