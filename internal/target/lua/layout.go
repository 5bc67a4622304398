package lua

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"seckill/internal/spec"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
	"seckill/scenarios"
)

// settings is what the user gave with a script, parsed.
type settings struct {
	replies    *reply.Rules
	unique     *reply.Unique
	keys, args []request.Text
}

var placeholders = []string{"user", "claim", "sale", "stock", "prefix", "uuid", "item", "quantity", "limit"}

func parse(given *spec.Script) (parsed settings, err error) {
	if parsed.replies, err = reply.ParseRules(reply.Script, given.Replies); err != nil {
		return parsed, err
	}
	if parsed.unique, err = reply.ParseUnique(given.Unique, reply.Script); err != nil {
		return parsed, err
	}
	if parsed.keys, err = parseTexts("lua-key", given.Keys); err != nil {
		return parsed, err
	}
	parsed.args, err = parseTexts("lua-arg", given.Args)
	return parsed, err
}

func parseTexts(setting string, texts []string) (parsed []request.Text, _ error) {
	for i, text := range texts {
		t := request.ParseText(text)
		for _, name := range t.Names() {
			if !slices.Contains(placeholders, name) {
				return nil, spec.Badf(setting, "number %d: there is no {{%s}}; use {{%s}}", i+1, name, strings.Join(placeholders, "}}, {{"))
			}
		}
		parsed = append(parsed, t)
	}
	return parsed, nil
}

func (s settings) has(name string) bool {
	return slices.ContainsFunc(slices.Concat(s.keys, s.args), func(t request.Text) bool { return slices.Contains(t.Names(), name) })
}

// Check says what is wrong with a run's script, as a spec.BadInput. Sweeps is how many
// runs differ from this one only in their concurrency, itself included.
func Check(run *spec.Run, sweeps int) error {
	parsed, err := parse(run.Script)
	switch {
	case err != nil:
		return err
	case run.Items != nil && !parsed.has("item"):
		return spec.Badf("stock", "is by item, but no --lua-key or --lua-arg has {{item}}")
	case run.Items == nil && parsed.has("item"):
		return spec.Badf("lua-arg", "or --lua-key has {{item}}, which needs a stock by item, as in --stock A=10,B=100")
	case run.Units().Most > 1 && !parsed.has("quantity"):
		return spec.Badf("quantity", "is given, but no --lua-key or --lua-arg has {{quantity}}")
	case !run.Script.HasOwnLayout():
		return nil
	}

	fresh := run.Script.Setup != "" || parsed.has("sale") || parsed.has("prefix")
	switch {
	case run.Rules(run.Jobs[0]).HasLimit() && !parsed.has("user"):
		return spec.Badf("lua-arg", "or --lua-key must have {{user}}, or the script cannot tell who is claiming")
	case (run.Rounds > 1 || sweeps > 1 || run.Hunt > 0) && !fresh:
		return errors.New("each round needs a fresh sale; give --setup, or put {{sale}} in a --lua-key or --lua-arg")
	}
	return nil
}

// arguments returns a claim's KEYS and ARGV.
func (s *script) arguments(c scenarios.Claim) (keys, args []string) {
	id, stock := strconv.FormatInt(c.ID, 10), strconv.FormatInt(s.rules.Of(c.Item).Stock, 10)
	if !s.HasOwnLayout() {
		return []string{s.stock, s.holders}, []string{c.User, id, stock, s.prefix}
	}

	value := func(name string) string {
		switch name {
		case "user":
			return c.User
		case "claim":
			return id
		case "sale":
			return s.sale.ID
		case "stock":
			return stock
		case "item":
			return c.Item
		case "quantity":
			return strconv.FormatInt(c.Units(), 10)
		case "limit":
			return strconv.FormatInt(s.rules.Allowance(), 10)
		case "prefix":
			return s.prefix
		default:
			return request.UUID(s.sale.ID, id)
		}
	}
	for _, key := range s.keys {
		keys = append(keys, key.Fill(value))
	}
	for _, arg := range s.args {
		args = append(args, arg.Fill(value))
	}
	return keys, args
}
