package http

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"seckill/internal/redact"
	"seckill/internal/spec"
	"seckill/internal/target/accounts"
	"seckill/scenarios"
)

// users is who claims in one sale. Records and reports know an account only by
// its line, as in "#17", since any of its cells may be a token.
type users struct {
	roster
	*service

	byName map[string]*accounts.Account
}

// roster is made-up numbers, or accounts from a file.
type roster struct {
	First, Count int64
	Table        *accounts.Table // nil for numbers
}

func (s *session) User(i int64) string { return s.users.name(i) }

func (s *session) ExportUsers() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(s.users.roster)
	return data.Bytes(), err
}

func (s *session) ImportUsers(data []byte) error {
	s.users.roster = roster{}
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&s.users.roster)
	s.users.index()
	return err
}

// firstNumber picks where a run's numbers begin, far above real users' ids. It
// owes nothing to the seed, or a rerun would meet the old winners. Up to a
// million users fit a 32-bit column.
func firstNumber(count int64) int64 {
	return lowestNumber + rand.Int64N(max(math.MaxInt32-lowestNumber, 1000*count)-count)
}

const lowestNumber = 1_000_000_000

func (s *service) readAccounts(load spec.Load) (users, error) {
	table, err := s.accounts.Read(load.Users())
	if err != nil {
		return users{service: s}, spec.Bad("users-file", err)
	}
	if err := s.checkColumns(table.Used, load.Rich); err != nil {
		return users{service: s}, spec.Bad("users-file", err)
	}
	if len(table.Used) == 0 && !s.signsUp {
		return users{service: s}, errNobody
	}
	u := users{roster: roster{Table: table}, service: s}
	u.index()
	if found := int64(len(table.Accounts)); found < load.Users() {
		err = fmt.Errorf("%s has too few accounts: %s claims at %s per user need %s, and it has %s", s.accounts.Path,
			humanize.Comma(load.Claims), humanize.Comma(load.Clicks), humanize.Comma(load.Users()), humanize.Comma(found))
		if found > 0 {
			err = fmt.Errorf("%w; add more, or give --claims=%d", err, found*load.Clicks)
		}
	}
	return u, spec.Bad("users-file", err)
}

// index looks through the accounts, unless it already has.
func (u *users) index() {
	if u.Table == nil || u.byName != nil {
		return
	}
	u.byName = map[string]*accounts.Account{}
	for i := range u.Table.Accounts {
		u.byName[u.name(int64(i))] = &u.Table.Accounts[i]
	}
}

func (u *users) name(i int64) string {
	if u.anonymous {
		return ""
	}
	if u.Table == nil {
		return strconv.FormatInt(u.First+i, 10)
	}
	return "#" + strconv.Itoa(u.Table.Accounts[i].Line)
}

func (u *users) hasColumn(name string) bool {
	return u.Table != nil && slices.Contains(u.Table.Used, name)
}

func (u *users) value(name, column string) string {
	if u.Table == nil {
		return name
	}
	return u.Table.Value(u.byName[name], column)
}

func (u *users) secretsOf(name string) []string {
	if u.Table == nil {
		return nil
	}
	return u.secretsIn(u.byName[name])
}

func (u *users) secretsIn(a *accounts.Account) (secrets []string) {
	for i, cell := range a.Cells {
		if !slices.Contains(u.public, u.Table.Columns[i]) {
			secrets = append(secrets, cell)
		}
	}
	return secrets
}

// namer returns what names a holder that an audit lists, and says if it is a user.
func (u *users) namer() func(holder string) (string, bool) {
	if u.Table == nil {
		return func(holder string) (string, bool) {
			n, err := strconv.ParseInt(holder, 10, 64)
			return redact.Excerpt(holder), err == nil && n >= u.First && n < u.First+u.Count
		}
	}
	names := map[string]string{}
	for name, account := range u.byName {
		names[account.User] = name
	}
	return func(holder string) (string, bool) {
		if name, ok := names[holder]; ok {
			return name, true
		}
		return "(not in this sale)", false
	}
}

// isUser returns what says if a holder is a user.
func (u *users) isUser() func(holder string) bool {
	named := u.namer()
	return func(holder string) bool {
		_, isUser := named(holder)
		return isUser
	}
}

// rename puts an audit's holders under the names that the records use. It also
// reports whether every holder is somebody outside the sale.
func (u *users) rename(audit scenarios.Audit) (_ scenarios.Audit, allStrangers bool) {
	named, anyUser := u.namer(), false
	renamed := func(listed map[string]int64) map[string]int64 {
		if listed == nil || u.anonymous { // no claim can then be matched with a holder
			return nil
		}
		holders := map[string]int64{}
		for holder, coupons := range listed {
			name, isUser := named(holder)
			holders[name] += coupons
			anyUser = anyUser || isUser
		}
		return holders
	}

	audit.Holders = renamed(audit.Holders)
	for name, item := range audit.Items {
		item.Holders = renamed(item.Holders)
		audit.Items[name] = item
	}
	return audit, len(audit.Holders) > 0 && !anyUser
}
