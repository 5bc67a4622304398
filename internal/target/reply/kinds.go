package reply

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"seckill/internal/traffic/load"
)

const (
	// fewValues is how many a field can have and be a code.
	fewValues = 8
	// samplesOfEach is how many replies of a kind are kept as text.
	samplesOfEach = 32
	// mostKinds bounds their memory. Further ones are told apart by their status alone.
	mostKinds = 1024
	// mostCommon is how many kinds have a pattern, and mostWidenings how often each may change.
	mostCommon, mostWidenings = 8, 64
)

// Sorter sorts a target's replies into kinds, which differ only in data such as ids and times.
// It learns which fields hold data as it goes. It is safe for concurrent use, and the zero value is ready.
type Sorter struct {
	known atomic.Pointer[knowledge] // is replaced, never changed, so that a reply of a known kind needs no lock

	learning sync.Mutex
	values   map[digest]map[digest]bool // that each field has had
}

type knowledge struct {
	kinds  map[digest]*kind
	data   map[digest]bool // the fields that have had too many values
	common []*kind         // those that have a pattern, the latest first
}

type kind struct {
	shared  atomic.Pointer[load.Reply] // has the text of its first sample, once there is one
	samples atomic.Int32

	head      digest // of all but the body
	pattern   atomic.Pointer[pattern]
	widenings atomic.Int32
}

// Sort returns a reply as the reports keep it. Only the first few of each kind are turned into text, which hide masks.
func (s *Sorter) Sort(r Reply, meaning Reading, headers []string, hide func(string) string) *load.Reply {
	k := s.kindOf(r, meaning, headers)
	if k.samples.Load() >= samplesOfEach {
		return k.shared.Load()
	}
	shared := *k.shared.Load()
	shared.Text = withTellingPart(hide(r.Shown(headers)), shared.Marks, hide)
	if k.samples.Add(1) == 1 {
		k.shared.Store(&shared)
	}
	sample := shared
	sample.Sampled = true
	return &sample
}

// withTellingPart leads with what says how the request went, if the start of a long reply does not have it.
func withTellingPart(text string, marks []load.Mark, hide func(string) string) string {
	const seenAtOnce = 100
	if len(text) <= seenAtOnce {
		return text
	}
	var parts []string
	for _, mark := range marks {
		if mark.Telling && mark.Field != "status" && len(parts) < 2 && !strings.Contains(text[:seenAtOnce], mark.Value) {
			parts = append(parts, hide(mark.Condition))
		}
	}
	parts = slices.Compact(parts)
	if parts == nil {
		return text
	}
	return "(" + strings.Join(parts, ", ") + ") " + text
}

func (s *Sorter) kindOf(r Reply, meaning Reading, headers []string) *kind {
	if known := s.known.Load(); known != nil {
		quick := outline{data: known.data}
		head := quick.ofHead(r, meaning, headers)
		for _, k := range known.common {
			if k.head == head && k.pattern.Load().matches(view(r.Body)) {
				return k
			}
		}
		if k := known.kinds[quick.ofBody(r, meaning)]; k != nil {
			s.learnPattern(k, view(r.Body))
			return k
		}
	}
	return s.learnKind(r, meaning, headers)
}

// learnPattern takes a body of a known kind that no pattern matched.
func (s *Sorter) learnPattern(k *kind, body string) {
	if k.samples.Load() < samplesOfEach || k.widenings.Load() >= mostWidenings {
		return
	}
	k.widenings.Add(1)
	s.learning.Lock()
	defer s.learning.Unlock()
	known := *s.known.Load()
	if !slices.Contains(known.common, k) {
		k.pattern.Store(patternOf(body))
		known.common = append([]*kind{k}, known.common[:min(len(known.common), mostCommon-1)]...)
		s.known.Store(&known)
	} else if wider := k.pattern.Load().widened(body); wider != nil {
		k.pattern.Store(wider)
	}
}

func (s *Sorter) learnKind(r Reply, meaning Reading, headers []string) *kind {
	s.learning.Lock()
	defer s.learning.Unlock()
	known := &knowledge{kinds: map[digest]*kind{}, data: map[digest]bool{}}
	if earlier := s.known.Load(); earlier != nil {
		known = earlier
	}
	if len(known.kinds) >= mostKinds {
		r, headers = Reply{Status: r.Status}, nil
	}
	full := outline{data: known.data, explains: true}
	head := full.ofHead(r, meaning, headers)
	id := full.ofBody(r, meaning)
	if k := known.kinds[id]; k != nil {
		return k
	}

	k := &kind{head: head}
	k.shared.Store(&load.Reply{Status: r.Status, Kind: id.short(), Marks: full.marks, AlsoMet: meaning.AlsoMet})
	next := &knowledge{kinds: maps.Clone(known.kinds), data: maps.Clone(known.data), common: known.common}
	next.kinds[id] = k
	s.countValues(full.values, next.data)
	s.known.Store(next)
	return k
}

// countValues adds to data the fields that now have too many.
func (s *Sorter) countValues(values []fieldValue, data map[digest]bool) {
	if s.values == nil {
		s.values = map[digest]map[digest]bool{}
	}
	for _, v := range values {
		if s.values[v.field] == nil {
			s.values[v.field] = map[digest]bool{}
		}
		s.values[v.field][v.value] = true
		if len(s.values[v.field]) > fewValues {
			data[v.field] = true
		}
	}
}
