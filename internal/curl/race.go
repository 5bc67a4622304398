package curl

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// participant is a request of a race.
type participant struct {
	Name    string
	Request *request
}

// RaceStarter is Starter for a race.
func RaceStarter() (Draft, error) {
	config, err := page{IsRace: true}.render()
	return Draft{Config: config}, err
}

// ConvertRace has the GET commands at the end observe, and races the two before those. The rest are before steps.
func ConvertRace(name, text string) (Draft, error) {
	return draftOf(name, text, func(requests []*request) page {
		end := len(requests)
		for end > 1 && requests[end-1].Method == http.MethodGet {
			end--
		}
		first := max(end-2, 0)
		p := page{IsRace: true, Before: requests[:first], Observers: requests[end:]}
		for _, r := range requests[first:end] {
			p.Participants = append(p.Participants, participant{p.nameFor(r), r})
		}
		return p
	})
}

var pathWord = regexp.MustCompile(`^[a-z][a-z_-]{1,19}$`)

// nameFor takes the last word of a request's path, as in /orders/17/pay.
func (p *page) nameFor(r *request) string {
	_, target := splitURL(r.URL.Text)
	path, _, _ := strings.Cut(target, "?")
	name := "request"
	for segment := range strings.SplitSeq(path, "/") {
		if pathWord.MatchString(segment) {
			name = segment
		}
	}
	if slices.ContainsFunc(p.Participants, func(other participant) bool { return other.Name == name }) {
		return fmt.Sprint(name, "-", len(p.Participants)+1)
	}
	return name
}
