package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"seckill/internal/spec"
	"seckill/internal/sys/textfile"
	"seckill/internal/target/request"
)

// request reads the settings that the claim and a step have in common.
func (o *Options) request() (r spec.Request, err error) {
	r = spec.Request{Method: method.in(o), User: basicUser.in(o), Headers: headers.in(o), Captures: captures.in(o), Sign: sign.in(o)}
	for _, cookie := range cookies.in(o) {
		r.Headers = append(r.Headers, "Cookie: "+cookie)
	}
	if r.Data, err = o.body(); err != nil {
		return r, err
	}
	if o.has(form.row) && r.Data != nil {
		return r, form.bad("does not go with data, since a request has one body")
	}
	r.Form, err = o.formFields()
	return r, err
}

// body returns its parts.
func (o *Options) body() (parts []spec.Data, _ error) {
	for _, text := range data.in(o) {
		path, isFile := data.inputFile(text)
		if isFile {
			var err error
			if text, err = textfile.Read(path, largestFile); err != nil {
				return nil, spec.Bad(data.name, err)
			}
		}
		parts = append(parts, spec.Data{Text: []byte(text), FromFile: isFile})
	}
	for _, text := range rawData.in(o) {
		parts = append(parts, spec.Data{Text: []byte(text)})
	}

	for _, key := range []setting[string]{binaryData, asciiData} {
		if !o.has(key.row) {
			continue
		}
		path, isFile := key.inputFile(key.in(o))
		if !isFile {
			return nil, key.bad("takes a file, as in '@body.json'; give text as data-raw")
		}
		content, err := readBytes(path)
		if err != nil {
			return nil, spec.Bad(key.name, err)
		}
		if key.row == asciiData.row {
			content = []byte(request.OnOneLine(string(content)))
		}
		parts = append(parts, spec.Data{Text: content})
	}
	return parts, nil
}

func (o *Options) formFields() (fields []spec.FormField, _ error) {
	for i, text := range form.in(o) {
		field, err := request.ParseField(text)
		if err == nil && field.Path != "" {
			field.Content, err = readBytes(field.Path)
		}
		if err != nil {
			return nil, form.bad("number %d: %v", i+1, err)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// readBytes returns a file that is sent as it is.
func readBytes(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(content) > largestFile {
		return nil, fmt.Errorf("%s is over the limit of 1 MiB", path)
	}
	return content, err
}

// fillField is fill for a form's field. It reads the field first, so that a variable's @ or ; is only text.
func (f *file) fillField(r *row, text string) (string, error) {
	field, err := request.ParseField(text)
	if err != nil {
		return "", fmt.Errorf("is wrong: %w", err)
	}
	for _, part := range []*string{&field.Name, &field.Text, &field.Path, &field.FileName, &field.Type} {
		if *part, err = f.expand(r, *part); err != nil {
			return "", err
		}
	}
	field.Path, err = f.locate(&row{path: inputPath}, field.Path)
	return request.SpellField(field), err
}

func (f *file) readSign(r *row, node *yaml.Node) (*spec.Sign, error) {
	if node.Kind != yaml.MappingNode {
		return nil, fmt.Errorf(`%s: write sign as in {key: "${SECRET}", text: "{{now}}.{{body}}"}`, f.at(node.Line))
	}
	given, err := f.readLayer(node, []string{"key", "text", "with", "as"})
	if err != nil {
		return nil, err
	}

	s := &spec.Sign{With: request.Hashes[0], As: request.Encodings[0]}
	for _, each := range []struct {
		key     string
		into    *string
		choices []string
	}{{"key", &s.Key, nil}, {"text", &s.Text, nil}, {"with", &s.With, request.Hashes}, {"as", &s.As, request.Encodings}} {
		e, has := given.settings[each.key]
		if !has {
			continue
		}
		if *each.into, err = f.readText(&row{name: r.name, exact: true}, each.key, e.value, each.choices); err != nil {
			return nil, err
		}
	}

	isHMAC := strings.HasPrefix(s.With, "hmac-")
	switch {
	case s.Text == "":
		return nil, fmt.Errorf(`%s: sign needs a text, such as "{{body}}"`, f.at(given.line))
	case isHMAC && s.Key == "":
		return nil, fmt.Errorf("%s: sign needs a key for %s", f.at(given.line), s.With)
	case !isHMAC && !strings.Contains(s.Text, s.Key):
		f.notes[fmt.Sprintf("%s: %s uses no key; write the key in the text, or use hmac-%[2]s", f.at(given.line), s.With)] = true
	}
	return s, nil
}
