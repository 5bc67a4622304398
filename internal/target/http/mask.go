package http

import (
	"regexp"
	"slices"
	"strings"

	"seckill/internal/redact"
	"seckill/internal/target/request"
)

// No list of a user's secrets is kept. They are picked from the session when a text is to be shown.

// longestShown is how many bytes of a reply or a request can be of use to a reader.
const longestShown = 8 << 10

// mask returns the start of a text that this conversation sent or got, with the secrets of its own user hidden.
func (t *conversation) mask(text string) string {
	known := t.users.secretsOf(t.user)
	if t.browser != nil {
		known = t.browser.appendSecrets(known, func(value string) bool { return redact.MayShow(text, value) })
	}
	for name, value := range t.captured {
		if redact.MayShow(text, value) && isSecretCapture(name, value) {
			known = append(known, value)
		}
	}
	return redact.Start(text, longestShown, t.secrets, known)
}

var authorization = regexp.MustCompile(`(?i)^((?:proxy-)?authorization: (?:\w+ )?).*`)

func (t *conversation) maskRequest(text string) string {
	head, body, _ := strings.Cut(text, "\r\n\r\n")
	lines := strings.Split(head, "\r\n")
	for i, line := range lines {
		if name, _, _ := strings.Cut(line, ":"); !redact.IsPlainHeader(name) {
			lines[i] = authorization.ReplaceAllString(t.mask(line), "${1}"+redact.Mask)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n") + "\n\n" + t.mask(body))
}

// Mask hides the secrets of every user of the sale. It looks at each of them, so it is for a few texts only.
func (s *session) Mask(text string) string {
	return redact.Secrets(text, s.secrets, s.usersSecrets(func(value string) bool { return redact.MayShow(text, value) }))
}

// MaskCommand is Mask for what passes between the service and its database.
func (s *session) MaskCommand(text string) string {
	known := s.usersSecrets(func(string) bool { return true })
	text = redact.Pieces(redact.Secrets(text, s.secrets, known), s.secrets, known)
	return redact.Stored(text, text)
}

// maskSetup hides the accounts that a failed set-up may have quoted, as far as
// the file can be read.
func (s *session) maskSetup(text string) string {
	if s.accounts != nil {
		s.users, _ = s.readAccounts(s.load)
	}
	return s.Mask(text)
}

// usersSecrets returns the wanted ones among those of all the accounts and sessions.
func (s *session) usersSecrets(wanted func(value string) bool) (secrets []string) {
	for _, account := range s.users.byName {
		cells := slices.DeleteFunc(s.users.secretsIn(account), func(cell string) bool { return !wanted(cell) })
		secrets = append(secrets, cells...)
	}
	s.browsers.mu.Lock()
	defer s.browsers.mu.Unlock()
	for _, each := range s.browsers.all {
		secrets = each.appendSecrets(secrets, wanted)
	}
	return secrets
}

// appendSecrets asks wanted first, since that is the quicker test.
func (v *browser) appendSecrets(secrets []string, wanted func(value string) bool) []string {
	if v.user != nil {
		secrets = v.user.appendSecrets(secrets, wanted)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, c := range v.jar {
		if each := c.split(); wanted(each.value) && redact.IsSecretCookie(each.name, each.value) {
			secrets = append(secrets, each.value)
		}
	}
	for _, captures := range [][]namedValue{v.captures, v.recent} {
		for _, each := range captures {
			if wanted(each.value) && isSecretCapture(each.name, each.value) {
				secrets = append(secrets, each.value)
			}
		}
	}
	return secrets
}

func isSecretCapture(key, value string) bool {
	return !strings.HasSuffix(key, request.Source) && redact.IsSecret(request.NameIn(key), value)
}
