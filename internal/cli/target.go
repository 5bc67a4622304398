package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"seckill/internal/intercept/proxy"
	"seckill/internal/spec"
	"seckill/internal/store/drivers"
	"seckill/internal/sys/textfile"
	"seckill/scenarios"
)

// resolveTarget settles what the bursts are aimed at: a service, a script, or
// strategies from the catalogue.
func (o *Options) resolveTarget(r *spec.Run) (err error) {
	r.Settle = settle.in(o)
	if o.has(settle.row) && o.whyOutside(onOwnCode) == "" && !o.has(audit.row) && !o.has(invariants.row) {
		return settle.bad("needs --audit or --invariant")
	}
	if o.has(urls.row) {
		return o.resolveService(r)
	}
	r.Keep = keep.in(o)
	if r.Servers, err = o.resolveServers(); err != nil {
		return err
	}
	if o.has(lua.row) {
		return o.resolveScript(r)
	}
	r.Settle = 0 // it may be there for another run of the config
	return o.resolveJobs(r)
}

// ownJob is the one job of the user's code, which a setting names.
func (o *Options) ownJob(named *row, on scenarios.Backend, name string) (spec.Job, error) {
	chosen, err := pickSome(scenario.name, scenario.in(o), scenarios.All()...)
	if _, otherBackend := pickAll(backends.name, backends.in(o), on); otherBackend != nil {
		err = cmp.Or(err, o.refuse(fmt.Sprintf("is %s with --%s; leave it out", on, named.name), backends.row))
	}
	if err != nil {
		return spec.Job{}, err
	}
	if len(chosen) != 1 {
		return spec.Job{}, named.bad("needs one --scenario, to know the sale's rules: %s", list(scenarios.All()))
	}
	return spec.Job{Scenario: chosen[0], Backend: on, Strategy: name, Expect: scenarios.Safe, Own: true, Named: true, Required: true}, nil
}

func (o *Options) replies() spec.Replies {
	given := spec.Replies{Outcomes: map[scenarios.Outcome][]string{}, Unique: unique.in(o)}
	for outcome, condition := range conditions {
		given.Outcomes[outcome] = condition.in(o)
	}
	return given
}

func (o *Options) resolveScript(r *spec.Run) error {
	job, err := o.ownJob(lua.row, drivers.Redis.Name, filepath.Base(lua.in(o)))
	if err != nil {
		return err
	}
	r.Jobs = []spec.Job{onStore(job, []scenarios.Backend{job.Backend}, r.Dedicated)}

	r.Script = &spec.Script{Keys: luaKeys.in(o), Args: luaArgs.in(o), Commands: o.commands(), Replies: o.replies()}
	if r.Script.HasOwnLayout() {
		if err := o.unlessPrepared(r, lua.row); err != nil {
			return err
		}
	}
	r.Script.Source, err = textfile.Read(lua.in(o), largestFile)
	return spec.Bad(lua.name, err)
}

func (o *Options) commands() spec.Commands {
	return spec.Commands{Setup: setup.in(o), Audit: audit.in(o), Invariants: invariants.in(o)}
}

// unlessPrepared is for code whose stock seckill cannot fill. Without a set-up, the user must say how much is left.
func (o *Options) unlessPrepared(r *spec.Run, named *row) error {
	r.Jobs[0].Unprepared = !o.has(setup.row)
	lacksStock := r.Rules(r.Jobs[0]).HasStock() && !o.has(stock.row)
	r.Jobs[0].StockIsGuessed = lacksStock && !strings.Contains(setup.in(o), "SECKILL_STOCK")
	if lacksStock && r.Jobs[0].Unprepared {
		return named.bad("needs --stock, the number of coupons that are left; or give a --setup that stocks it with $SECKILL_STOCK")
	}
	return nil
}

func (o *Options) resolveService(r *spec.Run) error {
	job, err := o.ownJob(urls.row, scenarios.HTTP, "service")
	if err != nil {
		return err
	}
	s := &spec.Service{
		URLs: urls.in(o), Login: login.in(o), Before: before.in(o), Cancel: cancel.in(o).step,
		Compressed: compressed.in(o), Resolve: resolve.in(o), Insecure: insecure.in(o), CookieJar: spec.CookieJar(cookieJar.in(o)),
		UsersFile: usersFile.in(o), UsersColumns: usersColumns.in(o), PublicColumns: publicColumns.in(o),
		Commands: o.commands(), Replies: o.replies(), PollURL: pollURL.in(o), GrantID: grantID.in(o), GrantedUnits: grantedUnits.in(o),
		Proxies: proxies.in(o), Start: start.in(o),
	}
	for _, route := range s.Proxies {
		if _, err := proxy.ParseRoute(route); err != nil {
			return spec.Bad(proxies.name, err)
		}
	}
	job.Journey = s.HasJourney()
	r.Jobs, r.Service, s.Queued = []spec.Job{job}, s, queued.in(o)
	if err := o.unlessPrepared(r, urls.row); err != nil {
		return err
	}
	if o.has(queued.row) && s.PollURL == "" && s.Audit == "" {
		return queued.bad("needs --poll-url, or an --audit to decide the claims")
	}

	for _, each := range table {
		if each.secret != nil {
			s.Secrets = append(s.Secrets, o.file.expanded[each.name]...)
		}
	}
	if err := cmp.Or(o.readPEM(caCert, &s.CACert), o.readPEM(cert, &s.Cert), o.readPEM(certKey, &s.Key)); err != nil {
		return err
	}
	s.Request, err = o.request()
	return err
}

func (o *Options) readPEM(file setting[string], into *string) (err error) {
	if o.has(file.row) {
		*into, err = textfile.Read(file.in(o), largestFile)
	}
	return spec.Bad(file.name, err)
}
