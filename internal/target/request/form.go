package request

import (
	"crypto/rand"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"seckill/internal/spec"
)

var (
	quotedWord  = regexp.MustCompile(`(?s)^\s*"((?:[^"\\]|\\.)*)"\s*(;.*)?$`)
	fieldOption = regexp.MustCompile(`(?i);\s*(type|filename|headers|encoder)=`)
	unquoting   = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	quoting     = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// ParseField reads one -F of curl: name=text, name=@file or name=<file, and then any ;type= and ;filename=.
// It reads no file.
func ParseField(text string) (f spec.FormField, _ error) {
	name, rest, named := strings.Cut(text, "=")
	if !named || name == "" {
		return f, errors.New("write it as name=text, name=@file or name=<file")
	}
	f.Name = name

	if !strings.HasPrefix(rest, "@") && !strings.HasPrefix(rest, "<") {
		f.Text, rest = cutWord(rest)
		return f, readFieldOptions(&f, rest)
	}
	f.Upload = rest[0] == '@'
	isQuoted := quotedWord.MatchString(rest[1:])
	f.Path, rest = cutWord(rest[1:])
	if f.Path == "" || f.Path == "-" || f.Upload && !isQuoted && strings.Contains(f.Path, ",") {
		return f, errors.New("name one file after @ or <, in double quotes if its name has a comma")
	}
	return f, readFieldOptions(&f, rest)
}

// cutWord returns the text up to a semicolon, or that in double quotes, and the rest from the semicolon on.
func cutWord(text string) (word, rest string) {
	if parts := quotedWord.FindStringSubmatch(text); parts != nil {
		return unquoting.Replace(parts[1]), parts[2]
	}
	word, _, _ = strings.Cut(text, ";")
	return strings.TrimSpace(word), text[len(word):]
}

func readFieldOptions(f *spec.FormField, rest string) error {
	for rest != "" {
		found := fieldOption.FindStringSubmatch(rest)
		if found == nil || !strings.HasPrefix(rest, found[0]) {
			return errors.New(`a ; begins type= or filename=; to send one, put the text in double quotes, as in name="a;b"`)
		}
		rest = rest[len(found[0]):]

		switch strings.ToLower(found[1]) {
		case "filename":
			f.FileName, rest = cutWord(rest)
		case "type": // it may have semicolons of its own
			value := fieldOption.Split(rest, 2)[0]
			f.Type, rest = strings.TrimSpace(value), rest[len(value):]
		default:
			return errors.New("a field can have type= and filename=, and no headers= or encoder=")
		}
	}
	if slices.ContainsFunc([]byte(f.Type), isControl) {
		return errors.New("its type has a line break or another control character")
	}
	return nil
}

var plainWord = regexp.MustCompile(`^[\w./{}$-]*$`)

// SpellField is the reverse of ParseField.
func SpellField(f spec.FormField) string {
	quote := func(word string) string {
		if plainWord.MatchString(word) {
			return word
		}
		return `"` + quoting.Replace(word) + `"`
	}

	text := f.Name + "="
	switch {
	case f.Upload:
		text += "@" + quote(f.Path)
	case f.Path != "":
		text += "<" + quote(f.Path)
	default:
		text += quote(f.Text)
	}
	if f.FileName != "" {
		text += ";filename=" + quote(f.FileName)
	}
	if f.Type != "" {
		text += ";type=" + f.Type
	}
	return text
}

// typesByExtension is all that curl knows. The system's own list would differ between machines.
var typesByExtension = map[string]string{
	".gif": "image/gif", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".png": "image/png", ".svg": "image/svg+xml",
	".txt": "text/plain", ".htm": "text/html", ".html": "text/html", ".pdf": "application/pdf", ".xml": "application/xml",
}

func typeOf(f spec.FormField) string {
	if f.Type != "" {
		return f.Type
	}
	for _, name := range []string{fileNameOf(f), f.Path} {
		known := typesByExtension[strings.ToLower(filepath.Ext(name))]
		isDefault := known == "text/plain" && fileNameOf(f) == ""
		if known != "" && !isDefault {
			return known
		}
	}
	if f.Upload {
		return "application/octet-stream"
	}
	return ""
}

func fileNameOf(f spec.FormField) string {
	switch {
	case f.Upload && f.FileName == "":
		return filepath.Base(f.Path)
	case !f.Upload && f.Path != "":
		return ""
	}
	return f.FileName
}

var inDisposition = strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A")

// multipart returns a form's body, and its Content-Type. A file's content has no placeholders.
func multipart(fields []spec.FormField, contentType string) (body template, withBoundary string) {
	boundary := strings.Repeat("-", 14) + rand.Text()
	disposition := "attachment"
	if strings.HasPrefix(strings.ToLower(contentType), "multipart/form-data") {
		disposition = "form-data"
	}
	inName := func(dst []byte, value string) []byte { return append(dst, inDisposition.Replace(value)...) }

	for _, f := range fields {
		head := "--" + boundary + "\r\nContent-Disposition: " + disposition + `; name="` + inDisposition.Replace(f.Name) + `"`
		if name := fileNameOf(f); name != "" {
			head += `; filename="` + inDisposition.Replace(name) + `"`
		}
		if kind := typeOf(f); kind != "" {
			head += "\r\nContent-Type: " + kind
		}
		body.add(parse(head+"\r\n\r\n", always(inName)))
		body.add(parse(f.Text, escapeFor(f.Type)))
		body.add(template{first: string(f.Content) + "\r\n"})
	}
	body.add(template{first: "--" + boundary + "--\r\n"})
	return body, contentType + "; boundary=" + boundary
}
