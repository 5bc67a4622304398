package cli

// scope is the runs that a setting is of use to.
type scope int

const (
	anyRun      scope = iota
	builtIn           // of strategies from the catalogue
	onStores          // of those or of a script
	onOwnCode         // of a service or a script
	onService         // of a service
	onScript          // of a script
	openLoad          // with a rate or stages
	withWorkers       // divided among workers
	withPods          // whose workers are pods
	inRace            // of 'seckill race'
)

// whyOutside says why a run is outside a scope. It is empty if the run is inside.
func (o *Options) whyOutside(s scope) string {
	service, script := o.has(urls.row) || o.race != nil, o.has(lua.row)
	switch {
	case s == inRace && o.race == nil:
		return "is for 'seckill race'"
	case service && (s == builtIn || s == onStores):
		return "does not go with --url"
	case script && s == builtIn:
		return "does not go with --lua"
	case s == onService && !service:
		return "needs --url"
	case s == onScript && (service || !script):
		return "needs --lua"
	case s == onOwnCode && !service && !script:
		return "needs --url or --lua"
	case s == openLoad && !o.has(rate.row) && !o.has(stages.row):
		return "needs --rate"
	case (s == withWorkers || s == withPods) && !o.has(workers.row):
		return "needs --workers"
	case s == withPods && !o.has(image.row):
		return "needs --image"
	}
	return ""
}

// check holds each setting that was given to what its row says.
func (o *Options) check() error {
	for _, r := range table {
		if !o.has(r) {
			continue
		}
		if why := o.whyOutside(r.scope); why != "" {
			if err := o.refuse(why, r); err != nil {
				return err
			}
			continue
		}

		for _, name := range r.needs {
			if !o.flags.Changed(name) {
				return r.bad("needs --%s", name)
			}
		}
		if r.check != nil {
			if err := r.check(o.flags.Lookup(r.name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// refuse rejects settings that would otherwise be ignored. One that several runs
// share has only to be of use to some of them.
func (o *Options) refuse(why string, rows ...*row) error {
	for _, r := range rows {
		if !o.has(r) {
			continue
		}
		err := r.bad("%s", why)
		_, own := o.own.settings[r.name]
		if own && o.lines[r.name] > 0 || len(o.file.runs) == 1 {
			return err
		}
		o.unused[r.name] = err
	}
	return nil
}
