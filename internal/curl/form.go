package curl

import (
	"path"
	"strings"

	"seckill/internal/spec"
	wire "seckill/internal/target/request"
)

// field is one -F. Its text is a word, so that it can be searched for secrets as the others are.
type field struct {
	spec.FormField
	value word
}

// Spelled is for the template.
func (f *field) Spelled() string {
	whole := f.FormField
	whole.Text = f.value.Text
	return wire.SpellField(whole)
}

func (s *source) addField(r *request, o option) error {
	line := o.value.line
	name, text, named := strings.Cut(o.value.Text, "=")
	read := spec.FormField{Name: name, Text: text}
	if o.name == "form" || !named || name == "" {
		var err error
		if read, err = wire.ParseField(o.value.Text); err != nil {
			return s.fail(line, "this %s cannot be carried over: %v", o.typed, err)
		}
	}
	if read.Path != "" {
		s.note(line, "this field stays in its file, which init has not checked for secrets")
	}
	r.Form = append(r.Form, &field{read, word{read.Text, line}})
	return nil
}

// settleUpload makes -T a PUT of the file. Curl gives it no type, and adds its name to a URL that has none.
func (r *request) settleUpload() {
	r.DataKey, r.DataFile, r.impliedMethod = "data-binary", "@"+r.upload.Text, "PUT"
	r.addDefault("Content-Type", "")

	site, target := splitURL(r.URL.Text)
	folder, query, hasQuery := strings.Cut(target, "?")
	isVariable := target == "" && reference.MatchString(site) // it may hold a path
	if folder != "" && !strings.HasSuffix(folder, "/") || isVariable {
		return
	}
	r.URL.Text = site + strings.TrimSuffix(folder, "/") + "/" + strings.ReplaceAll(percentEncode(path.Base(r.upload.Text)), "+", "%20")
	if hasQuery {
		r.URL.Text += "?" + query
	}
}
